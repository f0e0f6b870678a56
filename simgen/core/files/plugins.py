"""A user's own code: loading it by an import path, `module:name`, and finding the source files that a task needs."""

import ast
import importlib
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, TypeVar

from simgen.core.errors import InputError

T = TypeVar("T")

NAMED_MODULES: set[str] = set()
"""The modules that this process has loaded by an import path. They are sent to a cluster's workers."""


def is_import_path(name: object) -> bool:
    return isinstance(name, str) and re.fullmatch(r"[\w.]+:\w+", name) is not None and not Path(name).exists()


def import_object(kind: str, path: str) -> Any:
    """Import what an import path names. `kind` says what it should be, for the error message."""
    module, _, name = path.partition(":")
    NAMED_MODULES.add(module)
    # An installed command, unlike `python`, does not look in the current folder.
    sys.path.append(str(Path.cwd()))
    try:
        importlib.invalidate_caches()
        return getattr(importlib.import_module(module), name)
    except Exception as error:
        raise InputError(f"Cannot load the {kind} {path}: {error!r}") from error
    finally:
        sys.path.remove(str(Path.cwd()))


def import_subclass(base: type[T], path: str) -> type[T]:
    """Import the class that an import path names, which must be a concrete subclass of `base`."""
    kind = base.__name__.lower()
    found = import_object(kind, path)
    if not (isinstance(found, type) and issubclass(found, base)):
        raise InputError(f"{path} must be a subclass of simgen.{base.__name__}.")
    if missing := sorted(getattr(found, "__abstractmethods__", ())):
        raise InputError(f"{path} is not a whole {kind}. Write its {', '.join(missing)}.")
    return found


def module_of(value: object) -> str | None:
    """Return the module that a worker imports to unpickle a value, or to load it if it is a `module:name`."""
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, type | FunctionType):
        return value.__module__
    if isinstance(value, str) and is_import_path(value):
        return value.partition(":")[0]
    return None


def needed_files(folder: Path, modules: Iterable[str]) -> tuple[str, ...]:
    """Return the names of the `.py` files in a folder that are among the modules, or that those import."""
    needed: set[str] = set()
    waiting = list(modules)
    while waiting:
        path = folder / f"{waiting.pop()}.py"
        if path.name not in needed and path.is_file():
            needed.add(path.name)
            waiting += _imported_modules(path)
    return tuple(sorted(needed))


def _imported_modules(path: Path) -> list[str]:
    """Return the modules that a file imports, inside its functions too."""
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
