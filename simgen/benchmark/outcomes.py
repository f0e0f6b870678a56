"""What came of each request in each arm, and the folder that keeps it."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from simgen.core.errors import InputError
from simgen.core.files.journal import Journal, changed_settings
from simgen.core.files.output import InPlaceWriter, OutputFolder
from simgen.core.files.readers import read_versioned
from simgen.core.files.writers import write_json
from simgen.llm.messages import Usage
from simgen.world.findings import Finding

_KIND, _HEAD, _VERSION = "benchmark", "benchmark.json", 1


@dataclass(frozen=True)
class RepairRound:
    """A program, and what the checks said of its best world. The model wrote it after it was `suggested` lines."""

    program: str
    findings: tuple[Finding, ...]
    suggested: tuple[str, ...] = ()


@dataclass(frozen=True)
class CaseOutcome:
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
    rounds: tuple[RepairRound, ...]
    tools: bool = False
    error: str | None = None
    dictated: bool = False


def lines_of(program: str) -> set[str]:
    return {code for line in program.splitlines() if (code := line.partition("  #")[0].strip()) and code[0] != "#"}


def offered(rounds: Sequence[RepairRound]) -> set[str]:
    """The lines that were suggested to the model before it had written them."""
    written: set[str] = set()
    found: set[str] = set()
    for step in rounds:
        found |= set(step.suggested) - written
        written |= lines_of(step.program)
    return found


@dataclass(frozen=True)
class AblationSettings:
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


class OutcomeLog:
    """A benchmark's outcomes. Each is appended to a file as it comes, so a kill loses at most a part of one line."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.outcomes: dict[tuple[str, str], CaseOutcome] = {}
        self._journal = Journal(folder / "results.jsonl", CaseOutcome)
        self._lock = threading.Lock()
        for outcome in self._journal.done:
            self.outcomes.setdefault((outcome.case, outcome.arm), outcome)

    def add(self, outcome: CaseOutcome) -> None:
        with self._lock:
            self._journal.record(outcome)
            self.outcomes[outcome.case, outcome.arm] = outcome

    def of(self, arm: str) -> list[CaseOutcome]:
        with self._lock:
            return [outcome for outcome in self.outcomes.values() if outcome.arm == arm]


@contextmanager
def open_ledger(folder: Path, settings: AblationSettings, resume: bool) -> Iterator[OutcomeLog]:
    """Begin a benchmark in a folder, or carry on with the one that is there."""
    output = OutputFolder(folder, _KIND, resume=resume)
    if output.exists and not resume:
        raise InputError(f"{folder} already holds a benchmark. Pass --resume to carry on, or choose another --out.")
    with InPlaceWriter(output) as writer:
        if writer.is_resumed:
            _require_same(read_versioned(folder / _HEAD, _KIND, _VERSION, AblationSettings), settings, folder)
            writer.reopen()
        else:
            with writer.begin() as staging:
                write_json(staging / _HEAD, {"format": f"simgen-{_KIND}", "version": _VERSION, **asdict(settings)})
        yield OutcomeLog(folder)


def _require_same(began: AblationSettings, settings: AblationSettings, folder: Path) -> None:
    was, now = vars(began), vars(settings)
    changes = [
        "the requests have changed" if name == "requests" else f"{name} was {was[name]!r}, and is {now[name]!r}"
        for name in changed_settings(was, now)
    ]
    if changes:
        raise InputError(f"{folder} was begun otherwise: {'; '.join(changes)}. Go back, or choose another --out.")
