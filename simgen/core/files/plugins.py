"""Loading a user's own code by an import path, `module:name`."""

import importlib
import re
import sys
from pathlib import Path
from typing import Any, TypeVar

from simgen.core.errors import InputError

T = TypeVar("T")

NAMED_MODULES: set[str] = set()
"""The modules that this process has loaded by an import path. A cluster's workers are sent them."""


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
