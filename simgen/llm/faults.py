"""What a failed call means, as each server words it, and whether to try again."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from pydantic_ai import exceptions

from simgen.errors import (
    ContextError,
    KeyRefusedError,
    ModelError,
    NoPicturesError,
    NoToolsError,
    TooManyPicturesError,
    printable,
)
from simgen.llm.keys import without_keys
from simgen.llm.providers import Endpoint

Quirk = Literal["max_completion_tokens", "no_seed"]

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
_QUIRKS: dict[Quirk, re.Pattern[str]] = {
    "max_completion_tokens": re.compile(r"use \W*max_completion_tokens\W* instead", re.IGNORECASE),
    "no_seed": re.compile(r"\bseed\b"),
}
_TRIES_WHEN_BUSY, _TRIES_TO_CONNECT, _TRIES_AFTER_STALL = 6, 3, 2
_LONGEST_QUOTE = 400


@dataclass(frozen=True)
class Fault:
    """The `error` to raise once such faults have happened `tries` times.

    `wait` is the seconds that the server asked for. A `quirk` is a change to the call that may get it accepted.
    """

    error: ModelError
    tries: int = 1
    wait: float | None = None
    quirk: Quirk | None = None


def stall(endpoint: Endpoint, seconds: float) -> Fault:
    message = f"{endpoint.place} gave no reply within {seconds:g} s. Raise --reply-seconds to wait longer."
    return Fault(ModelError(message), _TRIES_AFTER_STALL, 0.0)


def diagnose(error: Exception, endpoint: Endpoint, with_tools: bool, with_pictures: bool) -> Fault:
    """The wording counts before the status, since some servers refuse with a 500 or even a 200."""
    place, status, said = endpoint.place, getattr(error, "status_code", 0), _said(error)
    whole = f"{getattr(error, 'body', None) or error}"
    quote = " ".join(printable(without_keys(said)).split())[:_LONGEST_QUOTE].rstrip(".")
    quote = f"{quote} (HTTP {status})" if status else quote
    if isinstance(error, exceptions.ModelQuotaExceededError):
        return Fault(KeyRefusedError(f"The quota for {place} is used up: {quote}. Check the account's plan."))
    if isinstance(error, exceptions.ModelAuthenticationError) or status in (401, 403):
        # Providers quote a part of the key, which no search would find, so their words are left out.
        variable = next(iter(endpoint.key_variables), "the provider's API key variable")
        return Fault(KeyRefusedError(f"{place} refused the key (HTTP {status}). Check {variable} and what it allows."))
    if with_tools and _NO_TOOLS.search(said):
        return Fault(NoToolsError(f"{place} does not take tools: {quote}."))
    if isinstance(error, exceptions.ModelContextWindowExceededError) or status == 413 or _OVERFLOW.search(said):
        remedy = "Give the server a longer context, lower --reply-tokens, or choose another model"
        return Fault(ContextError(f"The prompt is too long for {place}: {quote}. {remedy}."))
    if with_pictures and status != 429:
        if _TOO_MANY_PICTURES.search(said):
            return Fault(TooManyPicturesError(f"{place} does not take so many pictures: {quote}."))
        if _NO_PICTURES.search(said):
            return Fault(NoPicturesError(f"{place} does not take pictures: {quote}."))
    if status in (408, 409, 429) or status >= 500:
        trouble = "is limiting the rate of calls" if status == 429 else "failed"
        return Fault(ModelError(f"{place} {trouble}: {quote}. Try again later."), _TRIES_WHEN_BUSY, _wait(error))
    if isinstance(error, exceptions.ModelConnectionError):
        message = f"Could not reach {place}. Is its server running, and its base URL right?"
        return Fault(ModelError(message), _TRIES_TO_CONNECT)
    quirk = next((name for name, words in _QUIRKS.items() if status in (400, 422) and words.search(whole)), None)
    remedy = "" if status not in (0, 404) else " Check the model's name and the base URL."
    if with_pictures and status in (400, 415, 422):
        remedy = " The call had a picture, so check that this is a vision model."
    return Fault(ModelError(f"The call to {place} failed: {quote}.{remedy}"), quirk=quirk)


def _said(error: Exception) -> str:
    """The server's own sentence, out of the JSON around it."""
    said = getattr(error, "body", None)
    while isinstance(said, dict) and (inner := said.get("error") or said.get("message") or said.get("detail")):
        said = inner
    return str(said or error)


def _wait(error: Exception) -> float | None:
    """pydantic-ai reads dates, whole seconds and Google's RetryInfo, but not a fraction."""
    wait: float | None = getattr(error, "retry_after", None)
    if wait is None:
        with suppress(KeyError, ValueError):
            wait = float((getattr(error, "headers", None) or {})["retry-after"])
    return wait if wait is not None and wait >= 0 else None
