"""From a request to a program or a pack: the functions that users call."""

import os
from typing import Unpack

from simgen.coder.brief import Brief
from simgen.coder.engaging import CoderOptions, engage
from simgen.coder.loop import Commission
from simgen.generation.family import Family
from simgen.jobs.pool import Pool
from simgen.jobs.progress import Progress, silent
from simgen.packs.pack import Pack
from simgen.packs.writer import write_previewed
from simgen.world.body import DEFAULT_BODY, Body
from simgen.world.episodes import DEFAULT_SAMPLING, Sampling


def write_family(request: str, *, seed: int = 0, **coding: Unpack[CoderOptions]) -> Family:
    """Have a coder write a program for a request, and repair it until it gives a valid world."""
    terms, job = engage(**coding)
    return Commission(Brief(request), terms, job.for_request()).write(seed).family


def generate(
    request: str,
    out: str | os.PathLike[str],
    *,
    count: int = 1,
    seed: int = 0,
    body: Body = DEFAULT_BODY,
    sampling: Sampling = DEFAULT_SAMPLING,
    workers: int = 1,
    force: bool = False,
    progress: Progress = silent,
    **coding: Unpack[CoderOptions],
) -> Pack:
    """Write a pack of `count` valid worlds for a request. A `critic` judges every one of them."""
    terms, job = engage(body, sampling, **coding)
    commission = Commission(Brief(request), terms, job.for_request())
    with Pool(workers) as pool:
        return write_previewed(commission.worlds(count, seed, pool, progress), out, force)
