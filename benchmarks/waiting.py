"""The share of a co-evolution for which the learner waits for the teacher, with the offline coder on a second core.

Waiting is the time between rounds that is spent in the teacher, on worlds that are not ready, and on loading them.
That includes the start-up, before the first round. No world is pooled.
"""

import sys
import tempfile
import time
from pathlib import Path

import simgen
from benchmarks.timing import machine
from simgen.curriculum import journal

TARGET = 0.25


def waiting_share(curriculum):
    with tempfile.TemporaryDirectory() as folder:
        began = time.monotonic()
        run = simgen.coevolve(curriculum, Path(folder, "run"), workers=2)
        seconds = time.monotonic() - began
        opening, *rounds = (record.waited for record in journal.read_rounds(run.path, len(run.history)))
        worlds = len(simgen.load_pack(run.path / "archive"))
    share = (opening + sum(rounds)) / seconds
    print(
        f"{curriculum:<10} {worlds} worlds in {seconds:.0f} s; waited {opening:.0f} s at the opening and "
        f"{sum(rounds):.0f} s between rounds: {share:.0%}"
    )
    return share


def main(curricula):
    print(machine())
    met = max(map(waiting_share, curricula)) <= TARGET
    print(f"Target {TARGET:.0%}: {'met' if met else 'MISSED'}")
    return met


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:] or ["benchmark", "indoor"]))
