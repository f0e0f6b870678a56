"""The arms of the coder's ablation: how each handles a request, and how the result is scored.

- `one-shot`: one program, with no tools, findings or skills.
- `tools`: one round with the tools. Running a program shows whether it built, and none of the checks' findings.
- `blind`: the control. It samples the first prompt afresh until the checks pass a world, within the same rounds.
- `findings`: the findings go back to the model in the plain loop, with no suggested code.
- `verification`: the loop as `generate` runs it, in which the findings come with suggested lines.
- `skills`: verification with skills. A pass over the learning split first fills a library, which is then frozen.
- `offline`: the rule-based coder, with its own repairs. No other arm falls back on it.

The model's arms share a first attempt, which is made once: that of `tools` if the model calls tools, and otherwise that
of `one-shot`. So the arms differ only when it fails the checks. Each arm's cost includes the shared attempt.

A result is valid if its world passes the physical checks, and faithful if also every fact holds and the arm delivered
it. `one-shot` and `tools` always deliver. The others deliver only what `generate` would, so a wrong objection from the
`request` check or the critic counts against them. The facts never reach a coder, and never choose among attempts.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from simgen.benchmark.cases import BenchmarkCase, is_valid
from simgen.coder.config import OFFLINE, CoderConfig
from simgen.coder.loop import RepairLoop
from simgen.coder.protocol import Attempt, CodingTask, best_attempt
from simgen.coder.statement import StatementStore
from simgen.core.errors import ContextError, InputError, ModelError
from simgen.generation.family import RejectedError
from simgen.llm.budget import BudgetTracker
from simgen.llm.messages import Usage
from simgen.world.findings import Finding

ARMS = {
    "one-shot": "One shot",
    "tools": "With tools",
    "blind": "Blind resampling",
    "findings": "Findings alone",
    "verification": "With verification",
    "skills": "With learned skills",
    "offline": "Offline coder",
}
"""The title of each arm, by name."""
LEARNING = "learning"
"""The pass over the learning split, which fills the library for the skills arm."""

_SINGLE_ROUND_ARMS = ("one-shot", "tools")


@dataclass(frozen=True)
class RepairRound:
    """A program, the findings of its best world, and the lines that were `suggested` before the model wrote it."""

    program: str
    findings: tuple[Finding, ...]
    suggested: tuple[str, ...] = ()


@dataclass(frozen=True)
class CaseOutcome:
    """The result of one request in one arm, as `results.jsonl` stores it.

    `untrue` lists the facts that fail in the arm's final world. `error` is the error that ended its rounds early.
    `usage` includes the first attempt, and `tools` says whether that attempt had tools. `dictated` marks a correct
    world whose program consists only of suggested lines. Such a world does not count as `faithful`.
    """

    case: str
    arm: str
    kind: str
    level: str
    valid: bool
    faithful: bool
    untrue: tuple[str, ...]
    usage: Usage
    rounds: tuple[RepairRound, ...]
    tools: bool = False
    error: str | None = None
    dictated: bool = False


def code_lines(program: str) -> set[str]:
    """A program's lines, without comments and indentation."""
    lines = (line.partition("  #")[0].strip() for line in program.splitlines())
    return {line for line in lines if line and not line.startswith("#")}


def suggested_lines(rounds: Sequence[RepairRound]) -> set[str]:
    """The lines that were suggested to the model before it had written them."""
    written: set[str] = set()
    suggested: set[str] = set()
    for each in rounds:
        suggested |= set(each.suggested) - written
        written |= code_lines(each.program)
    return suggested


@dataclass(frozen=True)
class _Attempts:
    """The attempts `made` so far at a request, with their cost, the error that ended them and the model's statement.

    `fallback` is what `generate` would deliver although none of them passed.
    """

    made: tuple[Attempt, ...] = ()
    usage: Usage = field(default_factory=Usage)
    error: str | None = None
    statement: StatementStore = field(default_factory=StatementStore)
    fallback: Attempt | None = None

    @property
    def has_passed(self) -> bool:
        return any(attempt.is_valid for attempt in self.made)

    @property
    def is_over(self) -> bool:
        return self.error is not None or self.has_passed


_Strategy = Callable[[RepairLoop, int, list[Attempt]], Attempt | None]
"""A function of (loop, seed, failed attempts) that makes further attempts. It may return a fallback."""


def _repair(loop: RepairLoop, seed: int, failed: list[Attempt]) -> None:
    loop.write(seed, failed=failed)


def _resample(loop: RepairLoop, seed: int, failed: list[Attempt]) -> None:
    """Sample the first prompt afresh, until the checks pass a world."""
    for sample in range(len(failed), loop.config.rounds):
        if loop.run_round(CodingTask(seed, sample=sample)).is_valid:
            return


class CaseRunner:
    """A runner of one request in any of the arms. It caches the first attempt, which the arms share."""

    def __init__(self, case: BenchmarkCase, config: CoderConfig, tracker: BudgetTracker, skills: Path) -> None:
        self.case = case
        self._config = replace(config, skills=None, learn=False)
        self._tracker = tracker
        self._skills = skills
        self._first_attempts: dict[bool, _Attempts] = {}

    def run(self, arm: str) -> CaseOutcome:
        config = self._config
        tools = bool(config.tools) and arm not in ("one-shot", OFFLINE)
        if arm == OFFLINE:
            config = replace(config, model=OFFLINE)
            attempts = self._extend(_Attempts(), replace(config, tools=None), _repair)
        elif arm == LEARNING:
            attempts = self._extend(_Attempts(), replace(config, skills=self._skills, learn=True), _repair)
        else:
            attempts = self._first_attempt(tools)

        later_rounds = {
            "blind": (replace(config, tool_checks=False), _resample),
            "findings": (replace(config, tools=False, suggestions=False), _repair),
            "verification": (config, _repair),
            "skills": (replace(config, skills=self._skills), _repair),
        }
        if arm in later_rounds and not attempts.is_over:
            attempts = self._extend(attempts, *later_rounds[arm])
        if arm not in _SINGLE_ROUND_ARMS and not attempts.is_over:
            attempts = self._extend(attempts, config, RepairLoop.fallback)
        return self._score(arm, attempts, tools)

    def _first_attempt(self, tools: bool) -> _Attempts:
        if tools not in self._first_attempts:
            config = replace(self._config, tools=tools, tool_checks=False, rounds=1)
            self._first_attempts[tools] = self._extend(_Attempts(), config, _resample)
        return self._first_attempts[tools]

    def _extend(self, earlier: _Attempts, config: CoderConfig, strategy: _Strategy) -> _Attempts:
        """Make further attempts.

        A prompt too long for the model, or a request that the offline coder refuses, is the arm's own failure.
        Any other error is the server's or the user's, and is raised.
        """
        tracker = self._tracker.for_request()
        scene_request = self.case.scene_request
        new: list[Attempt] = []
        error = None
        fallback = None
        try:
            loop = RepairLoop(scene_request, config, tracker, statement=earlier.statement)
            new = loop.attempts
            fallback = strategy(loop, self.case.seed, list(earlier.made))
        except RejectedError as rejection:
            if len(earlier.made) + len(new) < config.rounds:
                message = f"The critic gave no verdict on {self.case.id}. Choose a stronger `critic=`."
                raise ModelError(message) from rejection
        except (ContextError, InputError) as failure:
            if isinstance(failure, InputError) and config.uses_model:
                raise
            error = str(failure)
        return _Attempts((*earlier.made, *new), earlier.usage + tracker.usage, error, earlier.statement, fallback)

    def _score(self, arm: str, attempts: _Attempts, tools: bool) -> CaseOutcome:
        final = attempts.fallback
        if final is None and attempts.made:
            final = best_attempt(attempts.made)
        world = None
        if final is not None:
            world = min(final.trials, key=lambda trial: (not is_valid(trial.world), trial.badness)).world
        untrue = self.case.untrue(world)
        # A single-round arm delivers its world whatever the checks say.
        is_delivered = attempts.has_passed or attempts.fallback is not None or arm in _SINGLE_ROUND_ARMS
        is_correct = is_valid(world) and is_delivered and not untrue
        rounds = tuple(
            RepairRound(each.family.program, each.best.report.findings, each.suggested) for each in attempts.made
        )
        is_dictated = is_correct and final is not None and code_lines(final.family.program) <= suggested_lines(rounds)
        return CaseOutcome(
            case=self.case.id,
            arm=arm,
            kind=self.case.kind,
            level=self.case.level,
            valid=is_valid(world),
            faithful=is_correct and not is_dictated,
            untrue=untrue,
            usage=attempts.usage,
            rounds=rounds,
            tools=tools,
            error=attempts.error,
            dictated=is_dictated,
        )
