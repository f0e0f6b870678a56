"""What a lidar can hit in a world, seen from above."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from simgen.core.kernel import Floats, Floats32
from simgen.nav.free_space import boundary_rings
from simgen.sim.worlds import LoadedWorld
from simgen.world.assets import Asset
from simgen.world.ground import find_hazards
from simgen.world.outlines import silhouette, slice_outline, to_world
from simgen.world.surfaces import asset_triangles, part_triangles
from simgen.world.world import SceneObject, World

CHUNK = 256

_BAND = 10.0
# Half the thickness of a planar scan, in metres.
_THIN = 1e-5
_GAP = np.full((1, 2), np.nan)


class LidarOutline(NamedTuple):
    """`points` has a row of x and one of y, with NaN between lines. Each edge has open space on its left.

    Row i of `chunks` is the box (x min, y min, x max, y max) round the `CHUNK` edges from `i * CHUNK` on.
    """

    points: Floats32
    chunks: Floats32


def outline_of(lines: Iterable[Floats]) -> LidarOutline:
    # Lines go from west to east in bands, so that those of one chunk lie together.
    ordered = sorted(lines, key=lambda line: (line[0, 1] // _BAND, line[0, 0]))
    points = np.concatenate([_GAP, *(piece for line in ordered for piece in (line, _GAP))]).astype(np.float32)
    runs = [points[first : first + CHUNK + 1] for first in range(0, len(points) - 1, CHUNK)]
    chunks = np.array([(*np.nanmin(run, axis=0), *np.nanmax(run, axis=0)) for run in runs], np.float32).reshape(-1, 4)
    return LidarOutline(np.ascontiguousarray(points.T), chunks)


def static_outline(site: LoadedWorld, height: float | None) -> LidarOutline:
    """A world in which nothing has moved, cut at a `height` or else over the body's."""
    if height is None:
        return outline_of(boundary_rings(site.space.floor))
    return outline_of(line for item in site.world.objects for line in standing_lines(site.world, item, height))


def boundary_lines(world: World, height: float | None) -> list[Floats]:
    """The edges of the ground and of hazards stop the body, so they count within its height. No plane meets them."""
    if height is not None:
        return []
    x0, y0, x1, y1 = world.bounds
    rim = np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)], float)
    return [rim, *(ring[::-1] for hazard in find_hazards(world) for ring in boundary_rings(hazard.area))]


def standing_lines(world: World, item: SceneObject, height: float | None) -> list[Floats]:
    if height is not None and item.asset.mesh is not None:
        return _cut(to_world(item, asset_triangles(item.asset).corners), height)
    return [_facing_out(ring) for ring in silhouette(item, *_heights(world, height))]


def moved_lines(world: World, asset: Asset, frame: Floats, height: float | None) -> list[Floats]:
    """The same for an asset in a frame (3, 4)."""
    if height is not None and asset.mesh is not None:
        return _cut(asset_triangles(asset).corners @ frame[:, :3].T + frame[:, 3], height)
    cuts = (
        slice_outline(part_triangles(part) @ frame[:, :3].T + frame[:, 3], *_heights(world, height))
        for part in asset.parts
    )
    return [_facing_out(ring) for ring in cuts if len(ring)]


def _heights(world: World, height: float | None) -> tuple[float, float]:
    return (
        (float(world.body.clearance), float(world.body.height)) if height is None else (height - _THIN, height + _THIN)
    )


def _facing_out(ring: Floats) -> Floats:
    return np.concatenate([ring[:1], ring[::-1]])


def _cut(corners: Floats, height: float) -> list[Floats]:
    """Where triangles (N, 3, xyz) cross a plane. Each piece runs there and back, as a mesh has two sides."""
    ends = np.roll(corners, -1, axis=1)
    crossing = (corners[..., 2] < height) != (ends[..., 2] < height)
    a, b = corners[crossing], ends[crossing]
    points = a[:, :2] + (b[:, :2] - a[:, :2]) * ((height - a[:, 2:]) / (b[:, 2:] - a[:, 2:]))
    return list(points.reshape(-1, 2, 2)[:, [0, 1, 0]])
