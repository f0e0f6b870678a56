"""Making the environment and the learner that a preset describes."""

from typing import TYPE_CHECKING, Any

from simgen.core.errors import InputError
from simgen.core.files.plugins import import_subclass
from simgen.learn.config import environment_options
from simgen.learn.learner import Learner
from simgen.learn.presets import CustomPreset, LearnerPreset, PpoPreset, RulePreset
from simgen.sim.worlds import WorldsLike, resolve_worlds

if TYPE_CHECKING:
    from simgen.sim.sb3_env import SB3VecEnv


def make_training_env(worlds: WorldsLike, preset: LearnerPreset, **options: Any) -> "SB3VecEnv":
    from simgen.sim.sb3_env import make_sb3_env

    worlds = resolve_worlds(worlds)
    return make_sb3_env(worlds, preset.num_envs, step_info=False, **environment_options(preset, worlds, options))


def require_learner(preset: LearnerPreset) -> None:
    """Show at once what would keep the learner from being made."""
    if isinstance(preset, CustomPreset):
        import_subclass(Learner, preset.code)  # type: ignore[type-abstract]
    elif isinstance(preset, RulePreset) and preset.model is None:
        raise InputError(
            "This learner needs a model to navigate. Name one with --learner-model PROVIDER:NAME, "
            "or as `model` in a copy of its preset."
        )


def make_learner(env: "SB3VecEnv", preset: LearnerPreset, seed: int) -> Learner:
    if isinstance(preset, PpoPreset):
        from simgen.learn.ppo import PpoLearner

        return PpoLearner(env, preset, seed)
    if isinstance(preset, RulePreset):
        from simgen.learn.rules.learner import RuleLearner

        return RuleLearner(env, preset, seed)
    return import_subclass(Learner, preset.code)(env, dict(preset.settings), seed)  # type: ignore[type-abstract]
