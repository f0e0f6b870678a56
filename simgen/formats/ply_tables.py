"""The tables of a PLY file, text or binary."""

import codecs
import re
import struct
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simgen.core.files.readers import decode
from simgen.core.kernel import Ints
from simgen.formats.companions import shown
from simgen.formats.mesh_text import bad_line
from simgen.formats.meshes.model import MeshError, damaged

_NAMES = "char int8 uchar uint8 short int16 ushort uint16 int int32 uint uint32 float float32 double float64"
_CODES = dict(zip(_NAMES.split(), "bbBBhhHHiiIIffdd", strict=True))
_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}


class Column(NamedTuple):
    """A property of every row, with its `struct` type. For a list, `counts` says how many values each row has."""

    code: str
    values: NDArray[Any]
    counts: Ints


class _Property(NamedTuple):
    name: str
    code: str
    count_code: str = ""


@dataclass
class _Element:
    name: str
    rows: int
    properties: list[_Property] = field(default_factory=list)


def read_tables(content: bytes) -> tuple[dict[str, dict[str, Column]], list[str]]:
    """The columns of each element, by name, and the header's comments."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = decode(content).encode(errors="replace")
    if not (first := re.match(rb"(?:\xef\xbb\xbf)?\s*ply[ \t]*(\r\n|\r|\n)", content, re.IGNORECASE)):
        raise MeshError("is not a PLY file, for it does not begin with `ply`. Export it again.")
    # The data may begin with the byte of a line end, so only the header's own kind is taken.
    if not (end := re.search(rb"[\r\n]\s*end_header[ \t]*(?:%b|\r?\n)" % first[1], content)):
        raise damaged("it is cut short, for its header has no end")
    order, elements, comments = _header(decode(content[: end.start()]))
    body, tables, at = content[end.end() :], {}, 0
    if not order:
        # Text becomes binary in which everything is a double, so that one reader serves both.
        try:
            body = np.array(decode(body).split(), "<f8").tobytes()
        except ValueError as error:
            raise damaged(f"it has {shown(str(error).rpartition(': ')[2].strip(chr(39)))} for a number") from None
    for element in elements:
        try:
            tables[element.name], at = _table(body, at, element, order)
        except (struct.error, ValueError, OverflowError):
            raise damaged(f"it is cut short, within its {element.rows:,} rows of {shown(element.name)}") from None
    if len(body) - at > (8 if order else 0):
        raise damaged("it holds more data than its header says")
    return tables, comments


def _header(text: str) -> tuple[str, list[_Element], list[str]]:
    order, comments = "", []
    elements: list[_Element] = []
    for number, line in enumerate(text.split("\n"), 1):
        match line.split():
            case ["format", name, _] if name in _ORDERS:
                order = _ORDERS[name]
            case ["element", name, rows] if rows.isdecimal():
                elements.append(_Element(name, int(rows)))
            case ["property", "list", count, kind, name] if elements and {count, kind} <= set(_CODES):
                elements[-1].properties.append(_Property(name, _CODES[kind], _CODES[count]))
            case ["property", kind, name] if elements and kind in _CODES:
                elements[-1].properties.append(_Property(name, _CODES[kind]))
            case ["format" | "element" | "property", *_]:
                raise bad_line(number, line, "a line of a PLY header")
            case ["comment", *words]:
                comments.append(" ".join(words))
    return order, [element for element in elements if element.rows and element.properties], comments


def _table(body: bytes, at: int, element: _Element, order: str) -> tuple[dict[str, Column], int]:
    def stored(code: str) -> str:
        return order + code if order else "<d"

    def row(at: int) -> tuple[list[tuple[float, ...]], int]:
        found = []
        for each in element.properties:
            count = 1
            if each.count_code:
                count = int(struct.unpack_from(stored(each.count_code), body, at)[0])
                at += struct.calcsize(stored(each.count_code))
            layout = str(count).join(stored(each.code))
            found.append(struct.unpack_from(layout, body, at))
            at += struct.calcsize(layout)
        return found, at

    # Most files have rows that are all like the first, and those are read in one go.
    lengths = [len(values) for values in row(at)[0]]
    fields: list[Any] = []
    for n, each in enumerate(element.properties):
        fields += [(f"count{n}", stored(each.count_code))] if each.count_code else []
        fields.append((f"values{n}", stored(each.code), (lengths[n],)))
    kind, properties = np.dtype(fields), list(enumerate(element.properties))
    if (end := at + kind.itemsize * element.rows) <= len(body):
        table = np.frombuffer(body, kind, element.rows, at)
        if all((table[f"count{n}"] == lengths[n]).all() for n, each in properties if each.count_code):
            counts = [np.broadcast_to(length, element.rows) for length in lengths]
            return {each.name: Column(each.code, table[f"values{n}"].ravel(), counts[n]) for n, each in properties}, end
    rows = []
    for _ in range(element.rows):
        values, at = row(at)
        rows.append(values)
    return {
        each.name: Column(each.code, np.array([v for cell in cells for v in cell]), np.array(list(map(len, cells))))
        for each, cells in zip(element.properties, zip(*rows, strict=True), strict=True)
    }, at
