"""The commands that use a coder: `generate` and `edit`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.table import Table
from rich.text import Text

import simgen
from simgen.apps.cli import options
from simgen.apps.cli.coder_options import Image, with_coder_options
from simgen.apps.cli.display import messages, print_json, progress_display, results, with_flags
from simgen.apps.cli.worlds import announce, job_summary, pack_summary, show_spending
from simgen.coder.config import CoderConfig
from simgen.core.errors import InputError, SimgenError, printable
from simgen.core.text import limit_lines
from simgen.jobs.config import DEFAULT_CONCURRENCY, JobConfig

if TYPE_CHECKING:
    from simgen.jobs.estimate import JobEstimate

_WIDTH_OF_OTHER_COLUMNS = 52
_MAX_ID_WIDTH = 12
_MIN_REQUEST_WIDTH = 16
_MAX_LINES_OF_A_DIFFERENCE = 30
_MAX_WORLDS_IN_FULL = 10


@with_coder_options()
def generate(
    request: Annotated[
        str | None, typer.Argument(help='What to build, such as "a two-bedroom flat with a desk".')
    ] = None,
    *,
    out: options.Out,
    requests: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Many requests: one on each line, a table, YAML or JSON.")
    ] = None,
    image: Image = None,
    base: options.Base = None,
    count: options.Count = 1,
    seed: options.Seed = 0,
    programs: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="Programs that a model writes for a request.", show_default="5 for 1,000 worlds"
        ),
    ] = None,
    workers: options.Workers = None,
    ray: options.Ray = None,
    concurrency: Annotated[
        int, typer.Option(min=1, metavar="N", help="Requests that are worked on at once.")
    ] = DEFAULT_CONCURRENCY,
    episodes: options.Episodes = 20,
    robot: options.Robot = None,
    force: options.Force = False,
    resume: Annotated[bool, typer.Option("--resume", help="Make only what --out is still missing.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Estimate the calls and tokens, and do nothing.")] = False,
    as_json: options.Json = False,
    coding: dict[str, Any],
) -> None:
    """Turn a sentence, a picture or a list of requests into a pack of checked worlds."""
    from simgen.jobs.estimate import estimate_job
    from simgen.jobs.generation_job import GenerationJob

    if requests is not None and (request is not None or image is not None):
        raise InputError("--requests takes the place of a request and of --image. Put those in the file.")
    if requests is None and request is None and image is None and base is None:
        raise InputError('Give a request, such as "a two-bedroom flat", or --image, --base or --requests FILE.')
    coder = CoderConfig.from_options(options.body_for(robot, base), simgen.Sampling(episodes), base, **coding)
    config = JobConfig.from_arguments(locals(), coder)
    with progress_display() as progress:
        if requests is None:
            job = GenerationJob.for_request(request or "", image, config)
        else:
            job = GenerationJob.for_list(requests, config)
        if dry_run:
            _show_estimate(estimate_job(job), as_json)
            return
        batch = job.run(progress)
    if job.is_list:
        _show_batch(batch, out, as_json)
    else:
        _show_single_request(batch, out, as_json)


@with_coder_options()
def edit(
    pack: Annotated[Path, typer.Argument(help="A pack.")],
    change: Annotated[str, typer.Argument(help='What to change, such as "move the sofa against a wall".')],
    *,
    out: options.Out,
    world: Annotated[
        list[int] | None,
        typer.Option(
            min=0, metavar="N", help="Change only this world, from 0. Repeat it for more.", show_default="all"
        ),
    ] = None,
    workers: options.Workers = None,
    force: options.Force = False,
    resume: options.ResumeWorlds = False,
    as_json: options.Json = False,
    coding: dict[str, Any],
) -> None:
    """Change a pack's worlds as a sentence says, and leave the rest of each where it is."""
    try:
        with progress_display() as progress:
            result = simgen.edit(
                pack,
                change,
                out,
                worlds=world or None,
                workers=workers,
                force=force,
                resume=resume,
                progress=progress,
                **coding,
            )
    except simgen.RejectedError as error:
        _save_rejected_program(error.program, out)
        raise
    if as_json:
        print_json(_edit_document(result, change))
    else:
        _show_edit(result)
        announce(result.pack, out, as_json=False)
    raise typer.Exit(0 if result.ok else 1)


def _save_rejected_program(program: str, out: Path) -> None:
    """Save the best attempt beside the output, as NAME.rejected.py or else NAME.rejected-2.py and so on."""
    path = out.parent / f"{out.resolve().name}.rejected.py"
    number = 1
    while path.exists():
        number += 1
        path = out.parent / f"{out.resolve().name}.rejected-{number}.py"
    path.write_text(program, encoding="utf-8", errors="replace")
    messages.print(f"The best attempt is in {path}. You can mend it, and run `simgen build` on it.")


def _show_estimate(estimate: "JobEstimate", as_json: bool) -> None:
    if as_json:
        print_json(asdict(estimate) | {"warnings": [with_flags(warning) for warning in estimate.warnings]})
    else:
        results.print(with_flags(str(estimate)))


def _show_single_request(batch: "simgen.Batch", out: Path, as_json: bool) -> None:
    if isinstance(batch.error, simgen.RejectedError):
        _save_rejected_program(batch.error.program, out)
    if batch.error is not None:
        raise batch.error
    assert batch.pack is not None
    announce(batch.pack, out, as_json)
    _show_overlays(batch)


def _show_batch(batch: "simgen.Batch", out: Path, as_json: bool) -> None:
    """Show the outcome of each request, whatever has ended the job, and exit."""
    if as_json:
        print_json(_batch_document(batch))
    else:
        _show_outcomes(batch)
        if batch.pack is None:
            show_spending(batch.job)
        else:
            announce(batch.pack, out, as_json=False)
        _show_overlays(batch)
    if isinstance(batch.error, SimgenError | OSError):
        messages.print(f"Error: {batch.error}", style="red")
    elif batch.error is not None:
        raise batch.error
    raise typer.Exit(0 if batch.ok else 1)


def _batch_document(batch: "simgen.Batch") -> dict[str, Any]:
    document: dict[str, Any] = {"ok": batch.ok, "error": None}
    if batch.error is not None:
        document["error"] = with_flags(str(batch.error)) or "The job was interrupted."
    document |= {"pack": None, "worlds": []} if batch.pack is None else pack_summary(batch.pack)
    document |= job_summary(batch.job)
    for outcome, data in zip(batch.outcomes, document["outcomes"], strict=True):
        rejected = batch.rejected(outcome)
        data["rejected"] = None if rejected is None else str(rejected)
    return document


def _show_overlays(batch: "simgen.Batch") -> None:
    for outcome in batch.outcomes:
        path = batch.overlay(outcome)
        if path is not None:
            messages.print(f"Compare the rooms with your drawing: {path}")


def _show_outcomes(batch: "simgen.Batch") -> None:
    id_width = min(_MAX_ID_WIDTH, max(len("Id"), *(len(outcome.id) for outcome in batch.outcomes)))
    request_width = max(_MIN_REQUEST_WIDTH, results.width - id_width - _WIDTH_OF_OTHER_COLUMNS)
    table = Table(box=None, pad_edge=False)
    table.add_column("Id", no_wrap=True, max_width=id_width)
    table.add_column("Request", no_wrap=True, max_width=request_width)
    table.add_column("Outcome", no_wrap=True)
    for name in ("Worlds", "Rounds", "Tokens", "Seconds"):
        table.add_column(name, justify="right", no_wrap=True)
    partial_worlds = {info.id for info in batch.pack.info if info.unmet} if batch.pack else set()
    for outcome in batch.outcomes:
        is_partial = outcome.status == "done" and not partial_worlds.isdisjoint(outcome.worlds)
        table.add_row(
            Text(printable(outcome.id)),
            Text(printable(outcome.request or "(a picture)")),
            "partial" if is_partial else outcome.status,
            f"{len(outcome.worlds)}/{outcome.count}",
            str(outcome.rounds),
            f"{outcome.tokens:,}",
            f"{outcome.seconds:.1f}",
            style="red" if outcome.status == "failed" else None,
        )
    results.print(table)
    for outcome in batch.outcomes:
        if outcome.cause is not None:
            results.print(f"{outcome.id}: {with_flags(outcome.cause)}")
            if rejected := batch.rejected(outcome):
                results.print(f"  Its best attempt is in {rejected}")


def _edit_document(result: "simgen.Edit", change: str) -> dict[str, Any]:
    document = {"ok": result.ok, "change": change, **pack_summary(result.pack)}
    for world in document["worlds"]:
        difference = result.differences.get(world["id"])
        failure = result.failures.get(world["id"])
        world["edited"] = difference is not None
        world["error"] = None if failure is None else with_flags(failure)
        if difference:
            world |= difference.as_dict()
        world["warnings"] = list(result.warnings.get(world["id"], ()))
    return document


def _show_edit(result: "simgen.Edit") -> None:
    for world_id in sorted({*result.differences, *result.failures}):
        if world_id in result.failures:
            results.print(f"{world_id}: not edited. {with_flags(result.failures[world_id])}", style="red")
            continue
        difference = result.differences[world_id]
        results.print(f"{world_id}: {difference}", style="bold")
        if len(result.differences) <= _MAX_WORLDS_IN_FULL:
            lines = limit_lines(map(printable, difference.lines()), _MAX_LINES_OF_A_DIFFERENCE, prefix="  ")
            if len(lines) > _MAX_LINES_OF_A_DIFFERENCE:
                lines[-1] += ", which --json lists"
            for line in lines:
                results.print(line)
        for warning in result.warnings.get(world_id, ()):
            results.print(f"  warning: {printable(warning)}", style="yellow")
