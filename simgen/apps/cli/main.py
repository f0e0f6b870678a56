"""The `simgen` command: its subcommands, and how errors become messages and exit codes."""

import os
import signal
import stat
import sys
from collections.abc import Sequence
from dataclasses import asdict
from types import FrameType
from typing import Annotated, Any

import typer

import simgen
from simgen.apps.cli import (
    assets,
    benchmark,
    blender,
    doctor,
    exchange,
    generate,
    mcp,
    packs,
    pictures,
    skills,
    studio,
    training,
    worlds,
)
from simgen.apps.cli.display import messages, print_json, results
from simgen.apps.cli.flags import register_flags, with_flags
from simgen.core.errors import InputError, SimgenError
from simgen.version import __version__

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(training.demo)
app.command()(studio.studio)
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
app.command()(mcp.mcp)
app.command()(doctor.doctor)
app.add_typer(pictures.app)
app.add_typer(packs.app, name="pack")
app.add_typer(assets.app, name="assets")
app.add_typer(benchmark.app, name="benchmark")
app.add_typer(skills.app, name="skills")
app.add_typer(blender.app, name="blender")


def _show_version(asked: bool) -> None:
    if asked:
        results.print(f"simgen {__version__}")
        raise typer.Exit


@app.callback()
def _simgen(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """From a sentence to checked worlds, a trained navigator and a harder curriculum."""


def _without_types_of_switches(command: Any) -> Any:
    """Typer's help would show `--force <bool>`, as if it took a value."""
    for parameter in command.get_params(typer.Context(command)):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for each in getattr(command, "commands", {}).values():
        _without_types_of_switches(each)
    return command


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and give its exit code: 1 for a rejection or a failure, 2 for bad input."""
    command = _without_types_of_switches(typer.main.get_command(app))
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
            message = with_flags(str(error))
            print_json({"ok": False, "error": message, "findings": [asdict(finding) for finding in findings]})
        return 2 if isinstance(error, InputError) else 1
    return 0


def _hang_up(signal_number: int, frame: FrameType | None) -> None:
    """Stop as on Ctrl-C. The terminal is gone, and a failure to print must not get in the way of saving."""
    # The shell sends the signal again as it exits.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for descriptor in (1, 2):
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            os.dup2(nowhere, descriptor)
    raise KeyboardInterrupt


def main() -> None:
    # Being told to stop is treated as Ctrl-C, which saves a run and clears a half-written pack away.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Under nohup the signal is ignored, and must stay so.
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, _hang_up)
    sys.exit(run(sys.argv[1:]))
