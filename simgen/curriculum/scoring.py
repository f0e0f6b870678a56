"""Playing levels that a teacher wants scored, with no learning."""

from collections.abc import Sequence

import numpy as np

from simgen.learn.policy import Policy
from simgen.learn.watching import Diagnosis, Outcome, Watcher
from simgen.sim.control import simulator_of
from simgen.sim.vector_env import NavVectorEnv


class Scorer:
    """It has an environment of its own, so that the learner's episodes run on undisturbed."""

    def __init__(self, env: NavVectorEnv, diagnose: Diagnosis) -> None:
        self.env = env
        self._sim = simulator_of(env)
        self._watcher = Watcher(self._sim, diagnose)

    def score(
        self, policy: Policy, levels: Sequence[tuple[int, int]], seed: int, most_steps: int
    ) -> tuple[list[Outcome], int]:
        """The outcome of each level and the steps that they took. Past `most_steps`, there are no outcomes.

        A slot that has run out of levels repeats its last. That is told to nobody, and so costs nothing.
        """
        env, slots, waiting = self.env, self._sim.slots, list(reversed(levels))
        counting = np.arange(env.num_envs) < len(waiting)
        current = [waiting.pop() if waiting else levels[0] for _ in counting]
        env.set_next_levels(current)
        observations, _ = env.reset(seed=seed)
        act, serials, steps = policy.attach(env, seed), set(), 0
        while counting.any() and steps < most_steps:
            stepping = counting & ~(slots["terminated"] | slots["truncated"])
            self._sim.unwatched[:] = ~counting
            observations, _, terminated, truncated, _ = env.step(act(observations))
            steps += int(stepping.sum())
            for slot in np.flatnonzero(terminated | truncated).tolist():
                if counting[slot]:
                    serials.add(int(slots["serial"][slot]))
                counting[slot] = bool(waiting)
                current[slot] = waiting.pop() if waiting else current[slot]
                env.set_next_levels([current[slot]], [slot])
        outcomes = [each for each in self._watcher.collect() if each.serial in serials]
        return [] if counting.any() else outcomes, steps
