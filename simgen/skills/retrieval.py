"""Ranking skills by their relevance to a request and to findings: BM25, and the kind of failure."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from simgen.scene.plurals import singular
from simgen.skills.failures import failure_kinds
from simgen.skills.skill import Skill
from simgen.world.findings import Finding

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
