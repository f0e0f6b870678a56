"""What a failed call means, as each server words it, and whether to try again.

Some servers accept a call only once it is adapted, and each such change is a `Quirk`: no seed, no stream, another name
for the token limit, the server's own lower limit, or tools only at `/responses`.

A server may also cut a long prompt and report success. That shows in the input tokens that it reports: under 60% of
the estimate, or under the estimate and within 2 of a usual context size. A count under 1,024 gives only a warning.
"""

import logging
import math
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from pydantic_ai import exceptions
from pydantic_ai.messages import ModelResponse

from simgen.core.errors import (
    ContextError,
    KeyRefusedError,
    ModelError,
    NoPicturesError,
    NoToolsError,
    TooManyPicturesError,
    printable,
)
from simgen.llm.budget import estimate_tokens
from simgen.llm.messages import Message, ToolSpec, Usage
from simgen.llm.providers import Endpoint, redact_keys

Quirk = Literal["responses", "max_completion_tokens", "no_token_limit", "no_seed", "no_stream"]
"""A change to a call that gets a server to accept it."""

Transient = Literal["busy", "failed", "unreachable"]
"""The kinds of failure that cost nothing, and that a later retry may overcome."""

LONGEST_WAIT = 300.0

_OVERFLOW = re.compile(
    r"context[ _-]?(length|window|size|limit)|maximum model length|max_model_len|(prompt|input) is too long"
    r"|input token count.*exceeds|`inputs` tokens \+|request too large",
    re.IGNORECASE,
)
_NO_TOOLS = re.compile(
    r"(not support|n't support|unsupported param\w*:|rejects|no endpoints found that support) \W?(tool|function)"
    r"|\b(tools?|tool[ _](use|calling|choice)|function calling)\W? (param )?(is |are )?not (\w+ )?(supported|enabled)"
    r"|requires --(jinja|enable-auto-tool-choice)",
    re.IGNORECASE,
)
_TOO_MANY_PICTURES = re.compile(
    r"\b(at most|only|more than|up to|maximum of|limit of|exceeds?)\W+(\w+\W+){0,3}([1-9]|one|single)\W+image"
    r"|\b(multiple|multi|too many|number of)\W(\w+ )?image",
    re.IGNORECASE,
)
_PICTURES = r"(images?|image_url|vision|multi-?modal)\b"
_NO_PICTURES = re.compile(
    r"(not support|n't support|unsupported|not an?|unknown variant|found that support|required for|at most 0)"
    rf"\W+(\w+\W+){{0,2}}{_PICTURES}|(?<![\w-]){_PICTURES}\W+(\w+ ){{0,3}}(not|only) (\w+ )?(supported|enabled)"
    r"|content must be a string",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"content[_ ](filter|policy|management policy)|usage polic|flagged", re.IGNORECASE)
_QUIRKS: dict[Quirk, re.Pattern[str]] = {
    "responses": re.compile(r"\buse\W+(the )?(v1/responses|responses api|OpenAIResponsesModel)", re.IGNORECASE),
    "max_completion_tokens": re.compile(r"use \W*max_completion_tokens\W* instead", re.IGNORECASE),
    # The server's own limit is the lower one, so the budget still covers the reply.
    "no_token_limit": re.compile(
        r"max_?(completion_|new_|output_?)?tokens|in the (completion|output)|\d output tokens", re.IGNORECASE
    ),
    "no_seed": re.compile(r"\bseed\b"),
    "no_stream": re.compile(r"\bstream(ing|_options)?\b", re.IGNORECASE),
}
_GATEWAY_TIMEOUTS = (504, 524)
_LONGEST_QUOTE = 400
# On English and scene code, SmolLM3's tokeniser counts 75% to 100% of `estimate_tokens`.
_MIN_SHARE_READ = 0.6
_SHORTEST_CONTEXT = 1024
_USUAL_CONTEXTS = [2**power for power in range(8, 18)]
_LONGER_CONTEXT = "Give the server a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH), or choose another model"

_log = logging.getLogger(__name__)
_warned_of_low_counts: set[Endpoint] = set()


class RefusalError(ModelError):
    """A refusal to answer: the model declined the request, or its provider's content filter blocked it."""


@dataclass(frozen=True)
class CallFailure:
    """A failed call: the `error` to raise, and whether a retry (`transient`) or a `quirk` may overcome it.

    `usage` is what the provider may bill for the call. With `is_lost_reply`, the model started on a reply that did
    not arrive.
    """

    error: ModelError
    transient: Transient | None = None
    quirk: Quirk | None = None
    is_lost_reply: bool = False
    usage: Usage | None = None


def diagnose(
    error: Exception, endpoint: Endpoint, quirks: Collection[Quirk], with_tools: bool, with_pictures: bool
) -> CallFailure:
    """Classify an SDK's error, and add the first untried quirk that its message calls for."""
    status = getattr(error, "status_code", 0)
    if "responses" in quirks and status in (404, 405):
        return CallFailure(
            NoToolsError(f"{endpoint.place} takes tools only through /responses, and does not serve that.")
        )
    failure = _classify(error, endpoint, with_tools, with_pictures)
    if status in (400, 422) or isinstance(error, exceptions.ModelRequestRejectedError):
        server_text = f"{getattr(error, 'body', None) or error}"
        untried = [quirk for quirk, words in _QUIRKS.items() if quirk not in quirks and words.search(server_text)]
        if untried and not isinstance(failure.error, RefusalError | KeyRefusedError):
            return replace(failure, quirk=untried[0])
    return failure


def diagnose_response(
    response: ModelResponse, endpoint: Endpoint, messages: Sequence[Message], tools: Sequence[ToolSpec]
) -> CallFailure | None:
    """The failure in a response that came as a success: a refusal, an error, or an answer to a cut prompt."""
    if response.finish_reason == "content_filter":
        details = response.provider_details or {}
        return _refusal(endpoint, _quote(details.get("refusal") or response.text or "it gave no reason"))
    if response.finish_reason == "error" and not response.parts:
        return CallFailure(
            ModelError(f"{endpoint.place} failed while it replied. Try again later."), is_lost_reply=True
        )
    return _cut_prompt(response.usage.input_tokens, endpoint, messages, tools)


def _cut_prompt(
    read: int, endpoint: Endpoint, messages: Sequence[Message], tools: Sequence[ToolSpec]
) -> CallFailure | None:
    """The failure if the server has cut the prompt, which shows only in the number of tokens that it has `read`."""
    sent = estimate_tokens([replace(message, pictures=()) for message in messages], tools)
    # A server may drop the tools, and tokenisers differ widely on other scripts than the Latin one.
    plain = [Message(each.role, each.text.encode("ascii", "ignore").decode(), calls=each.calls) for each in messages]
    is_far_short = 0 < read < _MIN_SHARE_READ * estimate_tokens(plain)
    fills_context = read < sent and any(abs(read - context) <= 2 for context in _USUAL_CONTEXTS)
    report = f"it read {read:,} of about {sent:,} tokens"
    if endpoint.may_cut_prompts and (fills_context or (is_far_short and read >= _SHORTEST_CONTEXT)):
        return CallFailure(
            ContextError(f"{endpoint.place} cut the prompt, which is too long: {report}. {_LONGER_CONTEXT}.")
        )
    if is_far_short and endpoint not in _warned_of_low_counts:
        _warned_of_low_counts.add(endpoint)
        _log.warning(
            "%s says that %s, so it may have cut the prompt. Check its context length.", endpoint.place, report
        )
    return None


def retry_after(error: Exception) -> float | None:
    """The seconds that a server asks to wait. pydantic-ai reads every form but a fraction in `Retry-After`."""
    wait: float | None = getattr(error, "retry_after", None)
    if wait is None:
        with suppress(KeyError, ValueError):
            wait = float((getattr(error, "headers", None) or {})["retry-after"])
    return wait if wait is not None and 0 <= wait < math.inf else None


def _classify(error: Exception, endpoint: Endpoint, with_tools: bool, with_pictures: bool) -> CallFailure:
    """The failure that an error stands for. Wording outranks status, as some servers refuse with 500 or 200."""
    place = endpoint.place
    status = getattr(error, "status_code", 0)
    server_text = _server_message(error)
    quote = f"{_quote(server_text)} (HTTP {status})" if status else _quote(server_text)
    if isinstance(error, exceptions.ModelQuotaExceededError):
        return CallFailure(KeyRefusedError(f"The quota for {place} is used up: {quote}. Check the account's plan."))
    if status in (400, 403) and _FILTERED.search(f"{getattr(error, 'provider_error_code', '')} {server_text}"):
        return _refusal(endpoint, quote)
    if isinstance(error, exceptions.ModelAuthenticationError) or status in (401, 403):
        # Providers quote a part of the key, which redaction would miss, so their message is left out.
        variable = " or ".join(endpoint.key_variables) or "the provider's API key variable"
        return CallFailure(
            KeyRefusedError(f"{place} refused the key (HTTP {status}). Check {variable} and what it allows.")
        )
    if with_tools and _NO_TOOLS.search(server_text):
        return CallFailure(NoToolsError(f"{place} does not take tools: {quote}."))
    if isinstance(error, exceptions.ModelContextWindowExceededError) or status == 413 or _OVERFLOW.search(server_text):
        return CallFailure(ContextError(f"The prompt is too long for {place}: {quote}. {_LONGER_CONTEXT}."))
    if with_pictures and status != 429:
        if _TOO_MANY_PICTURES.search(server_text):
            return CallFailure(TooManyPicturesError(f"{place} does not take so many pictures: {quote}."))
        if _NO_PICTURES.search(server_text):
            return CallFailure(NoPicturesError(f"{place} does not take pictures: {quote}."))
    if failure := _server_failure(error, place, status, quote):
        return failure
    remedy = ""
    if status in (0, 404):
        remedy = " Check the model's name and the base URL."
    elif with_pictures and status in (400, 415, 422):
        remedy = " The call had a picture, so check that this is a vision model."
    return CallFailure(ModelError(f"The call to {place} failed: {quote}.{remedy}"))


def _server_failure(error: Exception, place: str, status: int, quote: str) -> CallFailure | None:
    """A failure of the server or the network, and not of the call."""
    wait = retry_after(error) or 0
    advice = f"It asks for a wait of {wait:,.0f} s." if wait > LONGEST_WAIT else "Try again later."
    if status == 429 or isinstance(error, exceptions.ModelRateLimitError):
        return CallFailure(ModelError(f"{place} is limiting the rate of calls: {quote}. {advice}"), "busy")
    if status in (503, 529) or isinstance(error, exceptions.ModelUnavailableError):
        return CallFailure(ModelError(f"{place} is overloaded: {quote}. {advice}"), "busy")
    if status in _GATEWAY_TIMEOUTS:
        return CallFailure(ModelError(f"{place} timed out: {quote}. {advice}"), is_lost_reply=True)
    if status in (408, 409) or status >= 500 or isinstance(error, exceptions.ModelServerError):
        return CallFailure(ModelError(f"{place} failed: {quote}. {advice}"), "failed")
    if not isinstance(error, exceptions.ModelConnectionError):
        return None
    if error.phase in ("pool", "connect", "write"):
        return CallFailure(
            ModelError(f"Could not reach {place}. Is its server running, and its base URL right?"), "unreachable"
        )
    return CallFailure(ModelError(f"The connection to {place} broke before its reply was whole."), is_lost_reply=True)


def _refusal(endpoint: Endpoint, reason: str) -> CallFailure:
    return CallFailure(
        RefusalError(f"{endpoint.place} refused to answer: {reason}. Reword the request, or use another model.")
    )


def _quote(server_text: str) -> str:
    return " ".join(printable(redact_keys(server_text)).split())[:_LONGEST_QUOTE].rstrip(".")


def _server_message(error: Exception) -> str:
    """The server's error message, extracted from the JSON around it."""
    server_text = getattr(error, "body", None)
    while isinstance(server_text, dict):
        inner = server_text.get("error") or server_text.get("message") or server_text.get("detail")
        if not inner:
            break
        server_text = inner
    return str(server_text or error)
