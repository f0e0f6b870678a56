"""The program of each of a curriculum's sources: a family, or what the coder wrote for a request.

Asking a model to rewrite a parent's code, so that its child meets a teacher's request.

Turning orders into checked worlds, beside the learner.
"""

import threading
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from simgen.coder.config import CoderConfig
from simgen.coder.critic import Critic
from simgen.coder.loop import RepairLoop
from simgen.coder.model_coder import ModelCoder
from simgen.coder.protocol import CodingTask
from simgen.coder.request import SceneRequest
from simgen.coder.usage import transcribe
from simgen.core.errors import InputError, ModelError
from simgen.core.files.checksums import with_checksum
from simgen.core.files.readers import read_json, to_data, validate
from simgen.core.files.writers import write_json
from simgen.core.parallel.pool import Pool
from simgen.core.seeds import derive_seed
from simgen.curriculum.archive import Archive
from simgen.curriculum.orders import Order
from simgen.curriculum.spec import Curriculum, ParamRange, parameter_ranges
from simgen.curriculum.world_cache import BuiltWorld, WorldSpec, build, deposit, first_valid
from simgen.generation.builder import Review, no_review
from simgen.generation.family import BaseMaps, Family, RejectedError, Trial, base_family, load_family
from simgen.llm.budget import BudgetTracker
from simgen.llm.client import ModelClient, load_prompt
from simgen.llm.messages import Message
from simgen.world.findings import Finding, Report
from simgen.world.origin import ParameterValue

FILE = "programs.json"


class SourcePrograms:
    """A request is put to the coder when its program is first needed. A run keeps them all, to be resumed with."""

    def __init__(
        self, spec: Curriculum, config: CoderConfig, tracker: BudgetTracker, seed: int, run: Path | None = None
    ) -> None:
        """Mistakes show now, and not an hour into training. `run` is the folder of one that is resumed."""
        self.sources = (*spec.levels, *spec.space)
        self.bases: list[BaseMaps | None] = []
        self.accounts: list[BudgetTracker] = []
        self._spec, self._config, self._tracker, self._seed = spec, config, tracker, seed
        self._families = {} if run is None else validate(read_json(run / FILE), dict[int, Family], run / FILE)
        self._knobs: dict[int, dict[str, ParamRange]] = {}
        self._saved, self._writing = -1, threading.Lock()
        for index, source in enumerate(self.sources):
            try:
                self.bases.append(source.bases())
                if source.request is not None and index not in self._families:
                    self._loop(index)
                if source.request is None or (source.set and not config.uses_model):
                    self.family(index)
                    self.knobs(index)
            except InputError as error:
                key = f"levels.{index}" if index < len(spec.levels) else f"space.{index - len(spec.levels)}"
                raise InputError(f"The curriculum's {key}: {error}") from None

    def family(self, index: int) -> Family:
        with self._writing:
            if index not in self._families:
                if (source := self.sources[index]).request is None:
                    family = base_family() if source.family is None else load_family(source.family)
                else:
                    self.accounts.append((loop := self._loop(index)).tracker)
                    # The offline coder's program need not differ between runs, and can then be pooled.
                    seed = derive_seed(self._seed, "source", index) if self._config.uses_model else 0
                    family = loop.write(seed).family
                self._families[index] = family
            return self._families[index]

    def knobs(self, index: int) -> Mapping[str, ParamRange]:
        if index not in self._knobs:
            settings = self.sources[index].set
            self._knobs[index] = parameter_ranges(settings, self.family(index)) if settings else {}
        return self._knobs[index]

    def save(self, run: Path) -> None:
        if self._saved != len(families := dict(self._families)):
            write_json(run / FILE, with_checksum({str(index): to_data(family) for index, family in families.items()}))
            self._saved = len(families)

    def _loop(self, index: int) -> RepairLoop:
        source = self.sources[index]
        config = replace(self._config, sampling=source.sampling(self._spec.episodes), bases=self.bases[index])
        return RepairLoop(SceneRequest(source.request or ""), config, self._tracker.for_request())


class ChildCoder(ModelCoder):
    """A model that is given a parent's program and a teacher's evidence in place of a request.

    The evidence names nothing to count, so the model states no expectations and the `request` check does not run.
    """

    def __init__(self, client: ModelClient, parent: WorldSpec, request: str, review: Review) -> None:
        super().__init__(client, SceneRequest("a world"), CoderConfig(client.name, suggestions=False))
        self._parent = parent
        self._request = request
        self._review = review
        settings = ", ".join(f"{name}={value!r}" for name, value in parent.parameters.items()) or "its defaults"
        self._asked = load_prompt("child", program=parent.family.program.rstrip(), settings=settings, request=request)

    def start_round(self, task: CodingTask) -> CodingTask:
        self._client.tracker.start_round()
        return task

    def messages(self, task: CodingTask, is_short: bool = False) -> list[Message]:
        system, _, *talk = super().messages(task, is_short)
        return [system, Message("user", self._asked), *talk]

    def family(self, program: str) -> Family:
        return Family(program, "The model's child", self._request, self._client.name, skills=self._parent.family.skills)

    def trials(self, family: Family, seed: int) -> Iterator[Trial]:
        return map(self._review, self.blueprint(family.program, seed).trials())

    def blueprint(self, program: str, seed: int) -> WorldSpec:
        """A child is built as its parent was, with its parent's skills."""
        family = self.family(program)
        return replace(self._parent, family=family, seed=seed, parameters=_inherited(family, self._parent.parameters))


def _inherited(family: Family, settings: Mapping[str, ParameterValue]) -> dict[str, ParameterValue]:
    """Those of a parent's settings that the rewritten program still takes."""
    try:
        declared = family.parameters
    except RejectedError:
        return {}
    kept = {}
    for name, value in settings.items():
        with suppress(KeyError, InputError):
            kept[name] = declared[name].accept(value)
    return kept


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
