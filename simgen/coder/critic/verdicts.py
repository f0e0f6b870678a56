"""Reading a critic's reply. Only a clear pass is a pass.

A critic's opinion as findings, which point at the objects and the line that a complaint is about.
"""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from simgen.coder.critic.questions import BEST_SCORE, short_id
from simgen.core.errors import printable
from simgen.llm.messages import Reply
from simgen.llm.parsing import strip_reasoning
from simgen.world.findings import Finding, Severity, Verdict
from simgen.world.world import Room, SceneObject, World

_MOST_PROBLEMS, _LONGEST = 5, 300
_WORDS: dict[str, Verdict] = {
    "pass": "pass",
    "passes": "pass",
    "passed": "pass",
    "needs_improvement": "needs_improvement",
    "fail": "fail",
    "fails": "fail",
    "failed": "fail",
}
_WORST_FIRST = ("fail", "needs_improvement", "pass", "unreadable")
# A word that is followed by its alternatives is the question, repeated.
_AGAINST = r"(fail(?:s|ed)?|needs[ _-]improvement)\b(?!\W*(?:or\W+)?(?:pass|fail|needs)\b)"
_OPENING = r"[^\w{]*(?:verdict\W*|(?:it|(?:the|this) world) )?"
_BARE = re.compile(rf"{_OPENING}(?:(pass(?:e[sd])?)[^\w?]*|{_AGAINST}\W*(.*))", re.IGNORECASE | re.DOTALL)
_SAID_AGAINST = re.compile(rf"verdict\W{{1,8}}(?:is\W+)?{_AGAINST}", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"<[^<>]*>|\.\.\.|…")


@dataclass(frozen=True)
class Opinion:
    """A reply as it was understood. The one problem of an unreadable one says what is wrong with it."""

    verdict: Verdict
    scores: dict[str, float] = field(default_factory=dict)
    problems: tuple[str, ...] = ()


def read_opinion(reply: Reply, question: str, criteria: Collection[str], pass_mark: float) -> Opinion:
    """Of verdicts that disagree the worst counts, and a pass with a score under the mark needs improvement."""
    text = strip_reasoning(reply.text)
    answers = [answer for answer, source in _answers(text) if _squeezed(source) not in _squeezed(question)]
    opinions = [_from_json(answer, criteria) for answer in answers]
    if not answers and (bare := _BARE.fullmatch(text)):
        opinions.append(Opinion(_verdict(bare[1] or bare[2]), problems=_problems(bare[3])))
    opinions += [Opinion(_verdict(said[1])) for said in _SAID_AGAINST.finditer(text) if said[0] not in question]
    opinion = min(opinions, key=lambda each: _WORST_FIRST.index(each.verdict), default=Opinion("unreadable"))
    if opinion.verdict == "pass" and any(score < pass_mark for each in opinions for score in each.scores.values()):
        return replace(opinion, verdict="needs_improvement")
    doubtful = reply.truncated or any(each.verdict == "unreadable" for each in opinions)
    if opinion.verdict == "unreadable" or (opinion.verdict == "pass" and doubtful):
        fault = "was cut short:" if reply.truncated else "was:"
        return Opinion("unreadable", problems=(f"Its reply {fault} {_tidy(text or reply.text)!r}",))
    return opinion


def _answers(text: str) -> Iterator[tuple[dict[str, Any], str]]:
    """Each JSON object that has a verdict, with its text."""
    decoder = json.JSONDecoder(object_pairs_hook=lambda pairs: {_key(key): value for key, value in pairs})
    for opening in re.finditer(r'\{\s*"', text):
        try:
            answer, end = decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            continue
        if "verdict" in answer:
            yield answer, text[opening.start() : end]


def _from_json(answer: dict[str, Any], criteria: Collection[str]) -> Opinion:
    verdict, problems, given = _verdict(answer["verdict"]), _problems(answer.get("problems")), answer.get("scores")
    if isinstance(given, list) and len(given) == len(criteria):
        given = dict(zip(criteria, given, strict=True))
    named = given if isinstance(given, dict) else answer
    scores = {name: _score(named[name]) for name in criteria if name in named}
    sound = {name: score for name, score in scores.items() if score is not None}
    meant = tuple(problem for problem in problems if not _PLACEHOLDER.fullmatch(problem))
    # Scores that cannot be read may be low ones.
    if verdict == "pass" and (len(sound) < len(scores) or (given and not sound) or meant != problems):
        return Opinion("unreadable")
    return Opinion(verdict, sound, meant)


def _verdict(word: object) -> Verdict:
    return _WORDS.get(_key(word), "unreadable") if isinstance(word, str) else "unreadable"


def _score(value: object) -> float | None:
    """7, "7", "7/10" or {"score": 7}."""
    value = value.get("score") if isinstance(value, dict) else value
    number = re.fullmatch(rf"\s*(\d{{1,2}}(?:\.\d+)?)\s*(?:/\s*{BEST_SCORE}\s*)?", str(value))
    return float(number[1]) if number and float(number[1]) <= BEST_SCORE else None


def _problems(listed: object) -> tuple[str, ...]:
    items = listed if isinstance(listed, list) else [listed]
    texts = (
        ": ".join(map(_words, item.values())) if isinstance(item, dict) else _words(item) for item in items if item
    )
    tidy = (_tidy(text) for text in texts if _key(text) not in ("none", "n_a"))
    return tuple(dict.fromkeys(filter(None, tidy)))[:_MOST_PROBLEMS]


def _words(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _key(text: str) -> str:
    return "_".join(re.findall(r"[^\W_]+|\?", text.lower()))


def _squeezed(text: str) -> str:
    return "".join(text.lower().split())


def _tidy(text: str) -> str:
    return " ".join(printable(text).split())[:_LONGEST]


_MOST_OBJECTS = 8


def critic_findings(opinion: Opinion, world: World, criteria: dict[str, str]) -> list[Finding]:
    """Anything but a pass gives at least one error."""
    if opinion.verdict == "unreadable":
        return [Finding("critic", f"The critic gave no readable verdict. {opinion.problems[0]}")]
    if opinion.problems or opinion.verdict == "pass":
        severity: Severity = "warning" if opinion.verdict == "pass" else "error"
        return [_pointed(problem, world, severity) for problem in opinion.problems]
    if opinion.scores:
        name, score = min(opinion.scores.items(), key=lambda pair: pair[1])
        return [Finding("critic", f"The critic's lowest score is {score:g} of {BEST_SCORE}, for: {criteria[name]}")]
    return [Finding("critic", "The critic gave no reason for its verdict. Follow the request more closely.")]


def _pointed(problem: str, world: World, severity: Severity) -> Finding:
    words = re.findall(r"[\w-]+(?:\.[\w-]+)*", problem.lower())
    rooms = [room for room in world.rooms if room.id.lower() in words]
    things = [item for item in world.objects if not item.is_wall]
    near = [item for item in things if any(item.id.startswith(f"{room.id}.") for room in rooms)] or things
    items = _by_id(words, things, near) or _by_category(words, near)
    blamed: list[SceneObject | Room] = [*items, *rooms]
    line = next((each.line for each in blamed if each.line is not None), None)
    return Finding("critic", problem, tuple(item.id for item in items[:_MOST_OBJECTS]), line, severity)


def _by_id(words: list[str], things: list[SceneObject], near: list[SceneObject]) -> list[SceneObject]:
    """An id without its room counts if just one of the things that are `near` has it."""
    items: list[SceneObject] = []
    for word in words:
        found = [item for item in things if item.id.lower() == word]
        found = found or [item for item in near if short_id(item).lower() == word]
        items += [item for item in found if len(found) == 1 and item not in items]
    return items


def _by_category(words: list[str], things: list[SceneObject]) -> list[SceneObject]:
    """The objects of the first category that is named, unless several lines made them and any might be meant."""
    text = " ".join(words).replace("_", " ")
    mentions = [
        (found.start(), -len(category), category)
        for category in {item.category for item in things}
        if (found := re.search(rf"\b{re.escape(category.lower().replace('_', ' '))}(e?s)?\b", text))
    ]
    items = [item for item in things if item.category == min(mentions)[2]] if mentions else []
    return items if len({item.line for item in items}) == 1 else []
