"""Each provider's wire format, against the loopback server."""

import base64
import io
import json

import pytest
from PIL import Image

import simgen
from simgen.core.errors import ContextError, KeyRefusedError
from simgen.llm.budget import Budget, BudgetTracker
from simgen.llm.client import ModelClient
from simgen.llm.messages import Message, ToolSpec
from tests.llm.conftest import KEY, MODELS
from tests.model_server import Fail, ModelServer, Say

pytestmark = pytest.mark.filterwarnings("ignore:Model .* is deprecated by its provider")

SIGNATURE = base64.b64encode(b"signed thoughts").decode()
PLACE = {"type": "object", "properties": {"x": {"type": "number"}}}
LOOK = ToolSpec(
    "look", "Look at a place.", {"type": "object", "properties": {"at": {"$ref": "#/$defs/P"}}, "$defs": {"P": PLACE}}
)
HELLO = [Message("system", "Be brief."), Message("user", "Hello")]


def png(colour):
    Image.new("RGB", (4, 4), colour).save(out := io.BytesIO(), "PNG")
    return out.getvalue()


RED, BLUE = png("red"), png("blue")


def holds(part, picture):
    """Google's SDK uses the URL-safe alphabet."""
    return any(encode(picture).decode() in json.dumps(part) for encode in (base64.b64encode, base64.urlsafe_b64encode))


def look_twice(talk, protocol, tracker=None):
    """A picture, two tool calls at once, and a picture in the result of each."""
    calls = [("look", {"at": {"x": 1}}), ("look", {"at": {"x": 2}})]
    client = talk(protocol, Say(None, calls, signature=SIGNATURE, usage=(70, 9)), "Done", tracker=tracker)
    messages = [Message("system", "Be brief."), Message("user", "What is this?", (RED,))]
    first = client.ask(messages, tools=[LOOK])
    assert [(call.name, json.loads(call.arguments)) for call in first.calls] == calls
    assert first.usage.input_tokens == 70
    assert first.usage.output_tokens == 9
    messages += [first.message, *(Message("tool", "A view", (BLUE,), (call,)) for call in first.calls)]
    assert client.ask(messages, tools=[LOOK]).text == "Done"
    return [call.id for call in first.calls]


def test_chat_completions_as_local_servers_take_it(talk, server):
    ids = look_twice(talk, "chat")
    sent = server.requests[1]
    assert sent["path"] == "/v1/chat/completions"
    assert sent["max_tokens"] == 32_000
    assert not {"max_completion_tokens", "temperature"} & set(sent)
    schema = {"type": "object", "properties": {"at": PLACE}}
    assert sent["tools"][0]["function"] == {"name": "look", "description": "Look at a place.", "parameters": schema}
    assert [m["role"] for m in sent["messages"]] == ["system", "user", "assistant", "tool", "tool", "user"]
    assert [m["tool_call_id"] for m in sent["messages"][3:5]] == ids
    assert [detail["data"] for detail in sent["messages"][2]["reasoning_details"]] == [SIGNATURE]
    assert holds(sent["messages"][1], RED)
    assert holds(sent["messages"][5], BLUE)


def test_openai_responses(talk, server):
    ids = look_twice(talk, "responses")
    sent = server.requests[1]
    assert sent["path"] == "/v1/responses"
    assert sent["max_output_tokens"] == 32_000
    assert sent["store"] is False
    assert [item["encrypted_content"] for item in sent["input"] if item.get("type") == "reasoning"] == [SIGNATURE]
    results = [item for item in sent["input"] if item.get("type") == "function_call_output"]
    assert [item["call_id"] for item in results] == ids
    assert holds(sent["input"][1], RED)
    assert holds(results, BLUE)


def test_anthropic_messages(talk, server):
    ids = look_twice(talk, "anthropic")
    sent = server.requests[1]
    assert sent["path"].startswith("/v1/messages")
    assert KEY in json.dumps(sent["headers"])
    assert "Be brief." in json.dumps(sent["system"])
    assert "seed" not in sent
    assert sent["tools"][0]["input_schema"]["properties"].keys() == {"at"}
    asked, answered, results = (message["content"] for message in sent["messages"])
    assert asked[0]["source"]["media_type"] == "image/png"
    assert holds(asked, RED)
    assert [block["type"] for block in answered] == ["thinking", "tool_use", "tool_use"]
    assert answered[0]["signature"] == SIGNATURE
    assert [block["tool_use_id"] for block in results] == ids
    assert all(holds(block, BLUE) for block in results)


def test_google_gemini_even_where_the_environment_asks_for_vertex(talk, server, monkeypatch):
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "some-project")
    look_twice(talk, "google")
    sent = server.requests[1]
    assert sent["path"] == "/v1beta/models/gemini-3-flash-preview:streamGenerateContent?alt=sse"
    assert sent["headers"]["x-goog-api-key"] == KEY
    assert sent["systemInstruction"]["parts"] == [{"text": "Be brief."}]
    assert isinstance(sent["generationConfig"]["seed"], int)
    asked, answered, results = (content["parts"] for content in sent["contents"])
    assert holds(asked, RED)
    assert holds(results, BLUE)
    assert [part.get("thoughtSignature") for part in answered] == [SIGNATURE, None]
    assert [part["functionResponse"]["name"] for part in results] == ["look", "look"]


@pytest.mark.parametrize("protocol", MODELS)
def test_signed_thoughts_come_back_from_the_cache_too(talk, server, tmp_path, protocol):
    look_twice(talk, protocol, BudgetTracker(cache=tmp_path))
    look_twice(talk, protocol, BudgetTracker(cache=tmp_path))
    assert len(server.requests) == 2
    client = talk(protocol, "Other", tracker=BudgetTracker(cache=tmp_path))
    messages = [Message("system", "Be brief."), Message("user", "What is this?", (RED,))]
    first = client.ask(messages, tools=[LOOK])
    client.ask([*messages, first.message, *(Message("tool", "New", calls=(c,)) for c in first.calls)], tools=[LOOK])
    assert first.cached
    assert SIGNATURE in json.dumps(server.requests[2])


@pytest.mark.parametrize("protocol", MODELS)
def test_truncation_emptiness_and_failure_read_the_same_everywhere(talk, server, protocol):
    script = Say("ground(", truncated=True), "", 500, 401
    client = talk(protocol, *script, tracker=BudgetTracker(Budget(reply_tokens=77)))
    cut, empty = client.ask(HELLO), client.ask(HELLO)
    assert cut.text == "ground("
    assert cut.truncated is True
    assert empty.text == ""
    assert empty.truncated is False
    assert cut.usage.input_tokens > 0
    assert cut.usage.output_tokens > 0
    assert '": 77' in json.dumps(server.requests[0])
    with pytest.raises(KeyRefusedError, match=f"{client.name.partition(':')[0].upper()}_API_KEY"):
        client.ask([*HELLO, empty.message, Message("user", "Again")])
    assert len(server.requests) == 4


@pytest.mark.parametrize("protocol", MODELS)
def test_no_sdk_adds_retries_of_its_own(talk, server, protocol):
    with pytest.raises(simgen.ModelError, match="500"):
        talk(protocol, 500).ask(HELLO)
    assert len(server.requests) == 6


def anthropic_error(message):
    return Fail(400, {"type": "error", "error": {"type": "invalid_request_error", "message": message}})


def google_error(code, status, message, *details):
    return Fail(code, {"error": {"code": code, "status": status, "message": message, "details": details}}, {})


def google_detail(kind, **fields):
    return {"@type": f"type.googleapis.com/google.rpc.{kind}", **fields}


BAD_KEY = google_detail("ErrorInfo", reason="API_KEY_INVALID")
DAILY = google_detail("QuotaFailure", violations=[{"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier"}])
NO_QUOTA = {"message": "You exceeded your current quota", "type": "insufficient_quota", "code": "insufficient_quota"}
TOO_MANY = "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576)."


@pytest.mark.parametrize(
    ("protocol", "reply", "error"),
    [
        ("responses", Fail(429, {"error": NO_QUOTA}), KeyRefusedError),
        ("anthropic", anthropic_error("prompt is too long: 210000 tokens > 200000 maximum"), ContextError),
        ("anthropic", anthropic_error("Your credit balance is too low to access the Anthropic API."), KeyRefusedError),
        ("google", google_error(400, "INVALID_ARGUMENT", "API key not valid.", BAD_KEY), KeyRefusedError),
        ("google", google_error(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota", DAILY), KeyRefusedError),
        ("google", google_error(400, "INVALID_ARGUMENT", TOO_MANY), ContextError),
    ],
)
def test_refusals_in_each_providers_words_are_not_tried_again(talk, server, protocol, reply, error):
    with pytest.raises(error):
        talk(protocol, reply).ask(HELLO)
    assert len(server.requests) == 1


def test_googles_limit_for_a_minute_is_waited_out(talk, waits):
    pause = google_detail("RetryInfo", retryDelay="36s")
    busy = google_error(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota", pause)
    assert talk("google", busy, "Hi").ask(HELLO).text == "Hi"
    assert waits == [36]


def test_a_second_server_is_named_with_the_model_and_gets_its_own_key(talk, server, monkeypatch):
    with ModelServer() as other:
        other.script["org/vlm@v2"] = ["Hi"]
        client = ModelClient(f"openai:org/vlm@v2@{other.url}")
        assert client.ask(HELLO).text == "Hi"
        assert client.name == "openai:org/vlm@v2"
        monkeypatch.setenv("SIMGEN_SERVER_API_KEY", "its-own-key")
        client.ask(HELLO)
    assert [request["headers"]["authorization"] for request in other.requests] == [
        "Bearer no-key",
        "Bearer its-own-key",
    ]
    assert server.requests == []


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("gpt-5", "PROVIDER:NAME"),
        ("openai:", "PROVIDER:NAME"),
        ("openai:gpt-5", "OPENAI_API_KEY"),
        ("anthropic:claude", "ANTHROPIC_API_KEY"),
        ("google:gemini", "GOOGLE_API_KEY"),
        ("nobody:model", "Cannot use"),
        ("openai:m@127.0.0.1:8000", "must be a URL"),
        ("openai:m@http://me:secret-word@127.0.0.1:8000", "SIMGEN_SERVER_API_KEY"),
    ],
)
def test_a_model_that_cannot_be_used_is_refused_before_any_call(name, words):
    with pytest.raises(simgen.InputError, match=words) as raised:
        ModelClient(name)
    assert "secret-word" not in str(raised.value)


@pytest.mark.parametrize("name", ["google-cloud:gemini", "bedrock:claude", "gateway/bedrock:claude"])
def test_a_provider_that_would_search_for_credentials_is_never_made(name, monkeypatch):
    monkeypatch.setattr("pydantic_ai.models.infer_model", pytest.fail)
    with pytest.raises(simgen.InputError, match="keys come from variables only"):
        ModelClient(name)
