"""The commands in which a teacher chooses what a navigator trains on."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

import simgen
from simgen.cli import options
from simgen.cli.coding import with_coder_options
from simgen.cli.display import messages, print_json, progress_display, results
from simgen.cli.learning import announce
from simgen.jobs.pool import available_cores

_TEACHERS = "frontier, random, fixed, ladder, plr, accel, sfl, or module:Class."
_SHARED = "A folder in which runs share their worlds."


@with_coder_options()
def coevolve(
    curriculum: Annotated[str, typer.Argument(help="A file, or indoor, urban, objectnav, ladder or reference.")],
    out: options.Out,
    coding: dict[str, Any],
    teacher: Annotated[str | None, options.choice("NAME", _TEACHERS, "frontier")] = None,
    learner: Annotated[str | None, options.choice("PRESET", options.LEARNERS, "the curriculum's")] = None,
    learner_model: options.LearnerModel = None,
    steps: options.Steps = None,
    seed: options.ResumedSeed = None,
    workers: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Processes: one trains, the rest build.", show_default="one a core"),
    ] = None,
    pool: Annotated[Path | None, typer.Option(metavar="FOLDER", help=_SHARED)] = None,
    resume: options.Resume = False,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Train a navigator, and ask for harder worlds as it improves."""
    with _resumable(out / "run.json"), progress_display() as progress:
        run = simgen.coevolve(
            curriculum,
            out,
            teacher=teacher,
            steps=steps,
            seed=seed,
            learner=learner,
            learner_model=learner_model,
            workers=options.workers_for(workers),
            pool=pool,
            resume=resume,
            force=force,
            progress=progress,
            **coding,
        )
    announce(run, out, as_json)


@with_coder_options()
def experiment(
    file: Annotated[str, typer.Argument(help="An experiment's file, or quick, teachers, levels or transfer.")],
    out: options.Out,
    coding: dict[str, Any],
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Runs that train at once.", show_default="one a core")
    ] = None,
    ray: options.Ray = None,
    pool: Annotated[Path | None, options.choice("FOLDER", _SHARED, "in --out")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Keep what is finished in --out, and run the rest.")] = False,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Train several arms with several seeds, test them on held-out worlds, and write a report."""
    with _resumable(out / "experiment.json"), progress_display() as progress:
        at_once = workers or available_cores()
        found = simgen.run_experiment(
            file, out, workers=at_once, ray=ray, pool=pool, resume=resume, force=force, progress=progress, **coding
        )
    if as_json:
        print_json({"report": str(found.path / "report.html"), **found.as_dict()})
        return
    from simgen.experiments.wording import caution, percent, points

    width, ours = max(map(len, found.arms)) + 2, str(found.compare)
    results.print(f"\n{'':<{width}}{'Success, %':<24}Lead of {ours}, points", style="bold")
    for arm in found.arms:
        lead = "" if arm == ours else points(found.difference(ours, arm))
        results.print(f"{arm:<{width}}{percent(found.success(arm)):<24}{lead}".rstrip())
    results.print(f"\nInterquartile means over the seeds, with 95% intervals. The report is {out / 'report.html'}")
    if warning := caution(len(found.by_seed(ours))):
        results.print(warning, style="yellow")


@contextmanager
def _resumable(head: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        if head.is_file():
            messages.print(f"Stopped. To go on with {shlex.quote(str(head.parent))}, repeat the command with --resume.")
        raise
