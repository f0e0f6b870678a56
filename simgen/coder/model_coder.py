"""The coder that is a language model, and answers each round with a whole program."""

import logging
from dataclasses import replace

from simgen.coder.config import CoderConfig
from simgen.coder.feedback import feedback, feedback_with_draft
from simgen.coder.protocol import Coder, CodingTask, Hint, default_recipe
from simgen.coder.request import FURNISH_REQUEST, SceneRequest
from simgen.coder.statement import StatedWorld, Statement, StatementStore
from simgen.coder.triage import Triage, triage
from simgen.core.errors import ContextError
from simgen.generation.builder import Recipe
from simgen.generation.family import Family, Trial
from simgen.llm.client import ModelClient, load_prompt
from simgen.llm.messages import Message, Reply
from simgen.llm.parsing import InvalidOutputError, extract_program, strip_reasoning
from simgen.scene.assets.catalogue import load_catalogue
from simgen.scene.assets.tables import load_room_kinds
from simgen.scene.reference import compact_reference

EXPECTATIONS_PURPOSE = "expectations"
"""The purpose of the call in which a model states its expectations."""

_EXAMPLE = "\n\nRequest: "
_PICTURE = (
    "Build what the picture shows: the same rooms or ground, with the same things in the same arrangement. "
    "Judge sizes from its doors and furniture."
)
_WORDS_ONLY = "A picture will come with the request. State only what the words ask for."
_ON_A_MAP = "The building is there already, so state no rooms, doors or sizes unless the request insists on them."
_OTHERS_SHOWN = 2
_log = logging.getLogger(__name__)


class ModelCoder(Coder):
    """A language model that states its expectations once, before its first program, and is held to those."""

    schema: type[Statement] = StatedWorld

    def __init__(
        self,
        client: ModelClient,
        scene_request: SceneRequest,
        config: CoderConfig,
        statement: StatementStore | None = None,
    ) -> None:
        self._client = client
        self._scene_request = scene_request
        self._config = config
        self._statement = statement or StatementStore()

    def start_round(self, task: CodingTask) -> CodingTask:
        self._client.tracker.start_round()
        if self._statement.text is None and self.expectation_messages():
            self._statement.keep(self._state_expectations())
        task = replace(task, triage=self._triage(task))
        return replace(task, suggested=_suggestions(task)) if self._config.suggestions else task

    def write(self, task: CodingTask) -> Family:
        try:
            reply = self._client.ask(self.messages(task), sample=task.draw)
        except ContextError:
            _log.warning("The prompt was too long for %s, so it is sent again with less in it.", self._client.name)
            reply = self._client.ask(self.messages(task, is_short=True), sample=task.draw)
        return self.family(self.program_in(reply))

    def messages(self, task: CodingTask, is_short: bool = False) -> list[Message]:
        """What never changes comes first, so that a server can reuse its work on that.

        A prompt that `is_short` has one example, no list of assets, no lessons and few findings.
        """
        scene_request = self._scene_request
        suggests = self._config.suggestions
        rooms = " ".join(load_room_kinds())
        system = load_prompt("coder", calls=compact_reference(), assets=asset_list(is_short), rooms=rooms)
        head, *examples = system.split(_EXAMPLE)
        system = _EXAMPLE.join([head, *(examples[-1:] if is_short else examples)])
        # Small models follow what they read last, so the best lesson stands next to the request.
        asked = [] if is_short else [*map(_shown, reversed(task.hints)), *_to_differ_from(task)]
        if self._config.bases is not None:
            asked.append(load_prompt("base"))
        asked += reminder(self._stated_world().lines())
        asked += [_PICTURE] * (scene_request.image is not None) + [
            f"Request: {scene_request.request or 'this picture'}"
        ]
        pictures = () if scene_request.image is None else (scene_request.image,)
        talk = []
        if (best := task.best) is not None and task.triage and task.triage.fixes and suggests and not is_short:
            # A small model that is shown its own program writes it again, so that is left out.
            asked.append(feedback_with_draft(best, task.triage))
        elif best is not None:
            said = feedback(best, most=2) if is_short else feedback(best, task.triage, with_fixes=suggests)
            talk = [Message("assistant", f"```python\n{best.family.program}```"), Message("user", said)]
        return [Message("system", system), Message("user", "\n\n".join(asked), pictures), *talk]

    def expectation_messages(self, is_short: bool = False) -> list[Message]:
        """The prompt for the model's expectations. It is empty if the brief has no words of the user's."""
        if self._scene_request.request in ("", FURNISH_REQUEST):
            return []
        parts = [f"Request: {self._scene_request.request}"]
        if self._scene_request.image is not None:
            parts.insert(0, _WORDS_ONLY)
        if self._config.bases is not None:
            parts.insert(0, _ON_A_MAP)
        system = load_prompt("expectations", assets=asset_list(is_short), rooms=" ".join(load_room_kinds()))
        return [Message("system", system), Message("user", "\n\n".join(parts))]

    def program_in(self, reply: Reply) -> str:
        """A program that was cut short may well run, and lack half of the world. So it is made to fail."""
        program, fences = extract_program(reply.text), strip_reasoning(reply.text).count("```")
        if not reply.truncated or (fences >= 2 and (fences % 2 == 0 or not reply.text.endswith(program.rstrip()))):
            return program
        problem = f"the reply was cut short here. {reply.cut_reason}"
        return "".join(program.splitlines(keepends=True)[:-1]) + f"raise ValueError({problem!r})\n"

    def family(self, program: str) -> Family:
        expectation = self._stated_world().expectation(on_base=self._config.bases is not None)
        return Family(program, "The model's program", self._scene_request.request, self._client.name, expectation)

    def recipe(self, family: Family, seed: int) -> Recipe:
        return default_recipe(family, seed, self._config)

    def relax(self, family: Family) -> Family | None:
        if family.expectation is None:
            return None
        return replace(family, expectation=family.expectation.relaxed())

    def _stated_world(self) -> StatedWorld:
        return StatedWorld.model_validate_json(self._statement.text or "{}")

    def _state_expectations(self) -> Statement:
        """A statement that cannot be read is taken as an empty one, so the world is built and left unchecked."""
        unchecked = "Its worlds are not checked against the request."
        try:
            try:
                stated = self._client.ask_structured(self.expectation_messages(), self.schema, EXPECTATIONS_PURPOSE)
            except ContextError:
                stated = self._client.ask_structured(
                    self.expectation_messages(is_short=True), self.schema, EXPECTATIONS_PURPOSE
                )
        except (InvalidOutputError, ContextError) as error:
            _log.warning("The model could not state what it expects. %s %s", unchecked, error)
            return self.schema()
        if not stated.lines() and not stated.cannot_build:
            _log.warning("The model stated no expectations. %s", unchecked)
        return stated

    def _triage(self, task: CodingTask) -> Triage | None:
        best = task.best
        if best is None or self._scene_request.kind != "text" or self._config.bases is not None:
            return None
        sampling = replace(self._config.sampling, count=1)

        def build(program: str) -> Trial:
            family = replace(best.family, program=program)
            return family.attempt(best.best.seed, body=self._config.body, sampling=sampling)

        return triage(best.family.program, build)


def asset_list(is_short: bool, separator: str = " ") -> str:
    return "any everyday thing" if is_short else separator.join(load_catalogue().designs)


def reminder(stated: list[str]) -> list[str]:
    """The paragraph of a prompt that repeats a model's statement to it, if it has made one."""
    return [f"The result is checked against what you stated: {'; '.join(stated)}."] if stated else []


def _suggestions(task: CodingTask) -> tuple[str, ...]:
    """The lines of code that would mend the best attempt."""
    if task.triage is not None and task.triage.fixes:
        return task.triage.fixes
    errors = () if task.best is None else task.best.best.report.errors
    return tuple(line for finding in errors for line in (finding.fix or "").splitlines())


def _shown(lesson: Hint) -> str:
    example = f"{_EXAMPLE}{lesson.request}\n\n```python\n{lesson.program}```" if lesson.program else ""
    return lesson.advice + example


def _to_differ_from(task: CodingTask) -> list[str]:
    programs = [f"```python\n{family.program}```" for family in task.others[-_OTHERS_SHOWN:]]
    wish = "Write one that differs from these in whatever the request leaves open, and declare a few param() values."
    return [f"There are programs for this request already. {wish}", *programs] if programs else []
