"""The worlds that a simulator can play in. Each is loaded when it is first needed, and kept while there is room.

A world has two numbers. Its *world index* is the one that users see, in the order in which worlds were added. While it
is loaded it also has a *cache index*, at which each `PerWorldBuffer` holds the data derived from it.
"""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar

from numba.typed import List

from simgen.core.errors import InputError
from simgen.core.kernel import kernel
from simgen.nav.nav_data import NavData
from simgen.packs.pack import Pack
from simgen.sim.state import EnvStates
from simgen.sim.worlds import LoadedWorld, load_world
from simgen.world.navigation import Body
from simgen.world.world import World

T = TypeVar("T")

_RECENT_WORLDS_KEPT = 16
_RELOADS_BEFORE_WARNING = 100
# The approximate memory of a Python scalar, and of one part of a `World`.
_SCALAR_BYTES = 32
_PART_BYTES = 1750

_log = logging.getLogger(__name__)


class PerWorldBuffer(Generic[T]):
    """A list that both Python and kernels can index, and that pickles.

    `SceneCache.add_buffer` makes one that has a value at the cache index of each loaded world.
    """

    def __init__(self) -> None:
        self._values: list[T] = []
        self._typed: Any = None

    def __getitem__(self, index: int) -> T:
        return self._values[index]

    @property
    def items(self) -> Sequence[T]:
        """The values as a typed list, for kernels. Every value must have the same Numba type."""
        if self._typed is None:
            self._typed = _new_typed_list(self._values[0])
            for index, value in enumerate(self._values):
                _put_typed(self._typed, index, value)
        return self._typed  # type: ignore[no-any-return]

    def put(self, index: int, value: T) -> None:
        """Replace the value at an index, or append one at the next index."""
        if index == len(self._values):
            self._values.append(value)
        else:
            self._values[index] = value
        if self._typed is not None:
            _put_typed(self._typed, index, value)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_typed": None}


# A typed list's own Python methods are compiled anew in every process. These two kernels are cached.
@kernel
def _new_typed_list(first: Any) -> Any:
    items = List()
    items.append(first)
    return items


@kernel
def _put_typed(items: Any, index: int, value: Any) -> None:
    if index == len(items):
        items.append(value)
    else:
        items[index] = value


def size_of(value: object) -> int:
    """Return the `nbytes` of a value, summed over nested tuples."""
    if isinstance(value, tuple):
        return sum(map(size_of, value))
    return getattr(value, "nbytes", _SCALAR_BYTES)


class _Source(NamedTuple):
    """Where a world can be read from."""

    worlds: Sequence[World]
    position: int


class _Entry(NamedTuple):
    """The world at a cache index, the bytes of its buffers' values, and the number of loads before it."""

    source: _Source
    size: int
    load_id: int


@dataclass(frozen=True)
class _KeptWorld:
    world: World
    nbytes: int


class SceneCache:
    """A least-recently-used cache of worlds, which fills and empties all of its buffers together.

    Beyond `max_bytes`, the worlds that have waited longest to be played are evicted. A world in which an environment is
    playing stays until that environment moves on, even once another world has taken over its world index.

    Attributes:
        body: The robot's body, for which the worlds are loaded.
        bytes: The memory that the buffers take.
        nav_buffer: Each loaded world's `NavData`.
    """

    def __init__(self, worlds: Sequence[World], body: Body, states: EnvStates, max_bytes: float) -> None:
        self.body = body
        self.bytes = 0
        self._states = states
        self._max_bytes = max_bytes
        self._builders: dict[PerWorldBuffer[Any], Callable[[LoadedWorld], Any]] = {}
        self._kept_worlds: PerWorldBuffer[_KeptWorld] | None = None
        self._loads = 0
        self._reloads = 0

        # By world index. The two dicts are ordered least recently used first.
        self._sources: list[_Source] = []
        self._cache_indices: dict[int, int] = {}
        self._recent: dict[int, LoadedWorld] = {}
        self._evicted: set[int] = set()

        # By cache index.
        self._entries: dict[int, _Entry] = {}
        self._swapped_out: list[int] = []
        self._free: list[int] = []

        self.nav_buffer: PerWorldBuffer[NavData] = self.add_buffer(attrgetter("nav_data"))
        self.add(worlds)

    def __len__(self) -> int:
        return len(self._sources)

    def add_buffer(self, build: Callable[[LoadedWorld], T]) -> PerWorldBuffer[T]:
        """Return a buffer that holds the result of `build` for each loaded world. Call this before any world is loaded.

        `build` must pickle. Its values count towards the memory cap by `size_of`.
        """
        assert not self._entries
        buffer: PerWorldBuffer[T] = PerWorldBuffer()
        self._builders[buffer] = build
        return buffer

    def keep_worlds(self) -> None:
        """Keep each loaded `World` for `world_at`, since its pack may be replaced on disk during an episode."""
        if self._kept_worlds is None:
            self._kept_worlds = self.add_buffer(_keep_world)

    def add(self, worlds: Sequence[World]) -> range:
        """Append some worlds, and return their world indices."""
        self._sources += _sources_of(worlds)
        return range(len(self) - len(worlds), len(self))

    def swap(self, indices: Sequence[int], worlds: Sequence[World]) -> None:
        """Put some worlds in place of those at some world indices."""
        if len(indices) != len(worlds) or len(set(indices)) != len(indices):
            raise InputError(f"Give {len(worlds)} different indices, one for each new world, not {list(indices)}.")
        for world, source in zip(indices, _sources_of(worlds), strict=True):
            self._sources[world] = source
            self._recent.pop(world, None)
            self._evicted.discard(world)
            if world in self._cache_indices:
                self._swapped_out.append(self._cache_indices.pop(world))

    def load(self, world: int) -> int:
        """Return a world's cache index, loading it if need be.

        Unless an environment then plays in that world, the index is valid only until the next world is loaded.
        """
        cache_index = self._cache_indices.pop(world, None)
        if cache_index is None:
            cache_index = self._fill_buffers(world)
        self._cache_indices[world] = cache_index
        return cache_index

    def loaded_world(self, world: int) -> LoadedWorld:
        """Return the world at a world index, with its geometry. The most recently used ones are cached."""
        loaded = self._recent.pop(world, None)
        if loaded is None:
            loaded = self._read(self._sources[world])
        self._recent[world] = loaded
        if len(self._recent) > _RECENT_WORLDS_KEPT:
            del self._recent[next(iter(self._recent))]
        return loaded

    def world_at(self, cache_index: int) -> World:
        """Return the world at a cache index, with the robot's body. It is read anew unless `keep_worlds` was called."""
        if self._kept_worlds is not None:
            return self._kept_worlds[cache_index].world
        return self._read(self._entries[cache_index].source).world

    def load_id(self, cache_index: int) -> int:
        """Return a number that changes whenever a cache index is given to another world."""
        return self._entries[cache_index].load_id

    def count_checked_episodes(self, world: int) -> int | None:
        """Return a world's number of episodes if all are known to be playable. A pack's manifest is tried first."""
        worlds, position = self._sources[world]
        if isinstance(worlds, Pack):
            info = worlds.info[position]
            if info.hazards is not None:
                return info.episodes if worlds.body == self.body and not info.hazards else None
        loaded = self.loaded_world(world)
        return len(loaded.world.episodes) if loaded.episodes_checked else None

    def _read(self, source: _Source) -> LoadedWorld:
        return load_world(source.worlds[source.position], self.body)

    def _fill_buffers(self, world: int) -> int:
        """Build every buffer's value for a world, and return the cache index at which they are put."""
        if world in self._evicted:
            self._count_reload()
        loaded = self._recent.get(world) or self._read(self._sources[world])
        values = [build(loaded) for build in self._builders.values()]
        size = size_of(tuple(values))
        self.bytes += size

        free_before = len(self._free)
        if self._swapped_out or self.bytes > self._max_bytes:
            self._evict()
        has_evicted = len(self._free) > free_before
        cache_index = self._free.pop() if self._free else len(self._entries)
        self._entries[cache_index] = _Entry(self._sources[world], size, self._loads)
        self._loads += 1

        # A typed list has no empty entry, so free indices are overwritten with the new value to release their old ones.
        for index in [cache_index, *self._free] if has_evicted else [cache_index]:
            for buffer, value in zip(self._builders, values, strict=True):
                buffer.put(index, value)
        return cache_index

    def _evict(self) -> None:
        """Release the worlds that were swapped out, and then the least recently used, unless they are in play."""
        in_play = set(self._states["cache_index"].tolist())
        for cache_index in list(self._swapped_out):
            if cache_index not in in_play:
                self._swapped_out.remove(cache_index)
                self._release(cache_index)
        while self.bytes > self._max_bytes:
            idle = (world for world, cache_index in self._cache_indices.items() if cache_index not in in_play)
            world = next(idle, None)
            if world is None:
                break
            self._release(self._cache_indices.pop(world))
            self._evicted.add(world)

    def _release(self, cache_index: int) -> None:
        self.bytes -= self._entries.pop(cache_index).size
        self._free.append(cache_index)

    def _count_reload(self) -> None:
        self._reloads += 1
        if self._reloads == _RELOADS_BEFORE_WARNING:
            _log.warning(
                "Only %d of the %d worlds fit in the cache of %g MB, so they are read again and again, which is slow. "
                "Raise `cache_mb=`, or play fewer worlds at a time.",
                len(self._cache_indices),
                len(self),
                self._max_bytes / 2**20,
            )

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_recent": {}}


def _keep_world(loaded: LoadedWorld) -> _KeptWorld:
    assets = {item.asset for item in loaded.world.objects}
    return _KeptWorld(loaded.world, _PART_BYTES * sum(len(asset.parts) for asset in assets))


def _sources_of(worlds: Sequence[World]) -> list[_Source]:
    """Return a source for each world. In-memory worlds are held separately, so that a swap can free each."""
    if isinstance(worlds, Pack):
        return [_Source(worlds, position) for position in range(len(worlds))]
    return [_Source([world], 0) for world in worlds]
