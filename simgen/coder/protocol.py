"""The `Coder` protocol: what the repair loop gives a coder in each round, and what it asks of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from simgen.coder.config import CoderConfig
from simgen.core.seeds import derive_seed
from simgen.generation.builder import Recipe
from simgen.generation.family import Family, Trial
from simgen.world.findings import Finding


@dataclass(frozen=True)
class Attempt:
    """One round's program, with the candidate worlds that were built from it and checked.

    `suggested` has the lines of code that were suggested to the coder in that round.
    """

    family: Family
    trials: tuple[Trial, ...]
    suggested: tuple[str, ...] = ()

    @property
    def best(self) -> Trial:
        return min(self.trials, key=lambda trial: trial.badness)

    @property
    def is_valid(self) -> bool:
        return self.best.report.ok

    @property
    def errors(self) -> Sequence[Finding]:
        return self.best.report.errors


@dataclass(frozen=True)
class Hint:
    """A piece of `advice` in Markdown for a model's prompt, perhaps with an example `program` for some `request`."""

    name: str
    advice: str
    request: str = ""
    program: str = ""


@dataclass(frozen=True)
class Triage:
    """A diagnosis of a program: the `findings` that blame lines, the `sound` rest of it, and the `fixes` to add."""

    findings: tuple[Finding, ...]
    sound: str
    fixes: tuple[str, ...]


@dataclass(frozen=True)
class CodingTask:
    """The input of one round.

    Attributes:
        seed: The seed of the first world to be built.
        attempts: The attempts that have failed so far, oldest first.
        hints: The retrieved skills, and any other advice, best first.
        others: Programs for the same request, from which the new one should differ.
        sample: The index of this sample, where one prompt is sampled several times.
        triage: All that is wrong with the best attempt, if the coder has worked that out.
        suggested: The lines of code that the coder is offered to repair the best attempt.
    """

    seed: int = 0
    attempts: Sequence[Attempt] = ()
    hints: Sequence[Hint] = ()
    others: Sequence[Family] = ()
    sample: int = 0
    triage: Triage | None = None
    suggested: tuple[str, ...] = ()

    @property
    def sampling_seed(self) -> int:
        """The model's seed in this round, so that a round which repeats a prompt gets a fresh reply."""
        return derive_seed(self.seed, "draw", self.sample, len(self.attempts), len(self.others))

    @property
    def best(self) -> Attempt | None:
        """The attempt to repair, or None in the first round."""
        return best_attempt(self.attempts) if self.attempts else None


def best_attempt(attempts: Sequence[Attempt]) -> Attempt:
    """The attempt that came closest to a valid world. Ties go to the latest."""
    return min(reversed(attempts), key=lambda attempt: attempt.best.badness)


class Coder(Protocol):
    """The author of the programs for one request. A coder must define `write` and `recipe`.

    Attributes:
        is_model: Whether it is a language model: each program is paid for, and asking again may give another.
        seeds_per_round: The most candidate worlds of one program. One unlucky seed is not worth another round.
    """

    is_model: bool = False
    seeds_per_round: int = 4

    def start_round(self, task: CodingTask) -> CodingTask:
        """Prepare for `write`, and return the task with whatever the coder adds to it."""
        return task

    def write(self, task: CodingTask) -> Family:
        """Return a program, with the expectation that the `request` check is to measure."""

    def recipe(self, family: Family, seed: int) -> Recipe:
        """Return the recipe by which the worlds of one of its programs are built and checked."""

    def trials(self, family: Family, seed: int) -> Iterator[Trial]:
        """Yield the candidate worlds of one round. Each is built only when it is asked for."""
        return map(self.recipe(family, seed).attempt, range(self.seeds_per_round))

    def relax(self, family: Family) -> Family | None:
        """Return the family with a lenient expectation, for when no round is left. None if it cannot be relaxed."""
        return None

    def overlay(self, family: Family) -> bytes | None:
        """Return a PNG of the program's rooms over the floor plan that it follows, or None if it follows none."""
        return None


class CoderWrapper(Coder):
    """A coder that passes every call on to another `coder`. A subclass overrides what it does differently."""

    def __init__(self, coder: Coder) -> None:
        self.coder = coder
        self.is_model = coder.is_model

    def start_round(self, task: CodingTask) -> CodingTask:
        return self.coder.start_round(task)

    def write(self, task: CodingTask) -> Family:
        return self.coder.write(task)

    def recipe(self, family: Family, seed: int) -> Recipe:
        return self.coder.recipe(family, seed)

    def trials(self, family: Family, seed: int) -> Iterator[Trial]:
        return self.coder.trials(family, seed)

    def relax(self, family: Family) -> Family | None:
        return self.coder.relax(family)

    def overlay(self, family: Family) -> bytes | None:
        return self.coder.overlay(family)


def default_recipe(family: Family, seed: int, config: CoderConfig) -> Recipe:
    """The recipe of a new world, as opposed to an edit."""
    return Recipe(family, seed, body=config.body, sampling=config.sampling, bases=config.bases)
