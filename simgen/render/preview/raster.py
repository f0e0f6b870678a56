"""A depth-buffered rasteriser that notes which triangle each sample sees, and leaves the shading for later.

With S samples to a pixel, a buffer has S rows to each row of pixels, and each of them is shifted sideways by its own
amount. No two samples of a pixel then share a row or a column, so an edge near either axis gets all S shades.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simgen.core.kernel import Floats, Floats32, Ints, kernel
from simgen.render.preview.projection import PreviewCamera, flattened, turned
from simgen.render.preview.scene import PreviewScene
from simgen.render.vectors import minus, mixed, moved, vector
from simgen.world.assets import Vec3

Ids = NDArray[np.int32]

NOTHING = -1

_COLUMNS = {1: (0,), 4: (1, 3, 0, 2), 8: (7, 2, 4, 0, 5, 1, 3, 6)}
_NEAREST = 0.05
# A few steps of a float32. By so much a later triangle may lie behind an earlier one and still show.
_TIE = 4e-7


class Visible(NamedTuple):
    """Each sample's `nearness` and triangle `ids`, and where across its pixel each of the S samples lies."""

    nearness: Floats32
    ids: Ids
    shifts: Floats


def rasterise(
    stage: PreviewScene, pieces: Ints, camera: PreviewCamera, samples: int = 1, before: Visible | None = None
) -> Visible:
    """What a camera sees of some pieces. Only what is in front of `before` gets an id."""
    shape = (camera.height * samples, camera.width)
    nearness = np.full(shape, -np.inf, np.float32) if before is None else before.nearness.copy()
    seen = Visible(nearness, np.full(shape, NOTHING, np.int32), (np.array(_COLUMNS[samples]) + 0.5) / samples)
    _draw(stage, pieces, camera, *seen)
    return seen


def depth_map(stage: PreviewScene, pieces: Ints, camera: PreviewCamera) -> Floats32:
    """The nearness alone, at the middle of each pixel."""
    nearness = np.full((camera.height, camera.width), -np.inf, np.float32)
    _draw(stage, pieces, camera, nearness, np.empty((0, 0), np.int32), np.array([0.5]))
    return nearness


@kernel
def _draw(
    stage: PreviewScene, pieces: Ints, camera: PreviewCamera, nearness: Floats32, ids: Ids, shifts: Floats
) -> None:
    corners, frames, spans = stage.corners, stage.frames, stage.spans
    for piece in pieces:
        origin = turned(camera, minus(vector(frames, piece, 3), camera.eye))
        if _out_of_sight(camera, origin, stage.radii[piece]):
            continue
        x, y = turned(camera, vector(frames, piece, 0)), turned(camera, vector(frames, piece, 1))
        z, both_sides = turned(camera, vector(frames, piece, 2)), stage.open[piece]
        for n in range(spans[piece, 1]):
            a = _placed(vector(corners, spans[piece, 0] + n, 0), x, y, z, origin)
            b = _placed(vector(corners, spans[piece, 0] + n, 1), x, y, z, origin)
            c = _placed(vector(corners, spans[piece, 0] + n, 2), x, y, z, origin)
            count, d = 1, c
            if camera.perspective and min(a[2], b[2], c[2]) < _NEAREST:
                count, a, b, c, d = _clipped(a, b, c)
            for _ in range(count):
                p, q, r = flattened(camera, a), flattened(camera, b), flattened(camera, c)
                area = (q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0])
                if area < -1e-9 or (both_sides and area > 1e-9):
                    _fill(p, q, r, area, spans[piece, 2] + n, nearness, ids, shifts)
                b, c = c, d


@kernel
def _placed(point: Vec3, x: Vec3, y: Vec3, z: Vec3, origin: Vec3) -> Vec3:
    return moved(moved(moved(origin, x, point[0]), y, point[1]), z, point[2])


@kernel
def _out_of_sight(camera: PreviewCamera, centre: Vec3, radius: float) -> bool:
    """Whether a ball, given as right, down and forward of the eye, is surely outside the picture."""
    depth = centre[2] + radius if camera.perspective else 1.0
    across = max(abs(camera.centre[0]), abs(camera.width - camera.centre[0])) * depth / camera.focal
    upward = max(abs(camera.centre[1]), abs(camera.height - camera.centre[1])) * depth / camera.focal
    return depth < 0 or abs(centre[0]) - radius > across or abs(centre[1]) - radius > upward


@kernel
def _clipped(a: Vec3, b: Vec3, c: Vec3) -> tuple[int, Vec3, Vec3, Vec3, Vec3]:
    """What lies ahead of the eye of a triangle that is not all ahead: a fan of so many triangles."""
    if max(a[2], b[2], c[2]) < _NEAREST:
        return 0, a, b, c, c
    while a[2] < _NEAREST or c[2] >= _NEAREST:
        a, b, c = b, c, a
    if b[2] < _NEAREST:
        return 1, a, _crossing(a, b), _crossing(a, c), c
    return 2, a, b, _crossing(b, c), _crossing(a, c)


@kernel
def _crossing(ahead: Vec3, behind: Vec3) -> Vec3:
    return mixed(ahead, behind, (ahead[2] - _NEAREST) / (ahead[2] - behind[2]))


@kernel
def _fill(a: Vec3, b: Vec3, c: Vec3, area: float, name: int, nearness: Floats32, ids: Ids, shifts: Floats) -> None:
    (rows, columns), samples = nearness.shape, len(shifts)
    ab, ac = minus(b, a), minus(c, a)
    slope_x, slope_y = (ab[2] * ac[1] - ac[2] * ab[1]) / area, (ac[2] * ab[0] - ab[2] * ac[0]) / area
    # Both triangles along an edge work it out from its upper end, so they agree and leave no crack.
    a, b = (a, b) if a[1] <= b[1] else (b, a)
    b, c = (b, c) if b[1] <= c[1] else (c, b)
    a, b = (a, b) if a[1] <= b[1] else (b, a)
    long, upper, lower = (c[0] - a[0]) / (c[1] - a[1]), (b[0] - a[0]) / (b[1] - a[1]), (c[0] - b[0]) / (c[1] - b[1])
    for line in range(max(0, math.ceil(a[1] * samples - 0.5)), min(rows, math.ceil(c[1] * samples - 0.5))):
        y, shift = (line + 0.5) / samples, shifts[line & (samples - 1)]
        one = a[0] + (y - a[1]) * long
        other = a[0] + (y - a[1]) * upper if y < b[1] else b[0] + (y - b[1]) * lower
        left, right = max(0, math.ceil(min(one, other) - shift)), min(columns, math.ceil(max(one, other) - shift))
        start = a[2] + slope_x * (shift - a[0]) + slope_y * (y - a[1])
        # Unsigned indices need no test for wrapping round, which lets these loops use vector instructions.
        if len(ids):
            for column in range(left, right):
                at, near = np.uint64(column), start + slope_x * column
                if near + abs(near) * _TIE > nearness[line, at]:
                    nearness[line, at], ids[line, at] = near, name
        else:
            for column in range(left, right):
                at = np.uint64(column)
                nearness[line, at] = max(nearness[line, at], np.float32(start + slope_x * column))
