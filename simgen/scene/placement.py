"""The placement solver: a bounded search for poses that satisfy every order."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator

from simgen.scene import relations
from simgen.scene.draft import ObjectOrder, SceneError, UnsolvedError
from simgen.scene.layout import Area, Layout
from simgen.scene.relations import Pose
from simgen.seeds import stream
from simgen.world.canonical import rounded
from simgen.world.world import SceneObject

MAX_SECONDS = 60.0
MAX_CHAIN = 100

_POSES, _FRESH_STARTS = 150, 6
# An object with others related to it moves as a group, and only so many of its poses get that far.
_GROUP_POSES, _NESTED_GROUP_POSES = 25, 2


def as_object(order: ObjectOrder, pose: Pose) -> SceneObject:
    x, y, z, yaw = pose
    position = (rounded(x), rounded(y), rounded(z))
    return SceneObject(order.id, order.category, order.asset, position, rounded(yaw) % 360, order.fixed, order.line)


class Solver:
    """Places objects room by room, in the program's order. Each draws from its own random stream."""

    def __init__(self, orders: dict[str, ObjectOrder], seed: int) -> None:
        self._orders, self._seed = orders, seed
        self._deadline = time.monotonic() + MAX_SECONDS
        self._related: dict[str | None, list[ObjectOrder]] = defaultdict(list)
        self._roots: dict[str | None, list[ObjectOrder]] = defaultdict(list)
        self._obstacles: dict[str, Counter[str]] = defaultdict(Counter)
        self._stuck: Counter[str] = Counter()
        chain: Counter[str | None] = Counter()
        for order in orders.values():
            self._related[order.anchor].append(order)
            if order.at is None and (order.anchor is None or orders[order.anchor].at is not None):
                self._roots[order.room].append(order)
            chain[order.id] = chain[order.anchor] + 1
            if chain[order.id] > MAX_CHAIN:
                raise SceneError(f"Over {MAX_CHAIN} objects are each related to the last. Use at=.", order.line)

    def solve(self, layout: Layout) -> Layout:
        for room in sorted(self._roots, key=lambda room: room is None):
            layout = self._furnish(layout, self._roots[room])
        return layout

    def _furnish(self, empty: Layout, roots: list[ObjectOrder]) -> Layout:
        """When an object finds no place, the room starts afresh with that object first."""
        for attempt in range(_FRESH_STARTS):
            layout = empty
            for order in roots:
                self._stuck.clear()
                placed = self._place(layout, order, str(attempt), _GROUP_POSES)
                if placed is None:
                    roots = [order, *(other for other in roots if other is not order)]
                    break
                layout = placed
            else:
                return layout
        raise self._unsolved(self._orders[self._stuck.most_common(1)[0][0]])

    def _place(self, layout: Layout, order: ObjectOrder, attempt: str, patience: int) -> Layout | None:
        """The layout with an object and all that are related to it, or None."""
        if time.monotonic() > self._deadline:
            raise SceneError(f"Placing the objects took over {MAX_SECONDS:g} s. Ask for fewer, or use at=.", order.line)
        fitted = 0
        for area, pose in self._poses(layout, order, attempt):
            outcome = layout.add(as_object(order, pose), order, area)
            if isinstance(outcome, str):
                self._obstacles[order.id][outcome] += 1
                continue
            group: Layout | None = outcome
            for other in self._related.get(order.id, ()):
                group = group and self._place(group, other, attempt, _NESTED_GROUP_POSES)
            fitted += 1
            if group is not None or fitted == patience:
                return group
        if not fitted:
            self._stuck[order.id] += 1
        return None

    def _poses(self, layout: Layout, order: ObjectOrder, attempt: str) -> Iterator[tuple[Area, Pose]]:
        rng = stream(self._seed, order.id, "pose", attempt)
        if order.anchor is None:
            areas = [area for area in layout.areas if order.room in (None, area.room) and area.floor.area > 0]
            for _ in range(_POSES if areas else 0):
                area = rng.choices(areas, [area.floor.area for area in areas])[0]
                if pose := (relations.against if order.against else relations.anywhere)(order, area, rng):
                    yield area, pose
            return
        anchor = layout.find(order.anchor)
        area = layout.area_under(anchor)
        if order.room not in (None, area.room):
            message = f"{anchor.id} is not in {order.room}, so {order.id} cannot be. Put it there, or leave out room=."
            raise UnsolvedError(message, order.line, (order.id, anchor.id))
        if order.relation == "around":
            seats = [other.id for other in self._related[anchor.id] if other.relation == "around"]
            back_free = self._orders[anchor.id].against is None
            poses = relations.around(order, anchor, seats.index(order.id), len(seats), back_free)
        elif order.relation == "facing":
            poses = relations.facing(order, anchor, area, rng)
        else:
            poses = (relations.on if order.relation == "on" else relations.beside)(order, anchor, rng)
        yield from ((area, pose) for pose in poses)

    def _unsolved(self, order: ObjectOrder) -> UnsolvedError:
        where = f"in {order.room}" if order.room else "on the ground"
        remedy = f"Give {order.room} a larger area=" if order.room else "Enlarge the ground"
        if order.relation:
            where = f"{order.relation} {order.anchor}"
        if order.relation == "on":
            remedy = "Put it on something larger"
        reasons = self._obstacles[order.id].most_common(1)
        reason = f"mostly, {reasons[0][0]}" if reasons else "nothing there is large enough"
        depth, width, _ = order.asset.size
        return UnsolvedError(
            f"No place was found for {order.id} ({width:.2f} x {depth:.2f} m) {where}: {reason}. "
            f"{remedy}, or ask for fewer or smaller objects.",
            order.line,
            (order.id,),
        )
