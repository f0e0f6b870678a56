"""Small mesh files for tests, written without simgen's code."""

import base64
import io
import json
import struct
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image

from simgen.formats.meshes.colours import triangle_colours
from simgen.formats.meshes.registry import read_mesh
from simgen.formats.textures import to_srgb

TRIANGLE = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)], np.float32)
RED, GREEN, BLUE, WHITE = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]

_COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}


def block(low, high):
    return trimesh.creation.box(bounds=(low, high))


def table():
    """0.8 m along x, 1.2 along y and 0.75 along z, with a corner at the origin."""
    legs = [block((x, y, 0), (x + 0.06, y + 0.06, 0.71)) for x in (0, 0.74) for y in (0, 1.14)]
    return trimesh.util.concatenate([block((0, 0, 0.71), (0.8, 1.2, 0.75)), *legs])


def quadrants():
    """A PNG with red and green above, and blue and white below."""
    file = io.BytesIO()
    Image.fromarray(np.array([[RED, GREEN], [BLUE, WHITE]], np.uint8)).save(file, "PNG")
    return file.getvalue()


def corners(path):
    return np.concatenate([piece.corners for piece in read_mesh(Path(path)).pieces])


def paint(path):
    return to_srgb(triangle_colours(read_mesh(Path(path)).pieces)).tolist()


def area(triangles):
    return trimesh.triangles.area(triangles).sum()


class Gltf:
    """A document with one node, whose mesh has one primitive."""

    def __init__(self, points=TRIANGLE, **accessor):
        self.content, self.primitive, self.node = b"", {"attributes": {}}, {"mesh": 0}
        self.document = {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [self.node],
            "meshes": [{"primitives": [self.primitive]}],
            "accessors": [],
            "bufferViews": [],
        }
        self.primitive["attributes"]["POSITION"] = self.accessor(points, **accessor)

    def view(self, content):
        self.document["bufferViews"].append({"buffer": 0, "byteOffset": len(self.content), "byteLength": len(content)})
        self.content += content + b"\0" * (-len(content) % 4)
        return len(self.document["bufferViews"]) - 1

    def accessor(self, rows, **more):
        rows = rows if isinstance(rows, np.ndarray) else np.array(rows, np.float32)
        kind = "SCALAR" if rows.ndim == 1 else "MAT4" if rows.ndim == 3 else f"VEC{rows.shape[1]}"
        fields = {"componentType": _COMPONENTS[rows.dtype.name], "count": len(rows), "type": kind}
        self.document["accessors"].append({"bufferView": self.view(rows.tobytes()), **fields, **more})
        return len(self.document["accessors"]) - 1

    def texture(self, image, uvs, **use):
        self.primitive["attributes"]["TEXCOORD_0"], self.primitive["material"] = self.accessor(uvs), 0
        material = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, **use}}}
        self.document |= {"images": [image], "textures": [{"source": 0}], "materials": [material]}

    def save(self, name="mesh.gltf", uri=None):
        path, buffer = Path(name), {"byteLength": len(self.content)}
        if path.suffix == ".gltf":
            buffer["uri"] = uri or "data:application/octet-stream;base64," + base64.b64encode(self.content).decode()
        content = json.dumps({**self.document, "buffers": [buffer]}).encode()
        if path.suffix == ".glb":
            content += b" " * (-len(content) % 4)
            chunks = [(b"JSON", content), (b"BIN\0", self.content)]
            body = b"".join(struct.pack("<I", len(data)) + kind + data for kind, data in chunks)
            content = b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body
        path.write_bytes(content)
        return path
