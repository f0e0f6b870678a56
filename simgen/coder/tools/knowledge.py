"""The tools for the scene language's reference, the asset catalogue and the skill library."""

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

_MAX_QUERIES = 20
_USUAL_MATCHES = 6
_MAX_MATCHES = 20
_STOP_WORDS = frozenset(("a", "an", "and", "for", "in", "of", "on", "the", "with"))


class _ReadReferenceArguments(ToolArguments):
    topic: str = Field(
        "", max_length=100, description=f"A call, an example's name, or one of: {', '.join(TOPICS)}. By default all."
    )


def read_reference(context: ToolContext, given: _ReadReferenceArguments) -> ToolResult:
    """Read the reference of the scene language, or a whole example program."""
    topic = given.topic.strip()
    families = list_families()
    examples = f"## Examples\n\nEach of these topics is a whole program: {', '.join(families)}."
    if topic in families:
        return ToolResult(f"```python\n{load_family(f'assets/families/{topic}').program}```")
    if topic in ("", "all"):
        return ToolResult(f"{reference()}\n\n{examples}")
    return ToolResult(examples if topic == "examples" else reference(topic))


class _SearchAssetsArguments(ToolArguments):
    query: str = Field(
        min_length=1, max_length=1000, description='Things or kinds of room, with commas between: "sofa, bin, kitchen".'
    )


def search_assets(context: ToolContext, given: _SearchAssetsArguments) -> ToolResult:
    """Find assets for place(), by name or synonym, with their usual sizes and where they go."""
    catalogue = load_catalogue()
    phrases = [phrase.strip() for phrase in re.split(r"[,;\n]", given.query) if phrase.strip()]
    lines = ["Sizes are depth x width x height, in metres."]
    any_unknown = False
    for phrase in phrases[:_MAX_QUERIES]:
        matches = _matching_categories(phrase, catalogue)
        room_lines = _describe_room_kind(phrase)
        heading = f"{phrase}:"
        if not room_lines and not any(_word_set(name) == _word_set(phrase) for name in catalogue.names):
            any_unknown = True
            heading += " nothing has that name."
            if matches:
                heading += " The nearest are:"
        lines += [heading, *room_lines]
        lines += [_describe_design(name, catalogue.designs[name]) for name in matches]
    if any_unknown:
        lines.append("For what is lacking, use box(category, size=), or part() and asset(). A room may have any name.")
    if len(phrases) > _MAX_QUERIES:
        lines.append(f"Only the first {_MAX_QUERIES} were looked up.")
    return ToolResult("\n".join(lines))


def _word_set(text: str) -> set[str]:
    """The words of a text, each normalised to the plural, which is easier to derive than the singular."""
    words = set(re.findall(r"[a-z0-9]+", text.lower())) - _STOP_WORDS
    return {word if re.search("[^su]s$", word) else plural(word) for word in words}


def _matching_categories(phrase: str, catalogue: Catalogue) -> list[str]:
    """Categories ranked by the words that one of their names shares with the phrase, or failing that by spelling.

    If a name matches exactly, only names that have all of the phrase's words are ranked.
    """
    wanted = _word_set(phrase)
    names = [(_word_set(name), name, category) for name, category in catalogue.names.items()]
    has_exact_match = any(words == wanted for words, _, _ in names)
    scores: dict[str, float] = {}
    for words, name, category in names:
        shared = wanted & words
        if not shared or (has_exact_match and shared != wanted):
            continue
        score = len(shared) / len(wanted | words)
        if name == category:
            # A category's own name wins a tie with a synonym.
            score += 0.01
        scores[category] = max(score, scores.get(category, 0))
    if scores:
        ranked = sorted(scores, key=lambda category: -scores[category])
    else:
        close = difflib.get_close_matches("_".join(phrase.lower().split()), catalogue.names, cutoff=0.8)
        ranked = list(dict.fromkeys(catalogue.names[name] for name in close))
    # A phrase that lists several things needs room for each.
    return ranked[: min(_MAX_MATCHES, max(_USUAL_MATCHES, 2 * len(wanted)))]


def _describe_room_kind(phrase: str) -> list[str]:
    """A line with the size and the furniture of the kind of room that the phrase names, if it names one."""
    for name, kind in load_room_kinds().items():
        if any(_word_set(phrase) == _word_set(each) for each in (name, *kind.synonyms)):
            assets = dict.fromkeys(asset for entry in (*kind.furniture, *kind.extras) for asset in entry.assets)
            area = f"{kind.area[0]:g} to {kind.area[1]:g} m²"
            return [f'- room("{name}") is {area}, and furnish() uses: {", ".join(assets)}']
    return []


def _describe_design(name: str, design: AssetDesign) -> str:
    size = design.size()
    facts = [f"- {name}: {' x '.join(f'{side:.3g}' for side in size)}"]
    if design.mount:
        facts.append(f"hangs on a wall at {design.mount:g} m")
    elif design.against:
        facts.append(f"stands against a {design.against}")
    if design.clearance:
        facts.append(f"keeps {design.clearance:g} m clear in front")
    if any(part.surface for part in design.make(size, design.colours[0], 0).parts):
        facts.append("things can go on it")
    if design.vehicle:
        facts.append("parks by a kerb")
    if design.fixed and not design.mount:
        facts.append("fixed")
    if design.synonyms:
        facts.append(f"also called {', '.join(design.synonyms[:6])}")
    return "; ".join(facts)


class _SearchSkillsArguments(ToolArguments):
    query: str = Field(min_length=1, max_length=4000, description="What you are building, or a finding.")


def search_skills(context: ToolContext, given: _SearchSkillsArguments) -> ToolResult:
    """Find advice, examples and functions that earlier work has left."""
    assert context.library is not None
    found = [context.library.for_model(skill) for skill in context.library.search(given.query)]
    return ToolResult("\n\n".join(map(_skill_text, found)) or "No skill bears on that.")


class _SaveSkillArguments(ToolArguments):
    name: str = Field(description="In snake_case. That of a skill in the library makes a new version of it.")
    description: str = Field(description="One line: when it applies.")
    advice: str = Field(description="What to do and why, in Markdown.")
    example: str = Field("", description="A whole program that follows it. By default the latest.")
    code: str = Field("", description="Function definitions that any later program can call, as the example must.")
    request: str = Field("", description="The user's request, whose words are kept out of the skill.")


def save_skill(context: ToolContext, given: _SaveSkillArguments) -> ToolResult:
    """Keep a lesson that will serve other requests. It is admitted only if its example is valid on several seeds."""
    assert context.library is not None
    example = given.example or context.run(None).program
    skill = Skill(given.name, given.description, given.advice, example, given.code)
    for request in (context.request, given.request):
        skill = without_request(skill, request)
    saved = add_skill(skill, context.library, by=context.author)
    merged = "" if saved.name == skill.name else ", which it was merged into"
    if context.is_external:
        usage = _offers_text(saved)
    else:
        # The built-in agent's skills are fixed for a round, so that a run and the loop's check of it agree.
        usage = " It serves later work. This program must keep its own definitions."
    return ToolResult(f"Saved as version {saved.version} of {saved.name}{merged}.{usage}")


def _skill_text(skill: Skill) -> str:
    example = f"```python\n{skill.example.strip()}\n```"
    return f"## {skill.name}\n{skill.description}\n{skill.advice}{_offers_text(skill)}\n{example}"


def _offers_text(skill: Skill) -> str:
    return f"\nAny program can use, with no import: {'; '.join(skill.signatures)}" if skill.signatures else ""
