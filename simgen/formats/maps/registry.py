"""Recognising a map's format, and finding the maps in a folder."""

import logging
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from simgen.core.errors import InputError
from simgen.core.files.readers import read_text, require_regular
from simgen.formats.maps import clouds, images
from simgen.formats.maps.map_data import Found, Settings
from simgen.formats.maps.movingai import read_movingai
from simgen.formats.maps.ros import read_ros
from simgen.formats.maps.scans import read_scan, read_scene_mesh
from simgen.formats.maps.sdf import read_sdf
from simgen.formats.meshes import registry

READERS: dict[str, Callable[[Path, Settings], Found]] = {
    "ros": read_ros,
    "movingai": read_movingai,
    "sdf": read_sdf,
    "mesh": read_scene_mesh,
    "cloud": read_scan,
}

_BY_SUFFIX = {
    **dict.fromkeys(registry.READERS, "mesh"),
    **dict.fromkeys(clouds.SUFFIXES, "cloud"),
    **{".yaml": "ros", ".yml": "ros", ".map": "movingai", ".world": "sdf", ".sdf": "sdf"},
}
_BY_START = {"movingai": rb"\s*type\s+octile", "sdf": rb"(?s).*<sdf\b", "ros": rb"(?sm).*^image\s*:"}
_ROS_KEY = re.compile(r"\bimage\W{0,2}:|^(?:free|occupied)_thresh\s*:", re.MULTILINE)
_log = logging.getLogger(__name__)


def format_of(path: Path) -> str:
    """By the file's suffix, or else by how it begins."""
    require_regular(path)
    suffix = path.suffix.lower()
    if suffix in images.SUFFIXES:
        raise InputError(
            f"{path} is a picture, with no scale or origin. Import the YAML file that names it, "
            "or trace a drawn plan with `simgen generate --image`."
        )
    if suffix in _BY_SUFFIX:
        return "cloud" if clouds.is_cloud(path) else _BY_SUFFIX[suffix]
    with path.open("rb") as file:
        start = file.read(2048).removeprefix(b"\xef\xbb\xbf")
    for name, pattern in _BY_START.items():
        if re.match(pattern, start):
            return name
    raise InputError(f"{path} is not of a format that is imported. Those end in {', '.join(sorted(_BY_SUFFIX))}.")


def maps_among(paths: Iterable[Path]) -> list[Path]:
    """Each file, and the maps in each folder and below it, with numbers in their names in order."""
    found = [file for path in paths for file in (_maps_in(path) if path.is_dir() else [path])]
    return list({file.resolve(): file for file in found}.values())


def files_in(folder: Path, suffixes: Iterable[str]) -> list[Path]:
    wanted = set(suffixes)
    files = [path for path in folder.rglob("*") if path.suffix.lower() in wanted and path.is_file()]
    shown = (path for path in files if not any(part.startswith((".", "__")) for part in path.relative_to(folder).parts))
    return sorted(shown, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path)))


def _maps_in(folder: Path) -> list[Path]:
    """Other YAML files are no maps. Beside Gazebo worlds, models and meshes are only their parts."""
    files = files_in(folder, _BY_SUFFIX)
    kinds = {file: _BY_SUFFIX[file.suffix.lower()] for file in files}
    worlds = {file for file in files if kinds[file] == "sdf" and re.search(r"<world\b", read_text(file))}
    parts = ("sdf", "mesh") if worlds else ("mesh",) if "sdf" in kinds.values() else ()
    others = [file for file in files if kinds[file] == "ros" and not _ROS_KEY.search(read_text(file))]
    if others:
        more = f" and {len(others) - 1:,} more" * (len(others) > 1)
        _log.info("Passed over, as YAML that names no image: %s%s", others[0], more)
    maps = [file for file in files if (file in worlds or kinds[file] not in parts) and file not in others]
    if not maps:
        raise InputError(f"{folder} holds no maps. They end in {', '.join(sorted(_BY_SUFFIX))}.")
    return maps
