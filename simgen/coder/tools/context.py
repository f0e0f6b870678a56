"""What a tool is, what it returns, and the state that the tools share during one conversation."""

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

RunNumber = Annotated[int | None, Field(description="Which run. By default the latest.")]
Seed = Annotated[int | None, Field(ge=0, lt=1 << 64, description="By default that of the run.")]

_RUNS_KEPT = 8
_EXTERNAL_AUTHOR = "mcp"


class ToolArguments(BaseModel):
    """The base of each tool's arguments."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


@dataclass(frozen=True)
class ToolResult:
    """A tool's text and PNG `pictures`. `failed` means that the call failed, not that a program was rejected."""

    text: str
    pictures: tuple[bytes, ...] = ()
    failed: bool = False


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
    """The settings and the state of the tools in one conversation.

    Attributes:
        make_recipe: Makes the recipe for a program and the request that it answers.
        author: Who calls the tools, as a saved skill records it.
        library: The skill library, or None to offer no tools for skills.
        learn: Whether skills may be saved.
        checks: Whether a run reports its findings, or only whether it built a world.
        workspace: Where an external agent's packs go. It is None for the built-in agent, which only submits a run.
        workers: Maps a pack's number of worlds to the number of worker processes.
        progress: A callback for long calls.
        seed: The seed of a run that names none.
        program: The latest program.
        request: The latest request.
        submitted: The run with which the built-in agent has finished its round.
        runs: The latest few runs, oldest first.
        stated: For each request, the first and the latest expectation that an external agent has stated.
    """

    make_recipe: Callable[[str, str], Recipe]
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

    @property
    def is_external(self) -> bool:
        """Whether the agent is someone else's, over MCP."""
        return self.workspace is not None

    @property
    def latest_run(self) -> ProgramRun | None:
        return self.runs[-1] if self.runs else None

    @property
    def expectation(self) -> Expectation | None:
        """The request's latest expectation. The first stays as advice, so that weakening it cannot give `passed`."""
        stated = self.stated.get(self.request)
        if not stated:
            return None
        first, latest = stated[0], stated[-1]
        if first == latest:
            return latest
        return replace(latest, advice=first, unmet=tuple(dict.fromkeys(first.unmet + latest.unmet)))

    def set_expectation(self, expectation: Expectation) -> None:
        """Make this the expectation of the latest request."""
        earlier = self.stated.get(self.request, []) if self.request else []
        if not earlier or expectation != earlier[-1]:
            self.stated[self.request] = [*earlier[:1], expectation]

    def add_run(self, recipe: Recipe, trials: tuple[Trial, ...]) -> ProgramRun:
        number = self.runs[-1].number + 1 if self.runs else 1
        # A new list, since a copy of the context may be writing a pack in another thread.
        self.runs = [*self.runs, ProgramRun(number, recipe, trials)][-_RUNS_KEPT:]
        return self.runs[-1]

    def run(self, number: int | None) -> ProgramRun:
        """The run of that number, or the latest."""
        if not self.runs:
            raise InputError("No program has been run yet. Call run_program first.")
        if number is None:
            return self.runs[-1]
        first, last = self.runs[0].number, self.runs[-1].number
        if not first <= number <= last:
            raise InputError(f"There is no run {number}. Runs {first} to {last} are kept. Leave it out for the latest.")
        return self.runs[number - first]

    def world(self, number: int | None, seed: int | None) -> tuple[str, World]:
        """The title and the world of a run, valid or not. A seed that the run did not try is built now."""
        run = self.run(number)
        trial = next((trial for trial in run.trials if seed in (None, trial.seed)), None)
        if trial is None:
            trial = replace(run.recipe, seed=seed or 0).attempt(0)
        title = f"Run {run.number}, seed {trial.seed}"
        if trial.world is None:
            built = [other.seed for other in run.trials if other.world is not None]
            remedy = f"Give seed={built[0]}, which built one." if built else "Mend the program, and run it again."
            raise InputError(f"{title} built no world: {trial.report.errors[0]} {remedy}")
        return title, trial.world


def external_context(workspace: Path, body: Body, sampling: Sampling, skills: bool | Path, learn: bool) -> ToolContext:
    """The context for an agent that is not simgen's own. `skills` is a folder, True for the default one, or False."""
    workspace = workspace.expanduser().resolve()
    if not workspace.is_dir():
        raise InputError(f"The workspace {workspace} is not a folder. Make it, or choose another `workspace=`.")
    if not os.access(workspace, os.W_OK):
        raise InputError(
            f"The workspace {workspace} cannot be written, so no pack could be. Give another `workspace=`."
        )
    if isinstance(skills, Path) and skills.is_file():
        raise InputError(f"`skills=` takes a folder, and {skills} is a file. Choose another.")
    skill_library = None
    if skills is not False:
        skill_library = SkillLibrary(None if skills is True else skills)

    def make_recipe(program: str, words: str) -> Recipe:
        request = words.strip().encode(errors="replace").decode() or None
        code = () if skill_library is None else skill_library.code()
        family = Family(program, "The program", request, _EXTERNAL_AUTHOR, skills=code)
        return Recipe(family, body=body, sampling=sampling)

    return ToolContext(make_recipe, _EXTERNAL_AUTHOR, skill_library, learn=learn, workspace=workspace)


@dataclass(frozen=True)
class Tool:
    """A tool, which takes its name and its description from its function.

    Attributes:
        function: A function of the context and of a `ToolArguments` called `given`.
        lookup: Whether it is independent of the runs, and so need not wait for other calls.
        writes: Whether it changes any file.
        external_only: The arguments that only external agents are offered. The loop sets them for the built-in agent.
    """

    function: Callable[[ToolContext, Any], ToolResult]
    lookup: bool = False
    writes: bool = False
    external_only: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def arguments(self) -> type[ToolArguments]:
        model: type[ToolArguments] = get_type_hints(self.function)["given"]
        return model

    def spec(self, external: bool) -> ToolSpec:
        """The tool as it is described to an external agent, or to the built-in one."""
        whole = self.arguments.model_json_schema()
        properties = {
            name: _trim_schema(schema)
            for name, schema in whole["properties"].items()
            if external or name not in self.external_only
        }
        schema = {"type": "object", "properties": properties}
        if required := [name for name in whole.get("required", ()) if name in properties]:
            schema["required"] = required
        description = " ".join((inspect.getdoc(self.function) or "").split())
        return ToolSpec(self.name, description, schema)


def _trim_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """An argument's schema without the titles and nulls that cost tokens, and that some servers refuse."""
    merged = schema | next((option for option in schema.get("anyOf", ()) if option["type"] != "null"), {})
    dropped = ("title", "anyOf", "exclusiveMaximum", "maxLength")
    return {key: value for key, value in merged.items() if key not in dropped and value not in (None, "", {})}
