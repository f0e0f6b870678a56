"""Formatting lines of scene code that a person can read and edit."""

import json
import keyword
import re
import textwrap
from collections.abc import Iterable

from simgen.core.errors import printable
from simgen.rule_coder.program.spaces import CallOptions, PlaceCall, SpacePlan

_CALLS = "ground wall room door window region road path paths streets lots box place group asset part param style"
_RESERVED = frozenset((*_CALLS.split(), "clutter", "size", "area", "width", "depth", "garden", "range", "round"))
_LINE_LENGTH = 120
_COMMENT_LENGTH = 110


class RawCode(str):
    """An expression, which is written as it is and not in quotes."""


def format_value(value: object) -> str:
    if isinstance(value, RawCode | bool):
        return str(value)
    if isinstance(value, tuple | list):
        items = ", ".join(map(format_value, value))
        return f"({items})" if isinstance(value, tuple) else f"[{items}]"
    return f"{value:g}" if isinstance(value, float) else json.dumps(value)


def format_call(function: str, *arguments: object, **options: object) -> str:
    keywords = [f"{name}={format_value(value)}" for name, value in options.items()]
    inside = ", ".join([*map(format_value, arguments), *keywords])
    line = f"{function}({inside})"
    return line if len(line) <= _LINE_LENGTH else f"{function}(\n    {inside}\n)"


def format_parameter(name: str, value: float, low: float, high: float) -> str:
    """The line that declares a parameter and keeps its value in a variable of the same name."""
    return f"{name} = {format_call('param', name, RawCode(repr(value)), low=low, high=high)}"


def format_comments(*notes: str) -> str:
    """Each note, which may be a user's words, as wrapped lines of comment."""
    return "".join(f"# {line}\n" for note in notes for line in textwrap.wrap(printable(note), _COMMENT_LENGTH))


def format_program(*paragraphs: Iterable[str]) -> str:
    """Paragraphs of lines, with a blank line between those that are not empty."""
    texts = ("\n".join(lines) for lines in paragraphs)
    return "\n\n".join(filter(None, texts)) + "\n"


def new_variable(name: str, taken: set[str]) -> RawCode:
    """Return a variable name that is not in `taken`, and add it to `taken`."""
    stem = re.sub(r"\W", "_", name)
    if stem in _RESERVED or keyword.iskeyword(stem) or not stem.isidentifier():
        stem = f"the_{stem}"
    variable = stem
    number = 1
    while variable in taken:
        number += 1
        variable = f"{stem}_{number}"
    taken.add(variable)
    return RawCode(variable)


def plural(noun: str) -> str:
    """The regular English plural of a noun."""
    for ending, replacement in (("(s|x|ch|sh)$", r"\1e"), ("(?<![fou])f$", "ve"), ("(?<![aeou])y$", "ie")):
        noun = re.sub(ending, replacement, noun)
    return f"{noun}s"


def format_placements(space: SpacePlan, room: CallOptions, taken: set[str]) -> list[str]:
    """The `place` calls of a space. `room` is the argument that names it, and `taken` the variables in use."""
    anchor_calls = {call.anchor for call in space.calls}
    variables: dict[PlaceCall, str] = {}
    lines = []
    for call in space.calls:
        options = dict(room)
        if call.anchor is not None:
            options = {call.relation: RawCode(variables[call.anchor] + _subscript(call.span, call.anchor.total))}
        options |= call.options
        if call.optional:
            options["count"] = (0, call.count)
        elif call.count > 1 or (call.is_pattern and call.anchor is None and call.mention):
            options["count"] = call.count
        line = format_call("box" if "size" in options else "place", call.asset, **options)
        if call in anchor_calls:
            variables[call] = new_variable(plural(call.asset) if call.total > 1 else call.asset, taken)
            line = f"{variables[call]} = {line}"
        lines.append(line)
    return lines


def _subscript(span: range, total: int) -> str:
    """The index or slice that picks a span of a list, or nothing for the whole list."""
    if len(span) >= total:
        return ""
    if len(span) == 1:
        return f"[{span.start}]"
    return f"[{span.start or ''}:{span.stop if span.stop < total else ''}]"
