"""Reading COLLADA (.dae), in which most Gazebo models come."""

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
from simgen.formats.companions import shown
from simgen.formats.meshes.model import (
    NO_LINES,
    UNPAINTED,
    MeshError,
    MeshModel,
    damaged,
    make_piece,
    require_manageable,
)

_LINE_STRIPS = re.compile(r"<linestrips\b[^>]*/>|<linestrips\b.*?</linestrips\s*>", re.DOTALL)
_MOST_INSTANCES = 20_000
_FACES = ("triangles", "polylist", "polygons", "tristrips", "trifans")


def read_collada(path: Path) -> MeshModel:
    import collada

    root = read_xml(path)
    _require_few_instances(root)
    # pycollada does not know line strips, and would drop the faces of a mesh that has any.
    text, strips = _LINE_STRIPS.subn("", read_text(path).strip())
    # The text is now in UTF-8, whatever its declaration says.
    content = io.BytesIO(re.sub(r"\A<\?xml.*?\?>", "", text).encode())
    skipped = [collada.common.DaeUnsupportedError, collada.common.DaeBrokenRefError]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            document = collada.Collada(content, ignore=skipped, aux_file_loader=lambda _: None)
            _require_whole(root, document)
            model = _model(document)
    except MeshError:
        raise
    except Exception as error:
        raise damaged(f"it is not valid COLLADA ({str(error)[:100]})") from None
    if strips:
        model.warn(NO_LINES)
    return model


def _require_few_instances(root: Element) -> None:
    """Nodes can instance nodes that instance others, so a short file could stand for billions of them."""
    nodes = {f"#{node.get('id')}": node for node in root.iter("node")}
    waiting = list(root.iter("instance_node"))
    count = len(waiting)
    while waiting and count <= _MOST_INSTANCES:
        node = nodes.get(waiting.pop().get("url", ""))
        within = [] if node is None else list(node.iter("instance_node"))
        waiting += within
        count += len(within)
    if count > _MOST_INSTANCES:
        raise MeshError(f"has over {_MOST_INSTANCES:,} instances of its nodes, or a loop of them. Export it as GLB.")


def _require_whole(root: Element, document: Any) -> None:
    """pycollada skips a geometry that it cannot read, and the model would lack it without a word."""
    used = {each.get("url", "").removeprefix("#") for each in root.iter("instance_geometry")}
    for geometry in root.iter("geometry"):
        name = geometry.get("id")
        has_faces = any(child.tag in _FACES for child in geometry.iterfind("mesh/*"))
        if has_faces and name in used and name not in document.geometries:
            raise MeshError(f"has a geometry, {shown(name)}, that cannot be read. Export it again, or as GLB.")


def _model(document: Any) -> MeshModel:
    up, metres = str(document.assetInfo.upaxis)[0].lower(), document.assetInfo.unitmeter or 1.0
    model, count = MeshModel(up, "z" if up == "y" else "-y", in_metres=True), 0
    for geometry in document.scene.objects("geometry") if document.scene else ():
        for primitive in geometry.primitives():
            faces = primitive.triangleset() if hasattr(primitive, "triangleset") else primitive
            if faces.vertex_index is None or faces.vertex_index.shape[1:] != (3,):
                model.warn(NO_LINES)
                continue
            require_manageable(count := count + len(faces))
            corners = metres * faces.vertex[faces.vertex_index].astype(np.float64)
            model.pieces.append(make_piece(corners, _colour(primitive.material, model)))
    return model


def _colour(material: Any, model: MeshModel) -> Floats:
    diffuse = material.effect.diffuse if material is not None else None
    if diffuse is not None and not isinstance(diffuse, tuple):
        model.warn("The textures of a COLLADA file are left out. To keep them, export it as GLB.")
    return np.array(diffuse[:3], np.float64) if isinstance(diffuse, tuple) else UNPAINTED
