"""Overlap, support and stability of turned parts, hulls, hung things and plants."""

import math
import random
from dataclasses import replace

import mujoco
import numpy as np
import pytest
from scipy.spatial import ConvexHull

import simgen
from benchmarks.fault_planting import plant
from benchmarks.fault_solids import overhang
from benchmarks.samples import draws
from simgen.checks.runner import check_world
from simgen.checks.stability import MAX_SHIFT, MAX_TILT
from simgen.physics.mujoco_world import TIMESTEP, compile_world
from simgen.physics.proximity import BroadPhase, find_contacts
from simgen.world.assets import Part, rotation_matrix
from simgen.world.navigation import Sampling
from simgen.world.outlines import to_world
from simgen.world.world import Room
from tests.scenes import attempt, failed
from tests.solids import CUBE, GREY, block, thing, yard


def errors(*objects, rooms=()):
    return [(f.check, *f.objects) for f in check_world(yard(*objects, rooms=rooms), Sampling(1)).report.errors]


def tree(name, x, z=0.0, fixed=True):
    crown = Part("sphere", (3, 3, 2), (0, 0, 3), GREY, material="leaves")
    bough = Part("cylinder", (0.1, 0.1, 2), (0, 0, 2.8), GREY, turn=(0, 80, 0), material="wood")
    return thing(name, (x, 6, z), block(0.3, 0.3, 2.5, "cylinder", material="wood"), bough, crown, fixed=fixed)


WALL = thing("wall", (6, 6, 0), block(0.1, 4, 2.5), fixed=True)


def test_the_depth_between_turned_hulls_is_that_of_their_minkowski_difference():
    rng = np.random.default_rng(0)
    depths = []
    for _ in range(40):
        pair, clouds = [], []
        for name in "ab":
            points, turn = rng.uniform(-0.5, 0.5, (9, 3)), tuple(rng.uniform(0, 90, 3))
            part = Part("hull", (1, 0.7, 0.5), (0, 0, 1), GREY, turn, tuple(map(tuple, points)))
            pair.append(thing(name, tuple(rng.uniform(0, 0.5, 3)), part, yaw=rng.uniform(0, 360)))
            clouds.append(to_world(pair[-1], points * part.size @ np.transpose(rotation_matrix(turn)) + part.centre))
        depth = -ConvexHull((clouds[0][:, None] - clouds[1]).reshape(-1, 3)).equations[:, 3].max()
        found = [-touch.gap for touch in find_contacts(pair, BroadPhase(pair), 0.01) if touch.gap < 0]
        assert found == pytest.approx([depth] if depth > 0 else [], abs=1e-4)
        depths.append(depth)
    assert 10 < sum(depth > 0 for depth in depths) < 35


def test_a_leaning_plank_overlaps_by_its_true_shape():
    plank = thing("plank", (6, 6, 0), Part("box", (2, 0.4, 0.02), (0, 0, 0.72), GREY, turn=(0, -45, 0)), fixed=True)
    wall = thing("wall", (6.764, 6, 0), block(0.1, 2, 2.5), fixed=True)
    assert errors(plank, wall, thing("box", (6.5, 6, 0), block(0.3, 0.3, 0.5))) == []
    assert errors(plank, wall, thing("box", (5.7, 6, 0), block(0.3, 0.3, 0.5))) == [("overlap", "box", "plank")]


def test_a_slope_holds_up_what_lies_below_its_top():
    ramp = thing("ramp", (6, 6, 0), block(2, 1, 2 * math.tan(math.radians(10)), "wedge"), fixed=True)
    tilted = Part("box", (0.3, 0.3, 0.1), (0, 0, 0.075), GREY, turn=(0, 10, 0))
    height = math.tan(math.radians(10)) + 0.05 / math.cos(math.radians(10)) - 0.075
    assert errors(ramp, thing("box", (6, 6, height), tilted)) == []
    assert errors(ramp, thing("box", (6, 6, height + 0.03), tilted)) == [("support", "box")]


def test_a_flat_hull_does_not_break_the_checks():
    sheet = Part("hull", (1, 1, 1), (0, 0, 1), GREY, points=tuple((x, y, 0) for x, y, z in CUBE if z > 0))
    table = thing("table", (6, 6, 0), block(0.6, 0.6, 1, "hull", points=CUBE), sheet)
    assert errors(table, thing("cup", (6.4, 6, 1), block(0.1, 0.1, 0.1))) == []


def test_a_hull_weighs_what_it_holds():
    """A sliver counted as a share of its box would pull this over."""
    sliver = Part("hull", (2, 1, 1), (1.2, 0, 1), GREY, points=(CUBE[0], CUBE[7], (0, 0.02, 0), (0, 0, 0.02)))
    assert errors(thing("sign", (6, 6, 0), block(0.4, 0.4, 1), sliver)) == []


@pytest.mark.parametrize(("off", "expected"), [(0.0, []), (0.009, []), (0.03, [("support", "picture")])])
def test_a_wall_holds_what_is_fixed_within_a_centimetre_of_it(off, expected):
    assert errors(WALL, thing("picture", (6.07 + off, 6, 1.4), block(0.04, 0.8, 0.6), fixed=True)) == expected


@pytest.mark.parametrize(("height", "fixed", "held"), [(2.2, True, True), (2.17, True, False), (2.2, False, False)])
def test_a_ceiling_holds_what_is_fixed_to_it(height, fixed, held):
    room = Room("room", "room", ((0, 0), (12, 0), (12, 12), (0, 12)))
    lamp = thing("lamp", (6, 6, height), block(0.3, 0.3, 0.3), fixed=fixed)
    assert errors(lamp, rooms=(room,)) == ([] if held else [("support", "lamp")])


def test_canopies_may_interlock_but_trunks_may_not():
    assert errors(tree("a", 5), tree("b", 6.2)) == []
    assert errors(tree("a", 5), tree("b", 5.25)) == [("overlap", "b", "a")]
    assert errors(tree("a", 5), tree("b", 7, fixed=False)) == [("overlap", "b", "a")]
    assert errors(WALL, tree("b", 6.5)) == [("overlap", "b", "wall")]


def test_two_bushes_may_grow_together_but_not_stand_in_one_place():
    bush = 'ground(8, 8)\nplace("bush", at=(3, 3))\nplace("bush", at=({}, 3))'
    assert failed(attempt(bush.format(3.4))) == set()
    assert failed(attempt(bush.format(3))) == {"overlap"}


def test_a_canopy_does_not_hold_up_its_neighbour():
    assert errors(tree("a", 5), tree("b", 7, z=0.03)) == [("support", "b")]


def test_what_is_knocked_over_is_not_blamed():
    base, top = thing("base", (6, 6, 0), block(1, 1, 1)), thing("top", (6.6, 6, 1), block(1, 1, 0.2))
    assert errors(base, top, thing("vase", (7.1, 6, 0), block(0.1, 0.1, 0.95))) == [("stability", "top")]


def test_an_object_that_a_neighbour_props_up_stands():
    """Its middle is 2 cm past its foot, so alone it falls."""
    parts = block(0.1, 0.5, 0.05), Part("box", (0.1, 0.5, 1), (0.075, 0, 0.55), GREY)
    assert errors(thing("mirror", (5.82, 6, 0), *parts)) == [("stability", "mirror")]
    assert errors(thing("mirror", (5.82, 6, 0), *parts), WALL) == []
    assert errors(thing("mirror", (5.81, 6, 0), *parts), WALL) == []
    twins = thing("propped", (5.825, 6, 0), *parts), thing("free", (2, 2, 0), *parts)
    assert errors(*twins, WALL, thing("jar", (6, 6, 2.5), block(0.1, 0.1, 0.1))) == [("stability", "free")]


def falls_in_a_plain_simulation(world):
    model = compile_world(world)
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    before = data.xipos.copy()
    mujoco.mj_step(model, data, nstep=round(2 / TIMESTEP))
    moved, tilted = np.linalg.norm(data.xipos - before, axis=1), np.degrees(np.arccos(data.xmat[:, 8].clip(-1, 1)))
    return {item.id for n, item in enumerate(world.objects, 1) if moved[n] > MAX_SHIFT or tilted[n] > MAX_TILT}


def test_the_shortcuts_agree_with_simulating_the_whole_world_for_the_whole_time():
    rng, verdicts = random.Random(0), []
    for _ in range(40):
        objects = [thing("wall", (4.5, 6, 0), block(0.1, 4, 2.5), fixed=True)]
        for column in range(2):
            x, z = 4.8 + column * rng.choice([0.5, 0.505, 0.53, 0.8]), 0.0
            for _ in range(rng.randint(1, 4)):
                side, height = 0.5 if z == 0 else rng.uniform(0.1, 0.3), rng.uniform(0.1, 0.6)
                y = 6 if z == 0 else objects[-1].position[1] + rng.uniform(-0.03, 0.15)
                part = block(side, side, height, rng.choice(["box", "box", "cylinder"]))
                objects.append(thing(f"box{len(objects)}", (x, y, z), part, fixed=z == 0 and rng.random() < 0.3))
                z += height
        fallen, blamed = falls_in_a_plain_simulation(yard(*objects)), errors(*objects)
        assert bool(blamed) == bool(fallen)
        # A collapse is chaotic, so the two need not agree on all that it takes with it.
        assert not fallen or {("stability", name) for name in fallen} & set(blamed)
        verdicts.append(bool(fallen))
    assert 8 < sum(verdicts) < 32


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [name if name == "flat" else pytest.param(name, marks=pytest.mark.long) for name in simgen.list_families()]
)
def test_the_shortcuts_agree_with_a_plain_simulation_in_every_family(name):
    good = next(trial.world for trial in draws(name, 0, "shortcuts", episodes=1) if trial.report.ok)
    assert falls_in_a_plain_simulation(good) == set()
    rng = random.Random(0)
    faults = filter(None, (overhang(good, rng) for _ in range(1000)))
    planted = next(filter(None, (plant(replace(fault, shared=True), good, rng) for fault in faults)))
    blamed = {finding.objects[0] for finding in planted.world.report.errors if finding.check == "stability"}
    assert planted.culprit.id in blamed & falls_in_a_plain_simulation(planted.world)


@pytest.mark.parametrize(("stop", "stands"), [(True, True), (False, False)])
def test_a_leaning_row_stands_if_its_far_end_is_held(stop, stands):
    cos, sin = math.cos(math.radians(15)), math.sin(math.radians(15))
    pitch, length = 0.2 / cos + 0.0005, 0.2 * cos + sin
    row = f"""
        ground(10, 10)
        asset("slab", [part("box", (0.2, 0.6, 1), turn=(0, 15, 0))], mass=5)
        for i in range(3):
            place("slab", at=(2 + i * {pitch}, 5), yaw=0)
        box("stop", (0.2, 1, 2), at=({2 + 2 * pitch + length / 2 + 0.1005}, {5 if stop else 8}), fixed=True)
    """
    assert failed(attempt(row)) == (set() if stands else {"stability"})
