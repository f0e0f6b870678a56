"""The tasks, engines and sensors by name. Each is imported only when it is used."""

from pkgutil import resolve_name
from typing import Any

TASKS = {"PointNav": "point_nav:PointNav", "ObjectNav": "object_nav:ObjectNav"}

ENGINES = {
    "fast": "fast_engine:FastEngine",
    "mujoco": "dynamics.mujoco_solver:mujoco_engine",
    "pybullet": "dynamics.bullet_solver:bullet_engine",
}

SENSORS = {
    "lidar": "range_sensors:RangeSensors",
    "memory": "range_sensors:RangeSensors",
    "ways": "range_sensors:RangeSensors",
    "route": "range_sensors:RangeSensors",
    "rgb": "vision.cameras:Cameras",
    "depth": "vision.cameras:Cameras",
    "semantic": "vision.cameras:Cameras",
    "odometry": "odometry:MotionSensors",
    "velocity": "odometry:MotionSensors",
}
"""One class may serve several sensors, so that they share work."""

RANGE_SENSORS = ("lidar", "memory", "ways", "route")
CAMERA_SENSORS = ("rgb", "depth", "semantic")


def part(table: dict[str, str], name: str) -> Any:
    """The class, or an engine's factory, that a name in one of the tables stands for."""
    return resolve_name(f"simgen.sim.{table[name]}")
