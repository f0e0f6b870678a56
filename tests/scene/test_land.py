import pytest
import shapely

from tests.scenes import all_of, footprint, land, sight, world

SEEDS = pytest.mark.parametrize("seed", range(3))


@SEEDS
def test_streets_join_up_between_pavements_and_buildings_face_them(seed):
    built = world("ground(120, 100)\nplace('shop_building', fill=lots(streets(), material='soil'), margin=1)", seed)
    roads, pavements, lots = (land(built, kind) for kind in ("road", "pavement", "lot"))
    assert roads.geom_type == "Polygon"
    assert roads.area + pavements.area + lots.area == pytest.approx(120 * 100, rel=1e-3)
    assert shapely.union_all([roads, pavements, lots]).area == pytest.approx(120 * 100, rel=1e-3)
    assert lots.distance(roads) == pytest.approx(3, abs=0.01)
    assert roads.contains(land(built, "marking"))
    shops = all_of(built, "shop_building")
    assert len(shops) == sum(region.kind == "lot" for region in built.regions) > 10
    for shop in shops:
        assert lots.buffer(0.01).contains(footprint(shop))
        assert sight(shop, shop.asset.size[0] / 2 + 4.5).intersects(roads)


@SEEDS
def test_paths_join_their_stops_to_the_edge_and_stay_clear(seed):
    built = world(
        """
        ground(50, 40)
        stops = [region("plaza", radius=4), region("playground", radius=3)]
        paths(through=stops, entrances=3, loops=1)
        place("crate", count=60)
        """,
        seed,
    )
    network = land(built, "path", "plaza", "playground")
    assert network.geom_type == "Polygon"
    assert len(shapely.get_parts(shapely.line_merge(network.intersection(shapely.box(0, 0, 50, 40).exterior)))) >= 2
    assert not land(built, "plaza").intersects(land(built, "playground"))
    assert not any(footprint(crate).intersects(land(built, "path").buffer(-0.001)) for crate in built.objects)


def test_a_later_region_takes_its_ground_from_an_earlier_one_and_is_cut_to_the_ground():
    built = world("""
        ground(20, 10)
        lawn = region("lawn", size=(30, 10))
        region("yard", size=(14, 10))
        region("corner", size=(4, 4))
        place("bin", within=lawn, count=10)
        place("stool", within="corner", count=3)
        region("rug", under=place("table", at=(8, 5)), colour="#112233")
    """)
    assert [(region.kind, shapely.Polygon(region.outline).area) for region in built.regions[:2]] == [
        ("lawn", 200),
        ("yard", 140),
    ]
    assert all(item.position[0] > 14 for item in all_of(built, "bin"))
    assert all(max(item.position[:2]) < 4 for item in all_of(built, "stool"))
    assert (built.regions[2].kind, built.regions[2].finish.colour) == ("rug", "#112233")
    assert land(built, "rug").contains(footprint(all_of(built, "table")[0]))


@SEEDS
def test_where_two_roads_cross_no_car_parks_and_the_lights_stand(seed):
    built = world(
        """
        ground(60, 60)
        roads = [road([(0, 30), (60, 30)]), road([(30, 0), (30, 60)])]
        place("traffic_light", along=roads, against="corner", count=4)
        place(["car", "bench"], along=roads, spacing=7)
        """,
        seed,
    )
    junction = shapely.box(26.5, 26.5, 33.5, 33.5)
    assert max(footprint(light).distance(junction) for light in all_of(built, "traffic_light")) < 1.5
    assert min(footprint(car).distance(junction) for car in all_of(built, "car")) > 4
    assert min(built.object_counts["car"], built.object_counts["bench"]) > 3


def test_nothing_stands_in_water_and_every_copy_gets_its_rug():
    built = world("""
        ground(30, 30)
        region("lake", radius=10, at=(15, 15), material="water")
        region("rug", under=place("table", density=0.8)[0])
    """)
    assert not any(land(built, "lake").intersects(footprint(table).buffer(-0.001)) for table in built.objects)
    assert len(built.objects) > 3
    assert all(land(built, "rug").contains(footprint(table)) for table in built.objects)
