"""`simgen mcp` as a subprocess, with the official SDK's client."""

import base64
import io
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import anyio
import numpy as np
import pytest
from mcp import Client, StdioServerParameters
from PIL import Image

import simgen
from simgen.apps.cli.main import run
from simgen.apps.mcp import server
from simgen.coder.tools.context import external_context
from simgen.generation.builder import Recipe

pytestmark = pytest.mark.slow

PROGRAM = """
study = room("study", size=(5, 4))
desk = place("desk", room=study)
place("chair", around=desk)
box("safe", size=(0.5, 0.5, 0.5), at=(2.5, 2, 0.4))
"""
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def environment():
    paths = [str(Path(simgen.__file__).parents[1]), os.environ.get("PYTHONPATH")]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, paths))}


def test_a_real_client_builds_checks_views_and_saves_a_world(tmp_path):
    (tmp_path / "work").mkdir()
    arguments = ["-m", "simgen", "mcp", "--workspace", "work", "--episodes", "2"]
    reports = []

    async def note(done, total, message):
        reports.append(done)

    async def session():
        async with Client(StdioServerParameters(command=sys.executable, args=arguments, env=environment())) as client:
            assert "run_program" in client.instructions
            assert str(tmp_path / "work") in client.instructions
            assert len((await client.list_tools()).tools) == 8
            assert "- sofa" in (await client.call_tool("search_assets", {"query": "couch"})).content[0].text
            assert (await client.call_tool("run_program", {"seeds": "many"})).is_error

            failed = await client.call_tool("run_program", {"program": PROGRAM, "request": "a study with a desk"})
            assert "rejected" in failed.content[0].text
            assert 'The line is: box("safe"' in failed.content[0].text
            assert (await client.call_tool("write_pack", {"out": "study"})).is_error
            repaired = await client.call_tool("run_program", {"old": "2, 0.4)", "new": "2)"})
            assert repaired.content[0].text.startswith("Run 2, seed 0: valid.")

            _, shown = (await client.call_tool("look")).content
            picture = Image.open(io.BytesIO(base64.b64decode(shown.data)))
            assert shown.mime_type == "image/png" == picture.get_format_mimetype()
            assert np.asarray(picture).std() > 20

            saved = await client.call_tool("write_pack", {"out": "study", "count": 3}, progress_callback=note)
            assert not saved.is_error

    anyio.run(session)
    pack = simgen.load_pack("work/study")
    assert len(pack) == 3
    assert all(world.report.ok and world.object_counts["safe"] == 1 for world in pack)
    assert pack[0].origin.request == "a study with a desk"
    assert len(pack[0].episodes) == 2
    assert reports == sorted(set(reports))
    assert {1, 2} <= set(reports)


class Wire:
    """The older handshake, line by line, so that anything else on standard output would show."""

    def __init__(self, *command):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen([sys.executable, *command], text=True, env=environment(), **pipes)
        self.send("initialize", HELLO, id=0)
        assert self.read()["result"]["serverInfo"]["name"] == "simgen"
        self.send("notifications/initialized", {})

    def send(self, method, params, **rest):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **rest}) + "\n")
        self.process.stdin.flush()

    def call(self, number, name, **arguments):
        self.send("tools/call", {"name": name, "arguments": arguments, "_meta": {"progressToken": number}}, id=number)

    def read(self):
        return json.loads(self.process.stdout.readline())

    def until(self, number):
        while (message := self.read()).get("id") != number:
            assert message.get("method") == "notifications/progress", message
        return message["result"]

    def start_a_long_pack(self):
        self.call(1, "run_program", program='ground(6, 5)\nplace("crate")')
        self.until(1)
        self.call(2, "write_pack", out="many", count=5000)
        progress = 0
        while progress < 3:
            message = self.read()
            assert "params" in message, message
            progress = message["params"]["progress"]


NOISY = """
import os
from simgen.apps.cli.main import main
from simgen.generation.family import Family

attempt = Family.attempt

def noisy(*args, **options):
    print("from Python")
    os.write(1, b"from C")
    os.system("echo from a child")
    return attempt(*args, **options)

Family.attempt = noisy
main()
"""


def test_a_long_call_answers_pings_can_be_cancelled_and_keeps_the_wire_clean(tmp_path):
    wire = Wire("-c", NOISY, "mcp", "--episodes", "1", "--workers", "1")
    with wire.process as process:
        try:
            wire.start_a_long_pack()
            wire.send("ping", {}, id=3)
            assert wire.until(3) == {}
            wire.call(4, "read_reference", topic="wall")
            assert "wall(start" in wire.until(4)["content"][0]["text"]
            wire.send("notifications/cancelled", {"requestId": 2})
            wire.call(5, "inspect_objects")
            assert "crate_1" in wire.until(5)["content"][0]["text"]
            rest, noise = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 0
    assert rest == ""
    assert all(text in noise for text in ("from Python", "from C", "from a child"))
    assert not (tmp_path / "many").exists()


@pytest.mark.parametrize("ending", [pytest.param("input", marks=pytest.mark.long), "signal"])
def test_it_ends_in_the_middle_of_a_pack_with_workers_and_keeps_the_finished_worlds(tmp_path, ending):
    wire = Wire("-m", "simgen", "mcp", "--episodes", "1", "--workers", "2")
    with wire.process as process:
        try:
            wire.start_a_long_pack()
            process.stdin.close() if ending == "input" else process.send_signal(signal.SIGTERM)
            process.wait(60)
        finally:
            process.kill()
        (notice,) = process.stderr.read().splitlines()
    assert "The worlds so far are kept" in notice
    assert not (tmp_path / "many").exists()
    assert len(list(tmp_path.glob(".many.partial/**/world.json"))) >= 3


def test_a_silent_call_still_reports_progress(tmp_path, monkeypatch):
    monkeypatch.setattr(server, "_HEARTBEAT", 0.002)
    monkeypatch.setattr(server, "_POLL_SECONDS", 0.002)
    bench, reports = external_context(tmp_path, simgen.Body(), simgen.Sampling(1), False, False), []

    async def note(done, total, message):
        reports.append(done)

    async def session():
        async with Client(server.make_server(bench)) as client:
            assert not [tool for tool in (await client.list_tools()).tools if "skill" in tool.name]
            await client.call_tool("run_program", {"program": "for n in range(10**6): pass"}, progress_callback=note)

    anyio.run(session)
    assert len(reports) > 1
    assert reports == sorted(set(reports))


class Gate:
    """Lists the candidates that are built for packs, and holds the third until it is opened."""

    def __init__(self, monkeypatch):
        self.built, self.reached, self.opened = [], threading.Event(), threading.Event()
        attempt = Recipe.attempt_with_preview

        def held(recipe, candidate):
            if candidate == 2:
                self.reached.set()
                self.opened.wait(60)
            self.built.append(candidate)
            return attempt(recipe, candidate)

        monkeypatch.setattr(Recipe, "attempt_with_preview", held)


def in_session(folder, steps):
    """Run `steps(client)` against a new server, in which a program has been run."""

    async def session():
        bench = external_context(folder, simgen.Body(), simgen.Sampling(1), False, False)
        async with Client(server.make_server(bench)) as client:
            await client.call_tool("run_program", {"program": 'ground(6, 5)\nplace("crate")'})
            await steps(client)

    anyio.run(session)


def test_a_pack_that_outlasts_the_clients_wait_goes_on_and_is_asked_for_again(tmp_path, monkeypatch):
    gate = Gate(monkeypatch)

    async def steps(client):
        with monkeypatch.context() as patch:
            patch.setattr(server, "_LONGEST_WAIT", 0.05)
            await client.call_tool("write_pack", {"out": "many", "count": 4})
            await anyio.to_thread.run_sync(gate.reached.wait, 60)
            waiting = await client.call_tool("write_pack", {"out": "many", "count": 4})
        assert not waiting.is_error
        assert "2 of 4 so far" in waiting.content[0].text
        assert "Run 2" in (await client.call_tool("run_program", {"program": "ground(4, 4)"})).content[0].text
        gate.opened.set()
        arguments = json.loads(waiting.content[0].text.partition("arguments: ")[2])
        assert "Wrote 4 valid worlds of run 1" in (await client.call_tool("write_pack", arguments)).content[0].text

    in_session(tmp_path, steps)
    assert gate.built == [0, 1, 2, 3]
    assert [world.object_counts for world in simgen.load_pack("many")] == [{"crate": 1}] * 4


def test_a_pack_that_a_client_gave_up_is_carried_on_and_force_keeps_a_users_file(tmp_path, monkeypatch):
    simgen.build("obstacle_field", "many", sampling=simgen.Sampling(1))
    Path("many/NOTES.md").write_text("mine")
    gate, arguments = Gate(monkeypatch), {"out": "many", "count": 5, "force": True}

    async def give_up(client):
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(client.call_tool, "write_pack", arguments)
            await anyio.to_thread.run_sync(gate.reached.wait, 60)
            tasks.cancel_scope.cancel()
        await client.call_tool("inspect_objects")
        gate.opened.set()

    async def carry_on(client):
        assert not (await client.call_tool("write_pack", arguments)).is_error

    in_session(tmp_path, give_up)
    assert len(simgen.load_pack("many")) == 1
    in_session(tmp_path, carry_on)
    assert gate.built == [0, 1, 2, 3, 4]
    assert len(simgen.load_pack("many")) == 5
    assert Path("many/NOTES.md").read_text() == "mine"


def test_a_missing_workspace_or_sdk_is_explained(monkeypatch, capsys):
    assert run(["mcp", "--workspace", "nowhere"]) == 2
    assert "nowhere is not a folder" in capsys.readouterr().err
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert run(["mcp"]) == 2
    assert 'pip install ".[mcp]"' in capsys.readouterr().err
