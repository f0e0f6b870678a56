"""The models of an SDF world, with their collision shapes in the world's frame."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from simgen.core.errors import InputError, printable
from simgen.core.kernel import Floats
from simgen.formats.companions import shown
from simgen.formats.maps.map_data import MapError, require_few
from simgen.formats.maps.sdf_files import ModelFinder
from simgen.formats.maps.sdf_frames import Scope, is_merged, is_true, numbers, own_pose
from simgen.formats.maps.sdf_shapes import Solid, extruded, solids_of
from simgen.formats.meshes.colours import triangle_colours
from simgen.formats.meshes.model import MeshError, require_manageable
from simgen.formats.meshes.registry import read_mesh
from simgen.world.surfaces import part_triangles

_DEEPEST = 16
_GREY = "#b0a89c"


class Surface(NamedTuple):
    """A mesh: its triangles (N, 3, xyz), and a linear colour for each."""

    corners: Floats
    colours: Floats


@dataclass
class SdfModel:
    """A model of the world, with all that is nested in it.

    `planes` are the heights of its level planes, and `links` the names of its links. It is `suspended` if something
    other than what lies under it keeps it up, such as a joint to the world.
    """

    name: str
    yaw: float
    fixed: bool = False
    suspended: bool = False
    mass: float = 0.0
    links: list[str] = field(default_factory=list)
    solids: list[Solid] = field(default_factory=list)
    surfaces: list[Surface] = field(default_factory=list)
    planes: list[float] = field(default_factory=list)

    def shapes(self) -> list[Floats]:
        """The triangles (N, 3, xyz) of each primitive and each mesh."""
        primitives = [part_triangles(part) @ pose[:3, :3].T + pose[:3, 3] for part, pose in self.solids]
        return primitives + [surface.corners for surface in self.surfaces]

    def lowered(self, distance: float) -> "SdfModel":
        shift = np.eye(4)
        shift[2, 3] = -distance
        solids = [(part, shift @ pose) for part, pose in self.solids]
        surfaces = [Surface(corners + shift[:3, 3], tints) for corners, tints in self.surfaces]
        return replace(self, solids=solids, surfaces=surfaces, planes=[plane - distance for plane in self.planes])


def read_models(world: Element, path: Path) -> list[SdfModel]:
    """The models of a <world>, as Gazebo has them once it has applied the saved <state>."""
    finder = ModelFinder(path)
    try:
        models = _ModelReader(path, finder).read(world)
    except MapError:
        # A pose may refer to a model that is missing, and then that is the cause.
        finder.require_all_found()
        raise
    finder.require_all_found()
    return models


class _ModelReader:
    """One pass through a world's models, which reads each mesh once and counts what it has met against the limits."""

    def __init__(self, path: Path, finder: ModelFinder) -> None:
        self._path = path
        self._finder = finder
        self._meshes: dict[Path, Surface] = {}
        self._visited = 0
        self._triangles = 0

    def read(self, world: Element) -> list[SdfModel]:
        state = world.find("state")
        listed = {model.get("name") for model in world.iterfind("model")}
        world.extend([model for model in world.iterfind("state/insertions/model") if model.get("name") not in listed])
        deleted = {(name.text or "").strip() for name in world.iterfind("state/deletions/name")}
        states = _states(state, "model")
        has_gravity = numbers(world, "gravity", (0, 0, -9.8))[2] < 0
        found: dict[str, SdfModel] = {}
        for name, child, scope in self._top_level(Scope(world, np.eye(4), self._path.parent, self._finder)):
            if name in deleted:
                continue
            pose = _saved(states.get(name), scope.pose_of(child))
            unique = printable(name)[:80]
            if unique in found:
                unique = f"{unique}_{len(found)}"
            model = SdfModel(unique, math.atan2(pose[1, 0], pose[0, 0]), suspended=not has_gravity)
            self._gather(model, scope.within(child, pose), states.get(name), 0)
            # The <static> of an <include> overrides the model's own.
            if child.tag == "include" and child.find("static") is not None:
                model.fixed = is_true(child.findtext("static"))
            found[unique] = model
        return list(found.values())

    def _top_level(self, scope: Scope, depth: int = 0) -> Iterator[tuple[str, Element, Scope]]:
        """Each model of the world with its scope. Those of a merged include count as the world's own."""
        self._visit(depth)
        for name, child in scope.models:
            inner = scope.within(child, scope.pose_of(child)) if is_merged(child) else None
            if inner is not None and inner.element.find("link") is None:
                yield from self._top_level(inner, depth + 1)
            else:
                yield name, child, scope

    def _visit(self, depth: int) -> None:
        self._visited += 1
        require_few(self._visited)
        if depth > _DEEPEST:
            raise MapError(f"nests models over {_DEEPEST} deep, or one of them includes itself.")

    def _gather(self, model: SdfModel, scope: Scope, state: Element | None, depth: int) -> None:
        self._visit(depth)
        element = scope.element
        model.fixed |= is_true(element.findtext("static"))
        model.suspended |= any((parent.text or "").strip() == "world" for parent in element.iterfind("joint/parent"))
        link_states = _states(state, "link")
        scale = numbers(state, "scale", (1, 1, 1))
        for link in element.iterfind("link"):
            pose = _saved(link_states.get(link.get("name")), scope.pose_of(link))
            model.links.append(link.get("name") or "")
            model.mass += float(numbers(link, "inertial/mass", (1,))[0])
            model.suspended |= is_true(link.findtext("kinematic")) or not is_true(link.findtext("gravity", "true"))
            for collision in link.iterfind("collision"):
                self._visit(depth)
                for geometry in collision.iterfind("geometry"):
                    self._add(model, geometry, scope.pose_of(collision, pose), _colour(link), scope.folder, scale)
        model_states = _states(state, "model")
        for name, child in scope.models:
            model.fixed |= is_true(child.findtext("static"))
            if is_merged(child):
                self._gather(model, scope.within(child, scope.pose_of(child)), state, depth + 1)
            else:
                pose = _saved(model_states.get(name), scope.pose_of(child))
                self._gather(model, scope.within(child, pose), model_states.get(name), depth + 1)

    def _add(self, model: SdfModel, geometry: Element, pose: Floats, colour: str, folder: Path, scale: Floats) -> None:
        """Add the shape of one <geometry> to a model."""
        solids = extruded(geometry.findall("polyline"), colour, scale)
        for shape in geometry:
            if shape.tag == "plane":
                normal = pose[:3, :3] @ numbers(shape, "normal", (0, 0, 1))
                if normal[2] <= 0.9999 * np.linalg.norm(normal):
                    raise MapError(f"has a <plane> in {shown(model.name)} that is not a level ground. Use a box.")
                model.planes.append(float(pose[2, 3]))
            elif shape.tag == "mesh":
                self._add_mesh(model, shape, pose, folder, scale)
            elif shape.tag not in ("empty", "polyline"):
                solids += solids_of(shape, colour, scale)
        model.solids += [(part, pose @ within) for part, within in solids]

    def _add_mesh(self, model: SdfModel, shape: Element, pose: Floats, folder: Path, scale: Floats) -> None:
        if shape.find("submesh") is not None:
            raise MapError(f"has a <submesh> in {shown(model.name)}, which is not supported. Export that part.")
        file = self._finder.mesh((shape.findtext("uri") or "").strip(), folder)
        if file is None:
            return
        mesh = self._mesh(file)
        self._triangles += len(mesh.corners)
        require_manageable(self._triangles)
        sized = mesh.corners * numbers(shape, "scale", (1, 1, 1)) * scale
        model.surfaces.append(Surface(sized @ pose[:3, :3].T + pose[:3, 3], mesh.colours))

    def _mesh(self, file: Path) -> Surface:
        """Gazebo takes a mesh's axes as they are."""
        if file not in self._meshes:
            try:
                pieces = read_mesh(file).pieces
            except MeshError as error:
                raise InputError(f"{self._path} uses the mesh {file}, which {error}") from None
            self._meshes[file] = Surface(np.concatenate([piece.corners for piece in pieces]), triangle_colours(pieces))
        return self._meshes[file]


def _states(state: Element | None, tag: str) -> dict[str | None, Element]:
    """The saved states of models or links, by name. SDFormat 1.12 calls them <model_state> and <link_state>."""
    children = [] if state is None else list(state)
    return {child.get("name"): child for child in children if child.tag in (tag, f"{tag}_state")}


def _saved(state: Element | None, pose: Floats) -> Floats:
    """Gazebo starts a saved world from its state, whose poses are all in the world's frame."""
    return own_pose(state) if state is not None and state.find("pose") is not None else pose


def _colour(link: Element) -> str:
    for tag in ("visual/material/diffuse", "visual/material/ambient"):
        if (link.findtext(tag) or "").strip():
            levels = numbers(link, tag, (0, 0, 0, 1), (3, 4))[:3].clip(0, 1)
            return f"#{np.rint(255 * levels).astype(np.uint8).tobytes().hex()}"
    return _GREY
