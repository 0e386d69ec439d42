import os
from pathlib import Path

import numpy as np
import pytest

from peppa_data.features import vggish
from peppa_data.records import Span
from peppa_data.stages.features import Feature, audio_rows
from peppa_data.weights import find

# The middles of torchvggish's first three patches.
SPANS = [Span(0.4875 + 0.96 * n - 0.1, 0.4875 + 0.96 * n + 0.1) for n in range(3)]


def embed(weights, audio, spans):
    return audio_rows(Feature("vggish", "vggish", "audio", "", weights), audio, spans, "cpu")


@pytest.fixture(scope="module")
def torchvggish():
    return pytest.importorskip("torchvggish")


@pytest.fixture(scope="module")
def twin(torchvggish, tmp_path_factory):
    """torchvggish's network with seeded weights, and those saved as the published ones are."""
    import torch

    torch.manual_seed(0)
    network = torchvggish.VGG(torchvggish.make_layers(), postprocess=False)
    with torch.no_grad():
        for parameter in network.parameters():
            parameter *= 2.5  # or the input fades out on its way and the biases decide every row
    path = tmp_path_factory.mktemp("vggish") / "seeded.pth"
    torch.save(network.state_dict(), path, _use_new_zipfile_serialization=False)
    yield network, path
    path.unlink()


def test_front_end_matches_torchvggish(torchvggish, sound):
    expected = torchvggish.waveform_to_examples(sound, 16_000, return_tensor=False)
    np.testing.assert_allclose([vggish.patch(sound, span) for span in SPANS], expected, atol=1e-5)


def test_rows_match_torchvggish_given_the_same_weights(torchvggish, twin, sound):
    network, path = twin
    expected = network(torchvggish.waveform_to_examples(sound, 16_000)).detach().numpy()
    assert np.abs(expected[0] - expected[1]).max() > 0.1
    edges = [Span(0, 0), Span(2.99, 3.2)]
    rows = embed(path, sound, SPANS + edges)
    np.testing.assert_allclose(rows[:3], expected, atol=1e-3)
    assert np.isfinite(rows).all()
    np.testing.assert_array_equal(embed(path, sound, SPANS[2:]), rows[2:3])


def test_no_tokens_give_no_rows(sound, tmp_path):
    (tmp_path / "never-read.pth").touch()
    assert embed(tmp_path / "never-read.pth", sound, []).shape == (0, 128)


def test_published_weights_give_the_known_answer():
    from scipy.signal import resample_poly

    folder = os.environ.get("PEPPA_WEIGHTS")
    path = find(vggish.PUBLISHED, Path(folder) if folder else None)
    if path is None:
        pytest.skip("no published VGGish weights: set PEPPA_WEIGHTS to the folder that has them")
    sine = np.sin(2 * np.pi * 1000 * np.arange(3 * 44_100) / 44_100)
    rows = embed(path, resample_poly(sine, 160, 441).astype(np.float32), SPANS)
    np.testing.assert_allclose([rows.mean(), rows.std()], [0.131, 0.238], rtol=0.1)
