"""Environments in other processes, started in every way, once this process has rendered on several threads."""

import multiprocessing
import signal
from contextlib import closing
from functools import partial

import gymnasium
import pytest
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

from simgen.sim.registry import ENGINES, TASKS
from tests.conformance import Case, assert_same, every_case, play
from tests.conftest import EXPECTS_PYBULLET

# A process that is not forked spends seconds on its imports. The cases that are not named here are long.
TIERS = {("PointNav", "fork"): (), ("ObjectNav", "fork"): pytest.mark.slow, ("PointNav", "spawn"): pytest.mark.slow}
EVERY_TASK_AND_METHOD = pytest.mark.parametrize(
    ("task", "method"),
    [
        pytest.param(task, method, marks=TIERS.get((task, method), pytest.mark.long))
        for task in TASKS
        for method in multiprocessing.get_all_start_methods()
    ],
)
PATIENCE = 300

pytestmark = pytest.mark.filterwarnings("ignore:.*is multi-threaded, use of fork:DeprecationWarning")


@pytest.fixture(autouse=True)
def no_deadlock():
    """A worker that hangs fails the test, and is ended with it."""
    before, signal_handler = set(multiprocessing.active_children()), signal.getsignal(signal.SIGALRM)

    def end_workers(*_):
        for worker in set(multiprocessing.active_children()) - before:
            worker.kill()

    signal.signal(signal.SIGALRM, end_workers)
    signal.alarm(PATIENCE)
    yield
    signal.alarm(0)
    signal.signal(signal.SIGALRM, signal_handler)


@pytest.fixture
def cases(task):
    """One for each engine. Each has been stepped and rendered here, and is still open when the workers start."""
    engines = [engine for engine in ENGINES if engine != "pybullet" or EXPECTS_PYBULLET]
    chosen = [Case(task, engine, "rough") for engine in engines]
    running = [case.batch(64, threads=2) for case in chosen[:1]] + [c.single(render_mode="rgb_array") for c in chosen]
    for env in running:
        env.reset(seed=0)
        list(play(env, chosen[0].actions(64, steps=2)))
        env.render()
    yield chosen
    for env in running:
        env.close()


def makers(cases):
    return [partial(gymnasium.make, case.id, render_mode="rgb_array", **case.options) for case in cases]


@EVERY_TASK_AND_METHOD
def test_gymnasiums_workers_play_as_this_process_does(cases, method):
    results, actions = [], cases[0].actions(len(cases), steps=14)
    for kind in (SyncVectorEnv, partial(AsyncVectorEnv, context=method)):
        with closing(kind(makers(cases))) as envs:
            results.append([envs.reset(seed=0), *play(envs, actions), envs.render()])
    assert_same(*results)


@EVERY_TASK_AND_METHOD
def test_sb3s_workers_play_as_this_process_does(cases, method):
    results, actions = [], cases[0].actions(len(cases), steps=14)
    for kind in (DummyVecEnv, partial(SubprocVecEnv, start_method=method)):
        with closing(kind(makers(cases))) as envs:
            envs.seed(0)
            results.append([envs.reset(), envs.get_images()])
            # One of SB3's classes gives rewards in float32, and the other in float64.
            results[-1] += [(seen, rewards.astype("f4"), *rest) for seen, rewards, *rest in play(envs, actions)]
    assert_same(*results)


@every_case(styles=["rough"])
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
def test_a_threaded_batch_carries_on_in_a_forked_child(case):
    size = 64 if case.engine == "fast" else 4
    envs, actions = case.batch(size, threads=2), case.actions(size, steps=6)
    envs.reset(seed=0)
    list(play(envs, actions[:3]))
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=lambda: sender.send(list(play(envs, actions[3:]))))
    with receiver:
        with sender:
            child.start()
        assert_same(receiver.recv(), list(play(envs, actions[3:])))
    child.join()
