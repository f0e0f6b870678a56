"""What the loop asks of a coder, and what it tells the coder in return."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from simgen.generation.family import Family, Trial


@dataclass(frozen=True)
class Attempt:
    """A program, and some candidates that were built from it."""

    family: Family
    trials: tuple[Trial, ...]

    @property
    def best(self) -> Trial:
        return min(self.trials, key=lambda trial: trial.badness)


@dataclass(frozen=True)
class Lesson:
    """A skill as a model is shown it: `advice` in Markdown, and perhaps a `program` that answered some `request`."""

    name: str
    advice: str
    request: str = ""
    program: str = ""


@dataclass(frozen=True)
class Task:
    """One round's work: the `attempts` that failed so far, oldest first, and the `lessons` that bear on it.

    `seed` is that of the first world to be built. `others` are programs for the same request, to differ from.
    `sample` numbers the draws of one and the same prompt.
    """

    seed: int = 0
    attempts: Sequence[Attempt] = ()
    lessons: Sequence[Lesson] = ()
    others: Sequence[Family] = ()
    sample: int = 0

    @property
    def best(self) -> Attempt | None:
        """The attempt to repair: the most promising, and of equals the latest."""
        return min(reversed(self.attempts), key=lambda attempt: attempt.best.badness, default=None)


class Coder(Protocol):
    """It is made for one brief."""

    def write(self, task: Task) -> Family: ...
