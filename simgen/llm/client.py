"""Asking a language or vision model: within the budget, from the cache if it can, and again if the server fails.

The prompts in `agents/`, which a user's own folder can replace.
"""

import asyncio
import logging
import math
import os
import threading
from collections import defaultdict
from collections.abc import Collection, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from string import Template
from typing import TYPE_CHECKING, Any, TypeVar

from simgen.core.errors import (
    ContextError,
    InputError,
    KeyRefusedError,
    ModelError,
    NoPicturesError,
    NoToolsError,
    TooManyPicturesError,
)
from simgen.core.files import library
from simgen.core.files.readers import read_text
from simgen.llm.budget import BudgetTracker, estimate_tokens
from simgen.llm.cache import digest
from simgen.llm.messages import Exchange, Message, Reply, ToolSpec, message_to_json, reply_from_json, reply_to_json
from simgen.llm.parsing import (
    InvalidOutputError,
    Output,
    parse_output,
    strip_reasoning,
    with_schema,
    with_written_calls,
)
from simgen.llm.providers import PROVIDERS, Endpoint

if TYPE_CHECKING:
    from pydantic_ai.models import Model

    from simgen.llm.failures import CallFailure, Quirk


DEFAULT_REPLY_TOKENS = 32_000
"""A model's reasoning counts as part of its reply. A server with a lower limit is left to apply its own."""

_OUTPUT_ATTEMPTS = 2
_SENDS_OF_LOST_REPLY = 2
# A coder answers these with another prompt, so a replay has to meet them too.
_REFUSALS: dict[str, type[ModelError]] = {
    "context": ContextError,
    "tools": NoToolsError,
    "pictures": NoPicturesError,
    "so many pictures": TooManyPicturesError,
}
_WITHOUT_PICTURES = {
    "coder": " Choose a vision model as --model. For a drawn floor plan, leave --model out to have it traced.",
    "critic": " Choose a vision model as --critic, or leave that out.",
}

_log = logging.getLogger(__name__)
_importing = threading.Lock()
_quirks: "defaultdict[Endpoint, set[Quirk]]" = defaultdict(set)
_Result = TypeVar("_Result")


class ModelClient:
    """A model named `PROVIDER:NAME[@URL]`. Keys come from the environment, and are never stored or shown.

    Its `name` has no URL. With a cache, it needs no key until a reply is missing there. Nor does one that
    `is_idle`, which is only there to be told of in an estimate.
    """

    def __init__(self, name: str, tracker: BudgetTracker | None = None, *, defer_key_check: bool = False) -> None:
        self.tracker = tracker or BudgetTracker()
        self._endpoint = Endpoint.named(name).in_job(self.tracker.job.key_holders)
        self.name = self._endpoint.name
        budget = self.tracker.budget
        self._seconds = budget.reply_seconds or _setting("SIMGEN_MODEL_TIMEOUT", 0.001)
        self._temperature = _setting("SIMGEN_MODEL_TEMPERATURE", 0)
        self._chosen_tokens = budget.reply_tokens or int(_setting("SIMGEN_MODEL_MAX_TOKENS", 1) or 0)
        self.reply_tokens = self._chosen_tokens or DEFAULT_REPLY_TOKENS
        if self.tracker.cache.folder is None and not defer_key_check:
            if self._endpoint.provider in PROVIDERS:
                self._endpoint.key()
            else:
                self._connect()
        elif self._endpoint.provider not in PROVIDERS:
            with _importing:
                from simgen.llm import connection

                connection.require_provider(self._endpoint)

    def ask(
        self,
        messages: Sequence[Message],
        purpose: str = "coder",
        *,
        tools: Sequence[ToolSpec] = (),
        sample: int = 0,
    ) -> Reply:
        """The model's reply, which is charged to the account. Each `sample` of the same messages is a fresh draw."""
        try:
            return with_written_calls(self._ask(messages, purpose, tools, sample), tools, turn=len(messages))
        except ModelError as error:
            error.purpose = purpose
            # A conversation goes on without the pictures that its tools drew, so there is nothing to remedy.
            if isinstance(error, NoPicturesError) and not any(m.role == "tool" and m.pictures for m in messages):
                error.args = (f"{error}{_WITHOUT_PICTURES.get(purpose, '')}",)
            raise

    def ask_structured(
        self, messages: Sequence[Message], output_type: type[Output], purpose: str = "coder", *, sample: int = 0
    ) -> Output:
        """The model's answer as an instance of `output_type`. Each call is cached and charged as any other.

        After an invalid answer the model is told what was wrong. A second one raises `InvalidOutputError`.
        """
        conversation = with_schema(messages, output_type)
        for _ in range(_OUTPUT_ATTEMPTS):
            reply = self.ask(conversation, purpose, sample=sample)
            try:
                return parse_output(reply.text, output_type)
            except ValueError as error:
                problem = f"It was cut short. {reply.cut_reason}" if reply.truncated else str(error)
            conversation += [reply.message, Message("user", f"That answer is not valid. {problem} Answer again.")]
        invalid = InvalidOutputError(f"{self.name} gave no valid {output_type.__name__}. {problem}")
        invalid.purpose = purpose
        raise invalid

    def _ask(self, messages: Sequence[Message], purpose: str, tools: Sequence[ToolSpec], sample: int) -> Reply:
        key = {
            "model": self.name,
            "messages": [message_to_json(message) | {"state": message.state} for message in messages],
            "tools": [asdict(tool) for tool in tools],
            "sample": int(sample),
            "temperature": self._temperature,
            "reply_tokens": self._chosen_tokens,
        }
        seed = int(digest([int(sample), [message.text for message in messages]]), 16) % 2**31
        sends = 0
        while True:
            with self.tracker.reserve(estimate_tokens(messages, tools), self.reply_tokens) as max_tokens:
                result = self._cached_call(key, messages, tools, max_tokens, seed)
                if isinstance(result, Reply):
                    self.tracker.charge(Exchange(self.name, purpose, tuple(messages), result))
                    return replace(result, cut_reason=self._cut_reason(result, max_tokens))
                if result.usage is not None:
                    lost = Reply("", usage=result.usage)
                    self.tracker.charge(Exchange(self.name, purpose, tuple(messages), lost, str(result.error)))
            if isinstance(result.error, KeyRefusedError):
                self.tracker.cancel(result.error)
            sends += 1
            if not result.is_lost_reply or sends == _SENDS_OF_LOST_REPLY:
                raise result.error
            _log.warning("Trying again, with the lost call counted against the budget: %s", result.error)

    def _cached_call(
        self, key: dict[str, object], messages: Sequence[Message], tools: Sequence[ToolSpec], max_tokens: int, seed: int
    ) -> "Reply | CallFailure":
        """A reply that is cut or empty is stored with its limit, so that a job with a higher one asks again."""
        limited_key = key | {"cut_to": max_tokens}
        if (reply := self._recall(limited_key)) is not None:
            return reply
        stored = self._recall(key)
        if stored is not None and not self._is_incomplete(stored):
            if max_tokens < min(stored.usage.output_tokens, self.reply_tokens):
                self.tracker.require_tokens(stored.usage.tokens)
            return stored
        # An incomplete reply with no limit in its key may be a refusal, or have been cut at an earlier default. It
        # serves only for a replay with no key or no server.
        try:
            result = self._call(messages, tools, max_tokens, seed)
        except InputError:
            if stored is None:
                raise
            return stored
        if isinstance(result, Reply):
            is_for_any_limit = stored is None and not result.truncated and not self._is_incomplete(result)
            return self._keep(key if is_for_any_limit else limited_key, result)
        if stored is not None and result.transient == "unreachable":
            return stored
        for kind, refusal in _REFUSALS.items():
            if type(result.error) is refusal:
                self.tracker.cache.store(key, {"refusal": kind, "message": str(result.error)})
        return result

    def _is_incomplete(self, reply: Reply) -> bool:
        """Whether it is empty, or was cut at a limit that the user did not choose."""
        if reply.truncated:
            return not self._chosen_tokens
        return not reply.text.strip() and not reply.calls

    def _cut_reason(self, reply: Reply, max_tokens: int) -> str:
        """Which limit ended a truncated reply, and what used it up. Both the model and the user read this."""
        if not reply.truncated:
            return ""
        used = reply.usage.output_tokens
        answer = estimate_tokens([Message("assistant", strip_reasoning(reply.text), calls=reply.calls)])
        if not (reply.calls or strip_reasoning(reply.text).strip()) or answer < used / 2:
            cause, remedy = f"Reasoning took up most of its {used:,} tokens", "Reason more briefly"
        else:
            cause, remedy = f"It reached {used:,} tokens", "Give a shorter answer, with no prose"
        if used < 0.9 * max_tokens:
            return f"{cause}, where the server stopped it. {remedy}, or raise the server's context or output limit."
        if max_tokens < self.reply_tokens:
            return f"{cause}, which was all that the budget had left. Raise --max-tokens or --request-tokens."
        return f"{cause}, the limit for one reply. {remedy}, or raise --reply-tokens."

    def _recall(self, key: object) -> Reply | None:
        if (entry := self.tracker.cache.find(key)) is None:
            return None
        if "refusal" in entry:
            note = f"This is from the cache: delete {self.tracker.cache.path(key)} to ask again."
            raise _REFUSALS[entry["refusal"]](f"{entry['message']} {note}")
        return replace(reply_from_json(entry), cached=True, state=entry["state"])

    def _keep(self, key: object, reply: Reply) -> Reply:
        """If another thread has stored its reply meanwhile, go on with that one, as a replay will."""
        entry = self.tracker.cache.store(key, reply_to_json(reply) | {"state": reply.state})
        return reply if "refusal" in entry else replace(reply_from_json(entry), state=entry["state"])

    def _connect(self, quirks: "Collection[Quirk]" = ()) -> "Model":
        os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")
        os.environ.setdefault("PYDANTIC_AI_NO_BANNER", "1")
        # The SDKs import in circles, which is not safe from two threads at once.
        with _importing:
            from simgen.llm import connection

            return connection.connect(self._endpoint, quirks)

    def _call(
        self, messages: Sequence[Message], tools: Sequence[ToolSpec], max_tokens: int, seed: int
    ) -> "Reply | CallFailure":
        """Call the server, and again with each quirk that it asks for."""
        quirks = set(_quirks[self._endpoint]) - (set() if tools else {"responses"})
        while True:
            model = self._connect(quirks)
            from simgen.llm.agent import ModelCall, Prompt

            self.tracker.require_time()
            prompt = Prompt(
                messages=messages,
                tools=tools,
                max_tokens=max_tokens,
                seconds=self._seconds,
                temperature=self._temperature,
                seed=seed,
            )
            result = self._run(ModelCall(self._endpoint, prompt, quirks, self.tracker).send(model))
            if isinstance(result, Reply):
                # The next call may have a lower limit, which has to be sent.
                _quirks[self._endpoint] |= quirks - {"no_token_limit"}
            if isinstance(result, Reply) or result.quirk is None or result.usage is not None:
                return result
            quirks.add(result.quirk)

    def _run(self, coroutine: Coroutine[Any, Any, _Result]) -> _Result:
        """In a thread of its own, since a notebook's thread already runs an event loop."""
        with ThreadPoolExecutor(1) as thread:
            try:
                return thread.submit(asyncio.run, coroutine).result()
            except KeyboardInterrupt:
                self.tracker.cancel()
                raise


def _setting(variable: str, least: float) -> float | None:
    if not (text := os.environ.get(variable)):
        return None
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not least <= value < math.inf:
        raise InputError(f"{variable} must be a number of at least {least:g}, not {text!r}.")
    return value


def load_prompt(name: str, **values: str) -> str:
    """The text of `agents/NAME.md`, with each `$key` filled in."""
    return Template(read_text(library.listing("agents", ".md")[name])).safe_substitute(values).strip()
