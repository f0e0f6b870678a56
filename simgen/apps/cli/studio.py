"""The command that opens the web app."""

import contextlib
import importlib.util
import os
import sys
import threading
import webbrowser
from pathlib import Path
from typing import Annotated, Any

import typer

import simgen
from simgen.apps.cli import options
from simgen.apps.cli.coder_options import with_coder_options
from simgen.apps.cli.display import messages, results
from simgen.core.errors import InputError


@with_coder_options()
def studio(
    coding: dict[str, Any],
    workspace: Annotated[
        Path, options.choice("FOLDER", "Its packs and runs are shown, and only it is written to.", "the current folder")
    ] = Path(),
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help="The port.", show_default="8765, or a free one")
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Other machines then need a token.")
    ] = "127.0.0.1",
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    robot: options.Robot = None,
    episodes: options.Episodes = 20,
) -> None:
    """Describe a world, walk in it and train in it, in your browser."""
    if not all(map(importlib.util.find_spec, ("starlette", "uvicorn"))):
        raise InputError("Studio's web server is not installed. In simgen's checkout, run: pip install \".[studio]\"")
    from simgen.apps.studio.server import serve
    from simgen.apps.studio.task import StudioConfig
    from simgen.apps.studio.workspace import StudioWorkspace

    chosen_robot = simgen.Robot() if robot is None else simgen.load_robot(robot)
    config = StudioConfig.confined(StudioWorkspace(workspace), chosen_robot, simgen.Sampling(episodes), coding)

    def announce(address: str) -> None:
        results.print(f"Studio is at {address}")
        messages.print(f"Its workspace is {config.workspace.root}. Ctrl-C ends it, and stops its jobs.")
        if "token=" in address:
            messages.print("Whoever has that address can use it, and its traffic is not encrypted.", style="yellow")
        # With no screen, Python would start a browser for the terminal.
        has_screen = sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
        if has_screen and sys.stdout.isatty() and not no_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    with contextlib.suppress(KeyboardInterrupt):
        serve(config, host, port, announce)
