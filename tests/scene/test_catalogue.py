import pytest

import simgen
from simgen.scene.catalogue import load_catalogue
from simgen.scene.room_kinds import load_room_kinds
from tests.scenes import by_id, world

DESIGNS = load_catalogue().designs


@pytest.mark.parametrize("category", sorted(DESIGNS))
def test_every_asset_stands_and_has_the_size_that_it_declares(category):
    built = world(f"ground(14, 14)\nplace('{category}', at=(7, 7), yaw=20)\nplace('{category}', count=2)")
    assert built.objects[0].asset.size == pytest.approx(DESIGNS[category].size(), abs=1e-3)
    assert min(part.bottom for part in built.objects[0].asset.parts) == pytest.approx(0, abs=1e-4)


def test_no_word_means_two_things_and_rooms_name_real_assets():
    kinds = load_room_kinds()
    words = [word for name, entry in (DESIGNS | kinds).items() for word in (name, *entry.synonyms)]
    assert len(words) == len(set(words))
    assert {name for kind in kinds.values() for name in (*kind.hosts, *(f.asset for f in kind.furniture))} <= set(
        DESIGNS
    )


def test_synonyms_and_sizes():
    sofa = world("ground(8, 8)\nplace('Couch', at=(4, 4), width=3, depth=1, height=0.7)").objects[0]
    assert (sofa.category, sofa.asset.size) == ("sofa", pytest.approx((1, 3, 0.7)))


def write_design(tmp_path, size):
    (tmp_path / "assets" / "catalogue").mkdir(parents=True)
    design = f"plinth: {{depth: 0.5, height: 1, mass: 9, parts: [{{size: {size}, at: [0, 0, 0]}}]}}"
    (tmp_path / "assets" / "catalogue" / "mine.yaml").write_text(design)


def test_a_users_designs_are_found_in_the_current_folder(tmp_path):
    write_design(tmp_path, "[d, w/2, h - 0.25]")
    assert by_id(world("ground(8, 8)\nplace('plinth')"))["plinth_1"].asset.size == (0.5, 0.25, 0.75)


@pytest.mark.parametrize("formula", ["len('x')", "q", "d ** 2", "1/0"])
def test_a_formula_is_arithmetic_and_nothing_else(tmp_path, formula):
    write_design(tmp_path, f'[d, w, "{formula}"]')
    with pytest.raises(simgen.InputError, match=r"mine\.yaml.*plinth.*cannot work out"):
        world("ground(8, 8)")
