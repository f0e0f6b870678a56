"""Reading STL, binary and text.

trimesh mistakes a binary file of the wrong length for text, and reads what it can of a text file that is truncated or
damaged. So the length and the lines are checked first.
"""

import io
import re
from pathlib import Path

import numpy as np

from simgen.core.files.readers import decode
from simgen.core.kernel import Floats
from simgen.formats.meshes.model import (
    DEFAULT_COLOUR,
    NUMBER_PATTERN,
    MeshModel,
    MeshPiece,
    check_triangle_count,
    damage_error,
    line_error,
    make_piece,
)
from simgen.formats.textures import to_linear

# In bytes. The title is followed by the number of facets.
_TITLE_SIZE = 80
_HEADER_SIZE = 84
_FACET_SIZE = 50

_KEYWORD = r"(?:solid|facet|outer|endloop|endfacet|endsolid|end|color)(?: |$)"
_BAD_LINE = re.compile(rf"^(?!{_KEYWORD}|vertex(?: {NUMBER_PATTERN}){{3}}$).+", re.MULTILINE)


def read_stl(path: Path) -> MeshModel:
    """Read an STL file."""
    content = path.read_bytes()
    count = int.from_bytes(content[_TITLE_SIZE:_HEADER_SIZE], "little")
    size = _HEADER_SIZE + count * _FACET_SIZE
    # Binary files may begin with "solid" too, so the length decides. Some writers pad the end.
    if size <= len(content) < size + _FACET_SIZE:
        check_triangle_count(count)
        return MeshModel(up="z", front="-y", pieces=_read_binary(content[:size]))
    text = decode(content).rstrip("\0")
    if re.match(r"\s*solid", text, re.IGNORECASE) and "\0" not in text:
        return MeshModel(up="z", front="-y", pieces=_read_text(text))
    held = max(0, len(content) - _HEADER_SIZE) // _FACET_SIZE
    raise damage_error(
        f"it is cut short or is not STL, for its header promises {count:,} triangles and it holds {held:,}"
    )


def _read_binary(content: bytes) -> list[MeshPiece]:
    from trimesh.exchange.stl import load_stl_binary

    mesh = load_stl_binary(io.BytesIO(content))
    if "vertices" not in mesh:
        return []
    colours = _facet_colours(content[:_TITLE_SIZE], mesh["face_attributes"]["stl"])
    return [make_piece(mesh["vertices"].astype(np.float64).reshape(-1, 3, 3), colours[:, None])]


def _facet_colours(title: bytes, attributes: np.ndarray) -> Floats:
    """Decode the 15-bit colours in the facets' spare bytes. Two conventions have opposite channel orders and flags."""
    channels = to_linear(((attributes[:, None] >> np.array([0, 5, 10])) & 31) / 31)
    has_flag = attributes[:, None] >= 1 << 15
    position = title.find(b"COLOR=", 0, _TITLE_SIZE - 3)
    if position < 0:
        return np.where(has_flag, channels[:, ::-1], DEFAULT_COLOUR)
    overall = to_linear(np.frombuffer(title, np.uint8, count=3, offset=position + len("COLOR=")) / 255)
    return np.where(has_flag, overall, channels) if attributes.any() else overall[None]


def _read_text(text: str) -> list[MeshPiece]:
    from trimesh.exchange.stl import load_stl_ascii

    lines = [" ".join(line.split()) for line in text.lower().rstrip().split("\n")]
    _check_lines(lines)
    # trimesh would also find its keywords in the name of a solid, so it gets only the vertices.
    vertex_lines = [line for line in lines if line.startswith("vertex")]
    if not vertex_lines:
        return []
    mesh = load_stl_ascii(io.StringIO("\n".join(["solid", *vertex_lines, "endsolid"])))
    return [make_piece(mesh["vertices"].reshape(-1, 3, 3), DEFAULT_COLOUR)]


def _check_lines(lines: list[str]) -> None:
    if not re.match(r"end ?solid", lines[-1]):
        raise damage_error("it is cut short, for it does not end with `endsolid`")
    text = "\n".join(lines)
    if bad := _BAD_LINE.search(text):
        expected = "a vertex of three numbers" if bad[0].split()[0] == "vertex" else "part of a facet"
        raise line_error(text.count("\n", 0, bad.start()) + 1, bad[0], expected)
    *facets, rest = text.split("\nendloop")
    number = 1
    for facet in facets:
        number += facet.count("\n") + 1
        if (corners := facet.count("\nvertex")) != 3:
            raise damage_error(f"the facet that ends on line {number} has {corners} corners, not 3")
    if "\nvertex" in rest:
        raise damage_error("its last facet has no end")
