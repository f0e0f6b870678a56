"""Options that several commands share."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

import simgen
from simgen.core.errors import InputError
from simgen.core.parallel.pool import default_workers

Out = Annotated[Path, typer.Option(metavar="FOLDER", help="The folder to write.")]
Force = Annotated[bool, typer.Option("--force", help="Replace what simgen wrote in --out. Your own files stay.")]
Count = Annotated[int, typer.Option(min=1, metavar="N", help="How many valid worlds.")]
Seed = Annotated[int, typer.Option(min=0, metavar="S", help="The same seed gives the same result.")]
Episodes = Annotated[int, typer.Option(min=1, metavar="N", help="How many episodes to sample in each world.")]
Workers = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Processes that build worlds.", show_default="one a core")
]
Ray = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on a Ray cluster: auto, or its head's HOST:PORT.")
]
Steps = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Steps to train for.", show_default="the curriculum's")
]
Resume = Annotated[bool, typer.Option("--resume", help="Go on from the last checkpoint in --out.")]
ResumeWorlds = Annotated[bool, typer.Option("--resume", help="Keep the worlds that were done when this was stopped.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Set one of the program's parameters.")
]
Robot = Annotated[str | None, typer.Option(metavar="R", help="A robot file, or a preset: turtlebot or jackal.")]
Base = Annotated[Path | None, typer.Option(metavar="PACK", help="Imported maps to furnish, in place of new ground.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def choice(metavar: str, text: str, default: str | bool = False) -> Any:
    """Return an option whose default is described in words, or else is not shown."""
    return typer.Option(metavar=metavar, help=text, show_default=default)


def workers_for(given: int | None, worlds: int = 64) -> int:
    """Return the value of --workers, or else the default number of processes for this many `worlds`."""
    return given or default_workers(worlds)


def body_for(robot: str | None, base: Path | None = None) -> "simgen.Body":
    """Return the body of --robot, or else the body of the --base pack, or else the default body."""
    if robot is not None:
        return simgen.load_robot(robot).body
    return simgen.Body() if base is None else simgen.load_pack(base).body


def parse_settings(settings: list[str] | None) -> dict[str, str]:
    values = {}
    for setting in settings or ():
        name, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, such as clutter=0.5, not {name!r}.")
        values[name.strip()] = value.strip()
    return values


def parse_size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,9})[xX](\d{1,9})", text.strip())
    if found is None:
        raise InputError(f"--size takes WIDTHxHEIGHT in pixels, such as 1280x960, not {text!r}.")
    return int(found[1]), int(found[2])


def parse_numbers(flag: str, text: str | None) -> tuple[float, ...] | None:
    try:
        return None if text is None else tuple(map(float, text.split(",")))
    except ValueError:
        raise InputError(f"{flag} takes numbers with commas between, such as 2,-3.5, not {text!r}.") from None


def parse_pose(text: str) -> tuple[float, float, float]:
    try:
        x, y, yaw = map(float, text.split(","))
    except ValueError:
        raise InputError(f"--at takes X,Y,YAW in metres and degrees, such as 2,3.5,90, not {text!r}.") from None
    return x, y, yaw
