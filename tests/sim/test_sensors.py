import math

import gymnasium
import mujoco
import numpy as np
import pytest
import shapely

import simgen
from simgen.nav.free_space import FreeSpace
from simgen.physics.mujoco_world import world_spec
from tests.scenes import world

ID = "simgen/PointNav-v0"
ANGLES = np.arange(64) * 2 * np.pi / 64


def scans(built, steps=25, **options):
    """Positions, the direction of each beam, and the ranges, along random walks."""
    env = gymnasium.make(ID, pack=[built], sensors=("lidar",), **options)
    for index, episode in enumerate(built.episodes[:3]):
        env.reset(options={"episode": index})
        yaw = episode.start[2]
        for action in np.random.default_rng(index).choice(2, steps, p=(0.7, 0.3)):
            observation, *_, info = env.step(action)
            yaw += 15 * action
            angles = ANGLES + math.radians(yaw)
            yield info["position"], np.column_stack([np.cos(angles), np.sin(angles)]), observation["lidar"]


def mujoco_errors(built, height, **options):
    model = world_spec(built).compile()
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    errors = []
    for position, beams, ranges in scans(built, **options):
        expected, rays = np.empty(64), np.column_stack([beams, np.zeros(64)]).ravel()
        eye = np.append(position, height)
        mujoco.mj_multiRay(model, data, eye, rays, None, True, -1, np.empty(64, np.int32), expected, None, 64, 99)
        errors += list(np.abs(ranges - np.minimum(expected, 10)))
    return np.array(errors)


def test_lidar_by_hand(divided):
    observation, _ = gymnasium.make(ID, pack=[divided]).reset(options={"start": (1, 3, 90), "goal": (2, 7)})
    assert observation["lidar"].dtype == np.float32
    np.testing.assert_allclose(observation["lidar"][[0, 8, 16, 32, 48]], (5, 2**0.5, 1, 3, 4.95), rtol=1e-5)
    assert observation["lidar"][52] == 10


@pytest.mark.slow
def test_lidar_agrees_with_shapely(varied):
    crowded = world("ground(30, 30)\nplace('barrel', count=60)")
    for built in [*varied[::2], crowded]:
        space = FreeSpace(built)
        edges = shapely.union_all([*space.pieces, space.ground.exterior])
        for position, beams, ranges in scans(built, steps=6):
            rays = shapely.linestrings([(position, position + 10 * beam) for beam in beams])
            expected = shapely.distance(shapely.intersection(rays, edges), shapely.Point(position))
            np.testing.assert_allclose(ranges, np.nan_to_num(expected, nan=10), atol=1e-3)


def test_lidar_agrees_with_mujoco_among_upright_shapes():
    built = world("""
        room("room", size=(9, 7))
        place("barrel", count=4); place("pillar", count=2)
        for _ in range(6):
            box("block", (0.5, 0.9, 1), yaw=random.uniform(0, 180))
    """)
    assert np.mean(mujoco_errors(built, 0.4) < 0.01) > 0.99


@pytest.mark.parametrize(
    ("beams", "arc"),
    [
        (1, 360),
        (7, 360),
        (2, 1),
        (61, 180),
        pytest.param(90, 10, marks=pytest.mark.slow),
        pytest.param(720, 270, marks=pytest.mark.slow),
        pytest.param(50, 359, marks=pytest.mark.slow),
    ],
)
def test_any_fan_of_beams_agrees_with_shapely(varied, beams, arc):
    space = FreeSpace(varied[0])
    edges = shapely.union_all([*space.pieces, space.ground.exterior])
    env = gymnasium.make(ID, pack=varied[:1], robot=simgen.Robot(lidar=simgen.Lidar(beams, arc, 3)))
    bearings = np.arange(beams) * 360 / beams if arc == 360 else np.linspace(-arc / 2, arc / 2, beams)
    for index, episode in enumerate(varied[0].episodes):
        at, angles = np.array(episode.start[:2]), np.radians(episode.start[2] + bearings)
        rays = shapely.linestrings([(at, at + 3 * np.array([math.cos(a), math.sin(a)])) for a in angles])
        expected = np.nan_to_num(shapely.distance(shapely.intersection(rays, edges), shapely.Point(at)), nan=3)
        np.testing.assert_allclose(env.reset(options={"episode": index})[0]["lidar"], expected, atol=1e-3)


@pytest.mark.parametrize("height", [0.181, 0.613, 1.37])
def test_planar_lidar_agrees_with_mujoco_in_a_furnished_flat(varied, height):
    errors = mujoco_errors(varied[0], height, lidar_height=height)
    assert np.mean(errors < 0.01) > 0.99


def test_planar_lidar_looks_under_a_table_and_past_the_grounds_edge():
    built = world("""
        ground(12, 6)
        box("post", (0.2, 0.2, 0.5), at=(4, 1.4), fixed=True)
        box("board", (1, 1, 0.1), at=(4, 1, 0.5), fixed=True)
        box("step", (1, 1, 0.1), at=(7, 1))
    """)
    level = {"start": (1, 1, 0), "goal": (1, 5)}
    ahead = [
        gymnasium.make(ID, pack=[built], lidar_height=h).reset(options=level)[0]["lidar"] for h in (0.05, 0.3, 0.55)
    ]
    assert [ranges[0] for ranges in ahead] == pytest.approx([5.5, 10, 2.5])
    assert ahead[0][32] == 10


def test_lidar_sees_a_table_top_and_not_what_is_overhead():
    built = world("ground(12, 6)\nplace('table', at=(4, 1))\nwall((8, 0), (8, 6))\ndoor(at=(8, 4))")
    env = gymnasium.make(ID, pack=[built])
    ahead = [env.reset(options={"start": (3, y, 0), "goal": (1, 5)})[0]["lidar"][0] for y in (1, 4)]
    assert ahead == pytest.approx([0.6, 9])


def memory_after(built, start, actions):
    env = gymnasium.make(ID, pack=[built], max_steps=9999)
    observation, _ = env.reset(options={"start": start, "goal": (1, 1)})
    for action in actions:
        observation, *_ = env.step(action)
    return observation["memory"].reshape(3, 7, 7)


def test_memory_shows_the_trail_behind_and_turns_with_the_agent(divided):
    near, far, _ = memory_after(divided, (1, 6.5, 0), [0] * 4)
    expected = np.zeros((7, 7))
    expected[1:4, 3] = np.array([1, 2, 2]) / 8
    np.testing.assert_array_equal(near, expected)
    assert far[2, 3] == 3 / 32
    assert far[3, 3] == 2 / 32
    assert far.sum() == 5 / 32
    # After a quarter turn to the left, what was behind is on the left.
    np.testing.assert_array_equal(
        memory_after(divided, (1, 6.5, 0), [0] * 4 + [1] * 6)[0, 3], (0, 0, 0, 1, 2 / 8, 1 / 8, 0)
    )


def test_memory_shows_what_the_lidar_hit(divided):
    hits = memory_after(divided, (4.95, 2.5, 0), [])[2]
    assert hits[5].all()
    assert hits.sum() == 7


def test_memory_does_not_know_the_worlds_axes_or_earlier_episodes():
    built, walk = world("ground(60, 60)"), np.random.default_rng(0).choice(3, 60, p=(0.6, 0.3, 0.1))
    np.testing.assert_array_equal(memory_after(built, (30, 30, 0), walk), memory_after(built, (27.13, 33.3, 37), walk))
    env = gymnasium.make(ID, pack=[built])
    first, _ = env.reset(seed=0)
    for action in walk:
        env.step(action)
    np.testing.assert_array_equal(env.reset(seed=0)[0]["memory"], first["memory"])


def test_a_long_run_meets_no_ghost_of_its_own_trail():
    near = memory_after(world("ground(80, 30)"), (3, 15, 0), [0] * 200)[0]
    assert near[4:].sum() == 0
    assert near[3, 3] == 2 / 8
