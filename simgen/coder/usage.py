"""Recording a job's calls to models in its pack: the transcript, and what the calls cost."""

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
    """The folder of a request's files, relative to its pack."""
    return f"{stored.FOLDER}/{digest(identity)[:12]}"


def transcribe(folder: Path, exchange: Exchange) -> Spending:
    """Add a call to the transcript in a request's folder, and return what it cost."""
    append_lines(folder / stored.TRANSCRIPT, [exchange_to_json(exchange)])
    usage = exchange.reply.usage
    return Spending(
        exchange.model,
        exchange.purpose,
        cached=exchange.reply.cached,
        calls=usage.calls,
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        seconds=round(usage.seconds, 3),
    )


@dataclass(frozen=True)
class EditUsage:
    """The use of models for the edit of one world."""

    rounds: int = 0
    tokens: int = 0
    seconds: float = 0.0
    spending: tuple[Spending, ...] = ()


class EditUsageLog:
    """The transcript and the job record of a pack that is being edited."""

    def __init__(self, pack: Path, scene_request: SceneRequest, config: CoderConfig) -> None:
        self._pack = pack
        self._request = scene_request.request
        self._config = config
        self._folder = request_folder(scene_request.kind, scene_request.request)
        (pack / self._folder).mkdir(parents=True, exist_ok=True)
        cut_to_whole_lines(pack / self._folder / stored.TRANSCRIPT)

    def add_calls(self, tracker: BudgetTracker | None) -> EditUsage:
        """Add one world's calls to the transcript, and return what they cost."""
        if tracker is None:
            return EditUsage()
        spending = stored.sum_spending(transcribe(self._pack / self._folder, each) for each in tracker.transcript)
        return EditUsage(tracker.rounds, tracker.usage.tokens, tracker.usage.seconds, spending)

    def close(self, usages: dict[str, EditUsage]) -> None:
        """Write the job's record, from the usage of each of the pack's worlds by its id."""
        outcome = RequestOutcome(
            id="1",
            request=self._request,
            seed=0,
            count=len(usages),
            status="done",
            worlds=tuple(usages),
            programs=1,
            rounds=sum(usage.rounds for usage in usages.values()),
            tokens=sum(usage.tokens for usage in usages.values()),
            seconds=round(sum(usage.seconds for usage in usages.values()), 1),
            cause=None,
            folder=self._folder,
        )
        spending = stored.sum_spending(each for usage in usages.values() for each in usage.spending)
        stored.write_job_record(self._pack, JobRecord(new_job_id(), self._config.job_settings(0), (outcome,), spending))
