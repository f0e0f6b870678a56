"""The folder that an export is written to, whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from simgen.files.staging import staged_folder
from simgen.files.writing import write_json
from simgen.version import __version__

KIND, HEAD = "export", "export.json"


@contextmanager
def export_folder(out: Path, kind: str, force: bool) -> Iterator[tuple[Path, dict[str, Any]]]:
    """A folder to fill, and what its `export.json` will say."""
    with staged_folder(out, KIND, HEAD, force) as staging:
        head = {"format": f"simgen-{KIND}", "version": 1, "simgen": __version__, "kind": kind}
        yield staging, head
        write_json(staging / HEAD, head)
