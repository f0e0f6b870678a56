"""Sampling ObjectNav episodes that the agent can really finish."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import shapely

from simgen.nav.chart import NavData
from simgen.nav.episodes import DEFAULT_LENGTHS, PointSampler, indoor_part
from simgen.nav.free_space import FreeSpace
from simgen.nav.motion import step_limit
from simgen.nav.nearest import NO_HOP, nearest_viewpoint
from simgen.nav.oracle import plan_to_object, replay_actions
from simgen.nav.reach import NO_INSTANCE, instance_in_reach
from simgen.nav.target import ObjectGoal
from simgen.world.assets import Vec2, Vec3
from simgen.world.world import World

# Success begins well short of an object, so a small room needs a shorter range than any of PointNav's.
_LENGTHS = (*DEFAULT_LENGTHS, (0.3, 20.0))
_BATCHES, _PLANS = 4, 3


class ObjectEpisode(NamedTuple):
    start: Vec3
    category: int


def sample_object_episodes(
    world: World, space: FreeSpace, nav_data: NavData, categories: list[int], target_of: Callable[[int], ObjectGoal]
) -> list[ObjectEpisode]:
    """As many episodes as the world has of PointNav, if it allows any. The categories take turns, in random order."""
    if not categories or not space.regions_with_margin:
        return []
    count, region = len(world.episodes), indoor_part(world, _home(world, space))
    points = PointSampler(region, np.random.default_rng(int(world.hash, 16)))
    order = points.rng.permutation(sorted(categories)).tolist()
    episodes: list[ObjectEpisode] = []
    for lengths in _LENGTHS:
        waiting = deque(order)
        while waiting and len(episodes) < count:
            category = waiting.popleft()
            if (start := _start(nav_data, target_of(category), region, points, lengths)) is not None:
                episodes.append(ObjectEpisode(start, category))
                waiting.append(category)
    return episodes


def _home(world: World, space: FreeSpace) -> shapely.Polygon:
    """The region with room to spare in which most of PointNav's episodes start, or else the largest."""
    starts = np.array([episode.start[:2] for episode in world.episodes]).reshape(-1, 2)
    return max(space.regions_with_margin, key=lambda region: shapely.intersects_xy(region, *starts.T).sum())


def _start(
    nav_data: NavData, target: ObjectGoal, region: shapely.Polygon, points: PointSampler, lengths: Vec2
) -> Vec3 | None:
    """The region holds both the start and a place of success, so there is a route with room to spare."""
    (shortest, longest), viewpoints, plans = lengths, target.distance_field.viewpoints, 0
    viewpoints = viewpoints[shapely.contains_xy(region, viewpoints[:, 0], viewpoints[:, 1])]
    for _ in range(_BATCHES if len(viewpoints) else 0):
        near_x, near_y, _ = viewpoints[points.rng.integers(len(viewpoints))].tolist()
        for x, y in points.near(near_x, near_y, longest).tolist():
            length = _length(nav_data, target, x, y, longest)
            if shortest <= length <= longest:
                start = x, y, float(points.rng.integers(360))
                if _oracle_finishes(nav_data, target, start, length):
                    return start
                if (plans := plans + 1) == _PLANS:
                    return None
    return None


def _length(nav_data: NavData, target: ObjectGoal, x: float, y: float, longest: float) -> float:
    length = nearest_viewpoint(nav_data.graph, target.distance_field, x, y, 0.0, longest, NO_HOP)[0]
    return length if instance_in_reach(target.occluders, target.quarry, x, y) == NO_INSTANCE else 0.0


def _oracle_finishes(nav_data: NavData, target: ObjectGoal, start: Vec3, length: float) -> bool:
    actions = plan_to_object(nav_data, target, start, patient=False)
    if actions is None or len(actions) >= step_limit(length):
        return False
    x, y, _ = replay_actions(nav_data.obstacles, nav_data.radius, *start, np.array(actions, dtype=np.int64))
    return instance_in_reach(target.occluders, target.quarry, x, y) != NO_INSTANCE
