"""A glTF or GLB file's document, and the arrays in its buffers."""

import base64
import json
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote

import DracoPy
import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from simgen.core.kernel import Floats
from simgen.formats.companions import find_companion, is_address, shown
from simgen.formats.gltf_schema import Accessor, Document, Primitive
from simgen.formats.meshes.model import MeshError, damaged

T = TypeVar("T")

_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
_SHAPING = ("KHR_draco_mesh_compression", "KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "KHR_node_visibility")
_ONLY_FOR_LOOKS = ("KHR_materials_", "KHR_texture_", "EXT_texture_", "MSFT_texture_", "KHR_lights_", "EXT_lights_")
_WANTED = ("POSITION", "COLOR_0", "TEXCOORD_", "JOINTS_", "WEIGHTS_")


def entry(entries: Sequence[T], index: int, kind: str) -> T:
    if index >= len(entries):
        raise damaged(f"it refers to {kind} {index}, which it does not have")
    return entries[index]


def embedded(uri: str) -> bytes:
    """The content of a `data:` URI."""
    try:
        return base64.b64decode(unquote(uri.partition(",")[2]).rstrip("=") + "==")
    except ValueError:
        raise damaged("some embedded data is not valid base64") from None


class GltfData:
    """One file. Buffers are read when they are first needed."""

    def __init__(self, path: Path) -> None:
        self.folder, content = path.parent, path.read_bytes()
        text, self._chunk = _chunks(content) if content[:4] == b"glTF" else (content, None)
        self.document = _document(text)
        self._buffers: dict[int, bytes] = {}

    def view(self, index: int) -> memoryview:
        view = entry(self.document.buffer_views, index, "buffer view")
        if view.buffer not in self._buffers:
            self._buffers[view.buffer] = self._buffer(view.buffer)
        found = memoryview(self._buffers[view.buffer])[view.byte_offset : view.byte_offset + view.byte_length]
        if len(found) < view.byte_length:
            raise damaged(f"buffer view {index} runs past the end of its buffer")
        return found

    def array(self, index: int, *widths: int) -> Floats:
        """An accessor's rows, which must have one of the `widths`."""
        accessor = entry(self.document.accessors, index, "accessor")
        width, kind = _WIDTHS[accessor.type], _TYPES[accessor.component_type]
        if widths and width not in widths:
            raise damaged(f"accessor {index} is a {accessor.type}, which does not suit its use")
        values = np.zeros((accessor.count, width), kind)
        if accessor.buffer_view is not None:
            values[:] = self._rows(accessor.buffer_view, accessor.byte_offset, accessor.count, width, kind)
        if sparse := accessor.sparse:
            where, what = sparse.indices, sparse.values
            rows = self._rows(where.buffer_view, where.byte_offset, sparse.count, 1, _TYPES[where.component_type])
            if rows.dtype.kind != "u" or (rows >= accessor.count).any():
                raise damaged(f"sparse accessor {index} changes a row that it does not have")
            values[rows[:, 0]] = self._rows(what.buffer_view, what.byte_offset, sparse.count, width, kind)
        return _as_floats(values, accessor)

    def primitive(self, primitive: Primitive) -> tuple[dict[str, Floats], Floats | None]:
        """A primitive's attributes by name, and its indices."""
        wanted = {name: index for name, index in primitive.attributes.items() if name.startswith(_WANTED)}
        if (draco := primitive.extensions.draco) is None:
            indices = None if primitive.indices is None else self.array(primitive.indices, 1).ravel()
            return {name: self.array(index) for name, index in wanted.items()}, indices
        content = bytes(self.view(draco.buffer_view))
        try:
            mesh = DracoPy.decode(content)
            unpacked = {name: mesh.get_attribute_by_unique_id(n)["data"] for name, n in draco.attributes.items()}
            faces = np.asarray(mesh.faces, np.float64).ravel()
        except (DracoPy.FileTypeException, ValueError, TypeError, AttributeError, RuntimeError, MemoryError):
            raise damaged("its Draco-compressed data cannot be decoded") from None
        return {
            name: _as_floats(unpacked[name], entry(self.document.accessors, index, "accessor"))
            if name in unpacked
            else self.array(index)
            for name, index in wanted.items()
        }, faces

    def _rows(self, view: int, offset: int, count: int, width: int, kind: str) -> NDArray[Any]:
        content, size = self.view(view), np.dtype(kind).itemsize
        stride = self.document.buffer_views[view].byte_stride or size * width
        if not size * width <= stride <= 252 or offset + stride * (count - 1) + size * width > len(content):
            raise damaged(f"an accessor does not fit in buffer view {view}")
        return np.ndarray((count, width), kind, content, offset, (stride, size))

    def _buffer(self, index: int) -> bytes:
        buffer = entry(self.document.buffers, index, "buffer")
        if buffer.uri is None:
            content = (self._chunk or b"") if index == 0 else b""
        else:
            content = embedded(buffer.uri) if buffer.uri.startswith("data:") else self._buffer_file(buffer.uri)
        if len(content) < buffer.byte_length:
            name = index if buffer.uri is None or buffer.uri.startswith("data:") else shown(buffer.uri)
            raise damaged(f"buffer {name} is cut short, to {len(content):,} of {buffer.byte_length:,} bytes")
        return content

    def _buffer_file(self, uri: str) -> bytes:
        if is_address(uri):
            raise MeshError(
                f"keeps its data at {shown(uri)}, and addresses are never fetched. "
                "Export it as GLB, or put that file beside it and make the URI its name."
            )
        if (path := find_companion(self.folder, unquote(uri)) or find_companion(self.folder, uri)) is None:
            raise MeshError(f"needs the buffer {shown(unquote(uri))}, which is missing. Put it beside the mesh.")
        # Any bytes at all can be read as vertices, and would then leave the machine inside a pack.
        if ".." in path.relative_to(self.folder).parts:
            raise MeshError(f"keeps its data in {shown(uri)}, outside its own folder. Export it as GLB.")
        return path.read_bytes()


def _as_floats(values: NDArray[Any], accessor: Accessor) -> Floats:
    if accessor.normalized and values.dtype.kind != "f":
        return np.asarray(np.maximum(values / np.iinfo(_TYPES[min(accessor.component_type, 5125)]).max, -1.0))
    return values.astype(np.float64)


def _chunks(content: bytes) -> tuple[bytes, bytes | None]:
    version, length = struct.unpack("<II", content[4:12].ljust(8, b"\xff"))
    if len(content) < max(length, 20):
        raise damaged(f"it is cut short, to {len(content):,} bytes")
    if version != 2:
        raise MeshError(f"is GLB version {version}, and only glTF 2 is read. Export it again as glTF 2.")
    chunks: dict[bytes, bytes] = {}
    at = 12
    while at + 8 <= length:
        size, kind = struct.unpack_from("<I4s", content, at)
        chunks.setdefault(kind, content[at + 8 : at + 8 + size])
        at += 8 + size
    return chunks.get(b"JSON", b"").rstrip(b"\0"), chunks.get(b"BIN\0")


def _document(text: bytes) -> Document:
    try:
        data = json.loads(text.decode(json.detect_encoding(text), "replace"))
    except (ValueError, RecursionError) as error:
        raise damaged(f"it is cut short or is not glTF, for its JSON is not valid ({error})") from None
    if not isinstance(data, dict) or not isinstance(data.get("asset"), dict):
        raise MeshError("is not a glTF file, for it has no `asset`. Export it again.")
    if not str(version := data["asset"].get("version")).startswith("2"):
        raise MeshError(f"is glTF version {shown(version)}, and only glTF 2 is read. Export it again as glTF 2.")
    try:
        document = Document.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise damaged(f"{shown('.'.join(map(str, first['loc'])))} is not valid glTF ({first['msg']})") from None
    for name in document.extensions_required:
        if name.endswith("_meshopt_compression"):
            raise MeshError(f"is compressed with meshopt ({shown(name)}). Export it uncompressed, or with Draco.")
        if name not in _SHAPING and not name.startswith(_ONLY_FOR_LOOKS):
            raise MeshError(f"requires the glTF extension {shown(name)}, which is not read. Export it without that.")
    return document
