"""A world reduced to the arrays that motion, sensing and planning need, and shortest-path queries from Python."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simgen.core.kernel import Floats
from simgen.nav.edges import EdgeGrid, build_edge_grid
from simgen.nav.free_space import FreeSpace, boundary_rings
from simgen.nav.geodesic import DIRECT, clear_field, geodesic
from simgen.nav.visibility_graph import VisibilityGraph, build_visibility_graph
from simgen.world.assets import Vec2
from simgen.world.world import World


class NavData(NamedTuple):
    """The geometry of one world for one body, in the form that kernels take.

    Attributes:
        obstacles: The true outline of the obstacles and of the ground's edge, for collisions.
        graph: The visibility graph of the inflated obstacles, for shortest paths.
        radius: The body's radius, in metres.
    """

    obstacles: EdgeGrid
    graph: VisibilityGraph
    radius: float


def build_nav_data(space: FreeSpace) -> NavData:
    """Index a world's obstacles, and build its visibility graph."""
    bounds = space.ground.bounds
    return NavData(
        obstacles=build_edge_grid(boundary_rings(space.floor), bounds),
        graph=build_visibility_graph(boundary_rings(space.regions), bounds),
        radius=float(space.radius),
    )


class WorldGeometry:
    """A world with its free space and its navigation data, each computed when it is first needed."""

    def __init__(self, world: World) -> None:
        self.world = world

    @cached_property
    def space(self) -> FreeSpace:
        return FreeSpace(self.world)

    @cached_property
    def nav_data(self) -> NavData:
        return build_nav_data(self.space)


class ShortestPaths:
    """The shortest paths to one goal point."""

    def __init__(self, nav_data: NavData, goal: Vec2) -> None:
        self.nav_data = nav_data
        self.goal = (float(goal[0]), float(goal[1]))
        self.field = np.empty(len(nav_data.graph.nodes) + 1)
        clear_field(nav_data.graph, self.field)

    def distance(self, x: float, y: float, within: float = math.inf) -> float:
        """Return the geodesic distance from a point where the body can stand, or infinity if it is not `within`."""
        distance, _ = self._query(x, y, within)
        return distance if distance <= within else math.inf

    def path(self, x: float, y: float) -> Floats:
        """Return the corners (N, 2) of the shortest path from a point that has one."""
        graph = self.nav_data.graph
        points = [(x, y)]
        _, node = self._query(x, y)
        while node != DIRECT:
            points.append(tuple(graph.nodes[node]))
            if self.field[node] <= math.dist(points[-1], self.goal) + 1e-9:
                break
            links = graph.links[graph.link_offsets[node] : graph.link_offsets[node + 1]]
            node = links[np.argmin(self.field[links] + np.hypot(*(graph.nodes[links] - points[-1]).T))]
        return np.array([*points, self.goal])

    def _query(self, x: float, y: float, within: float = math.inf) -> tuple[float, int]:
        return geodesic(self.nav_data.graph, self.field, *self.goal, float(x), float(y), 0.0, float(within))
