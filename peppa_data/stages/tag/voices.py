"""The summary of a source's voices that the step over the series works from.

It is the timbre and pitch of each word, moment by moment, about 200 kB for five minutes.
The constants were chosen on the `tune` speakers of benchmarks/narrator.py.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from peppa_data.features.spectra import cosine_transform, excerpt, hann, triangles
from peppa_data.records import SAMPLE_RATE, Audio, Cue, Seconds, Stories, Token

WINDOW = 640
HOP = 320
FFT = 1024
BANDS = 60
CEPSTRA = 24
KNEE = 5000
"""Hertz above which the bands widen. Mel's 700 spends too many on what is said, not by whom."""
LEAST_KEPT = 0.3
"""The share of a band's power that subtracting the background leaves. Less makes spectra ragged."""
SURROUNDINGS: Seconds = 0.6
LONGEST_WORD: Seconds = 1.5
"""Beyond this a token has swallowed a pause."""
LAGS = slice(SAMPLE_RATE // 500, SAMPLE_RATE // 62)
"""Pitch periods, from a child's 500 Hz to a deep 62 Hz."""
STEPS = np.array([1.0, 2.0, 3.0, *[6.0] * (CEPSTRA - 3), 40.0, 120.0])
"""Stored units per unit of each column, which fit its range into a byte."""


@dataclass(frozen=True, slots=True)
class Voices:
    frames: NDArray[np.int8]
    """A row is CEPSTRA cepstral coefficients, the pitch, and how periodic the sound is."""
    clearness: NDArray[np.uint8]
    """How far each frame stands above the background, from 1 to 255 for the clearest of its cue."""
    counts: NDArray[np.int32]
    """How many of the frames belong to each token of the source, in order."""


def summarize(audio: Audio, stories: Stories) -> Voices:
    """Describe the voice in each word of a source whose tokens are aligned."""
    cues = [_of_cue(audio, cue) for story in stories.stories for cue in story.cues]
    parts = [_silent(0), *cues]
    return Voices(
        np.concatenate([part.frames for part in parts]),
        np.concatenate([part.clearness for part in parts]),
        np.concatenate([part.counts for part in parts]),
    )


def _silent(tokens: int) -> Voices:
    frames = np.zeros((0, len(STEPS)), np.int8)
    return Voices(frames, np.zeros(0, np.uint8), np.zeros(tokens, np.int32))


@cache
def _filters() -> np.ndarray:
    edges = np.linspace(np.log1p(70 / KNEE), np.log1p(7600 / KNEE), BANDS + 2)
    filters = triangles(edges, np.log1p(np.fft.rfftfreq(FFT, 1 / SAMPLE_RATE) / KNEE))
    return (filters / filters.sum(axis=0)).astype(np.float32)


_TO_CEPSTRA = cosine_transform(BANDS, CEPSTRA)


@cache
def _to_correlation() -> np.ndarray:
    """From the spectrum below 4 kHz to the autocorrelation at lag 0 and at the LAGS."""
    return np.fft.irfft(np.eye(FFT // 4), FFT)[:, np.r_[0, LAGS]].astype(np.float32)


@cache
def _taper() -> np.ndarray:
    return hann(WINDOW).astype(np.float32)


def _starts(start: Seconds, end: Seconds, hop: int = HOP) -> np.ndarray:
    """The first samples of at least one frame, spread evenly over a span."""
    frames = max(round((end - start) * SAMPLE_RATE / hop), 1)
    first = round((start + end) / 2 * SAMPLE_RATE) - ((frames - 1) * hop + WINDOW) // 2
    return first + hop * np.arange(frames)


def _word_starts(token: Token) -> np.ndarray:
    if token.kind != "word":
        return np.zeros(0, int)
    return _starts(token.start, min(token.end, token.start + LONGEST_WORD))


def _power(audio: Audio, starts: np.ndarray) -> np.ndarray:
    first = int(starts.min())
    samples = excerpt(audio, first, int(starts.max()) - first + WINDOW)
    padded = np.zeros((len(starts), FFT), np.float32)
    padded[:, :WINDOW] = sliding_window_view(samples, WINDOW)[starts - first] * _taper()
    # NumPy stays in single precision only for a scaled transform. The scale cancels later.
    spectra = np.fft.rfft(padded, norm="ortho")
    return spectra.real**2 + spectra.imag**2


def _background(audio: Audio, cue: Cue) -> np.ndarray:
    start, end = cue.tokens[0].start - SURROUNDINGS, cue.tokens[-1].end + SURROUNDINGS
    ranked = np.sort(_power(audio, _starts(start, end, hop=2 * HOP)), axis=0)
    # Noise power is exponentially distributed, so its lowest fifth ends near a quarter of its mean.
    rank, part = divmod(len(ranked) - 1, 5)
    return 4 * (ranked[rank] + (ranked[rank + (part > 0)] - ranked[rank]) * (part / 5))


def _of_cue(audio: Audio, cue: Cue) -> Voices:
    starts = [_word_starts(token) for token in cue.tokens]
    owner = np.repeat(np.arange(len(starts)), [len(each) for each in starts])
    if not len(owner) or not (power := _power(audio, np.concatenate(starts))).any():
        return _silent(len(cue.tokens))

    background = _background(audio, cue)
    bands, noise = ((each @ _filters()).astype(float) for each in (power, background))
    clearness = np.log1p(bands / (noise + 1e-6 * bands.mean())).mean(axis=1)
    kept = power.any(axis=1)

    # Relative to the cue's own level, so that loudness says nothing; floored 60 dB below it.
    voice = np.maximum(bands - noise / 2, LEAST_KEPT * bands)[kept] / bands.mean() + 1e-6
    cepstra = (np.log(voice) + 4) @ _TO_CEPSTRA
    columns = np.column_stack([cepstra, *_pitch((power - background)[kept])])
    frames = np.clip(np.rint(columns * STEPS), -127, 127).astype(np.int8)
    counts = np.bincount(owner[kept], minlength=len(starts)).astype(np.int32)
    steps = np.rint(1 + 254 * clearness[kept] / clearness.max()).astype(np.uint8)
    return Voices(frames, steps, counts)


def _pitch(power: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Octaves above 160 Hz and periodicity, from the autocorrelation below 4 kHz."""
    # The exponent flattens the spectrum, so that one strong harmonic is not taken for the pitch.
    # The floor keeps it off zero, whose power is slow to compute.
    correlation = np.maximum(power[:, : FFT // 4], 1e-30) ** 0.6 @ _to_correlation()
    peaks = correlation[:, 1:] / (correlation[:, :1] + 1e-14)
    return np.log2(SAMPLE_RATE / (peaks.argmax(axis=1) + LAGS.start) / 160), peaks.max(axis=1)
