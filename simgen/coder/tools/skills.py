"""The tools that search the skill library, and add to it."""

from pydantic import Field

from simgen.coder.admission import add_skill
from simgen.coder.tools.tool import ToolArguments, ToolResult
from simgen.coder.tools.workbench import ToolContext
from simgen.skills.privacy import without_request
from simgen.skills.skill import Skill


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
