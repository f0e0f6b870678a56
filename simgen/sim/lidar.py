"""The `lidar` sensor: the range along each beam to the nearest obstacle within the body's height."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from simgen.kernel import Floats, Floats32, Ints, kernel
from simgen.nav.chart import CHUNK, Chart
from simgen.sim.slots import Slots

BEAMS = 64
RANGE = 10.0

_ONE = np.float32(1)
# A share of a turn that is more than the error of `_rough_turn`.
_SLACK = np.float32(0.001)


def beam_directions(beams: int) -> Floats:
    """Unit vectors (beams, 2) in the agent's frame, counter-clockwise from straight ahead."""
    angles = np.arange(beams) * (2 * math.pi / beams)
    return np.column_stack([np.cos(angles), np.sin(angles)])


@kernel
def scan(
    charts: Sequence[Chart], slots: Slots, directions: Floats, reach: float, ranges: Floats32, which: Ints
) -> None:
    """Fill `ranges` (slots, beams). Each edge that faces the agent is projected onto the beams that it spans."""
    beams = len(directions)
    local, spans, seen = (
        np.empty((3, CHUNK + 1), np.float32),
        np.empty((2, CHUNK), np.int32),
        np.empty(CHUNK, np.uint32),
    )
    # Three turns of beams, so that a span never wraps. `nearness` is 1 / range, which needs no division.
    fan, nearness = np.empty((2, 3 * beams), np.float32), np.empty(3 * beams, np.float32)
    for beam in range(3 * beams):
        fan[0, beam], fan[1, beam] = directions[beam % beams, 0], directions[beam % beams, 1]
    for index in which:
        slot = slots[index]
        chart = charts[slot.chart]
        outline, chunks = chart.outline, chart.chunks
        nearness[:] = 0
        for chunk in range(len(chunks)):
            east = max(chunks[chunk, 0] - slot.x, slot.x - chunks[chunk, 2])
            north = max(chunks[chunk, 1] - slot.y, slot.y - chunks[chunk, 3])
            if max(east, north) > reach:
                continue
            first = chunk * CHUNK
            edges = min(CHUNK, outline.shape[1] - 1 - first)
            _to_agent_frame(outline, first, edges + 1, slot.x, slot.y, math.radians(slot.yaw), local)
            _beam_spans(local, edges, beams, spans)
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
                    nearness[turn] = max(
                        nearness[turn], (side_a + side_b) * scale * np.float32(min(side_a, side_b) >= 0)
                    )
                    turn += np.uint64(1)
        for beam in range(beams):
            nearest = max(nearness[beam], max(nearness[beam + beams], nearness[beam + 2 * beams]))
            ranges[index, beam] = min(_ONE / nearest, np.float32(reach))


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
def _beam_spans(local: Floats32, edges: int, beams: int, spans: Any) -> None:
    """The beams from `spans[0]` up to `spans[1]` may hit each edge. None do if it faces away, or an end is NaN."""
    aheads, lefts, turns, firsts, lasts = local[0], local[1], local[2], spans[0], spans[1]
    for edge in range(edges):
        facing = aheads[edge] * lefts[edge + 1] > lefts[edge] * aheads[edge + 1]
        start, end = turns[edge] - _SLACK, turns[edge + 1] + _SLACK
        end = end + _ONE if end < start else end
        firsts[edge] = np.int32((start if facing else _ONE) * np.float32(beams)) + np.int32(1)
        lasts[edge] = np.int32((end if facing else _ONE) * np.float32(beams)) + np.int32(1)


@kernel
def _rough_turn(x: Any, y: Any) -> Any:
    """atan2(y, x) as a share of a turn, to within 0.0007, at a fraction of the cost."""
    ratio = min(abs(x), abs(y)) / max(abs(x), abs(y))
    turn = ratio * (np.float32(0.125) + np.float32(0.0435) * (_ONE - ratio))
    turn = np.float32(0.25) - turn if abs(y) > abs(x) else turn
    turn = np.float32(0.5) - turn if x < 0 else turn
    return -turn if y < 0 else turn
