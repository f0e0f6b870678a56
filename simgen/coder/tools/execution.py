"""The tools that build worlds: `run_program` checks a program, and `write_pack` finishes the work."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from simgen.coder.feedback import blamed_line
from simgen.coder.statement import StatedWorld
from simgen.coder.tools.context import ProgramRun, RunNumber, Seed, ToolArguments, ToolContext, ToolResult
from simgen.core.errors import InputError, printable
from simgen.core.files.output import OutputFolder, is_pending
from simgen.generation.builder import Recipe, build
from simgen.generation.family import Trial
from simgen.packs.format import KIND
from simgen.packs.pack import Pack, partial_summary
from simgen.world.findings import Finding, Report
from simgen.world.origin import Expectation, ParameterValue, ProgramOrigin
from simgen.world.world import World

_FINDINGS_SHOWN = 8
_KINDS_SHOWN = 50


def _inline_references(schema: dict[str, Any]) -> dict[str, Any]:
    """A statement's JSON Schema with the schema of each list's items in place, since some clients follow no $ref."""
    definitions = schema.pop("$defs")
    for entry in schema["properties"].values():
        if target := entry.get("items", {}).get("$ref"):
            entry["items"] = definitions[target.rpartition("/")[2]]
    return schema


_Expectations = Annotated[StatedWorld, WithJsonSchema(_inline_references(StatedWorld.model_json_schema()))]


class _RunProgramArguments(ToolArguments):
    program: str = Field("", description="The whole scene program. By default the latest.")
    old: str = Field("", description="Text that occurs once in the latest program, to be replaced by `new`.")
    new: str = Field("", description="With no `old`, it is added at the end.")
    request: str | None = Field(
        None,
        max_length=4000,
        description='The user\'s words, which the pack records. They hold for later runs, until you give others or "".',
    )
    expectations: _Expectations | None = Field(
        None,
        description="What the request asks of the world, which is checked against this. State it once for a request.",
    )
    seed: int | None = Field(None, ge=0, lt=1 << 64)
    seeds: int = Field(1, ge=1, le=16, description="How many seeds to try.")
    parameters: dict[str, ParameterValue] = Field({}, description="Values for the program's param() calls.")


def run_program(context: ToolContext, given: _RunProgramArguments) -> ToolResult:
    """Run a scene program in the sandbox, and check its world. It tells what was built, and what to repair."""
    context.program = _apply_edit(given.program or context.program, given.old, given.new)
    if given.request is not None:
        context.request = given.request
    recipe = context.make_recipe(context.program, context.request)
    if given.expectations is not None and context.is_external:
        context.set_expectation(given.expectations.expectation() or Expectation())
    if context.expectation is not None:
        recipe = replace(recipe, family=replace(recipe.family, expectation=context.expectation))
    seed = context.seed if given.seed is None else given.seed
    recipe = replace(recipe, seed=seed, parameters={**recipe.parameters, **given.parameters})

    trials = []
    for candidate in range(given.seeds):
        context.progress("Building worlds", candidate, given.seeds, "")
        trials.append(recipe.attempt(candidate))
        if trials[0].crashed:
            break
    # A failure comes first, so that it is the one reported in full.
    trials.sort(key=lambda trial: _succeeded(trial, context.checks))
    run = context.add_run(recipe, tuple(trials))
    return ToolResult(_run_report(run, context.checks))


def _apply_edit(program: str, old: str, new: str) -> str:
    if not program.strip():
        raise InputError("Give the program, such as program=\"ground(8, 6)\\nplace('table')\".")
    if old and program.count(old) != 1:
        raise InputError(
            f"`old` occurs {program.count(old)} times in the latest program, and must occur once. "
            "Copy it exactly, with more of the text around it, or give the whole program."
        )
    edited = program.replace(old, new) if old else f"{program.rstrip()}\n{new}"
    return edited.encode(errors="replace").decode().rstrip() + "\n"


def _succeeded(trial: Trial, checks: bool) -> bool:
    return trial.report.ok if checks else trial.world is not None


def _run_report(run: ProgramRun, checks: bool) -> str:
    """The outcome of a run: in full for its first trial, and a line for each of the others."""
    first, *others = run.trials
    success, failure = ("valid", "rejected") if checks else ("built", "not built")
    lines = [f"Run {run.number}, seed {first.seed}: {success if _succeeded(first, checks) else failure}."]
    if checks or first.world is None:
        lines += numbered_findings(first.report.findings, run.program)
    if first.world is not None:
        lines += _describe_contents(first.world)
        if checks:
            lines += _describe_checks(first.report, has_request=bool(run.recipe.family.request))
            if first.world.difficulty:
                lines.append(f"Difficulty: {first.world.difficulty}.")
    if others:
        successes = sum(_succeeded(trial, checks) for trial in run.trials)
        lines.append(f"Of {len(run.trials)} seeds, {successes} {success}. The others:")
    for trial in others:
        outcome = success if _succeeded(trial, checks) else str(trial.report.errors[0])
        if checks and trial.report.ok and trial.report.unmet:
            outcome += f", but partial. Unmet: {'; '.join(trial.report.unmet)}."
        lines.append(f"- Seed {trial.seed}: {outcome}")
    return "\n".join(lines)


def numbered_findings(findings: Sequence[Finding], program: str) -> list[str]:
    """The first findings, errors before warnings, each with the text of its line, since models count lines badly."""
    errors_first = sorted(findings, key=lambda each: each.severity != "error")
    lines = []
    for number, finding in enumerate(errors_first[:_FINDINGS_SHOWN], 1):
        lines.append(f"{number}. {finding}")
        if (source := blamed_line(finding, program)) is not None:
            lines.append(f"   The line is: {printable(source)}")
    if len(findings) > _FINDINGS_SHOWN:
        lines.append(f"There are {len(findings) - _FINDINGS_SHOWN} more.")
    return lines


def _describe_checks(report: Report, has_request: bool) -> list[str]:
    lines = []
    for status in ("passed", "partial", "not_run"):
        if names := [name for name, each in report.checks.items() if each == status]:
            lines.append(f"Checks {status.replace('_', ' ')}: {', '.join(names)}.")
    if report.checks["request"] == "partial":
        lines.append(f"Unmet: {'; '.join(report.unmet)}.")
    if has_request and report.checks["request"] == "not_run":
        lines.append("No stated expectations cover the request, so compare the world with it yourself.")
    return lines


def _describe_contents(world: World) -> list[str]:
    x0, y0, x1, y1 = world.bounds
    parameters = world.origin.parameters if isinstance(world.origin, ProgramOrigin) else {}
    listed = {
        "Rooms": _list_counts(room.kind for room in world.rooms),
        "Regions": _list_counts(region.kind for region in world.regions if region.kind != "marking"),
        "Objects": _list_counts(item.category for item in world.objects),
        "Parameters": ", ".join(f"{name}={value}" for name, value in parameters.items()),
    }
    return [f"Ground: {x1 - x0:g} x {y1 - y0:g} m.", *(f"{name}: {text}." for name, text in listed.items() if text)]


def _list_counts(kinds: Iterable[str]) -> str:
    counts = Counter(kinds).most_common()
    parts = [f"{count} {kind}" for kind, count in counts[:_KINDS_SHOWN]]
    if len(counts) > _KINDS_SHOWN:
        parts.append(f"and {len(counts) - _KINDS_SHOWN} more kinds")
    return ", ".join(parts)


class _WritePackArguments(ToolArguments):
    out: str = Field("packs/world", min_length=1, max_length=200, description="A folder inside the workspace.")
    count: int = Field(1, ge=1, le=10_000, description="How many valid worlds. Seeds that fail are skipped.")
    seed: Seed = None
    force: bool = Field(False, description="Replace a pack that is there. Other files in its folder are kept.")
    run: RunNumber = None


def write_pack(context: ToolContext, given: _WritePackArguments) -> ToolResult:
    """Finish by saving the worlds of a run's program as a pack. Only valid worlds go in."""
    run = context.run(given.run)
    if context.workspace is None:
        if context.checks and not run.has_valid_world:
            raise InputError(f"Run {run.number} was rejected. Repair the program, and run it until it is valid.")
        context.submitted = run
        return ToolResult(f"Run {run.number} is submitted.")
    out = _path_inside(context.workspace, given.out)
    try:
        pack = _build_pack(context, run.recipe, out, given)
    except InputError as error:
        # The agent writes its arguments in JSON.
        message = str(error).replace("`force=True`", "force=true").replace("`out=`", "`out`")
        raise InputError(message) from None
    worlds = f"{len(pack)} valid worlds" if len(pack) > 1 else f"{len(pack)} valid world"
    lines = [f"Wrote {worlds} of run {run.number} to {out}."]
    distinct = len({info.hash for info in pack.info})
    if distinct < len(pack):
        lines.append(f"Only {distinct} differ. Use random, or leave out at=, to vary them.")
    lines += partial_summary(pack.info)
    lines.append(f'To use it: gymnasium.make("simgen/PointNav-v0", pack={str(out)!r}), or `simgen train`.')
    return ToolResult("\n".join(lines))


def _build_pack(context: ToolContext, recipe: Recipe, out: Path, given: _WritePackArguments) -> Pack:
    """Build the pack. It carries on from an interrupted call, if that had the same program and arguments."""
    build_pack = partial(
        build,
        recipe.family,
        out,
        count=given.count,
        seed=recipe.seed if given.seed is None else given.seed,
        parameters=recipe.parameters,
        body=recipe.body,
        sampling=recipe.sampling,
        workers=context.workers(given.count),
        progress=context.progress,
    )
    if is_pending(OutputFolder(out, KIND)):
        with suppress(InputError):
            return build_pack(resume=True)
    return build_pack(force=given.force)


def _path_inside(workspace: Path, name: str) -> Path:
    """The folder of that name in the workspace. Symbolic links are resolved first, so that none escapes it."""
    path = (workspace / name).resolve() if name.isprintable() else workspace
    if workspace not in path.parents or any(part[0] in ".~" for part in path.relative_to(workspace).parts):
        raise InputError(
            f'`out` must be a folder inside the workspace {workspace}, and not hidden, such as "packs/flat".'
        )
    return path
