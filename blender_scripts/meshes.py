"""Blender meshes from arrays of triangles."""

import math
from collections.abc import Callable

import bpy
import numpy as np

from blender_scripts.materials import BRIGHTNESS, COLOUR

# Facets of a round part meet at less than this, and the sides of a box or a roof at more.
_CREASE = math.radians(28)
_BAY_AND_STOREY = (2.7, 3.1)


def make_mesh(
    name: str,
    corners: np.ndarray,
    colours: np.ndarray,
    kinds: np.ndarray,
    material: Callable[[int], bpy.types.Material],
) -> bpy.types.Mesh:
    """`corners` is (N, 3, xyz). Each triangle has sRGB `colours` in bytes, and a kind that `material` is asked for."""
    vertices, faces = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    faces = faces.reshape(-1, 3)
    kept = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(vertices.tolist(), [], faces[kept].tolist())
    used, slots = np.unique(kinds[kept], return_inverse=True)
    for kind in used.tolist():
        mesh.materials.append(material(kind))
    mesh.polygons.foreach_set("material_index", slots.astype(np.int32))
    rgba = np.column_stack([colours[kept] / 255, np.ones(kept.sum())]).astype(np.float32)
    tints = mesh.color_attributes.new(COLOUR, "BYTE_COLOR", "CORNER")
    tints.data.foreach_set("color_srgb", np.repeat(rgba, 3, axis=0).ravel())
    mesh.color_attributes.active_color = tints
    places, names = _unfolded(corners[kept]), [each.name for each in mesh.materials]
    facade, glowing = (np.isin(names, name)[slots] for name in ("windows", "glow"))
    places[facade] = _in_bays(places[facade])
    mesh.uv_layers.new().data.foreach_set("uv", places.ravel())
    if glowing.any():
        values = _brightness(corners[kept], glowing)
        mesh.attributes.new(BRIGHTNESS, "FLOAT", "FACE").data.foreach_set("value", values)
    _smooth(mesh)
    return mesh


def _unfolded(corners: np.ndarray) -> np.ndarray:
    """Metres along and up each face, so that courses lie level. On a level face they are x and y."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
    along = np.cross((0, 0, 1), normals)
    along[np.linalg.norm(along, axis=1) < 0.01] = (1, 0, 0)
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    return (corners @ np.stack([along, np.cross(normals, along)], axis=2)).astype(np.float32)


def _in_bays(places: np.ndarray) -> np.ndarray:
    """Whole numbers of bays and storeys on each side of a building. Either triangle of a side spans all of it."""
    low, span = places.min(axis=1, keepdims=True), np.ptp(places, axis=1, keepdims=True)
    return np.rint(low) + (places - low) / np.maximum(span, 1e-6) * np.maximum(1, np.rint(span / _BAY_AND_STOREY))


def _brightness(corners: np.ndarray, glowing: np.ndarray) -> np.ndarray:
    """A small, high lamp must be far brighter than a large or a low one to light the ground under it."""
    sides = np.diff(corners[glowing], axis=1)
    area = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1).sum() / 2
    return np.clip(3 * corners[..., 2].mean(axis=1) ** 2 / max(area, 0.1), 3, 300).astype(np.float32)


def _smooth(mesh: bpy.types.Mesh) -> None:
    mesh.polygons.foreach_set("use_smooth", np.ones(len(mesh.polygons), bool))
    if bpy.app.version >= (4, 1):
        mesh.set_sharp_from_angle(angle=_CREASE)
    else:
        mesh.use_auto_smooth, mesh.auto_smooth_angle = True, _CREASE
    mesh.update()
