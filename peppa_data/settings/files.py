"""Reads the YAML files that people write, and explains what is wrong with them."""

import re
from collections.abc import Hashable
from typing import Any, ClassVar, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from peppa_data.errors import PeppaError
from peppa_data.storage import Place
from peppa_data.text.encoding import decode

M = TypeVar("M", bound=BaseModel)

MAX_BYTES = 5_000_000


class _Loader(yaml.SafeLoader):
    """Leaves every scalar a string for the models to convert.

    YAML's own rules would read the cue text `No` as false and the place `010` as 8.
    """

    yaml_implicit_resolvers: ClassVar[dict] = {}  # type: ignore[misc]

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:  # YAML would keep the last and lose the rest
                problem = f"'{key.value}' is given twice; put its entries under one heading"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


_Loader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile(r"^(~|null|)$"), ["~", "n", ""])


def parse_yaml(text: str, name: str) -> Any:
    # Text pasted from a web page has no-break spaces in its indents and after its keys.
    text = re.sub(r"(?m)^[ \xa0-]*(?:\w+:\xa0+)?", lambda m: m[0].replace("\xa0", " "), text)
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        tab = "'\\t'" in str(error.problem)
        hint = "Use spaces, not tabs." if tab else "Check the indents, and quote text with a colon."
        raise PeppaError(f"{name}{line}: {error.problem}. {hint}") from error
    except yaml.YAMLError as error:
        raise PeppaError(f"{name} is not a YAML text file: {error}") from error


def read_yaml(path: Place) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise PeppaError(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > MAX_BYTES:
        raise PeppaError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB.")
    content = parse_yaml(decode(data), str(path)) or {}
    if not isinstance(content, dict):
        raise PeppaError(f"{path} must hold `key: value` lines, with a space after each colon.")
    return content


def validate(model: type[M], data: Any, name: str) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        lines = []
        for fault in error.errors():
            steps = (f"[{s + 1}]" if isinstance(s, int) else f".{s}" for s in fault["loc"])
            place = "".join(steps).lstrip(".")
            got = f" (got '{fault['input']}')" if isinstance(fault["input"], str) else ""
            message = fault["msg"].removeprefix("Value error, ")
            lines.append(": ".join(filter(None, (name, place, message + got))))
        raise PeppaError("\n".join(lines)) from error
