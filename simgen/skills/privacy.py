"""Keeping a user's request out of a skill, which later jobs may send to another provider."""

import io
import re
import tokenize
from dataclasses import replace

from simgen.skills.skill import Skill

_QUOTED_WORDS = 4
"""This many consecutive words from a request count as a quotation of it."""
_REMOVED = "..."
# Chinese, Japanese and Thai put no spaces between words, so each of their characters counts as one.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_STRING = re.compile(r"""(?s)\"\"\".*?\"\"\"|'''.*?'''|"[^"\n]*"|'[^'\n]*'""")
_OPENING_DOCSTRING = re.compile(r"""(?s)\A\s*(\"\"\"|''').*?\1""")


def without_request(skill: Skill, request: str) -> Skill:
    """The skill with no `request`, no quotation of it, and no comments, in which models tend to restate it."""
    # The advice quotes lines of programs.
    advice = re.sub(r"`([^`\n]+)`", lambda quoted: f"`{without_comments(quoted[1])}`", skill.advice)
    # A stored skill keeps its name, which is the key of its score.
    is_stored = bool(skill.request)
    name_quotes_request = skill.name.count("_") > 1 and _REMOVED in _without_quotations(skill.name, request)
    return replace(
        skill,
        name="lesson" if name_quotes_request and not is_stored else skill.name,
        description=_without_quotations(skill.description, request),
        advice=_without_quotations(advice, request),
        example=_program_without(skill.example, request),
        code=_program_without(skill.code, request),
        request="",
    )


def _program_without(program: str, request: str) -> str:
    """The program without comments or quotations. Only strings are searched, as calls may have the same words."""
    program = _OPENING_DOCSTRING.sub("", without_comments(program))
    return _STRING.sub(lambda string: _without_quotations(string[0], request), program)


def without_comments(program: str) -> str:
    """The program without its comments. Every statement stays on its line."""
    lines = program.split("\n")
    try:
        for token in tokenize.generate_tokens(io.StringIO(program).readline):
            if token.type == tokenize.COMMENT:
                row, column = token.start
                lines[row - 1] = lines[row - 1][:column].rstrip()
    except (tokenize.TokenError, SyntaxError):
        # A rejected program may not tokenize. Then every # starts a comment, unless it begins a hex colour.
        lines = [re.sub(r"\s*#(?![0-9a-fA-F]{6}\b).*", "", line) for line in lines]
    return "\n".join(lines)


def _without_quotations(text: str, request: str) -> str:
    """The text with each run of words that comes from the request replaced by an ellipsis."""
    asked = _WORD.findall(request.lower())
    length = min(_QUOTED_WORDS, len(asked))
    # One word is no quotation, and may be a name that the program needs.
    if length < 2:
        return text
    phrases = {tuple(asked[start : start + length]) for start in range(len(asked) - length + 1)}
    found = list(_WORD.finditer(text))
    spans: list[tuple[int, int]] = []
    for first in range(len(found) - length + 1):
        run = found[first : first + length]
        if tuple(word[0].lower() for word in run) not in phrases:
            continue
        start, end = run[0].start(), run[-1].end()
        # Runs that overlap become one span.
        if spans and start <= spans[-1][1]:
            start = spans.pop()[0]
        spans.append((start, end))
    for start, end in reversed(spans):
        text = text[:start] + _REMOVED + text[end:]
    return text
