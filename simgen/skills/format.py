"""A skill's file: a YAML header, the advice, then the sections Example and Code. docs/skills.md describes it."""

import re
import textwrap
from dataclasses import asdict, dataclass
from pathlib import Path

import yaml
from pydantic import ConfigDict, with_config

from simgen.errors import InputError
from simgen.files.reading import parse_yaml, read_text, validate
from simgen.skills.skill import Provenance, Skill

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
