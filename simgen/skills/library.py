"""The skills that are at hand: the learned ones, the user's and the built-in ones."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import platformdirs

from simgen.core.errors import InputError, unknown
from simgen.core.files import library
from simgen.core.files.checksums import FileStamp, file_stamp
from simgen.skills.privacy import without_request
from simgen.skills.retrieval import rank
from simgen.skills.skill import Skill, read_skill
from simgen.skills.store import SkillScore, SkillStore
from simgen.world.findings import Finding
from simgen.world.origin import SkillCode

_IN_PROJECT = (".simgen", "skills")
_log = logging.getLogger(__name__)


def default_skill_folder(project: Path | None = None) -> Path:
    """Where learned skills go unless a job names a folder. The project is the current folder, unless one is given."""
    chosen = os.environ.get("SIMGEN_SKILLS")
    return Path(chosen).expanduser().absolute() if chosen else (project or Path.cwd()).joinpath(*_IN_PROJECT)


class SkillLibrary:
    """The skills in `folder`, then those in each `agents/skills`. Iterate over it for the latest version of each.

    A project's library also has those in the user's data folder, which all projects share.
    It reads the folders afresh at each use. Only `folder` is ever written, and threads and processes may share it.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = default_skill_folder() if folder is None else Path(folder).expanduser().absolute()
        self._store = SkillStore(self.folder)
        self._stores = [self._store]
        if self.folder.parts[-2:] == _IN_PROJECT:
            self._stores.append(SkillStore(platformdirs.user_data_path("simgen") / "skills"))

    def __repr__(self) -> str:
        return f"<SkillLibrary {self.folder}>"

    def __iter__(self) -> Iterator[Skill]:
        return (skill for skill, _ in self._found().values())

    def get(self, name: str, version: int | None = None) -> Skill:
        """A skill, or an earlier version of it."""
        skill, _ = self._entry(name)
        if version in (None, skill.version):
            return skill
        if version not in (known := self.versions(name)):
            raise InputError(f"{name} has no version {version}. It has: {', '.join(map(str, known))}.")
        return read_skill(self._history(name) / f"{version}.md")

    def versions(self, name: str) -> list[int]:
        """The numbers of the versions that `get` can give."""
        latest = self.get(name).version
        return sorted({latest, *(int(path.stem) for path in self._history(name).glob("*.md") if path.stem.isdecimal())})

    def source(self, name: str) -> Literal["learned", "yours", "built-in"]:
        """Whether a skill is in this library's folder, in one of the user's, or came with simgen."""
        _, path = self._entry(name)
        if path.parent == self.folder:
            return "learned"
        return "built-in" if path.parent == library.BUILT_IN.resolve() / "agents" / "skills" else "yours"

    def scores(self) -> dict[str, SkillScore]:
        """How each skill has fared, by name."""
        known: dict[str, SkillScore] = {}
        for store in reversed(self._stores):
            known |= store.ledger().scores
        return {skill.name: known.get(skill.name, SkillScore()) for skill in self}

    def in_use(self) -> list[Skill]:
        """The skills that a model may be shown: those that are neither retired nor learned in another project."""
        retired = {name for name, score in self.scores().items() if score.retired}
        return [skill for skill in self.of_this_project() if skill.name not in retired]

    def of_this_project(self) -> list[Skill]:
        """All but the skills that models left in the user's data folder, whose examples are other projects' worlds."""
        shared = [store.folder for store in self._stores[1:]]
        return [skill for skill, path in self._found().values() if not (skill.is_from_model and path.parent in shared)]

    def for_model(self, skill: Skill) -> Skill:
        """A skill as it may be sent to a model. Only one that was written in `agents/skills` keeps its request."""
        _, path = self._found().get(skill.name, (skill, self.folder / skill.name))
        is_stored = any(path.parent == store.folder for store in self._stores)
        return without_request(skill, skill.request) if is_stored or skill.is_from_model else skill

    def search(self, query: str, findings: Sequence[Finding] = (), limit: int = 3) -> list[Skill]:
        """The skills in use that bear on a request and on some findings, best first. There may be none."""
        return rank(self.in_use(), query, findings)[:limit]

    def code(self) -> tuple[SkillCode, ...]:
        """What programs can call, for `Family`. A retired skill is among it, so that its callers keep working."""
        return tuple(skill.callable for skill in self if skill.code)

    def remove(self, name: str) -> None:
        """Delete a learned skill, with its versions and its score. Any other is not simgen's to delete, and retires."""
        self._entry(name)
        with self._store.changing() as ledger:
            if self.source(name) == "learned":
                self._store.delete(name)
                ledger.scores.pop(name, None)
            else:
                ledger.scores.setdefault(name, SkillScore()).retired = "You removed it."

    def restore(self, name: str) -> None:
        """Put a retired skill back in use, with a fresh score."""
        self._entry(name)
        with self._store.changing() as ledger:
            ledger.scores[name] = SkillScore()

    def _history(self, name: str) -> Path:
        _, path = self._entry(name)
        return SkillStore(path.parent).history(name)

    def _entry(self, name: str) -> tuple[Skill, Path]:
        if name not in (found := self._found()):
            raise InputError(unknown("skill", name, found))
        return found[name]

    def _found(self) -> dict[str, tuple[Skill, Path]]:
        found: dict[str, tuple[Skill, Path]] = {}
        stored = [store.folder for store in self._stores]
        for folder in (*stored, *(root / "agents" / "skills" for root in library.roots())):
            for path in sorted(folder.glob("[!.]*.md")) if os.access(folder, os.R_OK) else ():
                # Another process may remove a file at any moment.
                if (now := file_stamp(path)) and (skill := _readable(path, now)):
                    found.setdefault(skill.name, (skill, path))
        return found


def describe_skill(library: SkillLibrary, skill: Skill, score: SkillScore) -> dict[str, Any]:
    """All that is known of a skill, ready for JSON."""
    about = {"source": library.source(skill.name), "versions": library.versions(skill.name), "score": asdict(score)}
    return {**asdict(skill), "signatures": skill.signatures, **about}


def load_skills(folder: str | os.PathLike[str] | None = None) -> SkillLibrary:
    """The skill library whose learned skills are in `folder`: by default `SIMGEN_SKILLS`, or `.simgen/skills`."""
    return SkillLibrary(folder)


@lru_cache(maxsize=4096)
def _readable(path: Path, _: FileStamp) -> Skill | None:
    if path.stem.lower() == "readme":
        return None
    try:
        if (skill := read_skill(path)).name != path.stem:
            raise InputError(f"{path} holds the skill {skill.name}. Rename it to {skill.name}.md.")
    except InputError as error:
        _log.warning("A skill is left out. %s", error)
        return None
    return skill
