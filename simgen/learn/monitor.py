"""Recording a simulator's episodes as they end, whoever steps it, and playing chosen levels with a fixed policy."""

import math
from collections import deque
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
"""A function of (env_id, trail) that returns the kind of a failure. The trail has rows (x, y, collided)."""

# The fields of the simulator's state that give the first fields of an `Outcome`, in their order.
_OUTCOME_FIELDS = ["serial", "world", "success", "spl", "total_reward", "steps", "episode"]


@dataclass(frozen=True)
class Outcome:
    """A finished episode, as a teacher is told of it.

    Attributes:
        serial: The episode's number, in the order in which episodes started.
        world: The index of its world.
        success: Whether it reached its goal.
        spl: Its success weighted by path length.
        reward: Its return.
        length: Its number of steps.
        episode: Its index among the episodes of its world.
        failure: The kind of failure, such as "missed a door". None for a success, and in evaluations.
        value_loss: The mean absolute advantage over the whole episode. None for a learner with no critic.
        positive_value_loss: The same with negative advantages counted as 0.

    Example:
        >>> import simgen
        >>> outcome = simgen.Outcome(serial=0, world=3, success=False, spl=0.0, failure="missed a door")
        >>> 1 - outcome.spl  # the regret
        1.0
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
    """A monitor of one simulator's episodes. It is called on every step, so a learner has nothing to report itself.

    `steps` counts the steps of all environments since the last `collect`, and `reward` sums their rewards.
    """

    def __init__(self, sim: Simulator, classify_failure: FailureClassifier | None = None) -> None:
        self.reward = 0.0
        self._states = sim.states
        self._env_ids = sim.all_env_ids
        self._classify_failure = classify_failure
        self._trails = np.zeros((len(sim.states), 0, 3))
        # For each step since the last `collect`: the serial of the episode that each environment was in.
        self._serials: list[Ints] = []
        self._ended: list[Outcome] = []
        # For each episode under way: the sums of its absolute and of its positive advantages, and its step count.
        self._advantage_sums: dict[int, Floats] = {}
        sim.on_step = self._on_step

    @property
    def steps(self) -> int:
        return len(self._serials) * len(self._states)

    def collect(self, advantages: ArrayLike | None = None) -> list[Outcome]:
        """The episodes that have ended since the last call. `advantages` are for the steps since then."""
        ended = self._ended
        serials = np.array(self._serials)
        self._ended = []
        self._serials = []
        self.reward = 0.0
        if advantages is None:
            return ended
        self._add_advantages(np.asarray(advantages, dtype=np.float64), serials)
        return [self._with_value_losses(outcome) for outcome in ended]

    def _add_advantages(self, advantages: Floats, serials: Ints) -> None:
        if advantages.shape != serials.shape or not np.isfinite(advantages).all():
            raise InputError(
                "A learner's round must give None, or a finite advantage for each step and environment: "
                f"{serials.shape}."
            )
        distinct, groups = np.unique(serials, return_inverse=True)
        columns = (np.abs(advantages), np.maximum(advantages, 0), np.ones_like(advantages))
        sums = np.column_stack([np.bincount(groups.ravel(), column.ravel()) for column in columns])
        earlier = self._advantage_sums
        self._advantage_sums = {
            serial: earlier.get(serial, 0.0) + row for serial, row in zip(distinct.tolist(), sums, strict=True)
        }

    def _with_value_losses(self, outcome: Outcome) -> Outcome:
        absolute, positive, count = self._advantage_sums.pop(outcome.serial).tolist()
        return replace(outcome, value_loss=absolute / count, positive_value_loss=positive / count)

    def _on_step(self) -> None:
        states = self._states
        self._serials.append(states["serial"].copy())
        self.reward += float(states["reward"].sum())
        if self._classify_failure:
            self._extend_trails()
        for env_id in np.flatnonzero(states["terminated"] | states["truncated"]).tolist():
            outcome = Outcome(*states[_OUTCOME_FIELDS][env_id].item())
            if self._classify_failure and not outcome.success:
                trail = self._trails[env_id, : outcome.length]
                outcome = replace(outcome, failure=self._classify_failure(env_id, trail))
            self._ended.append(outcome)

    def _extend_trails(self) -> None:
        states = self._states
        missing = int(states["steps"].max()) - self._trails.shape[1]
        if missing > 0:
            self._trails = np.pad(self._trails, ((0, 0), (0, missing + 256), (0, 0)))
        latest = np.column_stack([states["x"], states["y"], states["collided"]])
        self._trails[self._env_ids, states["steps"] - 1] = latest


def play_levels(
    env: NavVectorEnv,
    policy: Policy,
    levels: Sequence[tuple[int, int]],
    seed: int,
    *,
    max_steps: float = math.inf,
    classify_failure: FailureClassifier | None = None,
    progress: Progress = no_progress,
) -> tuple[list[Outcome], int]:
    """Play each (world, episode) once. Return the outcomes in the order in which they ended, and the total steps.

    The outcomes' serial numbers rise in the order of `levels`. If `max_steps` runs out, there are no outcomes.
    An environment that has run out of levels repeats its last, and those steps and episodes do not count.
    """
    sim = get_simulator(env)
    monitor = EpisodeMonitor(sim, classify_failure)
    waiting = deque(levels)
    is_active = np.arange(env.num_envs) < len(waiting)
    current = [waiting.popleft() if waiting else levels[0] for _ in range(env.num_envs)]
    env.set_next_levels(current)
    observations, _ = env.reset(seed=seed)
    act = policy.attach(env, seed)
    finished_serials: set[int] = set()
    steps = 0
    while is_active.any() and steps < max_steps:
        # The step after an episode's end only resets its environment.
        is_stepping = is_active & ~(sim.states["terminated"] | sim.states["truncated"])
        sim.idle_envs[:] = ~is_active
        observations, _, terminated, truncated, _ = env.step(act(observations))
        steps += int(is_stepping.sum())
        for env_id in np.flatnonzero(terminated | truncated).tolist():
            if is_active[env_id]:
                finished_serials.add(int(sim.states["serial"][env_id]))
            is_active[env_id] = bool(waiting)
            if waiting:
                current[env_id] = waiting.popleft()
            env.set_next_levels([current[env_id]], [env_id])
        progress("Evaluating", len(finished_serials), len(levels), "")
    if is_active.any():
        return [], steps
    return [outcome for outcome in monitor.collect() if outcome.serial in finished_serials], steps
