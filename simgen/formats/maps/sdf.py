"""Gazebo worlds and models in SDF. What collides is imported, and only local files are opened."""

import math
import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from simgen.errors import InputError, printable
from simgen.files.xml import read_xml
from simgen.formats.adding.colouring import colours
from simgen.formats.companions import find_companion, is_address, shown
from simgen.formats.maps.columns import DEFAULT_CELL, Columns
from simgen.formats.maps.found import Found, MapError, Settings, require_few
from simgen.formats.maps.scans import headroom
from simgen.formats.maps.sdf_frames import Scope, is_true, numbers, own_pose
from simgen.formats.maps.sdf_shapes import Solid, as_object, solids_of
from simgen.formats.mesh_files import read_model
from simgen.formats.pieces import MeshError, require_manageable
from simgen.kernel import Floats

_SEARCHED = ("GZ_SIM_RESOURCE_PATH", "IGN_GAZEBO_RESOURCE_PATH", "GAZEBO_MODEL_PATH")
# What nearly every world includes, and a simgen world has anyway.
_GIVEN = ("sun", "ground_plane", "ground plane", "ground%20plane")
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
    return _Reader(path, settings).read(worlds[0] if worlds else root)


class _Reader:
    def __init__(self, path: Path, settings: Settings) -> None:
        self._path, self._settings, self._found = path, settings, Found([])
        self._files: dict[Path, Element] = {}
        self._meshes: dict[Path, tuple[Floats, Floats]] = {}
        self._visited = self._triangles = 0

    def read(self, world: Element) -> Found:
        if world.find("population") is not None:
            raise MapError("has a <population>, which is not supported. Save the world from Gazebo to list its models.")
        if actors := world.findall("actor"):
            self._found.warnings.append(f"Its {len(actors)} moving <actor> elements are left out.")
        # Gazebo starts a saved world from its state, whatever the models' own poses say.
        states = {model.get("name"): model for model in world.iterfind("state/model")}
        scope, taken = Scope(world, np.eye(4)), set[str]()
        for child in (child for child in world if child.tag in ("model", "include")):
            if (opened := self._opened(child, scope, self._path.parent)) is None:
                continue
            element, name, pose, folder = opened
            state = states.get(name)
            pose = own_pose(state) if state is not None and state.find("pose") is not None else pose
            name = printable(name)[:80]
            name = f"{name}_{len(taken)}" if name in taken else name
            taken.add(name)
            model = _Model(name, math.atan2(pose[1, 0], pose[0, 0]), is_true(child.findtext("static")))
            self._gather(model, element, Scope(element, pose), folder, numbers(state, "scale", (1, 1, 1)), 0)
            self._add(model)
        return self._found

    def _opened(self, child: Element, scope: Scope, folder: Path) -> tuple[Element, str, Floats, Path] | None:
        """A model's element, its name, its pose in the world and the folder of its file. None for the sun."""
        if child.tag == "model":
            return child, child.get("name") or "model", scope.pose_of(child), folder
        uri = (child.findtext("uri") or "").strip()
        if uri.rstrip("/").rpartition("/")[2].lower() in _GIVEN:
            return None
        if (file := self._model_file(uri, folder)) not in self._files:
            self._files[file] = read_xml(file)
        if (element := self._files[file].find("model")) is None:
            return None
        pose = scope.pose_of(child) if child.find("pose") is not None else scope.matrix @ own_pose(element)
        return element, (child.findtext("name") or "").strip() or element.get("name") or "model", pose, file.parent

    def _gather(self, model: _Model, element: Element, scope: Scope, folder: Path, scale: Floats, depth: int) -> None:
        self._visited += 1
        require_few(self._visited)
        if depth > _DEEPEST:
            raise MapError(f"nests models over {_DEEPEST} deep, or one of them includes itself.")
        model.fixed |= is_true(element.findtext("static"))
        for link in element.iterfind("link"):
            pose = scope.pose_of(link)
            model.mass += float(numbers(link, "inertial/mass", (1,))[0])
            for collision in link.iterfind("collision"):
                self._visited += 1
                for shape in collision.iterfind("geometry/*"):
                    self._shape(model, shape, scope.pose_of(collision, pose), _colour(link), folder, scale)
        for child in (child for child in element if child.tag in ("model", "include")):
            if (opened := self._opened(child, scope, folder)) is not None:
                self._gather(model, opened[0], Scope(opened[0], opened[2]), opened[3], scale, depth + 1)

    def _shape(self, model: _Model, shape: Element, pose: Floats, colour: str, folder: Path, scale: Floats) -> None:
        if shape.tag == "plane":
            normal = pose[:3, :3] @ numbers(shape, "normal", (0, 0, 1))
            if abs(pose[2, 3]) > 0.05 or normal[2] < 0.9999 * np.linalg.norm(normal):
                raise MapError(f"has a <plane> in {shown(model.name)} that is not the ground at z = 0. Use a box.")
        elif shape.tag == "mesh":
            if shape.find("submesh") is not None:
                raise MapError(f"has a <submesh> in {shown(model.name)}, which is not supported. Export that part.")
            corners, tints = self._mesh(self._file((shape.findtext("uri") or "").strip(), folder))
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

    def _add(self, model: _Model) -> None:
        """A model's primitives make one object, and its meshes a box for each run of like columns."""
        category = re.sub(r"[^a-z]+", "_", model.name.lower()).strip("_").removesuffix("_clone") or "model"
        is_one_wall = "wall" in category and model.fixed and len(model.solids) == 1
        kind = "wall" if is_one_wall else "walls" if category == "wall" else category
        if item := as_object(model.name, kind, model.solids, model.yaw, max(model.mass, 0.01), model.fixed):
            self._found.objects.append(item)
        if model.surfaces:
            corners, tints = (np.concatenate(each) for each in zip(*model.surfaces, strict=True))
            body, cell = self._settings.body, self._settings.cell_size or DEFAULT_CELL
            columns = Columns(corners.min(axis=(0, 1)), corners.max(axis=(0, 1)), cell, 0.02, headroom(body))
            columns.add_surface(corners, tints)
            boxes = columns.boxes(f"{model.name}.")
            self._found.objects += [box if box.is_wall else replace(box, category=category) for box in boxes]
        require_few(len(self._found.objects))

    def _model_file(self, uri: str, folder: Path) -> Path:
        if Path(uri).suffix.lower() in (".sdf", ".world"):
            return self._file(uri, folder)
        if (config := self._located(f"{uri.rstrip('/')}/model.config", folder)) is not None:
            names = [each.text.strip() for each in read_xml(config).iterfind("sdf") if each.text]
            if names and (file := find_companion(config.parent, names[-1])):
                return file
        return self._file(f"{uri.rstrip('/')}/model.sdf", folder)

    def _file(self, uri: str, folder: Path) -> Path:
        if (file := self._located(uri, folder)) is None:
            cause = "is a network address, which is never fetched" if re.match("https?:", uri) else "is missing"
            raise MapError(
                f"needs {shown(uri)}, which {cause}. Put the model in a folder `models` beside the world, "
                "or list its parent folder in GZ_SIM_RESOURCE_PATH."
            )
        return file

    def _located(self, uri: str, folder: Path) -> Path | None:
        scheme, _, rest = uri.rpartition("://")
        if scheme in ("", "file") and not is_address(rest):
            is_here = rest.startswith("/") and Path(rest[:4000]).is_file()
            return Path(rest) if is_here else find_companion(folder, rest)
        # A model from the network is looked for under its own name.
        rest = rest.partition("/models/")[2] if scheme.startswith("http") else rest
        home = self._path.absolute().parent
        listed = [Path(entry) for name in _SEARCHED for entry in os.environ.get(name, "").split(os.pathsep) if entry]
        roots = [home, home / "models", home.parent / "models", *folder.absolute().parents[:1], home.parent.parent]
        return next((file for root in (*roots, *listed) if (file := find_companion(root, rest, exactly=True))), None)


def _colour(link: Element) -> str:
    for tag in ("visual/material/diffuse", "visual/material/ambient"):
        if (link.findtext(tag) or "").strip():
            levels = numbers(link, tag, (0, 0, 0, 1), (3, 4))[:3].clip(0, 1)
            return f"#{np.rint(255 * levels).astype(np.uint8).tobytes().hex()}"
    return _GREY
