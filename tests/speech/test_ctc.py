import numpy as np
import pytest
import torch
from torchaudio.functional import forced_align, merge_tokens

from peppa_data.media.audio import read_audio
from peppa_data.speech import ctc
from peppa_data.weights import resolve
from tests.series import DEMO, SINGLE


@pytest.mark.parametrize("seed", range(40))
def test_the_forced_path_is_torchaudios(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(1, 4, rng.integers(1, 12)).tolist()
    frames = len(labels) + np.count_nonzero(np.diff(labels) == 0) + seed % 8 * 3
    scores = torch.tensor(rng.normal(0, 3, (frames, 4)), dtype=torch.float32).log_softmax(1)
    path, chances = forced_align(scores[None], torch.tensor([labels]))
    expected = [(s.start, s.end, s.score) for s in merge_tokens(path[0], chances[0].exp())]
    found = [(one.start, one.end, one.chance) for one in ctc.force(scores.numpy(), labels)]
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_emissions_are_those_of_the_transformers_library():
    from safetensors.torch import load_file
    from transformers import Wav2Vec2Config, Wav2Vec2ForCTC

    weights, audio = resolve(ctc.WEIGHTS), read_audio(DEMO / SINGLE)[160_000:192_000]
    with torch.device("meta"):
        network = Wav2Vec2ForCTC(Wav2Vec2Config(mask_time_prob=0.0))
    network.load_state_dict(load_file(weights), assign=True)
    with torch.inference_mode():
        sound = torch.from_numpy((audio - audio.mean()) / np.sqrt(audio.var() + 1e-7))
        expected = network.eval()(sound[None]).logits[0].log_softmax(-1).numpy()
    assert (expected.argmax(axis=1) > 0).sum() > 5
    np.testing.assert_allclose(ctc.emissions(audio, weights), expected, atol=0.02)
