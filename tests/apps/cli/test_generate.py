"""Lists of requests and dry runs, from the command line."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

import simgen
from simgen.apps.cli.main import run
from tests.jobs.scripted import KEY, OVERLAPPING, YARD, fenced, files_holding, hashes, obliging, request_in
from tests.model_server import STALL, Say
from tests.statements import states

MODEL = "--model openai:coder --no-tools --no-skills --episodes 1 --workers 1"
LIST = f"generate --requests list.csv --out out {MODEL}"


@pytest.fixture
def cli(capsys):
    Path("list.csv").write_text("id,request,count\nfirst,a table,2\nsecond,a barrel,\nthird,a crate,\n")

    def call(line):
        return run(line.split()), *capsys.readouterr()

    return call


def test_a_table_gives_each_outcome_and_resume_finishes_the_pack(cli, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.script["coder"] = [
        lambda sent: Say(fenced(OVERLAPPING) if request_in(sent) == "a barrel" else obliging(sent), usage=(1000, 50))
    ]
    states(server)
    code, out, err = cli(f"{LIST} --rounds 2")
    assert code == 1
    assert re.search(r"first +a table +done +2/2 +1 +1,150", out)
    assert re.search(r"second +a barrel +failed +0/1 +2 +2,200", out)
    assert Path(re.search(r"best attempt is in (.*)", out)[1]).read_text() == OVERLAPPING
    assert "4 calls, 4,000 tokens in and 200 out" in out
    assert "3 of 4 worlds" in err
    assert "Incomplete: 1 more" in cli("info out")[1]
    planned = json.loads(cli(f"{LIST} --resume --dry-run --json")[1])
    assert planned["requests"] == 1
    assert planned["worlds"] == 1
    server.script["coder"] = [obliging]
    code, out, _ = cli(f"{LIST} --resume --json")
    report = json.loads(out)
    assert code == 0
    assert report["ok"] is True
    assert len(server.requests) == 5
    assert [each["worlds"] for each in report["outcomes"]] == [["0000", "0001"], ["0002"], ["0003"]]
    assert files_holding(KEY) == []


def test_a_job_that_is_stopped_still_gives_its_outcomes_as_one_document(cli, server):
    server.structured_script["coder"] = [401]
    code, out, _ = cli(f"{LIST} --json --concurrency 1")
    report = json.loads(out)
    assert code == 1
    assert report["ok"] is False
    assert "refused the key" in report["error"]
    assert len(server.structured_requests) == 1
    assert [each["status"] for each in report["outcomes"]] == ["unfinished"] * 3
    assert [path.name for path in Path().iterdir()] == ["list.csv"]


def test_a_dry_run_calls_and_writes_nothing_and_has_a_price(cli, server):
    code, out, _ = cli("generate flat --count 1000 --out new/out --model openai:gpt-4o --dry-run --max-tokens 900")
    assert code == 0
    assert server.requests == []
    assert "1 request, 5 programs, 1,000 worlds" in out
    assert "--max-tokens 900 is below" in out
    low, high = map(float, re.search(r"Coder, openai:gpt-4o: 5 to .*\$(\S+) to \$(\S+)", out).groups())
    assert 0 < low < high
    assert "No model would be called" in cli("generate flat --out new/out --dry-run")[1]
    assert [path.name for path in Path().iterdir()] == ["list.csv"]


@pytest.mark.parametrize("tools", ["--no-tools", "--tools"])
def test_the_low_estimate_is_close_to_a_job_that_passes_at_once(cli, server, tools):
    server.script |= {"coder": [fenced(YARD)], "critic": ["pass"]}
    line = f"generate table --count 2 --out out {MODEL} {tools} --critic openai:critic --json"
    forecasts = json.loads(cli(f"{line} --dry-run")[1])["forecasts"]
    assert server.requests == []
    for forecast, spent in zip(forecasts, json.loads(cli(line)[1])["spending"], strict=True):
        assert forecast["purpose"] == spent["purpose"]
        assert forecast["low"]["calls"] == spent["calls"]
        assert forecast["low"]["input_tokens"] == pytest.approx(spent["input_tokens"], rel=0.2)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("generate --out out", "Give a request"),
        ("generate flat --requests list.csv --out out", "takes the place of"),
        ("generate --requests none.txt --out out", "Cannot read none.txt"),
        ("generate flat --programs 2 --out out", "offline coder writes one"),
        ("generate flat --out list.csv --dry-run", "is a file"),
        ("generate flat --out out --model gpt --dry-run", "PROVIDER:NAME"),
        ("generate flat --out out --model opnai:gpt --dry-run", "Unknown provider"),
        ("generate --requests list.csv --out out --model opnai:gpt --cache replies", "Unknown provider"),
        ("generate --requests list.csv --out out --model gpt", "PROVIDER:NAME"),
    ],
)
def test_a_mistake_exits_2_and_writes_nothing(cli, line, words):
    code, _, err = cli(line)
    assert code == 2, err
    assert words in err, err
    assert [path.name for path in Path().iterdir()] == ["list.csv"]


@pytest.mark.slow
def test_a_job_that_is_killed_keeps_its_worlds_and_resumes_to_the_same_pack(cli, server):
    server.script["coder"] = [obliging, obliging, STALL]
    with subprocess.Popen([sys.executable, "-m", "simgen", *LIST.split(), "--concurrency", "1"]) as process:
        deadline = time.monotonic() + 120
        while not (Path("out/worlds/0002").exists() and len(server.requests) == 3) and time.monotonic() < deadline:
            time.sleep(0.1)
        assert "another process" in cli(f"{LIST} --resume")[2]
        process.kill()
    assert len(simgen.load_pack("out")) == 3
    assert simgen.load_pack("out").missing == 1
    Path(".out.partial/new").mkdir(parents=True, exist_ok=True)
    server.script["coder"], server.requests[:] = [obliging], []
    assert cli(f"{LIST} --resume")[0] == 0
    assert [request_in(sent) for sent in server.requests] == ["a crate"]
    assert cli(LIST.replace("--out out", "--out whole"))[0] == 0
    assert hashes(simgen.load_pack("out")) == hashes(simgen.load_pack("whole"))
    assert sorted(path.name for path in Path().iterdir()) == ["list.csv", "out", "whole"]
