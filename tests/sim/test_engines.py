"""The engines with contact dynamics, against hand calculations, the fast engine and their libraries' own rays."""

import math
import os
import pickle
import subprocess
import sys

import gymnasium
import mujoco
import numpy as np
import pytest
import shapely
from scipy.spatial.transform import Rotation

import simgen
from simgen.physics.mujoco_world import compile_world
from simgen.physics.pybullet_world import import_pybullet
from simgen.sim.engines import bullet_solver, mujoco_solver
from simgen.sim.envs import get_simulator
from simgen.world.assets import Part
from tests import mesh_files
from tests.conformance import assert_same
from tests.scenes import world
from tests.solids import CUBE, GREY, arena, block, thing

ID = "simgen/PointNav-v0"
AHEAD = np.array([1, 0], np.float32)
FORWARD, LEFT = 0, 1


@pytest.fixture(params=["mujoco", "pybullet"])
def engine(request):
    return request.param


def crate(mass, at=(3, 6, 0), size=(0.4, 0.8, 0.2), name="crate", **more):
    return thing(name, at, block(*size), mass=mass, **more)


def started(engine, *objects, start=(2, 6, 0), goal=(11, 6), **options):
    env = gymnasium.make(ID, pack=[arena(*objects)], engine=engine, **options)
    env.reset(options={"world": 0, "start": start, "goal": goal})
    return env


def after(env, action, steps):
    return [env.step(action) for _ in range(steps)][-1][4]


def object_poses(env):
    return get_simulator(env).context.object_poses[0]


def places(env):
    return dict(zip(object_poses(env).objects.tolist(), object_poses(env).frames[:, :, 3], strict=True))


@pytest.mark.parametrize("robot", [None, "jackal", "turtlebot"])
@pytest.mark.parametrize("actions", ["discrete", "continuous"])
def test_in_the_open_it_goes_where_the_fast_engine_does(engine, actions, robot):
    envs = [started(name, start=(6, 6, 10), actions=actions, robot=robot) for name in (engine, "fast")]
    envs[0].action_space.seed(0)
    for _ in range(30):
        action = envs[0].action_space.sample()
        ours, fast = (env.step(action) for env in envs)
        assert ours[4]["position"] == pytest.approx(fast[4]["position"], abs=2e-3)
        assert ours[1] == pytest.approx(fast[1], abs=1e-3)
        assert not ours[4]["collided"]
    assert math.dist(ours[4]["position"], (6, 6)) > 0.02


@pytest.mark.parametrize(("actions", "ahead"), [("discrete", FORWARD), ("continuous", AHEAD)])
def test_a_wall_stops_it_at_contact_unless_it_may_slide(engine, actions, ahead):
    wall = crate(1, size=(0.02, 10, 2), fixed=True)
    stopped, slid = (started(engine, wall, start=(2, 3, 45), actions=actions, sliding=on) for on in (False, True))
    info = after(stopped, ahead, 10)
    assert info["position"] == pytest.approx((2.81, 3.81), abs=0.01)
    assert info["collided"]
    assert (after(stopped, ahead, 30)["position"] == info["position"]).all()
    assert after(slid, ahead, 10)["position"] == pytest.approx((2.81, 3 + 2.5 / math.sqrt(2)), abs=0.06)


@pytest.mark.parametrize(
    ("mass", "force", "fixed", "gives"),
    [
        (7, 40, False, True),
        (10, 40, False, False),
        (50, 40, False, False),
        (50, 300, False, True),
        (1, 300, True, False),
    ],
)
def test_an_object_gives_if_the_force_beats_its_friction(engine, mass, force, fixed, gives):
    assert gives == (force > 0.5 * 9.81 * mass and not fixed)
    env = started(engine, crate(mass, fixed=fixed), start=(2.615, 6, 0), robot=simgen.Robot(force=force))
    info = after(env, FORWARD, 4)
    assert info["collided"]
    if gives:
        assert info["position"][0] > 3
        assert places(env)[0][0] > info["position"][0] + 0.3
    else:
        # The first bump may nudge it, and then nothing creeps.
        assert info["position"][0] == pytest.approx(2.62, abs=0.01)
        assert after(env, FORWARD, 40)["position"] == pytest.approx(info["position"], abs=1e-3)
        assert object_poses(env) is None or mass == 10


def test_a_load_speeds_up_as_newton_says(engine):
    robot = simgen.Robot(mass=20, force=40, drive=simgen.Drive(period=0.1, speed=3))
    env = started(engine, crate(5), start=(2.619, 6, 0), actions="continuous", robot=robot)
    # A creep brings it into contact, and full speed is then out of reach for over a second.
    after(env, np.array([0.005, 0], np.float32), 3)
    first, second, third = (after(env, AHEAD, 4)["position"][0] for _ in range(3))
    assert (third - 2 * second + first) / 0.4**2 == pytest.approx((40 - 0.5 * 9.81 * 5) / 25, rel=0.1)


def test_a_light_robot_has_all_of_its_force_at_a_crawl(engine):
    robot = simgen.Robot(mass=1, force=40, drive=simgen.Drive(speed=0.1))
    env = started(engine, crate(7), start=(2.615, 6, 0), robot=robot, actions="continuous")
    assert after(env, AHEAD, 8)["position"][0] == pytest.approx(2.615 + 0.2, abs=0.04)


def test_a_heap_that_overlaps_is_simulated_in_silence(engine, capfd, tmp_path):
    heap = [crate(0.3, (3 + 0.01 * n, 6, 0), (0.3, 0.3, 0.3), yaw=7 * n) for n in range(12)]
    env = started(engine, *heap, start=(2.5, 6, 0), actions="continuous", sensors=())
    assert np.isfinite(after(env, AHEAD, 2)["position"]).all()
    assert np.isfinite(object_poses(env).frames).all()
    assert (*capfd.readouterr(), *tmp_path.glob("*.TXT")) == ("", "")


def test_a_heavy_object_met_at_an_angle_stops_it_without_sliding(engine):
    env = started(engine, crate(15, size=(0.4, 3, 0.3)), start=(2.5, 5.5, 50))
    assert after(env, FORWARD, 8)["position"] == pytest.approx(
        (2.62, 5.5 + 0.12 * math.tan(math.radians(50))), abs=0.04
    )


def test_a_pushed_object_stops_at_a_thin_wall_and_so_does_the_robot(engine):
    env = started(engine, crate(0.5), crate(1, (4, 6, 0), (0.02, 4, 2), "wall", fixed=True), actions="continuous")
    assert after(env, AHEAD, 30)["position"][0] == pytest.approx(3.99 - 0.4 - 0.18, abs=0.01)
    assert places(env)[0][0] == pytest.approx(3.79, abs=0.01)


def test_one_object_pushes_the_next(engine):
    env = started(engine, crate(1), crate(1, (3.7, 6, 0)), crate(1, (3.7, 8, 0)))
    x, _ = after(env, FORWARD, 6)["position"]
    assert {n: at[0] for n, at in places(env).items()} == pytest.approx({0: x + 0.38, 1: x + 0.78}, abs=0.03)


def test_things_ride_on_what_is_pushed_and_fall_when_it_goes_from_under_them(engine):
    rider = crate(0.2, (3, 6, 0.2), (0.1, 0.1, 0.05), "book")
    # A beam over the robot's head sweeps the book off.
    beam = crate(1, (3.8, 6, 0.22), (0.05, 2, 0.1), "beam", fixed=True)
    low = simgen.Robot(simgen.Body(height=0.1))
    env = started(engine, crate(2), rider, beam, robot=low)
    after(env, FORWARD, 4)
    assert places(env)[1] == pytest.approx(places(env)[0] + (0, 0, 0.2), abs=0.04)
    assert places(env)[0][0] > 3.3
    after(env, FORWARD, 6)
    after(env, LEFT, 6)
    assert places(env)[1][2] < 0.11
    assert places(env)[1][0] < places(env)[0][0] - 0.3


def test_object_poses_are_new_only_while_something_moves_and_go_with_the_episode(engine):
    env = started(engine, crate(2), crate(2, (2.3, 6.4, 0), (0.4, 0.4, 0.4), "bystander"))
    assert not after(env, FORWARD, 2)["collided"]
    assert object_poses(env) is None
    after(env, FORWARD, 1)
    first = object_poses(env)
    after(env, FORWARD, 1)
    assert object_poses(env) is not first
    after(env, LEFT, 4)
    rested = object_poses(env)
    after(env, LEFT, 8)
    after(env, FORWARD, 3)
    assert object_poses(env) is rested
    assert rested.objects.tolist() == [0]
    env.reset()
    assert object_poses(env) is None


@pytest.mark.parametrize("fixed", [False, True])
def test_it_drives_over_what_is_below_its_clearance_and_under_what_is_above_it(engine, fixed):
    mat = crate(1, size=(0.5, 0.5, 0.04), fixed=fixed)
    legs = [Part("box", (0.4, 0.05, 0.55), (0, y, 0.275), GREY) for y in (-0.3, 0.3)]
    bench = thing("bench", (4, 6, 0), *legs, Part("box", (0.4, 0.65, 0.05), (0, 0, 0.575), GREY), mass=3, fixed=fixed)
    env = started(engine, mat, bench, robot=simgen.Robot(simgen.Body(height=0.5, clearance=0.05)))
    steps = [env.step(FORWARD)[4] for _ in range(12)]
    assert steps[-1]["position"] == pytest.approx((5, 6), abs=1e-6)
    assert not any(info["collided"] for info in steps)
    assert object_poses(env) is None
    assert after(started(engine, mat), FORWARD, 3)["collided"]


def test_a_mesh_is_pushed_by_its_convex_parts(engine, tmp_path, monkeypatch):
    mesh_files.table().export(tmp_path / "desk.stl")
    simgen.add_asset(tmp_path / "desk.stl", name="my_desk", height=0.75, up="z", library=tmp_path / "library")
    monkeypatch.setenv("SIMGEN_PATH", str(tmp_path / "library"))
    (desk,) = world('ground(12, 12)\nplace("my_desk", at=(4, 6))').objects
    strong = {"force": 1000, "mass": 100}
    low = started(engine, desk, robot=simgen.Robot(simgen.Body(height=0.4), **strong))
    assert after(low, FORWARD, 14)["position"] == pytest.approx((5.5, 6), abs=1e-6)
    tall = started(engine, desk, robot=simgen.Robot(**strong))
    assert after(tall, FORWARD, 8)["position"][0] > 3.9
    assert places(tall)[0][0] > 4.3


@pytest.mark.parametrize("height", [0.07, 0.3])
def test_the_lidar_sees_pushed_and_toppled_things_where_mujocos_rays_do(engine, height):
    hull = Part("hull", (0.3, 0.3, 0.5), (0, 0, 0.25), GREY, points=CUBE)
    post = thing("post", (3, 5.75, 0), block(0.1, 0.1, 1.6), mass=1)
    objects = (
        crate(2, (3, 6.3, 0), (0.4, 0.4, 0.4)),
        post,
        thing("hull", (4, 6, 0), hull, mass=1),
        crate(1, (6, 6, 0), fixed=True),
    )
    robot = simgen.Robot(lidar=simgen.Lidar(beams=360, height=height))
    env = started(engine, *objects, start=(2, 5.93, 0), robot=robot, actions="continuous", sensors=("lidar",))
    model = compile_world(arena(*objects))
    data, hits = mujoco.MjData(model), 0
    for step in range(14):
        observation, *_, info = env.step(AHEAD if step < 9 else -AHEAD)
        for number, frame in zip(*object_poses(env) or ((), ()), strict=True):
            data.qpos[7 * number :][:7] = *frame[:, 3], *Rotation.from_matrix(frame[:, :3]).as_quat(scalar_first=True)
        mujoco.mj_kinematics(model, data)
        origin = np.array([*info["position"], height])
        rays = ((math.cos(angle), math.sin(angle), 0) for angle in np.radians(np.arange(360)))
        found = np.array([mujoco.mj_ray(model, data, origin, np.array(ray), None, 1, -1, None) for ray in rays])
        assert observation["lidar"] == pytest.approx(np.where(found < 0, 10, found), abs=1e-3)
        hits += (found > 0).sum()
    assert object_poses(env).objects.tolist() == [0, 1, 2]
    assert abs(object_poses(env).frames[1, 2, 2]) < 0.5
    assert hits > 200


def test_the_lidar_sees_a_pushed_object_at_any_height_of_the_body(engine):
    env = started(engine, crate(2), sensors=("lidar",))
    after(env, FORWARD, 6)
    after(env, LEFT, 12)
    after(env, FORWARD, 4)
    observation, *_, info = env.step(LEFT)
    corners = np.array([(-0.2, -0.4, 0, 1), (0.2, -0.4, 0, 1), (0.2, 0.4, 0, 1), (-0.2, 0.4, 0, 1)])
    box = shapely.Polygon((corners @ object_poses(env).frames[0].T)[:, :2])
    assert observation["lidar"].min() == pytest.approx(box.distance(shapely.Point(info["position"])), abs=0.01)
    assert observation["lidar"].min() > 0.9


def test_rewards_stay_finite_and_add_up_while_it_stands_where_an_object_stood(engine):
    env = started(engine, crate(1), step_penalty=0)
    first = get_simulator(env).states["distance"][0]
    steps = [env.step(FORWARD) for _ in range(10)]
    x, y = steps[-1][4]["position"]
    assert x > 4.4
    assert steps[-1][4]["geodesic_distance"] == pytest.approx(math.dist((x, y), (11, 6)))
    assert sum(step[1] for step in steps) == pytest.approx(first - math.dist((x, y), (11, 6)))
    for *_, info in steps:
        # Never less than the straight line, and never more than back out of the crate's place and round it.
        assert -1e-9 < info["geodesic_distance"] - math.dist(info["position"], (11, 6)) < 2 * 0.76 + 0.6


def test_pushing_up_to_a_wall_is_no_way_to_a_goal_behind_it(engine):
    long = crate(1, (3.75, 6, 0), (0.4, 1.4, 0.2))
    wall = crate(1, (4, 6, 0), (0.02, 6, 2), "wall", fixed=True)
    env = started(engine, long, wall, start=(3.8, 4, 90), goal=(4.3, 6))
    steps = [env.step(FORWARD) for _ in range(8)]
    assert steps[-1][4]["position"][1] > 5.7
    assert min(step[4]["geodesic_distance"] for step in steps) > 3


@pytest.mark.parametrize("actions", ["discrete", "continuous"])
def test_the_oracle_finishes_every_episode(engine, varied, actions):
    found = simgen.evaluate("oracle", varied[::2], engine=engine, actions=actions)
    assert found.episodes == 24
    assert found.success == 1


def test_an_episode_does_not_depend_on_what_was_played_before_or_is_kept(engine, monkeypatch):
    pile = [crate(1, (3 + 0.5 * (n % 2), 5.8 + 0.4 * (n // 2), 0), (0.2, 0.3, 0.7), yaw=20 * n) for n in range(4)]
    objects = *pile, crate(1, (4.5, 6, 0), (0.1, 3, 2), "wall", yaw=20, fixed=True)

    def rollout(env, yaw, steps=14):
        env.reset(options={"world": 0, "start": (2, 6, yaw), "goal": (11, 6)})
        return [(env.step(AHEAD), object_poses(env) or ()) for _ in range(steps)]

    env = started(engine, *objects, actions="continuous", sliding=True).unwrapped
    first = rollout(env, 0)
    assert len(first[-1][1].objects) == 4
    rollout(env, 9)
    assert_same(rollout(env, 0), first)
    rollout(env, 0, 5)
    env.close()
    monkeypatch.setattr(mujoco_solver, "_MAX_CACHED_BYTES", 0)
    monkeypatch.setattr(bullet_solver, "_MAX_SHAPES", 0)
    copy = pickle.loads(pickle.dumps(env))
    assert_same([(copy.step(AHEAD), object_poses(copy)) for _ in range(9)], first[5:])


def test_layouts_count_against_the_cache(engine, varied):
    sizes = []
    for name in ("fast", engine):
        env = gymnasium.make(ID, pack=varied[:1], engine=name)
        env.reset()
        sizes.append(get_simulator(env).scene_cache.bytes)
    assert sizes[1] - sizes[0] > 500 * sum(len(item.asset.parts) for item in varied[0].objects)


def test_closing_pybullet_ends_the_connection_and_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    env = started("pybullet", crate(1))
    after(env, FORWARD, 4)
    client = get_simulator(env).engine.solver._bullet.id
    assert import_pybullet().isConnected(client)
    assert list(tmp_path.iterdir())
    env.close()
    env.close()
    assert not import_pybullet().isConnected(client)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_nothing_is_printed_or_left_behind(engine, tmp_path):
    code = f"""
import gymnasium, simgen
world = simgen.Family('ground(6, 6)\\nplace("chair", at=(2, 2))').build(0)
env = gymnasium.make({ID!r}, pack=[world], engine={engine!r})
env.reset(options=dict(world=0, start=(1, 2, 0), goal=(5, 5)))
assert [env.step(0) for _ in range(4)][-1][4]["collided"]
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, env=os.environ | {"TMPDIR": str(tmp_path)})
    assert done.returncode == 0
    assert done.stdout == b""
    assert done.stderr == b""
    assert not list(tmp_path.iterdir())


def test_a_missing_pybullet_says_how_to_install_it(monkeypatch):
    import_pybullet.cache_clear()
    monkeypatch.setitem(sys.modules, "pybullet", None)
    with pytest.raises(simgen.InputError, match=r"pip install .*\[pybullet\]"):
        gymnasium.make(ID, engine="pybullet")
