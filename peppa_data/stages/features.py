"""Image and audio features: one row for each token."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from peppa_data.errors import PeppaError
from peppa_data.features.extractor import AudioExtractor, Feature, ImageExtractor, Rows
from peppa_data.features.mfcc import MFCC
from peppa_data.features.resnet50 import resnet50
from peppa_data.features.speech_removal import remove_speech
from peppa_data.features.timm_models import VGG19, timm_extractor, timm_names
from peppa_data.features.vggish import VGGISH
from peppa_data.records import Audio, Span
from peppa_data.settings.features import FeatureSettings
from peppa_data.weights import MissingWeightsError, Weights, at_hand, checksum, resolve

__all__ = ["Feature", "Prepared", "audio_rows", "image_rows", "prepare", "remove_speech"]

BUILT_IN: dict[str, ImageExtractor | AudioExtractor] = {
    "resnet50": resnet50("auto"),
    "vgg19": VGG19,
    "vggish": VGGISH,
    "mfcc": MFCC,
}
DEFAULTS = ("resnet50", "vggish", "mfcc")


@dataclass(frozen=True, slots=True)
class Prepared:
    features: tuple[Feature, ...]
    left_out: dict[str, str]
    """For each default feature whose weights cannot be had, the reason and the remedy."""


def prepare(settings: FeatureSettings, weights: Path | None) -> Prepared:
    """Find and check the weights of every feature, looking first in the folder `weights`."""
    names = DEFAULTS if settings.names is None else settings.names
    # Every name is looked up first, so that a mistyped one does not wait for a download.
    extractors = {name.removeprefix("timm/"): _extractor(name) for name in names}
    features, left_out = [], {}
    for name, extractor in extractors.items():
        try:
            features.append(_feature(name, extractor, weights))
        except MissingWeightsError as error:
            if settings.names is not None:
                raise MissingWeightsError(
                    f"The feature {name} has no weights: {error} "
                    "To build without it, name the others with --features."
                ) from error
            left_out[name] = str(error)
    if settings.precision == "int8" and "resnet50" not in extractors:
        raise PeppaError(
            "features.precision=int8 is for resnet50, which is not among the features."
        )
    chosen = (
        replace(f, precision=settings.precision) if f.name == "resnet50" else f for f in features
    )
    return Prepared(tuple(chosen), left_out)


def image_rows(feature: Feature, jpegs: Iterable[bytes], device: str) -> Rows:
    """Return one row for each JPEG. Identical ones, common in cartoons, are computed once."""
    is_resnet = feature.name == "resnet50"
    extractor = resnet50(feature.precision) if is_resnet else _extractor(feature.name)
    if not isinstance(extractor, ImageExtractor):
        raise ValueError(f"{feature.name} is not an image feature")
    row_of: dict[bytes, int] = {}
    order: list[int] = []

    def distinct() -> Iterator[bytes]:
        for jpeg in jpegs:
            digest = hashlib.sha256(jpeg).digest()
            if digest not in row_of:
                row_of[digest] = len(row_of)
                yield jpeg
            order.append(row_of[digest])

    weights = _weights(feature, extractor.weights)
    return np.concatenate(list(extractor.rows(weights, distinct(), device)))[order]


def audio_rows(feature: Feature, audio: Audio, spans: Sequence[Span], device: str) -> Rows:
    """Return one row for each span."""
    extractor = _extractor(feature.name)
    if not isinstance(extractor, AudioExtractor):
        raise ValueError(f"{feature.name} is not an audio feature")
    weights = _weights(feature, extractor.weights) if extractor.weights else None
    return extractor.rows(weights, audio, spans, device)


def _weights(feature: Feature, published: Weights) -> Path:
    assert feature.weights is not None
    return at_hand(replace(published, sha256=feature.revision), feature.weights)


def _extractor(name: str) -> ImageExtractor | AudioExtractor:
    name = name.removeprefix("timm/")
    if extractor := BUILT_IN.get(name) or timm_extractor(name):
        return extractor
    close = get_close_matches(name, [*BUILT_IN, *timm_names()], n=1)
    hint = f" Did you mean '{close[0]}'?" if close else ""
    raise PeppaError(
        f"There is no feature '{name}'.{hint} Choose from {', '.join(BUILT_IN)} and timm's "
        "pretrained models, such as resnet18.a1_in1k."
    )


def _feature(name: str, extractor: ImageExtractor | AudioExtractor, folder: Path | None) -> Feature:
    field = re.sub(r"[^a-z0-9]+", "_", name)
    if isinstance(extractor, ImageExtractor):
        path = resolve(extractor.weights, folder)
        if extractor.check:
            extractor.check(path)
        return Feature(name, field, "image", checksum(path), path)
    if extractor.weights is None:
        return Feature(name, field, "audio", extractor.recipe)
    path = resolve(extractor.weights, folder)
    return Feature(name, field, "audio", checksum(path), path)
