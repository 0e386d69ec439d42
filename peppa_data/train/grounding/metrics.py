"""Retrieval, triplets and minimal pairs, from embeddings. Row N of `audio` goes with N of `video`.

A tie earns what a guess would, so a model that maps everything to one point scores chance.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from peppa_data.errors import PeppaError

CANDIDATES = 100
TOP = 10
RESAMPLES = 500

TIE = 1e-6
"""Cosines this close are equal: float32 sums in another order differ by about as much."""

Values = NDArray[np.float64]


def recalls(audio: ArrayLike, video: ArrayLike, seed: int = 0) -> Values:
    """Resamples by recall@1 to recall@10. Each resample is 100 clips that compete."""
    audio, video = _unit(audio), _unit(video)
    rng = np.random.default_rng(seed)
    draws = np.empty((RESAMPLES, TOP))
    for draw in draws:
        chosen = rng.choice(len(audio), CANDIDATES, replace=False)
        among = audio[chosen] @ video[chosen].T
        lead = among - among.diagonal()[:, None]
        ahead, level = (lead > TIE).sum(1), (np.abs(lead) <= TIE).sum(1)
        draw[:] = ((np.arange(1, TOP + 1)[:, None] - ahead) / level).clip(0, 1).mean(1)
    return draws


def triplet_count(lengths: ArrayLike) -> int:
    """The triplets in one resample."""
    return int((np.unique(lengths, return_counts=True)[1] // 2).sum())


def triplets(
    audio: ArrayLike, video: ArrayLike, lengths: ArrayLike, seed: int = 0
) -> tuple[Values, NDArray]:
    """The outcomes, as resamples by triplets, and each triplet's length.

    A resample pairs off the clips of each length at random, and one of each pair is the anchor.
    """
    audio, video, lengths = _unit(audio), _unit(video), np.asarray(lengths)
    rng = np.random.default_rng(seed)
    outcomes, triplet_lengths = [np.empty((RESAMPLES, 0))], []
    for length in np.unique(lengths):
        same = np.flatnonzero(lengths == length)
        similarity = audio[same] @ video[same].T
        shuffled = rng.permuted(np.tile(np.arange(len(same)), (RESAMPLES, 1)), axis=1)
        count = len(same) // 2
        anchors, others = shuffled[:, :count], shuffled[:, count : 2 * count]
        outcomes.append(_credit(similarity[anchors, anchors] - similarity[anchors, others]))
        triplet_lengths += [length] * count
    return np.hstack(outcomes), np.array(triplet_lengths)


def choices(audio: ArrayLike, video: ArrayLike, other_video: ArrayLike) -> Values:
    """For each sound: 1 if it is nearer its own video than the other, 0 if farther."""
    return _credit((_unit(audio) * (_unit(video) - _unit(other_video))).sum(1))


def _credit(lead: Values) -> Values:
    return np.where(np.abs(lead) <= TIE, 0.5, lead > 0)


def _unit(embeddings: ArrayLike) -> Values:
    values = np.asarray(embeddings, np.float64)
    if not np.isfinite(values).all():
        raise PeppaError("The model's embeddings are not finite, so it cannot be scored.")
    return values / np.linalg.norm(values, axis=1, keepdims=True).clip(1e-12)
