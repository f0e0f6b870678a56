"""What a pack holds on disk. docs/formats.md describes it for readers in other languages.

The skills that a world used, as files beside its program.
"""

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

KIND, VERSION = "pack", 3
MANIFEST, WORLD, PREVIEW, PROGRAM = "manifest.json", "world.json", "preview.png", "scene.py"
FREE_SPACE = "free-space.png"
GALLERY = "index.html"
SHARED = MESHES, BASES = "meshes", "bases"


@dataclass(frozen=True)
class WorldInfo:
    """A world's line in the manifest: counts by category of object and kind of room, and of episodes.

    `unmet` lists what its request asked for and it does not have. `hazards` counts the water and the pits that
    stop the robot, and is None if the manifest does not say.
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
    format: str
    version: int
    simgen: str
    body: Body
    worlds: Annotated[tuple[WorldInfo, ...], Field(min_length=1)]
    missing: Annotated[int, Field(ge=0)] = 0


@with_config(ConfigDict(allow_inf_nan=False))
@dataclass(frozen=True)
class _Finite:
    """Refuses NaN and infinity anywhere in a world."""

    world: World


@with_config(ConfigDict(allow_inf_nan=False))
@dataclass(frozen=True)
class _Objects:
    objects: tuple[SceneObject, ...]


@with_config(ConfigDict(allow_inf_nan=False))
@dataclass(frozen=True)
class _StoredAsset:
    parts: Annotated[tuple[Part, ...], Field(min_length=1)]
    mass: float
    mesh: Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")] | None = None
    mesh_scale: Vec3 = UNSCALED


def mesh_file(pack: Path, mesh_id: str) -> Path:
    return pack / MESHES / f"{mesh_id}.safetensors"


def base_file(pack: Path, base_hash: str) -> Path:
    return pack / BASES / f"{base_hash[:16]}.json"


def require_inside(pack: Path, path: Path) -> Path:
    """A file of a pack, which no link may take outside it."""
    if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(pack)):
        raise InputError(f"{path} is a link that leads outside its pack, so it is not read. Put the file itself there.")
    return path


def world_folder(pack: Path, world_id: str) -> Path:
    return pack / "worlds" / world_id


def world_to_data(world: World) -> dict[str, Any]:
    """A world as JSON data, less the objects of its base."""
    data: dict[str, Any] = to_data(replace(world, objects=()))
    if world.report.critique is None:
        del data["report"]["critique"]
    return data | objects_to_data(world.objects[base.objects if (base := base_of(world)) else 0 :])


def base_of(world: World) -> ImportedBase | None:
    return world.origin.base if isinstance(world.origin, ProgramOrigin) else None


def objects_to_data(objects: Sequence[SceneObject]) -> dict[str, Any]:
    """With each distinct asset stored once, under its id."""
    data: dict[str, Any] = to_data(_Objects(tuple(objects)), exclude={"objects": {"__all__": {"asset"}}})
    for item, stored in zip(objects, data["objects"], strict=True):
        stored["asset"] = item.asset.id
    assets = {item.asset.id: item.asset for item in objects}
    data["assets"] = {
        name: to_data(_StoredAsset(a.parts, a.mass, a.mesh.id if a.mesh else None, a.mesh_scale), exclude_defaults=True)
        for name, a in assets.items()
    }
    return data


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


def read_world(pack: Path, info: WorldInfo, body: Body) -> World:
    path = world_folder(pack, info.id) / WORLD
    world = validate({"world": _with_assets(pack, path)}, _Finite, path).world
    if (base := base_of(world)) is not None:
        world = replace(world, objects=_base_objects(pack, base.hash) + world.objects)
    if world_info(world, info.id) != info or world.body != body:
        raise InputError(
            f"{path} does not match the manifest, so it was edited or damaged. Restore it from a copy. "
            "To change a world, edit its scene.py and run `simgen build` on that."
        )
    return world


@lru_cache(maxsize=8)
def _base_objects(pack: Path, base_hash: str) -> tuple[SceneObject, ...]:
    """The variations of a base share its objects in memory too."""
    path = base_file(pack, base_hash)
    return validate(_with_assets(pack, path), _Objects, path).objects


def _with_assets(pack: Path, path: Path) -> Any:
    """A file's data, in which each object has its asset in place of that asset's id."""
    data = read_json(require_inside(pack, path))
    try:
        assets = {
            name: Asset(
                a.parts, a.mass, _mesh(require_inside(pack, mesh_file(pack, a.mesh))) if a.mesh else None, a.mesh_scale
            )
            for name, a in validate(data["assets"], dict[str, _StoredAsset], path).items()
        }
        for stored in data["objects"]:
            stored["asset"] = assets[stored["asset"]]
    except (KeyError, TypeError):
        raise InputError(
            f"{path} is damaged: its objects or their assets are missing. Restore it from a copy."
        ) from None
    return data


@lru_cache(maxsize=64)
def _mesh(path: Path) -> AssetMesh:
    """The worlds of a pack share their meshes in memory too."""
    if (mesh := read_mesh(path)).id != path.stem:
        raise InputError(f"The mesh {path} was edited or damaged. Restore it from a copy.")
    return mesh


_FOLDER = "skills"
_HEAD = re.compile(CARRIED_SKILL_MARK + r", version (\d{1,9})\n")


def write_skills(beside: Path, skills: Iterable[SkillCode]) -> None:
    for skill in skills:
        (beside / _FOLDER).mkdir(exist_ok=True)
        text = f"{CARRIED_SKILL_MARK}, version {skill.version}\n{skill.code}"
        (beside / _FOLDER / f"{skill.name}.py").write_text(text, encoding="utf-8")


def read_skills(beside: Path) -> list[SkillCode]:
    """Other Python files in a folder of that name are none of simgen's business."""
    found = []
    for path in sorted((beside / _FOLDER).glob("[a-z]*.py")):
        is_marked = path.is_file() and CARRIED_SKILL_MARK.encode() in path.read_bytes()[:40]
        if is_marked and (head := _HEAD.match(read_text(path))):
            found.append(SkillCode(path.stem, int(head[1]), head.string[head.end() :]))
    return found
