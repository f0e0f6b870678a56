"""What the server lets in, over real HTTP."""

import asyncio
import json
import socket

import pytest
from starlette.responses import PlainTextResponse

from simgen.apps.cli.main import run as command
from simgen.apps.studio.transport import AccessGuard
from tests.apps.studio.running import OWN_PAGE, RefusedError

ORDER = json.dumps({"kind": "describe", "request": "a yard"})


def test_it_listens_on_loopback_unless_told_otherwise(monkeypatch):
    listeners = []
    monkeypatch.setattr("uvicorn.Server.run", lambda _, sockets: listeners.extend(s.getsockname() for s in sockets))
    assert command(["studio", "--port", "0"]) == 0
    assert [address for address, _ in listeners] == ["127.0.0.1"]


def test_a_port_that_is_taken_is_named(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert command(["studio", "--port", str(port := taken.getsockname()[1])]) == 2
    assert f"port {port}: Address already in use. Choose another --port" in capsys.readouterr().err


@pytest.mark.parametrize(
    "headers",
    [
        {},
        OWN_PAGE | {"origin": "http://other.test"},
        OWN_PAGE | {"origin": "null"},
        OWN_PAGE | {"origin": "http://127.0.0.1:1"},
        OWN_PAGE | {"sec-fetch-site": "same-site"},
        OWN_PAGE | {"host": "rebound.test", "origin": "http://rebound.test"},
        OWN_PAGE | {"host": "127.0.0.1.rebound.test"},
        OWN_PAGE | {"host": "["},
    ],
)
def test_only_its_own_page_can_start_a_job(studio, headers):
    assert studio.request("POST", "/_/start", ORDER, headers)[0] == 403
    assert studio.get("jobs") == []


def test_other_sites_can_link_to_the_page_and_read_nothing(studio):
    link = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}
    status, headers, _ = studio.request("GET", "/", headers=link)
    assert status == 200
    assert "frame-ancestors 'none'" in headers["content-security-policy"]
    assert studio.request("GET", "/_/about", headers=link)[0] == 403
    assert studio.request("GET", "/_/about", headers={"host": "rebound.test"})[0] == 403
    assert studio.request("OPTIONS", "/_/start", headers={"origin": "http://other.test"})[0] == 403


def test_a_tunnel_to_another_port_works(studio):
    tunnel = OWN_PAGE | {"host": "localhost:9000", "origin": "http://localhost:9000"}
    assert studio.request("POST", "/_/stop", '{"id": "0123456789ab"}', tunnel)[0] == 200


@pytest.mark.parametrize("path", ["/../server.py", "/%2e%2e/server.py", "/vendor/../../task.py", "//etc/passwd"])
def test_only_the_pages_own_files_are_served(studio, path):
    assert studio.request("GET", path)[0] == 404


@pytest.mark.parametrize(
    ("task", "cause"),
    [
        ({"kind": "train", "pack": "built-in: starter", "name": "../up"}, "not a usable name"),
        ({"kind": "train", "pack": "built-in: starter", "name": "a", "learner": "os:system"}, "Unknown learner"),
        ({"kind": "train", "pack": "..", "name": "a"}, "has no pack"),
        ({"kind": "coevolve", "curriculum": "indoor", "name": "a", "teacher": "os:system"}, "Unknown teacher"),
        ({"kind": "coevolve", "curriculum": "../c.yaml", "name": "a"}, "Unknown curriculum"),
        ({"kind": "describe", "request": "a yard", "draft": "../../up"}, "draft: String should match"),
        ({"kind": "describe", "request": "a yard", "model": "openai:other"}, "model: Extra inputs"),
        ({"kind": "describe", "request": " "}, "The request is empty"),
    ],
)
def test_a_task_names_no_path_and_no_code(studio, task, cause):
    with pytest.raises(RefusedError, match=f"400: .*{cause}"):
        studio.post("start", **task)


def test_an_upload_is_a_picture_of_bounded_size(studio):
    for content, cause in ((b"<svg onload=alert(1)>", "not a picture"), (bytes((32 << 20) + 1), "over 32 MB")):
        with pytest.raises(RefusedError, match=cause):
            studio.post("picture", content)


def test_on_a_network_it_takes_the_token():
    def ask(query="", **headers):
        sent = []

        async def send(message):
            sent.append(message)

        named = [(name.encode(), value.encode()) for name, value in {"host": "lab.test:80", **headers}.items()]
        scope = {"type": "http", "method": "GET", "path": "/", "query_string": query.encode(), "headers": named}
        asyncio.run(AccessGuard(PlainTextResponse("in"), "secret")(scope | {"server": ("lab.test", 80)}, None, send))
        return sent[0]["status"], dict(sent[0]["headers"]).get(b"set-cookie", b"").decode().partition(";")[0]

    assert [ask()[0], ask("token=wrong")[0], ask(cookie="simgen-studio-80=wrong")[0]] == [403] * 3
    status, cookie = ask("token=secret")
    assert status == 303
    assert ask(cookie=cookie)[0] == 200
    assert ask(cookie=cookie, origin="http://other.test")[0] == 403
