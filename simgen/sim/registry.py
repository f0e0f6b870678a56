"""The tasks, engines and sensors by name. Each is imported only when it is used."""

from collections.abc import Iterable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from simgen.sim.sensors.base import Sensor
    from simgen.sim.tasks.base import Task

TASKS = {"PointNav": "simgen.sim.tasks.point_nav:PointNav", "ObjectNav": "simgen.sim.tasks.object_nav:ObjectNav"}

ENGINES = {
    "fast": "simgen.sim.engines.fast:FastEngine",
    "mujoco": "simgen.sim.engines.mujoco_solver:mujoco_engine",
    "pybullet": "simgen.sim.engines.bullet_solver:bullet_engine",
}

SENSORS = {
    "lidar": "simgen.sim.sensors.range_sensors:RangeSensors",
    "memory": "simgen.sim.sensors.range_sensors:RangeSensors",
    "ways": "simgen.sim.sensors.range_sensors:RangeSensors",
    "route": "simgen.sim.sensors.range_sensors:RangeSensors",
    "rgb": "simgen.sim.sensors.cameras:Cameras",
    "depth": "simgen.sim.sensors.cameras:Cameras",
    "semantic": "simgen.sim.sensors.cameras:Cameras",
    "odometry": "simgen.sim.odometry:MotionSensors",
    "velocity": "simgen.sim.odometry:MotionSensors",
}
"""One class may serve several sensors, so that they share work."""

RANGE_SENSORS = ("lidar", "memory", "ways", "route")
CAMERA_SENSORS = ("rgb", "depth", "semantic")


def part(table: dict[str, str], name: str) -> Any:
    """The class, or an engine's factory, that a name in one of the tables stands for."""
    return resolve_name(table[name])


def task_class(name: str) -> "type[Task]":
    """Return the class of a registered task."""
    return cast("type[Task]", resolve_name(TASKS[name]))


def sensor_class(name: str) -> "type[Sensor]":
    """Return the class of a registered sensor."""
    return cast("type[Sensor]", resolve_name(SENSORS[name]))


def uses_camera(sensors: Iterable[str]) -> bool:
    """Return whether any of some sensors is a camera's picture."""
    return any(name in CAMERA_SENSORS for name in sensors)
