"""Where there is speech, by Silero's detector, whose makers ship it in their wheel."""

from functools import cache
from importlib.metadata import distribution
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from peppa_data.features.spectra import excerpt
from peppa_data.onnx_graph import cpu_session
from peppa_data.records import Audio

STEP = 512
"""Samples for each probability."""
CONTEXT = 64
"""Samples that the model sees before each step."""
STEPS_PER_CALL = 512
SURE, POSSIBLE = 0.85, 0.35
"""Speech is a stretch above POSSIBLE that reaches SURE. Bird calls and whistles seldom do."""
LAG = 2
"""Steps that the model takes to notice that speech has begun."""


@cache
def _session() -> Any:
    # Located, not imported: importing the package loads PyTorch and changes its thread count.
    model = distribution("silero-vad").locate_file("silero_vad/data/silero_vad_16k_sequence.onnx")
    return cpu_session(str(model))


def _probability(audio: Audio) -> NDArray[np.float32]:
    """Return the probability of speech in each STEP of the audio."""
    probability = np.empty(-(-len(audio) // STEP), np.float32)
    hidden = cell = np.zeros((1, 1, 128), np.float32)
    for first in range(0, len(probability), STEPS_PER_CALL):
        block = probability[first : first + STEPS_PER_CALL]
        samples = excerpt(audio, first * STEP - CONTEXT, len(block) * STEP + CONTEXT)
        steps = sliding_window_view(samples, STEP + CONTEXT)[::STEP].copy()
        block[:], hidden, cell = _session().run(None, {"input": steps, "h": hidden, "c": cell})
    return probability


def speech_steps(audio: Audio) -> NDArray[np.bool_]:
    """Return whether there is speech in each STEP of the audio."""
    probability = _probability(audio)
    stretch = np.cumsum(probability <= POSSIBLE)
    spoken = (probability > POSSIBLE) & np.isin(stretch, stretch[probability > SURE])
    for _ in range(LAG):
        spoken[:-1] |= spoken[1:]
    return spoken
