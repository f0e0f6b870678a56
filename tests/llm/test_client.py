import asyncio
import email.utils
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import simgen
from simgen.core.errors import BudgetError, ContextError, KeyRefusedError, NoToolsError
from simgen.llm.budget import Budget, BudgetTracker
from simgen.llm.client import ModelClient
from simgen.llm.messages import Message, ToolSpec
from tests.model_server import HANG_UP, NO_TOOLS, OVERFLOW, STALL, Fail, Say

HELLO = [Message("system", "Be brief."), Message("user", "Hello")]
TOOLS = [ToolSpec("look", "Look.", {"type": "object", "properties": {}})]


def ask(server, *script, tools=(), **budget):
    server.script["m"] = list(script)
    return ModelClient("openai:m", BudgetTracker(Budget(**budget))).ask(HELLO, tools=tools)


def test_openai_means_chat_completions_at_the_base_url_and_needs_no_key(server):
    server.script["org/name:tag"] = ["Hi"]
    assert ModelClient("openai:org/name:tag").ask(HELLO).text == "Hi"
    assert server.requests[0]["path"] == "/v1/chat/completions"
    assert [(m["role"], m["content"]) for m in server.requests[0]["messages"]] == [
        ("system", "Be brief."),
        ("user", "Hello"),
    ]


def test_it_works_inside_a_running_event_loop_as_in_a_notebook(server):
    async def cell():
        return ask(server, "Hi")

    assert asyncio.run(cell()).text == "Hi"


def test_making_a_client_imports_no_sdk(server):
    program = "import sys, simgen.llm.client as c; c.ModelClient('openai:m'); sys.exit('pydantic_ai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_each_sample_has_its_own_seed_and_the_temperature_is_sent_when_set(server, monkeypatch):
    monkeypatch.setenv("SIMGEN_MODEL_TEMPERATURE", "0")
    server.script["m"] = ["Hi"]
    for sample in (0, 1, 0):
        ModelClient("openai:m").ask(HELLO, sample=sample)
    first, second, third = (request["seed"] for request in server.requests)
    assert first == third != second
    assert server.requests[0]["temperature"] == 0


@pytest.mark.parametrize("variable", ["SIMGEN_MODEL_TEMPERATURE", "SIMGEN_MODEL_TIMEOUT", "SIMGEN_MODEL_MAX_TOKENS"])
@pytest.mark.parametrize("value", ["warm", "-1", "nan"])
def test_a_bad_setting_is_named(server, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(simgen.InputError, match=variable):
        ModelClient("openai:m")


def test_text_and_arguments_come_back_as_the_model_wrote_them(server):
    reply = ask(server, Say("<think>Perhaps \ud83d", [("look", '{"at": ')]), tools=TOOLS)
    assert reply.text == "<think>Perhaps ?"
    assert reply.calls[0].arguments == '{"at": '
    ModelClient("openai:m").ask([*HELLO, reply.message, Message("tool", "Bad JSON", calls=reply.calls)], tools=TOOLS)
    assert [message["role"] for message in server.asked("m")[1]] == ["system", "user", "assistant", "tool"]


def test_it_adapts_once_to_a_server_that_refuses_max_tokens_and_the_seed(server):
    def fussy(request):
        if "max_tokens" in request:
            return Fail(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        return Fail(422, {"detail": [{"loc": ["body", "seed"], "msg": "Extra"}]}) if "seed" in request else "Hi"

    assert ask(server, fussy).text == ask(server, fussy).text == "Hi"
    assert len(server.requests) == 4
    assert server.requests[-1]["max_completion_tokens"] == 32_000


@pytest.mark.parametrize(
    ("reply", "words"),
    [(400, "HTTP 400"), (404, "model's name"), (b"<html>", "failed"), (b"{}", "failed"), (b"[1]", "failed")],
)
def test_a_call_that_cannot_succeed_is_a_clear_error_at_the_first_try(server, reply, words):
    with pytest.raises(simgen.ModelError, match=words):
        ask(server, reply)
    assert len(server.requests) == 1


def test_a_failing_server_is_tried_at_growing_intervals(server, waits):
    with pytest.raises(simgen.ModelError, match=r"openai:m at 127\.0\.0\.1:\d+ failed: Oops \(HTTP 500\)"):
        ask(server, Fail(500, "Oops", {}))
    assert len(server.requests) == 6
    assert all(most / 2 <= wait <= most for wait, most in zip(waits, (1, 2, 4, 8, 16), strict=True))


def test_retry_after_is_read_as_seconds_and_as_a_date(server, waits):
    def in_a_minute(request):
        return Fail(503, "Busy", {"Retry-After": email.utils.formatdate(time.time() + 60, usegmt=True)})

    busy = [Fail(429, "Busy", {"Retry-After": seconds}) for seconds in ("7", "2.5")]
    assert ask(server, *busy, in_a_minute, HANG_UP, "Hi").text == "Hi"
    assert waits[:3] == [7, 2.5, pytest.approx(55, abs=5)]


def test_the_wait_is_real(server):
    times = []

    def busy_at_first(request):
        times.append(time.monotonic())
        return "Hi" if len(times) > 1 else Fail(429, "Busy", {"Retry-After": "0.3"})

    assert ask(server, busy_at_first).usage.calls == 1
    assert times[1] - times[0] >= 0.3


def test_it_does_not_start_a_wait_that_is_too_long(server):
    with pytest.raises(BudgetError, match=r"wait of 200 s.*`Budget.minutes=`"):
        ask(server, Fail(429, "Busy", {"Retry-After": "200"}), minutes=2)
    with pytest.raises(simgen.ModelError, match="wait of 3,600 s"):
        ask(server, Fail(429, "Busy", {"Retry-After": "3600"}))
    assert len(server.requests) == 2


def test_a_server_that_is_not_running_is_named_as_the_cause(monkeypatch, waits):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{ours.getsockname()[1]}/v1")
        with pytest.raises(simgen.ModelError, match="Could not reach"):
            ModelClient("openai:m").ask(HELLO)
    assert len(waits) == 2


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (OVERFLOW, ContextError),
        (Fail(400, "the request exceeds the available context size, try increasing it"), ContextError),
        (Fail(500, "Context size has been exceeded."), ContextError),
        (Fail(400, {"object": "error", "message": "The prompt is longer than the maximum model length"}), ContextError),
        (b'{"error": "The model is loaded with context length of only 2048 tokens"}', ContextError),
        (Fail(429, "Request too large for gpt-4o on tokens per min (TPM)"), ContextError),
        (413, ContextError),
        (NO_TOOLS, NoToolsError),
        (Fail(500, "tools param requires --jinja flag"), NoToolsError),
        (Fail(500, "Unsupported param: tools"), NoToolsError),
        (Fail(400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser'), NoToolsError),
        (Fail(400, "Function calling is not enabled for models/gemma-3-27b-it"), NoToolsError),
        (Fail(404, "No endpoints found that support tool use."), NoToolsError),
        (Fail(400, "Invalid schema for function 'look'"), simgen.ModelError),
        (403, KeyRefusedError),
    ],
)
def test_a_refusal_is_known_by_its_words_and_not_tried_again(server, reply, error):
    with pytest.raises(simgen.ModelError) as raised:
        ask(server, reply, tools=TOOLS)
    assert raised.type == error
    assert len(server.requests) == 1


@pytest.mark.parametrize("stuck", [STALL, Fail(429, "Busy", {"Retry-After": "100"})], ids=["in flight", "waiting"])
@pytest.mark.parametrize("cause", [KeyRefusedError, BudgetError], ids=["refused key", "cancelled"])
def test_a_stopped_job_ends_its_other_calls_and_makes_no_more(server, stuck, cause):
    server.script |= {"m": [stuck], "refusing": [401]}
    job = BudgetTracker()
    with ThreadPoolExecutor(1) as threads:
        other = threads.submit(ModelClient("openai:m", job.for_request()).ask, HELLO)
        while not server.requests and not other.done():
            time.sleep(0.01)
        if cause is KeyRefusedError:
            with pytest.raises(cause):
                ModelClient("openai:refusing", job.for_request()).ask(HELLO)
        else:
            job.for_request().cancel()
        assert isinstance(other.exception(20), cause)
    with pytest.raises(cause):
        ModelClient("openai:m", job.for_request()).ask(HELLO)
    assert len(server.asked("m")) == 1


def test_ctrl_c_drops_the_call_and_cancels_the_job(server):
    def interrupt(request):
        os.kill(os.getpid(), signal.SIGINT)
        return STALL

    server.script["m"], job = [interrupt], BudgetTracker()
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            ModelClient("openai:m", job.for_request()).ask(HELLO)
    finally:
        signal.signal(signal.SIGINT, before)
    assert server.active == 1
    with pytest.raises(BudgetError, match="cancelled"):
        job.require_budget()
