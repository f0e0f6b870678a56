from pathlib import Path

import pytest

import simgen
from simgen.core.files.library import BUILT_IN
from simgen.sim.categories import CATEGORY_COUNT, CEILING, FLOOR, NOTHING, STRUCTURES, WALL

LISTED = (BUILT_IN / "assets" / "categories.txt").read_text().split()


def test_every_built_in_category_is_listed_once_below_the_ids_of_other_names():
    assert {asset.name for asset in simgen.list_assets()} | STRUCTURES <= set(LISTED)
    assert len(set(LISTED)) == len(LISTED) <= 512


def test_the_ids_of_released_categories_never_change():
    released = (Path(__file__).parent.parent / "stored" / "categories.txt").read_text().split()
    assert [simgen.category_id(name) for name in released] == list(range(len(released)))
    assert [released[number] for number in (NOTHING, FLOOR, CEILING, WALL)] == ["nothing", "floor", "ceiling", "wall"]


def test_any_other_name_has_an_id_from_its_checksum():
    # 0xCBF43926 is the published check value of CRC-32.
    assert simgen.category_id("123456789") == 512 + 0xCBF43926 % 3584
    assert all(512 <= simgen.category_id(f"thing_{n}") < CATEGORY_COUNT for n in range(2000))


def test_a_category_is_a_name():
    with pytest.raises(simgen.InputError, match="such as 'chair'"):
        simgen.category_id(7)


def test_only_a_built_in_id_has_a_name():
    assert [simgen.category_name(simgen.category_id(name)) for name in ("sofa", "my_thing")] == ["sofa", None]
    with pytest.raises(simgen.InputError, match="category's id"):
        simgen.category_name("sofa")
