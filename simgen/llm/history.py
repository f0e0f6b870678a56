"""Conversion between simgen's messages and pydantic-ai's."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic_ai import messages as library

from simgen.llm.keys import redact_keys
from simgen.llm.messages import Message, Reply, ToolCall


def to_history(messages: Sequence[Message]) -> list[library.ModelMessage]:
    """Turns that follow one another are joined, so that no picture comes between the results of two tools."""
    turns: list[library.ModelMessage] = []
    for message in messages:
        if message.role == "assistant":
            turns.append(_own_turn(message))
        elif turns and isinstance(last := turns[-1], library.ModelRequest):
            last.parts = [*last.parts, _part(message)]
        else:
            turns.append(library.ModelRequest([_part(message)]))
    return turns


def to_reply(response: library.ModelResponse) -> Reply:
    """The reply without its usage, and with every key replaced."""
    text, calls = _content(response)
    state = _state(response) if calls or text.strip() else ""
    return Reply(text, calls, truncated=response.finish_reason == "length", state=state)


def _part(message: Message) -> library.ModelRequestPart:
    text = _encodable(message.text)
    if message.role == "system":
        return library.SystemPromptPart(text)
    pictures = [library.BinaryContent(picture, media_type="image/png") for picture in message.pictures]
    content: Any = [*pictures, text] if pictures else text
    if message.role == "tool":
        return library.ToolReturnPart(message.calls[0].name, content, message.calls[0].id)
    return library.UserPromptPart(content)


def _own_turn(message: Message) -> library.ModelMessage:
    if message.state:
        (kept,) = library.ModelMessagesTypeAdapter.validate_json(message.state)
        if isinstance(kept, library.ModelResponse) and _content(kept) == (message.text, message.calls):
            return kept
    calls = [library.ToolCallPart(call.name, call.arguments, call.id) for call in message.calls]
    # Providers refuse an empty turn, and many chat templates refuse two of the user's in a row.
    text = _encodable(message.text) if message.text.strip() else "" if calls else "(no reply)"
    return library.ModelResponse([library.TextPart(text), *calls] if text else calls)


def _content(response: library.ModelResponse) -> tuple[str, tuple[ToolCall, ...]]:
    def safe(text: str) -> str:
        return redact_keys(_encodable(text))

    calls = tuple(
        ToolCall(
            safe(call.tool_call_id),
            safe(call.tool_name),
            safe(call.args if isinstance(call.args, str) and call.args else call.args_as_json_str()),
        )
        for call in response.tool_calls
    )
    return safe(response.text or ""), calls


def _state(response: library.ModelResponse) -> str:
    """The whole turn as JSON, if it holds more than text and calls."""
    if not any(isinstance(part, library.ThinkingPart) or part.provider_details for part in response.parts):
        return ""
    try:
        return redact_keys(library.ModelMessagesTypeAdapter.dump_json([replace(response, provider_url=None)]).decode())
    except ValueError:
        return ""


def _encodable(text: str) -> str:
    """JSON can hold half of a surrogate pair, and UTF-8 cannot."""
    return text.encode(errors="replace").decode()
