"""A robot: its body, drive, sensors and noise. docs/robots.md describes the file that sets them."""

import numbers
import os
from dataclasses import dataclass, field

from pydantic import ConfigDict, with_config

from simgen.core.errors import InputError, require_whole
from simgen.core.files import library
from simgen.core.files.readers import read_yaml
from simgen.world.navigation import DEFAULT_BODY, Body

_MOST_PIXELS_ACROSS = 4096
_MOST_BEAMS = 8192


def _require(part: object, name: str, low: float, high: float, unit: str, *, optional: bool = False) -> None:
    value = getattr(part, name)
    if value is None and optional:
        return
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not low <= float(value) <= high:
        owner = type(part).__name__.lower()
        raise InputError(f"The {owner}'s {name} must be from {low:g} to {high:g}{unit}, not {value!r}.")


@dataclass(frozen=True)
class Drive:
    """A differential drive, as continuous actions meet it. A command holds for `period`, and is `latency` late.

    Units are metres, degrees and seconds. `reverse_speed` None is `speed`, and an acceleration of None is unlimited.
    """

    period: float = 0.25
    speed: float = 1.0
    reverse_speed: float | None = None
    turn_speed: float = 60.0
    acceleration: float | None = None
    turn_acceleration: float | None = None
    latency: float = 0.0

    def __post_init__(self) -> None:
        _require(self, "period", 0.001, 10, " s")
        _require(self, "speed", 0.001, 50, " m/s")
        _require(self, "reverse_speed", 0, 50, " m/s", optional=True)
        _require(self, "turn_speed", 0.1, 3600, " degrees/s")
        _require(self, "acceleration", 0.001, 1e4, " m/s²", optional=True)
        _require(self, "turn_acceleration", 0.1, 1e6, " degrees/s²", optional=True)
        _require(self, "latency", 0, 5, " s")


@dataclass(frozen=True)
class Lidar:
    """`beams` over an `arc` of degrees that is centred ahead, out to `range` metres.

    With a `height` it scans that plane. Without, it sees the nearest obstacle within the body's height.
    """

    beams: int = 64
    arc: float = 360.0
    range: float = 10.0
    height: float | None = None

    def __post_init__(self) -> None:
        require_whole("The lidar's beams", self.beams, 1)
        _require(self, "beams", 1, _MOST_BEAMS, "")
        _require(self, "arc", 1, 360, " degrees")
        _require(self, "range", 0.1, 1000, " m")
        _require(self, "height", 0.001, 100, " m", optional=True)


@dataclass(frozen=True)
class Camera:
    """A pinhole on the body's axis, with square pixels. `resolution` is rows and columns, and `fov` is across.

    `height` None is nine tenths of the body's. A positive `pitch` looks up. Depth is cut off at `range` metres.
    """

    resolution: tuple[int, int] = (64, 64)
    fov: float = 90.0
    height: float | None = None
    pitch: float = 0.0
    range: float = 20.0

    def __post_init__(self) -> None:
        sides = list(self.resolution) if hasattr(self.resolution, "__iter__") else []
        if len(sides) != 2 or not all(isinstance(n, numbers.Integral) and 1 <= n <= _MOST_PIXELS_ACROSS for n in sides):
            raise InputError(
                f"The camera's resolution must be (rows, columns), each a whole number from 1 to "
                f"{_MOST_PIXELS_ACROSS}, not {self.resolution!r}."
            )
        object.__setattr__(self, "resolution", (int(sides[0]), int(sides[1])))
        _require(self, "fov", 1, 170, " degrees")
        _require(self, "height", 0.001, 1000, " m", optional=True)
        _require(self, "pitch", -90, 90, " degrees")
        _require(self, "range", 0.1, 10_000, " m")


@dataclass(frozen=True)
class Noise:
    """Standard deviations of Gaussian noise, drawn from the environment's seed.

    `lidar` is in metres, and `rgb` in levels of 255. `depth` is a share of the depth.
    `odometry` and `actuation` are shares of each step's motion.
    """

    lidar: float = 0.0
    depth: float = 0.0
    rgb: float = 0.0
    odometry: float = 0.0
    actuation: float = 0.0

    def __post_init__(self) -> None:
        _require(self, "lidar", 0, 10, " m")
        _require(self, "rgb", 0, 255, " levels")
        for name in ("depth", "odometry", "actuation"):
            _require(self, name, 0, 1, "")


@with_config(ConfigDict(extra="forbid", allow_inf_nan=False))
@dataclass(frozen=True)
class Robot:
    """What a robot file holds. `mass`, in kg, and `force`, the drive's greatest push in newtons, count in physics."""

    body: Body = DEFAULT_BODY
    mass: float = 15.0
    force: float = 40.0
    drive: Drive = field(default_factory=Drive)
    lidar: Lidar = field(default_factory=Lidar)
    camera: Camera = field(default_factory=Camera)
    noise: Noise = field(default_factory=Noise)

    def __post_init__(self) -> None:
        _require(self, "mass", 0.01, 1e4, " kg")
        _require(self, "force", 0.01, 1e6, " N")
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
    """A robot from a preset's name or a robot file."""
    if isinstance(robot, Robot):
        return robot
    if not isinstance(robot, str | os.PathLike):
        raise InputError(f"robot must be a preset's name, a robot file or a simgen.Robot, not {robot!r}.")
    return read_yaml(library.locate("robot", robot, "agents/robots", ".yaml"), Robot)
