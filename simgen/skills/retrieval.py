"""The kind of a failure: what findings have in common when they differ only in names and numbers.

Ranking skills by their relevance to a request and to findings: BM25, and the kind of failure.

Whether two skills teach the same thing.
"""

import ast
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from simgen.scene.assets.catalogue import load_catalogue, singular
from simgen.scene.assets.tables import load_room_kinds
from simgen.scene.language import CALLS
from simgen.scene.syntax import parse_code
from simgen.skills.skill import Skill
from simgen.world.findings import Finding

_PREAMBLE = re.compile(r"^(With seed \d+[^:]*: |In the skill \w+: )+")
_PARTICULARS = re.compile(r"""(?<!\w)'[^']*'|"[^"]*"|\([^()]+\)|[\w.]*\d(?:\.?\w)*|(?<=no call )\w+""")
_END_OF_CLAUSE = re.compile(r"\.(?:\s|$)|(?<!\(\)): ")
_WORDS_KEPT = 10


def failure_kind(finding: Finding) -> str:
    """The check, and the first clause of the message with a `_` for each number, name, asset and kind of room."""
    text = _END_OF_CLAUSE.split(_PARTICULARS.sub("_", _PREAMBLE.sub("", finding.message[:1000])), maxsplit=1)[0]
    things = {*load_catalogue().designs, *load_room_kinds(), *finding.objects} - CALLS.keys()
    text = " ".join(
        "_" if things & {word, word.removesuffix("s")} or ("_" in word and word not in CALLS) else word
        for word in re.findall(r"[a-z_]+", text.lower())
    )
    text = re.sub(r"\b_(?:(?: and| of)? _\b)+", "_", text)
    return f"{finding.check}: {' '.join(text.split()[:_WORDS_KEPT])}"


def failure_kinds(findings: Iterable[Finding]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(failure_kind, findings)))


_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75
_SAME_FAILURE = 4.0
"""A skill for the very kind of failure gains as much as from two or three telling words."""
_SHARE_OF_BEST = 0.4
_FINDINGS_READ = 8
_EMPTY = frozenset(
    re.findall(
        r"\w+",
        """about add all also and any are around beside between big but call can each eight eleven exactly few five
        for four from has have here holding how including into its large least long make many metre meter more near
        next nine not number object off one only other place plus program put room scene seven several six small some
        square ten than that the their them then there thing this three twelve two use wall want was were what when
        where which wide with without world you centre middle side""",
    )
)


def words(text: str) -> list[str]:
    """The telling words of a text, in the singular."""
    found = re.findall(r"[^\W\d_]{3,}", text.lower())
    return [stem for word in found if word not in _EMPTY and (stem := singular(word)) not in _EMPTY]


def likeness(a: str, b: str) -> float:
    """The share of two texts' telling words that are in both."""
    first, second = set(words(a)), set(words(b))
    return len(first & second) / max(1, len(first | second))


def rank(skills: Sequence[Skill], query: str, findings: Sequence[Finding] = ()) -> list[Skill]:
    """The relevant skills, best first. One word in common is chance, unless it is much of the query or is a name."""
    findings = findings[:_FINDINGS_READ]
    named = [name for finding in findings for name in re.findall(r"'([^']+)'|no call (\w+)", finding.message)[:1]]
    asked, kinds = set(words(" ".join([query, *map("".join, named)]))), set(failure_kinds(findings))
    texts = [Counter(words(_subject(skill))) for skill in skills]
    holding = Counter(word for text in texts for word in text)
    usual_length = sum(text.total() for text in texts) / max(1, len(texts))
    scored = []
    for skill, text in zip(skills, texts, strict=True):
        shared, same_failure = asked & text.keys(), not kinds.isdisjoint(skill.failures)
        is_named = any(set(words(name)) <= asked for name in (skill.name, *skill.offers.names) if words(name))
        if same_failure or is_named or len(shared) >= 2 or (shared and len(asked) <= 2):
            damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * text.total() / max(1, usual_length))
            score = _SAME_FAILURE * same_failure
            for word in sorted(shared):
                rarity = math.log(1 + (len(texts) - holding[word] + 0.5) / (holding[word] + 0.5))
                score += rarity * text[word] * (_SATURATION + 1) / (text[word] + damping)
            scored.append((score, same_failure, skill))
    scored.sort(key=lambda each: (-each[0], each[2].name))
    return [skill for score, same_failure, skill in scored if same_failure or score >= _SHARE_OF_BEST * scored[0][0]]


def _subject(skill: Skill) -> str:
    """What a skill is about. Its advice is left out, since that is full of the words that any program has."""
    example = skill.request or " ".join(skill.contents)
    return " ".join([skill.name, skill.description, example, *sorted(skill.offers.names)])


_ALIKE = 0.7


def are_duplicates(a: Skill, b: Skill) -> bool:
    """They have the same code. Or neither has any, and they have the same example or say nearly the same."""
    if a.code or b.code:
        return _shape(a.code) == _shape(b.code)
    if _shape(a.example) == _shape(b.example):
        return True
    # The words of a kept repair come from a template, so they are always alike.
    if "repair" in (a.provenance.how, b.provenance.how):
        return False
    return likeness(_prose(a), _prose(b)) >= _ALIKE


def _prose(skill: Skill) -> str:
    return f"{skill.description} {skill.request} {skill.advice}"


def _shape(code: str) -> str:
    """Code without its comments and layout."""
    try:
        return ast.dump(parse_code(code))
    except (SyntaxError, RecursionError):
        return code
