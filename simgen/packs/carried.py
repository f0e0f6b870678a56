"""The skills that a world used, as files beside its program."""

import re
from collections.abc import Iterable
from pathlib import Path

from simgen.files.ownership import CARRIED_SKILL_MARK
from simgen.files.reading import read_text
from simgen.world.origin import SkillCode

_FOLDER = "skills"
_HEAD = re.compile(CARRIED_SKILL_MARK + r", version (\d{1,9})\n")


def write_skills(beside: Path, skills: Iterable[SkillCode]) -> None:
    for skill in skills:
        (beside / _FOLDER).mkdir(exist_ok=True)
        text = f"{CARRIED_SKILL_MARK}, version {skill.version}\n{skill.code}"
        (beside / _FOLDER / f"{skill.name}.py").write_text(text, encoding="utf-8")


def read_skills(beside: Path) -> list[SkillCode]:
    """Other Python files in a folder of that name are none of simgen's business."""
    found = []
    for path in sorted((beside / _FOLDER).glob("[a-z]*.py")):
        is_marked = path.is_file() and CARRIED_SKILL_MARK.encode() in path.read_bytes()[:40]
        if is_marked and (head := _HEAD.match(read_text(path))):
            found.append(SkillCode(path.stem, int(head[1]), head.string[head.end() :]))
    return found
