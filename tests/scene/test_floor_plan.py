import pytest
import shapely

from tests.scenes import attempt, failed, only_error, world

HOMES = [
    ["living_room", "bathroom"],
    ["living_room", "kitchen", "bedroom", "bathroom"],
    ["living_room", "kitchen", "bedroom", "bedroom", "bathroom"],
    ["hall", "kitchen", *["office"] * 8],
]


@pytest.mark.parametrize("kinds", HOMES, ids=lambda kinds: str(len(kinds)))
def test_rooms_tile_the_ground_are_all_reachable_and_vary_with_the_seed(kinds):
    worlds = [world(f"for kind in {kinds}:\n    room(kind)", seed) for seed in range(8)]
    for built in worlds:
        floors = [shapely.Polygon(room.outline) for room in built.rooms]
        assert [room.kind for room in built.rooms] == kinds
        assert sum(floor.area for floor in floors) == pytest.approx(shapely.box(*built.bounds).area)
        assert shapely.union_all(floors).equals(shapely.box(*built.bounds))
        assert len(built.doors) == len(kinds) - 1
        for room in built.rooms:
            if room.kind in ("bathroom", "bedroom", "office"):
                assert sum(room.id in door.rooms for door in built.doors) == 1
    assert len({built.hash for built in worlds}) == 8


def test_a_door_that_was_asked_for_is_there_and_a_given_ground_is_filled():
    code = """
        ground(11, 8)
        bedroom, bathroom = room("bedroom"), room("bathroom")
        room("lounge"), room("kitchen")
        door(bedroom, bathroom, width=0.7)
    """
    for seed in range(4):
        built = world(code, seed)
        assert built.bounds == (0, 0, 11, 8)
        assert (built.doors[0].rooms, built.doors[0].width) == (("bedroom_1", "bathroom_1"), 0.7)


TWO_ROOMS = 'a = room("kitchen", size=(4, 3))\nb = room("bedroom", size=(5, 3), corner=(4, 0))\n'


def test_rooms_placed_by_hand_share_one_wall_and_have_only_the_doors_given():
    built = world(TWO_ROOMS + "door(a, b, at=(4, 1))\nepisode((1, 1), (8, 1))")
    assert (built.bounds, built.object_counts, built.episodes[0].length) == ((0, 0, 9, 3), {"wall": 5}, 7)
    assert failed(attempt(TWO_ROOMS)) == {"navigation"}


def test_doors_lead_outside_and_through_free_walls():
    built = world("""
        ground(12, 8)
        door(room("storeroom", size=(3, 3)))
        wall((8, 0), (8, 8))
        door(at=(8, 6))
        episode((1, 1), (11, 6))
    """)
    assert 11 < built.episodes[0].length < 14


@pytest.mark.parametrize(
    ("code", "line", "words"),
    [
        ('room("a", size=(4, 4))\nroom("b", size=(4, 4), corner=(3, 0))', 2, "overlap"),
        ('room("a")\nroom("b", size=(4, 4))', 2, "Some rooms have a size"),
        ('door(room("a", size=(4, 4)),\n room("b", size=(4, 4), corner=(5, 0)))', 1, "share no wall"),
        (TWO_ROOMS + "door(a, b, at=(2, 2))", 3, "is not on the wall"),
        ('ground(3, 3)\nfor _ in range(5):\n    room("bedroom")', 3, "Enlarge the ground"),
        (
            'r = [room("a") for _ in range(5)]\nfor i in range(5):\n  for j in range(i): door(r[i], r[j])',
            3,
            "fewer doors",
        ),
    ],
)
def test_an_impossible_plan_is_explained(code, line, words):
    finding = only_error(code, "code")
    assert (finding.line, words in finding.message) == (line, True), finding
