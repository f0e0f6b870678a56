"""Lidar scans. Each edge that faces the agent is projected onto the beams that it spans."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from simgen.core.kernel import Floats, Floats32, Ints, kernel
from simgen.sim.robot import Lidar
from simgen.sim.sensors.lidar_outline import CHUNK, LidarOutline
from simgen.sim.state import EnvStates

_ONE = np.float32(1)
# A share of a turn that is more than the error of `_rough_turn`.
_SLACK = np.float32(0.001)


class LidarBeams(NamedTuple):
    """Unit vectors (beams, 2) in the agent's frame, the first beam's bearing and the radians from one to the next."""

    directions: Floats
    first: float
    spacing: float


def lidar_beams(lidar: Lidar) -> LidarBeams:
    """A full circle starts straight ahead. A smaller arc runs from its right end to its left, both included."""
    if lidar.arc == 360 or lidar.beams == 1:
        first, spacing = 0.0, 2 * math.pi / lidar.beams
    else:
        first, spacing = -math.radians(lidar.arc) / 2, math.radians(lidar.arc) / (lidar.beams - 1)
    angles = first + np.arange(lidar.beams) * spacing
    return LidarBeams(np.column_stack([np.cos(angles), np.sin(angles)]), first, spacing)


@kernel
def scan(
    outlines: Sequence[LidarOutline],
    slots: EnvStates,
    directions: Floats,
    first: float,
    spacing: float,
    reach: float,
    ranges: Floats32,
    env_ids: Ints,
) -> None:
    """Fill some rows of `ranges` (slots, beams)."""
    scratch = _scratch(len(directions), spacing)
    for index in env_ids:
        slot = slots[index]
        _sweep(outlines[slot.cache_index], slot.x, slot.y, math.radians(slot.yaw) + first, spacing, reach, scratch)
        _nearest(scratch[4], reach, ranges[index])


@kernel
def scan_one(
    outline: LidarOutline, slots: EnvStates, index: int, directions: Floats, first: float, spacing: float, reach: float
) -> Floats32:
    """One slot's ranges in an outline of its own."""
    slot, scratch, ranges = slots[index], _scratch(len(directions), spacing), np.empty(len(directions), np.float32)
    _sweep(outline, slot.x, slot.y, math.radians(slot.yaw) + first, spacing, reach, scratch)
    _nearest(scratch[4], reach, ranges)
    return ranges


@kernel
def _scratch(beams: int, spacing: float) -> Any:
    """The beams come three times over, so that a span never wraps. `nearness` is 1 / range, which saves dividing."""
    fan, nearness = np.empty((2, 3 * beams), np.float32), np.empty(3 * beams, np.float32)
    for beam in range(beams):
        fan[0, beam::beams], fan[1, beam::beams] = math.cos(beam * spacing), math.sin(beam * spacing)
    local, spans = np.empty((3, CHUNK + 1), np.float32), np.empty((2, CHUNK), np.int32)
    return local, spans, np.empty(CHUNK, np.uint32), fan, nearness


@kernel
def _sweep(
    outline: LidarOutline, x: float, y: float, heading: float, spacing: float, reach: float, scratch: Any
) -> None:
    """Fill `nearness`, in a frame whose x axis is the first beam, at `heading` radians."""
    local, spans, seen, fan, nearness = scratch
    points, chunks = outline
    nearness[:] = 0
    for chunk in range(len(chunks)):
        east, north = max(chunks[chunk, 0] - x, x - chunks[chunk, 2]), max(chunks[chunk, 1] - y, y - chunks[chunk, 3])
        if max(east, north) > reach:
            continue
        first = chunk * CHUNK
        edges = min(CHUNK, points.shape[1] - 1 - first)
        _to_agent_frame(points, first, edges + 1, x, y, heading, local)
        _beam_spans(local, edges, np.int32(len(nearness) // 3), np.float32(2 * math.pi / spacing), spans)
        count = np.uint64(0)
        for edge in range(edges):
            seen[count] = edge
            count += np.uint64(spans[0, edge] < spans[1, edge])
        for position in range(count):
            edge = seen[position]
            ax, ay, bx, by = local[0, edge], local[1, edge], local[0, edge + 1], local[1, edge + 1]
            scale, turn, last = _ONE / (ax * by - ay * bx), np.uint64(spans[0, edge]), np.uint64(spans[1, edge])
            while turn < last:
                side_a, side_b = ax * fan[1, turn] - ay * fan[0, turn], by * fan[0, turn] - bx * fan[1, turn]
                nearness[turn] = max(nearness[turn], (side_a + side_b) * scale * np.float32(min(side_a, side_b) >= 0))
                turn += np.uint64(1)


@kernel
def _nearest(nearness: Floats32, reach: float, ranges: Floats32) -> None:
    beams = len(ranges)
    for beam in range(beams):
        nearest = max(nearness[beam], max(nearness[beam + beams], nearness[beam + 2 * beams]))
        ranges[beam] = min(_ONE / nearest, np.float32(reach))


# The two loops below have no branches and stay in float32, so that they compile to SIMD instructions.
@kernel
def _to_agent_frame(
    outline: Floats32, first: int, points: int, x: float, y: float, yaw: float, local: Floats32
) -> None:
    """Fill the rows of `local` with how far ahead each point is, how far to the left, and its rough bearing."""
    cos, sin, x32, y32 = np.float32(math.cos(yaw)), np.float32(math.sin(yaw)), np.float32(x), np.float32(y)
    xs, ys, aheads, lefts, turns = outline[0, first:], outline[1, first:], local[0], local[1], local[2]
    for point in range(points):
        dx, dy = xs[point] - x32, ys[point] - y32
        ahead, left = cos * dx + sin * dy, cos * dy - sin * dx
        aheads[point], lefts[point], turns[point] = ahead, left, _rough_turn(ahead, left) + _ONE


@kernel
def _beam_spans(local: Floats32, edges: int, beams: Any, per_turn: Any, spans: Any) -> None:
    """The beams from `spans[0]` up to `spans[1]` may hit each edge. None do if it faces away, or an end is NaN."""
    aheads, lefts, turns, firsts, lasts = local[0], local[1], local[2], spans[0], spans[1]
    for edge in range(edges):
        facing = aheads[edge] * lefts[edge + 1] > lefts[edge] * aheads[edge + 1]
        start, end = turns[edge] - _SLACK, turns[edge + 1] + _SLACK
        end = end + _ONE if end < start else end
        firsts[edge] = _beam_after(start if facing else _ONE, beams, per_turn)
        lasts[edge] = _beam_after(end if facing else _ONE, beams, per_turn)


@kernel
def _beam_after(turns: Any, beams: Any, per_turn: Any) -> Any:
    """The first beam beyond a bearing of 0 to 3 turns. `per_turn` beams would fill a turn, and `beams` exist."""
    whole, count = np.floor(turns), np.float32(beams)
    return np.int32(whole * count + min(np.floor((turns - whole) * per_turn) + _ONE, count))


@kernel
def _rough_turn(x: Any, y: Any) -> Any:
    """atan2(y, x) as a share of a turn, to within 0.0007, at a fraction of the cost."""
    ratio = min(abs(x), abs(y)) / max(abs(x), abs(y))
    turn = ratio * (np.float32(0.125) + np.float32(0.0435) * (_ONE - ratio))
    turn = np.float32(0.25) - turn if abs(y) > abs(x) else turn
    turn = np.float32(0.5) - turn if x < 0 else turn
    return -turn if y < 0 else turn
