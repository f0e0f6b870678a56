"""A world as a labelled point cloud. Hidden faces have points too, so it is a model of the world and not a scan."""

import logging
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from simgen.core.files.writers import write_json
from simgen.formats.triangles import sample_surface, triangle_areas
from simgen.render.geometry import visible_floors
from simgen.sim.categories import FLOOR, category_id
from simgen.world.outlines import to_world
from simgen.world.surfaces import ColouredTriangles, asset_triangles, face_normals
from simgen.world.world import World

MAX_POINTS = 4_000_000

_DEFAULT_SPACING = 0.04
_MIN_POINTS_PER_SURFACE = 32
# Each property's name, and its type in NumPy and in PLY. trimesh writes no normals or labels for a cloud.
_PROPERTIES = [
    *((name, "<f4", "float") for name in ("x", "y", "z", "nx", "ny", "nz")),
    *((name, "u1", "uchar") for name in ("red", "green", "blue")),
    *((name, "<i4", "int") for name in ("label", "instance")),
]
_log = logging.getLogger(__name__)


class _LabelledSurface(NamedTuple):
    triangles: ColouredTriangles
    label: int
    instance: int


def write_ply(world: World, path: Path, cell_size: float | None = None) -> None:
    """Write points about `cell_size` metres apart, and `labels.json` beside them.

    `label` is the category's id, as in the `semantic` sensor. `instance` counts objects from 1, and 0 is the floor.
    """
    surfaces = [_LabelledSurface(floor.coloured_triangles(), FLOOR, 0) for floor in visible_floors(world)]
    for instance, item in enumerate(world.objects, 1):
        local = asset_triangles(item.asset)
        placed = local._replace(corners=to_world(item, local.corners))
        surfaces.append(_LabelledSurface(placed, category_id(item.category), instance))
    areas = [float(triangle_areas(surface.triangles.corners).sum()) for surface in surfaces]
    spacing = cell_size or _DEFAULT_SPACING
    min_spacing = math.sqrt(sum(areas) / MAX_POINTS)
    if spacing < min_spacing:
        spacing = min_spacing
        _log.warning("To keep to %s points, they are %.2f m apart.", f"{MAX_POINTS:,}", spacing)
    counts = [max(_MIN_POINTS_PER_SURFACE, round(area / spacing**2)) for area in areas]
    table = np.concatenate([_sample_points(surface, count) for surface, count in zip(surfaces, counts, strict=True)])
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(table)}"]
    header += [f"property {ply_type} {name}" for name, _, ply_type in _PROPERTIES]
    path.write_bytes("\n".join([*header, "end_header", ""]).encode() + table.tobytes())
    labels = {FLOOR: "floor"} | {category_id(item.category): item.category for item in world.objects}
    instances = ["floor", *(item.id for item in world.objects)]
    write_json(path.with_name("labels.json"), {"labels": dict(sorted(labels.items())), "instances": instances})


def _sample_points(surface: _LabelledSurface, count: int) -> np.ndarray:
    """A structured array with the `_PROPERTIES` of some points."""
    points, faces = sample_surface(surface.triangles.corners, count)
    normals = face_normals(surface.triangles.corners)[faces]
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    colours = surface.triangles.opaque_colours()[faces]
    columns = (*points.T, *normals.T, *colours.T, surface.label, surface.instance)
    table = np.empty(count, [(name, dtype) for name, dtype, _ in _PROPERTIES])
    for (name, _, _), column in zip(_PROPERTIES, columns, strict=True):
        table[name] = column
    return table
