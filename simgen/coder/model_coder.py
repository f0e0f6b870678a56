"""The coder that is a language model."""

from simgen.coder.attempt import Attempt
from simgen.coder.prompts import prompt
from simgen.generation.family import Family
from simgen.llm.client import Message, ModelClient
from simgen.llm.replies import code_in
from simgen.scene.catalogue import load_catalogue
from simgen.scene.room_kinds import load_room_kinds

_FINDINGS_SHOWN = 8


class ModelCoder:
    def __init__(self, model: str) -> None:
        self._client = ModelClient(model)

    def write(self, request: str, best: Attempt | None, round_number: int) -> Family:
        assets, rooms = ", ".join(sorted(load_catalogue().designs)), ", ".join(load_room_kinds())
        messages = [
            Message("system", prompt("coder", assets=assets, rooms=rooms)),
            Message("user", f"Request: {request}"),
        ]
        if best is not None:
            messages += [
                Message("assistant", f"```python\n{best.family.program}```"),
                Message("user", _complaint(best)),
            ]
        return Family(code_in(self._client.ask(messages)), "The model's program", request, self._client.name)


def _complaint(attempt: Attempt) -> str:
    """The findings, each with the text of its line, since models count lines badly."""
    source = attempt.family.program.split("\n")
    lines = ["That program was rejected:"]
    for finding in attempt.best.report.errors[:_FINDINGS_SHOWN]:
        lines.append(f"- {finding}")
        if finding.line is not None and 0 < finding.line <= len(source):
            lines.append(f"  The line is: {source[finding.line - 1].strip()[:200]}")
    return "\n".join([*lines, "Reply with the whole program, corrected."])
