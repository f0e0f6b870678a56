"""The sun and the sky, from the amounts of light that simgen gives for an hour."""

import math

import bpy
from mathutils import Vector

from blender_scripts.nodes import Nodes

# Those amounts stand in for bounced light as well, which Cycles adds by itself.
_DIRECT = 0.8


def make_sun(name: str, light: dict, fog: float) -> bpy.types.Object:
    """The sun, or the moon at night. Fog spreads its disc, which softens the shadows."""
    lamp, brightest = bpy.data.lights.new(name, "SUN"), max(light["sun"])
    lamp.energy, lamp.color = _DIRECT * math.pi * brightest, [channel / brightest for channel in light["sun"]]
    lamp.angle = math.radians(2 + 30 * fog)
    sun = bpy.data.objects.new(name, lamp)
    sun.rotation_euler = Vector(light["to_sun"]).to_track_quat("Z", "Y").to_euler()
    return sun


def make_sky(light: dict) -> bpy.types.World:
    """A gradient for the camera and for reflections. Matt surfaces get a more even light, which is less blue."""
    sky = bpy.data.worlds.new("sky")
    nodes = Nodes(sky)
    rise = nodes.add("SeparateXYZ", {0: nodes.add("TexCoord").outputs["Generated"]}).outputs["Z"]
    low = nodes.math("POWER", nodes.remap(rise, (0, 1), (1, 0)), 5.0)
    gradient = nodes.mix(low, (*light["zenith"], 1.0), (*light["horizon"], 1.0))
    below, above = ((*(_DIRECT * channel for channel in light[name]), 1.0) for name in ("below", "above"))
    ambient = nodes.mix(nodes.remap(rise, (-0.2, 0.2), (0, 1)), below, above)
    path = nodes.add("LightPath").outputs
    seen = nodes.math("MAXIMUM", path["Is Camera Ray"], path["Is Glossy Ray"])
    nodes.finish("OutputWorld", nodes.out("Background", {"Color": nodes.mix(seen, ambient, gradient)}))
    # Bounces find so even a sky by themselves, which leaves every light sample for the sun and the lamps.
    sky.cycles.sampling_method = "NONE"
    return sky
