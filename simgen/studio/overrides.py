"""Parameters that a later edit overrides.

"Make it night" appends `keep()` and `style(time="night")` to a program. The `time` parameter then has no effect.
"""

import ast
from collections.abc import Collection, Iterator
from dataclasses import replace

from simgen.generation.family import Family
from simgen.scene.syntax import parse_code
from simgen.world.expectation import Expectation
from simgen.world.parameters import ParameterValue

_OVERRIDABLE = ("time", "fog")


def overridden_values(program: str) -> dict[str, ParameterValue]:
    """The values that edits have fixed, by the name of the parameter that each replaces."""
    values: dict[str, ParameterValue] = {}
    for call in _style_edits(program):
        values |= _overrides(call)
    return values


def without_overrides(family: Family, names: Collection[str]) -> Family:
    """The family in which the parameters called `names` take effect again, and are not held to the request."""
    program = _without_arguments(family.program, names)
    return replace(family, program=program, expectation=_relaxed(family.expectation, names))


def _relaxed(expectation: Expectation | None, names: Collection[str]) -> Expectation | None:
    if expectation is None:
        return None
    return replace(
        expectation,
        hours=None if "time" in names else expectation.hours,
        fog=None if "fog" in names else expectation.fog,
        advice=_relaxed(expectation.advice, names),
    )


def _without_arguments(program: str, names: Collection[str]) -> str:
    source = program.encode()
    lines = source.splitlines(keepends=True)

    def offset(line: int | None, column: int | None) -> int:
        assert line is not None and column is not None
        return sum(map(len, lines[: line - 1])) + column

    # From the last call to the first, so that the offsets of those still to come stay right.
    for call in reversed(list(_style_edits(program))):
        dropped = [name for name in _overrides(call) if name in names]
        if dropped:
            kept = [ast.get_source_segment(program, each) or "" for each in call.keywords if each.arg not in dropped]
            start = offset(call.lineno, call.col_offset)
            end = offset(call.end_lineno, call.end_col_offset)
            source = source[:start] + f"style({', '.join(kept)})".encode() + source[end:]
    return source.decode()


def _style_edits(program: str) -> Iterator[ast.Call]:
    """The `style` statements that come after a `keep`."""
    try:
        statements = parse_code(program).body
    except SyntaxError:
        return
    is_after_keep = False
    for statement in statements:
        match statement:
            case ast.Expr(ast.Call(ast.Name("keep"))):
                is_after_keep = True
            case ast.Expr(ast.Call(ast.Name("style")) as call) if is_after_keep:
                yield call


def _overrides(call: ast.Call) -> dict[str, ParameterValue]:
    values: dict[str, ParameterValue] = {}
    for keyword in call.keywords:
        match keyword:
            case ast.keyword(str(name), ast.Constant(str() | int() | float() as value)) if name in _OVERRIDABLE:
                values[name] = value
    return values
