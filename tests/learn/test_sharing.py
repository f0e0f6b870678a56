"""An evaluation that is shared out among local workers. tests/core/parallel/test_cluster.py has the same on Ray."""

import pytest

import simgen
from tests.scenes import world


@pytest.mark.slow
@pytest.mark.parametrize("task", ["PointNav", "ObjectNav"])
def test_every_episode_is_played_once_and_keeps_its_world(task):
    worlds = [world("ground(9, 9)\nplace('bench')\nplace('barrel')", seed) for seed in range(19)]
    alone, shared = (simgen.evaluate("oracle", worlds, task=task, workers=workers) for workers in (1, 2))
    rows = [[(each.world, each.episode, each.shortest, each.steps) for each in one.results] for one in (alone, shared)]
    assert rows[0] == rows[1]
    assert shared.worlds == 19


@pytest.mark.parametrize(
    ("policy", "more", "cause"),
    [(lambda _: 0, {}, "cannot be sent to a worker"), ("oracle", {"gif": "a.gif"}, "`gif=`")],
)
def test_what_cannot_be_shared_out_is_refused(divided, policy, more, cause):
    with pytest.raises(simgen.InputError, match=cause):
        simgen.evaluate(policy, [divided], workers=2, **more)
