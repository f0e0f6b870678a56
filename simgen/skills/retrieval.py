"""Comparing skills with requests, with findings and with each other.

Skills are ranked by BM25 against the request and the names that the findings quote, with a bonus for the same kind of
failure. A finding's kind is its check and the first clause of its message, without names and numbers, such as
"overlap: _ overlaps _ by _ m".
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

_BM25_K1 = 1.2
_BM25_B = 0.75
_SAME_FAILURE_BONUS = 4.0
"""The bonus for a skill that covers the same kind of failure. It is worth two or three keywords."""
_MIN_SHARE_OF_BEST_SCORE = 0.4
_FINDINGS_READ = 8
_DUPLICATE_SIMILARITY = 0.7
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """about add all also and any are around beside between big but call can each eight eleven exactly few five
        for four from has have here holding how including into its large least long make many metre meter more near
        next nine not number object off one only other place plus program put room scene seven several six small some
        square ten than that the their them then there thing this three twelve two use wall want was were what when
        where which wide with without world you centre middle side""",
    )
)

_PREAMBLE = re.compile(r"^(With seed \d+[^:]*: |In the skill \w+: )+")
_NAMES_AND_NUMBERS = re.compile(r"""(?<!\w)'[^']*'|"[^"]*"|\([^()]+\)|[\w.]*\d(?:\.?\w)*|(?<=no call )\w+""")
_END_OF_CLAUSE = re.compile(r"\.(?:\s|$)|(?<!\(\)): ")
_QUOTED_NAME = re.compile(r"'([^']+)'|no call (\w+)")
_WORDS_IN_A_KIND = 10


def failure_kind(finding: Finding) -> str:
    """The check, and the first clause of the message with a `_` for each number, name, asset and kind of room."""
    message = _PREAMBLE.sub("", finding.message[:1000])
    clause = _END_OF_CLAUSE.split(_NAMES_AND_NUMBERS.sub("_", message), maxsplit=1)[0]
    names = {*load_catalogue().designs, *load_room_kinds(), *finding.objects} - CALLS.keys()

    def is_name(word: str) -> bool:
        return word in names or word.removesuffix("s") in names or ("_" in word and word not in CALLS)

    text = " ".join("_" if is_name(word) else word for word in re.findall(r"[a-z_]+", clause.lower()))
    # A list of names counts as one.
    text = re.sub(r"\b_(?:(?: and| of)? _\b)+", "_", text)
    return f"{finding.check}: {' '.join(text.split()[:_WORDS_IN_A_KIND])}"


def failure_kinds(findings: Iterable[Finding]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(failure_kind, findings)))


def keywords(text: str) -> list[str]:
    """The words of a text in the singular, without short words and stop words."""
    words = [word for word in re.findall(r"[^\W\d_]{3,}", text.lower()) if word not in _STOP_WORDS]
    return [stem for stem in map(singular, words) if stem not in _STOP_WORDS]


def similarity(first: str, second: str) -> float:
    """The Jaccard index of two texts' keywords."""
    first_words = set(keywords(first))
    second_words = set(keywords(second))
    return len(first_words & second_words) / max(1, len(first_words | second_words))


def rank(skills: Sequence[Skill], query: str, findings: Sequence[Finding] = ()) -> list[Skill]:
    """The relevant skills, best first.

    A skill is relevant if it is for the same kind of failure, if the query names it or something that it offers, or if
    it shares two keywords with the query. One is enough if the query has only two.
    """
    findings = findings[:_FINDINGS_READ]
    matches = filter(None, (_QUOTED_NAME.search(finding.message) for finding in findings))
    terms = set(keywords(" ".join([query, *(match[1] or match[2] for match in matches)])))
    kinds = set(failure_kinds(findings))
    documents = [Counter(keywords(_indexed_text(skill))) for skill in skills]
    document_frequency = Counter(word for document in documents for word in document)
    mean_length = sum(document.total() for document in documents) / max(1, len(documents))

    scored = []
    for skill, document in zip(skills, documents, strict=True):
        shared = terms & document.keys()
        same_failure = not kinds.isdisjoint(skill.failures)
        is_named = any(set(keywords(name)) <= terms for name in (skill.name, *skill.offers.names) if keywords(name))
        if not (same_failure or is_named or len(shared) >= 2 or (shared and len(terms) <= 2)):
            continue
        length_norm = _BM25_K1 * (1 - _BM25_B + _BM25_B * document.total() / max(1, mean_length))
        score = _SAME_FAILURE_BONUS if same_failure else 0.0
        for word in sorted(shared):
            idf = math.log(1 + (len(documents) - document_frequency[word] + 0.5) / (document_frequency[word] + 0.5))
            score += idf * document[word] * (_BM25_K1 + 1) / (document[word] + length_norm)
        scored.append((score, same_failure, skill))

    scored.sort(key=lambda each: (-each[0], each[2].name))
    threshold = _MIN_SHARE_OF_BEST_SCORE * max((score for score, _, _ in scored), default=0)
    return [skill for score, same_failure, skill in scored if same_failure or score >= threshold]


def _indexed_text(skill: Skill) -> str:
    """The text by which a skill is retrieved. The advice is left out, since its words are common to all programs."""
    example = skill.request or " ".join(skill.contents)
    return " ".join([skill.name, skill.description, example, *sorted(skill.offers.names)])


def are_duplicates(first: Skill, second: Skill) -> bool:
    """Whether two skills have the same code, or with no code the same example or 70% of their keywords in common."""
    if first.code or second.code:
        return syntax_key(first.code) == syntax_key(second.code)
    if syntax_key(first.example) == syntax_key(second.example):
        return True
    # A skill that was made from a repair has templated prose, which is always similar.
    if "repair" in (first.provenance.how, second.provenance.how):
        return False
    return similarity(_prose(first), _prose(second)) >= _DUPLICATE_SIMILARITY


def _prose(skill: Skill) -> str:
    return f"{skill.description} {skill.request} {skill.advice}"


def syntax_key(code: str) -> str:
    """A text that is the same for programs which differ only in comments and layout."""
    try:
        return ast.dump(parse_code(code))
    except (SyntaxError, RecursionError):
        return code
