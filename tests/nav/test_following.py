import numpy as np

import simgen
from simgen.nav.episodes import follower_finishes, oracle_finishes
from simgen.nav.nav_data import ShortestPaths, WorldGeometry
from simgen.nav.oracle import follow_path
from tests.scenes import world


def test_what_the_follower_finishes_the_oracle_does_too(varied):
    finished = 0
    for each in varied:
        nav_data = WorldGeometry(each).nav_data
        for episode in each.episodes:
            routes = ShortestPaths(nav_data, episode.goal)
            if follower_finishes(routes, routes.path(*episode.start[:2]), episode):
                finished += 1
                assert oracle_finishes(routes, episode.start)
    assert finished > 0.8 * sum(len(each.episodes) for each in varied)


def test_it_neither_passes_through_a_wall_nor_takes_more_than_its_actions():
    nav_data = WorldGeometry(world("ground(10, 4)\nwall((5, 0), (5, 3))", sampling=simgen.Sampling(1))).nav_data
    through = np.array([(1.0, 1.0), (9.0, 1.0)])
    assert not follow_path(nav_data.obstacles, nav_data.radius, through, 0.0, 1.0, 500)[0]
    # Half a turn takes 12 actions, and the 2 m that are more than 1 m from the end take 8 and one more.
    back = np.array([(4.0, 1.0), (1.0, 1.0)])
    assert follow_path(nav_data.obstacles, nav_data.radius, back, 0.0, 0.9, 22)[0]
    assert not follow_path(nav_data.obstacles, nav_data.radius, back, 0.0, 0.9, 21)[0]
