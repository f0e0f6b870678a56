"""ObjectNav: get to any object of a category, given only the category's id."""

import math
import numbers
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from simgen.core.errors import InputError, unknown
from simgen.core.kernel import Floats, Ints, kernel
from simgen.nav.distance_field import NO_HOP, DistanceField, final_viewpoint, nearest_viewpoint, path_to_viewpoint
from simgen.nav.episodes import sample_object_episodes
from simgen.nav.nav_data import NavData
from simgen.nav.object_goal import (
    NO_INSTANCE,
    GoalInstances,
    ObjectGoal,
    build_goal_instances,
    build_object_goal,
    instance_in_reach,
)
from simgen.nav.occlusion import Occluders, build_occluders, with_moved_objects
from simgen.nav.oracle import plan_to_object
from simgen.sim.categories import CATEGORY_COUNT, STRUCTURES, category_id
from simgen.sim.context import SimContext
from simgen.sim.scene_cache import PerWorldBuffer
from simgen.sim.state import EnvStates, ObjectPoses
from simgen.sim.tasks.base import CUSTOM_EPISODE, EpisodeSpec, Task, checked_start
from simgen.sim.worlds import LoadedWorld

_CUSTOM_TARGETS_KEPT = 64
# Metres by which something near an instance moves before the places of success are found again.
_STALE = 0.05


class _Hunt(NamedTuple):
    """What is kept of a world: the id of each of its categories, and the goals that its errands have."""

    episode_specs: tuple[EpisodeSpec, ...]
    occluders: Occluders
    ids: dict[str, int]
    goals: tuple[tuple[GoalInstances, DistanceField], ...]

    def name(self, category: int) -> str:
        """Names that are not built in may share an id."""
        return " or ".join([name for name, number in self.ids.items() if number == category])


class ObjectNav(Task):
    """`_targets` has each slot's target, among the objects as they now stand in that slot.

    Its basin was made when they stood in the boxes `_surveyed`.
    """

    goal_description = "The id of the category to find."
    success_description = "an instance in sight"
    default_learner = "objectnav"
    remedy = (
        "A world needs an object that the robot can get to and see, and floor that is out of its reach to start from. "
        "Use furnished worlds, a smaller robot, or a success_distance of about 1 m."
    )

    def __init__(self, context: SimContext) -> None:
        super().__init__(context)
        size = len(context.states)
        self._hunts = context.scene_cache.add_buffer(self._prepare)
        self._targets: PerWorldBuffer[ObjectGoal] = PerWorldBuffer()
        self._custom: dict[tuple[int, int], ObjectGoal] = {}
        self._hops = np.full(size, NO_HOP)
        self._shifts: list[ObjectPoses | None] = [None] * size
        self._surveyed: dict[int, Floats] = {}

    @staticmethod
    def goal_space() -> spaces.Discrete[np.int64]:
        return spaces.Discrete(CATEGORY_COUNT)

    def _prepare(self, site: LoadedWorld) -> _Hunt:
        world = site.world
        ids = {name: category_id(name) for name in sorted({item.category for item in world.objects})}
        occluders = build_occluders(world, [ids[item.category] for item in world.objects])
        target_of = cache(lambda category: self._build(site.nav_data, occluders, category))
        wanted = list({number for name, number in ids.items() if name not in STRUCTURES})
        episodes = sample_object_episodes(world, site.space, site.nav_data, wanted, target_of)
        # Which instance is the nearest is known once an episode begins.
        episode_specs = tuple(
            EpisodeSpec(index, *start, 0.0, 0.0, category) for index, (start, category) in enumerate(episodes)
        )
        goals = tuple(target_of(category)[1:] for category in {errand.category for errand in episode_specs})
        return _Hunt(episode_specs, occluders, ids, goals)

    def _build(self, nav_data: NavData, occluders: Occluders, category: int) -> ObjectGoal:
        quarry = build_goal_instances(
            occluders, category, self.context.robot.body, float(self.context.options.success_distance)
        )
        return build_object_goal(nav_data, occluders, quarry)

    def _target(self, place: int, category: int) -> ObjectGoal:
        hunt, scene_cache = self._hunts[place], self.context.scene_cache
        for quarry, distance_field in hunt.goals:
            if quarry.category == category:
                return ObjectGoal(hunt.occluders, quarry, distance_field)
        if (key := (scene_cache.loading_at(place), category)) not in self._custom:
            self._custom[key] = self._build(scene_cache.nav_buffer[place], hunt.occluders, category)
            if len(self._custom) > _CUSTOM_TARGETS_KEPT:
                del self._custom[next(iter(self._custom))]
        return self._custom[key]

    def episode_specs(self, place: int) -> tuple[EpisodeSpec, ...]:
        return self._hunts[place].episode_specs

    def custom(self, world: int, start: Any, goal: Any, usual: EpisodeSpec | None) -> EpisodeSpec:
        scene_cache = self.context.scene_cache
        x, y, yaw = checked_start(scene_cache.loaded_world(world), usual[1:4] if usual and start is None else start)
        place = scene_cache.load(world)
        hunt = self._hunts[place]
        category = _checked_category(usual.category if usual and goal is None else goal, hunt.ids, world)
        occluders, quarry, distance_field = self._target(place, category)
        distance, _ = nearest_viewpoint(
            scene_cache.nav_buffer[place].graph, distance_field, x, y, 0.0, math.inf, NO_HOP
        )
        if math.isinf(distance) and instance_in_reach(occluders, quarry, x, y) == NO_INSTANCE:
            raise InputError(
                f"World {world} has no way from {[x, y]} to where this body would see a {hunt.name(category)} "
                f"within {quarry.reach:g} m. Choose another start or goal, or a larger success_distance."
            )
        return EpisodeSpec(CUSTOM_EPISODE, x, y, yaw, 0.0, 0.0, category)

    def begin(self, env_ids: Ints) -> None:
        states = self.context.states
        places, categories = states["cache_index"][env_ids].tolist(), states["category"][env_ids].tolist()
        for index, place, category in zip(env_ids.tolist(), places, categories, strict=True):
            self._targets.put(index, self._target(place, category))
            self._shifts[index] = None
            self._surveyed.pop(index, None)
        _measure(self.context.scene_cache.nav_buffer.items, self._targets.items, states, self._hops, True, env_ids)

    def measure(self, env_ids: Ints) -> None:
        context = self.context
        if any(context.object_poses) or any(self._shifts):
            for index in env_ids.tolist():
                if context.object_poses[index] is not self._shifts[index]:
                    self._follow(index)
        _measure(context.scene_cache.nav_buffer.items, self._targets.items, context.states, self._hops, False, env_ids)

    def _follow(self, index: int) -> None:
        """Take in what has been pushed in a slot."""
        slot, target = self.context.states[index], self._targets[index]
        object_poses = self._shifts[index] = self.context.object_poses[index]
        still = self._hunts[slot["cache_index"]].occluders
        target = target._replace(occluders=still if object_poses is None else with_moved_objects(still, *object_poses))
        if _disturbed(target, self._surveyed.get(index, still.boxes)):
            self._surveyed[index] = target.occluders.boxes
            fresh = build_object_goal(
                self.context.scene_cache.nav_buffer[slot["cache_index"]], target.occluders, target.quarry
            )
            if len(fresh.distance_field.viewpoints):
                target, self._hops[index] = fresh, NO_HOP
        self._targets.put(index, target)

    def goals(self, env_ids: Ints, out: NDArray[Any]) -> None:
        out[env_ids] = self.context.states["category"][env_ids]

    def route(self, index: int) -> Floats:
        slot = self.context.states[index]
        place, x, y = int(slot["cache_index"]), float(slot["start_x"]), float(slot["start_y"])
        occluders, quarry, distance_field = self._target(place, int(slot["category"]))
        if instance_in_reach(occluders, quarry, x, y) != NO_INSTANCE:
            return np.array([(x, y), (x, y)])
        return path_to_viewpoint(self.context.scene_cache.nav_buffer[place].graph, distance_field, x, y)

    def plan(self, index: int) -> list[int] | None:
        slot = self.context.states[index]
        pose = slot["anchor_x"], slot["anchor_y"], slot["yaw"]
        return plan_to_object(self.context.scene_cache.nav_buffer[slot["cache_index"]], self._targets[index], pose)

    def goal_name(self, index: int) -> str:
        """The name of what a slot seeks, built in or not."""
        slot = self.context.states[index]
        return self._hunts[slot["cache_index"]].name(int(slot["category"]))

    def info(self) -> dict[str, NDArray[Any]]:
        # Gymnasium's wrappers that convert arrays, such as NumpyToTorch, refuse an info that holds names.
        return {"category": self.context.states["category"].copy()}


def _checked_category(goal: Any, ids: dict[str, int], world: int) -> int:
    if isinstance(goal, str):
        if goal not in ids:
            raise InputError(unknown(f"category in world {world}", goal, ids))
        return ids[goal]
    if isinstance(goal, bool) or not isinstance(goal, numbers.Integral):
        raise InputError(f"ObjectNav's goal must be a category's name, such as 'chair', or its id, not {goal!r}.")
    if int(goal) not in ids.values():
        present = ", ".join(f"{number} ({name})" for name, number in ids.items()) or "no objects"
        raise InputError(f"World {world} has nothing with the category id {goal}. It has {present}.")
    return int(goal)


def _disturbed(target: ObjectGoal, surveyed: Floats) -> bool:
    """Whether an instance, or something within reach of one, has left the box in which it was `surveyed`."""
    boxes, reach = target.occluders.boxes, target.quarry.reach
    moved = np.abs(boxes - surveyed).max(axis=(1, 2)) > _STALE
    others, instances = np.concatenate([boxes[moved], surveyed[moved]])[:, None], boxes[target.quarry.instances[:, 0]]
    gaps = np.maximum(others[..., 0, :2] - instances[:, 1, :2], instances[:, 0, :2] - others[..., 1, :2])
    return bool((gaps.max(axis=2) < reach).any())


@kernel
def _measure(
    nav_buffer: Sequence[NavData],
    targets: Sequence[ObjectGoal],
    states: EnvStates,
    hops: Ints,
    starting: bool,
    env_ids: Ints,
) -> None:
    """`anchor_distance` is to the border of the places of success, from within it too. `distance` is 0 within it."""
    for index in env_ids:
        slot = states[index]
        occluders, quarry, distance_field = targets[index]
        if starting:
            slot.distance, hops[index] = math.inf, NO_HOP
        slot.before = slot.distance
        x, y = (slot.x, slot.y) if starting else (slot.anchor_x, slot.anchor_y)
        if slot.anchor_moved > 0 or hops[index] == NO_HOP:
            known = hops[index] != NO_HOP and slot.anchor_moved < math.inf
            before, moved = (slot.anchor_distance, slot.anchor_moved) if known else (0.0, math.inf)
            graph = nav_buffer[slot.cache_index].graph
            slot.anchor_distance, hops[index] = nearest_viewpoint(
                graph, distance_field, x, y, before, moved, hops[index]
            )
        item = instance_in_reach(occluders, quarry, slot.x, slot.y)
        slot.arrived = item != NO_INSTANCE
        if slot.arrived:
            slot.distance = 0.0
        elif hops[index] != NO_HOP:
            slot.distance = slot.anchor_distance + math.sqrt((slot.x - x) ** 2 + (slot.y - y) ** 2)
            item = int(distance_field.viewpoints[final_viewpoint(distance_field, hops[index]), 2])
        if item != NO_INSTANCE:
            slot.goal_x, slot.goal_y = occluders.frames[item, 0, 3], occluders.frames[item, 1, 3]
