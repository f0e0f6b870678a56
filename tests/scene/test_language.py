import random

import numpy as np
import pytest

import simgen
from tests.scenes import attempt, by_id, family, only_error, world


def test_the_contracts_example_is_kept_as_written():
    built = world("""
        ground(12, 8)
        wall((6, 0), (6, 5), height=2.5, thickness=0.1)
        box("crate", size=(0.5, 0.5, 0.5), at=(2, 2))
        box("lid", size=(0.5, 0.5, 0.1), at=(2, 2, 0.5))
        place("table", at=(3, 5), yaw=90)
        clutter = param("clutter", 0.2, low=0, high=1)
        episode(start=(1, 1), goal=(11, 7))
    """)
    assert built.bounds == (0, 0, 12, 8)
    assert {o.id: (o.position, o.yaw, o.fixed, o.line) for o in built.objects} == {
        "wall_1": ((6, 2.5, 0), 90, True, 2),
        "crate_1": ((2, 2, 0), 0, False, 3),
        "lid_1": ((2, 2, 0.5), 0, False, 4),
        "table_1": ((3, 5, 0), 90, False, 5),
    }
    assert by_id(built)["wall_1"].asset.size == (5, 0.1, 2.5)
    assert [(episode.start, episode.goal) for episode in built.episodes] == [((1, 1, 0), (11, 7))]
    assert built.origin.parameters == {"clutter": 0.2}


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("box('a', size=(1, float('nan'), 1), at=(1, 1))", "The y of size must be a finite number, not nan"),
        ("box('a', size=(1, 1, 1), at=(math.inf, 1))", "The x of at must be a finite number"),
        ("box('a', size=(-1, 1, 1), at=(1, 1))", "positive length"),
        ("box('a', size=(1, 1), at=(1, 1))", "size must be (x, y, z)"),
        ("box('a', size=(10**400, 1, 1))", "a huge number"),
        ("box('a', size=[[[0] * 999] * 999] * 3)", "must be a number"),
        ("box('a')", "required argument: 'size'"),
        ("box('a', (1, 1, 1), colour='red')", "#a9794e"),
        ("place('tabel')", "The nearest are: table"),
        ("place('table', position=(1, 1))", "Unknown argument 'position'"),
        ("place('table', at=(1, 1), against='wall')", "cannot go with against="),
        ("place('table', count=2.5)", "whole number"),
        ("place('table', at=(1, 1), count=2)", "cannot go with at="),
        ("place('table', height=0.01)", "cannot be made so small"),
        ("place('lamp', on='desk')", "Unknown object for on="),
        ("place('lamp', on=3)", "must be one value"),
        ("place('lamp', room='kitchen')", "Unknown room"),
        ("place('bin', name='a'); place('bin', name='a')", "already taken"),
        ("wall((1, 1), (1, 1))", "apart"),
        ("wall((1, 1), (2, 2), thickness=0)", "positive length"),
        ("ground(3, 3)", "already set"),
        ("door(at=(4, 4))", "no wall passes"),
        ("room('den', corner=(1, 1))", "size= and corner="),
        ("param('a', 5, low=0, high=1)", "between 0 and 1"),
        ("episode((1, 1), 'there')", "goal must be (x, y)"),
        ("room('den', outline=[(0, 0), (4, 0), (0, 4)])", "runs along x or y"),
        ("region('lawn', outline=[(0, 0), (4, 4), (4, 0), (0, 4)])", "not cross itself"),
        ("region('lawn')", "Give size= and corner="),
        ("region('lawn', radius=9)", "does not fit"),
        ("window(at=(4, 4))", "no wall passes"),
        ("floor_plan('T')", "Choose from: L, U, any, rectangle"),
        ("streets()", "Enlarge the ground"),
        ("road([(1, 1)])", "2 to 200 points"),
        ("lots(region('lawn', radius=2))", "not a rectangle"),
        ("place('bench', along='road')", "Unknown room or region for along="),
        ("place('bench', spacing=2)", "goes with rows= or along="),
        ("place('bench', clumps=2)", "count= or density="),
        ("place('bench', count=(3, 1))", "(least, most)"),
        ("place('bench', distance=1)", "distance= goes with"),
        ("place('bench', rows=True, density=2)", "cannot go with"),
        ("place('bin', above=place('sofa'))", "hang on a wall"),
        ("place('picture', on=place('table'))", "hangs on a wall"),
        ("place('picture')", "stretch of wall"),
        ("place('cottage', fill=region('lot', size=(2, 1.5)))", "leaves no room"),
        ("group('pair', place('lamp', on=place('desk')))", "led by one object"),
        ("asset('thing', [1])", "part() returned"),
        ("part('cylinder', (1, 2, 1))", "is round"),
        ("part('box', (1, 1, 1), material='cheese')", "material"),
        ("place('table', size=(1, 1, 1), width=2)", "not both"),
        ("place('round_table', width=1, depth=2)", "give only width="),
        ("place('picture', along='ground')", "stretch of wall"),
        ("box('barn', (9, 9, 3), fill=region('lot', size=(5, 5)))", "cannot be fitted"),
        ("place('bin', within=region('lawn', size=(2, 2), corner=(20, 20)))", "off the edge"),
        ("place('bin', room=region('lawn', size=(2, 2)))", "within= or along="),
        ("place('bin', beside=wall((1, 1), (3, 1)))", "part of the building"),
        ("place('bin', rows=4)", "one of 'single', 'double'"),
        ("place('bin', name='crate_1.1'); place('crate', density=5)", "Two objects are called"),
        ("floor_plan(garden=1); room('den', size=(4, 4))", "rooms that the solver lays out"),
        ("r = room('den', size=(4, 4)); door(r, at=(4, 2)); window(r, at=(4, 2))", "overlaps a door"),
        ("asset('t', [part('box', (1, 1, 0.1)), part('box', (1, 1, 0.1), at=(0, 0, 1))])", "touches none"),
        ("paths(); place('bench', around='path')", "within= or along="),
        ("furnish('outside')", "rooms that room() made"),
        ("style(time='teatime')", "Choose from"),
    ],
)
def test_a_bad_call_is_explained(call, words):
    finding = only_error(f"ground(8, 8)\n{call}", "code")
    assert finding.line == 2
    assert words in finding.message


def test_a_program_with_no_ground_is_told_so():
    assert "no ground" in only_error("", "code").message


def test_wild_arguments_never_crash_the_host():
    rng = random.Random(0)
    values = [
        "0",
        "1",
        "2.5",
        "-3",
        "1e-9",
        "400",
        "1e30",
        "None",
        "True",
        "'bin'",
        "'wall'",
        "''",
        "r",
        "o",
        "[o]",
        "(1,1)",
        "(2,3,0.5)",
        "[4,4,4]",
        "{}",
        "{1}",
        "len",
        "b'x'",
    ]
    calls = {
        "wall((1,2),(3,2)": ["height", "thickness"],
        "room('hall'": ["area", "size", "corner"],
        "door(": ["a", "b", "width", "at"],
        "box('x',(.3,.3,.3)": ["at", "yaw", "room", "against", "on", "around", "beside", "facing", "name", "fixed"],
        "place('chair'": ["at", "yaw", "width", "depth", "height", "on", "around", "facing", "against", "colour"],
        "param('p'": ["default", "low", "high", "choices"],
        "episode(": ["start", "goal"],
        "place('bin'": ["within", "along", "fill", "near", "middle", "distance", "rows", "spacing", "count", "density"],
        "place('stool',rows=True": ["aisle", "spacing", "run", "gaps", "margin", "yaw", "count"],
        "region('lawn'": ["size", "corner", "outline", "radius", "at", "wobble", "under", "material", "colour"],
        "path([(0,0),(2,2)]": ["width", "curved", "material"],
        "window(r": ["width", "sill", "at"],
        "floor_plan(": ["shape", "garden", "loops", "entrance"],
        "furnish(": ["room", "clutter", "without"],
        "part('box',(1,1,1)": ["at", "turn", "colour", "material", "surface", "mirror", "points"],
        "asset('x',[part('box',(1,1,1))]": ["mass", "colour", "against", "clearance", "fixed"],
        "style(": ["palette", "time", "fog", "ground"],
    }
    outcomes = set()
    for _ in range(300):
        head = rng.choice(list(calls))
        given = [f"{name}={rng.choice(values)}" for name in rng.sample(calls[head], rng.choice([1, 2]))]
        call = f"{head}{'' if head.endswith('(') else ','}{','.join(given)})"
        outcomes.add(attempt(f"r = room('room')\no = place('table', room=r)\n{call}").report.ok)
    assert outcomes == {True, False}


KNOBS = """
ground(param("side", 8.0, low=4, high=20), 8)
place("bin", count=param("bins", 2, low=0, high=5))
if param("tree", False):
    place(param("kind", "tree", choices=["tree", "pillar"]))
"""


def test_parameters_are_listed_and_take_values_or_text():
    assert family(KNOBS).parameters["bins"] == simgen.Parameter("bins", 2, 0, 5)
    built = family(KNOBS).build(0, {"side": np.float32(6), "bins": "3", "tree": "true", "kind": "pillar"})
    assert built.bounds[2] == 6
    assert built.object_counts == {"bin": 3, "pillar": 1}
    assert built.origin.parameters == {"side": 6.0, "bins": 3, "tree": True, "kind": "pillar"}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"sides": 5}, "Did you mean 'side'"),
        ({"side": 99}, "between 4 and 20"),
        ({"side": "nan"}, "finite"),
        ({"side": "wide"}, "must be a number"),
        ({"bins": 1.5}, "whole numbers"),
        ({"tree": "maybe"}, "True or False"),
    ],
)
def test_a_bad_setting_is_the_users_mistake_and_not_the_programs(settings, words):
    with pytest.raises(simgen.InputError, match=words):
        family(KNOBS).attempt(0, settings)


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ('part("hull", (1, 1, 1), points=[(n / 200, n % 2 / 2, n % 3 / 4) for n in range(65)])', "1 to 64"),
        ('place(["crate"] * 101)', "1 to 100"),
        ('paths(through=[region("lawn", at=(2 * n + 2, 5), radius=0.5) for n in range(25)])', "24 regions"),
        ('for _ in range(2):\n    asset("block", [part("box", (1, 1, 1))])', "already defined"),
    ],
)
def test_a_list_past_its_limit_is_an_error_and_is_not_cut_short(program, cause):
    assert cause in only_error(f"ground(60, 10)\n{program}", "code").message
