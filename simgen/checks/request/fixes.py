"""The findings of the `request` check, and the lines of scene code that they suggest."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from simgen.checks.request.top_down import TopDownView
from simgen.scene.assets.catalogue import load_catalogue
from simgen.scene.assets.tables import TIMES
from simgen.world.findings import Finding
from simgen.world.origin import Expectation, ExpectedCount, ExpectedPlacement, ProgramOrigin
from simgen.world.world import Room, SceneObject

_MAX_NAMED = 12
# The arguments of place() for each relation that has no other object.
_PLACE_ARGUMENTS: dict[str, dict[str, object]] = {
    "wall": {"against": "wall"},
    "corner": {"against": "corner"},
    "middle": {"middle": True},
    "rows": {"rows": True},
}


def mismatch(
    asked: str,
    found: str,
    remedy: str,
    blamed: Sequence[SceneObject | Room] = (),
    *,
    fix: str | None = None,
    adds: bool = False,
) -> Finding:
    """The finding that a request asks for one thing and another was found. Its line is that of the last `blamed`."""
    return Finding(
        "request",
        f"The request asks for {asked}, and {found}. {remedy}.",
        objects=tuple(each.id for each in blamed[-_MAX_NAMED:]),
        line=blamed[-1].line if blamed else None,
        fix=fix,
        adds=adds,
        unmet=f"{asked} ({found})",
    )


def object_counts(expected: Expectation) -> list[ExpectedCount]:
    """Every object count of an expectation, with each exact number converted to an `ExpectedCount`."""
    return [*(ExpectedCount(name, number, number) for name, number in expected.objects.items()), *expected.counts]


def room_counts(expected: Expectation) -> list[ExpectedCount]:
    return [*(ExpectedCount(kind, number, number) for kind, number in expected.rooms.items()), *expected.room_counts]


def is_within_hours(hour: float, hours: tuple[float, float]) -> bool:
    """Whether an hour is in a range, which may run past midnight."""
    start, end = hours
    return (hour - start) % 24 <= (end - start) % 24


def format_call(call: str, *arguments: object, **options: object) -> str:
    """A line of scene code. `count=1` is left out."""
    if options.get("count") == 1:
        del options["count"]
    keywords = [f"{word}={_format_value(value)}" for word, value in options.items()]
    return f"{call}({', '.join([*map(_format_value, arguments), *keywords])})"


def _format_value(value: object) -> str:
    if isinstance(value, bool):
        return str(value)
    return f"{value:g}" if isinstance(value, float) else json.dumps(value)


def _total(count: ExpectedCount) -> int:
    """The minimum number of objects that a count asks for, summed over its rooms."""
    return count.least * max(1, count.rooms)


def _per_room(total: int, count: ExpectedCount) -> int:
    return math.ceil(total / max(1, count.rooms))


class FixWriter:
    """A writer of scene code that would meet one part of an expectation. Its lines are not tested together."""

    def __init__(self, view: TopDownView, expected: Expectation) -> None:
        self._view = view
        self._expected = expected
        self._counts = object_counts(expected)

    def objects(self, name: str) -> str | None:
        """The lines that would place every object of a category as asked, to replace the lines that do so now."""
        if load_catalogue().find(name) is None:
            return None
        counts = [count for count in self._counts if count.name == name]
        unplaced = {count: _total(count) for count in counts}
        sizes = self._size_arguments(name)
        first_lines = []
        related_lines = []
        for placing in self._expected.placings:
            if placing.name != name:
                continue
            if placing.other == name:
                # One of them is the anchor of the others.
                placing = replace(placing, count=max(1, placing.count - 1), each=False)
            total = placing.count * (self._number_of(placing.other) if placing.each else 1)
            count = min(counts, key=lambda count: abs(unplaced[count] - total), default=ExpectedCount(name, 0))
            unplaced[count] = unplaced.get(count, 0) - total
            related_lines.append(format_call("place", name, **self._placing_arguments(placing, count), **sizes))
            if placing.other == "path" and not self._view.regions("path"):
                first_lines.append("paths()")
        for count in counts:
            if unplaced[count] > 0:
                number = _per_room(unplaced[count], count)
                first_lines.append(format_call("place", name, **self._space_arguments(count), count=number, **sizes))
                if count.within == "outside" and self._view.floors:
                    first_lines.append(self.floor_plan())
        return "\n".join([*first_lines, *related_lines, *self._furnish_lines(name)]) or None

    def rooms(self, kind: str, number: int) -> str:
        areas = [each.value for each in self._expected.dimensions if each.name == kind and each.what == "area"]
        if areas:
            return format_call("room", kind, count=number, area=areas[0])
        return format_call("room", kind, count=number)

    def floor_plan(self) -> str:
        arguments = [self._expected.shape] if self._expected.shape else []
        if any(count.within == "outside" for count in self._counts):
            return format_call("floor_plan", *arguments, garden=7)
        return format_call("floor_plan", *arguments)

    def door(self, *kinds: str) -> str:
        ids = [next((room.id for room in self._view.rooms(kind)), f"{kind}_1") for kind in kinds]
        return format_call("door", *ids)

    def style(self) -> str:
        options: dict[str, object] = {}
        if hours := self._expected.hours:
            middle = (hours[0] + (hours[1] - hours[0]) % 24 / 2) % 24
            name = min(TIMES, key=lambda name: abs((TIMES[name] - middle + 12) % 24 - 12))
            options["time"] = name if is_within_hours(TIMES[name], hours) else middle
        if self._expected.fog:
            _, max_fog = self._expected.fog
            if max_fog == 0:
                options["fog"] = "none"
            else:
                options["fog"] = "light" if max_fog < 1 else "thick"
        if ground := self._view.world.ambience.ground:
            options["ground"] = ground.material
        return format_call("style", **options)

    def _placing_arguments(self, placing: ExpectedPlacement, count: ExpectedCount) -> dict[str, object]:
        relation = placing.relation
        number = placing.count
        if relation in _PLACE_ARGUMENTS:
            return {**self._space_arguments(count), **_PLACE_ARGUMENTS[relation], "count": _per_room(number, count)}
        if relation == "along":
            return {"along": placing.other, "count": number}
        anchors = self._view.objects(placing.other)
        anchor = anchors[0].category if anchors else placing.other
        anchor_count = 1 if placing.other == placing.name else self._number_of(placing.other)
        if not placing.each and anchor_count > 1:
            # place() adds `count` by every object of an anchor category, but by only one object for an anchor id.
            if anchors and number % anchor_count:
                anchor = anchors[0].id
            else:
                number //= anchor_count
        if number > 2 and relation in ("facing", "beside"):
            relation = "around"
        return {relation: anchor, "count": max(1, number)}

    def _number_of(self, name: str | None) -> int:
        return sum(_total(count) for count in self._counts if count.name == name) or 1

    def _space_arguments(self, count: ExpectedCount) -> dict[str, object]:
        """The `room=` or `within=` argument. `room=` puts the count in each room, `within=` spreads it over all."""
        if count.within is None or (count.within == "outside" and not self._view.floors):
            return {}
        rooms = self._view.rooms(count.within)
        asked = sum(each.least for each in room_counts(self._expected) if each.name == count.within)
        room_count = max(len(rooms), asked)
        is_for_each_room = room_count == 1 or 0 < room_count <= count.rooms
        return {"room" if is_for_each_room else "within": rooms[0].kind if rooms else count.within}

    def _size_arguments(self, name: str) -> dict[str, object]:
        design = load_catalogue().designs.get(name)
        depth, width, _ = design.size() if design else (0, 0, 0)
        longer, shorter = ("width", "depth") if width >= depth else ("depth", "width")
        keywords = {"length": longer, "breadth": shorter, "height": "height"}
        dimensions = [each for each in self._expected.dimensions if each.name == name and each.what in keywords]
        return {keywords[each.what]: each.value for each in dimensions}

    def _furnish_lines(self, name: str) -> list[str]:
        """If `furnish` placed objects of a category, a call that omits it and every category with a maximum count."""
        world = self._view.world
        source = world.origin.program.split("\n") if isinstance(world.origin, ProgramOrigin) else []
        lines = {item.line for item in self._view.objects(name)}
        if not any("furnish(" in text for number, text in enumerate(source, 1) if number in lines):
            return []
        counted = [name, *(count.name for count in self._counts if count.most is not None)]
        patterns = [pattern for each in counted for pattern in (each, *self._expected.kin.get(each, ()))]
        designs = load_catalogue().designs
        without = [
            category
            for category in dict.fromkeys([*counted, *world.object_counts])
            if category in designs and any(fnmatchcase(category, pattern) for pattern in patterns)
        ]
        return [format_call("furnish", without=without)]
