"""The manifest, `export.json`, which marks a folder as an export and lists what is in it."""

from pathlib import Path

from simgen.core.files.writers import write_json
from simgen.version import __version__

FOLDER_KIND = "export"


def write_manifest(folder: Path, format: str, **contents: object) -> None:
    manifest = {"format": f"simgen-{FOLDER_KIND}", "version": 1, "simgen": __version__, "kind": format, **contents}
    write_json(folder / "export.json", manifest)
