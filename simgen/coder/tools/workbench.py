"""What the tools share during one conversation: the terms of the work, and its latest runs."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from simgen.errors import InputError
from simgen.generation.family import Trial
from simgen.generation.harvest import Recipe
from simgen.jobs.progress import Progress, no_progress
from simgen.skills.library import SkillLibrary
from simgen.world.expectation import Expectation
from simgen.world.world import World

_RUNS_KEPT = 8


@dataclass(frozen=True)
class ProgramRun:
    """A program, as it was run for one seed or several. The first trial is the one that was reported in full."""

    number: int
    recipe: Recipe
    trials: tuple[Trial, ...]

    @property
    def program(self) -> str:
        return self.recipe.family.program

    @property
    def has_valid_world(self) -> bool:
        return any(trial.report.ok for trial in self.trials)


@dataclass
class ToolContext:
    """`prepare` makes a recipe of a program and the request that it answers. `author` is whoever calls the tools.

    Packs go into the `workspace`. With none, the built-in agent is at work, and to write a pack is to have `submitted`
    a run. Without `checks`, nothing tells of a world's findings. `program` and `request` are the latest given.
    `stated` has, for each request, the first and the latest expectation that an outside agent has stated.
    """

    prepare: Callable[[str, str], Recipe]
    author: str
    library: SkillLibrary | None = None
    learn: bool = True
    checks: bool = True
    workspace: Path | None = None
    workers: Callable[[int], int] = lambda worlds: 1
    progress: Progress = no_progress
    seed: int = 0
    program: str = ""
    request: str = ""
    submitted: ProgramRun | None = None
    runs: list[ProgramRun] = field(default_factory=list)
    stated: dict[str, list[Expectation]] = field(default_factory=dict)

    def state(self, expectation: Expectation) -> None:
        """Make this the expectation of the latest request."""
        earlier = self.stated.get(self.request, []) if self.request else []
        if expectation not in earlier[-1:]:
            self.stated[self.request] = [*earlier[:1], expectation]

    @property
    def expectation(self) -> Expectation | None:
        """The latest for the request. The first stays as advice, so that a weaker one cannot give `passed`."""
        stated = self.stated.get(self.request)
        if not stated:
            return None
        first, latest = stated[0], stated[-1]
        if first == latest:
            return latest
        return replace(latest, advice=first, unmet=tuple(dict.fromkeys(first.unmet + latest.unmet)))

    def keep(self, recipe: Recipe, trials: tuple[Trial, ...]) -> ProgramRun:
        run = ProgramRun(self.runs[-1].number + 1 if self.runs else 1, recipe, trials)
        self.runs = [*self.runs[1 - _RUNS_KEPT :], run]
        return run

    def run(self, number: int | None) -> ProgramRun:
        if not self.runs:
            raise InputError("No program has been run yet. Call run_program first.")
        first, last = self.runs[0].number, self.runs[-1].number
        if number is not None and not first <= number <= last:
            raise InputError(f"There is no run {number}. Runs {first} to {last} are kept. Leave it out for the latest.")
        return self.runs[-1 if number is None else number - first]

    def world(self, number: int | None, seed: int | None) -> tuple[str, World]:
        """A run's world, valid or not, and its title. One for a seed that was not run is built now."""
        run = self.run(number)
        trial = next((trial for trial in run.trials if seed in (None, trial.seed)), None)
        trial = trial or replace(run.recipe, seed=seed or 0).attempt(0)
        title = f"Run {run.number}, seed {trial.seed}"
        if trial.world is None:
            others = [str(other.seed) for other in run.trials if other.world is not None]
            remedy = f"Give seed={others[0]}, which built one." if others else "Mend the program, and run it again."
            raise InputError(f"{title} built no world: {trial.report.errors[0]} {remedy}")
        return title, trial.world
