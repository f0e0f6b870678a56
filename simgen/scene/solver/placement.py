"""The placement solver: a bounded search for poses that satisfy every order."""

import itertools
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from simgen.core.seeds import random_stream
from simgen.scene.solver import nudging, poses, relations
from simgen.scene.solver.areas import Area, Land
from simgen.scene.solver.layout import ObjectLayout, Refusal
from simgen.scene.solver.patterns import Copier
from simgen.scene.spec import MAX_OBJECTS, ObjectSpec, Pose, SceneError, UnsolvedError

MAX_SECONDS = 60.0
MAX_CHAIN = 100

_POSES, _OPTIONAL_POSES = 150, 40
_FRESH_STARTS, _HOPEFUL_STARTS, _MISSES = 6, 2, 5
# An object with others related to it moves as a group, and only so many of its poses get that far.
_GROUP_POSES, _OPTIONAL_GROUP_POSES, _NESTED_GROUP_POSES = 25, 8, 2
_NUDGES = 120
_MOST_NAMED = 4


_BY_RELATION = {
    "beside": relations.beside,
    "facing": relations.facing,
    "near": relations.near,
    "above": relations.above,
}


class NoPlaceError(UnsolvedError):
    """An object found no place in `room`. Another floor plan may have one."""

    def __init__(self, message: str, order: ObjectSpec) -> None:
        super().__init__(message, order.line, (order.id,))
        self.order, self.room = order, order.room


class PlacementSolver:
    """Places objects space by space, in the program's order. Each draws from its own random stream."""

    def __init__(
        self, orders: dict[str, ObjectSpec], layout: ObjectLayout, land: Land, seed: int, deadline: float
    ) -> None:
        self._orders, self._layout, self._land, self._seed, self._deadline = orders, layout, land, seed, deadline
        self._related: dict[str | None, list[ObjectSpec]] = defaultdict(list)
        self._roots: dict[tuple[str, ...], list[ObjectSpec]] = defaultdict(list)
        self._refusals: dict[str, Counter[Refusal]] = defaultdict(Counter)
        self._stuck: Counter[str] = Counter()
        self._shortfall: dict[str, str] = {}
        self._anchor_rooms: dict[str, str | None] = {}
        self._attempt, self._given = 0, len(layout.objects) * land.is_given
        self._postponed: list[ObjectSpec] = []
        chain: Counter[str | None] = Counter()
        for order in orders.values():
            self._related[order.anchor].append(order)
            is_first = order.pattern is None or order.pattern.members[0] == order.id
            if order.at is None and is_first and (order.anchor is None or orders[order.anchor].at is not None):
                self._roots[(order.room,) if order.room else order.within or order.along].append(order)
            chain[order.id] = chain[order.anchor] + 1
            if chain[order.id] > MAX_CHAIN:
                raise SceneError(f"Over {MAX_CHAIN} objects are each related to the last. Use at=.", order.line)

    def solve(self) -> None:
        for space in sorted(self._roots, key=lambda space: not space):
            self._furnish(self._roots[space])

    def _furnish(self, roots: list[ObjectSpec]) -> None:
        """When an object finds no place, its space starts afresh with that object first.

        After a few such starts, objects that are optional wait until all the others have a place.
        """
        before = len(self._layout.objects)
        for self._attempt in range(_FRESH_STARTS):
            self._layout.undo(before)
            self._postponed = []
            if (stuck := self._place_all(roots, nested=False)) is None:
                waiting, self._attempt = {order.id: order for order in self._postponed}.values(), 0
                self._place_all([o for o in waiting if o.anchor is None or self._layout.find(o.anchor)], nested=False)
                return
            roots = [stuck, *(other for other in roots if other is not stuck)]
        raise self._unsolved(self._orders[self._stuck.most_common(1)[0][0]])

    def _place_all(self, orders: list[ObjectSpec], nested: bool) -> ObjectSpec | None:
        """The first that is needed and finds no place, if any. A range is given up after a few misses."""
        misses: Counter[tuple[object, ...]] = Counter()
        for order in orders:
            if not nested:
                self._stuck.clear()
            patience = _NESTED_GROUP_POSES if nested else _OPTIONAL_GROUP_POSES if order.optional else _GROUP_POSES
            if not order.optional:
                if not self._place(order, patience):
                    return order
            elif self._attempt >= _HOPEFUL_STARTS:
                self._postponed.append(order)
            elif misses[alike := (order.line, order.category, order.anchor)] < _MISSES:
                misses[alike] += not self._place(order, patience)
        return None

    def _place(self, order: ObjectSpec, patience: int) -> bool:
        if order.displaced and order.home and any(other.offset is None for other in self._related[order.id]):
            # It moves for the sake of new company, in steps so small that the first few are no help.
            patience = _NUDGES
        if order.pattern is None:
            return self._put(order, self._poses(order), patience)
        members = [self._orders[name] for name in order.pattern.members]
        rng, before = random_stream(self._seed, order.id, "pattern", self._attempt), len(self._layout.objects)
        copier = Copier(members, order.pattern, self._land, lambda copy, at: self._put(copy, at, _GROUP_POSES), rng)
        if copier.run():
            return True
        self._layout.undo(before)
        self._shortfall[order.id] = f"Only {copier.placed} of at least {copier.needed} found a place"
        self._stuck[order.id] += 1
        return False

    def _put(self, order: ObjectSpec, options: Iterable[tuple[Area, Pose]], patience: int) -> bool:
        """Add an object and all that are related to it, or nothing."""
        layout, name, fitted = self._layout, order.template or order.id, 0
        if time.monotonic() > self._deadline:
            raise SceneError(f"Placing the objects took over {MAX_SECONDS:g} s. Ask for fewer, or use at=.", order.line)
        if (before := len(layout.objects)) - self._given >= MAX_OBJECTS + 500:
            raise SceneError(f"A world may hold at most {MAX_OBJECTS} objects. Spread them more thinly.", order.line)
        related = self._related.get(name, [])
        if order.template:
            suffix = order.id.removeprefix(name)
            related = [replace(other, id=other.id + suffix, anchor=order.id, template=other.id) for other in related]
        # A room may have a window by every corner, and then what was sent to one must stand before a window.
        may_shade = self._attempt == _FRESH_STARTS - 1 and order.against == "corner" != order.item.against
        for area, pose in options:
            if (refusal := layout.add(order, pose, area, may_shade)) is not None:
                self._refusals[name][refusal] += 1
                continue
            if self._place_all(related, nested=True) is None:
                return True
            layout.undo(before)
            if (fitted := fitted + 1) == patience:
                break
        if not fitted and not order.optional:
            self._stuck[name] += 1
        return False

    def _poses(self, order: ObjectSpec) -> Iterator[tuple[Area, Pose]]:
        rng = random_stream(self._seed, order.id, "pose", self._attempt)
        if order.home is not None:
            floor = self._land.floors.get(order.room) or self._land.area_at(*order.home[:2])
            yield from ((floor, pose) for pose in nudging.near_home(order, order.home))
            return
        if (found := self._layout.find(order.anchor)) is None:
            areas = self._land.areas_for(order)
            suited, tries = self._land.suited(order, areas), _OPTIONAL_POSES if order.optional else _POSES
            for some in [suited, areas] if len(suited) < len(areas) else [areas] * bool(areas):
                yield from poses.in_spaces(order, some, self._land, rng, tries)
            return
        anchor, area = found[0], found[1] or self._land.area_at(*found[0].position[:2])
        self._anchor_rooms[order.template or order.id] = area.room
        if order.room not in (None, area.room):
            message = f"{anchor.id} is not in {order.room}, so {order.id} cannot be. Put it there, or leave out room=."
            raise UnsolvedError(message, order.line, (order.id, anchor.id))
        host = self._orders.get(anchor.id)
        if host and host.item.vehicle and host.along:
            # What stands by a parked car may be on the pavement as well as on the road.
            area = area.whole or area
        if order.within and not order.room:
            if not (areas := self._land.areas_for(order)):
                return
            area = self._land.area_at(*anchor.position[:2], areas)
        was_there = anchor.id in self._orders and self._orders[anchor.id].kept is not None
        seated = was_there and any(o.kept and o.relation == "around" for o in self._related[anchor.id])
        options: Iterable[Pose]
        if order.relation == "around" and (seated or order.offset):
            options = nudging.between_others(order, anchor)
        elif order.relation == "around":
            host = self._orders[str(self._orders[order.template or order.id].anchor)]
            ring = [o for o in self._related[host.id] if (o.relation, o.distance) == ("around", order.distance)]
            party = sorted(ring, key=lambda other: other.optional)
            options = relations.around(order, anchor, party, back_free=host.against is None)
        elif order.relation == "facing" and order.against is None and self._has_an_audience(order):
            options = itertools.chain(relations.audience(order, anchor), relations.facing(order, anchor, area, rng))
        elif order.relation == "on":
            options = relations.on(order, anchor, rng)
        else:
            options = _BY_RELATION[str(order.relation)](order, anchor, area, rng)
        if order.offset is not None:
            options = itertools.chain([nudging.at_offset(anchor, order.offset)], options)
        elif was_there:
            options = itertools.chain(options, nudging.last_resorts(order, anchor, area, rng))
        yield from (((area.whole or area) if order.relation == "on" else area, pose) for pose in options)

    def _has_an_audience(self, order: ObjectSpec) -> bool:
        others = self._related[self._orders[order.template or order.id].anchor]
        return sum(other.relation == "facing" and other.category == order.category for other in others) > 2

    def _rooms_open_to(self, order: ObjectSpec) -> tuple[str, ...]:
        """The rooms in which an object was tried, if it was tried only indoors and in no region."""
        if room := order.room or self._anchor_rooms.get(order.id):
            return (room,)
        areas = [self._land.area_at(*order.home[:2])] if order.home else self._land.areas_for(order)
        in_a_region = any(space in self._land.regions for space in order.along or order.within)
        if in_a_region or any(area.room is None for area in areas):
            return ()
        return tuple(dict.fromkeys(str(area.room) for area in areas))

    def _unsolved(self, order: ObjectSpec) -> NoPlaceError:
        spaces = order.along or order.within
        rooms = self._rooms_open_to(order)
        named = spaces or rooms
        where = f"{'along' if order.along else 'in'} {named[0]}" if named else "on the ground"
        where += f" or {len(named) - 1} more" if len(named) > 1 else ""
        reasons, obstacles = _tally(self._refusals[order.id])
        remedy = f"Enlarge {(*spaces, 'the ground')[0]}"
        if rooms:
            remedy = f"Give {rooms[0] if len(rooms) == 1 else 'a room'} a larger area= or size="
        if obstacles and order.anchor and self._orders[order.anchor].at is not None:
            remedy = f"Move {order.anchor} or what is in the way"
        if order.against and not order.along:
            where = f"{'in a corner' if order.against == 'corner' else 'against a wall'} {where}"
        if order.home:
            where = "near ({:.1f}, {:.1f})".format(*order.home)
        if order.relation:
            where = f"{order.relation} {order.anchor}"
        if order.relation == "on":
            remedy = "Put it on something larger"
        if order.item.mount is not None:
            remedy = "Give it a free stretch of wall to hang on"
        reason = f"mostly, {reasons[0]}" if reasons else "nothing there is large enough"
        if obstacles:
            reason += f". In the way: {', '.join(obstacles[:_MOST_NAMED])}"
        if order.pattern is not None and order.pattern.gaps:
            remedy = f"Lower gaps=, or {remedy[0].lower()}{remedy[1:]}"
        if not reasons and order.distance and order.relation:
            reason, remedy = "no wall or floor is at that distance", "Allow another distance="
        if not self._land.areas_for(order):
            reason = "there is no such ground free, since it is off the edge, built over or not in this plan"
            remedy = "Choose another space"
        depth, width, _ = order.asset.size
        return NoPlaceError(
            f"{self._shortfall.get(order.id, 'No place was found')} for {order.id} ({width:.2f} x {depth:.2f} m) "
            f"{where}: {reason}. {remedy}, or ask for fewer or smaller objects.",
            order,
        )


def _tally(refusals: Counter[Refusal]) -> tuple[list[str], list[str]]:
    """The reasons and the obstacles, each with the commonest first."""
    reasons: Counter[str] = Counter()
    obstacles: Counter[str] = Counter()
    for refusal, count in refusals.items():
        reasons[refusal.reason] += count
        if refusal.obstacle:
            obstacles[refusal.obstacle] += count
    return [reason for reason, _ in reasons.most_common()], [obstacle for obstacle, _ in obstacles.most_common()]
