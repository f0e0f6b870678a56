"""Positioning the doors and windows in the walls of the rooms."""

import random
from collections.abc import Iterable
from dataclasses import replace

from simgen.core.seeds import random_stream
from simgen.scene.assets.tables import RoomKind
from simgen.scene.floor_plan.connectivity import DOOR_WIDTH, JAMB
from simgen.scene.floor_plan.sides import Side, intersect_sides, outline_sides, subtract_sides
from simgen.scene.geometry import Outline
from simgen.scene.spec import OpeningSpec, RoomSpec, SceneError
from simgen.world.assets import Vec2
from simgen.world.hashing import round_canonical
from simgen.world.world import Door, Window

_WINDOW_TOP = 2.1
_WINDOW_PITCH = 3.2
# The width of a window and the height of its sill, for each value of a room kind's `windows`.
_WINDOW_SIZES = {"large": (1.4, 0.9), "small": (0.7, 1.45)}


class OpeningPlacer:
    """The doors and windows of a building, which are added one by one, each clear of the others.

    `exits` are the open doors to the outside, each with its wall.
    """

    def __init__(self, outlines: dict[str, Outline], ground: Vec2, seed: int) -> None:
        self.doors: list[Door] = []
        self.windows: list[Window] = []
        self.exits: list[tuple[Door, Side]] = []
        self._sides = {room: outline_sides(outline) for room, outline in outlines.items()}
        self._ground = ground
        self._seed = seed
        self._taken: list[Side] = []

    def reserve(self, spans: Iterable[Side]) -> None:
        """Keep new openings clear of the `spans` that existing openings take."""
        self._taken += spans

    def add_door(self, spec: OpeningSpec) -> None:
        """Add a door where the program put it, or anywhere along a wall that suits it."""
        if len(spec.rooms) == 2:
            walls = intersect_sides(self._sides[spec.rooms[0]], self._sides[spec.rooms[1]])
            problem = f"{' and '.join(spec.rooms)} share no wall of {spec.width + 2 * JAMB:g} m or more. Move one."
        else:
            walls = self._outer_walls(spec.rooms[0])
            problem = f"{spec.rooms[0]} has no free outer wall for a door. Give door() two rooms."
            if spec.at is None and not spec.closed:
                walls = self._fitting([wall for wall in walls if self._faces_open_ground(wall)], spec) or walls
        walls = self._fitting(walls, spec)
        if not walls:
            raise SceneError(f"door(): {problem}", spec.line, spec.rooms)
        self._record_door(spec, *self._position("door", spec, walls))

    def add_exit(self, name: str, rooms: list[RoomSpec], to_open_ground: bool) -> None:
        """Add a door to the first of `rooms` that can have one. At the edge of the ground it is closed."""
        for room in rooms:
            spec = OpeningSpec(name, (room.id,), DOOR_WIDTH, at=None, line=room.line, closed=not to_open_ground)
            walls = [wall for wall in self._outer_walls(room.id) if self._faces_open_ground(wall) == to_open_ground]
            walls = [wall for wall in walls if not any(wall.is_collinear(other) for _, other in self.exits)]
            if walls := self._fitting(walls, spec):
                self._record_door(spec, *self._position("door", spec, walls))
                return

    def add_window(self, spec: OpeningSpec, room: RoomSpec) -> None:
        walls = self._fitting(self._outer_walls(room.id) if spec.at is None else self._sides[room.id], spec)
        if not walls:
            problem = f"{room.id} has no free outer wall of {spec.width + 2 * JAMB:g} m or more"
            raise SceneError(f"window(): {problem}. Give a smaller width=.", spec.line, spec.rooms)
        wall, along = self._position("window", spec, walls)
        if spec.at is not None and intersect_sides([wall.around(along, spec.width)], self._taken):
            raise SceneError(f"window(): at={spec.at} it overlaps a door or a window. Move it.", spec.line)
        self._record_window(spec, room, wall, along)

    def add_default_windows(self, room: RoomSpec, kind: RoomKind) -> None:
        """Space windows evenly along the longest outer wall and some others. The rest stay free for tall furniture."""
        if kind.windows == "none":
            return
        rng = random_stream(self._seed, room.id, "windows")
        width, sill = _WINDOW_SIZES[kind.windows]
        spec = OpeningSpec("", (room.id,), width, at=None, line=room.line, sill=sill)
        free = subtract_sides(self._outer_walls(room.id), self._taken)
        walls = sorted((wall for wall in free if wall.length >= width + 0.5), key=lambda wall: -wall.length)
        chosen = walls[:1]
        if kind.windows == "large":
            chosen += [wall for wall in walls[1:] if wall.length > 6 or rng.random() < 0.4]
        number = 0
        for wall in chosen:
            count = max(1, int(wall.length / _WINDOW_PITCH))
            for index in range(count):
                number += 1
                along = wall.low + wall.length * (index + 0.5) / count
                self._record_window(replace(spec, id=f"{room.id}.window_{number}"), room, wall, along)

    def _outer_walls(self, room: str) -> list[Side]:
        others = (side for other, sides in self._sides.items() if other != room for side in sides)
        return subtract_sides(self._sides[room], others)

    def _faces_open_ground(self, wall: Side) -> bool:
        x, y = wall.point(wall.middle, 0.1)
        return 0 < x < self._ground[0] and 0 < y < self._ground[1]

    def _fitting(self, walls: list[Side], spec: OpeningSpec) -> list[Side]:
        """The stretches of some walls that are long enough for an opening."""
        free = subtract_sides(walls, self._taken) if spec.at is None else walls
        return [wall for wall in free if wall.length >= spec.width + 2 * JAMB]

    def _position(self, call: str, spec: OpeningSpec, walls: list[Side]) -> tuple[Side, float]:
        """The wall of an opening, and the coordinate of the opening's centre along that wall."""
        if spec.at is None:
            rng = random_stream(self._seed, spec.id)
            wall = rng.choice(walls)
            return wall, _sample_position(wall, spec, rng)
        for wall in walls:
            if wall.contains(spec.at):
                return wall, spec.at[wall.axis]
        start, end = walls[0].point(walls[0].low), walls[0].point(walls[0].high)
        raise SceneError(f"{call}(): at={spec.at} is not on the wall from {start} to {end}.", spec.line)

    def _record_door(self, spec: OpeningSpec, wall: Side, along: float) -> None:
        door = Door(spec.id, wall.point(along), 90.0 * wall.axis, spec.width, spec.rooms, spec.line, spec.closed)
        self._taken.append(wall.around(along, spec.width))
        self.doors.append(door)
        if len(spec.rooms) == 1 and not spec.closed and self._faces_open_ground(wall):
            self.exits.append((door, wall))

    def _record_window(self, spec: OpeningSpec, room: RoomSpec, wall: Side, along: float) -> None:
        top = window_top(spec.sill, room.height)
        if top > spec.sill:
            yaw = 90.0 * wall.axis
            self._taken.append(wall.around(along, spec.width))
            self.windows.append(Window(spec.id, wall.point(along), yaw, spec.width, spec.sill, top, room.id, spec.line))


def window_top(sill: float, wall_height: float) -> float:
    """The height of a window's top. It is at or below `sill` if the wall is too low for a window."""
    return round_canonical(min(wall_height - 0.1, max(_WINDOW_TOP, sill + 0.6)))


def _sample_position(wall: Side, spec: OpeningSpec, rng: random.Random) -> float:
    """A position along a wall. Most narrow doors between rooms go near a corner, to leave the wall for furniture."""
    ends = wall.low + spec.width / 2 + JAMB, wall.high - spec.width / 2 - JAMB
    is_in_corner = len(spec.rooms) == 2 and spec.width <= DOOR_WIDTH and rng.random() < 0.75
    return rng.choice(ends) if is_in_corner else round(rng.uniform(*ends), 2)
