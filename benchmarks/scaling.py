"""The wall time and peak memory of real commands: few flats against many, and one large city.

Memory is given for the largest process, which the system records exactly, and for all of a command's processes
together, which is sampled. The second counts shared libraries once for each process.

The time for each flat leaves out that of starting up, which would make few flats look slow and so hide any growth.

Each district of the city is built with its defaults. If none has 2,000 objects in 200 m, the fullest is built again
with enough extra objects scattered over it.

    python -m benchmarks.scaling [--counts FEW MANY] [--workers N] [--size METRES] [--only flats|city]
"""

import argparse
import itertools
import math
import os
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass, replace
from pathlib import Path

import simgen
from benchmarks.timing import machine

FLATS_A_SECOND = 1000 / 300
# How much the time for each flat, and the peak memory, may grow from few flats to many.
TIME_GROWTH = 1.1
MEMORY_GROWTH = 1.25
CITY_BYTES = 2e9
CITY_OBJECTS = 2000
CITY_SIZE = 200
EXTRA_OBJECTS = ["tree", "bush", "street_lamp", "bench", "litter_bin"]


@dataclass(frozen=True)
class Cost:
    """The cost of a command: seconds, and the peak bytes of its `largest` process and of all of them `together`."""

    seconds: float
    largest: float
    together: float

    def __str__(self):
        return f"{self.seconds:7.1f} s {self.largest / 1e6:6.0f} MB largest {self.together / 1e6:6.0f} MB together"


def resident_bytes(root):
    """The total resident memory of a process and its descendants."""
    listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,rss="], capture_output=True, text=True, check=True)
    rows = [tuple(map(int, line.split())) for line in listing.stdout.splitlines()]
    tree = [root]
    for parent in tree:
        tree += [pid for pid, ppid, _ in rows if ppid == parent]
    return 1024 * sum(size for pid, _, size in rows if pid in tree)


def measure(*arguments, stdout=subprocess.DEVNULL):
    """The cost of running Python with some arguments."""
    began = time.perf_counter()
    done = threading.Event()
    samples = [0]
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=stdout) as child:

        def sample():
            while not done.wait(0.5):
                samples.append(resident_bytes(child.pid))

        threading.Thread(target=sample, daemon=True).start()
        _, status, usage = os.wait4(child.pid, 0)
        done.set()
    if status:
        sys.exit(f"This failed: python {' '.join(map(str, arguments))}")
    largest = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - began, largest, max(largest, *samples))


def build(family, out, *options):
    return measure("-m", "simgen", "build", family, "--out", out, "--force", *options)


def verdict(target, met):
    print(f"Target {target}: {'met' if met else 'MISSED'}", flush=True)
    return met


def growth(counts, seconds):
    """The marginal time per flat in the third run, relative to the second. The first run is the start-up baseline."""
    few, many = ((seconds[run] - seconds[0]) / (counts[run] - counts[0]) for run in (1, 2))
    return many / few if few > 0 else math.inf


def flats(out, counts, workers):
    counts = (workers, *counts)
    costs = []
    for count in counts:
        costs.append(build("flat", out, "--count", count, "--workers", workers))
        print(f"{count:>5} flats, {workers} workers {costs[-1]} {count / costs[-1].seconds:6.2f} worlds/s", flush=True)
    _, few, many = costs
    slower = growth(counts, [cost.seconds for cost in costs])
    larger = many.together / few.together
    return all(
        [
            verdict(f"linear time (a flat takes {slower:.2f} times as long)", slower <= TIME_GROWTH),
            verdict(f"flat memory ({larger:.2f} times as much)", larger <= MEMORY_GROWTH),
            verdict("the rate of 1,000 flats in five minutes", counts[2] / many.seconds >= FLATS_A_SECOND),
        ]
    )


def one_city(scene, out, size, district):
    """The number of objects, and the peak memory."""
    built = build(scene, out, "--set", f"size={size:g}", "--set", f"district={district}")
    count = sum(simgen.load_pack(out).info[0].objects.values())
    print(
        f"A {size:g} m {Path(scene).stem}, {district}: {count:,} objects\n  build, check, preview {built}", flush=True
    )
    driven = measure("-m", "benchmarks.scaling", "--plan", out, stdout=None)
    print(f"  load, plan, drive     {driven}", flush=True)
    return count, max(built.together, driven.together)


def city(out, size):
    family = simgen.load_family("city")
    wanted = round(CITY_OBJECTS * (size / CITY_SIZE) ** 2)
    found = {district: one_city("city", out, size, district) for district in family.parameters["district"].choices}
    fullest = max(found, key=found.get)
    if (missing := wanted - found[fullest][0]) > 0:
        scene = out.with_name("crowded city.py")
        scene.write_text(f"{family.program}\nplace({EXTRA_OBJECTS}, count={missing})\n")
        found["crowded"] = one_city(scene, out, size, fullest)
    count, peak = map(max, zip(*found.values(), strict=True))
    return verdict(f"{wanted:,} objects in under {CITY_BYTES / 1e9:g} GB", count >= wanted and peak < CITY_BYTES)


def plan(pack):
    """Have the oracle drive a world's episodes, and one more between their two most distant endpoints."""
    world = simgen.load_pack(pack)[0]
    ends = [end for episode in world.episodes for end in (episode.start[:2], episode.goal)]
    start, goal = max(itertools.combinations(ends, 2), key=lambda pair: math.dist(*pair))
    crossing = replace(world.episodes[0], start=(*start, 0.0), goal=goal, length=None)
    outcome = simgen.evaluate("oracle", [replace(world, episodes=(*world.episodes, crossing))])
    print(
        f"  the oracle finished {outcome.success:.0%} of {outcome.episodes} episodes, "
        f"one of them between points {math.dist(start, goal):.0f} m apart"
    )
    return outcome.success == 1


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--counts", nargs=2, type=int, default=(100, 1000), metavar=("FEW", "MANY"))
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--size", type=float, default=CITY_SIZE, help="the city's side in metres (200)")
    parser.add_argument("--only", choices=("flats", "city"))
    parser.add_argument("--plan", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.plan:
        return plan(options.plan)
    if not 0 < options.workers < options.counts[0] < options.counts[1]:
        parser.error("--workers, FEW and MANY must rise in that order")
    print(machine(), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "pack"
        met = True
        # So that no timed command has to compile the kernels.
        build("flat", out)
        if options.only != "city":
            met &= flats(out, options.counts, options.workers)
        if options.only != "flats":
            measure("-m", "benchmarks.scaling", "--plan", out)
            met &= city(out, options.size)
    return met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
