import numpy as np
import pytest
import scipy.spatial
import shapely

from tests.scenes import all_of, footprint, land, only_error, sight, world

ROOM = "r = room('hall', size=(12, 9))\n"


def test_rows_fill_a_room_and_leave_their_aisles():
    built = world(ROOM + "box('rack', (1, 2, 2), room=r, rows=True, aisle=1.5, margin=1, yaw=0)")
    # Inside the walls and the margin there are 9.9 by 6.9 m: four rows with three aisles, and three racks to a row.
    racks = all_of(built, "rack")
    xs = sorted({rack.position[0] for rack in racks})
    assert len(racks) == 12
    assert len(xs) == 4
    assert {rack.yaw for rack in racks} == {0}
    assert min(np.diff(xs)) >= 1 + 1.5
    assert shapely.box(1, 1, 11, 8).contains(shapely.union_all([footprint(rack) for rack in racks]))


def test_double_rows_stand_back_to_back_and_runs_are_parted_by_an_aisle():
    built = world(ROOM + "box('rack', (1, 1, 2), room=r, rows='double', aisle=1.5, run=2, margin=1, yaw=0)")
    racks = all_of(built, "rack")
    islands = shapely.get_parts(shapely.union_all([footprint(rack).buffer(0.05) for rack in racks]))
    assert len(racks) == 4 * len(islands) > 8
    for rack in racks:
        assert sum(footprint(other).intersects(sight(rack, 1.9)) for other in racks) == 1


def test_what_is_related_to_a_pattern_comes_with_every_copy():
    built = world(ROOM + "desks = place('desk', room=r, rows=True, aisle=2, count=7)\nplace('chair', around=desks)")
    assert [desk.id for desk in all_of(built, "desk")] == [f"hall_1.desk_1.{n}" for n in range(1, 8)]
    for desk, chair in zip(all_of(built, "desk"), all_of(built, "chair"), strict=True):
        assert footprint(desk).intersects(footprint(chair))


def test_a_count_that_the_rows_cannot_hold_is_reported():
    finding = only_error(
        ROOM + "box('rack', (1, 2, 2), room=r, rows=True, aisle=1.5, margin=1, yaw=0, count=13)", "code"
    )
    assert finding.line == 2, finding
    assert "Only 12 of at least 13" in finding.message, finding


def test_things_along_a_road_face_it_from_the_pavement_and_cars_keep_to_the_right():
    built = world("""
        ground(60, 20)
        main = road([(0, 10), (60, 10)], width=8, pavement=3)
        place("bench", along=main, spacing=10)
        place("car", count=4)
        place("crate", count=20)
    """)
    road, pavement = land(built, "road"), land(built, "pavement").difference(land(built, "road"))
    benches = all_of(built, "bench")
    assert len(benches) == 12
    assert all(pavement.contains(footprint(bench)) and sight(bench, 1).intersects(road) for bench in benches)
    assert np.diff(sorted(bench.position[0] for bench in benches if bench.yaw == 90)) == pytest.approx([10] * 5)
    for car in all_of(built, "car"):
        assert road.contains(footprint(car))
        assert car.yaw == (0 if car.position[1] < 10 else 180)
    assert not any(footprint(crate).intersects(road | pavement) for crate in all_of(built, "crate"))


def test_density_counts_by_the_area_and_clumps_bring_things_together():
    def spacing(built):
        points = [item.position[:2] for item in built.objects]
        return scipy.spatial.KDTree(points).query(points, k=2)[0][:, 1].mean()

    code = "ground(50, 40)\nplace('bollard', within=region('lawn', size=(40, 25), corner=(5, 5)), density=6{})"
    even, clumped = world(code.format("")), world(code.format(", clumps=2"))
    for built in (even, clumped):
        assert built.object_counts == {"bollard": 60}
        assert all(shapely.box(5, 5, 45, 30).contains(footprint(item)) for item in built.objects)
    assert spacing(clumped) < 0.85 * spacing(even)
