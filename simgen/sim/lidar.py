"""The `lidar` sensor: the range along each beam to the nearest obstacle within the body's height."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from simgen.kernel import Floats, Floats32, Ints, kernel
from simgen.nav.chart import Chart
from simgen.sim.slots import Slots

BEAMS = 64
RANGE = 10.0

_CHUNK = 512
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
    local, spans, seen = np.empty((4, _CHUNK), np.float32), np.empty((2, _CHUNK), np.int32), np.empty(_CHUNK, np.int64)
    for index in which:
        slot = slots[index]
        outline = charts[slot.chart].outline
        ranges[index, :] = reach
        for first in range(0, outline.shape[1], _CHUNK):
            edges = min(_CHUNK, outline.shape[1] - first)
            _to_agent_frame(outline, first, edges, slot.x, slot.y, math.radians(slot.yaw), local)
            _beam_spans(local, edges, beams, reach, spans)
            count = 0
            for edge in range(edges):
                seen[count] = edge
                count += spans[0, edge] < spans[1, edge]
            for edge in seen[:count]:
                ax, ay, bx, by = local[0, edge], local[1, edge], local[2, edge], local[3, edge]
                facing = ax * by - ay * bx
                for turn in range(spans[0, edge], spans[1, edge]):
                    beam = np.uint64(turn - beams * (turn >= beams) - beams * (turn >= 2 * beams))
                    side_a = ax * directions[beam, 1] - ay * directions[beam, 0]
                    side_b = by * directions[beam, 0] - bx * directions[beam, 1]
                    hit = facing / (side_a + side_b) if min(side_a, side_b) >= 0 else reach
                    ranges[index, beam] = min(ranges[index, beam], np.float32(hit))


# The two loops below have no branches and stay in float32, so that they compile to SIMD instructions.
@kernel
def _to_agent_frame(outline: Floats32, first: int, edges: int, x: float, y: float, yaw: float, local: Floats32) -> None:
    cos, sin, x32, y32 = np.float32(math.cos(yaw)), np.float32(math.sin(yaw)), np.float32(x), np.float32(y)
    for end in (0, 2):
        xs, ys, aheads, lefts = outline[end, first:], outline[end + 1, first:], local[end], local[end + 1]
        for edge in range(edges):
            dx, dy = xs[edge] - x32, ys[edge] - y32
            aheads[edge], lefts[edge] = cos * dx + sin * dy, cos * dy - sin * dx


@kernel
def _beam_spans(local: Floats32, edges: int, beams: int, reach: float, spans: Any) -> None:
    """The beams from `spans[0]` up to `spans[1]` may hit each edge. They count on past a full turn."""
    per_turn, far = np.float32(beams), np.float32(reach)
    axs, ays, bxs, bys, firsts, lasts = local[0], local[1], local[2], local[3], spans[0], spans[1]
    for edge in range(edges):
        ax, ay, bx, by = axs[edge], ays[edge], bxs[edge], bys[edge]
        start, end = _rough_turn(ax, ay) - _SLACK + _ONE, _rough_turn(bx, by) + _SLACK + _ONE
        end = end + _ONE if end < start else end
        near = max(max(min(ax, bx), -max(ax, bx)), max(min(ay, by), -max(ay, by))) < far
        firsts[edge] = np.int32(start * per_turn) + np.int32(1)
        lasts[edge] = np.int32(end * per_turn) + np.int32(1) if (ax * by > ay * bx) & near else np.int32(0)


@kernel
def _rough_turn(x: Any, y: Any) -> Any:
    """atan2(y, x) as a share of a turn, to within 0.0007, at a fraction of the cost."""
    ratio = min(abs(x), abs(y)) / max(abs(x), abs(y))
    turn = ratio * (np.float32(0.125) + np.float32(0.0435) * (_ONE - ratio))
    turn = np.float32(0.25) - turn if abs(y) > abs(x) else turn
    turn = np.float32(0.5) - turn if x < 0 else turn
    return -turn if y < 0 else turn
