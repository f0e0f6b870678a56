"""How one built world differs from another."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from simgen.world.origin import ProgramOrigin
from simgen.world.world import Door, Region, Room, SceneObject, Window, World

Pair = tuple[SceneObject, SceneObject]


@dataclass(frozen=True)
class Difference:
    """What became of each object. `preserved` are the ids of those with exactly the pose, size and look they had.

    `moved` (or turned), `resized` and `restyled` hold pairs of before and after. `other` tells in words of the ground,
    the rooms, the regions, the time and the fog.
    """

    preserved: tuple[str, ...] = ()
    added: tuple[SceneObject, ...] = ()
    removed: tuple[SceneObject, ...] = ()
    moved: tuple[Pair, ...] = ()
    resized: tuple[Pair, ...] = ()
    restyled: tuple[Pair, ...] = ()
    other: tuple[str, ...] = ()

    def as_dict(self) -> dict[str, Any]:
        """The ids of the preserved, and the id, category, pose and size of the rest."""

        def pairs(some: tuple[Pair, ...]) -> list[dict[str, Any]]:
            return [{**_described(new), "before": _described(old)} for old, new in some]

        return {
            "preserved": list(self.preserved),
            "added": [_described(item) for item in self.added],
            "removed": [_described(item) for item in self.removed],
            "moved": pairs(self.moved),
            "resized": pairs(self.resized),
            "restyled": pairs(self.restyled),
            "other": list(self.other),
        }

    def lines(self) -> list[str]:
        """A line for each thing that changed."""
        return [
            *(f"added {item.id} at {_place(item)}" for item in self.added),
            *(f"removed {item.id}" for item in self.removed),
            *(f"moved {new.id} {_journey(old, new)}" for old, new in self.moved),
            *(f"resized {new.id} from {_size(old)} to {_size(new)} m" for old, new in self.resized),
            *(f"restyled {new.id}" for _, new in self.restyled),
            *self.other,
        ]

    def __str__(self) -> str:
        counts = {word: len(getattr(self, word)) for word in ("preserved", "added", "removed", "moved", "resized")}
        counts |= {"restyled": len(self.restyled)} if self.restyled else {}
        return ", ".join(f"{count} {word}" for word, count in counts.items())


def compare(before: World, after: World) -> Difference:
    """Objects are the same if they are alike in all but their ids, or else if they share an id and a category."""
    keys: list[Callable[[SceneObject], Hashable]] = [
        lambda item: (item.id, _content(item)),
        _content,
        lambda item: (item.id, item.category),
    ]
    old_origin, new_origin = before.origin, after.origin
    is_program = isinstance(old_origin, ProgramOrigin) and isinstance(new_origin, ProgramOrigin)
    if not (is_program and new_origin.program.startswith(old_origin.program.rstrip())):  # type: ignore[union-attr]
        # A program that is written anew gives another id to what it puts in another room.
        keys.append(lambda item: (item.category, item.asset.id))
    olds, news, pairs = list(before.objects), list(after.objects), list[Pair]()
    for key in keys:
        waiting: dict[Hashable, list[SceneObject]] = defaultdict(list)
        for item in reversed(olds):
            waiting[key(item)].append(item)
        found = [(waiting[key(item)].pop(), item) for item in news if waiting[key(item)]]
        gone, taken = {old.id for old, _ in found}, {new.id for _, new in found}
        olds, news = [item for item in olds if item.id not in gone], [item for item in news if item.id not in taken]
        pairs += found
    changed = [(old, new) for old, new in pairs if _content(old) != _content(new)]
    remade = [(old, new) for old, new in changed if (old.asset.id, old.fixed) != (new.asset.id, new.fixed)]
    return Difference(
        tuple(new.id for old, new in pairs if _content(old) == _content(new)),
        tuple(news),
        tuple(olds),
        tuple((old, new) for old, new in changed if _pose(old) != _pose(new)),
        tuple((old, new) for old, new in remade if old.asset.size != new.asset.size),
        tuple((old, new) for old, new in remade if old.asset.size == new.asset.size),
        tuple(_others(before, after)),
    )


def _pose(item: SceneObject) -> Hashable:
    return item.position, round(item.yaw, 4) % 360


def _content(item: SceneObject) -> Hashable:
    return item.category, item.asset.id, _pose(item), item.fixed


def _described(item: SceneObject) -> dict[str, Any]:
    pose = {"position": list(item.position), "yaw": round(item.yaw, 4)}
    return {"id": item.id, "category": item.category, **pose, "size": list(item.asset.size)}


def _place(item: SceneObject) -> str:
    return "({:.2f}, {:.2f})".format(*item.position)


def _size(item: SceneObject) -> str:
    return "{:.2f} x {:.2f} x {:.2f}".format(*item.asset.size)


def _journey(old: SceneObject, new: SceneObject) -> str:
    distance, turn = math.dist(old.position, new.position), 180 - (old.yaw - new.yaw + 180) % 360
    words = [f"{distance:.2f} m to {_place(new)}"] * (distance > 0) + [f"turned {turn:.0f}°"] * (abs(turn) > 1e-3)
    return ", ".join(words)


def _others(before: World, after: World) -> Iterator[str]:
    if before.bounds != after.bounds:
        yield "changed the ground from {:g} x {:g} to {:g} x {:g} m".format(*before.bounds[2:], *after.bounds[2:])
    for kind in ("rooms", "doors", "windows", "regions"):
        old, new = (_by_id(getattr(world, kind)) for world in (before, after))
        for name in {**old, **new}:
            if old.get(name) != new.get(name):
                verb = "added" if name not in old else "changed" if name in new else "removed"
                yield f"{verb} the {kind[:-1]} {name}"
    for what in ("hour", "fog"):
        if (was := getattr(before.ambience, what)) != (now := getattr(after.ambience, what)):
            yield f"changed the {what} from {was:g} to {now:g}"
    if before.ambience.ground != after.ambience.ground:
        yield f"changed the ground's finish to {after.ambience.ground.material if after.ambience.ground else 'none'}"


def _by_id(parts: Sequence[Room | Door | Window | Region]) -> dict[str, dict[str, object]]:
    return {part.id: {**vars(part), "line": None} for part in parts}
