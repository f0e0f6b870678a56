"""The calls that change what is built."""

import math

import pytest

import simgen
from tests.edited import FEW, HOME, YARD, base
from tests.scenes import world as build


def after(program, lines):
    """The objects by id, as they were and as they are, and the ids of those that differ."""
    world = simgen.Family(f"{program}keep()\n{lines}", skills=()).build(1, sampling=FEW)
    old, new = ({o.id: o for o in each.objects} for each in (base(program), world))
    state = [{name: (o.position, o.yaw, o.asset.id) for name, o in each.items()} for each in (old, new)]
    return old, new, {name for name in old | new if state[0].get(name) != state[1].get(name)}


def test_keep_changes_nothing():
    assert after(HOME, "")[2] == set()


def test_a_table_takes_its_chairs_and_its_vase_along():
    old, new, differing = after(HOME, 'move("dining_table", by=(0.1, 0))')
    assert sorted(old[name].category for name in differing) == [*["chair"] * 4, "dining_table", "vase"]
    for name in differing:
        assert new[name].position == pytest.approx((old[name].position[0] + 0.1, *old[name].position[1:]), abs=1e-3)


def test_a_longer_table_seats_more():
    _, new, _ = after(HOME, 'resize("dining_table", length=2.4)\nplace("chair", around="dining_table", count=2)')
    table = new["living_room_1.dining_table_1"]
    assert sum(o.category == "chair" and math.dist(o.position, table.position) < 1.6 for o in new.values()) == 6


def test_a_table_leaves_the_wall_if_more_seats_need_that():
    program = """room("dining_room", corner=(0, 0), size=(6, 6))
table = place("dining_table", at=(5.05, 3), yaw=90, width=1.4, depth=0.85)
place("chair", around=table, count=4)
"""
    _, new, _ = after(program, 'place("chair", around=table, count=2)')
    table = next(o for o in new.values() if o.category == "dining_table")
    assert 4 < table.position[0] < 5
    assert sum(o.category == "chair" and math.dist(o.position, table.position) < 1.3 for o in new.values()) == 6


def test_what_stands_on_a_desk_rises_with_it():
    _, new, differing = after(HOME, 'resize("desk", height=0.95)')
    assert differing == {"study_1.desk_1", "study_1.laptop_1"}
    assert new["study_1.laptop_1"].position[2] == pytest.approx(0.95, abs=1e-3)


def test_a_replacement_stands_where_the_old_one_did():
    _, new, differing = after(YARD, 'replace("fountain", "statue")')
    assert differing == {"fountain_1", "statue_1"}
    assert new["statue_1"].position == (12, 9, 0)


def test_find_chooses_by_room_and_count():
    old, _, differing = after(HOME, 'remove(find("chair", room="living_room", count=3))')
    assert [(name.split(".")[0], old[name].category) for name in differing] == [("living_room_1", "chair")] * 3


def test_an_object_goes_to_a_window():
    _, new, differing = after(HOME, 'move("bin", near="window")')
    assert differing == {"living_room_1.bin_1"}
    assert min(math.dist(new["living_room_1.bin_1"].position[:2], w.centre) for w in base(HOME).windows) < 1.5


def test_a_room_is_built_on_and_the_others_stay():
    world = simgen.Family(f'{HOME}keep()\nroom("bathroom")', skills=()).build(1, sampling=FEW)
    assert world.room_counts == {"bathroom": 1, "living_room": 1, "study": 1}
    assert [room.outline for room in world.rooms[:2]] == [room.outline for room in base(HOME).rooms]


def test_a_plant_gives_up_the_corners_before_another_is_moved():
    program = 'place("plant", room=room("living_room", area=30), count=3)\n'
    assert len(after(program, 'place("plant", room="living_room", count=3)')[2]) == 3


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('remove("piano")', "There is no piano"),
        ("remove()", "Say what to remove"),
        ('remove("bench", count=3)', "only 2"),
        ('move("shed")', "Say where to"),
        ('move("bench", at=(1, 1))', "Give an id"),
        ('move("shed", near="shed")', "what moves with it"),
        ('resize("shed", 2, height=1)', "Give scale="),
        ('resize("shed", 0)', "scale"),
    ],
)
def test_a_mistake_is_laid_to_its_line(lines, message):
    (finding,) = simgen.Family(YARD + lines, skills=()).attempt(1, sampling=FEW).report.errors
    assert finding.line == YARD.count("\n") + 1
    assert message in finding.message


def test_an_object_goes_to_a_window_that_is_centred_on_a_corner():
    program = 'window(room("study", size=(6, 5)), at=(6, 0))\nplace("bin", at=(1, 4))\n'
    _, new, _ = after(program, 'move("bin", near="window")')
    assert math.dist(new["bin_1"].position[:2], (6, 0)) < 1.5


@pytest.mark.parametrize(
    ("arguments", "gone"),
    [
        ('["wall", "crate"]', {"wall_1", "wall_2", "crate_1"}),
        ('["wall_1", "wall_2"], count=1', {"wall_1"}),
        ('["wall_1", "crate"], room="study"', {"crate_1"}),
    ],
)
def test_walls_are_removed_from_a_list_and_only_what_went_is_returned(arguments, gone):
    program = 'room("study", size=(9, 6))\nwall((3, 0), (3, 2))\nwall((6, 0), (6, 2))\nplace("crate", at=(1, 5))\n'
    assert after(program, f"assert sorted(remove({arguments})) == {sorted(gone)}")[2] == gone


def test_a_group_of_kept_objects_is_copied_whole():
    program = 'ground(10, 8)\ndesk = place("desk")\nplace("chair", around=desk)\n'
    old, new, _ = after(program, 'place(group("station", desk), count=2)')
    apart = math.dist(old["desk_1"].position, old["chair_1"].position)
    for n in (1, 2):
        assert math.dist(new[f"desk_{n}"].position, new[f"chair_{n}"].position) == pytest.approx(apart, abs=1e-3)


def test_replace_skips_a_seat_that_no_longer_fits_at_its_replaced_table():
    code = """
        ground(12, 12)
        first = box("stand", (3, 3, 0.4), at=(6, 6))
        box("stand", (0.5, 0.5, 0.4), around=first, count=8)
        replace("stand", "crate")
    """
    counts = build(code).object_counts
    assert set(counts) == {"crate"}
    assert 1 < counts["crate"] < 9
