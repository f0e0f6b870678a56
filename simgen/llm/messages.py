"""The messages that go to a model, its replies, and their JSON form, in which a picture is its SHA-256."""

import hashlib
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from simgen.llm.providers import redact_keys


@dataclass(frozen=True)
class ToolSpec:
    """A tool that a model may call. `schema` is the JSON Schema of its arguments."""

    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class ToolCall:
    """A model's call of a tool. `arguments` is the text that it wrote, which may not be valid JSON."""

    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class Message:
    """One turn of a conversation.

    A user's or a tool's turn may carry PNG `pictures`. An assistant's turn has the `calls` that it made, and a tool's
    turn has the one call that it answers. `state` is provider data that must be sent back with an assistant's turn,
    such as signed reasoning.
    """

    role: Literal["system", "user", "assistant", "tool"]
    text: str
    pictures: tuple[bytes, ...] = ()
    calls: tuple[ToolCall, ...] = ()
    state: str = field(default="", repr=False, compare=False)


@dataclass(frozen=True)
class Usage:
    """The cost of some calls."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.seconds + other.seconds,
        )


@dataclass(frozen=True)
class Reply:
    """A model's answer. `text` may be empty. One that stopped at a limit is `truncated`, and `cut_reason` says why.

    A `cached` reply has the `usage` of the original call.
    """

    text: str
    calls: tuple[ToolCall, ...] = ()
    truncated: bool = False
    usage: Usage = Usage()
    cached: bool = False
    state: str = field(default="", repr=False, compare=False)
    cut_reason: str = field(default="", compare=False)

    @property
    def message(self) -> Message:
        """The reply as a turn of the conversation."""
        return Message("assistant", self.text, calls=self.calls, state=self.state)


@dataclass(frozen=True)
class Exchange:
    """One call, for the transcript. `purpose` is a word such as "coder", "critic" or "skill".

    A call that failed and may still be billed has its `error`, and an empty reply with the usage.
    """

    model: str
    purpose: str
    messages: tuple[Message, ...]
    reply: Reply
    error: str | None = None


def exchange_to_json(exchange: Exchange) -> dict[str, Any]:
    data = {
        "model": exchange.model,
        "purpose": exchange.purpose,
        "messages": [message_to_json(message) for message in exchange.messages],
        "reply": reply_to_json(exchange.reply),
    }
    return data if exchange.error is None else data | {"error": exchange.error}


def message_to_json(message: Message) -> dict[str, Any]:
    return {
        "role": message.role,
        "text": redact_keys(message.text),
        "pictures": [hashlib.sha256(png).hexdigest() for png in message.pictures],
        "calls": [asdict(call) for call in message.calls],
    }


def reply_to_json(reply: Reply) -> dict[str, Any]:
    return {
        "text": reply.text,
        "calls": [asdict(call) for call in reply.calls],
        "truncated": reply.truncated,
        "usage": asdict(reply.usage),
        "cached": reply.cached,
    }


def reply_from_json(data: Any) -> Reply:
    calls = tuple(ToolCall(**call) for call in data["calls"])
    return Reply(data["text"], calls, data["truncated"], Usage(**data["usage"]), data["cached"])
