"""The one place that finds, downloads and checks pretrained weights."""

import hashlib
import os
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from peppa_data.errors import PeppaError
from peppa_data.storage import sha256

SILENCE_LIMIT = 10
"""Seconds that a publisher's own server may stay silent before the download is given up."""


class MissingWeightsError(PeppaError):
    """The weights are neither on disk nor to be had from their publisher."""


@dataclass(frozen=True, slots=True)
class Weights:
    """One published file."""

    repo: str
    """The repository that publishes it: on Hugging Face, unless `url` is given."""
    file: str
    sha256: str | None = None
    url: str | None = None


def resolve(weights: Weights, folder: Path | None = None) -> Path:
    """Return the checked file: from `folder` or a cache if it is there, else from its publisher."""
    return find(weights, folder) or _download(weights)


def at_hand(weights: Weights, found: Path) -> Path:
    """Return the file that the build found or, on a node that lacks it, that node's own copy."""
    return found if found.exists() else resolve(weights)


def find(weights: Weights, folder: Path | None = None) -> Path | None:
    """Return the checked file if it is on disk. Never uses the network."""
    path = (_in_folder(weights, folder.expanduser()) if folder else None) or _in_cache(weights)
    return _checked(path, weights) if path else None


def checksum(path: Path) -> str:
    """Return a file's SHA-256, which is remembered until the file changes."""
    try:
        stat = path.stat()
        identity = (str(path.resolve()), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        note = _cache() / "checksums" / hashlib.sha256(ascii(identity).encode()).hexdigest()
        with suppress(OSError):
            if len(remembered := note.read_bytes()) == hashlib.sha256().digest_size:
                return remembered.hex()
        digest = sha256(path)
    except OSError as error:
        raise PeppaError(f"{path} cannot be read: {error.strerror}.") from error
    with suppress(OSError):  # a read-only home only costs time
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_bytes(bytes.fromhex(digest))
    return digest


def _cache_root() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")


def _cache() -> Path:
    return _cache_root() / "peppa-data"


def _checked(path: Path, weights: Weights) -> Path:
    if weights.sha256 and checksum(path) != weights.sha256:
        raise PeppaError(
            f"{path} is not the published {weights.file} of {weights.repo}: its SHA-256 does not "
            f"match {weights.sha256[:12]}. Replace it, or delete it and run again."
        )
    return path


def _in_folder(weights: Weights, folder: Path) -> Path | None:
    if not folder.is_dir():
        raise PeppaError(f"The weights folder {folder} does not exist or is not a folder.")
    model = weights.repo.rpartition("/")[2]
    places = [f"{weights.repo}/{weights.file}", f"{model}/{weights.file}"]
    if weights.url:
        places.append(weights.file)
    elif weights.file.endswith(".safetensors"):
        places.append(f"{model}.safetensors")
    for place in places:
        if (folder / place).is_file():
            return folder / place
    # Every repository has a `model.safetensors`, so only its checksum says whose a loose one is.
    loose = folder / weights.file
    if weights.sha256 and loose.is_file() and checksum(loose) == weights.sha256:
        return loose
    return None


def _in_cache(weights: Weights) -> Path | None:
    if weights.url:
        torch_home = Path(os.environ.get("TORCH_HOME") or _cache_root() / "torch")
        places = (_cache() / weights.file, torch_home / "hub" / "checkpoints" / weights.file)
        return next((place for place in places if place.is_file()), None)
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(weights.repo, weights.file)
    return Path(cached) if isinstance(cached, str) else None


def _download(weights: Weights) -> Path:
    from huggingface_hub import constants

    if constants.HF_HUB_OFFLINE:
        raise _missing(weights, "HF_HUB_OFFLINE is set")
    return _from_url(weights, weights.url) if weights.url else _from_hub(weights)


def _from_hub(weights: Weights) -> Path:
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url

    try:
        # One try first: without a network, the download itself retries for about half a minute.
        address = hf_hub_url(weights.repo, weights.file)
        get_hf_file_metadata(address, timeout=constants.HF_HUB_ETAG_TIMEOUT)
        path = Path(hf_hub_download(weights.repo, weights.file))
    except Exception as error:  # the classes are those of whichever HTTP client the library uses
        status = getattr(getattr(error, "response", None), "status_code", None)
        raise _missing(weights, f"HTTP {status}" if status else str(error)) from error
    return _checked(path, weights)


def _from_url(weights: Weights, url: str) -> Path:
    try:
        with urlopen(url, timeout=SILENCE_LIMIT) as response:
            _cache().mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=_cache()) as scratch:
                partial = Path(scratch) / weights.file
                with partial.open("wb") as file:
                    shutil.copyfileobj(response, file)
                if weights.sha256 and checksum(partial) != weights.sha256:
                    raise _missing(weights, "what arrived was not the published file")
                return partial.replace(_cache() / weights.file)
    except (OSError, HTTPException) as error:
        raise _missing(weights, str(getattr(error, "reason", error))) from error


def _missing(weights: Weights, cause: str) -> MissingWeightsError:
    origin = weights.url or f"https://huggingface.co/{weights.repo}/resolve/main/{weights.file}"
    place = weights.file if weights.url else f"{weights.repo}/{weights.file}"
    return MissingWeightsError(
        f"{weights.file} of {weights.repo} could not be downloaded ({cause}). "
        f"Save {origin} as FOLDER/{place} and pass --set weights=FOLDER."
    )
