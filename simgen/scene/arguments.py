"""Checks on the values that scene code passes to the language. Nothing about them can be trusted."""

import math
import re
import reprlib
from collections.abc import Sequence

from simgen.errors import InputError, unknown
from simgen.scene.designs import COLOUR
from simgen.world.canonical import rounded

MAX_EXTENT = 500.0
"""The longest side of the ground, and of anything on it, in metres."""

MIN_SIZE = 0.001

_FURTHEST = 1e6


def shown(value: object) -> str:
    """A short picture of a value, however large or deeply nested it is."""
    if isinstance(value, int) and value.bit_length() > 64:
        return "a huge number"
    if isinstance(value, list | tuple):
        items = [shown(item) if not isinstance(item, list | tuple) else "(...)" for item in value[:4]]
        return f"({', '.join(items)}{', ...' if len(value) > 4 else ''})"
    if value is None or isinstance(value, int | float | str):
        return reprlib.repr(value)
    return f"a {type(value).__name__}"


def number(name: str, value: object, low: float = -_FURTHEST, high: float = _FURTHEST) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise InputError(f"{name} must be a number, not {shown(value)}.")
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, not {shown(value)}.")
    if not low <= value <= high:
        raise InputError(f"{name} must be between {low:g} and {high:g}, not {shown(value)}.")
    return rounded(value)


def length(name: str, value: object, least: float = MIN_SIZE) -> float:
    if isinstance(value, int | float) and value <= 0:
        raise InputError(f"{name} must be a positive length in metres, not {shown(value)}.")
    return number(name, value, least, MAX_EXTENT)


def whole(name: str, value: object, low: int, high: int) -> int:
    if (checked := number(name, value, low, high)) != int(checked):
        raise InputError(f"{name} must be a whole number, not {shown(value)}. Use round().")
    return int(checked)


def _items(name: str, value: object, forms: Sequence[str]) -> list[tuple[str, object]]:
    for form in forms:
        labels = form.split(", ")
        if isinstance(value, list | tuple) and len(value) == len(labels):
            return [(f"The {label} of {name}", item) for label, item in zip(labels, value, strict=True)]
    raise InputError(f"{name} must be {' or '.join(f'({form})' for form in forms)}, not {shown(value)}.")


def numbers(name: str, value: object, *forms: str) -> tuple[float, ...]:
    """A tuple of numbers in one of `forms`, such as "x, y"."""
    return tuple(number(label, item) for label, item in _items(name, value, forms))


def lengths(name: str, value: object, form: str, least: float = MIN_SIZE) -> tuple[float, ...]:
    return tuple(length(label, item, least) for label, item in _items(name, value, [form]))


def label(name: str, value: object) -> str:
    if not isinstance(value, str) or not 0 < len(value) <= 60 or not value.strip() or not value.isprintable():
        raise InputError(f"{name} must be a short name in quotes, not {shown(value)}.")
    return value.strip()


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{name} must be True or False, not {shown(value)}.")
    return value


def choice(name: str, value: object, valid: Sequence[str]) -> str:
    if (word := label(name, value)) not in valid:
        raise InputError(unknown(f"value of {name}", word, valid))
    return word


def colour(value: object) -> str:
    if not isinstance(value, str) or not re.fullmatch(COLOUR, value):
        raise InputError(f'colour must look like "#a9794e", not {shown(value)}.')
    return value.lower()
