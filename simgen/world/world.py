"""The one immutable geometry from which checks, planner, sensors and pictures all derive."""

from collections import Counter
from dataclasses import astuple, dataclass, field
from functools import cached_property
from typing import Self

from simgen.world.assets import Asset, Vec2, Vec3
from simgen.world.findings import Report
from simgen.world.hashing import content_digest
from simgen.world.materials import Ambience, Finish
from simgen.world.navigation import DEFAULT_BODY, Body, Difficulty, Episode
from simgen.world.origin import ImportOrigin, Origin

Bounds = tuple[float, float, float, float]


@dataclass(frozen=True)
class SceneObject:
    """An asset standing at `position` (x, y, underside's height), turned by `yaw` degrees.

    A `fixed` object never moves, and any other must be stable under gravity. `line` is the scene program's line.
    """

    id: str
    category: str
    asset: Asset
    position: Vec3
    yaw: float = 0.0
    fixed: bool = False
    line: int | None = None

    @property
    def is_wall(self) -> bool:
        return self.category == "wall" and self.fixed


@dataclass(frozen=True)
class Room:
    """A floor area, outlined counter-clockwise along the middle of its walls. Its ceiling is at `height`."""

    id: str
    kind: str
    outline: tuple[Vec2, ...]
    line: int | None = None
    height: float = 2.5
    floor: Finish | None = None


@dataclass(frozen=True)
class Region:
    """A flat patch on the ground or a floor, such as a road, a lawn or a rug. Later ones lie over earlier ones.

    `drivable` says whether the robot can drive on it. None means that it can, unless the patch is water.
    """

    id: str
    kind: str
    outline: tuple[Vec2, ...]
    finish: Finish
    holes: tuple[tuple[Vec2, ...], ...] = ()
    line: int | None = None
    drivable: bool | None = None


@dataclass(frozen=True)
class Door:
    """An opening in a wall that runs along `yaw`, and the rooms that it joins. A `closed` one is part of the wall."""

    id: str
    centre: Vec2
    yaw: float
    width: float
    rooms: tuple[str, ...] = ()
    line: int | None = None
    closed: bool = False


@dataclass(frozen=True)
class Window:
    """A pane in a wall that runs along `yaw`, from the height `sill` to `top`. Its glass is a part of that wall."""

    id: str
    centre: Vec2
    yaw: float
    width: float
    sill: float
    top: float
    room: str | None = None
    line: int | None = None


@dataclass(frozen=True, repr=False)
class World:
    """An immutable scene: a flat ground and what stands on it. Lengths are in metres, angles in degrees, and z is up.

    Worlds come from a `Pack`, a `Family` or `generate`. Nothing that moves during an episode is kept here.

    Attributes:
        bounds: The ground, as (x min, y min, x max, y max).
        objects: Every solid, walls included. Each has an `id`, a `category`, an `asset`, a `position` and a `yaw`.
        origin: The scene program and seed that built it, or the file from which it was imported.
        rooms: The floor areas, each with an `id`, a `kind` and an `outline`.
        doors: The openings in the walls.
        episodes: The starts and goals.
        body: The agent for which the episodes, the report and the difficulty hold.
        report: The outcome of its checks.
        regions: The flat patches on the ground, such as roads, lawns and rugs.
        windows: The panes in the walls.
        ambience: The hour, the fog and the ground's finish.
        difficulty: How hard it is to navigate. None unless it passed the navigation check.

    Example:
        >>> import simgen
        >>> world = simgen.Family('ground(8, 6)\\nplace("chair", count=2)').build()
        >>> world.bounds, world.object_counts
        ((0.0, 0.0, 8.0, 6.0), {'chair': 2})
    """

    bounds: Bounds
    objects: tuple[SceneObject, ...]
    origin: Origin
    rooms: tuple[Room, ...] = ()
    doors: tuple[Door, ...] = ()
    episodes: tuple[Episode, ...] = ()
    body: Body = DEFAULT_BODY
    report: Report = field(default_factory=Report)
    regions: tuple[Region, ...] = ()
    windows: tuple[Window, ...] = ()
    ambience: Ambience = field(default_factory=Ambience)
    difficulty: Difficulty | None = None

    @cached_property
    def hash(self) -> str:
        """The SHA-256 of the rounded content. The origin, line numbers and sampled episodes are left out."""
        return content_digest(
            [
                self.bounds,
                sorted([o.id, o.category, o.asset.id, o.position, o.yaw, o.fixed] for o in self.objects),
                sorted([room.id, room.kind, room.outline] for room in self.rooms),
                sorted([door.id, door.centre, door.yaw, door.width, door.rooms] for door in self.doors),
                [[episode.start, episode.goal] for episode in self.episodes if not episode.sampled],
                *self._optional_content(),
            ]
        )

    def _optional_content(self) -> list[object]:
        """The hashed values that pack format 1 lacks. A world with none of them keeps its format 1 hash."""
        content: list[object] = []
        content += [[r.id, r.kind, r.outline, r.holes, astuple(r.finish)] for r in self.regions]
        content += [[w.id, w.centre, w.yaw, w.width, w.sill, w.top] for w in self.windows]
        content += [[room.id, room.height, astuple(room.floor)] for room in self.rooms if room.floor]
        content += [door.id for door in self.doors if door.closed]
        content += [[region.id, region.drivable] for region in self.regions if region.drivable is not None]
        if self.ambience != Ambience():
            content.append(astuple(self.ambience))
        return content

    @property
    def imported(self) -> tuple[SceneObject, ...]:
        """The objects that came from an imported file. They come first in `objects`."""
        if isinstance(self.origin, ImportOrigin):
            return self.objects
        return self.objects[: self.origin.base.objects if self.origin.base else 0]

    @property
    def object_counts(self) -> dict[str, int]:
        """The number of objects of each category."""
        return dict(sorted(Counter(item.category for item in self.objects).items()))

    @property
    def room_counts(self) -> dict[str, int]:
        """The number of rooms of each kind."""
        return dict(sorted(Counter(room.kind for room in self.rooms).items()))

    def __repr__(self) -> str:
        x0, y0, x1, y1 = self.bounds
        return (
            f"<World {self.hash[:12]}: {x1 - x0:g} x {y1 - y0:g} m, {len(self.rooms)} rooms, "
            f"{len(self.objects)} objects, {len(self.episodes)} episodes>"
        )

    def __hash__(self) -> int:
        return hash(self.hash)

    def __deepcopy__(self, memo: object) -> Self:
        # Gymnasium deep-copies an environment's arguments, which may be thousands of worlds.
        return self
