"""Shorthands for playing."""

import gymnasium

from simgen.sim.envs import get_simulator

ID = "simgen/PointNav-v0"


def started(built, start, goal, seed=0, **options):
    """An environment at the start of a chosen episode, its observation and its info."""
    env = gymnasium.make(ID, pack=[built], **options)
    return env, *env.reset(seed=seed, options={"world": 0, "start": start, "goal": goal})


def true_pose(env):
    return tuple(get_simulator(env).states[["x", "y", "yaw"]][0].item())
