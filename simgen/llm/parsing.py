"""Parsing a model's reply: the scene program in it, a JSON answer to a schema, or tool calls that the server missed.

The program is the reply's last whole block of Python. Reasoning, prose, earlier drafts and short snippets after it are
left out, and a reply with no fence is trimmed to its code.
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

Output = TypeVar("Output", bound=BaseModel)

INSTRUCTION = "Answer with one JSON object, and nothing else, that follows this JSON Schema:"
_PROBLEMS_SHOWN = 5

_REASONING_TAGS = "think|thinking|thought|reasoning"
_REASONING = re.compile(rf"<({_REASONING_TAGS})>.*?(</\1>|\Z)|\[THINK\].*?(\[/THINK\]|\Z)", re.DOTALL | re.IGNORECASE)
# Some chat templates put the opening tag in the prompt.
_END_OF_REASONING = re.compile(rf"</(?:{_REASONING_TAGS})>|\[/THINK\]|<\|channel\|>final<\|message\|>", re.IGNORECASE)

_FENCE = re.compile(r"(?P<marks>`{3,}|~{3,})[ \t]*(?P<language>[\w+-]*)(?P<rest>.*)")
_PYTHON_NAMES = ("py", "python", "python3")
_PYTHON_OR_UNNAMED = ("", *_PYTHON_NAMES)
_STATEMENT = re.compile(
    r"[A-Za-z_][\w.]*\(|[A-Za-z_][\w.\[\]'\"]*(, ?\w+)* ?[-+*/]?= ?[^= ]|import [\w.]+$|from [\w.]+ import "
    r"|(for|while|if|elif|else|def|class|with|try|except|finally)\b.*[:(\[]\s*(#.*)?$"
)
_ONLY_COMMENTS = re.compile(r'(?:\s|#.*\n|"""[^"]*""")*+')
_PROSE = re.compile(r"[-*>\d. ]*[A-Za-z][\w']*[,!:.*]*( +[\w`*\"'(]|$)|[-*=_]{3,}$")
_STRING_OR_COMMENT = re.compile(r"\"[^\"]*\"|'[^']*'|#.*")
# Every whole program has one of these calls.
_GROUND_OR_ROOM = re.compile(r"^[^#\n]*\b(ground|room)\(", re.MULTILINE)
# Code that uses simgen from outside, as in an example of how to run the program.
_HOST_CODE = re.compile(r"^ *(import|from) (simgen|gymnasium)\b|^ *(\$ |>>> |simgen |pip |python )", re.MULTILINE)
_ELISION = re.compile(r"^ *(# *)?\.\.\.|# .*\b(rest of the|as before)\b", re.MULTILINE)
_NEXT_REQUEST = re.compile(r"\W*Request:")


class InvalidOutputError(ModelError):
    """An answer that did not follow the schema, even after the model was told what was wrong."""


@dataclass(frozen=True)
class _Block:
    """The `code` between two fences. It is not `closed` if the closing fence is missing."""

    code: str
    closed: bool

    @property
    def statements(self) -> int:
        return sum(map(_is_statement, self.code.split("\n")))


def strip_reasoning(reply: str) -> str:
    """The reply without the text that the model has marked as reasoning."""
    return _END_OF_REASONING.split(_REASONING.sub("", reply.replace("\r\n", "\n")))[-1]


def extract_program(reply: str) -> str:
    """The scene program in a reply, even one that was cut short. A reply with nothing like code comes back whole."""
    text = strip_reasoning(reply)
    blocks, outside = _split_blocks(text)
    code = _choose_program(blocks) if any(block.statements for block in blocks) else _unfenced_code(outside)
    if not code:
        code = max((block.code for block in blocks), key=len, default=text)
    return textwrap.dedent(code).strip("\n").rstrip() + "\n"


def _is_statement(line: str) -> bool:
    return _STATEMENT.match(line.strip()) is not None


def _split_blocks(text: str) -> tuple[list[_Block], list[str]]:
    """The fenced blocks of Python, and the lines outside every fence."""
    blocks: list[_Block] = []
    outside: list[str] = []
    inside: list[str] = []
    # The language of the block that is open, or None between blocks.
    language: str | None = None

    def end_block(closed: bool) -> None:
        code = textwrap.dedent("\n".join(inside))
        if language in _PYTHON_OR_UNNAMED and not _HOST_CODE.search(code):
            blocks.append(_Block(code, closed))
        inside.clear()

    for line in text.split("\n"):
        fence = _FENCE.search(line)
        if language is not None:
            if fence is None or line.lstrip().startswith("#"):
                inside.append(line)
            else:
                inside.append(line[: fence.start()])
                opens_another = fence["language"].lower() in _PYTHON_NAMES
                end_block(closed=not opens_another)
                language = "python" if opens_another else None
        elif fence is None:
            if _NEXT_REQUEST.match(line) and (blocks or _unfenced_code(outside)):
                # A small model may go on to invent more examples like those in its prompt.
                break
            outside.append(line)
        elif fence["marks"] in fence["rest"]:
            blocks.append(_one_line_block(fence))
        else:
            language = fence["language"].lower()
    end_block(closed=False)
    return blocks, outside


def _one_line_block(fence: re.Match[str]) -> _Block:
    code = fence["rest"].partition(fence["marks"])[0]
    if fence["language"].lower() not in _PYTHON_OR_UNNAMED:
        # What looked like a language is the first word of the code.
        code = fence["language"] + code
    return _Block(code.strip(), closed=True)


def _choose_program(blocks: list[_Block]) -> str:
    """The last block that is a whole program, since drafts come first. Much shorter blocks are ignored as snippets."""
    whole = [block for block in blocks if _GROUND_OR_ROOM.search(block.code)] or blocks
    whole = [block for block in whole if not _ELISION.search(block.code)] or whole
    longest = max(block.statements for block in whole)
    chosen = [block for block in whole if block.statements >= (longest / 2 if block.closed else longest)][-1]
    # A program may also be given in steps, of which only the first calls ground() or room().
    later = blocks[blocks.index(chosen) + 1 :]
    is_in_steps = _GROUND_OR_ROOM.search(chosen.code) and not any(_GROUND_OR_ROOM.search(step.code) for step in later)
    if is_in_steps and sum(step.statements for step in later) > chosen.statements:
        return "\n".join(block.code.strip("\n") for block in (chosen, *later) if block.statements)
    return chosen.code


def _unfenced_code(lines: list[str]) -> str:
    """The lines from the first statement to the last, without the sentences between."""
    statements = [number for number, line in enumerate(lines) if _is_statement(line)]
    if not statements:
        return ""
    first, last = statements[0], statements[-1]
    indent = len(lines[first]) - len(lines[first].lstrip())
    kept = lines[:first] if _ONLY_COMMENTS.fullmatch("\n".join([*lines[:first], ""])) else []
    open_brackets = 0
    in_string = False
    for number, line in enumerate(lines[first:], first):
        is_continuation = open_brackets > 0 or in_string or not line[: indent + 1].strip()
        if is_continuation or _is_statement(line) or (number < last and not _PROSE.match(line.strip())):
            kept.append(line)
            if line.count('"""') % 2 == 1:
                in_string = not in_string
            code = _STRING_OR_COMMENT.sub("", line)
            open_brackets += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
        elif number > last:
            break
    return "\n".join(kept)


def with_schema(messages: Sequence[Message], output_type: type[BaseModel]) -> list[Message]:
    """The messages, with the schema at the end of the system prompt. Many servers ignore `response_format`."""
    instruction = f"{INSTRUCTION}\n{json.dumps(output_type.model_json_schema())}"
    first, *others = messages
    if first.role == "system":
        return [replace(first, text=f"{first.text}\n\n{instruction}"), *others]
    return [Message("system", instruction), *messages]


def parse_output(text: str, output_type: type[Output]) -> Output:
    """The last JSON object outside the model's reasoning. A `ValueError` says what is wrong, in words for the model."""
    objects = _json_objects(strip_reasoning(text))
    if not objects:
        raise ValueError("It holds no whole JSON object.")
    try:
        return output_type.model_validate_json(objects[-1])
    except ValidationError as error:
        problems = [f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}." for problem in error.errors()]
        raise ValueError(" ".join(problems[:_PROBLEMS_SHOWN])) from None


def with_written_calls(reply: Reply, tools: Sequence[ToolSpec], turn: int) -> Reply:
    """Add the tool calls that a reply writes as JSON in its text, as small models do, unless it has a program."""
    text = strip_reasoning(reply.text)
    if reply.calls or not tools or any(map(_is_statement, text.split("\n"))):
        return reply
    names = [tool.name for tool in tools]
    calls: list[ToolCall] = []
    for written in map(json.loads, _json_objects(text)):
        if written.get("name") in names and isinstance(written.get("arguments"), dict):
            # Some chat templates take only ids of nine letters and digits.
            calls.append(ToolCall(f"c{turn:05d}{len(calls):03d}", written["name"], json.dumps(written["arguments"])))
    return replace(reply, calls=tuple(calls))


def _json_objects(text: str) -> list[str]:
    """The outermost JSON objects since the last malformed one, which may be a draft that the model corrected."""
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
