"""What marks a folder as an export."""

from pathlib import Path

from simgen.core.files.writers import write_json
from simgen.version import __version__

KIND, HEAD = "export", "export.json"


def write_head(folder: Path, format: str, **contents: object) -> None:
    write_json(
        folder / HEAD, {"format": f"simgen-{KIND}", "version": 1, "simgen": __version__, "kind": format, **contents}
    )
