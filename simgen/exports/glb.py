"""A world as binary glTF: a node for each object and floor, and a mesh for each distinct asset."""

import json
import math
import struct
from pathlib import Path
from typing import Any

import numpy as np

from simgen.formats.blender_scene import underfoot
from simgen.formats.textures import to_linear
from simgen.formats.triangles import area_normals
from simgen.version import __version__
from simgen.world.assets import Asset
from simgen.world.surfaces import ColouredTriangles, asset_triangles
from simgen.world.world import World

_FLOAT, _VERTEX_BUFFER = 5126, 34962
_MATERIAL = {"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.9}, "doubleSided": True}


class _Meshes:
    def __init__(self) -> None:
        self.data = bytearray()
        self.tables: dict[str, list[Any]] = {"meshes": [], "accessors": [], "bufferViews": []}

    def add(self, name: str, look: ColouredTriangles) -> int:
        """glTF has y up, so (x, y, z) becomes (x, z, -y)."""
        corners = look.corners[..., [0, 2, 1]] * (1, 1, -1)
        lengths = np.linalg.norm(facing := area_normals(corners), axis=1, keepdims=True)
        facing = np.where(lengths > 0, facing / np.maximum(lengths, 1e-300), (0, 1, 0))
        columns = corners.reshape(-1, 3), facing.repeat(3, axis=0), to_linear(look.colours / 255).repeat(3, axis=0)
        attributes = dict(zip(("POSITION", "NORMAL", "COLOR_0"), map(self._accessor, columns), strict=True))
        self.tables["meshes"].append({"name": name, "primitives": [{"attributes": attributes, "material": 0}]})
        return len(self.tables["meshes"]) - 1

    def _accessor(self, vectors: np.ndarray) -> int:
        values, index = vectors.astype("<f4"), len(self.tables["accessors"])
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": values.nbytes, "target": _VERTEX_BUFFER}
        limits = {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        self.tables["bufferViews"].append(view)
        self.tables["accessors"].append(
            {"bufferView": index, "componentType": _FLOAT, "count": len(values), "type": "VEC3", **limits}
        )
        self.data += values.tobytes()
        return index


def write_glb(world: World, path: Path) -> None:
    meshes, known = _Meshes(), dict[Asset, int]()
    floors = (thing for thing in underfoot(world) if thing.name != "horizon")
    nodes: list[dict[str, Any]] = [
        {"name": each.name, "mesh": meshes.add(each.name, each.surface.skin)} for each in floors
    ]
    for item in world.objects:
        if item.asset not in known:
            known[item.asset] = meshes.add(item.category, asset_triangles(item.asset))
        (x, y, z), half = item.position, math.radians(item.yaw) / 2
        pose = {"translation": [x, z, -y], "rotation": [0, math.sin(half), 0, math.cos(half)]}
        extras = {"category": item.category, "fixed": item.fixed, "mass": item.asset.mass}
        nodes.append({"name": item.id, "mesh": known[item.asset], **pose, "extras": extras})
    document = {
        "asset": {"version": "2.0", "generator": f"simgen {__version__}"},
        "scene": 0,
        "scenes": [{"nodes": list(range(len(nodes))), "extras": {"hash": world.hash}}],
        "nodes": nodes,
        "materials": [_MATERIAL],
        "buffers": [{"byteLength": len(meshes.data)}],
        **meshes.tables,
    }
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = (
        struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(meshes.data), b"BIN\0") + meshes.data
    )
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
