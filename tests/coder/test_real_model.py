"""Real language models: a very small one that is started here, and any that you serve yourself."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import simgen
from tests.apps.studio.running import until

pytestmark = pytest.mark.slow

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUIET = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1", "DO_NOT_TRACK": "1"}
OWN_SERVER, OWN_MODEL = os.environ.get("SIMGEN_TEST_BASE_URL"), os.environ.get("SIMGEN_TEST_MODEL")


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def small_model(monkeypatch):
    """Its name, and the process that serves it."""
    if not (program := Path(sys.executable).with_name("transformers")).exists():
        pytest.skip('pip install ".[model-test]"')
    files = ["*.json", "merges.txt", "model.safetensors"]
    fetch = f"import huggingface_hub as hub; print(hub.snapshot_download({SMALL!r}, allow_patterns={files}))"
    fetched = subprocess.run(
        [sys.executable, "-c", fetch], env=os.environ | QUIET, capture_output=True, text=True, timeout=600
    )
    if fetched.returncode:
        pytest.skip(f"{SMALL} could not be downloaded: {fetched.stderr[-200:]}")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    Path("small").symlink_to(fetched.stdout.splitlines()[-1])
    serve = [program, "serve", "--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    with subprocess.Popen(serve, env=os.environ | QUIET | {"HF_HUB_OFFLINE": "1"}) as server:
        try:
            until(lambda: server.poll() is not None or listens(port))
            monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
            monkeypatch.setenv("NO_PROXY", "127.0.0.1")
            yield "openai:small", server
        finally:
            server.kill()


def test_a_very_small_model_goes_round_the_loop_and_can_be_replayed(small_model):
    """It is too small to be relied on for a valid world, so this holds whatever it writes."""
    name, server = small_model
    coding = {"model": name, "tools": False, "skills": False, "rounds": 2, "cache": "replies"}
    coding["budget"] = simgen.Budget(reply_tokens=60, reply_seconds=600)

    def run(out):
        batch = simgen.generate_many(["a kitchen with a table"], out, sampling=simgen.Sampling(2), **coding)
        (outcome,) = batch.outcomes
        program = batch.pack[0].origin.program if batch.ok else batch.rejected(outcome).read_text()
        assert simgen.check(batch.pack).ok if batch.ok else "No valid world came of 2 rounds" in outcome.cause
        return batch, program

    first, program = run("first")
    spent, stating = first.job.spending
    transcript = (first.folder / first.outcomes[0].folder / "transcript.jsonl").read_text().splitlines()
    assert spent.purpose == "coder"
    assert stating.purpose == "expectations"
    assert spent.calls + stating.calls == len(transcript)
    assert spent.cached is False
    assert spent.input_tokens > 500 * spent.calls
    assert 0 < spent.output_tokens <= 60 * spent.calls
    assert json.dumps(program.strip().splitlines()[0])[1:-1] in "".join(transcript)
    server.kill()
    again, replayed = run("again")
    assert replayed == program
    assert again.job.spending[0].cached is True


@pytest.mark.skipif(not (OWN_SERVER and OWN_MODEL), reason="set SIMGEN_TEST_BASE_URL and SIMGEN_TEST_MODEL")
def test_a_capable_model_builds_what_was_asked_for(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", OWN_SERVER)
    pack = simgen.generate("a kitchen with a dining table and four chairs", "out", model=f"openai:{OWN_MODEL}")
    assert pack.info[0].rooms == {"kitchen": 1}
    assert pack.info[0].objects["chair"] == 4
