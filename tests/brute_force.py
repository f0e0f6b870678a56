"""A slow planner that shares no code with simgen's."""

import numpy as np
import shapely
from scipy.sparse.csgraph import dijkstra


def brute_force(space, points):
    """All distances between points, over every corner of obstacles that are grown with fine arcs."""
    grown = shapely.union_all(space.pieces).buffer(space.radius, quad_segs=8)
    free = space.ground.buffer(-space.radius, join_style="mitre").difference(grown).simplify(2e-4)
    nodes = np.vstack([points, np.unique(shapely.get_coordinates(free), axis=0)])
    a, b = np.triu_indices(len(nodes), 1)
    roomy = free.buffer(1e-6, join_style="mitre")
    shapely.prepare(roomy)
    clear = shapely.covers(roomy, shapely.linestrings(np.stack([nodes[a], nodes[b]], axis=1)))
    graph = np.zeros((len(nodes), len(nodes)))
    graph[a[clear], b[clear]] = np.linalg.norm(nodes[a[clear]] - nodes[b[clear]], axis=1)
    return dijkstra(graph, directed=False, indices=range(len(points)))[:, : len(points)]
