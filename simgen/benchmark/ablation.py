"""Finding out, with one short call each, whether a model calls tools and whether it sees pictures.

Running the arms over a split, with several calls in flight, so that a later run can carry on.
"""

import hashlib
import io
import os
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from simgen.benchmark.arms import ARMS, LEARNING, CaseRunner
from simgen.benchmark.cases import KINDS, SAMPLING, BenchmarkCase, load_cases
from simgen.benchmark.outcomes import AblationSettings, CaseOutcome, OutcomeLog, open_ledger
from simgen.benchmark.summary import AblationSummary, markdown, summarise
from simgen.coder.config import OFFLINE, CoderConfig
from simgen.core.errors import BudgetError, InputError, KeyRefusedError, ModelError, NoToolsError, unknown
from simgen.core.files.writers import write_file
from simgen.core.parallel.progress import Progress, no_progress
from simgen.llm.budget import Budget, BudgetTracker
from simgen.llm.cache import digest
from simgen.llm.client import ModelClient
from simgen.llm.messages import Message, ToolSpec

_PURPOSE = "trial"
_BELL = ToolSpec("ring_bell", "Ring the bell.", {"type": "object", "properties": {}})


def calls_tools(client: ModelClient) -> bool:
    try:
        return bool(client.ask([Message("user", "Call the tool ring_bell.")], _PURPOSE, tools=[_BELL]).calls)
    except NoToolsError:
        return False


def sees_pictures(client: ModelClient) -> bool:
    """Some servers refuse a picture, and others drop it without a word."""
    from PIL import Image

    Image.new("RGB", (64, 64), "lime").save(picture := io.BytesIO(), "PNG")
    question = "What colour is this picture? Answer in one word."

    def ask() -> bool:
        try:
            answer = client.ask([Message("user", question, (picture.getvalue(),))], _PURPOSE).text
        except (BudgetError, KeyRefusedError):
            raise
        except ModelError:
            # This raises in its turn if the fault was not the picture's.
            client.ask([Message("user", "Answer in one word: what colour is snow?")], _PURPOSE)
            return False
        return any(colour in answer.lower() for colour in ("green", "lime"))

    return client.tracker.cache.remember(["sees pictures", client.name], ask)


@dataclass(frozen=True)
class AblationScope:
    """Which arms to play on which requests. The learning pass takes the first `learning_limit` of its own split."""

    split: str = "test"
    arms: tuple[str, ...] = tuple(ARMS)
    kinds: tuple[str, ...] = KINDS
    limit: int | None = None
    learning_limit: int | None = None

    def __post_init__(self) -> None:
        for what, given, known in (("arm", self.arms, tuple(ARMS)), ("kind of request", self.kinds, KINDS)):
            for name in given or ("",):
                if name not in known:
                    raise InputError(unknown(what, name, known))


def run_ablation(
    out: Path,
    terms: CoderConfig,
    scope: AblationScope,
    budget: Budget | None = None,
    *,
    resume: bool = False,
    concurrency: int = 1,
    progress: Progress = no_progress,
) -> AblationSummary:
    """Play whatever `out` still lacks, and sum up every arm that it holds. `table.md` there gets the summary."""
    job, terms = BudgetTracker(budget, out / "replies"), replace(terms, sampling=SAMPLING)
    if not terms.uses_model and OFFLINE not in scope.arms:
        raise InputError("These arms need a language model. Name one with --model.")
    client = ModelClient(terms.model, job) if terms.uses_model else None
    settings = _settings(terms, scope, client, job)
    notes: list[str] = []
    with open_ledger(out, settings, resume) as ledger:
        arms, kinds = [arm for arm in ARMS if arm in scope.arms and (client or arm == OFFLINE)], scope.kinds
        if client is not None:
            terms = replace(terms, tools=terms.tools is not False and calls_tools(client))
            if not terms.tools:
                cause = "tools were switched off" if settings.tools is False else "the model does not call tools"
                notes.append(f"The tools arm is left out: {cause}.")
                arms = [arm for arm in arms if arm != "tools"]
            if "image" in kinds and not sees_pictures(client):
                notes.append("Image requests are left out: the model takes no pictures.")
                kinds = tuple(kind for kind in kinds if kind != "image")
        cases = load_cases(scope.split, kinds, scope.limit)
        if not (cases and arms):
            raise InputError(" ".join(["There is nothing to run.", *notes, "Choose other --kinds or --arms."]))
        lessons = load_cases(LEARNING, kinds, scope.learning_limit) if "skills" in arms else []
        try:
            _Schedule(ledger, terms, job, progress).play(arms, cases, lessons, concurrency)
        finally:
            summary = summarise(settings, cases, list(ledger.outcomes.values()), notes)
            write_file(out / "table.md", markdown(summary).encode())
    return summary


def _settings(
    terms: CoderConfig, scope: AblationScope, client: ModelClient | None, job: BudgetTracker
) -> AblationSettings:
    requests = [
        [
            case.id,
            case.request,
            case.facts,
            case.base,
            case.seed,
            case.image and hashlib.sha256(case.image.read_bytes()).hexdigest(),
        ]
        for case in load_cases(scope.split)
    ]
    return AblationSettings(
        model=client.name if client else OFFLINE,
        critic=terms.critic and ModelClient(terms.critic, job).name,
        split=Path(scope.split).stem,
        requests=digest(requests),
        kinds=tuple(kind for kind in KINDS if kind in scope.kinds),
        rounds=terms.rounds,
        tools=False if terms.tools is False else None,
        reply_tokens=client.reply_tokens if client else None,
        temperature=os.environ.get("SIMGEN_MODEL_TEMPERATURE") or None,
    )


class _Schedule:
    """A request's arms follow each other in one thread, so that a server still has the start of their prompt."""

    def __init__(self, ledger: OutcomeLog, terms: CoderConfig, job: BudgetTracker, progress: Progress) -> None:
        self._ledger, self._terms, self._job, self._progress = ledger, terms, job, progress
        self._faults: list[BaseException] = []
        self._stopped, self._lock = threading.Event(), threading.Lock()
        self._done = self._total = 0

    def play(self, arms: list[str], cases: list[BenchmarkCase], lessons: list[BenchmarkCase], concurrency: int) -> None:
        done, library = self._ledger.outcomes, self._ledger.folder.resolve() / "skills"
        lessons = [case for case in lessons if (case.id, LEARNING) not in done]
        if lessons and self._ledger.of("skills"):
            taught = len(self._ledger.of(LEARNING))
            raise InputError(
                f"The skills were frozen after {taught} request{'s' * (taught != 1)}. Pass --learning-limit {taught}."
            )
        self._total = len(lessons) + sum((case.id, arm) not in done for case in cases for arm in arms)
        self._progress("Benchmark", 0, self._total, "")
        cases = sorted(cases, key=lambda case: KINDS.index(case.kind))
        contests = [CaseRunner(case, self._terms, self._job, library) for case in cases]
        with ThreadPoolExecutor(concurrency) as pool:
            try:
                learning = [
                    pool.submit(self._play, CaseRunner(case, self._terms, self._job, library), [LEARNING])
                    for case in lessons
                ]
                early = [arm for arm in arms if arm != "skills"]
                begun = [pool.submit(self._play, contest, early) for contest in contests]
                ended = [
                    pool.submit(self._play, contest, ["skills"] * ("skills" in arms), [*learning, before])
                    for contest, before in zip(contests, begun, strict=True)
                ]
                for future in ended:
                    future.result()
            except KeyboardInterrupt:
                self._stop()
                raise
        if self._faults and not isinstance(fault := self._faults[0], ModelError):
            raise fault
        if self._faults:
            left = f"{self._total - self._done} of {self._total} results are missing"
            raise ModelError(f"{self._faults[0]} {left}. Pass --resume to carry on.")

    def _play(self, contest: CaseRunner, arms: list[str], after: Sequence[Future[bool]] = ()) -> bool:
        """Whether all the arms were played. They wait for others, which were submitted earlier, to have been."""
        if not all(future.result() for future in after):
            return False
        try:
            for arm in arms:
                if self._stopped.is_set():
                    return False
                if (contest.case.id, arm) not in self._ledger.outcomes:
                    self._record(contest.play(arm))
        except Exception as fault:
            self._faults.append(fault)
            # A failed call costs only its own request.
            if isinstance(fault, BudgetError | KeyRefusedError) or not isinstance(fault, ModelError):
                self._stop()
            return False
        return True

    def _stop(self) -> None:
        self._stopped.set()
        self._job.cancel()

    def _record(self, outcome: CaseOutcome) -> None:
        sharing = [arm for arm in ARMS if OFFLINE not in (arm, outcome.arm) and outcome.arm != LEARNING]
        for other in filter(None, (self._ledger.outcomes.get((outcome.case, arm)) for arm in sharing)):
            firsts = [[each.program for each in side.rounds[:1]] for side in (outcome, other)]
            if other.tools == outcome.tools and firsts[0] != firsts[1]:
                raise InputError(
                    f"The first attempt at {outcome.case} is no longer the one that the {other.arm} arm made, so the "
                    "prompt or the kept replies have changed. Choose another --out."
                )
        self._ledger.add(outcome)
        with self._lock:
            self._done += 1
            self._progress("Benchmark", self._done, self._total, f"{outcome.case}, {outcome.arm}")
