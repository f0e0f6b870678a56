"""Evaluating a policy while it trains: when, on which episodes, and with what result.

Training episodes cannot say how good the current policy is. Successes end before failures, so those that have ended
overstate it, and an episode that runs to its time limit is played by a dozen successive policies. So the policy is
held fixed, and plays a sample of episodes to their ends in an environment of its own.

The policy is evaluated at a quarter, a half and the end of the budget, and at each snapshot: after the rounds 2, 4, 8,
16, 24, 32, 48, 64 and so on. In between it is evaluated whenever training has taken 12 times the steps of the last
evaluation, or 4 times while a teacher is below its top stage. With a budget in minutes, evaluations count towards the
time, so only the first snapshot is sure to have one. With the learner `rules`, whose moves are calls to a model, the
snapshots have none and the factor is 20. The steps of an evaluation do not count towards the budget.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

import numpy as np

from simgen.core.errors import InputError
from simgen.core.parallel.progress import Progress
from simgen.core.statistics import CONFIDENCE, clustered_interval
from simgen.learn.learner import Learner, preserve_random_state
from simgen.learn.monitor import Outcome, play_levels
from simgen.learn.policy import Policy
from simgen.learn.presets import LearnerPreset, RulePreset
from simgen.learn.runs import RunEvaluation, RunRecord
from simgen.sim.envs import NavVectorEnv
from simgen.sim.simulator import Simulator
from simgen.world.world import World

# Idle environments are still stepped until the last episode ends, so a larger batch is no faster.
_MAX_ENVS = 64
# The default time limit. With one episode per this many budgeted steps, an evaluation costs at most the budget.
_STEPS_PER_EPISODE = 500
_FINAL_SAMPLE_FACTOR = 2
# The training steps until the next evaluation, as a multiple of the steps that the last evaluation took.
_SPACING = 12
_SPACING_BEFORE_PROMOTION = 4
_SPACING_WITH_MODEL_CALLS = 20
# In a long run the policy changes slowly, so the gap between evaluations is at least this share of the steps so far.
_MIN_SHARE_APART = 0.02


@dataclass(frozen=True)
class CurrentStage:
    """The stage of a curriculum that a teacher is at: its `number`, its `worlds`, and whether a higher one exists.

    Curriculum files, logs and `Teacher.level` call a stage a level. Here a level is a world and one of its episodes.
    """

    number: int | None = None
    worlds: tuple[int, ...] = ()
    may_promote: bool = False


NO_STAGE = CurrentStage()


@dataclass(frozen=True)
class EvaluationEpisodes:
    """The outcomes of one evaluation, each in random order: on all the training worlds, and on a teacher's stage."""

    overall: tuple[Outcome, ...] = ()
    on_stage: tuple[Outcome, ...] = ()

    def success_in(self, worlds: Sequence[int]) -> float | None:
        """The success rate of both samples in some of the worlds, or None if no episode was in those."""
        successes = [each.success for each in (*self.overall, *self.on_stage) if each.world in worlds]
        return fmean(successes) if successes else None

    def summary(self, steps: int, training_worlds: int, *, has_reward: bool) -> RunEvaluation:
        """The means over the `overall` sample."""
        successes = [outcome.success for outcome in self.overall]
        # The interval is for these worlds only, so the episodes count as one cluster.
        low, high = clustered_interval(successes, np.zeros(len(successes)), CONFIDENCE)
        return RunEvaluation(
            steps=steps,
            episodes=len(self.overall),
            worlds=len({outcome.world for outcome in self.overall}),
            training_worlds=training_worlds,
            success=fmean(successes),
            success_low=low,
            success_high=high,
            spl=fmean(outcome.spl for outcome in self.overall),
            reward=fmean(outcome.reward for outcome in self.overall) if has_reward else None,
            length=fmean(outcome.length for outcome in self.overall),
        )


def make_evaluation_env(training: Simulator, worlds: Sequence[World]) -> NavVectorEnv:
    """An environment with the rules of the `training` one.

    A user's reward function is left out. It may keep state, such as visit counts, that evaluation must not change.
    """
    options = dict(vars(training.options))
    if callable(options["reward"]):
        options["reward"] = "dense"
    return NavVectorEnv(min(len(training.states), _MAX_ENVS), worlds, **options)


def is_evaluation_due(record: RunRecord, steps: int, at_snapshot: bool, may_promote: bool) -> bool:
    """Whether to evaluate after `steps`, besides the evaluations at a quarter, a half and the end of the budget.

    Evaluations are more frequent while a teacher `may_promote` the learner, and rarer if steps are calls to a model.
    The schedule depends on steps and never on the clock, because teachers act on the result and runs must repeat.
    """
    calls_model = isinstance(record.learner, RulePreset)
    last = record.evaluation
    if last is None:
        return at_snapshot and not calls_model
    # The early snapshots lie so close together that their evaluations would use much of a short time budget.
    if at_snapshot and not calls_model and record.planned_minutes is None:
        return True
    if calls_model:
        spacing = _SPACING_WITH_MODEL_CALLS
    elif may_promote:
        spacing = _SPACING_BEFORE_PROMOTION
    else:
        spacing = _SPACING
    return steps - last.steps >= max(spacing * last.episodes * last.length, _MIN_SHARE_APART * steps)


def sample_size(preset: LearnerPreset, steps: int, spent: float, step_limit_scale: float = 1.0) -> int:
    """The number of episodes to evaluate: the preset's, doubled at the run's end, and fewer in a short run.

    `spent` is the share of the budget that `steps` have used. A slow robot's episodes may last `step_limit_scale`
    times as many steps, so it plays fewer.
    """
    fewest = min(preset.num_envs, max(_MAX_ENVS, round(preset.num_envs / step_limit_scale)))
    if spent >= 1:
        wanted = preset.eval_episodes * _FINAL_SAMPLE_FACTOR
    else:
        wanted = min(preset.eval_episodes, max(_MAX_ENVS, round(preset.eval_episodes / step_limit_scale)))
    if spent == 0:
        return wanted
    total_steps = round(steps / spent)
    return min(wanted, max(fewest, int(total_steps / (_STEPS_PER_EPISODE * step_limit_scale))))


def sample_levels(env: NavVectorEnv, worlds: Sequence[int], count: int, seed: int) -> list[tuple[int, int]]:
    """`count` pairs (world, episode) in random order, evenly distributed over the episodes of some worlds.

    Episodes are repeated if there are too few. Of a large pack, at most `count` worlds are loaded.
    """
    rng = np.random.default_rng(seed)
    playable = (world for world in rng.permutation(worlds).tolist() if env.episodes(world))
    levels = [(world, episode) for world in islice(playable, count) for episode in env.episodes(world)]
    if not levels:
        return []
    positions = (np.arange(count) * len(levels) + rng.integers(len(levels))) // count
    return [levels[position] for position in rng.permutation(positions).tolist()]


def play_evaluation(
    env: NavVectorEnv, learner: Learner, count: int, seed: int, stage_worlds: Sequence[int], progress: Progress
) -> EvaluationEpisodes:
    """Play `count` episodes of all the worlds, and as many of `stage_worlds` unless those are all the worlds."""
    levels = sample_levels(env, range(env.num_worlds), count, seed)
    has_other_worlds = len(stage_worlds) < env.num_worlds
    if has_other_worlds:
        levels += sample_levels(env, stage_worlds, count, seed)
    # A user's policy may sample from the global generators, as their learner may.
    with preserve_random_state():
        outcomes, _ = play_levels(env, _current_policy(learner), levels, seed, progress=progress)
    outcomes.sort(key=lambda outcome: outcome.serial)
    return EvaluationEpisodes(tuple(outcomes[:count]), tuple(outcomes[count:]))


def _current_policy(learner: Learner) -> Policy:
    policy = learner.policy()
    if not hasattr(policy, "attach"):
        raise InputError(
            f"{type(learner).__name__}.policy() gave {type(policy).__name__}, so the run cannot be evaluated. "
            "Return an instance of a subclass of simgen.Policy."
        )
    return policy
