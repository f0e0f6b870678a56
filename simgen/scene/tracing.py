"""Following which line of a sandboxed program is running, by having it print each line's number."""

import ast
import re
from typing import Any

from simgen.scene.syntax import parse_code

_MARK = re.compile(r"<line (\d{1,7})>")


def with_line_marks(program: str) -> str:
    """The program with a print before each statement. All that is inside a `while` is marked as that loop."""
    return ast.unparse(_Marker().visit(parse_code(program)))


class LineTracer:
    """A print callback that keeps only the last mark."""

    def __init__(self) -> None:
        self.line: int | None = None

    def __call__(self, stream: str, text: str) -> None:
        if marks := _MARK.findall(text):
            self.line = int(marks[-1])


class _Marker(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> Any:
        if not isinstance(node, ast.While):
            self.generic_visit(node)
        if not isinstance(node, ast.stmt):
            return node
        mark = parse_code(f"print('<line {node.lineno}>')").body[0]
        if isinstance(node, ast.While):
            node.body.insert(0, mark)
        return [mark, node]
