"""What a model is held to, and what it is told when its program falls short."""

from dataclasses import replace

import pytest

import simgen
from simgen.coder.config import CoderConfig
from simgen.coder.feedback import triage
from simgen.coder.loop import RepairLoop
from simgen.coder.protocol import Attempt, CodingTask
from simgen.coder.request import SceneRequest
from simgen.coder.statement import StatedWorld
from simgen.world.navigation import DEFAULT_SAMPLING
from tests.statements import exactly, states

ONE_EPISODE = replace(DEFAULT_SAMPLING, count=1)
BARRELS = "ground(9, 9)\nplace('round_table')\nplace('barrel', count={})\n"
TABLE_AND_BARRELS = [{"name": "table"}, exactly(3, "barrel")]


def fenced(program):
    return f"```python\n{program}```"


def builder(**statement):
    expected = StatedWorld(**statement).expectation()
    return lambda program: simgen.Family(program, expectation=expected).attempt(0, sampling=ONE_EPISODE)


def generate(request, **options):
    return simgen.generate(request, "out", model="openai:coder", tools=False, learn=False, **options)


def test_every_bad_line_is_found_in_one_round_under_its_own_number():
    program = (
        "ground(9, 9)\nplace('xylograph')\nplace('crate')\nfor n in range(2):\n    conjure(n)\nplace('tree', hue=3)\n"
    )
    found = triage(program, builder())
    assert [finding.line for finding in found.findings] == [2, 5, 6]
    assert found.sound == "ground(9, 9)\nplace('crate')\n"
    assert found.fixes == ()


def test_a_name_that_went_with_a_bad_line_is_not_a_second_mistake():
    found = triage("ground(9, 9)\nit = place('xylograph')\nplace('crate', near=it)\n", builder())
    assert [finding.line for finding in found.findings] == [2]


def test_a_program_with_functions_is_not_cut_up():
    assert triage("def f():\n    conjure()\nf()\n", builder()) is None


@pytest.mark.parametrize(
    ("statement", "program", "counts"),
    [
        ({"size": [12, 9], "objects": [exactly(3, "barrel")]}, "ground(80, 70)\nplace('barrel')\n", {"barrel": 3}),
        (
            {
                "rooms": [{"kind": "office"}],
                "objects": [exactly(2, "desk", room="office"), exactly(2, "laptop", relation="on", other="desk")],
            },
            "conjure()\n",
            {"desk": 2, "laptop": 2},
        ),
        (
            {"rooms": [{"kind": "bedroom"}], "objects": [exactly(2, "wardrobe", room="bedroom")]},
            "room('bedroom')\nfurnish()\n",
            {"wardrobe": 2, "bed": 1},
        ),
    ],
)
def test_the_sound_lines_and_the_suggested_ones_make_the_world(statement, program, counts):
    build = builder(**statement)
    assert not build(program).report.ok
    found = triage(program, build)
    trial = build(found.sound + "\n".join(found.fixes))
    assert trial.report.checks["request"] == "passed"
    assert {name: trial.world.object_counts.get(name) for name in counts} == counts


def test_a_room_that_is_not_wanted_is_blamed_on_its_line():
    report = builder(rooms=[{"kind": "flat", "max": 0}, {"kind": "bedroom"}])("room('flat')\nroom('bedroom')\n").report
    assert [(finding.line, "0 of flat" in finding.message) for finding in report.errors] == [(1, True)]


def test_a_repair_with_suggestions_leaves_out_the_bad_program(server):
    server.script["coder"] = [fenced(BARRELS.format(2)), fenced(BARRELS.format(3))]
    states(server, objects=TABLE_AND_BARRELS)
    pack = generate("a yard with a table and three barrels")
    _, asked = server.asked("coder")[1]
    assert "asks for 3 of barrel, and the world has 2" in asked["content"]
    assert asked["content"].endswith(fenced("""ground(9, 9)\nplace('round_table')\nplace("barrel", count=3)\n"""))
    assert pack[0].object_counts["barrel"] == 3
    assert pack[0].report.checks["request"] == "passed"


def test_without_suggestions_a_model_gets_findings_and_no_code(server):
    request = "a yard with a table and three barrels"
    build = builder(objects=TABLE_AND_BARRELS)
    family = simgen.Family(BARRELS.format(2))
    task = CodingTask(attempts=[Attempt(family, (build(family.program),))])
    task = replace(task, triage=triage(family.program, build))
    said = {}
    for suggestions in (True, False):
        config = CoderConfig("openai:coder", tools=False, suggestions=suggestions)
        said[suggestions] = RepairLoop(SceneRequest(request), config).coder.messages(task)[-1].text
    assert all("the world has 2" in text for text in said.values())
    assert ["count=3" in said[suggestions] for suggestions in (True, False)] == [True, False]


def test_after_the_last_round_only_the_least_numbers_are_insisted_on(server):
    server.script["coder"] = [fenced(BARRELS.format(count)) for count in (2, 4)]
    states(server, objects=TABLE_AND_BARRELS)
    with pytest.raises(simgen.RejectedError, match="the world has 2"):
        generate("a yard with a table and three barrels", rounds=1)
    report = generate("a yard with a table and three barrels", rounds=1)[0].report
    assert report.checks["request"] == "partial"
    assert report.unmet == ("3 of barrel (the world has 4)",)
    assert [each.severity for each in report.findings if "the world has 4" in each.message] == ["warning"]


def test_a_space_may_be_named_in_the_plural():
    build = builder()
    singular, plural = (build(f"ground(16, 12)\npaths()\nplace('bench', along='{n}')\n") for n in ("path", "paths"))
    assert singular.world.objects == plural.world.objects


def test_everyday_words_for_the_light_are_understood_and_nothing_needs_no_furnishing():
    world = builder()("ground(6, 6)\nstyle(time='day', fog='dense')\nfurnish()\n").world
    assert world.ambience.hour == 12.5
    assert world.ambience.fog == 0.7
    assert world.objects == ()


def test_a_sole_room_grows_to_hold_what_was_given_no_place():
    world = builder()("room('bathroom')\nplace('bathtub', count=4)\n").world
    assert world.object_counts["bathtub"] == 4
