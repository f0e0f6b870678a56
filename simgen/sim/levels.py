"""Levels, and the choice of which one each slot plays next."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from simgen.core.errors import InputError, require_whole, unknown
from simgen.core.kernel import Floats, Ints
from simgen.sim.tasks.base import EpisodeSpec, Task, as_floats

_TRIES = 32


@dataclass(frozen=True)
class Level:
    """A world and one of its episodes, by index. What is left as None is drawn at random.

    `start` (x, y, and optionally yaw in degrees) and `goal` take the place of the episode's own. A goal is (x, y)
    in PointNav, and a category in ObjectNav. If only one of the two is given, the other is that episode's, or
    else the world's first episode's.
    """

    world: int | None = None
    episode: int | None = None
    start: Sequence[float] | None = None
    goal: Sequence[float] | str | int | None = None


LevelLike = Level | int | Sequence[int] | Mapping[str, Any] | None
"""A `Level`, a world's index, a (world, episode) pair, a dict of `Level`'s fields, or None for any."""


class _Choice(NamedTuple):
    """A level that is known to be playable. With no errand, any of the world's will do."""

    world: int
    errand: EpisodeSpec | None


class LevelSampler:
    """Each slot plays the level that was set for it, once, and otherwise draws a world by weight."""

    def __init__(self, task: Task) -> None:
        self._task, self._atlas = task, task.context.scene_cache
        self._next: list[_Choice | None] = [None] * len(task.context.states)
        self._cumulative: Floats | None = None
        self._levels: tuple[Ints, Floats] | None = None

    def set_level_weights(self, levels: Ints, weights: Floats) -> None:
        """Draw rows (world, episode) of `levels` in place of worlds. The caller vouches for both arrays."""
        self._levels = levels, np.cumsum(weights / weights.max())

    def set_weights(self, weights: ArrayLike | None) -> None:
        self._levels = None
        if weights is None:
            self._cumulative = None
            return
        values = as_floats(weights)
        if values.shape != (len(self._atlas),):
            raise InputError(f"Give one weight for each of the {len(self._atlas)} worlds, not shape {values.shape}.")
        if not (np.isfinite(values).all() and values.min() >= 0 and values.max() > 0):
            raise InputError("Weights must be finite and not negative, and at least one must be above 0.")
        self._cumulative = np.cumsum(values / values.max())

    def set_next(self, levels: Sequence[LevelLike], slots: ArrayLike | None) -> None:
        chosen = np.arange(len(self._next)) if slots is None else np.atleast_1d(slots)
        if chosen.dtype == bool and chosen.shape == (len(self._next),):
            chosen = np.flatnonzero(chosen)
        if chosen.size and (chosen.dtype.kind not in "iu" or chosen.min() < 0 or chosen.max() >= len(self._next)):
            raise InputError(f"slots must be indices from 0 to {len(self._next) - 1}, or a mask over them.")
        if not hasattr(levels, "__len__") or len(levels) != len(chosen):
            raise InputError(f"Give a list with one level for each of the {len(chosen)} slots, or pass slots=.")
        checked = [self._check(level) for level in levels]
        for slot, level in zip(chosen.tolist(), checked, strict=True):
            self._next[slot] = level

    def forget(self, worlds: Sequence[int]) -> None:
        """Drop the levels that were set in worlds which are no more."""
        self._next = [None if choice and choice.world in worlds else choice for choice in self._next]

    def draw(self, slot: int, rng: np.random.Generator) -> tuple[int, int, EpisodeSpec]:
        """The world that a slot plays now, its place, and the errand."""
        choice, self._next[slot] = self._next[slot], None
        if choice is None and self._levels is not None:
            world, episode = self._levels[0][_by_weight(self._levels[1], rng)].tolist()
            choice = _Choice(world, _episode(self._errands(world), world, episode))
        world, errand = choice or (self._any_world(rng), None)
        place = self._atlas.load(world)
        if errand is None:
            episode_specs = self._task.episode_specs(place)
            errand = episode_specs[int(rng.random() * len(episode_specs))]
        return world, place, errand

    def _any_world(self, rng: np.random.Generator) -> int:
        """Worlds with nothing to play are passed over. The draws do not depend on which worlds are loaded."""
        cumulative = self._cumulative
        for _ in range(_TRIES):
            world = int(rng.random() * len(self._atlas)) if cumulative is None else _by_weight(cumulative, rng)
            if self._errands(world):
                return world
        weights = np.ones(len(self._atlas)) if cumulative is None else np.diff(cumulative, prepend=0)
        # The worlds in the order in which draws without replacement would give them.
        candidates = np.flatnonzero(weights)
        for world in candidates[np.argsort(rng.exponential(size=len(candidates)) / weights[candidates])].tolist():
            if self._errands(world):
                return int(world)
        raise self._task.no_episodes_error("None of the worlds that may be drawn has an")

    def _errands(self, world: int) -> tuple[EpisodeSpec, ...]:
        return self._task.episode_specs(self._atlas.load(world))

    def _check(self, given: LevelLike) -> _Choice | None:
        """A mistake in a level shows now, and not at some later autoreset."""
        if (level := _as_level(given)) is None or all(value is None for value in vars(level).values()):
            return None
        if level.world is None and len(self._atlas) > 1:
            raise InputError(f"Say which of the {len(self._atlas)} worlds the episode, start or goal is in: add world.")
        world = checked_index("world", level.world or 0, len(self._atlas))
        if level.start is not None and level.goal is not None and level.episode is None:
            return _Choice(world, self._task.custom(world, level.start, level.goal, None))
        if not (episode_specs := self._errands(world)):
            raise self._task.no_episodes_error(f"World {world} has no")
        errand = None if level.episode is None else _episode(episode_specs, world, level.episode)
        if level.start is not None or level.goal is not None:
            errand = self._task.custom(world, level.start, level.goal, errand or episode_specs[0])
        return _Choice(world, errand)


def _by_weight(cumulative: Floats, rng: np.random.Generator) -> int:
    return int(cumulative.searchsorted(rng.random() * cumulative[-1], side="right"))


def _episode(episode_specs: tuple[EpisodeSpec, ...], world: int, episode: int) -> EpisodeSpec:
    if episode_specs[-1].episode == len(episode_specs) - 1:
        return episode_specs[checked_index("episode", episode, len(episode_specs))]
    require_whole("episode", episode, 0)
    for errand in episode_specs:
        if errand.episode == episode:
            return errand
    playable = ", ".join(str(errand.episode) for errand in episode_specs[:20])
    raise InputError(f"World {world} has no episode {episode} that this robot can play. It can play {playable}.")


def _as_level(given: LevelLike) -> Level | None:
    if given is None or isinstance(given, Level):
        return given
    if isinstance(given, Mapping):
        for key in given:
            if key not in vars(Level()):
                raise InputError(unknown("reset option", key, vars(Level())))
        return Level(**given)
    if isinstance(given, int | numbers.Integral):
        return Level(int(given))
    if hasattr(given, "__len__") and len(given) == 2:
        return Level(given[0], given[1])
    raise InputError(f"A level is a Level, a world's index, or a (world, episode) pair, not {given!r}.")


def checked_index(name: str, value: int, count: int) -> int:
    require_whole(name, value, 0)
    if value >= count:
        raise InputError(f"There is no {name} {value}: the indices run from 0 to {count - 1}.")
    return int(value)
