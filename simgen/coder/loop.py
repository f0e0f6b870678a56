"""Write, run, check and repair, for a bounded number of rounds."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

from simgen.coder.attempt import Attempt, Coder, Task
from simgen.coder.brief import OFFLINE, Brief, Terms
from simgen.coder.critic import Critic, is_unreadable
from simgen.coder.edit.asking import ModelEditor
from simgen.coder.edit.offline import OfflineEditor
from simgen.coder.edit.revision import Revision
from simgen.coder.expected import expected_of
from simgen.coder.learning import Experience
from simgen.coder.model_coder import ModelCoder
from simgen.coder.offline.coder import OfflineCoder
from simgen.coder.offline.on_base import BaseCoder
from simgen.coder.tool_coder import ToolCoder
from simgen.coder.triage import triage
from simgen.errors import BudgetError, InputError, require_whole
from simgen.generation.family import Family, RejectedError, Trial
from simgen.generation.harvest import Recipe, Review, no_review
from simgen.jobs.progress import Progress, silent
from simgen.llm.account import Account
from simgen.llm.client import ModelClient

# One unlucky seed is not worth a model call.
_SEEDS_PER_ROUND = 4
_log = logging.getLogger(__name__)


class Commission:
    """A brief, with the coder who writes its program and the critic who judges its worlds.

    `account` is the request's own, and `attempts` are all that have been made, valid or not.
    """

    def __init__(self, brief: Brief, terms: Terms | None = None, account: Account | None = None) -> None:
        self.brief, self.terms, self.account = brief, terms or Terms(), account or Account().for_request()
        self.attempts: list[Attempt] = []
        self.witness: Callable[[Attempt], None] = lambda attempt: None
        """Is shown each round's attempt, as soon as it has been checked."""
        self.experience = Experience(brief, self.terms, self.account)
        self.coder = self._hire()
        critic, advisory = self.terms.critic, self.terms.advisory
        self._critic = None if critic is None else Critic(ModelClient(critic, self.account), brief, advisory)
        self.review: Review = self._critic or no_review

    def _hire(self) -> Coder:
        if self.terms.bases is not None:
            if self.brief.image is not None:
                raise InputError("A base has its own walls, so it takes no picture. Leave out --image or --base.")
            if self.terms.model == OFFLINE:
                return BaseCoder(self.brief.request)
            return ModelCoder(ModelClient(self.terms.model, self.account), self.brief, False, on_base=True)
        if self.terms.model != OFFLINE:
            client = ModelClient(self.terms.model, self.account)
            brief, base, suggests = self.brief, self.brief.base, self.terms.suggestions
            plain = ModelCoder(client, brief, suggests) if base is None else ModelEditor(client, brief, base, suggests)
            return plain if self.terms.tools is False else ToolCoder(client, plain, brief, self.terms, self._draft)
        if self.brief.base is not None:
            return OfflineEditor(self.brief.request, self.brief.base)
        if self.brief.image is not None:
            from simgen.coder.tracing.coder import TracingCoder

            return TracingCoder(self.brief.request, self.brief.image, self.terms.body)
        return OfflineCoder(self.brief.request)

    def write(
        self,
        seed: int,
        progress: Progress = silent,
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
            if (kept := self.settle(seed, attempts)) is None:
                raise
            return kept

    def settle(self, seed: int, attempts: Sequence[Attempt]) -> Attempt | None:
        """When no round is left, an attempt against which there is only advice, which then stays as warnings.

        That is the word of an advisory critic, and for a model the finer points that the rules read in a request.
        """
        if self._critic is not None and (kept := self._critic.settle(attempts)) is not None:
            return kept
        if self.terms.model == OFFLINE or self.brief.base is not None or self.terms.bases is not None:
            return None
        close = [each for each in reversed(attempts) if {f.check for f in each.best.report.errors} == {"request"}]
        for attempt in sorted(close, key=lambda each: each.best.badness):
            kept = self.probe(replace(attempt.family, expectation=expected_of(self.brief.asked).lenient), seed)
            if kept.best.report.ok or (self._critic is not None and (kept := self._critic.settle([kept]))):
                return kept
        return None

    def _rounds(self, seed: int, progress: Progress, attempts: list[Attempt], others: Sequence[Family]) -> Attempt:
        rounds = self.terms.rounds
        while len(attempts) < rounds:
            progress("Writing the scene", 0, 1, f"round {len(attempts) + 1} of at most {rounds}")
            if self.terms.model != OFFLINE:
                self.account.start_round()
            task = self.experience.recall(self._triaged(Task(seed, tuple(attempts), others=others)))
            attempt = self.probe(self.coder.write(task), seed)
            if self.terms.suggestions and self.terms.model != OFFLINE:
                attempt = replace(attempt, suggested=task.suggested)
            self.experience.score(task, attempt)
            attempts.append(attempt)
            self.attempts.append(attempt)
            self.witness(attempt)
            if attempt.best.report.ok:
                progress("Writing the scene", 1, 1, f"valid in round {len(attempts)}")
                self.experience.learn(seed, attempts)
                return attempt
            _log.info("Round %d: %s", len(attempts), attempt.best.report.errors[0])
        self.experience.learn(seed, attempts)
        best = Task(seed, attempts).best
        assert best is not None
        empty = "" if best.family.program.strip() else " The model's reply was empty. Try again, or another --model."
        summary = f"No valid world came of {rounds} round{'s' * (rounds > 1)}.{empty} The best attempt has:"
        raise RejectedError(summary, best.family.program, best.best.report)

    def _triaged(self, task: Task) -> Task:
        if (best := task.best) is None or self.terms.model == OFFLINE or self.brief.kind != "text" or self.terms.bases:
            return task
        sampling = replace(self.terms.sampling, count=1)

        def build(program: str) -> Trial:
            return replace(best.family, program=program).attempt(
                best.best.seed, body=self.terms.body, sampling=sampling
            )

        return replace(task, triage=triage(best.family.program, build))

    def recipe(self, family: Family, seed: int) -> Recipe:
        if self.brief.base is not None:
            return Revision.of(family, self.brief.base, self.brief.request, self.terms.sampling)
        return Recipe(family, seed, {}, self.terms.body, self.terms.sampling, self.terms.bases)

    def _draft(self, family: Family) -> Recipe:
        """How a coder that runs its own programs must build them, to see what `probe` will."""
        return self.recipe(self.experience.equip(family), 0)

    def probe(self, family: Family, seed: int) -> Attempt:
        """A program's first few candidates, checked and reviewed, up to the first that is valid."""
        family = self.experience.equip(family)
        trials: list[Trial] = []
        for candidate in range(_SEEDS_PER_ROUND if self.brief.base is None else 1):
            trial = self.recipe(family, seed).attempt(candidate)
            trials.append(trial if self._critic is None else self._critic.judge(trial))
            if trial.crashed or (trial.report.ok and not is_unreadable(trials[-1])):
                break
        return Attempt(family, tuple(trials))
