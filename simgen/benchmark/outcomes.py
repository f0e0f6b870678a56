"""What came of each request in each arm, and the folder that keeps it."""

import json
import os
import threading
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from simgen.errors import InputError
from simgen.files.reading import read_versioned, validate
from simgen.files.writing import check_destination, write_json
from simgen.llm.messages import Usage
from simgen.world.findings import Finding

_KIND, _HEAD, _VERSION = "benchmark", "benchmark.json", 1


@dataclass(frozen=True)
class Round:
    """A program, and what the checks said of its best world. The model wrote it after it was `suggested` lines."""

    program: str
    findings: tuple[Finding, ...]
    suggested: tuple[str, ...] = ()


@dataclass(frozen=True)
class Outcome:
    """The `untrue` facts are those of the world that the arm ended with. An `error` cut its rounds short.

    `usage` includes the first attempt, though several arms share it. `tools` is whether that attempt had them.
    A right world was `dictated`, and is no success of the model's, if every line of its program had been suggested.
    """

    case: str
    arm: str
    kind: str
    level: str
    valid: bool
    faithful: bool
    untrue: tuple[str, ...]
    usage: Usage
    rounds: tuple[Round, ...]
    tools: bool = False
    error: str | None = None
    dictated: bool = False


def lines_of(program: str) -> set[str]:
    return {code for line in program.splitlines() if (code := line.partition("  #")[0].strip()) and code[0] != "#"}


def offered(rounds: Sequence[Round]) -> set[str]:
    """The lines that were suggested to the model before it had written them."""
    written: set[str] = set()
    found: set[str] = set()
    for step in rounds:
        found |= set(step.suggested) - written
        written |= lines_of(step.program)
    return found


@dataclass(frozen=True)
class Settings:
    """What must stay the same for outcomes to belong in one table. `requests` is a digest of the cases."""

    model: str
    critic: str | None
    split: str
    requests: str
    kinds: tuple[str, ...]
    rounds: int
    tools: bool | None
    reply_tokens: int | None
    temperature: str | None


class Ledger:
    """A benchmark's folder. Each outcome is appended as it comes, so a kill loses at most a part of one line."""

    def __init__(self, folder: Path, settings: Settings, resume: bool) -> None:
        self.folder, self.outcomes = folder, dict[tuple[str, str], Outcome]()
        self._path, self._lock = folder / "results.jsonl", threading.Lock()
        if not (folder / _HEAD).is_file():
            # A kill may have come between the head's writing and its renaming.
            if folder.is_dir():
                (folder / f".{_HEAD}.partial").unlink(missing_ok=True)
            check_destination(folder, _KIND, _HEAD, force=False)
            folder.mkdir(parents=True, exist_ok=True)
            write_json(folder / _HEAD, {"format": f"simgen-{_KIND}", "version": _VERSION, **asdict(settings)})
            return
        began = read_versioned(folder / _HEAD, _KIND, _VERSION, Settings)
        if not resume:
            raise InputError(f"{folder} already holds a benchmark. Pass --resume to carry on, or choose another --out.")
        changes = [
            "the requests have changed" if name == "requests" else f"{name} was {was!r}, and is {now!r}"
            for (name, was), now in zip(vars(began).items(), vars(settings).values(), strict=True)
            if was != now
        ]
        if changes:
            raise InputError(f"{folder} was begun otherwise: {'; '.join(changes)}. Go back, or choose another --out.")
        if self._path.is_file():
            self._read()

    def add(self, outcome: Outcome) -> None:
        with self._lock:
            with self._path.open("ab") as file:
                file.write(f"{json.dumps(asdict(outcome))}\n".encode())
            self.outcomes[outcome.case, outcome.arm] = outcome

    def of(self, arm: str) -> list[Outcome]:
        with self._lock:
            return [outcome for outcome in self.outcomes.values() if outcome.arm == arm]

    def _read(self) -> None:
        *lines, torn = (content := self._path.read_bytes()).split(b"\n")
        if torn:
            os.truncate(self._path, len(content) - len(torn))
        for number, line in enumerate(lines, 1):
            try:
                outcome = validate(json.loads(line), Outcome, self._path)
            except ValueError:
                raise InputError(f"Line {number} of {self._path} is damaged. Delete it, and resume again.") from None
            self.outcomes.setdefault((outcome.case, outcome.arm), outcome)
