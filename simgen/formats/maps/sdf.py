"""Gazebo worlds and models in SDF. What collides is imported."""

import math
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from simgen.errors import InputError, printable
from simgen.files.xml import read_xml
from simgen.formats.adding.colouring import colours
from simgen.formats.companions import shown
from simgen.formats.maps.columns import DEFAULT_CELL, Columns, headroom
from simgen.formats.maps.found import Found, MapError, Settings, require_few
from simgen.formats.maps.sdf_files import Library
from simgen.formats.maps.sdf_frames import Scope, is_true, numbers, own_pose
from simgen.formats.maps.sdf_shapes import Solid, as_object, slab_tops, solids_of
from simgen.formats.mesh_files import read_model
from simgen.formats.pieces import MeshError, require_manageable
from simgen.kernel import Floats
from simgen.world.world import SceneObject

_DEEPEST = 16
_GREY = "#b0a89c"


@dataclass
class _Model:
    """A model of the world, with all that is nested in it. `surfaces` are the triangles and colours of its meshes."""

    name: str
    yaw: float
    fixed: bool = False
    mass: float = 0.0
    solids: list[Solid] = field(default_factory=list)
    surfaces: list[tuple[Floats, Floats]] = field(default_factory=list)


def read_sdf(path: Path, settings: Settings) -> Found:
    root = read_xml(path)
    if root.tag not in ("sdf", "gazebo"):
        raise MapError(f"is not SDF: it begins with <{root.tag[:40]}>. For URDF, convert it with `gz sdf -p` first.")
    if len(worlds := root.findall("world")) > 1:
        raise MapError(f"holds {len(worlds)} worlds. Give each a file of its own.")
    world, found, reader = worlds[0] if worlds else root, Found([]), _Reader(path)
    if world.find("population") is not None:
        raise MapError("has a <population>, which is not supported. Save the world from Gazebo to list its models.")
    if actors := world.findall("actor"):
        found.warnings.append(f"Its {len(actors)} moving <actor> elements are left out.")
    models = reader.models(world)
    if (floor := settings.floor) is None:
        floor = max([*reader.planes, *slab_tops([solid for model in models for solid in model.solids])], default=0.0)
        if abs(floor) > 0.005:
            found.warnings.append(f"Its floor is taken to be at a height of {floor:.2f} m. If it is not, give --floor.")
    for model in models:
        found.objects += _objects(model, floor, settings)
        require_few(len(found.objects))
    if not found.objects:
        found.warnings.append("Nothing on its floor has a <collision>, so it is open ground.")
    return found


class _Reader:
    """`planes` are the heights of the level planes that it has met."""

    def __init__(self, path: Path) -> None:
        self.planes: list[float] = []
        self._path, self._library = path, Library(path)
        self._meshes: dict[Path, tuple[Floats, Floats]] = {}
        self._visited = self._triangles = 0

    def models(self, world: Element) -> list[_Model]:
        found: dict[str, _Model] = {}
        scope, states = Scope(world, np.eye(4), self._path.parent, self._library), _states(world.find("state"), "model")
        for name, child, _, _ in scope.models:
            pose, unique = _saved(states.get(name), scope.pose_of(child)), printable(name)[:80]
            unique = f"{unique}_{len(found)}" if unique in found else unique
            found[unique] = _Model(unique, math.atan2(pose[1, 0], pose[0, 0]), is_true(child.findtext("static")))
            self._gather(found[unique], scope.within(child, pose), states.get(name), 0)
        return list(found.values())

    def _gather(self, model: _Model, scope: Scope, state: Element | None, depth: int) -> None:
        self._visited += 1
        require_few(self._visited)
        if depth > _DEEPEST:
            raise MapError(f"nests models over {_DEEPEST} deep, or one of them includes itself.")
        model.fixed |= is_true(scope.element.findtext("static"))
        links, nested, scale = _states(state, "link"), _states(state, "model"), numbers(state, "scale", (1, 1, 1))
        for link in scope.element.iterfind("link"):
            pose = _saved(links.get(link.get("name")), scope.pose_of(link))
            model.mass += float(numbers(link, "inertial/mass", (1,))[0])
            for collision in link.iterfind("collision"):
                self._visited += 1
                for shape in collision.iterfind("geometry/*"):
                    self._shape(model, shape, scope.pose_of(collision, pose), _colour(link), scope.folder, scale)
        for name, child, _, _ in scope.models:
            pose = _saved(nested.get(name), scope.pose_of(child))
            self._gather(model, scope.within(child, pose), nested.get(name), depth + 1)

    def _shape(self, model: _Model, shape: Element, pose: Floats, colour: str, folder: Path, scale: Floats) -> None:
        if shape.tag == "plane":
            normal = pose[:3, :3] @ numbers(shape, "normal", (0, 0, 1))
            if normal[2] <= 0.9999 * np.linalg.norm(normal):
                raise MapError(f"has a <plane> in {shown(model.name)} that is not a level ground. Use a box.")
            self.planes.append(float(pose[2, 3]))
        elif shape.tag == "mesh":
            if shape.find("submesh") is not None:
                raise MapError(f"has a <submesh> in {shown(model.name)}, which is not supported. Export that part.")
            corners, tints = self._mesh(self._library.file((shape.findtext("uri") or "").strip(), folder))
            self._triangles += len(corners)
            require_manageable(self._triangles)
            sized = corners * numbers(shape, "scale", (1, 1, 1)) * scale
            model.surfaces.append((sized @ pose[:3, :3].T + pose[:3, 3], tints))
        elif shape.tag != "empty":
            model.solids += [(part, pose @ within) for part, within in solids_of(shape, colour, scale)]

    def _mesh(self, file: Path) -> tuple[Floats, Floats]:
        """Gazebo takes a mesh's axes as they are."""
        if file not in self._meshes:
            try:
                pieces = read_model(file).pieces
            except MeshError as error:
                raise InputError(f"{self._path} uses the mesh {file}, which {error}") from None
            self._meshes[file] = np.concatenate([piece.corners for piece in pieces]), colours(pieces)
        return self._meshes[file]


def _states(state: Element | None, tag: str) -> dict[str | None, Element]:
    return {} if state is None else {each.get("name"): each for each in state.iterfind(tag)}


def _saved(state: Element | None, pose: Floats) -> Floats:
    """Gazebo starts a saved world from its state, whose poses are all in the world's frame."""
    return own_pose(state) if state is not None and state.find("pose") is not None else pose


def _objects(model: _Model, floor: float, settings: Settings) -> list[SceneObject]:
    """A model's primitives make one object, and its meshes a box for each run of like columns."""
    category = re.sub(r"[^a-z]+", "_", model.name.lower()).strip("_").removesuffix("_clone") or "model"
    is_one_wall = "wall" in category and model.fixed and len(model.solids) == 1
    kind, lowered = "wall" if is_one_wall else "walls" if category == "wall" else category, np.eye(4)
    lowered[2, 3] = -floor
    solids = [(part, lowered @ pose) for part, pose in model.solids]
    found = list(filter(None, [as_object(model.name, kind, solids, model.yaw, max(model.mass, 0.01), model.fixed)]))
    if model.surfaces:
        points, cell = np.concatenate([corners for corners, _ in model.surfaces]), settings.cell_size or DEFAULT_CELL
        columns = Columns(points.min(axis=(0, 1)), points.max(axis=(0, 1)), cell, 0.02, headroom(settings.body))
        for corners, tints in model.surfaces:
            columns.add_surface(corners - (0, 0, floor), tints, solid=True)
        found += [box if box.is_wall else replace(box, category=category) for box in columns.boxes(f"{model.name}.")]
    return found


def _colour(link: Element) -> str:
    for tag in ("visual/material/diffuse", "visual/material/ambient"):
        if (link.findtext(tag) or "").strip():
            levels = numbers(link, tag, (0, 0, 0, 1), (3, 4))[:3].clip(0, 1)
            return f"#{np.rint(255 * levels).astype(np.uint8).tobytes().hex()}"
    return _GREY
