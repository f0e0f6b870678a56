"""How often the rule coder gives a valid world for a request, and how often the expected facts hold in it.

The facts in requests.yaml are measured by the generation benchmark's rules, and not by the `request` check.
"""

import argparse
import logging
import math
import time
from pathlib import Path

import yaml

import simgen
from simgen.benchmark import facts
from simgen.benchmark.facts import objects_named
from simgen.coder.config import CoderConfig
from simgen.coder.loop import RepairLoop
from simgen.coder.request import SceneRequest
from simgen.core.parallel.progress import no_progress

SAMPLING = simgen.Sampling(2)


def build_world(request: str, seed: int) -> simgen.World:
    return RepairLoop(SceneRequest(request), CoderConfig(sampling=SAMPLING)).write(seed, no_progress).best.world


def holds(fact: str, world: simgen.World, seed: int) -> bool:
    """The benchmark's forms of fact, and those that compare the world with another request's."""
    match fact.split():
        case ["more" | "fewer" as way, *other]:
            ours, theirs = (len(objects_named(each, "objects")) for each in (world, build_world(" ".join(other), seed)))
            return ours > theirs if way == "more" else ours < theirs
        case ["wider", *other]:
            return math.prod(world.bounds[2:]) > 1.2 * math.prod(build_world(" ".join(other), seed).bounds[2:])
    return facts.holds(fact, world)


def score(part: str, runs: list[tuple[str, list[str], int]]) -> None:
    """Print each run that falls short, and then the totals. A run is a request, its facts and a seed."""
    valid = right = 0
    start = time.process_time()
    for request, expected, seed in runs:
        try:
            world = build_world(request, seed)
        except simgen.SimgenError as error:
            print(f"  no world: {request} (seed {seed}): {' '.join(str(error).split())[:240]}", flush=True)
            continue
        valid += 1
        if untrue := [fact for fact in expected if not holds(fact, world, seed)]:
            print(f"  untrue: {request} (seed {seed}): {', '.join(untrue)}", flush=True)
        else:
            right += 1
    print(
        f"{part}: of {len(runs)} runs, {valid} gave a valid world, and in {right} every fact held "
        f"({time.process_time() - start:.0f} s of CPU)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=("tuning", "held-out", "all"), default="all")
    parser.add_argument("--seeds", type=int, default=3, help="seeds for each request")
    parser.add_argument("--only", default="", help="only the requests that hold this text")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    cases = list(yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8")).items())
    parts = {"tuning": [case for index, case in enumerate(cases) if index % 3 != 2], "held-out": cases[2::3]}
    for part in parts if options.part == "all" else [options.part]:
        chosen = [(request, expected) for request, expected in parts[part] if options.only in request]
        score(part, [(request, expected, seed) for request, expected in chosen for seed in range(options.seeds)])


if __name__ == "__main__":
    main()
