"""Designs that came from a mesh file, and how a library stores them: one folder of three files for each."""

import math
import os
import random
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, model_validator, with_config

from simgen.core.errors import InputError
from simgen.core.files.output import OutputFolder, stage_folder
from simgen.core.files.readers import read_json, read_versioned, to_data, validate
from simgen.core.files.writers import write_json
from simgen.scene.assets.designs import AssetDesign, PartialSize
from simgen.world.assets import Asset, AssetMesh, Part, Vec3, make_mesh, mesh_bytes, read_mesh
from simgen.world.hashing import content_digest, round_canonical

KIND = "asset"
VERSION = 1
MESHES_FOLDER = "assets/meshes"
HEAD_FILE = "asset.json"
PARTS_FILE = "parts.json"
MESH_FILE = "mesh.safetensors"
PLACEMENT_FIELDS = ("synonyms", "against", "clearance", "fixed", "mount", "vehicle")
"""The fields that a mesh takes over from the built-in design that it replaces."""


class MeshDesign(AssetDesign):
    """A design with one shape, which is stretched to any size. Its parts and mesh are read when it is first made.

    Attributes:
        source: The name of the file that it was imported from.
        content: A digest of its parts and mesh, to detect damage.
    """

    width: PositiveFloat
    folder: Path
    source: str
    content: str

    @model_validator(mode="after")
    def _can_be_made(self) -> Self:
        """Skip the trial build, which would read every mesh of a library."""
        return self

    def size(self, rng: random.Random | None = None) -> Vec3:
        return super().size()

    def complete_size(self, asked: PartialSize, default: Vec3) -> Vec3:
        """The requested sides, with the other sides scaled by the geometric mean of the requested scale factors."""
        sides = list(zip(asked, default, strict=True))
        factors = [side / usual for side, usual in sides if side is not None]
        mean = math.prod(factors) ** (1 / len(factors)) if factors else 1.0
        x, y, z = (round_canonical(usual * mean) if side is None else side for side, usual in sides)
        return x, y, z

    def make(self, size: Vec3, colour: str, variation: int = 0) -> Asset:
        """The asset at one size. A colour other than the design's own repaints the whole mesh."""
        return _make_asset(self, size, colour)


class _Head(BaseModel):
    """The content of a `HEAD_FILE`. Its other keys are the fields of a `MeshDesign`."""

    model_config = ConfigDict(extra="allow")

    format: str
    version: int


@with_config(ConfigDict(allow_inf_nan=False))
@dataclass(frozen=True)
class _Parts:
    """The content of a `PARTS_FILE`."""

    parts: Annotated[tuple[Part, ...], Field(min_length=1)]


def fit_part_to_box(part: Part, low: Iterable[float], high: Iterable[float]) -> Part:
    """An upright part, resized and moved to fill the box between two corners."""
    spans = [
        (round_canonical(a), max(round_canonical(b), round_canonical(a) + 1e-4)) for a, b in zip(low, high, strict=True)
    ]
    depth, width, height = (round_canonical(b - a) for a, b in spans)
    x, y, z = (round((a + b) / 2, 5) + 0.0 for a, b in spans)
    return replace(part, size=(depth, width, height), centre=(x, y, z))


@lru_cache(maxsize=256)
def _make_asset(design: MeshDesign, size: Vec3, colour: str) -> Asset:
    parts, mesh = _load_shape(design, colour)
    x, y, z = scale = [round(side / usual, 6) for side, usual in zip(size, design.size(), strict=True)]
    if min(scale) <= 0:
        raise ValueError("it would have no volume")
    stretched = []
    for part in parts:
        corners = np.add(part.centre, np.outer((-0.5, 0.5), part.size)) * scale
        stretched.append(fit_part_to_box(part, *corners.tolist()))
    return Asset(tuple(stretched), max(0.01, round(design.mass * x * y * z, 2)), mesh, (x, y, z))


@lru_cache(maxsize=64)
def _load_shape(design: MeshDesign, colour: str) -> tuple[tuple[Part, ...], AssetMesh]:
    """A design's collision parts and its mesh, in a colour."""
    if colour != design.colours[0]:
        parts, mesh = _load_shape(design, design.colours[0])
        paint = np.frombuffer(bytes.fromhex(colour[1:]), np.uint8)
        levels = [level._replace(colours=np.broadcast_to(paint, level.colours.shape)) for level in mesh.levels]
        return tuple(replace(part, colour=colour) for part in parts), make_mesh(levels)
    path = design.folder / PARTS_FILE
    parts = validate(read_json(path), _Parts, path).parts
    mesh = read_mesh(design.folder / MESH_FILE)
    if _content_digest(parts, mesh) != design.content:
        raise InputError(f"The asset in {design.folder} was edited or damaged. Add its mesh again with `force=True`.")
    return parts, mesh


def _content_digest(parts: tuple[Part, ...], mesh: AssetMesh) -> str:
    return content_digest([mesh.id, [part.content() for part in parts]])[:16]


def head_files(library: Path) -> list[Path]:
    """The `HEAD_FILE` of each mesh asset in a library. Hidden folders are skipped: they are still being written."""
    paths = sorted((library / MESHES_FOLDER).glob(f"*/{HEAD_FILE}"))
    return [path for path in paths if not path.parent.name.startswith(".")]


def read_design(head_file: Path) -> MeshDesign:
    fields = read_versioned(head_file, KIND, VERSION, _Head).model_extra or {}
    return validate({**fields, "folder": head_file.parent}, MeshDesign, head_file)


def check_library(library: Path) -> None:
    """Raise `InputError` unless assets can be added to a library."""
    parents = (library / MESHES_FOLDER / HEAD_FILE).absolute().parents
    existing = next(path for path in parents if os.path.lexists(path))
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(
            f"Cannot add assets to {library}: {existing} is not a writable folder. Give another `library=`."
        )


def asset_output(library: Path, name: str, force: bool) -> OutputFolder:
    """The folder for a new asset. Raises `InputError` if it may not be written."""
    check_library(library)
    folder = library / MESHES_FOLDER / name
    output = OutputFolder(folder, KIND, force)
    if (folder / HEAD_FILE).is_file() and not force:
        raise InputError(
            f"There is already an asset {name!r}, in {folder}. Pass `force=True`, or give another `name=`."
        )
    if not output.exists and os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is in the way, and is not a sound asset. Remove it, or give another `name=`.")
    return output


def write_design(
    output: OutputFolder, asset: Asset, size: Vec3, colour: str, source: str, placement: Mapping[str, object]
) -> None:
    """Store an asset that has a mesh, atomically. `placement` has values for some of the `PLACEMENT_FIELDS`."""
    assert asset.mesh is not None
    head = {
        "format": f"simgen-{KIND}",
        "version": VERSION,
        "source": source.encode(errors="replace").decode(),
        "content": _content_digest(asset.parts, asset.mesh),
        **dict(zip(("depth", "width", "height"), size, strict=True)),
        "mass": asset.mass,
        "colours": [colour],
        **{name: placement.get(name, AssetDesign.model_fields[name].default) for name in PLACEMENT_FIELDS},
    }
    with stage_folder(output) as staging:
        (staging / MESH_FILE).write_bytes(mesh_bytes(asset.mesh))
        write_json(staging / PARTS_FILE, to_data(_Parts(asset.parts), exclude_defaults=True), indent=None)
        write_json(staging / HEAD_FILE, head)
