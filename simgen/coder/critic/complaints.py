"""A critic's opinion as findings, which point at the objects and the line that a complaint is about."""

import re

from simgen.coder.critic.inventory import short_id
from simgen.coder.critic.rubric import BEST_SCORE
from simgen.coder.critic.verdicts import Opinion
from simgen.world.findings import Finding, Severity
from simgen.world.world import Room, SceneObject, World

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
