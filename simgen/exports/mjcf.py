"""A world as one MuJoCo file: a body for each object, with the masses and contacts that the checks use."""

import math
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from simgen.exports.xml_elements import add_element, claim_name, rgba, write_xml
from simgen.physics.mujoco_world import BOUND_INERTIA, BOUND_MASS, SOLIMP, SOLREF, TIMESTEP, geom_attributes
from simgen.physics.solids import part_masses, part_vertices
from simgen.render.geometry import GROUND_COLOUR
from simgen.world.assets import Asset, Part
from simgen.world.world import World

# MuJoCo's viewer hides this group.
_HIDDEN_GROUP = 3


def write_mjcf(world: World, path: Path) -> None:
    root = Element("mujoco", model=f"simgen-{world.hash[:12]}")
    loose_parts = sum(len(item.asset.parts) for item in world.objects if not item.fixed)
    add_element(root, "compiler", boundmass=BOUND_MASS, boundinertia=BOUND_INERTIA)
    add_element(root, "option", timestep=TIMESTEP)
    add_element(root, "size", memory=f"{64 + loose_parts // 8}M")
    add_element(add_element(root, "default"), "geom", solref=SOLREF, solimp=SOLIMP)
    meshes = _MeshAssets(add_element(root, "asset"))
    worldbody = add_element(root, "worldbody")

    x0, y0, x1, y1 = world.bounds
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    half_size = ((x1 - x0) / 2, (y1 - y0) / 2, 1)
    add_element(worldbody, "light", directional="true", pos=(x, y, 10), dir=(0.3, 0.4, -1), castshadow="false")
    add_element(worldbody, "geom", name="ground", type="plane", pos=(x, y, 0), size=half_size, rgba=rgba(GROUND_COLOUR))
    taken = {"world"}
    for item in world.objects:
        half_yaw = math.radians(item.yaw) / 2
        quaternion = (math.cos(half_yaw), 0, 0, math.sin(half_yaw))
        body = add_element(worldbody, "body", name=claim_name(item.id, taken), pos=item.position, quat=quaternion)
        if not item.fixed:
            add_element(body, "freejoint")
        _add_geoms(body, item.asset, meshes)
    write_xml(root, path)


class _MeshAssets:
    """The meshes under the file's `asset` element. Each is added once."""

    def __init__(self, element: Element) -> None:
        self._element = element
        self._names: dict[Part | Asset, str] = {}

    def add(self, key: Part | Asset, **attributes: Any) -> str:
        """Return the name of a part's or an asset's mesh, which is made from the attributes if it is new."""
        if key not in self._names:
            self._names[key] = f"mesh_{len(self._names)}"
            add_element(self._element, "mesh", name=self._names[key], **attributes)
        return self._names[key]


def _add_geoms(body: Element, asset: Asset, meshes: _MeshAssets) -> None:
    """Add a geom for each part. An imported mesh is shown in their place, and does not collide."""
    for part, mass in zip(asset.parts, part_masses(asset), strict=True):
        shape = geom_attributes(part)
        if not shape:
            shape = {"type": "mesh", "mesh": meshes.add(part, vertex=part_vertices(part).ravel().round(6))}
        geom = add_element(body, "geom", **shape, mass=mass, rgba=rgba(part.colour, part.material))
        if asset.mesh is not None:
            geom.set("group", str(_HIDDEN_GROUP))
    if asset.mesh is not None:
        finest = asset.mesh.levels[0]
        vertices = (finest.vertices * asset.mesh_scale).round(5)
        name = meshes.add(asset, vertex=vertices.ravel(), face=finest.faces.ravel(), inertia="shell")
        colour = rgba(asset.parts[0].colour)
        add_element(body, "geom", type="mesh", mesh=name, contype=0, conaffinity=0, mass=0, rgba=colour)
