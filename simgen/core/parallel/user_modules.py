"""Which of a user's Python files a task needs, so that no other is sent to a cluster."""

import ast
from collections.abc import Iterable
from pathlib import Path
from types import FunctionType, ModuleType

from simgen.core.files.plugins import is_import_path


def module_of(value: object) -> str | None:
    """The module that a worker imports to unpickle a value, or to load it if it is a `module:name`."""
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, type | FunctionType):
        return value.__module__
    if isinstance(value, str) and is_import_path(value):
        return value.partition(":")[0]
    return None


def needed_files(folder: Path, modules: Iterable[str]) -> tuple[str, ...]:
    """The names of the `.py` files in a folder that are among the modules, or that those import."""
    needed: set[str] = set()
    waiting = list(modules)
    while waiting:
        path = folder / f"{waiting.pop()}.py"
        if path.name not in needed and path.is_file():
            needed.add(path.name)
            waiting += _imports(path)
    return tuple(sorted(needed))


def _imports(path: Path) -> list[str]:
    """The modules that a file imports, inside its functions too."""
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError:
        # Importing it gives the error, with its line.
        return []
    modules = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module is not None:
            modules.append(node.module)
    return modules
