"""A world as one MuJoCo file, with the same bodies and contacts as the checks use."""

import math
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from simgen.exports.xml_elements import add, rgba, unique, write_xml
from simgen.physics.mujoco_world import BOUND_INERTIA, BOUND_MASS, SOLIMP, SOLREF, TIMESTEP, geom_attributes
from simgen.physics.solids import part_masses, part_vertices
from simgen.render.geometry import GROUND_COLOUR
from simgen.world.assets import Asset, Part
from simgen.world.world import World

# MuJoCo's viewer hides this group.
_HIDDEN = 3


def write_mjcf(world: World, path: Path) -> None:
    x0, y0, x1, y1 = world.bounds
    middle, root = ((x0 + x1) / 2, (y0 + y1) / 2, 0), Element("mujoco", model=f"simgen-{world.hash[:12]}")
    add(root, "compiler", boundmass=BOUND_MASS, boundinertia=BOUND_INERTIA)
    add(root, "option", timestep=TIMESTEP)
    add(root, "size", memory=f"{64 + sum(len(item.asset.parts) for item in world.objects if not item.fixed) // 8}M")
    add(add(root, "default"), "geom", solref=SOLREF, solimp=SOLIMP)
    assets, bodies = add(root, "asset"), add(root, "worldbody")
    add(bodies, "light", directional="true", pos=(*middle[:2], 10), dir=(0.3, 0.4, -1), castshadow="false")
    half = ((x1 - x0) / 2, (y1 - y0) / 2, 1)
    add(bodies, "geom", name="ground", type="plane", pos=middle, size=half, rgba=rgba(GROUND_COLOUR))
    names, taken = dict[Part | Asset, str](), {"world"}

    def mesh(key: Part | Asset, **content: Any) -> str:
        if key not in names:
            names[key] = f"mesh_{len(names)}"
            add(assets, "mesh", name=names[key], **content)
        return names[key]

    for item in world.objects:
        turn = math.radians(item.yaw) / 2
        pose = {"pos": item.position, "quat": (math.cos(turn), 0, 0, math.sin(turn))}
        body, look = add(bodies, "body", name=unique(item.id, taken), **pose), item.asset.mesh
        if not item.fixed:
            add(body, "freejoint")
        for part, mass in zip(item.asset.parts, part_masses(item.asset), strict=True):
            shape = geom_attributes(part) or {
                "type": "mesh",
                "mesh": mesh(part, vertex=part_vertices(part).ravel().round(6)),
            }
            add(body, "geom", **shape, mass=mass, rgba=rgba(part.colour), **{"group": _HIDDEN} if look else {})
        if look is not None:
            vertices, faces = (look.levels[0].vertices * item.asset.mesh_scale).round(5), look.levels[0].faces
            name = mesh(item.asset, vertex=vertices.ravel(), face=faces.ravel(), inertia="shell")
            colour = rgba(item.asset.parts[0].colour)
            add(body, "geom", type="mesh", mesh=name, contype=0, conaffinity=0, mass=0, rgba=colour)
    write_xml(root, path)
