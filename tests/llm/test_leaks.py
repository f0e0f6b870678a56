"""What is meant for one provider or server goes to no other, and is not shown."""

import json
import logging

import pytest

import simgen
from simgen.core.errors import KeyRefusedError
from simgen.llm.budget import BudgetTracker
from simgen.llm.client import ModelClient
from simgen.llm.messages import Message
from tests.model_server import Fail, ModelServer

HELLO = [Message("user", "Hello")]
PRIVATE = {
    "OPENAI_ORG_ID": "org-private-1",
    "OPENAI_PROJECT_ID": "proj-private-2",
    "OPENAI_CUSTOM_HEADERS": "X-Gateway: private-3\nAuthorization: Bearer private-4",
    "ANTHROPIC_CUSTOM_HEADERS": "X-Gateway: private-5\nx-api-key: private-6",
    "ANTHROPIC_AUTH_TOKEN": "private-7",
    "ANTHROPIC_WORKSPACE_ID": "private-8",
}


@pytest.fixture(autouse=True)
def private_settings(monkeypatch, isolated):
    for variable, value in PRIVATE.items():
        monkeypatch.setenv(variable, value)


@pytest.mark.parametrize("model", ["openai:m@{url}", "anthropic:m@{root}", "google:m@{root}", "ollama:m"])
def test_a_providers_headers_go_to_no_other_server(server, monkeypatch, model):
    monkeypatch.setenv("SIMGEN_SERVER_API_KEY", "its-own-key")
    monkeypatch.setenv("OLLAMA_API_KEY", "its-own-key")
    monkeypatch.setenv("OLLAMA_BASE_URL", server.url)
    server.script["m"] = ["Hi"]
    ModelClient(model.format(url=server.url, root=server.root)).ask(HELLO)
    headers = json.dumps(server.requests[0]["headers"])
    assert "private" not in headers
    assert "its-own-key" in headers


def test_they_go_to_the_providers_base_url_and_are_not_shown(server, caplog):
    def echo(request):
        return Fail(500, f"{request['headers']} private-4")

    caplog.set_level(logging.DEBUG)
    server.script["m"] = [echo, lambda request: Fail(400, request["headers"]["x-gateway"])]
    with pytest.raises(simgen.ModelError, match="<OPENAI_CUSTOM_HEADERS>"):
        ModelClient("openai:m").ask(HELLO)
    assert server.requests[0]["headers"]["openai-organization"] == "org-private-1"
    assert "Trying again" in caplog.text
    assert "private-" not in caplog.text


def test_one_key_never_goes_to_both_servers_of_a_job(server, monkeypatch):
    monkeypatch.setenv("SIMGEN_SERVER_API_KEY", "the-coders-key")
    job = BudgetTracker()
    with ModelServer() as other:
        server.script["coder"] = ["Hi"]
        other.script["critic"] = [401, "Hi"]
        own_variable = f"SIMGEN_127_0_0_1_{other.server_port}_API_KEY"
        ModelClient(f"openai:coder@{server.url}", job.for_request()).ask(HELLO)
        with pytest.raises(KeyRefusedError, match=f"Check {own_variable} and"):
            ModelClient(f"openai:critic@{other.url}", job.for_request()).ask(HELLO)
        monkeypatch.setenv(own_variable, "the-critics-key")
        ModelClient(f"openai:critic@{other.url}").ask(HELLO)
    assert server.requests[0]["headers"]["authorization"] == "Bearer the-coders-key"
    assert [sent["headers"]["authorization"] for sent in other.requests] == ["Bearer no-key", "Bearer the-critics-key"]
