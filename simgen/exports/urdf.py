"""A world as one fixed URDF body: a link for each of the largest objects, and the link `ground` for all the rest."""

import math
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from simgen.core.kernel import Floats
from simgen.exports.xml_elements import add_element, claim_name, rgba, write_xml
from simgen.physics.solids import centre_of_mass
from simgen.render.geometry import GROUND_COLOUR
from simgen.world.assets import Part, Vec3, rotation_matrix
from simgen.world.materials import opaque_colour
from simgen.world.surfaces import asset_triangles, part_triangles
from simgen.world.world import World

# PyBullet loads a body with over 128 links, but then cannot report on them.
_MAX_LINKS = 120
_GROUND_THICKNESS = 0.1


class _Geometry(NamedTuple):
    """The child of a `geometry` element, and its pose in its object's frame."""

    tag: str
    attributes: dict[str, Any]
    pose: Floats


def write_urdf(world: World, path: Path) -> None:
    root = Element("robot", name=f"simgen_{world.hash[:12]}")
    shapes = _ShapeWriter(root, path.parent)
    ground = add_element(root, "link", name="ground")
    _add_inertial(ground, mass=0.0, centre=(0, 0, 0), size=(0, 0, 0))
    x0, y0, x1, y1 = world.bounds
    centre = ((x0 + x1) / 2, (y0 + y1) / 2, -_GROUND_THICKNESS / 2)
    shapes.add_part(ground, Part("box", (x1 - x0, y1 - y0, _GROUND_THICKNESS), centre, GROUND_COLOUR), np.eye(4))

    furniture = [item for item in world.objects if not item.is_wall]
    largest = sorted(furniture, key=lambda item: -math.prod(item.asset.size))[:_MAX_LINKS]
    linked = {item.id for item in largest}
    taken = {"ground", "world"}
    for item in world.objects:
        link = ground
        pose = _pose_matrix((0.0, 0.0, item.yaw), item.position)
        if item.id in linked:
            name = claim_name(item.id, taken)
            link = add_element(root, "link", name=name)
            _add_inertial(link, item.asset.mass, centre_of_mass(item.asset), item.asset.size)
            joint = add_element(root, "joint", name=f"{name}.fixed", type="fixed")
            add_element(joint, "parent", link="ground")
            add_element(joint, "child", link=name)
            _add_origin(joint, pose)
            pose = np.eye(4)
        for part in item.asset.parts:
            shapes.add_part(link, part, pose, visible=item.asset.mesh is None)
        if item.asset.mesh is not None:
            mesh = shapes.mesh_geometry(item.asset, asset_triangles(item.asset).corners)
            shapes.add_visual(link, mesh, pose, item.asset.parts[0])
    write_xml(root, path)


class _ShapeWriter:
    """A writer of visual and collision shapes. A shape with no URDF primitive goes into `meshes/` as an OBJ file."""

    def __init__(self, root: Element, folder: Path) -> None:
        self._root = root
        self._folder = folder
        self._files: dict[object, str] = {}
        self._materials: set[str] = set()

    def add_part(self, link: Element, part: Part, pose: Floats, visible: bool = True) -> None:
        geometry = self._part_geometry(part)
        if visible:
            self.add_visual(link, geometry, pose, part)
        _add_shape(link, "collision", geometry, pose)

    def add_visual(self, link: Element, geometry: _Geometry, pose: Floats, coloured_like: Part) -> None:
        name = bytes(opaque_colour(coloured_like.colour, coloured_like.material)).hex()
        add_element(_add_shape(link, "visual", geometry, pose), "material", name=name)
        if name not in self._materials:
            self._materials.add(name)
            material = Element("material", name=name)
            add_element(material, "color", rgba=rgba(f"#{name}"))
            self._root.insert(0, material)

    def mesh_geometry(self, key: object, corners: Floats) -> _Geometry:
        """Return the mesh geometry for `key`. On first use, its file is written from the triangles (N, 3, xyz)."""
        if key not in self._files:
            self._files[key] = f"meshes/{len(self._files)}.obj"
            path = self._folder / self._files[key]
            path.parent.mkdir(exist_ok=True)
            trimesh.Trimesh(**trimesh.triangles.to_kwargs(corners)).export(path, digits=6, header=None)
        return _Geometry("mesh", {"filename": self._files[key]}, np.eye(4))

    def _part_geometry(self, part: Part) -> _Geometry:
        pose = _pose_matrix(part.turn, part.centre)
        diameter, _, height = part.size
        if part.shape == "box":
            return _Geometry("box", {"size": part.size}, pose)
        if part.shape == "cylinder":
            return _Geometry("cylinder", {"radius": diameter / 2, "length": height}, pose)
        if part.shape == "sphere" and len(set(part.size)) == 1:
            return _Geometry("sphere", {"radius": diameter / 2}, pose)
        return self.mesh_geometry(part, part_triangles(part))


def _add_shape(link: Element, role: str, geometry: _Geometry, pose: Floats) -> Element:
    element = add_element(link, role)
    _add_origin(element, pose @ geometry.pose)
    add_element(add_element(element, "geometry"), geometry.tag, **geometry.attributes)
    return element


def _pose_matrix(turn: Vec3, position: Vec3) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3] = rotation_matrix(turn)
    matrix[:3, 3] = position
    return matrix


def _add_origin(parent: Element, pose: Floats) -> None:
    angles = Rotation.from_matrix(pose[:3, :3]).as_euler("xyz", suppress_warnings=True)
    add_element(parent, "origin", xyz=pose[:3, 3].round(7), rpy=angles.round(9))


def _add_inertial(link: Element, mass: float, centre: Any, size: tuple[float, ...]) -> None:
    """Give a link the inertia of a solid box."""
    inertial = add_element(link, "inertial")
    add_element(inertial, "origin", xyz=centre)
    add_element(inertial, "mass", value=mass)
    diagonal_squared = math.fsum(side**2 for side in size)
    ixx, iyy, izz = (mass * (diagonal_squared - side**2) / 12 for side in size)
    add_element(inertial, "inertia", ixx=ixx, iyy=iyy, izz=izz, ixy=0, ixz=0, iyz=0)
