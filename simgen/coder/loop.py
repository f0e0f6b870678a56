"""The repair loop, which every request and every edit goes through, whoever writes the program.

`make_coder` chooses the coder. `RepairLoop.write` then repeats `RepairLoop.run_round`:

1. The skill memory adds the relevant skills to the round's task.
2. The coder writes a program, given the attempts that have failed so far.
3. `try_program` builds a few seeds of it, runs the checks, and asks the critic if there is one.

It stops at the first valid world. If the rounds or the budget run out, `fallback` may accept a partial one.
"""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

from simgen.coder.config import CoderConfig
from simgen.coder.critic import Critic
from simgen.coder.critic.critic import is_unreadable, with_report
from simgen.coder.edit.model_editor import ModelEditor
from simgen.coder.model_coder import ModelCoder
from simgen.coder.protocol import Attempt, Coder, CodingTask, best_attempt
from simgen.coder.request import SceneRequest
from simgen.coder.skill_learning.memory import SkillMemory
from simgen.coder.statement import StatementStore
from simgen.coder.tool_coder import ToolCoder
from simgen.core.errors import BudgetError, InputError, require_whole
from simgen.core.parallel.progress import Progress, no_progress
from simgen.core.text import pluralize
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
    add_skills: Callable[[Family], Family],
) -> Coder:
    """The coder that the config names, for this kind of request. `add_skills` gives a family the skills to call.

    | Request | Without a model | With a model                                             |
    |---------|-----------------|----------------------------------------------------------|
    | text    | `RuleCoder`     | `ModelCoder`                                             |
    | image   | `TracingCoder`  | `ModelCoder`, in a `PlanFollower` if it is a floor plan  |
    | edit    | `RuleEditor`    | `ModelEditor`                                            |

    A model is wrapped in a `ToolCoder` unless tools are turned off.
    """
    if config.bases is not None and scene_request.image is not None:
        raise InputError("A base has its own walls, so it takes no picture. Leave out `image=` or `base=`.")
    if config.uses_model:
        return _make_model_coder(scene_request, config, tracker, statement, add_skills)
    if scene_request.image is not None:
        from simgen.tracing.coder import TracingCoder
        from simgen.tracing.plan import trace_plan

        reader = None if config.critic is None else ModelClient(config.critic, tracker)
        plan = trace_plan(scene_request.image, scene_request.request)
        return TracingCoder(plan, scene_request.request, config, reader)
    if scene_request.edited_world is not None:
        return RuleEditor(scene_request.request, scene_request.edited_world, config)
    return RuleCoder(scene_request, config)


def _make_model_coder(
    scene_request: SceneRequest,
    config: CoderConfig,
    tracker: BudgetTracker,
    statement: StatementStore,
    add_skills: Callable[[Family], Family],
) -> Coder:
    client = ModelClient(config.model, tracker)
    coder_class = ModelCoder if scene_request.edited_world is None else ModelEditor
    plain = coder_class(client, scene_request, config, statement)
    coder = plain if config.tools is False else ToolCoder(client, plain, scene_request, config, add_skills)
    if scene_request.image is None:
        return coder
    from simgen.tracing.coder import follow_plan

    return follow_plan(coder, client, scene_request, config, add_skills)


class RepairLoop:
    """The write-check-repair loop for one request.

    Args:
        scene_request: What is asked for.
        config: The coder, the critic and the number of rounds. By default the rule-based coder.
        tracker: The budget tracker of this request.
        statement: Where a model's expectations are kept, so that it states them only once.
        coder: A coder to use in place of the one that the config names.

    Attributes:
        attempts: The attempt of every round so far, valid or not.
        on_draft: A callback for each round's program, before it is checked.
        on_attempt: A callback for each round's attempt once it is checked, and for a fallback that `write` accepts.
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
        self.on_attempt: Callable[[Attempt], None] = lambda attempt: None
        self.skill_memory = SkillMemory(scene_request, self.config, self.tracker)
        if coder is None:
            statement = statement or StatementStore()
            coder = make_coder(scene_request, self.config, self.tracker, statement, self.skill_memory.add_skills)
        self.coder = coder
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
        """Run rounds until one gives a valid world, and return its attempt.

        Args:
            seed: The seed of the first candidate world.
            progress: A callback that is told of each round.
            failed: Earlier attempts to carry on from. Each counts as a round.
            others: Programs for the same request, from which the new one should differ.

        Raises:
            RejectedError: No round gave a valid world. It has the best program and its findings.
            BudgetError: The budget ran out first.
        """
        require_whole("seed", seed, 0)
        attempts = list(failed)
        rounds = self.config.rounds
        try:
            while len(attempts) < rounds and not self._is_unrepairable(attempts):
                progress("Writing the scene", 0, 1, f"round {len(attempts) + 1} of at most {rounds}")
                attempt = self.run_round(CodingTask(seed, tuple(attempts), others=others))
                attempts.append(attempt)
                if attempt.is_valid:
                    progress("Writing the scene", 1, 1, f"valid in round {len(attempts)}")
                    self.skill_memory.learn(seed, attempts)
                    return attempt
                _log.info("Round %d: %s", len(attempts), attempt.errors[0])
            if not self._is_unrepairable(attempts):
                self.skill_memory.learn(seed, attempts)
            raise self._rejection(attempts)
        except (RejectedError, BudgetError):
            accepted = self.fallback(seed, attempts)
            if accepted is None:
                raise
            self.on_attempt(accepted)
            return accepted

    def run_round(self, task: CodingTask) -> Attempt:
        """Have the coder write one program, and check it."""
        task = self.coder.start_round(task)
        task = self.skill_memory.recall(task)
        family = self.coder.write(task)
        self.on_draft(family)
        attempt = replace(self.try_program(family, task.seed), suggested=task.suggested)
        self.skill_memory.score(task, attempt)
        self.attempts.append(attempt)
        self.on_attempt(attempt)
        return attempt

    def try_program(self, family: Family, seed: int) -> Attempt:
        """Build, check and judge a program's first few candidate worlds, up to the first that passes the checks."""
        family = self.skill_memory.add_skills(family)
        trials = []
        for built in self.coder.trials(family, seed):
            checked = self._apply_strictness(built)
            judged = checked if self._critic is None else self._critic.judge(checked)
            trials.append(judged)
            if checked.crashed or (checked.report.ok and not is_unreadable(judged)):
                break
        return Attempt(family, tuple(trials))

    def fallback(self, seed: int, attempts: Sequence[Attempt]) -> Attempt | None:
        """The last resort when no round is left: an attempt that is valid once its soft errors are warnings, or None.

        Soft errors come from an advisory critic, or from details of the request. A world that lacks those is partial.
        """
        accepted = self._waive_critic(attempts)
        if accepted is not None:
            return accepted
        near_misses = [each for each in reversed(attempts) if {error.check for error in each.errors} == {"request"}]
        for attempt in sorted(near_misses, key=lambda each: each.best.badness):
            relaxed = self.coder.relax(attempt.family)
            if relaxed is None:
                continue
            retried = self.try_program(relaxed, seed)
            accepted = retried if retried.is_valid else self._waive_critic([retried])
            if accepted is not None:
                return accepted
        return None

    def recipe(self, family: Family, seed: int) -> Recipe:
        """The recipe for further worlds of a program that the loop has accepted."""
        return self.coder.recipe(family, seed)

    def review(self, trial: Trial) -> Trial:
        """Apply strictness and the critic to a further world of an accepted program."""
        trial = self._apply_strictness(trial)
        return trial if self._critic is None else self._critic(trial)

    def _apply_strictness(self, trial: Trial) -> Trial:
        if not self.config.strict or trial.world is None:
            return trial
        return with_report(trial, trial.report.with_unmet_as_errors())

    def _waive_critic(self, attempts: Sequence[Attempt]) -> Attempt | None:
        return None if self._critic is None else self._critic.fallback(attempts)

    def _is_unrepairable(self, attempts: Sequence[Attempt]) -> bool:
        """Whether strictness rejects the last attempt for what its coder knowingly left out."""
        if not self.config.strict or not attempts:
            return False
        world = attempts[-1].best.world
        if world is None or not isinstance(world.origin, ProgramOrigin):
            return False
        return world.origin.expectation is not None and bool(world.origin.expectation.unmet)

    def _rejection(self, attempts: Sequence[Attempt]) -> RejectedError:
        best = best_attempt(attempts)
        if self._is_unrepairable(attempts):
            summary = (
                "The world is partial, which `strict=True` rejects. Ask for less, or leave out `strict=True`. It has:"
            )
        else:
            summary = f"No valid world came of {pluralize(self.config.rounds, 'round')}."
            if not best.family.program.strip():
                summary += " The model's reply was empty. Try again, or another `model=`."
            summary += " The best attempt has:"
        return RejectedError(summary, best.family.program, best.best.report)
