"""A suite of held-out worlds, read from `curricula/suites/*.yaml`."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt, model_validator

from simgen.core.errors import InputError
from simgen.core.files import library
from simgen.core.files.readers import read_yaml
from simgen.core.seeds import derive_seed, random_stream
from simgen.curriculum.spec import STRICT, WorldSource, parameter_ranges, sample_parameters
from simgen.curriculum.world_cache import WorldSpec
from simgen.generation.family import base_family, load_family
from simgen.world.navigation import Body


class SuiteGroup(WorldSource):
    """Worlds of one family. It may have another number of `worlds` than the suite's other groups."""

    worlds: PositiveInt | None = None

    @model_validator(mode="after")
    def _is_fixed(self) -> Self:
        if self.request is not None:
            raise ValueError("a suite's worlds must not depend on a coder, so give a family in place of the request")
        return self


class Suite(BaseModel):
    """docs/experiments.md explains each key."""

    model_config = STRICT

    seed: NonNegativeInt
    worlds: PositiveInt
    episodes: PositiveInt
    hardest_of: PositiveInt | None = None
    groups: tuple[SuiteGroup, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if len({group.label for group in self.groups}) < len(self.groups):
            raise ValueError("each group needs a name of its own")
        return self

    def blueprints(self, body: Body) -> Iterator[tuple[str, WorldSpec]]:
        """Each world's group, and how to build it."""
        for group in self.groups:
            try:
                family, bases = base_family() if group.family is None else load_family(group.family), group.bases()
                knobs = parameter_ranges(group.set, family)
            except InputError as error:
                raise InputError(f"The suite's group {group.label!r}: {error}") from None
            sampling = group.sampling(max(self.episodes, self.hardest_of or 0))
            for number in range(group.worlds or self.worlds):
                path = self.seed, group.label, number
                values = sample_parameters(knobs, random_stream(*path))
                yield group.label, WorldSpec(family, derive_seed(*path), values, body, sampling, self.episodes, bases)


def load_suite(name: str | os.PathLike[str]) -> Suite:
    path: Path = library.locate("suite", name, "curricula/suites", ".yaml")
    suite = read_yaml(path, Suite)
    return suite.model_copy(update={"groups": tuple(group.beside(path.parent) for group in suite.groups)})
