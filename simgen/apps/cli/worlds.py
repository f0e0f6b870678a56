"""The commands that build, check and list worlds, and the output that every command which writes a pack shares."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

import simgen
from simgen.apps.cli import options
from simgen.apps.cli.display import messages, print_json, progress_display, results, with_flags
from simgen.core.errors import InputError, printable
from simgen.core.text import pluralize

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
        verification = simgen.check(target, seed=seed, parameters=options.parse_settings(settings), progress=progress)
    if as_json:
        document = verification.as_dict()
        for finding in document["findings"]:
            finding["message"] = with_flags(finding["message"])
        print_json(document)
    else:
        _show_verification(verification)
    raise typer.Exit(0 if verification.ok else 1)


def info(pack: Annotated[Path, typer.Argument(help="A pack.")], as_json: options.Json = False) -> None:
    """List a pack's worlds, what they hold and how hard they are."""
    opened = simgen.load_pack(pack)
    if as_json:
        print_json(pack_summary(opened))
    else:
        _show_pack(opened)


def announce(pack: "simgen.Pack", out: Path, as_json: bool) -> None:
    """Say that a pack was written, what its worlds lack of their requests, and what it cost."""
    from simgen.packs.pack import partial_summary

    if as_json:
        print_json(pack_summary(pack))
        return
    preview = out / pack.preview(0).relative_to(pack.path)
    results.print(f"Wrote {pluralize(len(pack), 'world')} to {out}. See {preview}")
    if len(pack) > 1:
        results.print(f"All of them are in {out / 'index.html'}")
    for line in partial_summary(pack.info):
        results.print(line, style="yellow")
    show_spending(_job_record(pack))


def pack_summary(pack: "simgen.Pack") -> dict[str, Any]:
    """Return what --json prints for a pack."""
    summary = {
        "pack": str(pack.source),
        "body": asdict(pack.body),
        "complete": not pack.missing,
        "missing": pack.missing,
        "worlds": [asdict(world) for world in pack.info],
    }
    job = _job_record(pack)
    return summary if job is None else summary | job_summary(job)


def job_summary(job: "simgen.JobRecord") -> dict[str, Any]:
    outcomes = [asdict(outcome) for outcome in job.outcomes]
    for outcome in outcomes:
        if outcome["cause"] is not None:
            outcome["cause"] = with_flags(outcome["cause"])
    return {"outcomes": outcomes, "tokens": job.tokens, "spending": [asdict(each) for each in job.spending]}


def show_spending(job: "simgen.JobRecord | None") -> None:
    if job is None:
        return
    for spending in job.spending:
        calls = pluralize(spending.calls, "call")
        if spending.cached:
            calls += " from the cache"
        tokens = f"{spending.input_tokens:,} tokens in and {spending.output_tokens:,} out"
        results.print(printable(f"{spending.purpose.capitalize()}, {spending.model}: {calls}, {tokens}"))


def _job_record(pack: "simgen.Pack") -> "simgen.JobRecord | None":
    """Return a pack's job record. The worlds do not need it, so damage to it is only a warning."""
    try:
        return pack.job
    except InputError as error:
        messages.print(str(error), style="yellow")
        return None


def _show_verification(verification: "simgen.Verification") -> None:
    for name, status in verification.checks.items():
        results.print(f"{name:<11} {status.replace('_', ' ')}", style=_STYLES[status])
    for world, difficulty in verification.difficulty.items():
        results.print(f"{world}: {difficulty}", style="dim")
    for world, report in verification.reports.items():
        if report.critique is not None:
            results.print(f"{world}: {report.critique}")
        for finding in report.findings:
            if finding.severity == "error" or finding.unmet is None:
                results.print(with_flags(f"{world}: {finding}"))
        if report.checks.get("request") == "partial":
            results.print(printable(f"{world}: partial. Unmet: {'; '.join(report.unmet)}"), style="yellow")


def _show_pack(pack: "simgen.Pack") -> None:
    body = f"a body of radius {pack.body.radius:g} m and height {pack.body.height:g} m"
    results.print(f"{pluralize(len(pack), 'world')}, for {body}")
    if pack.missing:
        remedy = "Run the command that made it again with --resume."
        results.print(f"Incomplete: {pack.missing:,} more were asked for. {remedy}", style="yellow")
    if partial := sum(bool(world.unmet) for world in pack.info):
        results.print(f"Partial, as they lack part of their request: {partial:,} of {len(pack):,}", style="yellow")
    show_spending(_job_record(pack))
    for world in pack.info:
        results.print(f"\n{world.id}  hash {world.hash[:12]}, {world.episodes} episodes", style="bold")
        for label, counts in (("rooms", world.rooms), ("objects", world.objects)):
            if counts:
                results.print(f"  {label}: {', '.join(f'{count} {name}' for name, count in counts.items())}")
        if world.unmet:
            results.print(printable(f"  partial. Unmet: {'; '.join(world.unmet)}"), style="yellow")
        if world.difficulty is not None:
            results.print(f"  difficulty: {world.difficulty}")
