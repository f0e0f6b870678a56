"""A skill, and its file: a YAML header, the advice, and then the sections Example and Code."""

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

FORMAT = 1

_MAX_LENGTHS = {"description": 300, "request": 2000, "advice": 4000, "example": 20_000, "code": 20_000}
_LONGEST_FILE = 100_000
_RESERVED = {*CALLS, *dir(builtins), "math", "random"}
_FILE = re.compile(r"\s*---[ \t]*\n(?P<header>.*?)^---[ \t]*$(?P<body>.*)", re.DOTALL | re.MULTILINE)
# A heading and its fenced block, where that is the last thing in the text.
_LAST_SECTION = re.compile(
    r"^#{1,6}[ \t]*(?P<title>example|code):?[ \t]*\n\s*?^[ \t]*(?P<fence>`{3,}|~{3,})[^\n`]*\n"
    r"(?P<code>(?:(?![ \t]*(?P=fence))[^\n]*\n)*)[ \t]*(?P=fence)\s*\Z",
    re.MULTILINE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Provenance:
    """The origin of a skill: whether it was written, generalised from a failure or kept from a repair, and by whom."""

    how: Literal["written", "generalised", "repair"] = "written"
    by: str = ""


@dataclass(frozen=True)
class Skill:
    """A piece of advice for a model coder, with an example program, and perhaps code that any program can call.

    Attributes:
        name: Its name, of small letters, digits and underscores. It is the name of its file too.
        description: One line that says when it applies.
        advice: What to do and why, in Markdown.
        example: A whole scene program that follows the advice. A model is shown it if it has at most 3,000 characters.
        code: Scene code. It offers each function whose name starts with no underscore, and each `asset("name", ...)`
            that it makes at the top level, where it may call only `part` and `asset`.
        request: What the example answers, which helps to retrieve the skill.
        failures: The kinds of finding that it deals with.
        provenance: How it was made, and by whom.
        version: Its number among the skills that have had this name, from 1.

    Raises:
        InputError: A part is missing or too long, or the code is not valid, offers nothing or redefines a call.

    Example:
        >>> import simgen
        >>> code = 'def cone_at(x): return place("traffic_cone", at=(x, 2))'
        >>> skill = simgen.Skill("cones", "A line of cones.", "Call cone_at.", "ground(6, 4); cone_at(3)", code)
        >>> skill.signatures
        ('`cone_at(x)`',)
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
        for key, longest in _MAX_LENGTHS.items():
            text = getattr(self, key)
            if not isinstance(text, str) or len(text) > longest:
                raise InputError(f"A skill's {key} must be text of up to {longest:,} characters.")
            object.__setattr__(self, key, _normalise(key, text))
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
        """The functions and assets that its code defines."""
        return find_exports(self.code)

    @property
    def signatures(self) -> tuple[str, ...]:
        """How to call each of its functions and place each of its assets."""
        return (*self.offers.functions.values(), *(f'`place("{name}")`' for name in self.offers.assets))

    @property
    def callable(self) -> SkillCode:
        """Its name, version and code, as a `Family` takes them."""
        return SkillCode(self.name, self.version, self.code)

    @property
    def markdown(self) -> str:
        """The text of its file."""
        header = {
            "format": FORMAT,
            "name": self.name,
            "version": self.version,
            "description": self.description,
            "request": self.request,
            "failures": list(self.failures),
            "provenance": {key: value for key, value in asdict(self.provenance).items() if value},
        }
        given = {key: value for key, value in header.items() if value}
        parts = [f"---\n{yaml.safe_dump(given, sort_keys=False, allow_unicode=True, width=120)}---", self.advice]
        for title, code in (("Example", self.example), ("Code", self.code)):
            if code:
                longest_backticks = max(map(len, re.findall("`+", code)), default=0)
                fence = "`" * max(3, longest_backticks + 1)
                parts += [f"## {title}", f"{fence}python\n{code}{fence}"]
        return "\n\n".join(parts) + "\n"


def _normalise(key: str, text: str) -> str:
    """A field's text, safe to print, and the same after it is written to a file and read again."""
    if key in ("description", "request"):
        return " ".join(printable(text).split())
    lines = [printable(line.expandtabs(4)).rstrip() for line in text.replace("\r\n", "\n").split("\n")]
    text = "\n".join(lines).strip("\n")
    return text + "\n" if text and key != "advice" else text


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


def read_skill(path: Path) -> Skill:
    return from_markdown(read_text(path), path)


def from_markdown(text: str, path: Path) -> Skill:
    """Parse the text of a skill's file. Errors name the `path`."""
    file = None if len(text) > _LONGEST_FILE else _FILE.fullmatch(text.replace("\u00a0", " "))
    if file is None:
        raise InputError(f"{path} is not a skill: a short Markdown file with a YAML header between two lines of ---.")
    # The padding gives errors the line numbers of the whole file.
    padding = "\n" * text.count("\n", 0, file.start("header"))
    data = parse_yaml(padding + file["header"], path)
    if isinstance(data, dict) and isinstance(data.get("format"), int) and data["format"] > FORMAT:
        raise InputError(
            f"{path} has skill format {data['format']}, and this simgen reads up to {FORMAT}. Upgrade simgen."
        )
    header = validate(data, _Header, path)
    advice, sections = _split_sections(file["body"])
    if "example" not in sections:
        raise InputError(
            f"{path} is not valid. After the advice it needs `## Example` and one fenced program, "
            "then perhaps `## Code` and one fenced block, and nothing more."
        )
    try:
        return Skill(
            name=header.name,
            description=header.description,
            advice=advice,
            example=sections["example"],
            code=sections.get("code", ""),
            request=header.request or "",
            failures=header.failures or (),
            provenance=header.provenance or Provenance(),
            version=header.version,
        )
    except InputError as error:
        raise InputError(f"{path} is not valid. {error}") from None


def _split_sections(body: str) -> tuple[str, dict[str, str]]:
    """The advice, and the code of each section that follows it, by its title."""
    sections: dict[str, str] = {}
    while True:
        section = _LAST_SECTION.search(body)
        if section is None or section["title"].lower() in sections:
            return body, sections
        sections[section["title"].lower()] = textwrap.dedent(section["code"])
        body = body[: section.start()]
