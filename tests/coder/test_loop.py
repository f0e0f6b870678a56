"""The model path, over real HTTP against a scripted server."""

import base64
import io
import os
import re
from pathlib import Path

import pytest
from PIL import Image

import simgen
from simgen.coder.critic import read_verdict
from simgen.coder.prompts import prompt

GOOD = "ground(8, 8)\nplace('table')\n"
OVERLAPPING = "ground(8, 8)\nplace('table', at=(4, 4))\nplace('sofa', at=(4, 4))\n"
REAL_SERVER, REAL_MODEL = os.environ.get("SIMGEN_TEST_BASE_URL"), os.environ.get("SIMGEN_TEST_MODEL")


def fenced(program):
    return f"Here you are:\n```python\n{program}```"


def test_a_broken_program_is_repaired_from_its_findings(server):
    server.script["coder"] = [fenced(OVERLAPPING), fenced(GOOD)]
    pack = simgen.generate("a table", "out", model="openai:coder", count=3)
    first, second = server.asked("coder")
    assert first[-1]["content"] == "Request: a table"
    assert "dining_table" in first[0]["content"]
    assert OVERLAPPING in second[-2]["content"]
    assert "(overlap, line 3): sofa_1 overlaps table_1" in second[-1]["content"]
    assert "The line is: place('sofa', at=(4, 4))" in second[-1]["content"]
    assert {(w.origin.program, w.origin.coder, w.origin.request) for w in pack} == {(GOOD, "openai:coder", "a table")}
    assert (len(pack), pack[0].report.checks["critic"]) == (3, "not_run")


def test_rounds_are_bounded_and_the_best_attempt_is_repaired_and_kept(server):
    server.script["coder"] = ["", fenced(OVERLAPPING), "I cannot help with that."]
    with pytest.raises(simgen.RejectedError) as raised:
        simgen.generate("a table", "out", model="openai:coder", rounds=4)
    assert len(server.requests) == 4
    assert OVERLAPPING in server.asked("coder")[3][-2]["content"]
    assert (raised.value.program, raised.value.report.errors[0].check) == (OVERLAPPING, "overlap")
    assert not Path("out").exists()


def test_no_model_is_called_for_a_pack_that_could_not_be_written(server, divided):
    simgen.write_pack([divided], "out")
    with pytest.raises(simgen.InputError, match="--force"):
        simgen.generate("a table", "out", model="openai:coder")
    assert server.requests == []


def test_the_critic_sees_the_preview_and_its_complaint_goes_to_the_coder(server):
    server.script["coder"] = [fenced("ground(8, 8)\n"), fenced(GOOD)]
    server.script["critic"] = ['{"verdict": "fail", "problems": ["There is no table."]}', '{"verdict": "pass"}']
    pack = simgen.generate("a table", "out", model="openai:coder", critic="openai:critic", count=2)
    assert "(critic): There is no table." in server.asked("coder")[1][-1]["content"]
    assert [world.report.checks["critic"] for world in pack] == ["passed", "passed"]
    picture, question = server.asked("critic")[1][0]["content"]
    assert "a table" in question["text"]
    sent = base64.b64decode(picture["image_url"]["url"].removeprefix("data:image/png;base64,"))
    assert sent == pack.preview(0).read_bytes()
    assert Image.open(io.BytesIO(sent)).size == (640, 480)


def test_a_world_that_the_critic_fails_stays_out_of_the_pack(server):
    server.script["critic"] = ["pass", "fail", "pass"]
    judged = simgen.generate("a table", "judged", critic="openai:critic", count=2)
    unjudged = simgen.generate("a table", "all", count=3)
    assert [info.hash for info in judged.info] == [unjudged.info[0].hash, unjudged.info[2].hash]


def test_a_critic_that_is_never_satisfied_does_not_loop(server):
    server.script["critic"] = ["What a lovely picture."]
    with pytest.raises(simgen.RejectedError, match="no readable verdict"):
        simgen.generate("a table", "out", critic="openai:critic", count=5)
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("reply", "severities"),
    [
        ('```json\n{"verdict": "PASS", "problems": []}\n```', []),
        ('{"verdict": "pass", "problems": "A bit bare."}', ["warning"]),
        ("Verdict: pass.", []),
        ('<think>{"verdict": "pass"}</think>{"verdict": "fail", "problems": ["a", "b"]}', ["error", "error"]),
        ("FAIL: no sofa", ["error"]),
        ("Pass? No, it does not.", ["error"]),
        ('{"verdict": "pass or fail"}', ["error"]),
        ('{"verdict": "pass"', ["error"]),
        ("", ["error"]),
    ],
)
def test_only_a_clear_pass_passes(reply, severities):
    assert [finding.severity for finding in read_verdict(reply)] == severities


def test_the_examples_in_the_prompt_are_valid():
    examples = re.findall(r"^```python\n(.*?)```", prompt("coder"), re.DOTALL | re.MULTILINE)
    assert len(examples) == 4
    assert all(simgen.Family(example).attempt().report.ok for example in examples)


@pytest.mark.slow
@pytest.mark.skipif(not (REAL_SERVER and REAL_MODEL), reason="set SIMGEN_TEST_BASE_URL and SIMGEN_TEST_MODEL")
def test_a_real_model_builds_what_was_asked_for(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", REAL_SERVER)
    pack = simgen.generate("a kitchen with a dining table and four chairs", "out", model=f"openai:{REAL_MODEL}")
    assert (pack.info[0].rooms, pack.info[0].objects["chair"]) == ({"kitchen": 1}, 4)


def test_a_model_is_held_to_the_least_numbers_of_a_request_that_the_rules_understand(server):
    program = "ground(9, 9)\nplace('round_table')\nplace('barrel', count={})\n"
    server.script["coder"] = [fenced(program.format(count)) for count in (2, 4, 2)]
    pack = simgen.generate("a yard with a table and three barrels", "out", model="openai:coder")
    assert "at least 3 of barrel, and the world has 2" in server.asked("coder")[1][-1]["content"]
    assert (pack[0].object_counts["barrel"], pack[0].report.checks["request"]) == (4, "passed")
    pack = simgen.generate("a yard whence three barrels were stolen", "other", model="openai:coder")
    assert pack[0].report.checks["request"] == "not_run"
