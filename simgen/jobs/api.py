"""From requests to a program or a pack: the functions that users call."""

import os
from typing import TYPE_CHECKING, Any

from simgen.coder.config import CoderConfig
from simgen.coder.loop import RepairLoop
from simgen.coder.request import FURNISH_REQUEST
from simgen.core.parallel.cluster import make_pool
from simgen.core.parallel.progress import Progress, no_progress
from simgen.generation.family import BaseLike, Family
from simgen.jobs.generation_job import DEFAULT_CONCURRENCY, Batch, GenerationJob, brief_of, pack_output
from simgen.jobs.requests import JobRequest, Requests, read_requests
from simgen.packs.pack import Pack
from simgen.world.navigation import DEFAULT_BODY, DEFAULT_SAMPLING, Body, Sampling

if TYPE_CHECKING:
    from PIL import Image

    Picture = str | os.PathLike[str] | bytes | Image.Image


def write_family(request: str, *, image: "Picture | None" = None, seed: int = 0, **coding: Any) -> Family:
    """Have a coder write a program for a request, and repair it until it gives a valid world."""
    terms = CoderConfig.from_options(**coding)
    job = terms.new_tracker()
    return RepairLoop(brief_of(JobRequest("1", request, 1, seed, image)), terms, job.for_request()).write(seed).family


def generate(
    request: str,
    out: str | os.PathLike[str],
    *,
    base: BaseLike | None = None,
    image: "Picture | None" = None,
    count: int = 1,
    seed: int = 0,
    programs: int | None = None,
    body: Body = DEFAULT_BODY,
    sampling: Sampling = DEFAULT_SAMPLING,
    workers: int = 1,
    ray: str | None = None,
    force: bool = False,
    resume: bool = False,
    progress: Progress = no_progress,
    **coding: Any,
) -> Pack:
    """Write a pack of `count` valid worlds for a request, from up to `programs` programs.

    With a `base`, a pack of imported maps, they furnish those, and the request may be empty. If this raises, the
    worlds that were finished are in `out`, and `resume` makes the rest, and any that are damaged. `ray` is the address
    of a cluster to build on.
    """
    if not request and base is not None:
        request = FURNISH_REQUEST
    orders = [JobRequest("1", request, count, seed, image)]
    terms = CoderConfig.from_options(body, sampling, base, **coding)
    tracker = terms.new_tracker()
    output = pack_output(out, orders, force=force, resume=resume)
    job = GenerationJob(orders, output, terms, tracker, seed=seed, programs=programs)
    batch = job.run(make_pool(workers, ray), 1, progress)
    if batch.error is not None:
        raise batch.error
    assert batch.pack is not None
    return batch.pack


def generate_many(
    requests: Requests,
    out: str | os.PathLike[str],
    *,
    base: BaseLike | None = None,
    count: int = 1,
    seed: int = 0,
    programs: int | None = None,
    body: Body = DEFAULT_BODY,
    sampling: Sampling = DEFAULT_SAMPLING,
    workers: int = 1,
    ray: str | None = None,
    concurrency: int = DEFAULT_CONCURRENCY,
    force: bool = False,
    resume: bool = False,
    progress: Progress = no_progress,
    **coding: Any,
) -> Batch:
    """Write one pack for a file or a list of requests, with `count` worlds for each that gives no count of its own.

    A request that fails is in the result's `outcomes`. What stops them all, such as a refused key, is raised.
    """
    orders = read_requests(requests, count, seed)
    terms = CoderConfig.from_options(body, sampling, base, **coding)
    tracker = terms.new_tracker()
    output = pack_output(out, orders, force=force, resume=resume)
    job = GenerationJob(orders, output, terms, tracker, seed=seed, programs=programs, is_list=True)
    batch = job.run(make_pool(workers, ray), concurrency, progress)
    if batch.error is not None:
        raise batch.error
    return batch
