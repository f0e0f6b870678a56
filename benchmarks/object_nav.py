"""What ObjectNav costs beside PointNav, in CPU time and with no sensors: python -m benchmarks.object_nav PACK"""

import argparse
import time

import gymnasium
import numpy as np

import simgen
from simgen.sim.envs import get_simulator

NUM_ENVS = 256
STEPS = 500


def costs(task: str, pack: str | None) -> tuple[float, float, float]:
    """Milliseconds to load a world, its cached size in kilobytes, and microseconds for one agent's step."""
    # Kernels are compiled or read on their first use.
    warm = gymnasium.make_vec(f"simgen/{task}-v0", NUM_ENVS, sensors=())
    warm.reset(seed=0)
    warm.step(np.zeros(NUM_ENVS, int))
    envs = gymnasium.make_vec(f"simgen/{task}-v0", NUM_ENVS, pack=pack, sensors=())
    scene_cache = get_simulator(envs).scene_cache
    began = time.process_time()
    for world in range(len(scene_cache)):
        scene_cache.load(world)
    loading = time.process_time() - began
    envs.reset(seed=0)
    actions = np.random.default_rng(0).choice(3, (STEPS, NUM_ENVS), p=(0.6, 0.2, 0.2))
    began = time.process_time()
    for batch in actions:
        envs.step(batch)
    stepping = time.process_time() - began
    return 1e3 * loading / len(scene_cache), scene_cache.bytes / 1e3 / len(scene_cache), 1e6 * stepping / actions.size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pack", nargs="?", help="the built-in pack by default")
    pack = parser.parse_args().pack
    point_nav = costs("PointNav", pack)
    object_nav = costs("ObjectNav", pack)
    print("| | PointNav | ObjectNav | Ratio |\n|---|---|---|---|")
    for name, one, other in zip(
        ("Loading a world, ms", "Kept of a world, kB", "A step, µs"), point_nav, object_nav, strict=True
    ):
        print(f"| {name} | {one:.3g} | {other:.3g} | {other / one:.1f} |")
    for policy in ("oracle", "random"):
        print(policy, simgen.evaluate(policy, pack, task="ObjectNav", sensors=()))


if __name__ == "__main__":
    main()
