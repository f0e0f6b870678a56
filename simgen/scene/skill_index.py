"""What a skill's code offers to scene programs, found by reading it and never by running it.

Which skill, if any, a name in scene code refers to.
"""

import ast
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from simgen.scene.assets.catalogue import Catalogue, load_catalogue, normalize_name
from simgen.scene.language import CALLS
from simgen.scene.syntax import parse_code
from simgen.world.origin import SkillCode


@dataclass(frozen=True)
class SkillExports:
    """`functions` gives each one's signature and summary by name. `mentions` are all the names that the code reads."""

    functions: dict[str, str] = field(default_factory=dict)
    assets: tuple[str, ...] = ()
    mentions: frozenset[str] = frozenset()

    @property
    def names(self) -> frozenset[str]:
        return frozenset((*self.functions, *self.assets))


@lru_cache(maxsize=1024)
def find_exports(code: str) -> SkillExports:
    """The functions whose names start with no underscore, and the assets that the top level makes by name."""
    tree, functions, assets = parse_code(code), {}, list[str]()
    for statement in tree.body:
        if not isinstance(statement, ast.FunctionDef):
            assets += filter(None, map(_asset_made, ast.walk(statement)))
        elif not statement.name.startswith("_"):
            functions[statement.name] = _signature(statement)
    read = (node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load))
    return SkillExports(functions, tuple(dict.fromkeys(assets)), frozenset(read))


def _signature(function: ast.FunctionDef) -> str:
    try:
        arguments = ast.unparse(function.args)
    except RecursionError:
        raise SyntaxError("it is nested too deeply") from None
    summary = (ast.get_docstring(function) or "").partition("\n")[0]
    return f"`{function.name}({arguments})` {summary}".strip()


def _asset_made(node: ast.AST) -> str | None:
    match node:
        case ast.Call(ast.Name("asset"), [ast.Constant(str(name)), *_]) | ast.Call(
            ast.Name("asset"), [], [ast.keyword("name", ast.Constant(str(name))), *_]
        ):
            return normalize_name(name)
    return None


class SkillIndex:
    """For one run. The language, the catalogue and the program's own assets come first, then the skills in order."""

    def __init__(self, skills: Sequence[SkillCode]) -> None:
        self.functions: dict[str, SkillCode] = {}
        self.own: set[str] = set()
        self._assets: dict[str, SkillCode] = {}
        for skill in reversed(unique_skills(skills)):
            # Code that does not parse offers nothing, so it cannot stop a program that never asked for it.
            with suppress(SyntaxError):
                offers = find_exports(skill.code)
                self.functions |= {name: skill for name in offers.functions if name not in CALLS}
                self._assets |= dict.fromkeys(offers.assets, skill)

    @cached_property
    def _catalogue(self) -> Catalogue:
        return load_catalogue()

    def assets_in(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, SkillCode]:
        """The skills' assets that a `place` call names."""
        given = args[0] if args else kwargs.get("asset")
        words = given[:100] if isinstance(given, list | tuple) else [given]
        return {
            name: self._assets[name]
            for name in (normalize_name(word[:200]) for word in words if isinstance(word, str))
            if name in self._assets and name not in self.own and name not in self._catalogue.names
        }


def unique_skills(skills: Sequence[SkillCode]) -> tuple[SkillCode, ...]:
    """Of skills with the same name, the first hides the others."""
    found: dict[str, SkillCode] = {}
    for skill in skills:
        found.setdefault(skill.name, skill)
    return tuple(found.values())
