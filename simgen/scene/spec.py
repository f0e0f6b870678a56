"""What a scene program asked for, before the solver has decided where anything goes."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import shapely

from simgen.core.errors import InputError, SimgenError
from simgen.scene.assets.tables import Style
from simgen.scene.parameters import Parameter
from simgen.world.assets import Asset, Vec2, Vec3
from simgen.world.findings import Finding
from simgen.world.ground import is_drivable
from simgen.world.materials import Ambience, Finish
from simgen.world.navigation import Episode
from simgen.world.origin import ParameterValue, SkillCode
from simgen.world.world import SceneObject

if TYPE_CHECKING:
    from simgen.scene.floor_plan.building import Building

WALL_HEIGHT, WALL_THICKNESS = 2.5, 0.1
MAX_OBJECTS = 5000
OUTSIDE, GROUND, TERRACE = "outside", "ground", "terrace"
"""Names for the ground that no room, way or paving covers, the whole ground, and what an L or a U leaves open."""

Outline = tuple[Vec2, ...]
Pose = tuple[float, float, float, float]
"""x, y, the underside's height, and yaw in degrees."""


class SceneError(SimgenError):
    """A program gave no world. It carries the `code` finding that says why."""

    def __init__(self, message: str, line: int | None = None, objects: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.finding = Finding("code", message, objects, line)


class UnsolvedError(SceneError):
    """A program ran, but the solver could not do all that it asked. Another seed may fare better."""


@dataclass(frozen=True)
class WallSpec:
    id: str
    start: Vec2
    end: Vec2
    height: float
    thickness: float
    line: int | None
    finish: Finish | None = None


@dataclass(frozen=True)
class RoomSpec:
    """A room of about `area` m², or exactly within `outline`. If it `may_grow`, the program named no area."""

    id: str
    kind: str
    area: float
    outline: Outline | None
    line: int | None
    height: float = WALL_HEIGHT
    floor: Finish | None = None
    may_grow: bool = False


@dataclass(frozen=True)
class OpeningSpec:
    """A door or a window: between two rooms, from one to the outside, or with no room in whatever wall is `at`."""

    id: str
    rooms: tuple[str, ...]
    width: float
    at: Vec2 | None
    line: int | None
    closed: bool = False
    sill: float = 0.0


@dataclass(frozen=True)
class FloorPlanSpec:
    """How the rooms make a building. With `windows` None, only rooms that the solver lays out get them."""

    shape: str = "rectangle"
    garden: float = 0.0
    loops: float = 0.0
    entrance: bool = False
    windows: bool | None = None
    line: int | None = None


@dataclass(frozen=True)
class RegionSpec:
    """A patch of ground. With no `finish` it is not drawn, and only says where things go.

    Things `along` it follow its `edges`, and stand on their left. `fronts` are the directions in which a street lies.
    `drivable` is as in `Region`.
    """

    id: str
    kind: str
    shape: shapely.Geometry
    finish: Finish | None
    line: int | None
    edges: tuple[Outline, ...] = ()
    fronts: tuple[int, ...] = ()
    under: str | None = None
    drivable: bool | None = None

    @property
    def is_hazard(self) -> bool:
        return not is_drivable(self.finish, self.drivable)


@dataclass(frozen=True)
class AssetSpec:
    """What to make, and what is usual for it. `clearance` is the depth of floor that its front needs.

    `look` is the sizes and the colour that were asked for. `rescale` makes it with each side so many times as long.
    """

    category: str
    make: Callable[["ObjectSpec"], Asset]
    fixed: bool = False
    against: str | None = None
    clearance: float = 0.0
    mount: float | None = None
    vehicle: bool = False
    look: Hashable = None
    rescale: Callable[["ObjectSpec", Vec3], Asset] | None = None


@dataclass(frozen=True)
class PatternSpec:
    """Copies of the orders `members`, of which the solver finds the number: from `least` to `most`."""

    kind: Literal["rows", "along", "scatter"]
    members: tuple[str, ...] = ()
    least: int = 1
    most: int = MAX_OBJECTS
    double: bool = False
    aisle: float = 1.4
    spacing: float = 0.0
    run: int = MAX_OBJECTS
    gaps: float = 0.0
    margin: float | None = None
    density: float | None = None
    clumps: int = 0


@dataclass(frozen=True)
class ObjectSpec:
    """An object exactly `at` a place, or wherever its spaces, `against` and its relation to `anchor` allow.

    `within` and `along` are ids of rooms and regions. With neither, it tries the rooms that it `suits` first,
    among which None is the outside. A copy that a pattern made names its `template`.

    After keep(), an object that is not to change is `kept` as it was built. One that is changed may stay as near to
    its `home` as it can, or at an `offset` in its anchor's frame. One that only makes room is `displaced` from a pose.
    One that is `against` something only `by_habit`, as a plant is in a corner, gives that up before another is moved.
    """

    id: str
    item: AssetSpec
    line: int | None
    fixed: bool = False
    at: Vec3 | None = None
    yaw: float | None = None
    room: str | None = None
    within: tuple[str, ...] = ()
    along: tuple[str, ...] = ()
    against: str | None = None
    middle: bool = False
    relation: str | None = None
    anchor: str | None = None
    distance: Vec2 | None = None
    optional: bool = False
    pattern: PatternSpec | None = None
    template: str | None = None
    suits: tuple[str | None, ...] = ()
    kept: SceneObject | None = None
    home: Pose | None = None
    offset: Pose | None = None
    displaced: Pose | None = None
    by_habit: bool = False

    @property
    def category(self) -> str:
        return self.item.category

    @property
    def is_unplaced(self) -> bool:
        """Whether the program said nothing of where it goes."""
        return self.at is None and self.anchor is None and not (self.within or self.along or self.home)

    @cached_property
    def asset(self) -> Asset:
        try:
            return self.item.make(self)
        except InputError as error:
            raise SceneError(f"place(): {error}", self.line, (self.id,)) from None


@dataclass
class SceneSpec:
    """The orders of one run of a program, and the parameter values that it ran with."""

    ground: Vec2 | None = None
    plan: FloorPlanSpec | None = None
    style: Style | None = None
    walls: list[WallSpec] = field(default_factory=list)
    rooms: dict[str, RoomSpec] = field(default_factory=dict)
    doors: list[OpeningSpec] = field(default_factory=list)
    windows: list[OpeningSpec] = field(default_factory=list)
    regions: dict[str, RegionSpec] = field(default_factory=dict)
    objects: dict[str, ObjectSpec] = field(default_factory=dict)
    episodes: list[Episode] = field(default_factory=list)
    parameters: dict[str, Parameter] = field(default_factory=dict)
    values: dict[str, ParameterValue] = field(default_factory=dict)
    skills: list[SkillCode] = field(default_factory=list)
    used_exports: set[str] = field(default_factory=set)
    """The functions and assets of `skills` that were called or placed."""
    building: "Building | None" = None
    """The rooms as they were laid out, once the program has kept them."""
    ambience: Ambience | None = None
    """What the program made of the time, the fog and the ground after that."""
    has_base: bool = False
    """Whether its rooms are those of an imported map."""
    warnings: list[Finding] = field(default_factory=list)
    first_orders: dict[str, ObjectSpec] = field(default_factory=dict)
    """Each order that has been kept, as the program first gave it."""
