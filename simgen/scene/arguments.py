"""Validators for the arguments of scene calls, which come from untrusted code.

Each takes the argument's name and its value, and returns the value in its proper type. Otherwise it raises an
`InputError`, whose message goes back to the program's author.
"""

import math
import re
import reprlib
from collections.abc import Sequence

import shapely

from simgen.core.errors import InputError, unknown
from simgen.scene.assets.designs import COLOUR_PATTERN
from simgen.world.assets import Vec2, Vec3
from simgen.world.hashing import round_canonical
from simgen.world.materials import MATERIALS, Material

MAX_EXTENT = 500.0
"""The longest side of the ground, and of anything on it, in metres."""
MIN_SIZE = 0.001

_MAX_NUMBER = 1e6
_MAX_POINTS = 200
_MAX_ITEMS = 5000


def describe(value: object) -> str:
    """A short text for a value in a message, however large or deeply nested the value is."""
    if isinstance(value, int) and value.bit_length() > 64:
        return "a huge number"
    if isinstance(value, list | tuple):
        items = ["(...)" if isinstance(item, list | tuple) else describe(item) for item in value[:4]]
        if len(value) > 4:
            items.append("...")
        return f"({', '.join(items)})"
    if value is None or isinstance(value, int | float | str):
        return reprlib.repr(value)
    return f"a {type(value).__name__}"


def number(name: str, value: object, low: float = -_MAX_NUMBER, high: float = _MAX_NUMBER) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise InputError(f"{name} must be a number, not {describe(value)}.")
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, not {describe(value)}.")
    if not low <= value <= high:
        raise InputError(f"{name} must be between {low:g} and {high:g}, not {describe(value)}.")
    return round_canonical(value)


def length(name: str, value: object, low: float = MIN_SIZE) -> float:
    if isinstance(value, int | float) and value <= 0:
        raise InputError(f"{name} must be a positive length in metres, not {describe(value)}.")
    return number(name, value, low, MAX_EXTENT)


def integer(name: str, value: object, low: int, high: int) -> int:
    checked = number(name, value, low, high)
    if not checked.is_integer():
        raise InputError(f"{name} must be a whole number, not {describe(value)}. Use round().")
    return int(checked)


def _components(name: str, value: object, *forms: str) -> list[tuple[str, object]]:
    """The items of a tuple that has one of the `forms`, such as "x, y", each with a name for messages."""
    for form in forms:
        labels = form.split(", ")
        if isinstance(value, list | tuple) and len(value) == len(labels):
            return [(f"The {label} of {name}", item) for label, item in zip(labels, value, strict=True)]
    expected = " or ".join(f"({form})" for form in forms)
    raise InputError(f"{name} must be {expected}, not {describe(value)}.")


def numbers(name: str, value: object, *forms: str) -> tuple[float, ...]:
    """A tuple of numbers in one of the `forms`, such as "x, y"."""
    return tuple(number(label, item) for label, item in _components(name, value, *forms))


def size(name: str, value: object, form: str = "x, y, z") -> Vec3:
    """Three lengths."""
    x, y, z = (length(label, item) for label, item in _components(name, value, form))
    return x, y, z


def point(name: str, value: object) -> Vec2:
    x, y = numbers(name, value, "x, y")
    return x, y


def position(name: str, value: object, default_z: float) -> Vec3:
    """(x, y, z), of which z may be left out."""
    x, y, *z = numbers(name, value, "x, y", "x, y, z")
    return x, y, z[0] if z else default_z


def points(name: str, value: object, min_count: int) -> tuple[Vec2, ...]:
    if not isinstance(value, list | tuple) or not min_count <= len(value) <= _MAX_POINTS:
        raise InputError(f"{name} must be a list of {min_count} to {_MAX_POINTS} points (x, y), not {describe(value)}.")
    return tuple(point(f"each point of {name}", item) for item in value)


def polygon(name: str, value: object) -> shapely.Polygon:
    shape = shapely.Polygon(points(name, value, 3))
    if not shape.is_valid or shape.area < 0.01:
        raise InputError(f"{name} must enclose an area and not cross itself. List its corners in order.")
    return shape


def rectangle(size: object, corner: object, min_side: float = MIN_SIZE) -> shapely.Polygon:
    """The rectangle that the arguments `size` and `corner` describe."""
    width, depth = (length(label, item, min_side) for label, item in _components("size", size, "width, depth"))
    x, y = point("corner", (0, 0) if corner is None else corner)
    return shapely.box(x, y, round_canonical(x + width), round_canonical(y + depth))


def interval(name: str, value: object, low: float, high: float) -> Vec2:
    """A range (least, most). A single number is taken as both ends."""
    if not isinstance(value, list | tuple):
        exact = number(name, value, low, high)
        return exact, exact
    least, most = (number(label, item, low, high) for label, item in _components(name, value, "least, most"))
    if least > most:
        raise InputError(f"{name} must be (least, most), not {describe(value)}.")
    return least, most


def one_or_more(name: str, value: object, max_items: int = _MAX_ITEMS) -> Sequence[object]:
    if not isinstance(value, list | tuple):
        return [value]
    if not 0 < len(value) <= max_items:
        raise InputError(f"{name} must be one value or a list of 1 to {max_items}, and this list has {len(value)}.")
    return value


def label(name: str, value: object, max_length: int = 60) -> str:
    if not isinstance(value, str) or len(value) > max_length or not value.strip() or not value.isprintable():
        raise InputError(f"{name} must be a short name in quotes, not {describe(value)}.")
    return value.strip()


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{name} must be True or False, not {describe(value)}.")
    return value


def choice(name: str, value: object, valid: Sequence[str]) -> str:
    if not isinstance(value, str):
        raise InputError(f"{name} must be one of {', '.join(map(repr, valid))}, not {describe(value)}.")
    word = label(name, value)
    if word not in valid:
        raise InputError(unknown(f"value of {name.removeprefix('The parameter ')}:", word, valid))
    return word


def material(name: str, value: object) -> Material:
    return MATERIALS[MATERIALS.index(choice(name, value, MATERIALS))]


def colour(value: object) -> str:
    if not isinstance(value, str) or not re.fullmatch(COLOUR_PATTERN, value):
        raise InputError(f'colour must look like "#a9794e", not {describe(value)}.')
    return value.lower()
