"""How skills fare in use, and the rule that retires one.

A skill is relevant mostly to hard rounds, so its bare success rate says little. While it is on trial it is therefore
withheld, by lot, from some of the rounds for which it was retrieved, and is judged against those.

The folder of learned skills, which threads and processes may write at once.
"""

import json
import logging
import math
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

from simgen.core.errors import InputError
from simgen.core.files.checksums import with_checksum
from simgen.core.files.readers import read_text, read_versioned, to_data
from simgen.core.files.writers import write_file, write_json
from simgen.core.seeds import random_stream
from simgen.skills.skill import Skill, read_skill, to_markdown

_ALWAYS_SHOWN = 3
_WITHHELD_SHARE = 0.2
_TRIAL_ROUNDS = 25
_SIGNIFICANCE = 0.01
_KINDS_KEPT = 1000


@dataclass
class Tally:
    rounds: int = 0
    valid: int = 0

    def count(self, valid: bool) -> None:
        self.rounds += 1
        self.valid += valid

    def __str__(self) -> str:
        return f"{self.valid} of {self.rounds}"


@dataclass
class SkillScore:
    """The rounds in which a skill was `shown`, `called` or `withheld`. `retired` says why it is no longer shown."""

    shown: Tally = field(default_factory=Tally)
    called: Tally = field(default_factory=Tally)
    withheld: Tally = field(default_factory=Tally)
    retired: str = ""

    @property
    def on_trial(self) -> bool:
        return self.withheld.rounds < _TRIAL_ROUNDS

    def withholds(self, name: str) -> bool:
        """Whether the next round goes without the skill. Each skill draws its own lots."""
        lot = random_stream(self.shown.rounds + self.withheld.rounds, "withhold", name).random()
        return self.on_trial and self.shown.rounds >= _ALWAYS_SHOWN and lot < _WITHHELD_SHARE

    def count(self, use: Literal["shown", "called", "withheld"], valid: bool) -> None:
        judged = self.on_trial and not self.retired
        getattr(self, use).count(valid)
        if judged and chance_of_no_better(self.shown, self.withheld) < _SIGNIFICANCE:
            self.retired = f"It hurt: {self.shown} rounds were valid with it, and {self.withheld} without."


def chance_of_no_better(shown: Tally, withheld: Tally) -> float:
    """How often a skill with no effect would do this badly or worse: Fisher's exact test, one-sided."""
    valid = shown.valid + withheld.valid
    ways = sum(math.comb(shown.rounds, n) * math.comb(withheld.rounds, valid - n) for n in range(shown.valid + 1))
    return ways / math.comb(shown.rounds + withheld.rounds, valid)


@dataclass
class Recurrence:
    """In how many `requests` a kind of failure came up, and how often a model was `asked` to generalise it."""

    requests: int = 0
    asked: int = 0


@dataclass
class SkillLedger:
    """Scores by the skill's name, and recurrences by the kind of failure."""

    format: str = "simgen-ledger"
    version: int = 1
    scores: dict[str, SkillScore] = field(default_factory=dict)
    failures: dict[str, Recurrence] = field(default_factory=dict)

    def recurrence(self, kind: str) -> Recurrence:
        """A critic words each complaint anew, so the kinds that were not seen for longest are forgotten."""
        self.failures[kind] = self.failures.pop(kind, Recurrence())
        if len(self.failures) > _KINDS_KEPT:
            del self.failures[next(iter(self.failures))]
        return self.failures[kind]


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
