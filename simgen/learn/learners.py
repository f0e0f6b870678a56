"""Making the environment and the learner that a preset describes."""

from typing import TYPE_CHECKING, Any

from simgen.errors import InputError
from simgen.files.importing import imported_class
from simgen.learn.learner import Learner
from simgen.learn.plan import environment_options
from simgen.learn.preset import AnyPreset, OwnPreset, Preset, RulePreset
from simgen.sim.sources import Worlds, as_worlds

if TYPE_CHECKING:
    from simgen.sim.sb3_env import NavVecEnv


def training_env(worlds: Worlds, preset: AnyPreset, **options: Any) -> "NavVecEnv":
    from simgen.sim.sb3_env import make_sb3_env

    worlds = as_worlds(worlds)
    return make_sb3_env(worlds, preset.num_envs, step_info=False, **environment_options(preset, worlds, options))


def require_learner(preset: AnyPreset) -> None:
    """Show at once what would keep the learner from being made."""
    if isinstance(preset, OwnPreset):
        imported_class(Learner, preset.code)  # type: ignore[type-abstract]
    elif isinstance(preset, RulePreset) and preset.model is None:
        raise InputError(
            "This learner needs a model to navigate. Name one with --learner-model PROVIDER:NAME, "
            "or as `model` in a copy of its preset."
        )


def make_learner(env: "NavVecEnv", preset: AnyPreset, seed: int) -> Learner:
    if isinstance(preset, Preset):
        from simgen.learn.ppo import PpoLearner

        return PpoLearner(env, preset, seed)
    if isinstance(preset, RulePreset):
        from simgen.learn.rules.learner import RuleLearner

        return RuleLearner(env, preset, seed)
    return imported_class(Learner, preset.code)(env, dict(preset.settings), seed)  # type: ignore[type-abstract]
