"""Finding discrete actions that reach a goal: the oracle's search, and a path follower that needs no search.

Steps are coarse, so a geodesic alone does not prove that an episode can be finished. Both planners move the body with
the simulator's own motion kernel, so a plan replays exactly.
"""

import heapq
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simgen.core.kernel import Floats, Ints, kernel
from simgen.nav.distance_field import NO_HOP, hop_point, nearest_viewpoint
from simgen.nav.edges import EdgeGrid
from simgen.nav.geodesic import DIRECT, geodesic
from simgen.nav.motion import FORWARD, LEFT, RIGHT, STEP, STOP, TURN, advance
from simgen.nav.nav_data import NavData, ShortestPaths
from simgen.nav.object_goal import NO_INSTANCE, ObjectGoal, instance_in_reach
from simgen.world.assets import Vec2, Vec3

SUCCESS_DISTANCE = 1.0
"""The default distance from the goal, in metres, at which an episode succeeds."""


class _SearchPass(NamedTuple):
    """One run of the search. Positions closer than `resolution` metres count as one."""

    resolution: float
    max_nodes: int


# The fine pass threads gaps that leave only millimetres.
_FULL_SEARCH = (_SearchPass(0.06, 100_000), _SearchPass(0.008, 200_000))
_QUICK_SEARCH = (_SearchPass(0.06, 3_000),)

_HEADINGS = round(360 / TURN)
# The search's costs of an action and of a collision, in metres of progress.
_ACTION_COST = 0.004
_COLLISION_COST = 0.3
# A sentinel heading in the queue: the entry is a node to expand, and not a move to try.
_EXPAND = -1
# The distance to an object goal is 0 at its border. A position within it is given a distance below this.
_ARRIVED = -0.01

# The follower aims this many metres ahead, and tries this many turns to either side of that bearing.
_LOOKAHEAD = 1.0
_MAX_SWERVE = 6


def plan_to_point(paths: ShortestPaths, start: Vec3, success_distance: float = SUCCESS_DISTANCE) -> list[int] | None:
    """Return actions that bring the agent from (x, y, yaw) to within `success_distance`, or None if none are found."""
    return _plan(paths.nav_data, paths.field, paths.goal, None, start, success_distance, _FULL_SEARCH)


def plan_to_object(nav_data: NavData, goal: ObjectGoal, start: Vec3, *, quick: bool = False) -> list[int] | None:
    """Return actions that bring the agent to where an instance is in reach, or None if none are found.

    A `quick` search gives up sooner. Whatever it finds, the full search finds too.
    """
    passes = _QUICK_SEARCH if quick else _FULL_SEARCH
    return _plan(nav_data, np.empty(0), (0.0, 0.0), goal, start, _ARRIVED, passes)


@kernel
def replay_actions(
    obstacles: EdgeGrid, radius: float, x: float, y: float, yaw: float, actions: Ints
) -> tuple[float, float, float]:
    """Return the pose in which the agent ends up after stepping through `actions`."""
    for action in actions:
        if action == FORWARD:
            x, y, _ = advance(obstacles, radius, x, y, yaw, STEP)
        elif action != STOP:
            yaw = (yaw + (TURN if action == LEFT else -TURN)) % 360
    return x, y, yaw


def _plan(
    nav_data: NavData,
    field: Floats,
    point: Vec2,
    object_goal: ObjectGoal | None,
    start: Vec3,
    success_distance: float,
    passes: Sequence[_SearchPass],
) -> list[int] | None:
    x, y, yaw = map(float, start)
    for resolution, max_nodes in passes:
        found, headings = _search(
            nav_data, field, *point, object_goal, x, y, yaw, success_distance, resolution, max_nodes
        )
        if found:
            return _actions_for(headings[::-1])
    return None


def _actions_for(headings: Ints) -> list[int]:
    """Return the turns and forward steps that follow `headings`. The first heading is the start's."""
    half_circle = _HEADINGS // 2
    actions: list[int] = []
    for turns in ((np.diff(headings) + half_circle) % _HEADINGS - half_circle).tolist():
        actions += [LEFT if turns > 0 else RIGHT] * abs(turns)
        actions.append(FORWARD)
    return actions


@kernel
def _search(
    nav_data: NavData,
    field: Floats,
    goal_x: float,
    goal_y: float,
    object_goal: ObjectGoal | None,
    x: float,
    y: float,
    yaw: float,
    success_distance: float,
    resolution: float,
    max_nodes: int,
) -> tuple[bool, Ints]:
    """Search best first, by geodesic distance. Return whether a plan was found, and its headings in reverse order.

    A heading is a number of `TURN`s from `yaw`. The plan has the start's, and then one for each forward step.

    Moves are evaluated lazily: each is queued by its best possible outcome, and simulated only when it is popped. So in
    the open about one move is tried for each step taken. An `object_goal` takes the place of the goal point and its
    field.
    """
    graph = nav_data.graph
    if object_goal is None:
        distance, via = geodesic(graph, field, goal_x, goal_y, x, y, 0.0, math.inf)
    else:
        distance, via = _distance_to_object(nav_data, object_goal, x, y, 0.0, math.inf, NO_HOP)
    # A search node is (x, y, distance left, cost so far, next point of its geodesic, heading, parent).
    search_nodes = [(x, y, distance, 0.0, via, 0, -1)]
    queue = [(distance, 0, _EXPAND)]
    seen = {(0, 0)}
    start_x, start_y = x, y
    while queue and len(search_nodes) < max_nodes and distance < math.inf:
        _, index, move = heapq.heappop(queue)
        x, y, distance, cost, via, heading, _ = search_nodes[index]
        if move == _EXPAND and distance < success_distance - 1e-6:
            headings = []
            while index >= 0:
                headings.append(search_nodes[index][5])
                index = search_nodes[index][6]
            return True, np.array(headings, dtype=np.int64)
        if move == _EXPAND:
            if object_goal is None:
                to_x, to_y = (goal_x, goal_y) if via == DIRECT else (graph.nodes[via, 0], graph.nodes[via, 1])
            else:
                viewpoints = object_goal.distance_field.viewpoints
                to_x, to_y = (x, y) if via == NO_HOP else hop_point(graph.nodes, viewpoints, via)
            bearing = math.atan2(to_y - y, to_x - x)
            for move in range(_HEADINGS):
                gain = STEP * math.cos(math.radians(yaw + move * TURN) - bearing)
                heapq.heappush(queue, (distance - gain + cost + _move_cost(heading, move), index, move))
            continue
        x, y, covered = advance(nav_data.obstacles, nav_data.radius, x, y, (yaw + move * TURN) % 360, STEP)
        key = (round((x - start_x) / resolution), round((y - start_y) / resolution))
        if key not in seen:
            seen.add(key)
            if object_goal is None:
                distance, via = geodesic(graph, field, goal_x, goal_y, x, y, distance, covered)
            else:
                distance, via = _distance_to_object(nav_data, object_goal, x, y, distance, covered, via)
            cost += _move_cost(heading, move) + (_COLLISION_COST if covered < STEP else 0.0)
            search_nodes.append((x, y, distance, cost, via, move, index))
            heapq.heappush(queue, (distance + cost, len(search_nodes) - 1, _EXPAND))
    return False, np.empty(0, dtype=np.int64)


@kernel
def _distance_to_object(
    nav_data: NavData, goal: ObjectGoal, x: float, y: float, before: float, moved: float, hop: int
) -> tuple[float, int]:
    if instance_in_reach(goal.occluders, goal.instances, x, y) != NO_INSTANCE:
        return 2 * _ARRIVED, NO_HOP
    return nearest_viewpoint(nav_data.graph, goal.distance_field, x, y, before, moved, hop)


@kernel
def _move_cost(heading: int, move: int) -> float:
    turns = abs(move - heading)
    return _ACTION_COST * (1 + min(turns, _HEADINGS - turns))


@kernel
def follow_path(
    obstacles: EdgeGrid, radius: float, path: Floats, yaw: float, within: float, max_actions: int
) -> tuple[bool, float, float]:
    """Drive along the corners (N, 2) of a path until its end is `within` metres away. Return success, x and y.

    Each step takes the unblocked heading that is nearest to the path's course. That proves an open route
    drivable at a small part of the oracle's cost, and may fail in a tight one.
    """
    x, y = path[0, 0], path[0, 1]
    corner = 1
    last = len(path) - 1
    actions = 0
    while actions < max_actions:
        distance = math.hypot(path[corner, 0] - x, path[corner, 1] - y)
        if corner == last and distance < within:
            return True, x, y
        if corner < last and distance < STEP:
            corner += 1
            continue
        # Pure pursuit: aim at a point a little ahead on the leg, or coarse headings would drift far from a long one.
        back_x, back_y = path[corner - 1, 0] - path[corner, 0], path[corner - 1, 1] - path[corner, 1]
        fraction_back = min(1.0, max(0.0, distance - _LOOKAHEAD) / max(math.hypot(back_x, back_y), 1e-9))
        bearing = math.degrees(
            math.atan2(path[corner, 1] + fraction_back * back_y - y, path[corner, 0] + fraction_back * back_x - x)
        )
        nearest = round(((bearing - yaw + 180) % 360 - 180) / TURN)
        for attempt in range(2 * _MAX_SWERVE + 1):
            # The nearest heading, then one turn to the left of it, one to the right, two to the left, and so on.
            turns = nearest + (attempt + 1) // 2 * (1 if attempt % 2 else -1)
            heading = (yaw + turns * TURN) % 360
            to_x, to_y, covered = advance(obstacles, radius, x, y, heading, STEP)
            if covered == STEP:
                break
        else:
            break
        x, y = to_x, to_y
        yaw = heading
        actions += 1 + min(abs(turns), _HEADINGS - abs(turns))
    return False, x, y
