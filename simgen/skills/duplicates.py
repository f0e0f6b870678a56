"""Whether two skills teach the same thing."""

import ast

from simgen.scene.syntax import parse_code
from simgen.skills.retrieval import likeness
from simgen.skills.skill import Skill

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
