"""The parts of an added asset: its hulls, a top to stand things on, and whether it stands by itself."""

import numpy as np
import shapely
from scipy.spatial import ConvexHull, KDTree

from simgen.checks.stability import MAX_SHIFT, MAX_TILT
from simgen.core.kernel import Bools, Floats
from simgen.formats.asset_import.hulls import decompose
from simgen.formats.triangles import area_normals, sample_surface
from simgen.physics.mujoco_world import compile_world
from simgen.physics.settle import settle
from simgen.scene.assets.mesh_designs import fit_part_to_box
from simgen.world.assets import Asset, MeshLod, Part
from simgen.world.hashing import round_canonical
from simgen.world.origin import ProgramOrigin
from simgen.world.outlines import part_outline
from simgen.world.world import SceneObject, World

_GRID = 48
# In metres: the narrowest top, how far a hull may rise through one, and the thickness of the part that marks it.
_NARROWEST, _LEVEL, _SKIN = 0.12, 0.002, 0.004
# A top covers at least this share of the asset's rectangle.
_SHARE = 0.2
_LEAN = 0.01


def solid_parts(look: MeshLod, size: Floats) -> tuple[tuple[Part, ...], float]:
    """The parts for a mesh that fills `size`, each in the colour of what it holds, and their volume."""
    corners = look.vertices[look.faces].astype(np.float64)
    clouds = decompose(corners, size * (-0.5, -0.5, 0), size * (0.5, 0.5, 1))
    points, owners = sample_surface(corners, 5_000)
    tree, parts = KDTree(points), []
    for cloud in clouds:
        colour = np.median(look.colours[owners[tree.query(cloud)[1]]], axis=0)
        low, high = cloud.min(axis=0), cloud.max(axis=0)
        unit = dict.fromkeys(
            (round_canonical(x), round_canonical(y), round_canonical(z))
            for x, y, z in (cloud - low) / (high - low) - 0.5
        )
        parts.append(
            fit_part_to_box(Part("hull", (1, 1, 1), (0, 0, 0), hex_colour(colour), points=tuple(unit)), low, high)
        )
    return (*parts, *_top(corners, parts, size)), sum(ConvexHull(cloud).volume for cloud in clouds)


def hex_colour(levels: Floats) -> str:
    return "#" + bytes(round(level) for level in levels).hex()


def stands(asset: Asset) -> bool:
    """Whether it stays put on level ground, by a wide margin of what the stability check allows."""
    alone = World((0, 0, 1, 1), (SceneObject("it", "it", asset, (0, 0, 0), 0),), ProgramOrigin("", 0))
    model = compile_world(alone)
    # A sheet can balance on its edge for ever in a simulation, and falls on the slightest slope.
    model.opt.gravity[:2] = _LEAN * model.opt.gravity[2]
    settling = settle(model)
    return settling is not None and bool(settling.moved[0] < MAX_SHIFT / 2 and settling.tilted[0] < MAX_TILT / 2)


def _top(corners: Floats, hulls: list[Part], size: Floats) -> list[Part]:
    """A thin box, flush with the largest level rectangle that has nothing above it. None if that is small."""
    level = np.ptp(corners[:, :, 2], axis=1) < _LEVEL / 2
    heights, groups = np.unique(corners[level, :, 2].max(axis=1).round(3), return_inverse=True)
    covered = np.bincount(groups, np.abs(area_normals(corners[level])[:, 2]), len(heights))
    xs, ys = (np.linspace(-side / 2, side / 2, _GRID + 1) for side in size[:2])
    x, y = np.meshgrid((xs[1:] + xs[:-1]) / 2, (ys[1:] + ys[:-1]) / 2, indexing="ij")
    best, found = _SHARE * _GRID**2, []
    for group in np.argsort(-covered, kind="stable")[:8]:
        faces = corners[level][groups == group]
        if covered[group] < _SHARE * size[0] * size[1] or (height := faces[:, :, 2].max()) < 2 * _SKIN:
            continue
        above = [shapely.polygons(ring) for part in hulls if (ring := part_outline(part, height + _LEVEL)) is not None]
        cells = shapely.box(
            x - size[0] / _GRID / 2, y - size[1] / _GRID / 2, x + size[0] / _GRID / 2, y + size[1] / _GRID / 2
        )
        free = ~shapely.intersects(shapely.union_all(above), cells)
        under = np.zeros(_GRID**2, bool)
        under[
            shapely.STRtree(shapely.polygons(faces[:, :, :2])).query(shapely.points(x, y).ravel(), "intersects")[0]
        ] = True
        count, i0, i1, j0, j1 = _largest_rectangle(free & under.reshape(x.shape))
        if count > best and min(xs[i1] - xs[i0], ys[j1] - ys[j0]) >= _NARROWEST:
            marker = Part("box", (1, 1, 1), (0, 0, 0), hulls[0].colour, surface=True)
            best, found = count, [fit_part_to_box(marker, (xs[i0], ys[j0], height - _SKIN), (xs[i1], ys[j1], height))]
    return found


def _largest_rectangle(cells: Bools) -> tuple[int, int, int, int, int]:
    """The most cells that form a rectangle: their number, and where their rows and their columns start and stop."""
    best = (0, 0, 0, 0, 0)
    for first in range(len(cells)):
        shared = np.logical_and.accumulate(cells[first:], axis=0)
        columns = np.arange(1, cells.shape[1] + 1)
        runs = columns - np.maximum.accumulate(np.where(shared, 0, columns), axis=1)
        counts = runs * np.arange(1, len(runs) + 1)[:, None]
        row, column = (int(index) for index in np.unravel_index(counts.argmax(), counts.shape))
        start = column + 1 - int(runs[row, column])
        best = max(best, (int(counts[row, column]), first, first + row + 1, start, column + 1))
    return best
