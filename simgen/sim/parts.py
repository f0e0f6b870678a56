"""The tasks, engines and sensors by name. Each is imported only when it is used."""

from pkgutil import resolve_name
from typing import Any

TASKS = {"PointNav": "simgen.sim.point_nav:PointNav", "ObjectNav": "simgen.sim.object_nav:ObjectNav"}

ENGINES = {
    "fast": "simgen.sim.fast_engine:FastEngine",
    "mujoco": "simgen.sim.dynamics.mujoco_solver:mujoco_engine",
    "pybullet": "simgen.sim.dynamics.bullet_solver:bullet_engine",
}

SENSORS = {
    "lidar": "simgen.sim.range_sensors:RangeSensors",
    "memory": "simgen.sim.range_sensors:RangeSensors",
    "ways": "simgen.sim.range_sensors:RangeSensors",
    "route": "simgen.sim.range_sensors:RangeSensors",
    "rgb": "simgen.sim.vision.cameras:Cameras",
    "depth": "simgen.sim.vision.cameras:Cameras",
    "semantic": "simgen.sim.vision.cameras:Cameras",
    "odometry": "simgen.sim.odometry:MotionSensors",
    "velocity": "simgen.sim.odometry:MotionSensors",
}
"""One class may serve several sensors, so that they share work."""

RANGE_SENSORS = ("lidar", "memory", "ways", "route")
CAMERA_SENSORS = ("rgb", "depth", "semantic")


def part(table: dict[str, str], name: str) -> Any:
    """The class, or an engine's factory, that a name in one of the tables stands for."""
    return resolve_name(table[name])
