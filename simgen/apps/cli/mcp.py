"""The command that serves the tools to anyone's coding agent."""

import contextlib
import importlib.util
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import simgen
from simgen.apps.cli import options
from simgen.apps.cli.display import messages
from simgen.core.errors import InputError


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
