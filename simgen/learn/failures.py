"""Classifying failed episodes by their paths.

An episode gets the first kind that fits. Most are judged by its last 150 steps.

- Collided: a collision ended it.
- Stuck in a gap: it stayed within 1 m, touched something, and stands between obstacles that are less than 0.4 m
  further apart than it is wide.
- Collided: over 30% of its steps were blocked.
- Missed a door: it came within 2 m of a door that it still had to take, and never went into it.
- Trapped in a dead end: from where it was nearest to the goal, the shortest path leads 1 m or more further away.
- Oscillating: at most 40% of its path was over new ground.
- Lost: none of these.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from simgen.core.kernel import Floats
from simgen.nav.metrics import max_retreat
from simgen.nav.nav_data import NavData, ShortestPaths
from simgen.sim.simulator import Simulator
from simgen.world.world import Door, World

DEAD_END = "trapped in a dead end"
DOOR = "missed a door"
GAP = "stuck in a gap"
OSCILLATING = "oscillating"
COLLIDED = "collided"
LOST = "lost"
KINDS = (DEAD_END, DOOR, GAP, OSCILLATING, COLLIDED, LOST)

_LAST_STEPS = 150
# In metres.
_STUCK_EXTENT = 1.0
_GAP_SLACK = 0.4
_DOOR_IN_SIGHT = 2.0
_DEAD_END_DEPTH = 1.0
_CELL = 0.5
# Shares of the last steps, and of the distance driven in them.
_MAX_CONTACT_SHARE = 0.3
_MIN_NEW_GROUND_SHARE = 0.4


@dataclass(frozen=True)
class FailedEpisode:
    """An episode's `trail` of rows (x, y, collided), and the shortest `route` from its start.

    `distance_left` is the geodesic distance at its end. `goal` is None where that is no single point.
    `crash` says whether a collision ended it.
    """

    trail: Floats
    route: Floats
    distance_left: float
    nav_data: NavData
    doors: Sequence[Door] = ()
    goal: tuple[float, float] | None = None
    crash: bool = False

    @property
    def kind(self) -> str:
        """The first kind that fits, judged mostly by the trail's end."""
        if self.crash:
            return COLLIDED
        points = self.trail[-_LAST_STEPS:, :2]
        contact_share = self.trail[-_LAST_STEPS:, 2].mean()
        if np.ptp(points, axis=0).max() < _STUCK_EXTENT and contact_share > 0 and self._is_in_gap(points[-1]):
            return GAP
        if contact_share > _MAX_CONTACT_SHARE:
            return COLLIDED
        if self._missed_door():
            return DOOR
        if self.goal is not None and self._is_in_dead_end(points, self.goal):
            return DEAD_END
        driven = np.hypot(*np.diff(points, axis=0).T).sum()
        new_ground = len(np.unique(points // _CELL, axis=0)) * _CELL
        return OSCILLATING if new_ground <= max(_MIN_NEW_GROUND_SHARE * driven, 4 * _CELL) else LOST

    def _is_in_gap(self, point: Floats) -> bool:
        """Whether there are obstacles on opposite sides, with little more than the body's width between them."""
        starts, ends = np.hsplit(self.nav_data.obstacles.segments, 2)
        edges = ends - starts
        projections = ((point - starts) * edges).sum(1) / np.maximum((edges**2).sum(1), 1e-12)
        to_segments = starts + projections.clip(0, 1)[:, None] * edges - point
        distances = np.hypot(*to_segments.T)
        nearest = distances.argmin()
        # Opposite means more than 120 degrees from the direction of the nearest obstacle.
        is_opposite = to_segments @ to_segments[nearest] < -0.5 * distances * distances[nearest]
        width = distances[nearest] + distances[is_opposite].min(initial=math.inf)
        return bool(width < 2 * self.nav_data.radius + _GAP_SLACK)

    def _missed_door(self) -> bool:
        """Whether the agent came near a door that it still had to take, and never went into it."""
        route = shapely.LineString(self.route)
        for door in self.doors:
            centre = shapely.Point(door.centre)
            is_on_route = route.distance(centre) <= door.width / 2
            if is_on_route and route.length - route.project(centre) < self.distance_left:
                closest_approach = np.hypot(*(self.trail[:, :2] - door.centre).T).min()
                if door.width / 2 < closest_approach < _DOOR_IN_SIGHT:
                    return True
        return False

    def _is_in_dead_end(self, points: Floats, goal: tuple[float, float]) -> bool:
        """Whether the shortest path, from where the agent was nearest to the goal, leads well away from the goal."""
        paths = ShortestPaths(self.nav_data, goal)
        nearest = points[np.hypot(*(points - goal).T).argmin()]
        return math.isfinite(paths.distance(*nearest)) and max_retreat(paths.path(*nearest)) >= _DEAD_END_DEPTH


def open_doors(world: World) -> tuple[Door, ...]:
    return tuple(door for door in world.doors if not door.closed)


def classify_failure(sim: Simulator, env_id: int, trail: Floats, doors: Sequence[Door]) -> str:
    """The kind of failure of the episode that has just ended in one environment. `doors` are the open doors."""
    state = sim.states[env_id]
    episode = FailedEpisode(
        trail=trail,
        route=sim.task.route(env_id),
        distance_left=float(state["distance"]),
        nav_data=sim.scene_cache.nav_buffer[state["cache_index"]],
        doors=doors,
        goal=sim.task.goal_point(env_id),
        crash=bool(state["collided"] and state["terminated"]),
    )
    return episode.kind
