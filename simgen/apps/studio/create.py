"""Parameters that a later edit overrides.

"Make it night" appends `keep()` and `style(time="night")` to a program. The `time` parameter then has no effect.

The tasks of the Create screen. Each adds versions to a draft, and the last saves one as a pack.
"""

import ast
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, NonNegativeInt

from simgen.apps.studio.drafts import DraftVersion, Id, WorldDraft, WorldRef, new_id, picture_file
from simgen.apps.studio.task import StudioTask, TaskContext
from simgen.apps.studio.workspace import StudioWorkspace
from simgen.coder.config import CoderConfig
from simgen.coder.edit.difference import compare
from simgen.coder.edit.recipe import edit_config, origin_of, require_change, require_rebuilt
from simgen.coder.loop import RepairLoop
from simgen.coder.protocol import Attempt
from simgen.coder.request import SceneRequest, read_picture
from simgen.core.errors import InputError
from simgen.core.parallel.pool import default_workers
from simgen.generation.builder import build
from simgen.generation.family import Family, RejectedError, Trial
from simgen.llm.budget import BudgetTracker
from simgen.scene.parameters import Parameter
from simgen.scene.skill_index import unique_skills
from simgen.scene.syntax import parse_code
from simgen.world.origin import Expectation, ParameterValue, ProgramOrigin, SkillCode

_OVERRIDABLE = ("time", "fog")


def overridden_values(program: str) -> dict[str, ParameterValue]:
    """The values that edits have fixed, by the name of the parameter that each replaces."""
    values: dict[str, ParameterValue] = {}
    for call in _style_edits(program):
        values |= _overrides(call)
    return values


def without_overrides(family: Family, names: Collection[str]) -> Family:
    """The family in which the parameters called `names` take effect again, and are not held to the request."""
    program = _without_arguments(family.program, names)
    return replace(family, program=program, expectation=_relaxed(family.expectation, names))


def _relaxed(expectation: Expectation | None, names: Collection[str]) -> Expectation | None:
    if expectation is None:
        return None
    return replace(
        expectation,
        hours=None if "time" in names else expectation.hours,
        fog=None if "fog" in names else expectation.fog,
        advice=_relaxed(expectation.advice, names),
    )


def _without_arguments(program: str, names: Collection[str]) -> str:
    source = program.encode()
    lines = source.splitlines(keepends=True)

    def offset(line: int | None, column: int | None) -> int:
        assert line is not None and column is not None
        return sum(map(len, lines[: line - 1])) + column

    # From the last call to the first, so that the offsets of those still to come stay right.
    for call in reversed(list(_style_edits(program))):
        dropped = [name for name in _overrides(call) if name in names]
        if dropped:
            kept = [ast.get_source_segment(program, each) or "" for each in call.keywords if each.arg not in dropped]
            start = offset(call.lineno, call.col_offset)
            end = offset(call.end_lineno, call.end_col_offset)
            source = source[:start] + f"style({', '.join(kept)})".encode() + source[end:]
    return source.decode()


def _style_edits(program: str) -> Iterator[ast.Call]:
    """The `style` statements that come after a `keep`."""
    try:
        statements = parse_code(program).body
    except SyntaxError:
        return
    is_after_keep = False
    for statement in statements:
        match statement:
            case ast.Expr(ast.Call(ast.Name("keep"))):
                is_after_keep = True
            case ast.Expr(ast.Call(ast.Name("style")) as call) if is_after_keep:
                yield call


def _overrides(call: ast.Call) -> dict[str, ParameterValue]:
    values: dict[str, ParameterValue] = {}
    for keyword in call.keywords:
        match keyword:
            case ast.keyword(str(name), ast.Constant(str() | int() | float() as value)) if name in _OVERRIDABLE:
                values[name] = value
    return values


_Words = Annotated[str, Field(max_length=4000)]
_MOST_CHANGES = 40


class _Drafting(StudioTask):
    is_brief: ClassVar[bool] = True
    draft: Id = Field(default_factory=new_id)

    @property
    def target(self) -> str:
        return f"draft {self.draft}"

    def _keep(self, context: TaskContext, family: Family, trial: Trial, **facts: Any) -> None:
        if trial.world is not None and isinstance(trial.world.origin, ProgramOrigin):
            facts["values"] = trial.world.origin.parameters
        facts |= {"parameters": tuple(_declared(family).values()), "notes": tuple(context.notes)}
        version = DraftVersion(family=family, seed=trial.seed, report=trial.report, **facts)
        WorldDraft(context.setup.workspace, self.draft).add(version, trial.world)
        context.notes.clear()

    def _commission(
        self,
        context: TaskContext,
        scene_request: SceneRequest,
        terms: CoderConfig,
        tracker: BudgetTracker,
        seed: int,
        **facts: Any,
    ) -> None:
        """Keep each round as soon as it has been checked."""
        kept: list[Attempt] = []

        def keep(attempt: Attempt) -> None:
            kept.append(attempt)
            world, changes = attempt.best.world, list[str]()
            if scene_request.base is not None and world is not None:
                changes = (difference := compare(scene_request.base, world)).lines()[:_MOST_CHANGES]
                changes.insert(0, str(difference))
            told = {"words": scene_request.request, "body": terms.body, "round": len(kept), "changes": tuple(changes)}
            family = attempt.family
            # An edit's program has no expectation, and what its world lacks must outlast tuning and saving.
            if family.expectation is None and attempt.best.report.unmet:
                family = replace(family, expectation=Expectation(unmet=attempt.best.report.unmet))
            self._keep(context, family, attempt.best, **told, **facts)

        commission = RepairLoop(scene_request, terms, tracker.for_request())
        commission.on_attempt = keep
        if (final := commission.write(seed, context.progress)) is not kept[-1]:
            keep(final)


def _declared(family: Family) -> dict[str, Parameter]:
    with suppress(RejectedError):
        return family.parameters
    return {}


class DescribeTask(_Drafting):
    kind: Literal["describe"]
    request: _Words = ""
    picture: Id | None = None

    @property
    def title(self) -> str:
        return f"Build: {self.request or 'a picture'}"

    def check(self, workspace: StudioWorkspace) -> None:
        if self.picture is None:
            SceneRequest(self.request)
        elif not picture_file(workspace, self.picture).is_file():
            raise InputError("That picture is no longer in the workspace. Add it again.")

    def run(self, context: TaskContext) -> None:
        setup = context.setup
        image = read_picture(picture_file(setup.workspace, self.picture)) if self.picture else None
        scene_request = SceneRequest(self.request, image)
        self._commission(
            context, scene_request, *setup.engage(setup.robot.body), 0, how="request", picture=self.picture
        )


class AdoptTask(_Drafting):
    """Begin a draft with a world of a pack."""

    kind: Literal["adopt"]
    place: WorldRef

    @property
    def title(self) -> str:
        return f"Open world {self.place.world} of {self.place.pack}"

    def run(self, context: TaskContext) -> None:
        origin = origin_of(world := self.place.load(context.setup.workspace))
        family = Family(origin.program, "scene", origin.request, origin.coder, origin.expectation, origin.skills)
        words = origin.request or f"World {self.place.world} of {self.place.pack}"
        self._keep(context, family, Trial(origin.seed, world.report, world), how="pack", words=words, body=world.body)


class _Revising(_Drafting):
    draft: Id
    version: NonNegativeInt

    def _base(self, workspace: StudioWorkspace) -> DraftVersion:
        return WorldDraft(workspace, self.draft).version(self.version)

    def check(self, workspace: StudioWorkspace) -> None:
        self._base(workspace)

    def _attempt(self, context: TaskContext, family: Family, seed: int, values: dict[str, ParameterValue]) -> Trial:
        """A world that is rejected is what the user wanted to see, so it fails no job."""
        context.progress("Building and checking", 0, 1, "")
        body = self._base(context.setup.workspace).body
        return family.attempt(seed, values, body=body, sampling=context.setup.sampling)


class ChangeTask(_Revising):
    kind: Literal["change"]
    change: _Words

    @property
    def title(self) -> str:
        return f"Edit: {self.change}"

    def check(self, workspace: StudioWorkspace) -> None:
        super().check(workspace)
        require_change(self.change)

    def run(self, context: TaskContext) -> None:
        require_rebuilt(world := WorldDraft(context.setup.workspace, self.draft).world(self.version))
        terms, tracker = context.setup.engage(world.body)
        scene_request, seed = SceneRequest(self.change, base=world), origin_of(world).seed
        self._commission(context, scene_request, edit_config(terms), tracker, seed, how="change", parent=self.version)


class RewriteTask(_Revising):
    kind: Literal["rewrite"]
    program: Annotated[str, Field(max_length=1_000_000)]

    @property
    def title(self) -> str:
        return "Run the edited code"

    def run(self, context: TaskContext) -> None:
        """The code now says what is wanted, so it is not held to the request. A parameter that is declared as it was
        keeps its value."""
        base, program = self._base(context.setup.workspace), self.program.encode(errors="replace").decode()
        family = Family(program, skills=self._skills(context, base))
        declared = _declared(family).values()
        same = {each.name for each in base.parameters if each in declared}
        values = {name: value for name, value in base.values.items() if name in same}
        trial = self._attempt(context, family, base.seed, values)
        words = "Edited the code"
        self._keep(context, family, trial, how="code", words=words, parent=base.number, body=base.body, values=values)

    def _skills(self, context: TaskContext, base: DraftVersion) -> tuple[SkillCode, ...]:
        """The skills that the base's world was built with stay as they were. The others are the library's latest."""
        used: tuple[SkillCode, ...] = ()
        # The base may have no world.
        with suppress(InputError):
            used = origin_of(WorldDraft(context.setup.workspace, self.draft).world(self.version)).skills
        return unique_skills([*used, *context.setup.skills().code(), *(base.family.skills or ())])


class TuneTask(_Revising):
    kind: Literal["tune"]
    seed: Annotated[int, Field(ge=0, lt=2**53)]
    values: dict[str, ParameterValue] = Field(default_factory=dict)
    """Those that change."""

    @property
    def title(self) -> str:
        return "Turn the parameters"

    def run(self, context: TaskContext) -> None:
        base = self._base(context.setup.workspace)
        shown = self.values | ({} if self.seed == base.seed and self.values else {"seed": self.seed})
        words = ", ".join(f"{name} = {value}" for name, value in shown.items())
        family = without_overrides(base.family, self.values)
        values = base.values | self.values
        trial = self._attempt(context, family, self.seed, values)
        if trial.world and base.info and trial.world.hash == base.info.hash and self.seed == base.seed:
            context.notes.append(f"That setting has no effect here: the world is the same as in version {base.number}.")
        self._keep(
            context, family, trial, how="settings", words=words, parent=base.number, body=base.body, values=values
        )


class SaveTask(StudioTask):
    """The version's own world is the pack's first, and the others come from other seeds."""

    kind: Literal["save"]
    draft: Id
    version: NonNegativeInt
    name: str
    count: Annotated[int, Field(ge=1, le=100_000)]

    @property
    def title(self) -> str:
        return f"Save {self.count:,} world{'s' * (self.count > 1)} as {self.target}"

    @property
    def target(self) -> str:
        return f"packs/{self.name}"

    def check(self, workspace: StudioWorkspace) -> None:
        workspace.destination("packs", self.name)
        if not WorldDraft(workspace, self.draft).version(self.version).report.ok:
            raise InputError(f"Version {self.version} has not passed the checks. Mend it, or choose another.")

    def run(self, context: TaskContext) -> None:
        workspace = context.setup.workspace
        version = WorldDraft(workspace, self.draft).version(self.version)
        build(
            version.family,
            workspace.destination("packs", self.name),
            count=self.count,
            seed=version.seed,
            parameters=version.values,
            body=version.body,
            sampling=context.setup.sampling,
            workers=default_workers(self.count),
            progress=context.progress,
        )
