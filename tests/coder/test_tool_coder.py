"""The built-in agent, against a scripted server."""

import json

import pytest

import simgen
from simgen.coder.config import CoderConfig
from simgen.coder.loop import RepairLoop
from simgen.coder.request import SceneRequest
from simgen.coder.tool_coder import MAX_TOOL_STEPS
from simgen.core.errors import BudgetError, ContextError, KeyRefusedError, NoToolsError
from simgen.llm.budget import Budget, BudgetTracker
from tests.model_server import NO_TOOLS, OVERFLOW, Fail, Say, call
from tests.statements import exactly, states

GOOD = 'ground(6, 5)\nbox("a", (1, 1, 1), at=(2, 2))\nbox("b", (1, 1, 1), at=(4, 2))\n'
BAD = GOOD.replace("(4, 2)", "(2.5, 2)")
OTHER = 'ground(7, 5)\nplace("bicycle", count=2)\n'


def fenced(program):
    return f"Here it is.\n```python\n{program}```"


def run(program):
    return call("run_program", program=program)


def hire(job=None, request="a test yard", base=None, **terms):
    terms = CoderConfig("openai:m", sampling=simgen.Sampling(2), **terms)
    return RepairLoop(SceneRequest(request, edited_world=base), terms, (job or BudgetTracker()).for_request())


def written(server, *replies, **options):
    server.script["m"] = list(replies)
    return hire(**options).write(0).family.program


def results(server):
    return [str(message["content"]) for message in server.requests[-1]["messages"] if message["role"] == "tool"]


def with_tools(server):
    return [bool(request.get("tools")) for request in server.requests]


def test_a_model_looks_up_runs_repairs_looks_and_submits(server, tmp_path):
    server.script["m"] = [
        Say("", [("search_assets", {"query": "couch"}), ("read_reference", {"topic": "box"})]),
        run(BAD),
        call("write_pack"),
        call("run_program", old="2.5", new="4"),
        call("look", view="top"),
        call("write_pack", out="chosen_by_the_model"),
    ]
    commission = hire()
    assert commission.write(0).family.program == GOOD
    assert commission.coder.called_tools
    assert len(commission.attempts) == 1
    assert commission.tracker.usage.calls == 7
    said = results(server)
    assert "sofa" in said[0]
    assert "box(category" in said[1]
    assert "error (overlap" in said[2]
    assert said[3].startswith("Error: Run 1 was rejected")
    assert "Run 2, seed 0: valid" in said[4]
    assert "data:image/png;base64" in json.dumps(server.requests[-1]["messages"])
    offered = {tool["function"]["name"]: tool["function"]["parameters"] for tool in server.requests[0]["tools"]}
    assert list(offered["write_pack"]["properties"]) == ["run"]
    assert "save_skill" not in offered
    assert not (tmp_path / "chosen_by_the_model").exists()


@pytest.mark.slow
@pytest.mark.parametrize("provider", ["anthropic", "google"])
def test_other_providers_carry_the_calls_and_pictures(server, monkeypatch, provider):
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", "not-a-real-key")
    server.script["m"] = [run(BAD), call("look", view="top"), "Done.", run(GOOD), call("write_pack")]
    terms = CoderConfig(f"{provider}:m@{server.root}", sampling=simgen.Sampling(2))
    assert RepairLoop(SceneRequest("a test yard"), terms).write(0).family.program == GOOD
    assert "image/png" in json.dumps(server.requests[-1])
    assert len(server.requests) == 5


@pytest.mark.parametrize(
    ("ending", "program"),
    [
        (fenced(OTHER), OTHER),
        ("It is valid: I used ground(6, 5) and two boxes.", GOOD),
        ('I moved one:\n```python\nbox("b", (1, 1, 1), at=(4, 2))\n```', GOOD),
        ('```json\n{"done": true}\n```', GOOD),
        (Say(fenced(OTHER)[:-12], truncated=True), GOOD),
        ("", GOOD),
    ],
)
def test_a_round_ends_in_the_final_program_or_the_last_run(server, ending, program):
    assert written(server, run(GOOD), ending) == program
    assert len(server.requests) == 2


def test_a_round_is_bounded_and_warns_of_its_end(server):
    assert written(server, run(GOOD), call("inspect_objects")) == GOOD
    assert len(server.requests) == MAX_TOOL_STEPS
    assert ["your last" in text for text in results(server)] == [False] * (MAX_TOOL_STEPS - 2) + [True]


def test_a_model_that_only_looks_things_up_is_nudged_then_rejected(server):
    with pytest.raises(simgen.RejectedError):
        written(server, call("read_reference", topic="box"), "I am thinking.", rounds=1)
    assert len(server.requests) == MAX_TOOL_STEPS
    assert "no whole program" in server.requests[-1]["messages"][-1]["content"]


def test_every_bad_call_is_answered(server):
    calls = [("paint", {}), ("run_program", '{"program": "grou'), ("look", {"view": 3})]
    assert written(server, Say("", calls + [("read_reference", {"topic": "box"})] * 7), fenced(GOOD)) == GOOD
    assert [text.startswith("Error: ") for text in results(server)] == [True] * 3 + [False] * 5 + [True] * 2


def test_the_conversation_goes_on_with_the_findings(server):
    assert written(server, run(BAD), "Done.", call("run_program", old="2.5", new="4"), call("write_pack")) == GOOD
    second, third = server.asked("m")[1:3]
    assert third[: len(second)] == second
    assert "overlap" in third[-1]["content"]


def test_runs_use_the_briefs_body_and_expectation(server):
    narrow = "ground(8, 4)\nwall((4, 0), (4, 3.3))\nepisode((1, 1), (7, 1))\n"
    assert simgen.Family(narrow).attempt().report.ok
    replies = run(narrow), run(GOOD), fenced(OTHER)
    states(server, "m", objects=[exactly(2, "bicycle")])
    written(server, *replies, request="a yard with two bicycles", body=simgen.Body(radius=0.45))
    assert "error (navigation" in results(server)[0]
    assert "error (request" in results(server)[1]


def test_an_edit_starts_from_the_base_program(server):
    base = simgen.Family(GOOD).build(sampling=simgen.Sampling(2))
    replies = call("run_program", new='place("stool")'), call("write_pack")
    program = written(server, *replies, request="add a stool", base=base)
    assert program.startswith(GOOD)
    assert program.endswith('keep()\nplace("stool")\n')


def test_an_edit_that_was_never_made_is_no_success(server):
    base = simgen.Family(GOOD).build(sampling=simgen.Sampling(2))
    with pytest.raises(simgen.RejectedError):
        written(server, call("read_reference", topic="box"), request="make it cosier", base=base, rounds=1)


def test_without_tool_checks_no_finding_is_told(server):
    replies = run("ground("), run(BAD), call("look", view="findings"), call("write_pack")
    with pytest.raises(simgen.RejectedError) as raised:
        written(server, *replies, tools=True, tool_checks=False, rounds=1)
    assert raised.value.program == BAD
    assert len(server.requests) == 4
    said = results(server)
    assert "not valid Python" in said[0]
    assert said[1].startswith("Run 2, seed 0: built.")
    assert said[2].startswith("Error")
    assert "overlap" not in " ".join(said)


@pytest.mark.parametrize("refusal", [NO_TOOLS, OVERFLOW])
def test_a_refusal_of_tools_is_met_once_in_a_job(server, refusal):
    server.script["m"], job = [refusal, fenced(BAD), fenced(GOOD)], BudgetTracker()
    for commission in (hire(job), hire(job, "another yard")):
        assert commission.write(0).family.program == GOOD
        assert not commission.coder.called_tools
    hire().write(0)
    assert with_tools(server) == [True, False, False, False, True]


def test_a_plain_answer_is_the_program_and_ends_the_offer(server):
    server.script["m"], job = [fenced(BAD), fenced(GOOD)], BudgetTracker()
    first = hire(job)
    first.write(0)
    hire(job, "another yard").write(0)
    assert [attempt.family.program for attempt in first.attempts] == [BAD, GOOD]
    assert with_tools(server) == [True, False, False]


def test_a_model_known_to_call_tools_may_answer_at_once(server):
    server.script["m"], job = [run(GOOD), "Done.", fenced(BAD), fenced(GOOD)], BudgetTracker()
    hire(job).write(0)
    hire(job, "another yard").write(0)
    assert with_tools(server) == [True] * 4


@pytest.mark.parametrize(("refusal", "error"), [(NO_TOOLS, NoToolsError), (OVERFLOW, ContextError)])
def test_tools_that_are_insisted_on_give_a_clear_error(server, refusal, error):
    with pytest.raises(error, match="Leave out `tools=True`"):
        written(server, refusal, fenced(GOOD), tools=True)
    written(server, fenced(GOOD), tools=False)
    assert with_tools(server) == [True, False]


def test_a_long_conversation_is_shortened_then_restarted_then_given_up(server):
    replies = call("read_reference"), run(BAD), OVERFLOW, OVERFLOW, call("read_reference"), OVERFLOW, fenced(GOOD)
    assert written(server, *replies) == GOOD
    whole, shortened, restarted = (json.dumps(messages) for messages in server.asked("m")[2:5])
    assert len(restarted) < len(shortened) < len(whole) - 10_000
    assert "error (overlap" in shortened
    assert json.dumps(BAD)[1:-1] in restarted
    assert with_tools(server) == [True] * 6 + [False]


def blind(reply):
    refusal = Fail(400, "image input is not supported")
    return lambda request: refusal if "image_url" in json.dumps(request["messages"]) else reply


def test_a_model_that_refuses_pictures_carries_on(server):
    assert written(server, run(GOOD), call("look", view="top"), blind(call("write_pack"))) == GOOD
    assert "cannot be shown pictures" in results(server)[-1]
    assert "look" not in [tool["function"]["name"] for tool in server.requests[-1]["tools"]]


def test_a_valid_run_outlives_the_budget_but_not_a_refused_key(server):
    def costly(program):
        return Say("", [("run_program", {"program": program})], usage=(60_000, 10))

    assert written(server, costly(GOOD), job=BudgetTracker(Budget(tokens=50_000))) == GOOD
    with pytest.raises(BudgetError):
        written(server, costly(BAD), job=BudgetTracker(Budget(tokens=50_000)))
    with pytest.raises(KeyRefusedError):
        written(server, run(GOOD), 401)


def test_a_replay_makes_no_call_whatever_the_library_has_learned(server, tmp_path):
    skill = {"name": "zeppelin_sheds", "description": "For a zeppelin shed.", "advice": "Make it long."}
    replies = call("search_skills", query="zeppelin shed"), run(GOOD), call("save_skill", **skill)
    replies += call("look", view="top"), blind(call("write_pack"))
    for _ in range(2):
        assert (
            written(server, *replies, job=BudgetTracker(cache=tmp_path / "cache"), skills=tmp_path / "skills") == GOOD
        )
        assert len(server.requests) == 6
    assert simgen.load_skills(tmp_path / "skills").get("zeppelin_sheds").example == GOOD


def test_a_replay_in_another_order_makes_no_call(server, tmp_path):
    server.script["m"] = [fenced(GOOD)]
    for requests in (("one yard", "another yard"), ("another yard", "one yard")):
        job = BudgetTracker(cache=tmp_path / "cache")
        for request in requests:
            hire(job, request).write(0)
    assert with_tools(server) == [True, False]
