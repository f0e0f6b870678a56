"""Importing a whole scene from a mesh or a point cloud: its up axis, its floor, and what stands on that.

The floor is the lowest wide, level surface, or a building's own floor a step above it, and only that storey is read. It
may tilt by up to 5°, and is levelled. Each cell gets a box from its lowest to its highest point under the headroom, so
a low robot can pass under a table. Ground with no floor is blocked, unless the file has no floor at all. In a scan,
outliers are dropped and small holes in the floor are closed. Lengths are in metres.
"""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import shapely
from scipy import ndimage
from scipy.spatial import KDTree

from simgen.core.kernel import Bools, Floats
from simgen.formats.asset_import.pose import AXES, UNITS
from simgen.formats.maps.columns import DEFAULT_CELL, ColumnGrid, headroom_for
from simgen.formats.maps.floors import MAX_STEP_HEIGHT, FloorPlane, find_floor, is_enclosed
from simgen.formats.maps.map_data import MAX_SIDE, MapData, MapError, MapOptions, check_bounds
from simgen.formats.maps.point_clouds import read_point_cloud
from simgen.formats.meshes.colours import triangle_colours
from simgen.formats.meshes.registry import read_mesh
from simgen.formats.triangles import sample_surface, triangle_areas
from simgen.world.hashing import round_canonical
from simgen.world.surfaces import face_normals

_MAX_HEIGHT = 150.0
"""A building in millimetres, read as metres, is taller than this."""
_SURFACE_SAMPLES = 200_000
_MIN_PATCH = 0.2
_MAX_HOLE_RADIUS = 0.25
_MESH_FLOOR_TOLERANCE = 0.02
_SCAN_FLOOR_TOLERANCE = 0.05
_LOW_OBSTACLE = 0.15
_MIN_STOREY_HEIGHT = 2.0
_MAX_STOREY_HEIGHT = 4.5
_TALL_BUILDING_RATIO = 0.7
"""A scene may be a tall building if its depth exceeds both a storey's height and this fraction of its own height."""
# A building's raised floor has at least this fraction of the ground's area, and this many m².
_MIN_INDOOR_FRACTION = 0.1
_MIN_INDOOR_AREA = 9.0
_SHELL_THICKNESS = 0.3
"""The thickness of the outer walls, the floor and the ceiling, including anything mounted on them."""
# A point is an outlier if it has fewer neighbours than this within the radius.
_MIN_NEIGHBOURS = 3
_NEIGHBOUR_RADIUS = 0.15


def read_scene_mesh(path: Path, options: MapOptions) -> MapData:
    """Read a mesh of a whole scene."""
    model = read_mesh(path)
    corners = _to_metres(np.concatenate([piece.corners for piece in model.pieces]), options)
    points, triangles = sample_surface(corners, _SURFACE_SAMPLES)
    normals = face_normals(corners)[triangles]
    patch = max(_MIN_PATCH, 2 * math.sqrt(triangle_areas(corners).sum() / _SURFACE_SAMPLES))

    def fit_floor(rotation: Floats) -> FloorPlane:
        is_level = np.abs(normals @ rotation[:, 2]) > 0.95 * np.linalg.norm(normals, axis=1)
        return find_floor(points @ rotation, points[is_level] @ rotation, patch, options.floor)

    rotation, floor = _choose_up_axis(points, fit_floor, model.up, options, model.warnings)
    colours = triangle_colours(model.pieces)

    def rasterize(floor: FloorPlane) -> ColumnGrid:
        levelled = floor.level(corners @ rotation)
        grid = _empty_grid(levelled.reshape(-1, 3), floor, _MESH_FLOOR_TOLERANCE, options)
        grid.add_surface(levelled, colours)
        return grid

    floor, grid = _prefer_indoor_floor(floor, rasterize, options)
    return _map_from_columns(grid, grid.has_floor, floor, model.warnings)


def read_scan(path: Path, options: MapOptions) -> MapData:
    """Read a point cloud of a whole scene."""
    cloud, cloud_colours = read_point_cloud(path)
    cloud = _to_metres(cloud, options)
    cell = options.cell_size or DEFAULT_CELL
    inliers, outliers = _downsample(cloud, cell)
    points = cloud[inliers]
    sample = points[:: len(points) // (5 * _SURFACE_SAMPLES) + 1]

    def fit_floor(rotation: Floats) -> FloorPlane:
        return find_floor(sample @ rotation, sample @ rotation, max(_MIN_PATCH, 2 * cell), options.floor)

    warnings: list[str] = []
    rotation, floor = _choose_up_axis(sample, fit_floor, "z", options, warnings)

    def rasterize(floor: FloorPlane) -> ColumnGrid:
        levelled = floor.level(points @ rotation)
        grid = _empty_grid(levelled, floor, _SCAN_FLOOR_TOLERANCE, options)
        grid.add_points(levelled, cloud_colours[inliers])
        return grid

    floor, grid = _prefer_indoor_floor(floor, rasterize, options)
    sparse_points = floor.level(cloud[outliers] @ rotation)
    is_real = _is_distant_surface(sparse_points, grid.floor_tolerance, cell)
    grid.add_points(sparse_points[is_real], cloud_colours[outliers][is_real])

    # A morphological closing fills the small holes in what was scanned.
    size = 2 * round(_MAX_HOLE_RADIUS / cell) + 1
    padded = np.pad(grid.has_floor | grid.occupied, size)
    observed = ndimage.minimum_filter(ndimage.maximum_filter(padded, size), size)[size:-size, size:-size]
    return _map_from_columns(grid, observed, floor, warnings)


def _to_metres(points: Floats, options: MapOptions) -> Floats:
    points = points * UNITS[options.mesh.unit or "m"]
    low, median, high = np.percentile(points.reshape(-1, 3), [0.1, 50, 99.9], axis=0)
    sides = high - low
    if sides.min() > _MAX_HEIGHT or sides.max() > MAX_SIDE:
        size = " x ".join(f"{side:,.0f}" for side in sides)
        raise MapError(f'would be {size} m. If it is not in metres, give its unit, such as `unit="mm"`.')
    offset = float(np.abs(median).max())
    check_bounds((offset, offset, offset, offset))
    return points


def _downsample(points: Floats, cell: float) -> tuple[np.ndarray, np.ndarray]:
    """Keep one point in each voxel of half a cell. Returns the indices of the inliers and of the outliers."""
    kept = np.unique(np.floor(points / (cell / 2)), axis=0, return_index=True)[1]
    radius = max(_NEIGHBOUR_RADIUS, 3 * cell)
    distances = KDTree(points[kept]).query(points[kept], [_MIN_NEIGHBOURS + 1], distance_upper_bound=radius)[0]
    is_outlier = np.isinf(distances[:, 0])
    if is_outlier.mean() > 0.5:
        raise MapError("has points too far apart to show surfaces. Check its `unit=`, or give a larger `cell_size=`.")
    return kept[~is_outlier], kept[is_outlier]


def _is_distant_surface(outliers: Floats, floor_tolerance: float, cell: float) -> Bools:
    """Mark the outliers that are only far from the scanner: points on the floor, and points in vertical columns."""
    xy = outliers[:, :2]
    in_column = KDTree(xy).query_ball_point(xy, cell, return_length=True)
    return np.asarray((np.abs(outliers[:, 2]) <= floor_tolerance) | (in_column >= _MIN_NEIGHBOURS))


def _rotation_for(up: str) -> Floats:
    """Return the rotation that maps the axis `up` to z. The file's x stays x, unless it points up."""
    z = np.array(AXES[up], np.float64)
    x = np.array((0.0, 1.0, 0.0) if z[0] else (1.0, 0.0, 0.0))
    return np.column_stack([x, np.cross(z, x), z])


def _choose_up_axis(
    points: Floats, fit_floor: Callable[[Floats], FloorPlane], usual: str, options: MapOptions, warnings: list[str]
) -> tuple[Floats, FloorPlane]:
    """Return the rotation that stands a scene up, and its floor.

    Programs differ on whether y or z is up, even in formats that specify it. The other axis is taken in place of the
    `usual` one if only it gives a floor, an open top, or the height of a storey.
    """
    rotation = _rotation_for(options.mesh.up or usual)
    floor = fit_floor(rotation)
    if options.mesh.up is not None or options.floor is not None:
        return rotation, floor
    other = "z" if usual == "y" else "y"
    extents = dict(zip("xyz", np.ptp(points, axis=0).tolist(), strict=True))
    if extents[other] >= extents[usual] or (floor.coverage >= 0.5 and not floor.has_ceiling):
        return rotation, floor
    other_floor = fit_floor(_rotation_for(other))
    if _is_on_its_side(points, extents, usual, floor, other, other_floor):
        warnings.append(f'Its floor lies across {other}, so that is taken to be up. If it is not, give `up="{usual}"`.')
        return _rotation_for(other), other_floor
    warnings.append(f'It is taller along {usual} than it is wide. If it lies on its side, give `up="{other}"`.')
    return rotation, floor


def _is_on_its_side(
    points: Floats, extents: dict[str, float], usual: str, floor: FloorPlane, other: str, other_floor: FloorPlane
) -> bool:
    """Whether the `other` axis, along which the scene is shorter, is up. Each floor is fitted with its axis up."""
    if other_floor.coverage > 2 * floor.coverage:
        return True
    if not floor.has_ceiling:
        return False
    is_one_storey = _MIN_STOREY_HEIGHT <= extents[other] <= _MAX_STOREY_HEIGHT
    if not other_floor.has_ceiling:
        # An open top, or walls with neither floor nor ceiling.
        return other_floor.coverage > 0.5 or is_one_storey
    heaviness = _bottom_heaviness(points)
    if heaviness[usual] > heaviness[other] or extents[other] < _MIN_STOREY_HEIGHT:
        return False
    if extents[usual] <= _MAX_STOREY_HEIGHT:
        return heaviness[other] > heaviness[usual]
    return is_one_storey or extents[other] < _TALL_BUILDING_RATIO * extents[usual]


def _bottom_heaviness(points: Floats) -> dict[str, int]:
    """Count, for each axis, how many more of a closed scene's inner points lie at its low end than at its high end."""
    low, high = points.min(axis=0), points.max(axis=0)
    contents = points[((points > low + _SHELL_THICKNESS) & (points < high - _SHELL_THICKNESS)).all(axis=1)]
    near_low = (contents < low + 2 * _SHELL_THICKNESS).sum(axis=0)
    near_high = (contents > high - 2 * _SHELL_THICKNESS).sum(axis=0)
    return dict(zip("xyz", (near_low - near_high).tolist(), strict=True))


def _empty_grid(points: Floats, floor: FloorPlane, min_tolerance: float, options: MapOptions) -> ColumnGrid:
    return ColumnGrid(
        points.min(axis=0),
        points.max(axis=0),
        cell=options.cell_size or DEFAULT_CELL,
        floor_tolerance=max(min_tolerance, 4 * floor.std, options.body.clearance),
        headroom=headroom_for(options.body),
    )


def _prefer_indoor_floor(
    floor: FloorPlane, rasterize: Callable[[FloorPlane], ColumnGrid], options: MapOptions
) -> tuple[FloorPlane, ColumnGrid]:
    """Return the floor and its grid. A building's own floor, a step above the ground, is preferred."""
    grid = rasterize(floor)
    is_step = grid.occupied & (grid.tops <= MAX_STEP_HEIGHT)
    min_cells = max(_MIN_INDOOR_FRACTION * grid.has_floor.sum(), _MIN_INDOOR_AREA / grid.frame.cell**2)
    if options.floor is not None or is_step.sum() < min_cells or not is_enclosed(is_step, grid.occupied & ~is_step):
        return floor, grid
    raised = floor._replace(height=floor.height + float(np.median(grid.tops[is_step])))
    return raised, rasterize(raised)


def _map_from_columns(grid: ColumnGrid, observed: Bools, floor: FloorPlane, warnings: list[str]) -> MapData:
    """Return the map. Cells where no floor was `observed` are blocked, unless the file has no floor at all."""
    cell = grid.frame.cell
    bare_floor = grid.has_floor & ~ndimage.binary_dilation(grid.occupied, iterations=2)
    if bare_floor.sum() * cell**2 > 1:
        unknown = ~observed & ~grid.occupied
        if abs(floor.height) > 0.05:
            warnings.append(
                f"Its floor is taken to be at a height of {floor.height:.2f} m. If that is wrong, give `floor=`."
            )
    else:
        unknown = np.ones_like(observed)
        unknown[1:-1, 1:-1] = False
        warnings.append(
            f"It has no floor at a height of {floor.height:.2f} m, so all between its obstacles is free. "
            "If it lies on its side, give `up=`."
        )
    low_cells = (grid.occupied & (grid.tops < _LOW_OBSTACLE)).sum()
    if low_cells > 0.1 * observed.sum():
        warnings.append(
            f"{low_cells * cell**2:,.0f} m² are blocked by things under {_LOW_OBSTACLE:g} m high. "
            "If that is an uneven floor, flatten it, or give a `body=` with more clearance."
        )
    x0, y0, x1, y1 = map(round_canonical, grid.frame.to_world(np.array([(0, 0), observed.shape])).ravel())
    # The grid has a border of one cell, which is always blocked.
    open_ground = shapely.box(x0, y0, x1, y1).buffer(-1.5 * cell, join_style="mitre")
    return MapData(grid.to_boxes("", unknown), (x0, y0, x1, y1), cell, warnings, open_ground)
