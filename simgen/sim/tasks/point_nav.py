"""PointNav: get to a point, given its distance and bearing."""

import logging
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from simgen.core.errors import InputError
from simgen.core.kernel import Floats, Floats32, Ints, kernel
from simgen.nav.episodes import is_playable
from simgen.nav.geodesic import clear_field, geodesic
from simgen.nav.metrics import ROUTE_FEATURES, route_features
from simgen.nav.nav_data import NavData, ShortestPaths
from simgen.nav.oracle import plan_to_point
from simgen.sim.capacity import require_memory
from simgen.sim.context import SimContext
from simgen.sim.state import EnvStates
from simgen.sim.tasks.base import CUSTOM_EPISODE, EpisodeSpec, Task, as_floats, parse_start, require_open_floor
from simgen.sim.worlds import LoadedWorld
from simgen.world.assets import Vec2

_MAX_GOAL_DISTANCE = 10_000.0

_log = logging.getLogger(__name__)


class PointNav(Task):
    """The task of reaching a point. The robot has arrived at a geodesic distance under `success_distance`.

    It plays the world's stored episodes. If they were checked for another body, each is checked again when the world
    is loaded, and those that fail are left out. The goal is observed by odometry, so its noise shows there.
    """

    has_point_goal = True
    uses_stored_episodes = True
    goal_description = (
        "The straight-line distance in metres, and the cosine and sine of the bearing, counter-clockwise."
    )

    def __init__(self, context: SimContext) -> None:
        super().__init__(context)
        self._success_distance = float(context.options.success_distance)
        self._nav_buffer = context.scene_cache.nav_buffer
        self._episode_specs = context.scene_cache.add_buffer(self._playable_episodes)
        # Row i is environment i's geodesic field. It is wide enough for the largest graph that has been loaded.
        self._fields = np.empty((context.num_envs, 0))
        self._max_nodes = 0
        self._has_warned = False

    def episode_specs(self, cache_index: int) -> tuple[EpisodeSpec, ...]:
        return self._episode_specs[cache_index]

    def episodes(self, world: int) -> list[int]:
        count = self.context.scene_cache.count_checked_episodes(world)
        return super().episodes(world) if count is None else list(range(count))

    def custom_episode(self, world: int, start: Any, goal: Any) -> EpisodeSpec:
        loaded = self.context.scene_cache.loaded_world(world)
        x, y, yaw = parse_start(loaded, start)
        point = as_floats(goal)
        if point.shape != (2,) or not np.isfinite(point).all():
            raise InputError(f"goal must be (x, y), both finite, not {goal!r}.")
        goal_x, goal_y = point.tolist()
        require_open_floor(loaded, "goal", goal_x, goal_y)
        if math.isinf(ShortestPaths(loaded.nav_data, (goal_x, goal_y)).distance(x, y)):
            raise InputError(f"World {world} has no way from {[x, y]} to {[goal_x, goal_y]} for this body.")
        return EpisodeSpec(CUSTOM_EPISODE, x, y, yaw, goal_x, goal_y)

    def goal_of(self, spec: EpisodeSpec) -> Vec2:
        return spec.goal_x, spec.goal_y

    @classmethod
    def route_features(cls, world: LoadedWorld, episodes: Sequence[int]) -> Floats:
        rows = []
        for index in episodes:
            episode = world.world.episodes[index]
            x, y, yaw = episode.start
            rows.append(route_features(ShortestPaths(world.nav_data, episode.goal).path(x, y), yaw))
        return np.array(rows).reshape(-1, len(ROUTE_FEATURES))

    @property
    def goal_radius(self) -> float:
        # The goal region is a ball in geodesic distance, so the shortest path to the goal is also the shortest to it.
        return self._success_distance

    def reset(self, env_ids: Ints) -> None:
        width = self._max_nodes + 1
        missing = width - self._fields.shape[1]
        if missing > 0:
            # A very large world needs more than was allowed for at the start. While padding, both arrays are in memory.
            require_memory(len(self._fields), 2 * width * self._fields.itemsize)
            self._fields = np.pad(self._fields, ((0, 0), (0, missing)))
        _reset(self._nav_buffer.items, self.context.states, self._fields, env_ids)

    def update(self, env_ids: Ints) -> None:
        _update(self._nav_buffer.items, self.context.states, self._fields, self._success_distance, env_ids)

    @staticmethod
    def goal_space() -> spaces.Box:
        return spaces.Box(np.array([0, -1, -1], np.float32), np.array([_MAX_GOAL_DISTANCE, 1, 1], np.float32))

    def observe_goal(self, env_ids: Ints, out: NDArray[Any]) -> None:
        _observe_goal(self.context.states, out, env_ids)

    def route(self, env_id: int) -> Floats:
        state = self.context.states[env_id]
        return self._shortest_paths(env_id).path(state["start_x"], state["start_y"])

    def plan(self, env_id: int) -> list[int] | None:
        state = self.context.states[env_id]
        pose = state["anchor_x"], state["anchor_y"], state["yaw"]
        return plan_to_point(self._shortest_paths(env_id), pose, self._success_distance)

    def goal_point(self, env_id: int) -> Vec2:
        state = self.context.states[env_id]
        return float(state["goal_x"]), float(state["goal_y"])

    def _shortest_paths(self, env_id: int) -> ShortestPaths:
        nav_data = self._nav_buffer[self.context.states["cache_index"][env_id]]
        return ShortestPaths(nav_data, self.goal_point(env_id))

    def _playable_episodes(self, loaded: LoadedWorld) -> tuple[EpisodeSpec, ...]:
        self._max_nodes = max(self._max_nodes, len(loaded.nav_data.graph.nodes))
        episodes = loaded.world.episodes
        playable = tuple(
            EpisodeSpec(index, *episode.start, *episode.goal)
            for index, episode in enumerate(episodes)
            if loaded.episodes_checked or is_playable(loaded, episode)
        )
        if len(playable) < len(episodes) and not self._has_warned:
            self._has_warned = True
            _log.warning(
                "These worlds were checked for another body, or have episodes that cross water. Episodes that this "
                "robot cannot play are left out: %d of %d in the first world that has any.",
                len(episodes) - len(playable),
                len(episodes),
            )
        return playable


@kernel
def _reset(nav_buffer: Sequence[NavData], states: EnvStates, fields: Floats, env_ids: Ints) -> None:
    for env_id in env_ids:
        state = states[env_id]
        field = fields[env_id]
        graph = nav_buffer[state.cache_index].graph
        clear_field(graph, field)
        state.distance, _ = geodesic(graph, field, state.goal_x, state.goal_y, state.x, state.y, 0.0, math.inf)
        state.anchor_distance = state.distance


@kernel
def _update(
    nav_buffer: Sequence[NavData], states: EnvStates, fields: Floats, success_distance: float, env_ids: Ints
) -> None:
    for env_id in env_ids:
        state = states[env_id]
        state.previous_distance = state.distance
        x, y = state.anchor_x, state.anchor_y
        if state.anchor_moved > 0:
            # Pushing can take the robot to where the unchanged world has no path to the goal, which leaves no bound.
            has_bound = state.anchor_distance < math.inf and state.anchor_moved < math.inf
            before, moved = (state.anchor_distance, state.anchor_moved) if has_bound else (0.0, math.inf)
            graph = nav_buffer[state.cache_index].graph
            state.anchor_distance, _ = geodesic(graph, fields[env_id], state.goal_x, state.goal_y, x, y, before, moved)
        if state.anchor_distance < math.inf:
            state.distance = state.anchor_distance + math.sqrt((state.x - x) ** 2 + (state.y - y) ** 2)
        state.arrived = state.distance < success_distance


@kernel
def _observe_goal(states: EnvStates, out: Floats32, env_ids: Ints) -> None:
    for env_id in env_ids:
        state = states[env_id]
        dx, dy = state.goal_x - state.odom_x, state.goal_y - state.odom_y
        bearing = math.atan2(dy, dx) - math.radians(state.odom_yaw)
        out[env_id, 0] = min(math.sqrt(dx * dx + dy * dy), _MAX_GOAL_DISTANCE)
        out[env_id, 1] = math.cos(bearing)
        out[env_id, 2] = math.sin(bearing)
