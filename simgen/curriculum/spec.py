"""A curriculum as its file in `curricula/*.yaml` describes it: its sources of worlds, and their parameter ranges.

A run stores its curriculum, so the field names are part of the run format. docs/coevolution.md explains each key.
"""

import math
import os
import random
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PlainValidator, PositiveInt, model_validator

from simgen.core.errors import InputError, unknown
from simgen.core.files import library
from simgen.core.files.readers import read_yaml
from simgen.generation.family import BaseMaps, Family, base_family, load_base_maps, load_family
from simgen.world.navigation import Sampling
from simgen.world.origin import ParameterValue

STRICT = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

Setting = ParameterValue | tuple[float, float] | tuple[str, ...]
"""A source's setting for one parameter: a value, a range (low, high), or names to choose from."""


def _validate_setting(given: Any) -> Setting:
    if isinstance(given, bool | int | float | str):
        return given
    if isinstance(given, list | tuple) and given:
        if all(isinstance(each, str) for each in given):
            return tuple(given)
        if len(given) == 2 and all(type(each) in (int, float) for each in given):
            low, high = given
            if -math.inf < low <= high < math.inf:
                return low, high
    raise ValueError("expected a value, a range [low, high], or a list of names")


class WorldSource(BaseModel):
    """A kind of world: a program, the values that its parameters may take, and how its episodes are sampled.

    The program is a `family`, or what the coder writes for a `request`. With a `base` it furnishes imported maps.
    """

    model_config = STRICT

    name: str = ""
    request: str | None = Field(None, min_length=1)
    family: str | None = Field(None, min_length=1)
    base: str | None = Field(None, min_length=1)
    set: dict[str, Annotated[Any, PlainValidator(_validate_setting)]] = {}
    path: tuple[float, float] | None = None
    heading: float = 180.0

    @model_validator(mode="after")
    def _has_one_program(self) -> Self:
        has_both = self.request is not None and self.family is not None
        if has_both or not (self.request or self.family or self.base):
            raise ValueError("give either a request for the coder, or a family. With a base, both may be left out")
        # This validates the path and the heading.
        self.sampling(1)
        return self

    @property
    def label(self) -> str:
        return self.name or self.request or Path(str(self.family or self.base)).stem

    def sampling(self, episodes: int) -> Sampling:
        return Sampling(episodes, self.path, self.heading)

    def load_family(self) -> Family:
        """The program of a source that has no request."""
        return base_family() if self.family is None else load_family(self.family)

    def load_bases(self) -> BaseMaps | None:
        return None if self.base is None else load_base_maps(self.base)

    def with_paths_in(self, folder: Path) -> Self:
        """A copy whose family and base paths are made absolute, if they exist relative to `folder`."""
        changes = {}
        if self.family:
            changes["family"] = resolve_in(folder, self.family)
        if self.base and (folder / self.base).exists():
            changes["base"] = str((folder / self.base).absolute())
        return self.model_copy(update=changes)


class CurriculumStage(WorldSource):
    """A stage of a curriculum, listed under `levels` in its file, with the success rate that masters it."""

    threshold: float = Field(0.75, ge=0, le=1)


class Curriculum(BaseModel):
    """A curriculum: stages from easy to hard in `levels`, a `space` of further sources, and the budgets."""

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

    @property
    def sources(self) -> tuple[WorldSource, ...]:
        """All sources, in the order that `Order.source` indexes."""
        return (*self.levels, *self.space)


def locate_curriculum(name: str | os.PathLike[str]) -> Path:
    return library.locate("curriculum", name, "curricula", ".yaml")


def load_curriculum(name: str | os.PathLike[str]) -> Curriculum:
    """Read a curriculum by its name or path. The files that it names are looked for beside it first."""
    path = locate_curriculum(name)
    curriculum = read_yaml(path, Curriculum)
    resolved = {
        "levels": tuple(source.with_paths_in(path.parent) for source in curriculum.levels),
        "space": tuple(source.with_paths_in(path.parent) for source in curriculum.space),
        "learner": resolve_in(path.parent, curriculum.learner) if curriculum.learner else None,
        "robot": resolve_in(path.parent, curriculum.robot) if curriculum.robot else None,
    }
    return curriculum.model_copy(update=resolved)


def resolve_in(folder: Path, name: str) -> str:
    """The absolute path of the file of that name in `folder`, if there is one. Otherwise the name itself."""
    return str((folder / name).absolute()) if (folder / name).is_file() else name


def input_paths(sources: Iterable[WorldSource]) -> tuple[Path, ...]:
    """The programs and packs that some sources read, so that no output replaces them."""
    return tuple(Path(name) for source in sources for name in (source.family, source.base) if name)


@dataclass(frozen=True)
class ParamRange:
    """The values that a teacher may give a parameter: one of `choices`, or else a number from `low` to `high`."""

    choices: tuple[ParameterValue, ...] = ()
    low: float = 0.0
    high: float = 0.0
    is_integer: bool = False

    def sample(self, rng: random.Random) -> ParameterValue:
        if self.choices:
            return rng.choice(self.choices)
        if self.is_integer:
            return rng.randint(int(self.low), int(self.high))
        return self._clip(rng.uniform(self.low, self.high))

    def perturb(self, value: ParameterValue, share: float, rng: random.Random) -> ParameterValue:
        """Move a value by a signed `share` of the range, and an integer by at least 1. A choice is sampled anew."""
        if self.choices or isinstance(value, str):
            return self.sample(rng)
        step = share * (self.high - self.low)
        if self.is_integer:
            return int(self._clip(value + math.copysign(max(1, round(abs(step))), step)))
        return self._clip(value + step)

    def _clip(self, value: float) -> float:
        return float(min(max(round(value, 3), self.low), self.high))


def parameter_ranges(settings: Mapping[str, Setting], family: Family) -> dict[str, ParamRange]:
    """A range for each setting, in order of name. A parameter or a value that the program does not take is refused."""
    ranges = {}
    for name, setting in sorted(settings.items()):
        if name not in family.parameters:
            raise InputError(unknown(f"parameter of {family.name}", name, family.parameters))
        given = setting if isinstance(setting, tuple) else (setting,)
        values = tuple(map(family.parameters[name].accept, given))
        if len(values) == 2 and not isinstance(values[0], str | bool):
            ranges[name] = ParamRange(low=values[0], high=float(values[1]), is_integer=isinstance(values[0], int))
        else:
            ranges[name] = ParamRange(choices=values)
    return ranges


def sample_parameters(ranges: Mapping[str, ParamRange], rng: random.Random) -> dict[str, ParameterValue]:
    return {name: each.sample(rng) for name, each in ranges.items()}
