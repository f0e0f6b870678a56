import pytest

from simgen.scene.assets.catalogue import load_catalogue
from simgen.scene.assets.tables import load_palettes, load_room_kinds
from tests.scenes import all_of, family, footprint, world

KINDS = {name: kind for name, kind in load_room_kinds().items() if kind.furniture}


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_of_room_can_be_furnished(name):
    counts = world(f"door(room('hall'), room({name!r}))\nfurnish({name!r})").object_counts
    listed = set()
    for entry in (*KINDS[name].furniture, *KINDS[name].extras):
        assert entry.relation is None or entry.relation[1] in listed
        assert {entry.asset, *entry.others} <= set(load_catalogue().designs)
        listed.add(entry.asset)
    for entry in KINDS[name].furniture:
        assert sum(counts.get(asset, 0) for asset in {entry.asset, *entry.others}) >= entry.count


def test_clutter_adds_extras_and_without_takes_things_away():
    def counts(arguments):
        return world(f"furnish(room('lounge', area=34), {arguments})").object_counts

    bare, full = counts("clutter=0"), counts("clutter=1")
    assert sum(bare.values()) == 4 + 4
    assert sum(full.values()) > 16
    fewer = set(counts("clutter=1, without=['television', 'plant']"))
    assert {"tv", "plant", "coffee_table"} & fewer == {"coffee_table"}


def test_what_the_program_placed_stands_in_for_the_usual_thing():
    built = world("r = room('bedroom', area=20)\nplace('bed', room=r, width=1.8)\nfurnish(r)")
    (bed,) = all_of(built, "bed")
    assert bed.line == 2
    assert all(footprint(stand).distance(footprint(bed)) < 0.2 for stand in all_of(built, "nightstand"))


def test_a_style_colours_the_world_and_what_it_leaves_out_is_a_parameter():
    code = "style(time=18.5)\nplace('sofa', room=room('lounge'))"
    assert set(family(code).parameters) == {"palette", "fog"}
    for name, palette in load_palettes().items():
        built = world(code, parameters={"palette": name, "fog": "thick"})
        assert {part.colour for part in all_of(built, "sofa")[0].asset.parts} & set(palette.fabric)
        assert all_of(built, "wall")[0].asset.parts[0].colour in palette.walls
        assert built.ambience.hour == 18.5
        assert built.ambience.fog == 0.7


@pytest.mark.parametrize("own", ["", "place('sofa', room=r)", "place('tv', room=r)"])
@pytest.mark.parametrize("area", [20, 60])
def test_a_sofa_and_a_tv_face_each_other_whichever_comes_first(area, own):
    built = world(f"r = room('lounge', area={area})\n{own}\nfurnish()")
    (sofa,), (tv,) = all_of(built, "sofa", "corner_sofa"), all_of(built, "tv")
    assert (tv.yaw - sofa.yaw) % 360 == 180
    assert "sofa" in own or footprint(sofa).distance(footprint(tv)) <= 3.6


@pytest.mark.parametrize("bed", ["place('bed', at=(1.1, 2.5))", "place('bed')"])
def test_a_bed_placed_by_hand_or_nowhere_is_the_bedrooms_bed(bed):
    built = world(f"room('bedroom', size=(5, 5))\n{bed}\nfurnish()")
    assert [item.line for item in all_of(built, "bed")] == [2]
    assert footprint(all_of(built, "nightstand")[0]).distance(footprint(all_of(built, "bed")[0])) < 0.2
