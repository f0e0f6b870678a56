"""Pairs of worlds for one request, to measure a critic with: a good one, and one that is spoiled in a known way.

The scenes are in `agents/critic_scenes.yaml`. A good world is one that a model-written program built for the request
and that passed the checks. No person has rated them. In the loop, the physical checks would reject heaped and floating
worlds before a critic saw them: here they show whether a model uses the pictures at all.
"""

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

_MAX_SEEDS = 100
# In pixels.
_PLAN_WIDTH = 720
_PLAN_MARGIN = 20
# Two layouts count as different if at least half of the objects have moved by more than this many metres.
_MOVED = 1.5


class _Scene(BaseModel):
    """A request and its program, from `agents/critic_scenes.yaml`.

    Attributes:
        counted: The category of which the request asks for a number. Corruptions remove some or all of those objects.
        backed: The categories that stand with their backs to a wall. A corruption turns them around.
        outdoors: Whether there is no ceiling to limit how high objects may float.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    request: str
    program: str
    counted: str
    backed: tuple[str, ...] = ()
    outdoors: bool = False


@dataclass(frozen=True)
class WorldPair:
    """A good and a spoiled world for one request, with the name of the scene and the `kind` of corruption."""

    kind: str
    scene: str
    scene_request: SceneRequest
    good: World
    spoiled: World


@dataclass(frozen=True)
class _Sample:
    """A scene, a good world of it, the scenes that it might be mistaken for, and the pair's own random generator."""

    scene: _Scene
    good: World
    other_scenes: list[_Scene]
    rng: random.Random

    @property
    def counted_objects(self) -> list[SceneObject]:
        return [item for item in self.good.objects if item.category == self.scene.counted]


def _text_request(sample: _Sample) -> SceneRequest:
    return SceneRequest(sample.scene.request)


def _edit_request(sample: _Sample) -> SceneRequest:
    """The edit that turns a world with none of the counted objects into the good one."""
    name = sample.scene.counted.replace("_", " ")
    return SceneRequest(f"add {len(sample.counted_objects)} of: {name}", edited_world=_remove_counted(sample))


def _image_request(sample: _Sample) -> SceneRequest:
    return SceneRequest(sample.scene.request, image=_draw_plan(sample.good))


def _remove_counted(sample: _Sample) -> World:
    return _without(sample.good, sample.counted_objects)


def _remove_half_of_counted(sample: _Sample) -> World:
    return _without(sample.good, sample.rng.sample(sample.counted_objects, (len(sample.counted_objects) + 1) // 2))


def _build_other_scene(sample: _Sample) -> World:
    return _build(sample.rng.choice(sample.other_scenes), sample.rng)


def _turn_to_the_wall(sample: _Sample) -> World:
    at_walls = [item for item in sample.good.objects if item.category in sample.scene.backed]
    return _with_replaced(sample.good, (replace(item, yaw=(item.yaw + 180) % 360) for item in at_walls))


def _lift_everything(sample: _Sample) -> World:
    def lift(item: SceneObject) -> SceneObject:
        x, y, z = item.position
        headroom = 6.0 if sample.scene.outdoors else max(0.0, 2.4 - z - item.asset.size[2])
        return replace(item, position=(x, y, z + headroom * sample.rng.uniform(0.4, 0.8)))

    return _with_replaced(sample.good, map(lift, _non_walls(sample.good)))


def _heap_in_the_middle(sample: _Sample) -> World:
    x0, y0, x1, y1 = sample.good.bounds
    uniform = sample.rng.uniform

    def throw(item: SceneObject) -> SceneObject:
        x = x0 + (x1 - x0) * uniform(0.4, 0.6)
        y = y0 + (y1 - y0) * uniform(0.4, 0.6)
        return replace(item, position=(x, y, uniform(0, 0.5)), yaw=uniform(0, 360))

    return _with_replaced(sample.good, map(throw, _non_walls(sample.good)))


def _rearrange(sample: _Sample) -> World:
    """Another valid layout of the same objects. Up to half may stay in place, as a centred table and its chairs do."""
    before = {item.id: item.position for item in _non_walls(sample.good)}

    def differs(world: World) -> bool:
        moved = [math.dist(item.position, before.get(item.id, item.position)) > _MOVED for item in _non_walls(world)]
        return inventory(world) == inventory(sample.good) and 2 * sum(moved) >= len(moved)

    return _build(sample.scene, sample.rng, differs)


@dataclass(frozen=True)
class Corruption:
    """A way to spoil a world, and the request that both worlds are judged against.

    If it is `only_in_pictures`, the good and the spoiled world have the same list of objects.
    """

    spoil: Callable[[_Sample], World]
    request: Callable[[_Sample], SceneRequest] = _text_request
    only_in_pictures: bool = False
    needs_walls: bool = False


CORRUPTIONS = {
    "missing": Corruption(_remove_counted),
    "heaped": Corruption(_heap_in_the_middle, only_in_pictures=True),
    "wrong_place": Corruption(_build_other_scene),
    "floating": Corruption(_lift_everything, only_in_pictures=True),
    "wrong_count": Corruption(_remove_half_of_counted),
    "turned_to_the_wall": Corruption(_turn_to_the_wall, only_in_pictures=True, needs_walls=True),
    "edit_not_made": Corruption(_remove_counted, _edit_request),
    "edit_moved_the_rest": Corruption(_rearrange, _edit_request, only_in_pictures=True, needs_walls=True),
    "not_as_drawn": Corruption(_rearrange, _image_request, only_in_pictures=True, needs_walls=True),
}


def make_pair(seed: int, number: int) -> WorldPair:
    """Build pair `number`, cycling through the corruptions. A pair does not depend on how many pairs are made."""
    path = library.listing("agents", ".yaml")["critic_scenes"]
    scenes = read_yaml(path, dict[str, _Scene])
    rng = random.Random(derive_seed(seed, "pair", number))
    kind, corruption = list(CORRUPTIONS.items())[number % len(CORRUPTIONS)]
    suitable = [name for name, scene in scenes.items() if scene.backed or not corruption.needs_walls]
    if len(scenes) < 2 or not suitable:
        raise InputError(f"{path} needs two scenes or more, and one with `backed` furniture.")
    name = rng.choice(suitable)
    other_scenes = [scene for other, scene in scenes.items() if other != name]
    sample = _Sample(scenes[name], _build(scenes[name], rng), other_scenes, rng)
    if len(sample.counted_objects) < 2:
        raise InputError(f"{path} is not valid. {name}: its world has fewer than two of {sample.scene.counted}.")
    return WorldPair(kind, name, corruption.request(sample), sample.good, corruption.spoil(sample))


def _build(scene: _Scene, rng: random.Random, accept: Callable[[World], bool] = lambda world: True) -> World:
    """Try random seeds of a scene, and return the first world that is valid and passes `accept`."""
    family = Family(scene.program, skills=())
    for _ in range(_MAX_SEEDS):
        trial = family.attempt(rng.randrange(2**31), sampling=Sampling(2))
        if trial.world is not None and trial.ok and accept(trial.world):
            return trial.world
    fault = next(iter(trial.report.errors), "its layout hardly changes with the seed")
    raise InputError(f"The scene for {scene.request!r} in agents/critic_scenes.yaml cannot be used: {fault}")


def _non_walls(world: World) -> list[SceneObject]:
    return [item for item in world.objects if not item.is_wall]


def _without(world: World, items: Iterable[SceneObject]) -> World:
    removed = {item.id for item in items}
    return replace(world, objects=tuple(item for item in world.objects if item.id not in removed))


def _with_replaced(world: World, items: Iterable[SceneObject]) -> World:
    by_id = {item.id: item for item in items}
    return replace(world, objects=tuple(by_id.get(item.id, item) for item in world.objects))


def _draw_plan(world: World) -> bytes:
    """A PNG line drawing from above, with each object's name on it."""
    x0, y0, x1, y1 = world.bounds
    scale = (_PLAN_WIDTH - 2 * _PLAN_MARGIN) / (x1 - x0)
    plan = Image.new("RGB", (_PLAN_WIDTH, round((y1 - y0) * scale) + 2 * _PLAN_MARGIN), "white")
    draw = ImageDraw.Draw(plan)

    def to_pixel(x: float, y: float) -> tuple[float, float]:
        return _PLAN_MARGIN + (x - x0) * scale, _PLAN_MARGIN + (y1 - y) * scale

    for item in world.objects:
        corners = [to_pixel(x, y) for x, y in bounding_rectangle(item)]
        draw.polygon(corners, fill="black" if item.is_wall else None, outline="black", width=2)
    for item in _non_walls(world):
        label = item.category.replace("_", "\n")
        centre = to_pixel(*item.position[:2])
        draw.text(centre, label, fill="black", font=load_font(13), anchor="mm", stroke_width=2, stroke_fill="white")
    return encode_image(plan, ".png")
