"""Keeping a slot's anchor, which `Engine.move` describes."""

import math
from collections.abc import Sequence

from simgen.kernel import Floats, Ints, kernel
from simgen.nav.chart import NavData
from simgen.nav.motion import advance, slide
from simgen.nav.roadmap import euclidean
from simgen.sim.dynamics.fence import nearest
from simgen.sim.slots import EnvStates

# In metres: how far a body may have sunk into something and still count as beside it, and what counts as nothing.
_SUNK, _NOTHING = 0.01, 1e-6
_TRIES = 8


@kernel
def follow(nav_buffer: Sequence[NavData], slots: EnvStates, env_ids: Ints) -> None:
    """The anchor is drawn after the agent as a second body in the unchanged world, so it never crosses a wall.

    Where a pushed object stood it is held up, and it jumps to the agent once that is in the open again.
    """
    for index in env_ids:
        slot = slots[index]
        nav_data, x, y, moved = nav_buffer[slot.place], slot.anchor_x, slot.anchor_y, 0.0
        length = euclidean(x, y, slot.x, slot.y)
        if length > _NOTHING:
            course = math.degrees(math.atan2(slot.y - y, slot.x - x))
            x, y, moved = advance(nav_data.obstacles, nav_data.radius, x, y, course, length)
            if moved == length:
                x, y = slot.x, slot.y
            else:
                x, y, slid = slide(nav_data.obstacles, nav_data.radius, x, y, course, length - moved)
                moved += slid
        if euclidean(x, y, slot.x, slot.y) > _NOTHING:
            found, open_x, open_y = _open_beside(nav_data.obstacles.segments, nav_data.radius, slot.x, slot.y)
            if found and euclidean(x, y, open_x, open_y) > _NOTHING:
                x, y, moved = open_x, open_y, math.inf
        slot.anchor_x, slot.anchor_y, slot.anchor_moved = x, y, moved


@kernel
def _open_beside(segments: Floats, radius: float, x: float, y: float) -> tuple[bool, float, float]:
    """Whether a body can stand at a point or a hair from it, and where."""
    for _ in range(_TRIES):
        away_x, away_y, gap = nearest(segments, x, y)
        if gap >= radius:
            return _is_floor(segments, x, y), x, y
        if gap < radius - _SUNK:
            break
        share = (radius + _NOTHING / 10 - gap) / gap
        x, y = x + away_x * share, y + away_y * share
    return False, x, y


@kernel
def _is_floor(segments: Floats, x: float, y: float) -> bool:
    inside = False
    for edge in range(len(segments)):
        ax, ay, bx, by = segments[edge]
        if (ay > y) != (by > y) and x < ax + (bx - ax) * (y - ay) / (by - ay):
            inside = not inside
    return inside
