"""The tool that runs and checks a program.

The tool that finishes the work.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from simgen.coder.statement import StatedWorld
from simgen.coder.tools.context import ProgramRun, RunNumber, Seed, ToolArguments, ToolContext, ToolResult
from simgen.core.errors import InputError, printable
from simgen.core.files.output import OutputFolder, is_pending
from simgen.generation.builder import Recipe, build
from simgen.generation.family import Trial
from simgen.packs.format import KIND
from simgen.packs.pack import Pack, partial_summary
from simgen.world.findings import Finding
from simgen.world.origin import Expectation, ParameterValue, ProgramOrigin
from simgen.world.world import World

_FINDINGS_SHOWN, _KINDS_SHOWN = 8, 50


def _without_references(schema: dict[str, Any]) -> dict[str, Any]:
    """A statement's JSON Schema with the schema of each list's items in place, since some clients follow no $ref."""
    definitions = schema.pop("$defs")
    for field in schema["properties"].values():
        if reference := field.get("items", {}).get("$ref"):
            field["items"] = definitions[reference.rpartition("/")[2]]
    return schema


_Expectations = Annotated[StatedWorld, WithJsonSchema(_without_references(StatedWorld.model_json_schema()))]


class _Running(ToolArguments):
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


def run_program(context: ToolContext, given: _Running) -> ToolResult:
    """Run a scene program in the sandbox, and check its world. It tells what was built, and what to repair."""
    program = _edited(given.program or context.program, given.old, given.new)
    context.program, context.request = program, context.request if given.request is None else given.request
    seed = context.seed if given.seed is None else given.seed
    recipe = context.prepare(program, context.request)
    if given.expectations is not None and context.workspace is not None:
        context.state(given.expectations.expectation() or Expectation())
    if context.expectation is not None:
        recipe = replace(recipe, family=replace(recipe.family, expectation=context.expectation))
    recipe = replace(recipe, seed=seed, parameters={**recipe.parameters, **given.parameters})
    trials: list[Trial] = []
    while len(trials) < given.seeds and not (trials and trials[0].crashed):
        context.progress("Building worlds", len(trials), given.seeds, "")
        trials.append(recipe.attempt(len(trials)))
    trials.sort(key=lambda trial: _is_sound(trial, context.checks))
    return ToolResult(report_on(context.keep(recipe, tuple(trials)), context.checks))


def report_on(run: ProgramRun, checks: bool) -> str:
    """The outcome of a run, in full for its first trial."""
    first, *others = run.trials
    good, bad = ("valid", "rejected") if checks else ("built", "not built")
    lines = [f"Run {run.number}, seed {first.seed}: {good if _is_sound(first, checks) else bad}."]
    if checks or first.world is None:
        lines += quoted(first.report.findings, run.program)
    if first.world is not None:
        lines += _contents(first.world)
    if checks and first.world is not None:
        for status in ("passed", "partial", "not_run"):
            if names := [name for name, each in first.report.checks.items() if each == status]:
                lines.append(f"Checks {status.replace('_', ' ')}: {', '.join(names)}.")
        if first.report.checks["request"] == "partial":
            lines.append(f"Unmet: {'; '.join(first.report.unmet)}.")
        if run.recipe.family.request and first.report.checks["request"] == "not_run":
            lines.append("No stated expectations cover the request, so compare the world with it yourself.")
        lines += [f"Difficulty: {first.world.difficulty}."] if first.world.difficulty else []
    if others:
        sound = sum(_is_sound(trial, checks) for trial in run.trials)
        lines.append(f"Of {len(run.trials)} seeds, {sound} {good}. The others:")
    for trial in others:
        outcome = good if _is_sound(trial, checks) else str(trial.report.errors[0])
        if checks and trial.report.ok and trial.report.unmet:
            outcome += f", but partial. Unmet: {'; '.join(trial.report.unmet)}."
        lines.append(f"- Seed {trial.seed}: {outcome}")
    return "\n".join(lines)


def quoted(findings: Sequence[Finding], program: str) -> list[str]:
    """The first findings, errors before warnings, each with the text of its line, since models count lines badly."""
    source, lines = program.split("\n"), []
    for number, finding in enumerate(sorted(findings, key=lambda each: each.severity != "error")[:_FINDINGS_SHOWN], 1):
        lines.append(f"{number}. {finding}")
        if finding.line is not None and 0 < finding.line <= len(source):
            lines.append(f"   The line is: {printable(source[finding.line - 1].strip()[:200])}")
    return lines + [f"There are {len(findings) - _FINDINGS_SHOWN} more."] * (len(findings) > _FINDINGS_SHOWN)


def _is_sound(trial: Trial, checks: bool) -> bool:
    return trial.report.ok if checks else trial.world is not None


def _edited(program: str, old: str, new: str) -> str:
    if not program.strip():
        raise InputError("Give the program, such as program=\"ground(8, 6)\\nplace('table')\".")
    if old and (times := program.count(old)) != 1:
        raise InputError(
            f"`old` occurs {times} times in the latest program, and must occur once. "
            "Copy it exactly, with more of the text around it, or give the whole program."
        )
    edited = program.replace(old, new) if old else f"{program.rstrip()}\n{new}"
    return edited.encode(errors="replace").decode().rstrip() + "\n"


def _contents(world: World) -> list[str]:
    x0, y0, x1, y1 = world.bounds
    values = world.origin.parameters if isinstance(world.origin, ProgramOrigin) else {}
    listed = {
        "Rooms": _tally(room.kind for room in world.rooms),
        "Regions": _tally(region.kind for region in world.regions if region.kind != "marking"),
        "Objects": _tally(item.category for item in world.objects),
        "Parameters": _settings(values),
    }
    return [f"Ground: {x1 - x0:g} x {y1 - y0:g} m.", *(f"{name}: {text}." for name, text in listed.items() if text)]


def _tally(kinds: Iterable[str]) -> str:
    counts = Counter(kinds).most_common()
    more = [f"and {len(counts) - _KINDS_SHOWN} more kinds"] * (len(counts) > _KINDS_SHOWN)
    return ", ".join([*(f"{count} {kind}" for kind, count in counts[:_KINDS_SHOWN]), *more])


def _settings(values: Mapping[str, ParameterValue]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items())


class _Packing(ToolArguments):
    out: str = Field("packs/world", min_length=1, max_length=200, description="A folder inside the workspace.")
    count: int = Field(1, ge=1, le=10_000, description="How many valid worlds. Seeds that fail are skipped.")
    seed: Seed = None
    force: bool = Field(False, description="Replace a pack that is there. Other files in its folder are kept.")
    run: RunNumber = None


def write_pack(context: ToolContext, given: _Packing) -> ToolResult:
    """Finish by saving the worlds of a run's program as a pack. Only valid worlds go in."""
    run = context.run(given.run)
    if context.workspace is None:
        if context.checks and not run.has_valid_world:
            raise InputError(f"Run {run.number} was rejected. Repair the program, and run it until it is valid.")
        context.submitted = run
        return ToolResult(f"Run {run.number} is submitted.")
    out = _inside(context.workspace, given.out)
    try:
        pack = _build(context, run.recipe, out, given)
    except InputError as error:
        raise InputError(str(error).replace("--force", "force=true").replace("--out", "`out`")) from None
    distinct = len({info.hash for info in pack.info})
    lines = [
        f"Wrote {len(pack)} valid world{'s' * (len(pack) > 1)} of run {run.number} to {out}.",
        *[f"Only {distinct} differ. Use random, or leave out at=, to vary them."] * (distinct < len(pack)),
        *partial_summary(pack.info),
        f'To use it: gymnasium.make("simgen/PointNav-v0", pack={str(out)!r}), or `simgen train`.',
    ]
    return ToolResult("\n".join(lines))


def _build(context: ToolContext, recipe: Recipe, out: Path, given: _Packing) -> Pack:
    """Carry on from the worlds that an interrupted call left, if it had the same program and arguments."""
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


def _inside(workspace: Path, name: str) -> Path:
    """Links are followed first, so that none leads out."""
    path = (workspace / name).resolve() if name.isprintable() else workspace
    if workspace not in path.parents or any(part[0] in ".~" for part in path.relative_to(workspace).parts):
        raise InputError(
            f'`out` must be a folder inside the workspace {workspace}, and not hidden, such as "packs/flat".'
        )
    return path
