"""A conversation with tools, which shrinks to fit the model's context and sheds pictures that the model refuses."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from simgen.errors import ContextError, ModelError, NoPicturesError
from simgen.llm.client import ModelClient
from simgen.llm.messages import Message, Reply, ToolSpec

_SHORTENED = 300
_UNSEEN = "You cannot be shown pictures. Use inspect_objects."
_log = logging.getLogger(__name__)


class Conversation:
    """The `opening` holds the whole task, so the conversation can start again from it."""

    def __init__(self, client: ModelClient, opening: Sequence[Message], sample: int) -> None:
        self._client, self._opening, self._messages = client, list(opening), list(opening)
        self._sample, self._is_blind = sample, False
        self._restarts: set[str] = set()

    def add(self, message: Message) -> None:
        self._messages.append(message)

    def carry_on(self, message: Message, opening: Sequence[Message]) -> None:
        """Start the next round, whose task would on its own have this `opening`."""
        self._opening = list(opening)
        self.add(message)

    def key(self, *words: str) -> list[object]:
        """For the cache, to keep something that happened at this point."""
        return ["conversation", self._client.name, self._sample, [each.text for each in self._messages], *words]

    def ask(self, tools: Sequence[ToolSpec], program: str) -> Reply:
        """The next reply. The latest `program` is kept whatever else is trimmed."""
        while True:
            try:
                reply = self._send(tools)
            except ContextError:
                if (shorter := self._shortened()) == self._messages:
                    # To start again twice from one program would only lead the same way.
                    if program in self._restarts or len(self._messages) <= len(self._opening):
                        raise
                    self._restarts.add(program)
                    shorter = self._restarted(program)
                _log.info("Trimming the conversation with %s to fit its context.", self._client.name)
                self._messages = shorter
            else:
                self.add(reply.message)
                return reply

    def _send(self, tools: Sequence[ToolSpec]) -> Reply:
        """Servers word a refusal of pictures in many ways, so the test is whether the call succeeds without them."""
        cache, key = self._client.tracker.cache, self.key("blind")
        has_pictures = any(message.role == "tool" and message.pictures for message in self._messages)
        if not self._is_blind and not (has_pictures and cache.find(key)):
            try:
                return self._client.ask(self._messages, tools=tools, sample=self._sample)
            except ModelError as error:
                if not (has_pictures and (type(error) is ModelError or isinstance(error, NoPicturesError))):
                    raise
                _log.info("Going on without pictures. %s", error)
        self._is_blind = True
        self._messages = [
            replace(message, text=_UNSEEN, pictures=()) if message.role == "tool" and message.pictures else message
            for message in self._messages
        ]
        others = [tool for tool in tools if tool.name != "look"]
        reply = self._client.ask(self._messages, tools=others, sample=self._sample)
        if has_pictures:
            cache.store(key, True)
        return reply

    def _shortened(self) -> list[Message]:
        """With only the start of each result that the model has already answered."""
        last = max((index for index, each in enumerate(self._messages) if each.role == "assistant"), default=0)
        return [*(_short(each) for each in self._messages[:last]), *self._messages[last:]]

    def _restarted(self, program: str) -> list[Message]:
        """The opening, with a note of how far the work has got."""
        *before, task = self._opening
        note = "\n\nYour earlier turns no longer fit. Keep to short look-ups."
        if program and not any(program in message.text for message in self._opening):
            note += f" Your latest program was:\n```python\n{program}```"
        return [*before, replace(task, text=task.text + note)]


def _short(message: Message) -> Message:
    if message.role != "tool":
        return message
    text = message.text if len(message.text) <= _SHORTENED else f"{message.text[: _SHORTENED - 6]} (cut)"
    return replace(message, text=text, pictures=())
