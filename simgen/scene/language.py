"""The scene language: the list of its calls, and the dispatch of each to its method in `calls/`."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from simgen.core.errors import InputError, unknown
from simgen.scene.calls.assets import AssetCalls
from simgen.scene.calls.building import CALLS_ON_A_BASE, BaseMapCalls, BuildingCalls
from simgen.scene.calls.changes import ChangeCalls
from simgen.scene.calls.context import CallContext
from simgen.scene.calls.furnishing import FurnishingCalls
from simgen.scene.calls.land import LandCalls
from simgen.scene.calls.objects import ObjectCalls
from simgen.scene.calls.placement_args import PLACEMENT_KEYWORDS
from simgen.scene.calls.settings import SettingCalls
from simgen.scene.incremental.keep import SolverSettings

_CALLS_BY_CLASS: dict[type, tuple[str, ...]] = {
    BuildingCalls: ("ground", "wall", "room", "door", "window", "floor_plan"),
    LandCalls: ("region", "road", "path", "paths", "streets", "lots"),
    ObjectCalls: ("box", "place", "group"),
    FurnishingCalls: ("furnish",),
    BaseMapCalls: ("name_rooms",),
    AssetCalls: ("asset", "part"),
    SettingCalls: ("param", "episode", "style"),
    ChangeCalls: ("keep", "find", "remove", "move", "resize", "replace"),
}
CALLS = {name: owner for owner, names in _CALLS_BY_CLASS.items() for name in names}
"""Each scene call, with the class that has it as a method."""


class SceneLanguage:
    """The scene calls of one run of a program, and the `scene` that they build."""

    def __init__(
        self,
        seed: int,
        settings: Mapping[str, object],
        solver: SolverSettings | None = None,
        base_room_areas: Sequence[float] | None = None,
    ) -> None:
        context = CallContext(seed)
        self._context = context
        self.scene = context.scene
        self.scene.has_base = base_room_areas is not None
        land = LandCalls(context)
        objects = ObjectCalls(context)
        self._changes = ChangeCalls(context, objects, solver)
        handlers = (
            BuildingCalls(context),
            land,
            objects,
            FurnishingCalls(context, objects, land),
            BaseMapCalls(context, base_room_areas),
            AssetCalls(context),
            SettingCalls(context, settings),
            self._changes,
        )
        self._handlers = {type(handler): handler for handler in handlers}

    @property
    def solver_seconds(self) -> float:
        """The time spent solving inside `keep()`, which does not count against the program's limit."""
        return self._changes.solver_seconds

    def call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], line: int | None) -> object:
        """Run one scene call, made at a `line` of the program, and return its result."""
        if self.scene.has_base and name not in CALLS_ON_A_BASE:
            allowed = ", ".join(CALLS_ON_A_BASE)
            raise InputError(f"A base keeps its own walls, rooms and ground. On it, use only {allowed}.")
        method, signature, keywords = _inspect_call(name)
        for keyword in kwargs:
            if keyword not in keywords:
                raise InputError(unknown("argument", keyword, keywords))
        handler = self._handlers[CALLS[name]]
        try:
            signature.bind(handler, *args, **kwargs)
        except TypeError as error:
            raise InputError(f"{str(error).capitalize()}. The arguments are: {', '.join(keywords)}.") from None
        self._context.line = line
        return method(handler, *args, **kwargs)


@cache
def _inspect_call(name: str) -> tuple[Callable[..., object], inspect.Signature, tuple[str, ...]]:
    """A call's method, its signature, and the keywords that a program may pass to it."""
    method = getattr(CALLS[name], name)
    signature = inspect.signature(method)
    keywords = [word for word in signature.parameters if word not in ("self", "where")]
    if "where" in signature.parameters:
        keywords += PLACEMENT_KEYWORDS
    return method, signature, tuple(keywords)
