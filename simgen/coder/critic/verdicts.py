"""Parsing a critic's reply, and turning it into findings that point at objects and lines. Only a clear pass passes.

| Reply                                                                            | Read as           |
|----------------------------------------------------------------------------------|-------------------|
| JSON with a verdict, with or without scores, fences or prose                     | That verdict      |
| A bare "pass", or anything that starts with "fail" or "needs improvement"        | That verdict      |
| A pass with a score under the pass mark                                          | needs improvement |
| Verdicts that disagree                                                           | The worst of them |
| A pass that is cut short, has scores outside 0 to 10 or repeats the placeholders | unreadable        |
| An echo of the question, reasoning with no answer, other prose, nothing          | unreadable        |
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

_MAX_PROBLEMS = 5
_LONGEST_PROBLEM = 300
_MAX_OBJECTS = 8
_VERDICT_WORDS: dict[str, Verdict] = {
    "pass": "pass",
    "passes": "pass",
    "passed": "pass",
    "needs_improvement": "needs_improvement",
    "fail": "fail",
    "fails": "fail",
    "failed": "fail",
}
_PRECEDENCE = ("fail", "needs_improvement", "pass", "unreadable")
# A verdict that is followed by other verdicts ("fail or pass") only echoes the question, so it does not match.
_NEGATIVE = r"(fail(?:s|ed)?|needs[ _-]improvement)\b(?!\W*(?:or\W+)?(?:pass|fail|needs)\b)"
_OPENING = r"[^\w{]*(?:verdict\W*|(?:it|(?:the|this) world) )?"
_BARE_VERDICT = re.compile(rf"{_OPENING}(?:(pass(?:e[sd])?)[^\w?]*|{_NEGATIVE}\W*(.*))", re.IGNORECASE | re.DOTALL)
_NEGATIVE_IN_PROSE = re.compile(rf"verdict\W{{1,8}}(?:is\W+)?{_NEGATIVE}", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"<[^<>]*>|\.\.\.|…")


@dataclass(frozen=True)
class Opinion:
    """A critic's reply, parsed. If it is unreadable, its one problem says what is wrong with it."""

    verdict: Verdict
    scores: dict[str, float] = field(default_factory=dict)
    problems: tuple[str, ...] = ()


def read_opinion(reply: Reply, question: str, criteria: Collection[str], pass_mark: float) -> Opinion:
    """Parse a reply. If verdicts disagree, the worst counts. A pass with a low score becomes `needs_improvement`."""
    text = strip_reasoning(reply.text)
    opinions = _all_opinions(text, question, criteria)
    opinion = min(opinions, key=lambda each: _PRECEDENCE.index(each.verdict), default=Opinion("unreadable"))
    if opinion.verdict == "pass" and any(score < pass_mark for each in opinions for score in each.scores.values()):
        return replace(opinion, verdict="needs_improvement")
    is_doubtful = reply.truncated or any(each.verdict == "unreadable" for each in opinions)
    if opinion.verdict == "unreadable" or (opinion.verdict == "pass" and is_doubtful):
        fault = "was cut short:" if reply.truncated else "was:"
        return Opinion("unreadable", problems=(f"Its reply {fault} {_one_line(text or reply.text)!r}",))
    return opinion


def _all_opinions(text: str, question: str, criteria: Collection[str]) -> list[Opinion]:
    """Every verdict in the text, as JSON, as a bare word or in prose, except any copied from the question."""
    opinions = [
        _parse_answer(answer, criteria)
        for answer, source in _json_answers(text)
        if _without_spaces(source) not in _without_spaces(question)
    ]
    if not opinions and (bare := _BARE_VERDICT.fullmatch(text)):
        opinions.append(Opinion(_parse_verdict(bare[1] or bare[2]), problems=_parse_problems(bare[3])))
    for match in _NEGATIVE_IN_PROSE.finditer(text):
        if match[0] not in question:
            opinions.append(Opinion(_parse_verdict(match[1])))
    return opinions


def _json_answers(text: str) -> Iterator[tuple[dict[str, Any], str]]:
    """Each JSON object that has a verdict, with its text."""
    decoder = json.JSONDecoder(object_pairs_hook=lambda pairs: {_snake_case(key): value for key, value in pairs})
    for opening in re.finditer(r'\{\s*"', text):
        try:
            answer, end = decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            continue
        if "verdict" in answer:
            yield answer, text[opening.start() : end]


def _parse_answer(answer: dict[str, Any], criteria: Collection[str]) -> Opinion:
    verdict = _parse_verdict(answer["verdict"])
    listed_problems = _parse_problems(answer.get("problems"))
    problems = tuple(problem for problem in listed_problems if not _PLACEHOLDER.fullmatch(problem))

    given = answer.get("scores")
    if isinstance(given, list) and len(given) == len(criteria):
        given = dict(zip(criteria, given, strict=True))
    by_name = given if isinstance(given, dict) else answer
    all_scores = {name: _parse_score(by_name[name]) for name in criteria if name in by_name}
    scores = {name: score for name, score in all_scores.items() if score is not None}

    # Scores that cannot be read may be low ones.
    has_unreadable_scores = len(scores) < len(all_scores) or (given and not scores)
    if verdict == "pass" and (has_unreadable_scores or problems != listed_problems):
        return Opinion("unreadable")
    return Opinion(verdict, scores, problems)


def _parse_verdict(word: object) -> Verdict:
    return _VERDICT_WORDS.get(_snake_case(word), "unreadable") if isinstance(word, str) else "unreadable"


def _parse_score(value: object) -> float | None:
    """The number in 7, "7", "7/10" or {"score": 7}."""
    if isinstance(value, dict):
        value = value.get("score")
    number = re.fullmatch(rf"\s*(\d{{1,2}}(?:\.\d+)?)\s*(?:/\s*{BEST_SCORE}\s*)?", str(value))
    return float(number[1]) if number and float(number[1]) <= BEST_SCORE else None


def _parse_problems(listed: object) -> tuple[str, ...]:
    items = listed if isinstance(listed, list) else [listed]
    problems = []
    for item in filter(None, items):
        text = ": ".join(map(_as_text, item.values())) if isinstance(item, dict) else _as_text(item)
        if _snake_case(text) not in ("none", "n_a") and _one_line(text):
            problems.append(_one_line(text))
    return tuple(dict.fromkeys(problems))[:_MAX_PROBLEMS]


def _as_text(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _snake_case(text: str) -> str:
    return "_".join(re.findall(r"[^\W_]+|\?", text.lower()))


def _without_spaces(text: str) -> str:
    return "".join(text.lower().split())


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())[:_LONGEST_PROBLEM]


def critic_findings(opinion: Opinion, world: World, criteria: dict[str, str]) -> list[Finding]:
    """The opinion as findings. Anything but a pass gives at least one error."""
    if opinion.verdict == "unreadable":
        return [Finding("critic", f"The critic gave no readable verdict. {opinion.problems[0]}")]
    if opinion.problems or opinion.verdict == "pass":
        severity: Severity = "warning" if opinion.verdict == "pass" else "error"
        return [_as_finding(problem, world, severity) for problem in opinion.problems]
    if opinion.scores:
        name, score = min(opinion.scores.items(), key=lambda pair: pair[1])
        return [Finding("critic", f"The critic's lowest score is {score:g} of {BEST_SCORE}, for: {criteria[name]}")]
    return [Finding("critic", "The critic gave no reason for its verdict. Follow the request more closely.")]


def _as_finding(problem: str, world: World, severity: Severity) -> Finding:
    """A finding that points at the objects which the problem names, and at the line that made them."""
    words = re.findall(r"[\w-]+(?:\.[\w-]+)*", problem.lower())
    rooms = [room for room in world.rooms if room.id.lower() in words]
    objects = [item for item in world.objects if not item.is_wall]
    in_rooms = [item for item in objects if any(item.id.startswith(f"{room.id}.") for room in rooms)]
    candidates = in_rooms or objects
    named = _named_by_id(words, objects, candidates) or _named_by_category(words, candidates)
    blamed: list[SceneObject | Room] = [*named, *rooms]
    line = next((each.line for each in blamed if each.line is not None), None)
    return Finding("critic", problem, tuple(item.id for item in named[:_MAX_OBJECTS]), line, severity)


def _named_by_id(words: list[str], objects: list[SceneObject], candidates: list[SceneObject]) -> list[SceneObject]:
    """The objects whose ids are among the words. An id with no room prefix counts if just one candidate has it."""
    named: list[SceneObject] = []
    for word in words:
        found = [item for item in objects if item.id.lower() == word]
        if not found:
            found = [item for item in candidates if short_id(item).lower() == word]
        if len(found) == 1 and found[0] not in named:
            named.append(found[0])
    return named


def _named_by_category(words: list[str], objects: list[SceneObject]) -> list[SceneObject]:
    """The objects of the first category that is named, or none if they come from several lines of the program."""
    text = " ".join(words).replace("_", " ")
    mentions = []
    for category in {item.category for item in objects}:
        if found := re.search(rf"\b{re.escape(category.lower().replace('_', ' '))}(e?s)?\b", text):
            mentions.append((found.start(), -len(category), category))
    if not mentions:
        return []
    _, _, first = min(mentions)
    named = [item for item in objects if item.category == first]
    return named if len({item.line for item in named}) == 1 else []
