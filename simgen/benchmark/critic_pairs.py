"""Pairs of worlds for one brief: a good one, and one that is spoiled in a known way."""

import math
import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from PIL import Image, ImageDraw
from pydantic import BaseModel, ConfigDict

from simgen.coder.critic.questions import inventory
from simgen.coder.request import SceneRequest
from simgen.core.errors import InputError
from simgen.core.files import library
from simgen.core.files.readers import read_yaml
from simgen.core.seeds import derive_seed
from simgen.generation.family import Family
from simgen.render.images import encode_image, load_font
from simgen.world.navigation import Sampling
from simgen.world.outlines import bounding_rectangle
from simgen.world.world import SceneObject, World

_TRIES = 100
_PLAN_WIDTH, _PLAN_MARGIN = 720, 20
# Two layouts differ plainly if half of their objects are this many metres apart.
_MOVED = 1.5


class _Scene(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    request: str
    program: str
    counted: str
    backed: tuple[str, ...] = ()
    outdoors: bool = False


@dataclass(frozen=True)
class WorldPair:
    kind: str
    scene: str
    scene_request: SceneRequest
    good: World
    spoiled: World


@dataclass(frozen=True)
class _Draw:
    """A scene, a good world of it, the scenes that it might be mistaken for, and the pair's own random numbers."""

    scene: _Scene
    good: World
    others: list[_Scene]
    rng: random.Random

    @property
    def scene_request(self) -> SceneRequest:
        return SceneRequest(self.scene.request)

    @property
    def counted(self) -> list[SceneObject]:
        return [item for item in self.good.objects if item.category == self.scene.counted]

    @property
    def edit(self) -> SceneRequest:
        """The change that turns a world with none of the counted things into the good one."""
        name = self.scene.counted.replace("_", " ")
        return SceneRequest(f"add {len(self.counted)} of: {name}", base=_without(self.good, self.counted))


def _missing(draw: _Draw) -> tuple[SceneRequest, World]:
    return draw.scene_request, _without(draw.good, draw.counted)


def _wrong_count(draw: _Draw) -> tuple[SceneRequest, World]:
    return draw.scene_request, _without(draw.good, draw.rng.sample(draw.counted, (len(draw.counted) + 1) // 2))


def _wrong_place(draw: _Draw) -> tuple[SceneRequest, World]:
    return draw.scene_request, _build(draw.rng.choice(draw.others), draw.rng)


def _edit_not_made(draw: _Draw) -> tuple[SceneRequest, World]:
    return draw.edit, _without(draw.good, draw.counted)


def _turned(draw: _Draw) -> tuple[SceneRequest, World]:
    backed = [item for item in draw.good.objects if item.category in draw.scene.backed]
    return draw.scene_request, _changed(draw.good, (replace(item, yaw=(item.yaw + 180) % 360) for item in backed))


def _floating(draw: _Draw) -> tuple[SceneRequest, World]:
    def lifted(item: SceneObject) -> SceneObject:
        x, y, z = item.position
        room_above = 6.0 if draw.scene.outdoors else max(0.0, 2.4 - z - item.asset.size[2])
        return replace(item, position=(x, y, z + room_above * draw.rng.uniform(0.4, 0.8)))

    return draw.scene_request, _changed(draw.good, map(lifted, _things(draw.good)))


def _heaped(draw: _Draw) -> tuple[SceneRequest, World]:
    x0, y0, x1, y1 = draw.good.bounds
    between = draw.rng.uniform

    def thrown(item: SceneObject) -> SceneObject:
        x, y = x0 + (x1 - x0) * between(0.4, 0.6), y0 + (y1 - y0) * between(0.4, 0.6)
        return replace(item, position=(x, y, between(0, 0.5)), yaw=between(0, 360))

    return draw.scene_request, _changed(draw.good, map(thrown, _things(draw.good)))


def _edit_moved_the_rest(draw: _Draw) -> tuple[SceneRequest, World]:
    return draw.edit, _rearranged(draw)


def _not_as_drawn(draw: _Draw) -> tuple[SceneRequest, World]:
    return SceneRequest(draw.scene.request, image=_plan(draw.good)), _rearranged(draw)


@dataclass(frozen=True)
class Corruption:
    """A way to spoil a world. If it is `only_in_pictures`, the good and the spoiled world have one list of objects."""

    spoil: Callable[[_Draw], tuple[SceneRequest, World]]
    only_in_pictures: bool = False
    needs_walls: bool = False


CORRUPTIONS = {
    "missing": Corruption(_missing),
    "heaped": Corruption(_heaped, only_in_pictures=True),
    "wrong_place": Corruption(_wrong_place),
    "floating": Corruption(_floating, only_in_pictures=True),
    "wrong_count": Corruption(_wrong_count),
    "turned_to_the_wall": Corruption(_turned, only_in_pictures=True, needs_walls=True),
    "edit_not_made": Corruption(_edit_not_made),
    "edit_moved_the_rest": Corruption(_edit_moved_the_rest, only_in_pictures=True, needs_walls=True),
    "not_as_drawn": Corruption(_not_as_drawn, only_in_pictures=True, needs_walls=True),
}


def make_pair(seed: int, number: int) -> WorldPair:
    """The kinds of spoiling take turns. A pair does not depend on how many there are."""
    path = library.listing("agents", ".yaml")["critic_scenes"]
    scenes, rng = read_yaml(path, dict[str, _Scene]), random.Random(derive_seed(seed, "pair", number))
    kind, spoiling = list(CORRUPTIONS.items())[number % len(CORRUPTIONS)]
    suitable = [name for name, scene in scenes.items() if scene.backed or not spoiling.needs_walls]
    if len(scenes) < 2 or not suitable:
        raise InputError(f"{path} needs two scenes or more, and one with `backed` furniture.")
    name = rng.choice(suitable)
    others = [scene for other, scene in scenes.items() if other != name]
    draw = _Draw(scenes[name], _build(scenes[name], rng), others, rng)
    if len(draw.counted) < 2:
        raise InputError(f"{path} is not valid. {name}: its world has fewer than two of {draw.scene.counted}.")
    scene_request, spoiled = spoiling.spoil(draw)
    return WorldPair(kind, name, scene_request, draw.good, spoiled)


def _build(scene: _Scene, rng: random.Random, accept: Callable[[World], bool] = lambda world: True) -> World:
    family = Family(scene.program, skills=())
    for _ in range(_TRIES):
        trial = family.attempt(rng.randrange(2**31), sampling=Sampling(2))
        if trial.world is not None and trial.report.ok and accept(trial.world):
            return trial.world
    fault = next(iter(trial.report.errors), "its layout hardly changes with the seed")
    raise InputError(f"The scene for {scene.request!r} in agents/critic_scenes.yaml cannot be used: {fault}")


def _rearranged(draw: _Draw) -> World:
    """Another valid world of the same objects. Half may stay, as a table and its chairs do in the middle of a room."""
    homes = {item.id: item.position for item in _things(draw.good)}

    def differs(world: World) -> bool:
        moved = [math.dist(item.position, homes.get(item.id, item.position)) > _MOVED for item in _things(world)]
        return inventory(world) == inventory(draw.good) and 2 * sum(moved) >= len(moved)

    return _build(draw.scene, draw.rng, differs)


def _things(world: World) -> list[SceneObject]:
    return [item for item in world.objects if not item.is_wall]


def _without(world: World, items: Iterable[SceneObject]) -> World:
    gone = {item.id for item in items}
    return replace(world, objects=tuple(item for item in world.objects if item.id not in gone))


def _changed(world: World, items: Iterable[SceneObject]) -> World:
    new = {item.id: item for item in items}
    return replace(world, objects=tuple(new.get(item.id, item) for item in world.objects))


def _plan(world: World) -> bytes:
    """A line drawing from above, with each object's name on it."""
    x0, y0, x1, y1 = world.bounds
    scale = (_PLAN_WIDTH - 2 * _PLAN_MARGIN) / (x1 - x0)
    plan = Image.new("RGB", (_PLAN_WIDTH, round((y1 - y0) * scale) + 2 * _PLAN_MARGIN), "white")
    pen = ImageDraw.Draw(plan)

    def on_paper(x: float, y: float) -> tuple[float, float]:
        return _PLAN_MARGIN + (x - x0) * scale, _PLAN_MARGIN + (y1 - y) * scale

    for item in world.objects:
        pen.polygon(
            [on_paper(x, y) for x, y in bounding_rectangle(item)], "black" if item.is_wall else None, "black", 2
        )
    for item in _things(world):
        name = item.category.replace("_", "\n")
        pen.text(on_paper(*item.position[:2]), name, "black", load_font(13), "mm", stroke_width=2, stroke_fill="white")
    return encode_image(plan, ".png")
