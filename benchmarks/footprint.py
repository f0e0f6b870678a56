"""The time from import to the first step, and the peak memory of stepping through a large pack.

Each is measured in a process of its own, with the kernels cached. For scale, the time is set beside that of importing
Gymnasium and Numba alone, and of importing torch.

Unless a pack is given, the large one is a few hundred flats, each stored many times over. Every copy is read, checked
and kept as a world of its own, so it costs what a different flat would. Each world is played for a few steps.

    python -m benchmarks.footprint [--only start|pack] [--worlds N] [--flats PACK] [--cache-mb MB]
"""

import argparse
import json
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import simgen
from benchmarks.scaling import build, measure, verdict
from benchmarks.timing import machine

START_SECONDS = 2.0
PACK_BYTES = 2e9
DISTINCT = 250
ROUNDS = 5

FIRST_STEP = """
import sys, gymnasium, simgen
env = gymnasium.make("simgen/PointNav-v0", sensors={sensors})
env.reset(seed=0)
env.step(0)
assert "torch" not in sys.modules
"""

THROUGH_A_PACK = """
import sys, gymnasium, numpy, simgen
sensors, slots = ("lidar", "memory", "rgb", "depth"), 250
envs = gymnasium.make_vec("simgen/PointNav-v0", slots, pack=sys.argv[1], sensors=sensors, **{options})
rng, played = numpy.random.default_rng(0), set()
for first in range(0, envs.num_worlds, slots):
    envs.set_next_levels([(first + slot) % envs.num_worlds for slot in range(slots)])
    played.update(envs.reset(seed=first)[1]["world"].tolist())
    for _ in range(10):
        envs.step(rng.integers(0, 3, slots))
    print(f"  {{len(played):,}} of {{envs.num_worlds:,}} worlds", end="\\r", file=sys.stderr)
assert len(played) == envs.num_worlds
"""


def start_up():
    programs = {
        "simgen, lidar": FIRST_STEP.format(sensors=("lidar", "memory")),
        "simgen, RGB-D": FIRST_STEP.format(sensors=("rgb", "depth")),
        "import gymnasium, numba": "import gymnasium, numba",
        "import torch": "import torch",
    }
    # The first round is a warm-up, and is dropped.
    rounds = [[measure("-c", program).seconds for program in programs.values()] for _ in range(ROUNDS + 1)][1:]
    seconds = dict(zip(programs, map(statistics.median, zip(*rounds, strict=True)), strict=True))
    for name, value in seconds.items():
        print(f"{name:<26}{value:5.2f} s, {value / seconds['import gymnasium, numba']:.1f} times the bare imports")
    slowest = max(value for name, value in seconds.items() if name.startswith("simgen"))
    return verdict(f"of {START_SECONDS:g} s from start to exit", slowest <= START_SECONDS)


def repeated(flats, count, out):
    """Write a pack of `count` worlds by cycling through the worlds of `flats`."""
    manifest = json.loads((flats / "manifest.json").read_text())
    known = manifest["worlds"]
    manifest["worlds"] = []
    for number in range(count):
        entry = known[number % len(known)]
        manifest["worlds"].append({**entry, "id": str(number)})
        (folder := out / "worlds" / str(number)).mkdir(parents=True)
        shutil.copyfile(flats / "worlds" / entry["id"] / "world.json", folder / "world.json")
    (out / "manifest.json").write_text(json.dumps(manifest))
    return out


def large_pack(flats, count, cache_mb):
    with tempfile.TemporaryDirectory() as folder:
        if flats is None:
            build("flat", flats := Path(folder, "flats"), "--count", min(DISTINCT, count))
        distinct = len(simgen.load_pack(flats))
        pack = flats if distinct == count else repeated(flats, count, Path(folder, "large"))
        program = THROUGH_A_PACK.format(options={"cache_mb": cache_mb} if cache_mb else {})
        cost = measure("-c", program, pack)
    print(f"{count:,} worlds ({min(distinct, count)} distinct), with lidar, memory and RGB-D: {cost.seconds:.0f} s,")
    print(f"{cost.seconds / count * 1e3:.0f} ms a world, and {cost.largest / 1e6:,.0f} MB at the peak")
    return verdict(f"of {PACK_BYTES / 1e9:g} GB", cost.largest < PACK_BYTES)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.footprint", description=__doc__)
    parser.add_argument("--only", choices=("start", "pack"))
    parser.add_argument("--worlds", type=int, default=5000)
    parser.add_argument("--flats", type=Path, help="a pack of flats to use, instead of building one")
    parser.add_argument("--cache-mb", type=float, help="instead of the default cap")
    flags = parser.parse_args()
    print(machine(), flush=True)
    met = flags.only == "pack" or start_up()
    return (flags.only == "start" or large_pack(flags.flats, flags.worlds, flags.cache_mb)) and met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
