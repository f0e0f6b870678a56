"""An experiment as its file in `curricula/experiments/*.yaml` describes it. docs/coevolution.md explains each key."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt, model_validator

from simgen.coder.config import CoderConfig
from simgen.core.errors import InputError, unknown
from simgen.core.files import library
from simgen.core.files.readers import read_yaml
from simgen.curriculum.resolved_config import ResolvedCoevolveConfig, resolve_new_run
from simgen.curriculum.spec import STRICT, load_curriculum, locate_curriculum, resolve_in
from simgen.curriculum.teachers import DEFAULT_TEACHER
from simgen.curriculum.teachers.lookup import check_settings, parse_settings
from simgen.experiments.results import UNTRAINED, slug
from simgen.experiments.suite import Suite, load_suite
from simgen.learn.config import CoevolveConfig
from simgen.learn.learner import require_learner
from simgen.world.navigation import Body


class Arm(BaseModel):
    """One condition of an experiment: a `teacher`, and `settings` for it that override the curriculum's.

    Its `curriculum`, `learner` and budget of `worlds` are the experiment's, unless it gives its own.
    """

    model_config = STRICT

    teacher: str = DEFAULT_TEACHER
    settings: dict[str, Any] = {}
    curriculum: str | None = None
    learner: str | None = None
    worlds: PositiveInt | None = None


class ExperimentSpec(BaseModel):
    """The content of an experiment's file."""

    model_config = STRICT

    title: str = ""
    curriculum: str
    suite: str
    arms: dict[str, Arm] = Field(min_length=1)
    seeds: tuple[NonNegativeInt, ...] = Field(min_length=1)
    steps: PositiveInt | None = None
    learner: str | None = None
    worlds: PositiveInt | None = None
    checkpoints: PositiveInt = 4
    compare: str | None = None

    @model_validator(mode="after")
    def _is_unambiguous(self) -> Self:
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("a seed is given twice, and would count as two")
        folder_names = {slug(name) for name in self.arms} - {"", UNTRAINED}
        if len(folder_names) < len(self.arms):
            raise ValueError(f"the arms' names must differ in their letters or digits, and none may be {UNTRAINED}")
        if self.compare is not None and self.compare not in self.arms:
            raise ValueError(f"compare: {unknown('arm', self.compare, self.arms)}")
        return self


@dataclass(frozen=True)
class ResolvedExperiment:
    """An experiment whose curricula, presets and suite have been read and checked.

    `arm_configs` has the config of each arm's run with the first seed. The runner replaces the seed for the others.
    """

    spec: ExperimentSpec
    suite: Suite
    arm_configs: dict[str, ResolvedCoevolveConfig]

    @property
    def body(self) -> Body:
        """The robot's body, which all arms share."""
        return next(iter(self.arm_configs.values())).body


def resolve_experiment(name: str | os.PathLike[str], coder: CoderConfig | None = None) -> ResolvedExperiment:
    """Read an experiment by its name or path. The files that it names are looked for beside it first."""
    path = library.locate("experiment", name, "curricula/experiments", ".yaml")
    spec = read_yaml(path, ExperimentSpec)
    arm_configs = {arm: _resolve_arm(spec, arm, path, coder or CoderConfig()) for arm in spec.arms}
    if len({config.body for config in arm_configs.values()}) > 1:
        raise InputError(f"The arms of {path} have robots of different sizes, so no one suite can test them all.")
    spec = spec.model_copy(update={"title": spec.title or path.stem})
    return ResolvedExperiment(spec, load_suite(resolve_in(path.parent, spec.suite)), arm_configs)


def _resolve_arm(spec: ExperimentSpec, name: str, path: Path, coder: CoderConfig) -> ResolvedCoevolveConfig:
    arm = spec.arms[name]
    curriculum_name = resolve_in(path.parent, arm.curriculum or spec.curriculum)
    curriculum = load_curriculum(curriculum_name)
    check_settings(curriculum.teachers, locate_curriculum(curriculum_name))
    settings = {**curriculum.teachers.get(arm.teacher, {}), **arm.settings}
    parse_settings(arm.teacher, settings, path, f"arms.{name}.settings")
    worlds = arm.worlds or spec.worlds or curriculum.worlds
    curriculum = curriculum.model_copy(update={"teachers": {arm.teacher: settings}, "worlds": worlds})

    learner = arm.learner or spec.learner
    if learner:
        learner = resolve_in(path.parent, learner)
    config = CoevolveConfig(teacher=arm.teacher, learner=learner, steps=spec.steps, seed=spec.seeds[0])
    resolved = resolve_new_run(curriculum, config, coder)
    require_learner(resolved.preset)
    return resolved
