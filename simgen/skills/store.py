"""The folder of learned skills, which threads and processes may write at once."""

import json
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from simgen.errors import InputError
from simgen.files.checksums import with_checksum
from simgen.files.reading import read_text, read_versioned, to_data
from simgen.files.writing import write_file, write_json
from simgen.skills.format import read_skill, to_markdown
from simgen.skills.scores import SkillLedger
from simgen.skills.skill import Skill

_LEDGER = "ledger.json"
_LOCK_SECONDS = 120
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SkillStore:
    """Each file is replaced in one step, so readers need no lock. `write` and `delete` go inside `changing`."""

    folder: Path

    def history(self, name: str) -> Path:
        return self.folder / "versions" / name

    def ledger(self, to_write: bool = False) -> SkillLedger:
        path = self.folder / _LEDGER
        try:
            return (
                read_versioned(path, "ledger", SkillLedger.version, SkillLedger)
                if os.path.lexists(path)
                else SkillLedger()
            )
        except InputError as error:
            if to_write and _is_newer(path):
                raise
            warn_once(f"The skills' scores are not used. {error}")
            if to_write:
                path.replace(path.with_suffix(".damaged"))
            return SkillLedger()

    @contextmanager
    def changing(self) -> Iterator[SkillLedger]:
        """Hold the folder against all other writers. The ledger is saved if the block finishes."""
        import filelock

        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with filelock.FileLock(self.folder / ".lock", timeout=_LOCK_SECONDS):
                yield (ledger := self.ledger(to_write=True))
                write_json(self.folder / _LEDGER, with_checksum(to_data(ledger)))
        except OSError as error:
            raise InputError(
                f"Cannot write to the skill folder {self.folder}: {error.strerror or 'another job holds its lock'}. "
                "Choose another with --skills or SIMGEN_SKILLS."
            ) from None

    def write(self, skill: Skill, earlier: Skill | None) -> Skill:
        """Save a skill as the version after `earlier`, which is kept."""
        path = self.folder / f"{skill.name}.md"
        if path.exists() and not _holds(path, earlier):
            raise InputError(f"{path} cannot be read, and would be lost. Mend or delete it, or choose another name.")
        if earlier is not None:
            self.history(skill.name).mkdir(parents=True, exist_ok=True)
            write_file(self.history(skill.name) / f"{earlier.version}.md", to_markdown(earlier).encode())
        skill = replace(skill, version=earlier.version + 1 if earlier else 1)
        write_file(path, to_markdown(skill).encode())
        return skill

    def delete(self, name: str) -> None:
        (self.folder / f"{name}.md").unlink()
        shutil.rmtree(self.history(name), ignore_errors=True)


@lru_cache(maxsize=64)
def warn_once(message: str) -> None:
    _log.warning("%s", message)


def _holds(path: Path, skill: Skill | None) -> bool:
    with suppress(InputError):
        return read_skill(path) == skill
    return False


def _is_newer(path: Path) -> bool:
    with suppress(ValueError, RecursionError, TypeError, KeyError):
        return bool(json.loads(read_text(path))["version"] > SkillLedger.version)
    return False
