"""What a pack holds on disk. docs/formats.md describes it for readers in other languages."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, Field, with_config

from simgen.errors import InputError
from simgen.files.reading import read_json, to_data, validate
from simgen.world.body import Body
from simgen.world.world import World

KIND, VERSION = "pack", 1
MANIFEST, WORLD, PREVIEW, PROGRAM = "manifest.json", "world.json", "preview.png", "scene.py"


@dataclass(frozen=True)
class WorldInfo:
    """A world's line in the manifest: counts by category of object and kind of room, and of episodes."""

    id: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")]
    hash: str
    objects: dict[str, int]
    rooms: dict[str, int]
    episodes: int


@dataclass(frozen=True)
class Manifest:
    format: str
    version: int
    simgen: str
    body: Body
    worlds: Annotated[tuple[WorldInfo, ...], Field(min_length=1)]


@with_config(ConfigDict(allow_inf_nan=False))
@dataclass(frozen=True)
class _Finite:
    """Refuses NaN and infinity anywhere in a world."""

    world: World


def world_folder(pack: Path, world_id: str) -> Path:
    return pack / "worlds" / world_id


def world_to_data(world: World) -> dict[str, Any]:
    """A world as JSON data, with each distinct asset stored once under its id."""
    data: dict[str, Any] = to_data(world)
    data["assets"] = {}
    for item, stored in zip(world.objects, data["objects"], strict=True):
        data["assets"][item.asset.id], stored["asset"] = stored["asset"], item.asset.id
    return data


def describe(world: World, world_id: str) -> WorldInfo:
    return WorldInfo(world_id, world.hash, world.object_counts, world.room_counts, len(world.episodes))


def read_world(path: Path, info: WorldInfo, body: Body) -> World:
    data = read_json(path)
    try:
        for stored in data["objects"]:
            stored["asset"] = data["assets"][stored["asset"]]
    except (KeyError, TypeError):
        raise InputError(
            f"{path} is damaged: its objects or their assets are missing. Restore it from a copy."
        ) from None
    world = validate({"world": data}, _Finite, path).world
    if describe(world, info.id) != info or world.body != body:
        raise InputError(
            f"{path} does not match the manifest, so it was edited or damaged. Restore it from a copy. "
            "To change a world, edit its scene.py and run `simgen build` on that."
        )
    return world
