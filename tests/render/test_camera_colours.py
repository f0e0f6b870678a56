from dataclasses import replace

import numpy as np
import pytest

from simgen.sim.robot import Camera
from simgen.world.assets import Asset, MeshLod, Part, make_mesh
from simgen.world.materials import Ambience, Finish
from simgen.world.world import Region, Room, SceneObject
from tests.shots import shots
from tests.solids import CUBE, block, thing, yard

AHEAD, DOWN = Camera((33, 33), height=0.5), Camera((12, 12), height=6, pitch=-90)


def hue(colour):
    return colour / colour.max(axis=-1, keepdims=True)


def square(low, high):
    return (low, low), (high, low), (high, high), (low, high)


@pytest.mark.parametrize("shape", ["box", "wedge", "cylinder", "cone", "sphere", "hull"])
def test_a_part_has_its_own_colour_and_is_shaded(shape):
    part = Part(shape, (1, 1, 1), (0, 0, 0.5), "#c86432", points=CUBE if shape == "hull" else ())
    seen = shots(yard(thing("a", (6, 6, 0), part)), AHEAD, [(5, 5, 45)])
    colours = seen.rgb[seen.semantic > 3]
    assert hue(colours) == pytest.approx(np.tile([1, 0.5, 0.25], (len(colours), 1)), abs=0.03)
    assert 100 < colours[:, 0].min() < colours[:, 0].max() - 15 < 200


def test_a_box_and_the_hull_of_its_corners_look_alike():
    worlds = (
        yard(thing("a", (6, 6, 0), block(1, 2, 0.3, *kind, points=p))) for kind, p in (((), ()), (["hull"], CUBE))
    )
    box, hull = (shots(world, AHEAD, [(4.5, 4.4, 40), (7.5, 8, 230)]).rgb.astype(int) for world in worlds)
    assert abs(box - hull).max() <= 1


def test_a_mesh_has_the_colours_of_its_faces():
    vertices = np.array([(0, -1, 0), (0, 0, 0), (0, 0, 2), (0, 1, 0)])
    mesh = make_mesh([MeshLod(vertices, np.array([(0, 1, 2), (1, 3, 2)]), np.array([(200, 0, 0), (0, 0, 200)]))])
    world = yard(SceneObject("m", "statue", Asset((block(1, 1, 1),), 1.0, mesh), (6, 6, 0)))
    left, right = shots(world, AHEAD, [(5, 6, 0)]).rgb[0, 16, [12, 20]]
    assert left.argmax() == 2
    assert right.argmax() == 0


def test_a_rug_lies_on_the_floor_and_under_the_furniture():
    room = Room("a", "hall", square(2, 10), floor=Finish("plain", "#0000c8"))
    world = yard(thing("a", (6, 6, 0), replace(block(2, 2, 0.01), colour="#c8c800")), rooms=(room,))
    rug = Region("rug", "rug", square(4, 8), Finish("plain", "#c80000"))
    world = replace(world, regions=(rug,), ambience=Ambience(ground=Finish("plain", "#00c800")))
    outwards = hue(shots(world, DOWN, [(6, 6, 0)]).rgb[0, 6, [6, 7, 9, 11]]).round()
    assert outwards.tolist() == [[1, 1, 0], [1, 0, 0], [0, 0, 1], [0, 1, 0]]


def test_a_texture_stays_in_its_place_as_the_camera_moves():
    world = replace(yard(), ambience=Ambience(ground=Finish("paving", "#a0a0a0")))
    # A pixel is 1/32 m, so half a metre to the left is 16 columns.
    here, aside = shots(world, Camera(height=1, pitch=-90), [(6.003, 6.003, 0), (6.003, 6.503, 0)]).rgb
    assert here.std() > 3
    assert (here[:, :-16] == aside[:, 16:]).mean() > 0.99


def test_night_darkens_and_fog_veils_what_is_far():
    world = yard(thing("a", (16, 6, 0), replace(block(1, 9, 9), colour="#c80000")))
    ambiences = Ambience(), Ambience(hour=0), Ambience(fog=1)
    day, night, fog = (shots(replace(world, ambience=each), AHEAD, [(3, 6, 0)]).rgb[0] for each in ambiences)
    assert day[0, 0, 2] > day[0, 0, 0] + 50
    assert night[0, 0].max() < 100
    assert night[12, 16, 0] < 0.7 * day[12, 16, 0]
    assert day[12, 16, 1] < 10 < 80 < fog[12, 16, 1]
