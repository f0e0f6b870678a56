"""The commands that make and inspect worlds."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import simgen
from simgen.apps.cli import options
from simgen.apps.cli.display import messages, print_json, progress_display, results
from simgen.core.errors import InputError, printable

_STYLES = {"passed": "green", "partial": "yellow", "failed": "red", "not_run": "dim"}


def build(
    scene: Annotated[str, typer.Argument(help="A scene program, or a family such as flat, maze or city.")],
    out: options.Out,
    count: options.Count = 1,
    seed: options.Seed = 0,
    settings: options.Settings = None,
    workers: options.Workers = None,
    ray: options.Ray = None,
    episodes: options.Episodes = 20,
    robot: options.Robot = None,
    base: options.Base = None,
    force: options.Force = False,
    resume: options.ResumeWorlds = False,
    as_json: options.Json = False,
) -> None:
    """Turn a scene program into a pack of checked worlds."""
    with progress_display() as progress:
        pack = simgen.build(
            scene,
            out,
            count=count,
            seed=seed,
            parameters=options.parse_settings(settings),
            body=options.body_for(robot, base),
            base=base,
            sampling=simgen.Sampling(episodes),
            workers=options.workers_for(workers, count),
            ray=ray,
            force=force,
            resume=resume,
            progress=progress,
        )
    announce(pack, out, as_json)


def verify(
    target: Annotated[str, typer.Argument(help="A scene program or a pack.")],
    seed: options.Seed = 0,
    settings: options.Settings = None,
    as_json: options.Json = False,
) -> None:
    """Run the checks, and say what to repair."""
    with progress_display() as progress:
        outcome = simgen.check(target, seed=seed, parameters=options.parse_settings(settings), progress=progress)
    if as_json:
        print_json(outcome.as_dict())
    else:
        for name, status in outcome.checks.items():
            results.print(f"{name:<11} {status.replace('_', ' ')}", style=_STYLES[status])
        for world, measures in outcome.difficulty.items():
            results.print(f"{world}: {measures}", style="dim")
        for world, report in outcome.reports.items():
            if report.critique is not None:
                results.print(f"{world}: {report.critique}")
            for finding in report.findings:
                if finding.severity == "error" or finding.unmet is None:
                    results.print(f"{world}: {finding}")
            if report.checks.get("request") == "partial":
                results.print(printable(f"{world}: partial. Unmet: {'; '.join(report.unmet)}"), style="yellow")
    raise typer.Exit(0 if outcome.ok else 1)


def info(pack: Annotated[Path, typer.Argument(help="A pack.")], as_json: options.Json = False) -> None:
    """List a pack's worlds, what they hold and how hard they are."""
    opened = simgen.load_pack(pack)
    if as_json:
        print_json(pack_summary(opened))
        return
    results.print(
        f"{_worlds(opened)}, for a body of radius {opened.body.radius:g} m and height {opened.body.height:g} m"
    )
    if opened.missing:
        told = "Run the command that made it again with --resume."
        results.print(f"Incomplete: {opened.missing:,} more were asked for. {told}", style="yellow")
    if partial := sum(bool(world.unmet) for world in opened.info):
        results.print(f"Partial, as they lack part of their request: {partial:,} of {len(opened):,}", style="yellow")
    show_spending(_record(opened))
    for world in opened.info:
        results.print(f"\n{world.id}  hash {world.hash[:12]}, {world.episodes} episodes", style="bold")
        for label, counts in (("rooms", world.rooms), ("objects", world.objects)):
            if counts:
                results.print(f"  {label}: {', '.join(f'{count} {name}' for name, count in counts.items())}")
        if world.unmet:
            results.print(printable(f"  partial. Unmet: {'; '.join(world.unmet)}"), style="yellow")
        if world.difficulty is not None:
            results.print(f"  difficulty: {world.difficulty}")


def pack_summary(pack: "simgen.Pack") -> dict[str, object]:
    found: dict[str, object] = {"pack": str(pack.source), "body": asdict(pack.body)}
    found |= {"complete": not pack.missing, "missing": pack.missing, "worlds": [asdict(world) for world in pack.info]}
    if (job := _record(pack)) is not None:
        found |= {"outcomes": [asdict(each) for each in job.outcomes], "tokens": job.tokens}
        found["spending"] = [asdict(each) for each in job.spending]
    return found


def show_partial(pack: "simgen.Pack") -> None:
    from simgen.packs.pack import partial_summary

    for line in partial_summary(pack.info):
        results.print(line, style="yellow")


def show_spending(job: "simgen.JobRecord | None") -> None:
    for each in job.spending if job else ():
        calls = f"{each.calls:,} call{'s' * (each.calls != 1)}{' from the cache' * each.cached}"
        tokens = f"{each.input_tokens:,} tokens in and {each.output_tokens:,} out"
        results.print(printable(f"{each.purpose.capitalize()}, {each.model}: {calls}, {tokens}"))


def _record(pack: "simgen.Pack") -> "simgen.JobRecord | None":
    """The worlds do not need it, so damage to it stops nothing."""
    try:
        return pack.job
    except InputError as error:
        messages.print(str(error), style="yellow")
        return None


def _worlds(pack: "simgen.Pack") -> str:
    return f"{len(pack)} world{'s' * (len(pack) > 1)}"


def announce(pack: "simgen.Pack", out: Path, as_json: bool) -> None:
    if as_json:
        print_json(pack_summary(pack))
    else:
        results.print(f"Wrote {_worlds(pack)} to {out}. See {out / pack.preview(0).relative_to(pack.path)}")
        if len(pack) > 1:
            results.print(f"All of them are in {out / 'index.html'}")
        show_partial(pack)
        show_spending(_record(pack))
