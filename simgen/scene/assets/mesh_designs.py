"""Designs that came from a mesh file, and the folder of a library in which each is kept."""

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
from simgen.scene.assets.designs import AssetDesign
from simgen.world.assets import Asset, AssetMesh, Part, Vec3, make_mesh, mesh_bytes, read_mesh
from simgen.world.hashing import content_digest, round_canonical

KIND, VERSION = "asset", 1
FOLDER, HEAD, PARTS, MESH = "assets/meshes", "asset.json", "parts.json", "mesh.safetensors"
PLACEMENT_FIELDS = ("synonyms", "against", "clearance", "fixed", "mount", "vehicle")


class MeshDesign(AssetDesign):
    """One shape, stretched to the size that is asked for. Its parts and its mesh are read when it is first made."""

    width: PositiveFloat
    folder: Path
    source: str
    content: str

    @model_validator(mode="after")
    def _can_be_made(self) -> Self:
        return self

    def size(self, rng: random.Random | None = None) -> Vec3:
        return super().size()

    def resized(self, asked: tuple[float | None, float | None, float | None], drawn: Vec3) -> Vec3:
        """The sides that were asked for, with the others in proportion to them."""
        ratios = [side / usual for side, usual in zip(asked, drawn, strict=True) if side is not None]
        factor = math.prod(ratios) ** (1 / len(ratios)) if ratios else 1.0
        x, y, z = (
            round_canonical(usual * factor) if side is None else side for side, usual in zip(asked, drawn, strict=True)
        )
        return x, y, z

    def make(self, size: Vec3, colour: str, variation: int = 0) -> Asset:
        """The asset at one size. Any colour but its own paints all of it."""
        return _make(self, size, colour)


def fit_part_to_box(part: Part, low: Iterable[float], high: Iterable[float]) -> Part:
    """An upright part that fills the box between two corners."""
    spans = [
        (round_canonical(a), max(round_canonical(b), round_canonical(a) + 1e-4)) for a, b in zip(low, high, strict=True)
    ]
    depth, width, height = (round_canonical(b - a) for a, b in spans)
    x, y, z = (round((a + b) / 2, 5) + 0.0 for a, b in spans)
    return replace(part, size=(depth, width, height), centre=(x, y, z))


@lru_cache(maxsize=256)
def _make(design: MeshDesign, size: Vec3, colour: str) -> Asset:
    parts, mesh = _shape(design, colour)
    x, y, z = scale = [round(side / usual, 6) for side, usual in zip(size, design.size(), strict=True)]
    if min(scale) <= 0:
        raise ValueError("it would have no volume")
    boxes = [(np.add(part.centre, np.outer((-0.5, 0.5), part.size)) * scale).tolist() for part in parts]
    stretched = tuple(fit_part_to_box(part, *box) for part, box in zip(parts, boxes, strict=True))
    return Asset(stretched, max(0.01, round(design.mass * x * y * z, 2)), mesh, (x, y, z))


@with_config(ConfigDict(allow_inf_nan=False))
@dataclass(frozen=True)
class _Parts:
    parts: Annotated[tuple[Part, ...], Field(min_length=1)]


@lru_cache(maxsize=64)
def _shape(design: MeshDesign, colour: str) -> tuple[tuple[Part, ...], AssetMesh]:
    if colour != design.colours[0]:
        parts, mesh = _shape(design, design.colours[0])
        paint = np.frombuffer(bytes.fromhex(colour[1:]), np.uint8)
        levels = [level._replace(colours=np.broadcast_to(paint, level.colours.shape)) for level in mesh.levels]
        return tuple(replace(part, colour=colour) for part in parts), make_mesh(levels)
    path = design.folder / PARTS
    parts, mesh = validate(read_json(path), _Parts, path).parts, read_mesh(design.folder / MESH)
    if _content(parts, mesh) != design.content:
        raise InputError(f"The asset in {design.folder} was edited or damaged. Add its mesh again with --force.")
    return parts, mesh


def _content(parts: tuple[Part, ...], mesh: AssetMesh) -> str:
    return content_digest([mesh.id, [part.content() for part in parts]])[:16]


def heads(library: Path) -> list[Path]:
    """The head file of each asset in a library. A hidden folder is one that is still being written."""
    return [path for path in sorted((library / FOLDER).glob(f"*/{HEAD}")) if not path.parent.name.startswith(".")]


class _Head(BaseModel):
    model_config = ConfigDict(extra="allow")

    format: str
    version: int


def read_design(head: Path) -> MeshDesign:
    fields = read_versioned(head, KIND, VERSION, _Head).model_extra or {}
    return validate({**fields, "folder": head.parent}, MeshDesign, head)


def check_library(library: Path) -> None:
    existing = next(path for path in (library / FOLDER / HEAD).absolute().parents if os.path.lexists(path))
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(
            f"Cannot add assets to {library}: {existing} is not a writable folder. Give another --library."
        )


def asset_output(library: Path, name: str, force: bool) -> OutputFolder:
    """Where a new asset goes, if it may be written there."""
    check_library(library)
    folder = library / FOLDER / name
    output = OutputFolder(folder, KIND, force)
    if (folder / HEAD).is_file() and not force:
        raise InputError(f"There is already an asset {name!r}, in {folder}. Pass --force, or give another --name.")
    if not output.exists and os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is in the way, and is not a sound asset. Remove it, or give another --name.")
    return output


def write_design(
    output: OutputFolder, asset: Asset, size: Vec3, colour: str, source: str, habits: Mapping[str, object]
) -> None:
    """Store an asset that has a mesh, whole or not at all."""
    assert asset.mesh is not None
    head = {
        "format": f"simgen-{KIND}",
        "version": VERSION,
        "source": source.encode(errors="replace").decode(),
        "content": _content(asset.parts, asset.mesh),
        **dict(zip(("depth", "width", "height"), size, strict=True)),
        "mass": asset.mass,
        "colours": [colour],
        **{name: habits.get(name, AssetDesign.model_fields[name].default) for name in PLACEMENT_FIELDS},
    }
    with stage_folder(output) as staging:
        (staging / MESH).write_bytes(mesh_bytes(asset.mesh))
        write_json(staging / PARTS, to_data(_Parts(asset.parts), exclude_defaults=True), indent=None)
        write_json(staging / HEAD, head)
