"""Reading point clouds. Only PCD needs Open3D."""

import importlib
import re
from pathlib import Path
from typing import Any

import numpy as np

from simgen.core.files.readers import decode, read_bytes
from simgen.core.kernel import Floats
from simgen.formats.maps.map_data import MapError
from simgen.formats.meshes.model import UNPAINTED, damaged
from simgen.formats.ply import read_ply_points
from simgen.formats.textures import to_linear

SUFFIXES = (".pcd", ".xyz", ".pts")
MAX_POINTS = 20_000_000

_HEAD = 1 << 16


def is_cloud(path: Path) -> bool:
    """A PLY file is a mesh if its header promises faces."""
    if path.suffix.lower() != ".ply":
        return path.suffix.lower() in SUFFIXES
    return not re.search(r"element\s+(?:face|tristrips)\s+0*[1-9]", _head(path).partition("end_header")[0])


def read_cloud(path: Path) -> tuple[Floats, Floats]:
    """The points that are finite, and their linear colours."""
    kind = path.suffix.lower()[1:]
    promised = re.search({"ply": r"element\s+vertex\s+(\d+)", "pcd": r"POINTS\s+(\d+)"}.get(kind, "(?!)"), _head(path))
    _require_few(int(promised[1][:20]) if promised else 0)
    points, colours = read_ply_points(path) if kind == "ply" else _read_pcd(path) if kind == "pcd" else _read_text(path)
    _require_few(len(points))
    if not (finite := np.isfinite(points).all(axis=1)).any():
        raise MapError("has no points. Export it again.")
    return points[finite], np.broadcast_to(UNPAINTED if colours is None else colours, points.shape)[finite]


def _head(path: Path) -> str:
    with path.open("rb") as file:
        return file.read(_HEAD).replace(b"\0", b"").decode("latin-1")


def _require_few(points: int) -> None:
    if points > MAX_POINTS:
        raise MapError(f"has {points:,} points, and the limit is {MAX_POINTS:,}. Thin it to a point every 2 cm first.")


def _read_text(path: Path) -> tuple[Floats, None]:
    """Lines that begin with x, y and z. A PTS file has their count first. Open3D would skip a bad line unremarked."""
    lines = [line for line in decode(read_bytes(path)).replace(",", " ").split("\n") if line.strip()[:1] not in "#/"]
    if lines and lines[0].lower().split()[:3] == ["x", "y", "z"]:
        del lines[0]
    if lines and lines[0].strip().isdecimal() and (promised := int(lines.pop(0))) != len(lines):
        raise damaged(f"it is cut short, for it promises {promised:,} points and holds {len(lines):,}")
    _require_few(len(lines))
    try:
        return np.loadtxt(lines, comments=("#", "//"), ndmin=2)[:, [0, 1, 2]] if lines else np.empty((0, 3)), None
    except (ValueError, IndexError) as error:
        raise damaged(f"it is cut short, or a line is not x, y and z ({str(error)[:100].partition(';')[0]})") from None


def _read_pcd(path: Path) -> tuple[Floats, Floats | None]:
    content, open3d = read_bytes(path), _open3d()
    if not (header := re.search(rb"POINTS\s+(\d+)\s.*?DATA\s+(\w+)[ \t\r]*\n", content[:_HEAD], re.DOTALL)):
        raise damaged("it is cut short or is not PCD, for its header has no POINTS and DATA")
    # Open3D fills the rows that a text file lacks with whatever is in memory.
    rows = [len(row.split()) for row in content[header.end() :].strip().splitlines()] if header[2] == b"ascii" else None
    with open3d.utility.VerbosityContextManager(open3d.utility.VerbosityLevel.Error):
        cloud = open3d.io.read_point_cloud(str(path), format="pcd")
    if len(cloud.points) != int(header[1]) or (rows is not None and (len(rows) < int(header[1]) or len(set(rows)) > 1)):
        raise damaged(f"it is cut short, or does not hold the {int(header[1]):,} points that its header promises")
    return np.array(cloud.points), to_linear(np.array(cloud.colors)) if cloud.has_colors() else None


def _open3d() -> Any:
    try:
        return importlib.import_module("open3d")
    except (ImportError, OSError) as error:
        raise MapError(
            f'needs Open3D, which could not be loaded ({error}). In simgen\'s checkout, run: pip install ".[open3d]". '
            "Or save the scan as PLY."
        ) from None
