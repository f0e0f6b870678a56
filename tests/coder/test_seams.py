"""Parts of the coder that are tested alone elsewhere, used together."""

import json
import time
from types import SimpleNamespace

import pytest
from PIL import Image

import simgen
from simgen.coder.config import CoderConfig
from simgen.coder.loop import RepairLoop
from simgen.coder.request import SceneRequest
from simgen.core.errors import BudgetError, KeyRefusedError
from tests.edited import changes
from tests.jobs.scripted import OVERLAPPING, QUICK, YARD, fenced, files_holding, hashes, obliging
from tests.model_server import STALL, Fail, ModelServer, call
from tests.skills.samples import CRATES, install
from tests.statements import exactly, states

STREWN = 'ground(6, 6)\nplace("bench")\nplace("barrel", count=param("barrels", 1, low=1, high=3))\n'
BLIND = Fail(400, "This model does not support image input")
PICTURE = Image.new("RGB", (32, 32), "green")


def pack_of(program, seeds=(1,), skills=(), **parameters):
    family = simgen.Family(program, skills=skills)
    return simgen.write_pack([family.build(seed, parameters, sampling=simgen.Sampling(1)) for seed in seeds], "in")


def edit(server, change, *replies, **options):
    server.script["coder"] = list(replies)
    return simgen.edit("in", change, "out", **{"model": "openai:coder", "skills": False, "tools": False} | options)


@pytest.fixture
def pass_an_hour(monkeypatch):
    later = SimpleNamespace(monotonic=lambda: time.monotonic() + 3600)
    return lambda *_: monkeypatch.setattr("simgen.llm.budget.time", later)


@pytest.fixture
def small_views(monkeypatch):
    monkeypatch.setattr("simgen.coder.critic.questions._SIZE", (64, 48))


@pytest.fixture
def outage_after_two(monkeypatch):
    monkeypatch.setattr("simgen.jobs.generation_job.OUTAGE_AFTER", 2)


def pictures(sent):
    return json.dumps(sent["messages"]).count("data:image/png")


@pytest.mark.parametrize("where", ["", " in a corner"], ids=["as asked", "kept with advice"])
def test_a_world_that_a_model_wrote_can_be_edited_read_and_verified(server, where):
    # A round table answers the request only as kin of a table.
    server.script["coder"] = [fenced('ground(7, 7)\nplace("round_table", count=2)\nplace("barrel", middle=True)\n')]
    states(server, objects=[exactly(2, "table"), {"name": "barrel", "relation": "corner" if where else None}])
    (base,) = simgen.generate(f"a yard with two tables and a barrel{where}", "in", rounds=1, **QUICK)
    assert (base.origin.expectation.advice is not None) == bool(where)
    (world,) = simgen.edit("in", "remove the barrel and add a table", "out").pack
    assert "barrel" not in world.object_counts
    assert len(world.objects) == 3
    assert [finding for finding in simgen.check("out").reports["0000"].findings if finding.check == "request"] == []


@pytest.mark.parametrize("given", [{}, {"seed": 7}], ids=["as it is", "with another seed"])
def test_the_tools_run_an_edit_with_the_parameters_and_seed_of_its_world(server, given):
    pack_of(STREWN, barrels=3)
    running = call("run_program", program='remove("bench")', **given)
    edit(server, "remove the bench", running, call("write_pack"), tools=True, rounds=1)
    told = server.asked("coder")[1][-1]["content"]
    assert "seed 1: valid" in told
    assert "3 barrel" in told


def test_an_editor_with_tools_may_end_on_corrected_lines(server):
    pack_of(STREWN)
    wrong = call("run_program", program='remove("barrel")')
    edit(server, "remove the bench", wrong, fenced('remove("bench")\n'), tools=True, rounds=1)
    assert changes("in", "out").kinds == ([], ["bench"], [])


def test_an_editor_that_repeats_a_prompt_draws_again(server):
    pack_of(STREWN)
    states(server, remove=[{"name": "bench"}])
    wrong = fenced('remove("barrel")\n')
    edit(server, "remove the bench", wrong, wrong, fenced('remove("bench")\n'), cache="cache")
    _, second, third = server.requests
    assert second["messages"] == third["messages"]
    assert second["seed"] != third["seed"]


@pytest.mark.parametrize("suggestions", [True, False])
def test_an_editor_is_offered_code_only_with_suggestions(server, suggestions):
    (base,) = pack_of(STREWN)
    server.script["coder"] = [fenced("ground(9, 9)\n"), fenced("ground(7, 7)\n")]
    states(server, size=[7, 7])
    config = CoderConfig("openai:coder", tools=False, suggestions=suggestions)
    RepairLoop(SceneRequest("make the ground 7 by 7 m", edited_world=base), config).write(1)
    assert ("Try: ground(7, 7)" in server.asked("coder")[1][-1]["content"]) == suggestions


def test_an_edit_that_drops_a_skill_from_the_program_still_carries_it(server):
    pack_of('ground(6, 6)\nplace("bench")\ncrates(2)\n', skills=(CRATES.callable,))
    (world,) = edit(server, "remove the crates", fenced('ground(6, 6)\nplace("bench")\n')).pack
    assert simgen.load_family("out/worlds/0000/scene.py").build(1).hash == world.hash
    assert simgen.edit("out", "add a barrel", "again").ok


@pytest.mark.parametrize("model", ["offline", "openai:coder"])
def test_the_time_of_the_job_ends_an_edit_that_needs_no_more_calls(server, pass_an_hour, model):
    pack_of(STREWN, seeds=(1, 2))
    options = {"model": model, "budget": simgen.Budget(minutes=30), "progress": pass_an_hour}
    result = edit(server, "remove the bench", fenced('remove("bench")\n'), **options)
    assert list(result.differences) == ["0000"]
    assert "`Budget.minutes=`" in result.failures["0001"]


@pytest.mark.parametrize(
    "refusal",
    [
        BLIND,
        Fail(400, "Invalid content type. image_url is only supported by certain models."),
        Fail(500, "image input is not supported - hint: if this is unexpected, you may need to provide the mmproj"),
        Fail(400, "Qwen/Qwen3-8B is not a multimodal model"),
        Fail(400, "At most 0 image(s) may be provided in one request."),
        Fail(422, "Bad part."),
    ],
)
def test_a_coder_that_refuses_pictures_is_asked_once_and_the_error_has_a_remedy(server, refusal):
    server.script["coder"] = [refusal]
    with pytest.raises(simgen.ModelError, match=r"vision model"):
        simgen.generate("a table", "out", image=PICTURE, **QUICK)
    assert len(server.requests) == 1


def test_a_missing_vision_model_is_not_said_to_be_blind(server):
    server.script["coder"] = [Fail(404, "model 'llama3.2-vision' not found")]
    with pytest.raises(simgen.ModelError, match="Check the model's name"):
        simgen.generate("a table", "out", image=PICTURE, **QUICK)


def test_rows_with_pictures_that_are_refused_do_not_stop_the_rows_without(server, outage_after_two):
    PICTURE.save("p.png")
    server.script["coder"] = [lambda sent: BLIND if pictures(sent) else obliging(sent)]
    rows = [{"request": "a table", "image": "p.png"}] * 2 + ["a table"]
    batch = simgen.generate_many(rows, "out", concurrency=1, **QUICK)
    assert [each.status for each in batch.outcomes] == ["failed", "failed", "done"]


@pytest.mark.parametrize(
    ("fault", "words", "paid"), [(BLIND, "`critic=`", 1), (404, "in a row", 2)], ids=["blind", "missing"]
)
def test_the_coder_is_not_paid_for_a_whole_list_that_the_critic_cannot_judge(
    server, small_views, outage_after_two, fault, words, paid
):
    server.script |= {"coder": [fenced(YARD)], "critic": [fault]}
    with pytest.raises(simgen.ModelError, match=words):
        simgen.generate_many(["a table"] * 3, "out", critic="openai:critic", concurrency=1, **QUICK)
    assert len(server.asked("coder")) == paid


def test_a_critic_that_takes_one_picture_replays_with_no_call(server, small_views):
    too_many = Fail(400, "At most 1 image(s) may be provided in one request.")
    server.script |= {"coder": [fenced(YARD)], "critic": [lambda sent: too_many if pictures(sent) > 1 else "pass"]}
    first, again = (simgen.generate("a table", out, critic="openai:critic", cache="c", **QUICK) for out in "ab")
    assert len(server.requests) == 3
    assert hashes(again) == hashes(first)


def test_a_job_that_learned_replays_at_another_address(server):
    def generate(out, url):
        return simgen.generate("a table", out, cache="c", **QUICK | {"model": f"openai:coder@{url}", "skills": True})

    server.script["coder"] = [fenced(OVERLAPPING), fenced(YARD), "No."]
    first = generate("a", server.url)
    library = simgen.load_skills()
    assert "learned" in [library.source(skill.name) for skill in library]
    before = library.scores()
    with ModelServer() as moved:
        assert hashes(generate("b", moved.url)) == hashes(first)
        assert moved.requests == []
        assert library.scores() == before


@pytest.mark.parametrize(("fault", "error"), [(401, KeyRefusedError), (STALL, BudgetError)], ids=["key", "time"])
def test_a_job_that_ends_in_the_call_for_a_skill_keeps_the_world_that_was_repaired(server, pass_an_hour, fault, error):
    def ending(_):
        if fault is STALL:
            pass_an_hour()
        return fault

    server.script["coder"] = [fenced(OVERLAPPING), fenced(YARD), ending]
    with pytest.raises(error):
        simgen.generate("a table", "out", count=2, budget=simgen.Budget(minutes=30), **QUICK | {"skills": True})
    assert [world.origin.program for world in simgen.load_pack("out")] == [YARD]


def test_a_pack_that_was_made_with_no_skills_holds_none_of_the_library(server):
    install(CRATES)
    server.script["coder"] = [fenced(YARD)]
    simgen.generate("a table", "out", **QUICK)
    assert files_holding("place('table')")
    assert not files_holding("Adds n crates")
