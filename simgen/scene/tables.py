"""Tables of named entries in `assets/`, with the user's laid over the built-in ones."""

from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from simgen.files import library
from simgen.files.reading import read_yaml
from simgen.files.stamps import FileStamp, file_stamp

_Entry = TypeVar("_Entry")


def load_table(name: str, entry: type[_Entry]) -> dict[str, _Entry]:
    paths = [path for root in reversed(library.roots()) if (path := root / "assets" / name).is_file()]
    kind: Any = entry
    return _read(tuple((path, file_stamp(path)) for path in paths), kind)


@lru_cache(maxsize=12)
def _read(files: tuple[tuple[Path, FileStamp], ...], entry: Any) -> dict[str, Any]:
    return {name: value for path, _ in files for name, value in read_yaml(path, dict[str, entry]).items()}
