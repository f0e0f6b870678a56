"""The built-in families: that they pass, that seeds differ in layout, and that nothing in them is absurd."""

import functools
from collections import Counter

import pytest
import shapely

import simgen
from tests.scenes import all_of, footprint, land, sight

DISTRICTS = ("downtown", "residential", "industrial")
CASES = [(name, None) for name in simgen.list_families() if name != "city"] + [("city", name) for name in DISTRICTS]
# The largest worlds, which the quick tests leave out.
LARGE = ("forest", "office", "downtown", "industrial")


def slow_if_large(*case):
    return pytest.param(*case, marks=[pytest.mark.slow] if case[0] in LARGE or case[-1] in LARGE else [])


@functools.cache
def worlds(name, district):
    settings = {"district": district, "size": 80} if district else {}
    return [simgen.load_family(name).build(seed, settings, sampling=simgen.Sampling(2)) for seed in range(3)]


def contents(built, room):
    floor = shapely.Polygon(room.outline)
    return [item for item in built.objects if not item.is_wall and floor.contains(shapely.Point(item.position[:2]))]


@pytest.mark.parametrize(("name", "district"), [slow_if_large(*case) for case in CASES])
def test_a_family_is_short_and_its_seeds_pass_and_differ_in_layout_and_look(name, district):
    assert len(simgen.load_family(name).program.splitlines()) < 55
    built = worlds(name, district)
    large = [frozenset(o.position for o in each.objects if max(o.asset.size[:2]) > 1.5) for each in built]
    assert len(set(large)) == len({each.ambience for each in built}) == 3


@pytest.mark.parametrize(
    "name", [slow_if_large(name) for name in ("flat", "house", "office", "warehouse", "supermarket")]
)
def test_indoors_things_are_in_their_rooms_and_no_room_is_bare(name):
    homes = {"toilet": {"bathroom", "restroom"}, "stove": {"kitchen"}, "bed": {"bedroom"}, "bathtub": {"bathroom"}}
    for built in worlds(name, None):
        for room in built.rooms:
            here = contents(built, room)
            assert room.kind == "hall" or len(here) >= 2, room.id
            assert all(room.kind in homes.get(item.category, {room.kind}) for item in here)
            for sofa in (item for item in here if "sofa" in item.category and room.kind == "living_room"):
                (tv,) = (item for item in here if item.category == "tv")
                assert (tv.yaw - sofa.yaw) % 360 == 180
                assert sight(tv).intersects(footprint(sofa).buffer(0.3))


@pytest.mark.parametrize("district", [slow_if_large(name) for name in DISTRICTS])
def test_vehicles_keep_off_pavements_and_everything_else_off_roads(district):
    for built in worlds("city", district):
        pavement, road = land(built, "pavement"), land(built, "road")
        vehicles = all_of(built, "car", "van", "truck", "forklift")
        assert vehicles
        assert not any(footprint(item).intersects(pavement) for item in vehicles)
        on_road = Counter(item.category for item in built.objects if road.contains(shapely.Point(item.position[:2])))
        assert set(on_road) <= {"car", "van", "truck"}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "district"), CASES)
def test_each_parameter_works_at_its_ends(name, district):
    family = simgen.load_family(name)
    for parameter in family.parameters.values():
        for value in {parameter.low, parameter.high if parameter.name not in ("size", "width", "depth") else None} - {
            None
        }:
            settings = {**({"district": district, "size": 80} if district else {}), parameter.name: value}
            trials = (family.attempt(seed, settings, sampling=simgen.Sampling(2)) for seed in range(2))
            assert any(trial.report.ok for trial in trials), settings
