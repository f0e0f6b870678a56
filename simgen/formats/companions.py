"""Finding the files that a mesh names: buffers, materials and textures. Only local files are ever opened."""

import re
import unicodedata
from pathlib import Path, PurePosixPath

from simgen.core.errors import printable
from simgen.core.kernel import Bytes
from simgen.formats.meshes.model import MeshModel
from simgen.formats.textures import decode_picture


def is_address(name: str) -> bool:
    """Whether a name is a URL or a network share. One letter before a colon is a Windows drive."""
    return re.match(r"[a-zA-Z][a-zA-Z0-9+.-]+:|[/\\]{2}", name) is not None


def find_companion(folder: Path, name: str, exactly: bool = False) -> Path | None:
    """The file that a mesh in `folder` means by `name`. Unless it must be `exactly` there, it may lie beside the mesh.

    Meshes often come from Windows, with backslashes, any case, and paths on their author's disk.
    """
    path = PurePosixPath(re.sub(r"^[a-zA-Z]:", "/", name.replace("\\", "/")))
    tries: list[tuple[str, ...]] = [] if exactly else [(path.name,), ("textures", path.name)]
    if not path.is_absolute() and not is_address(name):
        tries.insert(0, path.parts)
    return next((found for parts in tries if (found := _follow(folder, parts))), None)


def _follow(path: Path, parts: tuple[str, ...]) -> Path | None:
    try:
        for part in parts:
            if not (path / part).exists():
                part = min(
                    (each.name for each in path.iterdir() if plain_name(each.name) == plain_name(part)), default=part
                )
            path /= part
        return path if path.is_file() else None
    except (OSError, ValueError):
        return None


def plain_name(name: str) -> str:
    """macOS may store an accent apart from its letter."""
    return unicodedata.normalize("NFC", name).lower()


def shown(name: object) -> str:
    """Text from a file, fit for a message."""
    return repr(printable(str(name))[:100])


def read_picture(folder: Path, name: str, model: MeshModel) -> Bytes | None:
    """The pixels of a texture file. Without them the shape is still right, so this only warns."""
    if (path := find_companion(folder, name)) is None:
        cause = "is a network address, which is never fetched" if is_address(name) else "is missing"
        model.warn(f"The texture {shown(name)} {cause}, so its colours are left out. Put it beside the mesh.")
        return None
    if (pixels := decode_picture(path.read_bytes())) is None:
        model.warn(f"The texture {shown(name)} cannot be read, so its colours are left out. Save it as PNG or JPEG.")
    return pixels
