"""Drives the pretrained navigators through the exported robot adapter, in closed loop.

    python -m benchmarks.adapter [WORLDS_OF_EACH_FAMILY]

The adapter gets a ROS-like scan and the true pose. An episode succeeds when the adapter says that it has arrived and
the simulator agrees. Each robot has the time that it needs to drive four times the shortest path, and 60 s more.
"""

import math
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import gymnasium
import numpy as np

import simgen
from simgen.exports.navigator import Navigator
from simgen.nav.motion import FORWARD, LEFT, RIGHT
from simgen.sim.envs import get_simulator
from simgen.sim.sensors.lidar import lidar_beams

FAMILIES = ("flat", "office", "maze")
EPISODES = 4
# In metres: the adapter's tolerance of 0.5 in a straight line, and a margin for a path around a corner.
ARRIVAL = 0.6


@dataclass(frozen=True)
class Drive:
    """The outcome of one episode."""

    success: bool
    false_arrival: bool
    collided: bool
    seconds: float
    top_speed: float
    top_reverse_speed: float


def drive(env: Any, navigator: Navigator, world: int, episode: int) -> Drive:
    robot = env.unwrapped.robot
    state = get_simulator(env).states[0]
    fan = lidar_beams(robot.lidar)
    observation, info = env.reset(seed=0, options={"world": world, "episode": episode})
    seconds = 60 + 4 * info["geodesic_distance"] / min(0.5, robot.drive.speed)
    navigator.reset()
    speeds = [0.0]
    collided = False
    while not navigator.arrived and len(speeds) * navigator.period < seconds:
        ranges = np.where(observation["lidar"] < robot.lidar.range, observation["lidar"], np.inf)
        pose = (state["x"], state["y"], math.radians(state["yaw"]))
        speed, turn = navigator.step(ranges, fan.first, fan.spacing, pose, (state["goal_x"], state["goal_y"]))
        speeds.append(speed)
        if robot.has_drive:
            action: Any = np.array([speed / robot.drive.speed, math.degrees(turn) / robot.drive.turn_speed])
        elif speed or turn:
            action = FORWARD if speed else LEFT if turn > 0 else RIGHT
        else:
            continue
        observation, _, _, _, info = env.step(action)
        collided |= info["collided"]
    near = info["geodesic_distance"] < ARRIVAL
    seconds = len(speeds) * navigator.period
    return Drive(
        navigator.arrived and near, navigator.arrived and not near, collided, seconds, max(speeds), abs(min(speeds))
    )


def drives_of(robot: str | None, navigator: Navigator, count: int) -> list[Drive]:
    options = simgen.load_policy("pretrained", robot=robot).options | {"sensors": ("lidar",)}
    sampling = simgen.Sampling(EPISODES)
    worlds = [
        simgen.load_family(name).build(seed, body=options["robot"].body, sampling=sampling)
        for name in FAMILIES
        for seed in range(count)
    ]
    # The adapter decides when an episode is over.
    env = gymnasium.make("simgen/PointNav-v0", pack=worlds, success_distance=1e-6, max_steps=10**6, **options)
    levels = [(world, episode) for world in range(len(worlds)) for episode in env.unwrapped.episodes(world)]
    return [drive(env, navigator, world, episode) for world, episode in levels]


def print_row(name: str, drives: list[Drive]) -> None:
    cells = [
        name,
        len(drives),
        sum(each.success for each in drives),
        sum(each.false_arrival for each in drives),
        sum(each.collided for each in drives),
        f"{fmean(each.seconds for each in drives if each.success):.0f}",
        f"{max(each.top_speed for each in drives):.2f}",
        f"{max(each.top_reverse_speed for each in drives):.2f}",
    ]
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def main(count: int = 4) -> None:
    print("| Robot | Episodes | Arrived | False arrivals | Touched something | Mean seconds | Top m/s | In reverse |")
    print("|---" * 8 + "|")
    for robot in (None, "turtlebot", "jackal"):
        with tempfile.TemporaryDirectory() as folder:
            exported = simgen.export_policy("pretrained", Path(folder, "policy"), robot=robot).parent
            print_row(robot or "default", drives_of(robot, Navigator(exported), count))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
