"""The arms of the ablation: how each one goes about a request, and how it is scored."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from simgen.benchmark.cases import Case, is_valid
from simgen.benchmark.outcomes import Outcome, Round, lines_of, offered
from simgen.coder.attempt import Attempt, Task
from simgen.coder.brief import OFFLINE, Terms
from simgen.coder.loop import Commission
from simgen.errors import ContextError, InputError, ModelError
from simgen.generation.family import RejectedError
from simgen.llm.account import Account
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
    """The attempts made so far at a request, what they cost, and the error that ended them."""

    attempts: list[Attempt] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    error: str | None = None

    @property
    def is_delivered(self) -> bool:
        return any(attempt.best.report.ok for attempt in self.attempts)


class Contest:
    """One request, played in any of the arms. They share its first attempt, and see only its brief.

    If the `terms` have tools, every arm of the model but one shot starts from the attempt that was made with them.
    """

    def __init__(self, case: Case, terms: Terms, job: Account, library: Path) -> None:
        self.case, self._job, self._library = case, job, library
        self._terms = replace(terms, skills=None, learn=False)
        self._firsts: dict[bool, _Course] = {}
        self._settled: Attempt | None = None

    def play(self, arm: str) -> Outcome:
        terms, course, self._settled = self._terms, _Course(), None
        tools = bool(terms.tools) and arm not in ("one-shot", OFFLINE)
        if arm == OFFLINE:
            course = self._go_on(course, replace(terms, model=OFFLINE, tools=None), self._repair)
        elif arm == LEARNING:
            course = self._go_on(course, replace(terms, skills=self._library, learn=True), self._repair)
        else:
            course = self._first(tools)
        if course.error is None and not course.is_delivered:
            if arm == "blind":
                course = self._go_on(course, replace(terms, tool_checks=False), self._redraw)
            elif arm == "findings":
                course = self._go_on(course, replace(terms, tools=False, suggestions=False), self._repair)
            elif arm in ("verification", "skills"):
                course = self._go_on(
                    course, replace(terms, skills=self._library if arm == "skills" else None), self._repair
                )
        if arm not in ("one-shot", "tools") and course.error is None and not course.is_delivered:
            course = self._go_on(course, replace(terms, model=OFFLINE) if arm == OFFLINE else terms, self._settle)
        return self._score(arm, course, tools)

    def _first(self, tools: bool) -> _Course:
        if tools not in self._firsts:
            terms = replace(self._terms, tools=tools, tool_checks=False, rounds=1)
            self._firsts[tools] = self._go_on(_Course(), terms, self._redraw)
        return self._firsts[tools]

    def _go_on(self, course: _Course, terms: Terms, work: Callable[[Commission, list[Attempt]], None]) -> _Course:
        """A prompt too long for the model, or a request that the offline coder refuses, is the arm's own failure.

        Any other error is the server's or the user's, and is not scored.
        """
        account, made, error = self._job.for_request(), list[Attempt](), None
        brief = self.case.brief
        try:
            commission = Commission(brief, terms, account)
            made = commission.attempts
            work(commission, course.attempts)
        except RejectedError as rejection:
            if len(course.attempts) + len(made) < terms.rounds:
                raise ModelError(
                    f"The critic gave no verdict on {self.case.id}. Choose a stronger --critic."
                ) from rejection
        except (ContextError, InputError) as failure:
            if isinstance(failure, InputError) and terms.model != OFFLINE:
                raise
            error = str(failure)
        return _Course([*course.attempts, *made], course.usage + account.usage, error)

    def _repair(self, commission: Commission, failed: list[Attempt]) -> None:
        commission.write(self.case.seed, failed=failed)

    def _settle(self, commission: Commission, failed: list[Attempt]) -> None:
        """What `generate` would deliver when its rounds are over, if anything."""
        self._settled = commission.settle(self.case.seed, failed)

    def _redraw(self, commission: Commission, failed: list[Attempt]) -> None:
        """Fresh draws of the first prompt, until the checks pass one."""
        seed = self.case.seed
        for sample in range(len(failed), commission.terms.rounds):
            commission.account.start_round()
            commission.attempts.append(commission.probe(commission.coder.write(Task(seed, sample=sample)), seed))
            if commission.attempts[-1].best.report.ok:
                return

    def _score(self, arm: str, course: _Course, tools: bool) -> Outcome:
        case, last = self.case, self._settled or Task(attempts=course.attempts).best
        trials = () if last is None else last.trials
        end = min(trials, key=lambda trial: (not is_valid(trial.world), trial.badness), default=None)
        world = None if end is None else end.world
        valid, untrue = is_valid(world), case.untrue(world)
        # These two have no checks to turn a world away, so the request check's objections do not count against them.
        delivered = course.is_delivered or self._settled is not None or arm in ("one-shot", "tools")
        rounds = tuple(Round(a.family.program, a.best.report.findings, a.suggested) for a in course.attempts)
        right = valid and delivered and not untrue
        dictated = right and last is not None and lines_of(last.family.program) <= offered(rounds)
        scores = valid, right and not dictated, untrue
        return Outcome(
            case.id, arm, case.kind, case.level, *scores, course.usage, rounds, tools, course.error, dictated
        )
