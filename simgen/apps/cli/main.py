"""The `simgen` command: its subcommands, and how errors become messages and exit codes.

A command parses its flags, calls the library and prints the result. It imports the library only when it runs, so that
`--help` stays quick.
"""

import os
import signal
import stat
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from types import FrameType
from typing import Annotated, Any

import typer

import simgen
from simgen.apps.cli import (
    assets,
    benchmark,
    blender,
    exchange,
    generate,
    options,
    packs,
    pictures,
    servers,
    skills,
    training,
    worlds,
)
from simgen.apps.cli.display import messages, print_json, register_flags, results, with_flags
from simgen.core.errors import InputError, SimgenError
from simgen.version import __version__

_DIAGNOSIS_STYLES = {"ok": "green", "absent": "yellow", "fault": "red"}

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(training.demo)
app.command()(servers.studio)
app.command()(generate.generate)
app.command()(worlds.build)
app.command()(generate.edit)
app.command()(worlds.verify)
app.command()(worlds.info)
app.command("import")(exchange.import_maps)
app.command()(exchange.export)
app.command()(training.train)
app.command("eval")(training.evaluate)
app.command()(training.coevolve)
app.command()(training.experiment)
app.command()(servers.mcp)
app.add_typer(pictures.app)
app.add_typer(packs.app, name="pack")
app.add_typer(assets.app, name="assets")
app.add_typer(benchmark.app, name="benchmark")
app.add_typer(skills.app, name="skills")
app.add_typer(blender.app, name="blender")


@app.command()
def doctor(
    model: Annotated[str | None, typer.Option(metavar="M", help="A model to check, as PROVIDER:NAME.")] = None,
    ask: Annotated[bool, typer.Option("--ask", help="Send that model one short question.")] = False,
    as_json: options.Json = False,
) -> None:
    """Report the extras, Blender, cores, the kernel cache and a model, each with its remedy."""
    from simgen.apps.doctor import diagnose

    if ask and model is None:
        raise InputError("--ask calls a model. Name it with --model.")
    diagnoses = []
    for diagnosis in diagnose(model, ask):
        if diagnosis.remedy:
            diagnosis = replace(diagnosis, remedy=with_flags(diagnosis.remedy))
        diagnoses.append(diagnosis)
        if not as_json:
            results.print(f"{diagnosis.status:<7}", style=_DIAGNOSIS_STYLES[diagnosis.status], end="")
            results.print(f"{diagnosis.subject:<13} {diagnosis.found}")
            if diagnosis.remedy:
                results.print(f"{'':<21}{diagnosis.remedy}", style="dim")
    ok = all(diagnosis.status != "fault" for diagnosis in diagnoses)
    if as_json:
        print_json({"ok": ok, "checks": [asdict(diagnosis) for diagnosis in diagnoses]})
    raise typer.Exit(0 if ok else 1)


def _show_version(asked: bool) -> None:
    if asked:
        results.print(f"simgen {__version__}")
        raise typer.Exit


@app.callback()
def _simgen(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """From a sentence to checked worlds, a trained navigator and a harder curriculum."""


def _hide_types_of_switches(command: Any) -> None:
    """Keep Typer's help from showing `--force <bool>`, as if it took a value."""
    for parameter in command.get_params(typer.Context(command)):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for subcommand in getattr(command, "commands", {}).values():
        _hide_types_of_switches(subcommand)


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit code: 1 for a rejection or a failure, 2 for bad input."""
    command = typer.main.get_command(app)
    _hide_types_of_switches(command)
    register_flags(command)
    try:
        command(list(arguments), prog_name="simgen")
    except SystemExit as ending:
        if ending.code == 2 and "--json" in arguments:
            print_json({"ok": False, "error": "The command line is not valid. Standard error says why."})
        return int(ending.code or 0)
    except (SimgenError, OSError) as error:
        messages.print(f"Error: {error}", style="red")
        if "--json" in arguments:
            findings = error.report.findings if isinstance(error, simgen.RejectedError) else ()
            listed = [asdict(finding) | {"message": with_flags(finding.message)} for finding in findings]
            print_json({"ok": False, "error": with_flags(str(error)), "findings": listed})
        return 2 if isinstance(error, InputError) else 1
    return 0


def _hang_up(signal_number: int, frame: FrameType | None) -> None:
    """Stop as on Ctrl-C. The terminal is gone, and a failure to print must not get in the way of saving."""
    # The shell sends the signal again as it exits.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    null_device = os.open(os.devnull, os.O_WRONLY)
    for descriptor in (1, 2):
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            os.dup2(null_device, descriptor)
    raise KeyboardInterrupt


def main() -> None:
    # SIGTERM is treated as Ctrl-C, which saves a run and cleans up a half-written pack.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Under nohup SIGHUP is ignored, and must stay so.
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, _hang_up)
    sys.exit(run(sys.argv[1:]))
