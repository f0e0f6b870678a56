"""The space in which an import's episodes are sampled is the one that a person would mean."""

import numpy as np
import pytest
import shapely
import trimesh

import simgen
from tests.formats.maps.test_sdf import write
from tests.formats.maps.test_sdf_semantics import box
from tests.maps import FREE, OCCUPIED, imported, ros_map

MANY = simgen.Sampling(30, (1.5, 30))


def building(x0, y0, x1, y1, door=0.0):
    """The walls as rectangles, with a door of that width in the middle of the south one."""
    middle = (x0 + x1) / 2
    south = [(x0, y0, middle - door / 2, y0 + 0.2), (middle + door / 2, y0, x1, y0 + 0.2)]
    return [*south, (x0, y1 - 0.2, x1, y1), (x0, y0, x0 + 0.2, y1), (x1 - 0.2, y0, x1, y1)]


def posts(*points):
    return [(x, y, x + 0.4, y + 0.4) for x, y in points]


def parts(rectangles, height):
    return [
        box(f"part_{x0}_{y0}_{x1}", (x1 - x0, y1 - y0, height), ((x0 + x1) / 2, (y0 + y1) / 2, height / 2))
        for x0, y0, x1, y1 in rectangles
    ]


def as_sdf(rectangles):
    return write(*parts(rectangles, 2))


def as_ros(rectangles):
    """On a free ground of 50 x 50 m."""
    pixels = np.full((500, 500), FREE, np.uint8)
    for x0, y0, x1, y1 in np.rint(np.array(rectangles) * 10 + 100).astype(int):
        pixels[y0:y1, x0:x1] = OCCUPIED
    return ros_map(pixels=pixels[::-1], origin=[-10, -10, 0])


def as_mesh(rectangles):
    boxes = [((x0, y0, 0), (x1, y1, 2)) for x0, y0, x1, y1 in rectangles] + [((-10, -10, -0.1), (40, 40, 0))]
    trimesh.util.concatenate([trimesh.creation.box(bounds=each) for each in boxes]).export("scene.stl")
    return "scene.stl"


def share_within(world, *bounds):
    ends = np.array([end for episode in world.episodes for end in (episode.start[:2], episode.goal)])
    return shapely.contains_xy(shapely.box(*bounds), *ends.T).mean()


FORMATS = pytest.mark.parametrize("save", [as_sdf, as_ros, pytest.param(as_mesh, marks=pytest.mark.slow)])


@FORMATS
@pytest.mark.parametrize("door", [0, 1, 4])
def test_a_building_on_open_ground_holds_every_episode(save, door):
    scene = building(0, 0, 12, 8, door) + posts((3, 3), (8, 5), (15, 4))
    assert share_within(imported(save(scene), sampling=MANY), 0, -0.1, 12, 8) == 1


@FORMATS
def test_sealed_empty_buildings_are_scenery(save):
    scene = building(0, 0, 14, 14) + building(22, 0, 28, 6) + posts((18, 12), (24, 12), (26, 16), (4, 20), (12, 20))
    world = imported(save(scene), sampling=MANY)
    assert share_within(world, 0, 0, 14, 14) == 0
    assert share_within(world, 22, 0, 28, 6) == 0


def test_a_shed_with_an_open_door_does_not_take_the_episodes_of_a_park():
    scene = building(0, 0, 4, 4, door=1) + posts(*((x, y) for x in (8, 15, 22) for y in (0, 8, 16)))
    assert share_within(imported(as_sdf(scene), sampling=MANY), 0, 0, 4, 4) < 0.2


@pytest.mark.slow
def test_the_yard_between_two_wings_is_not_indoors():
    outline = shapely.box(0, 0, 15, 12).difference(shapely.box(5, 6, 10, 12))
    corners = list(outline.exterior.coords)
    sides = [shapely.LineString(corners[n : n + 2]).buffer(0.1, cap_style="square") for n in range(len(corners) - 1)]
    # The door is in the yard's south side.
    walls = [part for side in sides for part in shapely.get_parts(side.difference(shapely.box(7, 5, 8, 7)))]
    world = imported(as_sdf([wall.bounds for wall in walls]), sampling=MANY)
    assert share_within(world, 0, 0, 15, 12) == 1
    assert share_within(world, 5.1, 6.2, 9.9, 12) == 0


@pytest.mark.parametrize(("start", "least", "most"), [((6, 4), 1, 1), ((20, 4), 0, 0.9)])
def test_a_start_chooses_indoors_or_the_whole_connected_space(start, least, most):
    world = imported(as_sdf(building(0, 0, 12, 8, door=1)), sampling=MANY, start=start)
    assert least <= share_within(world, 0, -0.1, 12, 8) <= most


HOUSE = building(0, 0, 10, 8, door=1) + posts((3, 3), (7, 5))


def test_a_few_far_trees_do_not_draw_the_episodes_out_of_a_house():
    assert share_within(imported(as_sdf(HOUSE + posts((-20, -20), (30, -20))), sampling=MANY), 0, -0.1, 10, 8) == 1


def test_a_garden_fence_is_not_the_wall_of_a_house():
    world = imported(write(*parts(HOUSE, 2.4), *parts(building(-4, -4, 14, 12), 1.2)), sampling=MANY)
    assert share_within(world, 0, -0.1, 10, 8) == 1


def test_a_closed_arena_with_two_props_outside_holds_the_episodes():
    scene = [*building(0, 0, 6, 6), (9, 0, 9.5, 0.5), (-5, 8, -2, 9.5)]
    assert share_within(imported(as_sdf(scene), sampling=MANY), 0, 0, 6, 6) == 1


@pytest.mark.parametrize("beside", [building(18, 0, 28, 10), posts(*((x, y) for x in (16, 19, 22) for y in (0, 4, 8)))])
def test_scenery_that_is_larger_than_the_ground_around_it_gets_no_episode(beside, caplog):
    assert share_within(imported(as_sdf(building(0, 0, 14, 10) + beside), sampling=MANY), 0, 0, 14, 10) == 0
    assert "For another, give `start=" in caplog.text


def test_a_mark_on_the_border_of_a_map_does_not_enclose_it():
    assert share_within(imported(as_ros([*HOUSE, (-10, -10, -9.9, -9.9)]), sampling=MANY), 0, -0.1, 10, 8) == 1


@pytest.mark.slow
def test_the_raised_floor_of_a_house_in_a_scene_mesh_is_the_floor():
    mesh = trimesh.load(as_mesh(building(0, 0, 20, 16, door=1))) + trimesh.creation.box(
        bounds=[(0, 0, 0), (20, 16, 0.15)]
    )
    mesh.export("raised.stl")
    assert share_within(imported("raised.stl", sampling=MANY), 0, -0.1, 20, 16) == 1
