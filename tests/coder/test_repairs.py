"""What a model is held to, and what it is told when its program falls short."""

from dataclasses import replace

import pytest

import simgen
from simgen.coder.attempt import Attempt, Task
from simgen.coder.brief import Brief, Terms
from simgen.coder.expected import expected_of
from simgen.coder.loop import Commission
from simgen.coder.triage import triage
from simgen.world.episodes import DEFAULT_SAMPLING

ONE_EPISODE = replace(DEFAULT_SAMPLING, count=1)
BARRELS = "ground(9, 9)\nplace('round_table')\nplace('barrel', count={})\n"


def fenced(program):
    return f"```python\n{program}```"


def builder(request):
    expected = expected_of(request).full
    return lambda program: simgen.Family(program, expectation=expected).attempt(0, sampling=ONE_EPISODE)


def generate(request, **options):
    return simgen.generate(request, "out", model="openai:coder", tools=False, learn=False, **options)


def test_every_bad_line_is_found_in_one_round_under_its_own_number():
    program = (
        "ground(9, 9)\nplace('xylograph')\nplace('crate')\nfor n in range(2):\n    conjure(n)\nplace('tree', hue=3)\n"
    )
    found = triage(program, builder("a yard"))
    assert [finding.line for finding in found.findings] == [2, 5, 6]
    assert (found.sound, found.fixes) == ("ground(9, 9)\nplace('crate')\n", ())


def test_a_name_that_went_with_a_bad_line_is_not_a_second_mistake():
    found = triage("ground(9, 9)\nit = place('xylograph')\nplace('crate', near=it)\n", builder("a yard"))
    assert [finding.line for finding in found.findings] == [2]


def test_a_program_with_functions_is_not_cut_up():
    assert triage("def f():\n    conjure()\nf()\n", builder("a yard")) is None


@pytest.mark.parametrize(
    ("request_", "program", "counts"),
    [
        ("a 12 by 9 m yard with three barrels", "ground(80, 70)\nplace('barrel')\n", {"barrel": 3}),
        ("an office with two desks, each with a laptop on it", "conjure()\n", {"desk": 2, "laptop": 2}),
        ("a bedroom with two wardrobes", "room('bedroom')\nfurnish()\n", {"wardrobe": 2, "bed": 1}),
    ],
)
def test_the_sound_lines_and_the_suggested_ones_make_the_world(request_, program, counts):
    build = builder(request_)
    assert not build(program).report.ok
    found = triage(program, build)
    trial = build(found.sound + "\n".join(found.fixes))
    assert trial.report.checks["request"] == "passed"
    assert {name: trial.world.object_counts.get(name) for name in counts} == counts


def test_one_room_called_flat_is_not_a_flat():
    report = builder("a flat with a bedroom")("room('flat')\nroom('bedroom')\n").report
    assert [(finding.line, "0 of flat" in finding.message) for finding in report.errors] == [(1, True)]


def test_a_repair_with_suggestions_leaves_out_the_bad_program(server):
    server.script["coder"] = [fenced(BARRELS.format(2)), fenced(BARRELS.format(3))]
    pack = generate("a yard with a table and three barrels")
    _, asked = server.asked("coder")[1]
    assert "asks for 3 of barrel, and the world has 2" in asked["content"]
    assert asked["content"].endswith(fenced("""ground(9, 9)\nplace('round_table')\nplace("barrel", count=3)\n"""))
    assert (pack[0].object_counts["barrel"], pack[0].report.checks["request"]) == (3, "passed")


def test_without_suggestions_a_model_gets_findings_and_no_code(server):
    request = "a yard with a table and three barrels"
    family = simgen.Family(BARRELS.format(2), expectation=expected_of(request).full)
    task = Task(attempts=[Attempt(family, (builder(request)(family.program),))])
    task = replace(task, triage=triage(family.program, builder(request)))
    said = {}
    for suggestions in (True, False):
        terms = Terms("openai:coder", tools=False, suggestions=suggestions)
        said[suggestions] = Commission(Brief(request), terms).coder.messages(task)[-1].text
    assert all("the world has 2" in text for text in said.values())
    assert ["count=3" in said[suggestions] for suggestions in (True, False)] == [True, False]


def test_after_the_last_round_only_the_least_numbers_are_insisted_on(server):
    server.script["coder"] = [fenced(BARRELS.format(count)) for count in (2, 4)]
    with pytest.raises(simgen.RejectedError, match="the world has 2"):
        generate("a yard with a table and three barrels", rounds=1)
    report = generate("a yard with a table and three barrels", rounds=1)[0].report
    assert report.checks["request"] == "not_run"
    assert [each.severity for each in report.findings if "the world has 4" in each.message] == ["warning"]


def test_a_model_is_not_held_to_a_request_that_the_rules_do_not_understand(server):
    server.script["coder"] = [fenced(BARRELS.format(2))]
    assert generate("a yard whence three barrels were stolen", rounds=1)[0].report.checks["request"] == "not_run"


def test_a_space_may_be_named_in_the_plural():
    build = builder("a park")
    singular, plural = (build(f"ground(16, 12)\npaths()\nplace('bench', along='{n}')\n") for n in ("path", "paths"))
    assert singular.world.objects == plural.world.objects


def test_everyday_words_for_the_light_are_understood_and_nothing_needs_no_furnishing():
    world = builder("a yard")("ground(6, 6)\nstyle(time='day', fog='dense')\nfurnish()\n").world
    assert (world.ambience.hour, world.ambience.fog, world.objects) == (12.5, 0.7, ())


def test_a_sole_room_grows_to_hold_what_was_given_no_place():
    world = builder("a bathroom")("room('bathroom')\nplace('bathtub', count=4)\n").world
    assert world.object_counts["bathtub"] == 4
