"""What a job and each of its requests may spend on models, and what they have spent."""

import threading
import time
from dataclasses import dataclass
from pathlib import Path

from simgen.errors import BudgetError
from simgen.llm.messages import Exchange, Usage


@dataclass(frozen=True)
class Budget:
    """Limits on a whole job, on each of its requests and on each reply. None is no limit, or for a reply the usual."""

    rounds: int | None = None
    tokens: int | None = None
    minutes: float | None = None
    request_tokens: int | None = None
    request_minutes: float | None = None
    reply_tokens: int | None = None
    reply_seconds: float | None = None


class Account:
    """The spending of a job, or of one of its requests. `cache` is a folder of replies. Threads may share it."""

    def __init__(self, budget: Budget | None = None, cache: Path | None = None, job: "Account | None" = None) -> None:
        self.budget, self.cache = budget or Budget(), cache
        self.usage, self.rounds = Usage(), 0
        self.transcript: list[Exchange] = []
        self._job, self._start, self._lock = job, time.monotonic(), threading.Lock()

    def for_request(self) -> "Account":
        """The account of one request, whose spending counts towards this one's too. Its clock starts now."""
        return Account(self.budget, self.cache, self)

    def start_round(self) -> None:
        """Count one more program that a model is to write."""
        self.require_funds()
        job = self._job or self
        with job._lock:
            if job.rounds == self.budget.rounds:
                raise BudgetError(f"The job has used its {job.rounds} rounds. Raise --job-rounds.", whole_job=True)
            for account in {self, job}:
                account.rounds += 1

    def require_funds(self) -> None:
        """Raise `BudgetError` if the tokens or the time have run out."""
        budget, is_job = self.budget, self._job is None
        tokens, minutes = (budget.tokens, budget.minutes) if is_job else (budget.request_tokens, budget.request_minutes)
        if self._job is not None:
            self._job.require_funds()
        if tokens is not None and self.usage.tokens >= tokens:
            raise BudgetError(f"The budget of {tokens:,} tokens is spent.", whole_job=is_job)
        if minutes is not None and time.monotonic() - self._start >= 60 * minutes:
            raise BudgetError(f"The budget of {minutes:g} minutes is spent.", whole_job=is_job)

    def charge(self, exchange: Exchange) -> None:
        self.transcript.append(exchange)
        for account in filter(None, (self, self._job)):
            with account._lock:
                account.usage += exchange.reply.usage
