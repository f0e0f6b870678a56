"""A skill, and what makes one well formed.

A skill's file: a YAML header, the advice, then the sections Example and Code. docs/skills.md describes it.
"""

import builtins
import re
import textwrap
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

import yaml
from pydantic import ConfigDict, with_config

from simgen.core.errors import InputError, printable, require_whole
from simgen.core.files.readers import parse_yaml, read_text, validate
from simgen.scene.language import CALLS
from simgen.scene.skill_index import SkillExports, find_exports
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

        return to_markdown(self)


def _tidy(key: str, text: str) -> str:
    """Text that is safe to print, and the same after a trip through a file."""
    if key in ("description", "request"):
        return " ".join(printable(text).split())
    lines = [printable(line.expandtabs(4)).rstrip() for line in text.replace("\r\n", "\n").split("\n")]
    text = "\n".join(lines).strip("\n")
    return text + "\n" if text and key != "advice" else text


FORMAT = 1

_FILE = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)
# A heading and its fenced block, where that is the last thing in the text.
_HEADING = r"^#{1,6}[ \t]*(example|code):?[ \t]*\n\s*?^[ \t]*(`{3,}|~{3,})[^\n`]*\n"
_SECTION = re.compile(_HEADING + r"((?:(?![ \t]*\2)[^\n]*\n)*)[ \t]*\2\s*\Z", re.MULTILINE | re.IGNORECASE)
_LONGEST_FILE = 100_000


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class _Header:
    format: int
    name: str
    description: str
    version: int = 1
    request: str | None = None
    failures: tuple[str, ...] | None = None
    provenance: Provenance | None = None


def to_markdown(skill: Skill) -> str:
    header: dict[str, object] = {"format": FORMAT, "name": skill.name, "version": skill.version}
    header |= {"description": skill.description, "request": skill.request, "failures": list(skill.failures)}
    header["provenance"] = {key: value for key, value in asdict(skill.provenance).items() if value}
    given = {key: value for key, value in header.items() if value}
    parts = [f"---\n{yaml.safe_dump(given, sort_keys=False, allow_unicode=True, width=120)}---", skill.advice]
    for title, code in (("Example", skill.example), ("Code", skill.code)):
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
        parts += [f"## {title}", f"{fence}python\n{code}{fence}"] if code else []
    return "\n\n".join(parts) + "\n"


def read_skill(path: Path) -> Skill:
    return from_markdown(read_text(path), path)


def from_markdown(text: str, path: Path) -> Skill:
    if len(text) > _LONGEST_FILE or not (file := _FILE.fullmatch(text.replace("\u00a0", " "))):
        raise InputError(f"{path} is not a skill: a short Markdown file with a YAML header between two lines of ---.")
    data = parse_yaml("\n" * text.count("\n", 0, file.start(1)) + file[1], path)
    if isinstance(data, dict) and isinstance(data.get("format"), int) and data["format"] > FORMAT:
        raise InputError(
            f"{path} has skill format {data['format']}, and this simgen reads up to {FORMAT}. Upgrade simgen."
        )
    header, advice, sections = validate(data, _Header, path), file[2], dict[str, str]()
    while (section := _SECTION.search(advice)) and section[1].lower() not in sections:
        sections[section[1].lower()], advice = textwrap.dedent(section[3]), advice[: section.start()]
    if "example" not in sections:
        raise InputError(
            f"{path} is not valid. After the advice it needs `## Example` and one fenced program, "
            "then perhaps `## Code` and one fenced block, and nothing more."
        )
    try:
        return Skill(
            header.name,
            header.description,
            advice,
            sections["example"],
            sections.get("code", ""),
            header.request or "",
            header.failures or (),
            header.provenance or Provenance(),
            header.version,
        )
    except InputError as error:
        raise InputError(f"{path} is not valid. {error}") from None
