import pytest

import simgen
from simgen.apps.studio import browse
from simgen.apps.studio.drafts import WorldRef
from simgen.world.origin import Expectation


def found(search):
    return [asset["name"] for asset in browse.assets(search)]


@pytest.mark.parametrize(
    ("search", "name"),
    [
        ("chairs", "chair"),
        ("Benches ", "bench"),
        ("bookshelves", "bookshelf"),
        ("couches", "sofa"),
        ("office-chairs", "office_chair"),
        ("chair, office", "office_chair"),
        ("cha", "chair"),
    ],
)
def test_an_asset_is_found_by_its_plural_its_synonyms_and_the_start_of_its_name(search, name):
    assert name in found(search)


def test_a_plural_finds_what_its_singular_does_and_no_more():
    assert found("chairs") == found("chair")
    assert "table" not in found("chairs")
    assert "bucket" not in found("bus")
    assert len(found("")) == len(simgen.list_assets())


def test_a_pack_says_how_many_of_its_worlds_differ_and_which_are_partial(workspace):
    whole = simgen.Family("ground(6, 6)").build()
    partial = simgen.Family("ground(7, 7)", expectation=Expectation(unmet=("barn (ignored)",))).build()
    simgen.write_pack([whole, partial, whole], workspace.root / "mixed")
    gallery = browse.gallery(workspace, WorldRef(pack="mixed", world=1))
    assert gallery["distinct"] == 2
    assert gallery["partial"] == 1
    assert [card["unmet"] for card in gallery["cards"]] == [(), ("barn (ignored)",), ()]
    assert gallery["chosen"]["report"]["checks"]["request"] == "partial"
