"""How well drawn floor plans are traced: python -m benchmarks.tracing

Plans of the built-in families are drawn in every style, traced, and compared with the geometry that they were drawn
from. Walls are compared at the plan's true size, and the scale that the doors suggest is judged on its own.

A plan loses a room if under half of a true room is traced, or if one traced room holds most of two true ones. Such a
plan has to be marked, by the comparison with the drawing. A false alarm is a mark on a plan with just the true rooms.
"""

import argparse
import logging
import random
from dataclasses import dataclass, replace

import numpy as np
import shapely

from benchmarks.plan_drawing import STYLES, Plan, draw_plan, draw_style, plan_of_family, slanted
from simgen.coder.config import CoderConfig
from simgen.coder.loop import RepairLoop
from simgen.coder.request import SceneRequest, read_picture
from simgen.core.errors import InputError, SimgenError
from simgen.tracing.layout import make_layout
from simgen.tracing.plan import TracedPlan
from simgen.tracing.request import PlanScale, estimate_scale
from simgen.tracing.tracer import trace_rooms
from simgen.world.navigation import Sampling

FAMILIES = ("flat", "house", "office")
SAME_ROOM = 0.8
"""A room is found at this intersection over union."""
SAME_DOOR = 0.4
"""A door is found within this many metres."""


@dataclass(frozen=True)
class Score:
    """The result for one plan. `rooms` and `doors` are each (found, true, traced).

    `walls` is the mean error of the walls in metres, and `scale` the relative error of the estimated scale.
    """

    rooms: tuple[int, int, int]
    doors: tuple[int, int, int]
    walls: float = np.nan
    scale: float = np.nan
    loses_a_room: bool = False
    is_marked: bool = False
    is_refused: bool = False

    @property
    def has_the_true_rooms(self) -> bool:
        return len(set(self.rooms)) == 1

    @property
    def is_exact(self) -> bool:
        return len(set(self.rooms)) == len(set(self.doors)) == 1


def compare(plan: Plan, rooms: list[shapely.Polygon], doors: list[tuple[float, float]], scale: float = np.nan) -> Score:
    true_rooms = list(plan.rooms.values())
    found = sum(any((a & b).area >= SAME_ROOM * (a | b).area for b in rooms) for a in true_rooms)
    near = sum(any(np.hypot(*np.subtract(door.centre, at)) < SAME_DOOR for at in doors) for door in plan.doors)
    points = shapely.points(shapely.get_coordinates(shapely.segmentize(shapely.boundary(true_rooms), 0.25)))
    error = shapely.distance(points, shapely.union_all(shapely.boundary(rooms))).mean()
    shares = np.array([shapely.area(shapely.intersection(room, rooms)) / room.area for room in true_rooms])
    holders = shares.argmax(axis=1)[shares.max(axis=1) > 0.5]
    loses = bool(shares.sum(axis=1).min() < 0.5) or len(set(holders)) < len(holders)
    return Score((found, len(true_rooms), len(rooms)), (near, len(plan.doors), len(doors)), float(error), scale, loses)


def score(plan: Plan, png: bytes) -> Score:
    try:
        traced = trace_rooms(png)
    except InputError:
        return Score((0, len(plan.rooms), 0), (0, len(plan.doors), 0), is_refused=True)
    west, south, east, north = shapely.total_bounds(traced.rooms)
    true_scale = plan.size[0] / (east - west), plan.size[1] / (north - south)
    layout = make_layout(traced, true_scale)
    guessed = estimate_scale(traced).metres[0] / np.mean(true_scale)
    found = compare(plan, layout.rooms, [door.at for door in layout.doors if door.is_drawn], abs(guessed - 1))
    traced_plan = TracedPlan(png, traced, PlanScale(true_scale, "the true size"), layout)
    comparison = traced_plan.compare(traced_plan.rooms_in_drawing)
    return replace(found, is_marked=bool(comparison.missing or comparison.merged or comparison.invented))


def builds(png: bytes) -> bool:
    """Whether the picture alone gives a world that passes every check."""
    try:
        RepairLoop(SceneRequest("", png), CoderConfig(sampling=Sampling(2))).write(0)
    except SimgenError:
        return False
    return True


def case(style: str, seed: int) -> tuple[Plan, bytes]:
    rng = random.Random(f"{style} {seed}")
    plan = plan_of_family(FAMILIES[seed % len(FAMILIES)], rng.randrange(10**6))
    if style.startswith("slanted"):
        plan = slanted(plan, rng)
    return plan, read_picture(draw_plan(plan, draw_style(style, rng), seed))


def row(name: str, scores: list[Score], valid: list[bool]) -> str:
    cells = [name, f"{sum(each.is_exact for each in scores)} of {len(scores)}"]
    for found, true, traced in (
        np.sum([getattr(each, what) for each in scores], axis=0) for what in ("rooms", "doors")
    ):
        cells += [f"{found / true:.0%}", f"{found / max(1, traced):.0%}"]
    walls, scale = np.nanmedian([(each.walls, each.scale) for each in scores], axis=0)
    cells += [f"{100 * walls:.1f} cm", f"{scale:.0%}", f"{sum(valid)} of {len(valid)}"]
    losing = [each for each in scores if each.loses_a_room]
    right = [each for each in scores if each.has_the_true_rooms]
    cells += [str(sum(each.is_refused for each in scores)), str(len(losing))]
    cells += [str(sum(not each.is_marked for each in losing))]
    cells += [f"{sum(each.is_marked for each in right)} of {len(right)}"]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plans", type=int, default=6, help="plans for each style")
    parser.add_argument("--built", type=int, default=3, help="how many of those are also furnished and checked")
    parser.add_argument("--seed", type=int, default=7000, help="the first seed; the tracer was tuned on lower ones")
    parser.add_argument("--styles", nargs="+", default=STYLES, choices=STYLES)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    print(
        "| Style | Exact | Rooms found | Rooms right | Doors found | Doors right | Wall error | Scale error | Valid |"
        " Refused | Lose a room | Of those, unmarked | False alarms |"
    )
    print("|---" * 13 + "|")
    scores = []
    valid = []
    for style in options.styles:
        cases = [case(style, options.seed + number) for number in range(options.plans)]
        own = [score(*each) for each in cases]
        built = [builds(png) for _, png in cases[: options.built]]
        print(row(style, own, built), flush=True)
        scores += own
        valid += built
    print(row("all", scores, valid))


if __name__ == "__main__":
    main()
