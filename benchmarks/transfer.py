"""Does a policy that was trained on the fast engine still work with contact dynamics?

It trains the lidar preset on furnished flats, or takes a run, and plays the same episodes of unseen flats on every
engine. The policy may lose at most 5 points of success. The 95% intervals are cluster-robust, by flat.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy import stats

import simgen
from benchmarks.worlds import FLAT
from simgen.apps.cli.display import progress_display
from simgen.core.parallel.pool import available_cores
from simgen.sim.registry import ENGINES

MOST_LOST = 5.0


def loss(fast: simgen.Evaluation, other: simgen.Evaluation) -> tuple[float, float]:
    """The points of success lost on the same episodes, and the half width of an interval over worlds."""
    lost = np.array([int(a.success) - int(b.success) for a, b in zip(fast.results, other.results, strict=True)])
    worlds = np.unique([result.world for result in fast.results], return_inverse=True)[1]
    count = worlds.max() + 1
    if count < 2:
        return 100 * lost.mean(), np.inf
    error = np.sqrt(count / (count - 1) * (np.bincount(worlds, lost - lost.mean()) ** 2).sum()) / len(lost)
    return 100 * lost.mean(), 100 * error * stats.t.ppf(0.975, count - 1)


def compare(policy: str | Path, pack: simgen.Pack, seed: int) -> bool:
    """Print a row for each engine, and say whether all meet the target."""
    print("| Engine | Episodes | Success, % | Points lost | SPL | Steps in contact, % | CPU seconds |")
    print("|---" * 7 + "|")
    found = {}
    met = True
    for engine in ENGINES:
        began = time.process_time()
        with progress_display() as progress:
            result = found[engine] = simgen.evaluate(policy, pack, seed=seed, engine=engine, progress=progress)
        seconds = time.process_time() - began
        low, high = result.interval()
        lost, half_width = loss(found["fast"], result)
        contact = sum(each.collisions for each in result.results) / sum(len(each.path) - 1 for each in result.results)
        points_lost = "-" if engine == "fast" else f"{lost:.1f} ± {half_width:.1f}"
        met &= lost <= MOST_LOST
        print(
            f"| {engine} | {result.episodes} | {100 * result.success:.1f} ({100 * low:.1f} to {100 * high:.1f}) "
            f"| {points_lost} | {result.spl:.3f} | {100 * contact:.1f} "
            f"| {seconds:.0f} |",
            flush=True,
        )
    print(f"\nAt most {MOST_LOST:g} points lost: {'met' if met else 'NOT met'}")
    return met


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy", help="a run folder to take instead of training")
    parser.add_argument("--test", help="a pack that the policy has not seen, instead of new flats")
    parser.add_argument("--train-worlds", type=int, default=100)
    parser.add_argument("--test-worlds", type=int, default=50, help="with 20 episodes each")
    parser.add_argument("--steps", type=int, default=2_000_000)
    parser.add_argument("--actions", choices=("discrete", "continuous"), default="discrete", help="to train with")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int, default=available_cores())
    flags = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        policy = flags.policy
        with progress_display() as progress:

            def flats(name: str, count: int, seed: int) -> simgen.Pack:
                return simgen.generate(
                    FLAT, folder / name, count=count, seed=seed, workers=flags.workers, progress=progress
                )

            test = simgen.Pack(flags.test) if flags.test else flats("test", flags.test_worlds, 2 * flags.seed + 1)
            if policy is None:
                seen = flats("train", flags.train_worlds, 2 * flags.seed)
                policy = folder / "run"
                if {world.hash for world in seen.info} & {world.hash for world in test.info}:
                    parser.error("the test pack has some of the flats to train on: change --seed")
                simgen.train(seen, policy, steps=flags.steps, seed=flags.seed, actions=flags.actions, progress=progress)
        return int(not compare(policy, test, flags.seed))


if __name__ == "__main__":
    raise SystemExit(main())
