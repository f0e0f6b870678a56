"""A kind of world as a file describes it: a program, the values that its parameters may take, and its episodes.

A curriculum, read from `curricula/*.yaml`.

The parameters of a source that a teacher may turn, and how far.
"""

import math
import os
import random
from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PlainValidator, PositiveInt, model_validator

from simgen.core.errors import InputError, unknown
from simgen.core.files import library
from simgen.core.files.readers import read_yaml
from simgen.generation.family import BaseMaps, Family, load_base_maps
from simgen.world.navigation import Sampling
from simgen.world.origin import ParameterValue

STRICT = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

Setting = ParameterValue | tuple[float, float] | tuple[str, ...]
"""A value, a range (low, high), or names to choose from."""


def _setting(given: Any) -> Setting:
    if isinstance(given, bool | int | float | str):
        return given
    if isinstance(given, list | tuple) and given:
        if all(isinstance(each, str) for each in given):
            return tuple(given)
        if len(given) == 2 and all(type(each) in (int, float) for each in given) and -inf < given[0] <= given[1] < inf:
            return given[0], given[1]
    raise ValueError("expected a value, a range [low, high], or a list of names")


class WorldSource(BaseModel):
    """docs/curricula.md explains each key."""

    model_config = STRICT

    name: str = ""
    request: str | None = Field(None, min_length=1)
    family: str | None = Field(None, min_length=1)
    base: str | None = Field(None, min_length=1)
    set: dict[str, Annotated[Any, PlainValidator(_setting)]] = {}
    path: tuple[float, float] | None = None
    heading: float = 180.0

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.request is None) == (self.family is None) and (self.request or not self.base):
            raise ValueError("give either a request for the coder, or a family. With a base, both may be left out")
        self.sampling(1)
        return self

    @property
    def label(self) -> str:
        return self.name or self.request or Path(str(self.family or self.base)).stem

    def sampling(self, episodes: int) -> Sampling:
        return Sampling(episodes, self.path, self.heading)

    def beside(self, folder: Path) -> Self:
        """With the paths of its family and its base made absolute, if they lie in or below `folder`."""
        family = self.family and beside(folder, self.family)
        base = str((folder / self.base).absolute()) if self.base and (folder / self.base).exists() else self.base
        return self.model_copy(update={"family": family, "base": base})

    def bases(self) -> BaseMaps | None:
        return None if self.base is None else load_base_maps(self.base)


def beside(folder: Path, name: str) -> str:
    """A name in a file means the file of that name beside it, if there is one."""
    return str((folder / name).absolute()) if (folder / name).is_file() else name


class CurriculumStage(WorldSource):
    """One level, with the success rate that masters it."""

    threshold: float = Field(0.75, ge=0, le=1)


class Curriculum(BaseModel):
    """docs/curricula.md explains each key."""

    model_config = STRICT

    levels: tuple[CurriculumStage, ...] = Field(min_length=1)
    space: tuple[WorldSource, ...] = ()
    edits: NonNegativeInt = 4
    worlds: PositiveInt = 160
    episodes: PositiveInt = 40
    steps: PositiveInt | None = None
    learner: str | None = None
    task: str | None = None
    robot: str | None = None
    environment: dict[str, Any] = {}
    teachers: dict[str, dict[str, Any]] = {}


def locate_curriculum(name: str | os.PathLike[str]) -> Path:
    return library.locate("curriculum", name, "curricula", ".yaml")


def load_curriculum(name: str | os.PathLike[str]) -> Curriculum:
    """The files that it names may lie beside it."""
    spec, folder = read_yaml(path := locate_curriculum(name), Curriculum), path.parent
    files = {key: beside(folder, value) for key in ("learner", "robot") if (value := getattr(spec, key))}
    sources = {key: tuple(each.beside(folder) for each in getattr(spec, key)) for key in ("levels", "space")}
    return spec.model_copy(update=files | sources)


@dataclass(frozen=True)
class ParamRange:
    """It takes one of its `choices`, or else a number from `low` to `high`, which may have to be `whole`."""

    choices: tuple[ParameterValue, ...] = ()
    low: float = 0.0
    high: float = 0.0
    whole: bool = False

    def draw(self, rng: random.Random) -> ParameterValue:
        if self.choices:
            return rng.choice(self.choices)
        if self.whole:
            return rng.randint(int(self.low), int(self.high))
        return self._within(rng.uniform(self.low, self.high))

    def turned(self, value: ParameterValue, share: float, rng: random.Random) -> ParameterValue:
        """Moved by a `share` of its range, up or down, and by at least 1 if it is whole. A choice is drawn anew."""
        if self.choices or isinstance(value, str):
            return self.draw(rng)
        step = share * (self.high - self.low)
        if self.whole:
            return int(self._within(value + math.copysign(max(1, round(abs(step))), step)))
        return self._within(value + step)

    def _within(self, value: float) -> float:
        return float(min(max(round(value, 3), self.low), self.high))


def parameter_ranges(settings: Mapping[str, Setting], family: Family) -> dict[str, ParamRange]:
    """A knob for each setting, by name, once the program is known to take all of its values."""
    knobs = {}
    for name, setting in sorted(settings.items()):
        if name not in family.parameters:
            raise InputError(unknown(f"parameter of {family.name}", name, family.parameters))
        values = tuple(map(family.parameters[name].accept, setting if isinstance(setting, tuple) else [setting]))
        if len(values) == 2 and not isinstance(values[0], str | bool):
            knobs[name] = ParamRange((), values[0], float(values[1]), isinstance(values[0], int))
        else:
            knobs[name] = ParamRange(values)
    return knobs


def sample_parameters(knobs: Mapping[str, ParamRange], rng: random.Random) -> dict[str, ParameterValue]:
    return {name: knob.draw(rng) for name, knob in knobs.items()}
