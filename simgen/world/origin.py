"""Where a world came from."""

import re
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from simgen.errors import InputError
from simgen.world.expectation import Expectation
from simgen.world.parameters import ParameterValue


def require_skill_name(name: object) -> None:
    """A skill's name is also its file's, so it is held to what is safe there."""
    if not isinstance(name, str) or not re.fullmatch(r"[a-z][a-z0-9_]{0,47}", name):
        raise InputError(
            f"A skill's name is up to 48 small letters, digits and underscores, such as desk_rows, not {name!r:.60}."
        )


@dataclass(frozen=True)
class SkillCode:
    """The Python of one version of a skill, which scene programs can call."""

    name: str
    version: int
    code: str = field(repr=False)

    def __post_init__(self) -> None:
        require_skill_name(self.name)


@dataclass(frozen=True)
class ImportOrigin:
    """A file made elsewhere: its name, format and SHA-256, and if it was read as a grid, the side of a `cell`.

    If its episodes belong in a building that opens onto more ground, `building` is that one's outline.
    """

    file: str
    format: str
    sha256: str
    kind: Literal["import"] = "import"
    cell: float | None = None
    building: tuple[tuple[float, float], ...] | None = None


@dataclass(frozen=True)
class ImportedBase:
    """The imported world that a program furnished: its `hash` with no episodes, and its number of `objects`."""

    origin: ImportOrigin
    hash: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
    objects: Annotated[int, Field(ge=0)]


@dataclass(frozen=True)
class ProgramOrigin:
    """A scene program, and the inputs with which it builds this world again. `skills` are those that it used."""

    program: str
    seed: int
    parameters: dict[str, ParameterValue] = field(default_factory=dict)
    request: str | None = None
    coder: str | None = None
    expectation: Expectation | None = None
    kind: Literal["program"] = "program"
    skills: tuple[SkillCode, ...] = ()
    base: ImportedBase | None = None


Origin = ProgramOrigin | ImportOrigin
