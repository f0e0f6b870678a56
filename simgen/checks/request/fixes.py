"""Lines of scene code that would meet a part of a request, for findings to suggest."""

import json
import math
from dataclasses import replace
from fnmatch import fnmatchcase

from simgen.checks.request.geometry import WorldGeometry
from simgen.scene.assets.catalogue import load_catalogue
from simgen.scene.assets.tables import TIMES
from simgen.world.origin import Expectation, ExpectedCount, ExpectedPlacement, ProgramOrigin

_STANDING: dict[str, dict[str, object]] = {
    "wall": {"against": "wall"},
    "corner": {"against": "corner"},
    "middle": {"middle": True},
    "rows": {"rows": True},
}


def line_of(call: str, *arguments: object, **options: object) -> str:
    def shown(value: object) -> str:
        return (
            str(value) if isinstance(value, bool) else f"{value:g}" if isinstance(value, float) else json.dumps(value)
        )

    words = [f"{word}={shown(value)}" for word, value in options.items() if (word, value) != ("count", 1)]
    return f"{call}({', '.join([*map(shown, arguments), *words])})"


class Fixes:
    """They are made from what is expected, name by name, and nothing shows that they fit together."""

    def __init__(self, survey: WorldGeometry, expected: Expectation) -> None:
        self._survey, self._expected = survey, expected
        self._counts = [*(ExpectedCount(name, n, n) for name, n in expected.objects.items()), *expected.counts]

    def objects(self, name: str) -> str | None:
        """What would place all of a category as asked, in place of the lines that place it now."""
        if load_catalogue().find(name) is None:
            return None
        counts = [count for count in self._counts if count.name == name]
        left = {count: count.least * max(1, count.rooms) for count in counts}
        sizes, related, lines = self._sizes(name), [], []
        for placing in (placing for placing in self._expected.placings if placing.name == name):
            if placing.other == name:
                placing = replace(placing, count=max(1, placing.count - 1), each=False)
            total = placing.count * (self._number_of(placing.other) if placing.each else 1)
            count = min(counts, key=lambda count: abs(left[count] - total), default=ExpectedCount(name, 0))
            left[count] = left.get(count, 0) - total
            related.append(line_of("place", name, **self._placed(placing, count), **sizes))
            lines += ["paths()"] * (placing.other == "path" and not self._survey.regions("path"))
        for count in (count for count in counts if left[count] > 0):
            number = math.ceil(left[count] / max(1, count.rooms))
            lines.append(line_of("place", name, **self._space(count), **{"count": number}, **sizes))
            if count.within == "outside" and self._survey.floors:
                lines.append(self.floor_plan())
        return "\n".join([*lines, *related, *self._furnishing(name)]) or None

    def _placed(self, placing: ExpectedPlacement, count: ExpectedCount) -> dict[str, object]:
        relation, other, number = placing.relation, placing.other, placing.count
        if relation in _STANDING:
            return {**self._space(count), **_STANDING[relation], "count": math.ceil(number / max(1, count.rooms))}
        if relation == "along":
            return {"along": other, "count": number}
        anchors, several = self._survey.objects(other), 1 if other == placing.name else self._number_of(other)
        anchor = anchors[0].category if anchors else other
        if not placing.each and several > 1:
            anchor, number = (anchors[0].id, number) if anchors and number % several else (anchor, number // several)
        is_a_party = number > 2 and relation in ("facing", "beside")
        return {"around" if is_a_party else relation: anchor, "count": max(1, number)}

    def _number_of(self, name: str | None) -> int:
        return sum(count.least * max(1, count.rooms) for count in self._counts if count.name == name) or 1

    def _space(self, count: ExpectedCount) -> dict[str, object]:
        if count.within is None or (count.within == "outside" and not self._survey.floors):
            return {}
        rooms = self._survey.rooms(count.within)
        asked = self._expected.rooms.get(count.within, 0)
        asked += sum(each.least for each in self._expected.room_counts if each.name == count.within)
        several = max(len(rooms), asked)
        is_each = several == 1 or 0 < several <= count.rooms
        return {"room" if is_each else "within": rooms[0].kind if rooms else count.within}

    def _sizes(self, name: str) -> dict[str, object]:
        design = load_catalogue().designs.get(name)
        depth, width, _ = design.size() if design else (0, 0, 0)
        long, short = ("width", "depth") if width >= depth else ("depth", "width")
        words = {"length": long, "breadth": short, "height": "height"}
        return {words[d.what]: d.value for d in self._expected.dimensions if d.name == name and d.what in words}

    def _furnishing(self, name: str) -> list[str]:
        """If `furnish` brought some of a category, the call that would leave out all that the request has counted."""
        origin = self._survey.world.origin
        source = origin.program.split("\n") if isinstance(origin, ProgramOrigin) else []
        lines = {item.line for item in self._survey.objects(name)}
        if not any("furnish(" in text for number, text in enumerate(source, 1) if number in lines):
            return []
        counted = dict.fromkeys([name, *(count.name for count in self._counts if count.most is not None)])
        patterns = [pattern for each in counted for pattern in (each, *self._expected.kin.get(each, ()))]
        there = [*counted, *self._survey.world.object_counts]
        known = (each for each in dict.fromkeys(there) if each in load_catalogue().designs)
        return [line_of("furnish", without=[each for each in known if any(fnmatchcase(each, p) for p in patterns)])]

    def rooms(self, kind: str, number: int) -> str:
        areas = [each.value for each in self._expected.dimensions if (each.name, each.what) == (kind, "area")]
        return line_of("room", kind, count=number, **({"area": areas[0]} if areas else {}))

    def floor_plan(self) -> str:
        shape, has_garden = self._expected.shape, any(count.within == "outside" for count in self._counts)
        return line_of("floor_plan", *[shape] * bool(shape), **({"garden": 7} if has_garden else {}))

    def door(self, *kinds: str) -> str:
        rooms = [next(iter(self._survey.rooms(kind)), None) for kind in kinds]
        return line_of("door", *(room.id if room else f"{kind}_1" for room, kind in zip(rooms, kinds, strict=True)))

    def style(self) -> str:
        options: dict[str, object] = {}
        if hours := self._expected.hours:
            middle = (hours[0] + (hours[1] - hours[0]) % 24 / 2) % 24
            name = min(TIMES, key=lambda name: abs((TIMES[name] - middle + 12) % 24 - 12))
            options["time"] = name if (TIMES[name] - hours[0]) % 24 <= (hours[1] - hours[0]) % 24 else middle
        if fog := self._expected.fog:
            options["fog"] = "none" if not fog[1] else "light" if fog[1] < 1 else "thick"
        if ground := self._survey.world.ambience.ground:
            options["ground"] = ground.material
        return line_of("style", **options)
