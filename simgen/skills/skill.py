"""A skill, and what makes one well formed."""

import builtins
import re
from dataclasses import dataclass, field
from typing import Literal

from simgen.errors import InputError, printable, require_whole
from simgen.scene.language import CALLS
from simgen.scene.offers import SkillExports, find_exports
from simgen.world.origin import SkillCode, require_skill_name

_LONGEST = {"description": 300, "request": 2000, "advice": 4000, "example": 20_000, "code": 20_000}
_RESERVED = {*CALLS, *dir(builtins), "math", "random"}


@dataclass(frozen=True)
class Provenance:
    """Whether a skill was `written`, `generalised` from a failure, or kept from a `repair`, and `by` whom."""

    how: Literal["written", "generalised", "repair"] = "written"
    by: str = ""


@dataclass(frozen=True)
class Skill:
    """`advice` in Markdown, an `example` program that answers `request`, and perhaps `code` that programs can call.

    `failures` are the kinds of finding that it deals with.
    """

    name: str
    description: str
    advice: str = field(repr=False)
    example: str = field(repr=False)
    code: str = field(default="", repr=False)
    request: str = field(default="", repr=False)
    failures: tuple[str, ...] = field(default=(), repr=False)
    provenance: Provenance = field(default=Provenance(), repr=False)
    version: int = 1

    def __post_init__(self) -> None:
        require_skill_name(self.name)
        require_whole("A skill's version", self.version, 1)
        for key, longest in _LONGEST.items():
            if not isinstance(text := getattr(self, key), str) or len(text) > longest:
                raise InputError(f"A skill's {key} must be text of up to {longest:,} characters.")
            object.__setattr__(self, key, _tidy(key, text))
        object.__setattr__(self, "failures", tuple(dict.fromkeys(map(printable, self.failures))))
        for key in ("description", "advice", "example"):
            if not getattr(self, key):
                raise InputError(f"The skill {self.name} has no {key}. Every skill needs one.")
        try:
            offers = find_exports(self.code)
        except SyntaxError as error:
            raise InputError(f"The code of the skill {self.name} is not valid Python: {error}.") from None
        if taken := sorted(_RESERVED.intersection(offers.functions)):
            raise InputError(f"A skill cannot define {taken[0]}(), which the language has. Choose another name.")
        if self.code and not offers.names:
            raise InputError(
                f"The code of the skill {self.name} offers nothing. Define a function, or make an asset() by name."
            )

    @property
    def is_from_model(self) -> bool:
        """Whether a model made it in the course of a request."""
        return self.provenance != Provenance()

    @property
    def contents(self) -> tuple[str, ...]:
        """The assets, kinds of room and other names that its example quotes."""
        return tuple(dict.fromkeys(re.findall(r"""["']([a-z][a-z_]*)["']""", self.example)))

    @property
    def offers(self) -> SkillExports:
        return find_exports(self.code)

    @property
    def signatures(self) -> tuple[str, ...]:
        """How to call each of its functions and place each of its assets."""
        return (*self.offers.functions.values(), *(f'`place("{name}")`' for name in self.offers.assets))

    @property
    def callable(self) -> SkillCode:
        return SkillCode(self.name, self.version, self.code)

    @property
    def markdown(self) -> str:
        """The text of its file."""
        from simgen.skills.format import to_markdown

        return to_markdown(self)


def _tidy(key: str, text: str) -> str:
    """Text that is safe to print, and the same after a trip through a file."""
    if key in ("description", "request"):
        return " ".join(printable(text).split())
    lines = [printable(line.expandtabs(4)).rstrip() for line in text.replace("\r\n", "\n").split("\n")]
    text = "\n".join(lines).strip("\n")
    return text + "\n" if text and key != "advice" else text
