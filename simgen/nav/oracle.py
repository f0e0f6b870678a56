"""The oracle: a search over the agent's own coarse actions, guided by the geodesic distance.

Following a shortest path with the agent's own coarse actions, with no search.
"""

import heapq
import math
from collections.abc import Sequence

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

_HEADINGS = round(360 / TURN)
# In metres of progress: what the search will give up to save an action, and to avoid a bump.
_ACTION_COST, _BUMP_COST = 0.004, 0.3
# Places closer than the first number count as one, and the second bounds how many are tried.
# The fine pass threads gaps that leave only millimetres.
_PASSES = ((0.06, 100_000), (0.008, 200_000))
_HASTY = ((_PASSES[0][0], 3_000),)
_EXPAND = -1
# A target's border is 0 away at the least. A place within it is given a distance below this.
_ARRIVED = -0.01


def plan_to_point(routes: ShortestPaths, start: Vec3, success_distance: float = SUCCESS_DISTANCE) -> list[int] | None:
    """Actions that bring the agent from (x, y, yaw) to within `success_distance`. None if none are found."""
    return _plan(routes.nav_data, routes.field, routes.goal, None, start, success_distance, _PASSES)


def plan_to_object(nav_data: NavData, target: ObjectGoal, start: Vec3, *, patient: bool = True) -> list[int] | None:
    """The same to where an instance is in reach. What a search that is not `patient` finds, a patient one does too."""
    return _plan(nav_data, np.empty(0), (0.0, 0.0), target, start, _ARRIVED, _PASSES if patient else _HASTY)


def _plan(
    nav_data: NavData,
    field: Floats,
    goal: Vec2,
    target: ObjectGoal | None,
    start: Vec3,
    success_distance: float,
    passes: Sequence[tuple[float, int]],
) -> list[int] | None:
    x, y, yaw = (float(value) for value in start)
    for grain, budget in passes:
        found, headings = _search(nav_data, field, *goal, target, x, y, yaw, success_distance, grain, budget)
        if found:
            actions: list[int] = []
            for turns in ((np.diff(headings[::-1]) + _HEADINGS // 2) % _HEADINGS - _HEADINGS // 2).tolist():
                actions += [LEFT if turns > 0 else RIGHT] * abs(turns) + [FORWARD]
            return actions
    return None


@kernel
def replay_actions(
    obstacles: EdgeGrid, radius: float, x: float, y: float, yaw: float, actions: Ints
) -> tuple[float, float, float]:
    """The pose in which the agent ends up after stepping through `actions`."""
    for action in actions:
        if action == FORWARD:
            x, y, _ = advance(obstacles, radius, x, y, yaw, STEP)
        elif action != STOP:
            yaw = (yaw + (TURN if action == LEFT else -TURN)) % 360
    return x, y, yaw


@kernel
def _search(
    nav_data: NavData,
    field: Floats,
    goal_x: float,
    goal_y: float,
    target: ObjectGoal | None,
    x: float,
    y: float,
    yaw: float,
    success_distance: float,
    grain: float,
    budget: int,
) -> tuple[bool, Ints]:
    """Best-first search. Gives the heading of each forward step, in turns from `yaw`, last first.

    A move is queued under its best possible outcome and is only tried when that comes up, so in the
    open about one move is tried for each step taken. A `target` takes the place of the goal and its field.
    """
    graph = nav_data.graph
    if target is None:
        distance, via = geodesic(graph, field, goal_x, goal_y, x, y, 0.0, math.inf)
    else:
        distance, via = _to_target(nav_data, target, x, y, 0.0, math.inf, NO_HOP)
    places = [(x, y, distance, 0.0, via, 0, -1)]
    queue = [(distance, 0, _EXPAND)]
    seen = {(0, 0)}
    start_x, start_y = x, y
    while queue and len(places) < budget and distance < math.inf:
        _, index, move = heapq.heappop(queue)
        x, y, distance, cost, via, heading, _ = places[index]
        if move == _EXPAND and distance < success_distance - 1e-6:
            headings = []
            while index >= 0:
                headings.append(places[index][5])
                index = places[index][6]
            return True, np.array(headings, dtype=np.int64)
        if move == _EXPAND:
            if target is None:
                to_x, to_y = (goal_x, goal_y) if via == DIRECT else (graph.nodes[via, 0], graph.nodes[via, 1])
            else:
                to_x, to_y = (x, y) if via == NO_HOP else hop_point(graph.nodes, target.distance_field.viewpoints, via)
            downhill = math.atan2(to_y - y, to_x - x)
            for move in range(_HEADINGS):
                gain = STEP * math.cos(math.radians(yaw + move * TURN) - downhill)
                heapq.heappush(queue, (distance - gain + cost + _move_cost(heading, move), index, move))
            continue
        x, y, covered = advance(nav_data.obstacles, nav_data.radius, x, y, (yaw + move * TURN) % 360, STEP)
        key = (round((x - start_x) / grain), round((y - start_y) / grain))
        if key not in seen:
            seen.add(key)
            if target is None:
                distance, via = geodesic(graph, field, goal_x, goal_y, x, y, distance, covered)
            else:
                distance, via = _to_target(nav_data, target, x, y, distance, covered, via)
            cost += _move_cost(heading, move) + (_BUMP_COST if covered < STEP else 0.0)
            places.append((x, y, distance, cost, via, move, index))
            heapq.heappush(queue, (distance + cost, len(places) - 1, _EXPAND))
    return False, np.empty(0, dtype=np.int64)


@kernel
def _to_target(
    nav_data: NavData, target: ObjectGoal, x: float, y: float, before: float, moved: float, hop: int
) -> tuple[float, int]:
    if instance_in_reach(target.occluders, target.quarry, x, y) != NO_INSTANCE:
        return 2 * _ARRIVED, NO_HOP
    return nearest_viewpoint(nav_data.graph, target.distance_field, x, y, before, moved, hop)


@kernel
def _move_cost(heading: int, move: int) -> float:
    turns = abs(move - heading)
    return _ACTION_COST * (1 + min(turns, _HEADINGS - turns))


_LOOKAHEAD = 1.0
"""In metres."""
_WIDEST_SWERVE = 6
"""In turns to either side of the bearing that is aimed at."""


@kernel
def follow_path(
    obstacles: EdgeGrid, radius: float, path: Floats, yaw: float, within: float, limit: int
) -> tuple[bool, float, float]:
    """Drive along the corners (N, 2) of a path until its end is `within` so many metres, in under `limit` actions.

    Each step takes the unblocked heading that is nearest to the path's course. That proves an open route
    drivable at a small part of the oracle's cost, and may fail in a tight one. Gives whether it arrived, and x and y.
    """
    x, y = path[0, 0], path[0, 1]
    corner, last = 1, len(path) - 1
    actions = 0
    while actions < limit:
        distance = math.hypot(path[corner, 0] - x, path[corner, 1] - y)
        if corner == last and distance < within:
            return True, x, y
        if corner < last and distance < STEP:
            corner += 1
            continue
        # Pure pursuit: aim at a point a little ahead on the leg, or coarse headings would drift far from a long one.
        back_x, back_y = path[corner - 1, 0] - path[corner, 0], path[corner - 1, 1] - path[corner, 1]
        share = min(1.0, max(0.0, distance - _LOOKAHEAD) / max(math.hypot(back_x, back_y), 1e-9))
        bearing = math.degrees(math.atan2(path[corner, 1] + share * back_y - y, path[corner, 0] + share * back_x - x))
        nearest = round(((bearing - yaw + 180) % 360 - 180) / TURN)
        for attempt in range(2 * _WIDEST_SWERVE + 1):
            # The nearest heading, then one turn to the left of it, one to the right, two to the left, and so on.
            turns = nearest + (attempt + 1) // 2 * (1 if attempt % 2 else -1)
            heading = (yaw + turns * TURN) % 360
            to_x, to_y, covered = advance(obstacles, radius, x, y, heading, STEP)
            if covered == STEP:
                break
        else:
            break
        x, y, yaw = to_x, to_y, heading
        actions += 1 + min(abs(turns), _HEADINGS - abs(turns))
    return False, x, y
