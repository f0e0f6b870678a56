"""The arithmetic in which a design gives a part's size and position, such as `w/2 - 0.05`."""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from functools import lru_cache

from simgen.scene.syntax import parse_expression

_Compiled = Callable[[Mapping[str, float]], float]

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


def evaluate(formula: str | float, variables: Mapping[str, float]) -> float:
    """The value of a number, or of a formula. Anything but finite arithmetic is a ValueError."""
    if not isinstance(formula, str):
        return formula
    try:
        value = _compile_formula(formula)(variables)
    except (SyntaxError, KeyError, ArithmeticError, RecursionError, TypeError, ValueError):
        value = math.nan
    if not math.isfinite(value):
        known = ", ".join([*variables, *(f"{name}()" for name in _FUNCTIONS)])
        raise ValueError(f"cannot work out {formula!r}: use numbers, + - * / % and {known}")
    return value


@lru_cache(maxsize=4096)
def _compile_formula(formula: str) -> _Compiled:
    return _compile(parse_expression(formula))


def _compile(node: ast.expr) -> _Compiled:
    """A function of the variables. Formulas come from users' files, so they never reach `eval`."""
    match node:
        case ast.Constant(value=int() | float() as constant):
            number = float(constant)
            return lambda _: number
        case ast.Name(id=name):
            return operator.itemgetter(name)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            inner = _compile(operand)
            return lambda variables: -inner(variables)
        case ast.BinOp(left=left, op=op, right=right):
            combine = _OPERATORS[type(op)]
            first, second = _compile(left), _compile(right)
            return lambda variables: combine(first(variables), second(variables))
        case ast.Call(func=ast.Name(id=name), args=args, keywords=[]):
            function = _FUNCTIONS[name]
            arguments = [_compile(arg) for arg in args]
            return lambda variables: float(function(*[argument(variables) for argument in arguments]))
    raise SyntaxError
