"""A world as one URDF file: a link for each of the largest objects, fixed to one for the ground and all the rest."""

import math
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import Rotation

from simgen.core.kernel import Floats
from simgen.exports.xml_elements import add, rgba, unique, write_xml
from simgen.physics.solids import centre_of_mass
from simgen.render.geometry import GROUND_COLOUR
from simgen.world.assets import Part, rotation_matrix
from simgen.world.surfaces import asset_triangles, part_triangles
from simgen.world.world import SceneObject, World

_SLAB = 0.1
# PyBullet loads a body with over 128 links, but then cannot tell of them.
MOST_LINKS = 120


def write_urdf(world: World, path: Path) -> None:
    x0, y0, x1, y1 = world.bounds
    root = Element("robot", name=f"simgen_{world.hash[:12]}")
    shapes, taken = _Shapes(root, path.parent), {"ground", "world"}
    ground = add(root, "link", name="ground")
    _inertia(ground, 0.0, (0, 0, 0), (0, 0, 0))
    slab = Part("box", (x1 - x0, y1 - y0, _SLAB), ((x0 + x1) / 2, (y0 + y1) / 2, -_SLAB / 2), GROUND_COLOUR)
    shapes.put(ground, slab, np.eye(4), ("visual", "collision"))
    things = sorted((item for item in world.objects if not item.is_wall), key=lambda item: -math.prod(item.asset.size))
    linked = {item.id for item in things[:MOST_LINKS]}
    for item in world.objects:
        link, pose = ground, _matrix(item)
        if item.id in linked:
            link, pose = add(root, "link", name=(name := unique(item.id, taken))), np.eye(4)
            _inertia(link, item.asset.mass, centre_of_mass(item.asset), item.asset.size)
            joint = add(root, "joint", name=f"{name}.fixed", type="fixed")
            add(joint, "parent", link="ground"), add(joint, "child", link=name)
            _origin(joint, _matrix(item))
        for part in item.asset.parts:
            shapes.put(link, part, pose, ("collision",) if item.asset.mesh else ("visual", "collision"))
        if item.asset.mesh is not None:
            look = shapes.mesh(item.asset, asset_triangles(item.asset).corners)
            shapes.add(link, "visual", pose, look, item.asset.parts[0].colour)
    write_xml(root, path)


class _Shapes:
    """What URDF has no primitive for goes into `meshes/` as an OBJ file."""

    def __init__(self, root: Element, folder: Path) -> None:
        self._root, self._folder = root, folder
        self._files: dict[object, str] = {}
        self._colours: set[str] = set()

    def put(self, link: Element, part: Part, pose: Floats, roles: tuple[str, ...]) -> None:
        (x, _, z), within = part.size, np.eye(4)
        within[:3, :3], within[:3, 3] = rotation_matrix(part.turn), part.centre
        shape: tuple[str, dict[str, Any]]
        if part.shape == "box":
            shape = "box", {"size": part.size}
        elif part.shape == "cylinder":
            shape = "cylinder", {"radius": x / 2, "length": z}
        elif part.shape == "sphere" and len(set(part.size)) == 1:
            shape = "sphere", {"radius": x / 2}
        else:
            shape, within = self.mesh(part, part_triangles(part)), np.eye(4)
        for role in roles:
            self.add(link, role, pose @ within, shape, part.colour)

    def add(self, link: Element, role: str, pose: Floats, shape: tuple[str, dict[str, Any]], colour: str) -> None:
        _origin(element := add(link, role), pose)
        add(add(element, "geometry"), shape[0], **shape[1])
        if role == "visual":
            add(element, "material", name=colour[1:])
            if colour not in self._colours:
                self._colours.add(colour)
                self._root.insert(0, material := Element("material", name=colour[1:]))
                add(material, "color", rgba=rgba(colour))

    def mesh(self, key: object, corners: Floats) -> tuple[str, dict[str, Any]]:
        if key not in self._files:
            name = self._files[key] = f"meshes/{len(self._files)}.obj"
            points, faces = np.unique(corners.reshape(-1, 3).round(6) + 0.0, axis=0, return_inverse=True)
            lines = [f"v {x:.6f} {y:.6f} {z:.6f}\n" for x, y, z in points.tolist()]
            lines += [f"f {a} {b} {c}\n" for a, b, c in (faces.reshape(-1, 3) + 1).tolist()]
            (self._folder / name).parent.mkdir(exist_ok=True)
            (self._folder / name).write_text("".join(lines), encoding="utf-8")
        return "mesh", {"filename": self._files[key]}


def _matrix(item: SceneObject) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation_matrix((0.0, 0.0, item.yaw)), item.position
    return matrix


def _origin(parent: Element, pose: Floats) -> None:
    angles = Rotation.from_matrix(pose[:3, :3]).as_euler("xyz", suppress_warnings=True)
    add(parent, "origin", xyz=pose[:3, 3].round(7), rpy=angles.round(9))


def _inertia(link: Element, mass: float, centre: Any, size: tuple[float, ...]) -> None:
    """That of a solid box of the same size."""
    inertial, whole = add(link, "inertial"), math.fsum(side**2 for side in size)
    add(inertial, "origin", xyz=centre)
    add(inertial, "mass", value=mass)
    x, y, z = (mass * (whole - side**2) / 12 for side in size)
    add(inertial, "inertia", ixx=x, iyy=y, izz=z, ixy=0, ixz=0, iyz=0)
