"""Paths drawn by hand, each of one kind."""

import numpy as np
import pytest

from simgen.learn.failures import FailedEpisode
from simgen.nav.metrics import ROUTE_FEATURES, route_features
from simgen.nav.nav_data import ShortestPaths
from simgen.sim.worlds import LoadedWorld
from tests.scenes import world

# A U that opens to the west, and two posts with 0.6 m between them.
YARD = """
ground(20, 20)
box("back", (0.2, 6, 1), (12, 10, 0), fixed=True)
box("north", (4, 0.2, 1), (9.9, 12.9, 0), fixed=True)
box("south", (4, 0.2, 1), (9.9, 7.1, 0), fixed=True)
box("post", (1, 1, 1), (4, 2, 0), fixed=True)
box("other", (1, 1, 1), (4, 3.6, 0), fixed=True)
"""


@pytest.fixture(scope="module")
def yard():
    made = world(YARD)
    return LoadedWorld(made, made.body)


def trail(*corners, steps=200, contact=0.0):
    corners = np.array(corners, float)
    along = np.linspace(0, len(corners) - 1, steps)
    points = [np.interp(along, range(len(corners)), column) for column in corners.T]
    return np.column_stack([*points, np.arange(steps) % 10 < 10 * contact])


def kind(site, walked, goal, **more):
    routes = ShortestPaths(site.nav_data, goal)
    route, left = routes.path(*walked[0, :2]), routes.distance(*walked[-1, :2])
    return FailedEpisode(walked, route, left, site.nav_data, site.world.doors, goal, **more).kind


@pytest.mark.parametrize(
    ("walked", "expected"),
    [
        (trail((5, 10), (11.5, 10), *[(11.5, 8), (11.5, 12)] * 4), "trapped in a dead end"),
        (trail((4, 2.8), (4.1, 2.8), contact=0.5), "stuck in a gap"),
        (trail((12.4, 8), (12.4, 12), contact=0.6), "collided"),
        (trail(*[(14, 16), (16, 16)] * 10), "oscillating"),
        (trail((18, 2), (18, 18), (2, 18)), "lost"),
    ],
)
def test_kinds_in_a_yard(yard, walked, expected):
    assert kind(yard, walked, (15, 10)) == expected


def test_a_crash_is_a_collision_wherever_it_was(yard):
    assert kind(yard, trail((18, 2), (18, 18)), (15, 10), crash=True) == "collided"


def test_a_door_is_missed_only_by_one_who_came_near_it_and_stayed_out():
    made = world("door(room('a', size=(6, 6), corner=(0, 0)), room('b', size=(6, 6), corner=(6, 0)), at=(6, 3))")
    site, (door,) = LoadedWorld(made, made.body), [door for door in made.doors if not door.closed][:1]
    middles = [np.mean(room.outline, axis=0) for room in made.rooms]
    inward = (middles[0] - middles[1]) / np.linalg.norm(middles[0] - middles[1])
    near, far, goal = door.centre + 1.2 * inward, door.centre + 4 * inward, tuple(middles[1])
    assert kind(site, trail(far, near, far), goal) == "missed a door"
    assert kind(site, trail(far, far + inward, far), goal) != "missed a door"
    assert kind(site, trail(far, door.centre, door.centre - inward), goal) != "missed a door"


def test_the_measures_of_a_straight_route_and_of_one_out_of_the_dead_end(yard):
    def measures(start, goal):
        path = ShortestPaths(yard.nav_data, goal).path(*start[:2])
        return dict(zip(ROUTE_FEATURES, route_features(path, start[2]), strict=True))

    straight = {"length": 4, "detour": 0, "retreat": 0, "turning": 0, "heading": np.pi / 2}
    assert measures((15, 14, 0), (15, 18)) == pytest.approx(straight, abs=0.01)
    # Out to a tip at (7.9, 12.9), round it, along the side, and down to the goal. The body's width adds a little.
    out = measures((11, 10, 0), (15, 10))
    assert 0 < out["length"] - (np.hypot(3.1, 2.8) + 0.2 + 4.2 + np.hypot(2.9, 3)) < 1.2
    assert out["detour"] == pytest.approx(out["length"] - 4)
    assert 0 < out["retreat"] - (np.hypot(7.1, 3) - 4) < 0.4
