"""The tool that finishes the work."""

from dataclasses import replace
from pathlib import Path

from pydantic import Field

from simgen.coder.tools.tool import Arguments, Result, RunNumber, Seed
from simgen.coder.tools.workbench import Workbench
from simgen.errors import InputError
from simgen.generation.harvest import harvest
from simgen.jobs.pool import Pool
from simgen.packs.writer import write_previewed


class _Packing(Arguments):
    out: str = Field("packs/world", min_length=1, max_length=200, description="A folder inside the workspace.")
    count: int = Field(1, ge=1, le=10_000, description="How many valid worlds. Seeds that fail are skipped.")
    seed: Seed = None
    force: bool = Field(False, description="Replace a pack that is there.")
    run: RunNumber = None


def write_pack(bench: Workbench, given: _Packing) -> Result:
    """Finish by saving the worlds of a run's program as a pack. Only valid worlds go in."""
    run = bench.run(given.run)
    if bench.workspace is None:
        if bench.checks and not run.has_valid_world:
            raise InputError(f"Run {run.number} was rejected. Repair the program, and run it until it is valid.")
        bench.submitted = run
        return Result(f"Run {run.number} is submitted.")
    out = _inside(bench.workspace, given.out)
    recipe = run.recipe if given.seed is None else replace(run.recipe, seed=given.seed)
    try:
        with Pool(bench.workers(given.count)) as pool:
            pack = write_previewed(harvest(recipe, given.count, pool, bench.progress), out, given.force)
    except InputError as error:
        raise InputError(str(error).replace("--force", "force=true").replace("--out", "`out`")) from None
    distinct = len({info.hash for info in pack.info})
    lines = [
        f"Wrote {len(pack)} valid world{'s' * (len(pack) > 1)} of run {run.number} to {out}.",
        *[f"Only {distinct} differ. Use random, or leave out at=, to vary them."] * (distinct < len(pack)),
        f'To use it: gymnasium.make("simgen/PointNav-v0", pack={str(out)!r}), or `simgen train`.',
    ]
    return Result("\n".join(lines))


def _inside(workspace: Path, name: str) -> Path:
    """Links are followed first, so that none leads out."""
    path = (workspace / name).resolve() if name.isprintable() else workspace
    if workspace not in path.parents or any(part[0] in ".~" for part in path.relative_to(workspace).parts):
        raise InputError(
            f'`out` must be a folder inside the workspace {workspace}, and not hidden, such as "packs/flat".'
        )
    return path
