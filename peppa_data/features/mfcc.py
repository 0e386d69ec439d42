"""MFCCs as aubio computes them, averaged over each token."""

from collections.abc import Sequence
from math import ceil
from pathlib import Path

import numpy as np

from peppa_data.features.extractor import AudioExtractor, Rows
from peppa_data.features.spectra import cosine_transform, magnitudes, triangles
from peppa_data.records import SAMPLE_RATE, Audio, Span

WINDOW = 512
HOP = 256
FILTERS = 40
COEFFICIENTS = 13
SILENCE = 2e-42
"""What aubio takes the logarithm of in place of zero."""


def _slaney_filters() -> np.ndarray:
    linear = 133.3333 + 66.66666666 * np.arange(13)
    edges = np.concatenate([linear, linear[-1] * 1.0711703 ** np.arange(1, 30)])
    unit_area = 2 / (edges[2:] - edges[:-2])
    return triangles(edges, np.fft.rfftfreq(WINDOW, 1 / SAMPLE_RATE)) * unit_area


def _frames_of(span: Span) -> range:
    """The frames centred inside the span, or else the nearest. Frame n is centred on n hops."""
    start, end = (round(time * SAMPLE_RATE / HOP, 6) for time in (span.start, span.end))
    nearest = round((start + end) / 2)
    return range(ceil(start), ceil(end)) or range(nearest, nearest + 1)


def _rows(_weights: Path | None, audio: Audio, spans: Sequence[Span], _device: str) -> Rows:
    filters, dct = _slaney_filters(), cosine_transform(FILTERS, COEFFICIENTS)
    rows = np.empty((len(spans), COEFFICIENTS), np.float32)
    for row, frames in zip(rows, map(_frames_of, spans), strict=True):
        start = frames.start * HOP - WINDOW // 2
        spectra = magnitudes(audio, start, len(frames), window=WINDOW, hop=HOP, fft=WINDOW)
        row[:] = np.log10(np.maximum(spectra @ filters, SILENCE)).mean(axis=0) @ dct
    return rows


MFCC = AudioExtractor(_rows, recipe="aubio-512-256-40-13")
