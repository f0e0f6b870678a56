"""What a skill's code offers to scene programs, found by reading it and never by running it."""

import ast
from dataclasses import dataclass, field
from functools import lru_cache

from simgen.scene.catalogue import normalize_name
from simgen.scene.syntax import parse_code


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
