"""Sun shadows, from maps of what the sun sees.

Ambient occlusion: how open each pixel's surface is to light from all around.

Two things shut it in. Nearby surfaces in the picture darken creases, and whatever a map of heights shows overhead
darkens the floor under tables and trees. Neighbouring pixels look in different directions and then pool their results.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from simgen.core.kernel import Floats, Floats32, Ints, kernel
from simgen.render.preview.fragments import Fragments, facing_eye, outward
from simgen.render.preview.projection import PreviewCamera, framing, pixel_size, project, unproject
from simgen.render.preview.raster import NOTHING, Visible, depth_map
from simgen.render.preview.scene import PreviewScene
from simgen.render.vectors import clamped, cross, dot, minus, moved, row, scaled, vector
from simgen.world.assets import Vec3


class DepthMap(NamedTuple):
    """What a camera without perspective sees."""

    camera: PreviewCamera
    nearness: Floats32


def seen_from(direction: Vec3, stage: PreviewScene, pieces: Ints, box: Floats, size: int) -> DepthMap:
    """Some pieces from far off in a direction, in a square map that takes in a `box`, given by two corners."""
    yaw, pitch = math.atan2(-direction[1], -direction[0]), math.asin(direction[2])
    camera = framing(
        np.array(list(itertools.product(*box.T))), math.degrees(yaw), math.degrees(pitch), size, size, fill=0.98
    )
    return DepthMap(camera, depth_map(stage, pieces, camera))


@kernel
def cast_shadows(shadow: DepthMap, count: int, out: Fragments) -> None:
    """Set `sun` for the fragments that a map covers, and leave the others as they are."""
    camera, nearness = shadow
    texel = 1 / camera.focal
    for n in range(count):
        face = row(out.faces, n)
        # A curved surface is shaded as if it lay beyond its facets, so it must step further off them.
        lift = texel * (0.4 if face == row(out.normals, n) else 2.0)
        x, y, near = project(camera, moved(row(out.points, n), face, lift))
        if not (1 <= x < camera.width - 1 and 1 <= y < camera.height - 1):
            continue
        # Each texel is compared with the surface's own plane there, so a slanting surface does not shade itself.
        rise = texel / min(dot(face, camera.forward), -0.03)
        column, line, per_column, per_line = (
            int(x),
            int(y),
            rise * dot(face, camera.right),
            rise * dot(face, camera.down),
        )
        near += per_column * (column + 0.5 - x) + per_line * (line + 0.5 - y)
        across = _weights(x - column)
        first = dot(across, _lit(nearness, line - 1, column, near - per_line, per_column))
        second = dot(across, _lit(nearness, line, column, near, per_column))
        third = dot(across, _lit(nearness, line + 1, column, near + per_line, per_column))
        out.sun[n] = dot(_weights(y - line), (first, second, third))


@kernel
def _lit(nearness: Floats32, line: int, column: int, near: float, slope: float) -> Vec3:
    i, left, middle, right = np.uint64(line), np.uint64(column - 1), np.uint64(column), np.uint64(column + 1)
    return (
        1.0 * (near - slope >= nearness[i, left]),
        1.0 * (near >= nearness[i, middle]),
        1.0 * (near + slope >= nearness[i, right]),
    )


@kernel
def _weights(share: float) -> Vec3:
    """A quadratic B-spline over three texels, which hides their corners."""
    return (1 - share) ** 2 / 2, 0.5 + share - share * share, share * share / 2


_TILE = 4
_CREASE, _OVERHEAD = 1.7, 0.8
_NOWHERE = 1e6


def openness(
    stage: PreviewScene, seen: Visible, camera: PreviewCamera, heights: DepthMap, reach: float, looks: int
) -> Floats32:
    """From 0 to 1 for each pixel. Things shade each other within `reach` metres. More `looks` leave less grain."""
    # A border half a tile wide spares the loops from testing for the picture's edge.
    shape = (camera.height + _TILE, camera.width + _TILE)
    raw, pooled, surfaces = np.ones(shape, np.float32), np.ones(shape, np.float32), np.zeros((7, *shape), np.float32)
    surfaces[2] = _NOWHERE
    _locate(stage, seen, camera, surfaces)
    _look(surfaces, camera, heights, reach, _spiral(looks), raw)
    sums = np.empty((2, camera.width), np.float32)
    _pool(surfaces, raw, 0, 1, sums, pooled)
    _pool(surfaces, pooled, 1, 0, sums, raw)
    return raw[_TILE // 2 : -_TILE // 2, _TILE // 2 : -_TILE // 2].copy()


def _spiral(looks: int) -> Floats:
    """Points (x, y, 1 / radius) that fill a disc, dealt out so that each pixel of a tile gets near and far ones."""
    order = np.array([0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5])[:, None] + _TILE**2 * np.arange(looks)
    radii, angles = (order + 4) / (order.size + 4), order * math.pi * (3 - math.sqrt(5)) + 1.7 * np.arange(looks)
    return np.stack([radii * np.cos(angles), radii * np.sin(angles), 1 / (radii + 0.1)], axis=2)


@kernel
def _locate(stage: PreviewScene, seen: Visible, camera: PreviewCamera, surfaces: Floats32) -> None:
    """Fill seven planes with each pixel's point, its normal, and its size in metres, which stays 0 for nothing."""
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
                face = facing_eye(camera, point, outward(stage.duals, piece, cross(minus(b, a), minus(c, a))))
            i, j = line + _TILE // 2, column + _TILE // 2
            surfaces[0, i, j], surfaces[1, i, j], surfaces[2, i, j] = point
            surfaces[3, i, j], surfaces[4, i, j], surfaces[5, i, j] = face
            surfaces[6, i, j] = pixel_size(camera, point)


@kernel
def _planes(surfaces: Floats32, first: int, line: int, column: int) -> Vec3:
    i, j = np.uint64(line), np.uint64(column)
    return 1.0 * surfaces[first, i, j], 1.0 * surfaces[first + 1, i, j], 1.0 * surfaces[first + 2, i, j]


@kernel
def _look(
    surfaces: Floats32, camera: PreviewCamera, heights: DepthMap, reach: float, spiral: Floats, raw: Floats32
) -> None:
    (above, tops), (rows, columns), looks = heights, raw.shape, spiral.shape[1]
    each, per_reach = 1 / looks, 1 / reach
    for line in range(rows):
        for column in range(columns):
            if surfaces[6, line, column] == 0:
                continue
            point, normal = _planes(surfaces, 0, line, column), _planes(surfaces, 3, line, column)
            pixels = min(reach / surfaces[6, line, column], camera.width / 9)
            x, y, level = project(above, moved(point, normal, 0.55 * reach * (1 - abs(normal[2]))))
            spread = reach * above.focal * (0.5 + 0.5 * abs(normal[2]))
            turn, crease, overhead = line % _TILE * _TILE + column % _TILE, 0.0, 0.0
            for look in range(looks):
                across, down, closeness = vector(spiral, turn, look)
                i = min(max(int(line + 0.5 + down * pixels), 0), rows - 1)
                j = min(max(int(column + 0.5 + across * pixels), 0), columns - 1)
                offset = scaled(minus(_planes(surfaces, 0, i, j), point), per_reach)
                square = dot(offset, offset) + 1e-6
                crease += max(0.0, dot(offset, normal) / math.sqrt(square) - 0.15) * max(0.0, 1 - square / 4)
                i, j = int(y + down * spread), int(x + across * spread)
                if 0 <= i < above.height and 0 <= j < above.width:
                    overhead += clamped((tops[i, j] - level) * per_reach * closeness - 0.25)
            upward = clamped(0.6 + 0.6 * normal[2])
            raw[line, column] = max(-0.3, 1 - _CREASE * each * crease) * (1 - _OVERHEAD * upward * each * overhead)


@kernel
def _pool(surfaces: Floats32, raw: Floats32, down: int, across: int, sums: Floats32, out: Floats32) -> None:
    """Average over a tile's length, along one axis, among the pixels that are on the same surface."""
    half, columns = _TILE // 2, sums.shape[1]
    for line in range(half, len(raw) - half):
        sums[:] = 0
        for step in range(-half, half + 1):
            i, share = line + step * down, np.float32(0.5 if abs(step) == half else 1.0)
            for column in range(columns):
                at, j = np.uint64(column + half), np.uint64(column + half + step * across)
                apart = turned = np.float32(0)
                for axis in range(3):
                    apart += (surfaces[axis, i, j] - surfaces[axis, line, at]) * surfaces[3 + axis, line, at]
                    turned += surfaces[3 + axis, i, j] * surfaces[3 + axis, line, at]
                alike = (abs(apart) < surfaces[6, line, at]) & (turned > np.float32(0.6))
                weight = share if alike else np.float32(0.03)
                sums[0, column] += weight * raw[i, j]
                sums[1, column] += weight
        for column in range(columns):
            out[line, np.uint64(column + half)] = max(np.float32(0), sums[0, column] / sums[1, column])
