import math
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import simgen
from tests.scenes import world

ID = "simgen/PointNav-v0"


@pytest.mark.parametrize(
    "options", [{}, {"stop_action": True}, {"actions": "continuous"}, {"success_distance": 0.2}], ids=str
)
def test_the_oracle_finishes_every_episode(pack, options):
    scores = simgen.evaluate("oracle", pack, **options)
    assert scores.episodes == 48
    assert scores.success == 1
    # Its last step overshoots into the goal region, so it drives a little further than the shortest path to that.
    assert scores.spl > 0.95
    assert np.mean([min(1, result.shortest / result.walked) for result in scores.results]) > 0.97


def test_the_oracle_drives_a_single_environment_and_recovers_when_overruled(divided):
    env = gymnasium.make(ID, pack=[divided])
    act, (observation, info) = simgen.load_policy("oracle").attach(env), env.reset()
    for step in range(300):
        observation, _, terminated, _, info = env.step(1 if step % 9 == 4 else act(observation))
        if terminated:
            break
    assert info["is_success"]


def test_every_episode_is_played_once_however_many_there_are():
    built = world("ground(6, 6)", sampling=simgen.Sampling(150))
    results = simgen.evaluate("greedy", [built, built]).results
    assert [(result.world, result.episode) for result in results] == [(w, e) for w in (0, 1) for e in range(150)]
    for result in results:
        assert tuple(result.path[0]) == built.episodes[result.episode].start[:2]
        assert math.dist(result.path[-1], built.episodes[result.episode].goal) < 1


def test_the_four_metrics_by_hand():
    built = world("ground(12, 4)\nepisode((1, 2, 0), (5, 2))\nepisode((1, 2, 180), (5, 2))")
    arrives, leaves = simgen.evaluate(lambda observation: 0, [built], success_distance=1.1).results
    # Twelve steps drive 3 m, and the goal region is 2.9 m away. Point n of the 13 on each is 0.1 n / 12 m off.
    assert (arrives.success, arrives.spl, arrives.soft_spl) == pytest.approx((True, 2.9 / 3, 2.9 / 3))
    assert arrives.ndtw == pytest.approx(math.exp(-0.65 / (1.1 * 13)))
    assert (leaves.success, leaves.spl, leaves.soft_spl, len(leaves.path)) == (False, 0, 0, 501)


def test_greedy_gets_round_obstacles_that_stop_a_beeline_and_random_does_not_arrive():
    lines = ["ground(14, 10)", "box('block', (1, 2, 1), (7, 5))"] + [
        f"episode((2, {4.6 + y / 10}, 0), (12, 5))" for y in range(9)
    ]
    worlds = [world("\n".join(lines))]
    assert simgen.evaluate("greedy", worlds).success == 1
    assert simgen.evaluate(lambda observation: 0, worlds).success == 0
    assert simgen.evaluate("random", worlds).success < 0.3


def test_the_seed_decides_the_result(pack):
    first, again, other = (simgen.evaluate("random", pack, seed=seed, max_steps=30).as_dict() for seed in (1, 1, 2))
    assert first == again != other


def test_a_function_loads_by_import_path_from_the_current_folder(divided):
    Path("my_navigator.py").write_text(
        "def spin(observation):\n    assert observation['lidar'].shape == (64,)\n    return 1\n"
    )
    assert np.ptp(simgen.evaluate("my_navigator:spin", [divided], max_steps=5).results[0].path, axis=0).max() == 0
    with pytest.raises(simgen.InputError, match="Cannot load the policy my_navigator:drive"):
        simgen.load_policy("my_navigator:drive")
    with pytest.raises(simgen.SimgenError, match="KeyError"):
        simgen.evaluate(lambda observation: observation["rgb"], [divided])


def test_a_subclass_of_policy_gets_whole_batches(pack):
    class Forward(simgen.Policy):
        def attach(self, env, seed=0):
            return lambda batch: np.zeros(len(batch["goal"]), dtype=int)

    assert simgen.evaluate(Forward(), pack).as_dict() == simgen.evaluate(lambda observation: 0, pack).as_dict()


def test_what_would_falsify_the_scores_is_refused(pack):
    with pytest.raises(simgen.InputError, match="autoreset_mode"):
        simgen.evaluate("oracle", pack, autoreset_mode="SameStep")
    with pytest.raises(simgen.InputError, match="not a policy"):
        simgen.evaluate(object(), pack)
