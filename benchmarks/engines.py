"""How fast is each engine, and how much memory does a batch take?

A random walk that mostly goes forward bumps into things far more often than a trained policy. It is played with the
lidar, in furnished flats and in a city block. Each row has a process of its own, and is timed in CPU seconds.
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import gymnasium
import numpy as np

import simgen
from benchmarks.worlds import FLAT, valid_worlds
from simgen.sim.registry import ENGINES

_WARM_UP = 3


def walk(engine: str, worlds: list[simgen.World], num_envs: int, steps: int) -> tuple[float, float, float]:
    """Steps a second, the share of them in contact, and the process's peak megabytes."""
    env = gymnasium.make_vec("simgen/PointNav-v0", num_envs, pack=worlds, engine=engine)
    env.reset(seed=0)
    actions = np.random.default_rng(0).choice(3, (_WARM_UP + steps, num_envs), p=(0.6, 0.3, 0.1))
    for row in actions[:_WARM_UP]:
        env.step(row)
    began = time.process_time()
    contact = np.mean([env.step(row)[4]["collided"] for row in actions[_WARM_UP:]])
    rate = num_envs * steps / (time.process_time() - began)
    env.close()
    return rate, float(contact), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slots", type=int, default=256)
    parser.add_argument("--steps", type=int, default=60)
    flags = parser.parse_args()
    scenes = {"8 flats": valid_worlds(FLAT, 8), "city": [simgen.load_family("city").build(0)]}
    print("| Worlds | Engine | Steps/s | In contact, % | Peak memory, MB |\n" + "|---" * 5 + "|")
    for name, worlds in scenes.items():
        for engine in ENGINES:
            # A spawned process would inherit this one's peak memory.
            with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
                rate, contact, memory = pool.submit(walk, engine, worlds, flags.slots, flags.steps).result()
            print(f"| {name} | {engine} | {rate:,.0f} | {100 * contact:.0f} | {memory:.0f} |", flush=True)


if __name__ == "__main__":
    main()
