"""A category of objects as a goal: ObjectNav's test of success, and the viewpoints to which its distances lead.

The robot succeeds where it sees a point of an instance, and that point is within its reach. *Viewpoints* are closely
spaced points just inside the border of this success region. The border is found between the points of a lattice, and
also along the boundary of free space, since a passage may be narrower than the lattice.

- *Within reach* is under `success_distance` from the body's upright axis, so above the body the height counts too.
- *In sight* is a clear straight line from that axis, at nine tenths of the body's height. Glass stops it.

The test is good to a few centimetres. A surface is sampled about every 20 cm, and more closely on small things, so a
glimpse through a narrow slit may not count. Viewpoints lie an eighth of `success_distance` apart, so a geodesic
distance can be a few centimetres too long.
"""

import math
from typing import NamedTuple

import numpy as np

from simgen.core.kernel import Floats, Floats32, Ints, kernel
from simgen.nav.distance_field import DistanceField, build_distance_field
from simgen.nav.edges import EdgeGrid, cell_of, in_open_space
from simgen.nav.nav_data import NavData
from simgen.nav.occlusion import (
    CATEGORY,
    CLEAR,
    END_PART,
    FIRST_PART,
    IS_FIXED,
    PART_PADDING,
    Occluders,
    find_occluder,
    occludes,
    transform_point,
)
from simgen.nav.visibility_graph import euclidean
from simgen.world.assets import Vec2, Vec3
from simgen.world.navigation import Body
from simgen.world.world import Bounds

NO_INSTANCE = -1
"""A sentinel object index: no instance is in reach."""

# A sentinel object index: the body cannot stand here.
_BLOCKED = -2
# The eye's height, as a fraction of the body's.
_EYE_HEIGHT = 0.9

# Surface points: their spacing in metres for a reach of 1 m or more, and their number along one side of an object.
_SURFACE_SPACING = 0.2
_MIN_SURFACE_SPACING = 0.05
_MIN_SURFACE_CELLS = 3
_MAX_SURFACE_CELLS = 160

# Viewpoints: the lattice's spacing as a fraction of the reach, its minimum in metres, and the number of bisections.
_LATTICE_SPACING = 0.125
_MIN_LATTICE_SPACING = 0.03
_BISECTIONS = 4
# Samples along an edge stay this many metres off the edge, and short of its ends.
_EDGE_OFFSET = 1e-4
_END_OFFSET = 5e-4


class GoalInstances(NamedTuple):
    """The instances of one category, and points that stand for their surfaces.

    Attributes:
        category: The category's id.
        rows: For each instance, its object's index, and the half-open index range of its `points`.
        points: Points on the instances' surfaces, each in its asset's frame.
        reach: The success distance in metres, from the nearest point of the robot's axis.
        eye_height: The height from which the robot looks.
        body_height: The length of the robot's axis.
    """

    category: int
    rows: Ints
    points: Floats32
    reach: float
    eye_height: float
    body_height: float


class ObjectGoal(NamedTuple):
    """A category as a goal in one world.

    The third value of each of the field's viewpoints is the index of the object that is in reach from it.
    """

    occluders: Occluders
    instances: GoalInstances
    distance_field: DistanceField


def build_goal_instances(occluders: Occluders, category: int, body: Body, reach: float) -> GoalInstances:
    """Return the instances of a category. The world must have at least one."""
    items = np.flatnonzero(occluders.objects[:, CATEGORY] == category)
    # A loose object may topple, and bring its top within reach.
    tops = np.where(occluders.objects[items, IS_FIXED], body.height + reach - occluders.frames[items, 2, 3], math.inf)
    spacing = max(_MIN_SURFACE_SPACING, _SURFACE_SPACING * min(1.0, reach))
    points = [
        _surface_points(occluders, item, spacing, top) for item, top in zip(items.tolist(), tops.tolist(), strict=True)
    ]
    ends = np.cumsum([0, *map(len, points)])
    return GoalInstances(
        category=category,
        rows=np.column_stack([items, ends[:-1], ends[1:]]),
        points=np.concatenate(points),
        reach=reach,
        eye_height=_EYE_HEIGHT * body.height,
        body_height=float(body.height),
    )


def build_object_goal(nav_data: NavData, occluders: Occluders, instances: GoalInstances) -> ObjectGoal:
    """Find the viewpoints of some instances, and the distances to them."""
    viewpoints = find_viewpoints(nav_data.graph.boundary, occluders, instances)
    return ObjectGoal(occluders, instances, build_distance_field(nav_data.graph, viewpoints))


@kernel
def instance_in_reach(occluders: Occluders, instances: GoalInstances, x: float, y: float) -> int:
    """Return an instance that a robot at (x, y) has within reach and in sight, or `NO_INSTANCE`.

    Instances do not count as occluders: if one is in the way, a nearer point of the category is in sight.
    """
    category, rows, points, reach, eye_height, body_height = instances
    boxes = occluders.boxes
    frames = occluders.frames
    eye = (x, y, eye_height)
    occluder, part = CLEAR
    for row in range(len(rows)):
        item = rows[row, 0]
        dx = max(boxes[item, 0, 0] - x, x - boxes[item, 1, 0], 0.0)
        dy = max(boxes[item, 0, 1] - y, y - boxes[item, 1, 1], 0.0)
        if dx * dx + dy * dy >= reach * reach:
            continue
        for index in range(rows[row, 1], rows[row, 2]):
            point = transform_point(frames, item, (points[index, 0], points[index, 1], points[index, 2]))
            if (point[0] - x) ** 2 + (point[1] - y) ** 2 + max(point[2] - body_height, 0.0) ** 2 >= reach * reach:
                continue
            # The part that hid the last point most likely hides this one.
            if occluder < 0 or not occludes(occluders, occluder, part, eye, point):
                occluder, part = find_occluder(occluders, category, eye, point)
                if occluder < 0:
                    return int(item)
    return NO_INSTANCE


@kernel
def find_viewpoints(boundary: EdgeGrid, occluders: Occluders, instances: GoalInstances) -> Floats:
    """Return a row (x, y, the instance in reach) for each viewpoint."""
    category, rows, points, reach, eye_height, body_height = instances
    spacing = max(_MIN_LATTICE_SPACING, _LATTICE_SPACING * reach)
    items = rows[:, 0]
    boxes = [_reach_bounds(occluders, instances, row) for row in range(len(items))]
    found = [0.0 for _ in range(0)]
    for index, item in enumerate(items):
        x0, y0, x1, y1 = boxes[index]
        if x0 > x1:
            continue
        window = (x0 - spacing, y0 - spacing, x1 + spacing, y1 + spacing)
        near = np.empty(len(items), np.bool_)
        for row, box in enumerate(boxes):
            near[row] = max(x0 - box[2], box[0] - x1, y0 - box[3], box[1] - y1) < 3 * spacing
        nearby = GoalInstances(category, rows[near], points, reach, eye_height, body_height)
        _search_lattice(boundary, occluders, nearby, item, window, spacing, found)
        _search_boundary(boundary, occluders, nearby, item, window, spacing, found)
    return np.array(found).reshape(-1, 3)


@kernel
def _reach_bounds(occluders: Occluders, instances: GoalInstances, row: int) -> Bounds:
    """Return the box that holds every place within reach of one instance. If there is none, x0 > x1."""
    x0 = y0 = math.inf
    x1 = y1 = -math.inf
    item, first, end = instances.rows[row]
    points = instances.points
    for index in range(first, end):
        x, y, z = transform_point(occluders.frames, item, (points[index, 0], points[index, 1], points[index, 2]))
        squared = instances.reach**2 - max(z - instances.body_height, 0.0) ** 2
        if squared > 0:
            radius = math.sqrt(squared)
            x0, x1 = min(x0, x - radius), max(x1, x + radius)
            y0, y1 = min(y0, y - radius), max(y1, y + radius)
    return x0, y0, x1, y1


@kernel
def _search_lattice(
    boundary: EdgeGrid,
    occluders: Occluders,
    instances: GoalInstances,
    item: int,
    window: Bounds,
    spacing: float,
    found: list[float],
) -> None:
    """Add to `found` the viewpoints of `item` that lie between neighbouring points of a lattice."""
    left, low = math.floor(window[0] / spacing), math.floor(window[1] / spacing)
    columns = math.ceil(window[2] / spacing) - left + 1
    rows = math.ceil(window[3] / spacing) - low + 1
    in_reach = np.full((rows + 1, columns + 1), _BLOCKED)
    for row in range(rows):
        for column in range(columns):
            # Offset by half a step, the lattice avoids the round coordinates at which edges tend to lie.
            here = (left + column + 0.5) * spacing, (low + row + 0.5) * spacing
            if not in_open_space(boundary, *here):
                continue
            from_here = instance_in_reach(occluders, instances, *here)
            in_reach[row + 1, column + 1] = from_here
            for up, across in ((0, 1), (1, 0)):
                previous = here[0] - across * spacing, here[1] - up * spacing
                from_previous = in_reach[row + 1 - up, column + 1 - across]
                if from_here == item and from_previous == NO_INSTANCE:
                    _bisect_border(boundary, occluders, instances, item, here, previous, found)
                elif from_here == NO_INSTANCE and from_previous == item:
                    _bisect_border(boundary, occluders, instances, item, previous, here, found)


@kernel
def _search_boundary(
    boundary: EdgeGrid,
    occluders: Occluders,
    instances: GoalInstances,
    item: int,
    window: Bounds,
    spacing: float,
    found: list[float],
) -> None:
    """Add to `found` the viewpoints of `item` that lie along the boundary of free space."""
    left, low = cell_of(boundary, window[0], window[1])
    right, high = cell_of(boundary, window[2], window[3])
    segments = boundary.segments
    walked = np.zeros(len(segments), np.bool_)
    for row in range(low, high + 1):
        row_start = row * boundary.columns
        for entry in range(boundary.offsets[row_start + left], boundary.offsets[row_start + right + 1]):
            edge = boundary.edge_ids[entry]
            ax, ay = segments[edge, 0], segments[edge, 1]
            bx, by = segments[edge, 2], segments[edge, 3]
            length = euclidean(ax, ay, bx, by)
            if walked[edge] or length <= 2 * _END_OFFSET:
                continue
            walked[edge] = True
            dx, dy = (bx - ax) / length, (by - ay) / length
            steps = math.ceil(length / spacing)
            previous = (ax, ay)
            from_previous = _BLOCKED
            for step in range(steps + 1):
                along = _END_OFFSET + (length - 2 * _END_OFFSET) * step / steps
                here = ax + dx * along - dy * _EDGE_OFFSET, ay + dy * along + dx * _EDGE_OFFSET
                in_window = window[0] <= here[0] <= window[2] and window[1] <= here[1] <= window[3]
                from_here = instance_in_reach(occluders, instances, *here) if in_window else _BLOCKED
                if from_here == item and from_previous == NO_INSTANCE:
                    _bisect_border(boundary, occluders, instances, item, here, previous, found)
                elif from_here == NO_INSTANCE and from_previous == item:
                    _bisect_border(boundary, occluders, instances, item, previous, here, found)
                previous = here
                from_previous = from_here


@kernel
def _bisect_border(
    boundary: EdgeGrid,
    occluders: Occluders,
    instances: GoalInstances,
    item: int,
    inside: Vec2,
    outside: Vec2,
    found: list[float],
) -> None:
    """Add the viewpoint between a place from which `item` is in reach and one from which nothing is."""
    for _ in range(_BISECTIONS):
        middle = (inside[0] + outside[0]) / 2, (inside[1] + outside[1]) / 2
        if in_open_space(boundary, *middle) and instance_in_reach(occluders, instances, *middle) != NO_INSTANCE:
            inside = middle
        else:
            outside = middle
    if in_open_space(boundary, *inside):
        found.append(inside[0])
        found.append(inside[1])
        found.append(float(item))


@kernel
def _surface_points(occluders: Occluders, item: int, spacing: float, top: float) -> Floats32:
    """Sample an object's parts below `top`. Its box is cut into cells, and each cell keeps its outermost point."""
    low = occluders.extents[item, 0]
    sides = np.empty(3)
    cells = np.empty(3, np.int64)
    for axis in range(3):
        sides[axis] = min(occluders.extents[item, 1, axis], top if axis == 2 else math.inf) - low[axis]
        cells[axis] = min(max(math.ceil(sides[axis] / spacing), _MIN_SURFACE_CELLS), _MAX_SURFACE_CELLS)
    # For each cell, a point and a score that rises with its distance from the box's middle. An empty cell has 0.
    kept = np.zeros((cells[0] * cells[1] * cells[2], 4), np.float32)
    steps = np.empty(3, np.int64)
    to_asset = np.empty((1, 3, 4))
    for part in range(occluders.objects[item, FIRST_PART], occluders.objects[item, END_PART]):
        first, end = occluders.plane_ranges[part, 0], occluders.plane_ranges[part, 1]
        _invert_part_frame(occluders.parts[part], to_asset[0])
        bottom = to_asset[0, 2, 3] - (abs(to_asset[0, 2, 0]) + abs(to_asset[0, 2, 1]) + abs(to_asset[0, 2, 2])) / 2
        if bottom >= top:
            continue
        for axis in range(3):
            length = math.sqrt(to_asset[0, 0, axis] ** 2 + to_asset[0, 1, axis] ** 2 + to_asset[0, 2, axis] ** 2)
            steps[axis] = min(max(math.ceil(length / spacing), 2), _MAX_SURFACE_CELLS)
        for i in range(steps[0] + 1):
            for j in range(steps[1] + 1):
                on_side = i == 0 or i == steps[0] or j == 0 or j == steps[1]
                for k in range(0, steps[2] + 1, 1 if on_side else steps[2]):
                    on_cube = i / steps[0] - 0.5, j / steps[1] - 0.5, k / steps[2] - 0.5
                    point = transform_point(to_asset, 0, _project_on_shape(occluders.planes, first, end, on_cube))
                    cell = 0
                    score = 1.0
                    for axis in (2, 1, 0):
                        fraction = (point[axis] - low[axis]) / sides[axis]
                        cell = cell * cells[axis] + min(max(int(fraction * cells[axis]), 0), cells[axis] - 1)
                        score += (fraction - 0.5) ** 2
                    if score > kept[cell, 3] and point[2] < top:
                        kept[cell, 0], kept[cell, 1], kept[cell, 2] = point
                        kept[cell, 3] = score
    return np.ascontiguousarray(kept[np.flatnonzero(kept[:, 3])[::-1], :3])


@kernel
def _invert_part_frame(to_cube: Floats32, to_asset: Floats) -> None:
    """Fill the frame that takes the unit cube to a part, a little short of its true size, so points lie within it."""
    to_asset[:, 3] = 0.0
    for axis in range(3):
        size = 1 / math.sqrt(to_cube[axis, 0] ** 2 + to_cube[axis, 1] ** 2 + to_cube[axis, 2] ** 2)
        for row in range(3):
            direction = to_cube[axis, row] * size
            to_asset[row, axis] = direction * max(size - 3 * PART_PADDING, 0.0)
            to_asset[row, 3] -= direction * size * to_cube[axis, 3]


@kernel
def _project_on_shape(planes: Floats32, first: int, end: int, on_cube: Vec3) -> Vec3:
    """Return where the line from a shape's inner point to a point on its cube leaves the shape."""
    x = planes[first, 0]
    y = planes[first, 1]
    z = planes[first, 2]
    dx = on_cube[0] - x
    dy = on_cube[1] - y
    dz = on_cube[2] - z
    t_exit = 1.0
    for plane in range(first + 1, end):
        nx = planes[plane, 0]
        ny = planes[plane, 1]
        nz = planes[plane, 2]
        gap = max(planes[plane, 3] - nx * x - ny * y - nz * z, 0.0)
        closing = nx * dx + ny * dy + nz * dz
        if closing * t_exit > gap:
            t_exit = gap / closing
    return x + dx * t_exit, y + dy * t_exit, z + dz * t_exit
