"""A robot: its body, drive, sensors and noise. A robot file has the same keys, in YAML."""

import numbers
import os
from dataclasses import dataclass, field

from pydantic import ConfigDict, with_config

from simgen.core.errors import InputError, require_whole
from simgen.core.files import library
from simgen.core.files.readers import read_yaml
from simgen.world.navigation import DEFAULT_BODY, Body

_MAX_IMAGE_SIDE = 4096
_MAX_BEAMS = 8192


def _require_range(part: object, name: str, low: float, high: float, unit: str = "", *, optional: bool = False) -> None:
    """Refuse a field of a part of a robot unless it is a number in a range, or None if it is `optional`."""
    value = getattr(part, name)
    if value is None and optional:
        return
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not low <= float(value) <= high:
        owner = type(part).__name__.lower()
        valid = f"{low:g} to {high:g} {unit}".strip()
        raise InputError(f"The {owner}'s {name} must be from {valid}, not {value!r}.")


@dataclass(frozen=True)
class Drive:
    """A differential drive, which carries out continuous actions.

    A continuous action is a linear and an angular velocity, each as a fraction of its maximum, in -1..1. After the
    latency, the drive approaches them within its acceleration limits, and the robot follows the arc that results. Each
    episode starts at rest. A collision stops the robot. With `sliding=True` it keeps its speed along the obstacle.

    Discrete actions ignore the drive: they are 0.25 m or 15° from rest to rest. A robot that covers less than that in a
    period gets more steps in proportion before its episode is truncated. Rewards are still per step.

    Attributes:
        period: How long one action holds, in seconds.
        speed: The greatest speed ahead, in m/s.
        reverse_speed: The greatest speed backwards, in m/s. None is the same as `speed`.
        turn_speed: The greatest rate of turn, in degrees/s.
        acceleration: In m/s². None is unlimited.
        turn_acceleration: In degrees/s². None is unlimited.
        latency: The seconds from a command to its effect. It need not be whole periods.

    Example:
        >>> import simgen
        >>> robot = simgen.Robot(drive=simgen.Drive(period=0.1, speed=0.5, latency=0.05))
        >>> robot.has_drive
        True
    """

    period: float = 0.25
    speed: float = 1.0
    reverse_speed: float | None = None
    turn_speed: float = 60.0
    acceleration: float | None = None
    turn_acceleration: float | None = None
    latency: float = 0.0

    def __post_init__(self) -> None:
        _require_range(self, "period", 0.001, 10, "s")
        _require_range(self, "speed", 0.001, 50, "m/s")
        _require_range(self, "reverse_speed", 0, 50, "m/s", optional=True)
        _require_range(self, "turn_speed", 0.1, 3600, "degrees/s")
        _require_range(self, "acceleration", 0.001, 1e4, "m/s²", optional=True)
        _require_range(self, "turn_acceleration", 0.1, 1e6, "degrees/s²", optional=True)
        _require_range(self, "latency", 0, 5, "s")


@dataclass(frozen=True)
class Lidar:
    """A planar lidar on the body's axis.

    Beams run counter-clockwise: from straight ahead over a full circle, and from the right end to the left end of a
    smaller arc, as in a ROS `LaserScan`. A beam that hits nothing reads `range`.

    Attributes:
        beams: The number of beams.
        arc: The degrees that they cover, centred straight ahead.
        range: The furthest that it sees, in metres.
        height: The height of the plane that it scans, in metres. It then misses what lies above or below, and the
            edges of the ground, of water and of pits. None sees the nearest thing that can stop the body.

    Example:
        >>> import simgen
        >>> import gymnasium
        >>> robot = simgen.Robot(lidar=simgen.Lidar(beams=181, arc=180, range=8))
        >>> gymnasium.make("simgen/PointNav-v0", robot=robot).observation_space["lidar"].shape
        (181,)
    """

    beams: int = 64
    arc: float = 360.0
    range: float = 10.0
    height: float | None = None

    def __post_init__(self) -> None:
        require_whole("The lidar's beams", self.beams, 1)
        _require_range(self, "beams", 1, _MAX_BEAMS)
        _require_range(self, "arc", 1, 360, "degrees")
        _require_range(self, "range", 0.1, 1000, "m")
        _require_range(self, "height", 0.001, 100, "m", optional=True)


@dataclass(frozen=True)
class Camera:
    """A pinhole camera on the body's axis, with square pixels. It gives the sensors `rgb`, `depth` and `semantic`.

    Attributes:
        resolution: The numbers of rows and columns.
        fov: The horizontal field of view, in degrees.
        height: Its height above the ground, in metres. None is nine tenths of the body's.
        pitch: The degrees by which it looks up. A negative pitch looks down.
        range: The metres at which depth is cut off.

    Example:
        >>> import simgen
        >>> import gymnasium
        >>> robot = simgen.Robot(camera=simgen.Camera(resolution=(48, 64), fov=70))
        >>> gymnasium.make("simgen/PointNav-v0", robot=robot, sensors=("depth",)).observation_space["depth"].shape
        (48, 64, 1)
    """

    resolution: tuple[int, int] = (64, 64)
    fov: float = 90.0
    height: float | None = None
    pitch: float = 0.0
    range: float = 20.0

    def __post_init__(self) -> None:
        sides = list(self.resolution) if hasattr(self.resolution, "__iter__") else []
        if len(sides) != 2 or not all(isinstance(n, numbers.Integral) and 1 <= n <= _MAX_IMAGE_SIDE for n in sides):
            raise InputError(
                f"The camera's resolution must be (rows, columns), each a whole number from 1 to "
                f"{_MAX_IMAGE_SIDE}, not {self.resolution!r}."
            )
        object.__setattr__(self, "resolution", (int(sides[0]), int(sides[1])))
        _require_range(self, "fov", 1, 170, "degrees")
        _require_range(self, "height", 0.001, 1000, "m", optional=True)
        _require_range(self, "pitch", -90, 90, "degrees")
        _require_range(self, "range", 0.1, 10_000, "m")


@dataclass(frozen=True)
class Noise:
    """The standard deviations of a robot's Gaussian noise.

    Noise follows the environment's seed. It does not change which episodes are sampled, and one kind does not change
    another's numbers. The environment option `noise=` takes one of these, or a dict, in place of the robot's.

    Attributes:
        lidar: Metres, added to each beam that hits.
        depth: A fraction of the depth, added to each pixel.
        rgb: Intensity levels (0 to 255), added to each pixel.
        odometry: A fraction of each step's measured motion. The errors add up in every sensor that uses odometry,
            and in PointNav's `goal`. Rewards and `info` use the true pose.
        actuation: A fraction of each step's length and turn, as driven. Driving also veers, by this fraction of a
            radian for each metre, and the same goes for `odometry`.

    Example:
        >>> import simgen
        >>> import gymnasium
        >>> env = gymnasium.make("simgen/PointNav-v0", noise=simgen.Noise(lidar=0.02, odometry=0.05))
        >>> env.unwrapped.robot.noise.lidar
        0.02
    """

    lidar: float = 0.0
    depth: float = 0.0
    rgb: float = 0.0
    odometry: float = 0.0
    actuation: float = 0.0

    def __post_init__(self) -> None:
        _require_range(self, "lidar", 0, 10, "m")
        _require_range(self, "rgb", 0, 255, "levels")
        for name in ("depth", "odometry", "actuation"):
            _require_range(self, name, 0, 1)


@with_config(ConfigDict(extra="forbid", allow_inf_nan=False))
@dataclass(frozen=True)
class Robot:
    """A robot, for the `robot=` of an environment, `train` or `evaluate`. A robot file has the same keys.

    If its body differs from the one that a pack was checked for, each episode is checked again when its world is
    loaded, and those that it cannot play are left out with a warning.

    Attributes:
        body: Its size, as an upright cylinder.
        mass: In kg. It counts only in the physics engines.
        force: The drive's greatest push, in newtons. It counts only in the physics engines, where an object slides
            if it is lighter than `force` / 4.9 kg.
        drive: Its speeds, accelerations and latency.
        lidar: Its lidar.
        camera: Its camera.
        noise: The noise of its sensors and its drive.

    Example:
        >>> import simgen
        >>> robot = simgen.Robot(body=simgen.Body(radius=0.25, height=0.5))
        >>> robot.eye_height
        0.45
    """

    body: Body = DEFAULT_BODY
    mass: float = 15.0
    force: float = 40.0
    drive: Drive = field(default_factory=Drive)
    lidar: Lidar = field(default_factory=Lidar)
    camera: Camera = field(default_factory=Camera)
    noise: Noise = field(default_factory=Noise)

    def __post_init__(self) -> None:
        _require_range(self, "mass", 0.01, 1e4, "kg")
        _require_range(self, "force", 0.01, 1e6, "N")
        for name, kind in (("body", Body), ("drive", Drive), ("lidar", Lidar), ("camera", Camera), ("noise", Noise)):
            if not isinstance(getattr(self, name), kind):
                raise InputError(f"A robot's {name} must be a simgen.{kind.__name__}, not {getattr(self, name)!r}.")

    @property
    def has_drive(self) -> bool:
        """Whether its drive differs from the default one, whose full step is a discrete move."""
        return self.drive != Drive()

    @property
    def eye_height(self) -> float:
        """The camera's height above the ground, in metres."""
        return 0.9 * self.body.height if self.camera.height is None else self.camera.height


RobotLike = Robot | str | os.PathLike[str]


def load_robot(robot: RobotLike) -> Robot:
    """Read a robot from a preset or a robot file.

    Args:
        robot: A file's path, or the name of a preset: "turtlebot", "jackal", or your own in `agents/robots/` under the
            current folder or one in `SIMGEN_PATH`. A `Robot` is returned as it is.

    Returns:
        The robot.

    Raises:
        InputError: If there is no such preset, or the file is not valid.

    Example:
        >>> import simgen
        >>> simgen.load_robot("turtlebot").lidar.beams
        360
    """
    if isinstance(robot, Robot):
        return robot
    if not isinstance(robot, str | os.PathLike):
        raise InputError(f"robot must be a preset's name, a robot file or a simgen.Robot, not {robot!r}.")
    return read_yaml(library.locate("robot", robot, "agents/robots", ".yaml"), Robot)
