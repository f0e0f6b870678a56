"""Loading lazily, the memory cap, and swapping worlds."""

import gc
import pickle
import shutil
import subprocess
import sys
import weakref

import gymnasium
import numpy as np
import pytest

import simgen
from simgen.sim.envs import get_simulator
from simgen.sim.scene_cache import size_of
from tests.scenes import world
from tests.sim.playing import ID


def yard(length):
    return world(f"ground({length + 2}, 4)\nepisode(start=(1, 2, 0), goal=({length + 1}, 2))")


def test_a_world_is_read_only_when_it_is_played(pack, tmp_path):
    copy = simgen.load_pack(shutil.copytree(pack.path, tmp_path / "copy"))
    shutil.rmtree(copy.preview(1).parent)
    env = gymnasium.make(ID, pack=copy)
    env.reset(options={"world": 0})
    assert env.unwrapped.episodes(1) == list(range(8))
    with pytest.raises(simgen.InputError, match="Cannot read"):
        env.reset(options={"world": 1})


@pytest.mark.parametrize("share", [1e-6, 0.5])
def test_under_a_memory_cap_play_is_the_same(varied, share):
    def play(**options):
        envs = gymnasium.make_vec(ID, num_envs=2, pack=varied, max_steps=3, **options)
        envs.reset(seed=0)
        seen, held = [], []
        for step in range(60):
            envs = pickle.loads(pickle.dumps(envs)) if step == 30 else envs
            observation, reward, *_ = envs.step(np.zeros(2, int))
            seen.append(np.column_stack([observation["lidar"], reward]))
            nav_buffer = get_simulator(envs).scene_cache.nav_buffer
            distinct = {id(nav_buffer[place]): nav_buffer[place] for place in range(len(nav_buffer.items))}
            held.append((len(distinct), size_of(tuple(distinct.values())), get_simulator(envs).scene_cache.bytes))
        return np.array(seen), *np.max(held, axis=0)

    expected, all_worlds, _, all_bytes = play()
    seen, worlds, nav_bytes, counted = play(cache_mb=share * all_bytes / 2**20)
    np.testing.assert_array_equal(seen, expected)
    assert all_worlds == len(varied)
    assert nav_bytes <= counted < all_bytes
    assert worlds <= (3 if share < 0.1 else len(varied) - 1)


def test_a_swap_lets_episodes_finish_and_then_frees_the_old_world():
    envs = gymnasium.make_vec(ID, 2, pack=[yard(9)] * 2, max_steps=3, autoreset_mode="SameStep")
    envs.swap_worlds([0], [old := yard(5)])
    gone, forward = weakref.ref(old), np.zeros(2, int)
    envs.set_next_levels([0, 1])
    envs.reset(seed=0)
    envs.set_next_levels([(0, 0)], [1])
    envs.swap_worlds(0, yard(20))
    envs.set_world_weights([1, 0])
    assert envs.num_worlds == 2
    distances = [envs.step(forward)[4]["geodesic_distance"].tolist() for _ in range(3)]
    assert distances == [[4.75, 8.75], [4.5, 8.5], [20, 20]]
    envs.swap_worlds([1], [yard(7)])
    envs.set_next_levels([1], [0])
    del old
    gc.collect()
    assert gone() is None


@pytest.mark.parametrize("options", [{"engine": "mujoco"}, {"render_mode": "rgb_array"}])
def test_an_episode_outlives_the_rebuilding_of_its_pack(options):
    old = world("ground(9, 4)\nbox('carton', (0.2, 0.2, 0.2), at=(1.5, 2))\nepisode(start=(1, 2, 0), goal=(8, 2))")
    env = gymnasium.make(ID, pack=simgen.write_pack([old], "pack"), **options).unwrapped
    env.reset()
    env.swap_worlds([0], simgen.write_pack([yard(20)], "pack", force=True))
    assert [env.step(0)[4]["collided"] for _ in range(2)] == [True, True]
    assert (env.render() is None) == ("engine" in options)
    assert env.reset()[1]["geodesic_distance"] == 20


def test_reading_worlds_again_and_again_gets_one_warning(caplog):
    envs = gymnasium.make_vec(ID, 1, pack=[yard(5)] * 3, cache_mb=1e-6)
    for count in range(120):
        envs.reset(options={"world": count % 3})
    assert caplog.text.count("Raise `cache_mb=`") == 1


def test_swapping_for_ever_takes_no_more_room():
    envs, yards = gymnasium.make_vec(ID, 4, pack=[yard(5)] * 3, max_steps=2), [yard(6), yard(7)]
    envs.reset(seed=0)
    for step in range(100):
        envs.swap_worlds([step % 3], [yards[step % 2]])
        envs.step(np.zeros(4, int))
    assert len(get_simulator(envs).scene_cache.nav_buffer.items) <= 8


@pytest.mark.parametrize(("indices", "words"), [([0], "2 different"), ([1, 1], "2 different"), ([0, 4], "no world 4")])
def test_a_bad_swap_changes_nothing(divided, indices, words):
    envs = gymnasium.make_vec(ID, 1)
    with pytest.raises(simgen.InputError, match=words):
        envs.swap_worlds(indices, [divided, divided])
    assert len(envs.episodes(0)) == len(envs.episodes(1)) > 1


@pytest.mark.slow
def test_the_first_step_needs_no_heavy_library():
    code = f"""
import sys, gymnasium, simgen
env = gymnasium.make("{ID}")
env.reset()
env.step(0)
print(*(name for name in ("torch", "mujoco", "matplotlib", "trimesh") if name in sys.modules), end="")
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == ""
