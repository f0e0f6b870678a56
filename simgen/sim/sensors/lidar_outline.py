"""What a lidar can hit in a world, as polylines seen from above.

With a `height`, the lidar scans that plane. With None, it sees all that lies within the body's height, and the edges of
the ground and of hazards too.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from simgen.core.kernel import Floats, Floats32
from simgen.nav.free_space import boundary_rings
from simgen.sim.state import ObjectPoses
from simgen.sim.worlds import LoadedWorld
from simgen.world.assets import Asset
from simgen.world.ground import find_hazards
from simgen.world.outlines import silhouette, slice_outline, to_world
from simgen.world.surfaces import asset_triangles, part_triangles
from simgen.world.world import SceneObject, World

CHUNK = 256
"""The number of edges that share a bounding box."""

# Polylines are sorted from west to east in bands of so many metres, so that those of one chunk lie together.
_BAND = 10.0
# Half the thickness of a planar scan, in metres.
_HALF_THICKNESS = 1e-5
_SEPARATOR = np.full((1, 2), np.nan)


class LidarOutline(NamedTuple):
    """A set of polylines, each edge of which has open space on its left.

    Attributes:
        points: A row of x and one of y, with NaN between polylines.
        chunks: Row i is the box (x min, y min, x max, y max) round the `CHUNK` edges from `i * CHUNK` on.
    """

    points: Floats32
    chunks: Floats32


def static_outline(loaded: LoadedWorld, height: float | None) -> LidarOutline:
    """Return the outline of a world in which nothing has moved."""
    if height is None:
        return _build_outline(boundary_rings(loaded.space.floor))
    return unmoved_outline(loaded.world, [], height)


def unmoved_outline(world: World, moved: list[int], height: float | None) -> LidarOutline:
    """Return the outline of a world without the objects whose indices are in `moved`."""
    lines = []
    for index, item in enumerate(world.objects):
        if index not in moved:
            lines += _unmoved_lines(world, item, height)
    return _build_outline(lines + boundary_lines(world, height))


def moved_outline(world: World, poses: ObjectPoses, height: float | None) -> LidarOutline:
    """Return the outline of the objects that have moved, where they are now."""
    lines = []
    for index, frame in zip(poses.objects.tolist(), poses.frames, strict=True):
        lines += _moved_lines(world, world.objects[index].asset, frame, height)
    return _build_outline(lines)


def boundary_lines(world: World, height: float | None) -> list[Floats]:
    """Return the edges of the ground and of hazards. They stop the body, but no plane meets them."""
    if height is not None:
        return []
    x0, y0, x1, y1 = world.bounds
    ground = np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)], float)
    return [ground, *(ring[::-1] for hazard in find_hazards(world) for ring in boundary_rings(hazard.area))]


def _build_outline(lines: Iterable[Floats]) -> LidarOutline:
    pieces = [_SEPARATOR]
    for line in sorted(lines, key=lambda line: (line[0, 1] // _BAND, line[0, 0])):
        pieces += [line, _SEPARATOR]
    points = np.concatenate(pieces).astype(np.float32)
    chunks = [points[first : first + CHUNK + 1] for first in range(0, len(points) - 1, CHUNK)]
    boxes = [(*np.nanmin(chunk, axis=0), *np.nanmax(chunk, axis=0)) for chunk in chunks]
    return LidarOutline(np.ascontiguousarray(points.T), np.array(boxes, np.float32).reshape(-1, 4))


def _unmoved_lines(world: World, item: SceneObject, height: float | None) -> list[Floats]:
    if height is not None and item.asset.mesh is not None:
        return _slice_mesh(to_world(item, asset_triangles(item.asset).corners), height)
    return [_close_clockwise(ring) for ring in silhouette(item, *_height_range(world, height))]


def _moved_lines(world: World, asset: Asset, frame: Floats, height: float | None) -> list[Floats]:
    rotation, origin = frame[:, :3], frame[:, 3]
    if height is not None and asset.mesh is not None:
        return _slice_mesh(asset_triangles(asset).corners @ rotation.T + origin, height)
    low, high = _height_range(world, height)
    rings = (slice_outline(part_triangles(part) @ rotation.T + origin, low, high) for part in asset.parts)
    return [_close_clockwise(ring) for ring in rings if len(ring)]


def _height_range(world: World, height: float | None) -> tuple[float, float]:
    if height is None:
        return float(world.body.clearance), float(world.body.height)
    return height - _HALF_THICKNESS, height + _HALF_THICKNESS


def _close_clockwise(ring: Floats) -> Floats:
    return np.concatenate([ring[:1], ring[::-1]])


def _slice_mesh(triangles: Floats, height: float) -> list[Floats]:
    """Return where triangles (N, 3, xyz) cross a plane. Each piece runs there and back, as a mesh has two sides."""
    ends = np.roll(triangles, -1, axis=1)
    crossing = (triangles[..., 2] < height) != (ends[..., 2] < height)
    a, b = triangles[crossing], ends[crossing]
    points = a[:, :2] + (b[:, :2] - a[:, :2]) * ((height - a[:, 2:]) / (b[:, 2:] - a[:, 2:]))
    return list(points.reshape(-1, 2, 2)[:, [0, 1, 0]])
