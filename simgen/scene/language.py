"""The scene language: which calls there are, and passing each one its arguments."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from simgen.core.errors import InputError, unknown
from simgen.scene.calls.assets import Items
from simgen.scene.calls.building import BuildingCalls
from simgen.scene.calls.changes import ChangeCalls
from simgen.scene.calls.context import Script
from simgen.scene.calls.furnishing import FurnishingCalls
from simgen.scene.calls.land import LandCalls
from simgen.scene.calls.objects import ObjectCalls
from simgen.scene.calls.on_base import ALLOWED, BaseCalls
from simgen.scene.calls.placement_args import PLACEMENT_KEYWORDS
from simgen.scene.calls.settings import SettingCalls
from simgen.scene.incremental.keep import Solving

_OWNERS: dict[type, tuple[str, ...]] = {
    BuildingCalls: ("ground", "wall", "room", "door", "window", "floor_plan"),
    LandCalls: ("region", "road", "path", "paths", "streets", "lots"),
    ObjectCalls: ("box", "place", "group"),
    FurnishingCalls: ("furnish",),
    BaseCalls: ("name_rooms",),
    Items: ("asset", "part"),
    SettingCalls: ("param", "episode", "style"),
    ChangeCalls: ("keep", "find", "remove", "move", "resize", "replace"),
}
CALLS = {name: owner for owner, names in _OWNERS.items() for name in names}


class Language:
    """One run of one program. The sandbox routes each call that scene code makes to `call`.

    On a base, `found` are the areas of its rooms.
    """

    def __init__(
        self,
        seed: int,
        settings: Mapping[str, object],
        solving: Solving | None = None,
        found: Sequence[float] | None = None,
    ) -> None:
        script = self._script = Script(seed)
        self.draft = script.draft
        self.draft.has_base, base = found is not None, BaseCalls(script, found)
        items, land = Items(script), LandCalls(script)
        objects = ObjectCalls(script, items)
        others = BuildingCalls(script), FurnishingCalls(script, items, objects, land), SettingCalls(script, settings)
        self.changes = ChangeCalls(script, items, objects, solving)
        self._owners = {type(owner): owner for owner in (items, land, objects, self.changes, base, *others)}

    def call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], line: int | None) -> object:
        if self.draft.has_base and name not in ALLOWED:
            raise InputError(f"A base keeps its own walls, rooms and ground. On it, use only {', '.join(ALLOWED)}.")
        function, signature, keywords = _describe(name)
        for keyword in kwargs:
            if keyword not in keywords:
                raise InputError(unknown("argument", keyword, keywords))
        try:
            signature.bind(self, *args, **kwargs)
        except TypeError as error:
            raise InputError(f"{str(error).capitalize()}. The arguments are: {', '.join(keywords)}.") from None
        self._script.line = line
        return function(self._owners[CALLS[name]], *args, **kwargs)


@cache
def _describe(name: str) -> tuple[Callable[..., object], inspect.Signature, tuple[str, ...]]:
    function = getattr(CALLS[name], name)
    signature = inspect.signature(function)
    keywords = [word for word in signature.parameters if word not in ("self", "where")]
    return function, signature, (*keywords, *(PLACEMENT_KEYWORDS if "where" in signature.parameters else ()))
