"""A model states what it expects before it writes, and its worlds are held to that and to no reading by rule."""

import json
from pathlib import Path

import pytest

import simgen
from simgen.apps.cli.main import run as command
from simgen.coder.tools import toolbox
from simgen.coder.tools.context import external_context
from tests.edited import HOME, YARD, base, changes
from tests.jobs.scripted import QUICK, fenced
from tests.model_server import OVERFLOW, Say, call
from tests.statements import exactly, states

USED_TO = "a bedroom that used to have two beds but now has one"
ONE_BED = {"rooms": [{"kind": "bedroom", "max": 1}], "objects": [exactly(1, "bed")]}
BEDS = 'room("bedroom", area=24)\nplace("bed", count={})\n'
BOOTHS = """\
r = room("restaurant", area=80)
asset("booth", [part("box", (1.3, 2, 1.1))])
place("booth", room=r, count=5, against="wall")
"""
CRATES = 'ground(7, 7)\nplace("crate", count={})\n'


def generate(server, request, *replies, **options):
    server.script["coder"] = [fenced(each) if isinstance(each, str) else each for each in replies]
    return simgen.generate(request, "out", **QUICK | options)


def verdict(world):
    return world.report.checks["request"], world.report.unmet


@pytest.mark.parametrize("tools", [False, True])
def test_the_right_world_passes_whatever_the_rules_would_read(server, tools):
    states(server, **ONE_BED)
    replies = [call("run_program", program=BEDS.format(1)), call("write_pack")] if tools else [BEDS.format(1)]
    (world,) = generate(server, USED_TO, *replies, tools=tools, rounds=1)
    assert world.object_counts["bed"] == 1
    assert verdict(world) == ("passed", ())


def test_a_wrong_world_is_repaired_and_the_model_is_asked_for_its_expectations_once(server):
    server.structured_script["coder"] = [json.dumps(ONE_BED), json.dumps({"objects": [exactly(2, "bed")]})]
    (world,) = generate(server, USED_TO, BEDS.format(2), BEDS.format(1))
    first, second = server.asked("coder")
    assert "exactly 1 bed" in first[-1]["content"]
    assert "asks for 1 of bed, and the world has 2" in second[-1]["content"]
    assert verdict(world) == ("passed", ())
    assert len(server.structured_requests) == 1


def test_an_asset_of_the_programs_own_answers_to_its_name(server):
    states(server, rooms=[{"kind": "restaurant"}], objects=[exactly(5, "booths")])
    (world,) = generate(server, "A restaurant with five booths", BOOTHS, rounds=1)
    assert verdict(world) == ("passed", ())


def test_with_tools_a_model_cannot_restate_its_expectations(server):
    states(server, objects=[exactly(3, "crate")])
    weaker = call("run_program", program=CRATES.format(1), expectations={"objects": [exactly(1, "crate")]})
    with pytest.raises(simgen.RejectedError, match="asks for 3 of crate"):
        generate(server, "three crates", weaker, CRATES.format(1), tools=True, rounds=1)
    assert "asks for 3 of crate" in server.asked("coder")[1][-1]["content"]


@pytest.mark.parametrize(
    "answer",
    [
        "No.",
        "{}",
        '{"objects": [{"name": "bed", "min": 0}]}',
        '{"objects": [{"name": "bed", "min": 2, "max": 1}]}',
        OVERFLOW,
    ],
    ids=["prose", "empty", "vacuous", "invalid", "too long"],
)
def test_with_no_usable_expectations_the_world_is_kept_and_called_unchecked(server, caplog, answer):
    server.structured_script["coder"] = [answer]
    (world,) = generate(server, USED_TO, BEDS.format(1), rounds=1)
    assert verdict(world) == ("not_run", ())
    assert "not checked against the request" in caplog.text
    assert "not checked against its request" in Path("out/index.html").read_text()


def test_what_the_model_cannot_build_makes_the_world_partial(server):
    states(server, objects=[exactly(2, "crate")], cannot_build=["a slope"])
    (world,) = generate(server, "two crates on a slope", CRATES.format(2))
    assert verdict(world) == ("partial", ("a slope (the model could not build it)",))
    assert simgen.check("out").reports["0000"] == world.report


def test_strict_spends_no_further_round_on_what_the_model_cannot_build(server):
    states(server, objects=[exactly(2, "crate")], cannot_build=["a slope"])
    with pytest.raises(simgen.RejectedError, match="a slope"):
        generate(server, "two crates on a slope", CRATES.format(2), strict=True)
    assert len(server.requests) == 1


def test_strict_takes_no_world_from_the_lenient_fallback(server):
    states(server, objects=[exactly(2, "crate")])
    with pytest.raises(simgen.RejectedError, match="the world has 3"):
        generate(server, "two crates", CRATES.format(3), rounds=1, strict=True)


@pytest.mark.parametrize(
    ("statement", "program", "status"),
    [
        ({"objects": [exactly(2, "Couches")]}, 'ground(9, 9)\nplace("sofa", count=2)', "passed"),
        ({"objects": [exactly(2, "buses")]}, 'ground(40, 30)\nplace("bus", count=2)', "passed"),
        ({"objects": [exactly(1, "crate", room="yard")]}, CRATES.format(1), "passed"),
        # A small model lists the yard as a room.
        (
            {"rooms": [{"kind": "yard", "min": 1, "max": 1}], "objects": [{"name": "crate", "min": 2}], "size": [7, 7]},
            CRATES.format(2),
            "passed",
        ),
        ({"objects": [{"name": "paths"}]}, "ground(16, 12)\npaths()", "passed"),
        ({"objects": [{"name": "paths"}]}, "ground(16, 12)", "failed"),
        ({"objects": [{"name": "door"}]}, 'room("lounge")\nroom("study")', "passed"),
        ({"objects": [{"name": "door"}]}, "ground(6, 6)", "failed"),
        ({"rooms": [{"kind": "lounges", "max": 1}]}, 'room("living_room")', "passed"),
        (
            {"objects": [exactly(1, "lamp"), exactly(1, "floor_lamp")]},
            'ground(6, 6)\nplace("lamp")\nplace("floor_lamp")',
            "passed",
        ),
        (
            {"rooms": [{"kind": "study", "min": 2}], "objects": [{"name": "bin", "room": "study", "per_room": True}]},
            'a, b = room("study", count=2)\nplace("bin", room=a, count=2)',
            "failed",
        ),
        ({"time": "night", "doors": None}, 'ground(6, 6)\nstyle(time="noon")', "failed"),
    ],
)
def test_a_statement_is_read_as_a_program_would_be(bench, statement, program, status):
    run(bench, program=program, expectations=statement)
    assert bench.runs[-1].trials[0].report.checks["request"] == status


def test_the_statement_is_paid_for_and_cached(server):
    server.structured_script["coder"] = [Say(json.dumps({"objects": [exactly(2, "crate")]}), usage=(700, 30))]
    pack = generate(server, "two crates", Say(fenced(CRATES.format(2)), usage=(900, 20)), cache="cache")
    assert {each.purpose: each.tokens for each in pack.job.spending} == {"expectations": 730, "coder": 920}
    again = simgen.generate("two crates", "again", cache="cache", **QUICK)
    assert verdict(again[0]) == ("passed", ())
    assert len(server.structured_requests) == 1


def test_a_dry_run_counts_one_statement_for_a_request(capsys):
    command(["generate", "flat", "--count", "1000", "--out", "out", "--model", "openai:gpt-4o", "--dry-run"])
    assert "Expectations, openai:gpt-4o: 1 to 2 calls" in capsys.readouterr().out


def test_the_budget_covers_the_statement(server):
    with pytest.raises(simgen.ModelError, match="budget"):
        generate(server, "two crates", CRATES.format(2), budget=simgen.Budget(tokens=100))
    assert server.structured_requests == []


def test_a_resumed_job_keeps_its_statement(server):
    server.structured_script["coder"] = [json.dumps({"objects": [exactly(2, "crate")]}), "{}"]
    generate(server, "two crates", CRATES.format(2))
    other = CRATES.format(2) + 'place("bin")\n'
    pack = generate(server, "two crates", other, count=3, programs=2, resume=True)
    assert other in [world.origin.program for world in pack]
    assert [verdict(world) for world in pack] == [("passed", ())] * 3
    assert len(server.structured_requests) == 1


def test_a_job_is_resumed_as_strictly_as_it_was_begun(server):
    states(server, objects=[exactly(2, "crate")], cannot_build=["a slope"])
    generate(server, "two crates on a slope", CRATES.format(2))
    with pytest.raises(simgen.InputError, match="`strict=` was False"):
        generate(server, "two crates on a slope", CRATES.format(2), count=2, resume=True, strict=True)


def test_on_a_base_the_objects_are_required_and_the_layout_is_advice(server):
    Path("hall.map").write_text(
        "type octile\nheight 10\nwidth 10\nmap\n" + "@" * 10 + "\n" + "@........@\n" * 8 + "@" * 10
    )
    simgen.import_maps("hall.map", "hall")
    states(server, objects=[exactly(1, "crate")], size=[50, 40])
    request = "50 by 40 m, and it used to have two crates but now has one"
    (world,) = generate(server, request, 'place("crate")\n', base="hall", rounds=1)
    assert world.report.checks["request"] == "partial"
    assert [phrase.partition(" (")[0] for phrase in world.report.unmet] == ["50 by 40 m"]


def edit(server, change, *replies, **options):
    server.script["coder"] = [fenced(f"{each}\n") for each in replies]
    return simgen.edit("in", change, "out", **{"model": "openai:coder", "tools": False, "skills": False, **options})


def test_an_edit_is_held_to_the_models_reading_of_the_change(server):
    # The rules take this for an order to remove one bench.
    simgen.write_pack([base(YARD)], "in")
    states(server, remove=[{"name": "benches"}])
    (world,) = edit(server, "remove the bench", 'remove("bench")', rounds=1).pack
    assert changes("in", "out").kinds == ([], ["bench", "bench"], [])
    assert verdict(world) == ("passed", ())


@pytest.mark.parametrize(
    ("name", "lines", "status"),
    [
        ("couch", 'place("sofa")', "passed"),
        ("booth", 'box("booth", (1, 1, 1))', "passed"),
        ("path", "paths()", "not_run"),
    ],
)
def test_what_an_edit_adds_may_be_named_by_a_synonym_or_be_no_asset(server, name, lines, status):
    simgen.write_pack([base(CRATES.format(1).replace("7, 7", "16, 12"))], "in")
    states(server, add=[exactly(1, name)])
    (world,) = edit(server, f"add a {name}", lines, rounds=1).pack
    assert verdict(world) == (status, ())


def test_an_edit_that_misses_the_stated_place_is_repaired(server):
    simgen.write_pack([base(HOME)], "in")
    states(server, move=[{"name": "bin", "room": "study"}])
    edit(server, "the bin belongs next door", 'move("bin", against="corner")', 'move("bin", room="study")')
    assert "is not in study_1" in server.asked("coder")[1][-1]["content"]


def test_one_statement_serves_every_world_of_a_program_and_verify_agrees(server):
    simgen.write_pack([base(YARD, seed) for seed in (1, 2)], "in")
    states(server, remove=[{"name": "shed"}], cannot_build=["rain"])
    pack = edit(server, "remove the shed and make it rain", 'remove("shed_1")').pack
    expected = ("partial", ("rain (the model could not build it)",))
    assert [verdict(world) for world in pack] == [expected] * 2
    assert [(report.checks["request"], report.unmet) for report in simgen.check("out").reports.values()] == [
        expected
    ] * 2
    assert len(server.structured_requests) == 1


@pytest.fixture
def bench(tmp_path):
    return external_context(tmp_path, simgen.Body(), simgen.Sampling(1), False, False)


def run(bench, **arguments):
    result = toolbox.run_tool(bench, "run_program", arguments)
    assert not result.failed, result.text
    return result.text


def test_an_outside_agent_that_states_nothing_is_neither_failed_nor_passed(bench):
    for beds in (1, 2):
        text = run(bench, program=BEDS.format(beds), request="a bedroom with two beds")
        assert ": valid." in text
        assert "Checks not run: request" in text


def test_an_outside_agent_is_held_to_what_it_states_for_a_request(bench):
    assert "asks for 1 of bed" in run(bench, program=BEDS.format(2), request=USED_TO, expectations=ONE_BED)
    assert "navigation, request." in run(bench, program=BEDS.format(1))
    assert "Checks not run: request" in run(bench, request="another bedroom")


def test_an_outside_agent_that_weakens_its_expectations_gets_a_partial_world(bench):
    run(bench, program=CRATES.format(2), request="three crates", expectations={"objects": [exactly(3, "crate")]})
    text = run(bench, expectations={"objects": [exactly(2, "crate")]})
    assert "Checks partial: request.\nChecks not run: critic.\nUnmet: 3 of crate (the world has 2)." in text
    assert "3 of crate (the world has 2)" in toolbox.run_tool(bench, "write_pack", {"out": "pack"}).text
    assert simgen.load_pack("pack").info[0].unmet == ("3 of crate (the world has 2)",)
