"""Splicing a coder's code for a change into the program of the world that is being edited."""

import ast
import re

from simgen.rule_coder.program.codegen import format_comments
from simgen.scene.syntax import parse_code

_EDIT_CALLS = {"keep", "find", "remove", "move", "resize", "replace"}
_FOUNDATION_CALLS = {"ground", "room"}
_CALLS_BEFORE_KEEP = {"param", "floor_plan"}
"""Calls that cannot come after keep()."""


def append_edit(base: str, change: str, lines: str) -> str:
    """The `base` program, and then some lines that change its world."""
    return f"{_prefix(base, change)}{lines.strip()}\n"


def added_lines(base: str, change: str, program: str) -> str:
    """The lines that `append_edit` was given, or an empty string if the program was written anew."""
    prefix = _prefix(base, change)
    return program.removeprefix(prefix) if program.startswith(prefix) else ""


def _prefix(base: str, change: str) -> str:
    return f"{base.rstrip()}\n\n{format_comments(f'Edit: {change}')}keep()\n"


def suits_any_seed(lines: str) -> bool:
    """Whether edit lines work for every seed of the program, because they use no coordinates, headings or ids."""
    return bool(lines.strip()) and not re.search(r"""_\d|\b(at|by|yaw)\s*=|[(\[]\s*[-\d.]+\s*,|["'],\s*[(\[]""", lines)


def splice_edit(base: str, change: str, code: str) -> str:
    """The program for a coder's `code`, which is either lines to add to the `base` or a whole new program."""
    new = _parse(code)
    if added_lines(base, change, code) or any(map(_keeps_earlier_program, new or ())):
        return code
    if new is None:
        is_whole = any(f"{call}(" in code for call in _FOUNDATION_CALLS)
        return code if is_whole else append_edit(base, change, code)
    old = _parse(base) or []
    old_dumps = [ast.dump(node) for node in old if _has_effect(node)]
    statements = [node for node in new if _has_effect(node)]
    has_foundation = any(_called_names(node) & _FOUNDATION_CALLS for node in statements)
    repeats_base = any(ast.dump(node) in old_dumps for node in statements)
    if not (has_foundation and (repeats_base or len(statements) >= len(old_dumps))):
        return append_edit(base, change, code)
    additions = _find_additions(old_dumps, statements)
    if additions is None:
        return _with_earlier_program(base, old, change, code, new)
    return append_edit(base, change, "\n".join(ast.get_source_segment(code, node) or "" for node in additions))


def _find_additions(old_dumps: list[str], statements: list[ast.stmt]) -> list[ast.stmt] | None:
    """The statements that a new program adds to an old one.

    Return None if the new program lacks an old statement, or if the additions cannot be moved to the end.
    """
    unseen = list(old_dumps)
    additions = []
    for node in statements:
        if unseen and ast.dump(node) == unseen[0]:
            unseen.pop(0)
        elif _called_names(node) & _CALLS_BEFORE_KEEP or (unseen and not _called_names(node)):
            # An assignment among the old lines may change what they do.
            return None
        else:
            additions.append(node)
    return None if unseen else additions


def _with_earlier_program(base: str, old: list[ast.stmt], change: str, code: str, new: list[ast.stmt]) -> str:
    """The new program, with the old one inserted as `keep(earlier=...)`.

    If both programs have edit calls, the old one is cut off at its first edit, since the new one repeats the edits.
    """
    new_edit = _first_edit(new)
    old_edit = _first_edit(old)
    if new_edit is not None and old_edit is not None:
        end = old_edit.end_lineno if _keeps_earlier_program(old_edit) else old_edit.lineno - 1
        base = "\n".join(base.split("\n")[:end])
    quoted = base.strip().replace("\\", "\\\\").replace("'''", "\\'\\'\\'")
    keep = f"{format_comments(f'Edit: {change}')}keep(earlier='''\n{quoted}\n''')"
    lines = code.rstrip().split("\n")
    index = len(lines) if new_edit is None else new_edit.lineno - 1
    return "\n".join([*lines[:index], "", keep, *lines[index:]]) + "\n"


def program_for_prompt(program: str) -> str:
    """A program for a model to read, without its comments or the text of any earlier program."""
    nodes = _parse(program)
    if nodes is None:
        return program
    lines = []
    for node in nodes:
        if _keeps_earlier_program(node):
            lines.append("keep()\n")
        elif _has_effect(node) or _called_names(node):
            lines.append(f"{ast.get_source_segment(program, node)}\n")
    return "".join(lines)


def _parse(code: str) -> list[ast.stmt] | None:
    """The statements of some code, or None if it is invalid or nested too deeply to compare."""
    try:
        nodes = parse_code(code).body
        for node in nodes:
            ast.dump(node)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return nodes


def _called_names(node: ast.AST) -> set[str]:
    return {each.func.id for each in ast.walk(node) if isinstance(each, ast.Call) and isinstance(each.func, ast.Name)}


def _has_effect(node: ast.stmt) -> bool:
    """Whether a statement is more than a string or a call of keep()."""
    if not isinstance(node, ast.Expr):
        return True
    return not isinstance(node.value, ast.Constant) and _called_names(node) != {"keep"}


def _keeps_earlier_program(node: ast.stmt) -> bool:
    """Whether a statement is `keep(earlier=...)`."""
    has_keywords = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and bool(node.value.keywords)
    return has_keywords and _called_names(node) == {"keep"}


def _first_edit(nodes: list[ast.stmt]) -> ast.stmt | None:
    own_functions = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    return next((node for node in nodes if _called_names(node) & (_EDIT_CALLS - own_functions)), None)
