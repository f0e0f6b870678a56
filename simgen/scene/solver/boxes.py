"""The upright, oriented boxes that stand for objects while they are placed, and the kernels that test them.

A box is a row of `COLUMNS` numbers: its centre, half its depth and width, the cosine and sine of its yaw, the heights
of its bottom and top, its kind, and the index of the object that owns it.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from simgen.core.kernel import Floats, Ints, kernel
from simgen.scene.geometry import pose_of
from simgen.world.assets import Asset, Part, Vec3
from simgen.world.world import SceneObject

COLUMNS = 10
X, Y, HALF_DEPTH, HALF_WIDTH, COS, SIN, BOTTOM, TOP, KIND, OWNER = range(COLUMNS)

# The kinds of box, as bits.
SOLID = 1
LEAVES = 2
"""Foliage overhead, which may overlap other foliage."""
WALL = 4
ZONE = 8
"""Space to keep clear."""

NO_OWNER = -1

# Parts that start at this height or above, in metres, are overhead.
_OVERHEAD = 1.75


@dataclass(frozen=True)
class BoundingBoxes:
    """An asset as boxes in its own frame, in which its front faces +x.

    Attributes:
        coarse: A box around its base, and then up to two boxes around overhead parts, such as a tree's crown.
        parts: A box for each part.
        front: How far the base reaches ahead of the origin.
        back: How far the base reaches behind it.
        width: The width of the base, as if it were symmetric about the origin.
        is_round: Whether the base is circular.
    """

    coarse: Floats
    parts: Floats
    front: float
    back: float
    width: float
    is_round: bool

    @property
    def depth(self) -> float:
        return self.front + self.back


@lru_cache(maxsize=2048)
def bounding_boxes(asset: Asset) -> BoundingBoxes:
    # An asset that is wholly overhead is all base.
    overhead_height = _OVERHEAD if min(part.bottom for part in asset.parts) < _OVERHEAD else math.inf
    base = []
    overhead_by_kind: dict[int, list[Part]] = defaultdict(list)
    for part in asset.parts:
        if part.bottom < overhead_height:
            base.append(part)
        else:
            overhead_by_kind[LEAVES if part.material == "leaves" else SOLID].append(part)
    coarse = [_enclosing_box(base), *(_enclosing_box(parts, kind) for kind, parts in overhead_by_kind.items())]
    x, y, half_depth, half_width = coarse[0][:4]
    widest = max(base, key=lambda part: part.size[0] * part.size[1])
    return BoundingBoxes(
        coarse=np.array(coarse),
        parts=np.array([_box_between(*part.extent) for part in asset.parts]),
        front=half_depth + x,
        back=half_depth - x,
        width=2 * (half_width + abs(y)),
        is_round=widest.shape in ("cylinder", "cone", "sphere") and abs(half_depth - half_width) < 0.1 * half_depth,
    )


def _enclosing_box(parts: list[Part], kind: int = SOLID) -> list[float]:
    x0, y0, z0 = map(min, zip(*(part.extent[0] for part in parts), strict=True))
    x1, y1, z1 = map(max, zip(*(part.extent[1] for part in parts), strict=True))
    return _box_between((x0, y0, z0), (x1, y1, z1), kind)


def _box_between(low: Vec3, high: Vec3, kind: int = SOLID) -> list[float]:
    x0, y0, z0 = low
    x1, y1, z1 = high
    return [(x0 + x1) / 2, (y0 + y1) / 2, (x1 - x0) / 2, (y1 - y0) / 2, 1.0, 0.0, z0, z1, kind, NO_OWNER]


def part_boxes(item: SceneObject) -> Floats:
    """A box for each part of an object, in the world's frame."""
    return transform_boxes(bounding_boxes(item.asset).parts, *pose_of(item))


def clearance_box(ahead: float, depth: float, width: float, bottom: float, top: float) -> Floats:
    """One box of space to keep clear, centred `ahead` of an origin."""
    return np.array([[ahead, 0.0, depth / 2, width / 2, 1.0, 0.0, bottom, top, ZONE, NO_OWNER]])


@kernel
def transform_boxes(boxes: Floats, x: float, y: float, z: float, yaw: float) -> Floats:
    """Boxes that are aligned with the frame of a pose, converted to the world's frame. `yaw` is in degrees."""
    cos, sin = math.cos(math.radians(yaw)), math.sin(math.radians(yaw))
    moved = boxes.copy()
    for i in range(len(boxes)):
        moved[i, X] = x + cos * boxes[i, X] - sin * boxes[i, Y]
        moved[i, Y] = y + sin * boxes[i, X] + cos * boxes[i, Y]
        moved[i, COS], moved[i, SIN] = cos, sin
        moved[i, BOTTOM] += z
        moved[i, TOP] += z
    return moved


@kernel
def _boxes_meet(a: Floats, b: Floats, gap: float) -> bool:
    """Whether two boxes share some height and come within `gap`, by the separating axis test."""
    dx, dy = b[X] - a[X], b[Y] - a[Y]
    cos, sin = abs(a[COS] * b[COS] + a[SIN] * b[SIN]), abs(a[COS] * b[SIN] - a[SIN] * b[COS])
    return bool(
        min(a[TOP], b[TOP]) - max(a[BOTTOM], b[BOTTOM]) > 1e-3
        and abs(dx * a[COS] + dy * a[SIN]) < a[HALF_DEPTH] + b[HALF_DEPTH] * cos + b[HALF_WIDTH] * sin + gap
        and abs(dy * a[COS] - dx * a[SIN]) < a[HALF_WIDTH] + b[HALF_DEPTH] * sin + b[HALF_WIDTH] * cos + gap
        and abs(dx * b[COS] + dy * b[SIN]) < b[HALF_DEPTH] + a[HALF_DEPTH] * cos + a[HALF_WIDTH] * sin + gap
        and abs(dy * b[COS] - dx * b[SIN]) < b[HALF_WIDTH] + a[HALF_DEPTH] * sin + a[HALF_WIDTH] * cos + gap
    )


@kernel
def owners_hit(boxes: Floats, new: Floats, kinds: int, gap: float) -> Ints:
    """The owner of each of the `boxes` that is of one of the `kinds` and is within `gap` metres of a `new` box."""
    owners = []
    for k in range(len(new)):
        reach = new[k, HALF_DEPTH] + new[k, HALF_WIDTH] + 2 * abs(gap)
        for i in range(len(boxes)):
            too_far = reach + boxes[i, HALF_DEPTH] + boxes[i, HALF_WIDTH]
            if abs(boxes[i, X] - new[k, X]) > too_far or abs(boxes[i, Y] - new[k, Y]) > too_far:
                continue
            kind = int(boxes[i, KIND])
            are_both_leaves = kind == LEAVES and new[k, KIND] == LEAVES
            if kind & kinds and not are_both_leaves and _boxes_meet(boxes[i], new[k], gap):
                owners.append(int(boxes[i, OWNER]))
    return np.array(owners, dtype=np.int64)


@kernel
def encloses(edges: Floats, box: Floats) -> bool:
    """Whether a box stands wholly within the polygon whose edges are the rows x0, y0, x1, y1.

    It does if no edge crosses it, and a ray from its centre crosses an odd number of edges.
    """
    is_inside = False
    half_depth, half_width = box[HALF_DEPTH] - 1e-6, box[HALF_WIDTH] - 1e-6
    for i in range(len(edges)):
        # The edge runs from a to b in the frame of the box.
        px, py = edges[i, 0] - box[X], edges[i, 1] - box[Y]
        qx, qy = edges[i, 2] - box[X], edges[i, 3] - box[Y]
        ax, ay = px * box[COS] + py * box[SIN], py * box[COS] - px * box[SIN]
        bx, by = qx * box[COS] + qy * box[SIN], qy * box[COS] - qx * box[SIN]
        is_near = (
            min(ax, bx) < half_depth
            and max(ax, bx) > -half_depth
            and min(ay, by) < half_width
            and max(ay, by) > -half_width
        )
        if is_near and abs(ax * by - ay * bx) < half_depth * abs(by - ay) + half_width * abs(bx - ax):
            return False
        if (ay > 0) != (by > 0) and ax - ay * (bx - ax) / (by - ay) > 0:
            is_inside = not is_inside
    return is_inside
