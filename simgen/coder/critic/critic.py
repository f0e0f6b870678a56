"""Asking the critic about a world, and applying its verdict to the world's report.

A world costs one call. If the reply is unreadable, a second asks for one word, pass or fail, about a single sheet of
views. If that is unreadable too, on a request's first world or on three worlds in a row, the request fails.
"""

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

_MAX_UNREADABLE_IN_A_ROW = 3
_VERDICTS_WORST_FIRST = ("unreadable", "fail", "needs_improvement", "pass")
_log = logging.getLogger(__name__)


class Critic:
    """A vision model that judges the worlds of one request. An `advisory` critic never rejects the final world."""

    def __init__(self, client: ModelClient, scene_request: SceneRequest, advisory: bool = False) -> None:
        self._client = client
        self._scene_request = scene_request
        self._advisory = advisory
        self._rubric = load_rubric()
        self._criteria = self._rubric.criteria(scene_request.kind)
        self._needs_one_sheet = False
        # Until the critic has given a readable verdict, a single unreadable one is fatal.
        self._unreadable_left = 1

    def __call__(self, trial: Trial) -> Trial:
        """Judge a trial that no repair will follow, so an advisory critic's errors become warnings at once."""
        judged = self.judge(trial)
        return _waive(judged) if self._advisory else judged

    def judge(self, trial: Trial) -> Trial:
        """Add the verdict to the report of a trial that has passed the other checks. All but a pass give errors.

        No coder can repair an unreadable verdict. It is waived if the critic is advisory. Otherwise too many in a row
        raise `RejectedError`.
        """
        world = trial.world
        if world is None or not trial.report.ok:
            return trial
        opinion = self.opinion(self.questions(world))
        report = trial.report.add("critic", critic_findings(opinion, world, self._criteria))
        critique = Critique(self._client.name, opinion.verdict, opinion.scores)
        judged = with_report(trial, replace(report, critique=critique))
        if not is_unreadable(judged):
            self._unreadable_left = _MAX_UNREADABLE_IN_A_ROW
            return judged
        if self._advisory:
            return _waive(judged)
        self._unreadable_left -= 1
        if self._unreadable_left <= 0:
            program = world.origin.program if isinstance(world.origin, ProgramOrigin) else ""
            summary = (
                f"The world passed the other checks, but {self._client.name} was asked twice and could not judge it. "
                "Choose a stronger `critic=`, raise `Budget.reply_tokens=` if it was cut short, "
                "or pass `advisory=True`."
            )
            raise RejectedError(summary, program, judged.report)
        return judged

    def fallback(self, attempts: Sequence[Attempt]) -> Attempt | None:
        """The highest-rated attempt that only an advisory critic failed, with the critic's errors waived, or None."""
        rated = [
            (verdict_rank(trial.report.critique), number)
            for number, attempt in enumerate(attempts)
            for trial in attempt.trials
            if trial.report.critique is not None and not trial.report.ok
        ]
        if not self._advisory or not rated:
            return None
        _, best = max(rated)
        return replace(attempts[best], trials=tuple(map(_waive, attempts[best].trials)))

    def questions(self, world: World) -> CriticQuestions:
        return CriticQuestions(self._scene_request, self._rubric, world)

    def opinion(self, questions: CriticQuestions) -> Opinion:
        """Ask for scores on the rubric. If that answer cannot be read, ask a plainer question."""
        opinion = self._ask_with_rubric(questions)
        if opinion.verdict == "unreadable":
            return self._ask(questions.on_one_sheet("critic_plain"))
        return opinion

    def _ask_with_rubric(self, questions: CriticQuestions) -> Opinion:
        if not self._needs_one_sheet:
            try:
                return self._ask(questions.with_separate_views())
            except (ContextError, TooManyPicturesError):
                _log.info("%s cannot take the views one by one, so it gets them on one sheet.", self._client.name)
                self._needs_one_sheet = True
        return self._ask(questions.on_one_sheet())

    def _ask(self, question: Message) -> Opinion:
        reply = self._client.ask([question], "critic")
        return read_opinion(reply, question.text, self._criteria, self._rubric.pass_mark)


def verdict_rank(judgement: Critique | Opinion) -> tuple[int, float]:
    """A sort key from the worst to the best: by verdict, and then by mean score."""
    mean_score = fmean(judgement.scores.values()) if judgement.scores else 0.0
    return _VERDICTS_WORST_FIRST.index(judgement.verdict), mean_score


def is_unreadable(trial: Trial) -> bool:
    """Whether the trial is rejected only because the critic's verdict could not be read."""
    critique = trial.report.critique
    return critique is not None and critique.verdict == "unreadable" and not critique.waived


def with_report(trial: Trial, report: Report) -> Trial:
    """A copy of the trial in which both the trial and its world have the given report."""
    world = None if trial.world is None else replace(trial.world, report=report)
    return replace(trial, report=report, world=world)


def _waive(trial: Trial) -> Trial:
    """The trial with the critic's errors as warnings."""
    report = trial.report
    if report.critique is None or report.critique.verdict == "pass":
        return trial
    findings = tuple(replace(each, severity="warning") if each.check == "critic" else each for each in report.findings)
    status: Status = "not_run" if report.critique.verdict == "unreadable" else "failed"
    checks = {**report.checks, "critic": status}
    critique = replace(report.critique, waived=True)
    return with_report(trial, replace(report, checks=checks, findings=findings, critique=critique))
