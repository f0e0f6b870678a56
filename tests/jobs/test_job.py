"""One pack from a list of requests: outcomes, budgets, the record, resuming and replay."""

import json
import shutil
import threading
import time
from pathlib import Path

import pytest

import simgen
from simgen.core.errors import BudgetError, KeyRefusedError
from simgen.jobs.generation_job import OUTAGE_AFTER
from tests.jobs.scripted import KEY, OVERLAPPING, QUICK, YARD, fenced, files_holding, hashes, obliging, request_in
from tests.model_server import STALL, Say
from tests.statements import states

THINGS = ["a table", "a barrel", "a crate", "a bench"]


def many(server, reply, requests=THINGS, out="out", **options):
    server.script["coder"], server.requests[:] = [reply], []
    server.structured_requests.clear()
    states(server)
    return simgen.generate_many(requests, out, **QUICK | options)


def but_for(request, reply):
    return lambda sent: reply if request_in(sent) == request else obliging(sent)


def statuses(job):
    return [outcome.status for outcome in job.outcomes]


def test_requests_run_side_by_side_up_to_the_limit_and_keep_their_order(server):
    pair = threading.Barrier(2, timeout=20)

    def in_pairs(sent):
        pair.wait()
        return Say(obliging(sent), delay=0.3 * (request_in(sent) == "a table"))

    batch = many(server, in_pairs, concurrency=2)
    assert batch.ok
    assert server.peak == 2
    assert [(w.origin.request, *w.object_counts) for w in batch.pack] == [(each, each[2:]) for each in THINGS]
    assert [path.name for path in Path().iterdir()] == ["out"]


@pytest.mark.parametrize(("reply", "cause"), [(fenced(OVERLAPPING), "sofa_1 overlaps"), (500, "HTTP 500")])
def test_one_failure_stops_nothing_and_resuming_asks_only_for_it(server, reply, cause):
    batch = many(server, but_for("a barrel", reply), THINGS[:3], rounds=2)
    failed, before = batch.outcomes[1], hashes(batch.pack)
    assert statuses(batch) == ["done", "failed", "done"]
    assert not batch.ok
    assert batch.pack.missing == 1
    assert cause in failed.cause
    assert reply == 500 or batch.rejected(failed).read_text() == OVERLAPPING
    shutil.move("out", "moved")
    batch = many(server, obliging, THINGS[:3], "moved", resume=True)
    assert [request_in(sent) for sent in server.requests] == ["a barrel"]
    assert batch.ok
    assert hashes(batch.pack)[::2] == before
    assert batch.rejected(failed) is None


def test_resuming_takes_more_rows_and_gives_up_no_world(server):
    before = hashes(many(server, obliging, THINGS[:2]).pack)
    for requests, options, words in [
        (THINGS[:1], {}, "no longer asked for"),
        (THINGS[:2], {"model": "openai:other"}, "`model=` was 'openai:coder'"),
        (THINGS[:2], {"force": True}, "Leave one out"),
    ]:
        with pytest.raises(simgen.InputError, match=words):
            many(server, obliging, requests, resume=True, **options)
    batch = many(server, obliging, ["a bench", {"request": "a table", "count": 2}, "a barrel"], resume=True)
    assert hashes(batch.pack)[1::2] == before
    assert len(batch.pack) == 4
    assert len(server.requests) == 1


def test_a_refused_key_drops_the_calls_in_flight_and_begins_no_more(server):
    def reply(sent):
        if request_in(sent) == "a barrel":
            return STALL
        return obliging(sent) if request_in(sent) == "a table" else 401

    start = time.monotonic()
    with pytest.raises(KeyRefusedError, match="OPENAI_API_KEY"):
        many(server, reply, concurrency=2)
    assert time.monotonic() - start < 20
    assert sorted(map(request_in, server.requests)) == sorted(THINGS[:3])
    assert statuses(simgen.load_pack("out").job) == ["done", "unfinished", "unfinished", "unfinished"]


def test_a_server_that_answers_nothing_is_not_tried_for_every_request(server):
    with pytest.raises(simgen.ModelError, match=r"in a row got no reply.*HTTP 404"):
        many(server, 404, ["a table"] * 50, concurrency=1)
    assert len(server.requests) == OUTAGE_AFTER


@pytest.mark.parametrize(
    ("budget", "reply", "keyword"),
    [
        ({"request_tokens": 6000}, Say(fenced(OVERLAPPING), usage=(5000, 100)), "Budget.request_tokens"),
        pytest.param({"request_minutes": 0.15}, STALL, "Budget.request_minutes", marks=pytest.mark.long),
    ],
)
def test_a_request_that_spends_its_own_budget_fails_alone(server, budget, reply, keyword):
    many(server, obliging, THINGS[:1], "warm")
    batch = many(server, but_for("a table", reply), THINGS[:2], budget=simgen.Budget(**budget), concurrency=1)
    assert statuses(batch) == ["failed", "done"]
    assert keyword in batch.outcomes[0].cause
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("budget", "keyword"), [({"rounds": 2}, "Budget.rounds"), ({"tokens": 10_500}, "Budget.tokens")]
)
@pytest.mark.slow
def test_the_budget_of_the_job_ends_it_and_all_that_was_paid_for_is_built(server, budget, keyword):
    def slowly(sent):
        return Say(obliging(sent), usage=(4900, 100), delay=0.2)

    with pytest.raises(BudgetError, match=keyword):
        many(server, slowly, count=2, budget=simgen.Budget(**budget))
    pack = simgen.load_pack("out")
    assert len(server.requests) == 2
    assert len(pack) == 4
    assert pack.job.tokens == 10_000 + 100 * len(server.structured_requests)
    assert sorted(statuses(pack.job)) == ["done", "done", "unfinished", "unfinished"]
    assert many(server, obliging, count=2, resume=True).ok
    assert len(server.requests) == 2


@pytest.mark.slow
def test_the_time_of_the_job_ends_a_call_in_flight(server):
    many(server, obliging, THINGS[:1], "warm")
    with pytest.raises(BudgetError, match=r"Budget\.minutes"):
        many(server, but_for("a barrel", STALL), THINGS[:3], budget=simgen.Budget(minutes=0.15), concurrency=1)
    assert statuses(simgen.load_pack("out").job) == ["done", "unfinished", "unfinished"]


def test_the_pack_has_every_call_and_its_tokens_and_no_key(server, monkeypatch, caplog):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    caplog.set_level("DEBUG")
    server.script["critic"] = [Say("pass", usage=(700, 3))]
    quoting = Say(fenced(f"# {KEY}\n{YARD}"), usage=(1000, 20))
    options = {"critic": "openai:critic", "cache": "cache", "concurrency": 1}
    batch = many(server, lambda sent: quoting if request_in(sent) == "a table" else 400, THINGS[:2], **options)
    job = simgen.load_pack("out").job
    spent = [(each.purpose, each.calls, each.input_tokens, each.output_tokens) for each in job.spending]
    assert spent == [("coder", 1, 1000, 20), ("critic", 1, 700, 3), ("expectations", 2, 180, 20)]
    assert [outcome.tokens for outcome in job.outcomes] == [1823, 100]
    transcript = Path("out", job.outcomes[0].folder, "transcript.jsonl").read_text()
    _, coder, critic = map(json.loads, transcript.splitlines())
    assert [each["text"] for each in coder["messages"]] == [each["content"] for each in server.asked("coder")[0]]
    assert YARD in coder["reply"]["text"]
    assert critic["reply"]["text"] == "pass"
    assert KEY in server.requests[0]["headers"]["authorization"]
    assert "<OPENAI_API_KEY>" in batch.outcomes[1].cause
    assert files_holding(KEY) == []
    assert KEY not in caplog.text


@pytest.mark.slow
def test_a_job_with_a_repair_a_critic_and_skills_replays_with_no_call(server):
    def reply(sent):
        if "You turn a mistake" in sent["messages"][0]["content"]:
            return "No."
        if "Request: a table" in str(sent["messages"][1:]):
            return fenced(YARD if len(sent["messages"]) > 2 else OVERLAPPING)
        return obliging(sent)

    server.script["critic"] = ["pass"]
    options = {"critic": "openai:critic", "cache": "cache", "skills": True, "tools": None}
    first = many(server, reply, THINGS[:2], **options)
    calls = len(server.requests) + len(server.structured_requests)
    again = many(server, 500, THINGS[:2], "again", concurrency=1, **options)
    assert again.ok
    assert hashes(again.pack) == hashes(first.pack)
    assert server.requests == []
    assert {each.purpose for each in again.job.spending} == {"coder", "critic", "expectations", "skill"}
    assert sum(each.calls for each in again.job.spending if each.cached) == calls
    assert again.job.tokens == first.job.tokens


def test_the_earlier_pack_outlives_a_forced_job_that_makes_nothing_and_needs_no_record(server):
    before = hashes(many(server, obliging, THINGS[:1]).pack)
    assert many(server, fenced(OVERLAPPING), THINGS[1:2], force=True, rounds=1).pack is None
    shutil.rmtree("out/job")
    assert hashes(simgen.load_pack("out")) == before
    assert simgen.check("out").ok


def test_a_request_that_the_offline_coder_cannot_read_or_a_missing_picture_fails_alone():
    requests = ["xyzzy", {"image": "none.png"}, "a yard with a crate"]
    batch = simgen.generate_many(requests, "out", sampling=simgen.Sampling(1))
    assert statuses(batch) == ["failed", "failed", "done"]
    assert "understood nothing" in batch.outcomes[0].cause
    assert "none.png" in batch.outcomes[1].cause
