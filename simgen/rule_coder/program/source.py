"""Editing a family's program through its syntax tree, so that no edit depends on the program's exact text."""

import ast
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple, cast

from simgen.rule_coder.program.codegen import format_value
from simgen.scene.syntax import parse_code, parse_expression

_LAND_CALLS = {"ground", "room", "door", "window", "wall", "region", "road", "path", "paths", "streets", "lots"}


class _Original(NamedTuple):
    """A statement as it was written: the comments and blank lines above it, its own lines, and its syntax tree."""

    above: list[str]
    lines: list[str]
    dump: str


class ProgramSource:
    """An editable scene program. Statements that are not changed keep their text, and all keep their comments."""

    def __init__(self, text: str) -> None:
        tree = parse_code(text)
        self._body = tree.body[1:] if ast.get_docstring(tree) else tree.body
        # Land is the ground, rooms, regions and roads. The program's own functions may create it too.
        self._land_calls = _LAND_CALLS | {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
        self._originals: dict[ast.stmt, _Original] = {}
        lines = text.splitlines()
        previous_end = 0
        for node in tree.body:
            start = node.lineno - 1
            end = node.end_lineno or node.lineno
            self._originals[node] = _Original(lines[previous_end:start], lines[start:end], ast.dump(node))
            previous_end = end

    def text(self, added: Collection[str] = ()) -> str:
        """The program's text. `added` lines follow the last land call, so that their objects are placed first."""
        land = [node for node in self._body if self._land_calls.intersection(map(_called_name, ast.walk(node)))]
        lines = []
        for node in self._body:
            original = self._originals.get(node, _Original([], [], ""))
            lines += original.above
            lines += original.lines if ast.dump(node) == original.dump else [ast.unparse(node).replace("'", '"')]
            if added and land and node is land[-1]:
                lines += ["", *added]
        return "\n".join(lines).strip() + "\n"

    @property
    def names(self) -> set[str]:
        """The variables and functions that it uses."""
        return {node.id for node in self._nodes() if isinstance(node, ast.Name)}

    @property
    def constants(self) -> set[object]:
        return {node.value for node in self._nodes() if isinstance(node, ast.Constant)}

    def set_default(self, name: str, value: float | str) -> None:
        """Change a parameter's default, and widen its range to include the new value."""
        for call in self._calls("param"):
            if ast.literal_eval(call.args[0]) != name:
                continue
            call.args[1] = ast.Constant(value)
            for bound in call.keywords:
                if bound.arg in ("low", "high"):
                    widest = min if bound.arg == "low" else max
                    bound.value = ast.Constant(widest(ast.literal_eval(bound.value), value))

    def set_options(self, function: str, **options: object) -> None:
        """Set keyword arguments in every call of a function. A list is merged with any list that the call has."""
        for call in self._calls(function):
            for name, value in options.items():
                old = next((keyword.value for keyword in call.keywords if keyword.arg == name), None)
                new = parse_expression(format_value(value))
                if isinstance(old, ast.List) and isinstance(new, ast.List):
                    new.elts += old.elts
                call.keywords = [keyword for keyword in call.keywords if keyword.arg != name]
                call.keywords.append(ast.keyword(name, new))

    def set_sides(self, width: float, depth: float) -> None:
        """Fix the world's width and depth: the arguments of `ground`, or else the pair that is computed from `size`."""
        if grounds := self._calls("ground"):
            grounds[0].args = [ast.Constant(width), ast.Constant(depth)]
            return
        for statement in self._body:
            pair = statement.value if isinstance(statement, ast.Assign) else None
            if isinstance(pair, ast.Tuple) and len(pair.elts) == 2 and all("size" in _names(e) for e in pair.elts):
                # Keep rounded sides as integers, since the program may pass them to range().
                is_whole = all(_is_rounded_to_integer(side) for side in pair.elts)
                pair.elts = [ast.Constant(round(side) if is_whole else side) for side in (width, depth)]

    def centre_regions(self, kind: str) -> None:
        """Move the circular regions of a kind to the centre of the ground. The ground's sides become variables."""
        regions = []
        for call in self._calls("region"):
            keywords = {keyword.arg for keyword in call.keywords}
            if ast.unparse(call.args[0]) == repr(kind) and "radius" in keywords and "at" not in keywords:
                regions.append(call)
        statements = [node for node in self._body if _called_name(getattr(node, "value", node)) == "ground"]
        if not (regions and statements):
            return
        ground = self._calls("ground")[0]
        assignment = parse_code(f"across, up = {', '.join(map(ast.unparse, ground.args))}").body[0]
        self._body.insert(self._body.index(statements[0]), assignment)
        ground.args = [parse_expression("across"), parse_expression("up")]
        for call in regions:
            call.keywords.append(ast.keyword("at", parse_expression("(across / 2, up / 2)")))

    def fix_sample(self, choices: Collection[str], chosen: list[str]) -> None:
        """Replace with the list `chosen` any `random.sample` whose items are all in `choices`."""
        for node in self._body:
            if isinstance(node, ast.Assign):
                items = _sampled_items(node.value)
                if items and all(isinstance(item, ast.Constant) and item.value in choices for item in items):
                    node.value = parse_expression(format_value(chosen))

    def keep_only_placements(self, variables: set[str]) -> None:
        """Remove every statement except the top-level `place` calls that use only the given `variables`."""
        calls = [node for node in self._body if isinstance(node, ast.Expr) and _called_name(node.value) == "place"]
        self._body = [node for node in calls if _names(node) <= {"place", "random", "round", *variables}]

    def remove_assets(self, is_unwanted: Callable[[str], bool]) -> None:
        """Remove some assets from the program, and any statements that depend on them."""
        self._body = _Pruner(is_unwanted, self._land_calls).prune(self._body)

    def _nodes(self) -> Iterator[ast.AST]:
        return (node for statement in self._body for node in ast.walk(statement))

    def _calls(self, function: str) -> list[ast.Call]:
        return [node for node in self._nodes() if isinstance(node, ast.Call) and _called_name(node) == function]


def random_lines(text: str, parameters: Collection[str]) -> set[int]:
    """The line numbers of every `if` statement whose condition depends on more than the `parameters`."""
    lines: set[int] = set()
    for node in ast.walk(parse_code(text)):
        if isinstance(node, ast.If) and not _names(node.test).issubset(parameters):
            lines.update(range(node.lineno, (node.end_lineno or 0) + 1))
    return lines


class _Pruner:
    """Dead code elimination. An expression is dead if it stands only for unwanted assets or for removed objects."""

    def __init__(self, is_unwanted: Callable[[str], bool], land_calls: set[str]) -> None:
        self._is_unwanted = is_unwanted
        self._land_calls = land_calls
        self._dead_variables: set[str] = set()

    def prune(self, body: list[ast.stmt]) -> list[ast.stmt]:
        return [kept for node in body for kept in self._prune_statement(node)]

    def _prune_statement(self, node: ast.stmt) -> list[ast.stmt]:
        if isinstance(node, ast.If | ast.For):
            head = node.test if isinstance(node, ast.If) else node.iter
            if self._is_dead(head):
                return self._land_in(head)
            node.body = self.prune(node.body)
            node.orelse = self.prune(node.orelse)
            if not (node.body or node.orelse):
                return self._land_in(head)
            node.body = node.body or [ast.Pass()]
        elif isinstance(node, ast.Assign | ast.Expr | ast.AugAssign) and self._is_dead(node.value):
            if isinstance(node, ast.Assign):
                self._dead_variables.update(*map(_names, node.targets))
            return self._land_in(node.value)
        elif isinstance(node, ast.AugAssign) and self._is_dead(node.target):
            return self._land_in(node.value)
        return [node]

    def _land_in(self, node: ast.expr) -> list[ast.stmt]:
        """The land calls inside a dead expression. They are kept, although the objects on that land are removed."""
        calls = (each for each in ast.walk(node) if isinstance(each, ast.Call))
        return [ast.Expr(call) for call in calls if _called_name(call) in self._land_calls]

    def _is_dead(self, node: ast.AST) -> bool:
        """Whether an expression is dead. As a side effect, dead items are removed from its lists."""
        if isinstance(node, ast.Constant):
            return isinstance(node.value, str) and self._is_unwanted(node.value)
        if isinstance(node, ast.Name):
            return node.id in self._dead_variables
        if isinstance(node, ast.List):
            had_items = bool(node.elts)
            node.elts = [item for item in node.elts if not self._is_dead(item)]
            return had_items and not node.elts
        if _called_name(node) in (*self._land_calls, "furnish", "style", "param"):
            return False
        # Every child is visited, so that all their lists are pruned.
        dead = [self._is_dead(child) for child in ast.iter_child_nodes(node)]
        if items := _sampled_items(node):
            sample_size = cast(ast.Call, node).args[1]
            if isinstance(sample_size, ast.Constant):
                sample_size.value = min(cast(int, sample_size.value), len(items))
        return any(dead)


def _called_name(node: ast.AST) -> str:
    """The name of the function or method that a node calls, or an empty string."""
    function = node.func if isinstance(node, ast.Call) else None
    return function.id if isinstance(function, ast.Name) else getattr(function, "attr", "")


def _is_rounded_to_integer(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and _called_name(node) == "round" and len(node.args) == 1


def _sampled_items(node: ast.AST) -> list[ast.expr]:
    """The items of the list in `random.sample([...], n)`."""
    population = node.args[0] if isinstance(node, ast.Call) and _called_name(node) == "sample" else None
    return population.elts if isinstance(population, ast.List) else []


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
