"""The cases of the conformance suite. They come from the simulator's own tables, so nothing new escapes them."""

from dataclasses import dataclass, fields
from functools import cache
from operator import attrgetter

import gymnasium
import numpy as np
import pytest

import simgen
from simgen.sim.envs import get_simulator
from simgen.sim.registry import ENGINES, SENSORS, TASKS, sensor_class, task_class
from tests.scenes import world

# Cramped, so that in a few random steps agents arrive, bump into walls and push the cartons.
ROOM = """
ground(4.2, 3)
wall((2.1, 0), (2.1, 1.1), height=2, thickness=0.1)
place("chair", at=(0.5, 2.5), yaw=random.uniform(0, 360))
place("plant", at=(3.7, 0.5))
for x in (1.3, 2.9):
    box("carton", size=(0.2, 0.2, 0.25), at=(x, random.uniform(0.6, 2.4)))
"""
STEPS = 24


def turning_left_at_step_six(step):
    return (step.steps == 6) & (step.action[:, 1] > 0)


STYLES = {
    "plain": {},
    "flat": {"flatten": True, "stop_action": True, "reward": "sparse", "end_on_collision": True},
    "rough": {
        "actions": "continuous",
        "robot": simgen.Robot(drive=simgen.Drive(acceleration=3, turn_acceleration=400, latency=0.3)),
        "noise": {kind.name: 3 if kind.name == "rgb" else 0.05 for kind in fields(simgen.Noise)},
        "sliding": True,
        "lidar_height": 0.2,
        "reward": attrgetter("moved"),
        "terminate": turning_left_at_step_six,
    },
}


@cache
def rooms():
    return [world(ROOM, seed, sampling=simgen.Sampling(8, length=(1.2, 3), heading=30)) for seed in (1, 2)]


@dataclass(frozen=True)
class Case:
    """A task on an engine, with every sensor that it can have."""

    task: str = "PointNav"
    engine: str = "fast"
    style: str = "plain"

    def __str__(self):
        return f"{self.task}-{self.engine}-{self.style}"

    @property
    def id(self):
        # The prefix makes a fresh process import simgen.
        return f"simgen:simgen/{self.task}-v0"

    @property
    def options(self):
        has_point_goal = task_class(self.task).has_point_goal
        sensors = tuple(name for name in SENSORS if has_point_goal or not sensor_class(name).needs_point_goal)
        shared = {"sensors": sensors, "resolution": (36, 40), "max_steps": 9, "success_distance": 1.15}
        return {"pack": rooms(), "engine": self.engine, **shared, **STYLES[self.style]}

    def single(self, **changes):
        return gymnasium.make(self.id, **self.options | changes)

    def batch(self, size=3, **changes):
        return gymnasium.make_vec(self.id, size, **self.options | changes)

    def sb3_batch(self, size=3, **changes):
        return simgen.make_sb3_env(num_envs=size, task=self.task, **self.options | changes)

    def nearly_won(self):
        """A level that starts just short of the end of its route, so that even random actions finish it."""
        env, level = self.single(), {"world": 1, "episode": 0}
        env.reset(options=level)
        before, end = get_simulator(env).task.route(0)[-2:]
        east, north = way = (end - before) / np.linalg.norm(end - before)
        return level | {"start": (*(end - 0.05 * way), np.degrees(np.arctan2(north, east)))}

    def actions(self, size=3, steps=STEPS):
        """Random actions (steps, size, ...), which mostly go forward."""
        random = np.random.default_rng(0)
        if self.options.get("actions") == "continuous":
            return random.uniform((-0.2, -1), 1, (steps, size, 2)).astype(np.float32)
        odds = np.array([14, 3, 3, 1][: 3 + self.options.get("stop_action", False)])
        return random.choice(len(odds), (steps, size), p=odds / odds.sum())


def every_case(styles=tuple(STYLES)):
    """Physics is slow, so the quick tests have one case for each such engine, and the slow tests have the rest."""
    cases = [Case(task, engine, style) for task in TASKS for engine in ENGINES for style in styles]
    quick = [case for case in cases if case.engine == "fast" or case == Case(engine=case.engine, style=styles[-1])]
    marked = [pytest.param(case, marks=() if case in quick else pytest.mark.slow, id=str(case)) for case in cases]
    return pytest.mark.parametrize("case", marked)


def play(env, actions):
    """What each step gives. A single environment takes the first environment's actions, and is reset when it ends."""
    for row in actions:
        if not isinstance(env, gymnasium.Env):
            yield env.step(row)
            continue
        yield (result := env.step(row[0]))
        if result[2] or result[3]:
            yield env.reset()


def assert_same(ours, theirs, path="result"):
    """Equal to the bit, and in type. In a vector `info`, only the rows that a key's mask names count."""
    if isinstance(ours, dict):
        assert set(ours) == set(theirs), path
        for key in ours:
            masked = f"_{key}" in ours and isinstance(ours[key], np.ndarray)
            pair = (each[key][ours[f"_{key}"]] if masked else each[key] for each in (ours, theirs))
            assert_same(*pair, f"{path}[{key!r}]")
    elif isinstance(ours, list | tuple) or np.asarray(ours).dtype == object:
        assert len(ours) == len(theirs), path
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            assert_same(*pair, f"{path}[{index}]")
    else:
        np.testing.assert_array_equal(ours, theirs, path, strict=True)
        assert np.asarray(ours).dtype.kind != "f" or np.isfinite(ours).all(), path
