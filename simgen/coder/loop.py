"""Write, check and repair, for a bounded number of rounds."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

from simgen.coder.config import CoderConfig
from simgen.coder.critic import Critic, is_unreadable
from simgen.coder.edit.model_editor import ModelEditor
from simgen.coder.model_coder import ModelCoder
from simgen.coder.protocol import Attempt, Coder, CodingTask
from simgen.coder.request import SceneRequest
from simgen.coder.skill_learning.memory import SkillMemory
from simgen.coder.statement import StatementStore
from simgen.coder.tool_coder import ToolCoder
from simgen.core.errors import BudgetError, InputError, require_whole
from simgen.core.parallel.progress import Progress, no_progress
from simgen.generation.builder import Recipe
from simgen.generation.family import Family, RejectedError, Trial
from simgen.llm.budget import BudgetTracker
from simgen.llm.client import ModelClient
from simgen.rule_coder.coder import RuleCoder, RuleEditor
from simgen.world.origin import ProgramOrigin

_log = logging.getLogger(__name__)


def make_coder(
    scene_request: SceneRequest,
    config: CoderConfig,
    tracker: BudgetTracker,
    statement: StatementStore,
    equip: Callable[[Family], Family],
) -> Coder:
    """The coder that the config names, for this kind of brief. `equip` gives a family the skills that it may call."""
    if config.bases is not None and scene_request.image is not None:
        raise InputError("A base has its own walls, so it takes no picture. Leave out --image or --base.")
    if not config.uses_model and scene_request.image is not None:
        from simgen.tracing.coder import TracingCoder
        from simgen.tracing.plan import trace_plan

        reader = None if config.critic is None else ModelClient(config.critic, tracker)
        return TracingCoder(
            trace_plan(scene_request.image, scene_request.request), scene_request.request, config, reader
        )
    if not config.uses_model:
        return (
            RuleCoder(scene_request, config)
            if scene_request.base is None
            else RuleEditor(scene_request.request, scene_request.base, config)
        )
    client = ModelClient(config.model, tracker)
    plain = (ModelCoder if scene_request.base is None else ModelEditor)(client, scene_request, config, statement)
    coder = plain if config.tools is False else ToolCoder(client, plain, scene_request, config, equip)
    if scene_request.image is None:
        return coder
    from simgen.tracing.coder import follow_plan

    return follow_plan(coder, client, scene_request, config, equip)


class RepairLoop:
    """The loop for one brief: a coder writes a program, its worlds are checked, and the findings go back to the coder.

    `account` is the request's own, and `attempts` are all that have been made, valid or not. A model's expectations
    are kept in `statement`. The `coder` is by default the one that the config names.
    """

    def __init__(
        self,
        scene_request: SceneRequest,
        config: CoderConfig | None = None,
        tracker: BudgetTracker | None = None,
        *,
        statement: StatementStore | None = None,
        coder: Coder | None = None,
    ) -> None:
        self.scene_request = scene_request
        self.config = config or CoderConfig()
        self.tracker = tracker or BudgetTracker().for_request()
        self.attempts: list[Attempt] = []
        self.on_draft: Callable[[Family], None] = lambda family: None
        """Is shown each round's program, before it is checked."""
        self.on_attempt: Callable[[Attempt], None] = lambda attempt: None
        """Is shown each round's attempt, as soon as it has been checked."""
        self.skill_memory = SkillMemory(scene_request, self.config, self.tracker)
        statement = statement or StatementStore()
        self.coder = coder or make_coder(scene_request, self.config, self.tracker, statement, self.skill_memory.equip)
        self._critic = None
        if self.config.critic is not None:
            self._critic = Critic(ModelClient(self.config.critic, self.tracker), scene_request, self.config.advisory)

    def write(
        self,
        seed: int,
        progress: Progress = no_progress,
        failed: Sequence[Attempt] = (),
        others: Sequence[Family] = (),
    ) -> Attempt:
        """The first attempt that gives a valid world. Otherwise raises `RejectedError` with the best one.

        It carries on from the attempts that have `failed`, each of which counts as a round.
        """
        require_whole("seed", seed, 0)
        attempts = list(failed)
        try:
            return self._rounds(seed, progress, attempts, others)
        except (RejectedError, BudgetError):
            if (kept := self.fallback(seed, attempts)) is None:
                raise
            return kept

    def fallback(self, seed: int, attempts: Sequence[Attempt]) -> Attempt | None:
        """When no round is left, an attempt against which there is only advice, which then stays as warnings.

        That is the word of an advisory critic, and the finer points of a request, without which a world is partial.
        """
        if self._critic is not None and (kept := self._critic.fallback(attempts)) is not None:
            return kept
        close = [each for each in reversed(attempts) if {f.check for f in each.best.report.errors} == {"request"}]
        for attempt in sorted(close, key=lambda each: each.best.badness):
            if (relaxed := self.coder.relax(attempt.family)) is None:
                continue
            kept = self.try_program(relaxed, seed)
            if kept.best.report.ok or (self._critic is not None and (kept := self._critic.fallback([kept]))):
                return kept
        return None

    def recipe(self, family: Family, seed: int) -> Recipe:
        return self.coder.recipe(family, seed)

    def try_program(self, family: Family, seed: int) -> Attempt:
        """A program's first few candidates, checked and reviewed, up to the first that is valid."""
        family = self.skill_memory.equip(family)
        trials: list[Trial] = []
        for trial in map(self._held_to_strictness, self.coder.trials(family, seed)):
            trials.append(trial if self._critic is None else self._critic.judge(trial))
            if trial.crashed or (trial.report.ok and not is_unreadable(trials[-1])):
                break
        return Attempt(family, tuple(trials))

    def review(self, trial: Trial) -> Trial:
        """The last word on a further world of a program that the loop has accepted."""
        trial = self._held_to_strictness(trial)
        return trial if self._critic is None else self._critic(trial)

    def _held_to_strictness(self, trial: Trial) -> Trial:
        if not self.config.strict or trial.world is None:
            return trial
        report = trial.report.with_unmet_as_errors()
        return replace(trial, report=report, world=replace(trial.world, report=report))

    def _rounds(self, seed: int, progress: Progress, attempts: list[Attempt], others: Sequence[Family]) -> Attempt:
        rounds = self.config.rounds
        while len(attempts) < rounds and not self._is_hopeless(attempts):
            progress("Writing the scene", 0, 1, f"round {len(attempts) + 1} of at most {rounds}")
            task = self.coder.start_round(CodingTask(seed, tuple(attempts), others=others))
            task = self.skill_memory.recall(task)
            family = self.coder.write(task)
            self.on_draft(family)
            attempt = replace(self.try_program(family, seed), suggested=task.suggested)
            self.skill_memory.score(task, attempt)
            attempts.append(attempt)
            self.attempts.append(attempt)
            self.on_attempt(attempt)
            if attempt.best.report.ok:
                progress("Writing the scene", 1, 1, f"valid in round {len(attempts)}")
                self.skill_memory.learn(seed, attempts)
                return attempt
            _log.info("Round %d: %s", len(attempts), attempt.best.report.errors[0])
        best = CodingTask(seed, attempts).best
        assert best is not None
        if self._is_hopeless(attempts):
            summary = "The world is partial, which --strict rejects. Ask for less, or leave out --strict. It has:"
            raise RejectedError(summary, best.family.program, best.best.report)
        self.skill_memory.learn(seed, attempts)
        empty = "" if best.family.program.strip() else " The model's reply was empty. Try again, or another --model."
        summary = f"No valid world came of {rounds} round{'s' * (rounds > 1)}.{empty} The best attempt has:"
        raise RejectedError(summary, best.family.program, best.best.report)

    def _is_hopeless(self, attempts: Sequence[Attempt]) -> bool:
        """Whether strictness rejects the last attempt for what its coder knowingly left out. No repair mends that."""
        world = attempts[-1].best.world if self.config.strict and attempts else None
        if world is None or not isinstance(world.origin, ProgramOrigin):
            return False
        return world.origin.expectation is not None and bool(world.origin.expectation.unmet)
