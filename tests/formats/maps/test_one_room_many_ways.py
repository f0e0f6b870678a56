"""A seeded room, written in many ways, has the free space that its measurements give."""

import itertools
import math
import random
from dataclasses import dataclass
from pathlib import Path

import pytest
import shapely
import trimesh

from simgen.nav.free_space import FreeSpace
from simgen.render.maps import reachable_floor
from tests.formats.maps.test_sdf import model
from tests.formats.maps.test_sdf_semantics import box, save_model
from tests.maps import imported

FLOORS = ("plane", "ground_plane", "box", "mesh")
STRUCTURES = ("flat", "nested", "included", "merged")
WALL = 0.2


@dataclass(frozen=True)
class Room:
    """Boxes, each a size and a centre, that stand on z = 0 around and within a floor of `width` by `depth`."""

    width: float
    depth: float
    boxes: list
    free: shapely.Polygon

    @classmethod
    def draw(cls, rng):
        # A mesh is read to within a cell, so the measurements are whole cells of 5 cm.
        width, depth = rng.randint(70, 110) / 10, rng.randint(60, 90) / 10
        boxes = [((width + 2 * WALL, WALL, 2.4), (0, side * (depth + WALL) / 2, 1.2)) for side in (-1, 1)]
        boxes += [((WALL, depth, 2.4), (side * (width + WALL) / 2, 0, 1.2)) for side in (-1, 1)]
        free = shapely.box(-width / 2, -depth / 2, width / 2, depth / 2)
        for x in (-1.5, 1.5):
            side, height, y = rng.randint(5, 12) / 10, rng.uniform(0.3, 1.2), rng.randint(-10, 10) / 10
            boxes.append(((side, side, height), (x, y, height / 2)))
            free = free.difference(shapely.box(x - side / 2, y - side / 2, x + side / 2, y + side / 2))
        return cls(width, depth, boxes, free)

    def slab(self, thickness):
        return (self.width + 1, self.depth + 1, thickness), (0, 0, -thickness / 2)


def mesh_of(boxes):
    return trimesh.util.concatenate([trimesh.creation.box(size).apply_translation(at) for size, at in boxes])


def floor_text(kind, room, height, rng):
    pose = f"<pose>0 0 {height} 0 0 0</pose>"
    if kind == "plane":
        return model("ground", "<plane/>", pose)
    if kind == "ground_plane":
        return f"<include><uri>model://ground_plane</uri>{pose}</include>"
    size, (_, _, middle) = slab = room.slab(rng.choice([0.01, 0.035, 0.2, 1.0, 1.8]))
    under = "<include><uri>model://ground_plane</uri></include>" if height > 0 and rng.random() < 0.5 else ""
    if kind == "box":
        return under + box("base", size, (0, 0, height + middle))
    mesh_of([slab]).export("slab.stl")
    return under + model("base", "<mesh><uri>slab.stl</uri></mesh>", pose)


def contents_text(structure, room, height, rng):
    """Unless they are flat, the boxes are given in a frame that is moved and turned, and that a pose then undoes."""
    if structure == "flat":
        return "".join(box(f"b{n}", size, (x, y, z + height)) for n, (size, (x, y, z)) in enumerate(room.boxes))
    shift = rng.uniform(-3, 3)
    turned = [((d, w, h), (y, shift - x, z)) for (w, d, h), (x, y, z) in room.boxes]
    pose = f"<pose>{shift} 0 {height} 0 0 {math.pi / 2}</pose>"
    if rng.random() < 0.5:
        inner = "".join(box(f"b{n}", size, at) for n, (size, at) in enumerate(turned))
    else:
        mesh_of(turned).export(file := Path("contents.obj").absolute())
        inner = model("contents", f"<mesh><uri>{file}</uri></mesh>", "")
    if structure == "nested":
        return f"<model name='outer'>{pose}{inner}</model>"
    save_model("models/outer", f"<model name='outer'>{inner}</model>")
    return f"<include merge='{structure == 'merged'}'><uri>model://outer</uri>{pose}</include>"


def assert_free_space_is_the_rooms(world, room):
    found = reachable_floor(world, FreeSpace(world))
    assert found.symmetric_difference(room.free).area < 0.02 * room.free.area


def combinations(*tables, seeds, quick_every=1):
    """Every combination with each seed. Those of the first seed are quick or slow, and the rest are long."""
    cases = []
    for seed in range(seeds):
        for index, values in enumerate(itertools.product(*tables)):
            marks = [pytest.mark.slow] if index % quick_every else []
            cases.append(pytest.param(*values, seed, marks=[pytest.mark.long] if seed else marks))
    return cases


@pytest.mark.parametrize(("floor", "structure", "seed"), combinations(FLOORS, STRUCTURES, seeds=3))
@pytest.mark.slow
def test_in_sdf(floor, structure, seed):
    rng = random.Random(f"{floor} {structure} {seed}")
    room = Room.draw(rng)
    height = rng.choice([rng.uniform(-3, 3), rng.uniform(0.03, 0.3)])
    text = floor_text(floor, room, height, rng) + contents_text(structure, room, height, rng)
    Path("room.world").write_text(f"<sdf version='1.10'><world name='w'>{text}</world></sdf>")
    assert_free_space_is_the_rooms(imported("room.world"), room)


@pytest.mark.parametrize(
    ("suffix", "up", "top", "seed"),
    combinations(("glb", "obj", "stl"), "yz", ("open", "closed"), seeds=2, quick_every=7),
)
def test_as_a_mesh_with_either_axis_up(suffix, up, top, seed):
    rng = random.Random(f"{suffix} {up} {top} {seed}")
    room = Room.draw(rng)
    boxes = [*room.boxes, room.slab(rng.choice([0.02, 0.2]))]
    if top == "closed":
        boxes.append(((room.width + 1, room.depth + 1, 0.1), (0, 0, 2.45)))
    mesh = mesh_of(boxes).apply_translation((0, 0, rng.uniform(-3, 3)))
    if up == "y":
        mesh.apply_transform(trimesh.transformations.rotation_matrix(-math.pi / 2, (1, 0, 0)))
    mesh.export(f"room.{suffix}")
    assert_free_space_is_the_rooms(imported(f"room.{suffix}"), room)
