"""The parts of a glTF 2 document that bear on shape and colour."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt
from pydantic.alias_generators import to_camel

from simgen.formats.meshes.model import MAX_TRIANGLES

_Index = NonNegativeInt
_Count = Annotated[int, Field(ge=0, le=3 * MAX_TRIANGLES)]
_Component = Literal[5120, 5121, 5122, 5123, 5125, 5126]
_Colour = tuple[float, float, float, float]


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, alias_generator=to_camel, allow_inf_nan=False, defer_build=True)


class Buffer(_Entry):
    byte_length: _Index
    uri: str | None = None


class View(_Entry):
    buffer: _Index
    byte_length: _Index
    byte_offset: _Index = 0
    byte_stride: _Index = 0


class Stretch(_Entry):
    buffer_view: _Index
    byte_offset: _Index = 0
    component_type: _Component = 5125


class Sparse(_Entry):
    count: _Count
    indices: Stretch
    values: Stretch


class Accessor(_Entry):
    component_type: _Component
    count: _Count
    type: Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]
    buffer_view: _Index | None = None
    byte_offset: _Index = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Draco(_Entry):
    buffer_view: _Index
    attributes: dict[str, _Index]


class Instancing(_Entry):
    attributes: dict[str, _Index]


class Visibility(_Entry):
    visible: bool = True


class UvTransform(_Entry):
    offset: tuple[float, float] = (0, 0)
    rotation: float = 0
    scale: tuple[float, float] = (1, 1)
    tex_coord: _Index | None = None


class _UseExtensions(_Entry):
    transform: UvTransform = Field(default=UvTransform(), alias="KHR_texture_transform")


class TextureUse(_Entry):
    index: _Index
    tex_coord: _Index = 0
    extensions: _UseExtensions = _UseExtensions()


class Metallic(_Entry):
    colour: _Colour = Field(default=(1, 1, 1, 1), alias="baseColorFactor")
    texture: TextureUse | None = Field(default=None, alias="baseColorTexture")


class Glossy(_Entry):
    colour: _Colour = Field(default=(1, 1, 1, 1), alias="diffuseFactor")
    texture: TextureUse | None = Field(default=None, alias="diffuseTexture")


class Source(_Entry):
    source: _Index | None = None


class Extensions(_Entry):
    """Those that are read, of primitives, nodes, materials and textures alike."""

    draco: Draco | None = Field(default=None, alias="KHR_draco_mesh_compression")
    instancing: Instancing | None = Field(default=None, alias="EXT_mesh_gpu_instancing")
    visibility: Visibility = Field(default=Visibility(), alias="KHR_node_visibility")
    glossy: Glossy | None = Field(default=None, alias="KHR_materials_pbrSpecularGlossiness")
    webp: Source = Field(default=Source(), alias="EXT_texture_webp")
    avif: Source = Field(default=Source(), alias="EXT_texture_avif")


class _Extended(_Entry):
    extensions: Extensions = Extensions()


class Material(_Extended):
    pbr_metallic_roughness: Metallic = Metallic()
    alpha_mode: str = "OPAQUE"


class Texture(_Extended):
    source: _Index | None = None
    sampler: _Index | None = None


class Sampler(_Entry):
    wrap_s: int = 10497
    wrap_t: int = 10497


class Image(_Entry):
    uri: str | None = None
    buffer_view: _Index | None = None


class Primitive(_Extended):
    attributes: dict[str, _Index]
    indices: _Index | None = None
    material: _Index | None = None
    mode: Literal[0, 1, 2, 3, 4, 5, 6] = 4
    targets: tuple[dict[str, _Index], ...] = ()


class Mesh(_Entry):
    primitives: tuple[Primitive, ...]
    weights: tuple[float, ...] = ()


class Node(_Extended):
    children: tuple[_Index, ...] = ()
    mesh: _Index | None = None
    skin: _Index | None = None
    weights: tuple[float, ...] = ()
    matrix: Annotated[tuple[float, ...], Field(min_length=16, max_length=16)] | None = None
    translation: tuple[float, float, float] = (0, 0, 0)
    rotation: tuple[float, float, float, float] = (0, 0, 0, 1)
    scale: tuple[float, float, float] = (1, 1, 1)


class Skin(_Entry):
    joints: tuple[_Index, ...]
    inverse_bind_matrices: _Index | None = None


class Scene(_Entry):
    nodes: tuple[_Index, ...] = ()


class Document(_Entry):
    extensions_required: tuple[str, ...] = ()
    scene: _Index = 0
    scenes: tuple[Scene, ...] = ()
    nodes: tuple[Node, ...] = ()
    meshes: tuple[Mesh, ...] = ()
    skins: tuple[Skin, ...] = ()
    accessors: tuple[Accessor, ...] = ()
    buffer_views: tuple[View, ...] = ()
    buffers: tuple[Buffer, ...] = ()
    materials: tuple[Material, ...] = ()
    textures: tuple[Texture, ...] = ()
    samplers: tuple[Sampler, ...] = ()
    images: tuple[Image, ...] = ()
    animations: tuple[object, ...] = ()
