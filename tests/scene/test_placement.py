import numpy as np
import pytest
import shapely

from tests.scenes import all_of, attempt, by_id, footprint, only_error, sight, world

SEEDS = pytest.mark.parametrize("seed", range(4))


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
    assert finding.objects[0] == blamed, finding
    assert finding.line == 2, finding
    assert words in finding.message, finding


def test_references_take_synonyms_and_a_room_that_contradicts_the_anchor_is_refused():
    rooms = (
        "door(room('lounge', size=(5, 5)), room('study', size=(4, 5), corner=(5, 0)))\nplace('couch', at=(1, 2.5))\n"
    )
    assert "living_room_1.stool_1" in by_id(world(rooms + "place('stool', facing='couch', room='lounge')"))
    assert "is not in study_1" in only_error(rooms + "place('stool', facing='couch', room='study')", "code").message
    assert "on the floor" in only_error(rooms + "place('bin', beside=place('lamp', on='sofa'))", "code").message


@SEEDS
def test_the_middle_a_ring_of_seats_near_and_above(seed):
    built = world(
        """
        r = room("dining_room", size=(6, 5))
        table = place("round_table", room=r, middle=True, name="table")
        place("chair", around=table, count=5)
        place("picture", above=place("cabinet", room=r, name="cabinet"), name="picture")
        place("stool", near="cabinet", distance=(0.5, 0.8), name="stool")
        """,
        seed,
    )
    table, cabinet, picture, stool = (by_id(built)[name] for name in ("table", "cabinet", "picture", "stool"))
    assert table.position[:2] == pytest.approx((3, 2.5), abs=0.01)
    assert np.diff(sorted(chair.yaw for chair in all_of(built, "chair"))) == pytest.approx([72] * 4)
    assert picture.yaw == cabinet.yaw
    assert picture.fixed
    assert picture.position[2] > cabinet.asset.size[2]
    assert footprint(picture).intersects(footprint(cabinet))
    assert shapely.box(0, 0, 6, 5).exterior.distance(footprint(picture)) == pytest.approx(0.05, abs=0.005)
    assert 0.4 < footprint(stool).distance(footprint(cabinet)) < 1.3


def test_a_range_gives_its_least_and_as_many_more_as_fit():
    code = "place('wardrobe', room=room('bedroom', size=(4, 3)), count={})"
    assert world(code.format((1, 2))).object_counts["wardrobe"] == 2
    assert 2 < world(code.format((1, 30))).object_counts["wardrobe"] < 12
    assert "against a wall in bedroom_1" in only_error(code.format((20, 30)), "code").message


@SEEDS
def test_tall_things_keep_off_windows(seed):
    built = world(
        """
        r = room("bedroom", size=(5, 4))
        for x in (1.2, 3.8):
            window(r, at=(x, 0), width=2)
        place("wardrobe", room=r, count=(1, 9))
        place("picture", room=r, count=(0, 9))
        """,
        seed,
    )
    panes = shapely.MultiLineString([[(0.2, 0), (2.2, 0)], [(2.8, 0), (4.8, 0)]])
    assert min(footprint(item).distance(panes) for item in all_of(built, "wardrobe", "picture")) > 0.04


def test_a_room_of_no_given_area_grows_until_its_furniture_fits():
    # A restroom is 4 to 6 m², and this needs over 2.44 by 2.44 m between the middles of its walls.
    code = "box('slab', (2.3, 2.3, 0.01), against='corner', room=room('restroom'{}))"
    grown = [trial.world for seed in range(4) if (trial := attempt(code.format(""), seed)).world]
    assert max(shapely.Polygon(built.rooms[0].outline).area for built in grown) > 6.5
    assert not any(attempt(code.format(", area=5"), s).world for s in range(4))


def test_a_group_is_taken_out_of_the_world_and_placed_whole_each_time():
    built = world("""
        desk = place("desk")
        place("chair", around=desk)
        place("mug", on=place("books", on=desk, height=0.1, width=0.3, depth=0.25))
        group("workstation", desk)
        place("workstation", room=room("office", size=(7, 5)), count=3)
    """)
    assert built.object_counts == {"books": 3, "chair": 3, "desk": 3, "mug": 3, "wall": 4}
    for number in (1, 2, 3):
        desk, chair, mug = (by_id(built)[f"office_1.{name}_{number}"] for name in ("desk", "chair", "mug"))
        assert sight(chair).intersects(footprint(desk))
        assert footprint(desk).contains(footprint(mug))
        assert desk.line == 5
        assert chair.line == 2
        assert mug.position[2] > 0.8


def test_a_list_of_anchors_gets_one_each_and_a_list_of_assets_is_drawn_from():
    built = world("ground(12, 12)\nplace('lamp', on=place('table', count=3))\nplace(['crate', 'barrel'], count=12)")
    counts = built.object_counts
    assert [
        sum(footprint(t).contains(footprint(o)) for o in all_of(built, "lamp")) for t in all_of(built, "table")
    ] == [1] * 3
    assert counts["crate"] + counts["barrel"] == 12
    assert min(counts["crate"], counts["barrel"]) > 0


def test_scene_code_defines_an_asset_from_parts():
    built = by_id(
        world("""
            ground(6, 6)
            legs = part("cylinder", (0.1, 0.1, 0.5), at=(1.2, 0.3, 0), mirror="y")
            top = part("box", (0.6, 0.8, 0.1), at=(1, 0, 0.5), surface=True, material="wood")
            asset("trestle", [legs, part("box", (0.1, 0.8, 0.5), at=(0.75, 0, 0)), top], mass=12, against="wall")
            place("vase", on=place("trestle"))
            place("trestle", at=(3, 3), height=1.2, name="large")
        """)
    )
    small, large = built["trestle_1"].asset, built["large"].asset
    assert len(small.parts) == 4
    assert small.mass == 12
    assert built["vase_1"].position[2] == 0.6
    assert (*small.size, *large.size, large.mass) == pytest.approx((0.6, 0.8, 0.6, 1.2, 1.6, 1.2, 96))


@pytest.mark.parametrize("anchor", ["picture", "sofa"])
def test_a_hung_thing_beside_another_hangs_on_the_same_wall(anchor):
    built = by_id(
        world(f"r = room('den', size=(6, 5))\nplace('clock', beside=place({anchor!r}, room=r, name='a'), name='b')")
    )
    assert built["b"].position[2] == 1.8
    assert built["b"].yaw == built["a"].yaw
    assert shapely.box(0, 0, 6, 5).exterior.distance(footprint(built["b"])) == pytest.approx(0.05, abs=0.005)


@SEEDS
def test_things_with_no_place_go_where_they_belong(seed):
    built = world(
        """
        floor_plan(garden=4)
        room("kitchen"), room("lounge"), room("bedroom")
        place("bed"), place("fridge"), place("wardrobe"), place("tree", count=3)
        """,
        seed,
    )
    for category, home in {"bed": ["bedroom"], "fridge": ["kitchen"], "wardrobe": ["bedroom"], "tree": []}.items():
        for item in all_of(built, category):
            spot = shapely.Point(item.position[:2])
            assert [room.kind for room in built.rooms if shapely.Polygon(room.outline).contains(spot)] == home


def test_each_distance_has_its_own_ring_and_needed_seats_come_first():
    counts = world("""
        ground(24, 24)
        fire = place("campfire", middle=True)
        place("stump", around=fire, count=4, distance=1)
        place("tent", around=fire, count=4, distance=5)
        table = place("table", at=(3, 3))
        place("chair", around=table, count=(1, 9))
        place("stool", around=table)
    """).object_counts
    assert counts["stump"] == 4
    assert counts["tent"] == 4
    assert counts["stool"] == 1


def test_a_long_range_does_not_hide_what_cannot_be_placed():
    code = "ground(9, 9)\nt = place('table')\nplace('vase', on=t, count=(1, 2000))\nplace('sofa', on=t)"
    assert only_error(code, "code").line == 4


WARD = "r = room('ward', size=(6, 4.5), corner=(0, 0))\n"


@pytest.mark.parametrize(
    ("code", "names"),
    [
        (
            "window(at=(3, 0))\nb = place('hospital_bed', at=(1.4, 1.2), yaw=90)\n"
            "box('cupboard', (.5, .5, .6), at=(.6, .4))\nplace('drip_stand', beside=b)",
            ["cupboard_1", "window_1", "Move hospital_bed_1"],
        ),
        ("box('tank', (5, 3.5, 1), at=(3, 2.25))\nplace('sofa')", ["tank_1", "Give ward_1 a larger"]),
        ("door(r, at=(3, 0))\nbox('tank', (5.5, 4, 1))", ["door_1", "Give ward_1 a larger"]),
    ],
    ids=["beside", "anywhere", "door"],
)
def test_indoors_a_placement_that_fails_names_what_is_in_the_way(code, names):
    message = only_error(WARD + code, "code").message
    assert [name for name in names if name not in message.partition("In the way")[2]] == []
    assert "ground" not in message
