"""Navigators on public maps that none of them was trained on: BARN, ROS maps and Moving AI grids.

    python -m benchmarks.real_maps DATA [NAME=RUN ...]

DATA has the folders barn, ros_maps and movingai. Each NAME=RUN is a column beside pretrained, greedy and oracle.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import simgen
from benchmarks.timing import machine

BARN = {"start": (-2.25, 3, 90), "goal": (-2.25, 13)}
ROS = ("turtlebot3_world", "turtlebot4_maze", "nav2_depot", "aws_warehouse", "willow_garage")
GRIDS = ("room-32-32-4", "room-64-64-8", "random-32-32-20", "warehouse-10-20-10-2-1", "maze-32-32-2", "Berlin_1_256")
LONGEST = 30
BARN_TRIES = 5
TARGETS = {"BARN": 0.95, **dict.fromkeys(ROS, 0.9), **dict.fromkeys(GRIDS[:4], 0.8), "jackal, BARN": 0.88}


def imported(files, robot=None, **options):
    body = simgen.load_robot(robot).body if robot else simgen.Body()
    with tempfile.TemporaryDirectory() as folder:
        return list(simgen.import_maps(files, Path(folder, "pack"), body=body, **options))


def places(data):
    yield "BARN", imported(data / "barn", **BARN) * BARN_TRIES
    for name in ROS:
        yield name, imported(data / "ros_maps" / name)
    for name in GRIDS:
        scenarios = data / "movingai" / f"{name}-random-1.scen"
        (world,) = imported(data / "movingai" / f"{name}.map", scenarios=scenarios)
        ratio = max(np.array([each.length for each in world.episodes]) / np.loadtxt(scenarios, skiprows=1, usecols=8))
        finished = simgen.evaluate("oracle", [world]).success
        print(f"({name}: {len(world.episodes)} scenarios, geodesic / published <= {ratio:.3f}, oracle {finished:.1%})")
        yield name, [replace(world, episodes=tuple(each for each in world.episodes if each.length <= LONGEST))]


def row(name, policies, worlds, **options):
    scores = [simgen.evaluate(policy, worlds, protocol="standard", **options) for policy in policies]
    cells = "".join(f"{each.success:>9.1%} ({each.spl:.2f})" for each in scores)
    print(f"{name:<24}{scores[0].episodes:>5}{cells}", flush=True)
    return {name: scores[0].success}


def main(data, *runs):
    data = Path(data)
    policies = {"pretrained": "pretrained", **dict(run.split("=", 1) for run in runs)}
    policies |= {"greedy": "greedy", "oracle": "oracle"}
    print(machine())
    print(f"{'Success (SPL)':<29}" + "".join(f"{name:>16}" for name in policies))
    found = {}
    for name, worlds in places(data):
        found |= row(name, policies.values(), worlds)
    print("With continuous actions, and any collision a failure")
    for robot in ("jackal", "turtlebot"):
        options = {"robot": robot, "actions": "continuous", "end_on_collision": True}
        sets = {"BARN": imported(data / "barn", robot, **BARN)}
        sets["ROS maps"] = imported(
            [data / "ros_maps" / name for name in ROS], robot, sampling=simgen.Sampling(20, (3, LONGEST))
        )
        for name, worlds in sets.items():
            found |= row(f"{robot}, {name}", ("pretrained", "greedy", "oracle"), worlds, **options)
    missed = [name for name, target in TARGETS.items() if found[name] < target]
    print(f"Targets: {f'MISSED on {missed}' if missed else 'met'}")
    return not missed


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sys.exit(0 if main(*sys.argv[1:]) else 1)
