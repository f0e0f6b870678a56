"""The text of OBJ, MTL, STL and PLY files."""

import codecs

from simgen.formats.companions import shown
from simgen.formats.pieces import MeshError


def decode(content: bytes) -> str:
    """Text with plain line ends. These formats name no encoding, so other bytes are kept as file names keep them."""
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = content.decode("utf-16", "replace") if wide else content.decode("utf-8-sig", "surrogateescape")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def bad_line(number: int, line: str, expected: str) -> MeshError:
    remedy = "Export it with decimal points." if "," in line else "Export or download it again."
    return MeshError(f"is damaged: line {number}, {shown(line.strip())}, should be {expected}. {remedy}")
