"""How large the plan is: as the request says, or else as its doors or its rooms suggest."""

import math
import re
from dataclasses import dataclass

import shapely

from simgen.core.errors import InputError
from simgen.rule_coder.parser.tokenize import Measurement
from simgen.scene.arguments import MAX_EXTENT
from simgen.tracing.rooms import DOOR, USUAL_ROOM, TracedRooms
from simgen.world.assets import Vec2

_LEAST_MEAN_ROOM = 7.0
_SMALLEST_SIDE = 2.0
_STRETCH = 1.15


@dataclass(frozen=True)
class PlanScale:
    """The metres to a pixel along x and y, and what they were taken from. `stretch` is set if they differ much."""

    metres: Vec2
    source: str

    @property
    def stretch(self) -> float | None:
        ratio = max(self.metres) / min(self.metres)
        return ratio if ratio > _STRETCH else None


def find_scale(outline: TracedRooms, measure: Measurement | None, request: str) -> PlanScale:
    west, south, east, north = shapely.total_bounds(outline.rooms).tolist()
    width, depth, area = east - west, north - south, sum(room.area for room in outline.rooms)
    if measure is None:
        usual = math.sqrt(USUAL_ROOM * len(outline.rooms) / area)
        # Doors in a sketch are often drawn far too wide.
        if outline.door and DOOR / outline.door >= usual * math.sqrt(_LEAST_MEAN_ROOM / USUAL_ROOM):
            return PlanScale((DOOR / outline.door,) * 2, f"its doorways, taken to be {DOOR:g} m wide")
        return PlanScale((usual, usual), f"its rooms, taken to average {USUAL_ROOM:g} m²")
    if measure.area:
        metres = (math.sqrt(measure.area / area),) * 2
    elif len(measure.sides) > 1:
        across, up = sorted(measure.sides[:2], reverse=width >= depth)
        metres = across / width, up / depth
    elif measure.is_height or re.search(r"\b(deep|depth|bottom)\b", request, re.IGNORECASE):
        metres = (measure.sides[0] / depth,) * 2
    else:
        is_width = re.search(r"\b(wide|width|across|left)\b", request, re.IGNORECASE)
        metres = (measure.sides[0] / (width if is_width else max(width, depth)),) * 2
    sides = metres[0] * width, metres[1] * depth
    if not all(_SMALLEST_SIDE <= side <= MAX_EXTENT for side in sides):
        raise InputError(
            f"At that size the plan would be {sides[0]:.3g} by {sides[1]:.3g} m, and a world's sides must be "
            f"{_SMALLEST_SIDE:g} to {MAX_EXTENT:g} m long. Ask for another size."
        )
    return PlanScale((float(metres[0]), float(metres[1])), "the request")
