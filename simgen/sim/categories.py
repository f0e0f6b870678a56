"""Category ids, which the `semantic` sensor and ObjectNav's goal share. They depend on the name alone.

Line n of `assets/categories.txt` has the id n, from 0. Stored policies rely on that, so only ever append to it.
Any other name gets an id from its checksum.
"""

import zlib
from functools import cache

from simgen.core.errors import InputError, require_whole
from simgen.core.files.library import BUILT_IN

CATEGORY_COUNT = 4096
"""Every id is below this."""
NOTHING, FLOOR, CEILING, WALL = range(4)

STRUCTURES = frozenset(
    {"nothing", "floor", "ceiling", "wall", "door", "window", "pillar", "partition", "cubicle", "dead_end"}
    | {"roofless_hut", "unmapped", "walls"}
    | {"fence", "hedge", "pond", "tower", "apartment_block", "shop_building", "cottage", "townhouse", "factory"}
)
"""Structural categories, as opposed to objects. ObjectNav's episodes never ask for these."""

_FIRST_HASHED_ID = 512


@cache
def _built_in_ids() -> dict[str, int]:
    names = (BUILT_IN / "assets" / "categories.txt").read_text(encoding="utf-8").split()
    return {name: number for number, name in enumerate(names)}


def category_id(name: str) -> int:
    """Return the id of a category, as the `semantic` sensor and ObjectNav's goal give it.

    It is the same in every pack and every version of simgen. Built-in categories have ids under 512. Any other name
    gets one from 512 to 4095 by its CRC-32, so two such names share an id with a chance of 1 in 3,584.

    Args:
        name: A category's name, built in or your own.

    Returns:
        The id, from 0 to 4095.

    Example:
        >>> import simgen
        >>> simgen.category_id("wall")
        3
    """
    if not isinstance(name, str):
        raise InputError(f"A category is a name such as 'chair', not {name!r}.")
    if name in _built_in_ids():
        return _built_in_ids()[name]
    return _FIRST_HASHED_ID + zlib.crc32(name.encode()) % (CATEGORY_COUNT - _FIRST_HASHED_ID)


def category_name(category: int) -> str | None:
    """Return the name of the built-in category that has an id.

    Args:
        category: An id, as `category_id` gives it.

    Returns:
        The name. None for the id of any other category, as a checksum does not give its name.

    Example:
        >>> import simgen
        >>> simgen.category_name(simgen.category_id("sofa"))
        'sofa'
    """
    require_whole("A category's id", category, 0)
    return next((name for name, number in _built_in_ids().items() if number == category), None)
