"""The shapes of SDF as parts, and a model's parts as one object."""

import math
from dataclasses import replace
from xml.etree.ElementTree import Element

import numpy as np
import shapely
from scipy.spatial.transform import Rotation

from simgen.core.kernel import Floats
from simgen.formats.maps.map_data import MapError
from simgen.formats.maps.sdf_frames import numbers
from simgen.world.assets import UPRIGHT, Asset, Part, Shape, Vec3
from simgen.world.hashing import round_canonical
from simgen.world.surfaces import part_triangles
from simgen.world.world import SceneObject

Solid = tuple[Part, Floats]
"""A part about its own centre, and its pose (4, 4)."""

_THINNEST = 1e-3


def solids_of(shape: Element, colour: str, scale: Floats) -> list[Solid]:
    """A primitive, in its collision's frame."""

    def part(kind: Shape, size: tuple[float, ...], z: float = 0.0) -> Solid:
        if min(size := tuple(size * scale)) <= 0:
            raise MapError(f"has a <{shape.tag}> whose size is not above zero.")
        x, y, height = (round_canonical(max(side, _THINNEST)) for side in size)
        pose = np.eye(4)
        pose[2, 3] = z * scale[2]
        if kind == "box" or x == y:
            return Part(kind, (x, y, height), UPRIGHT, colour), pose
        points = np.unique(part_triangles(Part(kind, (1.0, 1.0, 1.0), UPRIGHT, colour)).reshape(-1, 3).round(4), axis=0)
        return Part("hull", (x, y, height), UPRIGHT, colour, points=tuple(map(_vector, points))), pose

    across, (length,) = 2 * numbers(shape, "radius", (1,))[0], numbers(shape, "length", (1,))
    match shape.tag:
        case "box":
            return [part("box", tuple(numbers(shape, "size", (1, 1, 1))))]
        case "cylinder" | "cone":
            return [part("cone" if shape.tag == "cone" else "cylinder", (across, across, length))]
        case "sphere":
            return [part("sphere", (across,) * 3)]
        case "ellipsoid":
            return [part("sphere", tuple(2 * numbers(shape, "radii", (1, 1, 1))))]
        case "capsule":
            ends = (part("sphere", (across,) * 3, side * length / 2) for side in (-1, 1))
            return [part("cylinder", (across, across, length)), *ends]
    raise MapError(
        f"has a <{shape.tag}>, which is not supported. Worlds have a flat ground, with boxes, cylinders, cones, "
        "spheres, ellipsoids, capsules, polylines and meshes on it. Remove that element."
    )


def extruded(polylines: list[Element], colour: str, scale: Floats) -> list[Solid]:
    """The polylines of one <geometry>. As in Gazebo, one inside another is a hole, and the first gives the height."""
    if not polylines:
        return []
    (height,) = numbers(polylines[0], "height", (1,)) * scale[2]
    area = shapely.Polygon()
    for polyline in polylines:
        holder, points = Element("polyline"), []
        for point in polyline.iterfind("point"):
            holder[:] = [point]
            points.append(numbers(holder, "point", (0, 0)) * scale[:2])
        if len(points) < 3 or height <= 0:
            raise MapError("has a <polyline> with fewer than three points, or no height.")
        ring = shapely.make_valid(shapely.Polygon(points), method="structure", keep_collapsed=False)
        area = ring if area.is_empty else area.symmetric_difference(ring)
    found = []
    for piece in shapely.get_parts(shapely.constrained_delaunay_triangles(area)):
        ring = shapely.get_coordinates(piece)[:3]
        middle, size = (ring.min(axis=0) + ring.max(axis=0)) / 2, np.maximum(np.ptp(ring, axis=0), _THINNEST)
        corners = tuple(_vector((x, y, z)) for x, y in (ring - middle) / size for z in (-0.5, 0.5))
        pose = np.eye(4)
        pose[:3, 3] = *middle, height / 2
        found.append((Part("hull", _vector((*size, height)), UPRIGHT, colour, points=corners), pose))
    return found


def as_object(
    name: str, category: str, solids: list[Solid], yaw: float, mass: float, fixed: bool
) -> SceneObject | None:
    """Solids that are posed in the world, as an object that faces `yaw` radians. None if all are under the ground."""
    facing = Rotation.from_euler("z", yaw).as_matrix()
    parts = [_posed(part, facing.T @ pose[:3, :3], facing.T @ pose[:3, 3]) for part, pose in solids]
    if not (parts := [_above_ground(part) for part in parts if part.top > _THINNEST]):
        return None
    extents = np.array([part.extent for part in parts])
    low, high = extents[:, 0].min(axis=0), extents[:, 1].max(axis=0)
    origin = np.array([*(low + high)[:2] / 2, max(0.0, low[2])])
    asset = Asset(tuple(replace(part, centre=_vector(part.centre - origin)) for part in parts), round_canonical(mass))
    return SceneObject(name, category, asset, _vector(facing @ origin), round_canonical(math.degrees(yaw) % 360), fixed)


def _posed(part: Part, turn: Floats, centre: Floats) -> Part:
    angles = Rotation.from_matrix(turn).as_euler("xyz", degrees=True, suppress_warnings=True)
    x, y, z = centre.tolist()
    return replace(part, centre=(x, y, z), turn=_vector(angles))


def _above_ground(part: Part) -> Part:
    if part.bottom >= 0 or part.turn[:2] != (0, 0) or part.shape not in ("box", "cylinder"):
        return part
    return replace(part, size=(*part.size[:2], round_canonical(part.top)), centre=(*part.centre[:2], part.top / 2))


def _vector(values: Floats | tuple[float, ...]) -> Vec3:
    x, y, z = map(round_canonical, values)
    return x, y, z
