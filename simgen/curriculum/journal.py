"""What happened in each round of a co-evolution. It is all that a teacher is told, so it can be told again."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from simgen.core.errors import InputError
from simgen.core.files.checksums import with_checksum
from simgen.core.files.journal import append_lines, parse_line
from simgen.core.files.readers import to_data, validate
from simgen.curriculum.orders import Order
from simgen.learn.monitor import Outcome

FILE = "rounds.jsonl"


@dataclass(frozen=True)
class Results:
    """A round's news for the teacher: the episodes of training that were `played` to their end, and those `scored`.

    `running` has (serial, world) for each episode that is under way, and `started` counts all that have begun.
    When a run is resumed, those that were under way never end.

    The first episodes to end are the successes, so take no success rate from `played`. Take it from `evaluated`: the
    episodes of the evaluation that followed the round, if one did, sampled evenly from the archive. If the teacher
    has a `level` and the archive has other worlds too, `level_evaluated` is a second sample from that level alone.
    Both are in random order, and their failures are not classified.
    """

    played: tuple[Outcome, ...] = ()
    running: tuple[tuple[int, int], ...] = ()
    started: int = 0
    scored: tuple[Outcome, ...] = ()
    evaluated: tuple[Outcome, ...] = ()
    level_evaluated: tuple[Outcome, ...] = ()


@dataclass(frozen=True)
class WorldAdded:
    """The end of the order with a `number`: the `order` as it was carried out, or why it was `rejected`."""

    number: int
    order: Order | None = None
    rejected: str | None = None


@dataclass(frozen=True)
class RoundRecord:
    """One round: what was ordered and what arrived before it, its results, and the `steps` by its end.

    `waited` is the seconds for which the learner stood idle. Page 0 is the opening, in which nothing is played.
    `route_length` and `detour` are the mean metres of the levels' shortest routes, under the teacher's weights.
    """

    steps: int
    orders: tuple[Order, ...] = ()
    arrivals: tuple[WorldAdded, ...] = ()
    results: Results = Results()
    waited: float = 0.0
    route_length: float | None = None
    detour: float | None = None


def append(run: Path, page: RoundRecord) -> None:
    append_lines(run / FILE, [with_checksum(to_data(page, exclude_defaults=True))])


def read_rounds(run: Path, rounds: int) -> Iterator[RoundRecord]:
    """The opening and so many rounds. A run that was killed may have a page more, or part of one."""
    return (parse_round(line, run, number) for number, line in enumerate(_lines(run, rounds), 1))


def parse_round(line: bytes, run: Path, number: int) -> RoundRecord:
    return validate(parse_line(line, run / FILE, number), RoundRecord, run / FILE)


def cut(run: Path, rounds: int) -> None:
    """Drop what is beyond the run's checkpoint."""
    size = sum(map(len, _lines(run, rounds)))
    with (run / FILE).open("r+b") as file:
        file.truncate(size)


def _lines(run: Path, rounds: int) -> list[bytes]:
    try:
        lines = (run / FILE).read_bytes().splitlines(keepends=True)[: rounds + 1]
    except OSError as error:
        raise InputError(f"Cannot read {run / FILE}: {error.strerror}. Restore it from a copy.") from None
    if len(lines) <= rounds or not lines[-1].endswith(b"\n"):
        raise InputError(
            f"{run / FILE} is damaged: it lacks some of the run's {rounds} rounds. Restore it from a copy."
        )
    return lines
