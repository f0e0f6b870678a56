"""What a job and each of its requests may spend on models, and what they have spent.

Estimates of tokens and of prices.
"""

import copy
import json
import math
import os
import re
import struct
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Real

from simgen.core.errors import BudgetError, InputError, ModelError, require_whole
from simgen.llm.cache import ReplyCache
from simgen.llm.messages import Exchange, Message, ToolSpec, Usage
from simgen.llm.providers import public_name

# A reply with less room than this is not worth its prompt.
_SHORTEST_REPLY = 32
_FLAGS = {"rounds": "--max-rounds", "tokens": "--max-tokens", "minutes": "--max-minutes"}


@dataclass(frozen=True, kw_only=True)
class Budget:
    """Limits on the use of models, by the coder and the critic together.

    `rounds`, `tokens` and `minutes` are for the whole job, and the rest for each of its requests and for each reply.
    None is no limit, or for a reply the usual one.
    """

    rounds: int | None = None
    tokens: int | None = None
    minutes: float | None = None
    request_tokens: int | None = None
    request_minutes: float | None = None
    reply_tokens: int | None = None
    reply_seconds: float | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is None:
                continue
            label = f"The budget's {name} ({_flag(name)})"
            if name.endswith(("rounds", "tokens")):
                require_whole(label, value, 1)
                object.__setattr__(self, name, int(value))
            elif isinstance(value, Real) and not isinstance(value, bool) and 0 < float(value) < math.inf:
                object.__setattr__(self, name, float(value))
            else:
                raise InputError(f"{label} must be a number above 0, not {value!r}.")


def _flag(name: str) -> str:
    return _FLAGS.get(name) or f"--{name.replace('_', '-')}"


class BudgetTracker:
    """The spending of a job, or of one of its requests. `cache` is a folder of replies. Threads may share it."""

    def __init__(
        self,
        budget: Budget | None = None,
        cache: ReplyCache | str | os.PathLike[str] | None = None,
        job: "BudgetTracker | None" = None,
    ) -> None:
        if not isinstance(budget, Budget | None):
            raise InputError(f"budget must be a simgen.Budget, such as Budget(tokens=100_000), not {budget!r}.")
        self.budget, self.cache = budget or Budget(), cache if isinstance(cache, ReplyCache) else ReplyCache(cache)
        self.usage, self.rounds = Usage(), 0
        self.transcript: list[Exchange] = []
        self.replies: Counter[str | None] = Counter()
        """The number of replies for each purpose."""
        self.key_holders: dict[str, str] = {}
        """Which server each key variable belongs to, so that no key goes to two."""
        self._job, self._start, self._held = job, time.monotonic(), 0
        self._stopped: ModelError | None = None
        self._changed: threading.Condition = threading.Condition() if job is None else job._changed
        tokens = self.budget.tokens if job is None else self.budget.request_tokens
        minutes = self.budget.minutes if job is None else self.budget.request_minutes
        self._tokens, self._minutes = tokens or math.inf, minutes or math.inf

    def for_request(self) -> "BudgetTracker":
        """The account of one request, whose spending counts towards this one's too. Its clock starts now."""
        return BudgetTracker(self.budget, self.cache, self)

    @property
    def job(self) -> "BudgetTracker":
        """The whole job's account, which may be this one."""
        return self._payers[0]

    def start_round(self) -> None:
        """Count one more program that a model is to write."""
        with self._changed:
            self.require_budget()
            if self.job.rounds >= (self.budget.rounds or math.inf):
                raise self.job._short_of("rounds", self.job.rounds, "is spent")
            for tracker in self._payers:
                tracker.rounds += 1

    def require_budget(self) -> None:
        """Raise `BudgetError` if the tokens or the time have run out, or the error that has stopped the job."""
        self.require_time()
        for tracker in self._payers:
            if tracker.usage.tokens >= tracker._tokens:
                raise tracker._short_of("tokens", tracker._tokens, "is spent")

    def require_time(self, wait: float = 0.0) -> None:
        """Raise unless the job goes on, and the time will outlast a `wait` of some seconds."""
        if (stopped := self.job._stopped) is not None:
            raise copy.copy(stopped)
        for tracker in self._payers:
            if (left := tracker._start + 60 * tracker._minutes - time.monotonic()) <= wait:
                fault = "is spent" if left <= 0 else f"does not allow a wait of {wait:.0f} s to try the model again"
                raise tracker._short_of("minutes", tracker._minutes, fault)

    def require_uninterrupted(self) -> None:
        """Raise if the job was cancelled from outside, as by Ctrl-C, which may also have cut short a build."""
        if isinstance(stopped := self.job._stopped, BudgetError):
            raise copy.copy(stopped)

    def wait(self, seconds: float) -> None:
        """Sleep, unless the time would run out or the job is stopped."""
        with self._changed:
            self.require_time(seconds)
            self._changed.wait_for(lambda: self.job._stopped, seconds)
            self.require_time()

    @contextmanager
    def reserve(self, input_tokens: int, reply_tokens: int) -> Iterator[int]:
        """Set tokens aside for one call, and give the most that its reply may have. Charge it within the block.

        Other calls may leave some of what they hold, so this waits for them before it cuts the reply or gives up.
        """
        with self._changed:
            while True:
                self.require_tokens(input_tokens + min(reply_tokens, _SHORTEST_REPLY))
                needed = int(min(input_tokens + reply_tokens, *(tracker._left for tracker in self._payers)))
                if all(tracker._held + needed <= tracker._left for tracker in self._payers):
                    break
                self._changed.wait(0.1)
            for tracker in self._payers:
                tracker._held += needed
        try:
            yield needed - input_tokens
        finally:
            with self._changed:
                for tracker in self._payers:
                    tracker._held -= needed
                self._changed.notify_all()

    def require_tokens(self, needed: int) -> None:
        self.require_budget()
        for tracker in self._payers:
            if needed > tracker._left:
                fault = f"has {tracker._left:,} left, and the next call needs about {needed:,}"
                raise tracker._short_of("tokens", tracker._tokens, fault)

    def charge(self, exchange: Exchange) -> None:
        with self._changed:
            self.transcript.append(exchange)
            for tracker in self._payers:
                tracker.usage += exchange.reply.usage
                if exchange.error is None:
                    tracker.replies[exchange.purpose] += 1

    def cancel(self, error: ModelError | None = None) -> None:
        """End the whole job's calls, both those in flight and later ones, with `error`."""
        with self._changed:
            self.job._stopped = self.job._stopped or error or BudgetError("The job was cancelled.", whole_job=True)
            self._changed.notify_all()

    @property
    def _payers(self) -> tuple["BudgetTracker", ...]:
        """The job's account first."""
        return (self,) if self._job is None else (*self._job._payers, self)

    @property
    def _left(self) -> float:
        return self._tokens - self.usage.tokens

    def _short_of(self, unit: str, limit: float, fault: str) -> BudgetError:
        whole_job = self._job is None
        whose, flag = ("job", _flag(unit)) if whole_job else ("request", _flag(f"request_{unit}"))
        amount = f"{limit:,.10g} {unit.removesuffix('s') if limit == 1 else unit}"
        return BudgetError(f"The {whose}'s budget of {amount} {fault}. Raise {flag}.", whole_job)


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
