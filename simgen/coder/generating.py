"""From a request to a program or a pack: the functions that users call."""

import os

from simgen.coder.brief import DEFAULT_ROUNDS, OFFLINE, Brief, Terms
from simgen.coder.loop import Commission
from simgen.generation.family import Family
from simgen.jobs.pool import Pool
from simgen.jobs.progress import Progress, silent
from simgen.packs.pack import Pack
from simgen.packs.writer import write_previewed
from simgen.world.body import DEFAULT_BODY, Body
from simgen.world.episodes import DEFAULT_SAMPLING, Sampling


def write_family(
    request: str, *, model: str = OFFLINE, critic: str | None = None, rounds: int = DEFAULT_ROUNDS, seed: int = 0
) -> Family:
    """Have a coder write a program for a request, and repair it until it gives a valid world."""
    return Commission(Brief(request), Terms(model, critic, rounds)).write(seed).family


def generate(
    request: str,
    out: str | os.PathLike[str],
    *,
    count: int = 1,
    seed: int = 0,
    model: str = OFFLINE,
    critic: str | None = None,
    rounds: int = DEFAULT_ROUNDS,
    body: Body = DEFAULT_BODY,
    sampling: Sampling = DEFAULT_SAMPLING,
    workers: int = 1,
    force: bool = False,
    progress: Progress = silent,
) -> Pack:
    """Write a pack of `count` valid worlds for a request. A `critic` judges every one of them."""
    commission = Commission(Brief(request), Terms(model, critic, rounds, body, sampling))
    with Pool(workers) as pool:
        return write_previewed(commission.worlds(count, seed, pool, progress), out, force)
