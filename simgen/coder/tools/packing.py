"""The tool that finishes the work."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from pydantic import Field

from simgen.coder.tools.tool import RunNumber, Seed, ToolArguments, ToolResult
from simgen.coder.tools.workbench import ToolContext
from simgen.errors import InputError
from simgen.files.output import OutputFolder
from simgen.files.staging import is_pending
from simgen.generation.building import build
from simgen.generation.harvest import Recipe
from simgen.packs.format import KIND
from simgen.packs.pack import Pack
from simgen.packs.verdicts import partial_summary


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
