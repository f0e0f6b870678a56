"""A world reduced to the arrays that motion, sensing and planning need."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simgen.core.kernel import Floats
from simgen.nav.edges import EdgeGrid, build_edge_grid
from simgen.nav.free_space import FreeSpace, boundary_rings
from simgen.nav.geodesic import DIRECT, begin_field, geodesic
from simgen.nav.visibility_graph import VisibilityGraph, build_visibility_graph
from simgen.world.assets import Vec2
from simgen.world.world import World


class NavData(NamedTuple):
    """`solid` is the true outline of the obstacles and the ground's edge, for a body of `radius`."""

    obstacles: EdgeGrid
    graph: VisibilityGraph
    radius: float


def build_nav_data(space: FreeSpace) -> NavData:
    bounds = space.ground.bounds
    graph = build_visibility_graph(boundary_rings(space.regions), bounds)
    return NavData(build_edge_grid(boundary_rings(space.floor), bounds), graph, float(space.radius))


class WorldGeometry:
    """A world with its free space and its chart, each made when it is first needed."""

    def __init__(self, world: World) -> None:
        self.world = world

    @cached_property
    def space(self) -> FreeSpace:
        return FreeSpace(self.world)

    @cached_property
    def nav_data(self) -> NavData:
        return build_nav_data(self.space)


class ShortestPaths:
    """The shortest ways to one goal."""

    def __init__(self, nav_data: NavData, goal: Vec2) -> None:
        self.nav_data = nav_data
        self.goal = (float(goal[0]), float(goal[1]))
        self.field = np.empty(len(nav_data.graph.nodes) + 1)
        begin_field(nav_data.graph, self.field)

    def distance(self, x: float, y: float, within: float = math.inf) -> float:
        """The geodesic distance from a point where the body can stand. Infinity if there is no way `within` so far."""
        distance = self._query(x, y, within)[0]
        return distance if distance <= within else math.inf

    def path(self, x: float, y: float) -> Floats:
        """The corners (N, 2) of the shortest path from a point that has one."""
        graph, points = self.nav_data.graph, [(x, y)]
        node = self._query(x, y)[1]
        while node != DIRECT:
            points.append(tuple(graph.nodes[node]))
            if self.field[node] <= math.dist(points[-1], self.goal) + 1e-9:
                break
            links = graph.links[graph.first[node] : graph.first[node + 1]]
            node = links[np.argmin(self.field[links] + np.hypot(*(graph.nodes[links] - points[-1]).T))]
        return np.array([*points, self.goal])

    def _query(self, x: float, y: float, within: float = math.inf) -> tuple[float, int]:
        return geodesic(self.nav_data.graph, self.field, *self.goal, float(x), float(y), 0.0, float(within))
