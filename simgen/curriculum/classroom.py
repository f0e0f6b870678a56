"""The environments of a co-evolution: the learner's, and one for scoring."""

from functools import partial
from typing import TYPE_CHECKING, Any

from simgen.curriculum.failures import diagnose
from simgen.curriculum.scoring import Scorer
from simgen.kernel import Floats, Ints
from simgen.learn.learners import training_env
from simgen.learn.plan import environment_options
from simgen.learn.policy import Policy
from simgen.learn.preset import AnyPreset
from simgen.learn.watching import Diagnosis, Outcome
from simgen.sim.control import simulator_of
from simgen.sim.site import Site
from simgen.sim.vector_env import NavVectorEnv
from simgen.world.body import Body
from simgen.world.world import Door, World

if TYPE_CHECKING:
    from simgen.sim.sb3_env import NavVecEnv

# Slots with nothing left to play are stepped until the last episode ends.
_SCORING_SLOTS = 128


class Classroom:
    """They are made when the first world is added: `env` if it `trains`, and the other if it `scores`."""

    env: "NavVecEnv"

    def __init__(self, preset: AnyPreset, options: dict[str, Any], body: Body, *, trains: bool, scores: bool) -> None:
        self.body = body
        self._preset, self._options, self._trains, self._scores = preset, options, trains, scores
        self._doors: list[tuple[Door, ...]] = []
        self._envs: list[NavVecEnv | NavVectorEnv] = []
        self._scorer: Scorer | None = None

    @property
    def task(self) -> str:
        return simulator_of(self._envs[0]).options.task

    @property
    def started(self) -> int:
        return simulator_of(self.env).started

    @property
    def running(self) -> list[tuple[int, int]]:
        return sorted(simulator_of(self.env).slots[["serial", "world"]].tolist())

    def diagnosis(self, env: Any) -> Diagnosis:
        return partial(diagnose, simulator_of(env), self._doors)

    def add(self, site: Site) -> list[int]:
        """Add a world, and give the episodes that can be played in it."""
        site.offer()
        index = len(self._doors)
        self._doors.append(tuple(door for door in site.world.doors if not door.closed))
        for env in self._envs:
            env.add_worlds([site.world])
        if not index:
            self._open([site.world])
        for env in self._envs:
            # Now, while its survey is at hand.
            simulator_of(env).atlas.place(index)
        return self._envs[0].episodes(index)

    def choose(self, levels: Ints, weights: Floats) -> None:
        simulator_of(self.env).schedule.set_level_weights(levels, weights)

    def score(self, policy: Policy, levels: Ints, seed: int, most_steps: int) -> tuple[list[Outcome], int]:
        assert self._scorer is not None
        return self._scorer.score(policy, list(map(tuple, levels.tolist())), seed, most_steps)

    def close(self) -> None:
        for env in self._envs:
            env.close()

    def _open(self, worlds: list[World]) -> None:
        if self._trains:
            self.env = training_env(worlds, self._preset, **self._options)
            self._envs.append(self.env)
        if self._scores:
            options = environment_options(self._preset, worlds, self._options)
            self._envs.append(env := NavVectorEnv(min(self._preset.num_envs, _SCORING_SLOTS), worlds, **options))
            self._scorer = Scorer(env, self.diagnosis(env))
