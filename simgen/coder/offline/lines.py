"""Lines of scene code that a person can read and edit."""

import json
import keyword
import re
import textwrap
from collections.abc import Iterable

from simgen.coder.offline.spaces import Batch, Options, Space
from simgen.errors import printable

_CALLS = "ground wall room door window region road path paths streets lots box place group asset part param style"
_RESERVED = frozenset((*_CALLS.split(), "clutter", "size", "area", "width", "depth", "garden", "range", "round"))
_LONGEST = 120


class Code(str):
    """An expression, which is written as it is and not in quotes."""


def literal(value: object) -> str:
    if isinstance(value, Code | bool):
        return str(value)
    if isinstance(value, tuple | list):
        return ("({})" if isinstance(value, tuple) else "[{}]").format(", ".join(map(literal, value)))
    return f"{value:g}" if isinstance(value, float) else json.dumps(value)


def call(function: str, *arguments: object, **options: object) -> str:
    given = [*map(literal, arguments), *(f"{word}={literal(value)}" for word, value in options.items())]
    line = f"{function}({', '.join(given)})"
    return line if len(line) <= _LONGEST else f"{function}(\n    {', '.join(given)}\n)"


def parameter(name: str, value: float, low: float, high: float) -> str:
    return f"{name} = {call('param', name, Code(repr(value)), low=low, high=high)}"


def comments(*notes: str) -> str:
    """Each note, which may be a user's words, as wrapped lines of comment."""
    return "".join(f"# {line}\n" for note in notes for line in textwrap.wrap(printable(note), 110))


def program(*paragraphs: Iterable[str]) -> str:
    return "\n\n".join(text for lines in paragraphs if (text := "\n".join(lines))) + "\n"


def variable(name: str, taken: set[str]) -> Code:
    """A name that is not among those `taken`, which it joins."""
    stem = re.sub(r"\W", "_", name)
    if stem in _RESERVED or keyword.iskeyword(stem) or not stem.isidentifier():
        stem = f"the_{stem}"
    free = next(option for n in range(1, len(taken) + 2) if (option := stem if n == 1 else f"{stem}_{n}") not in taken)
    taken.add(free)
    return Code(free)


def plural(name: str) -> str:
    return re.sub("(?<![aeou])y$", "ie", re.sub("(?<![fou])f$", "ve", re.sub("(s|x|ch|sh)$", r"\1e", name))) + "s"


def placements(space: Space, room: Options, taken: set[str]) -> list[str]:
    """The `place` calls of a space. `room` is the argument that names it."""
    names: dict[Batch, str] = {}
    lines, anchors = [], {batch.anchor for batch in space.batches}
    for batch in space.batches:
        where = dict(room)
        if (anchor := batch.anchor) is not None:
            start, stop = batch.span.start, batch.span.stop
            part = f"[{start}]" if stop - start == 1 else f"[{start or ''}:{stop if stop < anchor.total else ''}]"
            where = {batch.relation: Code(names[anchor] + part * (len(batch.span) < anchor.total))}
        where |= batch.options
        if batch.count > 1 or batch.optional or (batch.is_pattern and anchor is None and batch.mention):
            where["count"] = (0, batch.count) if batch.optional else batch.count
        if batch in anchors:
            names[batch] = variable(plural(batch.asset) if batch.total > 1 else batch.asset, taken)
        lines.append(
            (f"{names[batch]} = " if batch in names else "")
            + call("box" if "size" in where else "place", batch.asset, **where)
        )
    return lines
