"""The skill library: the learned skills, the user's own and the built-in ones."""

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

_PROJECT_FOLDER = (".simgen", "skills")
_log = logging.getLogger(__name__)


def default_skill_folder(project: Path | None = None) -> Path:
    """Where learned skills go unless a job names a folder. The project is the current folder, unless one is given."""
    if chosen := os.environ.get("SIMGEN_SKILLS"):
        return Path(chosen).expanduser().absolute()
    return (project or Path.cwd()).joinpath(*_PROJECT_FOLDER)


class SkillLibrary:
    """A collection of skills. Iterate over it for the latest version of each.

    It has the skills in `folder`, then for a project's `.simgen/skills` those in the user's data folder, and then those
    in each `agents/skills`. A skill hides a later one of the same name, and a damaged one is left out with a warning.
    The folders are read afresh at each use. Only `folder` is ever written, and threads and processes may share it.

    Args:
        folder: The folder of learned skills. By default `SIMGEN_SKILLS`, or else `.simgen/skills`.

    Example:
        >>> import simgen
        >>> library = simgen.SkillLibrary("my-skills")
        >>> library.search("a hedge maze")[0].name
        'maze'
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = default_skill_folder() if folder is None else Path(folder).expanduser().absolute()
        self._store = SkillStore(self.folder)
        self._shared_folders = []
        if self.folder.parts[-2:] == _PROJECT_FOLDER:
            self._shared_folders.append(platformdirs.user_data_path("simgen") / "skills")

    def __repr__(self) -> str:
        return f"<SkillLibrary {self.folder}>"

    def __iter__(self) -> Iterator[Skill]:
        return (skill for skill, _ in self._scan().values())

    def get(self, name: str, version: int | None = None) -> Skill:
        """Return the skill called `name`, or an earlier `version` of it."""
        skill, _ = self._entry(name)
        if version in (None, skill.version):
            return skill
        versions = self.versions(name)
        if version not in versions:
            raise InputError(f"{name} has no version {version}. It has: {', '.join(map(str, versions))}.")
        return read_skill(self._history(name) / f"{version}.md")

    def versions(self, name: str) -> list[int]:
        """Return the numbers of the versions that `get` can give."""
        earlier = {int(path.stem) for path in self._history(name).glob("*.md") if path.stem.isdecimal()}
        return sorted({*earlier, self.get(name).version})

    def source(self, name: str) -> Literal["learned", "yours", "built-in"]:
        """Return whether a skill is in this library's folder, in one of the user's, or came with simgen."""
        _, path = self._entry(name)
        if path.parent == self.folder:
            return "learned"
        return "built-in" if path.parent == library.BUILT_IN.resolve() / "agents" / "skills" else "yours"

    def scores(self) -> dict[str, SkillScore]:
        """Return each skill's score by its name: the rounds in which it was `shown`, `called` and `withheld`."""
        scores: dict[str, SkillScore] = {}
        for folder in (*self._shared_folders, self.folder):
            scores |= SkillStore(folder).ledger().scores
        return {skill.name: scores.get(skill.name, SkillScore()) for skill in self}

    def in_use(self) -> list[Skill]:
        """Return the skills that a model may be shown: those neither retired nor learned in another project."""
        retired = {name for name, score in self.scores().items() if score.retired}
        return [skill for skill in self.of_this_project() if skill.name not in retired]

    def of_this_project(self) -> list[Skill]:
        """Return all but the skills that models left in the user's data folder, which hold other projects' worlds."""
        entries = self._scan().values()
        return [skill for skill, path in entries if not (skill.is_from_model and path.parent in self._shared_folders)]

    def for_model(self, skill: Skill) -> Skill:
        """Return a skill as it may be sent to a model. Only one from `agents/skills` keeps its request."""
        entry = self._scan().get(skill.name)
        is_stored = entry is None or entry[1].parent in (self.folder, *self._shared_folders)
        return without_request(skill, skill.request) if is_stored or skill.is_from_model else skill

    def search(self, query: str, findings: Sequence[Finding] = (), limit: int = 3) -> list[Skill]:
        """Return up to `limit` skills in use that bear on a request and on some `findings`, best first."""
        return rank(self.in_use(), query, findings)[:limit]

    def code(self) -> tuple[SkillCode, ...]:
        """Return what programs can call, for `Family`. It includes retired skills, so their callers keep working."""
        return tuple(skill.callable for skill in self if skill.code)

    def remove(self, name: str) -> None:
        """Delete a learned skill, with its versions and its score. Any other skill is retired, and keeps its file."""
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
        """A skill and its file. Raises `InputError` for an unknown name."""
        entries = self._scan()
        if name not in entries:
            raise InputError(unknown("skill", name, entries))
        return entries[name]

    def _scan(self) -> dict[str, tuple[Skill, Path]]:
        """Each skill and its file, by name."""
        entries: dict[str, tuple[Skill, Path]] = {}
        for folder in (self.folder, *self._shared_folders, *(root / "agents" / "skills" for root in library.roots())):
            if not os.access(folder, os.R_OK):
                continue
            for path in sorted(folder.glob("[!.]*.md")):
                # Another process may remove a file at any moment, and it then has no stamp.
                current = file_stamp(path)
                skill = _read_cached(path, current) if current else None
                if skill is not None:
                    entries.setdefault(skill.name, (skill, path))
        return entries


def load_skills(folder: str | os.PathLike[str] | None = None) -> SkillLibrary:
    """Open a skill library.

    A `Family` takes the code of the default library when it is made, unless it is given `skills=`.

    Args:
        folder: The folder of learned skills, which need not exist yet. By default `SIMGEN_SKILLS`, or else
            `.simgen/skills` in the current folder.

    Returns:
        The library, which has the user's own skills and the built-in ones too.

    Example:
        >>> import simgen
        >>> library = simgen.load_skills("my-skills")
        >>> library.source("maze")
        'built-in'
        >>> print(library.scores()["maze"].shown)
        0 of 0
    """
    return SkillLibrary(folder)


def describe_skill(library: SkillLibrary, skill: Skill, score: SkillScore) -> dict[str, Any]:
    """All that is known of a skill, ready for JSON."""
    return {
        **asdict(skill),
        "signatures": skill.signatures,
        "source": library.source(skill.name),
        "versions": library.versions(skill.name),
        "score": asdict(score),
    }


@lru_cache(maxsize=4096)
def _read_cached(path: Path, _: FileStamp) -> Skill | None:
    """The skill in a file, or None with a warning. The stamp is there to key the cache."""
    if path.stem.lower() == "readme":
        return None
    try:
        skill = read_skill(path)
        if skill.name != path.stem:
            raise InputError(f"{path} holds the skill {skill.name}. Rename it to {skill.name}.md.")
    except InputError as error:
        _log.warning("A skill is left out. %s", error)
        return None
    return skill
