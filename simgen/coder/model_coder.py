"""The coder that is a language model, and answers each round with a whole program."""

from simgen.coder.attempt import Attempt, Lesson, Task
from simgen.coder.brief import Brief
from simgen.coder.offline.expecting import least_expected
from simgen.coder.offline.reading import read
from simgen.coder.prompts import prompt
from simgen.generation.family import Family
from simgen.llm.client import ModelClient
from simgen.llm.messages import Message
from simgen.llm.replies import code_in
from simgen.scene.catalogue import load_catalogue
from simgen.scene.reference import compact_reference
from simgen.scene.room_kinds import load_room_kinds

_FINDINGS_SHOWN = 8


class ModelCoder:
    def __init__(self, client: ModelClient, brief: Brief) -> None:
        self._client, self._brief = client, brief
        catalogue, kinds = load_catalogue(), load_room_kinds()
        assets, rooms = ", ".join(catalogue.designs), ", ".join(kinds)
        self._system = prompt("coder", calls=compact_reference(), assets=assets, rooms=rooms)
        self._expected = least_expected(read(brief.request, catalogue, kinds), catalogue)

    def write(self, task: Task) -> Family:
        return self.family(code_in(self._client.ask(self.messages(task), sample=task.sample).text))

    def messages(self, task: Task) -> list[Message]:
        """What never changes comes first, so that a server can reuse its work on that."""
        brief = self._brief
        asked = "\n\n".join([*map(_shown, task.lessons), f"Request: {brief.request}"])
        messages = [Message("system", self._system), Message("user", asked, (brief.image,) if brief.image else ())]
        if (best := task.best) is not None:
            messages += [
                Message("assistant", f"```python\n{best.family.program}```"),
                Message("user", complaint(best)),
            ]
        return messages

    def family(self, program: str) -> Family:
        return Family(program, "The model's program", self._brief.request, self._client.name, self._expected)


def _shown(lesson: Lesson) -> str:
    example = f"\n\nRequest: {lesson.request}\n\n```python\n{lesson.program}```" if lesson.program else ""
    return lesson.advice + example


def complaint(attempt: Attempt) -> str:
    """The findings, each with the text of its line, since models count lines badly."""
    source = attempt.family.program.split("\n")
    lines = ["That program was rejected:"]
    for finding in attempt.best.report.errors[:_FINDINGS_SHOWN]:
        lines.append(f"- {finding}")
        if finding.line is not None and 0 < finding.line <= len(source):
            lines.append(f"  The line is: {source[finding.line - 1].strip()[:200]}")
    return "\n".join([*lines, "Reply with the whole program, corrected."])
