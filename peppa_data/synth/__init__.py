"""A seeded generator of an original cartoon series, with subtitles and ground truth."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from peppa_data.synth.series import generate

DEMO = Path(__file__).parent / "demo"
"""The bundled SOURCE folder that `peppa demo` builds."""

__all__ = ["DEMO", "generate"]


def __getattr__(name: str) -> Any:
    """The command line imports `DEMO`, and `peppa --help` should not wait for the generator."""
    if name != "generate":
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return import_module("peppa_data.synth.series").generate
