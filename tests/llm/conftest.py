import socket

import pytest

from simgen.llm.budget import BudgetTracker
from simgen.llm.client import ModelClient

KEY = "made-up-key-0123456789"
MODELS = {
    "chat": "openai:local",
    "responses": "openai:gpt-6.1-sol",
    "anthropic": "anthropic:claude-sonnet-5-5",
    "google": "google:gemini-3-flash-preview",
}


@pytest.fixture
def waits(monkeypatch):
    """The seconds of each wait between tries, which are noted and not slept."""
    noted = []
    monkeypatch.setattr(BudgetTracker, "wait", lambda self, seconds: noted.append(seconds))
    return noted


@pytest.fixture
def talk(server, monkeypatch):
    """Gives a client for a protocol, whose server has a script. A connection to anywhere else fails the test."""
    strays, resolve = [], socket.getaddrinfo

    def only_loopback(host, *args, **kwargs):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            strays.append(host)
            raise OSError("Only loopback")
        return resolve(host, *args, **kwargs)

    def client(protocol, *script, tracker=None):
        if protocol == "responses":
            monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
        server.script[MODELS[protocol].partition(":")[2]] = list(script)
        return ModelClient(MODELS[protocol], tracker)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    monkeypatch.setattr("simgen.llm.connection._HOSTED", {"openai": server.url})
    for provider, variable in (("ANTHROPIC", "ANTHROPIC_BASE_URL"), ("GOOGLE", "GOOGLE_GEMINI_BASE_URL")):
        monkeypatch.setenv(variable, server.root)
        monkeypatch.setenv(f"{provider}_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    yield client
    assert strays == []
