"""The map formats, recognising a file's format, and finding the maps in a folder."""

import logging
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from simgen.core.errors import InputError
from simgen.core.files.readers import read_text, require_regular
from simgen.core.text import join_limited
from simgen.formats.maps import point_clouds, ros
from simgen.formats.maps.map_data import MapData, MapOptions
from simgen.formats.maps.movingai import read_movingai
from simgen.formats.maps.scans import read_scan, read_scene_mesh
from simgen.formats.maps.sdf.world import read_sdf
from simgen.formats.meshes.registry import READERS as MESH_READERS

_ROS_KEY = re.compile(r"\bimage\W{0,2}:|^(?:free|occupied)_thresh\s*:", re.MULTILINE)
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class MapFormat:
    """A format that can be imported.

    Attributes:
        title: The format's name in messages.
        read: The function that reads a file.
        suffixes: The file suffixes, in lower case and with the dot.
        options: The arguments of `import_maps` that it uses.
        signature: A pattern for the start of a file, which is tried if the suffix is not known.
    """

    title: str
    read: Callable[[Path, MapOptions], MapData]
    suffixes: Collection[str]
    options: tuple[str, ...]
    signature: bytes | None = None


_SCAN_OPTIONS = ("cell_size", "unit", "up", "floor")

# The key is stored in the origin of each world. Signatures are tried in this order.
FORMATS = {
    "movingai": MapFormat("Moving AI", read_movingai, (".map",), ("cell_size",), rb"\s*type\s+octile"),
    "mesh": MapFormat("mesh", read_scene_mesh, MESH_READERS.keys(), _SCAN_OPTIONS),
    "cloud": MapFormat("point cloud", read_scan, point_clouds.SUFFIXES, _SCAN_OPTIONS),
    "sdf": MapFormat("SDF", read_sdf, (".world", ".sdf"), ("cell_size", "floor"), rb"(?s).*<sdf\b"),
    "ros": MapFormat("ROS", ros.read_ros, (".yaml", ".yml"), ("keep_out", "free_unknown"), rb"(?sm).*^image\s*:"),
}


def _formats_by_suffix() -> dict[str, str]:
    return {suffix: name for name, each in FORMATS.items() for suffix in each.suffixes}


def detect_format(path: Path) -> str:
    """Return the key of a file's format, by its suffix or else by how it begins."""
    require_regular(path)
    suffix = path.suffix.lower()
    if suffix in ros.IMAGE_SUFFIXES:
        raise InputError(
            f"{path} is a picture, with no scale or origin. Import the YAML file that names it, "
            "or trace a drawn plan: give it to `simgen generate` as `image=`."
        )
    if suffix == ".ply" and not point_clouds.ply_has_faces(path):
        return "cloud"
    by_suffix = _formats_by_suffix()
    if suffix in by_suffix:
        return by_suffix[suffix]
    with path.open("rb") as file:
        start = file.read(2048).removeprefix(b"\xef\xbb\xbf")
    for name, each in FORMATS.items():
        if each.signature is not None and re.match(each.signature, start):
            return name
    raise InputError(f"{path} is not of a format that is imported. Those end in {', '.join(sorted(by_suffix))}.")


def find_maps(paths: Iterable[Path]) -> list[Path]:
    """Return the given files and the maps in the given folders, without duplicates."""
    found = []
    for path in paths:
        found += _maps_in_folder(path) if path.is_dir() else [path]
    return list({file.resolve(): file for file in found}.values())


def find_files(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """Return the files with some suffixes in a folder and below it, in natural order and without hidden ones."""
    found = []
    for path in folder.rglob("*"):
        is_hidden = any(part.startswith((".", "__")) for part in path.relative_to(folder).parts)
        if path.suffix.lower() in suffixes and not is_hidden and path.is_file():
            found.append(path)
    return sorted(found, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path)))


def _maps_in_folder(folder: Path) -> list[Path]:
    by_suffix = _formats_by_suffix()
    formats = {file: by_suffix[file.suffix.lower()] for file in find_files(folder, by_suffix)}
    skipped = set()
    # In a folder with SDF files, meshes are parts and not maps. So are SDF models, if there is an SDF world.
    sdf_files = {file for file, name in formats.items() if name == "sdf"}
    if sdf_files:
        skipped |= {file for file, name in formats.items() if name == "mesh"}
    if worlds := {file for file in sdf_files if re.search(r"<world\b", read_text(file))}:
        skipped |= sdf_files - worlds
    other_yaml = [file for file, name in formats.items() if name == "ros" and not _ROS_KEY.search(read_text(file))]
    if other_yaml:
        _log.info("Passed over, as YAML that names no image: %s", join_limited(other_yaml, 1))
        skipped.update(other_yaml)
    maps = [file for file in formats if file not in skipped]
    if not maps:
        raise InputError(f"{folder} holds no maps. They end in {', '.join(sorted(by_suffix))}.")
    return maps
