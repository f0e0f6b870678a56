"""A curriculum, read from `curricula/*.yaml`."""

import os
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, model_validator

from simgen.files import library
from simgen.files.reading import read_yaml
from simgen.learn.preset import DEFAULT_PRESET
from simgen.world.episodes import Sampling


class Rung(BaseModel):
    """One level: what to ask the coder for, how to sample its episodes, and the success rate that masters it."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    name: str = ""
    request: str = Field(min_length=1)
    path: tuple[float, float] | None = None
    heading: float = 180.0
    threshold: float = Field(0.75, ge=0, le=1)

    @model_validator(mode="after")
    def _can_be_sampled(self) -> Self:
        self.sampling(1)
        return self

    def sampling(self, episodes: int) -> Sampling:
        return Sampling(episodes, self.path, self.heading)


class Curriculum(BaseModel):
    """docs/training.md explains each key."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    levels: tuple[Rung, ...] = Field(min_length=1)
    worlds: PositiveInt = 24
    episodes: PositiveInt = 40
    steps: PositiveInt = 2_000_000
    learner: str = DEFAULT_PRESET
    window: PositiveInt = 200
    replay: float = Field(0.5, ge=0, lt=1)


def load_curriculum(name: str | os.PathLike[str]) -> Curriculum:
    path = library.locate("curriculum", name, "curricula", ".yaml")
    curriculum = read_yaml(path, Curriculum)
    beside = path.parent / curriculum.learner
    return curriculum.model_copy(update={"learner": str(beside)}) if beside.is_file() else curriculum
