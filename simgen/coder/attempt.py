"""What the loop asks of a coder, and what it tells the coder in return."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from simgen.coder.triage import Triage
from simgen.generation.family import Family, Trial
from simgen.seeds import derive_seed


@dataclass(frozen=True)
class Attempt:
    """A program, and some candidates that were built from it. Its coder had been `suggested` some lines."""

    family: Family
    trials: tuple[Trial, ...]
    suggested: tuple[str, ...] = ()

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
    `sample` numbers the draws of one and the same prompt, and `triage` is that of the best attempt.
    """

    seed: int = 0
    attempts: Sequence[Attempt] = ()
    lessons: Sequence[Lesson] = ()
    others: Sequence[Family] = ()
    sample: int = 0
    triage: Triage | None = None

    @property
    def draw(self) -> int:
        """A number for the model's chance, so that a round which repeats a prompt does not get the same reply."""
        return derive_seed(self.seed, "draw", self.sample, len(self.attempts), len(self.others))

    @property
    def suggested(self) -> tuple[str, ...]:
        """The lines of code that would mend the best attempt."""
        if self.triage is not None and self.triage.fixes:
            return self.triage.fixes
        errors = () if self.best is None else self.best.best.report.errors
        return tuple(line for finding in errors for line in (finding.fix or "").splitlines())

    @property
    def best(self) -> Attempt | None:
        """The attempt to repair: the most promising, and of equals the latest."""
        return min(reversed(self.attempts), key=lambda attempt: attempt.best.badness, default=None)


class Coder(Protocol):
    """It is made for one brief."""

    def write(self, task: Task) -> Family: ...
