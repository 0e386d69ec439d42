"""The pooled values of any timm model, VGG-19 among them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from peppa_data.errors import PeppaError
from peppa_data.features.batches import picture_rows
from peppa_data.features.extractor import ImageExtractor, Rows
from peppa_data.features.pictures import Preparation
from peppa_data.weights import Weights


def _not_its_weights(name: str, weights: Path) -> PeppaError:
    return PeppaError(
        f"{weights} is damaged or does not hold the weights of {name}. "
        "Replace it, or delete it and run again."
    )


def _load(name: str, weights: Path) -> Any:
    import timm

    source = {"file": str(weights), "custom_load": False}
    try:
        # With its classifier, because timm stops insisting on every tensor once that is dropped.
        network: Any = timm.create_model(name, pretrained=True, pretrained_cfg_overlay=source)
    except Exception as error:  # each file format and each model family has errors of its own
        raise _not_its_weights(name, weights) from error
    network.reset_classifier(0)
    return network.eval()


@cache
def _network(name: str, weights: Path, device: str) -> Any:
    import torch

    return _load(name, weights).to(device, memory_format=torch.channels_last)


def timm_rows(name: str, weights: Path, jpegs: Iterable[bytes], device: str) -> Iterator[Rows]:
    network = _network(name, weights, device)
    config = network.pretrained_cfg
    _, height, width = config["input_size"]
    prepare = Preparation(height, width, config["interpolation"], config["mean"], config["std"])
    yield np.empty((0, network.head_hidden_size), np.float32)
    yield from picture_rows(network, prepare, jpegs, device)


def timm_names() -> list[str]:
    """Every model that timm has weights for, with and without its tag."""
    import timm

    return timm.list_pretrained() + timm.list_models(pretrained=True, include_tags=False)


def timm_extractor(name: str) -> ImageExtractor | None:
    """Return the extractor for a model of timm's, or None if it has no weights by that name."""
    import timm

    with suppress(RuntimeError):  # a known model with an unknown tag
        config = timm.get_pretrained_cfg(name)
        if config and config.hf_hub_id:
            weights = Weights(config.hf_hub_id, config.hf_hub_filename or "model.safetensors")
            return ImageExtractor(partial(timm_rows, name), weights, partial(_load, name))
    return None


def _check_vgg19(weights: Path) -> None:
    """Read the header alone: loading the network would add seconds to every rerun."""
    from safetensors import SafetensorError, safe_open

    with suppress(SafetensorError), safe_open(weights, "numpy") as file:
        # The last of its sixteen convolutions, and the layer that gives the 4,096 values.
        if {"features.34.weight", "pre_logits.fc2.weight"} <= set(file.keys()):
            return
    raise _not_its_weights("vgg19", weights)


VGG19 = ImageExtractor(
    partial(timm_rows, "vgg19.tv_in1k"),
    Weights("timm/vgg19.tv_in1k", "model.safetensors"),
    _check_vgg19,
)
