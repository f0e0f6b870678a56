"""Levels, and the choice of which one each slot plays next."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simgen.errors import InputError, require_whole, unknown
from simgen.kernel import Floats
from simgen.nav.chart import Routes
from simgen.sim.atlas import Atlas

CUSTOM_EPISODE = -1
"""The episode index that `info` gives when the caller chose the start or the goal."""


@dataclass(frozen=True)
class Level:
    """A world and one of its episodes, by index. What is left as None is drawn at random.

    `start` (x, y, and optionally yaw in degrees) and `goal` (x, y) take the place of the episode's own.
    If only one of them is given, the other is that episode's, or else the world's first episode's.
    """

    world: int | None = None
    episode: int | None = None
    start: Sequence[float] | None = None
    goal: Sequence[float] | None = None


LevelLike = Level | int | Sequence[int] | Mapping[str, Any] | None
"""A `Level`, a world's index, a (world, episode) pair, a dict of `Level`'s fields, or None for any."""


class Schedule:
    """Each slot plays the level that was set for it, once, and otherwise draws a world by weight."""

    def __init__(self, atlas: Atlas, slots: int) -> None:
        self._atlas = atlas
        self._next: list[Level | None] = [None] * slots
        self._cumulative: Floats | None = None

    def set_weights(self, weights: ArrayLike | None) -> None:
        if weights is None:
            self._cumulative = None
            return
        values = _floats(weights)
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
        checked = [self.check(level) for level in levels]
        for slot, level in zip(chosen.tolist(), checked, strict=True):
            self._next[slot] = level

    def draw(self, slot: int, rng: np.random.Generator) -> tuple[int, int, Sequence[float], Sequence[float]]:
        """The world, episode, start and goal that a slot plays now."""
        level, self._next[slot] = self._next[slot] or _ANY, None
        world = self._any_world(rng) if level.world is None else level.world
        if level.start is not None and level.goal is not None:
            return world, CUSTOM_EPISODE, level.start, level.goal
        episodes = self._atlas.load(world)[1]
        episode = int(rng.random() * len(episodes)) if level.episode is None else level.episode
        return world, episode, episodes[episode].start, episodes[episode].goal

    def _any_world(self, rng: np.random.Generator) -> int:
        if self._cumulative is None:
            return int(rng.random() * len(self._atlas))
        return int(self._cumulative.searchsorted(rng.random() * self._cumulative[-1], side="right"))

    def check(self, given: LevelLike) -> Level | None:
        """A level that is sure to be playable, so that a mistake shows now and not at some later autoreset."""
        if (level := _as_level(given)) is None:
            return None
        custom = level.start is not None or level.goal is not None
        if level.world is None and not custom and level.episode is None:
            return None
        if level.world is None and len(self._atlas) > 1:
            raise InputError(f"Say which of the {len(self._atlas)} worlds the episode, start or goal is in: add world.")
        world = _index("world", level.world or 0, len(self._atlas))
        episodes = self._atlas.episode_counts[world]
        level = replace(
            level, world=world, episode=None if level.episode is None else _index("episode", level.episode, episodes)
        )
        return self._with_ends(world, level) if custom else level

    def _with_ends(self, world: int, level: Level) -> Level:
        usual = self._atlas.load(world)[1][level.episode or 0]
        start = _floats(usual.start if level.start is None else level.start)
        goal = _floats(usual.goal if level.goal is None else level.goal)
        if start.shape not in ((2,), (3,)) or goal.shape != (2,) or not np.isfinite([*start, *goal]).all():
            raise InputError("start must be (x, y) or (x, y, yaw in degrees), and goal (x, y), all finite.")
        space = self._atlas.free_space(world)
        for name, (x, y) in (("start", start[:2]), ("goal", goal)):
            if (problem := space.obstruction(x, y)) is not None:
                raise InputError(f"The {name} ({x:g}, {y:g}) {problem}. Choose a point on open floor.")
        if np.isinf(Routes(self._atlas.chart(world), (goal[0], goal[1])).distance(start[0], start[1])):
            raise InputError(f"World {world} has no way from {start[:2].tolist()} to {goal.tolist()} for this body.")
        return Level(
            world, None, (*start[:2].tolist(), start[2] % 360 if len(start) == 3 else 0.0), tuple(goal.tolist())
        )


_ANY = Level()


def _as_level(given: LevelLike) -> Level | None:
    if given is None or isinstance(given, Level):
        return given
    if isinstance(given, Mapping):
        for key in given:
            if key not in vars(_ANY):
                raise InputError(unknown("reset option", key, vars(_ANY)))
        return Level(**given)
    if isinstance(given, int | numbers.Integral):
        return Level(int(given))
    if hasattr(given, "__len__") and len(given) == 2:
        return Level(given[0], given[1])
    raise InputError(f"A level is a Level, a world's index, or a (world, episode) pair, not {given!r}.")


def _index(name: str, value: int, count: int) -> int:
    require_whole(name, value, 0)
    if value >= count:
        raise InputError(f"There is no {name} {value}: the indices run from 0 to {count - 1}.")
    return int(value)


def _floats(values: ArrayLike) -> Floats:
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"Expected numbers, not {values!r}.") from None
