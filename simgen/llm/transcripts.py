"""Calls to models as JSON. A picture is stored as its SHA-256."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from simgen.errors import InputError
from simgen.llm.keys import without_keys
from simgen.llm.messages import Exchange, Message, Reply, ToolCall, Usage


def exchange_to_json(exchange: Exchange) -> dict[str, Any]:
    return {
        "model": exchange.model,
        "purpose": exchange.purpose,
        "messages": [message_to_json(message) for message in exchange.messages],
        "reply": reply_to_json(exchange.reply),
    }


def exchange_from_json(data: Any, pictures: Mapping[str, bytes] | None = None) -> Exchange:
    """`pictures` gives the PNG of each hash. One that it lacks is left out."""
    known = pictures or {}
    try:
        messages = tuple(
            Message(m["role"], m["text"], tuple(known[h] for h in m["pictures"] if h in known), _calls(m["calls"]))
            for m in data["messages"]
        )
        return Exchange(data["model"], data["purpose"], messages, reply_from_json(data["reply"]))
    except (LookupError, TypeError) as error:
        raise InputError(f"This is not a transcript that simgen wrote: {error!r}.") from None


def pictures_in(exchanges: Iterable[Exchange]) -> dict[str, bytes]:
    return {_hash(png): png for exchange in exchanges for message in exchange.messages for png in message.pictures}


def message_to_json(message: Message) -> dict[str, Any]:
    return {
        "role": message.role,
        "text": without_keys(message.text),
        "pictures": [_hash(png) for png in message.pictures],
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
    return Reply(data["text"], _calls(data["calls"]), data["truncated"], Usage(**data["usage"]), data["cached"])


def _calls(data: Any) -> tuple[ToolCall, ...]:
    return tuple(ToolCall(**call) for call in data)


def _hash(png: bytes) -> str:
    return hashlib.sha256(png).hexdigest()
