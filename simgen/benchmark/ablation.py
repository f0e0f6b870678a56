"""The coder's ablation: running the arms over a split of requests, with several calls in flight.

Its folder has the settings in `benchmark.json`, a line for each request and arm in `results.jsonl`, the tables in
`table.md`, the cache of `replies/` and the learned `skills/`. A resumed run repeats only the calls that were in flight,
and may have other arms and another limit. A failed call is not scored, and resuming retries it. To score the same
replies again, delete `results.jsonl` and resume.
"""

import hashlib
import io
import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from PIL import Image

from simgen.benchmark.arms import ARMS, LEARNING, CaseOutcome, CaseRunner
from simgen.benchmark.cases import KINDS, SAMPLING, BenchmarkCase, load_cases
from simgen.benchmark.summary import AblationSettings, AblationSummary, summarise, to_markdown
from simgen.coder.config import OFFLINE, CoderConfig
from simgen.core.errors import BudgetError, InputError, KeyRefusedError, ModelError, NoToolsError, unknown
from simgen.core.files.journal import Journal, require_same_settings
from simgen.core.files.output import InPlaceWriter, OutputFolder
from simgen.core.files.readers import read_versioned
from simgen.core.files.writers import write_file, write_json
from simgen.core.parallel.progress import Progress, no_progress
from simgen.core.text import pluralize
from simgen.llm.budget import BudgetTracker
from simgen.llm.cache import digest
from simgen.llm.client import ModelClient
from simgen.llm.messages import Message, ToolSpec

_KIND = "benchmark"
_VERSION = 1
_HEAD = "benchmark.json"
_PROBE_PURPOSE = "trial"


@dataclass(frozen=True)
class AblationScope:
    """The arms to run, and on which requests. The learning pass takes the first `learning_limit` of its own split."""

    split: str = "test"
    arms: tuple[str, ...] = tuple(ARMS)
    kinds: tuple[str, ...] = KINDS
    limit: int | None = None
    learning_limit: int | None = None

    def __post_init__(self) -> None:
        _require_some_of("arm", self.arms, tuple(ARMS))
        _require_some_of("kind of request", self.kinds, KINDS)


def _require_some_of(what: str, names: Sequence[str], known: Sequence[str]) -> None:
    if not names:
        raise InputError(unknown(what, "", known))
    for name in names:
        if name not in known:
            raise InputError(unknown(what, name, known))


def run_ablation(
    out: Path,
    config: CoderConfig,
    scope: AblationScope,
    *,
    resume: bool = False,
    concurrency: int = 1,
    progress: Progress = no_progress,
) -> AblationSummary:
    """Run the requests and arms that have no outcome in `out` yet, and summarise every arm that is stored there."""
    if not config.uses_model and OFFLINE not in scope.arms:
        raise InputError("These arms need a language model. Name one with `model=`.")
    config = replace(config, sampling=SAMPLING)
    tracker = BudgetTracker(config.budget, out / "replies")
    client = ModelClient(config.model, tracker) if config.uses_model else None
    settings = _stored_settings(config, scope, client, tracker)
    with _open_folder(out, settings, resume) as log:
        arms = [arm for arm in ARMS if arm in scope.arms and (client or arm == OFFLINE)]
        kinds = scope.kinds
        notes = []
        if client is not None:
            config = replace(config, tools=config.tools is not False and _calls_tools(client))
            if not config.tools:
                cause = "tools were switched off" if settings.tools is False else "the model does not call tools"
                notes.append(f"The tools arm is left out: {cause}.")
                arms = [arm for arm in arms if arm != "tools"]
            if "image" in kinds and not _sees_pictures(client):
                notes.append("Image requests are left out: the model takes no pictures.")
                kinds = tuple(kind for kind in kinds if kind != "image")
        cases = load_cases(scope.split, kinds, scope.limit)
        if not (cases and arms):
            raise InputError(" ".join(["There is nothing to run.", *notes, "Choose other `kinds=` or `arms=`."]))
        learning_cases = load_cases(LEARNING, kinds, scope.learning_limit) if "skills" in arms else []
        try:
            _Scheduler(log, config, tracker, progress).run(arms, cases, learning_cases, concurrency)
        finally:
            summary = summarise(settings, cases, list(log.outcomes.values()), notes)
            write_file(out / "table.md", to_markdown(summary).encode())
    return summary


def _stored_settings(
    config: CoderConfig, scope: AblationScope, client: ModelClient | None, tracker: BudgetTracker
) -> AblationSettings:
    requests = []
    for case in load_cases(scope.split):
        image_hash = hashlib.sha256(case.image.read_bytes()).hexdigest() if case.image else None
        requests.append([case.id, case.request, case.facts, case.base, case.seed, image_hash])
    return AblationSettings(
        model=client.name if client else OFFLINE,
        critic=ModelClient(config.critic, tracker).name if config.critic else None,
        split=Path(scope.split).stem,
        requests=digest(requests),
        kinds=tuple(kind for kind in KINDS if kind in scope.kinds),
        rounds=config.rounds,
        tools=False if config.tools is False else None,
        reply_tokens=client.reply_tokens if client else None,
        temperature=os.environ.get("SIMGEN_MODEL_TEMPERATURE") or None,
    )


def _calls_tools(client: ModelClient) -> bool:
    """Find out with one short call whether a model calls a tool when it is told to."""
    bell = ToolSpec("ring_bell", "Ring the bell.", {"type": "object", "properties": {}})
    try:
        return bool(client.ask([Message("user", "Call the tool ring_bell.")], _PROBE_PURPOSE, tools=[bell]).calls)
    except NoToolsError:
        return False


def _sees_pictures(client: ModelClient) -> bool:
    """Find out whether a model can name a picture's colour. Some servers refuse a picture, and others drop it."""
    picture = io.BytesIO()
    Image.new("RGB", (64, 64), "lime").save(picture, "PNG")
    question = Message("user", "What colour is this picture? Answer in one word.", (picture.getvalue(),))

    def ask() -> bool:
        try:
            answer = client.ask([question], _PROBE_PURPOSE).text
        except (BudgetError, KeyRefusedError):
            raise
        except ModelError:
            # Retry without the picture. If that fails too, the picture was not the cause, and the error propagates.
            client.ask([Message("user", "Answer in one word: what colour is snow?")], _PROBE_PURPOSE)
            return False
        return any(colour in answer.lower() for colour in ("green", "lime"))

    return client.tracker.cache.remember(["sees pictures", client.name], ask)


class OutcomeLog:
    """A benchmark's outcomes by case and arm. Each is journalled when it is added. The log is thread-safe."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.outcomes: dict[tuple[str, str], CaseOutcome] = {}
        self._journal = Journal(folder / "results.jsonl", CaseOutcome)
        self._lock = threading.Lock()
        for outcome in self._journal.recover():
            self.outcomes.setdefault((outcome.case, outcome.arm), outcome)

    def add(self, outcome: CaseOutcome) -> None:
        with self._lock:
            self._journal.append(outcome)
            self.outcomes[outcome.case, outcome.arm] = outcome

    def count(self, arm: str) -> int:
        with self._lock:
            return sum(outcome.arm == arm for outcome in self.outcomes.values())


@contextmanager
def _open_folder(folder: Path, settings: AblationSettings, resume: bool) -> Iterator[OutcomeLog]:
    """Begin a benchmark in a folder, or resume the one that is there."""
    output = OutputFolder(folder, _KIND, resume=resume)
    if output.exists and not resume:
        raise InputError(
            f"{folder} already holds a benchmark. Pass `resume=True` to carry on, or choose another `out=`."
        )
    with InPlaceWriter(output) as writer:
        if writer.is_resumed:
            stored = read_versioned(folder / _HEAD, _KIND, _VERSION, AblationSettings)
            if stored.split == settings.split and stored.requests != settings.requests:
                raise InputError(f"The requests have changed since {folder} was begun. Choose another `out=`.")
            require_same_settings(asdict(stored), asdict(settings), folder)
            writer.reopen()
        else:
            with writer.begin() as staging:
                write_json(staging / _HEAD, {"format": f"simgen-{_KIND}", "version": _VERSION, **asdict(settings)})
        yield OutcomeLog(folder)


class _Scheduler:
    """A scheduler of requests on threads. A request's arms follow each other, so a server can reuse their prompt."""

    def __init__(self, log: OutcomeLog, config: CoderConfig, tracker: BudgetTracker, progress: Progress) -> None:
        self._log = log
        self._config = config
        self._tracker = tracker
        self._progress = progress
        self._errors: list[Exception] = []
        self._stopped = threading.Event()
        self._lock = threading.Lock()
        self._done = 0
        self._total = 0

    def run(
        self, arms: list[str], cases: list[BenchmarkCase], learning_cases: list[BenchmarkCase], concurrency: int
    ) -> None:
        finished = self._log.outcomes
        learning_cases = [case for case in learning_cases if (case.id, LEARNING) not in finished]
        if learning_cases and self._log.count("skills"):
            learned = self._log.count(LEARNING)
            raise InputError(
                f"The skills were frozen after {pluralize(learned, 'request')}. Pass `learning_limit={learned}`."
            )
        self._total = len(learning_cases) + sum((case.id, arm) not in finished for case in cases for arm in arms)
        self._progress("Benchmark", 0, self._total, "")
        runners = [self._runner(case) for case in sorted(cases, key=lambda case: KINDS.index(case.kind))]
        # The skills arm has to wait for the whole learning pass.
        early_arms = [arm for arm in arms if arm != "skills"]
        late_arms = [arm for arm in arms if arm == "skills"]
        with ThreadPoolExecutor(concurrency) as pool:
            try:
                learning = [pool.submit(self._run_arms, self._runner(case), [LEARNING]) for case in learning_cases]
                early = [pool.submit(self._run_arms, runner, early_arms) for runner in runners]
                late = [
                    pool.submit(self._run_arms, runner, late_arms, after=[*learning, early_of_case])
                    for runner, early_of_case in zip(runners, early, strict=True)
                ]
                for future in late:
                    future.result()
            except KeyboardInterrupt:
                self._stop()
                raise
        if not self._errors:
            return
        if not isinstance(self._errors[0], ModelError):
            raise self._errors[0]
        missing = f"{self._total - self._done} of {self._total} results are missing"
        raise ModelError(f"{self._errors[0]} {missing}. Pass `resume=True` to carry on.")

    def _runner(self, case: BenchmarkCase) -> CaseRunner:
        return CaseRunner(case, self._config, self._tracker, self._log.folder.resolve() / "skills")

    def _run_arms(self, runner: CaseRunner, arms: list[str], after: Sequence[Future[bool]] = ()) -> bool:
        """Wait for the tasks in `after`, and run the arms if those all succeeded. Return whether every arm was run."""
        if not all(future.result() for future in after):
            return False
        try:
            for arm in arms:
                if self._stopped.is_set():
                    return False
                if (runner.case.id, arm) not in self._log.outcomes:
                    self._record(runner.run(arm))
        except Exception as error:
            self._errors.append(error)
            # An ordinary model error ends only this request. Any other error stops the benchmark.
            if isinstance(error, BudgetError | KeyRefusedError) or not isinstance(error, ModelError):
                self._stop()
            return False
        return True

    def _stop(self) -> None:
        self._stopped.set()
        self._tracker.cancel()

    def _record(self, outcome: CaseOutcome) -> None:
        if outcome.arm not in (OFFLINE, LEARNING):
            self._require_shared_first_attempt(outcome)
        self._log.add(outcome)
        with self._lock:
            self._done += 1
            self._progress("Benchmark", self._done, self._total, f"{outcome.case}, {outcome.arm}")

    def _require_shared_first_attempt(self, outcome: CaseOutcome) -> None:
        """Raise if an outcome's first program differs from another arm's for that request, as they are not paired."""
        for arm in ARMS:
            other = self._log.outcomes.get((outcome.case, arm))
            if arm == OFFLINE or other is None or other.tools != outcome.tools:
                continue
            if _first_program(other) != _first_program(outcome):
                raise InputError(
                    f"The first attempt at {outcome.case} is no longer the one that the {arm} arm made, so the "
                    "prompt or the kept replies have changed. Choose another `out=`."
                )


def _first_program(outcome: CaseOutcome) -> str | None:
    return outcome.rounds[0].program if outcome.rounds else None
