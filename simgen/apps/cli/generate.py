"""The command that turns requests into a pack."""

from dataclasses import asdict
from itertools import count as count_up
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.table import Table
from rich.text import Text

import simgen
from simgen.apps.cli import options
from simgen.apps.cli.coder_options import Image, with_coder_options
from simgen.apps.cli.display import messages, print_json, progress_display, results
from simgen.apps.cli.worlds import announce, pack_summary, show_spending
from simgen.core.errors import InputError, SimgenError, printable

_OTHER_COLUMNS = 52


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
    concurrency: Annotated[int, typer.Option(min=1, metavar="N", help="Requests that are worked on at once.")] = 4,
    episodes: options.Episodes = 20,
    robot: options.Robot = None,
    force: options.Force = False,
    resume: Annotated[bool, typer.Option("--resume", help="Make only what --out is still missing.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Estimate the calls and tokens, and do nothing.")] = False,
    as_json: options.Json = False,
    coding: dict[str, Any],
) -> None:
    """Turn a sentence, a picture or a list of requests into a pack of checked worlds."""
    from simgen.coder.config import CoderConfig
    from simgen.coder.request import FURNISH_REQUEST
    from simgen.core.parallel.cluster import make_pool
    from simgen.jobs.estimate import estimate_job
    from simgen.jobs.generation_job import GenerationJob, pack_output
    from simgen.jobs.requests import JobRequest, read_requests

    if requests is not None and (request is not None or image is not None):
        raise InputError("--requests takes the place of a request and of --image. Put those in the file.")
    if requests is None and base is not None:
        request = request or FURNISH_REQUEST
    if requests is None and request is None and image is None:
        raise InputError('Give a request, such as "a two-bedroom flat", or --image, --base or --requests FILE.')
    terms = CoderConfig.from_options(options.body_for(robot, base), simgen.Sampling(episodes), base, **coding)
    tracker = terms.new_tracker()
    with progress_display() as progress:
        if requests is None:
            orders = [JobRequest("1", request or "", count, seed, image)]
        else:
            orders = read_requests(requests, count, seed)
        output = pack_output(out, orders, force=force, resume=resume)
        job = GenerationJob(orders, output, terms, tracker, seed=seed, programs=programs, is_list=requests is not None)
        # A request's first world is built while its program is tried, and not by a worker.
        pooled = sum(order.count for order in orders if order.count > 1)
        pool = make_pool(options.workers_for(workers, pooled), ray)
        result = estimate_job(job) if dry_run else job.run(pool, concurrency, progress)
    if not isinstance(result, simgen.Batch):
        print_json(asdict(result)) if as_json else results.print(str(result))
    elif requests is not None:
        _report(result, out, as_json)
    elif result.error is not None:
        if isinstance(result.error, simgen.RejectedError):
            keep_rejected(result.error.program, out)
        raise result.error
    elif result.pack is not None:
        announce(result.pack, out, as_json)
        _show_overlays(result)


def keep_rejected(program: str, out: Path) -> None:
    names = (f"{out.resolve().name}.rejected{f'-{n}' if n > 1 else ''}.py" for n in count_up(1))
    kept = next(path for name in names if not (path := out.parent / name).exists())
    kept.write_text(program, encoding="utf-8", errors="replace")
    messages.print(f"The best attempt is in {kept}. You can mend it, and run `simgen build` on it.")


def _report(batch: "simgen.Batch", out: Path, as_json: bool) -> None:
    """The outcomes are shown whatever has ended the job."""
    error = batch.error
    if as_json:
        listed = {"pack": None, "worlds": []} if batch.pack is None else pack_summary(batch.pack)
        outcomes = [asdict(each) | {"rejected": (p := batch.rejected(each)) and str(p)} for each in batch.outcomes]
        spending = [asdict(each) for each in batch.job.spending]
        ending = {"ok": batch.ok, "error": None if error is None else str(error) or "The job was interrupted."}
        print_json(ending | listed | {"outcomes": outcomes, "tokens": batch.job.tokens, "spending": spending})
    else:
        _show_outcomes(batch)
        if batch.pack is None:
            show_spending(batch.job)
        else:
            announce(batch.pack, out, as_json)
        _show_overlays(batch)
    if isinstance(error, SimgenError | OSError):
        messages.print(f"Error: {error}", style="red")
    elif error is not None:
        raise error
    raise typer.Exit(0 if batch.ok else 1)


def _show_overlays(batch: "simgen.Batch") -> None:
    for outcome in batch.outcomes:
        if (path := batch.overlay(outcome)) is not None:
            messages.print(f"Compare the rooms with your drawing: {path}")


def _show_outcomes(batch: "simgen.Batch") -> None:
    table = Table(box=None, pad_edge=False)
    ids = min(12, max(2, *(len(each.id) for each in batch.outcomes)))
    for name, width in (("Id", ids), ("Request", max(16, results.width - ids - _OTHER_COLUMNS)), ("Outcome", None)):
        table.add_column(name, no_wrap=True, max_width=width)
    for name in ("Worlds", "Rounds", "Tokens", "Seconds"):
        table.add_column(name, justify="right", no_wrap=True)
    partial_worlds = {info.id for info in batch.pack.info if info.unmet} if batch.pack else set()
    for each in batch.outcomes:
        status = "partial" if each.status == "done" and partial_worlds.intersection(each.worlds) else each.status
        figures = f"{len(each.worlds)}/{each.count}", str(each.rounds), f"{each.tokens:,}", f"{each.seconds:.1f}"
        words = (Text(printable(text)) for text in (each.id, each.request or "(a picture)", status))
        table.add_row(*words, *figures, style="red" if each.status == "failed" else None)
    results.print(table)
    for each in batch.outcomes:
        if each.cause is not None:
            kept = batch.rejected(each)
            results.print(f"{each.id}: {each.cause}" + (f"\n  Its best attempt is in {kept}" if kept else ""))
