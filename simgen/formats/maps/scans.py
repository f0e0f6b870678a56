"""A whole scene as a mesh, or a scan as a point cloud: standing it up, and what stands on its floor."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import shapely
from scipy import ndimage
from scipy.spatial import KDTree

from simgen.core.kernel import Bools, Floats
from simgen.formats.asset_import.options import AXES, UNITS
from simgen.formats.maps.clouds import read_cloud
from simgen.formats.maps.columns import DEFAULT_CELL, Columns, headroom
from simgen.formats.maps.floors import LOW_STEP, Floor, find_floor, is_enclosed
from simgen.formats.maps.map_data import MAX_SIDE, Found, MapError, Settings, require_near
from simgen.formats.meshes.colours import triangle_colours
from simgen.formats.meshes.registry import read_mesh
from simgen.formats.triangles import area_normals, sample_surface, triangle_areas
from simgen.world.hashing import round_canonical

# In metres. A building in millimetres, read as metres, is taller than this.
_TALLEST = 150.0
_PATCH, _HOLE, _SAMPLES = 0.2, 0.25, 200_000
_STOREY = (2.0, 4.5)
"""The least and the most height of one storey, in metres."""
_TALL_BUILDING = 0.7
"""A scene that is deeper than a storey is high, and at least this share of its own height, may be a tall building."""
# A building's raised floor has at least this share of the ground's area, and this many m².
_LEAST_INDOOR_SHARE, _LEAST_INDOOR_AREA = 0.1, 9.0
_SHELL = 0.3
"""The thickness, in metres, of the outer walls, the floor and the ceiling together with what hangs on them."""
# A point is stray if it has fewer neighbours than the first within the second.
_COMPANY, _LONELY = 3, 0.15


def read_scene_mesh(path: Path, settings: Settings) -> Found:
    model = read_mesh(path)
    corners = _in_metres(np.concatenate([piece.corners for piece in model.pieces]), settings)
    points, faces = sample_surface(corners, _SAMPLES)
    facing = area_normals(corners)[faces]
    patch = max(_PATCH, 2 * math.sqrt(triangle_areas(corners).sum() / _SAMPLES))

    def floor_with(axes: Floats) -> Floor:
        level = np.abs(facing @ axes[:, 2]) > 0.95 * np.linalg.norm(facing, axis=1)
        return find_floor(points @ axes, points[level] @ axes, patch, settings.floor)

    axes, floor = _stood_up(points, floor_with, model.up, settings, model.warnings)
    tints = triangle_colours(model.pieces)

    def columns_over(floor: Floor) -> Columns:
        levelled = floor.levelled(corners @ axes)
        columns = _columns(levelled.reshape(-1, 3), floor, 0.02, settings)
        columns.add_surface(levelled, tints)
        return columns

    floor, columns = _indoor_floor(floor, columns_over, settings)
    return _found(columns, columns.floor, floor, model.warnings)


def read_scan(path: Path, settings: Settings) -> Found:
    (points, tints), warnings = read_cloud(path), list[str]()
    points, cell = _in_metres(points, settings), settings.cell_size or DEFAULT_CELL
    kept = np.unique(np.floor(points / (cell / 2)), axis=0, return_index=True)[1]
    company = KDTree(points[kept]).query(points[kept], [_COMPANY + 1], distance_upper_bound=max(_LONELY, 3 * cell))[0]
    is_stray = np.isinf(company[:, 0])
    if is_stray.mean() > 0.5:
        raise MapError("has points too far apart to show surfaces. Check its --unit, or give a larger --cell-size.")
    strays, stray_tints = points[kept[is_stray]], tints[kept[is_stray]]
    kept = kept[~is_stray]
    points, tints = points[kept], tints[kept]
    some = points[:: len(points) // (5 * _SAMPLES) + 1]

    def floor_with(axes: Floats) -> Floor:
        return find_floor(some @ axes, some @ axes, max(_PATCH, 2 * cell), settings.floor)

    axes, floor = _stood_up(some, floor_with, "z", settings, warnings)

    def columns_over(floor: Floor) -> Columns:
        levelled = floor.levelled(points @ axes)
        columns = _columns(levelled, floor, 0.05, settings)
        columns.add_points(levelled, tints)
        return columns

    floor, columns = _indoor_floor(floor, columns_over, settings)
    strays = floor.levelled(strays @ axes)
    is_surface = _is_far_surface(strays, columns.skirting, cell)
    columns.add_points(strays[is_surface], stray_tints[is_surface])
    size = 2 * round(_HOLE / cell) + 1
    seen = np.pad(columns.floor | columns.taken, size)
    seen = ndimage.minimum_filter(ndimage.maximum_filter(seen, size), size)[size:-size, size:-size]
    return _found(columns, seen, floor, warnings)


def _indoor_floor(floor: Floor, columns_over: Callable[[Floor], Columns], settings: Settings) -> tuple[Floor, Columns]:
    """The floor and its columns. If a building's own floor lies a step above the ground, it is that one."""
    columns = columns_over(floor)
    is_low = columns.taken & (columns.tops <= LOW_STEP)
    least = max(_LEAST_INDOOR_SHARE * columns.floor.sum(), _LEAST_INDOOR_AREA / columns.frame.cell**2)
    if settings.floor is not None or is_low.sum() < least or not is_enclosed(is_low, columns.taken & ~is_low):
        return floor, columns
    raised = floor._replace(height=floor.height + float(np.median(columns.tops[is_low])))
    return raised, columns_over(raised)


def _is_far_surface(strays: Floats, skirting: float, cell: float) -> Bools:
    """Far from a scanner all points are sparse. Those on the floor are real, and so are those above one another."""
    plan = strays[:, :2]
    in_column = KDTree(plan).query_ball_point(plan, cell, return_length=True)
    return np.asarray((np.abs(strays[:, 2]) <= skirting) | (in_column >= _COMPANY))


def _in_metres(points: Floats, settings: Settings) -> Floats:
    points = points * UNITS[settings.shape.unit or "m"]
    low, middle, high = np.percentile(points.reshape(-1, 3), [0.1, 50, 99.9], axis=0)
    if (sides := high - low).min() > _TALLEST or sides.max() > MAX_SIDE:
        size = " x ".join(f"{side:,.0f}" for side in sides)
        raise MapError(f"would be {size} m. If it is not in metres, give its unit, such as --unit mm.")
    require_near((far := float(np.abs(middle).max()), far, far, far))
    return points


def _axes(up: str) -> Floats:
    """The file's x stays x, unless it points up."""
    z = np.array(AXES[up], np.float64)
    x = np.array((0.0, 1.0, 0.0) if z[0] else (1.0, 0.0, 0.0))
    return np.column_stack([x, np.cross(z, x), z])


def _stood_up(
    points: Floats, floor_with: Callable[[Floats], Floor], usual: str, settings: Settings, warnings: list[str]
) -> tuple[Floats, Floor]:
    """The axes and the floor. Programs differ on whether y or z is up, even in formats that say which it must be.

    The other axis is taken if only it gives a floor, an open top, or the height of a storey.
    """
    up = settings.shape.up or usual
    floor = floor_with(_axes(up))
    if settings.shape.up is not None or settings.floor is not None:
        return _axes(up), floor
    other = "z" if usual == "y" else "y"
    sides = dict(zip("xyz", np.ptp(points, axis=0), strict=True))
    if sides[other] >= sides[usual] or (floor.covers >= 0.5 and not floor.closed):
        return _axes(up), floor
    turned = floor_with(_axes(other))
    if _is_on_its_side(points, floor, turned, usual, other):
        warnings.append(f"Its floor lies across {other}, so that is taken to be up. If it is not, give --up {usual}.")
        return _axes(other), turned
    warnings.append(f"It is taller along {up} than it is wide. If it lies on its side, give --up {other}.")
    return _axes(up), floor


def _is_on_its_side(points: Floats, floor: Floor, turned: Floor, usual: str, other: str) -> bool:
    """`floor` is what was found with the `usual` axis up, and `turned` with the `other`, along which it is shorter."""
    if turned.covers > 2 * floor.covers:
        return True
    if not floor.closed:
        return False
    sides: dict[str, float] = dict(zip("xyz", np.ptp(points, axis=0).tolist(), strict=True))
    is_storey = _STOREY[0] <= sides[other] <= _STOREY[1]
    if not turned.closed:
        # An open top, or walls with neither floor nor ceiling.
        return turned.covers > 0.5 or is_storey
    if _is_bottom_heavy(points, usual, other) or sides[other] < _STOREY[0]:
        return False
    if sides[usual] <= _STOREY[1]:
        return _is_bottom_heavy(points, other, usual)
    return is_storey or sides[other] < _TALL_BUILDING * sides[usual]


def _is_bottom_heavy(points: Floats, axis: str, other: str) -> bool:
    """Whether a closed scene's contents gather at the low end of `axis`, as on a floor, more than of the `other`."""
    low, high = points.min(axis=0), points.max(axis=0)
    contents = points[((points > low + _SHELL) & (points < high - _SHELL)).all(axis=1)]
    if not len(contents):
        return False
    is_low = contents < low + 2 * _SHELL
    is_high = contents > high - 2 * _SHELL
    excess = dict(zip("xyz", is_low.sum(axis=0) - is_high.sum(axis=0), strict=True))
    return bool(excess[axis] > excess[other])


def _columns(points: Floats, floor: Floor, skirting: float, settings: Settings) -> Columns:
    heights = max(skirting, 4 * floor.scatter, settings.body.clearance), headroom(settings.body)
    return Columns(points.min(axis=0), points.max(axis=0), settings.cell_size or DEFAULT_CELL, *heights)


def _found(columns: Columns, seen: Bools, floor: Floor, warnings: list[str]) -> Found:
    """Where no floor was `seen` is unknown, and blocked, unless the file has no floor at all."""
    has_floor = (
        columns.floor & ~ndimage.binary_dilation(columns.taken, iterations=2)
    ).sum() * columns.frame.cell**2 > 1
    unknown = ~seen & ~columns.taken if has_floor else np.zeros_like(seen)
    if not has_floor:
        warnings.append(
            f"It has no floor at a height of {floor.height:.2f} m, so all between its obstacles is free. "
            "If it lies on its side, give --up."
        )
        unknown[[0, -1]] = unknown[:, [0, -1]] = True
    elif abs(floor.height) > 0.05:
        warnings.append(
            f"Its floor is taken to be at a height of {floor.height:.2f} m. If that is wrong, give --floor."
        )
    if (low := columns.low.sum()) > 0.1 * seen.sum():
        warnings.append(
            f"{low * columns.frame.cell**2:,.0f} m² are blocked by things under {Columns.LOW:g} m high. "
            "If that is an uneven floor, flatten it, or give a --robot with more clearance."
        )
    x0, y0, x1, y1 = map(round_canonical, columns.frame.to_world(np.array([(0, 0), seen.shape])).ravel())
    # The grid has one cell to spare on each side, and that border is always blocked.
    open_ground = shapely.box(x0, y0, x1, y1).buffer(-1.5 * columns.frame.cell, join_style="mitre")
    return Found(columns.boxes("", unknown), (x0, y0, x1, y1), columns.frame.cell, warnings, open_ground)
