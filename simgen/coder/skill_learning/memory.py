"""The skill library as the repair loop uses it: recalling skills for a round, scoring them, and learning new ones.

When a program has been accepted or given up, at most one more call is made to the model:

- A repair worked, and no skill covers that kind of failure. The model is asked to generalise it, at most twice for a
  kind. If its answer fails validation, the repair itself becomes the skill.
- A repair worked, and a skill covers that kind. No call is made. If the program's assets and rooms are unlike that
  skill's, the repair is kept as another example, up to four for a kind.
- No repair worked, and an uncovered kind has come up in three requests, over any number of runs. The model is asked to
  generalise it, once.

A learned skill's example must pass the checks and meet its request. Its advice is judged only by its score.
"""

import hashlib
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from simgen.coder.config import CoderConfig
from simgen.coder.protocol import Attempt, CodingTask, Hint, best_attempt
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
from simgen.skills.retrieval import failure_kinds, similarity
from simgen.skills.skill import Skill
from simgen.skills.store import SkillScore, SkillStore, SkillUse, warn_once
from simgen.world.origin import ProgramOrigin, SkillCode

_HINTS_PER_ROUND = 2
_LONGEST_EXAMPLE = 3000
_ERRORS_PER_ATTEMPT = 3
_RECURRING_AFTER = 3
"""A kind of failure is generalised without any repair once it has come up in this many requests."""
_MAX_ASKS_PER_KIND = 2
_MAX_EXAMPLES_PER_KIND = 4
_SAME_SCENE_SIMILARITY = 0.5
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Recalled:
    """All that one round takes from the library. The reply cache stores it under these field names."""

    lessons: tuple[Hint, ...] = ()
    withheld: tuple[str, ...] = ()
    code: tuple[SkillCode, ...] = ()


class SkillMemory:
    """One request's use of the skill library. Nothing that goes wrong in learning fails the request."""

    def __init__(self, scene_request: SceneRequest, config: CoderConfig, tracker: BudgetTracker) -> None:
        self._scene_request = scene_request
        self._config = config
        self._tracker = tracker
        self._library = None if config.skills is None else SkillLibrary(config.skills)
        self._recalled: _Recalled | None = None
        self._counted_kinds: set[str] = set()

    def recall(self, task: CodingTask) -> CodingTask:
        """The task, with hints from the skills that are relevant to the request and to the errors to repair."""
        library = self._library
        if library is None:
            return task
        data = self._cached("lessons", task, lambda: to_data(self._retrieve(library, task)))
        self._recalled = validate(data, _Recalled, Path("The cache of replies"))
        return replace(task, hints=(*task.hints, *self._recalled.lessons))

    def add_skills(self, family: Family) -> Family:
        """The family with the skills that it may call: first the edited world's skills, then the library's."""
        skills: tuple[SkillCode, ...] = ()
        base = self._scene_request.edited_world
        if base is not None and isinstance(base.origin, ProgramOrigin):
            skills += base.origin.skills
        if self._recalled is not None:
            skills += self._recalled.code
        elif self._library is not None:
            skills += self._library.code()
        return replace(family, skills=skills)

    def score(self, task: CodingTask, attempt: Attempt) -> None:
        """Count how a round went for each skill that was shown in it, withheld from it, or called."""
        library = self._library
        if library is None or self._recalled is None or not self._config.learn:
            return
        uses: list[tuple[str, SkillUse]] = []
        uses += [(hint.name, "shown") for hint in self._recalled.lessons]
        uses += [(name, "withheld") for name in self._recalled.withheld]
        uses += [(name, "called") for name in _called_skills(attempt, self._recalled.code)]
        if uses:
            self._cached("score", task, lambda: _count_uses(library, uses, attempt.is_valid))

    def learn(self, seed: int, attempts: Sequence[Attempt]) -> None:
        """Learn from a repair that worked, or from a kind of failure that recurs, with one model call at most."""
        library = self._library
        failures = [attempt for attempt in attempts if not attempt.is_valid]
        if library is None or not self._config.learn or not failures:
            return
        task = CodingTask(seed, attempts)
        last = attempts[-1]
        cases = _failure_cases(failures, last)
        with _errors_as_warnings():
            plan = self._cached("plan", task, lambda: self._plan(library, failures, cases))
            if plan is None:
                return
            case = cases[plan["case"]]
            drafts = []
            if plan["ask"]:
                try:
                    drafts.append(skill_from_model(case, ModelClient(self._config.model, self._tracker)))
                except (ModelError, InputError) as error:
                    _log.debug("The model gave no skill: %s", error)
            if case.repaired:
                drafts.append(skill_from_repair(case, last.family.coder or ""))
            self._cached("keep", task, lambda: self._store_first_valid(library, drafts, last.family))

    def _retrieve(self, library: SkillLibrary, task: CodingTask) -> _Recalled:
        errors = () if task.best is None else task.best.errors
        found = library.search(self._scene_request.request, errors, _HINTS_PER_ROUND)
        scores = library.scores() if self._config.learn else {}
        withheld = tuple(each.name for each in found if each.name in scores and scores[each.name].withholds(each.name))
        hints = tuple(_as_hint(library.for_model(skill)) for skill in found if skill.name not in withheld)
        return _Recalled(hints, withheld, library.code())

    def _plan(
        self, library: SkillLibrary, failures: Sequence[Attempt], cases: Sequence[FailureCase]
    ) -> dict[str, int] | None:
        """Count this request's failures, and choose the `case` to learn from and whether to `ask` the model."""
        with SkillStore(library.folder).changing() as ledger:
            for kind in failure_kinds(error for each in failures for error in each.errors[:_ERRORS_PER_ATTEMPT]):
                recurrence = ledger.recurrence(kind)
                if kind not in self._counted_kinds:
                    recurrence.requests += 1
                    self._counted_kinds.add(kind)
            skills = library.in_use()
            for number, case in enumerate(cases):
                recurrence = ledger.recurrence(case.kind)
                if case.repaired:
                    is_due = recurrence.asked < _MAX_ASKS_PER_KIND
                else:
                    is_due = recurrence.requests >= _RECURRING_AFTER and not recurrence.asked
                if is_due and not any(case.kind in skill.failures for skill in skills):
                    recurrence.asked += 1
                    return {"case": number, "ask": True}
        if cases and self._is_new_example(cases[0], skills):
            return {"case": 0, "ask": False}
        return None

    def _is_new_example(self, case: FailureCase, skills: Sequence[Skill]) -> bool:
        """Whether a repair is worth keeping, at no cost, as a worked example for a different sort of scene."""
        covering = [skill for skill in skills if case.kind in skill.failures]
        if not case.repaired or self._scene_request.kind != "text" or len(covering) >= _MAX_EXAMPLES_PER_KIND:
            return False
        contents = " ".join(skill_from_repair(case, "").contents)
        if not contents:
            return False
        return all(similarity(contents, " ".join(skill.contents)) < _SAME_SCENE_SIMILARITY for skill in covering)

    def _store_first_valid(self, library: SkillLibrary, drafts: Sequence[Skill], family: Family) -> None:
        # For an edit or a picture, the request's words alone do not describe the program.
        expectation = family.expectation if self._scene_request.kind == "text" else None
        for draft in drafts:
            try:
                skill = without_request(draft, self._scene_request.request)
                validate_skill(skill, library.code(), self._config.body, expectation)
                saved = store_skill(skill, library, revises=False)
            except (RejectedError, InputError) as error:
                _log.debug("The skill %s was not admitted. %s", draft.name, printable(str(error)))
            else:
                _log.info("Learned the skill %s, version %d.", saved.name, saved.version)
                return

    def _cached(self, step: str, task: CodingTask, compute: Callable[[], Any]) -> Any:
        """Compute a step's result. With a reply cache, a replay gets the stored one and leaves the library alone."""
        if not self._config.learn:
            return compute()
        base = self._scene_request.edited_world
        key = [
            "skills",
            step,
            str(self._config.skills),
            public_name(self._config.model),
            self._scene_request.request,
            hashlib.sha256(self._scene_request.image or b"").hexdigest(),
            None if base is None else base.hash,
            task.seed,
            [attempt.family.program for attempt in task.attempts],
            [family.program for family in task.others],
        ]
        return self._tracker.cache.remember(key, compute)


@contextmanager
def _errors_as_warnings() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        warn_once(f"Nothing is learned. {error}")


def _count_uses(library: SkillLibrary, uses: Sequence[tuple[str, SkillUse]], is_valid: bool) -> None:
    with _errors_as_warnings(), SkillStore(library.folder).changing() as ledger:
        for name, use in uses:
            score = ledger.scores.setdefault(name, SkillScore())
            was_retired = bool(score.retired)
            score.count(use, is_valid)
            if score.retired and not was_retired:
                _log.warning("The skill %s is retired. %s", name, score.retired)


def _failure_cases(failures: Sequence[Attempt], last: Attempt) -> list[FailureCase]:
    """The errors that the `last` attempt repaired. If that failed too, the errors of every attempt."""
    if not last.is_valid:
        return [FailureCase(each, error) for each in failures for error in each.errors[:_ERRORS_PER_ATTEMPT]]
    failed = best_attempt(failures)
    if failed.family.program == last.family.program:
        return []
    return [FailureCase(failed, error, last.family.program) for error in failed.errors[:_ERRORS_PER_ATTEMPT]]


def _as_hint(skill: Skill) -> Hint:
    advice = skill.advice
    if skill.signatures:
        advice = "\n".join([advice, "These need no import:", *(f"- {each}" for each in skill.signatures)])
    if len(skill.example) > _LONGEST_EXAMPLE:
        return Hint(skill.name, advice)
    # A model is shown each example as the answer to a request. With none to show, the example's contents stand in.
    contents = (", ".join(skill.contents) or skill.name).replace("_", " ")
    return Hint(skill.name, advice, skill.request or f"a scene with: {contents}", skill.example)


def _called_skills(attempt: Attempt, skills: Sequence[SkillCode]) -> list[str]:
    """The names of the skills that a program used. If it built no world, the skills that its text mentions."""
    world = attempt.best.world
    if world is not None and isinstance(world.origin, ProgramOrigin):
        return [skill.name for skill in world.origin.skills]
    mentioned = set(re.findall(r"""(?<!def )\b\w+(?=\()|(?<=place\(["'])\w+""", attempt.family.program))
    return [skill.name for skill in skills if mentioned & find_exports(skill.code).names]
