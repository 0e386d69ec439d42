"""Finds words with wav2vec2, which is slower and blunter than the HMM but sturdier."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from unicodedata import normalize

import numpy as np

from peppa_data.records import Audio, Seconds
from peppa_data.speech.acoustic import Floats
from peppa_data.speech.wav2vec2 import wav2vec2
from peppa_data.weights import Weights

WEIGHTS = Weights(
    "facebook/wav2vec2-base-960h",
    "model.safetensors",
    "8aa76ab2243c81747a1f832954586bc566090c83a0ac167df6f31f0fa917d74a",
)
FRAME: Seconds = 0.02

# The checksum fixes the vocabulary and the architecture.
_LABELS = {letter: label for label, letter in enumerate("|ETAONIHSRDLUMWCFGYPBVK'XJQZ", 4)}
_ANYTHING = 32  # a label of our own, for whatever is said before and after the words
_ANYTHING_COST = 1.0  # nats a frame below the best label, so that it does not eat the words


@dataclass(frozen=True, slots=True)
class Found:
    start: Seconds
    end: Seconds
    chance: float
    """The mean probability of the word's letters."""

    @property
    def middle(self) -> Seconds:
        return (self.start + self.end) / 2


def emissions(audio: Audio, weights: Path) -> Floats:
    """Log probabilities by frame and label."""
    return wav2vec2(weights)((audio - audio.mean()) / np.sqrt(audio.var() + 1e-7))


def find(scores: Floats, words: Sequence[str], alone: bool = False) -> list[Found] | None:
    """Force the words onto the emissions; None if they cannot fit.

    Other speech may come before and after them, unless they are `alone`.
    """
    spellings = [re.sub("[^A-Z']", "", normalize("NFKD", word).upper()) or "'" for word in words]
    labels = [_LABELS[letter] for letter in "|".join(spellings)]
    if not alone:
        scores = np.column_stack([scores, scores.max(axis=1) - _ANYTHING_COST])
        # Our label must run on through blanks, and has a frame of its own at each end.
        scores[:, -1] = np.maximum(scores[:, -1], scores[:, 0] - 0.01)
        edge = np.where(np.arange(_ANYTHING + 1) == _ANYTHING, 0, -1e4).astype(np.float32)
        scores, labels = np.vstack([edge, scores, edge]), [_ANYTHING, *labels, _ANYTHING]
    if len(scores) < len(labels) + np.count_nonzero(np.diff(labels) == 0):
        return None
    letters = force(scores, labels)
    found = []
    at = edges = 0 if alone else 1
    for spelling in spellings:
        own = letters[at : at + len(spelling)]
        # With the breaks around it, or "a" would be found inside any word that has the letter.
        scored = letters[max(at - 1, edges) : min(at + len(spelling) + 1, len(letters) - edges)]
        chance = min(fmean(letter.chance for letter in part) for part in (own, scored))
        found.append(Found((own[0].start - edges) * FRAME, (own[-1].end - edges) * FRAME, chance))
        at += len(spelling) + 1
    return found


def force(scores: Floats, labels: Sequence[int]) -> list[Found]:
    """Where each label lies on the likeliest path through them all, in frames.

    torchaudio has this too, but importing it takes longer than an episode's searches.
    """
    states = np.zeros(2 * len(labels) + 1, np.intp)  # with a blank around each label
    states[1::2] = labels
    # A blank may be skipped only between two labels that differ.
    skipping = np.where(states == np.roll(states, 2), -np.inf, 0)
    best = np.full(len(states) + 2, -np.inf)
    best[2] = 0
    moves = np.empty((len(scores), len(states)), np.int8)
    for frame, own in enumerate(scores[:, states]):
        ways = np.stack([best[2:], best[1:-1], best[:-2] + skipping])
        moves[frame], best[2:] = ways.argmax(axis=0), ways.max(axis=0) + own
    path, state = np.empty(len(scores), np.intp), len(states) - 1 - int(best[-2] >= best[-1])
    for frame in reversed(range(len(scores))):
        path[frame] = state
        state -= int(moves[frame, state])
    chances = np.exp(scores[np.arange(len(scores)), states[path]])
    edges = path.searchsorted(np.arange(1, len(states))).reshape(-1, 2).tolist()
    return [Found(start, end, float(chances[start:end].mean())) for start, end in edges]
