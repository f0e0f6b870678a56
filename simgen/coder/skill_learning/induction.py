"""Drafting a skill from a failure: by asking a model to generalise it, or from the bare repair."""

import re
import textwrap
from dataclasses import dataclass

from simgen.coder.protocol import Attempt
from simgen.core.errors import InputError
from simgen.llm.client import ModelClient, load_prompt
from simgen.llm.messages import Message
from simgen.llm.parsing import strip_reasoning
from simgen.scene.reference import compact_reference
from simgen.skills.privacy import without_comments
from simgen.skills.retrieval import failure_kind, words
from simgen.skills.skill import Provenance, Skill
from simgen.world.findings import Finding

_BLOCK = re.compile(r"```(?:py|python|python3)?[ \t]*\n(.*?)```", re.DOTALL | re.IGNORECASE)
_LINES_QUOTED = 3


@dataclass(frozen=True)
class FailureCase:
    """An attempt that `failed`, the `finding` to learn from, and the program that `repaired` it, if any did.

    It holds no request, so that no skill can repeat one.
    """

    failed: Attempt
    finding: Finding
    repaired: str = ""

    @property
    def kind(self) -> str:
        return failure_kind(self.finding)

    @property
    def failed_program(self) -> str:
        return without_comments(self.failed.family.program)

    @property
    def name(self) -> str:
        check, _, message = self.kind.partition(": ")
        return "_".join([word for word in words(message) if word.isascii()][:3] or [check])[:40]

    @property
    def account(self) -> str:
        """The finding, and the lines before and after the repair, in Markdown."""
        before, after = _lines(self.failed_program), _lines(without_comments(self.repaired))
        blamed = [line.strip() for line in self.failed_program.split("\n")[(self.finding.line or 0) - 1 :][:1]]
        wrong = [line for line in before if after and line not in after]
        wrong.sort(key=lambda line: line not in blamed)
        right = [line for line in after if line not in before]
        right.sort(key=lambda line: -len(set(words(line)) & set(words("".join(wrong[:1])))))
        quoted = [("Wrong", wrong if after else blamed if self.finding.line else []), ("Right", right)]
        points = [f"- {label}: `{line[:160]}`" for label, lines in quoted for line in lines[:_LINES_QUOTED]]
        return "\n".join([f"A program was rejected: {self.finding.message[:300]}", *points])


def skill_from_repair(case: FailureCase, by: str) -> Skill:
    description = f"A worked repair of this failure: {case.kind}"[:300]
    provenance = Provenance("repair", by)
    return Skill(case.name, description, case.account, case.repaired, failures=(case.kind,), provenance=provenance)


def skill_from_model(case: FailureCase, client: ModelClient) -> Skill:
    """One call to the model. Raises `InputError` if its reply is not a well-formed skill."""
    program = f"It was repaired to:\n```python\n{without_comments(case.repaired)}```"
    if not case.repaired:
        program = f"This mistake keeps recurring. The program was:\n```python\n{case.failed_program}```"
    messages = [
        Message("system", load_prompt("skill", reference="" if case.repaired else f"\n{compact_reference()}")),
        Message("user", f"{case.account}\n{program}"),
    ]
    reply = client.ask(messages, "skill")
    text = strip_reasoning(reply.text)
    blocks, prose = [textwrap.dedent(block) for block in _BLOCK.findall(text)], _BLOCK.sub("\n\n", text)
    if reply.truncated or not blocks or not (advice := _field("advice", prose)):
        raise InputError("The reply was cut short, or lacks the advice or the program.")
    name = "_".join(re.findall(r"[a-z][a-z0-9]*", _field("name", prose).lower()))[:40].rstrip("_")
    return Skill(
        name or case.name,
        (_field("when", prose) or advice)[:300],
        advice[:1000] + f"\n\n{case.account}" * bool(case.repaired),
        blocks[-1],
        "\n\n".join(blocks[:-1]),
        failures=(case.kind,),
        provenance=Provenance("generalised", client.name),
    )


def _field(label: str, prose: str) -> str:
    """What follows `Label:`, in bold or not, up to a blank line or the next label."""
    end = r"(?=\n[ \t]*\n|\n[*# ]*(?:name|when|advice)[* ]*:|\Z)"
    found = re.search(rf"^[*# ]*{label}[* ]*:[* ]*(.*?){end}", prose, re.IGNORECASE | re.MULTILINE | re.DOTALL)
    return " ".join(found[1].split()) if found else ""


def _lines(program: str) -> list[str]:
    return list(dict.fromkeys(line for line in map(str.strip, program.split("\n")) if line and line[0] != "#"))
