import math

import pytest
import shapely

import simgen
from simgen.nav import episodes
from simgen.nav.episodes import sample_episodes
from simgen.nav.free_space import FreeSpace
from simgen.nav.nav_data import build_nav_data
from tests.scenes import attempt, world


def sample(built, sampling):
    space = FreeSpace(built)
    return sample_episodes(build_nav_data(space), space.regions_with_margin[0], sampling, seed=3)


def test_under_two_percent_of_episodes_are_dropped(varied):
    samples = [sample(built, simgen.Sampling(100)) for built in varied]
    assert all(len(each.episodes) == 100 for each in samples)
    assert sum(each.dropped for each in samples) < 0.02 * 600


def test_episodes_that_the_oracle_fails_are_dropped_and_counted(varied, monkeypatch):
    monkeypatch.setattr(episodes, "plan_to_point", lambda routes, start: [1, 1])
    result = sample(varied[0], simgen.Sampling(2))
    assert result.episodes == ()
    assert result.dropped > 0


def test_episodes_obey_the_length_and_heading_and_have_room_to_spare(varied):
    obstacles = shapely.union_all(FreeSpace(varied[0]).pieces)
    for episode in sample(varied[0], simgen.Sampling(50, (4, 6), 30)).episodes:
        (x, y, yaw), (goal_x, goal_y) = episode.start, episode.goal
        assert 4 <= episode.length <= 6
        assert abs((math.degrees(math.atan2(goal_y - y, goal_x - x)) - yaw + 180) % 360 - 180) <= 30.5
        assert obstacles.distance(shapely.MultiPoint([(x, y), episode.goal])) > 0.21


def test_no_episode_crosses_a_gap_that_has_under_5_cm_to_spare():
    built = world("ground(12, 6)\nwall((7, 0), (7, 2.8))\nwall((7, 3.2), (7, 6))", sampling=simgen.Sampling(40))
    assert all(episode.start[0] < 7 and episode.goal[0] < 7 for episode in built.episodes)


def test_a_small_world_gets_short_episodes():
    assert all(1.2 <= episode.length < 3 for episode in world("ground(2.4, 2.4)").episodes)


@pytest.mark.parametrize("gap", [0.37, 0.4, 0.46])
@pytest.mark.parametrize("yaw", [0, 7, 100.3])
def test_the_oracle_threads_tight_gaps(gap, yaw):
    trial = attempt(f"""
        ground(12, 6)
        wall((7, 0), (7, 3))
        wall((7, {3 + gap}), (7, 6))
        episode((1, 1, {yaw}), (11, 5))
    """)
    assert trial.report.ok
    assert simgen.evaluate("oracle", [trial.world]).success == 1
