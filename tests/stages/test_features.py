import subprocess
import sys
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from pydantic import ValidationError

from peppa_data.errors import PeppaError
from peppa_data.features.pictures import Preparation
from peppa_data.settings.features import FeatureSettings
from peppa_data.stages.features import image_rows, prepare
from tests.series import DEMO, SINGLE
from tests.videos import ffmpeg


def prepared(name, folder=None, precision="float32"):
    [feature] = prepare(FeatureSettings(names=(name,), precision=precision), folder).features
    return feature


def frame(seed):
    """A 16:9 picture of coloured blocks."""
    blocks = np.random.default_rng(seed).integers(0, 256, (3 + seed, 5 + seed, 3), np.uint8)
    jpeg = BytesIO()
    Image.fromarray(blocks).resize((455, 256), Image.Resampling.NEAREST).save(jpeg, "JPEG")
    return jpeg.getvalue()


def plain_timm(network, jpegs):
    import torch
    from torchvision import transforms

    config = network.pretrained_cfg
    transform = transforms.Compose(
        [
            transforms.Resize(
                config["input_size"][1:], transforms.InterpolationMode(config["interpolation"])
            ),
            transforms.ToTensor(),
            transforms.Normalize(config["mean"], config["std"]),
        ]
    )
    with torch.no_grad():
        pictures = torch.stack([transform(Image.open(BytesIO(jpeg))) for jpeg in jpegs])
        return network.eval()(pictures).numpy()


@pytest.fixture
def offline(monkeypatch, tmp_path):
    """No network, and no VGGish weights in any cache."""
    prepared("resnet50")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.delenv("TORCH_HOME", raising=False)


@pytest.mark.parametrize(
    ("name", "model", "field"),
    [
        ("resnet50", "resnet50.tv_in1k", "resnet50"),
        ("timm/resnet18.a1_in1k", "resnet18.a1_in1k", "resnet18_a1_in1k"),
    ],
)
def test_rows_match_plain_timm_whatever_else_is_in_the_batch(name, model, field):
    import timm

    feature, jpegs = prepared(name), [frame(seed) for seed in range(5)]
    assert (feature.field, feature.reads) == (field, "image")
    expected = plain_timm(timm.create_model(model, pretrained=True, num_classes=0), jpegs)
    rows = image_rows(feature, iter(jpegs), "cpu")
    assert rows.dtype == np.float32
    np.testing.assert_allclose(rows, expected, atol=1e-3)
    np.testing.assert_array_equal(image_rows(feature, jpegs[2:3], "cpu"), rows[2:3])
    assert image_rows(feature, [], "cpu").shape == (0, expected.shape[1])


@pytest.mark.parametrize(("precision", "lowest"), [("auto", 0.999), ("int8", 0.99)])
def test_faster_precisions_stay_near_float32_even_in_a_fade(tmp_path, precision, lowest):
    fading = "fps=1/3,fade=in:0:8,scale=-2:256"
    ffmpeg("-i", DEMO / SINGLE, "-vf", fading, "-frames:v", 10, "-q:v", 3, tmp_path / "%02d.jpg")
    jpegs = [path.read_bytes() for path in sorted(tmp_path.iterdir())]
    feature = prepared("resnet50", precision=precision)
    exact, rows = (image_rows(each, jpegs, "cpu") for each in (prepared("resnet50"), feature))
    cosines = (exact * rows).sum(1) / np.linalg.norm(exact, axis=1) / np.linalg.norm(rows, axis=1)
    assert (len(cosines), rows.dtype) == (10, np.float32)
    assert cosines.min() >= lowest
    assert precision == "auto" or not np.allclose(exact[-1], rows[-1], atol=1e-3)
    np.testing.assert_array_equal(image_rows(feature, jpegs[-1:], "cpu"), rows[-1:])


def test_int8_without_resnet50_is_refused():
    with pytest.raises(PeppaError, match="int8 is for resnet50"):
        prepared("mfcc", precision="int8")


def test_a_node_without_the_builds_weights_file_uses_its_own(tmp_path):
    feature = prepared("resnet50")
    rows = image_rows(replace(feature, weights=tmp_path / "elsewhere"), [frame(0)], "cpu")
    np.testing.assert_array_equal(rows, image_rows(feature, [frame(0)], "cpu"))


@pytest.mark.slow
def test_vgg19_from_a_folder_matches_plain_timm(tmp_path):
    import timm
    from safetensors.torch import save_file

    network = timm.create_model("vgg19.tv_in1k")
    save_file(network.state_dict(), path := tmp_path / "vgg19.tv_in1k.safetensors")
    network.reset_classifier(0)
    rows = image_rows(prepared("vgg19", tmp_path), [frame(0), frame(1)], "cpu")
    path.unlink()
    assert rows.shape == (2, 4096)
    np.testing.assert_allclose(rows, plain_timm(network, [frame(0), frame(1)]), atol=1e-4)


def test_identical_frames_are_computed_once(monkeypatch):
    seen, decode = [], Preparation.__call__
    monkeypatch.setattr(Preparation, "__call__", lambda p, j: seen.append(j) or decode(p, j))
    rows = image_rows(prepared("resnet50"), map(frame, (0, 1, 0, 0, 1)), "cpu")
    assert seen == [frame(0), frame(1)]
    np.testing.assert_array_equal(rows, rows[[0, 1, 0, 0, 1]])
    assert not np.array_equal(rows[0], rows[1])


def test_a_default_without_weights_is_left_out_with_the_remedy(offline):
    result = prepare(FeatureSettings(), None)
    assert [feature.name for feature in result.features] == ["resnet50", "mfcc"]
    assert "--set weights=FOLDER" in result.left_out["vggish"]


def test_an_asked_for_feature_without_weights_stops_the_run(offline):
    with pytest.raises(PeppaError, match=r"vggish has no weights.*--set weights=FOLDER"):
        prepare(FeatureSettings(names=("mfcc", "vggish")), None)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("vgish", "vggish"), ("resnet-50", "resnet50"), ("resnet18.a1_in1", "resnet18.a1_in1k")],
)
def test_a_mistyped_name_gets_a_suggestion(typed, meant):
    with pytest.raises(PeppaError, match=f"Did you mean '{meant}'"):
        prepared(typed)


@pytest.mark.parametrize(
    ("name", "file"),
    [("vgg19", "vgg19.tv_in1k.safetensors"), ("resnet18", "resnet18.a1_in1k.safetensors")],
)
@pytest.mark.parametrize("damaged", [False, True])
def test_a_file_of_other_weights_is_refused_before_any_work(tmp_path, name, file, damaged):
    from safetensors.numpy import save

    content = save({"other.weight": np.zeros(3, np.float32)})
    (tmp_path / file).write_bytes(content[:-5] if damaged else content)
    with pytest.raises(PeppaError, match=f"{file} is damaged or does not hold"):
        prepared(name, tmp_path)


def test_preparing_built_in_features_does_not_import_torch():
    code = (
        "import sys; from peppa_data.stages.features import FeatureSettings, prepare;"
        "prepare(FeatureSettings(names='resnet50,mfcc'), None); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_names_are_read_as_people_type_them():
    assert FeatureSettings(names="ResNet50, mfcc,mfcc,").names == ("resnet50", "mfcc")
    assert FeatureSettings(names="none").names == ()
    with pytest.raises(ValidationError, match="cannot be combined"):
        FeatureSettings(names=["none", "mfcc"])
