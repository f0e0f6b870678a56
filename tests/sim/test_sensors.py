import math

import gymnasium
import mujoco
import numpy as np
import pytest
import shapely

from simgen.nav.free_space import FreeSpace
from simgen.physics.mujoco_world import world_spec
from tests.scenes import world

ID = "simgen/PointNav-v0"
ANGLES = np.arange(64) * 2 * np.pi / 64


def scans(built, steps=25):
    """Positions, the direction of each beam, and the ranges, along random walks."""
    env = gymnasium.make(ID, pack=[built], sensors=("lidar",))
    for index, episode in enumerate(built.episodes[:3]):
        env.reset(options={"episode": index})
        yaw = episode.start[2]
        for action in np.random.default_rng(index).choice(2, steps, p=(0.7, 0.3)):
            observation, *_, info = env.step(action)
            yaw += 15 * action
            angles = ANGLES + math.radians(yaw)
            yield info["position"], np.column_stack([np.cos(angles), np.sin(angles)]), observation["lidar"]


def test_lidar_by_hand(divided):
    observation, _ = gymnasium.make(ID, pack=[divided]).reset(options={"start": (1, 3, 90), "goal": (2, 7)})
    assert observation["lidar"].dtype == np.float32
    np.testing.assert_allclose(observation["lidar"][[0, 8, 16, 32, 48]], (5, 2**0.5, 1, 3, 4.95), rtol=1e-5)
    assert observation["lidar"][52] == 10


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
    model = world_spec(built).compile()
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    errors = []
    for position, beams, ranges in scans(built):
        expected, rays = np.empty(64), np.column_stack([beams, np.zeros(64)]).ravel()
        mujoco.mj_multiRay(
            model, data, np.append(position, 0.4), rays, None, True, -1, np.empty(64, np.int32), expected, None, 64, 99
        )
        errors += list(np.abs(ranges - np.minimum(expected, 10)))
    assert np.mean(np.array(errors) < 0.01) > 0.99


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
    assert (far[2, 3], far[3, 3], far.sum()) == (3 / 32, 2 / 32, 5 / 32)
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
    assert (near[4:].sum(), near[3, 3]) == (0, 2 / 8)
