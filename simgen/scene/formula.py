"""The arithmetic in which the catalogue gives a part's size and place, such as `w/2 - 0.05`."""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from functools import lru_cache

from simgen.scene.syntax import parse_expression

_Formula = Callable[[Mapping[str, float]], float]

_OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: operator.mod,
}
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "min": min,
    "max": max,
    "floor": math.floor,
    "sin": lambda degrees: math.sin(math.radians(degrees)),
    "cos": lambda degrees: math.cos(math.radians(degrees)),
}


def evaluate(formula: str | float, names: Mapping[str, float]) -> float:
    """The value of a number, or of a formula over `names`. Anything but arithmetic is a ValueError."""
    if not isinstance(formula, str):
        return formula
    try:
        if not math.isfinite(value := _parse(formula)(names)):
            raise OverflowError
        return value
    except (SyntaxError, KeyError, ArithmeticError, RecursionError, TypeError, ValueError):
        known = ", ".join([*names, *(f"{name}()" for name in _FUNCTIONS)])
        raise ValueError(f"cannot work out {formula!r}: use numbers, + - * / % and {known}") from None


@lru_cache(maxsize=4096)
def _parse(formula: str) -> _Formula:
    return _function(parse_expression(formula))


def _function(node: ast.expr) -> _Formula:
    match node:
        case ast.Constant(value=int() | float() as constant):
            number = float(constant)
            return lambda _: number
        case ast.Name(id=name):
            return operator.itemgetter(name)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            inner = _function(operand)
            return lambda names: -inner(names)
        case ast.BinOp(left=left, op=op, right=right):
            combine, first, second = _OPERATORS[type(op)], _function(left), _function(right)
            return lambda names: combine(first(names), second(names))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            call, parts = _FUNCTIONS[name], [_function(argument) for argument in arguments]
            return lambda names: float(call(*[part(names) for part in parts]))
    raise SyntaxError
