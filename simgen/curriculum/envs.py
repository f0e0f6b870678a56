"""The environments of a co-evolution: the learner's, and one for scoring."""

from typing import TYPE_CHECKING, Any

from simgen.core.kernel import Floats, Ints
from simgen.learn.config import environment_options
from simgen.learn.envs import make_training_env
from simgen.learn.failures import classify_failure
from simgen.learn.monitor import FailureClassifier, Outcome, play_levels
from simgen.learn.policy import Policy
from simgen.learn.presets import LearnerPreset
from simgen.sim.envs import NavVectorEnv, get_simulator
from simgen.sim.worlds import LoadedWorld
from simgen.world.navigation import Body
from simgen.world.world import Door, World

if TYPE_CHECKING:
    from simgen.sim.sb3_env import SB3VecEnv

# Slots with nothing left to play are stepped until the last episode ends.
_SCORING_SLOTS = 128


class CurriculumEnvs:
    """The environments of a co-evolution run, which are created with its first world.

    `env` is the learner's, and exists if the run `trains`. `scoring_env` is for playing with a fixed policy, so that
    the learner's episodes run on undisturbed.
    """

    env: "SB3VecEnv"
    scoring_env: NavVectorEnv

    def __init__(self, preset: LearnerPreset, options: dict[str, Any], body: Body, *, trains: bool) -> None:
        self.body = body
        self._preset, self._options, self._trains = preset, options, trains
        self._doors: list[tuple[Door, ...]] = []
        self._envs: list[SB3VecEnv | NavVectorEnv] = []

    @property
    def task(self) -> str:
        return get_simulator(self._envs[0]).options.task

    @property
    def started(self) -> int:
        return get_simulator(self.env).episodes_started

    @property
    def running(self) -> list[tuple[int, int]]:
        return sorted(get_simulator(self.env).states[["serial", "world"]].tolist())

    def diagnosis(self, env: Any) -> FailureClassifier:
        sim = get_simulator(env)
        return lambda index, trail: classify_failure(sim, index, trail, self._doors[sim.states["world"][index]])

    def add(self, site: LoadedWorld) -> list[int]:
        """Add a world, and give the episodes that can be played in it."""
        site.share()
        index = len(self._doors)
        self._doors.append(tuple(door for door in site.world.doors if not door.closed))
        for env in self._envs:
            env.add_worlds([site.world])
        if not index:
            self._open([site.world])
        for env in self._envs:
            # Now, while its survey is at hand.
            get_simulator(env).scene_cache.load(index)
        return self._envs[0].episodes(index)

    def choose(self, levels: Ints, weights: Floats) -> None:
        get_simulator(self.env).level_sampler.set_level_weights(levels, weights)

    def score(self, policy: Policy, levels: Ints, seed: int, most_steps: int) -> tuple[list[Outcome], int]:
        pairs = [(world, episode) for world, episode in levels.tolist()]
        diagnose = self.diagnosis(self.scoring_env)
        return play_levels(self.scoring_env, policy, pairs, seed, max_steps=most_steps, diagnose=diagnose)

    def close(self) -> None:
        for env in self._envs:
            env.close()

    def _open(self, worlds: list[World]) -> None:
        if self._trains:
            self.env = make_training_env(worlds, self._preset, **self._options)
            self._envs.append(self.env)
        options = environment_options(self._preset, worlds, self._options)
        self.scoring_env = NavVectorEnv(min(self._preset.num_envs, _SCORING_SLOTS), worlds, **options)
        self._envs.append(self.scoring_env)
