"""Imports every mesh in a folder, and sets each size beside one that was found without simgen's readers.

For glTF that is the bounds which the file declares, moved by its nodes, and for OBJ and STL the extent of the vertices
in the file. A rotated node makes declared bounds too large, so the size of trimesh's own scene is shown as well.
simgen uses trimesh to decode arrays, so that column checks only the posing, and not the decoding.

    python -m benchmarks.meshes FOLDER [--limit N]
"""

import argparse
import itertools
import json
import logging
import re
import struct
import tempfile
import time
from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial import ConvexHull
from trimesh import transformations

from benchmarks.timing import machine
from simgen.core.errors import SimgenError
from simgen.formats.asset_import.importer import AddedAsset, add_asset
from simgen.formats.meshes.registry import find_meshes
from simgen.scene.assets.catalogue import load_catalogue
from simgen.world.surfaces import asset_triangles, part_triangles

# The file's axes that give depth, width and height, for each up axis.
ORDER = {"y": [2, 0, 1], "z": [1, 0, 2]}


def declared_size(path: Path) -> np.ndarray | None:
    """Return the size that a file's own numbers give, or None where they do not give it."""
    content = path.read_bytes()
    match path.suffix.lower():
        case ".gltf":
            return gltf_size(content)
        case ".glb":
            return gltf_size(content[20 : 20 + struct.unpack_from("<I", content, 12)[0]])
        case ".stl" if len(content) == 84 + 50 * int.from_bytes(content[80:84], "little"):
            return np.ptp(np.reshape(list(struct.iter_unpack("<12x9f2x", content[84:])), (-1, 3)), axis=0)
        case ".obj" | ".stl":
            vertices = re.findall(rb"^\s*(?:v|vertex)\s+(\S+)\s+(\S+)\s+(\S+)", content, re.MULTILINE)
            return np.ptp(np.array(vertices, float), axis=0) if vertices else None
    return None


def gltf_size(content: bytes) -> np.ndarray | None:
    """Return the extent of the boxes that a glTF document declares for its triangles."""
    document = json.loads(content)
    points = []
    if (
        "EXT_mesh_gpu_instancing" in document.get("extensionsUsed", ())
        or "skins" in document
        or "scenes" not in document
    ):
        return None
    waiting = [(index, np.eye(4)) for index in document["scenes"][document.get("scene", 0)]["nodes"]]
    for index, parent_transform in waiting:
        node = document["nodes"][index]
        local = transformations.translation_matrix(node.get("translation", (0, 0, 0)))
        local = local @ transformations.quaternion_matrix(np.roll(node.get("rotation", (0, 0, 0, 1)), 1))
        local = local @ np.diag([*node.get("scale", (1, 1, 1)), 1])
        frame = parent_transform @ (np.reshape(node["matrix"], (4, 4)).T if "matrix" in node else local)
        waiting += [(child, frame) for child in node.get("children", ())]
        for primitive in document["meshes"][node["mesh"]]["primitives"] if "mesh" in node else ():
            # Modes 4 to 6 are triangles, and the lower ones are points and lines.
            if primitive.get("mode", 4) >= 4:
                accessor = document["accessors"][primitive["attributes"]["POSITION"]]
                box = list(itertools.product(*zip(accessor["min"], accessor["max"], strict=True)))
                points.append(trimesh.transform_points(box, frame))
    return np.ptp(np.concatenate(points), axis=0)


def trimesh_size(path: Path) -> np.ndarray | None:
    try:
        return trimesh.load_scene(path).to_mesh().extents
    except Exception:
        return None


def fit(added: AddedAsset, library: Path) -> tuple[float, float]:
    """How far the surface sticks out of the hulls, in metres, and the share of the asset's box that they fill."""
    design = load_catalogue(library).designs[added.name]
    asset = design.make(design.size(), design.colours[0])
    surface = trimesh.Trimesh(**trimesh.triangles.to_kwargs(asset_triangles(asset).corners))
    inside = (np.random.default_rng(0).random((20_000, 3)) - (0.5, 0.5, 0)) * added.size
    points = np.concatenate([inside, surface.vertices, trimesh.sample.sample_surface(surface, 5_000, seed=0)[0]])
    planes = [ConvexHull(part_triangles(part).reshape(-1, 3)).equations for part in asset.parts]
    gaps = np.min([(each[:, :3] @ points.T + each[:, 3:]).max(axis=0) for each in planes], axis=0)
    return max(0.0, gaps[len(inside) :].max()), (gaps[: len(inside)] <= 0).mean()


def row(path: Path, library: Path) -> str:
    began = time.process_time()
    scale = 1.0
    verdict = "imported"
    try:
        added = add_asset(path, "mesh", library=library, force=True)
    except SimgenError as error:
        if 'unit="mm"' not in str(error):
            return f"refused: {str(error).removeprefix(str(path)).strip()}" + " |" * 8
        scale = 0.001
        verdict = "refused as implausible; imported with --unit mm"
        added = add_asset(path, "mesh", library=library, force=True, unit="mm")
    seconds = time.process_time() - began
    others = [
        size if size is None else size[ORDER[added.up]] * scale for size in (declared_size(path), trimesh_size(path))
    ]
    # A flat mesh is given a thickness of a few millimetres.
    if not any(size is not None and np.allclose(size, added.size, rtol=0.002, atol=0.004) for size in others):
        verdict += "; no reference agrees"
    sizes = ["" if size is None else " x ".join(f"{side:.3f}" for side in size) for size in (added.size, *others)]
    stray, filled = fit(added, library)
    counts = " / ".join(map(str, added.triangles))
    cells = [verdict, *sizes, added.hulls, f"{stray * 1000:.1f}", f"{filled:.0%}", counts, f"{seconds:.1f}"]
    return " | ".join(map(str, cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--limit", type=int, help="only the first N files")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    print(machine())
    print(
        "| File | Result | Size, m | Declared | trimesh | Hulls | Outside them, mm | Box filled | Triangles | CPU s |"
    )
    print("|---" * 10 + "|")
    with tempfile.TemporaryDirectory() as library:
        for path in find_meshes(arguments.folder)[: arguments.limit]:
            print(f"| {path.relative_to(arguments.folder)} | {row(path, Path(library))} |", flush=True)


if __name__ == "__main__":
    main()
