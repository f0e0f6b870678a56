"""The functions and assets that skills export, and which skill a name in a scene program refers to."""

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
    """The names that a skill's code defines for scene programs.

    Attributes:
        functions: The signature and the summary of each public function, by name.
        assets: The assets that its top level defines with `asset()`.
        mentions: All the names that the code reads.
    """

    functions: dict[str, str] = field(default_factory=dict)
    assets: tuple[str, ...] = ()
    mentions: frozenset[str] = frozenset()

    @property
    def names(self) -> frozenset[str]:
        return frozenset((*self.functions, *self.assets))


@lru_cache(maxsize=1024)
def find_exports(code: str) -> SkillExports:
    """The exports of a skill, found by parsing its code and never by running it."""
    tree = parse_code(code)
    functions = {}
    assets: list[str] = []
    for statement in tree.body:
        if not isinstance(statement, ast.FunctionDef):
            assets += filter(None, map(_defined_asset, ast.walk(statement)))
        elif not statement.name.startswith("_"):
            functions[statement.name] = _signature(statement)
    mentions = (node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load))
    return SkillExports(functions, tuple(dict.fromkeys(assets)), frozenset(mentions))


def _signature(function: ast.FunctionDef) -> str:
    try:
        arguments = ast.unparse(function.args)
    except RecursionError:
        raise SyntaxError("it is nested too deeply") from None
    summary = (ast.get_docstring(function) or "").partition("\n")[0]
    return f"`{function.name}({arguments})` {summary}".strip()


def _defined_asset(node: ast.AST) -> str | None:
    """The name in `asset("name", ...)` or `asset(name="name", ...)`. None for any other node."""
    match node:
        case ast.Call(ast.Name("asset"), [ast.Constant(str(name)), *_]):
            return normalize_name(name)
        case ast.Call(ast.Name("asset"), [], [ast.keyword("name", ast.Constant(str(name))), *_]):
            return normalize_name(name)
    return None


class SkillIndex:
    """The skill that provides each function and asset, for one run of a program.

    The scene calls, the catalogue and the `program_assets` take precedence, and then the skills in order.
    """

    def __init__(self, skills: Sequence[SkillCode]) -> None:
        self.functions: dict[str, SkillCode] = {}
        self.program_assets: set[str] = set()
        self._assets: dict[str, SkillCode] = {}
        for skill in reversed(unique_skills(skills)):
            # Code that does not parse exports nothing, so it cannot stop a program that never asked for it.
            with suppress(SyntaxError):
                exports = find_exports(skill.code)
                self.functions |= {name: skill for name in exports.functions if name not in CALLS}
                self._assets |= dict.fromkeys(exports.assets, skill)

    @cached_property
    def _catalogue(self) -> Catalogue:
        return load_catalogue()

    def assets_in(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, SkillCode]:
        """The skills' assets that the arguments of a `place()` call name, each with its skill."""
        given = args[0] if args else kwargs.get("asset")
        words = given[:100] if isinstance(given, list | tuple) else [given]
        names = [normalize_name(word[:200]) for word in words if isinstance(word, str)]
        return {
            name: self._assets[name]
            for name in names
            if name in self._assets and name not in self.program_assets and name not in self._catalogue.names
        }


def unique_skills(skills: Sequence[SkillCode]) -> tuple[SkillCode, ...]:
    """The first skill of each name."""
    by_name: dict[str, SkillCode] = {}
    for skill in skills:
        by_name.setdefault(skill.name, skill)
    return tuple(by_name.values())
