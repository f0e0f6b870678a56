"""Finding out, with one short call each, whether a model calls tools and whether it sees pictures."""

import io

from simgen.errors import BudgetError, KeyRefusedError, ModelError, NoToolsError
from simgen.llm.client import ModelClient
from simgen.llm.messages import Message, ToolSpec

_PURPOSE = "trial"
_BELL = ToolSpec("ring_bell", "Ring the bell.", {"type": "object", "properties": {}})


def calls_tools(client: ModelClient) -> bool:
    try:
        return bool(client.ask([Message("user", "Call the tool ring_bell.")], _PURPOSE, tools=[_BELL]).calls)
    except NoToolsError:
        return False


def sees_pictures(client: ModelClient) -> bool:
    """Some servers refuse a picture, and others drop it without a word."""
    from PIL import Image

    Image.new("RGB", (64, 64), "lime").save(picture := io.BytesIO(), "PNG")
    question = "What colour is this picture? Answer in one word."

    def ask() -> bool:
        try:
            answer = client.ask([Message("user", question, (picture.getvalue(),))], _PURPOSE).text
        except (BudgetError, KeyRefusedError):
            raise
        except ModelError:
            # This raises in its turn if the fault was not the picture's.
            client.ask([Message("user", "Answer in one word: what colour is snow?")], _PURPOSE)
            return False
        return any(colour in answer.lower() for colour in ("green", "lime"))

    return client.tracker.cache.remember(["sees pictures", client.name], ask)
