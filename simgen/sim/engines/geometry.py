"""Kernels that measure from the robot's centre to edges, each a row (ax, ay, bx, by).

Kernels for where objects are. A state is a row of `Scene.states`, and a box is (x, y, z least, x, y, z greatest).

Keeping a slot's anchor, which `Engine.move` describes.
"""

import math
from collections.abc import Sequence

import numpy as np

from simgen.core.kernel import Bools, Floats, Ints, kernel
from simgen.nav.edges import EdgeGrid, cell_of
from simgen.nav.motion import advance, offset_from, slide
from simgen.nav.nav_data import NavData
from simgen.nav.visibility_graph import euclidean
from simgen.sim.state import EnvStates


@kernel
def edges_near(edges: EdgeGrid, path: Floats, reach: float) -> Bools:
    """Which edges come within `reach` of any point (x, y) of a path."""
    found = np.zeros(len(edges.segments), np.bool_)
    for point in range(len(path)):
        x, y = path[point, 0], path[point, 1]
        (left, low), (right, high) = cell_of(edges, x - reach, y - reach), cell_of(edges, x + reach, y + reach)
        for row in range(low, high + 1):
            for slot in range(edges.first[row * edges.columns + left], edges.first[row * edges.columns + right + 1]):
                edge = edges.members[slot]
                found[edge] = found[edge] or offset_from(edges.segments, edge, x, y)[2] < reach
    return found


@kernel
def nearest(segments: Floats, x: float, y: float) -> tuple[float, float, float]:
    """`offset_from` the nearest edge."""
    best = 0.0, 0.0, math.inf
    for edge in range(len(segments)):
        offset = offset_from(segments, edge, x, y)
        if offset[2] < best[2]:
            best = offset
    return best


@kernel
def opposes(segments: Floats, x: float, y: float, reach: float, dx: float, dy: float) -> bool:
    """Whether a move along a unit vector leads into any edge that is within `reach`."""
    for edge in range(len(segments)):
        away_x, away_y, gap = offset_from(segments, edge, x, y)
        if gap < reach and away_x * dx + away_y * dy < -1e-3 * gap:
            return True
    return False


@kernel
def frames_of(states: Floats) -> Floats:
    """A frame (3, 4) for each state, as in `Shifts`."""
    frames = np.empty((len(states), 3, 4))
    for row in range(len(states)):
        at_x, at_y, at_z, w, x, y, z = states[row, :7]
        frames[row, 0] = 1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y), at_x
        frames[row, 1] = 2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x), at_y
        frames[row, 2] = 2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y), at_z
    return frames


@kernel
def boxes_of(extents: Floats, states: Floats) -> Floats:
    """For each box in an asset's frame, the box in the world's that holds it."""
    frames, boxes = frames_of(states), np.empty((len(states), 6))
    for row in range(len(states)):
        for axis in range(3):
            low = high = frames[row, axis, 3]
            for other in range(3):
                ends = (
                    frames[row, axis, other] * extents[row, other],
                    frames[row, axis, other] * extents[row, 3 + other],
                )
                low, high = low + min(ends), high + max(ends)
            boxes[row, axis], boxes[row, 3 + axis] = low, high
    return boxes


@kernel
def strayed(extents: Floats, before: Floats, after: Floats) -> Floats:
    """For each object, the furthest that a corner of its box lies from where it was."""
    change, furthest = frames_of(after) - frames_of(before), np.zeros(len(extents))
    for row in range(len(extents)):
        for corner in range(8):
            squared = 0.0
            for axis in range(3):
                moved = change[row, axis, 3]
                for other in range(3):
                    moved += change[row, axis, other] * extents[row, other + 3 * (corner >> other & 1)]
                squared += moved * moved
            furthest[row] = max(furthest[row], np.sqrt(squared))
    return furthest


@kernel
def overlapping(boxes: Floats, others: Floats, margin: float) -> Bools:
    """Which of `boxes` come within a margin of any of the `others`."""
    found = np.zeros(len(boxes), np.bool_)
    for row in range(len(boxes)):
        for other in range(len(others)):
            apart = False
            for axis in range(3):
                apart |= boxes[row, axis] > others[other, 3 + axis] + margin
                apart |= others[other, axis] > boxes[row, 3 + axis] + margin
            if not apart:
                found[row] = True
                break
    return found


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
        nav_data, x, y, moved = nav_buffer[slot.cache_index], slot.anchor_x, slot.anchor_y, 0.0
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
