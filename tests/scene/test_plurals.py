import pytest

from simgen.scene.assets.catalogue import singular

PAIRS = (
    "chairs chair, boxes box, benches bench, glasses glass, canopies canopy, pies pie, halves half, cacti cactus, "
    "cookies cookie, valves valve, menus menu"
)


@pytest.mark.parametrize("pair", PAIRS.split(", "))
def test_a_plural_becomes_its_singular_which_stays_as_it_is(pair):
    many, one = pair.split()
    assert singular(many) == one
    assert singular(one) == one
