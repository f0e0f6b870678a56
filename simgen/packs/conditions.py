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

_FORM = re.compile(r"\s*([\w.]+)\s*(<=|>=|!=|==|!~|[<>=~])\s*(.*?)\s*")
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "!=": operator.ne}
_TEXTS: dict[str, Callable[[WorldMetadata], str | None]] = {
    "request": lambda label: label.request,
    "coder": lambda label: label.coder,
    "verdict": lambda label: label.verdict,
    "unmet": lambda label: "; ".join(label.report.unmet),
    "checks.request": lambda label: label.report.checks.get("request", "not_run"),
    "map": lambda label: label.map.file if label.map else None,
}
_NUMBERS: dict[str, Callable[[WorldMetadata], float]] = {
    "id": lambda label: float(label.info.id) if label.info.id.isdecimal() else -1,
    "episodes": lambda label: label.info.episodes,
    "warnings": lambda label: len(label.report.findings),
    "objects": lambda label: sum(label.info.objects.values()),
    "rooms": lambda label: sum(label.info.rooms.values()),
}
_MEASURES = [each.name for each in fields(Difficulty)]


def matching_indices(pack: Pack, conditions: Sequence[str]) -> list[int]:
    """The indices of the worlds that meet them all."""
    tests = [_parsed(text, pack) for text in conditions]
    return [index for index, label in enumerate(read_all_metadata(pack)) if all(test(label) for test in tests)]


def _parsed(text: str, pack: Pack) -> Callable[[WorldMetadata], bool]:
    if not (found := _FORM.fullmatch(text)):
        raise InputError(
            f"A condition is a name, a sign and a value, such as 'rooms>=3', not {text!r}. Put it in quotes."
        )
    name, sign, value = found[1], found[2].replace("==", "="), found[3]
    if name in _TEXTS:
        if sign not in ("=", "!=", "~", "!~"):
            raise InputError(f"{name} is text. Compare it with = or !=, or look for words in it with ~ or !~.")
        if name == "checks.request" and "~" not in sign and value.casefold() not in get_args(Status):
            raise InputError(unknown("status of a check", value, get_args(Status)))
        holds = operator.contains if "~" in sign else operator.eq
        return lambda label: holds((_TEXTS[name](label) or "").casefold(), value.casefold()) != ("!" in sign)
    measure = _number(name, pack)
    try:
        compare, number = _ORDER[sign], float(value)
    except (KeyError, ValueError):
        raise InputError(f"{name} is a number. Compare it with one, by {' '.join(_ORDER)}, not {text!r}.") from None
    return lambda label: bool(compare(measure(label), number))


def _number(name: str, pack: Pack) -> Callable[[WorldMetadata], float]:
    if name in _NUMBERS:
        return _NUMBERS[name]
    if name in _MEASURES:
        return lambda label: getattr(label.info.difficulty, name, float("nan"))
    counted = {f"{kind}.{each}" for info in pack.info for kind in ("objects", "rooms") for each in getattr(info, kind)}
    if name not in counted and (nearest(name, counted, 1, cutoff=0.9) or not name.startswith(("objects.", "rooms."))):
        raise InputError(unknown("name in a condition", name, {*_TEXTS, *_NUMBERS, *_MEASURES, *counted}))
    kind, _, each = name.partition(".")
    return lambda label: getattr(label.info, kind).get(each, 0)
