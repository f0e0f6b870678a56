"""Reading point cloud files. Only PCD needs Open3D."""

import importlib
import re
from pathlib import Path
from typing import Any

import numpy as np

from simgen.core.files.readers import decode, read_bytes
from simgen.core.kernel import Floats
from simgen.formats.maps.map_data import MapError
from simgen.formats.meshes.model import DEFAULT_COLOUR, damage_error
from simgen.formats.meshes.ply import read_ply_points
from simgen.formats.textures import to_linear

SUFFIXES = (".pcd", ".xyz", ".pts")
MAX_POINTS = 20_000_000

_MAX_HEADER_BYTES = 1 << 16


def ply_has_faces(path: Path) -> bool:
    """Whether the header of a PLY file declares faces, which makes it a mesh."""
    header = _read_header(path).partition("end_header")[0]
    return re.search(r"element\s+(?:face|tristrips)\s+0*[1-9]", header) is not None


def read_point_cloud(path: Path) -> tuple[Floats, Floats]:
    """Return the points that are finite, and their linear RGB colours."""
    suffix = path.suffix.lower()
    if suffix == ".ply":
        _check_declared_count(path, r"element\s+vertex\s+(\d+)")
        points, colours = read_ply_points(path)
    elif suffix == ".pcd":
        _check_declared_count(path, r"POINTS\s+(\d+)")
        points, colours = _read_pcd(path)
    else:
        points, colours = _read_xyz(path), None
    _check_count(len(points))
    is_finite = np.isfinite(points).all(axis=1)
    if not is_finite.any():
        raise MapError("has no points. Export it again.")
    return points[is_finite], np.broadcast_to(DEFAULT_COLOUR if colours is None else colours, points.shape)[is_finite]


def _read_header(path: Path) -> str:
    with path.open("rb") as file:
        return file.read(_MAX_HEADER_BYTES).replace(b"\0", b"").decode("latin-1")


def _check_declared_count(path: Path, pattern: str) -> None:
    if declared := re.search(pattern, _read_header(path)):
        _check_count(int(declared[1][:20]))


def _check_count(count: int) -> None:
    if count > MAX_POINTS:
        raise MapError(f"has {count:,} points, and the limit is {MAX_POINTS:,}. Thin it to a point every 2 cm first.")


def _read_xyz(path: Path) -> Floats:
    """Read lines that begin with x, y and z, after a count in a PTS file. Open3D would skip a bad line silently."""
    text = decode(read_bytes(path)).replace(",", " ")
    lines = [line for line in text.split("\n") if line.strip()[:1] not in ("", "#", "/")]
    if lines and lines[0].lower().split()[:3] == ["x", "y", "z"]:
        del lines[0]
    if lines and lines[0].strip().isdecimal():
        declared = int(lines.pop(0))
        if declared != len(lines):
            raise damage_error(f"it is cut short, for it promises {declared:,} points and holds {len(lines):,}")
    _check_count(len(lines))
    if not lines:
        return np.empty((0, 3))
    try:
        return np.loadtxt(lines, comments=("#", "//"), ndmin=2)[:, [0, 1, 2]]
    except (ValueError, IndexError) as error:
        detail = str(error)[:100].partition(";")[0]
        raise damage_error(f"it is cut short, or a line is not x, y and z ({detail})") from None


def _read_pcd(path: Path) -> tuple[Floats, Floats | None]:
    content = read_bytes(path)
    open3d = _import_open3d()
    header = re.search(rb"POINTS\s+(\d+)\s.*?DATA\s+(\w+)[ \t\r]*\n", content[:_MAX_HEADER_BYTES], re.DOTALL)
    if not header:
        raise damage_error("it is cut short or is not PCD, for its header has no POINTS and DATA")
    declared = int(header[1])
    with open3d.utility.VerbosityContextManager(open3d.utility.VerbosityLevel.Error):
        cloud = open3d.io.read_point_cloud(str(path), format="pcd")
    is_whole = len(cloud.points) == declared
    if is_whole and header[2] == b"ascii":
        # Open3D fills the rows that a text file lacks with whatever is in memory.
        widths = [len(row.split()) for row in content[header.end() :].strip().splitlines()]
        is_whole = len(widths) >= declared and len(set(widths)) <= 1
    if not is_whole:
        raise damage_error(f"it is cut short, or does not hold the {declared:,} points that its header promises")
    colours = to_linear(np.array(cloud.colors)) if cloud.has_colors() else None
    return np.array(cloud.points), colours


def _import_open3d() -> Any:
    try:
        return importlib.import_module("open3d")
    except (ImportError, OSError) as error:
        raise MapError(
            f'needs Open3D, which could not be loaded ({error}). In simgen\'s checkout, run: pip install ".[open3d]". '
            "Or save the scan as PLY."
        ) from None
