"""Changing a family's program through its syntax tree, so that nothing depends on how it is worded."""

import ast
from collections.abc import Callable, Collection, Iterator
from typing import cast

from simgen.rule_coder.program.codegen import literal
from simgen.scene.syntax import parse_code, parse_expression

_MAKE_LAND = {"ground", "room", "door", "window", "wall", "region", "road", "path", "paths", "streets", "lots"}


class ProgramSource:
    """A program. Statements that are not changed keep their text, and all keep the comments above them."""

    def __init__(self, text: str) -> None:
        lines, tree, end = text.splitlines(), parse_code(text), 0
        self._body = tree.body[1:] if ast.get_docstring(tree) else tree.body
        self._makers = _MAKE_LAND | {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
        self._written: dict[ast.stmt, tuple[list[str], list[str], str]] = {}
        for node in tree.body:
            above, end = lines[end : node.lineno - 1], node.end_lineno or node.lineno
            self._written[node] = (above, lines[node.lineno - 1 : end], ast.dump(node))

    def text(self, added: Collection[str] = ()) -> str:
        """`added` lines go in as soon as the land is made, so that what they place has the first choice of ground."""
        last = next((node for node in reversed(self._body) if self._makers & set(map(_called, ast.walk(node)))), None)
        lines = []
        for node in self._body:
            above, written, dump = self._written.get(node, ([], [], ""))
            lines += [*above, *(written if ast.dump(node) == dump else [ast.unparse(node).replace("'", '"')])]
            lines += ["", *added] if added and node is last else []
        return "\n".join(lines).strip() + "\n"

    @property
    def names(self) -> set[str]:
        return {node.id for node in self._nodes() if isinstance(node, ast.Name)}

    @property
    def words(self) -> set[object]:
        return {node.value for node in self._nodes() if isinstance(node, ast.Constant)}

    def set_default(self, name: str, value: float | str) -> None:
        """Give a parameter another default, and widen its range to hold that."""
        for node in self._calls("param"):
            if ast.literal_eval(node.args[0]) == name:
                node.args[1] = ast.Constant(value)
                for bound in node.keywords:
                    if pick := {"low": min, "high": max}.get(bound.arg or ""):
                        bound.value = ast.Constant(pick(ast.literal_eval(bound.value), value))

    def set_options(self, function: str, **options: object) -> None:
        """Lists are added to those that a call has, and other values take the place of its own."""
        for node in self._calls(function):
            for word, value in options.items():
                old = [keyword.value for keyword in node.keywords if keyword.arg == word]
                new = parse_expression(literal(value))
                if old and isinstance(old[0], ast.List) and isinstance(new, ast.List):
                    new.elts += old[0].elts
                node.keywords = [*(keyword for keyword in node.keywords if keyword.arg != word), ast.keyword(word, new)]

    def set_sides(self, width: float, depth: float) -> None:
        """Fix the two sides that the program gives to `ground`, or else that it works out from its `size`."""
        for node in self._calls("ground"):
            node.args = [ast.Constant(width), ast.Constant(depth)]
            return
        for statement in self._body:
            pair = statement.value if isinstance(statement, ast.Assign) else None
            if isinstance(pair, ast.Tuple) and len(pair.elts) == 2 and all("size" in _names(e) for e in pair.elts):
                # A side that it rounded to whole metres may go on to range().
                whole = all(isinstance(e, ast.Call) and _called(e) == "round" and len(e.args) == 1 for e in pair.elts)
                pair.elts = [ast.Constant(round(side) if whole else side) for side in (width, depth)]

    def centre(self, kind: str) -> None:
        """Put the round regions of a kind in the middle of the ground, whose sides get names for that."""
        regions = [node for node in self._calls("region") if ast.unparse(node.args[0]) == repr(kind)]
        regions = [node for node in regions if {"radius", "at"} & {each.arg for each in node.keywords} == {"radius"}]
        ground = next((node for node in self._body if _called(getattr(node, "value", node)) == "ground"), None)
        if regions and ground is not None:
            made = self._calls("ground")[0]
            self._body.insert(
                self._body.index(ground), parse_code(f"across, up = {', '.join(map(ast.unparse, made.args))}").body[0]
            )
            made.args = [parse_expression("across"), parse_expression("up")]
            for node in regions:
                node.keywords.append(ast.keyword("at", parse_expression("(across / 2, up / 2)")))

    def choose(self, is_choice: Callable[[object], bool], chosen: list[str]) -> None:
        """Put a list in place of any random sample from among such choices."""
        for node in self._body:
            among = _sampled(node.value) if isinstance(node, ast.Assign) else []
            if among and all(isinstance(each, ast.Constant) and is_choice(each.value) for each in among):
                cast(ast.Assign, node).value = parse_expression(literal(chosen))

    def keep_placings(self, given: set[str]) -> None:
        """Keep only the `place` calls that need no other names than those `given`."""
        calls = [node for node in self._body if isinstance(node, ast.Expr) and _called(node.value) == "place"]
        self._body = [node for node in calls if _names(node) <= {"place", "random", "round", *given}]

    def leave_out(self, is_unwanted: Callable[[str], bool]) -> None:
        """Take some assets out of the program, and with them whatever cannot do without them."""
        self._body = _Pruner(is_unwanted, self._makers).block(self._body)

    def _nodes(self) -> Iterator[ast.AST]:
        return (node for statement in self._body for node in ast.walk(statement))

    def _calls(self, function: str) -> list[ast.Call]:
        return [node for node in self._nodes() if isinstance(node, ast.Call) and _called(node) == function]


def lines_of_chance(text: str, parameters: Collection[str]) -> set[int]:
    """The lines that run only under an `if` which the parameters alone do not decide."""
    branches = (node for node in ast.walk(parse_code(text)) if isinstance(node, ast.If))
    chancy = (node for node in branches if not _names(node.test) <= set(parameters))
    return {line for node in chancy for line in range(node.lineno, (node.end_lineno or 0) + 1)}


class _Pruner:
    """An expression is dead if it stands for unwanted assets alone, or for objects that are no longer placed."""

    def __init__(self, is_unwanted: Callable[[str], bool], makers: set[str]) -> None:
        self._is_unwanted, self._makers = is_unwanted, makers
        self._dead: set[str] = set()

    def block(self, body: list[ast.stmt]) -> list[ast.stmt]:
        return [left for node in body for left in self._left_of(node)]

    def _left_of(self, node: ast.stmt) -> list[ast.stmt]:
        """The land that a statement makes outlives the objects that it put there."""
        if isinstance(node, ast.If | ast.For):
            head = node.test if isinstance(node, ast.If) else node.iter
            if not self._is_dead(head):
                node.body, node.orelse = self.block(node.body), self.block(node.orelse)
                if node.body or node.orelse:
                    node.body = node.body or [ast.Pass()]
                    return [node]
        elif isinstance(node, ast.Assign | ast.Expr) and self._is_dead(head := node.value):
            targets = node.targets if isinstance(node, ast.Assign) else []
            self._dead |= {name for target in targets for name in _names(target)}
        elif not (
            isinstance(node, ast.AugAssign) and (self._is_dead(head := node.value) or self._is_dead(node.target))
        ):
            return [node]
        land = [each for each in ast.walk(head) if isinstance(each, ast.Call) and _called(each) in self._makers]
        return [ast.Expr(each) for each in land]

    def _is_dead(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Constant):
            return isinstance(node.value, str) and self._is_unwanted(node.value)
        if isinstance(node, ast.Name):
            return node.id in self._dead
        if isinstance(node, ast.List):
            before, node.elts = node.elts, [each for each in node.elts if not self._is_dead(each)]
            return bool(before) and not node.elts
        if isinstance(node, ast.Call) and _called(node) in self._makers | {"furnish", "style", "param"}:
            return False
        dead = [self._is_dead(child) for child in ast.iter_child_nodes(node)]
        if (among := _sampled(node)) and isinstance(number := cast(ast.Call, node).args[1], ast.Constant):
            number.value = min(cast(int, number.value), len(among))
        return any(dead)


def _called(node: ast.AST) -> str:
    function = node.func if isinstance(node, ast.Call) else None
    return function.id if isinstance(function, ast.Name) else getattr(function, "attr", "")


def _sampled(node: ast.AST) -> list[ast.expr]:
    """The items of the list in `random.sample([...], n)`."""
    among = node.args[0] if isinstance(node, ast.Call) and _called(node) == "sample" else None
    return among.elts if isinstance(among, ast.List) else []


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
