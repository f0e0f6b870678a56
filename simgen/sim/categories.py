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
NOTHING, FLOOR, CEILING, WALL = 0, 1, 2, 3

STRUCTURES = frozenset(
    {"nothing", "floor", "ceiling", "wall", "door", "window", "pillar", "partition", "cubicle", "dead_end"}
    | {"roofless_hut", "unmapped", "walls"}
    | {"fence", "hedge", "pond", "tower", "apartment_block", "shop_building", "cottage", "townhouse", "factory"}
)
"""What nobody would call an object. ObjectNav's episodes never ask for these."""

_FIRST_UNLISTED = 512


@cache
def _listed() -> dict[str, int]:
    names = (BUILT_IN / "assets" / "categories.txt").read_text(encoding="utf-8").split()
    return {name: number for number, name in enumerate(names)}


def category_id(name: str) -> int:
    """The id of a category, built in or your own. It is the same in every pack and every version of simgen."""
    if not isinstance(name, str):
        raise InputError(f"A category is a name such as 'chair', not {name!r}.")
    if name in _listed():
        return _listed()[name]
    return _FIRST_UNLISTED + zlib.crc32(name.encode()) % (CATEGORY_COUNT - _FIRST_UNLISTED)


def category_name(category: int) -> str | None:
    """The name of the built-in category with an id. None for any other id, as a checksum does not give its name."""
    require_whole("A category's id", category, 0)
    return next((name for name, number in _listed().items() if number == category), None)
