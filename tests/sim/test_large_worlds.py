import math
from dataclasses import replace

import gymnasium
import numpy as np
import shapely

from simgen.nav.episodes import sample_episodes
from simgen.nav.free_space import FreeSpace
from simgen.nav.nav_data import ShortestPaths, build_nav_data
from simgen.world.navigation import Sampling
from tests.large_worlds import forest

ID = "simgen/PointNav-v0"


def test_lidar_and_distances_hold_along_walks_through_a_forest():
    space = FreeSpace(built := forest(45, 250))
    nav_data, solids = build_nav_data(space), shapely.union_all([*space.pieces, space.ground.exterior])
    episodes = sample_episodes(nav_data, space.regions_with_margin[0], Sampling(6), 0).episodes
    env = gymnasium.make(ID, pack=[replace(built, episodes=episodes)])
    for index, episode in enumerate(episodes):
        env.reset(options={"episode": index})
        actions = np.random.default_rng(index).choice(3, 60, p=(0.7, 0.15, 0.15))
        for action in actions:
            observation, *_, info = env.step(action)
            assert math.isclose(
                info["geodesic_distance"], ShortestPaths(nav_data, episode.goal).distance(*info["position"])
            )
        angles = np.radians(episode.start[2] + 15 * (sum(actions == 1) - sum(actions == 2)) + np.arange(64) * 360 / 64)
        at = info["position"]
        rays = shapely.linestrings([(at, at + 10 * np.array([math.cos(a), math.sin(a)])) for a in angles])
        crossings = shapely.intersection(rays, shapely.clip_by_rect(solids, *(at - 11), *(at + 11)))
        expected = shapely.distance(crossings, shapely.Point(at))
        # In float32, a beam that misses by microns may hit.
        clear_cut = np.isfinite(expected) | (shapely.distance(rays, solids) > 1e-5)
        assert np.abs(observation["lidar"] - np.nan_to_num(expected, nan=10))[clear_cut].max() < 1e-3
