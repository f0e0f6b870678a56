"""What a scene program asked for, before the solver has decided where anything goes."""

from dataclasses import dataclass, field

from simgen.errors import SimgenError
from simgen.scene.parameters import Parameter
from simgen.world.assets import Asset, Vec2, Vec3
from simgen.world.episodes import Episode
from simgen.world.findings import Finding
from simgen.world.origin import ParameterValue
from simgen.world.world import Bounds

WALL_HEIGHT, WALL_THICKNESS = 2.5, 0.1


class SceneError(SimgenError):
    """A program gave no world. It carries the `code` finding that says why."""

    def __init__(self, message: str, line: int | None = None, objects: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.finding = Finding("code", message, objects, line)


class UnsolvedError(SceneError):
    """A program ran, but the solver could not do all that it asked. Another seed may fare better."""


@dataclass(frozen=True)
class WallOrder:
    id: str
    start: Vec2
    end: Vec2
    height: float
    thickness: float
    line: int | None


@dataclass(frozen=True)
class RoomOrder:
    """A room of about `area` m², or exactly at `rectangle` when the program said where."""

    id: str
    kind: str
    area: float
    private: bool
    rectangle: Bounds | None
    line: int | None


@dataclass(frozen=True)
class DoorOrder:
    """A door between two rooms, from one room to the outside, or with no room in whatever wall is `at`."""

    id: str
    rooms: tuple[str, ...]
    width: float
    at: Vec2 | None
    line: int | None


@dataclass(frozen=True)
class ObjectOrder:
    """An object exactly `at` a place, or wherever its room, `against` and its relation to `anchor` allow.

    `clearance` is the depth of floor in front of it that the solver keeps clear.
    """

    id: str
    category: str
    asset: Asset
    fixed: bool
    line: int | None
    at: Vec3 | None = None
    yaw: float | None = None
    room: str | None = None
    against: str | None = None
    relation: str | None = None
    anchor: str | None = None
    clearance: float = 0.0


@dataclass
class Draft:
    """The orders of one run of a program, and the parameter values that it ran with."""

    ground: Vec2 | None = None
    walls: list[WallOrder] = field(default_factory=list)
    rooms: dict[str, RoomOrder] = field(default_factory=dict)
    doors: list[DoorOrder] = field(default_factory=list)
    objects: dict[str, ObjectOrder] = field(default_factory=dict)
    episodes: list[Episode] = field(default_factory=list)
    parameters: dict[str, Parameter] = field(default_factory=dict)
    values: dict[str, ParameterValue] = field(default_factory=dict)
