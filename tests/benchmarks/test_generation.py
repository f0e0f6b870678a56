"""The generation benchmark counts what it says it counts."""

import itertools
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks import generation, scaling
from benchmarks.floor_plans import graph_key, plan_key, symmetric_key
from benchmarks.stages import STAGES, Stopwatch
from simgen.world.world import Door, Room

pytestmark = pytest.mark.slow


def row_of_rooms(base, kinds, place=lambda x, y: (x, y), door_at=1.0):
    """Rooms 3, 4 and 5 m long in a row, each with a door to the next."""
    rooms = [
        Room(f"room_{index}", kind, tuple(place(*corner) for corner in ((a, 0), (b, 0), (b, 4), (a, 4))))
        for index, (kind, (a, b)) in enumerate(zip(kinds, itertools.pairwise((0, 3, 7, 12)), strict=True))
    ]
    doors = [
        Door(f"door_{n}", place(x, door_at), 90, 0.9, (f"room_{n}", f"room_{n + 1}")) for n, x in enumerate((3, 7))
    ]
    return replace(base, rooms=tuple(rooms), doors=tuple(doors))


def test_floor_plans_are_told_apart_by_shape_and_not_by_position_or_jitter(divided):
    plan = row_of_rooms(divided, "abc")
    assert plan_key(plan) == plan_key(row_of_rooms(divided, "cab", lambda x, y: (x * 1.001 + 7.33, y - 2)))
    for place in (lambda x, y: (-x, y), lambda x, y: (y, x), lambda x, y: (-y, x), lambda x, y: (-x, -y)):
        turned = row_of_rooms(divided, "abc", place)
        assert plan_key(turned) != plan_key(plan)
        assert symmetric_key(turned) == symmetric_key(plan)
    moved = row_of_rooms(divided, "abc", door_at=2.0)
    assert symmetric_key(moved) != symmetric_key(plan)
    assert symmetric_key(moved, doors=False) == symmetric_key(plan, doors=False)


def test_graphs_differ_only_in_what_connects_to_what(divided):
    forwards, backwards, other = (graph_key(row_of_rooms(divided, kinds)) for kinds in ("abc", "cba", "bac"))
    assert forwards == backwards != other


def test_a_stage_is_not_charged_for_those_inside_it():
    watch = Stopwatch(iter([0, 1, 4, 9]).__next__)
    watch.timed("outer", watch.timed("inner", lambda: None))()
    assert watch.seconds == {"inner": 3, "outer": 6}


def test_every_stage_is_timed_and_failing_seeds_are_listed(capsys):
    Path("assets/families").mkdir(parents=True)
    Path("assets/families/shaky.py").write_text(
        'district = param("district", "sound", choices=["sound", "floating"])\n'
        'ground(6, 6)\nbox("crate", (1, 1, 1), (3, 3, 0 if district == "sound" else 1))'
    )
    assert not generation.main(["--families", "shaky", "--seeds", "2"])
    shown = capsys.readouterr().out
    assert "shaky, sound: 2 of 2 passed\nshaky, floating: 0 of 2 passed\n  seed 0: error (support, line 3)" in shown
    _, family, parameters = next(generation.variants(["shaky"]))
    seconds = generation.study(family, parameters, [0], itertools.count().__next__).watch.seconds
    assert all(seconds[stage] > 0 for stage in STAGES)


def test_a_slow_start_does_not_hide_growth_in_the_time_for_each_flat():
    """Both runs start in 10 s. Whole runs would give (10 + 998 * 0.26) / 1000 over (10 + 98 * 0.2) / 100, or 0.91."""
    assert scaling.growth((2, 100, 1000), (10, 10 + 98 * 0.2, 10 + 998 * 0.26)) == pytest.approx(1.3)
