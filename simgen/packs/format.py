"""What a pack holds on disk, and how a world becomes JSON and back. docs/files.md describes it for other languages."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, Field, with_config

from simgen.core.errors import InputError
from simgen.core.files.ownership import CARRIED_SKILL_MARK
from simgen.core.files.readers import read_json, read_text, to_data, validate
from simgen.world.assets import UNSCALED, Asset, AssetMesh, Part, Vec3, read_mesh
from simgen.world.ground import find_hazards
from simgen.world.navigation import Body, Difficulty
from simgen.world.origin import ImportedBase, ProgramOrigin, SkillCode
from simgen.world.world import SceneObject, World

KIND = "pack"
VERSION = 3

MANIFEST = "manifest.json"
GALLERY = "index.html"
MESHES = "meshes"
BASES = "bases"
SHARED = (MESHES, BASES)
"""The folders of the files that several worlds of a pack may share."""

# The files in each world's folder.
WORLD = "world.json"
PREVIEW = "preview.png"
PROGRAM = "scene.py"
FREE_SPACE = "free-space.png"
_SKILLS = "skills"

_SKILL_HEADING = re.compile(CARRIED_SKILL_MARK + r", version (\d{1,9})\n")


@dataclass(frozen=True)
class WorldInfo:
    """A world's entry in the manifest.

    Attributes:
        id: Its name within the pack, such as "0000".
        hash: The hash of its geometry.
        objects: The number of its objects of each category.
        rooms: The number of its rooms of each kind.
        episodes: The number of its episodes.
        difficulty: How hard it is to navigate.
        unmet: What its request asked for and it does not have.
        hazards: The number of its pits and bodies of water that stop the robot. None if the manifest does not say.
    """

    id: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")]
    hash: str
    objects: dict[str, int]
    rooms: dict[str, int]
    episodes: int
    difficulty: Difficulty | None = None
    unmet: tuple[str, ...] = ()
    hazards: int | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Manifest:
    """The content of `manifest.json`. `missing` counts the worlds that its job was asked for and has not made."""

    format: str
    version: int
    simgen: str
    body: Body
    worlds: Annotated[tuple[WorldInfo, ...], Field(min_length=1)]
    missing: Annotated[int, Field(ge=0)] = 0


@with_config(ConfigDict(allow_inf_nan=False))
@dataclass(frozen=True)
class _FiniteWorld:
    """A wrapper whose validation refuses NaN and infinity anywhere in a world."""

    world: World


@with_config(ConfigDict(allow_inf_nan=False))
@dataclass(frozen=True)
class _FiniteObjects:
    objects: tuple[SceneObject, ...]


@with_config(ConfigDict(allow_inf_nan=False))
@dataclass(frozen=True)
class _StoredAsset:
    """An asset, with the id of its mesh in place of the mesh."""

    parts: Annotated[tuple[Part, ...], Field(min_length=1)]
    mass: float
    mesh: Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")] | None = None
    mesh_scale: Vec3 = UNSCALED


def world_folder(pack: Path, world_id: str) -> Path:
    return pack / "worlds" / world_id


def mesh_file(pack: Path, mesh_id: str) -> Path:
    return pack / MESHES / f"{mesh_id}.safetensors"


def base_file(pack: Path, base_hash: str) -> Path:
    return pack / BASES / f"{base_hash[:16]}.json"


def require_inside(pack: Path, path: Path) -> Path:
    """Return the path of a pack's file, unless a link takes it outside the pack."""
    if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(pack)):
        raise InputError(f"{path} is a link that leads outside its pack, so it is not read. Put the file itself there.")
    return path


def base_of(world: World) -> ImportedBase | None:
    """Return the imported map that a world furnishes, or None."""
    return world.origin.base if isinstance(world.origin, ProgramOrigin) else None


def world_info(world: World, world_id: str) -> WorldInfo:
    return WorldInfo(
        id=world_id,
        hash=world.hash,
        objects=world.object_counts,
        rooms=world.room_counts,
        episodes=len(world.episodes),
        difficulty=world.difficulty,
        unmet=world.report.unmet,
        hazards=len(find_hazards(world)),
    )


def world_to_data(world: World) -> dict[str, Any]:
    """Return a world as JSON data. The objects of its base map are left out, since the pack stores those once."""
    data: dict[str, Any] = to_data(replace(world, objects=()))
    if world.report.critique is None:
        del data["report"]["critique"]
    base = base_of(world)
    first_own = base.objects if base else 0
    return data | objects_to_data(world.objects[first_own:])


def objects_to_data(objects: Sequence[SceneObject]) -> dict[str, Any]:
    """Return objects as JSON data, with each distinct asset stored once under its id."""
    data: dict[str, Any] = to_data(_FiniteObjects(tuple(objects)), exclude={"objects": {"__all__": {"asset"}}})
    for item, item_data in zip(objects, data["objects"], strict=True):
        item_data["asset"] = item.asset.id
    assets = {item.asset.id: item.asset for item in objects}
    data["assets"] = {asset_id: _asset_to_data(asset) for asset_id, asset in assets.items()}
    return data


def _asset_to_data(asset: Asset) -> Any:
    mesh_id = asset.mesh.id if asset.mesh else None
    return to_data(_StoredAsset(asset.parts, asset.mass, mesh_id, asset.mesh_scale), exclude_defaults=True)


def read_world(pack: Path, info: WorldInfo, body: Body) -> World:
    """Read a world, and check it against its entry in the manifest and the pack's body."""
    path = world_folder(pack, info.id) / WORLD
    world = validate({"world": _read_with_assets(pack, path)}, _FiniteWorld, path).world
    base = base_of(world)
    if base is not None:
        world = replace(world, objects=_read_base_objects(pack, base.hash) + world.objects)
    if world_info(world, info.id) != info or world.body != body:
        raise InputError(
            f"{path} does not match the manifest, so it was edited or damaged. Restore it from a copy. "
            "To change a world, edit its scene.py and run `simgen build` on that."
        )
    return world


@lru_cache(maxsize=8)
def _read_base_objects(pack: Path, base_hash: str) -> tuple[SceneObject, ...]:
    """Read the objects of a base map. The worlds that furnish it share them in memory too."""
    path = base_file(pack, base_hash)
    return validate(_read_with_assets(pack, path), _FiniteObjects, path).objects


def _read_with_assets(pack: Path, path: Path) -> Any:
    """Read a file of objects, and replace each object's asset id with the asset."""
    data = read_json(require_inside(pack, path))
    try:
        stored_assets = validate(data["assets"], dict[str, _StoredAsset], path)
        assets = {asset_id: _load_asset(pack, asset) for asset_id, asset in stored_assets.items()}
        for item_data in data["objects"]:
            item_data["asset"] = assets[item_data["asset"]]
    except (KeyError, TypeError):
        raise InputError(
            f"{path} is damaged: its objects or their assets are missing. Restore it from a copy."
        ) from None
    return data


def _load_asset(pack: Path, asset: _StoredAsset) -> Asset:
    mesh = _read_shared_mesh(require_inside(pack, mesh_file(pack, asset.mesh))) if asset.mesh else None
    return Asset(asset.parts, asset.mass, mesh, asset.mesh_scale)


@lru_cache(maxsize=64)
def _read_shared_mesh(path: Path) -> AssetMesh:
    """Read a mesh, whose file is named by its id. The worlds of a pack share it in memory too."""
    mesh = read_mesh(path)
    if mesh.id != path.stem:
        raise InputError(f"The mesh {path} was edited or damaged. Restore it from a copy.")
    return mesh


def write_skills(folder: Path, skills: Iterable[SkillCode]) -> None:
    """Write the skills that a world's program calls into that world's folder."""
    for skill in skills:
        (folder / _SKILLS).mkdir(exist_ok=True)
        text = f"{CARRIED_SKILL_MARK}, version {skill.version}\n{skill.code}"
        (folder / _SKILLS / f"{skill.name}.py").write_text(text, encoding="utf-8")


def read_skills(folder: Path) -> list[SkillCode]:
    """Read the skills that lie beside a program. Python files that `write_skills` did not write are ignored."""
    skills = []
    for path in sorted((folder / _SKILLS).glob("[a-z]*.py")):
        if not path.is_file() or CARRIED_SKILL_MARK.encode() not in path.read_bytes()[:40]:
            continue
        text = read_text(path)
        if heading := _SKILL_HEADING.match(text):
            skills.append(SkillCode(path.stem, version=int(heading[1]), code=text[heading.end() :]))
    return skills
