"""Reading text, YAML and JSON into typed data, with errors that name the file and the key."""

import json
import re
import stat
from collections.abc import Hashable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import yaml
from bs4.dammit import UnicodeDammit
from pydantic import TypeAdapter, ValidationError

from simgen.core.errors import InputError, nearest
from simgen.core.files.checksums import verify_checksum

T = TypeVar("T")

MAX_BYTES = 2 << 30
MAX_YAML_BYTES = 1 << 20
MAX_YAML_VALUES = 100_000
MAX_YAML_DEPTH = 50

_MAX_TEXT_BYTES = 512 << 20
_MAX_PROBLEMS_SHOWN = 5
_INTEGER = re.compile(r"[-+]?([0-9][0-9_]*|0x[0-9a-fA-F]+)$")
_FLOAT = re.compile(r"[-+]?(([0-9][0-9_]*(\.[0-9_]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?|\.(inf|Inf|INF))$|\.(nan|NaN|NAN)$")


def require_regular(path: Path, most: int = MAX_BYTES) -> None:
    """Refuse anything but a regular file of up to `most` bytes. A pipe, for example, might never end."""
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if not stat.S_ISREG(status.st_mode):
        raise InputError(f"Cannot read {path}: {'Is a directory' if path.is_dir() else 'it is not a plain file'}.")
    if status.st_size > most:
        raise InputError(f"{path} is {status.st_size >> 20:,} MB, and the limit is {most >> 20:,}. Split or thin it.")


def read_bytes(path: Path, most: int = MAX_BYTES) -> bytes:
    """Return the content of a file of up to `most` bytes. A pipe is read too, up to the limit."""
    try:
        if path.is_file():
            require_regular(path, most)
            return path.read_bytes()
        with path.open("rb") as file:
            return file.read(min(most, _MAX_TEXT_BYTES))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def decode(content: bytes) -> str:
    """Decode text as editors and spreadsheets save it, and give it Unix line endings.

    The encoding is the one that a byte order mark gives, or else UTF-8, or else Windows-1252. That order is fixed,
    because statistical detection can misread a short file.
    """
    if not content:
        return ""
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    """Return the text of a file, as `decode` gives it."""
    content = read_bytes(path, _MAX_TEXT_BYTES)
    if content.startswith(b"version https://git-lfs"):
        raise InputError(f"{path} is only a Git LFS pointer. Fetch the file with `git lfs pull`.")
    text = decode(content)
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 or any other kind of text. Save it as UTF-8.")
    return text


class _Loader(yaml.SafeLoader):
    """A YAML loader with limits. It counts what aliases expand to, since a few lines can be billions of values."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._sizes: dict[yaml.Node, int] = {}
        self._values = 0
        self._depth = 0

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        values_before = self._values
        self._depth += 1
        if self._depth > MAX_YAML_DEPTH:
            raise _past_limit(f"it is nested past the limit of {MAX_YAML_DEPTH} deep", event)
        node = super().compose_node(parent, index)
        self._depth -= 1
        self._values += self._sizes.get(node, MAX_YAML_VALUES) if isinstance(event, yaml.AliasEvent) else 1
        self._sizes.setdefault(node, self._values - values_before)
        if self._values > MAX_YAML_VALUES:
            raise _past_limit(
                f"with its aliases written out, it is past the limit of {MAX_YAML_VALUES:,} values", event
            )
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        """Refuse a repeated key, of which PyYAML would silently keep the last."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


class QuickLoader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """A loader for simgen's own files. It reads values as `read_yaml` does, several times faster, with no limits."""


def _construct_integer(loader: yaml.SafeLoader, node: yaml.ScalarNode) -> int:
    digits = loader.construct_scalar(node).replace("_", "")
    return int(digits, 16 if "x" in digits else 10)


def _read_plain_numbers(loader: Any) -> None:
    """Have a loader class read numbers as YAML 1.2 does, and leave a date as text.

    PyYAML follows YAML 1.1, in which 0360 is octal, 1:30 is 90 and 1e-2 is text.
    """
    integer = "tag:yaml.org,2002:int"
    real = "tag:yaml.org,2002:float"
    date = "tag:yaml.org,2002:timestamp"
    loader.yaml_implicit_resolvers = {
        first_character: [(tag, pattern) for tag, pattern in resolvers if tag not in (integer, real, date)]
        for first_character, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }
    loader.add_implicit_resolver(integer, _INTEGER, list("-+0123456789"))
    loader.add_implicit_resolver(real, _FLOAT, list("-+.0123456789"))
    loader.add_constructor(integer, _construct_integer)


_read_plain_numbers(_Loader)
_read_plain_numbers(QuickLoader)


class _TextLoader(_Loader):
    """A loader that leaves every value but null as the text that was written."""


_TextLoader.yaml_implicit_resolvers = {
    first_character: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
    for first_character, resolvers in _Loader.yaml_implicit_resolvers.items()
}


def _past_limit(problem: str, event: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)


def read_yaml(path: Path, schema: type[T]) -> T:
    """Return the content of a YAML file, validated as `schema`."""
    return validate(parse_yaml(read_text(path), path), schema, path)


def parse_yaml(text: str, path: Path, *, as_text: bool = False) -> Any:
    """Parse the YAML text of a file, unvalidated. With `as_text`, values such as `0012` and `no` stay strings."""
    if len(text) > MAX_YAML_BYTES:
        raise InputError(
            f"{path} is past the limit of {MAX_YAML_BYTES >> 20} MB for YAML. Check that it is the right file."
        )
    # OpenCV, which mapping programs use, begins its files with a line that is not YAML. ROS allows a tab after a key.
    text = re.sub(r"(?m)^(\w+:)\t+", r"\1 ", text.removeprefix("%YAML:1.0"))
    try:
        # Text pasted from a web page has no-break spaces, which YAML would take for letters.
        return yaml.load(text.replace("\u00a0", " "), _TextLoader if as_text else _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line} is not valid YAML: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None


def read_json(path: Path) -> Any:
    """Return the content of a JSON file, unvalidated except for its checksum, if it has one."""
    return verify_checksum(_parse_json(path), path)


def _parse_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path} is damaged: it is not valid JSON ({error}). Restore it from a copy.") from None


def read_versioned(path: Path, kind: str, newest: int, schema: type[T]) -> T:
    """Read the head file of a stored folder, whose `format` must match `kind`, at a `version` up to `newest`."""
    if not path.parent.is_dir():
        raise InputError(f"There is no {kind} at {path.parent}: that is not a folder.")
    if not path.is_file():
        within = min(path.parent.glob(f"[!.]*/{path.name}"), default=None)
        hint = "" if within is None else f" Did you mean {within.parent}?"
        raise InputError(f"{path.parent} is not a {kind}: it has no {path.name}.{hint}")
    data = _parse_json(path)
    if not isinstance(data, dict) or data.get("format") != f"simgen-{kind}":
        raise InputError(f"{path.parent} is not a {kind}: {path.name} was not written by simgen.")
    if isinstance(data.get("version"), int) and data["version"] > newest:
        raise InputError(
            f"{path.parent} has {kind} format {data['version']}, and this simgen reads up to {newest}. Upgrade simgen."
        )
    return validate(verify_checksum(data, path), schema, path)


@cache
def _adapter(schema: Any) -> TypeAdapter[Any]:
    return TypeAdapter(schema)


def validate(data: object, schema: type[T], source: Path, under: str = "") -> T:
    """Return `data` as an instance of `schema`, or raise `InputError`. `under` is its key within the file `source`."""
    adapter = _adapter(cast(Hashable, schema))
    try:
        return cast(T, adapter.validate_python(data))
    except ValidationError as error:
        details = error.errors(include_input=False)[:_MAX_PROBLEMS_SHOWN]
        problems = [_describe_problem(each, adapter, under) for each in details]
        raise InputError(f"{source} is not valid. {'; '.join(problems)}.") from None


def _describe_problem(details: Mapping[str, Any], adapter: TypeAdapter[Any], under: str) -> str:
    """Return one of pydantic's errors as "key: problem"."""
    key = ".".join(str(part) for part in (under, *details["loc"]) if part != "") or "the whole file"
    if details["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        close = nearest(str(details["loc"][-1]), _known_keys(adapter.json_schema()), 1)
        return f"{key}: unknown key; the nearest is {close[0]!r}"
    if details["type"] in ("dataclass_type", "model_type", "dict_type"):
        return f"{key}: expected keys with values"
    return f"{key}: {details['msg'].removeprefix('Value error, ').removesuffix('.')}"


def _known_keys(schema: dict[str, Any]) -> set[str]:
    return {key for part in (schema, *schema.get("$defs", {}).values()) for key in part.get("properties", {})}


def to_data(value: object, **options: Any) -> Any:
    """Return a dataclass as plain dicts and lists for JSON. `options` are those of pydantic's `dump_python`."""
    return _adapter(cast(Hashable, type(value))).dump_python(value, mode="json", **options)
