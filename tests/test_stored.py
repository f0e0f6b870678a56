"""What each released format wrote must still open, and mean the same. Never regenerate `stored/`."""

from pathlib import Path

import gymnasium
import pytest

import simgen

FORMAT_1 = Path(__file__).parent / "stored" / "1"


def test_a_format_1_pack_opens_whole():
    (world,) = pack = simgen.load_pack(FORMAT_1 / "pack")
    assert world.hash == "1e4f99b58531f4ffdc734139ae6e2553d4c7528bbb5dc9bdb42a14f6a92299ab"
    assert (world.origin.parameters, len(world.rooms), len(world.doors)) == ({"knob": 0.5}, 2, 1)
    assert simgen.check(pack).ok
    assert simgen.evaluate("oracle", pack).success == 1


def test_a_format_1_policy_senses_and_acts_as_it_did():
    run = simgen.load_run(FORMAT_1 / "run")
    assert (run.steps, len(run.history), run.snapshots[0]) == (122_880, 15, 0)
    env = gymnasium.make("simgen/PointNav-v0", pack=FORMAT_1 / "pack")
    act, (observation, _), actions = run.policy().attach(env, seed=0), env.reset(options={"episode": 0}), ""
    for _ in range(40):
        actions += str(action := act(observation))
        observation, *_ = env.step(action)
    assert actions == "2002102012220221021221000011012001210010"
    assert observation["memory"] @ range(147) == pytest.approx(1836.96875)
