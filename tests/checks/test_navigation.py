from dataclasses import replace

import pytest

import simgen
from simgen.world.origin import Expectation
from tests.scenes import attempt, family, only_error

ROOMS = 'a, b = room("hall", size=(5, 4)), room("study", size=(3, 4), corner=(5, 0))\n'


@pytest.mark.parametrize(
    ("code", "objects", "line", "words"),
    [
        ("", ("study_1",), 1, "no door"),
        ("door(a, b, width=0.35)", ("study_1", "door_1"), 2, "0.35 m wide"),
        (
            "door(a, b, at=(5, 2))\nplace('wardrobe', at=(5.4, 2))",
            ("study_1", "wardrobe_1"),
            3,
            "blocked by wardrobe_1",
        ),
        (
            "door(a, b, at=(5, 2))\nbox('beam', (0.1, 1.4, 0.1), (5.1, 2, 0.7), fixed=True)",
            ("study_1", "beam_1"),
            3,
            "blocked by beam_1",
        ),
        ("door(a, b)\nbox('slab', (2.8, 3.8, 0.5), (6.5, 2))", ("study_1", "slab_1"), 3, "no floor"),
    ],
)
def test_a_room_that_cannot_be_entered_is_found(code, objects, line, words):
    finding = only_error(ROOMS + code, "navigation")
    assert finding.objects == objects, finding
    assert finding.line == line, finding
    assert words in finding.message, finding


def test_reachability_is_for_this_body():
    code = ROOMS + "door(a, b, width=0.7)"
    assert attempt(code).report.ok
    assert only_error(code, "navigation", body=simgen.Body(radius=0.4)).line == 2


@pytest.mark.parametrize(
    ("code", "objects", "words"),
    [
        ("wall((4, 0), (4, 8))\nepisode((1, 1), (7, 7))", ("wall_1",), "no way from (1, 1) to (7, 7)"),
        ("wall((4, 0), (4, 7.65))\nepisode((1, 1), (7, 7))", ("wall_1",), "no way"),
        ("place('table', at=(4, 4))\nepisode((1, 1), (4, 4))", ("table_1",), "goal (4, 4) is inside table_1"),
        ("wall((4, 0), (4, 4))\nepisode((3.85, 1), (7, 7))", ("wall_1",), "is 0.10 m from wall_1"),
        ("pass\nepisode((1, 1), (9, 7))", (), "off the ground"),
        ("pass\nepisode((0.1, 1), (7, 7))", (), "from the edge"),
    ],
)
def test_an_impossible_episode_is_found(code, objects, words):
    finding = only_error("ground(8, 8)\n" + code, "navigation")
    line = 2 if "no way" in words else 3
    assert finding.objects == objects, finding
    assert finding.line == line, finding
    assert words in finding.message, finding


def test_an_island_is_a_warning_and_gets_no_episode():
    trial = attempt("ground(12, 8)\nwall((9, 0), (9, 8))", sampling=simgen.Sampling(30))
    assert trial.report.ok
    assert [(f.severity, f.objects, f.line) for f in trial.report.findings] == [("warning", ("wall_1",), 2)]
    assert all(episode.start[0] < 9 and episode.goal[0] < 9 for episode in trial.world.episodes)


@pytest.mark.parametrize(("side", "words"), [(0.3, "nowhere to stand"), (0.42, "Only 0 of 3"), (1.2, "Only 0 of 3")])
def test_a_world_too_small_to_play_in_fails(side, words):
    assert words in only_error(f"ground({side}, {side})", "navigation").message


def test_a_200_m_world_is_planned():
    trial = attempt("ground(200, 200)\nplace('partition', count=60)\nepisode((1, 1), (199, 199))")
    assert trial.report.ok
    assert 280 <= trial.world.episodes[0].length < 285


def test_the_request_check_counts_and_is_not_run_without_counts():
    plain = family(ROOMS + "door(a, b)\nplace('chair', count=3)")
    assert plain.attempt().report.checks["request"] == "not_run"
    assert (
        replace(plain, expectation=Expectation({"study": 1}, {"chair": 3})).attempt().report.checks["request"]
        == "passed"
    )
    errors = replace(plain, expectation=Expectation({"kitchen": 1}, {"chair": 2})).attempt().report.errors
    assert [(error.check, error.line, error.message[-9:]) for error in errors] == [
        ("request", None, "0. Add 1."),
        ("request", 3, "Remove 1."),
    ]


@pytest.mark.parametrize("more", ["episode((7, 1), (11, 7))", "door(room('bedroom', size=(3, 3), corner=(7, 1)))"])
def test_a_sealed_room_is_blamed_when_the_agent_is_outside_it(more):
    finding = only_error(f"ground(12, 8)\nroom('kitchen', size=(4, 4), corner=(1, 1))\n{more}", "navigation")
    assert finding.objects == ("kitchen_1",)
    assert finding.line == 2
