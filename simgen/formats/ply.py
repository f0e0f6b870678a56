"""Reading PLY meshes."""

from pathlib import Path

import numpy as np

from simgen.core.files.readers import read_bytes
from simgen.core.kernel import Floats
from simgen.formats.companions import read_picture
from simgen.formats.meshes.model import (
    NO_LINES,
    NO_UVS,
    UNPAINTED,
    MeshError,
    MeshModel,
    damaged,
    make_piece,
    require_manageable,
)
from simgen.formats.ply_tables import Column, read_tables
from simgen.formats.polygons import triangulate
from simgen.formats.textures import Texture, to_linear

_COLOURS = (("red", "green", "blue"), ("diffuse_red", "diffuse_green", "diffuse_blue"), ("r", "g", "b"))
_UVS = (("s", "t"), ("u", "v"), ("texture_u", "texture_v"))


def read_ply(path: Path) -> MeshModel:
    tables, comments = read_tables(path.read_bytes())
    vertex, face, model = tables.get("vertex", {}), tables.get("face", {}), MeshModel("z", "-y")
    if "tristrips" in tables:
        raise MeshError("has triangle strips, which are not read. Save it again with faces, as MeshLab does.")
    if (points := _columns(vertex, ("x", "y", "z"))) is None:
        raise damaged("it has no vertices with x, y and z")
    if (loops := face.get("vertex_indices") or face.get("vertex_index")) is None:
        if face:
            raise damaged("its faces have no `vertex_indices`")
        raise MeshError("is a point cloud, with no faces. Build a surface from it first, in MeshLab or Open3D.")
    if not ((loops.values >= 0) & (loops.values < len(points)) & (np.floor(loops.values) == loops.values)).all():
        raise damaged(f"a face uses a vertex that is not among its {len(points):,}")
    indices = loops.values.astype(np.int64)
    require_manageable(len(indices) - 2 * len(loops.counts))
    corners = make_piece(points[indices], np.zeros(3)).corners
    triangles, faces = triangulate(corners, loops.counts)
    if "edge" in tables or (loops.counts < 3).any():
        model.warn(NO_LINES)

    tints = UNPAINTED
    if (colours := _colours(face)) is not None:
        tints = colours[faces, None]
    elif (colours := _colours(vertex)) is not None:
        tints = colours[indices[triangles]]
    pictures = [comment[12:] for comment in comments if comment.lower().startswith("texturefile ")]
    uvs = _columns(vertex, *_UVS)
    uvs = None if uvs is None else uvs[indices]
    if "texcoord" in face and len(face["texcoord"].values) == 2 * len(indices):
        uvs = face["texcoord"].values.reshape(-1, 2).astype(np.float64)
    tints = np.broadcast_to(tints, (*triangles.shape, 3))
    left = np.ones(len(triangles), bool)
    numbers = face["texnumber"].values[faces] if "texnumber" in face else np.zeros(len(faces))
    if pictures and uvs is None:
        model.warn(NO_UVS)
    for number, name in enumerate(pictures):
        if uvs is not None and (pixels := read_picture(path.parent, name, model)) is not None:
            chosen = triangles[numbers == number]
            model.pieces.append(
                make_piece(corners[chosen], np.ones(3), Texture(pixels), uvs[chosen] * (1, -1) + (0, 1))
            )
            left &= numbers != number
    model.pieces.append(make_piece(corners[triangles[left]], tints[left]))
    return model


def read_ply_points(path: Path) -> tuple[Floats, Floats | None]:
    """The vertices alone, and their linear colours if they have any."""
    vertex = read_tables(read_bytes(path))[0].get("vertex", {})
    if (points := _columns(vertex, ("x", "y", "z"))) is None:
        raise damaged("it has no vertices with x, y and z")
    return points, _colours(vertex)


def _columns(table: dict[str, Column], *choices: tuple[str, ...]) -> Floats | None:
    """The first set of columns that a table has, side by side."""
    for names in choices:
        if all(name in table and (table[name].counts == 1).all() for name in names):
            return np.column_stack([table[name].values for name in names]).astype(np.float64)
    return None


def _colours(table: dict[str, Column]) -> Floats | None:
    for names in _COLOURS:
        if (levels := _columns(table, names)) is not None:
            code = table[names[0]].code
            full = 65535 if levels.max() > 255 else 1 if code in "fd" and levels.max() <= 1 else 255
            return to_linear(levels / full)
    return None
