"""What a scene program asks for, before the solver has decided where anything goes.

Lengths are in metres and angles in degrees. Each spec's `line` is the line of the program that made it.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import shapely

from simgen.core.errors import InputError, SimgenError
from simgen.scene.assets.tables import Style
from simgen.scene.geometry import Outline, Pose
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

WALL_HEIGHT = 2.5
WALL_THICKNESS = 0.1
MAX_OBJECTS = 5000

OUTSIDE = "outside"
"""The name of the ground that no room, road, path or paving covers."""
GROUND = "ground"
"""The name of the whole ground."""
TERRACE = "terrace"
"""The name of the yard that an L-shaped or U-shaped building leaves open."""


class SceneError(SimgenError):
    """The error of a program that gave no world. `finding` says why, as a finding of the `code` check."""

    def __init__(self, message: str, line: int | None = None, objects: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.finding = Finding("code", message, objects, line)


class UnsolvedError(SceneError):
    """The error of a program that ran, but for which the solver found no solution. Another seed may have one."""


@dataclass(frozen=True)
class WallSpec:
    """A straight wall between two points."""

    id: str
    start: Vec2
    end: Vec2
    height: float
    thickness: float
    line: int | None
    finish: Finish | None = None


@dataclass(frozen=True)
class RoomSpec:
    """A room of about `area` m², or exactly within `outline`. It `may_grow` if the program gave it no area."""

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
    """A door or a window: between two `rooms`, from one room to the outside, or with no rooms in the wall at `at`."""

    id: str
    rooms: tuple[str, ...]
    width: float
    at: Vec2 | None
    line: int | None
    closed: bool = False
    sill: float = 0.0


@dataclass(frozen=True)
class FloorPlanSpec:
    """The arguments of `floor_plan()`. With `windows` None, only rooms that the solver lays out get windows."""

    shape: str = "rectangle"
    garden: float = 0.0
    loops: float = 0.0
    entrance: bool = False
    windows: bool | None = None
    line: int | None = None


@dataclass(frozen=True)
class RegionSpec:
    """A flat patch of ground.

    Attributes:
        finish: Its material and colour. With none it is not drawn, and only says where things go.
        edges: The lines that objects placed `along` it follow. They stand on the left of each.
        fronts: The directions in which a street lies.
        under: The object that it lies under. Its `shape` is then empty until that object has a pose.
        drivable: As in `Region`.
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
    """A recipe for an object's asset, with the placement defaults of its category.

    Attributes:
        make: Builds the asset. It takes the object's spec, since sizes and colours are sampled by room and by id.
        clearance: The depth of floor to keep free in front of it.
        mount: The height of its underside, if it hangs on a wall.
        appearance: The sizes and the colour that the program asked for, used to match specs between programs.
        rescale: Builds the asset with its depth, width and height multiplied by three factors.
    """

    category: str
    make: Callable[["ObjectSpec"], Asset]
    rescale: Callable[["ObjectSpec", Vec3], Asset]
    fixed: bool = False
    against: str | None = None
    clearance: float = 0.0
    mount: float | None = None
    vehicle: bool = False
    appearance: Hashable = None


@dataclass(frozen=True)
class PatternSpec:
    """An arrangement of `least` to `most` copies of the objects `members`. The other fields are `place()` arguments."""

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
    """An object, with the constraints on its pose. Most fields are the `place()` arguments of the same name.

    Attributes:
        within: The ids of the rooms and regions in which it may stand.
        along: The ids of the rooms and regions whose edges it follows.
        relation: One of `on`, `around`, `beside`, `facing`, `near` and `above`, which ties it to the object `anchor`.
        optional: Whether it is left out if it does not fit.
        template: For a copy that a pattern made, the id of the spec that it copies.
        preferred_rooms: The rooms to try first if it has no other constraint. An entry of None is the outside.
        against_by_default: Whether `against` comes from the catalogue, so that the solver may relax it.
        kept: After `keep()`, the object as it was built, if it is not to change.
        target: After a change, the pose to stay as near to as it can.
        offset: After a change to its anchor, the pose that it had in the anchor's frame.
        displaced_from: Its earlier pose, if it was released only to make room for another object.
    """

    id: str
    asset_spec: AssetSpec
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
    preferred_rooms: tuple[str | None, ...] = ()
    against_by_default: bool = False
    kept: SceneObject | None = None
    target: Pose | None = None
    offset: Pose | None = None
    displaced_from: Pose | None = None

    @property
    def category(self) -> str:
        return self.asset_spec.category

    @property
    def source_id(self) -> str:
        """The id that the program knows it by: its template's if it is a copy, and otherwise its own."""
        return self.template or self.id

    @property
    def is_hung(self) -> bool:
        """Whether it hangs on a wall."""
        return self.asset_spec.mount is not None

    @property
    def mount_height(self) -> float:
        """The usual height of its underside, which is 0 unless it hangs on a wall."""
        return self.asset_spec.mount or 0.0

    @property
    def is_unconstrained(self) -> bool:
        """Whether the program said nothing of where it goes."""
        return self.at is None and self.anchor is None and not (self.within or self.along or self.target)

    @cached_property
    def asset(self) -> Asset:
        try:
            return self.asset_spec.make(self)
        except InputError as error:
            raise SceneError(f"place(): {error}", self.line, (self.id,)) from None


ObjectSpecs = dict[str, ObjectSpec]
"""Object specs by id, in the order in which the solver places them."""


@dataclass
class SceneSpec:
    """Everything that one run of a program asked for. The scene calls fill it in.

    Attributes:
        parameters: The parameters that the program declared.
        values: The values that it ran with.
        skills: The skills that it used.
        used_exports: The functions and assets of those skills that it called or placed.
        has_base: Whether its rooms are those of an imported map.
        building: The floor plan, once `keep()` has fixed it.
        ambience: The time, the fog and the ground, if `style()` set them after `keep()`.
        original_objects: The spec of each kept object, as the program first gave it.
    """

    ground: Vec2 | None = None
    plan: FloorPlanSpec | None = None
    style: Style | None = None
    walls: list[WallSpec] = field(default_factory=list)
    rooms: dict[str, RoomSpec] = field(default_factory=dict)
    doors: list[OpeningSpec] = field(default_factory=list)
    windows: list[OpeningSpec] = field(default_factory=list)
    regions: dict[str, RegionSpec] = field(default_factory=dict)
    objects: ObjectSpecs = field(default_factory=dict)
    episodes: list[Episode] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)
    parameters: dict[str, Parameter] = field(default_factory=dict)
    values: dict[str, ParameterValue] = field(default_factory=dict)
    skills: list[SkillCode] = field(default_factory=list)
    used_exports: set[str] = field(default_factory=set)
    has_base: bool = False
    building: "Building | None" = None
    ambience: Ambience | None = None
    original_objects: ObjectSpecs = field(default_factory=dict)

    @property
    def episode_ends(self) -> list[Vec2]:
        """The start and the goal of each episode, in turn."""
        return [end for episode in self.episodes for end in (episode.start[:2], episode.goal)]
