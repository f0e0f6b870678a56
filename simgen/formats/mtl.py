"""Reading the materials of an OBJ file."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from simgen.core.files.readers import decode
from simgen.core.kernel import Floats
from simgen.formats.companions import find_companion, read_picture, shown
from simgen.formats.meshes.model import UNPAINTED, MeshModel
from simgen.formats.textures import Texture

_OPTION = re.compile(r"-(\w+)((?:\s+(?:[-+]?[\d.]+(?:e[-+]?\d+)?|on|off|[rgbmlz]|sphere)(?=\s))+)\s+")


@dataclass
class ObjMaterial:
    """A linear `colour`, or a `texture` whose coordinates are first multiplied by `scale` and moved by `offset`."""

    colour: Floats = field(default_factory=UNPAINTED.copy)
    texture: Texture | None = None
    scale: Floats = field(default_factory=lambda: np.ones(2))
    offset: Floats = field(default_factory=lambda: np.zeros(2))


def read_materials(obj: Path, names: str, model: MeshModel) -> dict[str, ObjMaterial]:
    """The materials of an `mtllib` line, which holds one file name with spaces or several without."""
    found = [find_companion(obj.parent, names.strip('"'))]
    if found == [None]:
        found = [find_companion(obj.parent, name) for name in names.split()]
    if not any(found):
        # Both files were renamed, and the line within was not.
        found = [find_companion(obj.parent, f"{obj.stem}.mtl")]
    if None in found:
        model.warn(
            f"The materials {shown(names)} are missing, so their colours are left out. Put them beside the mesh."
        )
    return {name: material for path in found if path for name, material in _read(path, model).items()}


def _read(path: Path, model: MeshModel) -> dict[str, ObjMaterial]:
    materials: dict[str, ObjMaterial] = {}
    current = ObjMaterial()
    for number, line in enumerate(decode(path.read_bytes()).split("\n"), 1):
        word, rest = [*line.strip().split(None, 1), "", ""][:2]
        try:
            match word.lower():
                case "newmtl":
                    current = materials[" ".join(rest.split())] = ObjMaterial()
                case "kd":
                    current.colour = np.broadcast_to(np.array(rest.partition("#")[0].split()[:3], np.float64), 3)
                case "map_kd":
                    _set_texture(current, rest, path.parent, model)
        except ValueError:
            model.warn(f"Line {number} of {path.name}, {shown(line)}, cannot be read, so its colour is left out.")
    return materials


def _set_texture(material: ObjMaterial, rest: str, folder: Path, model: MeshModel) -> None:
    options = {}
    while option := _OPTION.match(rest):
        options[option[1]], rest = option[2].split(), rest[option.end() :]
    material.scale = np.array([*options.get("s", ()), 1, 1][:2], np.float64)
    material.offset = np.array([*options.get("o", ()), 0, 0][:2], np.float64)
    if (pixels := read_picture(folder, rest.strip('"'), model)) is not None:
        clamped = options.get("clamp") == ["on"]
        material.texture = Texture(pixels, ("clamp", "clamp")) if clamped else Texture(pixels)
