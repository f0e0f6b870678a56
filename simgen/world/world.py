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

    A `fixed` object never moves, and any other must stand under gravity. `line` made it.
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
    """A flat ground, `bounds` = (x min, y min, x max, y max) in metres, and what stands on it.

    The episodes, the report and the difficulty hold for `body`. Nothing that moves is kept here.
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
                *self._dressing(),
            ]
        )

    def _dressing(self) -> list[object]:
        """More of what the hash covers. It is nothing for a world that has none of it, as in pack format 1."""
        found: list[object] = [
            *(
                [region.id, region.kind, region.outline, region.holes, astuple(region.finish)]
                for region in self.regions
            ),
            *([window.id, window.centre, window.yaw, window.width, window.sill, window.top] for window in self.windows),
            *([room.id, room.height, astuple(room.floor)] for room in self.rooms if room.floor),
            *(door.id for door in self.doors if door.closed),
            *([region.id, region.drivable] for region in self.regions if region.drivable is not None),
        ]
        return found if self.ambience == Ambience() else [*found, astuple(self.ambience)]

    @property
    def imported(self) -> tuple[SceneObject, ...]:
        """The objects that came from a file. They are the first."""
        if isinstance(self.origin, ImportOrigin):
            return self.objects
        return self.objects[: self.origin.base.objects if self.origin.base else 0]

    @property
    def object_counts(self) -> dict[str, int]:
        return dict(sorted(Counter(item.category for item in self.objects).items()))

    @property
    def room_counts(self) -> dict[str, int]:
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
