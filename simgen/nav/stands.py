"""Stands: places of success, close together along the border of all such places.

The border is found between the points of a lattice, and along the rim of free space, so that it is also found
in a passage that is narrower than the lattice.
"""

import math

import numpy as np

from simgen.kernel import Floats, kernel
from simgen.nav.edges import EdgeGrid, cell_of, in_open_space
from simgen.nav.reach import NO_INSTANCE, GoalInstances, instance_in_reach, surroundings
from simgen.nav.roadmap import euclidean
from simgen.nav.sight import Occluders
from simgen.world.assets import Vec2
from simgen.world.world import Bounds

# The spacing, as a share of the reach and at its finest in metres, and how often it is halved at the border.
_LATTICE_SPACING, _FINEST_LATTICE, _HALVINGS = 0.125, 0.03, 4
# Metres by which the walk along an edge keeps off it, and short of its ends.
_ASIDE, _SHORT = 1e-4, 5e-4
_BLOCKED = -2


@kernel
def find_viewpoints(boundary: EdgeGrid, occluders: Occluders, quarry: GoalInstances) -> Floats:
    """A row (x, y, the instance in reach) for each stand."""
    spacing, items = max(_FINEST_LATTICE, _LATTICE_SPACING * quarry.reach), quarry.instances[:, 0]
    boxes = [surroundings(occluders, quarry, row) for row in range(len(items))]
    found = [0.0 for _ in range(0)]
    for index, item in enumerate(items):
        x0, y0, x1, y1 = boxes[index]
        if x0 > x1:
            continue
        window, near = (x0 - spacing, y0 - spacing, x1 + spacing, y1 + spacing), np.empty(len(items), np.bool_)
        for row, box in enumerate(boxes):
            near[row] = max(x0 - box[2], box[0] - x1, y0 - box[3], box[1] - y1) < 3 * spacing
        local = GoalInstances(
            quarry.category, quarry.instances[near], quarry.marks, quarry.reach, quarry.eye, quarry.height
        )
        _on_lattice(boundary, occluders, local, item, window, spacing, found)
        _on_rim(boundary, occluders, local, item, window, spacing, found)
    return np.array(found).reshape(-1, 3)


@kernel
def _on_lattice(
    boundary: EdgeGrid,
    occluders: Occluders,
    quarry: GoalInstances,
    item: int,
    window: Bounds,
    spacing: float,
    found: list[float],
) -> None:
    left, low = math.floor(window[0] / spacing), math.floor(window[1] / spacing)
    columns, rows = math.ceil(window[2] / spacing) - left + 1, math.ceil(window[3] / spacing) - low + 1
    states = np.full((rows + 1, columns + 1), _BLOCKED)
    for row in range(rows):
        for column in range(columns):
            # Half a step aside, the lattice keeps off the round numbers at which edges tend to lie.
            here = (left + column + 0.5) * spacing, (low + row + 0.5) * spacing
            if in_open_space(boundary, *here):
                state = states[row + 1, column + 1] = instance_in_reach(occluders, quarry, *here)
                for up, across in ((0, 1), (1, 0)):
                    other = states[row + 1 - up, column + 1 - across]
                    there = here[0] - across * spacing, here[1] - up * spacing
                    if state == item and other == NO_INSTANCE:
                        _close_in(boundary, occluders, quarry, item, here, there, found)
                    elif state == NO_INSTANCE and other == item:
                        _close_in(boundary, occluders, quarry, item, there, here, found)


@kernel
def _on_rim(
    boundary: EdgeGrid,
    occluders: Occluders,
    quarry: GoalInstances,
    item: int,
    window: Bounds,
    spacing: float,
    found: list[float],
) -> None:
    (left, low), (right, high) = cell_of(boundary, window[0], window[1]), cell_of(boundary, window[2], window[3])
    walked = np.zeros(len(boundary.segments), np.bool_)
    for row in range(low, high + 1):
        for slot in range(
            boundary.first[row * boundary.columns + left], boundary.first[row * boundary.columns + right + 1]
        ):
            edge = boundary.members[slot]
            ax, ay, bx, by = (
                boundary.segments[edge, 0],
                boundary.segments[edge, 1],
                boundary.segments[edge, 2],
                boundary.segments[edge, 3],
            )
            length = euclidean(ax, ay, bx, by)
            if walked[edge] or length <= 2 * _SHORT:
                continue
            walked[edge] = True
            dx, dy, steps = (bx - ax) / length, (by - ay) / length, math.ceil(length / spacing)
            there, other = (ax, ay), _BLOCKED
            for step in range(steps + 1):
                along = _SHORT + (length - 2 * _SHORT) * step / steps
                here = ax + dx * along - dy * _ASIDE, ay + dy * along + dx * _ASIDE
                within = window[0] <= here[0] <= window[2] and window[1] <= here[1] <= window[3]
                state = instance_in_reach(occluders, quarry, *here) if within else _BLOCKED
                if state == item and other == NO_INSTANCE:
                    _close_in(boundary, occluders, quarry, item, here, there, found)
                elif state == NO_INSTANCE and other == item:
                    _close_in(boundary, occluders, quarry, item, there, here, found)
                there, other = here, state


@kernel
def _close_in(
    boundary: EdgeGrid,
    occluders: Occluders,
    quarry: GoalInstances,
    item: int,
    inside: Vec2,
    outside: Vec2,
    found: list[float],
) -> None:
    """Add the stand between a place from which `item` is in reach and one from which nothing is."""
    for _ in range(_HALVINGS):
        middle = (inside[0] + outside[0]) / 2, (inside[1] + outside[1]) / 2
        if in_open_space(boundary, *middle) and instance_in_reach(occluders, quarry, *middle) != NO_INSTANCE:
            inside = middle
        else:
            outside = middle
    if in_open_space(boundary, *inside):
        found.append(inside[0])
        found.append(inside[1])
        found.append(float(item))
