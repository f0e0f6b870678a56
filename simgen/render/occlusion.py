"""Ambient occlusion: how open each pixel's surface is to light from all around.

Two things shut it in. Nearby surfaces in the picture darken creases, and whatever a map of heights shows overhead
darkens the floor under tables and trees. Neighbouring pixels look in different directions and then pool their results.
"""

import math

import numpy as np

from simgen.kernel import Floats32, kernel
from simgen.render.camera import Camera, pixel_size, project, unproject
from simgen.render.fragments import outward
from simgen.render.raster import NOTHING, Visible
from simgen.render.shadows import DepthMap
from simgen.render.stage import Stage
from simgen.render.vectors import clamped, cross, dot, minus, moved, scaled, vector

_LOOKS, _TILE = 6, 4
_CREASE, _OVERHEAD = 1.25, 0.62

# A spiral that fills a disc, dealt out among the pixels of a tile so that each gets near and far points.
_ORDER = np.array([0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5])[:, None] + _TILE**2 * np.arange(_LOOKS)
_RADII, _ANGLES = (_ORDER + 4) / (_ORDER.size + 4), _ORDER * math.pi * (3 - math.sqrt(5)) + 2 * np.arange(_LOOKS)
_SPIRAL = np.stack([_RADII * np.cos(_ANGLES), _RADII * np.sin(_ANGLES), _RADII], axis=2)


def openness(stage: Stage, seen: Visible, camera: Camera, heights: DepthMap, reach: float) -> Floats32:
    """From 0 to 1 for each pixel. `reach` is how far, in metres, things shade each other."""
    shape = (camera.height, camera.width)
    raw, surfaces = np.ones(shape, np.float32), np.zeros((*shape, 6), np.float32)
    _locate(stage, seen, camera, surfaces)
    _look(surfaces, camera, heights, reach, raw)
    pooled = np.ones(shape, np.float32)
    _pool(surfaces, camera, raw, 0, 1, pooled)
    _pool(surfaces, camera, pooled, 1, 0, raw)
    return raw


@kernel
def _locate(stage: Stage, seen: Visible, camera: Camera, surfaces: Floats32) -> None:
    """Each pixel's point and normal, which stay 0 where there is nothing."""
    samples, corners = len(seen.shifts), stage.corners
    sample, last, face = samples // 2, NOTHING, (0.0, 0.0, 0.0)
    for line in range(camera.height):
        for column in range(camera.width):
            name = seen.ids[line * samples + sample, column]
            if name == NOTHING:
                continue
            near = 1.0 * seen.nearness[line * samples + sample, column]
            point = unproject(camera, column + seen.shifts[sample], line + (sample + 0.5) / samples, near)
            if name != last:
                last, piece = name, stage.piece_of[name]
                at = stage.spans[piece, 0] + name - stage.spans[piece, 2]
                a, b, c = vector(corners, at, 0), vector(corners, at, 1), vector(corners, at, 2)
                face = outward(stage.duals, piece, cross(minus(b, a), minus(c, a)))
                if dot(face, minus(point, camera.eye) if camera.perspective else camera.forward) > 0:
                    face = scaled(face, -1.0)
            for axis in range(3):
                surfaces[line, column, axis], surfaces[line, column, 3 + axis] = point[axis], face[axis]


@kernel
def _normal(surfaces: Floats32, line: int, column: int) -> tuple[float, float, float]:
    return 1.0 * surfaces[line, column, 3], 1.0 * surfaces[line, column, 4], 1.0 * surfaces[line, column, 5]


@kernel
def _look(surfaces: Floats32, camera: Camera, heights: DepthMap, reach: float, raw: Floats32) -> None:
    above, tops = heights
    for line in range(camera.height):
        for column in range(camera.width):
            point, normal = vector(surfaces, line, column), _normal(surfaces, line, column)
            if dot(normal, normal) == 0:
                continue
            pixels = min(reach / pixel_size(camera, point), camera.width / 10)
            x, y, level = project(above, moved(point, normal, 0.5 * reach * (1 - abs(normal[2]))))
            spread = reach * above.focal * (0.5 + 0.5 * abs(normal[2]))
            turn, crease, overhead = line % _TILE * _TILE + column % _TILE, 0.0, 0.0
            for look in range(_LOOKS):
                across, down, radius = vector(_SPIRAL, turn, look)
                i, j = int(line + 0.5 + down * pixels), int(column + 0.5 + across * pixels)
                if 0 <= i < camera.height and 0 <= j < camera.width and _normal(surfaces, i, j) != (0.0, 0.0, 0.0):
                    offset = minus(vector(surfaces, i, j), point)
                    square = dot(offset, offset) + 1e-6
                    rise = max(0.0, dot(offset, normal) / math.sqrt(square) - 0.15)
                    crease += rise * max(0.0, 1 - square / (4 * reach * reach))
                i, j = int(y + down * spread), int(x + across * spread)
                if 0 <= i < above.height and 0 <= j < above.width:
                    overhead += clamped((tops[i, j] - level) / (reach * (radius + 0.1)) - 0.4)
            facing = clamped(0.7 + 0.7 * normal[2]) / _LOOKS
            raw[line, column] = clamped(1 - _CREASE * crease / _LOOKS) * (1 - _OVERHEAD * facing * overhead)


@kernel
def _pool(surfaces: Floats32, camera: Camera, raw: Floats32, down: int, across: int, out: Floats32) -> None:
    """Average over a tile's length, along one axis, among the pixels that are on the same surface."""
    for line in range(camera.height):
        for column in range(camera.width):
            point, normal = vector(surfaces, line, column), _normal(surfaces, line, column)
            if dot(normal, normal) == 0:
                continue
            total, weights, slack = 0.0, 1e-9, 1.5 * pixel_size(camera, point)
            for step in range(-_TILE // 2, _TILE // 2 + 1):
                i = min(max(line + step * down, 0), camera.height - 1)
                j = min(max(column + step * across, 0), camera.width - 1)
                apart = abs(dot(minus(vector(surfaces, i, j), point), normal))
                alike = (apart < slack) & (dot(normal, _normal(surfaces, i, j)) > 0.6)
                weight = (0.5 if abs(step) == _TILE // 2 else 1.0) * (1.0 if alike else 0.03)
                total, weights = total + weight * raw[i, j], weights + weight
            out[line, column] = total / weights
