"""The tasks of the Create screen. Each adds versions to a draft, and `SaveTask` saves one as a pack.

An edit can override a parameter: "make it night" appends `keep()` and `style(time="night")` to a program, whose `time`
parameter then has no effect. The functions at the end find such overrides, and undo them when the parameter is tuned.
"""

import ast
import itertools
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
from simgen.core.text import pluralize
from simgen.generation.builder import build
from simgen.generation.family import Family, RejectedError, Trial
from simgen.scene.parameters import Parameter
from simgen.scene.skill_index import unique_skills
from simgen.scene.syntax import parse_code
from simgen.world.origin import Expectation, ParameterValue, ProgramOrigin, SkillCode
from simgen.world.world import World

_Words = Annotated[str, Field(max_length=4000)]
_MAX_CHANGES_LISTED = 40
_OVERRIDABLE = ("time", "fog")


class _DraftTask(StudioTask):
    """A task that adds versions to a draft, which is a new one unless the page names it."""

    is_interactive: ClassVar[bool] = True
    draft: Id = Field(default_factory=new_id)

    @property
    def target(self) -> str:
        return f"draft {self.draft}"

    def _add_version(self, context: TaskContext, family: Family, trial: Trial, **fields: Any) -> None:
        """Store a trial as the draft's next version. `fields` are further fields of the `DraftVersion`."""
        if trial.world is not None and isinstance(trial.world.origin, ProgramOrigin):
            fields["values"] = trial.world.origin.parameters
        version = DraftVersion(
            family=family,
            seed=trial.seed,
            report=trial.report,
            parameters=_declared_parameters(family),
            notes=tuple(context.notes),
            **fields,
        )
        WorldDraft(context.workspace, self.draft).add(version, trial.world)
        context.notes.clear()

    def _run_repair_loop(
        self, context: TaskContext, scene_request: SceneRequest, config: CoderConfig, seed: int, **fields: Any
    ) -> None:
        """Run the loop with the whole budget, and store each round as a version as soon as it has been checked."""
        rounds = itertools.count(1)

        def add_attempt(attempt: Attempt) -> None:
            family = attempt.family
            trial = attempt.best
            # An edit's program has no expectation, so give it one that keeps `unmet` through tuning and saving.
            if family.expectation is None and trial.report.unmet:
                family = replace(family, expectation=Expectation(unmet=trial.report.unmet))
            changes: tuple[str, ...] = ()
            if scene_request.edited_world is not None and trial.world is not None:
                difference = compare(scene_request.edited_world, trial.world)
                changes = (str(difference), *difference.lines()[:_MAX_CHANGES_LISTED])
            words = scene_request.request
            self._add_version(
                context, family, trial, words=words, body=config.body, round=next(rounds), changes=changes, **fields
            )

        loop = RepairLoop(scene_request, config, config.new_tracker().for_request())
        loop.on_attempt = add_attempt
        loop.write(seed, context.progress)


def _declared_parameters(family: Family) -> tuple[Parameter, ...]:
    try:
        return tuple(family.parameters.values())
    except RejectedError:
        return ()


class DescribeTask(_DraftTask):
    """A task that begins a draft from words, a picture or both."""

    kind: Literal["describe"]
    request: _Words = ""
    picture: Id | None = None

    @property
    def title(self) -> str:
        return f"Build: {self.request or 'a picture'}"

    def check(self, workspace: StudioWorkspace) -> None:
        if self.picture is None:
            # This raises for an empty request.
            SceneRequest(self.request)
        elif not picture_file(workspace, self.picture).is_file():
            raise InputError("That picture is no longer in the workspace. Add it again.")

    def run(self, context: TaskContext) -> None:
        image = read_picture(picture_file(context.workspace, self.picture)) if self.picture else None
        scene_request = SceneRequest(self.request, image)
        config = context.config.coder_config(context.config.robot.body)
        self._run_repair_loop(context, scene_request, config, seed=0, how="request", picture=self.picture)


class AdoptTask(_DraftTask):
    """A task that begins a draft with a world of a pack."""

    kind: Literal["adopt"]
    place: WorldRef

    @property
    def title(self) -> str:
        return f"Open world {self.place.world} of {self.place.pack}"

    def run(self, context: TaskContext) -> None:
        world = self.place.load(context.workspace)
        origin = origin_of(world)
        family = Family(origin.program, "scene", origin.request, origin.coder, origin.expectation, origin.skills)
        trial = Trial(origin.seed, world.report, world)
        words = origin.request or f"World {self.place.world} of {self.place.pack}"
        self._add_version(context, family, trial, how="pack", words=words, body=world.body)


class _RevisionTask(_DraftTask):
    """A task that starts from an existing `version` of a draft, its parent."""

    draft: Id
    version: NonNegativeInt

    def check(self, workspace: StudioWorkspace) -> None:
        self._parent(workspace)

    def _parent(self, workspace: StudioWorkspace) -> DraftVersion:
        return WorldDraft(workspace, self.draft).version(self.version)

    def _parent_world(self, workspace: StudioWorkspace) -> World:
        return WorldDraft(workspace, self.draft).world(self.version)

    def _build(self, context: TaskContext, family: Family, seed: int, values: dict[str, ParameterValue]) -> Trial:
        """Build and check one world. The user wants to see a rejected world too, so it does not fail the job."""
        context.progress("Building and checking", 0, 1, "")
        body = self._parent(context.workspace).body
        return family.attempt(seed, values, body=body, sampling=context.config.sampling)


class ChangeTask(_RevisionTask):
    """A task that edits a version in words."""

    kind: Literal["change"]
    change: _Words

    @property
    def title(self) -> str:
        return f"Edit: {self.change}"

    def check(self, workspace: StudioWorkspace) -> None:
        super().check(workspace)
        require_change(self.change)

    def run(self, context: TaskContext) -> None:
        world = self._parent_world(context.workspace)
        require_rebuilt(world)
        config = edit_config(context.config.coder_config(world.body))
        scene_request = SceneRequest(self.change, edited_world=world)
        self._run_repair_loop(context, scene_request, config, origin_of(world).seed, how="change", parent=self.version)


class RewriteTask(_RevisionTask):
    """A task that runs the user's own edit of a version's code.

    The code now says what is wanted, so it is not checked against the request. A parameter whose declaration is
    unchanged keeps its value.
    """

    kind: Literal["rewrite"]
    program: Annotated[str, Field(max_length=1_000_000)]

    @property
    def title(self) -> str:
        return "Run the edited code"

    def run(self, context: TaskContext) -> None:
        parent = self._parent(context.workspace)
        family = Family(self.program.encode(errors="replace").decode(), skills=self._skills(context, parent))
        declared = _declared_parameters(family)
        unchanged = {parameter.name for parameter in parent.parameters if parameter in declared}
        values = {name: value for name, value in parent.values.items() if name in unchanged}
        trial = self._build(context, family, parent.seed, values)
        words = "Edited the code"
        self._add_version(
            context, family, trial, how="code", words=words, parent=parent.number, body=parent.body, values=values
        )

    def _skills(self, context: TaskContext, parent: DraftVersion) -> tuple[SkillCode, ...]:
        """The skills to build with: the versions that the parent's world used, and the library's latest of the rest."""
        used: tuple[SkillCode, ...] = ()
        # The parent may have no world.
        with suppress(InputError):
            used = origin_of(self._parent_world(context.workspace)).skills
        return unique_skills([*used, *context.config.skills().code(), *(parent.family.skills or ())])


class TuneTask(_RevisionTask):
    """A task that builds a version again with another `seed`, or with the parameters in `values` changed."""

    kind: Literal["tune"]
    seed: Annotated[int, Field(ge=0, lt=2**53)]
    values: dict[str, ParameterValue] = Field(default_factory=dict)

    @property
    def title(self) -> str:
        return "Turn the parameters"

    def run(self, context: TaskContext) -> None:
        parent = self._parent(context.workspace)
        changed = dict(self.values)
        if self.seed != parent.seed or not self.values:
            changed["seed"] = self.seed
        words = ", ".join(f"{name} = {value}" for name, value in changed.items())
        family = without_overrides(parent.family, self.values)
        values = parent.values | self.values
        trial = self._build(context, family, self.seed, values)
        if trial.world and parent.info and trial.world.hash == parent.info.hash and self.seed == parent.seed:
            note = f"That setting has no effect here: the world is the same as in version {parent.number}."
            context.notes.append(note)
        self._add_version(
            context, family, trial, how="settings", words=words, parent=parent.number, body=parent.body, values=values
        )


class SaveTask(StudioTask):
    """A task that saves a version as a pack. Its own world is the first, and the others come from other seeds."""

    kind: Literal["save"]
    draft: Id
    version: NonNegativeInt
    name: str
    count: Annotated[int, Field(ge=1, le=100_000)]

    @property
    def title(self) -> str:
        return f"Save {pluralize(self.count, 'world')} as {self.target}"

    @property
    def target(self) -> str:
        return f"packs/{self.name}"

    def check(self, workspace: StudioWorkspace) -> None:
        workspace.destination("packs", self.name)
        if not WorldDraft(workspace, self.draft).version(self.version).report.ok:
            raise InputError(f"Version {self.version} has not passed the checks. Mend it, or choose another.")

    def run(self, context: TaskContext) -> None:
        version = WorldDraft(context.workspace, self.draft).version(self.version)
        build(
            version.family,
            context.workspace.destination("packs", self.name),
            count=self.count,
            seed=version.seed,
            parameters=version.values,
            body=version.body,
            sampling=context.config.sampling,
            workers=default_workers(self.count),
            progress=context.progress,
        )


def overridden_values(program: str) -> dict[str, ParameterValue]:
    """The values that edits have fixed, by the name of the parameter that each replaces."""
    values: dict[str, ParameterValue] = {}
    for call in _style_edits(program):
        values |= _overrides(call)
    return values


def without_overrides(family: Family, names: Collection[str]) -> Family:
    """The family in which the parameters called `names` take effect again, unchecked against the request."""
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

    # Edit from the last call to the first, so that the remaining offsets stay valid.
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
