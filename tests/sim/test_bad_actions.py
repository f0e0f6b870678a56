"""An action that is refused changes nothing, in any form of the environment."""

import numpy as np
import pytest

import simgen
from simgen.sim.envs import get_simulator
from simgen.sim.registry import ENGINES
from tests.conformance import Case, assert_same

BAD = {
    "plain": [3, -1, 2**40, 0.5, np.nan, np.inf, "left", None, [0, 1]],
    "flat": [4, np.nan],
    "rough": [[np.nan, 0], [0, np.nan], [np.inf, 0], [0, -np.inf], [1], [1, 0, 0], 0, ["a", "b"], [None, 0]],
}


@pytest.mark.parametrize("form", ["single", "batch", "sb3_batch"])
@pytest.mark.parametrize("style", BAD)
@pytest.mark.parametrize("engine", ENGINES)
def test_a_bad_action_is_refused_and_the_episode_goes_on_as_if_it_had_not_come(engine, style, form):
    case = Case(engine=engine, style=style)
    env, twin = (getattr(case, form)(sensors=("lidar",), max_steps=50) for _ in range(2))
    for each in (env, twin):
        (each.seed(1), each.reset()) if form == "sb3_batch" else each.reset(seed=1)
    for bad, good in zip(BAD[style], case.actions(), strict=False):
        before = get_simulator(env).states.copy()
        with pytest.raises(simgen.InputError, match=r"must be (an integer from 0 to [23]|two finite numbers)"):
            env.step(bad if form == "single" else [*good[:2].tolist(), bad])
        assert (get_simulator(env).states == before).all()
        assert_same(*(each.step(good[0] if form == "single" else good) for each in (env, twin)))
