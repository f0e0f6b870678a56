"""Sampling PointNav and ObjectNav episodes that the agent can really finish."""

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
from simgen.nav.nav_data import NavData, ShortestPaths, WorldGeometry
from simgen.nav.object_goal import NO_INSTANCE, ObjectGoal, instance_in_reach
from simgen.nav.oracle import SUCCESS_DISTANCE, follow_path, plan_to_object, plan_to_point, replay_actions
from simgen.world.assets import Vec2, Vec3
from simgen.world.hashing import round_canonical
from simgen.world.navigation import Episode, Sampling
from simgen.world.origin import ProgramOrigin
from simgen.world.world import World

DEFAULT_LENGTHS = ((3.0, 20.0), (1.2, 20.0))
"""Ranges of path lengths in metres. The second is for worlds too small for the first."""

_GOALS_PER_EPISODE = 10
_STARTS_PER_GOAL = 24

# The success region extends well beyond an object, so a small room needs a shorter range than a point goal does.
_OBJECT_LENGTHS = (*DEFAULT_LENGTHS, (0.3, 20.0))
# A category is given up after trying starts near this many of its viewpoints, or after this many oracle failures.
_VIEWPOINTS_TRIED = 4
_MAX_FAILED_PLANS = 3


@dataclass(frozen=True)
class EpisodeSample:
    """The accepted episodes, and how many more were dropped because the oracle did not finish them."""

    episodes: tuple[Episode, ...]
    dropped: int


class ObjectEpisode(NamedTuple):
    """A start (x, y, yaw in degrees), and the id of the category to find."""

    start: Vec3
    category: int


class PointSampler:
    """A source of uniformly random points in a polygon, rounded to the millimetre."""

    def __init__(self, region: shapely.Polygon, rng: np.random.Generator) -> None:
        self.region = region
        self.rng = rng
        shapely.prepare(region)

    def sample(self, count: int) -> Floats:
        """Return `count` points (count, 2)."""
        while True:
            points = self._inside(self.region.bounds, 16 * count)
            if len(points) >= count:
                return points[:count]

    def sample_near(self, x: float, y: float, reach: float) -> Floats:
        """Return a few points, or none, that are within `reach` of (x, y) along both axes."""
        x0, y0, x1, y1 = self.region.bounds
        box = (max(x0, x - reach), max(y0, y - reach), min(x1, x + reach), min(y1, y + reach))
        return self._inside(box, 2 * _STARTS_PER_GOAL)[:_STARTS_PER_GOAL]

    def _inside(self, box: tuple[float, ...], tries: int) -> Floats:
        points = self.rng.uniform(box[:2], box[2:], (tries, 2)).round(3)
        return np.asarray(points[shapely.contains_xy(self.region, points[:, 0], points[:, 1])])


def indoor_part(world: World, region: shapely.Polygon) -> shapely.Polygon:
    """Return the part of a region within the building of an imported map, or else the whole region."""
    origin = world.origin
    if isinstance(origin, ProgramOrigin):
        if origin.base is None:
            return region
        origin = origin.base.origin
    if origin.building is None:
        return region
    parts = shapely.get_parts(region.intersection(shapely.Polygon(origin.building)))
    return max((part for part in parts if part.area >= 1), key=lambda part: part.area, default=region)


def sample_episodes(nav_data: NavData, region: shapely.Polygon, sampling: Sampling, seed: int) -> EpisodeSample:
    """Return up to `sampling.count` PointNav episodes whose ends lie in `region`, one connected part of free space."""
    sampler = PointSampler(region, np.random.default_rng(seed))
    length_ranges = DEFAULT_LENGTHS if sampling.length is None else (sampling.length,)
    episodes: list[Episode] = []
    dropped = 0
    for lengths in length_ranges:
        for _ in range(max(40, _GOALS_PER_EPISODE * sampling.count)):
            if len(episodes) == sampling.count:
                break
            goal_x, goal_y = sampler.sample(1)[0].tolist()
            paths = ShortestPaths(nav_data, (goal_x, goal_y))
            episode = _propose_episode(paths, sampler, lengths, sampling.heading)
            if episode is None:
                continue
            if oracle_finishes(paths, episode.start):
                episodes.append(episode)
            else:
                dropped += 1
    return EpisodeSample(tuple(episodes), dropped)


def _propose_episode(paths: ShortestPaths, sampler: PointSampler, lengths: Vec2, heading: float) -> Episode | None:
    """Return an episode with a length in a range, facing within `heading` degrees of the goal, or None."""
    shortest, longest = lengths
    goal_x, goal_y = paths.goal
    for x, y in sampler.sample_near(goal_x, goal_y, longest).tolist():
        length = paths.distance(x, y, within=longest)
        if shortest <= length <= longest:
            bearing = math.degrees(math.atan2(goal_y - y, goal_x - x))
            yaw = round(bearing + sampler.rng.uniform(-heading, heading)) % 360
            return Episode((x, y, float(yaw)), paths.goal, round_canonical(length), sampled=True)
    return None


def oracle_finishes(paths: ShortestPaths, start: Vec3) -> bool:
    """Return whether the oracle's actions, stepped one by one, reach the goal in the time allowed."""
    actions = plan_to_point(paths, start)
    if actions is None or len(actions) >= step_limit(paths.distance(start[0], start[1])):
        return False
    x, y = _end_position(paths.nav_data, start, actions)
    return paths.distance(x, y) < SUCCESS_DISTANCE


def follower_finishes(paths: ShortestPaths, path: Floats, episode: Episode) -> bool:
    """Return whether simply following the episode's shortest `path` reaches the goal in the time allowed."""
    nav_data = paths.nav_data
    start_x, start_y, yaw = episode.start
    limit = step_limit(paths.distance(start_x, start_y))
    arrived, x, y = follow_path(nav_data.obstacles, nav_data.radius, path, float(yaw), SUCCESS_DISTANCE, limit)
    return arrived and paths.distance(x, y) < SUCCESS_DISTANCE


def is_playable(geometry: WorldGeometry, episode: Episode) -> bool:
    """Return whether an episode that was made for another body holds for the body of `geometry`.

    A sampled episode must pass the sampler's tests again. An episode from a scene program needs only a path.
    """
    space = geometry.space
    ends = np.array([episode.start[:2], episode.goal])
    if episode.sampled:
        has_margin = any(shapely.intersects_xy(region, *ends.T).all() for region in space.regions_with_margin)
        return has_margin and oracle_finishes(ShortestPaths(geometry.nav_data, episode.goal), episode.start)
    if any(space.obstruction(x, y) for x, y in ends.tolist()):
        return False
    return math.isfinite(ShortestPaths(geometry.nav_data, episode.goal).distance(*episode.start[:2]))


def sample_object_episodes(
    geometry: WorldGeometry, categories: list[int], goal_of: Callable[[int], ObjectGoal]
) -> list[ObjectEpisode]:
    """Return as many ObjectNav episodes as the world has stored episodes, if it allows any.

    The `categories` take turns in a random order, however many instances each has, and a category that cannot be
    reached and seen is left out. `goal_of` gives the goal for a category's id. Starts have a random heading, and lie in
    the part of the floor where most stored episodes do. They are 3 to 20 m from the goal, or less in a world too small
    for that.
    """
    world = geometry.world
    if not categories or not geometry.space.regions_with_margin:
        return []
    region = indoor_part(world, _region_of_most_starts(world, geometry.space))
    sampler = PointSampler(region, np.random.default_rng(int(world.hash, 16)))
    order = sampler.rng.permutation(sorted(categories)).tolist()
    episodes: list[ObjectEpisode] = []
    for lengths in _OBJECT_LENGTHS:
        waiting = deque(order)
        while waiting and len(episodes) < len(world.episodes):
            category = waiting.popleft()
            start = _sample_object_start(geometry.nav_data, goal_of(category), sampler, lengths)
            if start is not None:
                episodes.append(ObjectEpisode(start, category))
                waiting.append(category)
    return episodes


def _region_of_most_starts(world: World, space: FreeSpace) -> shapely.Polygon:
    """Return the region with a margin in which most of the stored episodes start, or else the largest."""
    starts = np.array([episode.start[:2] for episode in world.episodes]).reshape(-1, 2)
    return max(space.regions_with_margin, key=lambda region: shapely.intersects_xy(region, *starts.T).sum())


def _sample_object_start(nav_data: NavData, goal: ObjectGoal, sampler: PointSampler, lengths: Vec2) -> Vec3 | None:
    """Return a start from which the oracle reaches the goal, or None.

    The sampler's region holds both the start and a viewpoint, so there is a route with a margin.
    """
    shortest, longest = lengths
    viewpoints = goal.distance_field.viewpoints
    viewpoints = viewpoints[shapely.contains_xy(sampler.region, viewpoints[:, 0], viewpoints[:, 1])]
    if not len(viewpoints):
        return None
    failed_plans = 0
    for _ in range(_VIEWPOINTS_TRIED):
        near_x, near_y, _ = viewpoints[sampler.rng.integers(len(viewpoints))].tolist()
        for x, y in sampler.sample_near(near_x, near_y, longest).tolist():
            length = _distance_to_object(nav_data, goal, x, y, longest)
            if not shortest <= length <= longest:
                continue
            start = x, y, float(sampler.rng.integers(360))
            if _oracle_reaches_object(nav_data, goal, start, length):
                return start
            failed_plans += 1
            if failed_plans == _MAX_FAILED_PLANS:
                return None
    return None


def _distance_to_object(nav_data: NavData, goal: ObjectGoal, x: float, y: float, within: float) -> float:
    if instance_in_reach(goal.occluders, goal.instances, x, y) != NO_INSTANCE:
        return 0.0
    distance, _ = nearest_viewpoint(nav_data.graph, goal.distance_field, x, y, 0.0, within, NO_HOP)
    return distance


def _oracle_reaches_object(nav_data: NavData, goal: ObjectGoal, start: Vec3, length: float) -> bool:
    actions = plan_to_object(nav_data, goal, start, quick=True)
    if actions is None or len(actions) >= step_limit(length):
        return False
    x, y = _end_position(nav_data, start, actions)
    return instance_in_reach(goal.occluders, goal.instances, x, y) != NO_INSTANCE


def _end_position(nav_data: NavData, start: Vec3, actions: list[int]) -> Vec2:
    x, y, yaw = map(float, start)
    x, y, _ = replay_actions(nav_data.obstacles, nav_data.radius, x, y, yaw, np.array(actions, dtype=np.int64))
    return x, y
