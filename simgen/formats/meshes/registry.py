"""The mesh files that can be read, by suffix, and finding them in a folder."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from simgen.core.errors import InputError
from simgen.formats import blender
from simgen.formats.collada import read_collada
from simgen.formats.gltf import read_gltf
from simgen.formats.meshes.model import NO_LINES, MeshError, MeshModel, MeshPiece, damaged
from simgen.formats.obj import read_obj
from simgen.formats.ply import read_ply
from simgen.formats.stl import read_stl

_FARTHEST = 1e12


def _read_through_blender(path: Path) -> MeshModel:
    with tempfile.TemporaryDirectory(prefix="simgen-") as folder:
        blender.convert_to_glb(path, Path(folder) / "converted.glb")
        return read_gltf(Path(folder) / "converted.glb")


READERS: dict[str, Callable[[Path], MeshModel]] = {
    ".glb": read_gltf,
    ".gltf": read_gltf,
    ".obj": read_obj,
    ".stl": read_stl,
    ".ply": read_ply,
    ".dae": read_collada,
    ".fbx": _read_through_blender,
    ".blend": _read_through_blender,
}
_UNREAD = (".3ds", ".3mf", ".off", ".step", ".stp", ".skp", ".max", ".usd", ".usda", ".usdc", ".usdz", ".wrl")


def find_meshes(folder: Path) -> list[Path]:
    """The meshes in a folder and below it, with those of other formats, which are refused by name."""
    paths = (path for path in folder.rglob("*") if path.suffix.lower() in (*READERS, *_UNREAD) and not path.is_dir())
    found = sorted(path for path in paths if not any(part.startswith(".") for part in path.relative_to(folder).parts))
    if not found:
        raise InputError(f"{folder} holds no mesh files. They end in {', '.join(READERS)}.")
    return found


def read_mesh(path: Path) -> MeshModel:
    """The triangles of a mesh file that have an area. Raises `MeshError` if there are none, or for a bad file."""
    if not path.is_file():
        raise InputError(f"There is no file {path}. Give a mesh file, or a folder of them.")
    if path.suffix.lower() not in READERS:
        raise MeshError(f"is not of a format that is read ({', '.join(READERS)}). Export it as GLB.")
    try:
        with path.open("rb") as file:
            start = file.read(64)
        if not start:
            raise MeshError("is empty. Export or download it again.")
        if start.startswith(b"version https://git-lfs"):
            raise MeshError("is a Git LFS pointer, not the mesh itself. Run `git lfs pull`.")
        # The readers look for NaN and infinity in their results.
        with np.errstate(all="ignore"):
            model = READERS[path.suffix.lower()](path)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or path}: {error.strerror}.") from None
    if any(np.abs(piece.corners).max(initial=0) > _FARTHEST for piece in model.pieces):
        raise damaged(f"some coordinates are over {_FARTHEST:g}")
    model.pieces = [kept for piece in model.pieces if len((kept := _with_area(piece)).corners)]
    if not model.pieces:
        held = "only points and lines" if NO_LINES in model.warnings else "no triangles"
        raise MeshError(f"has no surface: it shows {held}. Export a mesh with faces.")
    return model


def _with_area(piece: MeshPiece) -> MeshPiece:
    a, b, c = piece.corners.transpose(1, 0, 2)
    return piece.only(np.asarray(np.cross(b - a, c - a).any(axis=1)))
