"""Parsing of untrusted Python, which is safe from any thread."""

import ast
import threading
import warnings
from contextlib import suppress

_TRIES = 5
_lock = threading.RLock()


def parse_code(code: str) -> ast.Module:
    """The syntax tree of untrusted code. Whatever is wrong with the code, the error is a `SyntaxError`."""
    try:
        with _lock, warnings.catch_warnings(action="ignore"):
            # Some releases of Python 3.11 raise SystemError if another parse runs meanwhile, as a library's may.
            for _ in range(_TRIES - 1):
                with suppress(SystemError):
                    return ast.parse(code)
            return ast.parse(code)
    except (ValueError, RecursionError, MemoryError):
        raise SyntaxError("it is nested too deeply, or is not text") from None


def parse_expression(text: str) -> ast.expr:
    """The syntax tree of one expression. Anything else is a `SyntaxError`."""
    match parse_code(text.strip()).body:
        case [ast.Expr(value)]:
            return value
    raise SyntaxError("it is not one expression")
