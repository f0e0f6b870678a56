"""Reading COLLADA (.dae), in which most Gazebo models come.

This calls pycollada directly. trimesh's wrapper of it rounds linear colours to 8 bits, drops the up axis, and skips
damaged geometry without an error.
"""

import io
import re
import warnings
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from simgen.core.files.readers import read_text
from simgen.core.files.xml import read_xml
from simgen.core.kernel import Floats
from simgen.formats.companions import quote
from simgen.formats.meshes.model import (
    DEFAULT_COLOUR,
    LINES_WARNING,
    MeshError,
    MeshModel,
    check_triangle_count,
    damage_error,
    make_piece,
)

_LINE_STRIPS = re.compile(r"<linestrips\b[^>]*/>|<linestrips\b.*?</linestrips\s*>", re.DOTALL)
_MAX_INSTANCES = 20_000
_FACE_TAGS = ("triangles", "polylist", "polygons", "tristrips", "trifans")


def read_collada(path: Path) -> MeshModel:
    """Read the scene of a COLLADA file, in metres."""
    import collada

    root = read_xml(path)
    _check_instance_count(root)
    # pycollada does not know line strips, and would drop the faces of a mesh that has any.
    text, strip_count = _LINE_STRIPS.subn("", read_text(path).strip())
    # The text is now in UTF-8, whatever its declaration says.
    content = io.BytesIO(re.sub(r"\A<\?xml.*?\?>", "", text).encode())
    ignored_errors = [collada.common.DaeUnsupportedError, collada.common.DaeBrokenRefError]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            document = collada.Collada(content, ignore=ignored_errors, aux_file_loader=lambda _: None)
            _check_no_geometry_skipped(root, document)
            model = _read_scene(document)
    except MeshError:
        raise
    except Exception as error:
        raise damage_error(f"it is not valid COLLADA ({str(error)[:100]})") from None
    if strip_count:
        model.warn(LINES_WARNING)
    return model


def _check_instance_count(root: Element) -> None:
    """Nodes can instance nodes that instance others, so a short file could stand for billions of them."""
    nodes = {f"#{node.get('id')}": node for node in root.iter("node")}
    pending = list(root.iter("instance_node"))
    count = len(pending)
    while pending and count <= _MAX_INSTANCES:
        node = nodes.get(pending.pop().get("url", ""))
        nested = [] if node is None else list(node.iter("instance_node"))
        pending += nested
        count += len(nested)
    if count > _MAX_INSTANCES:
        raise MeshError(f"has over {_MAX_INSTANCES:,} instances of its nodes, or a loop of them. Export it as GLB.")


def _check_no_geometry_skipped(root: Element, document: Any) -> None:
    """pycollada silently skips a geometry that it cannot read."""
    used = {each.get("url", "").removeprefix("#") for each in root.iter("instance_geometry")}
    for geometry in root.iter("geometry"):
        name = geometry.get("id")
        has_faces = any(child.tag in _FACE_TAGS for child in geometry.iterfind("mesh/*"))
        if has_faces and name in used and name not in document.geometries:
            raise MeshError(f"has a geometry, {quote(name)}, that cannot be read. Export it again, or as GLB.")


def _read_scene(document: Any) -> MeshModel:
    up = str(document.assetInfo.upaxis)[0].lower()
    metres_per_unit = document.assetInfo.unitmeter or 1.0
    model = MeshModel(up=up, front="z" if up == "y" else "-y", in_metres=True)
    if not document.scene:
        return model
    triangle_count = 0
    for geometry in document.scene.objects("geometry"):
        for primitive in geometry.primitives():
            faces = primitive.triangleset() if hasattr(primitive, "triangleset") else primitive
            if faces.vertex_index is None or faces.vertex_index.shape[1:] != (3,):
                model.warn(LINES_WARNING)
                continue
            triangle_count += len(faces)
            check_triangle_count(triangle_count)
            corners = metres_per_unit * faces.vertex[faces.vertex_index].astype(np.float64)
            model.pieces.append(make_piece(corners, _diffuse_colour(primitive.material, model)))
    return model


def _diffuse_colour(material: Any, model: MeshModel) -> Floats:
    diffuse = None if material is None else material.effect.diffuse
    if isinstance(diffuse, tuple):
        return np.array(diffuse[:3], np.float64)
    if diffuse is not None:
        model.warn("The textures of a COLLADA file are left out. To keep them, export it as GLB.")
    return DEFAULT_COLOUR
