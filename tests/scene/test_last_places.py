"""Places that the plainest search does not find."""

import math

import pytest

from simgen.benchmark.facts import holds
from simgen.generation.family import Family
from simgen.world.navigation import Sampling


def built(program, seed=0):
    return Family(program, "test").build(seed, sampling=Sampling(1))


@pytest.mark.parametrize("seed", range(2))
def test_paths_do_not_move_the_middle(seed):
    (statue,) = built('ground(40, 30)\npaths()\nplace("statue", middle=True)', seed).objects
    assert math.dist(statue.position[:2], (20, 15)) < 5


@pytest.mark.parametrize(
    ("program", "fact"),
    [
        ('place("checkout", room=room("shop_floor"), against="corner")', "checkout corner 1"),
        ('ground(20, 20)\nplace("oak", against="corner")', "oak corner 1"),
        ('ground(30, 20)\nplace("van", along=path([(0, 10), (30, 10)], width=1.2))', "van along path 1"),
    ],
)
def test_awkward_things_find_their_place(program, fact):
    assert holds(fact, built(program))
