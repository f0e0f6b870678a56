"""A world reduced to the arrays that motion, sensing and planning need."""

import math
from typing import NamedTuple

import numpy as np

from simgen.kernel import Floats, Floats32
from simgen.nav.edges import Edges, index_edges
from simgen.nav.free_space import FreeSpace, rings
from simgen.nav.geodesic import DIRECT, fill_field, geodesic
from simgen.nav.roadmap import Roadmap, build_roadmap
from simgen.world.assets import Vec2


class Chart(NamedTuple):
    """`solid` is the true outline of the obstacles and the ground's edge, for a body of `radius`.

    `outline` is the same for loops that go through all of it: a row of x and one of y, with NaN between rings.
    """

    solid: Edges
    outline: Floats32
    roadmap: Roadmap
    radius: float


def build_chart(space: FreeSpace) -> Chart:
    bounds = space.ground.bounds
    boundary = rings(space.floor)
    points = np.vstack([part for ring in boundary for part in (ring, (np.nan, np.nan))])
    outline = np.ascontiguousarray(points.T, dtype=np.float32)
    return Chart(
        index_edges(boundary, bounds), outline, build_roadmap(rings(space.regions), bounds), float(space.radius)
    )


class Routes:
    """The shortest ways to one goal."""

    def __init__(self, chart: Chart, goal: Vec2) -> None:
        self.chart = chart
        self.goal = (float(goal[0]), float(goal[1]))
        self.field = np.empty(len(chart.roadmap.nodes))
        fill_field(chart.roadmap, *self.goal, self.field)

    def distance(self, x: float, y: float) -> float:
        """The geodesic distance from a point where the body can stand. Infinity if there is no way."""
        return self._query(x, y)[0]

    def path(self, x: float, y: float) -> Floats:
        """The corners (N, 2) of the shortest path from a point that has one."""
        roadmap, points = self.chart.roadmap, [(x, y)]
        node = self._query(x, y)[1]
        while node != DIRECT:
            points.append(tuple(roadmap.nodes[node]))
            if self.field[node] <= math.dist(points[-1], self.goal) + 1e-9:
                break
            links = slice(roadmap.first[node], roadmap.first[node + 1])
            node = roadmap.links[links][np.argmin(self.field[roadmap.links[links]] + roadmap.lengths[links])]
        return np.array([*points, self.goal])

    def _query(self, x: float, y: float) -> tuple[float, int]:
        return geodesic(self.chart.roadmap, self.field, *self.goal, float(x), float(y), 0.0, math.inf)
