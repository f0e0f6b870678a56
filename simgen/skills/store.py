"""The folder of learned skills, which threads and processes may write at once, and the ledger of their scores.

Skills are retrieved mostly for hard rounds, so a low success rate says little. After its first three showings, a skill
is therefore withheld at random from one in five of the rounds that retrieve it, until it has been withheld 25 times.
During that trial it is retired if rounds go worse with it than without it, by a one-sided Fisher's exact test at 1%.
A retired skill is no longer shown, and programs can still call it.
"""

import json
import logging
import math
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

from simgen.core.errors import InputError
from simgen.core.files.checksums import with_checksum
from simgen.core.files.readers import read_text, read_versioned, to_data
from simgen.core.files.writers import write_file, write_json
from simgen.core.seeds import random_stream
from simgen.skills.skill import Skill, read_skill

SkillUse = Literal["shown", "called", "withheld"]

_ROUNDS_ALWAYS_SHOWN = 3
_WITHHOLD_PROBABILITY = 0.2
_WITHHELD_ROUNDS_IN_TRIAL = 25
_SIGNIFICANCE = 0.01
_KINDS_KEPT = 1000
_LEDGER = "ledger.json"
_LOCK_SECONDS = 120
_log = logging.getLogger(__name__)


@dataclass
class Tally:
    """A number of `rounds`, and how many of them gave a `valid` world."""

    rounds: int = 0
    valid: int = 0

    def count(self, valid: bool) -> None:
        self.rounds += 1
        if valid:
            self.valid += 1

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
        return self.withheld.rounds < _WITHHELD_ROUNDS_IN_TRIAL

    def withholds(self, name: str) -> bool:
        """Whether to withhold the skill from the next round. Each skill has its own random stream, keyed by `name`."""
        if not self.on_trial or self.shown.rounds < _ROUNDS_ALWAYS_SHOWN:
            return False
        rng = random_stream(self.shown.rounds + self.withheld.rounds, "withhold", name)
        return rng.random() < _WITHHOLD_PROBABILITY

    def count(self, use: SkillUse, valid: bool) -> None:
        """Count a round, and retire the skill if its trial now shows that it does harm."""
        was_on_trial = self.on_trial and not self.retired
        getattr(self, use).count(valid)
        if was_on_trial and chance_of_no_better(self.shown, self.withheld) < _SIGNIFICANCE:
            self.retired = f"It hurt: {self.shown} rounds were valid with it, and {self.withheld} without."


def chance_of_no_better(shown: Tally, withheld: Tally) -> float:
    """The p-value of a one-sided Fisher's exact test: how often a skill with no effect would do this badly or worse.

    It runs in every round with the folder locked, where importing `scipy.stats` would cost most of a second.
    """
    valid = shown.valid + withheld.valid
    ways = sum(math.comb(shown.rounds, n) * math.comb(withheld.rounds, valid - n) for n in range(shown.valid + 1))
    return ways / math.comb(shown.rounds + withheld.rounds, valid)


@dataclass
class Recurrence:
    """The number of `requests` in which a kind of failure came up, and how often a model was `asked` about it."""

    requests: int = 0
    asked: int = 0


@dataclass
class SkillLedger:
    """The content of `ledger.json`: scores by the skill's name, and recurrences by the kind of failure."""

    format: str = "simgen-ledger"
    version: int = 1
    scores: dict[str, SkillScore] = field(default_factory=dict)
    failures: dict[str, Recurrence] = field(default_factory=dict)

    def recurrence(self, kind: str) -> Recurrence:
        """The entry of a kind. A critic words each problem anew, so the least recently used kinds are forgotten."""
        self.failures[kind] = self.failures.pop(kind, Recurrence())
        if len(self.failures) > _KINDS_KEPT:
            del self.failures[next(iter(self.failures))]
        return self.failures[kind]


@dataclass(frozen=True)
class SkillStore:
    """A folder of skills, with their earlier versions and their ledger.

    Each file is replaced atomically, so readers need no lock. Call `write` and `delete` inside `changing`.
    """

    folder: Path

    def history(self, name: str) -> Path:
        """The folder of a skill's earlier versions."""
        return self.folder / "versions" / name

    def ledger(self, to_write: bool = False) -> SkillLedger:
        """The ledger, or an empty one if it cannot be read. With `to_write`, a damaged file is renamed aside."""
        path = self.folder / _LEDGER
        if not os.path.lexists(path):
            return SkillLedger()
        try:
            return read_versioned(path, "ledger", SkillLedger.version, SkillLedger)
        except InputError as error:
            if to_write and _has_newer_version(path):
                raise
            warn_once(f"The skills' scores are not used. {error}")
            if to_write:
                path.replace(path.with_suffix(".damaged"))
            return SkillLedger()

    @contextmanager
    def changing(self) -> Iterator[SkillLedger]:
        """Lock the folder against all other writers, and yield its ledger, which is saved if the block finishes."""
        import filelock

        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with filelock.FileLock(self.folder / ".lock", timeout=_LOCK_SECONDS):
                ledger = self.ledger(to_write=True)
                yield ledger
                write_json(self.folder / _LEDGER, with_checksum(to_data(ledger)))
        except OSError as error:
            raise InputError(
                f"Cannot write to the skill folder {self.folder}: {error.strerror or 'another job holds its lock'}. "
                "Choose another with `skills=` or SIMGEN_SKILLS."
            ) from None

    def write(self, skill: Skill, earlier: Skill | None) -> Skill:
        """Save a skill as the version after `earlier`, which is kept, and return it with its version."""
        path = self.folder / f"{skill.name}.md"
        if path.exists() and not _file_holds(path, earlier):
            raise InputError(f"{path} cannot be read, and would be lost. Mend or delete it, or choose another name.")
        if earlier is not None:
            self.history(skill.name).mkdir(parents=True, exist_ok=True)
            write_file(self.history(skill.name) / f"{earlier.version}.md", earlier.markdown.encode())
        skill = replace(skill, version=earlier.version + 1 if earlier else 1)
        write_file(path, skill.markdown.encode())
        return skill

    def delete(self, name: str) -> None:
        (self.folder / f"{name}.md").unlink()
        shutil.rmtree(self.history(name), ignore_errors=True)


@lru_cache(maxsize=64)
def warn_once(message: str) -> None:
    _log.warning("%s", message)


def _file_holds(path: Path, skill: Skill | None) -> bool:
    try:
        return read_skill(path) == skill
    except InputError:
        return False


def _has_newer_version(path: Path) -> bool:
    try:
        return bool(json.loads(read_text(path))["version"] > SkillLedger.version)
    except (ValueError, RecursionError, TypeError, KeyError):
        return False
