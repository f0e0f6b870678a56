"""Reading PLY meshes and point clouds.

trimesh decodes the elements of a file whose rows are all alike, from a normalised header. It refuses or misreads
binary lists of different lengths, and text that is cut short or is not one row to a line. Those files are read row by
row, which also finds what is wrong with a damaged one.
"""

import codecs
import io
import re
import struct
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simgen.core.files.readers import decode, read_bytes
from simgen.core.kernel import Floats, Ints
from simgen.formats.companions import quote
from simgen.formats.meshes.model import (
    DEFAULT_COLOUR,
    LINES_WARNING,
    UVS_WARNING,
    MeshError,
    MeshModel,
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

_TYPE_NAMES = "char int8 uchar uint8 short int16 ushort uint16 int int32 uint uint32 float float32 double float64"
_STRUCT_CODES = dict(zip(_TYPE_NAMES.split(), "bbBBhhHHiiIIffdd", strict=True))
_FORMATS = ("ascii", "binary_little_endian", "binary_big_endian")
_MAX_PADDING = 8
"""The bytes that some writers leave after the last binary row."""
_COLOUR_NAMES = (("red", "green", "blue"), ("diffuse_red", "diffuse_green", "diffuse_blue"), ("r", "g", "b"))
_UV_NAMES = (("s", "t"), ("u", "v"), ("texture_u", "texture_v"))


class _Column(NamedTuple):
    """One property of all rows: its PLY `type`, its flattened `values`, and the number of values in each row."""

    type: str
    values: NDArray[Any]
    counts: Ints


class _Property(NamedTuple):
    """A `property` line of the header. Only a list has a `count_type`."""

    name: str
    type: str
    count_type: str | None = None


@dataclass
class _Element:
    """An `element` line of the header, with its properties."""

    name: str
    rows: int
    properties: list[_Property] = field(default_factory=list)


@dataclass
class _Header:
    """The header of a file."""

    format: str = "ascii"
    elements: list[_Element] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)


_Table = dict[str, _Column]


def read_ply(path: Path) -> MeshModel:
    """Read a PLY file that has faces."""
    header, tables = _read_tables(path.read_bytes())
    if "tristrips" in tables:
        raise MeshError("has triangle strips, which are not read. Save it again with faces, as MeshLab does.")
    vertex = tables.get("vertex", {})
    face = tables.get("face", {})
    positions = _positions(vertex)
    indices, counts = _polygons(face, len(positions))
    points = positions[indices]
    check_finite(points)
    triangles, polygons = triangulate(points, counts)
    model = MeshModel(up="z", front="-y")
    if "edge" in tables or (counts < 3).any():
        model.warn(LINES_WARNING)

    colours = DEFAULT_COLOUR
    if (face_colours := _colours(face)) is not None:
        colours = face_colours[polygons, None]
    elif (vertex_colours := _colours(vertex)) is not None:
        colours = vertex_colours[indices[triangles]]
    colours = np.broadcast_to(colours, (*triangles.shape, 3))

    texture_names = [each.partition(" ")[2] for each in header.comments if each.lower().startswith("texturefile ")]
    texture_numbers = face["texnumber"].values[polygons] if "texnumber" in face else np.zeros(len(polygons))
    uvs = _corner_uvs(vertex, face, indices)
    is_plain = np.ones(len(triangles), bool)
    for number, name in enumerate(texture_names):
        if uvs is None:
            model.warn(UVS_WARNING)
        elif (pixels := read_texture_file(path.parent, name, model)) is not None:
            textured = triangles[texture_numbers == number]
            model.pieces.append(make_piece(points[textured], np.ones(3), ImageTexture(pixels), flip_v(uvs[textured])))
            is_plain &= texture_numbers != number
    model.pieces.append(make_piece(points[triangles[is_plain]], colours[is_plain]))
    return model


def read_ply_points(path: Path) -> tuple[Floats, Floats | None]:
    """Return the vertices of a PLY file, and their linear RGB colours if they have any."""
    _, tables = _read_tables(read_bytes(path))
    vertex = tables.get("vertex", {})
    return _positions(vertex), _colours(vertex)


def _positions(vertex: _Table) -> Floats:
    positions = _stack_columns(vertex, ("x", "y", "z"))
    if positions is None:
        raise damage_error("it has no vertices with x, y and z")
    return positions


def _polygons(face: _Table, vertex_count: int) -> tuple[Ints, Ints]:
    """Return the concatenated vertex indices of all faces, and the number in each face."""
    if not face:
        raise MeshError("is a point cloud, with no faces. Build a surface from it first, in MeshLab or Open3D.")
    column = face.get("vertex_indices") or face.get("vertex_index")
    if column is None:
        raise damage_error("its faces have no `vertex_indices`")
    indices = column.values
    if not ((indices >= 0) & (indices < vertex_count) & (np.floor(indices) == indices)).all():
        raise damage_error(f"a face uses a vertex that is not among its {vertex_count:,}")
    check_triangle_count(len(indices) - 2 * len(column.counts))
    return indices.astype(np.int64), column.counts


def _corner_uvs(vertex: _Table, face: _Table, indices: Ints) -> Floats | None:
    if "texcoord" in face and len(face["texcoord"].values) == 2 * len(indices):
        return face["texcoord"].values.reshape(-1, 2).astype(np.float64)
    for names in _UV_NAMES:
        if (uvs := _stack_columns(vertex, names)) is not None:
            return uvs[indices]
    return None


def _colours(table: _Table) -> Floats | None:
    for names in _COLOUR_NAMES:
        levels = _stack_columns(table, names)
        if levels is None:
            continue
        if levels.max() > 255:
            return to_linear(levels / 65535)
        is_unit_range = _STRUCT_CODES[table[names[0]].type] in "fd" and levels.max() <= 1
        return to_linear(levels if is_unit_range else levels / 255)
    return None


def _stack_columns(table: _Table, names: tuple[str, ...]) -> Floats | None:
    """Return some scalar properties side by side, or None if one is missing."""
    if not all(name in table and (table[name].counts == 1).all() for name in names):
        return None
    return np.column_stack([table[name].values for name in names]).astype(np.float64)


def _read_tables(content: bytes) -> tuple[_Header, dict[str, _Table]]:
    """Return the header, and the columns of each element by name."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = decode(content).encode(errors="replace")
    start = re.match(rb"(?:\xef\xbb\xbf)?\s*ply[ \t]*(\r\n|\r|\n)", content, re.IGNORECASE)
    if not start:
        raise MeshError("is not a PLY file, for it does not begin with `ply`. Export it again.")
    # Binary data may begin with a newline byte, so try the header's own line ending first, and consume only one.
    end = re.search(rb"[\r\n]\s*end_header[ \t]*(?:%b|\r?\n)" % start[1], content)
    if not end:
        raise damage_error("it is cut short, for its header has no end")
    header = _parse_header(decode(content[: end.start()]))
    body = content[end.end() :]
    # trimesh parses text a line at a time, which is several times slower for a large point cloud.
    is_text_cloud = header.format == "ascii" and all(element.name == "vertex" for element in header.elements)
    tables = None if is_text_cloud else _load_uniform(header, body)
    return header, _read_row_by_row(header, body) if tables is None else tables


def _parse_header(text: str) -> _Header:
    header = _Header()
    for number, line in enumerate(text.split("\n"), 1):
        match line.split():
            case ["format", name, _] if name in _FORMATS:
                header.format = name
            case ["element", name, rows] if rows.isdecimal():
                header.elements.append(_Element(name, int(rows)))
            case ["property", "list", count, kind, name] if header.elements and {count, kind} <= set(_STRUCT_CODES):
                header.elements[-1].properties.append(_Property(name, kind, count))
            case ["property", kind, name] if header.elements and kind in _STRUCT_CODES:
                header.elements[-1].properties.append(_Property(name, kind))
            case ["format" | "element" | "property", *_]:
                raise line_error(number, line, "a line of a PLY header")
            case ["comment", *words]:
                header.comments.append(" ".join(words))
    header.elements = [element for element in header.elements if element.rows and element.properties]
    return header


def _normalized_header(header: _Header) -> bytes:
    """Return a header with numbers for names, so that trimesh decodes the elements and does not interpret them."""
    lines = ["ply", f"format {header.format} 1.0"]
    for number, element in enumerate(header.elements):
        lines.append(f"element {number} {element.rows}")
        for index, each in enumerate(element.properties):
            # Read text as doubles, whatever type is declared, so that no digits are lost.
            kind = "double" if header.format == "ascii" else each.type
            prefix = f"list {each.count_type} " if each.count_type else ""
            lines.append(f"property {prefix}{kind} {index}")
    return "\n".join([*lines, "end_header\n"]).encode()


def _load_uniform(header: _Header, body: bytes) -> dict[str, _Table] | None:
    """Decode the body with trimesh. Returns None unless it is complete and the rows of each element are alike."""
    from trimesh.exchange.ply import load_ply

    tables: dict[str, _Table] = {}
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            loaded = load_ply(io.BytesIO(_normalized_header(header) + body), skip_materials=True)
        for element, raw in zip(header.elements, loaded["metadata"]["_ply_raw"].values(), strict=True):
            tables[element.name] = {}
            for index, each in enumerate(element.properties):
                rows = _uniform_rows(raw["data"][str(index)], element.rows)
                counts = np.broadcast_to(rows.shape[1], element.rows)
                tables[element.name][each.name] = _Column(each.type, rows.ravel(), counts)
        if header.format == "ascii" and not _matches_text(header, tables, body.split()):
            return None
    except Exception:
        # trimesh raises errors of many kinds, and reading row by row gives the cause.
        return None
    return tables


def _matches_text(header: _Header, tables: dict[str, _Table], words: list[bytes]) -> bool:
    """Whether the tables account for every word of a text body, and each list has the length that it states."""
    start = 0
    for element in header.elements:
        lengths = [int(tables[element.name][each.name].counts[0]) for each in element.properties]
        row_size = sum(lengths) + sum(each.count_type is not None for each in element.properties)
        end = start + row_size * element.rows
        for each, length in zip(element.properties, lengths, strict=True):
            if each.count_type:
                if set(words[start:end:row_size]) != {b"%d" % length}:
                    return False
                start += 1
            start += length
        start = end
    return start == len(words)


def _uniform_rows(cells: NDArray[Any], row_count: int) -> NDArray[Any]:
    """Return trimesh's cells of one property as (rows, values). Raises `ValueError` if rows differ or are missing."""
    # trimesh takes each binary list to be as long as the first. Its fields are the length and the values.
    if cells.dtype.names and (cells["f0"] == cells["f0"][0]).all():
        cells = cells["f1"]
    if cells.dtype.kind not in "iuf" or len(cells) != row_count:
        raise ValueError("The rows are not alike.")
    return cells.reshape(row_count, -1)


def _read_row_by_row(header: _Header, body: bytes) -> dict[str, _Table]:
    layouts = {name: (">" if "big" in header.format else "<") + code for name, code in _STRUCT_CODES.items()}
    padding = _MAX_PADDING
    if header.format == "ascii":
        # Text becomes binary in which everything is a double, so that one loop reads both.
        body = _parse_numbers(decode(body)).tobytes()
        layouts = dict.fromkeys(layouts, "<d")
        padding = 0
    tables = {}
    stream = io.BytesIO(body)
    for element in header.elements:
        try:
            tables[element.name] = _read_element(stream, element, layouts)
        except (struct.error, ValueError, OverflowError):
            raise damage_error(f"it is cut short, within its {element.rows:,} rows of {quote(element.name)}") from None
    if len(stream.read()) > padding:
        raise damage_error("it holds more data than its header says")
    return tables


def _parse_numbers(text: str) -> Floats:
    try:
        return np.array(text.split(), "<f8")
    except ValueError as error:
        word = str(error).rpartition(": ")[2].strip("'")
        raise damage_error(f"it has {quote(word)} for a number") from None


def _read_element(stream: io.BytesIO, element: _Element, layouts: dict[str, str]) -> _Table:
    """Read the rows of one element. `layouts` has the byte order and the `struct` code of each PLY type."""

    def read(kind: str, count: int) -> tuple[float, ...]:
        layout = f"{layouts[kind][0]}{count}{layouts[kind][1]}"
        return struct.unpack(layout, stream.read(struct.calcsize(layout)))

    if not any(each.count_type for each in element.properties):
        row_type = np.dtype([("", layouts[each.type]) for each in element.properties])
        rows = np.frombuffer(stream.read(element.rows * row_type.itemsize), row_type, element.rows)
        ones = np.broadcast_to(1, element.rows)
        return {each.name: _Column(each.type, rows[f"f{index}"], ones) for index, each in enumerate(element.properties)}
    values: list[list[float]] = [[] for _ in element.properties]
    counts: list[list[int]] = [[] for _ in element.properties]
    for _ in range(element.rows):
        for index, each in enumerate(element.properties):
            count = int(read(each.count_type, 1)[0]) if each.count_type else 1
            values[index] += read(each.type, count)
            counts[index].append(count)
    return {
        each.name: _Column(each.type, np.array(values[index]), np.array(counts[index]))
        for index, each in enumerate(element.properties)
    }
