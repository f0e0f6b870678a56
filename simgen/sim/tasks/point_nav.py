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
from simgen.nav.geodesic import begin_field, geodesic
from simgen.nav.metrics import ROUTE_FEATURES, route_features
from simgen.nav.nav_data import NavData, ShortestPaths
from simgen.nav.oracle import plan_to_point
from simgen.sim.capacity import require_memory
from simgen.sim.context import SimContext
from simgen.sim.state import EnvStates
from simgen.sim.tasks.base import CUSTOM_EPISODE, EpisodeSpec, Task, as_floats, checked_start, require_open
from simgen.sim.worlds import LoadedWorld
from simgen.world.assets import Vec2

MAX_GOAL_DISTANCE = 10_000.0

_log = logging.getLogger(__name__)


class PointNav(Task):
    """Row i of `_fields` is slot i's geodesic field, which is filled only as far out as its queries need."""

    has_point_goal = True
    uses_stored_episodes = True
    goal_description = (
        "The straight-line distance in metres, and the cosine and sine of the bearing, counter-clockwise."
    )

    def __init__(self, context: SimContext) -> None:
        super().__init__(context)
        self._errands = context.scene_cache.add_buffer(self._playable)
        self._fields = np.empty((len(context.states), 0))
        self._most_nodes = 0
        self._warned = False

    @property
    def goal_radius(self) -> float:
        # The region is a ball in geodesic distance, so the shortest path to the goal is the shortest to it too.
        return float(self.context.options.success_distance)

    @staticmethod
    def goal_space() -> spaces.Box:
        low, high = np.array([[0, -1, -1], [MAX_GOAL_DISTANCE, 1, 1]], dtype=np.float32)
        return spaces.Box(low, high)

    def _playable(self, site: LoadedWorld) -> tuple[EpisodeSpec, ...]:
        self._most_nodes = max(self._most_nodes, len(site.nav_data.graph.nodes))
        episodes = site.world.episodes
        kept = tuple(
            EpisodeSpec(index, *episode.start, *episode.goal)
            for index, episode in enumerate(episodes)
            if site.checked or is_playable(site.space, site.nav_data, episode)
        )
        if len(kept) < len(episodes) and not self._warned:
            self._warned = True
            _log.warning(
                "These worlds were checked for another body, or have episodes that cross water. Episodes that this "
                "robot cannot play are left out: %d of %d in the first world that has any.",
                len(episodes) - len(kept),
                len(episodes),
            )
        return kept

    def episode_specs(self, place: int) -> tuple[EpisodeSpec, ...]:
        return self._errands[place]

    def episodes(self, world: int) -> list[int]:
        count = self.context.scene_cache.checked_episodes(world)
        return super().episodes(world) if count is None else list(range(count))

    def custom(self, world: int, start: Any, goal: Any, usual: EpisodeSpec | None) -> EpisodeSpec:
        site = self.context.scene_cache.loaded_world(world)
        x, y, yaw = checked_start(site, usual[1:4] if usual and start is None else start)
        point = as_floats((usual.goal_x, usual.goal_y) if usual and goal is None else goal)
        if point.shape != (2,) or not np.isfinite(point).all():
            raise InputError(f"goal must be (x, y), both finite, not {goal!r}.")
        goal_x, goal_y = point.tolist()
        require_open(site, "goal", goal_x, goal_y)
        if math.isinf(ShortestPaths(site.nav_data, (goal_x, goal_y)).distance(x, y)):
            raise InputError(f"World {world} has no way from {[x, y]} to {[goal_x, goal_y]} for this body.")
        return EpisodeSpec(CUSTOM_EPISODE, x, y, yaw, goal_x, goal_y)

    def begin(self, env_ids: Ints) -> None:
        if (missing := self._most_nodes + 1 - self._fields.shape[1]) > 0:
            # A very large world needs more than was allowed for at the start. Padding holds the old array too.
            require_memory(len(self._fields), 2 * (self._most_nodes + 1) * self._fields.itemsize)
            self._fields = np.pad(self._fields, ((0, 0), (0, missing)))
        _begin(self.context.scene_cache.nav_buffer.items, self.context.states, self._fields, env_ids)

    def measure(self, env_ids: Ints) -> None:
        context = self.context
        _measure(
            context.scene_cache.nav_buffer.items,
            context.states,
            self._fields,
            float(context.options.success_distance),
            env_ids,
        )

    def goals(self, env_ids: Ints, out: NDArray[Any]) -> None:
        _goals(self.context.states, out, env_ids)

    def route(self, index: int) -> Floats:
        slot = self.context.states[index]
        return self._routes(index).path(slot["start_x"], slot["start_y"])

    def plan(self, index: int) -> list[int] | None:
        slot = self.context.states[index]
        pose = slot["anchor_x"], slot["anchor_y"], slot["yaw"]
        return plan_to_point(self._routes(index), pose, self.context.options.success_distance)

    def goal_point(self, env_id: int) -> Vec2:
        state = self.context.states[env_id]
        return float(state["goal_x"]), float(state["goal_y"])

    @classmethod
    def route_features(cls, world: LoadedWorld, episodes: Sequence[int]) -> Floats:
        rows = []
        for index in episodes:
            episode = world.world.episodes[index]
            x, y, yaw = episode.start
            rows.append(route_features(ShortestPaths(world.nav_data, episode.goal).path(x, y), yaw))
        return np.array(rows).reshape(-1, len(ROUTE_FEATURES))

    def _routes(self, index: int) -> ShortestPaths:
        slot = self.context.states[index]
        return ShortestPaths(self.context.scene_cache.nav_buffer[slot["cache_index"]], (slot["goal_x"], slot["goal_y"]))


@kernel
def _begin(nav_buffer: Sequence[NavData], states: EnvStates, fields: Floats, env_ids: Ints) -> None:
    for index in env_ids:
        slot, field = states[index], fields[index]
        graph = nav_buffer[slot.cache_index].graph
        begin_field(graph, field)
        slot.distance, _ = geodesic(graph, field, slot.goal_x, slot.goal_y, slot.x, slot.y, 0.0, math.inf)
        slot.anchor_distance = slot.distance


@kernel
def _measure(
    nav_buffer: Sequence[NavData], states: EnvStates, fields: Floats, success_distance: float, env_ids: Ints
) -> None:
    for index in env_ids:
        slot = states[index]
        slot.before, x, y = slot.distance, slot.anchor_x, slot.anchor_y
        if slot.anchor_moved > 0:
            # Pushing can lead to where the unchanged world has no way to the goal, and there nothing is known.
            known = slot.anchor_distance < math.inf and slot.anchor_moved < math.inf
            before, moved = (slot.anchor_distance, slot.anchor_moved) if known else (0.0, math.inf)
            graph = nav_buffer[slot.cache_index].graph
            slot.anchor_distance, _ = geodesic(graph, fields[index], slot.goal_x, slot.goal_y, x, y, before, moved)
        if slot.anchor_distance < math.inf:
            slot.distance = slot.anchor_distance + math.sqrt((slot.x - x) ** 2 + (slot.y - y) ** 2)
        slot.arrived = slot.distance < success_distance


@kernel
def _goals(states: EnvStates, out: Floats32, env_ids: Ints) -> None:
    for index in env_ids:
        slot = states[index]
        dx, dy = slot.goal_x - slot.believed_x, slot.goal_y - slot.believed_y
        bearing = math.atan2(dy, dx) - math.radians(slot.believed_yaw)
        out[index, 0] = min(math.sqrt(dx * dx + dy * dy), MAX_GOAL_DISTANCE)
        out[index, 1], out[index, 2] = math.cos(bearing), math.sin(bearing)
