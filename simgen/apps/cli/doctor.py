"""The command that reports on the installation."""

from dataclasses import asdict
from typing import Annotated

import typer

from simgen.apps.cli import options
from simgen.apps.cli.display import print_json, results
from simgen.core.errors import InputError

_STYLES = {"ok": "green", "absent": "yellow", "fault": "red"}


def doctor(
    model: Annotated[str | None, typer.Option(metavar="M", help="A model to check, as PROVIDER:NAME.")] = None,
    ask: Annotated[bool, typer.Option("--ask", help="Send that model one short question.")] = False,
    as_json: options.Json = False,
) -> None:
    """Report the extras, Blender, cores, the kernel cache and a model, each with its remedy."""
    from simgen.apps.doctor import examine

    if ask and model is None:
        raise InputError("--ask calls a model. Name it with --model.")
    found = []
    for each in examine(model, ask):
        found.append(each)
        if not as_json:
            results.print(f"{each.status:<7}", style=_STYLES[each.status], end="")
            results.print(f"{each.subject:<13} {each.found}")
            if each.remedy:
                results.print(f"{'':<21}{each.remedy}", style="dim")
    ok = all(each.status != "fault" for each in found)
    if as_json:
        print_json({"ok": ok, "checks": [asdict(each) for each in found]})
    raise typer.Exit(0 if ok else 1)
