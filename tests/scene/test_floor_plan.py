import pytest
import shapely

from simgen.world.outlines import silhouette
from tests.scenes import attempt, by_id, failed, land, only_error, world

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
        assert built.doors[0].rooms == ("bedroom_1", "bathroom_1")
        assert built.doors[0].width == 0.7


TWO_ROOMS = 'a = room("kitchen", size=(4, 3))\nb = room("bedroom", size=(5, 3), corner=(4, 0))\n'


def test_rooms_placed_by_hand_share_one_wall_and_have_only_the_doors_given():
    built = world(TWO_ROOMS + "door(a, b, at=(4, 1))\nepisode((1, 1), (8, 1))")
    assert built.bounds == (0, 0, 9, 3)
    assert built.object_counts == {"wall": 5}
    assert built.episodes[0].length == 7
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
    assert finding.line == line, finding
    assert words in finding.message, finding


def outlines(built):
    return {room.id: shapely.Polygon(room.outline) for room in built.rooms}


@pytest.mark.parametrize(("shape", "corners"), [("rectangle", 4), ("L", 6), ("U", 8)])
@pytest.mark.parametrize("offices", [6, 20])
def test_a_plan_has_its_shape_a_way_in_and_windows_to_the_open_air(shape, corners, offices):
    for seed in range(3):
        built = world(f"floor_plan({shape!r})\nroom('hall')\nfor _ in range({offices}): room('office')", seed)
        floors = outlines(built)
        whole = shapely.union_all(list(floors.values())).simplify(1e-6).normalize().simplify(1e-6)
        assert whole.area == pytest.approx(sum(floor.area for floor in floors.values()))
        assert len(whole.exterior.coords) - 1 == corners
        assert sum("hall_1" in door.rooms and len(door.rooms) == 2 for door in built.doors) == offices
        assert any(len(door.rooms) == 1 for door in built.doors)
        assert len(built.windows) >= offices / 2
        for window in built.windows:
            assert (
                max(shape.exterior.distance(shapely.Point(window.centre)) for shape in (whole, floors[window.room]))
                < 1e-6
            )


def test_corridors_branch_and_some_rooms_are_l_shaped():
    code = "room('hall'), room('lounge', area=32), room('bathroom')\nfor _ in range(9): room('bedroom')"
    plans = [{room.kind: len(room.outline) for room in world(code, seed).rooms} for seed in range(10)]
    assert {4, 8} <= {plan["hall"] for plan in plans}
    assert {4, 6} == {plan["living_room"] for plan in plans}


@pytest.mark.parametrize("seed", range(3))
def test_a_garden_surrounds_the_house_and_a_path_leads_to_its_door(seed):
    built = world("floor_plan(garden=4)\nroom('lounge'), room('kitchen'), room('bedroom')", seed)
    house, ground = shapely.union_all(list(outlines(built).values())), shapely.box(*built.bounds)
    assert house.distance(ground.exterior) == pytest.approx(4)
    front = next(door for door in built.doors if door.id == "front_door")
    assert not front.closed
    assert land(built, "path", "terrace").distance(shapely.Point(front.centre)) < 0.01
    assert land(built, "path").intersects(ground.exterior)


def test_an_en_suite_is_entered_only_from_its_bedroom():
    for seed in range(6):
        built = world("door(room('bedroom', area=18), room('bathroom'))\nroom('lounge'), room('kitchen')", seed)
        assert [door.rooms for door in built.doors if "bathroom_1" in door.rooms] == [("bedroom_1", "bathroom_1")]


def test_an_outline_a_closed_door_and_a_window_are_built_as_given():
    built = world("""
        r = room("den", outline=[(0, 0), (6, 0), (6, 3), (3, 3), (3, 5), (0, 5)], height=3, material="tile")
        door(r, at=(3, 4))
        door(r, at=(1, 0), closed=True)
        window(r, at=(4, 0), width=1, sill=1.2)
    """)
    assert built.object_counts == {"wall": 6}
    assert built.rooms[0].floor.material == "tile"
    south = by_id(built)["den_1.south_wall"]
    glass = next(part for part in south.asset.parts if part.material == "glass")
    assert (south.position[0] + glass.centre[0], glass.size[0], glass.bottom) == pytest.approx((4, 1, 1.2))
    assert (
        shapely.union_all([shapely.Polygon(ring).buffer(0.001) for ring in silhouette(south, 0.1, 0.9)]).geom_type
        == "Polygon"
    )
    assert south.asset.size[2] == 3
