"""A list that kernels can take, and that pickles.

The worlds that a simulator can play in. Each is read when it is first needed, and kept while there is room.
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

_SCALAR_BYTES = 32


class PerWorldBuffer(Generic[T]):
    """Values by place, for both Python and kernels. `Atlas.shelf` makes one that has a value for each loaded world."""

    def __init__(self) -> None:
        self._values: list[T] = []
        self._typed: Any = None

    def __getitem__(self, place: int) -> T:
        return self._values[place]

    @property
    def items(self) -> Sequence[T]:
        """The same as a typed list, for kernels. Every value must have the same Numba type."""
        if self._typed is None:
            self._typed = _begun(self._values[0])
            for place, value in enumerate(self._values):
                _put(self._typed, place, value)
        return self._typed  # type: ignore[no-any-return]

    def put(self, place: int, value: T) -> None:
        """Fill a place that is in use, or the next one."""
        self._values[place : place + 1] = [value]
        if self._typed is not None:
            _put(self._typed, place, value)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_typed": None}


def size_of(value: object) -> int:
    """The `nbytes` of all that some nested tuples hold."""
    return sum(map(size_of, value)) if isinstance(value, tuple) else getattr(value, "nbytes", _SCALAR_BYTES)


# A typed list's own Python methods are compiled anew in every process. These two are cached.
@kernel
def _begun(value: Any) -> Any:
    items = List()
    items.append(value)
    return items


@kernel
def _put(items: Any, place: int, value: Any) -> None:
    if place == len(items):
        items.append(value)
    else:
        items[place] = value


_SITES_KEPT = 16
# About what one part of a `World` takes in memory.
_PART_BYTES = 1750
_RELOADS_BEFORE_WARNING = 100

_log = logging.getLogger(__name__)


class _Source(NamedTuple):
    worlds: Sequence[World]
    position: int


class _Held(NamedTuple):
    source: _Source
    size: int
    loading: int


@dataclass(frozen=True)
class _Whole:
    world: World
    nbytes: int


class SceneCache:
    """Worlds have indices, in the order in which they were added. A loaded one also has a place on the shelves.

    Beyond `cap` bytes, the worlds that have waited longest for a player give up their places. A slot's world
    keeps its place until the slot moves on, even once another has taken over its index.
    """

    def __init__(self, worlds: Sequence[World], body: Body, states: EnvStates, cap: float) -> None:
        self.body = body
        self.bytes = self.loadings = 0
        self._slots, self._cap = states, cap
        self._sources: list[_Source] = []
        self._shelves: dict[PerWorldBuffer[Any], Callable[[LoadedWorld], Any]] = {}
        # The place of each loaded world, from the least recently used on, and what each place holds.
        self._places: dict[int, int] = {}
        self._held: dict[int, _Held] = {}
        self._retired: list[int] = []
        self._free: list[int] = []
        self._sites: dict[int, LoadedWorld] = {}
        self._worlds: PerWorldBuffer[_Whole] | None = None
        self._forgotten: set[int] = set()
        self._reloads = 0
        self.nav_buffer: PerWorldBuffer[NavData] = self.add_buffer(attrgetter("nav_data"))
        self.add(worlds)

    def __len__(self) -> int:
        return len(self._sources)

    def add_buffer(self, build: Callable[[LoadedWorld], T]) -> PerWorldBuffer[T]:
        """A shelf for what `build` makes of each world. Ask for it before any world is loaded.

        `build` must pickle. Its values count towards the cap by `size_of`.
        """
        assert not self._held
        shelf: PerWorldBuffer[T] = PerWorldBuffer()
        self._shelves[shelf] = build
        return shelf

    def keep_worlds(self) -> None:
        """For whatever needs `world_at` during play, when the world's pack may since have been replaced on disk."""
        self._worlds = self._worlds or self.add_buffer(_whole)

    def add(self, worlds: Sequence[World]) -> range:
        self._sources += _sources(worlds)
        return range(len(self) - len(worlds), len(self))

    def swap(self, indices: Sequence[int], worlds: Sequence[World]) -> None:
        if len(indices) != len(worlds) or len(set(indices)) != len(indices):
            raise InputError(f"Give {len(worlds)} different indices, one for each new world, not {list(indices)}.")
        for index, source in zip(indices, _sources(worlds), strict=True):
            self._sources[index] = source
            self._sites.pop(index, None)
            self._forgotten.discard(index)
            if index in self._places:
                self._retired.append(self._places.pop(index))

    def load(self, index: int) -> int:
        """Load a world if need be. Unless a slot then takes the place, it holds only until the next is loaded."""
        if (place := self._places.pop(index, None)) is None:
            place = self._load(index)
        self._places[index] = place
        return place

    def loaded_world(self, index: int) -> LoadedWorld:
        """Kept only for the last few worlds that were asked for."""
        self._sites[index] = self._sites.pop(index) if index in self._sites else self._read(self._sources[index])
        if len(self._sites) > _SITES_KEPT:
            del self._sites[next(iter(self._sites))]
        return self._sites[index]

    def world_at(self, place: int) -> World:
        """The world at a place, with the agent's body. It is read afresh unless `keep_worlds` was called."""
        return self._worlds[place].world if self._worlds else self._read(self._held[place].source).world

    def loading_at(self, place: int) -> int:
        """A number that changes whenever a place is given to another world."""
        return self._held[place].loading

    def checked_episodes(self, index: int) -> int | None:
        """How many episodes a world has, if all are known to be playable. It is read only if no manifest says."""
        worlds, position = self._sources[index]
        if isinstance(worlds, Pack) and (info := worlds.info[position]).hazards is not None:
            return info.episodes if worlds.body == self.body and not info.hazards else None
        site = self.loaded_world(index)
        return len(site.world.episodes) if site.checked else None

    def _read(self, source: _Source) -> LoadedWorld:
        return load_world(source.worlds[source.position], self.body)

    def _note_reload(self) -> None:
        self._reloads += 1
        if self._reloads == _RELOADS_BEFORE_WARNING:
            _log.warning(
                "Only %d of the %d worlds fit in cache_mb=%g, so they are read again and again, which is slow. "
                "Raise cache_mb (--cache-mb), or play fewer worlds at a time.",
                len(self._places),
                len(self),
                self._cap / 2**20,
            )

    def _load(self, index: int) -> int:
        if index in self._forgotten:
            self._note_reload()
        site = self._sites.get(index) or self._read(self._sources[index])
        values = [build(site) for build in self._shelves.values()]
        size = size_of(tuple(values))
        self.bytes += size
        freed = self._make_room() if self._retired or self.bytes > self._cap else False
        place = self._free.pop() if self._free else len(self._held)
        self._held[place] = _Held(self._sources[index], size, self.loadings)
        self.loadings += 1
        # A typed list has no empty entry, so the free places share the newest values.
        for each in [place, *self._free] if freed else [place]:
            for shelf, value in zip(self._shelves, values, strict=True):
                shelf.put(each, value)
        return place

    def _make_room(self) -> bool:
        in_play, before = set(self._slots["cache_index"].tolist()), len(self._free)
        for place in [place for place in self._retired if place not in in_play]:
            self._retired.remove(place)
            self._release(place)
        while self.bytes > self._cap:
            if (index := next((index for index, at in self._places.items() if at not in in_play), None)) is None:
                break
            self._release(self._places.pop(index))
            self._forgotten.add(index)
        return len(self._free) > before

    def _release(self, place: int) -> None:
        self.bytes -= self._held.pop(place).size
        self._free.append(place)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_sites": {}}


def _whole(site: LoadedWorld) -> _Whole:
    assets = {item.asset for item in site.world.objects}
    return _Whole(site.world, _PART_BYTES * sum(len(asset.parts) for asset in assets))


def _sources(worlds: Sequence[World]) -> list[_Source]:
    """Worlds in memory are held one by one, so that one which is swapped out can be freed."""
    if isinstance(worlds, Pack):
        return [_Source(worlds, position) for position in range(len(worlds))]
    return [_Source([world], 0) for world in worlds]
