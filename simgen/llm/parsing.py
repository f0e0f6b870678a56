"""Getting the wanted part out of a model's reply.

JSON in a model's text: an instance of a pydantic model that was asked for, or a tool call that a server missed.
"""

import json
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from simgen.core.errors import ModelError
from simgen.llm.messages import Message, Reply, ToolCall, ToolSpec

_THOUGHTS = "think|thinking|thought|reasoning"
_THINKING = re.compile(rf"<({_THOUGHTS})>.*?(</\1>|\Z)|\[THINK\].*?(\[/THINK\]|\Z)", re.DOTALL | re.IGNORECASE)
# Some chat templates put the opening tag in the prompt.
_END_OF_THINKING = re.compile(rf"</(?:{_THOUGHTS})>|\[/THINK\]|<\|channel\|>final<\|message\|>", re.IGNORECASE)

_FENCE = re.compile(r"(`{3,}|~{3,})[ \t]*([\w+-]*)(.*)")
_PYTHON = ("", "py", "python", "python3")
_CODE = re.compile(
    r"[A-Za-z_][\w.]*\(|[A-Za-z_][\w.\[\]'\"]*(, ?\w+)* ?[-+*/]?= ?[^= ]|import [\w.]+$|from [\w.]+ import "
    r"|(for|while|if|elif|else|def|class|with|try|except|finally)\b.*[:(\[]\s*(#.*)?$"
)
_PREAMBLE = re.compile(r'(?:\s|#.*\n|"""[^"]*""")*+')
_PROSE = re.compile(r"[-*>\d. ]*[A-Za-z][\w']*[,!:.*]*( +[\w`*\"'(]|$)|[-*=_]{3,}$")
# Every world starts from ground or from a room.
_FOUNDATION = re.compile(r"^[^#\n]*\b(ground|room)\(", re.MULTILINE)
_HOST_CODE = re.compile(r"^ *(import|from) (simgen|gymnasium)\b|^ *(\$ |>>> |simgen |pip |python )", re.MULTILINE)
_ELISION = re.compile(r"^ *(# *)?\.\.\.|# .*\b(rest of the|as before)\b", re.MULTILINE)
_NEXT_REQUEST = re.compile(r"\W*Request:")


@dataclass(frozen=True)
class _Block:
    code: str
    closed: bool

    @property
    def size(self) -> int:
        return sum(bool(_CODE.match(line.strip())) for line in self.code.split("\n"))


def strip_reasoning(reply: str) -> str:
    return _END_OF_THINKING.split(_THINKING.sub("", reply.replace("\r\n", "\n")))[-1]


def has_code(text: str) -> bool:
    """Whether any line reads as a statement of Python."""
    return any(_CODE.match(line.strip()) for line in text.split("\n"))


def extract_program(reply: str) -> str:
    """The scene program in a reply, even one that was cut short. A reply with nothing like code comes back whole."""
    text = strip_reasoning(reply)
    blocks, outside = _blocks(text)
    code = _program(blocks) if any(block.size for block in blocks) else _unfenced(outside)
    if not code:
        code = max((block.code for block in blocks), key=len, default=text)
    return textwrap.dedent(code).strip("\n").rstrip() + "\n"


def _blocks(text: str) -> tuple[list[_Block], list[str]]:
    """The fenced blocks of Python, and the lines outside every fence."""
    blocks: list[_Block] = []
    outside: list[str] = []
    lines: list[str] = []
    language: str | None = None

    def close(closed: bool) -> None:
        if language in _PYTHON and not _HOST_CODE.search(code := textwrap.dedent("\n".join(lines))):
            blocks.append(_Block(code, closed))
        lines.clear()

    for line in text.split("\n"):
        fence = _FENCE.search(line)
        if fence is None or (language is not None and line.lstrip().startswith("#")):
            if language is not None:
                lines.append(line)
            elif _NEXT_REQUEST.match(line) and (blocks or _unfenced(outside)):
                # A small model may go on to invent more examples like those in its prompt.
                break
            else:
                outside.append(line)
        elif language is not None:
            lines.append(line[: fence.start()])
            reopened = fence[2].lower() in _PYTHON[1:]
            close(closed=not reopened)
            language = "python" if reopened else None
        elif fence[1] in fence[3]:
            inline = fence[3].partition(fence[1])[0]
            blocks.append(_Block((inline if fence[2].lower() in _PYTHON else fence[2] + inline).strip(), True))
        else:
            language = fence[2].lower()
    close(closed=False)
    return blocks, outside


def _program(blocks: list[_Block]) -> str:
    """The last block that is a whole program, since drafts come first. A far shorter one is a snippet."""
    whole = [block for block in blocks if _FOUNDATION.search(block.code)] or blocks
    whole = [block for block in whole if not _ELISION.search(block.code)] or whole
    largest = max(block.size for block in whole)
    chosen = [block for block in whole if block.size * (2 if block.closed else 1) >= largest][-1]
    # A program may also be given in steps, of which only the first lays the ground.
    steps = blocks[blocks.index(chosen) + 1 :]
    in_steps = _FOUNDATION.search(chosen.code) and not any(_FOUNDATION.search(step.code) for step in steps)
    if in_steps and sum(step.size for step in steps) > chosen.size:
        return "\n".join(block.code.strip("\n") for block in (chosen, *steps) if block.size)
    return chosen.code


def _unfenced(lines: list[str]) -> str:
    """From the first line of code to the last, without the sentences between."""
    starts = [number for number, line in enumerate(lines) if _CODE.match(line.strip())]
    if not starts:
        return ""
    margin = len(lines[starts[0]]) - len(lines[starts[0]].lstrip())
    opening = lines[: starts[0]]
    kept = opening if _PREAMBLE.fullmatch("\n".join([*opening, ""])) else []
    depth, in_string = 0, False
    for number, line in enumerate(lines[starts[0] :], starts[0]):
        continues = depth > 0 or in_string or not line[: margin + 1].strip()
        if continues or _CODE.match(line.strip()) or (number < starts[-1] and not _PROSE.match(line.strip())):
            kept.append(line)
            in_string ^= line.count('"""') % 2 == 1
            bare = re.sub(r"\"[^\"]*\"|'[^']*'|#.*", "", line)
            depth += sum(map(bare.count, "([{")) - sum(map(bare.count, ")]}"))
        elif number > starts[-1]:
            break
    return "\n".join(kept)


Output = TypeVar("Output", bound=BaseModel)

INSTRUCTION = "Answer with one JSON object, and nothing else, that follows this JSON Schema:"
_PROBLEMS_SHOWN = 5


class InvalidOutputError(ModelError):
    """A model's answer did not follow the schema, even after the model was told what was wrong."""


def with_schema(messages: Sequence[Message], output_type: type[BaseModel]) -> list[Message]:
    """The messages, with the schema at the end of the system prompt. Many servers ignore `response_format`."""
    instruction = f"{INSTRUCTION}\n{json.dumps(output_type.model_json_schema())}"
    first, *others = messages
    if first.role == "system":
        return [replace(first, text=f"{first.text}\n\n{instruction}"), *others]
    return [Message("system", instruction), *messages]


def parse_output(text: str, output_type: type[Output]) -> Output:
    """The last JSON object outside the model's thoughts. A `ValueError` says what is wrong, in words for the model."""
    objects = _json_objects(strip_reasoning(text))
    if not objects:
        raise ValueError("It holds no whole JSON object.")
    try:
        return output_type.model_validate_json(objects[-1])
    except ValidationError as error:
        problems = [f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}." for problem in error.errors()]
        raise ValueError(" ".join(problems[:_PROBLEMS_SHOWN])) from None


def with_written_calls(reply: Reply, tools: Sequence[ToolSpec], turn: int) -> Reply:
    """The reply with the calls that it spells out as JSON, as small models do, unless it gives a program."""
    text = strip_reasoning(reply.text)
    if reply.calls or not tools or has_code(text):
        return reply
    names = [tool.name for tool in tools]
    calls: list[ToolCall] = []
    for written in map(json.loads, _json_objects(text)):
        if written.get("name") in names and isinstance(written.get("arguments"), dict):
            # Some chat templates take only ids of nine letters and digits.
            calls.append(ToolCall(f"c{turn:05d}{len(calls):03d}", written["name"], json.dumps(written["arguments"])))
    return replace(reply, calls=tuple(calls))


def _json_objects(text: str) -> list[str]:
    """The outermost JSON objects since the last malformed one, which may be a draft that the model went on to mend."""
    decoder = json.JSONDecoder()
    objects: list[str] = []
    end = 0
    is_after_malformed = False
    for opening in re.finditer(r'\{\s*["}]', text):
        start = opening.start()
        # The inner objects of a malformed one must not pass for the answer. They do not begin a line.
        if start < end or (is_after_malformed and text[start - 1] != "\n"):
            continue
        try:
            _, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            objects.clear()
            is_after_malformed = True
        else:
            objects.append(text[start:end])
    return objects
