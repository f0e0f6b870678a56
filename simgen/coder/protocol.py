"""What the loop asks of a coder, and what it tells the coder in return."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from simgen.coder.config import CoderConfig
from simgen.coder.edit.recipe import EditRecipe
from simgen.coder.triage import Triage
from simgen.core.seeds import derive_seed
from simgen.generation.builder import Recipe
from simgen.generation.family import Family, Trial

# One unlucky seed is not worth a model call.
_SEEDS_PER_ROUND = 4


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
class Hint:
    """A skill as a model is shown it: `advice` in Markdown, and perhaps a `program` that answered some `request`."""

    name: str
    advice: str
    request: str = ""
    program: str = ""


@dataclass(frozen=True)
class CodingTask:
    """One round's work: the `attempts` that failed so far, oldest first, and the `lessons` that bear on it.

    `seed` is that of the first world to be built. `others` are programs for the same request, to differ from.
    `sample` numbers the draws of one and the same prompt, and `triage` is that of the best attempt.
    `suggested` are the lines of code that the coder is offered, to mend that attempt.
    """

    seed: int = 0
    attempts: Sequence[Attempt] = ()
    hints: Sequence[Hint] = ()
    others: Sequence[Family] = ()
    sample: int = 0
    triage: Triage | None = None
    suggested: tuple[str, ...] = ()

    @property
    def draw(self) -> int:
        """A number for the model's chance, so that a round which repeats a prompt does not get the same reply."""
        return derive_seed(self.seed, "draw", self.sample, len(self.attempts), len(self.others))

    @property
    def best(self) -> Attempt | None:
        """The attempt to repair: the most promising, and of equals the latest."""
        return min(reversed(self.attempts), key=lambda attempt: attempt.best.badness, default=None)


class Coder(Protocol):
    """The author of the programs for one brief. It also supplies what their worlds are checked against."""

    def start_round(self, task: CodingTask) -> CodingTask:
        """Do what comes before `write`, and give the task with whatever the coder has added to it."""
        return task

    def write(self, task: CodingTask) -> Family:
        """A program, with the coder's own expectation."""

    def recipe(self, family: Family, seed: int) -> Recipe:
        """How the worlds of one of its programs are built and checked."""

    def trials(self, family: Family, seed: int) -> Iterator[Trial]:
        """The candidates that one round may try. Each is built only when it is asked for."""
        recipe = self.recipe(family, seed)
        return map(recipe.attempt, range(1 if isinstance(recipe, EditRecipe) else _SEEDS_PER_ROUND))

    def relax(self, family: Family) -> Family | None:
        """The family with a lenient expectation, for when no round is left, or None if there is no such fallback."""
        return None

    def overlay(self, family: Family) -> bytes | None:
        """A PNG of the program's rooms over the floor plan that it follows, or None if it follows none."""
        return None


def default_recipe(family: Family, seed: int, config: CoderConfig) -> Recipe:
    return Recipe(family, seed, body=config.body, sampling=config.sampling, bases=config.bases)
