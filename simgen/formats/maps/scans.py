"""A whole scene as a mesh, or a scan as a point cloud: finding its floor, and what stands on that."""

from pathlib import Path

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from simgen.formats.adding.colouring import colours
from simgen.formats.adding.options import AXES, UNITS
from simgen.formats.adding.sampling import normals
from simgen.formats.maps.clouds import read_cloud
from simgen.formats.maps.columns import DEFAULT_CELL, Columns
from simgen.formats.maps.found import MAX_SIDE, Found, MapError, Settings, require_near
from simgen.formats.mesh_files import read_model
from simgen.kernel import Bools, Floats
from simgen.world.body import Body
from simgen.world.canonical import rounded

# In metres. A building in millimetres, read as metres, is taller than the first.
_TALLEST, _USUAL_HEIGHT = 150.0, 6.0
_LEVEL, _THICKEST_FLOOR = 0.05, 0.35
# A floor covers at least this share of the scene's box.
_LEAST_FLOOR = 0.1
_PATCH, _HOLE = 0.2, 0.25
# A point is stray if it has fewer neighbours than the first within the second.
_COMPANY, _LONELY = 3, 0.15


def headroom(body: Body) -> float:
    """Ceilings and lintels are above this."""
    return max(1.9, body.height + 0.1)


def read_scene_mesh(path: Path, settings: Settings) -> Found:
    model = read_model(path)
    corners = _upright(np.concatenate([each.corners for each in model.pieces]), model.up, settings, model.warnings)
    low, high, faces = corners.min(axis=(0, 1)), corners.max(axis=(0, 1)), normals(corners)
    level = np.abs(faces[:, 2]) > 0.98 * np.linalg.norm(faces, axis=1)
    heights, areas = corners[level, :, 2].mean(axis=1), np.abs(faces[level, 2])
    if (floor := settings.floor) is None:
        rough = _floor_level(heights, areas, low, high)
        near = np.abs(heights - (low[2] if rough is None else rough)) <= _LEVEL / 2
        floor = low[2] if rough is None else float(np.average(heights[near], weights=areas[near]))
    columns = Columns(
        low, high, settings.cell_size or DEFAULT_CELL, max(0.02, settings.body.clearance), headroom(settings.body)
    )
    columns.add_surface(corners - (0, 0, floor), colours(model.pieces))
    return _found(columns, columns.floor, floor, model.warnings)


def read_scan(path: Path, settings: Settings) -> Found:
    (points, tints), warnings = read_cloud(path), list[str]()
    points = _upright(points, "z", settings, warnings)
    cell = settings.cell_size or DEFAULT_CELL
    kept = np.unique(np.floor(points / (cell / 2)).astype(np.int64), axis=0, return_index=True)[1]
    company = KDTree(points[kept]).query(points[kept], [_COMPANY + 1], distance_upper_bound=max(_LONELY, 3 * cell))[0]
    if len(kept := kept[np.isfinite(company[:, 0])]) < 0.5 * len(company) or not len(kept):
        raise MapError("has points too far apart to show surfaces. Check its --unit, or give a larger --cell-size.")
    points, tints = points[kept], tints[kept]
    low, high = points.min(axis=0), points.max(axis=0)
    if (floor := settings.floor) is None:
        patches = np.unique(np.floor(points / (_PATCH, _PATCH, _LEVEL)), axis=0)
        floor = _floor_level((patches[:, 2] + 0.5) * _LEVEL, np.full(len(patches), _PATCH**2), low, high)
    heights, spread = _above_floor(points, floor) if floor is not None else (points[:, 2] - low[2], 0.0)
    columns = Columns(low, high, cell, max(0.05, 4 * spread, settings.body.clearance), headroom(settings.body))
    columns.add_points(np.column_stack([points[:, :2], heights]), tints)
    size = 2 * round(_HOLE / cell) + 1
    seen = np.pad(columns.floor | columns.taken, size)
    seen = ndimage.minimum_filter(ndimage.maximum_filter(seen, size), size)[size:-size, size:-size]
    return _found(columns, seen, low[2] if floor is None else floor, warnings)


def _found(columns: Columns, seen: Bools, floor: float, warnings: list[str]) -> Found:
    """Where no floor was `seen` is unknown, and blocked, unless the file has no floor at all."""
    has_floor = (columns.floor & ~ndimage.binary_dilation(columns.taken)).mean() > _LEAST_FLOOR / 4
    unknown = ~seen & ~columns.taken if has_floor else np.zeros_like(seen)
    if not has_floor:
        warnings.append(f"It has no floor at a height of {floor:.2f} m, so all between its obstacles counts as free.")
        unknown[[0, -1]] = unknown[:, [0, -1]] = True
    elif abs(floor) > _LEVEL:
        warnings.append(f"Its floor is taken to be at a height of {floor:.2f} m. If that is wrong, give --floor.")
    x0, y0, x1, y1 = map(rounded, columns.frame.to_world(np.array([(0, 0), seen.shape])).ravel())
    return Found(columns.boxes("", unknown), (x0, y0, x1, y1), columns.frame.cell, warnings=warnings)


def _upright(points: Floats, usual: str, settings: Settings, warnings: list[str]) -> Floats:
    """In metres with z up. The file's x stays x, unless it points up."""
    shape, flat = settings.shape, points.reshape(-1, 3)
    scale = shape.scale or UNITS[shape.unit or "m"]
    sides = scale * np.diff(np.percentile(flat, [0.1, 99.9], axis=0), axis=0)[0]
    up, thinnest = shape.up or usual, "xyz"[sides.argmin()]
    # Many programs write z up into formats that have y up. A building is flatter than it is wide.
    is_tall = sides["xyz".index(usual)] > max(_USUAL_HEIGHT / 2, 1.2 * sides.min())
    if shape.up is None and thinnest != "x" and is_tall and sides.min() <= _USUAL_HEIGHT:
        up = thinnest
        warnings.append(f"It is flattest along {up}, so that is taken to be up. If it is not, give --up {usual}.")
    if not shape.sets_size and (sides["xyz".index(up[-1])] > _TALLEST or sides.max() > MAX_SIDE):
        size = " x ".join(f"{side:,.0f}" for side in sides)
        raise MapError(f"would be {size} m. If it is not in metres, give its unit, such as --unit mm.")
    z = np.array(AXES[up], np.float64)
    x = np.array((0.0, 1.0, 0.0) if z[0] else (1.0, 0.0, 0.0))
    turned = np.asarray(scale * points @ np.column_stack([x, np.cross(z, x), z]))
    middle = np.median(turned.reshape(-1, 3), axis=0)
    require_near((middle[0], middle[1], middle[0], middle[1]))
    return turned


def _floor_level(heights: Floats, areas: Floats, low: Floats, high: Floats) -> float | None:
    """The top of the lowest wide, level surface in the lower half. Upper storeys are left out."""
    if not len(heights):
        return None
    steps, owners = np.unique(np.round((heights - low[2]) / _LEVEL), return_inverse=True)
    levels, sums = low[2] + steps * _LEVEL, np.bincount(owners, areas)
    wide = (sums >= _LEAST_FLOOR * np.prod((high - low)[:2])) & (levels <= low[2] + max(0.5, (high - low)[2] / 2))
    if not wide.any():
        return None
    wide &= sums >= 0.5 * sums[wide].max()
    return float(levels[wide & (levels <= levels[wide][0] + _THICKEST_FLOOR)][-1])


def _above_floor(points: Floats, level: float) -> tuple[Floats, float]:
    """Each point's height over a plane that is fitted to the floor, and the floor's own scatter about it."""
    heights, spread = points[:, 2] - level, 0.0
    terms = np.column_stack([points[:, :2] - points[:, :2].mean(axis=0), np.ones(len(points))])
    for within in (0.2, 0.1, 0.06, 0.04):
        if (near := np.abs(heights) < within).sum() < 10:
            break
        heights = heights - terms @ np.linalg.lstsq(terms[near], heights[near])[0]
        spread = 1.48 * float(np.median(np.abs(heights[near])))
    return heights, spread
