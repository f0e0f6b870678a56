"""The coder that is a language model, and answers each round with a whole program."""

import logging

from simgen.coder.attempt import Lesson, Task
from simgen.coder.brief import Brief
from simgen.coder.complaint import complaint, way_forward
from simgen.coder.expected import expected_of
from simgen.coder.offline.on_base import counts_in
from simgen.coder.prompts import prompt
from simgen.errors import ContextError
from simgen.generation.family import Family
from simgen.llm.client import ModelClient
from simgen.llm.messages import Message, Reply
from simgen.llm.replies import code_in, without_thinking
from simgen.scene.catalogue import load_catalogue
from simgen.scene.reference import compact_reference
from simgen.scene.room_kinds import load_room_kinds

_EXAMPLE = "\n\nRequest: "
_PICTURE = (
    "Build what the picture shows: the same rooms or ground, with the same things in the same arrangement. "
    "Judge sizes from its doors and furniture."
)
_CUT_SHORT = 'raise ValueError("the reply was cut short here. Write a shorter program, with no prose.")\n'
_OTHERS_SHOWN = 2
_log = logging.getLogger(__name__)


class ModelCoder:
    def __init__(self, client: ModelClient, brief: Brief, suggests: bool = True, on_base: bool = False) -> None:
        self._client, self._brief, self._suggests = client, brief, suggests
        self._expected = counts_in(brief.request) if on_base else expected_of(brief.asked).full
        self._ground = [prompt("base")] * on_base

    def write(self, task: Task) -> Family:
        try:
            reply = self._client.ask(self.messages(task), sample=task.draw)
        except ContextError:
            _log.warning("The prompt was too long for %s, so it is sent again with less in it.", self._client.name)
            reply = self._client.ask(self.messages(task, is_short=True), sample=task.draw)
        return self.family(self.program_in(reply))

    def messages(self, task: Task, is_short: bool = False) -> list[Message]:
        """What never changes comes first, so that a server can reuse its work on that.

        A prompt that `is_short` has one example, no list of assets, no lessons and few findings.
        """
        brief, assets = self._brief, "any everyday thing" if is_short else " ".join(load_catalogue().designs)
        system = prompt("coder", calls=compact_reference(), assets=assets, rooms=" ".join(load_room_kinds()))
        head, *examples = system.split(_EXAMPLE)
        system = _EXAMPLE.join([head, *(examples[-1:] if is_short else examples)])
        # Small models follow what they read last, so the best lesson stands next to the request.
        asked = [] if is_short else [*map(_shown, reversed(task.lessons)), *_to_differ_from(task)]
        asked += self._ground
        asked += [_PICTURE] * (brief.image is not None) + [f"Request: {brief.request or 'this picture'}"]
        pictures = () if brief.image is None else (brief.image,)
        talk = []
        if (best := task.best) is not None and task.triage and task.triage.fixes and self._suggests and not is_short:
            # A small model that is shown its own program writes it again, so that is left out.
            asked.append(way_forward(best, task.triage))
        elif best is not None:
            said = complaint(best, most=2) if is_short else complaint(best, task.triage, with_fixes=self._suggests)
            talk = [Message("assistant", f"```python\n{best.family.program}```"), Message("user", said)]
        return [Message("system", system), Message("user", "\n\n".join(asked), pictures), *talk]

    def program_in(self, reply: Reply) -> str:
        """A program that was cut short may well run, and lack half of the world. So it is made to fail."""
        program, fences = code_in(reply.text), without_thinking(reply.text).count("```")
        if not reply.truncated or (fences >= 2 and (fences % 2 == 0 or not reply.text.endswith(program.rstrip()))):
            return program
        return "".join(program.splitlines(keepends=True)[:-1]) + _CUT_SHORT

    def family(self, program: str) -> Family:
        return Family(program, "The model's program", self._brief.request, self._client.name, self._expected)


def _shown(lesson: Lesson) -> str:
    example = f"{_EXAMPLE}{lesson.request}\n\n```python\n{lesson.program}```" if lesson.program else ""
    return lesson.advice + example


def _to_differ_from(task: Task) -> list[str]:
    programs = [f"```python\n{family.program}```" for family in task.others[-_OTHERS_SHOWN:]]
    wish = "Write one that differs from these in whatever the request leaves open, and declare a few param() values."
    return [f"There are programs for this request already. {wish}", *programs] if programs else []
