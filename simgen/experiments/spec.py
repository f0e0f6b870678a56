"""An experiment, read from `curricula/experiments/*.yaml`."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt, model_validator

from simgen.core.errors import InputError, unknown
from simgen.core.files import library
from simgen.core.files.readers import read_yaml
from simgen.curriculum.config import ResolvedCoevolveConfig
from simgen.curriculum.spec import STRICT, beside, load_curriculum, locate_curriculum
from simgen.curriculum.teachers import DEFAULT_TEACHER, check_settings, settings_of
from simgen.experiments.suite import Suite, load_suite
from simgen.learn.envs import require_learner

UNTRAINED = "untrained"


class Arm(BaseModel):
    """`settings` are its teacher's, over the curriculum's. What is None is the experiment's."""

    model_config = STRICT

    teacher: str = DEFAULT_TEACHER
    settings: dict[str, Any] = {}
    curriculum: str | None = None
    learner: str | None = None
    worlds: PositiveInt | None = None


class ExperimentSpec(BaseModel):
    """docs/experiments.md explains each key."""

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
        if len({slug(name) for name in (*self.arms, UNTRAINED)} - {""}) <= len(self.arms):
            raise ValueError(f"the arms' names must differ in their letters or digits, and none may be {UNTRAINED}")
        if self.compare is not None and self.compare not in self.arms:
            raise ValueError(f"compare: {unknown('arm', self.compare, self.arms)}")
        return self


def slug(arm: str) -> str:
    """An arm's name as that of a folder."""
    return "-".join(re.findall(r"\w+", arm.lower()))


@dataclass(frozen=True)
class ResolvedExperiment:
    """An experiment with all that it names read and checked. `syllabuses` are by arm, and have the first seed."""

    spec: ExperimentSpec
    suite: Suite
    arm_configs: dict[str, ResolvedCoevolveConfig]


def resolve_experiment(name: str | os.PathLike[str]) -> ResolvedExperiment:
    """The files that it names may lie beside it."""
    spec = read_yaml(path := library.locate("experiment", name, "curricula/experiments", ".yaml"), ExperimentSpec)
    arm_configs = {arm: _syllabus(spec, arm, path) for arm in spec.arms}
    if len({each.body for each in arm_configs.values()}) > 1:
        raise InputError(f"The arms of {path} have robots of different sizes, so no one suite can test them all.")
    spec = spec.model_copy(update={"title": spec.title or path.stem})
    return ResolvedExperiment(spec, load_suite(beside(path.parent, spec.suite)), arm_configs)


def _syllabus(spec: ExperimentSpec, name: str, path: Path) -> ResolvedCoevolveConfig:
    arm = spec.arms[name]
    curriculum = load_curriculum(file := beside(path.parent, arm.curriculum or spec.curriculum))
    check_settings(curriculum.teachers, locate_curriculum(file))
    settings = {**curriculum.teachers.get(arm.teacher, {}), **arm.settings}
    settings_of(arm.teacher, settings, path, f"arms.{name}.settings")
    changes = {"teachers": {arm.teacher: settings}, "worlds": arm.worlds or spec.worlds or curriculum.worlds}
    learner = (named := arm.learner or spec.learner) and beside(path.parent, named)
    syllabus = ResolvedCoevolveConfig.of(
        curriculum.model_copy(update=changes), arm.teacher, spec.steps, spec.seeds[0], learner
    )
    require_learner(syllabus.preset)
    return syllabus
