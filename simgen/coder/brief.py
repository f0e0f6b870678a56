"""What is asked of a coder, and on what terms."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from simgen.errors import InputError, require_whole
from simgen.generation.bases import Bases
from simgen.world.body import DEFAULT_BODY, Body
from simgen.world.episodes import DEFAULT_SAMPLING, Sampling
from simgen.world.world import World

OFFLINE = "offline"
DEFAULT_ROUNDS = 3
FURNISH = "furnish it"
"""The request for a base, if none is given."""

Kind = Literal["text", "image", "edit"]

_THE_IMAGE = re.compile(
    r"\b(?:(?:as |like )?(?:shown |seen )?(?:in|from|like|follow|copy|match|what) (?:the|this|my)|this|the attached)"
    r" (?:picture|photo(?:graph)?|painting)\b(?: shows\b)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Brief:
    """A request in words, perhaps with a PNG `image` to follow, or with a `base` world that it is a change to."""

    request: str
    image: bytes | None = field(default=None, repr=False)
    base: World | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.request, str) or not (self.request.strip() or self.image):
            raise InputError('The request is empty. Describe a world, such as "a two-bedroom flat".')
        object.__setattr__(self, "request", self.request.strip().encode(errors="replace").decode())

    @property
    def asked(self) -> str:
        """The request without its mentions of the `image`, which the rules would take for a picture to hang up."""
        return self.request if self.image is None else _THE_IMAGE.sub(" ", self.request)

    @property
    def kind(self) -> Kind:
        return "edit" if self.base is not None else "text" if self.image is None else "image"


@dataclass(frozen=True)
class Terms:
    """Who writes and who judges, for how many `rounds`, and for which body.

    An `advisory` critic rejects nothing. With `tools` None, a model is offered the tools and may do without them.
    `skills` is the folder of learned skills, or None to use none, and the coder adds to it if it may `learn`.
    Without `tool_checks`, the tool that runs a program says only whether it ran.
    Without `suggestions`, the plain loop tells a model what is wrong and never offers it a line of code.
    With `bases`, a program furnishes those imported maps.
    """

    model: str = OFFLINE
    critic: str | None = None
    rounds: int = DEFAULT_ROUNDS
    body: Body = DEFAULT_BODY
    sampling: Sampling = DEFAULT_SAMPLING
    advisory: bool = False
    tools: bool | None = None
    skills: Path | None = None
    learn: bool = True
    tool_checks: bool = True
    suggestions: bool = True
    bases: Bases | None = None

    def __post_init__(self) -> None:
        require_whole("rounds", self.rounds, 1)
        if self.bases is not None:
            # Skills, tools and suggested lines are all about building rooms.
            for name, value in (("skills", None), ("tools", False), ("suggestions", False)):
                object.__setattr__(self, name, value)
        if self.critic == OFFLINE:
            raise InputError("The critic must be a vision model, as PROVIDER:NAME. Leave it out to go without one.")
