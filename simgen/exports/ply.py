"""A world as a labelled point cloud."""

import logging
import math
from pathlib import Path

import numpy as np

from simgen.core.files.writers import write_json
from simgen.formats.blender_scene import underfoot
from simgen.formats.triangles import area_normals, sample_surface, triangle_areas
from simgen.sim.categories import FLOOR, category_id
from simgen.world.outlines import to_world
from simgen.world.surfaces import ColouredTriangles, asset_triangles
from simgen.world.world import World

MAX_POINTS = 4_000_000

_SPACING, _LEAST = 0.04, 32
_FIELDS = [
    *((name, "<f4", "float") for name in ("x", "y", "z", "nx", "ny", "nz")),
    *((name, "u1", "uchar") for name in ("red", "green", "blue")),
    *((name, "<i4", "int") for name in ("label", "instance")),
]
_log = logging.getLogger(__name__)


def write_ply(world: World, path: Path, cell: float | None = None) -> None:
    """`label` is the category's id, as in the `semantic` sensor. `instance` counts objects from 1, and 0 is floor."""
    looks = [(thing.surface.skin, FLOOR, 0) for thing in underfoot(world) if thing.name != "horizon"]
    for number, item in enumerate(world.objects, 1):
        look = asset_triangles(item.asset)
        looks.append((look._replace(corners=to_world(item, look.corners)), category_id(item.category), number))
    sizes = [float(triangle_areas(look.corners).sum()) for look, _, _ in looks]
    if (spacing := max(cell or _SPACING, math.sqrt(sum(sizes) / MAX_POINTS))) > (cell or _SPACING):
        _log.warning("To keep to %s points, they are %.2f m apart.", f"{MAX_POINTS:,}", spacing)
    counts = (max(_LEAST, round(size / spacing**2)) for size in sizes)
    table = np.concatenate([_points(*each, count) for each, count in zip(looks, counts, strict=True)])
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(table)}"]
    header += [f"property {kind} {name}" for name, _, kind in _FIELDS]
    path.write_bytes("\n".join([*header, "end_header", ""]).encode() + table.tobytes())
    labels = {FLOOR: "floor"} | {category_id(item.category): item.category for item in world.objects}
    instances = ["floor", *(item.id for item in world.objects)]
    write_json(path.with_name("labels.json"), {"labels": dict(sorted(labels.items())), "instances": instances})


def _points(look: ColouredTriangles, label: int, instance: int, count: int) -> np.ndarray:
    points, faces = sample_surface(look.corners, count)
    facing = area_normals(look.corners)[faces]
    columns = *points.T, *(facing.T / np.linalg.norm(facing, axis=1)), *look.colours[faces].T, label, instance
    table = np.empty(count, [(name, code) for name, code, _ in _FIELDS])
    for (name, _, _), column in zip(_FIELDS, columns, strict=True):
        table[name] = column
    return table
