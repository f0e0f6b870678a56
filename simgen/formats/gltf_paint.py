"""The colours of a glTF primitive: its material's base colour and texture, times its vertex colours."""

import math
from urllib.parse import unquote

import numpy as np

from simgen.core.kernel import Bytes, Floats, Ints
from simgen.formats import gltf_schema as schema
from simgen.formats.companions import read_picture
from simgen.formats.gltf_data import GltfData, embedded, entry
from simgen.formats.meshes.model import NO_UVS, UNPAINTED, MeshModel, MeshPiece, make_piece
from simgen.formats.textures import Texture, Wrap, decode_picture

_WRAPS: dict[int, Wrap] = {33071: "clamp", 33648: "mirror"}


class Painter:
    """Paints the primitives of one file, and decodes each of its pictures once."""

    def __init__(self, data: GltfData, model: MeshModel) -> None:
        self._data, self._document, self._model = data, data.document, model
        self._pictures: dict[int, Bytes | None] = {}

    def piece(
        self, corners: Floats, faces: Ints, attributes: dict[str, Floats], material_index: int | None
    ) -> MeshPiece:
        colours = attributes["COLOR_0"][faces, :3] if "COLOR_0" in attributes else None
        if material_index is None:
            return make_piece(corners, UNPAINTED if colours is None else colours)
        material = entry(self._document.materials, material_index, "material")
        base = material.extensions.glossy or material.pbr_metallic_roughness
        tints = np.array(base.colour[:3], np.float64) * (1.0 if colours is None else colours)
        see_through = material.alpha_mode != "OPAQUE"
        if see_through:
            self._model.warn("Its see-through materials are kept as solid surfaces.")
        if base.texture is None or (texture := self._texture(base.texture.index, see_through)) is None:
            return make_piece(corners, tints)
        change = base.texture.extensions.transform
        uvs = attributes.get(f"TEXCOORD_{base.texture.tex_coord if change.tex_coord is None else change.tex_coord}")
        if uvs is None:
            self._model.warn(NO_UVS)
            return make_piece(corners, tints)
        cos, sin = math.cos(change.rotation), math.sin(change.rotation)
        uvs = (uvs * change.scale) @ np.array([(cos, -sin), (sin, cos)]) + change.offset
        return make_piece(corners, tints, texture, uvs[faces])

    def _texture(self, index: int, see_through: bool) -> Texture | None:
        texture = entry(self._document.textures, index, "texture")
        sources = (texture.source, texture.extensions.webp.source, texture.extensions.avif.source)
        if (source := next((each for each in sources if each is not None), None)) is None:
            self._model.warn("A texture is in a GPU format such as KTX2, so its colours are left out. Use PNG or JPEG.")
            return None
        if source not in self._pictures:
            self._pictures[source] = self._picture(source)
        if (pixels := self._pictures[source]) is None:
            return None
        sampler = schema.Sampler()
        if texture.sampler is not None:
            sampler = entry(self._document.samplers, texture.sampler, "sampler")
        wraps = _WRAPS.get(sampler.wrap_s, "repeat"), _WRAPS.get(sampler.wrap_t, "repeat")
        return Texture(pixels if see_through else pixels | np.array([0, 0, 0, 255], np.uint8), wraps)

    def _picture(self, index: int) -> Bytes | None:
        image = entry(self._document.images, index, "image")
        if image.uri and not image.uri.startswith("data:"):
            return read_picture(self._data.folder, unquote(image.uri), self._model)
        content = embedded(image.uri or "") if image.buffer_view is None else bytes(self._data.view(image.buffer_view))
        if (pixels := decode_picture(content)) is None:
            self._model.warn(f"Its image {index} cannot be read, so its colours are left out. Use PNG or JPEG.")
        return pixels
