"""The models of an SDF world, with their collision shapes in the world's frame."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from simgen.core.errors import InputError, printable
from simgen.core.kernel import Floats
from simgen.formats.companions import quote
from simgen.formats.maps.map_data import MapError, check_object_count
from simgen.formats.maps.sdf.frames import SdfScope, child_text, is_merged, is_true, read_numbers, read_pose
from simgen.formats.maps.sdf.resources import SdfResolver
from simgen.formats.maps.sdf.shapes import PosedPart, extrude_polylines, read_primitive
from simgen.formats.meshes.colours import triangle_colours
from simgen.formats.meshes.model import MeshError, check_triangle_count
from simgen.formats.meshes.registry import read_mesh
from simgen.formats.textures import to_hex
from simgen.world.surfaces import part_triangles

_MAX_NESTING = 16
_DEFAULT_COLOUR = "#b0a89c"


class SdfMesh(NamedTuple):
    """A collision mesh: its triangles (N, 3, xyz), and a linear RGB colour for each."""

    corners: Floats
    colours: Floats


@dataclass
class SdfModel:
    """A top-level model, with all that is nested in it.

    Attributes:
        name: Unique in the world.
        yaw: In radians.
        fixed: Whether it is static.
        suspended: Whether something other than what lies under it keeps it up, such as a joint to the world.
        mass: The total mass of its links, in kg.
        links: The names of its links.
        primitives: Its primitive shapes.
        meshes: Its meshes.
        planes: The heights of its horizontal planes.
    """

    name: str
    yaw: float
    fixed: bool = False
    suspended: bool = False
    mass: float = 0.0
    links: list[str] = field(default_factory=list)
    primitives: list[PosedPart] = field(default_factory=list)
    meshes: list[SdfMesh] = field(default_factory=list)
    planes: list[float] = field(default_factory=list)

    @cached_property
    def shapes(self) -> list[Floats]:
        """The triangles (N, 3, xyz) of each primitive and each mesh, once the model has been read."""
        primitives = [part_triangles(part) @ pose[:3, :3].T + pose[:3, 3] for part, pose in self.primitives]
        return primitives + [mesh.corners for mesh in self.meshes]

    def lower(self, distance: float) -> "SdfModel":
        """Return the model moved down by `distance` metres."""
        if not distance:
            return self
        shift = np.eye(4)
        shift[2, 3] = -distance
        return replace(
            self,
            primitives=[PosedPart(part, shift @ pose) for part, pose in self.primitives],
            meshes=[SdfMesh(corners + shift[:3, 3], colours) for corners, colours in self.meshes],
            planes=[plane - distance for plane in self.planes],
        )


def read_models(world: Element, path: Path) -> list[SdfModel]:
    """Return the models of a <world>, as Gazebo has them once it has applied the saved <state>."""
    resolver = SdfResolver(path)
    try:
        models = _ModelReader(path, resolver).read(world)
    except MapError:
        # A pose may refer to a model that is missing, and then that is the cause.
        resolver.check_all_found()
        raise
    resolver.check_all_found()
    return models


class _ModelReader:
    """A pass through a world's models, which reads each mesh once and limits the elements and triangles."""

    def __init__(self, path: Path, resolver: SdfResolver) -> None:
        self._path = path
        self._resolver = resolver
        self._meshes: dict[Path, SdfMesh] = {}
        self._element_count = 0
        self._triangle_count = 0

    def read(self, world: Element) -> list[SdfModel]:
        listed = {model.get("name") for model in world.iterfind("model")}
        world.extend([model for model in world.iterfind("state/insertions/model") if model.get("name") not in listed])
        deleted = {(name.text or "").strip() for name in world.iterfind("state/deletions/name")}
        states = _saved_states(world.find("state"), "model")
        has_gravity = read_numbers(world, "gravity", (0, 0, -9.8))[2] < 0
        models: dict[str, SdfModel] = {}
        for name, child, scope in self._top_level(SdfScope(world, np.eye(4), self._path.parent, self._resolver)):
            if name in deleted:
                continue
            pose = _saved_pose(states.get(name), scope.world_pose(child))
            unique_name = printable(name)[:80]
            if unique_name in models:
                unique_name = f"{unique_name}_{len(models)}"
            model = SdfModel(unique_name, math.atan2(pose[1, 0], pose[0, 0]), suspended=not has_gravity)
            self._add_contents(model, scope.enter(child, pose), states.get(name), depth=0)
            # The <static> of an <include> overrides the model's own.
            if child.tag == "include" and child.find("static") is not None:
                model.fixed = is_true(child.findtext("static"))
            models[unique_name] = model
        return list(models.values())

    def _top_level(self, scope: SdfScope, depth: int = 0) -> Iterator[tuple[str, Element, SdfScope]]:
        """Yield each model of the world with its scope. Those of a merged include count as the world's own."""
        self._count_element(depth)
        for name, child in scope.models:
            inner = scope.enter(child, scope.world_pose(child)) if is_merged(child) else None
            if inner is not None and inner.element.find("link") is None:
                yield from self._top_level(inner, depth + 1)
            else:
                yield name, child, scope

    def _count_element(self, depth: int) -> None:
        self._element_count += 1
        check_object_count(self._element_count)
        if depth > _MAX_NESTING:
            raise MapError(f"nests models over {_MAX_NESTING} deep, or one of them includes itself.")

    def _add_contents(self, model: SdfModel, scope: SdfScope, state: Element | None, depth: int) -> None:
        """Add the links of a scope to a model, and those of the models that are nested in it."""
        self._count_element(depth)
        element = scope.element
        model.fixed |= is_true(element.findtext("static"))
        model.suspended |= any((parent.text or "").strip() == "world" for parent in element.iterfind("joint/parent"))
        link_states = _saved_states(state, "link")
        scale = read_numbers(state, "scale", (1, 1, 1))
        for link in element.iterfind("link"):
            link_pose = _saved_pose(link_states.get(link.get("name")), scope.world_pose(link))
            model.links.append(link.get("name") or "")
            model.mass += float(read_numbers(link, "inertial/mass", (1,))[0])
            model.suspended |= is_true(link.findtext("kinematic")) or not is_true(link.findtext("gravity", "true"))
            for collision in link.iterfind("collision"):
                self._count_element(depth)
                for geometry in collision.iterfind("geometry"):
                    pose = scope.world_pose(collision, link_pose)
                    self._add_geometry(model, geometry, pose, scale, _link_colour(link), scope.folder)
        model_states = _saved_states(state, "model")
        for name, child in scope.models:
            model.fixed |= is_true(child.findtext("static"))
            if is_merged(child):
                self._add_contents(model, scope.enter(child, scope.world_pose(child)), state, depth + 1)
            else:
                pose = _saved_pose(model_states.get(name), scope.world_pose(child))
                self._add_contents(model, scope.enter(child, pose), model_states.get(name), depth + 1)

    def _add_geometry(
        self, model: SdfModel, geometry: Element, pose: Floats, scale: Floats, colour: str, folder: Path
    ) -> None:
        parts = extrude_polylines(geometry.findall("polyline"), colour, scale)
        for shape in geometry:
            if shape.tag == "plane":
                normal = pose[:3, :3] @ read_numbers(shape, "normal", (0, 0, 1))
                if normal[2] <= 0.9999 * np.linalg.norm(normal):
                    raise MapError(f"has a <plane> in {quote(model.name)} that is not a level ground. Use a box.")
                model.planes.append(float(pose[2, 3]))
            elif shape.tag == "mesh":
                self._add_mesh(model, shape, pose, scale, folder)
            elif shape.tag not in ("empty", "polyline"):
                parts += read_primitive(shape, colour, scale)
        model.primitives += [PosedPart(part, pose @ local_pose) for part, local_pose in parts]

    def _add_mesh(self, model: SdfModel, shape: Element, pose: Floats, scale: Floats, folder: Path) -> None:
        if shape.find("submesh") is not None:
            raise MapError(f"has a <submesh> in {quote(model.name)}, which is not supported. Export that part.")
        file = self._resolver.find_mesh(child_text(shape, "uri"), folder)
        if file is None:
            return
        mesh = self._read_mesh(file)
        self._triangle_count += len(mesh.corners)
        check_triangle_count(self._triangle_count)
        scaled = mesh.corners * read_numbers(shape, "scale", (1, 1, 1)) * scale
        model.meshes.append(SdfMesh(scaled @ pose[:3, :3].T + pose[:3, 3], mesh.colours))

    def _read_mesh(self, file: Path) -> SdfMesh:
        """Read a mesh in its own axes, since Gazebo does not apply a format's convention for up."""
        if file not in self._meshes:
            try:
                pieces = read_mesh(file).pieces
            except MeshError as error:
                raise InputError(f"{self._path} uses the mesh {file}, which {error}") from None
            self._meshes[file] = SdfMesh(np.concatenate([piece.corners for piece in pieces]), triangle_colours(pieces))
        return self._meshes[file]


def _saved_states(state: Element | None, tag: str) -> dict[str | None, Element]:
    """Return the saved states of models or links, by name. SDFormat 1.12 calls them <model_state> and <link_state>."""
    children = [] if state is None else list(state)
    return {child.get("name"): child for child in children if child.tag in (tag, f"{tag}_state")}


def _saved_pose(state: Element | None, default: Floats) -> Floats:
    """Gazebo starts a saved world from its state, whose poses are all in the world's frame."""
    return read_pose(state) if state is not None and state.find("pose") is not None else default


def _link_colour(link: Element) -> str:
    for tag in ("visual/material/diffuse", "visual/material/ambient"):
        if child_text(link, tag):
            return to_hex(255 * read_numbers(link, tag, (0, 0, 0, 1), counts=(3, 4))[:3].clip(0, 1))
    return _DEFAULT_COLOUR
