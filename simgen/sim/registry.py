"""The tasks, engines and sensors by name. Each is imported only when it is used.

To add one, write a subclass of `Task`, `Engine` or `Sensor` in a file of its own, and add a line to its table. The
options, the spaces, the memory estimate and the conformance tests take all else from the class.
"""

from collections.abc import Iterable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from simgen.sim.engines.base import Engine
    from simgen.sim.sensors.base import Sensor
    from simgen.sim.tasks.base import Task

TASKS = {
    "PointNav": "simgen.sim.tasks.point_nav:PointNav",
    "ObjectNav": "simgen.sim.tasks.object_nav:ObjectNav",
}

ENGINES = {
    "fast": "simgen.sim.engines.fast:FastEngine",
    "mujoco": "simgen.sim.engines.mujoco_solver:MujocoEngine",
    "pybullet": "simgen.sim.engines.bullet_solver:BulletEngine",
}

SENSORS = {
    "lidar": "simgen.sim.sensors.lidar:LidarSensor",
    "memory": "simgen.sim.sensors.memory:MemorySensor",
    "ways": "simgen.sim.sensors.ways:WaysSensor",
    "route": "simgen.sim.sensors.route:RouteSensor",
    "rgb": "simgen.sim.sensors.cameras:Cameras",
    "depth": "simgen.sim.sensors.cameras:Cameras",
    "semantic": "simgen.sim.sensors.cameras:Cameras",
    "odometry": "simgen.sim.sensors.odometry:OdometrySensor",
    "velocity": "simgen.sim.sensors.odometry:VelocitySensor",
}
"""One class may serve several names, so that they share work."""


def task_class(name: str) -> "type[Task]":
    """Return the class of a registered task."""
    return cast("type[Task]", resolve_name(TASKS[name]))


def engine_class(name: str) -> "type[Engine]":
    """Return the class of a registered engine."""
    return cast("type[Engine]", resolve_name(ENGINES[name]))


def sensor_class(name: str) -> "type[Sensor]":
    """Return the class of a registered sensor."""
    return cast("type[Sensor]", resolve_name(SENSORS[name]))


def with_required_sensors(names: Iterable[str]) -> list[str]:
    """Return the named sensors and their dependencies, in dependency order."""
    ordered: list[str] = []
    for name in names:
        ordered += [*with_required_sensors(sensor_class(name).requires), name]
    return list(dict.fromkeys(ordered))


def robot_parts_used(sensors: Iterable[str]) -> set[str]:
    """Return the attributes of `Robot`, such as "lidar", on which the readings of the `sensors` depend."""
    parts = (sensor_class(name).robot_part for name in with_required_sensors(sensors))
    return {part for part in parts if part is not None}


def uses_camera(sensors: Iterable[str]) -> bool:
    """Return whether any of the `sensors` needs the robot's camera."""
    return "camera" in robot_parts_used(sensors)
