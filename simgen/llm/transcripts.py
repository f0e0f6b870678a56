"""Calls to models as JSON. A picture is stored as its SHA-256."""

import hashlib
from dataclasses import asdict
from typing import Any

from simgen.llm.keys import redact_keys
from simgen.llm.messages import Exchange, Message, Reply, ToolCall, Usage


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
