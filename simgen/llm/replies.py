"""Getting the wanted part out of a model's reply."""

import json
import re
import textwrap
from typing import Any

_THINKING = re.compile(r"<(think|thinking)>.*?(</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_FENCE = re.compile(r"```[ \t]*([\w+-]*)[ \t]*\n(.*?)(?:```|\Z)", re.DOTALL)


def without_thinking(reply: str) -> str:
    return _THINKING.sub("", reply.replace("\r\n", "\n"))


def code_in(reply: str) -> str:
    """The longest fenced block of Python, even one that was cut short. With no fence, the whole reply."""
    text = without_thinking(reply)
    blocks = [code for language, code in _FENCE.findall(text) if language.lower() in ("", "py", "python", "python3")]
    return textwrap.dedent(max(reversed(blocks), key=len, default=text)).strip("\n") + "\n"


def object_in(reply: str, key: str) -> dict[str, Any] | None:
    """The last JSON object in a reply that has `key`."""
    text, found = without_thinking(reply), None
    for opening in re.finditer(r"\{", text):
        try:
            value, _ = json.JSONDecoder().raw_decode(text, opening.start())
        except (json.JSONDecodeError, RecursionError):
            continue
        found = value if key in value else found
    return found
