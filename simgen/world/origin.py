"""Where a world came from, and what it was meant to hold."""

from dataclasses import dataclass, field
from typing import Literal

ParameterValue = bool | int | float | str


@dataclass(frozen=True)
class Expectation:
    """Exact counts, by kind of room and category of object, that a request asks for."""

    rooms: dict[str, int] = field(default_factory=dict)
    objects: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class ProgramOrigin:
    """A scene program, and the inputs with which it builds this world again."""

    program: str
    seed: int
    parameters: dict[str, ParameterValue] = field(default_factory=dict)
    request: str | None = None
    coder: str | None = None
    expectation: Expectation | None = None
    kind: Literal["program"] = "program"


@dataclass(frozen=True)
class ImportOrigin:
    """A file made elsewhere: its name, format and SHA-256."""

    file: str
    format: str
    sha256: str
    kind: Literal["import"] = "import"


Origin = ProgramOrigin | ImportOrigin
