"""The critic in the loop, over real HTTP against a scripted server."""

import base64
import io

import pytest
from PIL import Image

import simgen
from simgen.coder.critic import read_verdict

GOOD = "ground(8, 8)\nplace('table')\n"


def fenced(program):
    return f"```python\n{program}```"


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
