"""Reading Wavefront OBJ."""

import re
from array import array
from pathlib import Path

import numpy as np

from simgen.core.files.readers import decode
from simgen.core.kernel import Floats
from simgen.formats.companions import shown
from simgen.formats.mesh_text import bad_line
from simgen.formats.meshes.model import NO_LINES, NO_UVS, MeshError, MeshModel, damaged, make_piece, require_manageable
from simgen.formats.mtl import ObjMaterial, read_materials
from simgen.formats.polygons import triangulate
from simgen.formats.textures import to_linear

_NO_COLOUR = (-1.0, -1.0, -1.0)
_EXPECTED = {"v": "a vertex of three numbers", "vt": "texture coordinates", "f": "a face of three vertices or more"}
# The statements of the format that say nothing about a surface of polygons.
_IGNORED = re.compile(
    "vn|vp|g|o|s|mg|lod|bevel|c_interp|d_interp|usemap|maplib|shadow_obj|trace_obj|ctech|stech|"
    "cstype|deg|bmat|step|parm|trim|hole|scrv|sp|end|con"
)


def read_obj(path: Path) -> MeshModel:
    text = decode(path.read_bytes())
    if "\0" in text.rstrip("\0"):
        raise MeshError("is not a Wavefront OBJ file, for it is not text. Export it again.")
    reader, pending = _Reader(path), ""
    for number, line in enumerate(text.rstrip("\0").split("\n"), 1):
        line, pending = pending + line.strip(), ""
        if line.startswith("#") or not line:
            continue
        if line.endswith("\\"):
            pending = line[:-1] + " "
            continue
        word, *values = line.split()
        if "#" in line and word in _EXPECTED:
            values = line.partition("#")[0].split()[1:]
        try:
            reader.take(word, values, number)
        except MeshError:
            raise
        except (ValueError, OverflowError):
            raise bad_line(number, line, _EXPECTED[word]) from None
    return reader.finish()


class _Reader:
    """Gathers the statements. For each corner of each face it keeps a vertex and a texture coordinate, from 1."""

    def __init__(self, path: Path) -> None:
        self._path, self._model = path, MeshModel("y", "z")
        self._vertices, self._uvs = array("d"), array("d", (0, 0))
        self._corner_vertices, self._corner_uvs = array("q"), array("q")
        self._counts, self._face_materials = array("q"), array("q")
        self._materials: dict[str, ObjMaterial] = {}
        self._used, self._material = {"": 0}, 0
        self._strange: list[str] = []

    def take(self, word: str, values: list[str], number: int) -> None:
        if word == "v":
            x, y, z, *rest = map(float, values)
            self._vertices.extend((x, y, z, *(rest[:3] if len(rest) >= 3 else _NO_COLOUR)))
        elif word == "vt":
            u, v, *_ = *map(float, values), 0.0
            self._uvs.extend((u, v))
        elif word == "f":
            self._face(values)
        elif word == "usemtl":
            self._material = self._used.setdefault(" ".join(values), len(self._used))
        elif word == "mtllib":
            self._materials |= read_materials(self._path, " ".join(values), self._model)
        elif word in ("l", "p", "curv", "curv2"):
            self._model.warn(NO_LINES)
        elif word == "surf":
            raise MeshError("has free-form (NURBS) surfaces, which are not read. Export it as polygons.")
        elif not _IGNORED.fullmatch(word):
            self._strange.append(f"{shown(word)} on line {number}")

    def _face(self, values: list[str]) -> None:
        if len(values) < 3:
            raise ValueError
        for value in values:
            first, second, *_ = *value.split("/"), ""
            vertex, uv = int(first), int(second or 0)
            # A negative index counts back from what has been read so far.
            self._corner_vertices.append(vertex if vertex >= 0 else len(self._vertices) // 6 + vertex + 1)
            self._corner_uvs.append(uv if uv >= 0 else len(self._uvs) // 2 + uv)
        self._counts.append(len(values))
        self._face_materials.append(self._material)

    def finish(self) -> MeshModel:
        table, indices = np.array(self._vertices).reshape(-1, 6), np.array(self._corner_vertices, np.int64)
        if self._strange:
            if not len(table):
                raise MeshError(f"is not a Wavefront OBJ file: it has no vertices, and has {self._strange[0]}.")
            self._model.warn(f"Lines that are not OBJ are left out: {len(self._strange):,}, from {self._strange[0]}.")
        if len(wrong := indices[(indices < 1) | (indices > len(table))]):
            raise damaged(f"a face uses vertex {wrong[0]:,}, and they run from 1 to {len(table):,}")
        if len(indices) and (unused := len(table) - indices.max()) and NO_LINES not in self._model.warnings:
            self._model.warn(f"No face uses its last {unused:,} vertices, so the file may be cut short.")
        require_manageable(len(indices) - 2 * len(self._counts))
        corners = make_piece(table[indices - 1, :3], np.zeros(3)).corners
        triangles, faces = triangulate(corners, np.array(self._counts, np.int64))
        colours = table[indices - 1, 3:] / (255 if table[:, 3:].max(initial=0) > 1.5 else 1)
        owners, uvs = np.array(self._face_materials, np.int64)[faces], self._texture_coordinates()
        for name, index in self._used.items():
            if len(chosen := triangles[owners == index]):
                self._add(name, corners[chosen], colours[chosen], None if uvs is None else uvs[chosen])
        return self._model

    def _texture_coordinates(self) -> Floats | None:
        uvs, indices = np.array(self._uvs).reshape(-1, 2), np.array(self._corner_uvs, np.int64)
        return uvs[indices] if indices.any() and indices.min() >= 0 and indices.max() < len(uvs) else None

    def _add(self, name: str, corners: Floats, colours: Floats, uvs: Floats | None) -> None:
        material = self._materials.get(name, ObjMaterial())
        if name and name not in self._materials and not any("materials" in each for each in self._model.warnings):
            self._model.warn(f"No .mtl file defines some of its materials, such as {shown(name)}, so those are grey.")
        if material.texture and uvs is not None:
            # As in Blender, a texture takes the place of Kd, which exporters often leave grey or black.
            uvs = (uvs * material.scale + material.offset) * (1, -1) + (0, 1)
            self._model.pieces.append(make_piece(corners, np.ones(3), material.texture, uvs))
            return
        if material.texture:
            self._model.warn(NO_UVS)
        self._model.pieces.append(make_piece(corners, np.where(colours < 0, material.colour, to_linear(colours))))
