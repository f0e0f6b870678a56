"""Joining what a coder wrote for a change to the program of the world that it changes."""

import ast
import re

from simgen.rule_coder.program.codegen import format_comments
from simgen.scene.syntax import parse_code

_CHANGES = {"keep", "find", "remove", "move", "resize", "replace"}
_FOUNDATIONS = {"ground", "room"}
_TOO_LATE = {"param", "floor_plan"}
"""Calls that cannot come after keep()."""


def append_edit(base: str, change: str, lines: str) -> str:
    """The base's program, and then some lines that change its world."""
    return f"{base.rstrip()}\n\n{edit_heading(change)}{lines.strip()}\n"


def edit_heading(change: str) -> str:
    return format_comments(f"Edit: {change}") + "keep()\n"


def added_lines(base: str, change: str, program: str) -> str:
    """What `appended` was given, or nothing if the program was written anew."""
    start = f"{base.rstrip()}\n\n{edit_heading(change)}"
    return program.removeprefix(start) if program.startswith(start) else ""


def suits_any_seed(lines: str) -> bool:
    """Coordinates, headings and ids may mean something else in another world of the same program."""
    return bool(lines.strip()) and not re.search(r"""_\d|\b(at|by|yaw)\s*=|[(\[]\s*[-\d.]+\s*,|["'],\s*[(\[]""", lines)


def splice_edit(base: str, change: str, code: str) -> str:
    """The program for a coder's code, which is either lines to add or the whole program written anew."""
    old, new = _parse(base) or [], _parse(code)
    if added_lines(base, change, code) or any(map(_is_revising, new or ())):
        return code
    if new is None:
        return code if any(f"{call}(" in code for call in _FOUNDATIONS) else append_edit(base, change, code)
    known, rest = [ast.dump(node) for node in old if _says_something(node)], []
    said = [node for node in new if _says_something(node)]
    shares = bool(set(known) & set(map(ast.dump, said)))
    founds = any(_calls(node) & _FOUNDATIONS for node in said)
    if not (founds and (shares or len(said) >= len(known))):
        return append_edit(base, change, code)
    waiting = list(known)
    for node in said:
        if waiting and ast.dump(node) == waiting[0]:
            waiting.pop(0)
        else:
            rest.append((node, bool(waiting)))
    # An assignment among the old lines may change what they do.
    if waiting or any(_calls(n) & _TOO_LATE or (is_among and not _calls(n)) for n, is_among in rest):
        return _revising(base, old, change, code, new)
    return append_edit(base, change, "\n".join(ast.get_source_segment(code, node) or "" for node, _ in rest))


def program_for_prompt(program: str) -> str:
    """A program for a model to read, without its comments or the text of any earlier one."""
    nodes = _parse(program)
    if nodes is None:
        return program
    kept = (node for node in nodes if _says_something(node) or _calls(node))
    return "".join(f"{'keep()' if _is_revising(node) else ast.get_source_segment(program, node)}\n" for node in kept)


def _revising(base: str, old: list[ast.stmt], change: str, code: str, new: list[ast.stmt]) -> str:
    """The new program, with a keep() that holds the old one. Changes that it makes again are left out of that."""
    lines, first = code.rstrip().split("\n"), _first_change(new)
    if first is not None and (last := _first_change(old)) is not None:
        base = "\n".join(base.split("\n")[: last.end_lineno if _is_revising(last) else last.lineno - 1])
    text = base.strip().replace("\\", "\\\\").replace("'''", "\\'\\'\\'")
    keep = edit_heading(change).replace("\nkeep()\n", f"\nkeep(earlier='''\n{text}\n''')")
    at = len(lines) if first is None else first.lineno - 1
    return "\n".join([*lines[:at], "", keep, *lines[at:]]) + "\n"


def _parse(code: str) -> list[ast.stmt] | None:
    try:
        nodes = parse_code(code).body
        for node in nodes:
            ast.dump(node)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return nodes


def _calls(node: ast.AST) -> set[str]:
    return {each.func.id for each in ast.walk(node) if isinstance(each, ast.Call) and isinstance(each.func, ast.Name)}


def _says_something(node: ast.stmt) -> bool:
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return not is_text and not (isinstance(node, ast.Expr) and _calls(node) == {"keep"})


def _is_revising(node: ast.stmt) -> bool:
    is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and bool(node.value.keywords)
    return is_call and _calls(node) == {"keep"}


def _first_change(nodes: list[ast.stmt]) -> ast.stmt | None:
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    return next((node for node in nodes if _calls(node) & (_CHANGES - own)), None)
