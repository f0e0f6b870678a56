"""Triangle meshes: the look of an asset that came from a file. Its solid is still its convex parts."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from simgen.errors import InputError


class MeshLod(NamedTuple):
    """A level of detail: `vertices` (N, 3) in metres, counter-clockwise `faces` (M, 3) and their RGB `colours`."""

    vertices: NDArray[np.float32]
    faces: NDArray[np.int32]
    colours: NDArray[np.uint8]


@dataclass(frozen=True)
class AssetMesh:
    """`MeshLod`s from the finest to the coarsest, in their asset's frame, under the address of their content."""

    id: str
    levels: tuple[Any, ...] = field(compare=False, repr=False)


def make_mesh(levels: Sequence[MeshLod]) -> AssetMesh:
    kinds = (np.float32, np.int32, np.uint8)
    tidy = tuple(MeshLod._make(map(np.ascontiguousarray, level, kinds)) for level in levels)
    content = b"".join(len(array).to_bytes(8, "big") + array.tobytes() for level in tidy for array in level)
    return AssetMesh(hashlib.sha256(content).hexdigest()[:16], tidy)


def mesh_bytes(mesh: AssetMesh) -> bytes:
    """A safetensors file with `N/vertices`, `N/faces` and `N/colours` for each level N."""
    arrays = {f"{n}/{name}": array for n, level in enumerate(mesh.levels) for name, array in level._asdict().items()}
    return safetensors.numpy.save(arrays)


def read_mesh(path: Path) -> AssetMesh:
    try:
        arrays = safetensors.numpy.load(path.read_bytes())
        levels = [MeshLod._make(arrays[f"{n}/{name}"] for name in MeshLod._fields) for n in range(len(arrays) // 3)]
    except OSError as error:
        raise InputError(f"Cannot read the mesh {path}: {error.strerror}. Restore it from a copy.") from None
    except (safetensors.SafetensorError, KeyError):
        levels = []
    if not levels or not all(_is_sound(level) for level in levels):
        raise InputError(f"The mesh {path} is damaged. Restore it from a copy.")
    return make_mesh(levels)


def _is_sound(level: MeshLod) -> bool:
    if any(array.ndim != 2 or array.shape[1] != 3 or not len(array) for array in level):
        return False
    in_range = level.faces.min() >= 0 and level.faces.max() < len(level.vertices)
    return bool(in_range and len(level.colours) == len(level.faces) and np.isfinite(level.vertices).all())
