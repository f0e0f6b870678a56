"""Geodesics against hand calculations, and against a brute-force planner that shares no code with ours."""

import math

import numpy as np
import pytest
import shapely

import simgen
from simgen.nav.free_space import FreeSpace
from simgen.nav.nav_data import ShortestPaths, build_nav_data
from tests.brute_force import brute_force
from tests.scenes import attempt


def nav_data_of(code, **options):
    return build_nav_data(FreeSpace(attempt(code, **options).world))


@pytest.mark.parametrize("degrees", [0, 7, 22.5, 45, 61, 90, 133, 200, 315])
@pytest.mark.parametrize(("radius", "aside", "back"), [(0.18, 3, 2), (0.18, 0.3, 0.5), (0.5, 1, 3)])
def test_the_way_round_a_wall_is_two_tangents_two_arcs_and_its_thickness(degrees, radius, aside, back):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))

    def at(x, y):
        return 15 + cos * x - sin * y, 15 + sin * x + cos * y

    nav_data = nav_data_of(f"ground(30, 30)\nwall({at(0, -14)}, {at(0, 0)})", body=simgen.Body(radius))
    to_corner = math.hypot(aside - 0.05, back)
    arc = math.atan2(back, aside - 0.05) + math.asin(radius / to_corner)
    exact = 2 * (math.sqrt(to_corner**2 - radius**2) + radius * arc) + 0.1
    assert ShortestPaths(nav_data, at(aside, -back)).distance(*at(-aside, -back)) == pytest.approx(exact, rel=0.01)


@pytest.mark.parametrize(
    "index",
    [
        pytest.param(0, id="flat", marks=pytest.mark.slow),
        pytest.param(2, id="obstacle_field", marks=pytest.mark.slow),
        pytest.param(4, id="maze"),
    ],
)
def test_distances_are_within_one_percent_of_brute_force(varied, index):
    space = FreeSpace(varied[index])
    points = np.array([end for episode in varied[index].episodes for end in (episode.start[:2], episode.goal)])
    nav_data = build_nav_data(space)
    ours = [
        [routes.distance(*point) for point in points] for routes in (ShortestPaths(nav_data, goal) for goal in points)
    ]
    np.testing.assert_allclose(ours, brute_force(space, points), rtol=0.01, atol=1e-9)


def test_a_path_is_as_long_as_its_distance_and_keeps_clear(varied):
    for world in varied:
        space = FreeSpace(world)
        nav_data = build_nav_data(space)
        for episode in world.episodes:
            path = shapely.LineString(ShortestPaths(nav_data, episode.goal).path(*episode.start[:2]))
            assert path.length == pytest.approx(episode.length, abs=1e-3)
            assert shapely.distance(space.pieces, path).min() > space.radius - 0.02


@pytest.mark.parametrize("degrees", [10, 30, 45, 52.5, 75])
@pytest.mark.parametrize(("gap", "passable"), [(0.358, False), (0.362, True)])
def test_a_gap_between_two_corners_is_judged_to_the_millimetre(degrees, gap, passable):
    x, y = 4 + gap * math.cos(math.radians(degrees)), 4 + gap * math.sin(math.radians(degrees))
    nav_data = nav_data_of(f"""
        ground(8, 8)
        box("block", (4, 4, 1), (2, 2))
        box("block", ({8 - x}, {8 - y}, 1), ({(8 + x) / 2}, {(8 + y) / 2}))
    """)
    assert math.isfinite(ShortestPaths(nav_data, (7, 1)).distance(1, 7)) == passable


def test_no_line_of_sight_slips_through_the_corners_of_a_box():
    nav_data = nav_data_of('ground(10, 10)\nbox("block", (2, 2, 1), (5, 5))')
    assert ShortestPaths(nav_data, (9, 9)).distance(1, 1) > math.dist((1, 1), (9, 9)) + 0.3


@pytest.mark.parametrize(("underside", "blocks"), [(0.85, True), (0.95, False)])
def test_only_what_is_within_the_bodys_height_blocks_it(underside, blocks):
    nav_data = nav_data_of(f'ground(10, 4)\nbox("beam", (0.2, 4, 0.2), (5, 2, {underside}), fixed=True)')
    assert ShortestPaths(nav_data, (9, 2)).distance(1, 2) == (math.inf if blocks else 8)
