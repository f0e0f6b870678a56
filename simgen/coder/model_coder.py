"""The coder that is a language model without tools: it answers each round's prompt with a whole program."""

import logging
from dataclasses import replace

from simgen.coder.config import CoderConfig
from simgen.coder.feedback import feedback, feedback_with_draft, triage
from simgen.coder.protocol import Coder, CodingTask, Hint, Triage, default_recipe
from simgen.coder.request import FURNISH_REQUEST, SceneRequest
from simgen.coder.statement import StatedWorld, Statement, StatementStore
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

_EXAMPLE_START = "\n\nRequest: "
_FOLLOW_PICTURE = (
    "Build what the picture shows: the same rooms or ground, with the same things in the same arrangement. "
    "Judge sizes from its doors and furniture."
)
_WORDS_ONLY = "A picture will come with the request. State only what the words ask for."
_ON_A_MAP = "The building is there already, so state no rooms, doors or sizes unless the request insists on them."
_BE_DIFFERENT = (
    "There are programs for this request already. "
    "Write one that differs from these in whatever the request leaves open, and declare a few param() values."
)
_OTHERS_SHOWN = 2
_log = logging.getLogger(__name__)


class ModelCoder(Coder):
    """A language model that states its expectations once, before its first program, and is checked against them.

    Each prompt has a short form, `is_short`, which is sent if the full form overflows the model's context.
    """

    is_model = True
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
        """Count the round, get the model's expectations if this is the first, and diagnose the best attempt."""
        self._client.tracker.start_round()
        if self._statement.text is None and self.expectation_messages():
            self._statement.keep(self._ask_for_expectations())
        task = replace(task, triage=self._triage(task))
        if self._config.suggestions:
            task = replace(task, suggested=_suggested_lines(task))
        return task

    def write(self, task: CodingTask) -> Family:
        try:
            reply = self._client.ask(self.messages(task), sample=task.sampling_seed)
        except ContextError:
            _log.warning("The prompt was too long for %s, so it is sent again with less in it.", self._client.name)
            reply = self._client.ask(self.messages(task, is_short=True), sample=task.sampling_seed)
        return self.family(program_in(reply))

    def messages(self, task: CodingTask, is_short: bool = False) -> list[Message]:
        """The prompt for a program. What never changes comes first, so that a server can cache it.

        The short form has one example, no list of assets, no hints and few findings.
        """
        paragraphs = self._request_paragraphs(task, is_short)
        repair_turns = []
        if (best := task.best) is not None:
            if is_short:
                repair_turns = repair_messages(best.family.program, feedback(best, most=2))
            elif task.triage and task.triage.fixes and self._config.suggestions:
                # A small model that is shown its own program writes it again, so that is left out.
                paragraphs.append(feedback_with_draft(best, task.triage))
            else:
                findings = feedback(best, task.triage, with_fixes=self._config.suggestions)
                repair_turns = repair_messages(best.family.program, findings)
        image = self._scene_request.image
        request = Message("user", "\n\n".join(paragraphs), () if image is None else (image,))
        return [Message("system", _system_prompt(is_short)), request, *repair_turns]

    def expectation_messages(self, is_short: bool = False) -> list[Message]:
        """The prompt for the model's expectations. It is empty if the user wrote no request."""
        if self._scene_request.request in ("", FURNISH_REQUEST):
            return []
        paragraphs = []
        if self._config.bases is not None:
            paragraphs.append(_ON_A_MAP)
        if self._scene_request.image is not None:
            paragraphs.append(_WORDS_ONLY)
        paragraphs.append(f"Request: {self._scene_request.request}")
        system = load_prompt("expectations", assets=asset_list(is_short), rooms=" ".join(load_room_kinds()))
        return [Message("system", system), Message("user", "\n\n".join(paragraphs))]

    def family(self, program: str) -> Family:
        """The model's code as a family, with the expectation that the model stated."""
        expectation = self._stated_world().expectation(on_base=self._config.bases is not None)
        return Family(program, "The model's program", self._scene_request.request, self._client.name, expectation)

    def recipe(self, family: Family, seed: int) -> Recipe:
        return default_recipe(family, seed, self._config)

    def relax(self, family: Family) -> Family | None:
        if family.expectation is None:
            return None
        return replace(family, expectation=family.expectation.relaxed())

    def _request_paragraphs(self, task: CodingTask, is_short: bool) -> list[str]:
        paragraphs = []
        if not is_short:
            # Small models follow what they read last, so the best hint goes closest to the request.
            paragraphs += [_hint_text(hint) for hint in reversed(task.hints)]
            if task.others:
                paragraphs.append(_BE_DIFFERENT)
                paragraphs += [f"```python\n{family.program}```" for family in task.others[-_OTHERS_SHOWN:]]
        if self._config.bases is not None:
            paragraphs.append(load_prompt("base"))
        paragraphs += reminder(self._stated_world())
        if self._scene_request.image is not None:
            paragraphs.append(_FOLLOW_PICTURE)
        paragraphs.append(f"Request: {self._scene_request.request or 'this picture'}")
        return paragraphs

    def _stated_world(self) -> StatedWorld:
        return StatedWorld.model_validate_json(self._statement.text or "{}")

    def _ask_for_expectations(self) -> Statement:
        """Ask for the statement. An unreadable one counts as empty, so worlds are not checked against the request."""
        unchecked = "Its worlds are not checked against the request."
        try:
            try:
                stated = self._client.ask_structured(self.expectation_messages(), self.schema, EXPECTATIONS_PURPOSE)
            except ContextError:
                short = self.expectation_messages(is_short=True)
                stated = self._client.ask_structured(short, self.schema, EXPECTATIONS_PURPOSE)
        except (InvalidOutputError, ContextError) as error:
            _log.warning("The model could not state what it expects. %s %s", unchecked, error)
            return self.schema()
        if not stated.lines() and not stated.cannot_build:
            _log.warning("The model stated no expectations. %s", unchecked)
        return stated

    def _triage(self, task: CodingTask) -> Triage | None:
        attempt = task.best
        if attempt is None or self._scene_request.kind != "text" or self._config.bases is not None:
            return None
        sampling = replace(self._config.sampling, count=1)

        def build_program(program: str) -> Trial:
            family = replace(attempt.family, program=program)
            return family.attempt(attempt.best.seed, body=self._config.body, sampling=sampling)

        return triage(attempt.family.program, build_program)


def program_in(reply: Reply) -> str:
    """The program in a reply. A truncated program might run and build half a world, so a `raise` is appended to it."""
    program = extract_program(reply.text)
    if not reply.truncated:
        return program
    fences = strip_reasoning(reply.text).count("```")
    was_cut_after_program = fences >= 2 and (fences % 2 == 0 or not reply.text.endswith(program.rstrip()))
    if was_cut_after_program:
        return program
    whole_lines = "".join(program.splitlines(keepends=True)[:-1])
    problem = f"the reply was cut short here. {reply.cut_reason}"
    return f"{whole_lines}raise ValueError({problem!r})\n"


def repair_messages(code: str, findings: str) -> list[Message]:
    """The turns that show a model its own code, and then what was wrong with it."""
    return [Message("assistant", f"```python\n{code}```"), Message("user", findings)]


def asset_list(is_short: bool, separator: str = " ") -> str:
    """The names of the catalogue's assets, for a system prompt."""
    return "any everyday thing" if is_short else separator.join(load_catalogue().designs)


def reminder(statement: Statement) -> list[str]:
    """The paragraph of a prompt that repeats a model's statement to it. There is none for an empty statement."""
    stated = statement.lines()
    return [f"The result is checked against what you stated: {'; '.join(stated)}."] if stated else []


def _system_prompt(is_short: bool) -> str:
    rooms = " ".join(load_room_kinds())
    whole = load_prompt("coder", calls=compact_reference(), assets=asset_list(is_short), rooms=rooms)
    if not is_short:
        return whole
    instructions, *examples = whole.split(_EXAMPLE_START)
    return _EXAMPLE_START.join([instructions, *examples[-1:]])


def _suggested_lines(task: CodingTask) -> tuple[str, ...]:
    """The lines of code that would repair the best attempt."""
    if task.triage is not None and task.triage.fixes:
        return task.triage.fixes
    errors = () if task.best is None else task.best.errors
    return tuple(line for finding in errors for line in (finding.fix or "").splitlines())


def _hint_text(hint: Hint) -> str:
    if not hint.program:
        return hint.advice
    return f"{hint.advice}{_EXAMPLE_START}{hint.request}\n\n```python\n{hint.program}```"
