"""Where assets, families, curricula and presets are looked up: the user's folders, then simgen's own."""

import os
from pathlib import Path

from simgen.core.errors import InputError, unknown

_PACKAGE = Path(__file__).parents[2]
# A wheel has the data inside the package, and a checkout has it beside the package.
BUILT_IN = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent


def users_roots() -> list[Path]:
    """Return the current folder, and then each folder in `SIMGEN_PATH`."""
    listed = [Path(entry) for entry in os.environ.get("SIMGEN_PATH", "").split(os.pathsep) if entry]
    return [path.resolve() for path in (Path.cwd(), *listed)]


def roots() -> list[Path]:
    """Return every folder that is searched, in order."""
    return list(dict.fromkeys([*users_roots(), BUILT_IN.resolve()]))


def listing(folder: str, suffix: str) -> dict[str, Path]:
    """Return the files of one kind, by name. A user's file hides a built-in one of the same name."""
    found: dict[str, Path] = {}
    for root in roots():
        for path in sorted((root / folder).glob(f"*{suffix}")):
            found.setdefault(path.stem, path)
    return found


def locate(kind: str, name: str | os.PathLike[str], folder: str, suffix: str) -> Path:
    """Return the file that `name` means: a path if one exists, and else a name in the library."""
    path = Path(name)
    if path.is_file():
        return path
    known = listing(folder, suffix)
    bare = path.name.removesuffix(suffix)
    # A Path drops the leading ./ by which a user says that a file is meant.
    is_explicit = os.fspath(name).startswith(("./", ".\\"))
    if bare in known and path.parent in (Path(), Path(folder)) and not is_explicit:
        return known[bare]
    if is_explicit or path.suffix or path.parent != Path():
        raise InputError(f"There is no file {path}. Give a {kind} file, or one of: {', '.join(sorted(known))}.")
    raise InputError(f"{unknown(kind, name, known)} Or give the path of a {suffix} file.")
