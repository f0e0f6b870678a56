"""The coder that is a language model."""

import re

from simgen.coder.attempt import Attempt, Task
from simgen.coder.brief import Brief
from simgen.coder.offline.expecting import least_expected
from simgen.coder.offline.reading import read
from simgen.coder.prompts import prompt
from simgen.generation.family import Family
from simgen.llm.client import ModelClient
from simgen.llm.messages import Message
from simgen.llm.replies import code_in
from simgen.scene.catalogue import load_catalogue
from simgen.scene.room_kinds import load_room_kinds

_FINDINGS_SHOWN = 8
_EXAMPLE = "\n\nRequest: "


class ModelCoder:
    def __init__(self, client: ModelClient, brief: Brief) -> None:
        self._client, self._brief = client, brief

    def write(self, task: Task) -> Family:
        request, best = self._brief.request, task.best
        catalogue, kinds = load_catalogue(), load_room_kinds()
        assets, rooms = ", ".join(sorted(catalogue.designs)), ", ".join(kinds)
        expected = least_expected(read(request, catalogue, kinds), catalogue)
        messages = [
            Message("system", _nearest_example_last(prompt("coder", assets=assets, rooms=rooms), request)),
            Message("user", f"Request: {request}"),
        ]
        if best is not None:
            messages += [
                Message("assistant", f"```python\n{best.family.program}```"),
                Message("user", _complaint(best)),
            ]
        return Family(
            code_in(self._client.ask(messages).text), "The model's program", request, self._client.name, expected
        )


def _nearest_example_last(text: str, request: str) -> str:
    """Small models copy the last example, so that should be the one that shares most words with the request."""

    def words(prose: str) -> set[str]:
        return {word.removesuffix("s") for word in re.findall(r"[a-z]{4,}", prose.lower())}

    head, *examples = text.split(_EXAMPLE)
    return _EXAMPLE.join([head, *sorted(examples, key=lambda example: len(words(example) & words(request)))])


def _complaint(attempt: Attempt) -> str:
    """The findings, each with the text of its line, since models count lines badly."""
    source = attempt.family.program.split("\n")
    lines = ["That program was rejected:"]
    for finding in attempt.best.report.errors[:_FINDINGS_SHOWN]:
        lines.append(f"- {finding}")
        if finding.line is not None and 0 < finding.line <= len(source):
            lines.append(f"  The line is: {source[finding.line - 1].strip()[:200]}")
    return "\n".join([*lines, "Reply with the whole program, corrected."])
