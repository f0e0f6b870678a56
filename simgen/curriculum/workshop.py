"""Turning orders into checked worlds, beside the learner."""

from collections.abc import Callable, MutableMapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from simgen.coder.brief import SceneRequest
from simgen.coder.config import CoderConfig
from simgen.coder.critic import Critic
from simgen.coder.loop import RepairLoop
from simgen.coder.recording import transcribe
from simgen.curriculum.archive import Archive
from simgen.curriculum.building import BuiltWorld, WorldSpec, build, deposit, first_valid
from simgen.curriculum.orders import Order
from simgen.curriculum.programs import SourcePrograms
from simgen.curriculum.rewriting import ChildCoder
from simgen.errors import ModelError
from simgen.generation.family import RejectedError, Trial
from simgen.generation.harvest import Review, no_review
from simgen.jobs.pool import Pool
from simgen.llm.account import BudgetTracker
from simgen.llm.client import ModelClient
from simgen.world.findings import Finding, Report

_CALLS_AT_ONCE = 4


@dataclass(frozen=True)
class BuildResult:
    """An order as it was carried out, and its world, which lies in the pool under `key`, or the trial that failed."""

    order: Order
    result: BuiltWorld | Trial
    key: str = ""


@dataclass(frozen=True)
class WorldCache:
    """Where built worlds are kept: a `folder`, and perhaps `memory` by key, for other runs in this process."""

    folder: Path
    memory: MutableMapping[str, BuiltWorld] | None = None


class WorldBuilder:
    """Offline orders go to the `pool` of workers. Those that need a model mostly wait for it, and so get threads."""

    def __init__(
        self, programs: SourcePrograms, config: CoderConfig, tracker: BudgetTracker, pool: Pool, stock: WorldCache
    ) -> None:
        self.stock = stock
        self._programs, self._config, self._tracker, self._pool = programs, config, tracker, pool
        if config.uses_model:
            # The first server that a job names is given the servers' key, and that must not be the critic's.
            ModelClient(config.model, tracker, defer_key_check=True)
        self._threads = ThreadPoolExecutor(_CALLS_AT_ONCE)
        self._accounts, self._transcribed = programs.accounts, dict[BudgetTracker, int]()

    def begin(self, order: Order, archive: Archive) -> Callable[[], BuildResult]:
        """Start on an order, and give the function that waits for it."""
        if order.request is not None and order.parent is not None and self._config.uses_model:
            return self._threads.submit(self._rewritten, order, archive.worlds[order.parent].order).result
        blueprint, memory = self.blueprint(order), self.stock.memory
        if self._config.critic is not None:
            return self._threads.submit(lambda: self._kept(order, first_valid(blueprint, self._review(order)))).result
        if memory is not None and (known := memory.get(blueprint.key)):
            return lambda: BuildResult(order, known, blueprint.key)
        wait = self._pool.submit(build, blueprint, self.stock.folder)

        def finish() -> BuildResult:
            if isinstance(result := wait(), BuiltWorld) and memory is not None and order.parent is None:
                memory[blueprint.key] = result
            return BuildResult(order, result, blueprint.key)

        return finish

    def blueprint(self, order: Order) -> WorldSpec:
        family = self._programs.family(order.source)
        if order.edits or order.program is not None:
            # What the request asked for no longer holds.
            program = "\n".join([(order.program or family.program).rstrip(), *order.edits, ""])
            family = replace(family, program=program, request=order.request, expectation=None)
        sampling = self._programs.sources[order.source].sampling(self._config.sampling.count)
        return WorldSpec(
            family, order.seed, order.parameters, self._config.body, sampling, bases=self._programs.bases[order.source]
        )

    def transcribe(self, run: Path) -> None:
        """Add the calls to models since the last time to the run's transcript."""
        for tracker in list(self._accounts):
            exchanges = tracker.transcript[self._transcribed.get(tracker, 0) :]
            self._transcribed[tracker] = self._transcribed.get(tracker, 0) + len(exchanges)
            for exchange in exchanges:
                transcribe(run, exchange)

    def close(self) -> None:
        self._tracker.cancel()
        self._threads.shutdown(cancel_futures=True)

    def _client(self, model: str) -> ModelClient:
        self._accounts.append(tracker := self._tracker.for_request())
        return ModelClient(model, tracker)

    def _review(self, order: Order) -> Review:
        if self._config.critic is None:
            return no_review
        source = self._programs.sources[order.source]
        asked = source.request or source.label
        changed = order.edits or order.parent is not None
        scene_request = SceneRequest(f"{asked}, with any obstacles added" if changed else asked)
        return Critic(self._client(self._config.critic), scene_request, self._config.advisory)

    def _rewritten(self, order: Order, parent: Order) -> BuildResult:
        review, client = self._review(order), self._client(self._config.model)
        rewriter = ChildCoder(client, self.blueprint(parent), order.request or "", review)
        # The rewriter brings its own review and its parent's skills.
        config = replace(self._config, critic=None, advisory=False, skills=None)
        loop = RepairLoop(SceneRequest("a child world"), config, client.tracker, coder=rewriter)
        try:
            best = loop.write(order.seed)
        except RejectedError:
            if len(loop.attempts) < config.rounds:
                raise
            best = min(reversed(loop.attempts), key=lambda attempt: attempt.best.badness)
        except ModelError as error:
            if error.is_final:
                raise
            return BuildResult(order, Trial(order.seed, Report().add("code", [Finding("code", str(error))])))
        program = best.family.program
        parameters = rewriter.blueprint(program, order.seed).parameters
        return self._kept(replace(order, program=program, edits=(), parameters=parameters), best.best)

    def _kept(self, order: Order, trial: Trial) -> BuildResult:
        if trial.world is None or not trial.report.ok:
            return BuildResult(order, trial)
        # No later order can ask for it, as it has had a model's word.
        key = f"judged-{trial.world.hash[:12]}-{trial.seed}"
        deposit(trial.world, self.stock.folder, key)
        return BuildResult(order, BuiltWorld.of(trial.world), key)
