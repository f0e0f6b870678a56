"""Reading glTF and GLB: the default scene as a viewer shows it before any animation plays."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from simgen.core.kernel import Floats, Ints
from simgen.formats.gltf_data import GltfData, entry
from simgen.formats.gltf_paint import Painter
from simgen.formats.gltf_schema import Document, Node, Primitive
from simgen.formats.meshes.model import NO_LINES, MeshModel, MeshPiece, damaged, make_piece, require_manageable

_TRIANGLES, _STRIP = 4, 5
_WIDTHS = {"POSITION": (3,), "COLOR": (3, 4), "TEXCOORD": (2,), "JOINTS": (4,), "WEIGHTS": (4,)}


def read_gltf(path: Path) -> MeshModel:
    data, model = GltfData(path), MeshModel("y", "z", in_metres=True)
    document, painter, total = data.document, Painter(data, model), 0
    frames, visible = _walk(document)
    if len(document.scenes) > 1:
        model.warn(f"It has {len(document.scenes)} scenes, and only the default one ({document.scene}) is taken.")
    if document.animations:
        model.warn("Its animations are left out: it keeps the pose that it was saved in.")
    for index in visible:
        if (node := document.nodes[index]).mesh is None:
            continue
        mesh = entry(document.meshes, node.mesh, "mesh")
        # A skin's joints say where its mesh is, whatever the mesh's own node does.
        copies = (frames[index] if node.skin is None else np.eye(4)) @ _instances(data, node)
        for primitive in mesh.primitives:
            if primitive.mode < _TRIANGLES or "POSITION" not in primitive.attributes:
                model.warn(NO_LINES)
                continue
            attributes, faces = _geometry(data, primitive)
            require_manageable(total := total + len(faces) * len(copies))
            points = _morphed(data, attributes["POSITION"], primitive, node.weights or mesh.weights)
            if node.skin is not None:
                points = _skinned(points, attributes, _joints(data, node.skin, frames))
            model.pieces.append(_copied(painter.piece(points[faces], faces, attributes, primitive.material), copies))
    return model


def _walk(document: Document) -> tuple[dict[int, Floats], list[int]]:
    """The world matrix of every node, and the nodes that the default scene shows."""
    children = [child for node in document.nodes for child in node.children]
    roots = sorted(set(range(len(document.nodes))) - set(children))
    listed = set(entry(document.scenes, document.scene, "scene").nodes if document.scenes else roots)
    frames, visible = {}, []
    waiting = [(root, np.eye(4), False, False) for root in reversed(roots)]
    while waiting:
        index, above, in_scene, hidden = waiting.pop()
        node = entry(document.nodes, index, "node")
        if index in frames:
            raise damaged(f"node {index} has two parents")
        if node.matrix:
            frames[index] = above @ np.reshape(node.matrix, (4, 4)).T
        else:
            frames[index] = (
                above @ _matrices(*(np.array([v]) for v in (node.translation, node.rotation, node.scale)))[0]
            )
        in_scene, hidden = in_scene or index in listed, hidden or not node.extensions.visibility.visible
        visible += [index] if in_scene and not hidden else []
        waiting += [(child, frames[index], in_scene, hidden) for child in reversed(node.children)]
    if len(frames) < len(document.nodes) or listed - set(frames):
        raise damaged("its scene has nodes that are missing or that form a loop")
    return frames, visible


def _matrices(translations: Floats, rotations: Floats, scales: Floats) -> Floats:
    if not (np.isfinite(rotations).all() and (np.linalg.norm(rotations, axis=1) > 1e-9).all()):
        raise damaged("a rotation is not a unit quaternion")
    matrices = np.tile(np.eye(4), (len(translations), 1, 1))
    matrices[:, :3, :3] = Rotation.from_quat(rotations).as_matrix() * scales[:, None, :]
    matrices[:, :3, 3] = translations
    return matrices


def _instances(data: GltfData, node: Node) -> Floats:
    if node.extensions.instancing is None:
        return np.eye(4)[None]
    usual = {"TRANSLATION": (0.0, 0.0, 0.0), "ROTATION": (0.0, 0.0, 0.0, 1.0), "SCALE": (1.0, 1.0, 1.0)}
    accessors = node.extensions.instancing.attributes
    given = {name: data.array(accessors[name], len(row)) for name, row in usual.items() if name in accessors}
    count, *others = {len(rows) for rows in given.values()} or {1}
    if others or not count:
        raise damaged("the lists of a node's instances are empty or differ in length")
    return _matrices(*(given.get(name, np.tile(row, (count, 1))) for name, row in usual.items()))


def _geometry(data: GltfData, primitive: Primitive) -> tuple[dict[str, Floats], Ints]:
    attributes, given = data.primitive(primitive)
    count = len(attributes["POSITION"])
    for name, rows in attributes.items():
        if len(rows) != count or rows.shape[1] not in _WIDTHS.get(name.partition("_")[0], rows.shape[1:]):
            raise damaged("the attributes of a primitive do not match its vertices")
    if given is not None and not ((given >= 0) & (given < count)).all():
        raise damaged(f"a face uses a vertex that is not among its {count:,}")
    indices = np.arange(count) if given is None else given.astype(np.int64)
    if primitive.mode == _TRIANGLES or primitive.extensions.draco:
        if len(indices) % 3:
            raise damaged(f"a list of triangles has {len(indices):,} corners")
        return attributes, indices.reshape(-1, 3)
    n = np.arange(len(indices) - 2)
    corners = (n, n + 1 + n % 2, n + 2 - n % 2) if primitive.mode == _STRIP else (n + 1, n + 2, 0 * n)
    return attributes, indices[np.column_stack(corners)]


def _morphed(data: GltfData, points: Floats, primitive: Primitive, weights: tuple[float, ...]) -> Floats:
    for target, weight in zip(primitive.targets, weights, strict=False):
        if weight and "POSITION" in target:
            if len(shifts := data.array(target["POSITION"], 3)) != len(points):
                raise damaged("a morph target does not match its vertices")
            points = points + weight * shifts
    return points


def _joints(data: GltfData, index: int, frames: dict[int, Floats]) -> Floats:
    """For each joint of a skin, the matrix from where a vertex was bound to where it is."""
    skin = entry(data.document.skins, index, "skin")
    binds = np.tile(np.eye(4), (len(skin.joints), 1, 1))
    if skin.inverse_bind_matrices is not None:
        binds = data.array(skin.inverse_bind_matrices, 16).reshape(-1, 4, 4).transpose(0, 2, 1)
    if not set(skin.joints) <= set(frames) or not 0 < len(skin.joints) <= len(binds):
        raise damaged(f"skin {index} lacks joints or their matrices")
    return np.asarray(np.array([frames[joint] for joint in skin.joints]) @ binds[: len(skin.joints)])


def _skinned(points: Floats, attributes: dict[str, Floats], joints: Floats) -> Floats:
    moved, total = np.zeros_like(points), np.zeros((len(points), 1))
    for name in (name for name in attributes if name.startswith("JOINTS_")):
        weights, chosen = attributes.get(name.replace("JOINTS", "WEIGHTS")), attributes[name]
        if weights is None or not ((chosen >= 0) & (chosen < len(joints))).all():
            raise damaged("a skinned vertex lacks its weights or its joints")
        for joint, weight in zip(chosen.astype(np.int64).T, weights.T, strict=True):
            moved += weight[:, None] * (np.einsum("nij,nj->ni", joints[joint, :3, :3], points) + joints[joint, :3, 3])
            total += weight[:, None]
    return np.asarray(np.divide(moved, total, out=points.copy(), where=total != 0))


def _copied(piece: MeshPiece, matrices: Floats) -> MeshPiece:
    """A piece at each of its places. A mirrored copy has its corners reversed, so that it still faces out."""
    order = np.where(np.linalg.det(matrices[:, :3, :3])[:, None] < 0, [2, 1, 0], [0, 1, 2])

    def repeated(values: Floats) -> Floats:
        return values[:, order].transpose(1, 0, 2, 3)

    corners = repeated(piece.corners) @ matrices[:, None, :3, :3].transpose(0, 1, 3, 2) + matrices[:, None, None, :3, 3]
    placed = make_piece(corners.reshape(-1, 3, 3), repeated(piece.tints).reshape(-1, 3, 3))
    uvs = None if piece.uvs is None else repeated(piece.uvs).reshape(-1, 3, 2)
    return replace(placed, texture=piece.texture, uvs=uvs)
