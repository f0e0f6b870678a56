import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import simgen
from simgen.core.errors import BudgetError
from simgen.llm.budget import BudgetTracker, estimate_price, estimate_tokens
from simgen.llm.client import ModelClient
from simgen.llm.messages import Message, ToolSpec, Usage
from tests.model_server import STALL, Say

HELLO = [Message("user", "Hello " * 94)]
INPUT = estimate_tokens(HELLO)


def greedy(request):
    return Say("Hi", usage=(INPUT, request["max_tokens"]), truncated=True, delay=0.05)


def spend(tracker):
    """Ask until the budget refuses."""
    with pytest.raises(BudgetError) as raised:
        for _ in range(20):
            ModelClient("openai:m", tracker).ask(HELLO)
    return raised.value


@pytest.mark.parametrize(
    ("field", "flag"), [("tokens", "`Budget.tokens=`"), ("request_tokens", "`Budget.request_tokens=`")]
)
def test_the_last_reply_is_cut_to_what_is_left(server, field, flag):
    server.script["m"] = [greedy]
    job = BudgetTracker(simgen.Budget(**{field: 3 * INPUT + 450}, reply_tokens=200))
    error = spend(request := job.for_request())
    assert [sent["max_tokens"] for sent in server.requests] == [200, 200, 50]
    assert job.usage.tokens == request.usage.tokens == 3 * INPUT + 450
    assert flag in str(error)
    assert error.whole_job == (field == "tokens")


def test_a_call_whose_input_would_overrun_is_not_started(server):
    error = spend(BudgetTracker(simgen.Budget(tokens=INPUT)).for_request())
    assert f"has {INPUT} left, and the next call needs about {INPUT + 32}" in str(error)
    assert server.requests == []


def test_threads_that_share_a_job_spend_exactly_its_tokens(server):
    together = threading.Barrier(3, timeout=20)

    def meet(request):
        together.wait()
        return greedy(request)

    server.script["m"] = [meet, meet, meet, greedy]
    job = BudgetTracker(simgen.Budget(tokens=5 * INPUT + 900, reply_tokens=200))
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(spend, [job.for_request() for _ in range(8)]))
    assert sorted(sent["max_tokens"] for sent in server.requests) == [100, 200, 200, 200, 200]
    assert job.usage.calls == 5
    assert job.usage.tokens == 5 * INPUT + 900
    assert server.peak >= 3


def test_tokens_that_another_call_only_holds_are_waited_for(server):
    server.script["m"] = [Say("Hi", usage=(INPUT, 5), delay=0.05)]
    job = BudgetTracker(simgen.Budget(tokens=1500, reply_tokens=1000))
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda _: ModelClient("openai:m", job.for_request()).ask(HELLO), range(3)))
    assert [sent["max_tokens"] for sent in server.requests] == [1000] * 3


def test_a_server_that_reports_no_usage_still_spends_the_budget(server):
    server.script["m"] = ["Hello " * 94]
    spend(job := BudgetTracker(simgen.Budget(tokens=4 * INPUT + 10)))
    assert job.usage.calls == 2
    assert job.usage.input_tokens == 2 * INPUT
    assert job.usage.output_tokens == 2 * INPUT


@pytest.mark.slow
@pytest.mark.parametrize(
    ("field", "flag"), [("minutes", "`Budget.minutes=`"), ("request_minutes", "`Budget.request_minutes=`")]
)
def test_a_call_is_dropped_when_the_time_runs_out(server, field, flag):
    server.script["m"] = ["Hi", STALL]
    ModelClient("openai:m").ask(HELLO)
    error = spend(BudgetTracker(simgen.Budget(**{field: 0.01})).for_request())
    assert f"0.01 minutes is spent. Raise {flag}" in str(error)
    assert len(server.requests) == 2
    assert server.active == 1


def test_rounds_are_counted_over_all_requests():
    job = BudgetTracker(simgen.Budget(rounds=2))
    first, second = job.for_request(), job.for_request()
    first.start_round(), second.start_round()
    with pytest.raises(BudgetError, match=r"2 rounds.*`Budget.rounds=`") as raised:
        first.start_round()
    assert job.rounds == 2
    assert first.rounds == 1
    assert raised.value.whole_job is True


@pytest.mark.parametrize(
    "limit",
    [{"tokens": 0}, {"rounds": 1.5}, {"reply_tokens": True}, {"minutes": np.nan}, {"reply_seconds": "9"}],
    ids=str,
)
def test_a_bad_limit_is_named(limit):
    with pytest.raises(simgen.InputError, match=next(iter(limit))):
        simgen.Budget(**limit)


def test_the_estimate_counts_tools_and_pictures_by_their_area():
    header = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + (1000).to_bytes(4, "big") + (750).to_bytes(4, "big")
    assert estimate_tokens([Message("user", HELLO[0].text, (header,))]) == INPUT + 1000
    assert estimate_tokens(HELLO, [ToolSpec("look", "Look " * 50, {})]) > INPUT + 50


def test_prices_are_the_published_ones_for_calls_of_that_size():
    """Claude Sonnet 4.5 costs $3 and $15 a million tokens, and more only for a prompt of over 200,000."""
    assert estimate_price("anthropic:claude-sonnet-4-5", Usage(100, 1_000_000, 100_000)) == pytest.approx(4.5)
    for unknown in ("openai:smollm2", "nobody:gpt-5", "offline", "openai:gpt-5@http://127.0.0.1:1/v1"):
        assert estimate_price(unknown, Usage(1, 1000, 100)) is None
