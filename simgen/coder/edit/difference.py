"""How one built world differs from another."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from simgen.world.origin import ProgramOrigin
from simgen.world.world import Door, Region, Room, SceneObject, Window, World

ObjectPair = tuple[SceneObject, SceneObject]
"""An object before and after an edit."""


@dataclass(frozen=True)
class Difference:
    """What an edit did to a world. `str()` gives the counts.

    Attributes:
        preserved: The ids of the objects with exactly the pose, size and look that they had.
        added: The new objects.
        removed: The objects that are gone.
        moved: Each object that moved or turned, as a pair of before and after.
        resized: Each object whose size changed, as such a pair.
        restyled: Each object with the same size and another look, as such a pair.
        other: The changes to the ground, the rooms, the doors, the windows, the regions and the weather, in words.

    Example:
        >>> import simgen
        >>> world = simgen.Family('ground(6, 5); place("crate"); place("barrel")').build()
        >>> pack = simgen.write_pack([world], "yard")
        >>> difference = simgen.edit(pack, "remove the barrel", "edited").differences["0000"]
        >>> difference.lines()
        ['removed barrel_1']
    """

    preserved: tuple[str, ...] = ()
    added: tuple[SceneObject, ...] = ()
    removed: tuple[SceneObject, ...] = ()
    moved: tuple[ObjectPair, ...] = ()
    resized: tuple[ObjectPair, ...] = ()
    restyled: tuple[ObjectPair, ...] = ()
    other: tuple[str, ...] = ()

    def as_dict(self) -> dict[str, Any]:
        """Return it ready for JSON: the ids of the preserved objects, and the category, pose and size of the rest."""

        def pairs_data(pairs: tuple[ObjectPair, ...]) -> list[dict[str, Any]]:
            return [{**_object_data(new), "before": _object_data(old)} for old, new in pairs]

        return {
            "preserved": list(self.preserved),
            "added": [_object_data(item) for item in self.added],
            "removed": [_object_data(item) for item in self.removed],
            "moved": pairs_data(self.moved),
            "resized": pairs_data(self.resized),
            "restyled": pairs_data(self.restyled),
            "other": list(self.other),
        }

    def lines(self) -> list[str]:
        """Return a line of text for each thing that changed."""
        return [
            *(f"added {item.id} at {_position_text(item)}" for item in self.added),
            *(f"removed {item.id}" for item in self.removed),
            *(f"moved {new.id} {_motion_text(old, new)}" for old, new in self.moved),
            *(f"resized {new.id} from {size_text(old)} to {size_text(new)} m" for old, new in self.resized),
            *(f"restyled {new.id}" for _, new in self.restyled),
            *self.other,
        ]

    def __str__(self) -> str:
        names = ["preserved", "added", "removed", "moved", "resized"]
        if self.restyled:
            names.append("restyled")
        return ", ".join(f"{len(getattr(self, name))} {name}" for name in names)


def compare(before: World, after: World) -> Difference:
    """The difference between a world and its edited version."""
    pairs, removed, added = _match_objects(before, after)
    changed = [(old, new) for old, new in pairs if _content(old) != _content(new)]
    remade = [(old, new) for old, new in changed if (old.asset.id, old.fixed) != (new.asset.id, new.fixed)]
    return Difference(
        preserved=tuple(new.id for old, new in pairs if _content(old) == _content(new)),
        added=tuple(added),
        removed=tuple(removed),
        moved=tuple((old, new) for old, new in changed if _pose(old) != _pose(new)),
        resized=tuple((old, new) for old, new in remade if old.asset.size != new.asset.size),
        restyled=tuple((old, new) for old, new in remade if old.asset.size == new.asset.size),
        other=tuple(_other_changes(before, after)),
    )


def _match_objects(before: World, after: World) -> tuple[list[ObjectPair], list[SceneObject], list[SceneObject]]:
    """The pairs that are the same object, and the objects of each world that have no match.

    Objects match if they are alike in all but their ids, or else if they share an id and a category.
    """
    keys: list[Callable[[SceneObject], Hashable]] = [
        lambda item: (item.id, _content(item)),
        _content,
        lambda item: (item.id, item.category),
    ]
    if not _extends_program(before, after):
        # In a rewritten program, an object that moves to another room gets a new id.
        keys.append(lambda item: (item.category, item.asset.id))
    unmatched_old = list(before.objects)
    unmatched_new = list(after.objects)
    pairs: list[ObjectPair] = []
    for key in keys:
        old_by_key: dict[Hashable, deque[SceneObject]] = defaultdict(deque)
        for item in unmatched_old:
            old_by_key[key(item)].append(item)
        pairs += [(old_by_key[key(item)].popleft(), item) for item in unmatched_new if old_by_key[key(item)]]
        old_ids = {old.id for old, _ in pairs}
        new_ids = {new.id for _, new in pairs}
        unmatched_old = [item for item in unmatched_old if item.id not in old_ids]
        unmatched_new = [item for item in unmatched_new if item.id not in new_ids]
    return pairs, unmatched_old, unmatched_new


def _extends_program(before: World, after: World) -> bool:
    if not isinstance(before.origin, ProgramOrigin) or not isinstance(after.origin, ProgramOrigin):
        return False
    return after.origin.program.startswith(before.origin.program.rstrip())


def _pose(item: SceneObject) -> Hashable:
    return item.position, round(item.yaw, 4) % 360


def _content(item: SceneObject) -> Hashable:
    return item.category, item.asset.id, _pose(item), item.fixed


def _object_data(item: SceneObject) -> dict[str, Any]:
    pose = {"position": list(item.position), "yaw": round(item.yaw, 4)}
    return {"id": item.id, "category": item.category, **pose, "size": list(item.asset.size)}


def _position_text(item: SceneObject) -> str:
    return "({:.2f}, {:.2f})".format(*item.position)


def size_text(item: SceneObject) -> str:
    return "{:.2f} x {:.2f} x {:.2f}".format(*item.asset.size)


def _motion_text(old: SceneObject, new: SceneObject) -> str:
    distance = math.dist(old.position, new.position)
    turn = 180 - (old.yaw - new.yaw + 180) % 360
    parts = []
    if distance > 0:
        parts.append(f"{distance:.2f} m to {_position_text(new)}")
    if abs(turn) > 1e-3:
        parts.append(f"turned {turn:.0f}°")
    return ", ".join(parts)


def _other_changes(before: World, after: World) -> Iterator[str]:
    if before.bounds != after.bounds:
        yield "changed the ground from {:g} x {:g} to {:g} x {:g} m".format(*before.bounds[2:], *after.bounds[2:])
    for kind in ("room", "door", "window", "region"):
        old = _by_id(getattr(before, f"{kind}s"))
        new = _by_id(getattr(after, f"{kind}s"))
        for name in old | new:
            if name not in old:
                yield f"added the {kind} {name}"
            elif name not in new:
                yield f"removed the {kind} {name}"
            elif old[name] != new[name]:
                yield f"changed the {kind} {name}"
    for setting in ("hour", "fog"):
        old_value = getattr(before.ambience, setting)
        new_value = getattr(after.ambience, setting)
        if old_value != new_value:
            yield f"changed the {setting} from {old_value:g} to {new_value:g}"
    if before.ambience.ground != after.ambience.ground:
        yield f"changed the ground's finish to {after.ambience.ground.material if after.ambience.ground else 'none'}"


def _by_id(parts: Sequence[Room | Door | Window | Region]) -> dict[str, dict[str, object]]:
    """The fields of each part, without its line in the program."""
    return {part.id: {**vars(part), "line": None} for part in parts}
