"""Which code made a result, so that an upgrade never reuses what other code made."""

import ast
import hashlib
import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parents[1]


@cache
def version(step: Callable[..., Any]) -> str:
    """Of a step's module and all that it imports, less the runner's own plumbing."""
    files, waiting = set(), [Path(inspect.getfile(step))]
    while waiting:
        if (file := waiting.pop()) not in files:
            files.add(file)
            waiting += _imported(file)
    return _digest(files)


@cache
def package_version() -> str:
    return _digest(_PACKAGE.rglob("*.py"))


def _digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(sorted(map(_checksum, files)))).hexdigest()


@cache
def _checksum(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes()).digest()


@cache
def _imported(file: Path) -> list[Path]:
    return [
        found
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.ImportFrom) and node.module
        for alias in node.names
        for found in _files(node.module.split("."), alias.name)
    ]


def _files(module: list[str], name: str) -> Iterator[Path]:
    """The module that `from module import name` gives, or else the one that it is taken from."""
    package, *parts = module
    if package == _PACKAGE.name and (parts[:1] != ["runner"] or "steps" in parts):
        parent = _PACKAGE.joinpath(*parts)
        for path in parent / name, parent:
            for file in path.with_suffix(".py"), path / "__init__.py":
                if file.is_file():
                    yield file
                    return
