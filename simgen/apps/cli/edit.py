"""The command that changes the worlds of a pack."""

from pathlib import Path
from typing import Annotated, Any

import typer

import simgen
from simgen.apps.cli import options
from simgen.apps.cli.coder_options import with_coder_options
from simgen.apps.cli.display import print_json, progress_display, results
from simgen.apps.cli.generate import keep_rejected
from simgen.apps.cli.worlds import announce, pack_summary
from simgen.core.errors import printable

_LINES = 30
_WORLDS_IN_FULL = 10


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
    source, worlds = simgen.load_pack(pack), world or None
    workers = options.workers_for(workers, len(worlds or source))
    try:
        with progress_display() as progress:
            result = simgen.edit(
                source,
                change,
                out,
                worlds=worlds,
                workers=workers,
                force=force,
                resume=resume,
                progress=progress,
                **coding,
            )
    except simgen.RejectedError as error:
        keep_rejected(error.program, out)
        raise
    if as_json:
        print_json(_document(result, change))
    else:
        _show(result)
        announce(result.pack, out, as_json)
    raise typer.Exit(0 if result.ok else 1)


def _document(result: "simgen.Edit", change: str) -> dict[str, Any]:
    document: dict[str, Any] = {"ok": result.ok, "change": change, **pack_summary(result.pack)}
    for world in document["worlds"]:
        difference = result.differences.get(name := world["id"])
        world |= {"edited": difference is not None, "error": result.failures.get(name)}
        world |= {**(difference.as_dict() if difference else {}), "warnings": list(result.warnings.get(name, ()))}
    return document


def _show(result: "simgen.Edit") -> None:
    is_short = len(result.differences) > _WORLDS_IN_FULL
    for name in sorted({*result.differences, *result.failures}):
        if name in result.failures:
            results.print(f"{name}: not edited. {result.failures[name]}", style="red")
            continue
        results.print(f"{name}: {result.differences[name]}", style="bold")
        lines = [] if is_short else result.differences[name].lines()
        for line in lines[:_LINES]:
            results.print(f"  {printable(line)}")
        if len(lines) > _LINES:
            results.print(f"  and {len(lines) - _LINES} more, which --json lists")
        for warning in result.warnings.get(name, ()):
            results.print(f"  warning: {printable(warning)}", style="yellow")
