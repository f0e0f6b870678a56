"""The error for a bad line of an OBJ, MTL, STL or PLY file."""

from simgen.formats.companions import shown
from simgen.formats.meshes.model import MeshError


def bad_line(number: int, line: str, expected: str) -> MeshError:
    remedy = "Export it with decimal points." if "," in line else "Export or download it again."
    return MeshError(f"is damaged: line {number}, {shown(line.strip())}, should be {expected}. {remedy}")
