"""A model as the editor, over real HTTP against a scripted server."""

import json
from pathlib import Path

import pytest

import simgen
from tests.edited import HOME, YARD, base, changes
from tests.model_server import OVERFLOW, Say, call
from tests.statements import exactly, states

ONLY_THE_SHED = ([], ["shed"], [])
STATEMENTS = {
    "remove the shed": {"remove": [{"name": "shed"}]},
    "remove the sofa": {"remove": [{"name": "couch"}]},
    "add a tent": {"add": [exactly(1, "tent")]},
}


@pytest.fixture(scope="module")
def yard(tmp_path_factory):
    return simgen.write_pack([base(YARD)], tmp_path_factory.mktemp("bases") / "yard").path


@pytest.fixture(scope="module")
def yards(tmp_path_factory):
    return simgen.write_pack([base(YARD, seed) for seed in (1, 2, 3)], tmp_path_factory.mktemp("bases") / "yards").path


def edit(server, pack, change, replies, **options):
    states(server, **STATEMENTS.get(change, {}))
    server.script["coder"] = [f"```python\n{each}\n```" if isinstance(each, str) else each for each in replies]
    return simgen.edit(pack, change, "out", **{"model": "openai:coder", "tools": False, "skills": False, **options})


def test_the_model_sees_the_world_and_its_calls_are_kept_with_the_pack(server, yard):
    result = edit(server, yard, "remove the shed", [Say('```python\nremove("shed")\n```', usage=(300, 20))])
    ((_, asked),) = server.asked("coder")
    assert all(words in asked["content"] for words in ('place("shed", at=(20, 14))', "6 rock", "remove the shed"))
    assert changes(yard, "out").kinds == ONLY_THE_SHED
    job = result.pack.job
    assert job.tokens == 420
    assert job.outcomes[0].rounds == 1
    assert result.pack[0].origin.coder == "openai:coder"
    assert "remove the shed" in Path("out", job.outcomes[0].folder, "transcript.jsonl").read_text()


@pytest.mark.parametrize(
    ("first", "complaint"),
    [
        ('remove("shed")\nremove("bush")', "removed bush_1, bush_2, bush_3, which the change does not ask for"),
        ('remove("fountain")', "asks to remove 1 of shed"),
        pytest.param('remove("barn")', "There is no barn", marks=pytest.mark.slow),
        pytest.param(Say('```python\nremove("shed")\nplace("sta', truncated=True), "cut short", marks=pytest.mark.slow),
        pytest.param(Say(""), "shed", marks=pytest.mark.slow),
    ],
)
def test_a_wrong_edit_goes_back_and_none_of_it_stays(server, yard, first, complaint):
    edit(server, yard, "remove the shed", [first, 'remove("shed")'])
    assert complaint in server.asked("coder")[1][-1]["content"]
    assert changes(yard, "out").kinds == ONLY_THE_SHED


def test_a_program_written_anew_leaves_the_rest_where_it_was(server):
    simgen.write_pack([base(HOME)], "in")
    anew = HOME.replace('place("sofa", room=lounge)\n', "")
    world = edit(server, "in", "remove the sofa", [anew]).pack[0]
    assert changes("in", "out").kinds == ([], ["sofa"], [])
    assert simgen.load_family("out/worlds/0000/scene.py").build(1).hash == world.hash
    simgen.edit("out", "remove the bin", "again")
    assert changes("in", "again").kinds == ([], ["bin", "sofa"], [])


def test_a_change_with_no_stated_expectations_is_made_and_not_called_checked(server, yard):
    world = edit(server, yard, "make it feel like a campsite", ['place("tent", count=2)']).pack[0]
    assert changes(yard, "out").kinds == (["tent", "tent"], [], [])
    assert world.report.checks["request"] == "not_run"
    assert simgen.check("out").checks["request"] == "not_run"


def test_a_prompt_that_is_too_long_is_sent_again_shorter(server, yard):
    edit(server, yard, "remove the shed", [OVERFLOW, 'remove("shed")'])
    first, second = (len(json.dumps(messages)) for messages in server.asked("coder"))
    assert second < first
    assert changes(yard, "out").kinds == ONLY_THE_SHED


def test_a_model_with_tools_runs_its_lines_first(server, yard):
    edit(
        server, yard, "remove the shed", [call("run_program", program='remove("shed")'), call("write_pack")], tools=True
    )
    assert changes(yard, "out").kinds == ONLY_THE_SHED


def test_a_model_that_never_gets_it_right_leaves_no_pack(server, yard):
    with pytest.raises(simgen.RejectedError, match="2 rounds"):
        edit(server, yard, "remove the shed", ['remove("rock")'], rounds=2)
    assert len(server.requests) == 2
    assert list(Path().iterdir()) == []


def test_one_reply_serves_every_world_of_a_program(server, yards):
    assert edit(server, yards, "remove the shed", ['remove("shed")']).ok
    assert len(server.requests) == 1
    assert [changes(yards, "out", i).kinds for i in range(3)] == [ONLY_THE_SHED] * 3


def test_a_refused_key_stops_the_job_and_the_finished_worlds_are_kept(server, yards):
    result = edit(server, yards, "remove the shed", ['remove("shed_1")', 401])
    assert len(server.requests) == 2
    assert list(result.differences) == ["0000"]
    assert list(result.failures) == ["0001", "0002"]
    assert [changes(yards, "out", i).removed for i in range(3)] == [{"shed_1"}, set(), set()]


def test_the_critic_sees_before_and_after_and_its_complaint_is_repaired(server, yard):
    server.script["critic"] = [
        json.dumps({"problems": ["The tent is too far from the shed."], "verdict": "fail"}),
        json.dumps({"scores": {"completeness": 9}, "problems": [], "verdict": "pass"}),
    ]
    replies = ['place("tent", at=(3, 14))', 'place("tent", near="shed")']
    world = edit(server, yard, "add a tent", replies, critic="openai:critic").pack[0]
    assert "too far from the shed" in server.asked("coder")[1][-1]["content"]
    assert sum(part["type"] == "image_url" for part in server.asked("critic")[0][0]["content"]) == 8
    assert world.report.checks["critic"] == "passed"
    assert 'near="shed"' in world.origin.program


def test_a_critic_can_reject_the_offline_coders_edit(server, yard):
    server.script["critic"] = [json.dumps({"problems": ["The yard looks bare."], "verdict": "fail"})]
    with pytest.raises(simgen.RejectedError, match="looks bare"):
        simgen.edit(yard, "remove the shed", "out", critic="openai:critic")
    assert len(server.requests) == 1
