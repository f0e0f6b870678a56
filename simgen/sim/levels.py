"""Levels, and the choice of which one each environment plays next."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from simgen.core.errors import InputError, require_whole, unknown
from simgen.core.kernel import Floats, Ints
from simgen.sim.tasks.base import EpisodeSpec, Task, as_floats

# After this many sampled worlds with no playable episode, every world is tried in turn.
_MAX_WORLD_SAMPLES = 32


@dataclass(frozen=True)
class Level:
    """A world and one of its episodes, for an environment's `set_next_levels`. Fields left as None are sampled.

    If only one of `start` and `goal` is given, the other is that of `episode`, or else of the world's first episode.
    A start or goal that the body cannot stand on or reach is refused.

    Attributes:
        world: The world's index. It may be left out if there is only one, or if all else is None too.
        episode: The episode's index in that world.
        start: x and y in metres, and optionally yaw in degrees, in place of the episode's own.
        goal: A goal in place of the episode's own: (x, y) in PointNav, and a category's name or id in ObjectNav.

    Example:
        >>> import simgen
        >>> import gymnasium
        >>> envs = gymnasium.make_vec("simgen/PointNav-v0", num_envs=2)
        >>> envs.set_next_levels([simgen.Level(world=1, episode=3), simgen.Level(world=2, episode=0)])
        >>> _, info = envs.reset(seed=0)
        >>> info["world"].tolist(), info["episode_index"].tolist()
        ([1, 2], [3, 0])
    """

    world: int | None = None
    episode: int | None = None
    start: Sequence[float] | None = None
    goal: Sequence[float] | str | int | None = None


LevelLike = Level | int | Sequence[int] | Mapping[str, Any] | None
"""A `Level`, a world's index, a (world, episode) pair, a dict of `Level`'s fields, or None for any."""

_LEVEL_FIELDS = [field.name for field in fields(Level)]


class _PlayableLevel(NamedTuple):
    """A level that is known to be playable. With no episode, any of the world's will do."""

    world: int
    episode: EpisodeSpec | None


class LevelSampler:
    """The sampler of each environment's next episode.

    An environment plays the level that was set for it, once. Otherwise it samples a level by the level weights, if
    those are set, or else a world by the world weights and then one of its episodes uniformly.
    """

    def __init__(self, task: Task) -> None:
        self._task = task
        self._scene_cache = task.context.scene_cache
        self._next_levels: list[_PlayableLevel | None] = [None] * task.context.num_envs
        # Weights are kept as their cumulative sums.
        self._world_weights: Floats | None = None
        self._level_weights: tuple[Ints, Floats] | None = None

    def set_level_weights(self, levels: Ints, weights: Floats) -> None:
        """Sample rows (world, episode) of `levels` in place of worlds. Neither array is validated."""
        self._level_weights = levels, np.cumsum(weights / weights.max())

    def set_world_weights(self, weights: ArrayLike | None) -> None:
        """Sample worlds in proportion to `weights`, or uniformly if that is None."""
        self._level_weights = None
        if weights is None:
            self._world_weights = None
            return
        values = as_floats(weights)
        num_worlds = len(self._scene_cache)
        if values.shape != (num_worlds,):
            raise InputError(f"Give one weight for each of the {num_worlds} worlds, not shape {values.shape}.")
        if not (np.isfinite(values).all() and values.min() >= 0 and values.max() > 0):
            raise InputError("Weights must be finite and not negative, and at least one must be above 0.")
        self._world_weights = np.cumsum(values / values.max())

    def set_next_levels(self, levels: Sequence[LevelLike], slots: ArrayLike | None) -> None:
        """Set the next level of each environment, or of each of `slots`. If any is not playable, none is set."""
        num_envs = len(self._next_levels)
        env_ids = np.arange(num_envs) if slots is None else np.atleast_1d(slots)
        if env_ids.dtype == bool and env_ids.shape == (num_envs,):
            env_ids = np.flatnonzero(env_ids)
        if env_ids.size and (env_ids.dtype.kind not in "iu" or env_ids.min() < 0 or env_ids.max() >= num_envs):
            raise InputError(f"slots must be indices from 0 to {num_envs - 1}, or a mask over them.")
        if not hasattr(levels, "__len__") or len(levels) != len(env_ids):
            raise InputError(f"Give a list with one level for each of the {len(env_ids)} environments, or pass slots=.")
        playable = [self._validate(_as_level(level)) for level in levels]
        for env_id, level in zip(env_ids.tolist(), playable, strict=True):
            self._next_levels[env_id] = level

    def drop_levels_in(self, worlds: Sequence[int]) -> None:
        """Drop the levels that were set in some worlds, which have been swapped out."""
        self._next_levels = [None if level and level.world in worlds else level for level in self._next_levels]

    def sample(self, env_id: int, rng: np.random.Generator) -> tuple[int, int, EpisodeSpec]:
        """Return the world that an environment plays now, its cache index, and the episode."""
        level = self._next_levels[env_id]
        self._next_levels[env_id] = None
        world, episode = self._sample_level(rng) if level is None else level
        cache_index = self._scene_cache.load(world)
        if episode is None:
            specs = self._task.episode_specs(cache_index)
            episode = specs[int(rng.random() * len(specs))]
        return world, cache_index, episode

    def _sample_level(self, rng: np.random.Generator) -> tuple[int, EpisodeSpec | None]:
        if self._level_weights is None:
            return self._sample_world(rng), None
        levels, cumulative = self._level_weights
        world, episode = levels[_sample_index(cumulative, rng)].tolist()
        return world, _find_episode(self._episode_specs(world), world, episode)

    def _sample_world(self, rng: np.random.Generator) -> int:
        """Return a world that has something to play. The result does not depend on which worlds are loaded."""
        cumulative = self._world_weights
        num_worlds = len(self._scene_cache)
        for _ in range(_MAX_WORLD_SAMPLES):
            world = int(rng.random() * num_worlds) if cumulative is None else _sample_index(cumulative, rng)
            if self._episode_specs(world):
                return world
        weights = np.ones(num_worlds) if cumulative is None else np.diff(cumulative, prepend=0)
        candidates = np.flatnonzero(weights)
        # This is the order in which sampling without replacement would give them.
        order = np.argsort(rng.exponential(size=len(candidates)) / weights[candidates])
        for world in candidates[order].tolist():
            if self._episode_specs(world):
                return int(world)
        raise self._task.no_episodes_error("None of the worlds that may be drawn has an")

    def _episode_specs(self, world: int) -> tuple[EpisodeSpec, ...]:
        return self._task.episode_specs(self._scene_cache.load(world))

    def _validate(self, level: Level) -> _PlayableLevel | None:
        """Resolve a level now, so that a mistake in it does not show at some later autoreset."""
        if all(value is None for value in vars(level).values()):
            return None
        num_worlds = len(self._scene_cache)
        if level.world is None and num_worlds > 1:
            raise InputError(f"Say which of the {num_worlds} worlds the episode, start or goal is in: add world.")
        world = require_index("world", level.world or 0, num_worlds)
        if level.start is not None and level.goal is not None and level.episode is None:
            return _PlayableLevel(world, self._task.custom_episode(world, level.start, level.goal))

        specs = self._episode_specs(world)
        if not specs:
            raise self._task.no_episodes_error(f"World {world} has no")
        episode = None if level.episode is None else _find_episode(specs, world, level.episode)
        if level.start is None and level.goal is None:
            return _PlayableLevel(world, episode)

        default = episode or specs[0]
        start = default.start if level.start is None else level.start
        goal = self._task.goal_of(default) if level.goal is None else level.goal
        return _PlayableLevel(world, self._task.custom_episode(world, start, goal))


def require_index(name: str, value: int, count: int) -> int:
    """Return `value` if it is an index below `count`. The error calls the indexed thing `name`."""
    require_whole(name, value, 0)
    if value >= count:
        raise InputError(f"There is no {name} {value}: the indices run from 0 to {count - 1}.")
    return int(value)


def _sample_index(cumulative: Floats, rng: np.random.Generator) -> int:
    return int(cumulative.searchsorted(rng.random() * cumulative[-1], side="right"))


def _find_episode(specs: tuple[EpisodeSpec, ...], world: int, episode: int) -> EpisodeSpec:
    has_no_gaps = specs[-1].episode == len(specs) - 1
    if has_no_gaps:
        return specs[require_index("episode", episode, len(specs))]
    require_whole("episode", episode, 0)
    for spec in specs:
        if spec.episode == episode:
            return spec
    playable = ", ".join(str(spec.episode) for spec in specs[:20])
    raise InputError(f"World {world} has no episode {episode} that this robot can play. It can play {playable}.")


def _as_level(given: LevelLike) -> Level:
    if given is None:
        return Level()
    if isinstance(given, Level):
        return given
    if isinstance(given, Mapping):
        for key in given:
            if key not in _LEVEL_FIELDS:
                raise InputError(unknown("reset option", key, _LEVEL_FIELDS))
        return Level(**given)
    if isinstance(given, int | numbers.Integral):
        return Level(int(given))
    if hasattr(given, "__len__") and len(given) == 2:
        return Level(given[0], given[1])
    raise InputError(f"A level is a Level, a world's index, or a (world, episode) pair, not {given!r}.")
