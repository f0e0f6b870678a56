"""Sampling episodes that the agent can really finish.

Sampling ObjectNav episodes that the agent can really finish.
"""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely

from simgen.core.kernel import Floats
from simgen.nav.distance_field import NO_HOP, nearest_viewpoint
from simgen.nav.free_space import FreeSpace
from simgen.nav.motion import step_limit
from simgen.nav.nav_data import NavData, ShortestPaths
from simgen.nav.object_goal import NO_INSTANCE, ObjectGoal, instance_in_reach
from simgen.nav.oracle import SUCCESS_DISTANCE, follow_path, plan_to_object, plan_to_point, replay_actions
from simgen.world.assets import Vec2, Vec3
from simgen.world.hashing import round_canonical
from simgen.world.navigation import Episode, Sampling
from simgen.world.origin import ProgramOrigin
from simgen.world.world import World

DEFAULT_LENGTHS = ((3.0, 20.0), (1.2, 20.0))
"""Path lengths in metres. The second range is for worlds too small for the first."""

_GOALS_PER_EPISODE, _STARTS_PER_GOAL = 10, 24


@dataclass(frozen=True)
class EpisodeSample:
    """The admitted episodes, and how many more were dropped because the oracle did not finish them."""

    episodes: tuple[Episode, ...]
    dropped: int


def oracle_finishes(routes: ShortestPaths, start: Vec3) -> bool:
    """Whether the oracle's actions, stepped one by one, reach the goal in the time allowed."""
    actions = plan_to_point(routes, start)
    if actions is None or len(actions) >= step_limit(routes.distance(start[0], start[1])):
        return False
    x, y, yaw = (float(value) for value in start)
    x, y, _ = replay_actions(
        routes.nav_data.obstacles, routes.nav_data.radius, x, y, yaw, np.array(actions, dtype=np.int64)
    )
    return routes.distance(x, y) < SUCCESS_DISTANCE


def follower_finishes(routes: ShortestPaths, path: Floats, episode: Episode) -> bool:
    """Whether simply following the episode's shortest `path` reaches the goal in the time allowed."""
    nav_data, limit = routes.nav_data, step_limit(routes.distance(*episode.start[:2]))
    arrived, x, y = follow_path(
        nav_data.obstacles, nav_data.radius, path, float(episode.start[2]), SUCCESS_DISTANCE, limit
    )
    return arrived and routes.distance(x, y) < SUCCESS_DISTANCE


def indoor_part(world: World, region: shapely.Polygon) -> shapely.Polygon:
    """The part of a region within the building of an imported map, or all of it if the map has none there."""
    origin = world.origin
    if isinstance(origin, ProgramOrigin):
        if origin.base is None:
            return region
        origin = origin.base.origin
    if origin.building is None:
        return region
    parts = shapely.get_parts(region.intersection(shapely.Polygon(origin.building)))
    return max((part for part in parts if part.area >= 1), key=lambda part: part.area, default=region)


def is_playable(space: FreeSpace, nav_data: NavData, episode: Episode) -> bool:
    """Whether an episode that was made for another body holds for this one.

    A sampled one must pass the tests that admitted it. One that was written down needs only a way.
    """
    ends = np.array([episode.start[:2], episode.goal])
    if episode.sampled:
        roomy = any(shapely.intersects_xy(region, *ends.T).all() for region in space.regions_with_margin)
        return roomy and oracle_finishes(ShortestPaths(nav_data, episode.goal), episode.start)
    standing = not any(space.obstruction(x, y) for x, y in ends.tolist())
    return standing and math.isfinite(ShortestPaths(nav_data, episode.goal).distance(*episode.start[:2]))


def sample_episodes(nav_data: NavData, region: shapely.Polygon, sampling: Sampling, seed: int) -> EpisodeSample:
    """Up to `sampling.count` episodes whose ends lie in `region`, one connected part of free space."""
    points = PointSampler(region, np.random.default_rng(seed))
    episodes: list[Episode] = []
    dropped = 0
    for shortest, longest in DEFAULT_LENGTHS if sampling.length is None else (sampling.length,):
        for _ in range(max(40, _GOALS_PER_EPISODE * sampling.count)):
            if len(episodes) == sampling.count:
                break
            goal_x, goal_y = points.draw(1)[0].tolist()
            routes = ShortestPaths(nav_data, (goal_x, goal_y))
            for x, y in points.near(goal_x, goal_y, longest).tolist():
                length = routes.distance(x, y, within=longest)
                if shortest <= length <= longest:
                    bearing = math.degrees(math.atan2(goal_y - y, goal_x - x))
                    yaw = round(bearing + points.rng.uniform(-sampling.heading, sampling.heading)) % 360
                    if oracle_finishes(routes, (x, y, yaw)):
                        episodes.append(Episode((x, y, float(yaw)), routes.goal, round_canonical(length), sampled=True))
                    else:
                        dropped += 1
                    break
    return EpisodeSample(tuple(episodes), dropped)


class PointSampler:
    """Points spread evenly over a polygon, to the millimetre."""

    def __init__(self, region: shapely.Polygon, rng: np.random.Generator) -> None:
        self.rng = rng
        self._region = region
        shapely.prepare(region)

    def draw(self, count: int) -> Floats:
        while True:
            if len(points := self._inside(self._region.bounds, 16 * count)) >= count:
                return points[:count]

    def near(self, x: float, y: float, reach: float) -> Floats:
        x0, y0, x1, y1 = self._region.bounds
        box = (max(x0, x - reach), max(y0, y - reach), min(x1, x + reach), min(y1, y + reach))
        return self._inside(box, 2 * _STARTS_PER_GOAL)[:_STARTS_PER_GOAL]

    def _inside(self, box: tuple[float, ...], tries: int) -> Floats:
        points = self.rng.uniform(box[:2], box[2:], (tries, 2)).round(3)
        return np.asarray(points[shapely.contains_xy(self._region, points[:, 0], points[:, 1])])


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
