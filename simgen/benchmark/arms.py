"""The arms of the ablation: how each one goes about a request, and how it is scored."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from simgen.benchmark.cases import BenchmarkCase, is_valid
from simgen.benchmark.outcomes import CaseOutcome, RepairRound, lines_of, offered
from simgen.coder.config import OFFLINE, CoderConfig
from simgen.coder.loop import RepairLoop
from simgen.coder.protocol import Attempt, CodingTask
from simgen.coder.statement import StatementStore
from simgen.core.errors import ContextError, InputError, ModelError
from simgen.generation.family import RejectedError
from simgen.llm.budget import BudgetTracker
from simgen.llm.messages import Usage

ARMS = {
    "one-shot": "One shot",
    "tools": "With tools",
    "blind": "Blind resampling",
    "findings": "Findings alone",
    "verification": "With verification",
    "skills": "With learned skills",
    "offline": "Offline coder",
}
LEARNING = "learning"
"""The pass over the learning split, which fills the library for the skills arm."""


@dataclass
class _Course:
    """The attempts made so far at a request, what they cost, the error that ended them and the model's statement."""

    attempts: list[Attempt] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    error: str | None = None
    statement: StatementStore = field(default_factory=StatementStore)

    @property
    def is_delivered(self) -> bool:
        return any(attempt.best.report.ok for attempt in self.attempts)


class CaseRunner:
    """One request, played in any of the arms. They share its first attempt, and see only its brief.

    If the `config` have tools, every arm of the model but one shot starts from the attempt that was made with them.
    """

    def __init__(self, case: BenchmarkCase, config: CoderConfig, job: BudgetTracker, library: Path) -> None:
        self.case, self._job, self._library = case, job, library
        self._config = replace(config, skills=None, learn=False)
        self._firsts: dict[bool, _Course] = {}
        self._settled: Attempt | None = None

    def play(self, arm: str) -> CaseOutcome:
        config, course, self._settled = self._config, _Course(), None
        tools = bool(config.tools) and arm not in ("one-shot", OFFLINE)
        if arm == OFFLINE:
            course = self._go_on(course, replace(config, model=OFFLINE, tools=None), self._repair)
        elif arm == LEARNING:
            course = self._go_on(course, replace(config, skills=self._library, learn=True), self._repair)
        else:
            course = self._first(tools)
        if course.error is None and not course.is_delivered:
            if arm == "blind":
                course = self._go_on(course, replace(config, tool_checks=False), self._redraw)
            elif arm == "findings":
                course = self._go_on(course, replace(config, tools=False, suggestions=False), self._repair)
            elif arm in ("verification", "skills"):
                course = self._go_on(
                    course, replace(config, skills=self._library if arm == "skills" else None), self._repair
                )
        if arm not in ("one-shot", "tools") and course.error is None and not course.is_delivered:
            course = self._go_on(course, replace(config, model=OFFLINE) if arm == OFFLINE else config, self._settle)
        return self._score(arm, course, tools)

    def _first(self, tools: bool) -> _Course:
        if tools not in self._firsts:
            config = replace(self._config, tools=tools, tool_checks=False, rounds=1)
            self._firsts[tools] = self._go_on(_Course(), config, self._redraw)
        return self._firsts[tools]

    def _go_on(
        self, course: _Course, config: CoderConfig, work: Callable[[RepairLoop, list[Attempt]], None]
    ) -> _Course:
        """A prompt too long for the model, or a request that the offline coder refuses, is the arm's own failure.

        Any other error is the server's or the user's, and is not scored.
        """
        tracker, made, error = self._job.for_request(), list[Attempt](), None
        scene_request = self.case.scene_request
        try:
            loop = RepairLoop(scene_request, config, tracker, statement=course.statement)
            made = loop.attempts
            work(loop, course.attempts)
        except RejectedError as rejection:
            if len(course.attempts) + len(made) < config.rounds:
                raise ModelError(
                    f"The critic gave no verdict on {self.case.id}. Choose a stronger --critic."
                ) from rejection
        except (ContextError, InputError) as failure:
            if isinstance(failure, InputError) and config.uses_model:
                raise
            error = str(failure)
        return _Course([*course.attempts, *made], course.usage + tracker.usage, error, course.statement)

    def _repair(self, loop: RepairLoop, failed: list[Attempt]) -> None:
        loop.write(self.case.seed, failed=failed)

    def _settle(self, loop: RepairLoop, failed: list[Attempt]) -> None:
        """What `generate` would deliver when its rounds are over, if anything."""
        self._settled = loop.fallback(self.case.seed, failed)

    def _redraw(self, loop: RepairLoop, failed: list[Attempt]) -> None:
        """Fresh draws of the first prompt, until the checks pass one."""
        seed = self.case.seed
        for sample in range(len(failed), loop.config.rounds):
            task = loop.coder.start_round(CodingTask(seed, sample=sample))
            loop.attempts.append(loop.try_program(loop.coder.write(task), seed))
            if loop.attempts[-1].best.report.ok:
                return

    def _score(self, arm: str, course: _Course, tools: bool) -> CaseOutcome:
        case, last = self.case, self._settled or CodingTask(attempts=course.attempts).best
        trials = () if last is None else last.trials
        end = min(trials, key=lambda trial: (not is_valid(trial.world), trial.badness), default=None)
        world = None if end is None else end.world
        valid, untrue = is_valid(world), case.untrue(world)
        # These two have no checks to turn a world away, so the request check's objections do not count against them.
        delivered = course.is_delivered or self._settled is not None or arm in ("one-shot", "tools")
        rounds = tuple(RepairRound(a.family.program, a.best.report.findings, a.suggested) for a in course.attempts)
        right = valid and delivered and not untrue
        dictated = right and last is not None and lines_of(last.family.program) <= offered(rounds)
        scores = valid, right and not dictated, untrue
        return CaseOutcome(
            case.id, arm, case.kind, case.level, *scores, course.usage, rounds, tools, course.error, dictated
        )
