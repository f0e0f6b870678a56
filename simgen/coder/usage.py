"""Keeping a request's picture and its calls to models with its pack.

What an edit spends on models, as its pack records it.
"""

import uuid
from dataclasses import dataclass
from pathlib import Path

from simgen.coder.config import CoderConfig
from simgen.coder.request import SceneRequest
from simgen.core.files.journal import append_lines, cut_to_whole_lines
from simgen.llm.budget import BudgetTracker
from simgen.llm.cache import digest
from simgen.llm.messages import Exchange, exchange_to_json
from simgen.packs import record as stored
from simgen.packs.record import JobRecord, RequestOutcome, Spending


def new_job_id() -> str:
    return uuid.uuid4().hex[:12]


def request_folder(*identity: object) -> str:
    """Where in a pack the files of a request lie."""
    return f"{stored.FOLDER}/{digest(identity)[:12]}"


def transcribe(folder: Path, exchange: Exchange) -> Spending:
    """Add a call to the transcript in a request's folder, and give what it cost."""
    append_lines(folder / stored.TRANSCRIPT, [exchange_to_json(exchange)])
    used, cached = exchange.reply.usage, exchange.reply.cached
    tokens = used.input_tokens, used.output_tokens
    return Spending(exchange.model, exchange.purpose, cached, used.calls, *tokens, round(used.seconds, 3))


@dataclass(frozen=True)
class EditUsage:
    """Of one world."""

    rounds: int = 0
    tokens: int = 0
    seconds: float = 0.0
    spending: tuple[Spending, ...] = ()


class EditUsageLog:
    """The job folder of a pack that is being edited."""

    def __init__(self, pack: Path, scene_request: SceneRequest, terms: CoderConfig) -> None:
        self._pack, self._scene_request, self._terms = pack, scene_request, terms
        self._folder = request_folder(scene_request.kind, scene_request.request)
        (pack / self._folder).mkdir(parents=True, exist_ok=True)
        cut_to_whole_lines(pack / self._folder / stored.TRANSCRIPT)

    def add_calls(self, tracker: BudgetTracker | None) -> EditUsage:
        """Add one world's calls to the transcript."""
        if tracker is None:
            return EditUsage()
        spending = stored.sum_spending(transcribe(self._pack / self._folder, each) for each in tracker.transcript)
        return EditUsage(tracker.rounds, tracker.usage.tokens, tracker.usage.seconds, spending)

    def close(self, costs: dict[str, EditUsage]) -> None:
        """Write the job's record, from the cost of each of the pack's worlds by its id."""
        outcome = RequestOutcome(
            id="1",
            request=self._scene_request.request,
            seed=0,
            count=len(costs),
            status="done",
            worlds=tuple(costs),
            programs=1,
            rounds=sum(cost.rounds for cost in costs.values()),
            tokens=sum(cost.tokens for cost in costs.values()),
            seconds=round(sum(cost.seconds for cost in costs.values()), 1),
            cause=None,
            folder=self._folder,
        )
        spending = stored.sum_spending(each for cost in costs.values() for each in cost.spending)
        stored.write_job_record(self._pack, JobRecord(new_job_id(), self._terms.job_settings(0), (outcome,), spending))
