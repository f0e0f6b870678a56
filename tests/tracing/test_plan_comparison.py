"""A world from a floor plan has the drawn rooms, or says which it lacks."""

import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import shapely
from PIL import Image
from shapely import Polygon, box

import simgen
from benchmarks.plan_drawing import Hole, Plan, Style, draw_plan
from benchmarks.tracing import case, score
from simgen.apps.cli.main import run
from simgen.coder.config import CoderConfig
from simgen.coder.loop import RepairLoop
from simgen.coder.protocol import CodingTask
from simgen.coder.request import SceneRequest, read_picture
from simgen.tracing import plan as plans
from simgen.tracing.plan import building_of, trace_plan
from simgen.world.navigation import Sampling

PICTURES = Path(__file__).parent / "plans"
ROW = Plan(
    {"kitchen": box(0, 0, 5, 4), "bathroom": box(5, 0, 9, 4), "garage": box(9, 0, 12, 4)},
    [Hole((5, 2), 90, 0.85), Hole((9, 1), 90, 0.85)],
)
SOLID = Style(side=600)
LABELS = {
    "rooms": [{"number": 1, "kind": "Kitchen"}, {"number": 2, "kind": "bathroom"}, {"number": 3, "kind": "garage"}]
}


def picture(style=SOLID):
    return read_picture(draw_plan(ROW, style))


def loop(request, png, **settings):
    return RepairLoop(SceneRequest(request, png), CoderConfig(sampling=Sampling(2), **settings))


def kinds_from_the_west(family):
    rooms = building_of(family).rooms
    return [name.rstrip("_123") for name in sorted(rooms, key=rooms.get)]


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("slant", {4}),
        pytest.param("patio", {4, 5}, marks=pytest.mark.slow),
        pytest.param("sketch", {2}, marks=pytest.mark.slow),
        pytest.param("slanted_window", {4}, marks=pytest.mark.slow),
    ],
)
def test_slants_pale_lines_and_open_corners_lose_no_room(name, counts, capsys):
    assert run(["generate", "--image", str(PICTURES / f"{name}.png"), "--workers", "1", "--out", "pack"]) == 0
    (world,) = simgen.load_pack("pack")
    assert len(world.rooms) in counts
    assert world.report.checks["request"] == "passed"
    assert sum(door.closed for door in world.doors) == 1
    assert "Not in the drawing" not in world.origin.program
    assert len(list(Path("pack").glob("job/*/overlay.png"))) == 1
    assert "Compare the rooms with your drawing" in "".join(capsys.readouterr())


@pytest.mark.parametrize(
    "style",
    [
        SOLID,
        pytest.param(Style(0, 0, 3, 600), marks=pytest.mark.slow),
        pytest.param(Style(0.25, 0.15, 1.5, 600, hollow=True, swings=True, labels=True), marks=pytest.mark.slow),
    ],
    ids=["solid", "single strokes", "double lines"],
)
def test_the_comparison_finds_missing_merged_and_invented_rooms(style):
    plan = trace_plan(picture(style))
    west, middle, east = plan.rooms_in_drawing
    assert plan.compare([west, middle, east]).unmet(["a", "b", "c"]) == []

    (missing,) = plan.compare([west, middle]).missing
    assert (missing & east).area > 0.75 * (missing | east).area

    merged = plan.compare([west, middle | east])
    assert not merged.missing
    assert {index: len(parts) for index, parts in merged.merged.items()} == {1: 2}

    outside = shapely.affinity.translate(east, 0, -1.2 * (east.bounds[3] - east.bounds[1]))
    outside = outside.intersection(box(0, -100, 2000, 0))
    assert plan.compare([west, middle, east, outside]).invented == [3]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("style", "seed"),
    [
        pytest.param("sketch", 5003, id="merged with the corridor beside it"),
        pytest.param("faint walls", 5, id="merged with the corridor that ends at it"),
        pytest.param("estate agent", 5005, id="small, with windows on two sides"),
    ],
)
def test_a_room_with_little_wall_to_show_for_it_is_not_lost_unmarked(style, seed):
    found = score(*case(style, seed))
    assert found.is_marked == found.loses_a_room


def test_a_room_that_the_tracer_loses_makes_the_world_partial_and_is_red_in_the_overlay(monkeypatch):
    def without_the_east_room(png, trace=plans.trace_rooms):
        traced = trace(png)
        return replace(traced, rooms=sorted(traced.rooms, key=lambda room: room.bounds)[:-1])

    monkeypatch.setattr(plans, "trace_rooms", without_the_east_room)
    repairs = loop("an empty flat", picture())
    attempt = repairs.write(0)
    assert attempt.best.report.checks["request"] == "partial"
    assert attempt.best.report.unmet == ("1 drawn room (missing: red in the overlay)",)
    overlay = np.asarray(Image.open(io.BytesIO(repairs.coder.overlay(attempt.family))), int)
    redness = (overlay[..., 0] - overlay[..., 2])[len(overlay) // 2]
    assert redness[int(0.8 * len(redness))] > 60
    assert redness[int(0.25 * len(redness))] < 0


def test_a_critic_reads_the_labels(server):
    server.structured_script["eyes"] = [json.dumps(LABELS)]
    coder = loop("12 m wide", picture(replace(SOLID, labels=True)), critic="openai:eyes").coder
    assert not server.structured_requests
    family = coder.write(CodingTask())
    assert kinds_from_the_west(family) == ["kitchen", "bathroom", "garage"]
    assert family.expectation.unmet == ()
    (request,) = server.structured_requests
    assert json.dumps(request).count("data:image/png") == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "unmet"),
    [
        ("I see a plan.", "labels or symbols in 3 rooms"),
        ('{"rooms": [{"number": 9, "kind": "study"}, {"number": 1, "kind": "3.5 m"}]}', "labels or symbols"),
        (json.dumps(LABELS | {"unnumbered": ["Porch"]}), 'the room labelled "Porch" (missing)'),
    ],
    ids=["no JSON", "no such room or kind", "a room that was not traced"],
)
def test_what_a_reader_leaves_open_is_unmet(server, answer, unmet):
    server.structured_script["eyes"] = [answer]
    family = loop("", picture(replace(SOLID, labels=True)), critic="openai:eyes").coder.write(CodingTask())
    (entry,) = family.expectation.unmet
    assert unmet in entry


def test_the_request_comes_before_a_label(server):
    server.structured_script["eyes"] = [json.dumps(LABELS)]
    family = loop("a study, 12 m wide", picture(), critic="openai:eyes").coder.write(CodingTask())
    assert "study" in kinds_from_the_west(family)
    (entry,) = family.expectation.unmet
    assert "the request makes that room study_1" in entry


@pytest.mark.parametrize("tools", [None, False], ids=["offered tools", "plain"])
def test_a_model_starts_from_the_traced_and_labelled_rooms(server, tools):
    def copy_the_program(request):
        (text,) = (part["text"] for part in request["messages"][-1]["content"] if part["type"] == "text")
        return text[text.index("```python") : text.rindex("```") + 3]

    server.structured_script["eyes"] = [json.dumps(LABELS)]
    server.script["eyes"] = [copy_the_program]
    attempt = loop("", picture(), model="openai:eyes", tools=tools).write(0)
    assert kinds_from_the_west(attempt.family) == ["kitchen", "bathroom", "garage"]
    assert attempt.best.report.unmet == ()
    assert [Polygon(room.outline).area for room in attempt.best.world.rooms] == pytest.approx([20, 16, 12], rel=0.08)


def test_a_models_world_that_merges_drawn_rooms_is_partial(server):
    program = 'door(room("study", size=(5, 4)), room("hall", size=(7, 4), corner=(5, 0)))'
    server.script["eyes"] = [f"```python\n{program}\n```"]
    repairs = loop("", picture(), model="openai:eyes", tools=False)
    attempt = repairs.write(0)
    assert attempt.best.report.checks["request"] == "partial"
    assert attempt.best.report.unmet == ("2 separate drawn rooms (merged into hall_1: orange in the overlay)",)
    assert repairs.coder.overlay(attempt.family).startswith(b"\x89PNG")
