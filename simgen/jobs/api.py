"""The public functions that turn requests into a program or a pack.

Each spells out the coder's keywords, so that `help()` shows them, and hands its `locals()` to the configs, which pick
their fields by name. A test keeps the signatures, the configs and the command line's flags consistent.
"""

import os

from PIL import Image

from simgen.coder.config import DEFAULT_ROUNDS, OFFLINE, CoderConfig, coder_keywords
from simgen.coder.loop import RepairLoop
from simgen.core.parallel.progress import Progress, no_progress
from simgen.generation.family import BaseLike, Family
from simgen.jobs.config import DEFAULT_CONCURRENCY, JobConfig
from simgen.jobs.generation_job import Batch, GenerationJob
from simgen.jobs.requests import JobRequest, Requests
from simgen.llm.budget import Budget
from simgen.packs.pack import Pack
from simgen.world.navigation import DEFAULT_BODY, DEFAULT_SAMPLING, Body, Sampling

PathLike = str | os.PathLike[str]
Picture = PathLike | bytes | Image.Image


def write_family(
    request: str,
    *,
    image: Picture | None = None,
    seed: int = 0,
    base: BaseLike | None = None,
    body: Body = DEFAULT_BODY,
    sampling: Sampling = DEFAULT_SAMPLING,
    model: str = OFFLINE,
    critic: str | None = None,
    advisory: bool = False,
    strict: bool = False,
    rounds: int = DEFAULT_ROUNDS,
    tools: bool | None = None,
    cache: PathLike | None = None,
    budget: Budget | None = None,
    skills: bool | PathLike | None = True,
    learn: bool = True,
    tool_checks: bool = True,
    suggestions: bool = True,
) -> Family:
    """Have a coder write a scene program for a request, and repair it until it gives a valid world.

    Args:
        request: What to build, in English. It may be empty if there is an image.
        image: A floor plan to trace, or with a vision model any picture to follow: a path, bytes or a Pillow image.
        seed: The seed at which the program is tried.
        base: A pack of imported maps for the program to furnish.
        body: The agent that worlds are checked for.
        sampling: How each world's episodes are sampled.
        model: The coder: "offline", which is rule-based, or a language model as "PROVIDER:NAME".
        critic: A vision model, as "PROVIDER:NAME", that judges each world.
        advisory: Whether to keep the worlds that the critic fails.
        strict: Whether to reject a world that lacks part of its request.
        rounds: The most attempts at one program.
        tools: Whether the model calls tools. By default it does if it can.
        cache: A folder that stores the models' replies, and replays them for repeated calls.
        budget: Limits on the rounds, tokens and time that models may use.
        skills: The folder of learned skills: True for the user's own, or False for none.
        learn: Whether the coder may add to those skills.
        tool_checks: Whether the tool that runs a program also reports the checks' findings.
        suggestions: Whether a model without tools is offered lines of code that fix a finding.

    Returns:
        The program, as a family.

    Raises:
        RejectedError: If no round gave a valid world.
        ModelError: If a model cannot be reached, or the budget is spent.

    Example:
        >>> import simgen
        >>> family = simgen.write_family("a 6 by 6 m yard with two crates")
        >>> family.build(seed=1).object_counts["crate"]
        2
    """
    config = CoderConfig.from_options(body, sampling, base, **coder_keywords(locals()))
    scene_request = JobRequest("1", request, count=1, seed=seed, image=image).to_scene_request()
    loop = RepairLoop(scene_request, config, config.new_tracker().for_request())
    return loop.write(seed).family


def generate(
    request: str,
    out: PathLike,
    *,
    base: BaseLike | None = None,
    image: Picture | None = None,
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
    model: str = OFFLINE,
    critic: str | None = None,
    advisory: bool = False,
    strict: bool = False,
    rounds: int = DEFAULT_ROUNDS,
    tools: bool | None = None,
    cache: PathLike | None = None,
    budget: Budget | None = None,
    skills: bool | PathLike | None = True,
    learn: bool = True,
    tool_checks: bool = True,
    suggestions: bool = True,
) -> Pack:
    """Write a pack of valid worlds for one request. If this raises, the worlds that were finished are in `out`.

    Args:
        request: What to build, in English. It may be empty if there is an image or a base.
        out: The folder to write.
        base: A pack of imported maps, which the worlds furnish in turn.
        image: A floor plan to trace, or with a vision model any picture to follow: a path, bytes or a Pillow image.
        count: The number of valid worlds.
        seed: The seed from which every world's seed is derived.
        programs: The most programs that a model writes. By default 1 for up to 10 worlds, and 5 for 1,000.
        body: The agent that the worlds are checked for.
        sampling: How each world's episodes are sampled.
        workers: The number of processes that build worlds. It does not change the result.
        ray: The address of a Ray cluster to build on.
        force: Whether to replace a pack that is in `out`. A user's own files there are kept.
        resume: Whether to make only the worlds that `out` lacks, and those that are damaged.
        progress: A function that is called with `(task, done, total, note)`.
        model: The coder: "offline", which is rule-based, or a language model as "PROVIDER:NAME".
        critic: A vision model, as "PROVIDER:NAME", that judges each world.
        advisory: Whether to keep the worlds that the critic fails.
        strict: Whether to reject a world that lacks part of its request.
        rounds: The most attempts at one program.
        tools: Whether the model calls tools. By default it does if it can.
        cache: A folder that stores the models' replies, and replays them for repeated calls.
        budget: Limits on the rounds, tokens and time that models may use.
        skills: The folder of learned skills: True for the user's own, or False for none.
        learn: Whether the coder may add to those skills.
        tool_checks: Whether the tool that runs a program also reports the checks' findings.
        suggestions: Whether a model without tools is offered lines of code that fix a finding.

    Returns:
        The pack.

    Raises:
        RejectedError: If the request gave too few valid worlds.
        ModelError: If a model cannot be reached, or the budget is spent.

    Example:
        >>> import simgen
        >>> pack = simgen.generate("a 6 by 6 m yard with two crates", "yards", count=2)
        >>> [world.object_counts["crate"] for world in pack]
        [2, 2]
    """
    coder = CoderConfig.from_options(body, sampling, base, **coder_keywords(locals()))
    config = JobConfig.from_arguments(locals(), coder)
    batch = GenerationJob.for_request(request, image, config).run(progress)
    if batch.error is not None:
        raise batch.error
    assert batch.pack is not None
    return batch.pack


def generate_many(
    requests: Requests,
    out: PathLike,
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
    model: str = OFFLINE,
    critic: str | None = None,
    advisory: bool = False,
    strict: bool = False,
    rounds: int = DEFAULT_ROUNDS,
    tools: bool | None = None,
    cache: PathLike | None = None,
    budget: Budget | None = None,
    skills: bool | PathLike | None = True,
    learn: bool = True,
    tool_checks: bool = True,
    suggestions: bool = True,
) -> Batch:
    """Write one pack for many requests. A request that fails does not stop the others.

    Args:
        requests: A text, CSV, YAML or JSON file of requests. Or a list of strings, and of dicts with the keys
            "request", "id", "count", "seed" and "image".
        out: The folder to write.
        base: A pack of imported maps, which the worlds furnish in turn.
        count: The number of valid worlds for each request that has no count of its own.
        seed: The base seed. Each request's seed is derived from it and the request's text.
        programs: The most programs that a model writes for one request. By default 1 for up to 10 worlds.
        body: The agent that the worlds are checked for.
        sampling: How each world's episodes are sampled.
        workers: The number of processes that build worlds. It does not change the result.
        ray: The address of a Ray cluster to build on.
        concurrency: The number of requests that are worked on at once.
        force: Whether to replace a pack that is in `out`. A user's own files there are kept.
        resume: Whether to make only the worlds that `out` lacks, and those that are damaged.
        progress: A function that is called with `(task, done, total, note)`.
        model: The coder: "offline", which is rule-based, or a language model as "PROVIDER:NAME".
        critic: A vision model, as "PROVIDER:NAME", that judges each world.
        advisory: Whether to keep the worlds that the critic fails.
        strict: Whether to reject a world that lacks part of its request.
        rounds: The most attempts at one program.
        tools: Whether the model calls tools. By default it does if it can.
        cache: A folder that stores the models' replies, and replays them for repeated calls.
        budget: Limits on the rounds, tokens and time that models may use.
        skills: The folder of learned skills: True for the user's own, or False for none.
        learn: Whether the coder may add to those skills.
        tool_checks: Whether the tool that runs a program also reports the checks' findings.
        suggestions: Whether a model without tools is offered lines of code that fix a finding.

    Returns:
        The pack, and the outcome of each request.

    Raises:
        ModelError: If an error stops every request, such as a refused key or the job's spent budget.

    Example:
        >>> import simgen
        >>> batch = simgen.generate_many(["a yard with a crate", {"request": "a park", "count": 2}], "mixed")
        >>> batch.ok, len(batch.pack)
        (True, 3)
    """
    coder = CoderConfig.from_options(body, sampling, base, **coder_keywords(locals()))
    config = JobConfig.from_arguments(locals(), coder)
    batch = GenerationJob.for_list(requests, config).run(progress)
    if batch.error is not None:
        raise batch.error
    return batch
