"""The tool that reads the language's reference.

The tool that searches the catalogue.

The tools that search the skill library, and add to it.
"""

import difflib
import re

from pydantic import Field

from simgen.coder.skill_learning.validation import add_skill
from simgen.coder.tools.context import ToolArguments, ToolContext, ToolResult
from simgen.generation.family import list_families, load_family
from simgen.rule_coder.program.codegen import plural
from simgen.scene.assets.catalogue import Catalogue, load_catalogue
from simgen.scene.assets.designs import AssetDesign
from simgen.scene.assets.tables import load_room_kinds
from simgen.scene.reference import TOPICS, reference
from simgen.skills.privacy import without_request
from simgen.skills.skill import Skill


class _Reading(ToolArguments):
    topic: str = Field(
        "", max_length=100, description=f"A call, an example's name, or one of: {', '.join(TOPICS)}. By default all."
    )


def read_reference(context: ToolContext, given: _Reading) -> ToolResult:
    """Read the reference of the scene language, or a whole example program."""
    topic, families = given.topic.strip(), list_families()
    examples = f"## Examples\n\nEach of these topics is a whole program: {', '.join(families)}."
    if topic in families:
        return ToolResult(f"```python\n{load_family(f'assets/families/{topic}').program}```")
    if topic in ("", "all"):
        return ToolResult(f"{reference()}\n\n{examples}")
    return ToolResult(examples if topic == "examples" else reference(topic))


_MOST_QUERIES, _MATCHES_SHOWN = 20, 6
_FILLERS = frozenset(("a", "an", "and", "for", "in", "of", "on", "the", "with"))


class _SearchAssetsArguments(ToolArguments):
    query: str = Field(
        min_length=1, max_length=1000, description='Things or kinds of room, with commas between: "sofa, bin, kitchen".'
    )


def search_assets(context: ToolContext, given: _SearchAssetsArguments) -> ToolResult:
    """Find assets for place(), by name or synonym, with their usual sizes and where they go."""
    catalogue, lines = load_catalogue(), ["Sizes are depth x width x height, in metres."]
    phrases = [phrase.strip() for phrase in re.split(r"[,;\n]", given.query) if phrase.strip()]
    lacking = False
    for phrase in phrases[:_MOST_QUERIES]:
        found, usual = _matches(phrase, catalogue), _usual_furniture(phrase)
        is_known = usual or any(_words(name) == _words(phrase) for name in catalogue.names)
        lines += [
            f"{phrase}:{'' if is_known else ' nothing has that name.' + ' The nearest are:' * bool(found)}",
            *usual,
        ]
        lines += [_describe(name, catalogue.designs[name]) for name in found]
        lacking = lacking or not is_known
    if lacking:
        lines.append("For what is lacking, use box(category, size=), or part() and asset(). A room may have any name.")
    if len(phrases) > _MOST_QUERIES:
        lines.append(f"Only the first {_MOST_QUERIES} were looked up.")
    return ToolResult("\n".join(lines))


def _words(text: str) -> set[str]:
    """Each in the plural, which is easier to make than to undo."""
    words = set(re.findall(r"[a-z0-9]+", text.lower())) - _FILLERS
    return {word if re.search("[^su]s$", word) else plural(word) for word in words}


def _matches(phrase: str, catalogue: Catalogue) -> list[str]:
    """Categories by how many words one of their names shares with the phrase. Failing that, by spelling.

    Beside an exact match, only those that have all its words are of interest.
    """
    wanted, scores = _words(phrase), dict[str, float]()
    names = [(_words(name), name, category) for name, category in catalogue.names.items()]
    is_exact = any(words == wanted for words, _, _ in names)
    for words, name, category in names:
        if (shared := wanted & words) and (shared == wanted or not is_exact):
            score = len(shared) / len(wanted | words) + 0.01 * (name == category)
            scores[category] = max(score, scores.get(category, 0))
    close = [] if scores else difflib.get_close_matches("_".join(phrase.lower().split()), catalogue.names, cutoff=0.8)
    ranked = sorted(scores, key=lambda category: -scores[category]) or [catalogue.names[name] for name in close]
    # A phrase that lists several things needs room for each.
    return list(dict.fromkeys(ranked))[: min(20, max(_MATCHES_SHOWN, 2 * len(wanted)))]


def _usual_furniture(phrase: str) -> list[str]:
    for name, kind in load_room_kinds().items():
        if any(_words(phrase) == _words(each) for each in (name, *kind.synonyms)):
            assets = dict.fromkeys(asset for entry in (*kind.furniture, *kind.extras) for asset in entry.assets)
            return [
                f'- room("{name}") is {kind.area[0]:g} to {kind.area[1]:g} m², and furnish() uses: {", ".join(assets)}'
            ]
    return []


def _describe(name: str, design: AssetDesign) -> str:
    size = design.size()
    habits = {
        f"hangs on a wall at {design.mount or 0:g} m": design.mount,
        f"stands against a {design.against}": design.against and not design.mount,
        f"keeps {design.clearance:g} m clear in front": design.clearance,
        "things can go on it": any(part.surface for part in design.make(size, design.colours[0], 0).parts),
        "parks by a kerb": design.vehicle,
        "fixed": design.fixed and not design.mount,
        f"also called {', '.join(design.synonyms[:6])}": design.synonyms,
    }
    return "; ".join([f"- {name}: {' x '.join(f'{side:.3g}' for side in size)}", *filter(habits.get, habits)])


class _SearchSkillsArguments(ToolArguments):
    query: str = Field(min_length=1, max_length=4000, description="What you are building, or a finding.")


class _SaveSkillArguments(ToolArguments):
    name: str = Field(description="In snake_case. That of a skill in the library makes a new version of it.")
    description: str = Field(description="One line: when it applies.")
    advice: str = Field(description="What to do and why, in Markdown.")
    example: str = Field("", description="A whole program that follows it. By default the latest.")
    code: str = Field("", description="Function definitions that any later program can call, as the example must.")
    request: str = Field("", description="The user's request, whose words are kept out of the skill.")


def search_skills(context: ToolContext, given: _SearchSkillsArguments) -> ToolResult:
    """Find advice, examples and functions that earlier work has left."""
    assert context.library is not None
    found = [context.library.for_model(skill) for skill in context.library.search(given.query)]
    return ToolResult("\n\n".join(_shown(skill) for skill in found) or "No skill bears on that.")


def save_skill(context: ToolContext, given: _SaveSkillArguments) -> ToolResult:
    """Keep a lesson that will serve other requests. It is admitted only if its example is valid on several seeds."""
    assert context.library is not None
    example = given.example or context.run(None).program
    skill = Skill(given.name, given.description, given.advice, example, given.code)
    for request in (context.request, given.request):
        skill = without_request(skill, request)
    saved = add_skill(skill, context.library, by=context.author)
    merged = "" if saved.name == skill.name else ", which it was merged into"
    # The built-in agent's skills are fixed for a round, so that a run and the loop's check of it agree.
    usage = (
        _offers(saved) if context.workspace else " It serves later work. This program must keep its own definitions."
    )
    return ToolResult(f"Saved as version {saved.version} of {saved.name}{merged}.{usage}")


def _shown(skill: Skill) -> str:
    return (
        f"## {skill.name}\n{skill.description}\n{skill.advice}{_offers(skill)}\n```python\n{skill.example.strip()}\n```"
    )


def _offers(skill: Skill) -> str:
    return f"\nAny program can use, with no import: {'; '.join(skill.signatures)}" if skill.signatures else ""
