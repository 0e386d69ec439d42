"""Takes the speech out of a soundtrack and leaves the music and effects.

Speech comes and goes at any one frequency, and the background shows in between. Where the sound
stands above that background it is replaced by noise at the background's level. Turning it down
instead would keep the voice's phase, and with that its pitch and much of its wording.
The constants were chosen by a search on the `tune` half of benchmarks/speech_removal.py.
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from peppa_data.features.spectra import excerpt, hann
from peppa_data.features.voice_activity import STEP, speech_steps
from peppa_data.records import SAMPLE_RATE, Audio, Span

WINDOW = 512
HOP = 128
BLOCK = 2048
"""Frames at a time, which bounds the memory."""
MARGIN = 192
"""Frames that a block sees beyond its edges: 1.5 s, more than the smoothing reaches."""

FLOOR_FRAMES = 75
"""The first estimate is the lowest level within 0.6 s."""
MEMORY_FRAMES = 15
_STRETCH = 32
ROUNDS = 4
NEIGHBOURS = 29
"""Bins, 900 Hz in all, that together show whether there is speech at the middle one."""
# Decibels
FLOOR_BIAS = 6.0
LEARNT_BELOW, LEARNT_SOFTNESS = 3.0, 3.0
KEPT_BELOW, KEPT_SOFTNESS = 4.0, 1.4
FILL = -1.5


def remove_speech(audio: Audio, words: Sequence[Span]) -> Audio:
    """Return the sound without its speech, whether or not that is among the aligned `words`.

    Away from speech, not a sample changes.
    """
    result = audio.copy()
    spoken = _spoken(audio, words)
    window = hann(WINDOW).astype(np.float32)
    noise = np.random.default_rng(0).standard_normal(BLOCK * HOP, np.float32)
    for core in range(0, len(spoken), BLOCK):
        first, last = max(core - MARGIN, 0), min(core + BLOCK + MARGIN, len(spoken))
        if not spoken[first:last].any():
            continue
        start, length = first * HOP - WINDOW // 2, (last - first - 1) * HOP + WINDOW
        # The noise repeats with the blocks, so that two blocks agree where they meet.
        sounds = excerpt(audio, start, length), noise.take(np.arange(length) + start, mode="wrap")
        spectra, phases = (
            np.fft.rfft(sliding_window_view(x, WINDOW)[::HOP] * window) for x in sounds
        )
        change = _without_speech(spectra, phases / np.abs(phases), spoken[first:last]) - spectra
        pieces = np.fft.irfft(change) * (window * HOP / (window**2).sum())
        own = result[core * HOP : (core + BLOCK) * HOP]
        own += _overlap_add(pieces)[core * HOP - start :][: len(own)]
        np.clip(own, -1, 1, out=own)
    return result


def _spoken(audio: Audio, words: Sequence[Span]) -> NDArray[np.bool_]:
    """Whether the window of each frame touches speech. Frame n is centred on n hops."""
    from scipy.ndimage import maximum_filter1d

    spoken = np.repeat(speech_steps(audio), STEP // HOP)
    for word in words:
        start, end = (max(round(time * SAMPLE_RATE / HOP), 0) for time in (word.start, word.end))
        spoken[start : end + 1] = True
    return maximum_filter1d(spoken, WINDOW // HOP + 1)


def _overlap_add(pieces: np.ndarray) -> Audio:
    hops = np.zeros((len(pieces) + WINDOW // HOP - 1, HOP), np.float32)
    for offset, part in enumerate(np.split(pieces, WINDOW // HOP, axis=1)):
        hops[offset : offset + len(pieces)] += part
    return hops.ravel()


def _nearby(values: np.ndarray) -> np.ndarray:
    """A sum over time, with weights that fade exponentially in both directions."""
    fade, steps = np.exp(-1 / MEMORY_FRAMES), np.arange(_STRETCH)
    # A filter takes one frame at a time. Products of matrices, by stretches, are twice as fast.
    within = (1 - fade) * (fade ** np.abs(steps - steps[:, None]) + np.eye(_STRETCH))
    to_edges = np.stack([fade ** steps[::-1], fade**steps]).astype(np.float32)
    stretches = np.pad(values, ((0, -len(values) % _STRETCH), (0, 0)))
    stretches = stretches.reshape(-1, _STRETCH, values.shape[1])
    ends, starts = (to_edges @ stretches).swapaxes(0, 1)
    apart = np.subtract.outer(*[np.arange(len(stretches))] * 2) - 1
    # A weight far below float32's precision would only make slow, denormal numbers.
    onward = np.where((apart >= 0) & (apart < 8), fade ** (_STRETCH * np.abs(apart)), 0).astype(
        "f4"
    )
    outside = np.stack([onward @ ends, onward.T @ starts], axis=1)
    sums = within.astype("f4") @ stretches + (to_edges[::-1].T * float(fade - fade**2)) @ outside
    return sums.reshape(-1, values.shape[1])[: len(values)]


def _without_speech(spectra: np.ndarray, phases: np.ndarray, spoken: np.ndarray) -> np.ndarray:
    from scipy.ndimage import minimum_filter1d, uniform_filter1d

    level = 10 * np.log10(np.maximum(uniform_filter1d(np.abs(spectra) ** 2, 3), 1e-10))

    def speechless(background: np.ndarray, below: float, softness: float) -> np.ndarray:
        """From 1 where the sound is at the background's level, to 0 well above it."""
        excess = level - background
        excess = 0.3 * excess + 0.7 * uniform_filter1d(excess, NEIGHBOURS)
        return np.where(spoken[:, None], (1 - np.tanh((excess - below) / softness)) / 2, 1)

    lowest = minimum_filter1d(uniform_filter1d(level, 3, axis=0), FLOOR_FRAMES, axis=0)
    background = uniform_filter1d(lowest, FLOOR_FRAMES, axis=0) + FLOOR_BIAS
    for _ in range(ROUNDS):
        trust = speechless(background, LEARNT_BELOW, LEARNT_SOFTNESS)
        # Where nothing nearby can be trusted, the last estimate stands.
        background = (_nearby(trust * level) + 1e-3 * background) / (_nearby(trust) + 1e-3)
    kept = speechless(background, KEPT_BELOW, KEPT_SOFTNESS)
    fill = 10 ** (np.minimum(background + FILL, level) / 20)
    return kept * spectra + np.sqrt(1 - kept**2) * fill * phases
