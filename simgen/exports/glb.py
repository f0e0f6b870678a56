"""A world as binary glTF: a node for each object and floor, and a mesh for each distinct asset.

glTF has y up, so (x, y, z) is stored as (x, z, -y). Colours are vertex colours with no patterns.
"""

import math
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from trimesh.exchange.gltf import export_glb

from simgen.render.geometry import visible_floors
from simgen.render.lighting import SRGB_TO_LINEAR
from simgen.version import __version__
from simgen.world.assets import Asset
from simgen.world.materials import MATERIAL_SPECS, MATERIALS
from simgen.world.surfaces import ColouredTriangles, asset_triangles, face_normals
from simgen.world.world import World

_VERTEX_BUFFER, _INDEX_BUFFER = 34962, 34963


def write_glb(world: World, path: Path) -> None:
    # The root is not written. Its name is empty, so that it cannot clash with an object's id.
    scene = trimesh.Scene(base_frame="", metadata={"hash": world.hash})
    taken = {item.id for item in world.objects}
    for floor in visible_floors(world):
        node = trimesh.util.unique_name(floor.name, taken)
        taken.add(node)
        scene.add_geometry(_to_trimesh(floor.coloured_triangles()), node_name=node, geom_name=floor.name)
    mesh_names: dict[Asset, str] = {}
    for item in world.objects:
        if item.asset not in mesh_names:
            mesh_names[item.asset] = trimesh.util.unique_name(item.category, scene.geometry)
            scene.geometry[mesh_names[item.asset]] = _to_trimesh(asset_triangles(item.asset))
        x, y, z = item.position
        pose = trimesh.transformations.rotation_matrix(math.radians(item.yaw), (0, 1, 0))
        pose[:3, 3] = x, z, -y
        extras = {"category": item.category, "fixed": item.fixed, "mass": item.asset.mass}
        scene.graph.update(item.id, matrix=pose, geometry=mesh_names[item.asset], metadata=extras)
    path.write_bytes(export_glb(scene, include_normals=True, tree_postprocessor=_finish_document))


def _to_trimesh(triangles: ColouredTriangles) -> trimesh.Trimesh:
    """A flat-shaded mesh, with the roughness and metalness of the material that covers most of it."""
    corners = triangles.corners[..., [0, 2, 1]] * (1, 1, -1)
    normals = face_normals(corners)
    areas = np.linalg.norm(normals, axis=1)
    normals[areas == 0] = (0, 1, 0)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    name = MATERIALS[np.bincount(triangles.materials, weights=areas).argmax()]
    spec = MATERIAL_SPECS[name]
    material = trimesh.visual.material.PBRMaterial(
        name, metallicFactor=spec.metallic, roughnessFactor=spec.roughness, doubleSided=True
    )
    return trimesh.Trimesh(
        **trimesh.triangles.to_kwargs(corners),
        vertex_normals=normals.repeat(3, axis=0),
        vertex_attributes={"_COLOR_0": SRGB_TO_LINEAR[triangles.opaque_colours()].repeat(3, axis=0)},
        visual=trimesh.visual.TextureVisuals(material=material),
        process=False,
    )


def _finish_document(document: dict[str, Any]) -> None:
    """Add what trimesh leaves out: float colours, and the targets of the buffer views."""
    document["asset"]["generator"] = f"simgen {__version__}"
    for mesh in document["meshes"]:
        attributes = mesh["primitives"][0]["attributes"]
        # trimesh's own vertex colours are 8-bit linear, which causes banding in dark colours.
        attributes["COLOR_0"] = attributes.pop("_COLOR_0")
    for accessor in document["accessors"]:
        target = _INDEX_BUFFER if accessor["type"] == "SCALAR" else _VERTEX_BUFFER
        document["bufferViews"][accessor["bufferView"]]["target"] = target
