"""Settings of the `features` stage."""

from typing import Any, Literal

from pydantic import field_validator

from peppa_data.settings.section import Section


class FeatureSettings(Section):
    names: tuple[str, ...] | None = None
    """Which of resnet50, vgg19, vggish, mfcc and timm's models to compute; `none` for none.

    Unset, it is resnet50, vggish and mfcc, less any whose weights cannot be had.
    """
    precision: Literal["auto", "float32", "int8"] = "auto"
    """Of resnet50. `auto` is bfloat16 on processors that have it, and float32 elsewhere."""
    remove_speech: bool = True
    """Take the speech out before audio features, which would otherwise give the words away."""

    @field_validator("names", mode="before")
    @classmethod
    def _from_comma_list(cls, names: Any) -> Any:
        return names.replace(",", " ").split() if isinstance(names, str) else names

    @field_validator("names")
    @classmethod
    def _tidy(cls, names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if names is None:
            return None
        names = tuple(dict.fromkeys(name.strip().lower() for name in names if name.strip()))
        if "none" in names and len(names) > 1:
            raise ValueError("'none' cannot be combined with other features")
        return () if "none" in names else names
