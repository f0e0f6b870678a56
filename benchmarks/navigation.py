"""How sound the episodes are, on worlds of every level of the built-in ladder.

It counts the sampled episodes that had to be dropped, has the oracle play the rest through `step`, and
compares geodesic distances with a brute-force planner's.
"""

import sys
from dataclasses import replace

import numpy as np

import simgen
from benchmarks.worlds import valid_worlds
from simgen.curriculum.spec import load_curriculum
from simgen.nav.episodes import sample_episodes
from simgen.nav.free_space import FreeSpace
from simgen.nav.nav_data import ShortestPaths, build_nav_data
from tests.brute_force import brute_force

WORLDS = 25
EPISODES = 50
COMPARED_WORLDS = 3


def geodesic_errors(world):
    space = FreeSpace(world)
    points = np.array([end for episode in world.episodes[:15] for end in (episode.start[:2], episode.goal)])
    nav_data = build_nav_data(space)
    ours = np.array(
        [[routes.distance(*at) for at in points] for routes in (ShortestPaths(nav_data, goal) for goal in points)]
    )
    pairs = np.triu_indices(len(points), 1)
    return np.abs(ours[pairs] / brute_force(space, points)[pairs] - 1)


def main():
    print(f"{'Level':<14}{'Episodes':>9}{'Dropped':>9}{'Oracle':>9}{'Distances':>11}{'Worst error':>13}")
    met = True
    for stage in load_curriculum("ladder").levels:
        worlds = []
        dropped = 0
        for seed, world in enumerate(valid_worlds(stage.request, WORLDS)):
            space = FreeSpace(world)
            sample = sample_episodes(
                build_nav_data(space), space.regions_with_margin[0], stage.sampling(EPISODES), seed
            )
            worlds.append(replace(world, episodes=sample.episodes))
            dropped += sample.dropped
        oracle = simgen.evaluate("oracle", worlds)
        errors = np.concatenate([geodesic_errors(world) for world in worlds[:COMPARED_WORLDS]])
        print(
            f"{stage.name:<14}{oracle.episodes:>9}{dropped:>9}{oracle.success:>9.1%}{len(errors):>11}{errors.max():>13.2%}"
        )
        met &= oracle.success == 1 and dropped < 0.02 * (oracle.episodes + dropped) and errors.max() < 0.02
    print(f"Targets (oracle 100%, under 2% dropped, error under 2%): {'met' if met else 'MISSED'}")
    return met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
