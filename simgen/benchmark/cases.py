"""The benchmark's requests, in `agents/benchmark/`, and how a world is judged against one.

Skills are learned on the split `learning`, and coders and prompts may be tuned on it. `test` is held out.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from simgen.benchmark.facts import holds
from simgen.coder.request import RequestKind, SceneRequest
from simgen.core.errors import InputError
from simgen.core.files import library
from simgen.core.files.readers import read_yaml
from simgen.generation.family import Family
from simgen.world.navigation import Sampling
from simgen.world.world import World

CaseLevel = Literal["easy", "medium", "hard"]

KINDS: tuple[RequestKind, ...] = ("text", "edit", "image")
LEVELS: tuple[CaseLevel, ...] = ("easy", "medium", "hard")
SAMPLING = Sampling(2)

# These checks ask whether a world matches its request, which the benchmark decides by the facts instead.
_REQUEST_CHECKS = ("request", "critic")


class _CaseEntry(BaseModel):
    """A case as it is written in a split's file."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    level: CaseLevel
    request: str
    facts: tuple[str, ...] = Field(min_length=1)
    reference: str
    base: str | None = None
    image: str | None = None
    seed: NonNegativeInt = 0


@dataclass(frozen=True)
class BenchmarkCase:
    """A request, the `facts` that must hold in its world, and a `reference` program that satisfies them.

    For an edit, `base` is the program of the world to edit. Only the `scene_request` is ever given to a coder.
    """

    id: str
    level: CaseLevel
    request: str
    facts: tuple[str, ...]
    reference: str
    base: str | None = None
    image: Path | None = None
    seed: int = 0

    @property
    def kind(self) -> RequestKind:
        if self.base is not None:
            return "edit"
        return "text" if self.image is None else "image"

    @cached_property
    def scene_request(self) -> SceneRequest:
        base = None if self.base is None else Family(self.base, self.id).build(self.seed, sampling=SAMPLING)
        return SceneRequest(self.request, self.image.read_bytes() if self.image else None, base)

    def untrue(self, world: World | None) -> tuple[str, ...]:
        """The facts that do not hold, which is all of them if there is no world."""
        return tuple(
            fact for fact in self.facts if world is None or not holds(fact, world, self.scene_request.edited_world)
        )


def is_valid(world: World | None) -> bool:
    """Whether the program ran and the world passed the physical checks."""
    return world is not None and all(error.check in _REQUEST_CHECKS for error in world.report.errors)


def load_cases(split: str, kinds: tuple[str, ...] = KINDS, limit: int | None = None) -> list[BenchmarkCase]:
    """The cases of `learning`, `test` or a split's file, interleaved so that a `limit` covers kinds and levels."""
    path = library.locate("split", split, "agents/benchmark", ".yaml")
    groups: dict[tuple[str, str], list[BenchmarkCase]] = {(kind, level): [] for kind in KINDS for level in LEVELS}
    for name, entry in read_yaml(path, dict[str, _CaseEntry]).items():
        image = path.parent / entry.image if entry.image else None
        if image is not None and not image.is_file():
            raise InputError(f"{path} is not valid. {name}: there is no picture {image}.")
        case = BenchmarkCase(id=name, image=image, **entry.model_dump(exclude={"image"}))
        groups[case.kind, case.level].append(case)
    interleaved = chain.from_iterable(zip_longest(*groups.values()))
    return [case for case in interleaved if case is not None and case.kind in kinds][:limit]
