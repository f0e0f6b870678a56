"""The model path, over real HTTP against a scripted server."""

import re
from pathlib import Path

import pytest

import simgen
from simgen.llm.client import load_prompt

GOOD = "ground(8, 8)\nplace('table')\n"
OVERLAPPING = "ground(8, 8)\nplace('table', at=(4, 4))\nplace('sofa', at=(4, 4))\n"


def fenced(program):
    return f"Here you are:\n```python\n{program}```"


def test_a_broken_program_is_repaired_from_its_findings(server):
    server.script["coder"] = [fenced(OVERLAPPING), fenced(GOOD)]
    pack = simgen.generate("a table", "out", model="openai:coder", count=3, learn=False)
    first, second = server.asked("coder")
    assert first[-1]["content"] == "Request: a table"
    assert "dining_table" in first[0]["content"]
    assert OVERLAPPING in second[-2]["content"]
    assert "(overlap, line 3): sofa_1 overlaps table_1" in second[-1]["content"]
    assert "The line is: place('sofa', at=(4, 4))" in second[-1]["content"]
    assert {(w.origin.program, w.origin.coder, w.origin.request) for w in pack} == {(GOOD, "openai:coder", "a table")}
    assert len(pack) == 3
    assert pack[0].report.checks["critic"] == "not_run"


def test_rounds_are_bounded_and_the_best_attempt_is_repaired_and_kept(server):
    server.script["coder"] = ["", fenced(OVERLAPPING), "I cannot help with that."]
    with pytest.raises(simgen.RejectedError) as raised:
        simgen.generate("a table", "out", model="openai:coder", rounds=4)
    assert len(server.requests) == 4
    assert OVERLAPPING in server.asked("coder")[3][-2]["content"]
    assert raised.value.program == OVERLAPPING
    assert raised.value.report.errors[0].check == "overlap"
    assert not Path("out").exists()


def test_no_model_is_called_for_a_pack_that_could_not_be_written(server, divided):
    simgen.write_pack([divided], "out")
    with pytest.raises(simgen.InputError, match="`force=True`"):
        simgen.generate("a table", "out", model="openai:coder")
    assert server.requests == []


def test_the_examples_in_the_prompt_are_valid():
    examples = re.findall(r"^```python\n(.*?)```", load_prompt("coder"), re.DOTALL | re.MULTILINE)
    assert len(examples) == 4
    assert all(simgen.Family(example).attempt().report.ok for example in examples)
