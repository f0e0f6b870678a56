"""Worlds put together from plain data, for tests of pictures: nothing is solved or checked."""

import numpy as np

from simgen.render.preview.projection import project
from simgen.world.assets import Asset, Part
from simgen.world.materials import Ambience, Finish
from simgen.world.origin import ProgramOrigin
from simgen.world.world import Room, SceneObject, World

GREY = Finish("plain", "#a0a0a0")


def thing(name, size, at, colour="#808080", shape="box", yaw=0.0, fixed=False, **look):
    part = Part(shape, tuple(map(float, size)), (0.0, 0.0, size[2] / 2), colour, **look)
    return SceneObject(name, name.rstrip("_0123456789"), Asset((part,), 1.0), (*at, 0.0)[:3], yaw, fixed)


def set_of(*objects, size=(10, 10), hour=12.0, fog=0.0, ground=GREY, **more):
    bounds = (0.0, 0.0, float(size[0]), float(size[1]))
    return World(bounds, objects, ProgramOrigin("", 0, {}), ambience=Ambience(hour, fog, ground), **more)


def walled_room(*objects, colour="#e0e0e0", **more):
    """One room of 6 by 6 m, whose walls are 1 south, 2 north, 3 west and 4 east."""
    places = [((3, 0), 0), ((3, 6), 0), ((0, 3), 90), ((6, 3), 90)]
    walls = [
        thing(f"wall_{n}", (6.1, 0.1, 2.5), at, colour, yaw=yaw, fixed=True) for n, (at, yaw) in enumerate(places, 1)
    ]
    room = Room("room", "study", ((0, 0), (6, 0), (6, 6), (0, 6)), floor=GREY)
    return set_of(*walls, *objects, size=(6, 6), rooms=(room,), **more)


def colour_at(picture, camera, point):
    x, y, _ = project(camera, tuple(map(float, point)))
    return np.array(picture.getpixel((int(x), int(y))), dtype=int)


def strongly(picture, channel):
    """Which pixels are much more red (0), green (1) or blue (2) than anything else."""
    pixels = np.array(picture).astype(int)
    return pixels[..., channel] - np.delete(pixels, channel, axis=2).max(axis=2) > 70
