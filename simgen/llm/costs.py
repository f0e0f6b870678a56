"""Estimates of tokens and of prices."""

import json
import math
import re
import struct
from collections.abc import Sequence

from simgen.llm.messages import Message, ToolSpec, Usage
from simgen.llm.providers import public_name

# About what a small vocabulary has a token for: a short word or part of one, a digit, a mark or an indent.
_TOKEN = re.compile(r"[A-Za-z]{1,7}|\s{2,}| (?=\d)|[^ ]")
_PER_MESSAGE = 6
_PIXELS_PER_TOKEN, _LEAST_FOR_PICTURE, _MOST_FOR_PICTURE = 750, 260, 2500


def estimate_tokens(messages: Sequence[Message], tools: Sequence[ToolSpec] = ()) -> int:
    """The input tokens of a call, without a tokeniser. It leans high."""
    texts = [f"{tool.name} {tool.description} {json.dumps(tool.schema)}" for tool in tools]
    for message in messages:
        texts.append(message.text)
        texts += [f"{call.name} {call.arguments}" for call in message.calls if message.role == "assistant"]
    pictures = sum(_picture_tokens(picture) for message in messages for picture in message.pictures)
    return pictures + sum(_PER_MESSAGE + len(_TOKEN.findall(text)) for text in texts)


def estimate_price(model_name: str, usage: Usage) -> float | None:
    """US dollars at the list prices that genai-prices ships with, or None for a model that it does not know."""
    import genai_prices

    if public_name(model_name) != model_name:
        return None
    provider, _, model = model_name.partition(":")
    # Some models charge more for a long prompt, so price the mean call and not the sum.
    calls = max(usage.calls, 1)
    mean = genai_prices.Usage(
        input_tokens=round(usage.input_tokens / calls), output_tokens=round(usage.output_tokens / calls)
    )
    try:
        return calls * float(genai_prices.calc_price(mean, model, provider_id=provider).total_price)
    except LookupError:
        return None


def _picture_tokens(png: bytes) -> int:
    width, height = struct.unpack(">II", png[16:24].ljust(8, b"\0"))
    return min(max(math.ceil(int(width * height) / _PIXELS_PER_TOKEN), _LEAST_FOR_PICTURE), _MOST_FOR_PICTURE)
