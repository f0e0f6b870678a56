"""A kind of world as a file describes it: a program, the values that its parameters may take, and its episodes."""

from math import inf
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, model_validator

from simgen.generation.bases import BaseMaps, load_base_maps
from simgen.world.episodes import Sampling
from simgen.world.parameters import ParameterValue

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
