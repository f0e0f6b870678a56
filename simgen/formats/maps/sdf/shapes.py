"""The primitive shapes of SDF as parts, and a model's parts as one object."""

import math
from dataclasses import replace
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
import shapely
from scipy.spatial.transform import Rotation

from simgen.core.kernel import Floats
from simgen.formats.maps.map_data import MapError
from simgen.formats.maps.sdf.frames import read_numbers
from simgen.world.assets import UPRIGHT, Asset, Part, Shape, Vec3
from simgen.world.hashing import round_canonical
from simgen.world.surfaces import part_triangles
from simgen.world.world import SceneObject

_MIN_THICKNESS = 1e-3


class PosedPart(NamedTuple):
    """A part centred on the origin, and its pose (4, 4)."""

    part: Part
    pose: Floats


def read_primitive(shape: Element, colour: str, scale: Floats) -> list[PosedPart]:
    """Return the parts of a primitive shape, in its collision's frame."""

    def make_part(kind: Shape, size: Floats | tuple[float, ...], z: float = 0.0) -> PosedPart:
        scaled = size * scale
        if scaled.min() <= 0:
            raise MapError(f"has a <{shape.tag}> whose size is not above zero.")
        sides = _round_vector(np.maximum(scaled, _MIN_THICKNESS))
        pose = np.eye(4)
        pose[2, 3] = z * scale[2]
        if kind == "box" or sides[0] == sides[1]:
            return PosedPart(Part(kind, sides, UPRIGHT, colour), pose)
        # A round part has a circular section, so one that is stretched becomes a hull.
        unit_part = Part(kind, (1.0, 1.0, 1.0), UPRIGHT, colour)
        points = np.unique(part_triangles(unit_part).reshape(-1, 3).round(4), axis=0)
        return PosedPart(Part("hull", sides, UPRIGHT, colour, points=tuple(map(_round_vector, points))), pose)

    diameter = 2 * read_numbers(shape, "radius", (1,))[0]
    length = read_numbers(shape, "length", (1,))[0]
    match shape.tag:
        case "box":
            return [make_part("box", read_numbers(shape, "size", (1, 1, 1)))]
        case "cylinder":
            return [make_part("cylinder", (diameter, diameter, length))]
        case "cone":
            return [make_part("cone", (diameter, diameter, length))]
        case "sphere":
            return [make_part("sphere", (diameter, diameter, diameter))]
        case "ellipsoid":
            return [make_part("sphere", 2 * read_numbers(shape, "radii", (1, 1, 1)))]
        case "capsule":
            caps = [make_part("sphere", (diameter, diameter, diameter), side * length / 2) for side in (-1, 1)]
            return [make_part("cylinder", (diameter, diameter, length)), *caps]
    raise MapError(
        f"has a <{shape.tag}>, which is not supported. Worlds have a flat ground, with boxes, cylinders, cones, "
        "spheres, ellipsoids, capsules, polylines and meshes on it. Remove that element."
    )


def extrude_polylines(polylines: list[Element], colour: str, scale: Floats) -> list[PosedPart]:
    """Return the polylines of one <geometry> as prisms.

    As in Gazebo, a polyline inside another is a hole, and the first polyline gives the height.
    """
    if not polylines:
        return []
    height = read_numbers(polylines[0], "height", (1,))[0] * scale[2]
    area = shapely.Polygon()
    for polyline in polylines:
        points = [_read_point(point) * scale[:2] for point in polyline.iterfind("point")]
        if len(points) < 3 or height <= 0:
            raise MapError("has a <polyline> with fewer than three points, or no height.")
        polygon = shapely.make_valid(shapely.Polygon(points), method="structure", keep_collapsed=False)
        area = polygon if area.is_empty else area.symmetric_difference(polygon)
    prisms = []
    for triangle in shapely.get_parts(shapely.constrained_delaunay_triangles(area)):
        corners = shapely.get_coordinates(triangle)[:3]
        centre = (corners.min(axis=0) + corners.max(axis=0)) / 2
        size = np.maximum(np.ptp(corners, axis=0), _MIN_THICKNESS)
        vertices = tuple(_round_vector((x, y, z)) for x, y in (corners - centre) / size for z in (-0.5, 0.5))
        pose = np.eye(4)
        pose[:3, 3] = *centre, height / 2
        prisms.append(PosedPart(Part("hull", _round_vector((*size, height)), UPRIGHT, colour, points=vertices), pose))
    return prisms


def _read_point(point: Element) -> Floats:
    parent = Element("polyline")
    parent.append(point)
    return read_numbers(parent, "point", (0, 0))


def make_object(
    name: str, category: str, posed_parts: list[PosedPart], *, yaw: float, mass: float, fixed: bool
) -> SceneObject | None:
    """Combine parts in the world's frame into one object that faces `yaw` radians. None if all are underground."""
    to_world = Rotation.from_euler("z", yaw).as_matrix()
    parts = [_place(part, to_world.T @ pose[:3, :3], to_world.T @ pose[:3, 3]) for part, pose in posed_parts]
    parts = [_clip_to_ground(part) for part in parts if part.top > _MIN_THICKNESS]
    if not parts:
        return None
    extents = np.array([part.extent for part in parts])
    low, high = extents[:, 0].min(axis=0), extents[:, 1].max(axis=0)
    origin = np.array([*(low + high)[:2] / 2, max(0.0, low[2])])
    asset = Asset(
        tuple(replace(part, centre=_round_vector(part.centre - origin)) for part in parts), round_canonical(mass)
    )
    return SceneObject(
        name, category, asset, _round_vector(to_world @ origin), round_canonical(math.degrees(yaw) % 360), fixed
    )


def _place(part: Part, rotation: Floats, centre: Floats) -> Part:
    angles = Rotation.from_matrix(rotation).as_euler("xyz", degrees=True, suppress_warnings=True)
    x, y, z = centre.tolist()
    return replace(part, centre=(x, y, z), turn=_round_vector(angles))


def _clip_to_ground(part: Part) -> Part:
    """Cut an upright box or cylinder off at z = 0. Other parts stay as they are."""
    if part.bottom >= 0 or part.turn[:2] != (0, 0) or part.shape not in ("box", "cylinder"):
        return part
    return replace(part, size=(*part.size[:2], round_canonical(part.top)), centre=(*part.centre[:2], part.top / 2))


def _round_vector(values: Floats | tuple[float, ...]) -> Vec3:
    x, y, z = map(round_canonical, values)
    return x, y, z
