"""The parts of a glTF 2 document that affect shape and colour, under the names that the specification uses."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt
from pydantic.alias_generators import to_camel

from simgen.formats.meshes.model import MAX_TRIANGLES

_Index = NonNegativeInt
_Count = Annotated[int, Field(ge=0, le=3 * MAX_TRIANGLES)]
_ComponentType = Literal[5120, 5121, 5122, 5123, 5125, 5126]
_Colour = tuple[float, float, float, float]


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, alias_generator=to_camel, allow_inf_nan=False, defer_build=True)


class _Buffer(_Entry):
    byte_length: _Index
    uri: str | None = None


class _BufferView(_Entry):
    buffer: _Index
    byte_length: _Index
    byte_offset: _Index = 0
    byte_stride: _Index = 0


class _SparsePart(_Entry):
    buffer_view: _Index
    byte_offset: _Index = 0
    component_type: _ComponentType = 5125


class _Sparse(_Entry):
    count: _Count
    indices: _SparsePart
    values: _SparsePart


class GltfAccessor(_Entry):
    """A typed array within a buffer view."""

    component_type: _ComponentType
    count: _Count
    type: Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]
    buffer_view: _Index | None = None
    byte_offset: _Index = 0
    normalized: bool = False
    sparse: _Sparse | None = None


class _Draco(_Entry):
    buffer_view: _Index
    attributes: dict[str, _Index]


class _Instancing(_Entry):
    attributes: dict[str, _Index]


class _Visibility(_Entry):
    visible: bool = True


class _TextureTransform(_Entry):
    offset: tuple[float, float] = (0, 0)
    rotation: float = 0
    scale: tuple[float, float] = (1, 1)
    tex_coord: _Index | None = None


class _TextureInfoExtensions(_Entry):
    transform: _TextureTransform = Field(default=_TextureTransform(), alias="KHR_texture_transform")


class _TextureInfo(_Entry):
    index: _Index
    tex_coord: _Index = 0
    extensions: _TextureInfoExtensions = _TextureInfoExtensions()


class _MetallicRoughness(_Entry):
    colour: _Colour = Field(default=(1, 1, 1, 1), alias="baseColorFactor")
    texture: _TextureInfo | None = Field(default=None, alias="baseColorTexture")


class _SpecularGlossiness(_Entry):
    colour: _Colour = Field(default=(1, 1, 1, 1), alias="diffuseFactor")
    texture: _TextureInfo | None = Field(default=None, alias="diffuseTexture")


class _TextureSource(_Entry):
    source: _Index | None = None


class _Extensions(_Entry):
    """The extensions that are read, of primitives, nodes, materials and textures alike."""

    draco: _Draco | None = Field(default=None, alias="KHR_draco_mesh_compression")
    instancing: _Instancing | None = Field(default=None, alias="EXT_mesh_gpu_instancing")
    visibility: _Visibility = Field(default=_Visibility(), alias="KHR_node_visibility")
    specular_glossiness: _SpecularGlossiness | None = Field(default=None, alias="KHR_materials_pbrSpecularGlossiness")
    webp: _TextureSource = Field(default=_TextureSource(), alias="EXT_texture_webp")
    avif: _TextureSource = Field(default=_TextureSource(), alias="EXT_texture_avif")


class _Extensible(_Entry):
    extensions: _Extensions = _Extensions()


class _Material(_Extensible):
    pbr_metallic_roughness: _MetallicRoughness = _MetallicRoughness()
    alpha_mode: str = "OPAQUE"


class _Texture(_Extensible):
    source: _Index | None = None
    sampler: _Index | None = None


class _Sampler(_Entry):
    wrap_s: int = 10497
    wrap_t: int = 10497


class _Image(_Entry):
    uri: str | None = None
    buffer_view: _Index | None = None


class GltfPrimitive(_Extensible):
    """A part of a mesh with one material."""

    attributes: dict[str, _Index]
    indices: _Index | None = None
    material: _Index | None = None
    mode: Literal[0, 1, 2, 3, 4, 5, 6] = 4
    targets: tuple[dict[str, _Index], ...] = ()


class _Mesh(_Entry):
    primitives: tuple[GltfPrimitive, ...]
    weights: tuple[float, ...] = ()


class GltfNode(_Extensible):
    """A node of the scene graph."""

    children: tuple[_Index, ...] = ()
    mesh: _Index | None = None
    skin: _Index | None = None
    weights: tuple[float, ...] = ()
    matrix: Annotated[tuple[float, ...], Field(min_length=16, max_length=16)] | None = None
    translation: tuple[float, float, float] = (0, 0, 0)
    rotation: tuple[float, float, float, float] = (0, 0, 0, 1)
    scale: tuple[float, float, float] = (1, 1, 1)


class _Skin(_Entry):
    joints: tuple[_Index, ...]
    inverse_bind_matrices: _Index | None = None


class _Scene(_Entry):
    nodes: tuple[_Index, ...] = ()


class GltfDocument(_Entry):
    """The JSON of a file."""

    extensions_required: tuple[str, ...] = ()
    scene: _Index = 0
    scenes: tuple[_Scene, ...] = ()
    nodes: tuple[GltfNode, ...] = ()
    meshes: tuple[_Mesh, ...] = ()
    skins: tuple[_Skin, ...] = ()
    accessors: tuple[GltfAccessor, ...] = ()
    buffer_views: tuple[_BufferView, ...] = ()
    buffers: tuple[_Buffer, ...] = ()
    materials: tuple[_Material, ...] = ()
    textures: tuple[_Texture, ...] = ()
    samplers: tuple[_Sampler, ...] = ()
    images: tuple[_Image, ...] = ()
    animations: tuple[object, ...] = ()
