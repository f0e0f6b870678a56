"""Finding the files that a mesh or a map refers to, such as buffers and images. Only local files are ever opened."""

import re
import unicodedata
from pathlib import Path, PurePosixPath

from simgen.core.errors import printable


def is_network_address(name: str) -> bool:
    """Whether a name is a URL or a network share. One letter before a colon is a Windows drive."""
    return re.match(r"[a-zA-Z][a-zA-Z0-9+.-]+:|[/\\]{2}", name) is not None


def find_companion(folder: Path, name: str, *, exact: bool = False) -> Path | None:
    """Resolve `name`, a path written in a file in `folder`. Return None if there is no such file.

    Files often come from Windows, with backslashes, any case, and paths on their author's disk. So unless the path
    must be `exact`, a file of that name is also looked for in `folder` itself and in its `textures` folder.
    """
    path = PurePosixPath(re.sub(r"^[a-zA-Z]:", "/", name.replace("\\", "/")))
    candidates: list[tuple[str, ...]] = []
    if not path.is_absolute() and not is_network_address(name):
        candidates.append(path.parts)
    if not exact:
        candidates += [(path.name,), ("textures", path.name)]
    for parts in candidates:
        if (found := _find_ignoring_case(folder, parts)) is not None:
            return found
    return None


def _find_ignoring_case(path: Path, parts: tuple[str, ...]) -> Path | None:
    try:
        for part in parts:
            if not (path / part).exists():
                matches = [each.name for each in path.iterdir() if normalize_name(each.name) == normalize_name(part)]
                part = min(matches, default=part)
            path /= part
        return path if path.is_file() else None
    except (OSError, ValueError):
        return None


def normalize_name(name: str) -> str:
    """Return a file name in lower case and in composed Unicode, since macOS may store an accent separately."""
    return unicodedata.normalize("NFC", name).lower()


def quote(text: object) -> str:
    """Format text from a file for a message: printable, truncated and in quotes."""
    return repr(printable(str(text))[:100])
