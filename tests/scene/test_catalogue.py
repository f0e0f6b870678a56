import itertools

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

import simgen
from simgen.physics.mujoco_world import compile_world, settle
from simgen.scene.assets.catalogue import load_catalogue
from simgen.scene.assets.tables import load_room_kinds
from simgen.world.origin import ProgramOrigin
from simgen.world.world import SceneObject, World
from tests.scenes import by_id, world

DESIGNS = load_catalogue().designs
EXTREMES = [(0, 0, 0), (1, 1, 1), (0, 1, 0), (1, 0, 1)]


def sizes(design):
    """The least, the usual and the greatest size, and the two most lopsided ones."""
    spans = [span if isinstance(span, tuple) else (span, span) for span in (design.depth, design.width, design.height)]
    ends = [[span[end] for span, end in zip(spans, pick, strict=True)] for pick in EXTREMES]
    return {design.size(), *((depth, width or depth, height) for depth, width, height in ends)}


def loose_parts(asset):
    """The parts whose boxes no chain of touching boxes joins to the first."""
    low, high = np.array([part.extent for part in asset.parts]).transpose(1, 0, 2)
    touching = (np.maximum(low[:, None], low) - np.minimum(high[:, None], high) < 0.002).all(axis=2)
    labels = connected_components(touching)[1]
    return [part for part, label in zip(asset.parts, labels, strict=True) if label != labels[0]]


@pytest.mark.parametrize("category", sorted(DESIGNS))
def test_every_asset_is_in_one_piece_and_has_the_size_that_it_declares(category):
    design = DESIGNS[category]
    for size, variation in itertools.product(sizes(design), range(8)):
        asset = design.make(size, design.colours[0], variation)
        # Turned and random parts may fall short of the declared box, and nothing may stick out of it.
        assert all(0.85 * want <= got <= want + 1e-3 for got, want in zip(asset.size, size, strict=True)), asset.size
        assert min(part.bottom for part in asset.parts) == pytest.approx(0, abs=1e-4)
        assert not loose_parts(asset)
        assert all(
            part.shape in ("box", "cylinder") and part.turn[:2] == (0, 0) for part in asset.parts if part.surface
        )


@pytest.mark.parametrize("category", sorted(name for name, design in DESIGNS.items() if not design.fixed))
def test_every_loose_asset_stands_under_gravity(category):
    design = DESIGNS[category]
    assets = {
        design.make(size, design.colours[0], n) for size in sizes(design) for n in range(len(design.variants) or 1)
    }
    objects = tuple(SceneObject(str(n), category, asset, (20.0 * n, 0, 0), 20) for n, asset in enumerate(assets))
    settling = settle(compile_world(World((0, 0, 1, 1), objects, ProgramOrigin("", 0))))
    assert settling.moved.max() < 0.003
    assert settling.tilted.max() < 0.5


def test_no_word_means_two_things_and_rooms_name_real_assets():
    kinds = load_room_kinds()
    words = [word for name, entry in (DESIGNS | kinds).items() for word in (name, *entry.synonyms)]
    assert len(words) == len(set(words))
    assert {name for kind in kinds.values() for name in (*kind.hosts, *(f.asset for f in kind.furniture))} <= set(
        DESIGNS
    )


def test_synonyms_and_sizes():
    sofa = world("ground(8, 8)\nplace('Couch', at=(4, 4), width=3, depth=1, height=0.7)").objects[0]
    assert sofa.category == "sofa"
    assert sofa.asset.size == pytest.approx((1, 3, 0.7))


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
