"""Reasoning models, gateways, refusals, streams, overload, timeouts and cut prompts, against the loopback server."""

import json
import logging
import re
import shutil
from pathlib import Path

import pytest

import simgen
from simgen.core.errors import BudgetError, ContextError, NoToolsError
from simgen.llm.budget import Budget, BudgetTracker, estimate_tokens
from simgen.llm.client import ModelClient
from simgen.llm.messages import Message, ToolSpec, exchange_to_json
from tests.llm.conftest import MODELS
from tests.model_server import HANG_UP, STALL, Fail, Say, call

pytestmark = pytest.mark.filterwarnings("ignore:Model .* is deprecated by its provider")

HELLO = [Message("system", "Be brief."), Message("user", "Hello")]
LONG = [Message("system", "Be brief."), Message("user", "word " * 5000)]
TOOLS = [ToolSpec("look", "Look.", {"type": "object", "properties": {}})]
ROUTES = ["openai:qwen3:8b", "openrouter:deepseek/deepseek-r1", "azure:o4-mini", "ollama:qwen3:8b"]


@pytest.fixture
def ask(server, monkeypatch):
    """Asks a model that has a script. Every gateway's provider is pointed at the loopback server."""
    from pydantic_ai.providers.openrouter import OpenRouterProvider

    monkeypatch.setattr(OpenRouterProvider, "base_url", server.url)
    monkeypatch.setenv("OPENROUTER_API_KEY", "openrouter-key-1")
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", f"{server.root}/openai/v1")
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-key-1")
    monkeypatch.setenv("OLLAMA_BASE_URL", server.url)

    def scripted(*script, model="openai:m", messages=HELLO, tools=(), tracker=None):
        server.script[model.partition(":")[2]] = list(script)
        return ModelClient(model, tracker).ask(messages, tools=tools)

    return scripted


def token_limit(request):
    return request.get("max_tokens") or request.get("max_completion_tokens")


def reasons_for(tokens):
    def reply(request):
        if token_limit(request) <= tokens:
            return Say(None, thoughts="Hm.", truncated=True, usage=(20, token_limit(request)))
        return Say("Done", thoughts="Hm.", usage=(20, tokens + 1))

    return reply


@pytest.mark.parametrize("model", ROUTES)
def test_a_reasoning_model_has_room_to_answer(ask, model):
    assert ask(reasons_for(20_000), model=model).text == "Done"


@pytest.mark.parametrize(
    ("reply", "budget", "words"),
    [
        (reasons_for(10**6), {}, r"Reasoning took up most of its 32,000 tokens.*`Budget.reply_tokens=`"),
        (reasons_for(10**6), {"tokens": 3000}, r"Reasoning took up.*`Budget.tokens=`"),
        (Say("<think>Hm.", truncated=True, usage=(20, 4076)), {}, r"Reasoning took up.*server's context"),
        (
            Say("ground(8, 8)\n" * 20, truncated=True, usage=(20, 100)),
            {"reply_tokens": 100},
            r"shorter.*`Budget.reply_tokens=`",
        ),
    ],
    ids=["reasoning", "budget", "server's context", "long answer"],
)
def test_a_cut_reply_names_what_cut_it(ask, reply, budget, words):
    assert re.search(words, ask(reply, tracker=BudgetTracker(Budget(**budget))).cut_reason)


@pytest.mark.parametrize(
    "words",
    [
        "max_tokens is too large: 32000. This model supports at most 16384 completion tokens.",
        "This model's maximum context length is 8192 tokens. However, you requested 32020 tokens (20 in the messages, "
        "32000 in the completion).",
    ],
)
def test_a_server_with_a_lower_limit_applies_its_own_but_still_gets_the_budgets(ask, server, words):
    def limited(request):
        return Fail(400, words) if request.get("max_tokens", 0) > 8000 else "Done"

    assert ask(limited).text == "Done"
    ask(limited, tracker=BudgetTracker(Budget(reply_tokens=50)))
    assert [token_limit(request) for request in server.requests] == [32_000, None, 50]


def test_a_server_that_ignores_the_limit_is_stopped_in_mid_stream(server):
    chunk = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    chunk["choices"] = [{"index": 0, "delta": {"content": "word "}}]
    chunk["usage"] = {"prompt_tokens": 0, "completion_tokens": 1, "total_tokens": 1}
    server.script["m"] = [f"data: {json.dumps(chunk)}\n\n".encode() * 100]
    reply = ModelClient("openai:m", BudgetTracker(Budget(reply_tokens=40))).ask(HELLO)
    assert reply.truncated
    assert reply.text == "word " * 41


def test_a_gateway_is_sent_the_tools_of_a_model_that_openai_itself_would_refuse(ask, server):
    assert ask(call("look"), model="openai:gpt-6.1-sol", tools=TOOLS).calls[0].name == "look"
    assert server.requests[0]["tools"][0]["function"]["name"] == "look"


USE_RESPONSES = Fail(
    400,
    "Function tools with reasoning_effort are not supported for gpt-6.1-sol in /v1/chat/completions. "
    "Please use /v1/responses instead.",
)


@pytest.mark.parametrize("model", ["openai:gpt-6.1-sol", "azure:gpt-6.1-sol"])
def test_tools_go_through_responses_where_a_gateway_asks_for_that(ask, server, model):
    def gateway(request):
        return call("look") if request["path"].endswith("/responses") else USE_RESPONSES

    assert ask(gateway, model=model, tools=TOOLS).calls[0].name == "look"


def test_a_gateway_that_asks_for_responses_and_lacks_them_takes_no_tools(ask):
    with pytest.raises(NoToolsError):
        ask(USE_RESPONSES, 404, model="openai:gpt-6.1-sol", tools=TOOLS)


@pytest.mark.parametrize("model", ["openai:google/gemini-3-pro", "openrouter:google/gemini-3-pro"])
def test_reasoning_details_go_back_to_a_gateway(ask, server, model):
    first = ask(Say(None, [("look", {})], signature="signed"), model=model, tools=TOOLS)
    ask(
        "Done", model=model, messages=[*HELLO, first.message, Message("tool", "A view", calls=first.calls)], tools=TOOLS
    )
    (detail,) = server.requests[1]["messages"][2]["reasoning_details"]
    assert detail["type"] == "reasoning.encrypted"
    assert detail["data"] == "signed"
    assert detail["format"] == "google-gemini-v1"


@pytest.mark.parametrize("protocol", MODELS)
def test_a_refusal_is_reported_and_charged_and_not_cached(talk, protocol):
    tracker = BudgetTracker(cache="replies")
    client = talk(protocol, Say(None, refusal="I cannot help with that.", usage=(20, 5)), "Hi", tracker=tracker)
    with pytest.raises(simgen.ModelError, match="refused to answer"):
        client.ask(HELLO)
    assert tracker.usage.input_tokens == 20
    assert client.ask(HELLO).text == "Hi"


@pytest.mark.parametrize(
    "blocked",
    [
        Fail(400, {"error": {"code": "content_filter", "message": "The response was filtered."}}),
        Fail(403, {"error": {"code": 403, "message": "Your input was flagged", "metadata": {"reasons": ["x"]}}}),
    ],
    ids=["Azure", "OpenRouter"],
)
def test_a_content_filter_is_a_refusal_that_does_not_stop_the_job(ask, blocked):
    tracker = BudgetTracker()
    with pytest.raises(simgen.ModelError, match="refused to answer"):
        ask(blocked, tracker=tracker)
    assert ask("Hi", tracker=tracker).text == "Hi"


@pytest.fixture
def released_cache():
    """Written by the released version: sample 0 is a reply, 1 a refusal, and 2 was cut at 4,096 tokens."""
    return shutil.copytree(Path(__file__).with_name("released_cache"), "replies")


def test_a_released_cache_replays_without_a_server(released_cache):
    client = ModelClient("openai:m", BudgetTracker(cache=released_cache))
    assert [client.ask(HELLO, sample=sample).text for sample in range(3)] == ["Hi", "", "<think>Hm"]


def test_refusals_and_starved_replies_in_a_released_cache_are_asked_again_once(server, released_cache):
    server.script["m"] = ["Again"]
    client = ModelClient("openai:m", BudgetTracker(cache=released_cache))
    for _ in range(2):
        assert [client.ask(HELLO, sample=sample).text for sample in range(3)] == ["Hi", "Again", "Again"]
    assert len(server.requests) == 2


@pytest.mark.parametrize("protocol", MODELS)
def test_every_protocol_streams(talk, server, protocol):
    assert talk(protocol, Say("Hello there", usage=(20, 2))).ask(HELLO).usage.tokens == 22
    assert server.requests[0].get("stream") or ":streamGenerateContent" in server.requests[0]["path"]


@pytest.mark.parametrize(("protocol", "mark"), [("anthropic", "cache_control"), ("responses", "prompt_cache_")])
@pytest.mark.parametrize("tools", [(), TOOLS], ids=["plain", "tools"])
def test_prompt_caching_is_asked_for(talk, server, protocol, mark, tools):
    talk(protocol, "Hi").ask(HELLO, tools=tools)
    assert mark in json.dumps(server.requests[0])


@pytest.mark.parametrize("model", ["openai:claude-sonnet-5-5", "openrouter:anthropic/claude-sonnet-5.5"])
def test_prompt_caching_is_asked_of_claude_through_a_gateway(ask, server, model):
    ask("Hi", model=model)
    assert server.requests[0]["messages"][0]["content"][0]["cache_control"]["type"] == "ephemeral"


def test_a_server_that_ignores_the_wish_for_a_stream_is_paid_once(ask, server):
    reply = ask(Say("Hi", [("look", {"at": 1}), ("look", {})], usage=(20, 2), streamed=False), tools=TOOLS)
    assert reply.text == "Hi"
    assert reply.usage.tokens == 22
    assert [made.arguments for made in reply.calls] == ['{"at": 1}', "{}"]
    assert len(server.requests) == 1


def test_a_server_that_refuses_to_stream_is_asked_for_whole_replies(ask):
    def unverified(request):
        return Fail(400, "Your organization must be verified to stream this model.") if request["stream"] else "Hi"

    assert ask(unverified).text == "Hi"


@pytest.mark.slow
def test_only_silence_ends_a_reply_that_has_no_time_limit(ask, monkeypatch):
    ask("Imports take time.")
    monkeypatch.setattr("simgen.llm.agent.SILENCE_SECONDS", 1.0)
    assert ask(Say(None, [("look", {})] * 6, pause=0.15), tools=TOOLS).usage.seconds > 1
    with pytest.raises(simgen.ModelError, match="sent nothing for 1 s"):
        ask(Say("Hello", ending=STALL))


@pytest.mark.parametrize("headers", [{}, {"Retry-After": "1"}, {"Retry-After": "45"}], ids=str)
@pytest.mark.parametrize("status", [529, 503, 429])
def test_an_overload_is_waited_out_for_minutes(ask, waits, caplog, status, headers):
    def overloaded_for_five_minutes(request):
        return Fail(status, "Overloaded", headers) if sum(waits) < 300 else "Hi"

    assert ask(overloaded_for_five_minutes).text == "Hi"
    assert min(waits) >= float(headers.get("Retry-After", 0))
    assert "Trying again in" in caplog.text


def test_an_overload_is_given_up_after_ten_minutes_and_costs_nothing(talk, waits):
    client = talk("anthropic", Fail(529, {"type": "error", "error": {"type": "overloaded_error", "message": "No"}}, {}))
    with pytest.raises(simgen.ModelError, match=r"is overloaded.*HTTP 529"):
        client.ask(HELLO)
    assert 600 <= sum(waits) <= 900
    assert client.tracker.usage.calls == 0


@pytest.mark.slow
@pytest.mark.parametrize(("slow", "least_output"), [(STALL, 0), (Say("word " * 200, ending=STALL), 200)])
def test_a_call_that_times_out_is_charged_and_not_sent_again(ask, server, slow, least_output):
    ask("Imports take time.")
    tracker = BudgetTracker(Budget(reply_seconds=1))
    with pytest.raises(simgen.ModelError, match=r"within 1 s.*`Budget.reply_seconds=`"):
        ask(slow, "Hi", tracker=tracker)
    assert len(server.requests) == 2
    assert tracker.usage.input_tokens == estimate_tokens(HELLO)
    assert tracker.usage.output_tokens >= least_output
    assert "within 1 s" in exchange_to_json(tracker.transcript[0])["error"]


@pytest.mark.parametrize("lost", [HANG_UP, Say("Half a", ending=HANG_UP), 504], ids=["hang-up", "broken stream", "504"])
def test_a_lost_reply_is_charged_and_asked_for_once_more_if_the_budget_allows(ask, lost):
    tracker = BudgetTracker()
    assert ask(lost, "Hi", tracker=tracker).text == "Hi"
    assert tracker.usage.calls == 2
    with pytest.raises(simgen.ModelError, match=r"broke|timed out"):
        ask(lost, lost, "Hi")
    with pytest.raises(BudgetError):
        ask(lost, "Hi", messages=LONG, tracker=BudgetTracker(Budget(tokens=7000)))


@pytest.mark.parametrize("read", [512, 1500, 2050, 4096])
def test_a_prompt_that_the_server_cut_is_an_overflow(ask, read):
    tracker = BudgetTracker()
    with pytest.raises(ContextError, match=f"cut the prompt.*read {read:,} of about 5,0"):
        ask(Say("Hi", usage=(read, 1)), messages=LONG, tracker=tracker)
    assert tracker.usage.input_tokens == read


def test_a_thrifty_tokeniser_is_no_cut_and_a_count_too_low_for_any_context_is_a_warning(ask, caplog):
    caplog.set_level(logging.WARNING)
    assert ask(Say("Hi", usage=(3500, 1)), messages=LONG).text == "Hi"
    russian = [Message("user", "спальня с двумя кроватями и столом " * 100)]  # noqa: RUF001
    assert ask(Say("Hi", usage=(1300, 1)), messages=russian).text == "Hi"
    assert caplog.text == ""
    assert ask(Say("Hi", usage=(100, 1)), messages=LONG).text == "Hi"
    assert "may have cut the prompt" in caplog.text


@pytest.mark.parametrize("tools", [False, None], ids=["plain", "offered tools"])
def test_a_job_whose_model_only_reasons_fails_with_the_true_cause(server, tools):
    server.script["m"] = [Say(None, thoughts="Hm.", truncated=True, usage=(0, 32_000))]
    with pytest.raises(simgen.RejectedError, match=r"Reasoning took up.*`Budget.reply_tokens=`") as raised:
        simgen.generate("a table", "out", model="openai:m", rounds=1, tools=tools, skills=False)
    assert "shorter program" not in str(raised.value)
