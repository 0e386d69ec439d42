"""Short-time spectra of excerpts, shared by the audio extractors."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from peppa_data.records import Audio


def excerpt(audio: Audio, start: int, length: int) -> Audio:
    """Return `length` samples from sample `start`, with silence beyond either end of the file."""
    samples = np.zeros(length, np.float32)
    inside = audio[max(start, 0) : max(start + length, 0)]
    samples[max(-start, 0) :][: len(inside)] = inside
    return samples


def hann(length: int) -> NDArray[np.float64]:
    """The periodic Hann window."""
    return np.hanning(length + 1)[:-1]


def magnitudes(
    audio: Audio, start: int, frames: int, *, window: int, hop: int, fft: int
) -> NDArray[np.float64]:
    """Return the magnitude spectra of `frames` windows, the first beginning at sample `start`."""
    samples = excerpt(audio, start, (frames - 1) * hop + window)
    return np.abs(np.fft.rfft(sliding_window_view(samples, window)[::hop] * hann(window), fft))


def triangles(edges: np.ndarray, bins: np.ndarray) -> NDArray[np.float64]:
    """Return a (bins, filters) matrix of unit-height filters, each spanning three edges."""
    corners = sliding_window_view(edges, 3)
    return np.stack([np.interp(bins, corner, (0, 1, 0)) for corner in corners], axis=1)


def cosine_transform(bands: int, coefficients: int) -> NDArray[np.float64]:
    """Return the (bands, coefficients) matrix of the orthonormal DCT."""
    cosines = np.cos(np.pi / bands * np.outer(np.arange(bands) + 0.5, np.arange(coefficients)))
    return cosines / np.linalg.norm(cosines, axis=0)
