"""The `route` sensor, in places where the right way can be worked out by hand."""

import math

import gymnasium
import numpy as np
import pytest

import simgen
from tests.scenes import DIVIDED, world


def follow(place, start, goal, steps=450, **options):
    """Steers for the second point of each reading, and yields the readings with the positions."""
    env = gymnasium.make("simgen/PointNav-v0", pack=[place], sensors=("route",), max_steps=steps, **options)
    seen, info = env.reset(seed=0, options={"start": start, "goal": goal})
    for _ in range(steps):
        yield seen["route"], info
        bearing = math.degrees(math.atan2(seen["route"][3], seen["route"][2]))
        seen, _, ended, _, info = env.step(0 if abs(bearing) < 10 else 1 if bearing > 0 else 2)
        if ended:
            yield seen["route"], info
            return


def test_in_the_open_it_points_at_the_goal_in_the_robots_frame():
    route, _ = next(follow(world("ground(20, 20)"), (5, 10, 90), (12, 10)))
    assert route[:-1].reshape(6, 2) == pytest.approx(np.outer([0.3, 0.6, 1, 1.6, 2.5, 4], (0, -1)), abs=0.11)
    assert route[-1] == pytest.approx(7, abs=0.15)


def test_it_leads_round_a_wall_that_it_has_seen_and_knows_nothing_of_one_that_it_has_not():
    readings = list(follow(world(DIVIDED), (4, 2, 0), (9, 2)))
    assert readings[-1][1]["is_success"]
    assert max(info["position"][1] for _, info in readings) > 5.18
    far = world("ground(40, 8)\nwall((25, 0), (25, 7))")
    assert next(follow(far, (3, 4, 0), (28, 4)))[0][-1] == pytest.approx(25, abs=0.15)


def test_the_window_follows_the_robot_far_beyond_its_first_place():
    road = world("ground(90, 6)\nwall((70, 0), (70, 4))")
    readings = list(follow(road, (2, 2, 0), (85, 2), steps=700))
    assert readings[-1][1]["is_success"]
    assert readings[0][0][-1] == pytest.approx(83, abs=0.2)


def test_it_gives_up_a_way_on_which_something_unseen_stops_the_robot():
    kerb = world("ground(12, 8)\nbox('kerb', size=(0.2, 0.3, 0.1), at=(5, 4), fixed=True)")
    readings = list(follow(kerb, (2, 4, 0), (10, 4), lidar_height=0.5))
    assert any(info["collided"] for _, info in readings)
    assert readings[-1][1]["is_success"]


def test_it_needs_a_goal_to_lead_to(pack):
    with pytest.raises(simgen.InputError, match="leads to a known point"):
        gymnasium.make("simgen/ObjectNav-v0", pack=pack, sensors=("route",))
