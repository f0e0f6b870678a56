"""The contact engine's kernels: distances to edges, the objects' bounding boxes, and the anchor.

A segment is a row (ax, ay, bx, by), a box is (x min, y min, z min, x max, y max, z max), and `solver.py` describes a
body state.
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

# A body that overlaps an obstacle by up to this many metres still counts as beside it.
_MAX_PENETRATION = 0.01
_EPSILON = 1e-6
_MAX_PUSH_OUTS = 8


@kernel
def edges_near(edges: EdgeGrid, path: Floats, reach: float) -> Bools:
    """Return a mask of the edges that come within `reach` of any point (x, y) of a path."""
    found = np.zeros(len(edges.segments), np.bool_)
    for point in range(len(path)):
        x, y = path[point, 0], path[point, 1]
        left, low = cell_of(edges, x - reach, y - reach)
        right, high = cell_of(edges, x + reach, y + reach)
        for row in range(low, high + 1):
            row_start = row * edges.columns
            for entry in range(edges.offsets[row_start + left], edges.offsets[row_start + right + 1]):
                edge = edges.edge_ids[entry]
                if not found[edge]:
                    found[edge] = offset_from(edges.segments, edge, x, y)[2] < reach
    return found


@kernel
def offset_from_nearest(segments: Floats, x: float, y: float) -> tuple[float, float, float]:
    """Return the vector to a point from the nearest of some segments, and its length."""
    best = 0.0, 0.0, math.inf
    for edge in range(len(segments)):
        offset = offset_from(segments, edge, x, y)
        if offset[2] < best[2]:
            best = offset
    return best


@kernel
def leads_into_edge(segments: Floats, x: float, y: float, reach: float, dx: float, dy: float) -> bool:
    """Return whether a move along a unit vector leads into any segment that is within `reach`."""
    for edge in range(len(segments)):
        away_x, away_y, gap = offset_from(segments, edge, x, y)
        if gap < reach and away_x * dx + away_y * dy < -1e-3 * gap:
            return True
    return False


@kernel
def frames_of(body_states: Floats) -> Floats:
    """Return a frame (3, 4) for each body state, as in `ObjectPoses`."""
    frames = np.empty((len(body_states), 3, 4))
    for row in range(len(body_states)):
        origin_x, origin_y, origin_z, w, x, y, z = body_states[row, :7]
        frames[row, 0] = 1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y), origin_x
        frames[row, 1] = 2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x), origin_y
        frames[row, 2] = 2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y), origin_z
    return frames


@kernel
def world_boxes(extents: Floats, body_states: Floats) -> Floats:
    """Return, for each box in an asset's frame, the box in the world's frame that holds it."""
    frames = frames_of(body_states)
    boxes = np.empty((len(body_states), 6))
    for row in range(len(body_states)):
        for axis in range(3):
            low = high = frames[row, axis, 3]
            for local_axis in range(3):
                from_low = frames[row, axis, local_axis] * extents[row, local_axis]
                from_high = frames[row, axis, local_axis] * extents[row, 3 + local_axis]
                low += min(from_low, from_high)
                high += max(from_low, from_high)
            boxes[row, axis] = low
            boxes[row, 3 + axis] = high
    return boxes


@kernel
def max_displacement(extents: Floats, before: Floats, after: Floats) -> Floats:
    """Return, for each object, the greatest distance that a corner of its box moves between two body states."""
    change = frames_of(after) - frames_of(before)
    furthest = np.zeros(len(extents))
    for row in range(len(extents)):
        for corner in range(8):
            squared = 0.0
            for axis in range(3):
                moved = change[row, axis, 3]
                for local_axis in range(3):
                    is_high = (corner >> local_axis) & 1
                    moved += change[row, axis, local_axis] * extents[row, local_axis + 3 * is_high]
                squared += moved * moved
            furthest[row] = max(furthest[row], np.sqrt(squared))
    return furthest


@kernel
def boxes_near(boxes: Floats, others: Floats, margin: float) -> Bools:
    """Return a mask of the `boxes` that come within a margin of any of the `others`."""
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


@kernel
def update_anchors(nav_buffer: Sequence[NavData], states: EnvStates, env_ids: Ints) -> None:
    """Move each anchor towards its robot, as a second body in the unchanged world, so that it never crosses a wall.

    A pushed object's original outline blocks the anchor, which jumps once the robot is back in free space.
    """
    for env_id in env_ids:
        state = states[env_id]
        obstacles, _, radius = nav_buffer[state.cache_index]
        x, y = state.anchor_x, state.anchor_y
        moved = 0.0
        length = euclidean(x, y, state.x, state.y)
        if length > _EPSILON:
            course = math.degrees(math.atan2(state.y - y, state.x - x))
            x, y, moved = advance(obstacles, radius, x, y, course, length)
            if moved == length:
                x, y = state.x, state.y
            else:
                x, y, slid = slide(obstacles, radius, x, y, course, length - moved)
                moved += slid
        if euclidean(x, y, state.x, state.y) > _EPSILON:
            found, free_x, free_y = _nearby_free_point(obstacles.segments, radius, state.x, state.y)
            if found and euclidean(x, y, free_x, free_y) > _EPSILON:
                x, y = free_x, free_y
                moved = math.inf
        state.anchor_x, state.anchor_y = x, y
        state.anchor_moved = moved


@kernel
def _nearby_free_point(segments: Floats, radius: float, x: float, y: float) -> tuple[bool, float, float]:
    """Return whether a body can stand at a point or within `_MAX_PENETRATION` of it, and where."""
    for _ in range(_MAX_PUSH_OUTS):
        away_x, away_y, gap = offset_from_nearest(segments, x, y)
        if gap >= radius:
            return _is_on_floor(segments, x, y), x, y
        if gap < radius - _MAX_PENETRATION:
            break
        push_scale = (radius + _EPSILON / 10 - gap) / gap
        x, y = x + away_x * push_scale, y + away_y * push_scale
    return False, x, y


@kernel
def _is_on_floor(segments: Floats, x: float, y: float) -> bool:
    """Return whether a point lies within the floor's outline, by the even-odd rule."""
    inside = False
    for edge in range(len(segments)):
        ax, ay, bx, by = segments[edge]
        if (ay > y) != (by > y) and x < ax + (bx - ax) * (y - ay) / (by - ay):
            inside = not inside
    return inside
