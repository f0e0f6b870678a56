import math

import numpy as np
import pytest
import shapely

from simgen.world.shapes import rectangle
from tests.scenes import by_id, only_error, world

SEEDS = pytest.mark.parametrize("seed", range(4))


def footprint(item):
    return shapely.Polygon(rectangle(item))


def sight(item):
    """The line straight ahead of an object."""
    x, y, _ = item.position
    return shapely.LineString(
        [(x, y), (x + 9 * math.cos(math.radians(item.yaw)), y + 9 * math.sin(math.radians(item.yaw)))]
    )


@SEEDS
def test_each_relation_means_what_it_says(seed):
    built = world(
        """
        r = room("living_room", area=36)
        sofa = place("sofa", room=r, name="sofa")
        place("coffee_table", facing=sofa, name="low")
        place("tv", facing=sofa, against="wall", name="tv")
        stand = place("nightstand", beside=sofa, name="stand")
        place("lamp", on=stand, name="lamp")
        place("plant", room=r, name="plant")
        """,
        seed,
    )
    sofa, low, tv, stand, lamp, plant = (by_id(built)[name] for name in ("sofa", "low", "tv", "stand", "lamp", "plant"))
    walls = shapely.Polygon(built.rooms[0].outline).exterior
    for item in (sofa, tv):
        assert walls.distance(footprint(item)) == pytest.approx(0.07, abs=1e-3)
    for item in (low, tv):
        assert (item.yaw - sofa.yaw) % 360 == 180
        assert sight(item).intersects(footprint(sofa))
    assert stand.yaw == sofa.yaw
    assert footprint(stand).distance(footprint(sofa)) < 0.3
    assert footprint(stand).contains(footprint(lamp))
    assert lamp.position[2] == pytest.approx(stand.asset.size[2])
    assert shapely.MultiPoint(walls.coords).distance(footprint(plant)) < 0.11


@SEEDS
@pytest.mark.parametrize("chairs", [1, 4, 6])
def test_chairs_face_their_table_and_are_tucked_under_it(seed, chairs):
    built = world(
        f"ground(7, 7)\ntable = place('dining_table')\nfor _ in range({chairs}): place('chair', around=table)", seed
    )
    table, *seats = built.objects
    assert len(seats) == chairs
    assert all(
        sight(seat).intersects(footprint(table)) and footprint(seat).intersects(footprint(table)) for seat in seats
    )


@SEEDS
def test_a_crowd_leaves_doorways_and_given_episodes_open(seed):
    built = world(
        """
        a, b = room("a", size=(5, 4)), room("b", size=(5, 4), corner=(5, 0))
        door(a, b)
        episode((0.5, 0.5), (9.5, 3.5))
        place("barrel", count=22)
        """,
        seed,
    )
    doorway = shapely.Point(built.doors[0].centre)
    assert built.object_counts["barrel"] == 22
    assert min(footprint(item).distance(doorway) for item in built.objects if item.category == "barrel") > 0.44


@SEEDS
def test_an_edit_moves_nothing_else(seed):
    code = """
        a, b = room("bedroom", area=22), room("study", area=22)
        place("bed", room=a)
        # here
        place("desk", room=b)
        place("bin", room=b)
        # there
    """
    before = by_id(world(code, seed))
    after = by_id(world(code.replace("# here", "place('bin', room=a)").replace("# there", "place('stool')"), seed))
    assert set(after) - set(before) == {"bedroom_1.bin_1", "stool_1"}
    assert all(after[name] == item for name, item in before.items())


def test_a_relation_can_refer_to_a_category_or_to_something_placed_by_hand():
    built = by_id(world("ground(6, 6)\nplace('table', at=(3, 3), yaw=30)\nbox('book', (0.2, 0.1, 0.03), on='table')"))
    assert built["book_1"].position[2] == 0.75
    assert np.hypot(*np.subtract(built["book_1"].position[:2], (3, 3))) < 0.72


@pytest.mark.parametrize(
    ("code", "blamed", "words"),
    [
        ("r = room('bathroom', area=4)\nplace('bed', room=r)", "bathroom_1.bed_1", "larger area"),
        ("ground(5, 5)\nplace('sofa', on=place('stool'))", "sofa_1", "something larger"),
        ("ground(9, 9)\nplace('chair', around=place('table', width=1.1), count=9)", "chair_1", "Only 4 of chair fit"),
    ],
)
def test_what_cannot_be_placed_is_reported_and_never_dropped(code, blamed, words):
    finding = only_error(code, "code")
    assert (finding.objects[0], finding.line, words in finding.message) == (blamed, 2, True), finding


def test_references_take_synonyms_and_a_room_that_contradicts_the_anchor_is_refused():
    rooms = (
        "door(room('lounge', size=(5, 5)), room('study', size=(4, 5), corner=(5, 0)))\nplace('couch', at=(1, 2.5))\n"
    )
    assert "living_room_1.stool_1" in by_id(world(rooms + "place('stool', facing='couch', room='lounge')"))
    assert "is not in study_1" in only_error(rooms + "place('stool', facing='couch', room='study')", "code").message
    assert "on the floor" in only_error(rooms + "place('bin', beside=place('lamp', on='sofa'))", "code").message
