"""Reading Wavefront OBJ and its MTL materials.

trimesh skips or misreads damaged lines, counts negative indices from the end of the file, and cuts concave faces
into fans. So the statements are checked and normalised first, and faces are handed over in groups with the same number
of corners, which trimesh leaves as polygons. Its MTL parser loses the options of a texture, and is not used.
"""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from simgen.core.files.readers import decode
from simgen.core.kernel import Floats
from simgen.formats.companions import find_companion, quote
from simgen.formats.meshes.model import (
    DEFAULT_COLOUR,
    LINES_WARNING,
    NUMBER_PATTERN,
    UVS_WARNING,
    MeshError,
    MeshModel,
    MeshPiece,
    check_finite,
    check_triangle_count,
    damage_error,
    flip_v,
    line_error,
    make_piece,
    read_texture_file,
)
from simgen.formats.textures import ImageTexture, to_linear
from simgen.formats.triangles import triangulate

_INDEX = r"[-+]?[0-9]{1,18}"
# For each statement of geometry: its syntax, and how a message describes that.
_SYNTAX = {
    "v": (re.compile(rf"v(?: {NUMBER_PATTERN}){{3,}}"), "a vertex of three numbers"),
    "vt": (re.compile(rf"vt(?: {NUMBER_PATTERN})+"), "texture coordinates"),
    "f": (re.compile(rf"f(?: {_INDEX}(?:/(?:{_INDEX})?(?:/\S*)?)?){{3,}}"), "a face of three vertices or more"),
}
# The statements that say nothing about a surface of polygons.
_IGNORED = re.compile(
    "vn|vp|g|o|s|mg|lod|bevel|c_interp|d_interp|usemap|maplib|shadow_obj|trace_obj|ctech|stech|"
    "cstype|deg|bmat|step|parm|trim|hole|scrv|sp|end|con"
)
_NO_COLOUR = ["-1", "-1", "-1"]
"""The placeholder for a vertex with no colour. `_make_piece` replaces negative values with the material's colour."""
_TEXTURE_OPTION = re.compile(r"-(\w+)((?:\s+(?:[-+]?[\d.]+(?:e[-+]?\d+)?|on|off|[rgbmlz]|sphere)(?=\s))+)\s+")


@dataclass
class _Material:
    """A linear RGB `colour`, or a `texture` whose coordinates are multiplied by `scale` and moved by `offset`."""

    colour: Floats = field(default_factory=DEFAULT_COLOUR.copy)
    texture: ImageTexture | None = None
    scale: Floats = field(default_factory=lambda: np.ones(2))
    offset: Floats = field(default_factory=lambda: np.zeros(2))


@dataclass
class _Statements:
    """The normalised statements of a file.

    `faces` is keyed by material name, and then by number of corners. Indices in a face count from 1.
    """

    vertices: list[str] = field(default_factory=list)
    uvs: list[str] = field(default_factory=list)
    faces: dict[str, dict[int, list[str]]] = field(default_factory=dict)
    materials: dict[str, _Material] = field(default_factory=dict)

    def face_text(self) -> str:
        return "\n".join(line for groups in self.faces.values() for lines in groups.values() for line in lines)


def read_obj(path: Path) -> MeshModel:
    """Read an OBJ file, with the materials that it names."""
    text = decode(path.read_bytes()).rstrip("\0")
    if "\0" in text:
        raise MeshError("is not a Wavefront OBJ file, for it is not text. Export it again.")
    model = MeshModel(up="y", front="z")
    statements = _normalize(text, path, model)
    _check_faces(statements, model)
    has_uvs = _has_usable_uvs(statements)
    polygons = _load_polygons(statements, has_uvs)
    # Vertex colours run to 1 or to 255.
    brightest = max((mesh["vertex_colors"].max() for meshes in polygons.values() for mesh in meshes), default=0)
    full_scale = 255 if brightest > 1.5 else 1
    for name, meshes in polygons.items():
        if name and name not in statements.materials and not any("materials" in each for each in model.warnings):
            model.warn(f"No .mtl file defines some of its materials, such as {quote(name)}, so those are grey.")
        material = statements.materials.get(name, _Material())
        if material.texture and not has_uvs:
            model.warn(UVS_WARNING)
            material.texture = None
        model.pieces.append(_make_piece(meshes, material, full_scale))
    return model


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each statement with its line number, joining the lines that end in a backslash."""
    pending = ""
    for number, physical_line in enumerate(text.split("\n"), 1):
        line = pending + physical_line.strip()
        pending = ""
        if not line or line.startswith("#"):
            continue
        if line.endswith("\\"):
            pending = line[:-1] + " "
        else:
            yield number, line


def _normalize(text: str, path: Path, model: MeshModel) -> _Statements:
    statements = _Statements()
    faces = statements.faces.setdefault("", defaultdict(list))
    unknown = []
    for number, line in _logical_lines(text):
        keyword, *values = line.split()
        if keyword in _SYNTAX:
            if "#" in line:
                values = line.partition("#")[0].split()[1:]
            statement = f"{keyword} {' '.join(values)}"
            syntax, description = _SYNTAX[keyword]
            if not syntax.fullmatch(statement):
                raise line_error(number, line, description)
            if keyword == "v":
                colour = values[3:6] if len(values) >= 6 else _NO_COLOUR
                statements.vertices.append(" ".join(["v", *values[:3], *colour]))
            elif keyword == "vt":
                statements.uvs.append(" ".join(["vt", *values, "0"][:3]))
            else:
                faces[len(values)].append(_absolute_face(values, statements) if "-" in statement else statement)
        elif keyword == "usemtl":
            faces = statements.faces.setdefault(" ".join(values), defaultdict(list))
        elif keyword == "mtllib":
            statements.materials |= _read_material_libraries(path, " ".join(values), model)
        elif keyword in ("l", "p", "curv", "curv2"):
            model.warn(LINES_WARNING)
        elif keyword == "surf":
            raise MeshError("has free-form (NURBS) surfaces, which are not read. Export it as polygons.")
        elif not _IGNORED.fullmatch(keyword):
            unknown.append(f"{quote(keyword)} on line {number}")
    if unknown and not statements.vertices:
        raise MeshError(f"is not a Wavefront OBJ file: it has no vertices, and has {unknown[0]}.")
    if unknown:
        model.warn(f"Lines that are not OBJ are left out: {len(unknown):,}, from {unknown[0]}.")
    return statements


def _corner_indices(corner: str) -> tuple[int, int]:
    """Return the vertex index and the UV index of a corner `v/vt/vn`. The UV index is 0 if there is none."""
    vertex, _, rest = corner.partition("/")
    return int(vertex), int(rest.partition("/")[0] or 0)


def _absolute_face(corners: list[str], statements: _Statements) -> str:
    """Resolve negative indices, which count back from what has been read so far."""
    resolved = ["f"]
    for vertex, uv in map(_corner_indices, corners):
        if vertex < 0:
            vertex += len(statements.vertices) + 1
        if uv < 0:
            uv += len(statements.uvs) + 1
        resolved.append(f"{vertex}/{uv}")
    return " ".join(resolved)


def _check_faces(statements: _Statements, model: MeshModel) -> None:
    text = statements.face_text()
    indices = np.array(re.findall(rf" ({_INDEX})", text), np.int64)
    count = len(statements.vertices)
    wrong = indices[(indices < 1) | (indices > count)]
    if len(wrong):
        raise damage_error(f"a face uses vertex {wrong[0]:,}, and they run from 1 to {count:,}")
    # An OBJ file does not state its length, so this is the only sign that its last faces are lost.
    if len(indices) and indices.max() < count and LINES_WARNING not in model.warnings:
        model.warn(f"No face uses its last {count - indices.max():,} vertices, so the file may be cut short.")
    check_triangle_count(len(indices) - 2 * len(text.splitlines()))


def _has_usable_uvs(statements: _Statements) -> bool:
    """Whether there is a texture, and the faces have texture coordinates that all exist."""
    if not any(material.texture for material in statements.materials.values()):
        return False
    indices = np.array(re.findall(rf" {_INDEX}/({_INDEX})", statements.face_text()), np.int64)
    return bool(indices.any() and indices.min() >= 0 and indices.max() <= len(statements.uvs))


def _load_polygons(statements: _Statements, has_uvs: bool) -> dict[str, list[dict[str, Any]]]:
    """Return trimesh's arrays for each material that is used: one mesh for each number of corners."""
    from trimesh.exchange.obj import load_obj

    def with_uv(corner: re.Match[str]) -> str:
        vertex, uv = _corner_indices(corner[1])
        return f" {vertex}/{uv or -1}"

    lines = list(statements.vertices)
    if has_uvs:
        # The extra, last UV is for the corners that have none.
        lines += [*statements.uvs, "vt 0 0"]
    groups: list[str] = []
    for name, faces in statements.faces.items():
        for count in sorted(faces):
            text = "\n".join(faces[count])
            lines.append(f"g {len(groups)}")
            lines.append(re.sub(r" (\S+)", with_uv, text) if has_uvs else re.sub(r"/\S*", "", text))
            groups.append(name)
    polygons = defaultdict(list)
    if groups:
        meshes = load_obj(io.StringIO("\n".join(lines)), skip_materials=True, split_groups=True)["geometry"]
        for number, name in enumerate(groups):
            polygons[name].append(meshes[str(number)])
    return polygons


def _make_piece(meshes: list[dict[str, Any]], material: _Material, full_scale: float) -> MeshPiece:
    """Triangulate and colour the polygons of one material."""
    points = np.concatenate([mesh["vertices"][mesh["faces"].ravel()] for mesh in meshes])
    check_finite(points)
    counts = np.concatenate([np.full(len(mesh["faces"]), mesh["faces"].shape[1]) for mesh in meshes])
    triangles, _ = triangulate(points, counts)
    if material.texture:
        # As in Blender, a texture takes the place of Kd, which exporters often leave grey or black.
        uvs = np.concatenate([np.asarray(mesh["visual"].uv)[mesh["faces"].ravel()] for mesh in meshes])
        uvs = flip_v(uvs[triangles] * material.scale + material.offset)
        return make_piece(points[triangles], np.ones(3), material.texture, uvs)
    levels = np.concatenate([mesh["vertex_colors"][mesh["faces"].ravel()] for mesh in meshes])[triangles] / full_scale
    return make_piece(points[triangles], np.where(levels < 0, material.colour, to_linear(levels)))


def _read_material_libraries(obj: Path, names: str, model: MeshModel) -> dict[str, _Material]:
    """Read the files of an `mtllib` statement, which holds one name with spaces or several without."""
    paths = [find_companion(obj.parent, names.strip('"'))]
    if not any(paths):
        paths = [find_companion(obj.parent, name) for name in names.split()]
    if not any(paths):
        # Both files may have been renamed, and the statement left as it was.
        paths = [find_companion(obj.parent, f"{obj.stem}.mtl")]
    if None in paths:
        model.warn(
            f"The materials {quote(names)} are missing, so their colours are left out. Put them beside the mesh."
        )
    materials: dict[str, _Material] = {}
    for path in filter(None, paths):
        materials |= _read_mtl(path, model)
    return materials


def _read_mtl(path: Path, model: MeshModel) -> dict[str, _Material]:
    materials = {}
    material = _Material()
    for number, line in enumerate(decode(path.read_bytes()).split("\n"), 1):
        if not line.strip():
            continue
        keyword = line.split()[0].lower()
        arguments = line.strip()[len(keyword) :].lstrip()
        try:
            if keyword == "newmtl":
                material = materials[" ".join(arguments.split())] = _Material()
            elif keyword == "kd":
                levels = np.array(arguments.partition("#")[0].split()[:3], np.float64)
                material.colour = np.broadcast_to(levels, 3)
            elif keyword == "map_kd":
                _set_texture(material, arguments, path.parent, model)
        except ValueError:
            model.warn(f"Line {number} of {path.name}, {quote(line)}, cannot be read, so its colour is left out.")
    return materials


def _set_texture(material: _Material, arguments: str, folder: Path, model: MeshModel) -> None:
    """Apply a `map_Kd` statement, whose arguments are options and then a file name."""
    options = {}
    while option := _TEXTURE_OPTION.match(arguments):
        options[option[1]] = option[2].split()
        arguments = arguments[option.end() :]
    material.scale = np.array([*options.get("s", ()), 1, 1][:2], np.float64)
    material.offset = np.array([*options.get("o", ()), 0, 0][:2], np.float64)
    pixels = read_texture_file(folder, arguments.strip('"'), model)
    if pixels is not None:
        is_clamped = options.get("clamp") == ["on"]
        material.texture = ImageTexture(pixels, ("clamp", "clamp")) if is_clamped else ImageTexture(pixels)
