"""Posing and colouring the default scene of a glTF file.

trimesh's own scene has no instancing, triangle fans, skins, morph targets, visibility or texture transforms, and it
rounds base colours to 8 bits. So the scene is built here, from the arrays that trimesh decodes.
"""

import math
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from scipy.spatial.transform import Rotation

from simgen.core.kernel import Bytes, Floats, Ints
from simgen.formats.meshes.gltf.file import GltfFile, decode_data_uri, look_up
from simgen.formats.meshes.gltf.schema import GltfDocument, GltfNode, GltfPrimitive
from simgen.formats.meshes.model import (
    DEFAULT_COLOUR,
    LINES_WARNING,
    UVS_WARNING,
    MeshModel,
    MeshPiece,
    check_finite,
    check_triangle_count,
    damage_error,
    make_piece,
    read_texture_file,
)
from simgen.formats.textures import ImageTexture, WrapMode, decode_image

_TRIANGLES = 4
_TRIANGLE_STRIP = 5
_ATTRIBUTE_WIDTHS = {"POSITION": (3,), "COLOR": (3, 4), "TEXCOORD": (2,), "JOINTS": (4,), "WEIGHTS": (4,)}
_IDENTITY_TRS = {"TRANSLATION": (0.0, 0.0, 0.0), "ROTATION": (0.0, 0.0, 0.0, 1.0), "SCALE": (1.0, 1.0, 1.0)}
_WRAP_MODES: dict[int, WrapMode] = {33071: "clamp", 33648: "mirror"}


def read_gltf(path: Path) -> MeshModel:
    """Read a glTF or GLB file."""
    file = GltfFile(path)
    document = file.document
    model = MeshModel(up="y", front="z", in_metres=True)
    materials = _Materials(file, model)
    world_matrices, visible_nodes = _traverse(document)
    if len(document.scenes) > 1:
        model.warn(f"It has {len(document.scenes)} scenes, and only the default one ({document.scene}) is taken.")
    if document.animations:
        model.warn("Its animations are left out: it keeps the pose that it was saved in.")
    triangle_count = 0
    for index in visible_nodes:
        node = document.nodes[index]
        if node.mesh is None:
            continue
        mesh = look_up(document.meshes, node.mesh, "mesh")
        # A skin's joints say where its mesh is, whatever the mesh's own node does.
        matrix = world_matrices[index] if node.skin is None else np.eye(4)
        instances = matrix @ _instance_matrices(file, node)
        for primitive in mesh.primitives:
            if primitive.mode < _TRIANGLES or "POSITION" not in primitive.attributes:
                model.warn(LINES_WARNING)
                continue
            attributes, faces = _read_geometry(file, primitive)
            triangle_count += len(faces) * len(instances)
            check_triangle_count(triangle_count)
            points = _apply_morph_targets(file, attributes["POSITION"], primitive, node.weights or mesh.weights)
            if node.skin is not None:
                points = _apply_skin(points, attributes, _joint_matrices(file, node.skin, world_matrices))
            piece = materials.make_piece(points[faces], faces, attributes, primitive.material)
            model.pieces.append(_instantiate(piece, instances))
    return model


def _traverse(document: GltfDocument) -> tuple[dict[int, Floats], list[int]]:
    """Return the world matrix of every node, and the nodes that the default scene shows, depth first."""
    children = {child for node in document.nodes for child in node.children}
    roots = sorted(set(range(len(document.nodes))) - children)
    scene_roots = set(look_up(document.scenes, document.scene, "scene").nodes if document.scenes else roots)
    world_matrices = {}
    visible_nodes = []
    stack = [(root, np.eye(4), False, True) for root in reversed(roots)]
    while stack:
        index, parent_matrix, is_in_scene, is_visible = stack.pop()
        node = look_up(document.nodes, index, "node")
        if index in world_matrices:
            raise damage_error(f"node {index} has two parents")
        world_matrices[index] = parent_matrix @ _local_matrix(node)
        is_in_scene = is_in_scene or index in scene_roots
        is_visible = is_visible and node.extensions.visibility.visible
        if is_in_scene and is_visible:
            visible_nodes.append(index)
        stack += [(child, world_matrices[index], is_in_scene, is_visible) for child in reversed(node.children)]
    if len(world_matrices) < len(document.nodes) or scene_roots - set(world_matrices):
        raise damage_error("its scene has nodes that are missing or that form a loop")
    return world_matrices, visible_nodes


def _local_matrix(node: GltfNode) -> Floats:
    if node.matrix:
        return np.reshape(node.matrix, (4, 4)).T
    return np.asarray(_trs_matrices(np.array([node.translation]), np.array([node.rotation]), np.array([node.scale]))[0])


def _trs_matrices(translations: Floats, rotations: Floats, scales: Floats) -> Floats:
    if not (np.isfinite(rotations).all() and (np.linalg.norm(rotations, axis=1) > 1e-9).all()):
        raise damage_error("a rotation is not a unit quaternion")
    matrices = np.tile(np.eye(4), (len(translations), 1, 1))
    matrices[:, :3, :3] = Rotation.from_quat(rotations).as_matrix() * scales[:, None, :]
    matrices[:, :3, 3] = translations
    return matrices


def _instance_matrices(file: GltfFile, node: GltfNode) -> Floats:
    """Return the matrix of each instance of a node's mesh, in the node's frame."""
    if node.extensions.instancing is None:
        return np.eye(4)[None]
    accessors = node.extensions.instancing.attributes
    given = {name: file.array(accessors[name], len(row)) for name, row in _IDENTITY_TRS.items() if name in accessors}
    lengths = {len(rows) for rows in given.values()}
    if len(lengths) > 1 or 0 in lengths:
        raise damage_error("the lists of a node's instances are empty or differ in length")
    count = max(lengths, default=1)
    return _trs_matrices(*(given.get(name, np.tile(row, (count, 1))) for name, row in _IDENTITY_TRS.items()))


def _read_geometry(file: GltfFile, primitive: GltfPrimitive) -> tuple[dict[str, Floats], Ints]:
    """Return a primitive's vertex attributes by name, and its triangles (N, 3)."""
    attributes, given_indices = file.primitive(primitive)
    count = len(attributes["POSITION"])
    for name, rows in attributes.items():
        widths = _ATTRIBUTE_WIDTHS.get(name.partition("_")[0], rows.shape[1:])
        if len(rows) != count or rows.shape[1] not in widths:
            raise damage_error("the attributes of a primitive do not match its vertices")
    if given_indices is not None and not ((given_indices >= 0) & (given_indices < count)).all():
        raise damage_error(f"a face uses a vertex that is not among its {count:,}")
    indices = np.arange(count) if given_indices is None else given_indices.astype(np.int64)
    if primitive.mode == _TRIANGLES or primitive.extensions.draco:
        if len(indices) % 3:
            raise damage_error(f"a list of triangles has {len(indices):,} corners")
        return attributes, indices.reshape(-1, 3)
    n = np.arange(len(indices) - 2)
    if primitive.mode == _TRIANGLE_STRIP:
        return attributes, indices[np.column_stack([n, n + 1 + n % 2, n + 2 - n % 2])]
    return attributes, indices[np.column_stack([n + 1, n + 2, np.zeros_like(n)])]


def _apply_morph_targets(
    file: GltfFile, points: Floats, primitive: GltfPrimitive, weights: tuple[float, ...]
) -> Floats:
    for target, weight in zip(primitive.targets, weights, strict=False):
        if weight and "POSITION" in target:
            displacements = file.array(target["POSITION"], width=3)
            if len(displacements) != len(points):
                raise damage_error("a morph target does not match its vertices")
            points = points + weight * displacements
    return points


def _joint_matrices(file: GltfFile, index: int, world_matrices: dict[int, Floats]) -> Floats:
    """Return, for each joint of a skin, the matrix from the bind pose to the world."""
    skin = look_up(file.document.skins, index, "skin")
    inverse_binds = np.tile(np.eye(4), (len(skin.joints), 1, 1))
    if skin.inverse_bind_matrices is not None:
        inverse_binds = file.array(skin.inverse_bind_matrices, width=16).reshape(-1, 4, 4).transpose(0, 2, 1)
    if not set(skin.joints) <= set(world_matrices) or not 0 < len(skin.joints) <= len(inverse_binds):
        raise damage_error(f"skin {index} lacks joints or their matrices")
    return np.asarray(np.array([world_matrices[joint] for joint in skin.joints]) @ inverse_binds[: len(skin.joints)])


def _apply_skin(points: Floats, attributes: dict[str, Floats], matrices: Floats) -> Floats:
    """Linear blend skinning. A vertex with no weight stays where it is."""
    blended = np.zeros_like(points)
    total_weight = np.zeros((len(points), 1))
    for name, joints in attributes.items():
        if not name.startswith("JOINTS_"):
            continue
        weights = attributes.get(name.replace("JOINTS", "WEIGHTS"))
        if weights is None or not ((joints >= 0) & (joints < len(matrices))).all():
            raise damage_error("a skinned vertex lacks its weights or its joints")
        for joint, weight in zip(joints.astype(np.int64).T, weights.T, strict=True):
            moved = np.einsum("nij,nj->ni", matrices[joint, :3, :3], points) + matrices[joint, :3, 3]
            blended += weight[:, None] * moved
            total_weight += weight[:, None]
    return np.asarray(np.divide(blended, total_weight, out=points.copy(), where=total_weight != 0))


def _instantiate(piece: MeshPiece, matrices: Floats) -> MeshPiece:
    """Copy a piece by each of the matrices. A mirrored copy has its winding reversed, so that it still faces out."""
    is_mirrored = np.linalg.det(matrices[:, :3, :3]) < 0
    windings = np.where(is_mirrored[:, None], [2, 1, 0], [0, 1, 2])

    def copies(values: Floats) -> Floats:
        return values[:, windings].transpose(1, 0, 2, 3)

    corners = copies(piece.corners) @ matrices[:, None, :3, :3].transpose(0, 1, 3, 2) + matrices[:, None, None, :3, 3]
    check_finite(corners)
    uvs = None if piece.uvs is None else copies(piece.uvs).reshape(-1, 3, 2)
    return MeshPiece(corners.reshape(-1, 3, 3), copies(piece.colours).reshape(-1, 3, 3), piece.texture, uvs)


class _Materials:
    """The materials of one file. Each of its images is decoded once."""

    def __init__(self, file: GltfFile, model: MeshModel) -> None:
        self._file = file
        self._document = file.document
        self._model = model
        self._images: dict[int, Bytes | None] = {}

    def make_piece(self, corners: Floats, faces: Ints, attributes: dict[str, Floats], index: int | None) -> MeshPiece:
        """Colour triangles with material `index`: its base colour and texture, times the vertex colours."""
        vertex_colours = attributes["COLOR_0"][faces, :3] if "COLOR_0" in attributes else None
        if index is None:
            return make_piece(corners, DEFAULT_COLOUR if vertex_colours is None else vertex_colours)
        material = look_up(self._document.materials, index, "material")
        base = material.extensions.specular_glossiness or material.pbr_metallic_roughness
        colours = np.array(base.colour[:3], np.float64)
        if vertex_colours is not None:
            colours = colours * vertex_colours
        is_opaque = material.alpha_mode == "OPAQUE"
        if not is_opaque:
            self._model.warn("Its see-through materials are kept as solid surfaces.")
        if base.texture is None or (texture := self._texture(base.texture.index, is_opaque)) is None:
            return make_piece(corners, colours)
        transform = base.texture.extensions.transform
        uv_set = base.texture.tex_coord if transform.tex_coord is None else transform.tex_coord
        uvs = attributes.get(f"TEXCOORD_{uv_set}")
        if uvs is None:
            self._model.warn(UVS_WARNING)
            return make_piece(corners, colours)
        cos, sin = math.cos(transform.rotation), math.sin(transform.rotation)
        uvs = (uvs * transform.scale) @ np.array([(cos, -sin), (sin, cos)]) + transform.offset
        return make_piece(corners, colours, texture, uvs[faces])

    def _texture(self, index: int, is_opaque: bool) -> ImageTexture | None:
        texture = look_up(self._document.textures, index, "texture")
        sources = (texture.source, texture.extensions.webp.source, texture.extensions.avif.source)
        source = next((each for each in sources if each is not None), None)
        if source is None:
            self._model.warn("A texture is in a GPU format such as KTX2, so its colours are left out. Use PNG or JPEG.")
            return None
        if source not in self._images:
            self._images[source] = self._read_image(source)
        pixels = self._images[source]
        if pixels is None:
            return None
        if is_opaque:
            pixels = pixels | np.array([0, 0, 0, 255], np.uint8)
        if texture.sampler is None:
            return ImageTexture(pixels)
        sampler = look_up(self._document.samplers, texture.sampler, "sampler")
        wrap_modes = _WRAP_MODES.get(sampler.wrap_s, "repeat"), _WRAP_MODES.get(sampler.wrap_t, "repeat")
        return ImageTexture(pixels, wrap_modes)

    def _read_image(self, index: int) -> Bytes | None:
        image = look_up(self._document.images, index, "image")
        if image.uri and not image.uri.startswith("data:"):
            return read_texture_file(self._file.folder, unquote(image.uri), self._model)
        if image.buffer_view is None:
            pixels = decode_image(decode_data_uri(image.uri or ""))
        else:
            pixels = decode_image(bytes(self._file.view(image.buffer_view)))
        if pixels is None:
            self._model.warn(f"Its image {index} cannot be read, so its colours are left out. Use PNG or JPEG.")
        return pixels
