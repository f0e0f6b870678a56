"""JSON in a model's text: an instance of a pydantic model that was asked for, or a tool call that a server missed."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from simgen.errors import ModelError
from simgen.llm.messages import Message, Reply, ToolCall, ToolSpec
from simgen.llm.replies import has_code, strip_reasoning

Output = TypeVar("Output", bound=BaseModel)

INSTRUCTION = "Answer with one JSON object, and nothing else, that follows this JSON Schema:"
_PROBLEMS_SHOWN = 5


class InvalidOutputError(ModelError):
    """A model's answer did not follow the schema, even after the model was told what was wrong."""


def with_schema(messages: Sequence[Message], output_type: type[BaseModel]) -> list[Message]:
    """The messages, with the schema at the end of the system prompt. Many servers ignore `response_format`."""
    instruction = f"{INSTRUCTION}\n{json.dumps(output_type.model_json_schema())}"
    first, *others = messages
    if first.role == "system":
        return [replace(first, text=f"{first.text}\n\n{instruction}"), *others]
    return [Message("system", instruction), *messages]


def parse_output(text: str, output_type: type[Output]) -> Output:
    """The last JSON object outside the model's thoughts. A `ValueError` says what is wrong, in words for the model."""
    objects = _json_objects(strip_reasoning(text))
    if not objects:
        raise ValueError("It holds no whole JSON object.")
    try:
        return output_type.model_validate_json(objects[-1])
    except ValidationError as error:
        problems = [f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}." for problem in error.errors()]
        raise ValueError(" ".join(problems[:_PROBLEMS_SHOWN])) from None


def with_written_calls(reply: Reply, tools: Sequence[ToolSpec], turn: int) -> Reply:
    """The reply with the calls that it spells out as JSON, as small models do, unless it gives a program."""
    text = strip_reasoning(reply.text)
    if reply.calls or not tools or has_code(text):
        return reply
    names = [tool.name for tool in tools]
    calls: list[ToolCall] = []
    for written in map(json.loads, _json_objects(text)):
        if written.get("name") in names and isinstance(written.get("arguments"), dict):
            # Some chat templates take only ids of nine letters and digits.
            calls.append(ToolCall(f"c{turn:05d}{len(calls):03d}", written["name"], json.dumps(written["arguments"])))
    return replace(reply, calls=tuple(calls))


def _json_objects(text: str) -> list[str]:
    """The outermost JSON objects since the last malformed one, which may be a draft that the model went on to mend."""
    decoder = json.JSONDecoder()
    objects: list[str] = []
    end = 0
    is_after_malformed = False
    for opening in re.finditer(r'\{\s*["}]', text):
        start = opening.start()
        # The inner objects of a malformed one must not pass for the answer. They do not begin a line.
        if start < end or (is_after_malformed and text[start - 1] != "\n"):
            continue
        try:
            _, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            objects.clear()
            is_after_malformed = True
        else:
            objects.append(text[start:end])
    return objects
