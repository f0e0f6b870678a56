"""The cameras as sensors, through Gymnasium."""

import itertools
import math
import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded

import simgen
from simgen.render.camera.framebuffer import BufferPool
from simgen.sim.frames import FrameRenderer
from simgen.sim.simulator import Simulator
from tests.scenes import world

ENV, ALL = "simgen/PointNav-v0", ("rgb", "depth", "semantic")
FACING_THE_WALL = {"start": (3, 2, 0), "goal": (11, 7)}


def batch(pack, count=4, sensors=ALL, **options):
    return gymnasium.make_vec(ENV, count, pack=pack, sensors=sensors, **options)


def rollout(envs, steps=4, seed=0):
    envs.reset(seed=seed)
    return [envs.step(np.full(envs.num_envs, step % 2))[0] for step in range(steps)]


def same(a, b):
    return all((x[key] == y[key]).all() for x, y in zip(a, b, strict=True) for key in x)


def test_the_options_set_the_camera(divided):
    options = {"resolution": (30, 41), "fov": 60, "camera_height": 1.2, "camera_pitch": -10}
    env = gymnasium.make(ENV, pack=[divided], sensors=ALL, **options)
    seen, _ = env.reset(options=FACING_THE_WALL)
    assert env.observation_space.contains(seen)
    assert [(seen[key].shape, seen[key].dtype) for key in ALL] == [
        ((30, 41, 3), np.uint8),
        ((30, 41, 1), np.float32),
        ((30, 41), np.int32),
    ]
    pixel, cos, sin = 2 * math.tan(math.radians(30)) / 41, math.cos(math.radians(10)), math.sin(math.radians(10))
    assert seen["depth"][10, 20, 0] == pytest.approx(2.95 / (cos + 4.5 * pixel * sin))
    assert seen["depth"][29, 20, 0] == pytest.approx(1.2 / (sin + 14.5 * pixel * cos))
    assert seen["semantic"][[10, 29], 20].tolist() == [simgen.category_id("wall"), simgen.category_id("floor")]


def test_a_box_that_is_pushed_stays_before_the_camera_until_the_next_episode():
    pack = [world('ground(9, 4)\nbox("crate", size=(0.3, 0.3, 0.3), at=(2, 2))')]
    env = gymnasium.make(ENV, pack=pack, sensors=("depth",), engine="mujoco", camera_height=0.15)
    options = {"start": (1, 2, 0), "goal": (8, 2)}
    assert env.reset(options=options)[0]["depth"][32, 32] == pytest.approx(0.85)
    for _ in range(10):
        seen, *_, info = env.step(0)
    assert info["position"][0] > 2.5
    assert 0.17 < seen["depth"][32, 32] < 0.3
    assert env.reset(options=options)[0]["depth"][32, 32] == pytest.approx(0.85)


def test_threads_change_nothing(varied):
    one, many = (rollout(batch(varied, 48, threads=n, noise={"depth": 0.02, "rgb": 3})) for n in (1, 5))
    assert same(one, many)


def test_worlds_that_are_evicted_come_back_the_same(varied):
    def pictures(**options):
        envs = batch(varied, 2, **options)
        return [envs.reset(seed=seed)[0] for seed in range(6)]

    assert same(pictures(), pictures(cache_mb=0.01))


def test_a_copy_goes_on_as_the_original_does(varied):
    envs = batch(varied, noise={"depth": 0.02})
    rollout(envs)
    twin = pickle.loads(pickle.dumps(envs))
    assert same(*([each.step(np.zeros(4, int))[0]] for each in (envs, twin)))


def test_whatever_is_held_of_a_picture_is_never_overwritten(varied):
    envs, held = batch(varied), []
    envs.reset(seed=0)
    for hold in (lambda a: a, lambda a: a[1, ::2].T, memoryview, np.from_dlpack, lambda a: a.view(np.uint8)):
        piece = hold(envs.step(np.ones(4, int))[0]["depth"])
        held.append((piece, np.array(piece)))
        for _ in range(5):
            envs.step(np.ones(4, int))
    assert all((np.asarray(piece) == copy).all() for piece, copy in held)


def test_memory_is_used_again_once_it_is_dropped():
    film = BufferPool((5, 7), np.float32)
    first = film.take()
    first[:], row = 3, first[2]
    del first
    second = film.take()
    assert not np.shares_memory(second, row)
    second[:] = 4
    del row
    assert (film.take() == 3).all()


def test_noise_is_gaussian_seeded_and_leaves_empty_pixels_alone(divided):
    def seen(seed, **options):
        return batch([divided], 8, **options).reset(seed=seed, options=FACING_THE_WALL)[0]

    clean, noisy, again, other = seen(0), *(seen(seed, noise={"depth": 0.02, "rgb": 6}) for seed in (0, 0, 99))
    assert same([noisy], [again])
    assert (noisy["semantic"] == clean["semantic"]).all()
    assert (noisy["depth"][clean["depth"] == 20] == 20).all()
    wall = clean["semantic"] == simgen.category_id("wall")
    depth, other_depth = ((each["depth"] / clean["depth"] - 1)[wall].ravel() / 0.02 for each in (noisy, other))
    for errors in (depth, (noisy["rgb"].astype(int) - clean["rgb"])[wall].ravel() / 6):
        assert (errors.mean(), errors.std()) == pytest.approx((0, 1), abs=0.04)
        assert abs(np.corrcoef(errors[1:], errors[:-1])[0, 1]) < 0.04
    assert (abs(depth) > 2).mean() == pytest.approx(0.0455, abs=0.01)
    assert abs(np.corrcoef(depth, other_depth)[0, 1]) < 0.04
    assert abs(np.corrcoef(*depth.reshape(2, -1))[0, 1]) < 0.06


def test_the_heaviest_noise_stays_within_the_space(divided):
    envs = batch([divided], noise={"depth": 1, "rgb": 255})
    seen = envs.reset(seed=0)[0]
    assert envs.observation_space.contains(seen)
    assert (seen["rgb"] == 0).mean() > 0.1 < (seen["rgb"] == 255).mean()


def test_categories_that_share_an_id_are_named_in_a_warning():
    names = {}
    for name in map("".join, itertools.product("abcdefgh", repeat=4)):
        if (other := names.setdefault(simgen.category_id(name), name)) != name:
            break
    boxes = "".join(f'box("{each}", size=(1, 1, 1), at=({x}, 2))\n' for each, x in ((name, 2), (other, 5)))
    pack = [world("ground(8, 8)\n" + boxes)]
    batch(pack, sensors=("depth",)).reset()
    with pytest.warns(UserWarning, match=f"'{other}' and '{name}' both have the id"):
        batch(pack).reset()


@pytest.mark.parametrize(("resolution", "width"), [((64, 64), 512), ((45, 80), 910), ((1, 90), 1024), ((900, 1), 2)])
def test_a_frame_has_the_view_beside_the_map(divided, resolution, width):
    frames = []
    for sensors in (("depth",), ("lidar",)):
        env = gymnasium.make(ENV, pack=[divided], sensors=sensors, resolution=resolution, render_mode="rgb_array")
        env.reset(options=FACING_THE_WALL)
        frames.append(env.render())
    assert frames[0].shape == (512, width + 512, 3)
    assert (frames[0][:, width:] == frames[1]).all()


def test_the_view_is_the_cameras_even_for_an_agent_without_one(varied):
    blind, seeing = (Simulator(3, varied, {"sensors": sensors}) for sensors in ((), ("rgb",)))
    with pytest.raises(ResetNeeded):
        FrameRenderer().view_beside_map(blind, 0)
    for sim in (blind, seeing):
        sim.seed(range(3))
        seen = sim.reset()
    views = np.array([FrameRenderer().view_beside_map(blind, slot)[:, :512] for slot in range(3)])
    differences = abs(views.reshape(3, 1, 64, 8, 64, 8, 3).mean(axis=(3, 5)) - seen["rgb"]).mean(axis=(2, 3, 4))
    assert differences.diagonal().max() < 5 < 10 < differences[~np.eye(3, dtype=bool)].min()


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::ResourceWarning")
@pytest.mark.slow
@pytest.mark.parametrize("count", [None, 2], ids=["single", "vector"])
def test_gymnasium_records_videos(divided, count):
    imageio_ffmpeg = pytest.importorskip("imageio_ffmpeg")
    options = {"pack": [divided], "sensors": ("rgb",), "render_mode": "rgb_array"}
    if count:
        env = gymnasium.wrappers.vector.RecordVideo(gymnasium.make_vec(ENV, count, **options), "videos")
    else:
        env = gymnasium.wrappers.RecordVideo(gymnasium.make(ENV, **options), "videos")
    env.reset(seed=0)
    for _ in range(3):
        env.step(np.ones(count, int) if count else 1)
    env.close()
    (video,) = Path("videos").glob("*.mp4")
    facts, *frames = imageio_ffmpeg.read_frames(str(video))
    assert math.prod(facts["size"]) == (count or 1) * 1024 * 512
    assert len(set(frames)) >= 4
