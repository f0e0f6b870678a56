"""The skill library in the coder's loop: recalling skills, scoring them, and learning new ones."""

import hashlib
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from simgen.coder.config import CoderConfig
from simgen.coder.protocol import Attempt, CodingTask, Hint
from simgen.coder.request import SceneRequest
from simgen.coder.skill_learning.induction import FailureCase, skill_from_model, skill_from_repair
from simgen.coder.skill_learning.validation import store_skill, validate_skill
from simgen.core.errors import InputError, ModelError, printable
from simgen.core.files.readers import to_data, validate
from simgen.generation.family import Family, RejectedError
from simgen.llm.budget import BudgetTracker
from simgen.llm.client import ModelClient
from simgen.llm.providers import public_name
from simgen.scene.skill_index import find_exports
from simgen.skills.library import SkillLibrary
from simgen.skills.privacy import without_request
from simgen.skills.retrieval import failure_kinds, likeness
from simgen.skills.skill import Skill
from simgen.skills.store import SkillScore, SkillStore, warn_once
from simgen.world.origin import ProgramOrigin, SkillCode

_LESSONS = 2
_LONGEST_EXAMPLE = 3000
_RECURS_AT = 3
_MOST_ASKS = 2
_EXAMPLES_OF_A_KIND = 4
_SAME_SCENE = 0.5
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Recalled:
    """All that one round takes from the library."""

    hints: tuple[Hint, ...] = ()
    withheld: tuple[str, ...] = ()
    code: tuple[SkillCode, ...] = ()


class SkillMemory:
    """One commission's dealings with the library. Nothing that goes wrong in learning stops the commission."""

    def __init__(self, scene_request: SceneRequest, terms: CoderConfig, tracker: BudgetTracker) -> None:
        self._scene_request, self._terms, self._tracker = scene_request, terms, tracker
        self._library = None if terms.skills is None else SkillLibrary(terms.skills)
        self._recalled: _Recalled | None = None
        self._counted: set[str] = set()

    def recall(self, task: CodingTask) -> CodingTask:
        """The task, with the lessons that bear on the request and on the findings that it is to repair."""
        if (library := self._library) is None:
            return task

        def look() -> Any:
            found = library.search(
                self._scene_request.request, task.best.best.report.errors if task.best else (), _LESSONS
            )
            scores = library.scores() if self._terms.learn else {}
            withheld = tuple(s.name for s in found if s.name in scores and scores[s.name].withholds(s.name))
            hints = tuple(_lesson(library, skill) for skill in found if skill.name not in withheld)
            return to_data(_Recalled(hints, withheld, library.code()))

        self._recalled = validate(self._once("lessons", task, look), _Recalled, Path("The cache of replies"))
        return replace(task, hints=(*task.hints, *self._recalled.hints))

    def equip(self, family: Family) -> Family:
        """The family, with the skills of the world that is being changed and then the library's."""
        origin = self._scene_request.base and self._scene_request.base.origin
        carried = origin.skills if isinstance(origin, ProgramOrigin) else ()
        known = self._recalled.code if self._recalled else self._library.code() if self._library else ()
        return replace(family, skills=(*carried, *known))

    def score(self, task: CodingTask, attempt: Attempt) -> None:
        """Count how a round went for each skill that was shown in it, withheld from it, or called."""
        library, recalled = self._library, self._recalled
        if library is None or recalled is None or not self._terms.learn:
            return
        uses: list[tuple[str, Literal["shown", "called", "withheld"]]] = []
        uses += [(lesson.name, "shown") for lesson in recalled.hints]
        uses += [(name, "withheld") for name in recalled.withheld]
        uses += [(name, "called") for name in _called(attempt, recalled.code)]

        def count() -> None:
            with _tolerantly(), SkillStore(library.folder).changing() as ledger:
                for name, use in uses:
                    score = ledger.scores.setdefault(name, SkillScore())
                    in_use = not score.retired
                    score.count(use, attempt.best.report.ok)
                    if in_use and score.retired:
                        _log.warning("The skill %s is retired. %s", name, score.retired)

        if uses:
            self._once("score", task, count)

    def learn(self, seed: int, attempts: Sequence[Attempt]) -> None:
        """Learn from a repair that worked, or from a kind of failure that recurs, with one model call at most."""
        failures = [attempt for attempt in attempts if not attempt.best.report.ok]
        if (library := self._library) is None or not self._terms.learn or not failures:
            return
        task, cases = CodingTask(seed, attempts), self._cases(failures, attempts[-1])
        with _tolerantly():
            plan = self._once("plan", task, lambda: self._plan(library, failures, cases))
            if plan is None:
                return
            case, drafts = cases[plan["case"]], []
            if plan["ask"]:
                try:
                    drafts.append(skill_from_model(case, ModelClient(self._terms.model, self._tracker)))
                except (ModelError, InputError) as error:
                    _log.debug("The model gave no skill: %s", error)
            if case.repaired:
                drafts.append(skill_from_repair(case, attempts[-1].family.coder or ""))
            self._once("keep", task, lambda: self._keep_first(library, drafts, attempts[-1].family))

    def _cases(self, failures: Sequence[Attempt], last: Attempt) -> list[FailureCase]:
        if not last.best.report.ok:
            return [FailureCase(each, finding) for each in failures for finding in each.best.report.errors[:3]]
        failed = CodingTask(attempts=failures).best
        assert failed is not None
        if failed.family.program == last.family.program:
            return []
        return [FailureCase(failed, finding, last.family.program) for finding in failed.best.report.errors[:3]]

    def _plan(
        self, library: SkillLibrary, failures: Sequence[Attempt], cases: Sequence[FailureCase]
    ) -> dict[str, int] | None:
        """Count this request's failures, and choose the `case` to learn from and whether to `ask` the model."""
        with SkillStore(library.folder).changing() as ledger:
            for kind in failure_kinds(finding for each in failures for finding in each.best.report.errors[:3]):
                ledger.recurrence(kind).requests += kind not in self._counted
                self._counted.add(kind)
            skills = library.in_use()
            covering = [[skill for skill in skills if case.kind in skill.failures] for case in cases]
            for number, case in enumerate(cases):
                seen = ledger.recurrence(case.kind)
                due = seen.asked < _MOST_ASKS if case.repaired else seen.requests >= _RECURS_AT and not seen.asked
                if due and not covering[number]:
                    seen.asked += 1
                    return {"case": number, "ask": True}
        # A repair is worth keeping even so, at no cost, as a worked example for another sort of scene.
        for number, case in enumerate(cases[:1]):
            if not case.repaired or self._scene_request.kind != "text" or len(covering[number]) >= _EXAMPLES_OF_A_KIND:
                continue
            contents = " ".join(skill_from_repair(case, "").contents)
            if contents and all(likeness(contents, " ".join(each.contents)) < _SAME_SCENE for each in covering[number]):
                return {"case": number, "ask": False}
        return None

    def _keep_first(self, library: SkillLibrary, drafts: Sequence[Skill], family: Family) -> None:
        # The program of an edit or of a picture is not held to the request's words alone.
        expectation = family.expectation if self._scene_request.kind == "text" else None
        for draft in drafts:
            try:
                skill = without_request(draft, self._scene_request.request)
                validate_skill(skill, library.code(), self._terms.body, expectation)
                kept = store_skill(skill, library, revises=False)
            except (RejectedError, InputError) as error:
                _log.debug("The skill %s was not admitted. %s", draft.name, printable(str(error)))
            else:
                _log.info("Learned the skill %s, version %d.", kept.name, kept.version)
                return

    def _once(self, step: str, task: CodingTask, compute: Callable[[], Any]) -> Any:
        """With a cache of replies, a replay gets what the first run got, and leaves the library alone."""
        if not self._terms.learn:
            return compute()
        scene_request = self._scene_request
        subject = [
            scene_request.request,
            hashlib.sha256(scene_request.image or b"").hexdigest(),
            scene_request.base and scene_request.base.hash,
        ]
        programs = [[each.family.program for each in task.attempts], [family.program for family in task.others]]
        key = ["skills", step, str(self._terms.skills), public_name(self._terms.model), *subject, task.seed, *programs]
        return self._tracker.cache.remember(key, compute)


@contextmanager
def _tolerantly() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        warn_once(f"Nothing is learned. {error}")


def _lesson(library: SkillLibrary, stored: Skill) -> Hint:
    skill = library.for_model(stored)
    offered = [f"- {signature}" for signature in skill.signatures]
    advice = "\n".join([skill.advice, "These need no import:", *offered]) if offered else skill.advice
    if len(skill.example) > _LONGEST_EXAMPLE:
        return Hint(skill.name, advice)
    # A model is shown each example as the answer to a request. With none to show, the example's contents stand in.
    contents = ", ".join(skill.contents).replace("_", " ") or skill.name.replace("_", " ")
    return Hint(skill.name, advice, skill.request or f"a scene with: {contents}", skill.example)


def _called(attempt: Attempt, skills: Sequence[SkillCode]) -> list[str]:
    """A program that gave no world has no record of its skills, so those that it names are taken."""
    if (world := attempt.best.world) is not None and isinstance(world.origin, ProgramOrigin):
        return [skill.name for skill in world.origin.skills]
    named = set(re.findall(r"""(?<!def )\b\w+(?=\()|(?<=place\(["'])\w+""", attempt.family.program))
    return [skill.name for skill in skills if named & find_exports(skill.code).names]
