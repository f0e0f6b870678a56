"""ObjectNav's test of success: the robot sees a point of an instance, and that point is within its reach.

Stands: places of success, close together along the border of all such places.

The border is found between the points of a lattice, and along the rim of free space, so that it is also found
in a passage that is narrower than the lattice.

A category as a goal: its instances, and the ways to the places from which one is in reach.
"""

import math
from typing import NamedTuple

import numpy as np

from simgen.core.kernel import Floats, Floats32, Ints, kernel
from simgen.nav.distance_field import DistanceField, build_distance_field
from simgen.nav.edges import EdgeGrid, cell_of, in_open_space
from simgen.nav.nav_data import NavData
from simgen.nav.occlusion import CLEAR, SWELL, Occluders, find_occluder, occludes, transform_point
from simgen.nav.visibility_graph import euclidean
from simgen.world.assets import Vec2, Vec3
from simgen.world.navigation import Body
from simgen.world.world import Bounds

NO_INSTANCE = -1
"""In place of an object: none is in reach."""

_EYE_SHARE = 0.9
# The marks' spacing in metres, for a reach of 1 m or more and at its finest, and their number along one side.
_SPACING, _FINEST = 0.2, 0.05
_FEWEST, _MOST = 3, 160


class GoalInstances(NamedTuple):
    """The instances of one category, and the marks that stand for their surfaces.

    A row of `instances` is an object's index, and the first and the end of its `marks`, which are in its asset's frame.
    The robot looks from `eye` metres up, and `reach` counts from the nearest point of its axis, which is `height` long.
    """

    category: int
    instances: Ints
    marks: Floats32
    reach: float
    eye: float
    height: float


def build_goal_instances(occluders: Occluders, category: int, body: Body, reach: float) -> GoalInstances:
    items = np.flatnonzero(occluders.objects[:, 0] == category)
    # What is loose may topple, and bring its top within reach.
    tops = np.where(occluders.objects[items, 3], body.height + reach - occluders.frames[items, 2, 3], math.inf)
    spacing = max(_FINEST, _SPACING * min(1.0, reach))
    marks = [_marks(occluders, item, spacing, top) for item, top in zip(items.tolist(), tops.tolist(), strict=True)]
    ends = np.cumsum([0, *map(len, marks)])
    instances = np.column_stack([items, ends[:-1], ends[1:]])
    return GoalInstances(
        category, instances, np.concatenate(marks), reach, _EYE_SHARE * body.height, float(body.height)
    )


@kernel
def instance_in_reach(occluders: Occluders, quarry: GoalInstances, x: float, y: float) -> int:
    """An instance that a robot at (x, y) has within reach and in sight, or `NO_INSTANCE`.

    The category never hides itself: where it is in the way, a nearer point of it is in sight.
    """
    category, instances, marks, reach, eye_height, height = quarry
    boxes, frames, eye = occluders.boxes, occluders.frames, (x, y, eye_height)
    hider, part = CLEAR
    for row in range(len(instances)):
        item = instances[row, 0]
        dx = max(boxes[item, 0, 0] - x, x - boxes[item, 1, 0], 0.0)
        dy = max(boxes[item, 0, 1] - y, y - boxes[item, 1, 1], 0.0)
        if dx * dx + dy * dy >= reach * reach:
            continue
        for mark in range(instances[row, 1], instances[row, 2]):
            point = transform_point(frames, item, (marks[mark, 0], marks[mark, 1], marks[mark, 2]))
            if (point[0] - x) ** 2 + (point[1] - y) ** 2 + max(point[2] - height, 0.0) ** 2 >= reach * reach:
                continue
            # What hid the last mark most likely hides this one.
            if hider < 0 or not occludes(occluders, hider, part, eye, point):
                hider, part = find_occluder(occluders, category, eye, point)
                if hider < 0:
                    return int(item)
    return NO_INSTANCE


@kernel
def surroundings(occluders: Occluders, quarry: GoalInstances, row: int) -> Bounds:
    """The box that holds every place within reach of one of the instances. It is inside out if there is none."""
    x0, y0, x1, y1 = math.inf, math.inf, -math.inf, -math.inf
    item, first, end = quarry.instances[row]
    marks = quarry.marks
    for mark in range(first, end):
        x, y, z = transform_point(occluders.frames, item, (marks[mark, 0], marks[mark, 1], marks[mark, 2]))
        squared = quarry.reach**2 - max(z - quarry.height, 0.0) ** 2
        if squared > 0:
            radius = math.sqrt(squared)
            x0, x1 = min(x0, x - radius), max(x1, x + radius)
            y0, y1 = min(y0, y - radius), max(y1, y + radius)
    return x0, y0, x1, y1


@kernel
def _marks(occluders: Occluders, item: int, spacing: float, top: float) -> Floats32:
    """Points on an object's parts, from `top` down. Its box is cut into cells, and each keeps its outermost point."""
    low, sides = occluders.extents[item, 0], np.empty(3)
    cells, steps = np.empty(3, np.int64), np.empty(3, np.int64)
    for axis in range(3):
        sides[axis] = min(occluders.extents[item, 1, axis], top if axis == 2 else math.inf) - low[axis]
        cells[axis] = min(max(math.ceil(sides[axis] / spacing), _FEWEST), _MOST)
    kept = np.zeros((cells[0] * cells[1] * cells[2], 4), np.float32)
    to_asset = np.empty((1, 3, 4))
    for part in range(occluders.objects[item, 1], occluders.objects[item, 2]):
        first, end = occluders.forms[part, 0], occluders.forms[part, 1]
        _invert(occluders.parts[part], to_asset[0])
        if to_asset[0, 2, 3] - (abs(to_asset[0, 2, 0]) + abs(to_asset[0, 2, 1]) + abs(to_asset[0, 2, 2])) / 2 >= top:
            continue
        for axis in range(3):
            length = math.sqrt(to_asset[0, 0, axis] ** 2 + to_asset[0, 1, axis] ** 2 + to_asset[0, 2, axis] ** 2)
            steps[axis] = min(max(math.ceil(length / spacing), 2), _MOST)
        for i in range(steps[0] + 1):
            for j in range(steps[1] + 1):
                on_side = i == 0 or i == steps[0] or j == 0 or j == steps[1]
                for k in range(0, steps[2] + 1, 1 if on_side else steps[2]):
                    aim = i / steps[0] - 0.5, j / steps[1] - 0.5, k / steps[2] - 0.5
                    point = transform_point(to_asset, 0, _on_form(occluders.planes, first, end, aim))
                    cell, outward = 0, 1.0
                    for axis in (2, 1, 0):
                        share = (point[axis] - low[axis]) / sides[axis]
                        cell = cell * cells[axis] + min(max(int(share * cells[axis]), 0), cells[axis] - 1)
                        outward += (share - 0.5) ** 2
                    if outward > kept[cell, 3] and point[2] < top:
                        kept[cell, 0], kept[cell, 1], kept[cell, 2] = point
                        kept[cell, 3] = outward
    return np.ascontiguousarray(kept[np.flatnonzero(kept[:, 3])[::-1], :3])


@kernel
def _invert(to_cube: Floats32, to_asset: Floats) -> None:
    """The frame that takes the unit cube to a part, a little short of its true size, so that marks lie within it."""
    to_asset[:, 3] = 0.0
    for axis in range(3):
        size = 1 / math.sqrt(to_cube[axis, 0] ** 2 + to_cube[axis, 1] ** 2 + to_cube[axis, 2] ** 2)
        for row in range(3):
            direction = to_cube[axis, row] * size
            to_asset[row, axis] = direction * max(size - 3 * SWELL, 0.0)
            to_asset[row, 3] -= direction * size * to_cube[axis, 3]


@kernel
def _on_form(planes: Floats32, first: int, end: int, aim: Vec3) -> Vec3:
    """Where the line from a form's inner point to a point on its cube leaves it."""
    x, y, z = planes[first, 0], planes[first, 1], planes[first, 2]
    dx, dy, dz, share = aim[0] - x, aim[1] - y, aim[2] - z, 1.0
    for plane in range(first + 1, end):
        nx, ny, nz = planes[plane, 0], planes[plane, 1], planes[plane, 2]
        room, closing = max(planes[plane, 3] - nx * x - ny * y - nz * z, 0.0), nx * dx + ny * dy + nz * dz
        if closing * share > room:
            share = room / closing
    return x + dx * share, y + dy * share, z + dz * share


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


class ObjectGoal(NamedTuple):
    """The third value of each of the basin's stands is the index of the instance that is in reach from it."""

    occluders: Occluders
    quarry: GoalInstances
    distance_field: DistanceField


def build_object_goal(nav_data: NavData, occluders: Occluders, quarry: GoalInstances) -> ObjectGoal:
    return ObjectGoal(
        occluders,
        quarry,
        build_distance_field(nav_data.graph, find_viewpoints(nav_data.graph.boundary, occluders, quarry)),
    )
