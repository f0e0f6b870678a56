"""Training from pixels: the shipped presets, from scratch, scored on furnished flats that they have not seen.

PointNav sees the goal and depth alone, and must reach 80%. ObjectNav must beat `random` by 30 points. Each may
train for 30 minutes. With two cores or more, both train at once, on one core each.
"""

import argparse
import multiprocessing
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import simgen
from benchmarks.timing import machine
from simgen.core.parallel.pool import available_cores

PRESETS = {"PointNav": "depth", "ObjectNav": "objectnav"}
LEAST_SUCCESS = 0.8
LEAST_LEAD = 0.3
MOST_MINUTES = 30
SHORTEST, LONGEST = 3, 20
# The number of worlds in each pack, and the seed that they are built from.
PACKS = {"train": (500, 1), "test": (100, 2_000_003)}


@dataclass(frozen=True)
class Outcome:
    """The result of training on one task, with the random policy's score as a baseline."""

    task: str
    sensors: tuple[str, ...]
    steps: int
    seconds: float
    cpu_seconds: float
    trained: simgen.Evaluation
    random: simgen.Evaluation

    @property
    def met(self):
        if self.task == "PointNav":
            good = self.sensors == ("depth",) and self.trained.success >= LEAST_SUCCESS
        else:
            good = self.trained.success - self.random.success >= LEAST_LEAD
        return good and self.seconds <= 60 * MOST_MINUTES


def every_minute(label):
    shown = time.monotonic()

    def progress(task, done, total, note):
        nonlocal shown
        if time.monotonic() - shown >= 60:
            shown = time.monotonic()
            print(f"{label}: {task}, {done:,} of {total:,} {note}", file=sys.stderr, flush=True)

    return progress


def scored(policy, pack, **options):
    results = simgen.evaluate(policy, pack, **options).results
    kept = tuple(result for result in results if SHORTEST <= result.shortest <= LONGEST)
    if not kept:
        raise simgen.InputError(f"{pack} has no episode with a path of {SHORTEST} to {LONGEST} m.")
    return simgen.Evaluation(kept, len(results) - len(kept))


def attempt(task, packs, out, minutes, steps, seed):
    """Train and evaluate on one task. The time covers all of `train`, including imports and loading worlds."""
    random = scored("random", packs["test"], task=task, sensors=())
    began = time.monotonic()
    cpu_began = time.process_time()
    settings = {"learner": PRESETS[task], "minutes": minutes, "steps": steps, "seed": seed, "threads": 1}
    run = simgen.train(packs["train"], out / task, progress=every_minute(task), **settings)
    spent = time.monotonic() - began, time.process_time() - cpu_began
    sensors = run.policy().interface.sensors
    return Outcome(task, sensors, run.steps, *spent, scored(run, packs["test"], threads=1), random)


def report(outcome):
    print(f"\n{outcome.task}, preset {PRESETS[outcome.task]}, from the goal and {', '.join(outcome.sensors)}")
    rates = f"{outcome.steps / outcome.seconds:,.0f} steps/s, {outcome.steps / outcome.cpu_seconds:,.0f} a CPU second"
    print(f"  {outcome.steps:,} steps in {outcome.seconds / 60:.1f} minutes: {rates}")
    tested = f"{outcome.trained.episodes:,} episodes of {SHORTEST} to {LONGEST} m in {outcome.trained.worlds} worlds"
    print(f"  {tested} ({outcome.trained.left_out} of other lengths left out), with 95% intervals")
    for name, scores in (("trained", outcome.trained), ("random", outcome.random)):
        success = "{:.1%} ({:.1%} to {:.1%})".format(scores.success, *scores.interval())
        print(f"  {name:<8} success {success}, SPL {scores.spl:.3f}")
    target = f"{LEAST_SUCCESS:.0%}" if outcome.task == "PointNav" else f"random + {100 * LEAST_LEAD:.0f} points"
    print(f"  Target ({target} within {MOST_MINUTES} minutes): {'met' if outcome.met else 'MISSED'}")


def unseen_packs(arguments, out):
    packs = {}
    for name, (count, seed) in PACKS.items():
        if (path := getattr(arguments, name)) is None:
            path = out / name
            shown = every_minute(f"The {name} pack")
            simgen.build("flat", path, count=count, seed=seed, workers=available_cores(), progress=shown)
        packs[name] = path
    train, test = ({info.hash for info in simgen.load_pack(path).info} for path in packs.values())
    if train & test:
        raise simgen.InputError(f"{len(train & test)} of the test worlds are training worlds too. Use other packs.")
    print(f"{machine()}; {len(train)} training worlds, {len(test)} test worlds", flush=True)
    return packs


def main(words=None):
    parser = argparse.ArgumentParser(prog="python -m benchmarks.pixels", description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=PRESETS, default=list(PRESETS))
    parser.add_argument("--minutes", type=float, default=15, help="for each task (default: %(default)s)")
    parser.add_argument("--steps", type=int, help="stop sooner, after this many")
    parser.add_argument("--seed", type=int, default=0, help="of the training")
    for name, (count, _) in PACKS.items():
        parser.add_argument(f"--{name}", type=Path, metavar="PACK", help=f"in place of {count} new flats")
    parser.add_argument("--out", type=Path, help="keep the packs and runs in this folder")
    arguments = parser.parse_args(words)
    tasks = list(dict.fromkeys(arguments.tasks))
    with tempfile.TemporaryDirectory() as scratch:
        out = arguments.out or Path(scratch)
        shared_arguments = unseen_packs(arguments, out), out, arguments.minutes, arguments.steps, arguments.seed
        workers = min(len(tasks), available_cores())
        if workers == 1:
            outcomes = [attempt(task, *shared_arguments) for task in tasks]
        else:
            with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
                outcomes = [each.result() for each in [pool.submit(attempt, task, *shared_arguments) for task in tasks]]
    for outcome in outcomes:
        report(outcome)
    return all(outcome.met for outcome in outcomes)


if __name__ == "__main__":
    try:
        sys.exit(0 if main() else 1)
    except simgen.SimgenError as error:
        sys.exit(f"Error: {error}")
