"""Shorthands for building worlds from bare parts in tests."""

import itertools
from dataclasses import replace

from simgen.world.assets import Asset, Part
from simgen.world.findings import Report
from simgen.world.navigation import Episode
from simgen.world.origin import ProgramOrigin
from simgen.world.world import SceneObject, World

GREY = "#888888"
CUBE = tuple(itertools.product((-0.5, 0.5), repeat=3))


def thing(name, at, *parts, yaw=0.0, fixed=False, mass=10.0):
    return SceneObject(name, name.rstrip("0123456789"), Asset(parts, mass), at, yaw, fixed)


def block(x, y, z, shape="box", **more):
    return Part(shape, (x, y, z), (0, 0, z / 2), GREY, **more)


def yard(*objects, rooms=()):
    numbered = tuple(replace(item, line=line) for line, item in enumerate(objects, 1))
    return World((0, 0, 12, 12), numbered, ProgramOrigin("", 0), rooms)


def arena(*objects):
    """A yard that an environment takes unchecked. Its one episode runs along the south edge."""
    return replace(yard(*objects), episodes=(Episode((1, 1, 0), (11, 1)),), report=Report().add("code"))
