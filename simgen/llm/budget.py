"""Budgets for models: their limits, tracking what a job and each of its requests spend, and estimating a call."""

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

# A call is not worth making if fewer tokens than this are left for the reply.
_SHORTEST_REPLY = 32
# Roughly one token of a small vocabulary: a short word or part of one, a digit, a punctuation mark or an indent.
_TOKEN = re.compile(r"[A-Za-z]{1,7}|\s{2,}| (?=\d)|[^ ]")
_TOKENS_PER_MESSAGE = 6
_PIXELS_PER_TOKEN = 750
_MIN_PICTURE_TOKENS = 260
_MAX_PICTURE_TOKENS = 2500


@dataclass(frozen=True, kw_only=True)
class Budget:
    """Limits on the use of models: by the coder, the critic and the learning of skills together. None is no limit.

    A call starts only if its estimated input and 32 tokens of reply fit in what is left, and its reply is limited to
    the rest. So a token limit is exceeded only by the error of that estimate. A call that times out, breaks off or is
    refused counts too, and so does a cached one. A time limit ends a call at once. A spent budget raises `ModelError`.

    Attributes:
        rounds: The programs that a model may write in the whole job.
        tokens: The input and output tokens of the whole job.
        minutes: The duration of the whole job.
        request_tokens: The input and output tokens of each request.
        request_minutes: The duration of each request.
        reply_tokens: The length of one reply, reasoning included. By default `SIMGEN_MODEL_MAX_TOKENS`, or 32,000.
        reply_seconds: The time for one whole reply. By default `SIMGEN_MODEL_TIMEOUT`. With neither, a call ends
            after 600 s of silence.

    Raises:
        InputError: A limit is not above 0, or one of rounds or tokens is not a whole number.

    Example:
        >>> import simgen
        >>> budget = simgen.Budget(tokens=200_000, minutes=10)
        >>> budget.minutes
        10.0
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
            label = f"The budget's {name} (`Budget.{name}=`)"
            if name.endswith(("rounds", "tokens")):
                require_whole(label, value, 1)
                object.__setattr__(self, name, int(value))
            elif isinstance(value, Real) and not isinstance(value, bool) and 0 < float(value) < math.inf:
                object.__setattr__(self, name, float(value))
            else:
                raise InputError(f"{label} must be a number above 0, not {value!r}.")


class BudgetTracker:
    """The spending of a job, or of one of its requests, against the budget. Threads may share it.

    Args:
        budget: The limits. By default there are none.
        cache: The cache of replies, or its folder.
        job: The tracker of the whole job, if this tracker is a request's. `for_request` makes one.

    Attributes:
        usage: The calls, tokens and seconds spent so far.
        rounds: The programs that a model has been asked for.
        transcript: The calls that were charged to this tracker itself.
        replies: The number of replies for each purpose.
        key_holders: Which server each key variable belongs to, so that no key goes to two.
    """

    def __init__(
        self,
        budget: Budget | None = None,
        cache: ReplyCache | str | os.PathLike[str] | None = None,
        job: "BudgetTracker | None" = None,
    ) -> None:
        if not isinstance(budget, Budget | None):
            raise InputError(f"budget must be a simgen.Budget, such as Budget(tokens=100_000), not {budget!r}.")
        self.budget = budget or Budget()
        self.cache = cache if isinstance(cache, ReplyCache) else ReplyCache(cache)
        self.usage = Usage()
        self.rounds = 0
        self.transcript: list[Exchange] = []
        self.replies: Counter[str | None] = Counter()
        self.key_holders: dict[str, str] = {}
        self._parent = job
        self._started_at = time.monotonic()
        self._reserved_tokens = 0
        self._stop_error: ModelError | None = None
        # One lock guards a job and all of its requests.
        self._changed: threading.Condition = threading.Condition() if job is None else job._changed
        self._max_tokens = (self.budget.tokens if job is None else self.budget.request_tokens) or math.inf
        self._max_minutes = (self.budget.minutes if job is None else self.budget.request_minutes) or math.inf

    def for_request(self) -> "BudgetTracker":
        """The tracker of one request, whose spending counts towards this one's too. Its clock starts now."""
        return BudgetTracker(self.budget, self.cache, self)

    @property
    def job(self) -> "BudgetTracker":
        """The whole job's tracker, which may be this one."""
        return self._chain[0]

    def start_round(self) -> None:
        """Count one more program that a model is to write. Raises `BudgetError` if the budget does not allow it."""
        with self._changed:
            self.require_budget()
            if self.job.rounds >= (self.budget.rounds or math.inf):
                raise self.job._budget_error("rounds", self.job.rounds, "is spent")
            for tracker in self._chain:
                tracker.rounds += 1

    def require_budget(self) -> None:
        """Raise `BudgetError` if the tokens or the time have run out, or the error that has stopped the job."""
        self.require_time()
        for tracker in self._chain:
            if tracker._tokens_left <= 0:
                raise tracker._budget_error("tokens", tracker._max_tokens, "is spent")

    def require_tokens(self, needed: int) -> None:
        """Raise as `require_budget` does, or if fewer tokens are left than are `needed`."""
        self.require_budget()
        for tracker in self._chain:
            if needed > tracker._tokens_left:
                problem = f"has {tracker._tokens_left:,} left, and the next call needs about {needed:,}"
                raise tracker._budget_error("tokens", tracker._max_tokens, problem)

    def require_time(self, wait: float = 0.0) -> None:
        """Raise if the job has been stopped, or if its time has run out or will within `wait` seconds."""
        if self.job._stop_error is not None:
            raise copy.copy(self.job._stop_error)
        for tracker in self._chain:
            seconds_left = tracker._started_at + 60 * tracker._max_minutes - time.monotonic()
            if seconds_left <= 0:
                raise tracker._budget_error("minutes", tracker._max_minutes, "is spent")
            if seconds_left <= wait:
                problem = f"does not allow a wait of {wait:.0f} s to try the model again"
                raise tracker._budget_error("minutes", tracker._max_minutes, problem)

    def require_uninterrupted(self) -> None:
        """Raise if the job was cancelled from outside, as by Ctrl-C, which may also have cut short a build."""
        if isinstance(self.job._stop_error, BudgetError):
            raise copy.copy(self.job._stop_error)

    def wait(self, seconds: float) -> None:
        """Sleep, unless the time would run out or the job is stopped."""
        with self._changed:
            self.require_time(seconds)
            self._changed.wait_for(lambda: self.job._stop_error, seconds)
            self.require_time()

    @contextmanager
    def reserve(self, input_tokens: int, reply_tokens: int) -> Iterator[int]:
        """Reserve tokens for one call, and yield the token limit for its reply. Charge the call within the block.

        Other calls may use less than they have reserved, so this waits for them before it cuts the reply or gives up.
        """
        with self._changed:
            while True:
                self.require_tokens(input_tokens + min(reply_tokens, _SHORTEST_REPLY))
                needed = int(min(input_tokens + reply_tokens, *(tracker._tokens_left for tracker in self._chain)))
                if all(tracker._reserved_tokens + needed <= tracker._tokens_left for tracker in self._chain):
                    break
                self._changed.wait(0.1)
            for tracker in self._chain:
                tracker._reserved_tokens += needed
        try:
            yield needed - input_tokens
        finally:
            with self._changed:
                for tracker in self._chain:
                    tracker._reserved_tokens -= needed
                self._changed.notify_all()

    def charge(self, exchange: Exchange) -> None:
        """Record a call, and count its usage."""
        with self._changed:
            self.transcript.append(exchange)
            for tracker in self._chain:
                tracker.usage += exchange.reply.usage
                if exchange.error is None:
                    tracker.replies[exchange.purpose] += 1

    def cancel(self, error: ModelError | None = None) -> None:
        """End the whole job's calls, both those in flight and later ones, with `error`."""
        with self._changed:
            if self.job._stop_error is None:
                self.job._stop_error = error or BudgetError("The job was cancelled.", whole_job=True)
            self._changed.notify_all()

    @property
    def _chain(self) -> tuple["BudgetTracker", ...]:
        """Every tracker that this one's spending counts towards, from the job's down to this one."""
        return (self,) if self._parent is None else (*self._parent._chain, self)

    @property
    def _tokens_left(self) -> float:
        return self._max_tokens - self.usage.tokens

    def _budget_error(self, unit: str, limit: float, problem: str) -> BudgetError:
        whole_job = self._parent is None
        owner = "job" if whole_job else "request"
        setting = unit if whole_job else f"request_{unit}"
        amount = f"{limit:,.10g} {unit.removesuffix('s') if limit == 1 else unit}"
        return BudgetError(f"The {owner}'s budget of {amount} {problem}. Raise `Budget.{setting}=`.", whole_job)


def estimate_tokens(messages: Sequence[Message], tools: Sequence[ToolSpec] = ()) -> int:
    """Estimate a call's input tokens without a tokeniser. It tends to overestimate English and scene code."""
    texts = [f"{tool.name} {tool.description} {json.dumps(tool.schema)}" for tool in tools]
    for message in messages:
        texts.append(message.text)
        if message.role == "assistant":
            texts += [f"{call.name} {call.arguments}" for call in message.calls]
    picture_tokens = sum(_picture_tokens(picture) for message in messages for picture in message.pictures)
    return picture_tokens + sum(_TOKENS_PER_MESSAGE + len(_TOKEN.findall(text)) for text in texts)


def _picture_tokens(png: bytes) -> int:
    # A PNG's header has its width and height at these bytes.
    width, height = struct.unpack(">II", png[16:24].ljust(8, b"\0"))
    tokens = math.ceil(int(width * height) / _PIXELS_PER_TOKEN)
    return min(max(tokens, _MIN_PICTURE_TOKENS), _MAX_PICTURE_TOKENS)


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
