"""Sorting failed paths into kinds. docs/teachers.md gives the rules."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from simgen.core.kernel import Floats
from simgen.nav.metrics import max_retreat
from simgen.nav.nav_data import NavData, ShortestPaths
from simgen.sim.simulator import Simulator
from simgen.world.world import Door

DEAD_END, DOOR, GAP = "trapped in a dead end", "missed a door", "stuck in a gap"
OSCILLATING, COLLIDED, LOST = "oscillating", "collided", "lost"
KINDS = (DEAD_END, DOOR, GAP, OSCILLATING, COLLIDED, LOST)

_LAST_STEPS = 150
# In metres.
_STUCK, _SLACK, _DOOR_IN_SIGHT, _POCKET, _CELL = 0.5, 0.4, 2.0, 1.0, 0.5
_PRESSING, _NEW_GROUND = 0.3, 0.4


@dataclass(frozen=True)
class FailedEpisode:
    """A `trail` of rows (x, y, collided), and the shortest `route` from its start. It may have ended in a `crash`.

    `left` is the geodesic distance at its end. `goal` is None where that is no single point.
    """

    trail: Floats
    route: Floats
    left: float
    nav_data: NavData
    doors: Sequence[Door] = ()
    goal: tuple[float, float] | None = None
    crash: bool = False

    @property
    def kind(self) -> str:
        """The first that fits, judged mostly by the trail's end."""
        points, contact = self.trail[-_LAST_STEPS:, :2], self.trail[-_LAST_STEPS:, 2].mean()
        if self.crash:
            return COLLIDED
        if np.ptp(points, axis=0).max() < 2 * _STUCK and contact > 0 and self._in_a_gap(points[-1]):
            return GAP
        if contact > _PRESSING:
            return COLLIDED
        if self._passed_a_door():
            return DOOR
        if self.goal is not None and self._in_a_pocket(points, self.goal):
            return DEAD_END
        walked = np.hypot(*np.diff(points, axis=0).T).sum()
        cells = len(np.unique(points // _CELL, axis=0))
        return OSCILLATING if cells * _CELL <= max(_NEW_GROUND * walked, 4 * _CELL) else LOST

    def _in_a_gap(self, point: Floats) -> bool:
        """Whether there are obstacles on opposite sides, with little more than the body's width between them."""
        starts, ends = np.hsplit(self.nav_data.obstacles.segments, 2)
        along = ends - starts
        shares = ((point - starts) * along).sum(1) / np.maximum((along**2).sum(1), 1e-12)
        ways = starts + shares.clip(0, 1)[:, None] * along - point
        distances = np.hypot(*ways.T)
        nearest = distances.argmin()
        opposite = ways @ ways[nearest] < -0.5 * distances * distances[nearest]
        return bool(distances[nearest] + distances[opposite].min(initial=math.inf) < 2 * self.nav_data.radius + _SLACK)

    def _passed_a_door(self) -> bool:
        """Whether the agent came near a door that it still had to take, and never went into it."""
        route = shapely.LineString(self.route)
        for door in self.doors:
            centre = shapely.Point(door.centre)
            is_ahead = route.distance(centre) <= door.width / 2 and route.length - route.project(centre) < self.left
            if is_ahead and door.width / 2 < np.hypot(*(self.trail[:, :2] - door.centre).T).min() < _DOOR_IN_SIGHT:
                return True
        return False

    def _in_a_pocket(self, points: Floats, goal: tuple[float, float]) -> bool:
        """Whether the way on, from where the agent was nearest to the goal, begins by leading well away from it."""
        routes, nearest = ShortestPaths(self.nav_data, goal), points[np.hypot(*(points - goal).T).argmin()]
        return math.isfinite(routes.distance(*nearest)) and max_retreat(routes.path(*nearest)) >= _POCKET


def classify_failure(sim: Simulator, index: int, trail: Floats, doors: Sequence[Door]) -> str:
    """The kind of failure of the episode that has just ended in one environment. `doors` are its world's open ones."""
    slot = sim.states[index]
    goal = (float(slot["goal_x"]), float(slot["goal_y"])) if sim.options.task == "PointNav" else None
    nav_data = sim.scene_cache.nav_buffer[slot["cache_index"]]
    crash = bool(slot["collided"] and slot["terminated"])
    return FailedEpisode(trail, sim.task.route(index), float(slot["distance"]), nav_data, doors, goal, crash).kind
