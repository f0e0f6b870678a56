"""Lines of scene code that a person can read and edit."""

import json
import keyword
import re
import textwrap
from collections.abc import Iterable

from simgen.core.errors import printable
from simgen.rule_coder.program.spaces import CallOptions, PlaceCall, SpacePlan

_CALLS = "ground wall room door window region road path paths streets lots box place group asset part param style"
_RESERVED = frozenset((*_CALLS.split(), "clutter", "size", "area", "width", "depth", "garden", "range", "round"))
_LONGEST = 120


class RawCode(str):
    """An expression, which is written as it is and not in quotes."""


def literal(value: object) -> str:
    if isinstance(value, RawCode | bool):
        return str(value)
    if isinstance(value, tuple | list):
        return ("({})" if isinstance(value, tuple) else "[{}]").format(", ".join(map(literal, value)))
    return f"{value:g}" if isinstance(value, float) else json.dumps(value)


def format_call(function: str, *arguments: object, **options: object) -> str:
    given = [*map(literal, arguments), *(f"{word}={literal(value)}" for word, value in options.items())]
    line = f"{function}({', '.join(given)})"
    return line if len(line) <= _LONGEST else f"{function}(\n    {', '.join(given)}\n)"


def format_parameter(name: str, value: float, low: float, high: float) -> str:
    return f"{name} = {format_call('param', name, RawCode(repr(value)), low=low, high=high)}"


def format_comments(*notes: str) -> str:
    """Each note, which may be a user's words, as wrapped lines of comment."""
    return "".join(f"# {line}\n" for note in notes for line in textwrap.wrap(printable(note), 110))


def format_program(*paragraphs: Iterable[str]) -> str:
    return "\n\n".join(text for lines in paragraphs if (text := "\n".join(lines))) + "\n"


def new_variable(name: str, taken: set[str]) -> RawCode:
    """A name that is not among those `taken`, which it joins."""
    stem = re.sub(r"\W", "_", name)
    if stem in _RESERVED or keyword.iskeyword(stem) or not stem.isidentifier():
        stem = f"the_{stem}"
    free = next(option for n in range(1, len(taken) + 2) if (option := stem if n == 1 else f"{stem}_{n}") not in taken)
    taken.add(free)
    return RawCode(free)


def plural(name: str) -> str:
    return re.sub("(?<![aeou])y$", "ie", re.sub("(?<![fou])f$", "ve", re.sub("(s|x|ch|sh)$", r"\1e", name))) + "s"


def format_placements(space: SpacePlan, room: CallOptions, taken: set[str]) -> list[str]:
    """The `place` calls of a space. `room` is the argument that names it."""
    names: dict[PlaceCall, str] = {}
    lines, anchors = [], {batch.anchor for batch in space.calls}
    for batch in space.calls:
        where = dict(room)
        if (anchor := batch.anchor) is not None:
            start, stop = batch.span.start, batch.span.stop
            part = f"[{start}]" if stop - start == 1 else f"[{start or ''}:{stop if stop < anchor.total else ''}]"
            where = {batch.relation: RawCode(names[anchor] + part * (len(batch.span) < anchor.total))}
        where |= batch.options
        if batch.count > 1 or batch.optional or (batch.is_pattern and anchor is None and batch.mention):
            where["count"] = (0, batch.count) if batch.optional else batch.count
        if batch in anchors:
            names[batch] = new_variable(plural(batch.asset) if batch.total > 1 else batch.asset, taken)
        lines.append(
            (f"{names[batch]} = " if batch in names else "")
            + format_call("box" if "size" in where else "place", batch.asset, **where)
        )
    return lines
