"""Reading text, YAML and JSON into typed data, with errors that name the file and the key."""

import codecs
import json
from collections.abc import Hashable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import yaml
from pydantic import TypeAdapter, ValidationError

from simgen.errors import InputError, nearest

T = TypeVar("T")


def read_text(path: Path) -> str:
    """A text file as editors save it: UTF-8 or UTF-16, with or without a BOM, with any line ends."""
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = raw.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path} is not UTF-8 text (line {line}). Save it as UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


class _UniqueKeyLoader(yaml.SafeLoader):
    """PyYAML keeps the last of two equal keys without a word."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def read_yaml(path: Path, schema: type[T]) -> T:
    """A YAML file, validated as `schema`."""
    return validate(parse_yaml(read_text(path), path), schema, path)


def parse_yaml(text: str, path: Path) -> Any:
    """YAML text from a file, unvalidated."""
    try:
        # Text pasted from a web page has no-break spaces, which YAML would take for letters.
        return yaml.load(text.replace("\u00a0", " "), _UniqueKeyLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line} is not valid YAML: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None


def read_json(path: Path) -> Any:
    """A JSON file, unvalidated."""
    try:
        return json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path} is damaged: it is not valid JSON ({error}). Restore it from a copy.") from None


def read_versioned(path: Path, kind: str, newest: int, schema: type[T]) -> T:
    """The head file of a stored folder, once its `format` and `version` are known to be readable."""
    if not path.parent.is_dir():
        raise InputError(f"There is no {kind} at {path.parent}: that is not a folder.")
    if not path.is_file():
        raise InputError(f"{path.parent} is not a {kind}: it has no {path.name}.")
    data = read_json(path)
    if not isinstance(data, dict) or data.get("format") != f"simgen-{kind}":
        raise InputError(f"{path.parent} is not a {kind}: {path.name} was not written by simgen.")
    if isinstance(data.get("version"), int) and data["version"] > newest:
        raise InputError(
            f"{path.parent} has {kind} format {data['version']}, and this simgen reads up to {newest}. Upgrade simgen."
        )
    return validate(data, schema, path)


@cache
def _adapter(schema: Any) -> TypeAdapter[Any]:
    return TypeAdapter(schema)


def validate(data: object, schema: type[T], source: Path, under: str = "") -> T:
    """`data` as an instance of `schema`, or an error that lists what is wrong with it. It lies `under` a key."""
    adapter = _adapter(cast(Hashable, schema))
    try:
        return cast(T, adapter.validate_python(data))
    except ValidationError as error:
        problems = []
        for item in error.errors(include_input=False)[:5]:
            key = ".".join(str(part) for part in (under, *item["loc"]) if part != "") or "the whole file"
            problem = item["msg"].removeprefix("Value error, ").removesuffix(".")
            if item["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
                close = nearest(str(item["loc"][-1]), _keys(adapter.json_schema()), 1)
                problem = f"unknown key; the nearest is {close[0]!r}"
            elif item["type"] in ("dataclass_type", "model_type", "dict_type"):
                problem = "expected keys with values"
            problems.append(f"{key}: {problem}")
        raise InputError(f"{source} is not valid. " + "; ".join(problems) + ".") from None


def _keys(schema: dict[str, Any]) -> set[str]:
    return {key for part in (schema, *schema.get("$defs", {}).values()) for key in part.get("properties", {})}


def to_data(value: object, **options: Any) -> Any:
    """A dataclass as plain dicts and lists, ready for JSON. `options` are those of pydantic's `dump_python`."""
    return _adapter(cast(Hashable, type(value))).dump_python(value, mode="json", **options)
