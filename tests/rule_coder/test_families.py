"""Requests that the offline coder answers by editing a family's program."""

import ast

import pytest

import simgen
from simgen.rule_coder.program.source import ProgramSource
from simgen.rule_coder.request import RequestWriter
from simgen.rule_coder.vocabulary import SETTINGS
from tests.rule_coder.test_requests import built


def written(request):
    return RequestWriter(request).write()


def defaults(family):
    return {name: parameter.default for name, parameter in family.parameters.items()}


@pytest.mark.parametrize("name", simgen.list_families())
def test_a_family_that_is_asked_for_by_name_is_that_family(name):
    assert name in SETTINGS.values()
    theirs = ast.parse(simgen.load_family(name).program).body[1:]
    assert list(map(ast.dump, ast.parse(written(f"a {name.replace('_', ' ')}").program).body)) == list(
        map(ast.dump, theirs)
    )


@pytest.mark.parametrize(
    ("request_", "name", "changed"),
    [
        ("an apartment", "flat", {}),
        ("a cluttered bungalow", "house", {"clutter": 0.9}),
        ("a depot with 2 m wide aisles", "warehouse", {"aisle": 2}),
        ("an empty grocery store", "supermarket", {"clutter": 0}),
        ("downtown with busy traffic", "city", {"traffic": 0.9}),
        ("a suburb with no traffic", "city", {"district": "residential", "traffic": 0}),
        ("a town with factories", "city", {"district": "industrial"}),
        ("dense woods", "forest", {"trees": 0.9, "clutter": 0.9}),
        ("a park with few trees", "park", {"trees": 0.15}),
        ("a labyrinth with no loops, 9 by 14 m", "maze", {"loops": 0, "width": 9, "depth": 14}),
        ("a sparse obstacle course", "obstacle_field", {"clutter": 0.15, "traps": 0.15}),
    ],
)
def test_words_set_a_familys_parameters(request_, name, changed, caplog):
    assert defaults(written(request_)) == defaults(simgen.load_family(name)) | changed
    assert "ignored" not in caplog.text


def test_small_and_large_change_the_size():
    small, usual, large = (defaults(written(f"a {word} warehouse"))["size"] for word in ("small", "", "large"))
    assert small < usual < large


@pytest.mark.parametrize(
    ("request_", "counts", "still_there"),
    [
        ("a warehouse with five forklifts and no crates", {"forklift": 5, "crate": 0}, "pallet_rack"),
        ("a supermarket with two checkouts and no chairs", {"checkout": 2, "chair": 0}, "shop_shelf"),
        ("a small park with 7 trees and a gazebo", {"tree": 7, "oak": 0, "gazebo": 1, "fountain": 0}, "bush"),
        ("a tiny birch forest without a campfire", {"pine": 0, "oak": 0, "campfire": 0}, "birch"),
        ("a tiny city with three benches and no cars", {"bench": 3, "car": 0, "van": 0}, "street_lamp"),
    ],
)
def test_counts_in_a_family_are_exact_and_the_rest_of_it_stays(request_, counts, still_there):
    found = built(request_).object_counts
    assert {name: found.get(name, 0) for name in counts} == counts
    assert found[still_there] > 1


def test_leaving_an_asset_out_takes_what_depends_on_it_and_keeps_the_land():
    source = ProgramSource(
        "# The camp.\n"
        'fire = place("campfire", within=region("camp", radius=3))\n'
        'place("log", around=fire)\n'
        'kinds = ["rock",  "bush"]  # untouched\n'
        'kinds += ["campfire", "fern"]\n'
        'for _ in range(2):\n    place("campfire")\n'
        'place(random.sample(["campfire", "tent"], 2))\n'
    )
    source.remove_assets(lambda word: word == "campfire")
    assert source.text().splitlines() == [
        'region("camp", radius=3)',
        'kinds = ["rock",  "bush"]  # untouched',
        'kinds += ["fern"]',
        'place(random.sample(["tent"], 1))',
    ]


def test_a_warehouse_too_small_for_its_family_is_one_room_high_enough_for_its_racks():
    world = built("a 14 by 9 m warehouse")
    (room,) = world.rooms
    assert 3 < max(item.asset.size[2] for item in world.objects if item.category == "pallet_rack") < room.height
