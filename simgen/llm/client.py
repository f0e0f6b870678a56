"""The model client, which enforces the budget and uses the reply cache, and the loader of prompt templates.

A cached reply's key is the model's name, the messages with their pictures, the tools, the sample's number, the
temperature and any limit that the user has set on replies. The server's address is not part of it. A model's refusal
to answer is never stored, and a reply that is cut or empty is replayed only under the same token limit. A server's
rejections of tools, pictures and long prompts are stored, since they steer the coder and the critic.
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
# A coder reacts to these errors with another prompt, so a replay has to raise them too.
_CACHED_REJECTIONS: dict[str, type[ModelError]] = {
    "context": ContextError,
    "tools": NoToolsError,
    "pictures": NoPicturesError,
    "so many pictures": TooManyPicturesError,
}
_NO_PICTURES_REMEDIES = {
    "coder": " Choose a vision model as `model=`. For a drawn floor plan, leave `model=` out to have it traced.",
    "critic": " Choose a vision model as `critic=`, or leave that out.",
}

_log = logging.getLogger(__name__)
_import_lock = threading.Lock()
_known_quirks: "defaultdict[Endpoint, set[Quirk]]" = defaultdict(set)
"""The changes to a call that each server has needed so far, in this process."""
_Result = TypeVar("_Result")


class ModelClient:
    """A client for the model named `PROVIDER:NAME[@URL]`. Keys come from the environment, and are never shown.

    A wrong name or a missing key raises `InputError` at once. The key is checked only at the first real call if there
    is a cache, or with `defer_key_check`, which is for a client that may never be asked, as in an estimate.

    Attributes:
        name: The model's name, without any URL.
        tracker: The budget tracker to which its calls are charged.
        reply_tokens: The limit on one reply.
    """

    def __init__(self, name: str, tracker: BudgetTracker | None = None, *, defer_key_check: bool = False) -> None:
        self.tracker = tracker or BudgetTracker()
        self._endpoint = Endpoint.named(name).in_job(self.tracker.job.key_holders)
        self.name = self._endpoint.name
        budget = self.tracker.budget
        self._reply_seconds = budget.reply_seconds or _environment_number("SIMGEN_MODEL_TIMEOUT", 0.001)
        self._temperature = _environment_number("SIMGEN_MODEL_TEMPERATURE", 0)
        self._user_reply_tokens = budget.reply_tokens or int(_environment_number("SIMGEN_MODEL_MAX_TOKENS", 1) or 0)
        self.reply_tokens = self._user_reply_tokens or DEFAULT_REPLY_TOKENS
        if self.tracker.cache.folder is None and not defer_key_check:
            if self._endpoint.provider in PROVIDERS:
                self._endpoint.key()
            else:
                self._connect()
        elif self._endpoint.provider not in PROVIDERS:
            with _import_lock:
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
        """The model's reply, which is charged to the tracker. Another `sample` of the same messages is a new reply."""
        try:
            return with_written_calls(self._ask(messages, purpose, tools, sample), tools, turn=len(messages))
        except ModelError as error:
            error.purpose = purpose
            # A conversation goes on without the pictures that its tools drew, so there is nothing to remedy.
            from_tools = any(message.role == "tool" and message.pictures for message in messages)
            if isinstance(error, NoPicturesError) and not from_tools:
                error.args = (f"{error}{_NO_PICTURES_REMEDIES.get(purpose, '')}",)
            raise

    def ask_structured(
        self, messages: Sequence[Message], output_type: type[Output], purpose: str = "coder", *, sample: int = 0
    ) -> Output:
        """The model's answer as an instance of `output_type`. Each call is cached and charged as usual.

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
        """Reserve, call and charge. A reply that was lost on the way is charged, and asked for once more."""
        key = {
            "model": self.name,
            "messages": [message_to_json(message) | {"state": message.state} for message in messages],
            "tools": [asdict(tool) for tool in tools],
            "sample": int(sample),
            "temperature": self._temperature,
            "reply_tokens": self._user_reply_tokens,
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
        """Call through the cache. A cut or empty reply is keyed by its token limit, so a higher limit asks again."""
        limited_key = key | {"cut_to": max_tokens}
        reply = self._cached_reply(limited_key)
        if reply is not None:
            return reply
        stored = self._cached_reply(key)
        if stored is not None and not self._is_incomplete(stored):
            # A replay must run out of budget where a real call would.
            if max_tokens < min(stored.usage.output_tokens, self.reply_tokens):
                self.tracker.require_tokens(stored.usage.tokens)
            return stored
        # An incomplete reply with no limit in its key may be a refusal, or have been cut at an earlier default. It
        # is used only in a replay that has no API key or no server.
        try:
            result = self._call(messages, tools, max_tokens, seed)
        except InputError:
            if stored is None:
                raise
            return stored
        if isinstance(result, Reply):
            is_for_any_limit = stored is None and not result.truncated and not self._is_incomplete(result)
            return self._cache_reply(key if is_for_any_limit else limited_key, result)
        if stored is not None and result.transient == "unreachable":
            return stored
        for kind, rejection in _CACHED_REJECTIONS.items():
            if type(result.error) is rejection:
                self.tracker.cache.store(key, {"refusal": kind, "message": str(result.error)})
        return result

    def _is_incomplete(self, reply: Reply) -> bool:
        """Whether the reply is empty, or was cut at a limit that the user did not choose."""
        if reply.truncated:
            return not self._user_reply_tokens
        return not reply.text.strip() and not reply.calls

    def _cut_reason(self, reply: Reply, max_tokens: int) -> str:
        """Which limit ended a truncated reply, and what used it up. Both the model and the user read this."""
        if not reply.truncated:
            return ""
        used = reply.usage.output_tokens
        answer = strip_reasoning(reply.text)
        answer_tokens = estimate_tokens([Message("assistant", answer, calls=reply.calls)])
        if not (reply.calls or answer.strip()) or answer_tokens < used / 2:
            cause = f"Reasoning took up most of its {used:,} tokens"
            remedy = "Reason more briefly"
        else:
            cause = f"It reached {used:,} tokens"
            remedy = "Give a shorter answer, with no prose"
        if used < 0.9 * max_tokens:
            return f"{cause}, where the server stopped it. {remedy}, or raise the server's context or output limit."
        if max_tokens < self.reply_tokens:
            limits = "`Budget.tokens=` or `Budget.request_tokens=`"
            return f"{cause}, which was all that the budget had left. Raise {limits}."
        return f"{cause}, the limit for one reply. {remedy}, or raise `Budget.reply_tokens=`."

    def _cached_reply(self, key: object) -> Reply | None:
        """The reply under a key, or None. A cached rejection is raised."""
        entry = self.tracker.cache.find(key)
        if entry is None:
            return None
        if "refusal" in entry:
            note = f"This is from the cache: delete {self.tracker.cache.path(key)} to ask again."
            raise _CACHED_REJECTIONS[entry["refusal"]](f"{entry['message']} {note}")
        return replace(reply_from_json(entry), cached=True, state=entry["state"])

    def _cache_reply(self, key: object, reply: Reply) -> Reply:
        """Store a reply and return it. If another thread stored one first, return that instead, as a replay will."""
        entry = self.tracker.cache.store(key, reply_to_json(reply) | {"state": reply.state})
        return reply if "refusal" in entry else replace(reply_from_json(entry), state=entry["state"])

    def _connect(self, quirks: "Collection[Quirk]" = ()) -> "Model":
        os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")
        os.environ.setdefault("PYDANTIC_AI_NO_BANNER", "1")
        # The SDKs have circular imports, which are not safe from two threads at once.
        with _import_lock:
            from simgen.llm import connection

            return connection.connect(self._endpoint, quirks)

    def _call(
        self, messages: Sequence[Message], tools: Sequence[ToolSpec], max_tokens: int, seed: int
    ) -> "Reply | CallFailure":
        """Call the server, and retry with each quirk that its errors call for."""
        quirks = set(_known_quirks[self._endpoint])
        if not tools:
            quirks.discard("responses")
        while True:
            model = self._connect(quirks)
            from simgen.llm.agent import ModelCall, Prompt

            self.tracker.require_time()
            prompt = Prompt(
                messages=messages,
                tools=tools,
                max_tokens=max_tokens,
                seconds=self._reply_seconds,
                temperature=self._temperature,
                seed=seed,
            )
            result = self._run_in_thread(ModelCall(self._endpoint, prompt, quirks, self.tracker).send(model))
            if isinstance(result, Reply):
                # The next call may have a lower limit, which has to be sent.
                _known_quirks[self._endpoint] |= quirks - {"no_token_limit"}
                return result
            if result.quirk is None or result.usage is not None:
                return result
            quirks.add(result.quirk)

    def _run_in_thread(self, coroutine: Coroutine[Any, Any, _Result]) -> _Result:
        """Run a coroutine in a thread of its own, since a notebook's thread already runs an event loop."""
        with ThreadPoolExecutor(1) as thread:
            try:
                return thread.submit(asyncio.run, coroutine).result()
            except KeyboardInterrupt:
                self.tracker.cancel()
                raise


def _environment_number(variable: str, least: float) -> float | None:
    text = os.environ.get(variable)
    if not text:
        return None
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not least <= value < math.inf:
        raise InputError(f"{variable} must be a number of at least {least:g}, not {text!r}.")
    return value


def load_prompt(name: str, **values: str) -> str:
    """The text of `agents/NAME.md`, with each `$key` filled in. A file in the user's own library comes first."""
    return Template(read_text(library.listing("agents", ".md")[name])).safe_substitute(values).strip()
