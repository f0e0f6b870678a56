import asyncio
import socket

import pytest

import simgen
from simgen.llm.client import ModelClient
from simgen.llm.messages import Message
from simgen.llm.replies import code_in
from tests.model_server import STALL

HELLO = [Message("system", "Be brief."), Message("user", "Hello")]


def test_openai_means_chat_completions_at_the_base_url_and_needs_no_key(server):
    server.script["org/name:tag"] = ["Hi"]
    assert ModelClient("openai:org/name:tag").ask(HELLO).text == "Hi"
    assert server.requests[0]["path"] == "/v1/chat/completions"
    assert [(m["role"], m["content"]) for m in server.requests[0]["messages"]] == [
        ("system", "Be brief."),
        ("user", "Hello"),
    ]


def test_it_works_inside_a_running_event_loop_as_in_a_notebook(server):
    server.script["m"] = ["Hi"]

    async def cell():
        return ModelClient("openai:m").ask(HELLO)

    assert asyncio.run(cell()).text == "Hi"


@pytest.mark.parametrize(
    ("reply", "words"),
    [(401, "refused the key"), (400, "400"), (404, "404"), (500, "500"), (b"<html>", "failed"), (b"{}", "failed")],
)
def test_a_failed_call_is_a_clear_error_that_never_shows_the_key(server, monkeypatch, reply, words):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up-for-a-test")
    server.script["m"] = [reply]
    with pytest.raises(simgen.ModelError, match=words) as raised:
        ModelClient("openai:m").ask(HELLO)
    assert "made-up" not in str(raised.value)


def test_a_stall_ends_at_the_timeout(server, monkeypatch):
    monkeypatch.setenv("SIMGEN_MODEL_TIMEOUT", "0.5")
    server.script["m"] = [STALL]
    with pytest.raises(simgen.ModelError, match=r"no reply within 0\.5 s"):
        ModelClient("openai:m").ask(HELLO)


def test_a_server_that_is_not_running_is_named_as_the_cause(monkeypatch):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{ours.getsockname()[1]}/v1")
        with pytest.raises(simgen.ModelError, match="Could not reach"):
            ModelClient("openai:m").ask(HELLO)


@pytest.mark.parametrize(
    ("name", "words"), [("gpt-5", "PROVIDER:NAME"), ("openai:gpt-5", "OPENAI_API_KEY"), ("nobody:model", "Cannot use")]
)
def test_a_model_that_cannot_be_used_is_refused_before_any_call(name, words):
    with pytest.raises(simgen.InputError, match=words):
        ModelClient(name)


@pytest.mark.parametrize(
    "reply",
    [
        "ground(8, 8)",
        "Sure!\n```python\nground(8, 8)\n```\nEnjoy.",
        "<think>```python\nground(1, 1) # a longer first idea\n```</think>```py\r\nground(8, 8)\r\n```",
        "```bash\nsimgen build scene.py --out here\n```\n```\nx\n```\n```python\n    ground(8, 8)\n```",
        "```python\nground(8, 8)",
    ],
)
def test_the_program_is_found_in_a_reply(reply):
    assert code_in(reply) == "ground(8, 8)\n"
