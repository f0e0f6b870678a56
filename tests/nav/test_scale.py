"""The shortcuts that make large worlds cheap change no answer."""

import math

import numpy as np
import pytest
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from simgen.nav.episodes import sample_episodes
from simgen.nav.free_space import INFLATION_ERROR, FreeSpace, inflate
from simgen.nav.nav_data import ShortestPaths, build_nav_data
from simgen.world.navigation import Sampling
from tests.brute_force import brute_force
from tests.large_worlds import city, forest, furnished


def every_tangent_pair(space, graph):
    """All pairs of corners are tried, and Shapely says which lines are clear."""
    a, b = np.triu_indices(len(graph.nodes), 1)
    corners, tangent = graph.corners, np.ones(len(a), bool)
    dx, dy = (corners[a, :2] - corners[b, :2]).T
    for end in (corners[a], corners[b]):
        tangent &= (dx * end[:, 3] - dy * end[:, 2]) * (dx * end[:, 5] - dy * end[:, 4]) >= -1e-8
    a, b, free = a[tangent], b[tangent], shapely.MultiPolygon(space.regions)
    shapely.prepare(free)
    clear = shapely.covers(free, shapely.linestrings(np.stack([graph.nodes[a], graph.nodes[b]], axis=1)))
    return a[clear], b[clear]


@pytest.mark.parametrize(
    "make",
    [
        pytest.param(lambda: forest(18, 50), id="forest"),
        pytest.param(lambda: city(1), id="city", marks=pytest.mark.slow),
        pytest.param(furnished, id="flat"),
    ],
)
def test_the_sweep_finds_the_links_that_trying_every_pair_does(make):
    space = FreeSpace(make())
    graph = build_nav_data(space).graph
    a, b = every_tangent_pair(space, graph)
    source = np.repeat(np.arange(len(graph.nodes)), np.diff(graph.link_offsets))
    ours = np.column_stack([source, graph.links])[source < graph.links]
    assert sorted(ours.tolist()) == np.column_stack([a, b]).tolist()


def test_a_field_that_is_filled_bit_by_bit_holds_scipys_distances():
    space = FreeSpace(forest(30, 150))
    nav_data = build_nav_data(space)
    nodes, first, links = nav_data.graph.nodes, nav_data.graph.link_offsets, nav_data.graph.links
    goal = space.regions[0].representative_point().coords[0]
    routes = ShortestPaths(nav_data, goal)
    for node in np.argsort(np.hypot(*(nodes - goal).T))[::40]:
        routes.distance(*nodes[node])
    field = routes.field[:-1]
    direct = np.flatnonzero(np.isclose(field, np.hypot(*(nodes - goal).T), rtol=0, atol=1e-12))
    lengths = np.hypot(*(np.repeat(nodes, np.diff(first), axis=0) - nodes[links]).T)
    graph = csr_array((lengths, links, first), shape=(len(nodes), len(nodes)))
    np.testing.assert_allclose(field, (dijkstra(graph, indices=direct) + field[direct, None]).min(axis=0))


def test_distances_among_trunks_and_rocks_are_within_one_percent_of_brute_force():
    space = FreeSpace(forest(8, 10, seed=1))
    nav_data = build_nav_data(space)
    episodes = sample_episodes(nav_data, space.regions_with_margin[0], Sampling(8), 0).episodes
    points = np.array([end for episode in episodes for end in (episode.start[:2], episode.goal)])
    ours = [
        [routes.distance(*point) for point in points] for routes in (ShortestPaths(nav_data, goal) for goal in points)
    ]
    np.testing.assert_allclose(ours, brute_force(space, points), rtol=0.01, atol=1e-9)


def test_a_short_trip_in_a_large_world_fills_little_of_the_field_and_a_long_one_still_ends():
    space = FreeSpace(city(3))
    nav_data = build_nav_data(space)
    routes = ShortestPaths(nav_data, (40, 45))
    assert 25 < routes.distance(60, 60) < 35
    assert np.mean(routes.field[:-1] <= routes.field[-1]) < 0.5
    assert routes.distance(119, 119, within=100) == math.inf
    assert routes.distance(119, 119) == ShortestPaths(nav_data, (40, 45)).distance(119, 119) < 130
    assert routes.distance(119, 119) == pytest.approx(ShortestPaths(nav_data, (119, 119)).distance(40, 45))


def test_episodes_in_a_large_world_have_the_usual_lengths_and_are_spread_over_it():
    space = FreeSpace(city(3))
    sample = sample_episodes(build_nav_data(space), space.regions_with_margin[0], Sampling(40), 0)
    assert len(sample.episodes) == 40
    assert sample.dropped == 0
    assert all(3 <= episode.length <= 20 for episode in sample.episodes)
    assert np.ptp([episode.goal for episode in sample.episodes], axis=0).min() > 80


@pytest.mark.parametrize("radius", [0.02, 0.18, 2.0])
def test_a_grown_outline_lies_between_the_true_one_and_its_stated_shortfall(radius):
    pieces = np.concatenate([FreeSpace(forest(8, 10, seed=1)).pieces, FreeSpace(city(1)).pieces[:12]])
    grown = inflate(pieces, radius)
    assert shapely.covers(shapely.buffer(pieces, radius * 1.001, quad_segs=64), grown).all()
    assert shapely.distance(pieces, shapely.boundary(grown)).min() >= radius * (1 - INFLATION_ERROR)
