import json
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import simgen
from simgen.core.errors import BudgetError, ContextError, NoToolsError
from simgen.llm.budget import Budget, BudgetTracker
from simgen.llm.cache import ReplyCache
from simgen.llm.client import ModelClient
from simgen.llm.messages import Message, ToolCall, ToolSpec, exchange_to_json, reply_from_json
from tests.model_server import NO_TOOLS, OVERFLOW, Fail, Say

HELLO = [Message("user", "Hello")]
TOOLS = [ToolSpec("look", "Look.", {"type": "object", "properties": {}})]
KEY = "sk-made-up-for-a-test"


def client(name="openai:m", **budget):
    return ModelClient(name, BudgetTracker(Budget(**budget), "replies"))


def test_a_replay_needs_no_server_and_no_key_and_costs_the_same(server, monkeypatch):
    server.script["m"] = [Say("Hi", [("look", {})], usage=(11, 7))]
    first = client().ask(HELLO, tools=TOOLS)
    monkeypatch.delenv("OPENAI_BASE_URL")
    replaying = client()
    assert replaying.ask(HELLO, tools=TOOLS) == replace(first, cached=True) != first
    assert replaying.tracker.usage == first.usage
    with pytest.raises(simgen.InputError, match="OPENAI_API_KEY"):
        replaying.ask(HELLO)


def test_whatever_decides_the_reply_is_in_the_key(server, monkeypatch):
    server.script |= {"m": ["Hi"], "n": ["Hi"]}
    for _ in range(2):
        monkeypatch.delenv("SIMGEN_MODEL_TEMPERATURE", raising=False)
        for messages in (
            HELLO,
            [Message("system", "Hello")],
            *([Message("user", "Hello", (p,))] for p in (b"a", b"b")),
        ):
            client().ask(messages)
        client().ask(HELLO, sample=1)
        client().ask(HELLO, tools=TOOLS)
        client("openai:n").ask(HELLO)
        client(reply_tokens=50).ask(HELLO)
        monkeypatch.setenv("SIMGEN_MODEL_TEMPERATURE", "0.2")
        client().ask(HELLO)
        assert len(server.requests) == 9


def test_a_reply_that_a_budget_cut_replays_under_that_budget_only(server):
    server.script["m"] = [Say("H", truncated=True, usage=(7, 93)), Say("Hello", usage=(7, 500))]
    assert [client(tokens=tokens).ask(HELLO).text for tokens in (100, None, 100, None)] == ["H", "Hello"] * 2
    with pytest.raises(BudgetError, match="needs about 507"):
        client(tokens=200).ask(HELLO)
    assert len(server.requests) == 2


@pytest.mark.parametrize(("reply", "error"), [(OVERFLOW, ContextError), (NO_TOOLS, NoToolsError)])
def test_a_refusal_that_steers_the_coder_replays_and_a_failure_does_not(server, reply, error):
    server.script["m"] = [404, reply, "Hi"]
    for raised, words in ((simgen.ModelError, "404"), (error, "400"), (error, r"delete .*\.json to ask again")):
        with pytest.raises(raised, match=words):
            client().ask(HELLO, tools=TOOLS)
    assert len(server.requests) == 2


@pytest.mark.parametrize("damage", [lambda text: text[:20], lambda text: text.replace("Hi", "Ho"), lambda text: "[]"])
def test_a_damaged_entry_is_asked_for_again_and_mended(server, tmp_path, damage):
    server.script["m"] = ["Hi", "Again"]
    client().ask(HELLO)
    (entry,) = (tmp_path / "replies").iterdir()
    entry.write_text(damage(entry.read_text()))
    assert client().ask(HELLO).text == client().ask(HELLO).text == "Again"
    assert len(server.requests) == 2


def test_writers_that_race_all_get_the_value_that_stays(tmp_path):
    together = threading.Barrier(8, timeout=20)
    with ThreadPoolExecutor(8) as threads:
        values = list(threads.map(lambda _: ReplyCache(tmp_path).remember("key", together.wait), range(8)))
    assert values == [ReplyCache(tmp_path).find("key")] * 8
    assert len(list(tmp_path.iterdir())) == 1


def test_remember_keeps_any_json_value_and_only_with_a_folder(tmp_path):
    assert [ReplyCache(tmp_path).remember(["a", 1], compute) for compute in (lambda: None, lambda: 2)] == [None, None]
    assert [ReplyCache().remember(["a", 1], compute) for compute in (lambda: (1,), lambda: 2)] == [[1], 2]


def test_a_cache_that_cannot_be_written_loses_no_reply(server, tmp_path, caplog):
    server.script["m"] = ["Hi"]
    asking = client()
    (tmp_path / "replies").write_text("")
    assert asking.ask(HELLO).text == "Hi"
    assert "Could not write to the cache" in caplog.text
    with pytest.raises(simgen.InputError, match="`cache=`"):
        client()


def test_a_transcript_goes_to_json_with_pictures_by_hash(server):
    server.script["m"] = [Say("Hi", [("look", {})], truncated=True)]
    made = (ToolCall("1", "look", "{}"),)
    asking = client()
    asking.ask([*HELLO, Message("assistant", "", calls=made), Message("tool", "A view", (b"abc",), made)], "critic")
    (exchange,) = asking.tracker.transcript
    data = json.loads(json.dumps(exchange_to_json(exchange)))
    assert data["messages"][2]["pictures"] == ["ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"]
    assert data["purpose"] == "critic"
    assert data["messages"][1]["calls"] == [vars(made[0])]
    assert reply_from_json(data["reply"]) == exchange.reply


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("OPENAI_API_KEY", f"{KEY}\n"),
        ("OPENAI_BASE_URL", f"http://me:{KEY}@HOST/v1"),
        ("OPENAI_BASE_URL", f"http://HOST/{KEY}/v1"),
    ],
)
def test_a_key_that_the_server_echoes_is_shown_and_stored_nowhere(
    server, monkeypatch, tmp_path, caplog, variable, value
):
    monkeypatch.setenv(variable, value.replace("HOST", server.root.removeprefix("http://")))
    caplog.set_level(logging.DEBUG)
    echo = Say(f"# {KEY}", [("look", {"key": KEY})])
    server.script["m"] = [Fail(500, KEY), echo, 400, Fail(400, f"{'x' * 390} {KEY}"), Fail(413, KEY), 401]
    asking = client()
    seen = [repr(asking.ask([Message("user", f"My key is {KEY}")], tools=TOOLS))]
    assert f"# <{variable}>" in seen[0]
    for sample in range(4):
        with pytest.raises(simgen.ModelError) as raised:
            asking.ask(HELLO, sample=sample)
        seen.append(f"{raised.value} {raised.value.__context__} {raised.value.__cause__}")
    seen += [caplog.text, json.dumps(exchange_to_json(asking.tracker.transcript[0]))]
    seen += [entry.read_text() for entry in (tmp_path / "replies").iterdir()]
    assert "HTTP Request" in caplog.text
    sent = server.requests[0]["headers"]["authorization"].split()[1]
    assert not [text for text in seen if KEY[:8] in text or (sent != "no-key" and sent in text)]


def test_a_placeholder_key_does_not_spoil_a_program(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "None")
    server.script["m"] = ["place('tree', near=None)"]
    assert client().ask(HELLO).text == "place('tree', near=None)"
