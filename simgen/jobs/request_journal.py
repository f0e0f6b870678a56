"""What has happened to one request: its events, the state that they add up to, and the replies that it has paid for.

Replaying the events gives the same state, which is all that a resumed job needs. The events' tags and field names are
the stored format. An event's `line` is not a source line: it is the index of one of the request's programs.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simgen.coder.usage import transcribe
from simgen.core.errors import InputError
from simgen.core.files.journal import Journal, append_lines, cut_to_whole_lines, read_lines
from simgen.generation.family import Family
from simgen.llm.budget import BudgetTracker
from simgen.llm.cache import ReplyCache, digest
from simgen.llm.messages import Exchange
from simgen.packs.format import WorldInfo
from simgen.packs.record import REPLIES, TRANSCRIPT, Spending, sum_spending
from simgen.scene.parameters import Parameter
from simgen.world.findings import Finding

JOURNAL = "journal.jsonl"

_FAILURES_KEPT = 3


@dataclass(frozen=True)
class RequestStarted:
    """The start of one run's work on the request."""

    request: str


@dataclass(frozen=True)
class ExpectationsStated:
    """The model's `statement`, as JSON, of what it expects of the request's worlds."""

    statement: str


@dataclass(frozen=True)
class DraftWritten:
    """A program that the coder has written, and that is yet to be tried."""

    family: Family


@dataclass(frozen=True)
class ProgramAdopted:
    """A program that has given a valid world. It replaces the program with the number `repairs`, if that is set.

    Its first `plain` candidates have the default parameters. The rest sample the `free` parameters.
    """

    family: Family
    seed: int
    plain: int
    free: tuple[Parameter, ...]
    repairs: int | None


@dataclass(frozen=True)
class DraftsRejected:
    """The end of drafts that gave no new program, or no repair of the program with the number `repairs`."""

    repairs: int | None


@dataclass(frozen=True)
class SeedFailed:
    """A candidate that gave no valid world."""

    line: int
    seed: int
    errors: tuple[Finding, ...]


@dataclass(frozen=True)
class WorldMade:
    """A candidate that gave a valid world."""

    line: int
    world: WorldInfo


@dataclass(frozen=True)
class WorldRemade:
    """A replacement for the request's world number `index`, which was damaged."""

    index: int
    world: WorldInfo


@dataclass(frozen=True)
class VariationStopped:
    """A program's return to its default parameters, because sampled values failed too often."""

    line: int


@dataclass(frozen=True)
class ProgramDropped:
    """The end of a program's use."""

    line: int


@dataclass(frozen=True)
class RequestEnded:
    """The end of one run's work on the request. It has a `cause` if the request failed."""

    seconds: float
    cause: str | None


@dataclass(frozen=True)
class RequestWithdrawn:
    """The removal of the request from the list, and of its worlds from the pack."""


Event = (
    RequestStarted
    | ExpectationsStated
    | DraftWritten
    | ProgramAdopted
    | DraftsRejected
    | SeedFailed
    | WorldMade
    | WorldRemade
    | VariationStopped
    | ProgramDropped
    | RequestEnded
    | RequestWithdrawn
    | Spending
)

# Stored journals hold these tags, so a tag must stay as it is when its class is renamed.
EVENTS: dict[str, type[Event]] = {
    "began": RequestStarted,
    "stated": ExpectationsStated,
    "drafted": DraftWritten,
    "adopted": ProgramAdopted,
    "missed": DraftsRejected,
    "failed": SeedFailed,
    "made": WorldMade,
    "remade": WorldRemade,
    "steadied": VariationStopped,
    "dropped": ProgramDropped,
    "ended": RequestEnded,
    "withdrawn": RequestWithdrawn,
    "spending": Spending,
}


@dataclass(eq=False)
class ProgramState:
    """The state of one adopted program.

    Attributes:
        number: Its index among the request's programs.
        adopted: The event that adopted it.
        free: The parameters that are still varied.
        repairs: The number of repairs that led to it.
        can_be_repaired: False once a repair of it has failed.
        next_candidate: The number of its candidates that have been built.
        made: The number of its candidates that were valid.
        tried: The number of its candidates since `free` last changed.
        failed: The number of failed candidates since `free` last changed.
        failures: Its latest failures.
    """

    number: int
    adopted: ProgramAdopted
    free: tuple[Parameter, ...]
    repairs: int
    can_be_repaired: bool = True
    next_candidate: int = 0
    made: int = 0
    tried: int = 0
    failed: int = 0
    failures: deque[SeedFailed] = field(default_factory=lambda: deque(maxlen=_FAILURES_KEPT))

    @property
    def family(self) -> Family:
        return self.adopted.family

    def free_for(self, candidate: int) -> tuple[Parameter, ...]:
        """Return the parameters that are varied for one of its candidates."""
        return self.free if candidate >= self.adopted.plain else ()


@dataclass(frozen=True)
class WorldProvenance:
    """The candidate of a program that gave a world, and the parameters that were varied for it."""

    adopted: ProgramAdopted
    candidate: int
    free: tuple[Parameter, ...]


class RequestJournal:
    """The journal of one request, and the state that its events add up to.

    Attributes:
        folder: The request's folder.
        request: The request's text.
        programs: Every program that has been adopted.
        active: The programs in use. They take turns, and the first is next.
        drafts: The drafts since the last program was adopted or given up.
        worlds: The valid worlds.
        sources: The program and candidate that gave each world.
        spending: The calls to models.
        programs_asked: The number of new programs that the coder was asked for.
        programs_counted: The number of programs that count towards the limit, starting at the first valid one.
        rounds: The number of drafts.
        candidates: The number of candidates since the request was last given up.
        failure_streak: The number of failures since its last world.
        seconds: The time spent on it.
        cause: Why it failed, if it did.
        statement: What the model expects of its worlds.
    """

    def __init__(self, folder: Path, has_world: Callable[[str], bool]) -> None:
        self.folder = folder
        self.request = ""
        self.programs: list[ProgramState] = []
        self.active: deque[ProgramState] = deque()
        self.drafts: list[Family] = []
        self.worlds: list[WorldInfo] = []
        self.sources: list[WorldProvenance] = []
        self.spending: tuple[Spending, ...] = ()
        self.programs_asked = 0
        self.programs_counted = 0
        self.rounds = 0
        self.candidates = 0
        self.failure_streak = 0
        self.seconds = 0.0
        self.cause: str | None = None
        self.statement: str | None = None
        self._file: Journal[Event] = Journal(folder / JOURNAL, EVENTS)
        self._unwritten: list[Event] = []
        self._replay(has_world)

    def add(self, *events: Event) -> None:
        """Record events. A failed seed is written only with a later event, since Ctrl-C may be what made it fail."""
        self._unwritten += events
        if any(not isinstance(event, SeedFailed) for event in events):
            self._file.append(*self._unwritten)
            self._unwritten = []
        for event in events:
            self._apply(event)

    def end(self, seconds: float, cause: str | None) -> None:
        self._unwritten = []
        self.add(RequestEnded(round(seconds, 2), cause))

    def _replay(self, has_world: Callable[[str], bool]) -> None:
        """Apply the stored events. A pack that was published mid-job may have a journal that is ahead of its worlds."""
        applied = 0
        for event in self._file.read():
            if isinstance(event, WorldMade) and not has_world(event.world.id):
                break
            try:
                self._apply(event)
            except (IndexError, ValueError):
                name = Path(*self._file.path.parts[-3:])
                raise InputError(
                    f"{name} is damaged, so the job cannot be resumed. Start again with `force=True`."
                ) from None
            applied += 1
        self._file.truncate(applied)

    def _apply(self, event: Event) -> None:
        match event:
            case RequestStarted():
                self.request = event.request
                self.cause = None
            case ExpectationsStated():
                self.statement = event.statement
            case DraftWritten():
                self.drafts.append(event.family)
                self.rounds += 1
            case ProgramAdopted() | DraftsRejected():
                self._apply_end_of_drafts(event)
            case SeedFailed() | WorldMade():
                self._apply_candidate(event)
            case WorldRemade():
                self.worlds[event.index] = event.world
            case VariationStopped():
                program = self.programs[event.line]
                program.free = ()
                program.tried = 0
                program.failed = 0
            case ProgramDropped():
                self.active.remove(self.programs[event.line])
                if not self.active:
                    self._reset_limits()
            case RequestEnded():
                self.seconds += event.seconds
                self.cause = event.cause
            case RequestWithdrawn():
                self.worlds = []
                self.sources = []
                self.active = deque()
                self._reset_limits()
            case Spending():
                self.spending = sum_spending([*self.spending, event])

    def _reset_limits(self) -> None:
        self.candidates = 0
        self.failure_streak = 0
        self.programs_counted = 0

    def _apply_end_of_drafts(self, event: ProgramAdopted | DraftsRejected) -> None:
        self.drafts = []
        repaired = None if event.repairs is None else self.programs[event.repairs]
        if isinstance(event, ProgramAdopted):
            repairs = 0 if repaired is None else repaired.repairs + 1
            program = ProgramState(len(self.programs), event, event.free, repairs)
            self.programs.append(program)
            self.active.appendleft(program)
        if repaired is None:
            self.programs_asked += 1
            if self.active:
                self.programs_counted += 1
        elif isinstance(event, ProgramAdopted):
            self.active.remove(repaired)
        else:
            repaired.can_be_repaired = False

    def _apply_candidate(self, event: SeedFailed | WorldMade) -> None:
        program = self.programs[event.line]
        if isinstance(event, WorldMade):
            candidate = program.next_candidate
            self.sources.append(WorldProvenance(program.adopted, candidate, program.free_for(candidate)))
            self.worlds.append(event.world)
            program.made += 1
            self.failure_streak = 0
        else:
            program.failures.append(event)
            program.failed += 1
            self.failure_streak += 1
        program.next_candidate += 1
        program.tried += 1
        self.candidates += 1
        self.active.remove(program)
        self.active.append(program)


class PaidReplies(ReplyCache):
    """A reply cache that first replays the replies that an interrupted run paid for but never used in its journal.

    Each is replayed once, and other lookups go to the job's cache. This run's replies are saved for the next run.
    """

    def __init__(self, cache: ReplyCache, folder: Path) -> None:
        super().__init__(cache.folder)
        self.has_replayed = False
        self._path = folder / REPLIES
        self._earlier: dict[str, list[Any]] = {}
        cut_to_whole_lines(self._path)
        for key, value in read_lines(self._path):
            self._earlier.setdefault(key, []).append(value)

    def find(self, key: object) -> Any:
        if values := self._earlier_values(key):
            self.has_replayed = True
            return values.pop(0)
        return super().find(key)

    def remember(self, key: object, compute: Callable[[], Any]) -> Any:
        if values := self._earlier_values(key):
            return values.pop(0)
        return super().remember(key, compute)

    def store(self, key: object, value: object) -> Any:
        value = super().store(key, value)
        if not (isinstance(value, dict) and "refusal" in value):
            append_lines(self._path, [[digest(key), value]])
        return value

    def clear(self) -> None:
        """Forget the replies so far, because their results are in the journal."""
        self._path.unlink(missing_ok=True)

    def _earlier_values(self, key: object) -> list[Any] | None:
        # A key holds whole prompts and pictures, so it is hashed only when there is something to find.
        return self._earlier.get(digest(key)) if self._earlier else None


class RequestTracker(BudgetTracker):
    """A request's budget tracker, which writes each call to the request's folder so that it is not paid for twice."""

    def __init__(self, job: BudgetTracker, journal: RequestJournal) -> None:
        self.paid_replies = PaidReplies(job.cache, journal.folder)
        self._journal = journal
        cut_to_whole_lines(journal.folder / TRANSCRIPT)
        super().__init__(job.budget, self.paid_replies, job)

    def charge(self, exchange: Exchange) -> None:
        was_paid_earlier = self.paid_replies.has_replayed and exchange.reply.cached
        self.paid_replies.has_replayed = False
        if was_paid_earlier:
            return
        super().charge(exchange)
        # The transcript is on the disk, and need not stay in memory.
        self.transcript.clear()
        self._journal.add(transcribe(self._journal.folder, exchange))
