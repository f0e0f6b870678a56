"""The collision parts of an imported asset: its hulls and its support surface. Lengths are in metres.

Objects that are placed `on=` the asset rest on its support surface: the largest horizontal rectangle with nothing
above it, so the shelves within a bookcase do not count.
"""

import numpy as np
import shapely
from scipy.spatial import ConvexHull, KDTree

from simgen.checks.stability import MAX_SHIFT, MAX_TILT
from simgen.core.kernel import Bools, Floats
from simgen.formats.asset_import.hulls import decompose
from simgen.formats.textures import to_hex
from simgen.formats.triangles import sample_surface
from simgen.physics.mujoco_world import compile_world, settle
from simgen.scene.assets.mesh_designs import fit_part_to_box
from simgen.world.assets import Asset, MeshLod, Part
from simgen.world.hashing import round_canonical
from simgen.world.origin import ProgramOrigin
from simgen.world.outlines import part_outline
from simgen.world.surfaces import face_normals
from simgen.world.world import SceneObject, World

_GRID_SIZE = 48
"""The cells per side of the grid on which a support surface is searched for."""
_MAX_CANDIDATE_HEIGHTS = 8
_MIN_SURFACE_WIDTH = 0.12
_MIN_SURFACE_FRACTION = 0.2
"""A support surface covers at least this fraction of the asset's footprint."""
_LEVEL_TOLERANCE = 0.002
_SURFACE_THICKNESS = 0.004
_TEST_SLOPE = 0.01


def make_parts(level: MeshLod, size: Floats) -> tuple[tuple[Part, ...], float]:
    """Return the parts of a mesh of this `size`, coloured like the surface near them, and the hulls' total volume."""
    corners = level.vertices[level.faces].astype(np.float64)
    clouds = decompose(corners, size * (-0.5, -0.5, 0), size * (0.5, 0.5, 1))
    samples, triangles = sample_surface(corners, 5_000)
    tree = KDTree(samples)
    parts = []
    for cloud in clouds:
        colour = to_hex(np.median(level.colours[triangles[tree.query(cloud)[1]]], axis=0))
        low, high = cloud.min(axis=0), cloud.max(axis=0)
        in_unit_cube = (cloud - low) / (high - low) - 0.5
        points = dict.fromkeys((round_canonical(x), round_canonical(y), round_canonical(z)) for x, y, z in in_unit_cube)
        parts.append(fit_part_to_box(Part("hull", (1, 1, 1), (0, 0, 0), colour, points=tuple(points)), low, high))
    surface = _find_support_surface(corners, parts, size)
    if surface is not None:
        parts.append(surface)
    return tuple(parts), sum(ConvexHull(cloud).volume for cloud in clouds)


def is_stable(asset: Asset) -> bool:
    """Whether an asset stays put on the ground, within half of what the stability check allows."""
    world = World((0, 0, 1, 1), (SceneObject("it", "it", asset, (0, 0, 0), 0),), ProgramOrigin("", 0))
    model = compile_world(world)
    # Tilt gravity a little, since on level ground a simulated sheet can balance on its edge for ever.
    model.opt.gravity[:2] = _TEST_SLOPE * model.opt.gravity[2]
    result = settle(model)
    return result is not None and bool(result.moved[0] < MAX_SHIFT / 2 and result.tilted[0] < MAX_TILT / 2)


def _find_support_surface(corners: Floats, hulls: list[Part], size: Floats) -> Part | None:
    """Return a thin box, flush with the largest horizontal rectangle with nothing above it. None if that is small."""
    flat_faces = corners[np.ptp(corners[:, :, 2], axis=1) < _LEVEL_TOLERANCE / 2]
    heights, groups = np.unique(flat_faces[:, :, 2].max(axis=1).round(3), return_inverse=True)
    areas = np.bincount(groups, np.abs(face_normals(flat_faces)[:, 2]) / 2, len(heights))
    xs, ys = (np.linspace(-side / 2, side / 2, _GRID_SIZE + 1) for side in size[:2])
    x, y = np.meshgrid((xs[1:] + xs[:-1]) / 2, (ys[1:] + ys[:-1]) / 2, indexing="ij")
    half_x, half_y = size[:2] / _GRID_SIZE / 2
    cells = shapely.box(x - half_x, y - half_y, x + half_x, y + half_y)

    best = None
    best_count = _MIN_SURFACE_FRACTION * _GRID_SIZE**2
    for group in np.argsort(-areas, kind="stable")[:_MAX_CANDIDATE_HEIGHTS]:
        faces = flat_faces[groups == group]
        height = faces[:, :, 2].max()
        if areas[group] < _MIN_SURFACE_FRACTION * size[0] * size[1] or height < 2 * _SURFACE_THICKNESS:
            continue
        rings = [part_outline(part, height + _LEVEL_TOLERANCE) for part in hulls]
        above = shapely.union_all([shapely.polygons(ring) for ring in rings if ring is not None])
        supported = shapely.STRtree(shapely.polygons(faces[:, :, :2])).query(shapely.points(x, y).ravel(), "intersects")
        is_supported = np.isin(np.arange(x.size), supported[0]).reshape(x.shape)
        count, i0, i1, j0, j1 = _largest_rectangle(is_supported & ~shapely.intersects(above, cells))
        if count > best_count and min(xs[i1] - xs[i0], ys[j1] - ys[j0]) >= _MIN_SURFACE_WIDTH:
            box = Part("box", (1, 1, 1), (0, 0, 0), hulls[0].colour, surface=True)
            best = fit_part_to_box(box, (xs[i0], ys[j0], height - _SURFACE_THICKNESS), (xs[i1], ys[j1], height))
            best_count = count
    return best


def _largest_rectangle(cells: Bools) -> tuple[int, int, int, int, int]:
    """Return the largest rectangle of true cells: its area, and its half-open ranges of rows and of columns."""
    best = (0, 0, 0, 0, 0)
    columns = np.arange(1, cells.shape[1] + 1)
    for first_row in range(len(cells)):
        is_unbroken = np.logical_and.accumulate(cells[first_row:], axis=0)
        widths = columns - np.maximum.accumulate(np.where(is_unbroken, 0, columns), axis=1)
        areas = widths * np.arange(1, len(widths) + 1)[:, None]
        row, column = (int(index) for index in np.unravel_index(areas.argmax(), areas.shape))
        first_column = column + 1 - int(widths[row, column])
        best = max(best, (int(areas[row, column]), first_row, first_row + row + 1, first_column, column + 1))
    return best
