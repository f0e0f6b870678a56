"""The commands that start a server: Studio's for a browser, and MCP's for a coding agent."""

import contextlib
import importlib.util
import os
import sys
import threading
import webbrowser
from functools import partial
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


def mcp(
    workspace: Annotated[
        Path, typer.Option(metavar="FOLDER", help="Packs are written only in here.", show_default="the current folder")
    ] = Path(),
    robot: options.Robot = None,
    episodes: options.Episodes = 20,
    workers: options.Workers = None,
    skills: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="The folder of learned skills.", show_default="your own")
    ] = None,
    no_skills: Annotated[bool, typer.Option("--no-skills", help="Use no skills, and save none.")] = False,
    no_learn: Annotated[bool, typer.Option("--no-learn", help="Use the skills, and save none.")] = False,
) -> None:
    """Serve the coder's tools to a coding agent, by the Model Context Protocol on standard input and output."""
    if importlib.util.find_spec("mcp") is None:
        raise InputError('The MCP SDK is not installed. In simgen\'s checkout, run: pip install ".[mcp]"')
    from simgen.apps.mcp.server import serve
    from simgen.coder.tools.context import external_context

    if no_skills and skills is not None:
        raise InputError("--skills and --no-skills contradict each other. Leave one out.")
    context = external_context(
        workspace,
        options.body_for(robot),
        simgen.Sampling(episodes),
        skills=skills or not no_skills,
        learn=not no_learn,
    )
    context.workers = partial(options.workers_for, workers)
    if sys.stdin.isatty():
        messages.print("This waits for an MCP client, which should start it. See docs/models.md. Ctrl-D ends it.")
    # The user's own assets and families are looked for in the current folder.
    with contextlib.chdir(context.workspace or Path()):
        serve(context)
