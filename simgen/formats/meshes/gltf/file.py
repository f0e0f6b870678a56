"""A glTF or GLB file: its document, its buffers, and the arrays in them.

trimesh decodes accessors and Draco data. It ignores `sparse` and `normalized`, and leaves zeros where Draco fails, so
those are handled here. It is given only the buffer views that have been checked, and never opens a file.
"""

import base64
import io
import json
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from simgen.core.kernel import Floats
from simgen.formats.companions import find_companion, is_network_address, quote
from simgen.formats.meshes.gltf.schema import GltfAccessor, GltfDocument, GltfPrimitive
from simgen.formats.meshes.model import MeshError, damage_error

T = TypeVar("T")

_DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_UNSIGNED_INT = 5125
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
_MAX_STRIDE = 252
_DRACO = "KHR_draco_mesh_compression"
_GEOMETRY_EXTENSIONS = (_DRACO, "KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "KHR_node_visibility")
_APPEARANCE_PREFIXES = ("KHR_materials_", "KHR_texture_", "EXT_texture_", "MSFT_texture_", "KHR_lights_", "EXT_lights_")
_USED_ATTRIBUTES = ("POSITION", "COLOR_0", "TEXCOORD_", "JOINTS_", "WEIGHTS_")


def look_up(entries: Sequence[T], index: int, kind: str) -> T:
    """Return an entry of one of the document's lists, or raise `MeshError`."""
    if index >= len(entries):
        raise damage_error(f"it refers to {kind} {index}, which it does not have")
    return entries[index]


def decode_data_uri(uri: str) -> bytes:
    """Return the content of a `data:` URI."""
    try:
        return base64.b64decode(unquote(uri.partition(",")[2]).rstrip("=") + "==")
    except ValueError:
        raise damage_error("some embedded data is not valid base64") from None


class GltfFile:
    """A glTF or GLB file. Its buffers are read when they are first needed."""

    def __init__(self, path: Path) -> None:
        content = path.read_bytes()
        chunks = _split_glb(content) if content.startswith(b"glTF") else {b"JSON": content}
        self.folder = path.parent
        self.document = _parse_document(chunks.get(b"JSON", b""))
        self._binary_chunk = chunks.get(b"BIN\0", b"")
        self._buffers: dict[int, bytes] = {}

    def view(self, index: int) -> memoryview:
        """Return the bytes of a buffer view."""
        view = look_up(self.document.buffer_views, index, "buffer view")
        if view.buffer not in self._buffers:
            self._buffers[view.buffer] = self._read_buffer(view.buffer)
        content = memoryview(self._buffers[view.buffer])[view.byte_offset : view.byte_offset + view.byte_length]
        if len(content) < view.byte_length:
            raise damage_error(f"buffer view {index} runs past the end of its buffer")
        return content

    def array(self, index: int, width: int | None = None) -> Floats:
        """Return the rows of an accessor, which must have `width` columns if that is given."""
        accessor = look_up(self.document.accessors, index, "accessor")
        if width is not None and _WIDTHS[accessor.type] != width:
            raise damage_error(f"accessor {index} is a {accessor.type}, which does not suit its use")
        values = self._decode_accessor(accessor)
        if sparse := accessor.sparse:
            as_indices = {"count": sparse.count, "type": "SCALAR", **dict(sparse.indices)}
            rows = self._decode_accessor(accessor.model_copy(update=as_indices))[:, 0]
            if rows.dtype.kind != "u" or (rows >= accessor.count).any():
                raise damage_error(f"sparse accessor {index} changes a row that it does not have")
            as_values = {"count": sparse.count, **sparse.values.model_dump(exclude={"component_type"})}
            values = values.copy()
            values[rows] = self._decode_accessor(accessor.model_copy(update=as_values))
        return _dequantize(values, accessor)

    def primitive(self, primitive: GltfPrimitive) -> tuple[dict[str, Floats], Floats | None]:
        """Return a primitive's attributes by name, and its indices if it has any."""
        decompressed: dict[str, NDArray[Any]] = {}
        indices = None
        if (draco := primitive.extensions.draco) is not None:
            decompressed, indices = _decode_draco(bytes(self.view(draco.buffer_view)), draco.attributes)
        elif primitive.indices is not None:
            indices = self.array(primitive.indices, width=1).ravel()
        attributes = {}
        for name, index in primitive.attributes.items():
            if not name.startswith(_USED_ATTRIBUTES):
                continue
            if name in decompressed:
                attributes[name] = _dequantize(decompressed[name], look_up(self.document.accessors, index, "accessor"))
            else:
                attributes[name] = self.array(index)
        return attributes, indices

    def _decode_accessor(self, accessor: GltfAccessor) -> NDArray[Any]:
        dtype = np.dtype(_DTYPES[accessor.component_type])
        shape = accessor.count, _WIDTHS[accessor.type]
        if accessor.buffer_view is None or not accessor.count:
            return np.zeros(shape, dtype)
        content = self.view(accessor.buffer_view)
        row_size = dtype.itemsize * shape[1]
        stride = self.document.buffer_views[accessor.buffer_view].byte_stride or row_size
        end = accessor.byte_offset + stride * (accessor.count - 1) + row_size
        if not row_size <= stride <= _MAX_STRIDE or end > len(content):
            raise damage_error(f"an accessor does not fit in buffer view {accessor.buffer_view}")
        entry = accessor.model_dump(by_alias=True, include={"component_type", "count", "type", "byte_offset"})
        points = {"mode": 0, "attributes": {"POSITION": 0}}
        vertices: NDArray[Any] = _load_primitive(points, [entry | {"bufferView": 0}], content, stride)["vertices"]
        return vertices.reshape(shape)

    def _read_buffer(self, index: int) -> bytes:
        buffer = look_up(self.document.buffers, index, "buffer")
        name = str(index)
        if buffer.uri is None:
            content = self._binary_chunk if index == 0 else b""
        elif buffer.uri.startswith("data:"):
            content = decode_data_uri(buffer.uri)
        else:
            content = self._read_buffer_file(buffer.uri)
            name = quote(buffer.uri)
        if len(content) < buffer.byte_length:
            raise damage_error(f"buffer {name} is cut short, to {len(content):,} of {buffer.byte_length:,} bytes")
        return content

    def _read_buffer_file(self, uri: str) -> bytes:
        if is_network_address(uri):
            raise MeshError(
                f"keeps its data at {quote(uri)}, and addresses are never fetched. "
                "Export it as GLB, or put that file beside it and make the URI its name."
            )
        path = find_companion(self.folder, unquote(uri)) or find_companion(self.folder, uri)
        if path is None:
            raise MeshError(f"needs the buffer {quote(unquote(uri))}, which is missing. Put it beside the mesh.")
        # Any bytes at all can be read as vertices, and would then leave the machine inside a pack.
        if ".." in path.relative_to(self.folder).parts:
            raise MeshError(f"keeps its data in {quote(uri)}, outside its own folder. Export it as GLB.")
        return path.read_bytes()


def _load_primitive(
    primitive: dict[str, Any], accessors: list[dict[str, Any]], view: bytes | memoryview, stride: int = 1
) -> dict[str, Any]:
    """Return trimesh's arrays for a document with one primitive and one buffer view."""
    from trimesh.exchange.gltf import load_gltf

    document = {
        "buffers": [{"uri": "view"}],
        "bufferViews": [{"buffer": 0, "byteLength": len(view), "byteStride": stride}],
        "accessors": accessors,
        "meshes": [{"name": "mesh", "primitives": [primitive]}],
    }
    loaded = load_gltf(io.StringIO(json.dumps(document)), resolver={"view": view}, skip_materials=True)
    return dict(loaded["geometry"]["mesh"])


def _decode_draco(content: bytes, attribute_ids: dict[str, int]) -> tuple[dict[str, NDArray[Any]], Floats]:
    """Return the attributes of a compressed primitive by name, and its indices."""
    # trimesh hands back attributes whose names begin with an underscore as they are.
    ids = {f"_{each}": each for each in attribute_ids.values()}
    attributes = {name: index for index, name in enumerate(["POSITION", *ids], 1)}
    placeholders = [{"componentType": _UNSIGNED_INT, "count": 0, "type": "VEC3"}] * (1 + len(attributes))
    primitive = {"indices": 0, "attributes": attributes, "extensions": {_DRACO: {"bufferView": 0, "attributes": ids}}}
    mesh = _load_primitive(primitive, placeholders, content)
    arrays = {name: mesh["vertex_attributes"][f"_{each}"] for name, each in attribute_ids.items()}
    if not all(len(array) for array in (mesh["faces"], *arrays.values())):
        raise damage_error("its Draco-compressed data cannot be decoded")
    return arrays, mesh["faces"].astype(np.float64).ravel()


def _dequantize(values: NDArray[Any], accessor: GltfAccessor) -> Floats:
    if accessor.normalized and values.dtype.kind != "f":
        full_scale = np.iinfo(_DTYPES[min(accessor.component_type, _UNSIGNED_INT)]).max
        return np.asarray(np.maximum(values / full_scale, -1.0))
    return values.astype(np.float64)


def _split_glb(content: bytes) -> dict[bytes, bytes]:
    """Return the first chunk of each type."""
    version, length = struct.unpack("<II", content[4:12].ljust(8, b"\xff"))
    if len(content) < max(length, 20):
        raise damage_error(f"it is cut short, to {len(content):,} bytes")
    if version != 2:
        raise MeshError(f"is GLB version {version}, and only glTF 2 is read. Export it again as glTF 2.")
    chunks: dict[bytes, bytes] = {}
    offset = 12
    while offset + 8 <= length:
        size, kind = struct.unpack_from("<I4s", content, offset)
        chunks.setdefault(kind, content[offset + 8 : offset + 8 + size])
        offset += 8 + size
    # Some writers pad the JSON with zeros, where the specification has spaces.
    chunks[b"JSON"] = chunks.get(b"JSON", b"").rstrip(b"\0")
    return chunks


def _parse_document(text: bytes) -> GltfDocument:
    try:
        data = json.loads(text.decode(json.detect_encoding(text), "replace"))
    except (ValueError, RecursionError) as error:
        raise damage_error(f"it is cut short or is not glTF, for its JSON is not valid ({error})") from None
    if not isinstance(data, dict) or not isinstance(data.get("asset"), dict):
        raise MeshError("is not a glTF file, for it has no `asset`. Export it again.")
    version = data["asset"].get("version")
    if not str(version).startswith("2"):
        raise MeshError(f"is glTF version {quote(version)}, and only glTF 2 is read. Export it again as glTF 2.")
    try:
        document = GltfDocument.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        location = ".".join(map(str, first["loc"]))
        raise damage_error(f"{quote(location)} is not valid glTF ({first['msg']})") from None
    for name in document.extensions_required:
        if name.endswith("_meshopt_compression"):
            raise MeshError(f"is compressed with meshopt ({quote(name)}). Export it uncompressed, or with Draco.")
        if name not in _GEOMETRY_EXTENSIONS and not name.startswith(_APPEARANCE_PREFIXES):
            raise MeshError(f"requires the glTF extension {quote(name)}, which is not read. Export it without that.")
    return document
