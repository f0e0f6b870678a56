"""Conditions on a pack's worlds as a user writes them, such as `detour_ratio>1.2` or `request~kitchen`."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import get_args

from simgen.core.errors import InputError, nearest, unknown
from simgen.packs.pack import Pack, WorldMetadata, read_all_metadata
from simgen.world.findings import Status
from simgen.world.navigation import Difficulty

_Condition = Callable[[WorldMetadata], bool]

_SYNTAX = re.compile(r"\s*([\w.]+)\s*(<=|>=|!=|==|!~|[<>=~])\s*(.*?)\s*")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
_TEXTS: dict[str, Callable[[WorldMetadata], str | None]] = {
    "request": lambda world: world.request,
    "coder": lambda world: world.coder,
    "verdict": lambda world: world.verdict,
    "unmet": lambda world: "; ".join(world.report.unmet),
    "checks.request": lambda world: world.report.checks.get("request", "not_run"),
    "map": lambda world: world.map.file if world.map else None,
}
_NUMBERS: dict[str, Callable[[WorldMetadata], float]] = {
    "id": lambda world: float(world.info.id) if world.info.id.isdecimal() else -1,
    "episodes": lambda world: world.info.episodes,
    "warnings": lambda world: len(world.report.findings),
    "objects": lambda world: sum(world.info.objects.values()),
    "rooms": lambda world: sum(world.info.rooms.values()),
}
_DIFFICULTY_MEASURES = [each.name for each in fields(Difficulty)]


def matching_indices(pack: Pack, conditions: Sequence[str]) -> list[int]:
    """Return the indices of the worlds that meet every condition."""
    parsed = [_parse_condition(text, pack) for text in conditions]
    return [index for index, world in enumerate(read_all_metadata(pack)) if all(holds(world) for holds in parsed)]


def _parse_condition(text: str, pack: Pack) -> _Condition:
    found = _SYNTAX.fullmatch(text)
    if found is None:
        raise InputError(
            f"A condition is a name, a sign and a value, such as 'rooms>=3', not {text!r}. Put it in quotes."
        )
    name, sign, value = found.groups()
    sign = sign.replace("==", "=")
    if name in _TEXTS:
        return _text_condition(name, sign, value)
    measure = _find_measure(name, pack)
    try:
        compare = _COMPARISONS[sign]
        number = float(value)
    except (KeyError, ValueError):
        signs = " ".join(_COMPARISONS)
        raise InputError(f"{name} is a number. Compare it with one, by {signs}, not {text!r}.") from None
    return lambda world: bool(compare(measure(world), number))


def _text_condition(name: str, sign: str, value: str) -> _Condition:
    """Return a comparison that ignores case. The sign ~ means "contains", and ! negates."""
    if sign not in ("=", "!=", "~", "!~"):
        raise InputError(f"{name} is text. Compare it with = or !=, or look for words in it with ~ or !~.")
    if name == "checks.request" and "~" not in sign and value.casefold() not in get_args(Status):
        raise InputError(unknown("status of a check", value, get_args(Status)))

    def holds(world: WorldMetadata) -> bool:
        text = (_TEXTS[name](world) or "").casefold()
        matches = value.casefold() in text if "~" in sign else value.casefold() == text
        return not matches if "!" in sign else matches

    return holds


def _find_measure(name: str, pack: Pack) -> Callable[[WorldMetadata], float]:
    """Return the function that gives a named number of a world, such as "episodes" or "objects.chair"."""
    if name in _NUMBERS:
        return _NUMBERS[name]
    if name in _DIFFICULTY_MEASURES:
        return lambda world: getattr(world.info.difficulty, name, float("nan"))
    present = {f"{kind}.{each}" for info in pack.info for kind in ("objects", "rooms") for each in getattr(info, kind)}
    if name not in present:
        # A category that no world has counts as 0, unless it looks like a misspelling of one that some have.
        is_misspelled = bool(nearest(name, present, 1, cutoff=0.9))
        if is_misspelled or not name.startswith(("objects.", "rooms.")):
            valid = {*_TEXTS, *_NUMBERS, *_DIFFICULTY_MEASURES, *present}
            raise InputError(unknown("name in a condition", name, valid))
    kind, _, category = name.partition(".")
    return lambda world: getattr(world.info, kind).get(category, 0)
