"""The upright boxes that stand for objects while they are placed, and the kernels that test them.

A block is a row: x, y, half its depth, half its width, the cosine and sine of its yaw, its bottom, its top,
its kind, and the number of its owner.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from simgen.core.kernel import Floats, Ints, kernel
from simgen.world.assets import Asset

X, Y, DEPTH, WIDTH, COS, SIN, BOTTOM, TOP, KIND, OWNER = range(10)
COLUMNS = 10
SOLID, LEAVES, WALL, ZONE = 1, 2, 4, 8
"""Kinds, as bits. Leaves overhead may mingle with other leaves. A zone is space to keep clear."""
NOBODY = -1

_OVERHEAD = 1.75


@dataclass(frozen=True)
class BoundingBoxes:
    """An asset as blocks in its own frame: one for each of its `parts`, or a few for the `whole`.

    The first of the whole is its base, and any others are overhead, as the crown of a tree is.
    """

    whole: Floats
    parts: Floats
    front: float
    back: float
    width: float
    is_round: bool


def _around(extents: list[tuple[float, ...]], kind: int) -> list[float]:
    x0, y0, z0, x1, y1, z1 = zip(*extents, strict=True)
    return _block(min(x0), min(y0), min(z0), max(x1), max(y1), max(z1), kind=kind)


def _block(*extent: float, kind: int = SOLID) -> list[float]:
    x0, y0, z0, x1, y1, z1 = extent
    return [(x0 + x1) / 2, (y0 + y1) / 2, (x1 - x0) / 2, (y1 - y0) / 2, 1.0, 0.0, z0, z1, kind, NOBODY]


@lru_cache(maxsize=2048)
def bounding_boxes(asset: Asset) -> BoundingBoxes:
    extents: list[tuple[float, ...]] = [(*part.extent[0], *part.extent[1]) for part in asset.parts]
    overhead = _OVERHEAD if min(extent[2] for extent in extents) < _OVERHEAD else math.inf
    base: list[tuple[float, ...]] = []
    above: dict[int, list[tuple[float, ...]]] = {}
    for part, extent in zip(asset.parts, extents, strict=True):
        kind = LEAVES if part.material == "leaves" else SOLID
        (base if extent[2] < overhead else above.setdefault(kind, [])).append(extent)
    whole = [_around(base, SOLID), *(_around(group, kind) for kind, group in above.items())]
    x, y, depth, width = whole[0][:4]
    widest = max(asset.parts, key=lambda part: part.size[0] * part.size[1] * (part.bottom < overhead))
    is_round = widest.shape in ("cylinder", "cone", "sphere") and abs(depth - width) < 0.1 * depth
    parts = np.array([_block(*extent) for extent in extents])
    return BoundingBoxes(np.array(whole), parts, depth + x, depth - x, 2 * (width + abs(y)), is_round)


def clearance_box(x: float, depth: float, width: float, bottom: float, top: float) -> Floats:
    """One block of space to keep clear, `x` ahead of an origin."""
    return np.array([[x, 0.0, depth / 2, width / 2, 1.0, 0.0, bottom, top, ZONE, NOBODY]])


@kernel
def transform_boxes(blocks: Floats, x: float, y: float, z: float, yaw: float) -> Floats:
    """Blocks that are square to an object's frame, in the world's."""
    cos, sin = math.cos(math.radians(yaw)), math.sin(math.radians(yaw))
    moved = blocks.copy()
    for i in range(len(blocks)):
        moved[i, X] = x + cos * blocks[i, X] - sin * blocks[i, Y]
        moved[i, Y] = y + sin * blocks[i, X] + cos * blocks[i, Y]
        moved[i, COS], moved[i, SIN] = cos, sin
        moved[i, BOTTOM] += z
        moved[i, TOP] += z
    return moved


@kernel
def _meet(a: Floats, b: Floats, gap: float) -> bool:
    dx, dy = b[X] - a[X], b[Y] - a[Y]
    cos, sin = abs(a[COS] * b[COS] + a[SIN] * b[SIN]), abs(a[COS] * b[SIN] - a[SIN] * b[COS])
    return bool(
        min(a[TOP], b[TOP]) - max(a[BOTTOM], b[BOTTOM]) > 1e-3
        and abs(dx * a[COS] + dy * a[SIN]) < a[DEPTH] + b[DEPTH] * cos + b[WIDTH] * sin + gap
        and abs(dy * a[COS] - dx * a[SIN]) < a[WIDTH] + b[DEPTH] * sin + b[WIDTH] * cos + gap
        and abs(dx * b[COS] + dy * b[SIN]) < b[DEPTH] + a[DEPTH] * cos + a[WIDTH] * sin + gap
        and abs(dy * b[COS] - dx * b[SIN]) < b[WIDTH] + a[DEPTH] * sin + a[WIDTH] * cos + gap
    )


@kernel
def owners_hit(blocks: Floats, new: Floats, kinds: int, gap: float) -> Ints:
    """The owners of those `blocks`, of some kinds, that come within `gap` of any of the `new` ones."""
    found = []
    for k in range(len(new)):
        reach = new[k, DEPTH] + new[k, WIDTH] + 2 * abs(gap)
        for i in range(len(blocks)):
            far = reach + blocks[i, DEPTH] + blocks[i, WIDTH]
            if abs(blocks[i, X] - new[k, X]) > far or abs(blocks[i, Y] - new[k, Y]) > far:
                continue
            kind = int(blocks[i, KIND])
            if kind & kinds and not (kind == LEAVES and new[k, KIND] == LEAVES) and _meet(blocks[i], new[k], gap):
                found.append(int(blocks[i, OWNER]))
    return np.array(found, dtype=np.int64)


@kernel
def encloses(edges: Floats, block: Floats) -> bool:
    """Whether a block stands wholly within the polygon whose edges are the rows x0, y0, x1, y1."""
    inside = False
    depth, width = block[DEPTH] - 1e-6, block[WIDTH] - 1e-6
    for i in range(len(edges)):
        px, py, qx, qy = edges[i, 0] - block[X], edges[i, 1] - block[Y], edges[i, 2] - block[X], edges[i, 3] - block[Y]
        ax, ay = px * block[COS] + py * block[SIN], py * block[COS] - px * block[SIN]
        bx, by = qx * block[COS] + qy * block[SIN], qy * block[COS] - qx * block[SIN]
        near = min(ax, bx) < depth and max(ax, bx) > -depth and min(ay, by) < width and max(ay, by) > -width
        if near and abs(ax * by - ay * bx) < depth * abs(by - ay) + width * abs(bx - ax):
            return False
        if (ay > 0) != (by > 0) and ax - ay * (bx - ax) / (by - ay) > 0:
            inside = not inside
    return inside
