"""ObjectNav: get to any object of a category, given only the category's id."""

import math
import numbers
from collections.abc import Sequence
from functools import cache, partial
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
from simgen.sim.tasks.base import CUSTOM_EPISODE, EpisodeSpec, Task, parse_start
from simgen.sim.worlds import LoadedWorld

_CUSTOM_GOALS_KEPT = 64
# The viewpoints are found again once an instance, or something within reach of one, has moved this many metres.
_STALE_DISTANCE = 0.05


class _WorldData(NamedTuple):
    """The task's data for a loaded world: its episodes, its objects, and the episodes' goals."""

    episode_specs: tuple[EpisodeSpec, ...]
    occluders: Occluders
    category_ids: dict[str, int]
    goals: tuple[tuple[GoalInstances, DistanceField], ...]

    def category_name(self, category: int) -> str:
        """Return the name that has an id in this world. Names that are not built in may share one."""
        return " or ".join([name for name, number in self.category_ids.items() if number == category])


class ObjectNav(Task):
    """The task of finding an object of a category.

    The robot has arrived when one point on an instance's surface is both within `success_distance` of its axis and in
    sight. It need not face the object, and the camera plays no part. The state's `distance` is the geodesic distance to
    the nearest such place, over all instances, and its goal position is that instance's. `nav/object_goal.py` has more.

    Packs store no episodes for it. They are derived when a world is loaded, from its hash, the robot's body and
    `success_distance`, so they are the same with any sensors or engine. A world with nothing to find has none.

    If objects are pushed, success uses their current poses. Paths still go around the obstacles' initial poses.
    """

    goal_description = "The id of the category to find."
    success_description = "an instance in sight"
    default_learner = "objectnav"
    no_episodes_remedy = (
        "A world needs an object that the robot can get to and see, and floor that is out of its reach to start from. "
        "Use furnished worlds, a smaller robot, or a success_distance of about 1 m."
    )

    def __init__(self, context: SimContext) -> None:
        super().__init__(context)
        self._nav_buffer = context.scene_cache.nav_buffer
        self._world_data = context.scene_cache.add_buffer(self._build_world_data)
        # The goals that no derived episode has, by load id and category.
        self._custom_goals: dict[tuple[int, int], ObjectGoal] = {}

        # For each environment: its goal among the objects as they now stand, and the first hop of its shortest path.
        self._goals: PerWorldBuffer[ObjectGoal] = PerWorldBuffer()
        self._hops = np.full(context.num_envs, NO_HOP)
        # The object poses that each goal was last updated for, and the objects' boxes when its viewpoints were found.
        self._object_poses: list[ObjectPoses | None] = [None] * context.num_envs
        self._viewpoint_boxes: dict[int, Floats] = {}

    def episode_specs(self, cache_index: int) -> tuple[EpisodeSpec, ...]:
        return self._world_data[cache_index].episode_specs

    def custom_episode(self, world: int, start: Any, goal: Any) -> EpisodeSpec:
        scene_cache = self.context.scene_cache
        x, y, yaw = parse_start(scene_cache.loaded_world(world), start)
        cache_index = scene_cache.load(world)
        data = self._world_data[cache_index]
        category = _parse_category(goal, data.category_ids, world)
        occluders, instances, field = self._static_goal(cache_index, category)
        distance, _ = nearest_viewpoint(self._nav_buffer[cache_index].graph, field, x, y, 0.0, math.inf, NO_HOP)
        if math.isinf(distance) and instance_in_reach(occluders, instances, x, y) == NO_INSTANCE:
            raise InputError(
                f"World {world} has no way from {[x, y]} to where this body would see a {data.category_name(category)} "
                f"within {instances.reach:g} m. Choose another start or goal, or a larger success_distance."
            )
        return EpisodeSpec(CUSTOM_EPISODE, x, y, yaw, 0.0, 0.0, category)

    def goal_of(self, spec: EpisodeSpec) -> int:
        return spec.category

    def reset(self, env_ids: Ints) -> None:
        states = self.context.states
        cache_indices = states["cache_index"][env_ids].tolist()
        categories = states["category"][env_ids].tolist()
        for env_id, cache_index, category in zip(env_ids.tolist(), cache_indices, categories, strict=True):
            self._goals.put(env_id, self._static_goal(cache_index, category))
            self._object_poses[env_id] = None
            self._viewpoint_boxes.pop(env_id, None)
        self._hops[env_ids] = NO_HOP
        states["distance"][env_ids] = math.inf
        _update(self._nav_buffer.items, self._goals.items, states, self._hops, env_ids)

    def update(self, env_ids: Ints) -> None:
        object_poses = self.context.object_poses
        if any(object_poses) or any(self._object_poses):
            for env_id in env_ids.tolist():
                if object_poses[env_id] is not self._object_poses[env_id]:
                    self._follow_pushed_objects(env_id)
        _update(self._nav_buffer.items, self._goals.items, self.context.states, self._hops, env_ids)

    @staticmethod
    def goal_space() -> spaces.Discrete[np.int64]:
        return spaces.Discrete(CATEGORY_COUNT)

    def observe_goal(self, env_ids: Ints, out: NDArray[Any]) -> None:
        out[env_ids] = self.context.states["category"][env_ids]

    def info(self) -> dict[str, NDArray[Any]]:
        # Gymnasium's wrappers that convert arrays, such as NumpyToTorch, refuse an info that holds names.
        return {"category": self.context.states["category"].copy()}

    def route(self, env_id: int) -> Floats:
        state = self.context.states[env_id]
        cache_index = int(state["cache_index"])
        x, y = float(state["start_x"]), float(state["start_y"])
        occluders, instances, field = self._static_goal(cache_index, int(state["category"]))
        if instance_in_reach(occluders, instances, x, y) != NO_INSTANCE:
            return np.array([(x, y), (x, y)])
        return path_to_viewpoint(self._nav_buffer[cache_index].graph, field, x, y)

    def plan(self, env_id: int) -> list[int] | None:
        state = self.context.states[env_id]
        pose = state["anchor_x"], state["anchor_y"], state["yaw"]
        return plan_to_object(self._nav_buffer[state["cache_index"]], self._goals[env_id], pose)

    def goal_name(self, env_id: int) -> str:
        state = self.context.states[env_id]
        return self._world_data[state["cache_index"]].category_name(int(state["category"]))

    def _build_world_data(self, loaded: LoadedWorld) -> _WorldData:
        objects = loaded.world.objects
        ids = {name: category_id(name) for name in sorted({item.category for item in objects})}
        occluders = build_occluders(loaded.world, [ids[item.category] for item in objects])
        goal_for = cache(partial(self._build_goal, loaded.nav_data, occluders))
        candidates = list({number for name, number in ids.items() if name not in STRUCTURES})
        episodes = sample_object_episodes(loaded, candidates, goal_for)
        # The goal's position is that of the nearest instance, which is found when the episode starts.
        specs = tuple(
            EpisodeSpec(index, *start, 0.0, 0.0, category) for index, (start, category) in enumerate(episodes)
        )
        goals = [goal_for(category) for category in {spec.category for spec in specs}]
        return _WorldData(specs, occluders, ids, tuple((goal.instances, goal.distance_field) for goal in goals))

    def _build_goal(self, nav_data: NavData, occluders: Occluders, category: int) -> ObjectGoal:
        reach = float(self.context.options.success_distance)
        instances = build_goal_instances(occluders, category, self.context.robot.body, reach)
        return build_object_goal(nav_data, occluders, instances)

    def _static_goal(self, cache_index: int, category: int) -> ObjectGoal:
        """Return the goal of a category in a loaded world in which nothing has moved."""
        data = self._world_data[cache_index]
        for instances, field in data.goals:
            if instances.category == category:
                return ObjectGoal(data.occluders, instances, field)
        key = self.context.scene_cache.load_id(cache_index), category
        if key not in self._custom_goals:
            self._custom_goals[key] = self._build_goal(self._nav_buffer[cache_index], data.occluders, category)
            if len(self._custom_goals) > _CUSTOM_GOALS_KEPT:
                del self._custom_goals[next(iter(self._custom_goals))]
        return self._custom_goals[key]

    def _follow_pushed_objects(self, env_id: int) -> None:
        """Bring an environment's goal up to date with its object poses."""
        cache_index = self.context.states["cache_index"][env_id]
        poses = self.context.object_poses[env_id]
        self._object_poses[env_id] = poses
        static = self._world_data[cache_index].occluders
        occluders = static if poses is None else with_moved_objects(static, poses.objects, poses.frames)
        goal = self._goals[env_id]._replace(occluders=occluders)
        if _viewpoints_are_stale(goal, self._viewpoint_boxes.get(env_id, static.boxes)):
            self._viewpoint_boxes[env_id] = occluders.boxes
            rebuilt = build_object_goal(self._nav_buffer[cache_index], occluders, goal.instances)
            if len(rebuilt.distance_field.viewpoints):
                goal = rebuilt
                self._hops[env_id] = NO_HOP
        self._goals.put(env_id, goal)


def _parse_category(goal: Any, ids: dict[str, int], world: int) -> int:
    """Return the id of a caller's goal, which is the name or the id of one of a world's categories."""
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


def _viewpoints_are_stale(goal: ObjectGoal, old_boxes: Floats) -> bool:
    """Return whether an instance, or something within reach of one, has moved since the objects had `old_boxes`."""
    boxes = goal.occluders.boxes
    has_moved = np.abs(boxes - old_boxes).max(axis=(1, 2)) > _STALE_DISTANCE
    movers = np.concatenate([boxes[has_moved], old_boxes[has_moved]])[:, None]
    instances = boxes[goal.instances.rows[:, 0]]
    gaps = np.maximum(movers[..., 0, :2] - instances[:, 1, :2], instances[:, 0, :2] - movers[..., 1, :2])
    return bool((gaps.max(axis=2) < goal.instances.reach).any())


@kernel
def _update(
    nav_buffer: Sequence[NavData], goals: Sequence[ObjectGoal], states: EnvStates, hops: Ints, env_ids: Ints
) -> None:
    """Update the distances, `arrived` and the goal position.

    `anchor_distance` is to the border of the success region, even from inside it. `distance` is 0 inside it.
    """
    for env_id in env_ids:
        state = states[env_id]
        occluders, instances, field = goals[env_id]
        state.previous_distance = state.distance
        x, y = state.anchor_x, state.anchor_y
        if state.anchor_moved > 0 or hops[env_id] == NO_HOP:
            has_bound = hops[env_id] != NO_HOP and state.anchor_moved < math.inf
            before, moved = (state.anchor_distance, state.anchor_moved) if has_bound else (0.0, math.inf)
            graph = nav_buffer[state.cache_index].graph
            state.anchor_distance, hops[env_id] = nearest_viewpoint(graph, field, x, y, before, moved, hops[env_id])
        item = instance_in_reach(occluders, instances, state.x, state.y)
        state.arrived = item != NO_INSTANCE
        if state.arrived:
            state.distance = 0.0
        elif hops[env_id] != NO_HOP:
            state.distance = state.anchor_distance + math.sqrt((state.x - x) ** 2 + (state.y - y) ** 2)
            item = int(field.viewpoints[final_viewpoint(field, hops[env_id]), 2])
        if item != NO_INSTANCE:
            state.goal_x, state.goal_y = occluders.frames[item, 0, 3], occluders.frames[item, 1, 3]
