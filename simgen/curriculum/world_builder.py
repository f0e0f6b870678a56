"""Turning a teacher's orders into checked worlds, while the learner trains.

`SourcePrograms` has the program of each source. `WorldBuilder` appends an order's edits to that program and builds it
in a worker, or has a model rewrite the parent's program with a `ChildCoder`.
"""

import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from simgen.coder.config import CoderConfig
from simgen.coder.critic import Critic
from simgen.coder.loop import RepairLoop
from simgen.coder.model_coder import ModelCoder
from simgen.coder.protocol import CodingTask, best_attempt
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
from simgen.curriculum.resolved_config import ResolvedCoevolveConfig
from simgen.curriculum.spec import ParamRange, parameter_ranges
from simgen.curriculum.world_cache import BuiltWorld, WorldCache, WorldSpec
from simgen.generation.builder import Review, first_valid, no_review
from simgen.generation.family import BaseMaps, Family, RejectedError, Trial
from simgen.llm.budget import BudgetTracker
from simgen.llm.client import ModelClient, load_prompt
from simgen.llm.messages import Message
from simgen.world.findings import Finding, Report
from simgen.world.origin import ParameterValue

_PROGRAMS_FILE = "programs.json"
_CALLS_AT_ONCE = 4


class SourcePrograms:
    """The program of each of a curriculum's sources: a family, or what the coder wrote for a request.

    A request goes to the coder when its program is first needed. A run stores the programs, and reads them back from
    `resumed_folder`. Whatever can be checked without calling a model is checked at once, and not an hour into training.
    """

    def __init__(self, config: ResolvedCoevolveConfig, resumed_folder: Path | None = None) -> None:
        self.coder = config.world_coder
        self.tracker = self.coder.new_tracker()
        self.sources = config.curriculum.sources
        self.bases: list[BaseMaps | None] = []
        self.request_trackers: list[BudgetTracker] = []
        self._seed = config.seed
        self._families: dict[int, Family] = {}
        if resumed_folder is not None:
            file = resumed_folder / _PROGRAMS_FILE
            self._families = validate(read_json(file), dict[int, Family], file)
        self._ranges: dict[int, dict[str, ParamRange]] = {}
        self._saved_count: int | None = None
        self._lock = threading.Lock()

        num_stages = len(config.curriculum.levels)
        for index, source in enumerate(self.sources):
            try:
                self.bases.append(source.load_bases())
                if source.request is not None and index not in self._families:
                    # Making the loop checks the request and the models' names.
                    self._repair_loop(index)
                if source.request is None or (source.set and not self.coder.uses_model):
                    self.family(index)
                    self.parameter_ranges(index)
            except InputError as error:
                key = f"levels.{index}" if index < num_stages else f"space.{index - num_stages}"
                raise InputError(f"The curriculum's {key}: {error}") from None

    def family(self, index: int) -> Family:
        with self._lock:
            if index not in self._families:
                source = self.sources[index]
                self._families[index] = source.load_family() if source.request is None else self._write_program(index)
            return self._families[index]

    def parameter_ranges(self, index: int) -> Mapping[str, ParamRange]:
        if index not in self._ranges:
            settings = self.sources[index].set
            self._ranges[index] = parameter_ranges(settings, self.family(index)) if settings else {}
        return self._ranges[index]

    def save(self, run: Path) -> None:
        """Store the programs so far, if there are new ones."""
        families = dict(self._families)
        if len(families) != self._saved_count:
            data = {str(index): to_data(family) for index, family in families.items()}
            write_json(run / _PROGRAMS_FILE, with_checksum(data))
            self._saved_count = len(families)

    def _write_program(self, index: int) -> Family:
        loop = self._repair_loop(index)
        self.request_trackers.append(loop.tracker)
        # The offline coder's program need not differ between runs, which can then share their worlds.
        seed = derive_seed(self._seed, "source", index) if self.coder.uses_model else 0
        return loop.write(seed).family

    def _repair_loop(self, index: int) -> RepairLoop:
        source = self.sources[index]
        config = replace(self.coder, sampling=source.sampling(self.coder.sampling.count), bases=self.bases[index])
        return RepairLoop(SceneRequest(source.request or ""), config, self.tracker.for_request())


@dataclass(frozen=True)
class BuildResult:
    """An order as it was carried out. `built` is its world, which is cached under `key`, or else the failed `Trial`."""

    order: Order
    built: BuiltWorld | Trial
    key: str = ""


class WorldBuilder:
    """The builder of a run's worlds.

    Orders that need no model go to the processes of `workers`. The others mostly wait for replies, in threads.
    """

    def __init__(self, programs: SourcePrograms, workers: Pool, cache: WorldCache) -> None:
        self.cache = cache
        self._programs = programs
        self._coder = programs.coder
        self._workers = workers
        if self._coder.uses_model:
            # The servers' API key goes to the first server that a job names, so name the coder's before the critic's.
            ModelClient(self._coder.model, programs.tracker, defer_key_check=True)
        self._threads = ThreadPoolExecutor(_CALLS_AT_ONCE)
        self._transcribed_counts: dict[BudgetTracker, int] = {}

    def submit(self, order: Order, archive: Archive) -> Callable[[], BuildResult]:
        """Start on an order, and return the function that waits for its result."""
        if order.request is not None and order.parent is not None and self._coder.uses_model:
            return self._threads.submit(self._rewrite_parent, order, archive.worlds[order.parent].order).result
        spec = self.world_spec(order)
        if self._coder.critic is not None:
            return self._threads.submit(self._build_with_critic, order, spec).result
        memory = self.cache.memory
        if memory is not None and spec.key in memory:
            known = memory[spec.key]
            return lambda: BuildResult(order, known, spec.key)
        # The worker gets a cache without `memory`, so that only the folder's path is pickled.
        wait_for_worker = self._workers.submit(WorldCache(self.cache.folder).get_or_build, spec)

        def wait() -> BuildResult:
            built = wait_for_worker()
            # Another run is unlikely to order the same child.
            if memory is not None and order.parent is None and isinstance(built, BuiltWorld):
                memory[spec.key] = built
            return BuildResult(order, built, spec.key)

        return wait

    def world_spec(self, order: Order) -> WorldSpec:
        family = self._programs.family(order.source)
        if order.edits or order.program is not None:
            program = "\n".join([(order.program or family.program).rstrip(), *order.edits, ""])
            # The source's expectation no longer applies to the changed program.
            family = replace(family, program=program, request=order.request, expectation=None)
        sampling = self._programs.sources[order.source].sampling(self._coder.sampling.count)
        bases = self._programs.bases[order.source]
        return WorldSpec(family, order.seed, order.parameters, self._coder.body, sampling, bases=bases)

    def write_transcript(self, run: Path) -> None:
        """Append the model calls that are not yet in the run's transcript."""
        for tracker in list(self._programs.request_trackers):
            written = self._transcribed_counts.get(tracker, 0)
            exchanges = tracker.transcript[written:]
            self._transcribed_counts[tracker] = written + len(exchanges)
            for exchange in exchanges:
                transcribe(run, exchange)

    def close(self) -> None:
        self._programs.tracker.cancel()
        self._threads.shutdown(cancel_futures=True)

    def _client(self, model: str) -> ModelClient:
        tracker = self._programs.tracker.for_request()
        self._programs.request_trackers.append(tracker)
        return ModelClient(model, tracker)

    def _critic(self, order: Order) -> Review:
        if self._coder.critic is None:
            return no_review
        source = self._programs.sources[order.source]
        request = source.request or source.label
        if order.edits or order.parent is not None:
            request += ", with any obstacles added"
        return Critic(self._client(self._coder.critic), SceneRequest(request), self._coder.advisory)

    def _build_with_critic(self, order: Order, spec: WorldSpec) -> BuildResult:
        return self._store(order, first_valid(map(self._critic(order), spec.trials())))

    def _rewrite_parent(self, order: Order, parent: Order) -> BuildResult:
        review = self._critic(order)
        client = self._client(self._coder.model)
        coder = ChildCoder(client, self.world_spec(parent), order.request or "", review)
        # The child's coder brings its own critic and its parent's skills.
        config = replace(self._coder, critic=None, advisory=False, skills=None)
        loop = RepairLoop(SceneRequest("a child world"), config, client.tracker, coder=coder)
        try:
            best = loop.write(order.seed)
        except RejectedError:
            # If it ended early, the critic gave no verdict, and would give none on the other orders either.
            if len(loop.attempts) < config.rounds:
                raise
            best = best_attempt(loop.attempts)
        except ModelError as error:
            if error.is_final:
                raise
            return BuildResult(order, Trial(order.seed, Report().add("code", [Finding("code", str(error))])))
        program = best.family.program
        parameters = coder.world_spec(program, order.seed).parameters
        return self._store(replace(order, program=program, edits=(), parameters=parameters), best.best)

    def _store(self, order: Order, trial: Trial) -> BuildResult:
        """Cache a world that a model wrote or judged, under a key that no `WorldSpec` has, so it is never reused."""
        if trial.world is None or not trial.ok:
            return BuildResult(order, trial)
        key = f"judged-{trial.world.hash[:12]}-{trial.seed}"
        self.cache.put(key, trial.world)
        return BuildResult(order, BuiltWorld.from_world(trial.world), key)


class ChildCoder(ModelCoder):
    """A model coder that is given a parent's program, and a teacher's account of the learner's failures in it.

    That account names nothing to count, so the model states no expectations and the `request` check does not run.
    """

    def __init__(self, client: ModelClient, parent: WorldSpec, request: str, review: Review) -> None:
        super().__init__(client, SceneRequest("a world"), CoderConfig(client.name, suggestions=False))
        self._parent = parent
        self._request = request
        self._review = review
        settings = ", ".join(f"{name}={value!r}" for name, value in parent.parameters.items()) or "its defaults"
        self._prompt = load_prompt("child", program=parent.family.program.rstrip(), settings=settings, request=request)

    def start_round(self, task: CodingTask) -> CodingTask:
        self._client.tracker.start_round()
        return task

    def messages(self, task: CodingTask, is_short: bool = False) -> list[Message]:
        system, _, *repairs = super().messages(task, is_short)
        return [system, Message("user", self._prompt), *repairs]

    def family(self, program: str) -> Family:
        return Family(program, "The model's child", self._request, self._client.name, skills=self._parent.family.skills)

    def trials(self, family: Family, seed: int) -> Iterator[Trial]:
        return map(self._review, self.world_spec(family.program, seed).trials())

    def world_spec(self, program: str, seed: int) -> WorldSpec:
        """How to build a child: as its parent was built, with its parent's skills."""
        family = self.family(program)
        parameters = _inherited_parameters(family, self._parent.parameters)
        return replace(self._parent, family=family, seed=seed, parameters=parameters)


def _inherited_parameters(family: Family, values: Mapping[str, ParameterValue]) -> dict[str, ParameterValue]:
    """The parent's parameter values that the rewritten program still accepts."""
    try:
        declared = family.parameters
    except RejectedError:
        return {}
    inherited = {}
    for name, value in values.items():
        with suppress(KeyError, InputError):
            inherited[name] = declared[name].accept(value)
    return inherited
