"""Reading STL, binary and text."""

import re
from pathlib import Path

import numpy as np

from simgen.core.files.readers import decode
from simgen.formats.mesh_text import bad_line
from simgen.formats.meshes.model import UNPAINTED, MeshModel, MeshPiece, damaged, make_piece, require_manageable
from simgen.formats.textures import to_linear

_HEADER = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("colour", "<u2")])


def read_stl(path: Path) -> MeshModel:
    content = path.read_bytes()
    count = int.from_bytes(content[80:_HEADER], "little")
    spare = len(content) - _HEADER - count * _FACET.itemsize
    # Binary files may begin with "solid" too, so the length decides. Some writers pad the end.
    if 0 <= spare < _FACET.itemsize:
        require_manageable(count)
        return MeshModel("z", "-y", pieces=[_binary(content, count)])
    text = decode(content)
    if re.match(r"\s*solid", text, re.IGNORECASE) and "\0" not in text.rstrip("\0"):
        return MeshModel("z", "-y", pieces=[_text(text.rstrip("\0"))])
    held = max(0, len(content) - _HEADER) // _FACET.itemsize
    raise damaged(f"it is cut short or is not STL, for its header promises {count:,} triangles and it holds {held:,}")


def _binary(content: bytes, count: int) -> MeshPiece:
    facets = np.frombuffer(content, _FACET, count, _HEADER)
    with np.errstate(invalid="ignore"):
        corners = facets["corners"].astype(np.float64)
    channels = to_linear(((facets["colour"][:, None] >> np.array([0, 5, 10])) & 31) / 31)
    flagged = facets["colour"][:, None] >= 1 << 15
    # Two customs put 15-bit colours in the spare bytes, with opposite channel orders and flags.
    if (at := content.find(b"COLOR=", 0, 77)) >= 0:
        overall = to_linear(np.frombuffer(content, np.uint8, 3, at + 6) / 255)
        colours = np.where(flagged, overall, channels) if facets["colour"].any() else overall[None]
    else:
        colours = np.where(flagged, channels[:, ::-1], UNPAINTED)
    return make_piece(corners, colours[:, None])


def _text(text: str) -> MeshPiece:
    points: list[tuple[float, float, float]] = []
    begun, lines = 0, text.lower().rstrip().split("\n")
    if not re.match(r"\s*end\s?solid", lines[-1]):
        raise damaged("it is cut short, for it does not end with `endsolid`")
    for number, line in enumerate(lines, 1):
        word, *values = line.split() or [""]
        if word == "vertex":
            try:
                x, y, z = map(float, values)
            except ValueError:
                raise bad_line(number, line, "a vertex of three numbers") from None
            points.append((x, y, z))
        elif word == "endloop":
            if len(points) - begun != 3:
                raise damaged(f"the facet that ends on line {number} has {len(points) - begun} corners, not 3")
            begun = len(points)
        elif word not in ("", "solid", "facet", "outer", "endfacet", "endsolid", "end", "color"):
            raise bad_line(number, line, "part of a facet")
    if begun != len(points):
        raise damaged("its last facet has no end")
    return make_piece(np.array(points).reshape(-1, 3, 3), UNPAINTED)
