"""Asking the critic about a world, and what follows from its verdict."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from simgen.coder.critic.questions import CriticQuestions, load_rubric
from simgen.coder.critic.verdicts import Opinion, critic_findings, read_opinion
from simgen.coder.protocol import Attempt
from simgen.coder.request import SceneRequest
from simgen.core.errors import ContextError, TooManyPicturesError
from simgen.generation.family import RejectedError, Trial
from simgen.llm.client import ModelClient
from simgen.llm.messages import Message
from simgen.world.findings import Critique, Report, Status
from simgen.world.origin import ProgramOrigin
from simgen.world.world import World

_UNREADABLE_IN_A_ROW = 3
_RANKS = ("unreadable", "fail", "needs_improvement", "pass")
_log = logging.getLogger(__name__)


class Critic:
    """A vision model that judges the worlds of one brief. An `advisory` one rejects nothing in the end."""

    def __init__(self, client: ModelClient, scene_request: SceneRequest, advisory: bool = False) -> None:
        self._client, self._scene_request, self._advisory = client, scene_request, advisory
        self._rubric = load_rubric()
        self._criteria = self._rubric.criteria(scene_request.kind)
        self._one_sheet = False
        # A critic that has never been understood gets no second world.
        self._patience = 1

    def __call__(self, trial: Trial) -> Trial:
        """The last word on a trial."""
        judged = self.judge(trial)
        return _waived(judged) if self._advisory else judged

    def judge(self, trial: Trial) -> Trial:
        """The trial with the verdict in its report, if it has passed the other checks. Complaints are errors.

        No coder can repair an unreadable verdict. It is waived at once if it is advice, and raises if it recurs.
        """
        if (world := trial.world) is None or not trial.report.ok:
            return trial
        opinion = self.opinion(self.questions(world))
        report = trial.report.add("critic", critic_findings(opinion, world, self._criteria))
        judged = _with(trial, replace(report, critique=Critique(self._client.name, opinion.verdict, opinion.scores)))
        self._patience = self._patience - 1 if is_unreadable(judged) else _UNREADABLE_IN_A_ROW
        if is_unreadable(judged) and self._advisory:
            return _waived(judged)
        if self._patience <= 0:
            program = world.origin.program if isinstance(world.origin, ProgramOrigin) else ""
            summary = (
                f"The world passed the other checks, but {self._client.name} was asked twice and could not judge it. "
                "Choose a stronger --critic, raise --reply-tokens if it was cut short, or pass --advisory."
            )
            raise RejectedError(summary, program, judged.report)
        return judged

    def fallback(self, attempts: Sequence[Attempt]) -> Attempt | None:
        """When no round is left, the attempt that an advisory critic liked best of those that only it failed."""
        judged = [
            (verdict_rank(trial.report.critique), number, index)
            for number, attempt in enumerate(attempts)
            for index, trial in enumerate(attempt.trials)
            if trial.report.critique is not None and not trial.report.ok
        ]
        if not (self._advisory and judged):
            return None
        chosen = attempts[max(judged)[1]]
        return replace(chosen, trials=tuple(map(_waived, chosen.trials)))

    def questions(self, world: World) -> CriticQuestions:
        return CriticQuestions(self._scene_request, self._rubric, world)

    def opinion(self, questions: CriticQuestions) -> Opinion:
        """If the answer to the rubric cannot be read, a plainer question follows."""
        opinion = self._on_the_rubric(questions)
        return self._ask(questions.on_one_sheet("critic_plain")) if opinion.verdict == "unreadable" else opinion

    def _on_the_rubric(self, questions: CriticQuestions) -> Opinion:
        if not self._one_sheet:
            try:
                return self._ask(questions.with_separate_views())
            except (ContextError, TooManyPicturesError):
                _log.info("%s cannot take the views one by one, so it gets them on one sheet.", self._client.name)
                self._one_sheet = True
        return self._ask(questions.on_one_sheet())

    def _ask(self, question: Message) -> Opinion:
        reply = self._client.ask([question], "critic")
        return read_opinion(reply, question.text, self._criteria, self._rubric.pass_mark)


def verdict_rank(said: Critique | Opinion) -> tuple[int, float]:
    """Sorts from the worst to the best: by verdict, and then by mean score."""
    return _RANKS.index(said.verdict), fmean(said.scores.values()) if said.scores else 0.0


def is_unreadable(trial: Trial) -> bool:
    """Whether the trial is rejected only for want of a verdict."""
    critique = trial.report.critique
    return critique is not None and critique.verdict == "unreadable" and not critique.waived


def _waived(trial: Trial) -> Trial:
    report, critique = trial.report, trial.report.critique
    if critique is None or critique.verdict == "pass":
        return trial
    findings = tuple(replace(each, severity="warning") if each.check == "critic" else each for each in report.findings)
    status: Status = "not_run" if critique.verdict == "unreadable" else "failed"
    checks = {**report.checks, "critic": status}
    return _with(trial, replace(report, checks=checks, findings=findings, critique=replace(critique, waived=True)))


def _with(trial: Trial, report: Report) -> Trial:
    return replace(trial, report=report, world=trial.world and replace(trial.world, report=report))
