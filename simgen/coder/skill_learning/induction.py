"""Drafting a skill from a failure: by asking a model to generalise it, or directly from the repair."""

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
from simgen.skills.retrieval import failure_kind, keywords
from simgen.skills.skill import Provenance, Skill
from simgen.world.findings import Finding

_CODE_BLOCK = re.compile(r"```(?:py|python|python3)?[ \t]*\n(.*?)```", re.DOTALL | re.IGNORECASE)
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
        """A name for the skill that is learned from it, from the first keywords of the finding."""
        check, _, message = self.kind.partition(": ")
        parts = [word for word in keywords(message) if word.isascii()][:3]
        return "_".join(parts or [check])[:40]

    @property
    def summary(self) -> str:
        """The finding, and the lines before and after the repair, in Markdown."""
        wrong, right = self._changed_lines()
        lines = [f"A program was rejected: {self.finding.message[:300]}"]
        lines += [f"- Wrong: `{line[:160]}`" for line in wrong[:_LINES_QUOTED]]
        lines += [f"- Right: `{line[:160]}`" for line in right[:_LINES_QUOTED]]
        return "\n".join(lines)

    def _changed_lines(self) -> tuple[list[str], list[str]]:
        """The lines that the repair removed and added, most relevant first. With no repair, only the blamed line."""
        # A finding with no line gives index -1, the program's last line.
        index = (self.finding.line or 0) - 1
        blamed = [line.strip() for line in self.failed_program.split("\n")[index:][:1]]
        before = _code_lines(self.failed_program)
        after = _code_lines(without_comments(self.repaired))
        if not after:
            return blamed if self.finding.line else [], []
        wrong = sorted((line for line in before if line not in after), key=lambda line: line not in blamed)
        wrong_words = set(keywords(wrong[0])) if wrong else set()
        right = [line for line in after if line not in before]
        right.sort(key=lambda line: -len(wrong_words.intersection(keywords(line))))
        return wrong, right


def skill_from_repair(case: FailureCase, by: str) -> Skill:
    """A skill whose example is the repaired program. It costs no model call."""
    return Skill(
        name=case.name,
        description=f"A worked repair of this failure: {case.kind}"[:300],
        advice=case.summary,
        example=case.repaired,
        failures=(case.kind,),
        provenance=Provenance("repair", by),
    )


def skill_from_model(case: FailureCase, client: ModelClient) -> Skill:
    """Ask the model to generalise the case, in one call. Raises `InputError` if the reply is no well-formed skill."""
    if case.repaired:
        system = load_prompt("skill", reference="")
        program = f"It was repaired to:\n```python\n{without_comments(case.repaired)}```"
    else:
        system = load_prompt("skill", reference=f"\n{compact_reference()}")
        program = f"This mistake keeps recurring. The program was:\n```python\n{case.failed_program}```"
    reply = client.ask([Message("system", system), Message("user", f"{case.summary}\n{program}")], "skill")

    text = strip_reasoning(reply.text)
    blocks = [textwrap.dedent(block) for block in _CODE_BLOCK.findall(text)]
    prose = _CODE_BLOCK.sub("\n\n", text)
    advice = _labelled_text("advice", prose)
    if reply.truncated or not blocks or not advice:
        raise InputError("The reply was cut short, or lacks the advice or the program.")
    name = "_".join(re.findall(r"[a-z][a-z0-9]*", _labelled_text("name", prose).lower()))[:40].rstrip("_")
    description = _labelled_text("when", prose) or advice
    advice = advice[:1000]
    if case.repaired:
        advice += f"\n\n{case.summary}"
    return Skill(
        name=name or case.name,
        description=description[:300],
        advice=advice,
        example=blocks[-1],
        code="\n\n".join(blocks[:-1]),
        failures=(case.kind,),
        provenance=Provenance("generalised", client.name),
    )


def _labelled_text(label: str, prose: str) -> str:
    """What follows `Label:`, in bold or not, up to a blank line or the next label."""
    end = r"(?=\n[ \t]*\n|\n[*# ]*(?:name|when|advice)[* ]*:|\Z)"
    found = re.search(rf"^[*# ]*{label}[* ]*:[* ]*(.*?){end}", prose, re.IGNORECASE | re.MULTILINE | re.DOTALL)
    return " ".join(found[1].split()) if found else ""


def _code_lines(program: str) -> list[str]:
    """The program's distinct lines, without indents, blank lines or comment lines."""
    lines = (line.strip() for line in program.split("\n"))
    return list(dict.fromkeys(line for line in lines if line and not line.startswith("#")))
