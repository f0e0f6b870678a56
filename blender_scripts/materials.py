"""A node material for each of simgen's materials. The colour comes from the faces of the mesh."""

from typing import NamedTuple

import bpy

from blender_scripts.nodes import Nodes, Socket
from blender_scripts.patterns import Pattern, courses, mottle, panes, pebbles, ribs

COLOUR, BRIGHTNESS = "colour", "brightness"
"""The attributes of a mesh that materials read."""

_WHITE, _PANE, _LAMPLIGHT = (1.0, 1.0, 1.0, 1.0), (0.04, 0.07, 0.1, 1.0), (1.0, 0.72, 0.36, 1.0)


class Look(NamedTuple):
    """`relief` is how far, in metres, the patterns stand out from the surface."""

    roughness: float
    patterns: tuple[Pattern, ...] = ()
    relief: float = 0.0
    metallic: float = 0.0


LOOKS = {
    "plain": Look(0.6),
    "wood": Look(0.45, (mottle((0.025, 0.5, 0.5), 0.2),)),
    "planks": Look(0.4, (courses(1.4, 0.14, 0.004, 0.45, 0.16, 0.37), mottle((0.6, 0.03, 0.03), 0.12))),
    "brick": Look(0.85, (courses(0.225, 0.075, 0.012, 1.7, 0.25, 0.5), mottle(1.5, 0.1))),
    "tile": Look(0.25, (courses(0.3, 0.3, 0.008, 0.6, 0.04, 0.0),)),
    "concrete": Look(0.8, (mottle(1.2, 0.1), mottle(0.03, 0.06))),
    "stone": Look(0.8, (pebbles(0.35, 0.22), mottle(0.08, 0.15)), 0.01),
    "paving": Look(0.8, (courses(0.6, 0.4, 0.015, 0.55, 0.1, 0.5), mottle(2.0, 0.08))),
    "asphalt": Look(0.85, (mottle(3.0, 0.14), mottle(0.015, 0.3))),
    "gravel": Look(0.9, (pebbles(0.03, 0.5), mottle(1.5, 0.1))),
    "grass": Look(0.95, (mottle(3.0, 0.25), mottle(0.05, 0.35))),
    "soil": Look(0.95, (mottle(1.5, 0.25), mottle(0.06, 0.25)), 0.02),
    "leaves": Look(0.8, (pebbles(0.12, 0.5), mottle(0.7, 0.3)), 0.08),
    "carpet": Look(1.0, (mottle(0.008, 0.25), mottle(0.5, 0.05))),
    "fabric": Look(0.95, (mottle(0.006, 0.15),)),
    "metal": Look(0.35, metallic=0.6),
    "corrugated": Look(0.45, (ribs(0.2, 0.18),), 0.08, 0.2),
    "shingles": Look(0.8, (courses(0.3, 0.22, 0.025, 0.45, 0.2, 0.5),)),
    "windows": Look(0.7, (mottle(2.0, 0.06),)),
    "glass": Look(0.02),
    "water": Look(0.05, (mottle(0.5, 0.08),), 0.15),
    "glow": Look(0.5),
}


def make_material(name: str, darkness: float, haze: tuple[float, ...] | None) -> bpy.types.Material:
    """`darkness` runs from 0 by day to 1 at night. `haze` is the colour of the fog, if there is any."""
    material = bpy.data.materials.new(name)
    nodes = Nodes(material)
    colour = nodes.add("Attribute", attribute_name=COLOUR).outputs["Color"]
    if name in _SPECIAL:
        surface = _SPECIAL[name](nodes, colour, darkness)
    elif name.endswith(" ceiling"):
        surface = _ceiling(nodes, colour, LOOKS[name.removesuffix(" ceiling")])
    else:
        surface = _solid(nodes, colour, LOOKS[name])
    if not (name == "room light" or (name == "glow" and darkness > 0.5)):
        _never_sample_as_lamp(material)
    nodes.finish("OutputMaterial", surface if haze is None else _in_fog(nodes, surface, haze))
    return material


def _solid(nodes: Nodes, colour: Socket, look: Look) -> Socket:
    inputs = {"Base Color": colour, "Roughness": look.roughness, "Metallic": look.metallic}
    if look.patterns:
        shade, *others = (pattern(nodes) for pattern in look.patterns)
        for other in others:
            shade = nodes.math("MULTIPLY", shade, other)
        inputs["Base Color"] = nodes.mix(1.0, colour, shade, "MULTIPLY")
        if look.relief:
            inputs["Normal"] = nodes.out("Bump", {"Height": shade, "Distance": look.relief})
    return nodes.out("BsdfPrincipled", inputs)


def _facade(nodes: Nodes, colour: Socket, darkness: float) -> Socket:
    inside, chance = panes(nodes)
    lit = nodes.math("MULTIPLY", nodes.math("LESS_THAN", chance, 0.45), darkness)
    pane = nodes.out("BsdfPrincipled", {"Base Color": _PANE, "Roughness": 0.1})
    pane = nodes.mix_shaders(lit, pane, nodes.out("Emission", {"Color": _LAMPLIGHT}))
    return nodes.mix_shaders(inside, _solid(nodes, colour, LOOKS["windows"]), pane)


def _glass(nodes: Nodes, colour: Socket, darkness: float) -> Socket:
    """Thin glass that bends no light, so that the sun comes through a window without noise."""
    clear = nodes.out("BsdfTransparent", {"Color": nodes.mix(0.15, _WHITE, colour)})
    glancing = nodes.add("LayerWeight", {"Blend": 0.2}).outputs["Facing"]
    # Dark glass, as in a car, hides what is behind it.
    tinted = nodes.remap(nodes.add("SeparateColor", {0: colour}, mode="HSV").outputs[2], (0, 0.45), (0.9, 0.08))
    share = nodes.math("MAXIMUM", tinted, nodes.remap(glancing, (0, 1), (0, 0.6)))
    return nodes.mix_shaders(share, clear, _solid(nodes, colour, LOOKS["glass"]))


def _glow(nodes: Nodes, colour: Socket, darkness: float) -> Socket:
    """To the camera it keeps its colour, while after dark it is strong enough to light what is near."""
    seen = nodes.add("LightPath").outputs["Is Camera Ray"]
    brightness = nodes.add("Attribute", attribute_name=BRIGHTNESS).outputs["Fac"]
    if bpy.app.version < (3, 5):
        # It picks lamps by their area and not by how near they are, so a small, bright one gives only speckles.
        brightness = nodes.math("MINIMUM", brightness, 4.0)
    strength = nodes.mix(seen, brightness, _WHITE) if darkness > 0.5 else 1.0
    return nodes.out("Emission", {"Color": colour, "Strength": strength})


def _ceiling(nodes: Nodes, colour: Socket, look: Look) -> Socket:
    """The room's light shines away from the ceiling, which would be dull without a little of its own."""
    for pattern in look.patterns:
        colour = nodes.mix(1.0, colour, pattern(nodes), "MULTIPLY")
    own = nodes.out("Emission", {"Color": colour, "Strength": 0.35})
    return nodes.out("AddShader", {0: nodes.out("BsdfDiffuse", {"Color": colour}), 1: own})


def _room_light(nodes: Nodes, colour: Socket, darkness: float) -> Socket:
    """An unseen sheet that shines from its front."""
    strength = nodes.remap(nodes.add("NewGeometry").outputs["Backfacing"], (0, 1), (0.75, 0))
    light = nodes.out("Emission", {"Color": colour, "Strength": strength})
    return nodes.out("AddShader", {0: nodes.out("BsdfTransparent"), 1: light})


_SPECIAL = {"windows": _facade, "glass": _glass, "glow": _glow, "room light": _room_light}


def _in_fog(nodes: Nodes, surface: Socket, haze: tuple[float, ...]) -> Socket:
    """Fade with distance from the camera. A volume would take many times the samples."""
    depth = nodes.math("SUBTRACT", nodes.add("CameraData").outputs["View Distance"], nodes.scene_value("fog_start"))
    thickness = nodes.math("MULTIPLY", nodes.math("MAXIMUM", depth, 0.0), nodes.scene_value("fog_density"))
    hidden = nodes.math("SUBTRACT", 1.0, nodes.math("EXPONENT", nodes.math("MULTIPLY", thickness, -1.0)))
    share = nodes.math("MULTIPLY", hidden, nodes.add("LightPath").outputs["Is Camera Ray"])
    return nodes.mix_shaders(share, surface, nodes.out("Emission", {"Color": (*haze, 1.0)}))


def _never_sample_as_lamp(material: bpy.types.Material) -> None:
    """Else fog and lit windows would make every triangle a lamp, and drown the real ones in noise."""
    if bpy.app.version >= (3, 5):
        material.cycles.emission_sampling = "NONE"
    else:
        material.cycles.sample_as_light = False
