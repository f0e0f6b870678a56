"""The mesh formats by suffix, and the checks that apply to all of them."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from simgen.core.errors import InputError
from simgen.formats import blender
from simgen.formats.meshes.collada import read_collada
from simgen.formats.meshes.gltf import read_gltf
from simgen.formats.meshes.model import LINES_WARNING, MeshError, MeshModel, damage_error
from simgen.formats.meshes.obj import read_obj
from simgen.formats.meshes.ply import read_ply
from simgen.formats.meshes.stl import read_stl
from simgen.world.surfaces import face_normals

_MAX_COORDINATE = 1e12


def _read_with_blender(path: Path) -> MeshModel:
    with tempfile.TemporaryDirectory(prefix="simgen-") as folder:
        converted = Path(folder) / "converted.glb"
        blender.convert_to_glb(path, converted)
        return read_gltf(converted)


READERS: dict[str, Callable[[Path], MeshModel]] = {
    ".glb": read_gltf,
    ".gltf": read_gltf,
    ".obj": read_obj,
    ".stl": read_stl,
    ".ply": read_ply,
    ".dae": read_collada,
    ".fbx": _read_with_blender,
    ".blend": _read_with_blender,
}
_UNSUPPORTED = (".3ds", ".3mf", ".off", ".step", ".stp", ".skp", ".max", ".usd", ".usda", ".usdc", ".usdz", ".wrl")


def find_meshes(folder: Path) -> list[Path]:
    """Return the mesh files in a folder and below it. Unsupported formats are included, so that they are reported."""
    found = []
    for path in sorted(folder.rglob("*")):
        is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.suffix.lower() in (*READERS, *_UNSUPPORTED) and not is_hidden and not path.is_dir():
            found.append(path)
    if not found:
        raise InputError(f"{folder} holds no mesh files. They end in {', '.join(READERS)}.")
    return found


def read_mesh(path: Path) -> MeshModel:
    """Read a mesh file, dropping degenerate triangles. Raises `MeshError` for a bad file or one with no surface."""
    if not path.is_file():
        raise InputError(f"There is no file {path}. Give a mesh file, or a folder of them.")
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        raise MeshError(f"is not of a format that is read ({', '.join(READERS)}). Export it as GLB.")
    try:
        _check_has_content(path)
        # The readers look for NaN and infinity in their results.
        with np.errstate(all="ignore"):
            model = reader(path)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or path}: {error.strerror}.") from None
    if any(np.abs(piece.corners).max(initial=0) > _MAX_COORDINATE for piece in model.pieces):
        raise damage_error(f"some coordinates are over {_MAX_COORDINATE:g}")
    pieces = [piece.select(np.asarray(face_normals(piece.corners).any(axis=1))) for piece in model.pieces]
    model.pieces = [piece for piece in pieces if len(piece.corners)]
    if not model.pieces:
        contents = "only points and lines" if LINES_WARNING in model.warnings else "no triangles"
        raise MeshError(f"has no surface: it shows {contents}. Export a mesh with faces.")
    return model


def _check_has_content(path: Path) -> None:
    with path.open("rb") as file:
        start = file.read(64)
    if not start:
        raise MeshError("is empty. Export or download it again.")
    if start.startswith(b"version https://git-lfs"):
        raise MeshError("is a Git LFS pointer, not the mesh itself. Run `git lfs pull`.")
