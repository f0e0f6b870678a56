"""What has happened to one request, as a file of events that only grows. Reading it back gives the same state.

A request's account that writes each call down as it is paid for, so that a resumed job need not pay again.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simgen.coder.usage import transcribe
from simgen.core.errors import InputError
from simgen.core.files.checksums import with_checksum
from simgen.core.files.journal import append_lines, cut_to_whole_lines, read_lines
from simgen.core.files.readers import to_data, validate
from simgen.generation.family import Family
from simgen.llm.budget import BudgetTracker
from simgen.llm.cache import ReplyCache, digest
from simgen.llm.messages import Exchange
from simgen.packs.format import WorldInfo
from simgen.packs.record import TRANSCRIPT, Spending, sum_spending
from simgen.scene.parameters import Parameter
from simgen.world.findings import Finding

JOURNAL = "journal.jsonl"

_FAILURES_KEPT = 3


@dataclass(frozen=True)
class Began:
    request: str


@dataclass(frozen=True)
class Stated:
    """The model has stated what it expects of the request's worlds. `statement` is JSON."""

    statement: str


@dataclass(frozen=True)
class Drafted:
    """The coder has written a program, which is yet to be tried."""

    family: Family


@dataclass(frozen=True)
class Adopted:
    """A program has given a valid world, and may take the place of the line that it `repairs`.

    Its first `plain` candidates have the default parameters, and the rest have the `free` ones turned.
    """

    family: Family
    seed: int
    plain: int
    free: tuple[Parameter, ...]
    repairs: int | None


@dataclass(frozen=True)
class Missed:
    """No new program came of the drafts."""

    repairs: int | None


@dataclass(frozen=True)
class Failed:
    line: int
    seed: int
    errors: tuple[Finding, ...]


@dataclass(frozen=True)
class Made:
    line: int
    world: WorldInfo


@dataclass(frozen=True)
class Steadied:
    """A line's parameters are no longer turned."""

    line: int


@dataclass(frozen=True)
class Dropped:
    line: int


@dataclass(frozen=True)
class Ended:
    """One run's work on the request is over. It has a `cause` if the request failed."""

    seconds: float
    cause: str | None


@dataclass(frozen=True)
class Withdrawn:
    """The request was taken off the list, and its worlds out of the pack."""


@dataclass(frozen=True)
class Remade:
    """The request's world number `index` was damaged, and has been built again."""

    index: int
    world: WorldInfo


Event = (
    Began
    | Stated
    | Drafted
    | Adopted
    | Missed
    | Failed
    | Made
    | Remade
    | Steadied
    | Dropped
    | Ended
    | Withdrawn
    | Spending
)

# Stored journals hold these tags, so a tag must stay as it is when its class is renamed.
EVENTS: dict[str, Any] = {
    "began": Began,
    "stated": Stated,
    "drafted": Drafted,
    "adopted": Adopted,
    "missed": Missed,
    "failed": Failed,
    "made": Made,
    "remade": Remade,
    "steadied": Steadied,
    "dropped": Dropped,
    "ended": Ended,
    "withdrawn": Withdrawn,
    "spending": Spending,
}
_TAGS = {event_type: tag for tag, event_type in EVENTS.items()}


@dataclass(eq=False)
class Line:
    """A program in use. `next` is its next candidate, and `age` the number of repairs that it has come through."""

    number: int
    program: Adopted
    free: tuple[Parameter, ...]
    age: int
    can_be_repaired: bool = True
    next: int = 0
    made: int = 0
    tried: int = 0
    failed: int = 0
    failures: deque[Failed] = field(default_factory=lambda: deque(maxlen=_FAILURES_KEPT))


@dataclass(frozen=True)
class WorldSource:
    """What gave a world: a candidate of a `program`, with values drawn for the `free` parameters."""

    program: Adopted
    candidate: int
    free: tuple[Parameter, ...]


class RequestJournal:
    """`live` are the lines in use, the one whose turn it is first.

    `slots` counts the new programs that were asked for, and `asked` those since the first that was valid. `tries`
    counts the candidates since the request was last given up, and `streak` the failures since its last world.
    """

    def __init__(self, folder: Path, has_world: Callable[[str], bool]) -> None:
        self.folder, self.request = folder, ""
        self.lines: list[Line] = []
        self.live: deque[Line] = deque()
        self.drafts: list[Family] = []
        self.worlds: list[WorldInfo] = []
        self.sources: list[WorldSource] = []
        self.spending: tuple[Spending, ...] = ()
        self.slots = self.asked = self.rounds = self.tries = self.streak = 0
        self.seconds = 0.0
        self.cause: str | None = None
        self.statement: str | None = None
        self._unwritten: list[Event] = []
        self._replay(has_world)

    def add(self, *events: Event) -> None:
        """A failure is written only with some later event: it may be that Ctrl-C has killed the sandbox."""
        self._unwritten += events
        if any(not isinstance(event, Failed) for event in events):
            append_lines(self.folder / JOURNAL, map(_to_json, self._unwritten))
            self._unwritten = []
        for event in events:
            self._apply(event)

    def end(self, seconds: float, cause: str | None) -> None:
        self._unwritten = []
        self.add(Ended(round(seconds, 2), cause))

    def _replay(self, has_world: Callable[[str], bool]) -> None:
        """A pack that is published while its job runs may have a journal that is ahead of its worlds."""
        path, length = self.folder / JOURNAL, 0
        for data, end in read_lines(path):
            if not isinstance(data, dict) or data.get("event") not in EVENTS:
                raise _damaged(path)
            event = validate(data, EVENTS[data["event"]], path)
            if isinstance(event, Made) and not has_world(event.world.id):
                break
            try:
                self._apply(event)
            except (IndexError, ValueError):
                raise _damaged(path) from None
            length = end
        if path.exists() and path.stat().st_size > length:
            with path.open("r+b") as file:
                file.truncate(length)

    def _apply(self, event: Event) -> None:
        match event:
            case Began():
                self.request, self.cause = event.request, None
            case Stated():
                self.statement = event.statement
            case Drafted():
                self.drafts.append(event.family)
                self.rounds += 1
            case Adopted() | Missed():
                self._written(event)
            case Failed() | Made():
                self._tried(self.lines[event.line], event)
            case Remade():
                self.worlds[event.index] = event.world
            case Steadied():
                line = self.lines[event.line]
                line.free, line.tried, line.failed = (), 0, 0
            case Dropped():
                self.live.remove(self.lines[event.line])
                if not self.live:
                    self.tries = self.streak = self.asked = 0
            case Ended():
                self.seconds, self.cause = self.seconds + event.seconds, event.cause
            case Withdrawn():
                self.worlds, self.live, self.tries, self.streak, self.asked = [], deque(), 0, 0, 0
                self.sources = []
            case Spending():
                self.spending = sum_spending([*self.spending, event])

    def _written(self, event: Adopted | Missed) -> None:
        self.drafts, before = [], None if event.repairs is None else self.lines[event.repairs]
        if isinstance(event, Adopted):
            self.lines.append(Line(len(self.lines), event, event.free, 0 if before is None else before.age + 1))
            self.live.appendleft(self.lines[-1])
        if before is None:
            self.slots, self.asked = self.slots + 1, self.asked + bool(self.live)
        elif isinstance(event, Adopted):
            self.live.remove(before)
        else:
            before.can_be_repaired = False

    def _tried(self, line: Line, event: Failed | Made) -> None:
        if isinstance(event, Made):
            free = line.free if line.next >= line.program.plain else ()
            self.sources.append(WorldSource(line.program, line.next, free))
        line.next, line.tried, self.tries = line.next + 1, line.tried + 1, self.tries + 1
        self.live.remove(line)
        self.live.append(line)
        if isinstance(event, Made):
            self.worlds.append(event.world)
            line.made, self.streak = line.made + 1, 0
        else:
            line.failures.append(event)
            line.failed, self.streak = line.failed + 1, self.streak + 1


def _to_json(event: Event) -> dict[str, Any]:
    return with_checksum({"event": _TAGS[type(event)], **to_data(event)})


def _damaged(path: Path) -> InputError:
    return InputError(f"{Path(*path.parts[-3:])} is damaged, so the job cannot be resumed. Start again with --force.")


_REPLIES = "replies.jsonl"


class Receipts(ReplyCache):
    """The job's cache, and before it the replies of an earlier run whose work never reached the journal.

    Each of those is given once. The replies of this run are kept only for the next, so nothing else changes.
    """

    def __init__(self, cache: ReplyCache, journal: RequestJournal) -> None:
        super().__init__(cache.folder)
        self._path, self.replayed = journal.folder / _REPLIES, 0
        self._earlier: dict[str, list[Any]] = {}
        for path in (self._path, journal.folder / TRANSCRIPT):
            cut_to_whole_lines(path)
        for (key, value), _ in read_lines(self._path):
            self._earlier.setdefault(key, []).append(value)

    def find(self, key: object) -> Any:
        if self._earlier and (values := self._earlier.get(digest(key))):
            self.replayed += 1
            return values.pop(0)
        return super().find(key)

    def remember(self, key: object, compute: Callable[[], Any]) -> Any:
        if self._earlier and (values := self._earlier.get(digest(key))):
            return values.pop(0)
        return super().remember(key, compute)

    def store(self, key: object, value: object) -> Any:
        value = super().store(key, value)
        if not (isinstance(value, dict) and "refusal" in value):
            append_lines(self._path, [[digest(key), value]])
        return value

    def settle(self) -> None:
        """Forget the replies so far, because what came of them is in the journal."""
        self._path.unlink(missing_ok=True)


class JournalledAccount(BudgetTracker):
    """Its transcript goes to the request's folder, and does not stay in memory."""

    def __init__(self, job: BudgetTracker, journal: RequestJournal) -> None:
        self.receipts, self._journal = Receipts(job.cache, journal), journal
        super().__init__(job.budget, self.receipts, job)

    def charge(self, exchange: Exchange) -> None:
        was_paid_earlier = self.receipts.replayed and exchange.reply.cached
        self.receipts.replayed = 0
        if was_paid_earlier:
            return
        super().charge(exchange)
        self.transcript.clear()
        self._journal.add(transcribe(self._journal.folder, exchange))
