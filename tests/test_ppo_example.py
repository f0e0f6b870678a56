"""examples/ppo.py treats endings rightly, keeps to the public API, and learns."""

import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
import torch

import simgen

PATH = Path(__file__).parent.parent / "examples" / "ppo.py"
ppo = SimpleNamespace(**runpy.run_path(str(PATH)))


def test_it_uses_the_public_api_alone():
    source = PATH.read_text()
    assert set(re.findall(r"\bsimgen\.(\w+)", source)) <= set(simgen.__all__)
    assert not re.search(r"from simgen|\._[a-z]", source)


def test_a_truncation_falls_back_on_the_last_value_and_a_termination_does_not():
    """The second step is in turn nothing special, a termination and a truncation."""
    rewards, values = torch.ones(3, 3), torch.tensor([0.0, 0, 10, 0]).expand(3, 4).T
    terminated, truncated = torch.zeros(2, 3, 3, dtype=bool)
    terminated[1, 1] = truncated[1, 2] = True
    carry = ppo.GAMMA * ppo.GAE_LAMBDA
    second = np.array([1 + 10 * ppo.GAMMA - 9 * carry, 1, 1 + 10 * ppo.GAMMA])
    gains = ppo.compute_gae(rewards, values, terminated, truncated)
    np.testing.assert_allclose(gains[:2], [1 + carry * second, second], rtol=1e-5)


def test_steps_that_only_reset_are_left_out_and_failed_episodes_are_played_again(varied):
    envs = gymnasium.make_vec(ppo.ENV, 4, pack=varied, reward=ppo.careful_reward, max_steps=3, **ppo.OPTIONS)
    played, step = [], envs.step
    envs.step = lambda actions: played.append(step(actions)) or played[-1]
    always = SimpleNamespace(random=np.zeros)
    agent, teacher = ppo.Agent(envs.single_observation_space, 3), ppo.Teacher(envs, always)
    data, wins = next(ppo.collect_rollouts(envs, agent, teacher, seed=0))
    assert [len(column) for column in data] == [4 * ppo.ROLLOUT_STEPS * 3 // 4] * 5
    assert wins == [False] * ppo.ROLLOUT_STEPS
    assert len({(*info["world"], *info["episode_index"]) for *_, info in played}) == 1


@pytest.mark.slow
def test_it_learns():
    threads = torch.get_num_threads()
    before, after = ppo.main(steps=160_000)
    torch.set_num_threads(threads)
    assert before < 0.2
    assert after > 0.6
