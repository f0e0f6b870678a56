"""Normalization: rewriting paraphrases into the one plain form that the later stages parse.

The rules are data, in `assets/words/grammar.yaml`. This module compiles their notation and applies them.
"""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal, Protocol

from pydantic import BaseModel

from simgen.core.files.readers import read_yaml
from simgen.rule_coder import vocabulary as vocab

PassName = Literal["sentence", "layout", "command", "scope", "clause", "expression"]

_ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
NUMBER_WORDS = {word: value for value, word in enumerate(f"{_ONES} seventeen eighteen nineteen".split())}
NUMBER_WORDS |= {word: 20 + 10 * index for index, word in enumerate(TENS)}
SPELT_NUMBER = rf"(?:(?:{'|'.join(TENS)})[\s-]+)?(?:{'|'.join(NUMBER_WORDS)})\b"
NUMBER = rf"(?:\d{{1,9}}\b|{SPELT_NUMBER})"
UNIT = r"(?:metres?|meters?|cm|mm|km|m|ft|feet|foot|inches|inch)"

# The classes that the grammar's notation cannot express, as regular expressions.
_BUILT_IN_CLASSES = {
    "word": r"\w+",
    "plural": r"\w+s(?<!less)",
    "digit": r"\d\w*",
    "number": NUMBER,
    "decimal": rf"\d{{1,9}}(?:\.\d{{1,9}})?|{SPELT_NUMBER}",
    "unit": UNIT,
    "thing": r"(?:(?! and )[^,.;!]|\.(?=\d))+?",
    "start": r"^|(?<=[.;!,] )|(?<= and )|(?<= but )",
    "stop": r"[,;!]|\.(?!\d)|and|but|plus|then|$",
}
_NOTATION = re.compile(r"<\w+>|\{\w+\}|\w+|.")
_BRACKETS = {"(": ")", "[": "]"}
# A space in a rule matches a word boundary and an optional space, since optional words may be absent.
_BOUNDARY = r"(?:(?<!\w)|(?!\w)) ?"
_PHRASE_START = re.compile(r"\d[\d.]*\w*|\w+|[^\w\s]")

# Punctuation and shorthand in a request, as regular expressions and what replaces them.
_PUNCTUATION = (
    (r"[!?]|\n\s*\n|\n(?=[^\n]*:)", " . "),
    # Lists with bullets.
    (r"(?<=[:,.;])\s*\n\s*[-*\u2022]?", " "),
    (r"\n\s*[-*\u2022](?=\s)", ", "),
    (r"\s+", " "),
    (r"\bw/o\b", "without"),
    (r"\bw/", "with "),
    (r"&|\+|\b(?:as well as|along with|together with|in addition to)\b", " and "),
    # Dashes.
    (r"(?<=\d)\u2013(?=\d)", "-"),
    (r"\u2014|\u2013| --? ", ", "),
    # Parentheses around a size or a count are dropped. Any others list contents, and become "with".
    (r"\(((?:about |approx\.? )?[\d.]+[^(),]{0,14}(?:m|2|\u00b2|ft|metres|meters)|x? ?\d+|each)\)", r" \1 "),
    (r"\(([^()]*)\)", r" with \1 ;"),
    # "4x crates" and "crates x4".
    (r"\b(\d+) ?x (?=[a-z]{3})", r"\1 "),
    (r"(?<=[a-z]{3}) x ?(\d+)(?= *(?:[,.;]|and\b|but\b|plus\b|$))", r" \1"),
    (r"\b(approx|sq)\.", r"\1"),
)


class WordLog(Protocol):
    """A recorder of ignored words. `ParsedRequest` implements it."""

    def ignore(self, *words: str, about: str = "") -> None: ...


class _Grammar(BaseModel):
    classes: dict[str, str]
    passes: dict[PassName, dict[str, str]]


@dataclass(frozen=True)
class _Rule:
    pattern: re.Pattern[str]
    plain_form: str


def fold_characters(text: str) -> str:
    """The text in lower case, without apostrophes, and with a plain x for the multiplication sign."""
    return re.sub("['\u2019]", "", text.lower()).replace("\u00d7", "x").strip()


def normalize_request(request: str, log: WordLog) -> str:
    """A request in its plain form. Words that the plain form leaves out go to the `log`."""
    text = fold_characters(request)
    for pattern, replacement in _PUNCTUATION:
        text = re.sub(pattern, replacement, text)
    return rewrite(rewrite(text, "sentence", log), "layout", log)


def rewrite(text: str, pass_name: PassName, log: WordLog | None = None) -> str:
    """The text after one pass of the grammar, which replaces the longest phrase that starts at each word."""
    text = " ".join(text.split())
    pieces = []
    consumed = 0
    for word in _PHRASE_START.finditer(text):
        if word.start() < consumed:
            continue
        matches = [(found, rule) for rule in _rules(pass_name) if (found := rule.pattern.match(text, word.start()))]
        if not matches:
            continue
        found, rule = max(matches, key=lambda match: len(match[0][0].rstrip()))
        pieces += [text[consumed : found.start()], " ", _plain_form(rule, found, log)]
        consumed = found.start() + len(found[0].rstrip())
    pieces.append(text[consumed:])
    return " ".join("".join(pieces).split()).replace(" ,", ",")


def _plain_form(rule: _Rule, found: re.Match[str], log: WordLog | None) -> str:
    """The replacement for a match. Captured words that it does not use are logged, so no rule drops one silently."""
    if rule.plain_form == "=":
        return found[0].rstrip()
    slots = {name: words.strip() for name, words in found.groupdict(default="").items()}
    for name, words in slots.items():
        if log is not None and f"{{{name}}}" not in rule.plain_form:
            lost = [word for word in words.split() if word not in vocab.NEUTRAL and word not in vocab.CONNECTIVES]
            log.ignore(*lost, about=_quote(found))
    return rule.plain_form.format(**slots)


def _quote(found: re.Match[str]) -> str:
    """The matched words, for a message. A match that ends in "of", such as "a stack of", includes the next noun."""
    words = found[0].split()
    if words[-1] == "of":
        following = found.string[found.end() :].split()
        has_article = bool(following) and following[0] in vocab.ARTICLES
        words += following[: 2 if has_article else 1]
    return " ".join(words).strip(" ,.;")


@cache
def _grammar() -> _Grammar:
    return read_yaml(vocab.WORDS_FOLDER / "grammar.yaml", _Grammar)


@cache
def _rules(pass_name: PassName) -> list[_Rule]:
    return [
        _Rule(re.compile(f"(?:{_to_regex(phrase)}){_BOUNDARY}"), plain_form)
        for plain_form, phrases in _grammar().passes[pass_name].items()
        for phrase in phrases.splitlines()
    ]


def _to_regex(phrase: str) -> str:
    return _read_symbols(_NOTATION.findall(phrase))


def _read_symbols(symbols: list[str], closing: str = "") -> str:
    """The regular expression for the symbols up to a `closing` bracket. They are removed from the list."""
    regex = ""
    while symbols and symbols[0] != closing:
        regex += _read_item(symbols)
    del symbols[:1]
    return regex


def _read_item(symbols: list[str]) -> str:
    symbol = symbols.pop(0)
    if symbol in _BRACKETS:
        group = f"(?:{_read_symbols(symbols, _BRACKETS[symbol])})"
        return f"{group}?" if symbol == "[" else group
    if symbol in ("&", "!"):
        ahead = ""
        while symbols and symbols[0] not in (" ", "|", ")", "]"):
            ahead += _read_item(symbols)
        # The space before a lookahead is optional, so the lookahead has to skip it too.
        return f"(?{'=' if symbol == '&' else '!'} ?{ahead}{_BOUNDARY})"
    if symbol[0] in "<{":
        name = symbol[1:-1]
        class_name = name.rstrip("0123456789")
        body = _BUILT_IN_CLASSES.get(class_name) or _to_regex(_grammar().classes[class_name])
        return f"(?P<{name}>{body})" if symbol[0] == "{" else f"(?:{body})"
    return {" ": _BOUNDARY, "|": "|"}.get(symbol, re.escape(symbol))
