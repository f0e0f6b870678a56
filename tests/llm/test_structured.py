import pytest
from pydantic import BaseModel

from simgen.llm.budget import BudgetTracker
from simgen.llm.client import ModelClient
from simgen.llm.messages import Message, ToolSpec
from simgen.llm.parsing import InvalidOutputError

QUESTION = [Message("system", "Count things."), Message("user", "Two beds")]


class Counts(BaseModel):
    counts: dict[str, int] = {}


@pytest.mark.parametrize(
    "answer",
    [
        '{"counts": {"bed": 2}}',
        'Here it is:\n```json\n{"counts": {"bed": 2}}\n```\nAnything else?',
        '<think>Perhaps {"counts": {"bed": 3}}, or {"counts</think>{"counts": {"bed": 2}}',
        '{"counts": {"bed": 3}]\n\nI see the mistake now:\n\n{"counts": {"bed": 2}}\n\nApologies.',
    ],
)
def test_the_answer_is_found_among_prose_and_thoughts(server, answer):
    server.structured_script["m"] = [answer]
    assert ModelClient("openai:m").ask_structured(QUESTION, Counts) == Counts(counts={"bed": 2})
    assert '"counts"' in server.structured_requests[0]["messages"][0]["content"]


def test_an_invalid_answer_is_corrected_and_both_calls_are_charged_and_replayed(server):
    server.structured_script["m"] = ['{"counts": {"bed": "many"}}', '{"counts": {"bed": 2}}']
    for _ in range(2):
        tracker = BudgetTracker(cache="replies")
        assert ModelClient("openai:m", tracker).ask_structured(QUESTION, Counts, "expectations").counts == {"bed": 2}
        assert tracker.replies == {"expectations": 2}
    _, second = server.structured_requests
    assert "counts.bed: Input should be a valid integer" in second["messages"][-1]["content"]


@pytest.mark.parametrize("answer", ["Two beds.", '{"counts": {"bed": 2}, "other'])
def test_a_model_that_cannot_follow_the_schema_is_an_error(server, answer):
    server.structured_script["m"] = [answer]
    with pytest.raises(InvalidOutputError, match="no whole JSON object"):
        ModelClient("openai:m").ask_structured(QUESTION, Counts)
    assert len(server.structured_requests) == 2


WRITTEN = '{"name": "search_assets", "arguments": {"query": "crate"}}'


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        (f"I'll call the tool.\n```json\n{WRITTEN}\n```", ['{"query": "crate"}']),
        (f"```python\n{WRITTEN}\n```", ['{"query": "crate"}']),
        (f"<tool_call>\n{WRITTEN}\n</tool_call>", ['{"query": "crate"}']),
        (f"<think>{WRITTEN}</think>No need.", []),
        (f"{WRITTEN}\n```python\nground(6, 6)\n```", []),
        (WRITTEN.replace("search_assets", "other"), []),
    ],
    ids=["fenced", "fenced as Python", "tagged", "in thoughts", "beside a program", "no such tool"],
)
def test_a_tool_call_that_the_server_left_in_the_text_is_a_call(server, text, arguments):
    server.script["m"] = [text]
    reply = ModelClient("openai:m").ask(QUESTION, tools=[ToolSpec("search_assets", "Find.", {"type": "object"})])
    assert [call.arguments for call in reply.calls] == arguments
