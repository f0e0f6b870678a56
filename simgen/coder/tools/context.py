"""What the tools share during one conversation: the terms of the work, and its latest runs.

The workbench of an agent that is not simgen's own.

What a tool is, and what it gives back.
"""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, get_type_hints

from pydantic import BaseModel, ConfigDict, Field

from simgen.core.errors import InputError
from simgen.core.parallel.progress import Progress, no_progress
from simgen.generation.builder import Recipe
from simgen.generation.family import Family, Trial
from simgen.llm.messages import ToolSpec
from simgen.skills.library import SkillLibrary
from simgen.world.navigation import Body, Sampling
from simgen.world.origin import Expectation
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


_AUTHOR = "mcp"


def external_context(workspace: Path, body: Body, sampling: Sampling, skills: bool | Path, learn: bool) -> ToolContext:
    """`skills` is a folder, True for the usual one, or False for none."""
    workspace = workspace.expanduser().resolve()
    if not workspace.is_dir():
        raise InputError(f"The workspace {workspace} is not a folder. Make it, or choose another --workspace.")
    if not os.access(workspace, os.W_OK):
        raise InputError(f"The workspace {workspace} cannot be written, so no pack could be. Give another --workspace.")
    if isinstance(skills, Path) and skills.is_file():
        raise InputError(f"--skills takes a folder, and {skills} is a file. Choose another.")
    library = None if skills is False else SkillLibrary(None if skills is True else skills)

    def prepare(program: str, words: str) -> Recipe:
        request = words.strip().encode(errors="replace").decode() or None
        family = Family(program, "The program", request, _AUTHOR, skills=() if library is None else library.code())
        return Recipe(family, body=body, sampling=sampling)

    return ToolContext(prepare, _AUTHOR, library, learn, workspace=workspace)


RunNumber = Annotated[int | None, Field(description="Which run. By default the latest.")]
Seed = Annotated[int | None, Field(ge=0, lt=1 << 64, description="By default that of the run.")]


class ToolArguments(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


@dataclass(frozen=True)
class ToolResult:
    """Text and PNG `pictures`. A call has `failed` if it could not be done, not if it found fault with a program."""

    text: str
    pictures: tuple[bytes, ...] = ()
    failed: bool = False


@dataclass(frozen=True)
class Tool:
    """A function of a workbench and its `ToolArguments`, whose name and docstring are the tool's.

    A `lookup` does not touch the runs, and only a tool that `writes` changes any file. The built-in agent has a brief
    that settles the `outside` arguments, so only other agents are offered those.
    """

    function: Callable[[ToolContext, Any], ToolResult]
    lookup: bool = False
    writes: bool = False
    outside: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def arguments(self) -> type[ToolArguments]:
        model: type[ToolArguments] = get_type_hints(self.function)["given"]
        return model

    def spec(self, external: bool) -> ToolSpec:
        whole = self.arguments.model_json_schema()
        properties = {
            name: _plain(schema) for name, schema in whole["properties"].items() if external or name not in self.outside
        }
        required = [name for name in whole.get("required", ()) if name in properties]
        schema = {"type": "object", "properties": properties} | ({"required": required} if required else {})
        return ToolSpec(self.name, " ".join((inspect.getdoc(self.function) or "").split()), schema)


def _plain(schema: dict[str, Any]) -> dict[str, Any]:
    """An argument's schema without the titles and nulls that cost tokens, and that some servers refuse."""
    merged = schema | next((option for option in schema.get("anyOf", ()) if option["type"] != "null"), {})
    dropped = ("title", "anyOf", "exclusiveMaximum", "maxLength")
    return {key: value for key, value in merged.items() if key not in dropped and value not in (None, "", {})}
