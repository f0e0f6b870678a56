"""Seeded samples of worlds from every family, and the flags that the studies share."""

import argparse
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TypeVar

from rich.console import Console
from rich.progress import track

import simgen
from simgen.core.parallel.pool import available_cores
from simgen.core.seeds import random_stream
from simgen.generation.family import Trial

BLANK_LINES = 8
"""Every program is moved down by this many lines, so that a study can insert code above it without renumbering."""

_MOST_DRAWS = 50
_Result = TypeVar("_Result")


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0)
    names = simgen.list_families()
    parser.add_argument("--families", nargs="+", default=names, choices=names, metavar="NAME", help="default: all")
    parser.add_argument("--workers", type=int, default=available_cores())


@cache
def _family(name: str, blank_lines: int) -> simgen.Family:
    return simgen.Family("\n" * blank_lines + simgen.load_family(name).program, name)


def draws(name: str, seed: int, label: str, episodes: int = 20, blank_lines: int = 0) -> Iterator[Trial]:
    """Trials of a family. Each samples the parameters that have choices, and leaves the others at their defaults."""
    family = _family(name, blank_lines)
    for number in range(_MOST_DRAWS):
        rng = random_stream(seed, name, label, str(number))
        settings = {
            key: rng.choice(parameter.choices) for key, parameter in family.parameters.items() if parameter.choices
        }
        yield family.attempt(rng.randrange(10**9), settings, sampling=simgen.Sampling(episodes))
    raise SystemExit(f"{_MOST_DRAWS} seeds of {name} in a row gave no world that the study can use.")


def command(name: str, world: simgen.World) -> str:
    """The family, seed and parameters that rebuild a world."""
    return f"{name} seed {world.origin.seed} {world.origin.parameters}"


def shown(results: Iterable[_Result], total: int) -> Iterable[_Result]:
    """The same results, with a progress bar on standard error."""
    return track(results, total=total, console=Console(stderr=True), transient=True)
