import itertools

import pytest
import shapely

from simgen.scene.assets.catalogue import load_catalogue
from simgen.world.outlines import part_outline

DESIGNS = load_catalogue().designs


def cover(asset, low, high):
    """What an asset covers of the ground between two heights."""
    rings = [part_outline(part, low, high) for part in asset.parts]
    return shapely.union_all([shapely.Polygon(ring) for ring in rings if ring is not None])


@pytest.mark.parametrize("category", ["tower", "apartment_block", "shop_building", "cottage", "townhouse", "factory"])
def test_a_building_is_one_solid_that_fills_a_lot_of_any_size(category):
    design = DESIGNS[category]
    for variation, size in enumerate(itertools.product((6, 17, 40), (6, 17, 40), design.height)):
        asset = design.make(size, design.colours[0], variation)
        assert all(0.95 * want <= got <= want + 1e-3 for got, want in zip(asset.size, size, strict=True)), size
        assert len(asset.parts) <= 40
        ground = cover(asset, 0.0, 1.0)
        assert ground.geom_type == "Polygon"
        assert not ground.interiors
        assert ground.area > 0.7 * size[0] * size[1]


@pytest.mark.parametrize("category", ["tree", "oak", "pine", "birch", "dead_tree", "street_lamp", "cafe_table"])
def test_there_is_headroom_under_crowns_arms_and_parasols(category):
    design = DESIGNS[category]
    for height, variation in itertools.product(design.height, range(4)):
        asset = design.make((*design.size()[:2], height), design.colours[0], variation)
        assert shapely.Point(0, 0).buffer(0.42).covers(cover(asset, 0.0, 1.89))
        assert asset.size[0] > 1.4
