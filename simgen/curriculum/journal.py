"""The journal of a co-evolution run, with a line for each round.

It holds everything that the teacher observes, so a resumed run restores its teacher by replaying the journal.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from simgen.core.files.journal import Journal
from simgen.curriculum.orders import Order
from simgen.learn.monitor import Outcome

FILE = "rounds.jsonl"


@dataclass(frozen=True)
class Results:
    """What a teacher is told after a round.

    Successful episodes end first, so a success rate from `played` is biased upwards. Use `evaluated` for that.

    Attributes:
        played: The training episodes that ended in the round.
        running: A pair (serial, world) for each training episode that is under way. When a run is resumed, those that
            were under way never end.
        started: The number of training episodes that have begun so far.
        scored: The episodes that were played for the teacher's `probes`.
        evaluated: The episodes of the evaluation that followed the round, or none if there was none. They are sampled
            evenly from the archive and in random order, and their failures are not classified.
        level_evaluated: A second such sample from the teacher's stage (its `level`) alone, if it has one and the
            archive has other worlds too.

    Example:
        >>> import simgen
        >>> results = simgen.Results(evaluated=(simgen.Outcome(0, 0, True, 0.9), simgen.Outcome(1, 3, False, 0.0)))
        >>> [outcome.world for outcome in results.evaluated if not outcome.success]
        [3]
    """

    played: tuple[Outcome, ...] = ()
    running: tuple[tuple[int, int], ...] = ()
    started: int = 0
    scored: tuple[Outcome, ...] = ()
    evaluated: tuple[Outcome, ...] = ()
    level_evaluated: tuple[Outcome, ...] = ()


@dataclass(frozen=True)
class OrderOutcome:
    """The outcome of the run's order `number`: the `order` as it was carried out, or why its world was `rejected`."""

    number: int
    order: Order | None = None
    rejected: str | None = None


@dataclass(frozen=True)
class RoundRecord:
    """One round: what was ordered and what arrived before it, its results, and the `steps` by its end.

    Record 0 has the first worlds, and nothing is played in it. `waited` is the seconds for which the learner stood
    idle. `route_length` and `detour` are the mean metres of the levels' shortest routes, under the teacher's weights.
    """

    steps: int
    orders: tuple[Order, ...] = ()
    arrivals: tuple[OrderOutcome, ...] = ()
    results: Results = Results()
    waited: float = 0.0
    route_length: float | None = None
    detour: float | None = None

    @property
    def added(self) -> list[Order]:
        """The orders whose worlds entered the archive."""
        return [arrival.order for arrival in self.arrivals if arrival.order is not None]


def round_journal(run: Path) -> Journal[RoundRecord]:
    return Journal(run / FILE, RoundRecord, omit_defaults=True)


def read_rounds(run: Path, rounds: int) -> Iterator[RoundRecord]:
    """Record 0 and the next `rounds` records. A killed run's journal may hold an extra or partial one after them."""
    return round_journal(run).read(rounds + 1)


def parse_round(line: bytes, run: Path, number: int) -> RoundRecord:
    return round_journal(run).parse(line, number)
