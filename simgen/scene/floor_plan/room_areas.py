"""How near the rooms of a floor plan come to the areas that the program gave them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import shapely

from simgen.scene.floor_plan.slicing import Plan
from simgen.scene.spec import Outline, RoomSpec, SceneSpec
from simgen.world.findings import Finding

TOLERANCE = 0.15
"""The share by which a room may differ from its `area=` without a finding."""
GROSS_MISS = 1.0
"""The share beyond which the solver looks for another plan, even one with a worse way through."""

_MOST_NAMED = 4


def worst_miss(rooms: Iterable[RoomSpec], plan: Plan) -> float:
    """The largest share by which a room differs from the area that it was given."""
    misses = [0.0]
    for room in rooms:
        if not room.may_grow:
            built = sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in plan[room.id])
            misses.append(abs(built / room.area - 1))
    return max(misses)


def missed_areas(draft: SceneSpec, outlines: dict[str, Outline]) -> Iterator[Finding]:
    """A warning for each line of the program whose rooms are not of the area that it gave."""
    by_line: dict[int | None, dict[str, str]] = defaultdict(dict)
    for room in draft.rooms.values():
        if room.may_grow or room.outline is not None:
            continue
        built = shapely.Polygon(outlines[room.id]).area
        if abs(built / room.area - 1) > TOLERANCE + 1e-9:
            by_line[room.line][room.id] = f"{room.id} has {built:.1f} m², not the {room.area:.1f} m² of its area="
    if draft.ground is None:
        remedy = "Rooms are stretched to fit together. Try another seed, or give every room size= and corner=."
    else:
        remedy = "Rooms fill the ground. Leave out ground(), or give it the sum of their areas."
    for line, misses in by_line.items():
        told = "; ".join(list(misses.values())[:_MOST_NAMED])
        if len(misses) > _MOST_NAMED:
            told += f"; and so on for {len(misses) - _MOST_NAMED} more"
        yield Finding("code", f"{told}. {remedy}", tuple(misses), line, "warning")
