"""Each way that a model or its server can misbehave ends in a repair or a clear error, and loses no finished world."""

import contextlib
import json
import re
import time
from pathlib import Path

import pytest

import simgen
from simgen.apps.cli.main import run
from simgen.core.errors import BudgetError, ContextError, KeyRefusedError
from tests.model_server import HANG_UP, OVERFLOW, STALL, Fail, Say

GOOD = "ground(8, 8)\nplace('table')\n"
OVERLAPPING = "ground(8, 8)\nplace('table', at=(4, 4))\nplace('sofa', at=(4, 4))\n"
KEY = "sk-made-up-for-a-test"
COMPLAINT = '{"verdict": "fail", "problems": ["Too bare."]}'

either_coder = pytest.mark.parametrize("tools", [False, None], ids=["plain", "offered tools"])


def fenced(program):
    return f"```python\n{program}```\n"


def generate(server, *script, reply_seconds=None, **options):
    server.script["coder"] = list(script)
    budget = simgen.Budget(tokens=60_000, minutes=5, reply_seconds=reply_seconds)
    usual = {"budget": budget, "sampling": simgen.Sampling(2), "skills": False, "tools": False}
    return simgen.generate("a table", "out", model="openai:coder", **usual | options)


def programs(pack):
    return [world.origin.program for world in pack]


@pytest.mark.parametrize(
    "reply",
    [
        f"Sure, here it is:\n\n{GOOD}\nThat gives you a table.",
        f"A draft:\n{fenced(OVERLAPPING)}Better:\n{fenced(GOOD)}Run it:\n```sh\nsimgen build scene.py\n```",
        f"<think>\n{fenced(OVERLAPPING)}</think>\n{fenced(GOOD)}",
    ],
    ids=["prose", "several fences", "thinking tags"],
)
@either_coder
def test_an_untidy_reply_costs_no_round(server, reply, tools):
    assert programs(generate(server, reply, rounds=1, tools=tools)) == [GOOD]
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("reply", "words", "to_the_user"),
    [
        (Say(f"```python\n{GOOD}", truncated=True), "cut short", "cut short"),
        (Say("", truncated=True), "cut short", "cut short"),
        ("", "no program", "reply was empty"),
    ],
    ids=["truncated", "all spent on thoughts", "empty"],
)
@either_coder
def test_the_model_is_told_of_a_reply_that_holds_no_whole_program(server, reply, words, to_the_user, tools):
    assert programs(generate(server, reply, fenced(GOOD), tools=tools)) == [GOOD]
    assert re.search(words, server.asked("coder")[1][-1]["content"])
    with pytest.raises(simgen.RejectedError, match=to_the_user):
        generate(server, reply, rounds=2, tools=tools, force=True)
    assert programs(simgen.load_pack("out")) == [GOOD]


@pytest.mark.parametrize("fault", [429, 500, HANG_UP], ids=["429", "500", "hang-up"])
def test_a_passing_fault_costs_no_round(server, fault):
    assert programs(generate(server, fault, fenced(GOOD), rounds=1)) == [GOOD]
    first, second = server.asked("coder")
    assert first == second


@pytest.mark.slow
def test_retry_after_is_honoured_unless_it_outlasts_the_budget(server):
    times = []

    def busy_at_first(request):
        times.append(time.monotonic())
        return fenced(GOOD) if len(times) > 1 else Fail(429, "Slow down", {"Retry-After": "1"})

    assert programs(generate(server, busy_at_first)) == [GOOD]
    assert times[1] - times[0] >= 1
    with pytest.raises(BudgetError, match=r"`Budget.minutes=`"):
        generate(server, Fail(429, "Slow down", {"Retry-After": "200"}), budget=simgen.Budget(minutes=2), force=True)
    assert len(server.requests) == 3


@either_coder
def test_a_context_overflow_is_answered_with_a_shorter_prompt(server, tools):
    assert programs(generate(server, OVERFLOW, fenced(GOOD), rounds=1, tools=tools)) == [GOOD]
    first, second = (len(json.dumps([sent["messages"], sent.get("tools")])) for sent in server.requests)
    assert second < first


@pytest.mark.parametrize(
    ("fault", "error", "words", "most_calls"),
    [
        (401, KeyRefusedError, "OPENAI_API_KEY", 1),
        pytest.param(429, simgen.ModelError, "limiting the rate", 99, marks=pytest.mark.slow),
        (500, simgen.ModelError, "HTTP 500", 6),
        (OVERFLOW, ContextError, "too long", 6),
        pytest.param(STALL, simgen.ModelError, "`Budget.reply_seconds=`", 1, marks=pytest.mark.slow),
    ],
    ids=["401", "429", "500", "overflow", "stall"],
)
def test_a_lasting_fault_is_a_clear_error_that_keeps_finished_worlds(
    server, monkeypatch, caplog, fault, error, words, most_calls
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    seconds = 1 if fault is STALL else None
    with pytest.raises(error, match=words) as raised:
        generate(server, fault, reply_seconds=seconds)
    assert 1 <= len(server.requests) <= most_calls
    with contextlib.suppress(KeyRefusedError):
        generate(server, fenced(GOOD), fault, count=2, programs=2, reply_seconds=seconds)
    # The first program makes the second world too, unless the job must stop.
    assert programs(simgen.load_pack("out")) == [GOOD] * (1 if fault == 401 else 2)
    assert fault == 401 or re.search(f"without another program.*{words}", caplog.text)
    assert KEY not in str(raised.value) + caplog.text
    assert not [path for path in Path().rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


def test_a_critic_that_is_never_satisfied_ends_with_the_rounds(server):
    server.script["critic"] = [COMPLAINT]
    with pytest.raises(simgen.RejectedError, match="Too bare"):
        generate(server, fenced(GOOD), critic="openai:critic", rounds=2)
    assert len(server.asked("coder")) == 2


@pytest.mark.slow
def test_a_critic_that_turns_for_good_spends_only_the_budget_and_the_world_it_passed_is_kept(server):
    server.script["critic"] = [Say("pass", usage=(1000, 4000)), Say(COMPLAINT, usage=(1000, 4000))]
    options = {"critic": "openai:critic", "count": 2, "programs": 1, "rounds": 50}
    with pytest.raises(BudgetError, match=r"`Budget.tokens=`"):
        generate(server, Say(fenced(GOOD), usage=(900, 100)), budget=simgen.Budget(tokens=16_500), **options)
    assert 1000 * len(server.asked("coder")) + 5000 * len(server.asked("critic")) <= 16_500
    assert [world.report.checks["critic"] for world in simgen.load_pack("out")] == ["passed"]


def test_the_command_reports_a_refused_key_with_no_traceback_and_no_key(server, monkeypatch, capsys):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.script["coder"] = [401]
    assert run(["generate", "a table", "--model", "openai:coder", "--out", "out", "--workers", "1"]) == 1
    shown = "".join(capsys.readouterr())
    assert "OPENAI_API_KEY" in shown
    assert KEY not in shown
    assert "Traceback" not in shown
    assert len(server.requests) == 1
