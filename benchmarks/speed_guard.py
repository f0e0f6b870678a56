"""The speed ratios that a refactoring must keep, against those recorded in `results/speed_guard.json`.

Each ratio is a simgen rate divided by MuJoCo's lidar step rate in the same flat, timed alternately on one core. So it
depends far less on the machine than a rate does. Pass --record after a change that is meant to alter them.
"""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path

import gymnasium
import numpy as np

import simgen
from benchmarks import lidar_steps, ppo_overhead
from benchmarks.timing import machine, median_rates, use_one_core
from benchmarks.worlds import FLAT, valid_worlds
from simgen.learn.envs import make_training_env
from simgen.learn.presets import DEFAULT_PRESET, load_preset

RECORD = Path(__file__).parent / "results" / "speed_guard.json"
REFERENCE = "MuJoCo"
LEAST_SHARE = 0.8
"""A ratio under this share of the recorded one is a regression. Repeated runs differ by less."""


def camera_steps(world: simgen.World) -> Callable[[], int]:
    envs = gymnasium.make_vec("simgen/PointNav-v0", num_envs=64, pack=[world], sensors=("rgb", "depth"), threads=1)
    envs.reset(seed=0)
    actions = np.random.default_rng(0).choice(3, (100, 64), p=(0.6, 0.2, 0.2))

    def run() -> int:
        for row in actions:
            envs.step(row)
        return actions.size

    return run


def building() -> int:
    family = simgen.load_family("flat")
    return len([family.attempt(seed) for seed in range(3)])


def measure() -> dict[str, float]:
    use_one_core()
    worlds = valid_worlds(FLAT, 4)
    preset = load_preset(DEFAULT_PRESET)
    contenders = {
        REFERENCE: lidar_steps.mujoco_steps(worlds[0], welded=True),
        "lidar steps, batch": lidar_steps.simgen_batch(worlds[0]),
        "lidar steps, single": lidar_steps.simgen_single(worlds[0]),
        "RGB-D steps, batch": camera_steps(worlds[0]),
        "training steps": ppo_overhead.training(make_training_env(worlds, preset), preset),
        "flats built and checked": building,
    }
    rates = median_rates(contenders, rounds=9)
    reference = rates.pop(REFERENCE)
    return {name: float(f"{rate / reference:.3g}") for name, rate in rates.items()}


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true", help="Replace the recorded ratios with today's.")
    arguments = parser.parse_args()
    ratios = measure()
    if arguments.record:
        RECORD.write_text(json.dumps({"machine": machine(), "ratios": ratios}, indent=1) + "\n")
    recorded = json.loads(RECORD.read_text())["ratios"]
    print(f"{machine()}; one core")
    for name, ratio in ratios.items():
        print(f"{name:<26}{ratio:>10g}, which is {ratio / recorded[name]:.0%} of the recorded {recorded[name]:g}")
    return all(ratio >= LEAST_SHARE * recorded[name] for name, ratio in ratios.items())


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
