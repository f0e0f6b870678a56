"""Every task, sensor and engine, against Gymnasium's and SB3's own checkers and implementations."""

import copy
import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.env_checker import check_env as check_env_sb3
from stable_baselines3.common.vec_env import DummyVecEnv

from simgen.sim.envs import get_simulator
from simgen.sim.registry import TASKS
from tests.conformance import STYLES, Case, assert_same, every_case, play, rooms

BOTH_MODES = pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP], ids=["next", "same"])
# SB3 would have every picture be bytes with channels, which metres and ids are not.
IMAGE_ADVICE = r".*observation (space )?(depth is an image but|semantic has an unconventional shape)"


def rollout(env, actions, seed=0):
    return [env.reset(seed=seed), *play(env, actions)]


def give_a_head_start(case, batch, loop):
    """The first environment then ends early, and out of step with the others."""
    levels = [case.nearly_won()]
    batch.set_next_levels(levels, slots=[0])
    loop.envs[0].unwrapped.set_next_levels(levels)


def test_the_cases_cover_every_registered_environment():
    assert {name for name in gymnasium.registry if name.startswith("simgen/")} == {f"simgen/{t}-v0" for t in TASKS}


@every_case()
def test_both_checkers_pass_with_no_warning(case):
    check_env(case.single().unwrapped)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", IMAGE_ADVICE)
        check_env_sb3(case.single())


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("options", [{}, {"sensors": ()}], ids=str)
def test_both_checkers_pass_on_the_built_in_pack(task, options):
    check_env(gymnasium.make(Case(task).id, **options).unwrapped)
    check_env_sb3(gymnasium.make(Case(task).id, **options))


@every_case()
def test_twins_play_alike_whatever_their_past_and_their_threads(case):
    used, actions = case.batch(threads=2), case.actions(steps=14)
    other = rollout(used, actions, seed=10)
    expected = rollout(case.batch(threads=1), actions)
    assert_same(rollout(used, actions), expected)
    with pytest.raises(AssertionError):
        assert_same(other, expected)


@pytest.mark.parametrize("kind", STYLES["rough"]["noise"])
def test_each_kind_of_noise_shows_and_follows_the_seed(kind):
    case, level = Case(style="rough"), {"world": 0, "episode": 0}
    env = case.single(noise={kind: case.options["noise"][kind]})

    def seen(seed):
        return [env.reset(seed=seed, options=level)[0], *(env.step(np.ones(2, np.float32))[0] for _ in range(3))]

    assert_same(seen(1), seen(1))
    with pytest.raises(AssertionError):
        assert_same(seen(1), seen(2))


@every_case(styles=["plain"])
def test_a_sensor_reads_the_same_alone_as_among_the_others(case):
    actions = case.actions(2, steps=11)
    together = rollout(case.batch(2), actions)
    for sensors in [(), *zip(case.options["sensors"])]:
        expected = [({key: seen[key] for key in ("goal", *sensors)}, *rest) for seen, *rest in together]
        assert_same(rollout(case.batch(2, sensors=sensors), actions), expected)
    for key in case.options["sensors"]:
        assert np.ptp([seen[key] for seen, *_ in together], axis=0).any(), f"{key} never changes"


@every_case()
@BOTH_MODES
def test_the_native_batch_equals_gymnasiums_loop_over_single_environments(case, mode):
    ours = case.batch(autoreset_mode=mode)
    theirs = case.batch(vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode})
    assert type(ours) is not type(theirs)
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    assert ours.metadata["autoreset_mode"] == mode
    give_a_head_start(case, ours, theirs)
    results = rollout(ours, case.actions())
    assert_same(results, rollout(theirs, case.actions()))
    assert all(seen in ours.observation_space for seen, *_ in results)
    terminated, truncated = np.sum([step[2:4] for step in results[1:]], axis=(0, 2))
    assert terminated
    assert truncated


@every_case()
def test_the_sb3_batch_equals_sb3s_loop_over_single_environments(case):
    step_info = case.style != "plain"
    ours, theirs = case.sb3_batch(step_info=step_info), DummyVecEnv([case.single] * 3)
    give_a_head_start(case, ours, theirs)
    ours.seed(0), theirs.seed(0)
    assert_same(ours.reset(), theirs.reset())
    kinds = set()
    for actions in case.actions():
        (*step, infos), (*expected, expected_infos) = ours.step(actions), theirs.step(actions)
        assert_same(step, expected)
        for done, info, expected_info in zip(step[2], infos, expected_infos, strict=True):
            assert bool(info) == (done or step_info)
            if done:
                assert_same({key: info[key] for key in expected_info}, expected_info)
                kinds.add(info["TimeLimit.truncated"])
    assert kinds == {True, False}


@every_case()
@pytest.mark.parametrize("form", [Case.single, Case.batch])
def test_an_environment_pickled_mid_episode_carries_on_as_its_twin(case, form):
    """It is pickled as it runs into a carton, which a physics engine then has on the move."""
    env, actions = form(case, success_distance=0.4, end_on_collision=False), case.actions(steps=12)
    x, y, _ = next(item.position for item in rooms()[0].objects if item.category == "carton")
    env.reset(seed=0, options={"world": 0, "episode": 0, "start": (x - 0.4, y, 5)})
    ahead = np.full_like(actions[:3], (1, 0) if actions.ndim == 3 else 0)
    assert np.any([info["collided"] for *_, info in play(env, ahead)])
    assert (get_simulator(env).context.object_poses[0] is None) == (case.engine == "fast")
    twin = pickle.loads(pickle.dumps(env))
    assert_same([*play(twin, actions), twin.reset()], [*play(env, actions), env.reset()])


@every_case(styles=["plain", "flat"])
@pytest.mark.parametrize("form", ["single", "NextStep", "SameStep", "sb3"])
def test_what_was_returned_is_the_callers_own(case, form):
    """No later step writes to it, even if only a view of it is kept."""
    makers = {"single": case.single, "sb3": case.sb3_batch}
    env = makers[form]() if form in makers else case.batch(autoreset_mode=form)
    kept, copies = [views_of(env.reset())], []
    for result in play(env, case.actions(steps=12)):
        copies.append(copy.deepcopy(kept[-1]))
        kept.append(views_of(result))
    env.reset()
    assert_same(kept[:-1], copies)


@every_case(styles=["rough"])
def test_writing_on_what_was_returned_changes_nothing(case):
    env, actions = case.batch(autoreset_mode="SameStep"), case.actions(steps=12)
    expected = rollout(env, actions)
    result = env.reset(seed=0)
    for row, wanted in zip(actions, expected[1:], strict=True):
        for array in views_of(result):
            array.fill(1)
        assert_same(result := env.step(row), wanted)


def views_of(result):
    """A view of each array in a result, however deep."""
    if isinstance(result, np.ndarray) and result.dtype != object:
        return [result[...]]
    if isinstance(result, dict | list | tuple | np.ndarray):
        return [view for part in (result.values() if isinstance(result, dict) else result) for view in views_of(part)]
    return []


@every_case(styles=["plain", "rough"])
def test_the_flat_observation_is_gymnasiums_flattening_in_float32(case):
    keyed, flat, actions = case.single(), case.single(flatten=True), case.actions(steps=12)
    for (seen, *_), (vector, *_) in zip(rollout(keyed, actions), rollout(flat, actions), strict=True):
        assert_same(vector, gymnasium.spaces.flatten(keyed.observation_space, seen).astype(np.float32))
        assert vector in flat.observation_space


@every_case(styles=["plain"])
def test_a_batch_renders_the_frames_of_its_single_environments(case):
    ours, theirs = (case.batch(2, render_mode="rgb_array", vectorization_mode=mode) for mode in (None, "sync"))
    for envs in (ours, theirs):
        rollout(envs, case.actions(2, steps=12))
    assert_same(ours.render(), theirs.render())
    assert all(frame.dtype == np.uint8 and frame.shape[2] == 3 and np.ptp(frame) for frame in ours.render())
