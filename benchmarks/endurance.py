"""Whether memory stays flat in long jobs: training for 20 million steps, and generating 10,000 worlds.

Each is the real command. The resident memory of all its processes is sampled, and the medians of the second and the
last tenth of its time are compared. The first tenth is left out, as caches are still filling then.

    python -m benchmarks.endurance [--steps N] [--worlds N] [--workers N] [--only training|generating]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import simgen
from benchmarks.scaling import resident_bytes
from benchmarks.timing import machine

MOST_GROWTH = 1.1
REQUEST = "a 10 by 8 m yard with five crates and two barrels"


def is_flat(label, *arguments):
    began = time.perf_counter()
    samples = []
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-m", "simgen", *map(str, arguments)], **quiet) as child:
        while child.poll() is None:
            samples.append(resident_bytes(child.pid) / 1e6)
            time.sleep(0.5)
    if child.returncode:
        raise SystemExit(f"simgen {arguments[0]} failed with exit code {child.returncode}.")
    tenths = [np.median(part) for part in np.array_split(samples, 10)]
    growth = tenths[-1] / tenths[1]
    print(f"{label}, {time.perf_counter() - began:.0f} s. MB by tenth: {' '.join(f'{each:.0f}' for each in tenths)}")
    print(f"  peak {max(samples):.0f} MB; last / second {growth:.3f}: {'flat' if growth <= MOST_GROWTH else 'GROWS'}")
    return growth <= MOST_GROWTH


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=20_000_000)
    parser.add_argument("--worlds", type=int, default=10_000)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--only", choices=["training", "generating"])
    flags = parser.parse_args(arguments)
    results = []
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        if flags.only != "generating":
            pack = simgen.build("flat", Path(folder, "flats"), count=32).path
            command = "train", pack, "--steps", flags.steps, "--out", Path(folder, "run")
            results.append(is_flat(f"{flags.steps:,} steps", *command))
        if flags.only != "training":
            command = "generate", REQUEST, "--count", flags.worlds, "--workers", flags.workers
            results.append(is_flat(f"{flags.worlds:,} worlds", *command, "--out", Path(folder, "yards")))
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
