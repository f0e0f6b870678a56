"""Where in the walls of the rooms the doors and windows go."""

import random
from collections.abc import Iterable
from dataclasses import replace

from simgen.core.seeds import random_stream
from simgen.scene.assets.tables import RoomKind
from simgen.scene.floor_plan.connectivity import DOOR_WIDTH, JAMB
from simgen.scene.floor_plan.sides import Side, intersect_sides, outline_sides, subtract_sides
from simgen.scene.spec import OpeningSpec, Outline, RoomSpec, SceneError
from simgen.world.assets import Vec2
from simgen.world.hashing import round_canonical
from simgen.world.world import Door, Window

_WINDOW_TOP = 2.1
_WINDOW_PITCH = 3.2
# The width and the height of the sill.
_WINDOWS = {"large": (1.4, 0.9), "small": (0.7, 1.45)}


class Openings:
    """Cuts doors and windows one by one, each clear of the others."""

    def __init__(self, outlines: dict[str, Outline], ground: Vec2, seed: int) -> None:
        self.doors: list[Door] = []
        self.windows: list[Window] = []
        self.exits: list[tuple[Door, Side]] = []
        self._sides = {room: outline_sides(outline) for room, outline in outlines.items()}
        self._ground, self._seed = ground, seed
        self._taken: list[Side] = []

    def reserve(self, spans: Iterable[Side]) -> None:
        """Keep clear of openings that are there already."""
        self._taken += spans

    def add_door(self, order: OpeningSpec) -> None:
        """A door at the place that the program gave, or anywhere along a wall that suits it."""
        if len(order.rooms) == 2:
            walls = intersect_sides(self._sides[order.rooms[0]], self._sides[order.rooms[1]])
            lack = f"{' and '.join(order.rooms)} share no wall of {order.width + 2 * JAMB:g} m or more. Move one."
        else:
            walls = self._outer(order.rooms[0])
            lack = f"{order.rooms[0]} has no free outer wall for a door. Give door() two rooms."
            if order.at is None and not order.closed:
                walls = self._fitting([wall for wall in walls if self._is_open_air(wall)], order) or walls
        self._cut_door(order, *self._spot("door", order, walls, lack))

    def add_exit(self, name: str, rooms: list[RoomSpec], open_air: bool) -> None:
        """A door from the first of `rooms` that can have one: open to the air, or shut at the edge of the ground."""
        for room in rooms:
            order = OpeningSpec(name, (room.id,), DOOR_WIDTH, None, room.line)
            walls = [wall for wall in self._outer(room.id) if self._is_open_air(wall) == open_air]
            walls = [wall for wall in walls if not any(wall.in_line(other) for _, other in self.exits)]
            if self._fitting(walls, order):
                self._cut_door(replace(order, closed=not open_air), *self._spot("door", order, walls, ""))
                return

    def add_window(self, order: OpeningSpec, room: RoomSpec) -> None:
        walls = self._outer(room.id) if order.at is None else self._sides[room.id]
        lack = f"{room.id} has no free outer wall of {order.width + 2 * JAMB:g} m or more. Give a smaller width=."
        self._cut_window(order.id, room, *self._spot("window", order, walls, lack), order.width, order.sill, order.line)

    def add_usual_windows(self, room: RoomSpec, kind: RoomKind) -> None:
        """Evenly along the longest outer wall and some others, which leaves walls for tall furniture."""
        if kind.windows == "none":
            return
        rng, (width, sill) = random_stream(self._seed, room.id, "windows"), _WINDOWS[kind.windows]
        walls = sorted(subtract_sides(self._outer(room.id), self._taken), key=lambda wall: -wall.length)
        number = 0
        for index, wall in enumerate(wall for wall in walls if wall.length >= width + 0.5):
            if index == 0 or (kind.windows == "large" and (wall.length > 6 or rng.random() < 0.4)):
                count = max(1, int(wall.length / _WINDOW_PITCH))
                for place in range(count):
                    number += 1
                    along = wall.low + wall.length * (place + 0.5) / count
                    self._cut_window(f"{room.id}.window_{number}", room, wall, along, width, sill, room.line)

    def _outer(self, room: str) -> list[Side]:
        return subtract_sides(
            self._sides[room], (side for other in self._sides if other != room for side in self._sides[other])
        )

    def _is_open_air(self, wall: Side) -> bool:
        return all(0 < value < limit for value, limit in zip(wall.point(wall.middle, 0.1), self._ground, strict=True))

    def _fitting(self, walls: list[Side], order: OpeningSpec) -> list[Side]:
        free = walls if order.at is not None else subtract_sides(walls, self._taken)
        return [wall for wall in free if wall.length >= order.width + 2 * JAMB]

    def _spot(self, call: str, order: OpeningSpec, walls: list[Side], lack: str) -> tuple[Side, float]:
        if not (walls := self._fitting(walls, order)):
            raise SceneError(f"{call}(): {lack}", order.line, order.rooms)
        if order.at is None:
            rng = random_stream(self._seed, order.id)
            wall = rng.choice(walls)
            return wall, _along(wall, order, rng)
        for wall in walls:
            if wall.holds(order.at):
                span = wall._replace(
                    low=order.at[wall.axis] - order.width / 2, high=order.at[wall.axis] + order.width / 2
                )
                if call == "window" and intersect_sides([span], self._taken):
                    raise SceneError(f"window(): at={order.at} it overlaps a door or a window. Move it.", order.line)
                return wall, order.at[wall.axis]
        ends = walls[0].point(walls[0].low), walls[0].point(walls[0].high)
        raise SceneError(f"{call}(): at={order.at} is not on the wall from {ends[0]} to {ends[1]}.", order.line)

    def _cut_door(self, order: OpeningSpec, wall: Side, along: float) -> None:
        door = Door(order.id, wall.point(along), 90.0 * wall.axis, order.width, order.rooms, order.line, order.closed)
        self._taken.append(wall._replace(low=along - order.width / 2, high=along + order.width / 2))
        self.doors.append(door)
        if len(order.rooms) == 1 and not order.closed and self._is_open_air(wall):
            self.exits.append((door, wall))

    def _cut_window(
        self, name: str, room: RoomSpec, wall: Side, along: float, width: float, sill: float, line: int | None
    ) -> None:
        top = window_top(sill, room.height)
        if top > sill:
            self._taken.append(wall._replace(low=along - width / 2, high=along + width / 2))
            self.windows.append(Window(name, wall.point(along), 90.0 * wall.axis, width, sill, top, room.id, line))


def window_top(sill: float, wall_height: float) -> float:
    """In a wall that is too low for a window, it is not above the sill."""
    return round_canonical(min(wall_height - 0.1, max(_WINDOW_TOP, sill + 0.6)))


def _along(wall: Side, order: OpeningSpec, rng: random.Random) -> float:
    """Most narrow doors between rooms are near a corner, as in real homes, which leaves the wall for furniture."""
    ends = wall.low + order.width / 2 + JAMB, wall.high - order.width / 2 - JAMB
    in_corner = len(order.rooms) == 2 and order.width <= DOOR_WIDTH and rng.random() < 0.75
    return rng.choice(ends) if in_corner else round(rng.uniform(*ends), 2)
