"""Playing chosen levels to their ends with a fixed policy, apart from training."""

import math
from collections.abc import Sequence

import numpy as np

from simgen.jobs.progress import Progress, no_progress
from simgen.learn.policy import Policy
from simgen.learn.watching import EpisodeMonitor, FailureClassifier, Outcome
from simgen.sim.control import get_simulator
from simgen.sim.vector_env import NavVectorEnv


def play_levels(
    env: NavVectorEnv,
    policy: Policy,
    levels: Sequence[tuple[int, int]],
    seed: int,
    *,
    max_steps: float = math.inf,
    diagnose: FailureClassifier | None = None,
    progress: Progress = no_progress,
) -> tuple[list[Outcome], int]:
    """The outcome of each (world, episode) in the order in which they ended, and the steps that they took in all.

    Their serial numbers rise in the order of `levels`. If `max_steps` do not suffice, there are no outcomes.
    An environment that has run out of levels repeats its last, and those steps and episodes do not count.
    """
    sim = get_simulator(env)
    watcher = EpisodeMonitor(sim, diagnose)
    waiting = list(reversed(levels))
    counting = np.arange(env.num_envs) < len(waiting)
    current = [waiting.pop() if waiting else levels[0] for _ in counting]
    env.set_next_levels(current)
    observations, _ = env.reset(seed=seed)
    act = policy.attach(env, seed)
    serials: set[int] = set()
    steps = 0
    while counting.any() and steps < max_steps:
        stepping = counting & ~(sim.states["terminated"] | sim.states["truncated"])
        sim.idle_envs[:] = ~counting
        observations, _, terminated, truncated, _ = env.step(act(observations))
        steps += int(stepping.sum())
        for index in np.flatnonzero(terminated | truncated).tolist():
            if counting[index]:
                serials.add(int(sim.states["serial"][index]))
            counting[index] = bool(waiting)
            if waiting:
                current[index] = waiting.pop()
            env.set_next_levels([current[index]], [index])
        progress("Evaluating", len(serials), len(levels), "")
    if counting.any():
        return [], steps
    return [outcome for outcome in watcher.collect() if outcome.serial in serials], steps
