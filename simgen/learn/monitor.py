"""Following a simulator's episodes, so that every learner reports in the same way by merely stepping.

Playing chosen levels to their ends with a fixed policy, apart from training.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from simgen.core.errors import InputError
from simgen.core.kernel import Floats, Ints
from simgen.core.parallel.progress import Progress, no_progress
from simgen.learn.policy import Policy
from simgen.sim.envs import NavVectorEnv, get_simulator
from simgen.sim.simulator import Simulator

FailureClassifier = Callable[[int, Floats], str]
"""From a slot whose episode has just failed, and its trail of rows (x, y, collided), to a kind of failure."""


@dataclass(frozen=True)
class Outcome:
    """A finished episode. `serial` counts episodes in the order in which they started.

    `failure` is the kind of failure, in a co-evolution. `value_loss` is the mean size of the learner's advantages
    over the whole episode, and `positive_value_loss` that of the positive ones. Both are None without a critic.
    """

    serial: int
    world: int
    success: bool
    spl: float
    reward: float = 0.0
    length: int = 0
    episode: int = 0
    failure: str | None = None
    value_loss: float | None = None
    positive_value_loss: float | None = None


class EpisodeMonitor:
    """A monitor of one simulator's episodes.

    `steps` counts the steps of all environments since the last `collect`, and `reward` sums their rewards.
    """

    def __init__(self, sim: Simulator, diagnose: FailureClassifier | None = None) -> None:
        self._slots, self._everyone, self._diagnose = sim.states, sim.all_env_ids, diagnose
        self._trails = np.zeros((len(sim.states), 0, 3))
        self._serials: list[Ints] = []
        self._ended: list[Outcome] = []
        # For each episode under way: the sums of its advantages' sizes and positive parts, and their number.
        self._sums: dict[int, Floats] = {}
        self.reward = 0.0
        sim.on_step = self._see

    @property
    def steps(self) -> int:
        return len(self._serials) * len(self._slots)

    def collect(self, advantages: ArrayLike | None = None) -> list[Outcome]:
        """The episodes that have ended since the last call. `advantages` are for the steps since then."""
        ended, serials, self._ended, self._serials = self._ended, np.array(self._serials), [], []
        self.reward = 0.0
        if advantages is None:
            return ended
        values = np.asarray(advantages, dtype=np.float64)
        if values.shape != serials.shape or not np.isfinite(values).all():
            raise InputError(
                f"A learner's round must give None, or a finite advantage for each step and slot: {serials.shape}."
            )
        distinct, which = np.unique(serials, return_inverse=True)
        columns = (np.abs(values), np.maximum(values, 0), np.ones_like(values))
        sums = np.column_stack([np.bincount(which.ravel(), column.ravel()) for column in columns])
        before = self._sums
        self._sums = {
            serial: before.get(serial, 0.0) + row for serial, row in zip(distinct.tolist(), sums, strict=True)
        }
        return [_with_losses(outcome, *self._sums.pop(outcome.serial).tolist()) for outcome in ended]

    def _see(self) -> None:
        states = self._slots
        self._serials.append(states["serial"].copy())
        self.reward += float(states["reward"].sum())
        if self._diagnose:
            if (missing := int(states["steps"].max()) - self._trails.shape[1]) > 0:
                self._trails = np.pad(self._trails, ((0, 0), (0, missing + 256), (0, 0)))
            self._trails[self._everyone, states["steps"] - 1] = np.column_stack(
                [states[k] for k in ("x", "y", "collided")]
            )
        for index in np.flatnonzero(states["terminated"] | states["truncated"]).tolist():
            row = states[["serial", "world", "success", "spl", "total_reward", "steps", "episode"]][index].item()

            kind = self._diagnose(index, self._trails[index, : row[5]]) if self._diagnose and not row[2] else None
            self._ended.append(Outcome(*row, failure=kind))  # type: ignore[misc]


def _with_losses(outcome: Outcome, size: float, positive: float, count: float) -> Outcome:
    return replace(outcome, value_loss=size / count, positive_value_loss=positive / count)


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
