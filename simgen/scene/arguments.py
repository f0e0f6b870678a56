"""Checks on the values that scene code passes to the language. Nothing about them can be trusted."""

import math
import re
import reprlib
from collections.abc import Sequence

import shapely

from simgen.core.errors import InputError, unknown
from simgen.scene.assets.designs import COLOUR
from simgen.world.assets import Vec2
from simgen.world.hashing import round_canonical
from simgen.world.materials import MATERIALS, Material

MAX_EXTENT = 500.0
"""The longest side of the ground, and of anything on it, in metres."""

MIN_SIZE = 0.001

_FURTHEST = 1e6
_MOST_POINTS, _MOST_ITEMS = 200, 5000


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
    return round_canonical(value)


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


def point(name: str, value: object) -> Vec2:
    x, y = numbers(name, value, "x, y")
    return x, y


def points(name: str, value: object, least: int) -> tuple[Vec2, ...]:
    if not isinstance(value, list | tuple) or not least <= len(value) <= _MOST_POINTS:
        raise InputError(f"{name} must be a list of {least} to {_MOST_POINTS} points (x, y), not {shown(value)}.")
    return tuple(point(f"each point of {name}", item) for item in value)


def polygon(name: str, value: object) -> shapely.Polygon:
    shape = shapely.Polygon(points(name, value, 3))
    if not shape.is_valid or shape.area < 0.01:
        raise InputError(f"{name} must enclose an area and not cross itself. List its corners in order.")
    return shape


def rectangle(size: object, corner: object, least: float = MIN_SIZE) -> shapely.Polygon:
    width, depth = lengths("size", size, "width, depth", least)
    x, y = point("corner", (0, 0) if corner is None else corner)
    return shapely.box(x, y, round_canonical(x + width), round_canonical(y + depth))


def span(name: str, value: object, low: float, high: float) -> Vec2:
    """One number, or (least, most)."""
    ends = _items(name, value, ["least, most"]) if isinstance(value, list | tuple) else [(name, value)] * 2
    least, most = (number(label, item, low, high) for label, item in ends)
    if least > most:
        raise InputError(f"{name} must be (least, most), not {shown(value)}.")
    return least, most


def one_or_more(name: str, value: object) -> Sequence[object]:
    if not isinstance(value, list | tuple):
        return [value]
    if not 0 < len(value) <= _MOST_ITEMS:
        raise InputError(f"{name} must be one value or a list of 1 to {_MOST_ITEMS}, and this list has {len(value)}.")
    return value


def label(name: str, value: object, longest: int = 60) -> str:
    if not isinstance(value, str) or not 0 < len(value) <= longest or not value.strip() or not value.isprintable():
        raise InputError(f"{name} must be a short name in quotes, not {shown(value)}.")
    return value.strip()


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{name} must be True or False, not {shown(value)}.")
    return value


def choice(name: str, value: object, valid: Sequence[str]) -> str:
    if not isinstance(value, str):
        raise InputError(f"{name} must be one of {', '.join(map(repr, valid))}, not {shown(value)}.")
    if (word := label(name, value)) not in valid:
        raise InputError(unknown(f"value of {name.removeprefix('The parameter ')}:", word, valid))
    return word


def material(name: str, value: object) -> Material:
    return MATERIALS[MATERIALS.index(choice(name, value, MATERIALS))]


def colour(value: object) -> str:
    if not isinstance(value, str) or not re.fullmatch(COLOUR, value):
        raise InputError(f'colour must look like "#a9794e", not {shown(value)}.')
    return value.lower()
