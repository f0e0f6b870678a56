"""A node material for each entry of simgen's material table. The colour comes from the faces of the mesh."""

import bpy

from blender_scripts.nodes import Nodes, Socket

COLOUR, BRIGHTNESS = "colour", "brightness"
"""The attributes of a mesh that materials read."""

_WHITE = (1.0, 1.0, 1.0, 1.0)


def make_material(name: str, table: dict, darkness: float, haze: tuple[float, ...] | None) -> bpy.types.Material:
    """Make a material of the `table`, its "ceiling" variant, or "room light".

    `darkness` runs from 0 by day to 1 at night. `haze` is the colour of the fog, if there is any.
    """
    material = bpy.data.materials.new(name)
    nodes = Nodes(material)
    colour = nodes.add("Attribute", attribute_name=COLOUR).outputs["Color"]
    if name == "windows":
        surface = _facade(nodes, colour, table, darkness)
    elif name == "glass":
        surface = _glass(nodes, colour, table)
    elif name == "glow":
        surface = _glow(nodes, colour, darkness)
    elif name == "room light":
        surface = _room_light(nodes, colour)
    elif name.endswith(" ceiling"):
        surface = _ceiling(nodes, colour, table["specs"][name.removesuffix(" ceiling")])
    else:
        surface = _principled(nodes, colour, table["specs"][name])
    is_lamp = name == "room light" or (name == "glow" and darkness > 0.5)
    if not is_lamp:
        _never_sample_as_lamp(material)
    nodes.finish("OutputMaterial", surface if haze is None else _add_fog(nodes, surface, haze))
    return material


def _principled(nodes: Nodes, colour: Socket, spec: dict) -> Socket:
    inputs = {"Base Color": colour, "Roughness": spec["roughness"], "Metallic": spec["metallic"]}
    shade = _pattern(nodes, spec)
    if shade is not None:
        inputs["Base Color"] = nodes.mix(1.0, colour, shade, "MULTIPLY")
    if spec["relief"]:
        # Noise that is finer than the bumps are high would hide the shapes of the coarser layers.
        coarse = spec | {"noise": [layer for layer in spec["noise"] if layer["size"] > spec["relief"]]}
        inputs["Normal"] = nodes.out("Bump", {"Height": _pattern(nodes, coarse) or 0.0, "Distance": spec["relief"]})
    return nodes.out("BsdfPrincipled", inputs)


def _pattern(nodes: Nodes, spec: dict) -> Socket | None:
    """The product of a material's patterns, which is a factor near 1 for the colour. None if it has none."""
    shades = [_noise(nodes, layer) for layer in spec["noise"]]
    if spec["blocks"]:
        shades.append(_blocks(nodes, spec["blocks"]))
    if spec["stripes"]:
        shades.append(_stripes(nodes, spec["stripes"]))
    product = None
    for shade in shades:
        product = shade if product is None else nodes.math("MULTIPLY", product, shade)
    return product


def _coordinates(nodes: Nodes, kind: str) -> Socket:
    """Texture coordinates in metres. `UV` runs along and up each face, and `Object` through the solid."""
    return nodes.add("TexCoord").outputs[kind]


def _grey(level: float) -> tuple[float, ...]:
    return level, level, level, 1.0


def _noise(nodes: Nodes, layer: dict) -> Socket:
    frequency = 1 / layer["size"]
    shades = (1 - layer["strength"], 1 + layer["strength"])
    if layer["cellular"]:
        cells = nodes.add("TexVoronoi", {"Vector": _coordinates(nodes, "Object"), "Scale": frequency})
        return nodes.remap(cells.outputs["Color"], (0, 1), shades)
    position = _coordinates(nodes, "Object" if layer["stretch"] == 1 else "UV")
    scaled = nodes.stretch(position, (frequency / layer["stretch"], frequency, frequency))
    return nodes.remap(nodes.out("TexNoise", {"Vector": scaled, "Scale": 1.0, "Detail": 1.0}), (0.3, 0.7), shades)


def _blocks(nodes: Nodes, blocks: dict) -> Socket:
    inputs = {
        "Vector": _coordinates(nodes, "UV"),
        "Color1": _grey(1 - blocks["variation"]),
        "Color2": _grey(1 + blocks["variation"]),
        "Mortar": _grey(blocks["joint_shade"]),
        "Scale": 1.0,
        "Mortar Size": blocks["joint_width"] / 2,
        "Brick Width": blocks["length"],
        "Row Height": blocks["height"],
    }
    return nodes.out("TexBrick", inputs, offset=blocks["stagger"])


def _stripes(nodes: Nodes, stripes: dict) -> Socket:
    """A triangle wave with the stripes' contrast, since steps would give the bump map no slope."""
    position = nodes.add("SeparateXYZ", {0: _coordinates(nodes, "UV")}).outputs["X" if stripes["vertical"] else "Y"]
    half = stripes["pitch"] / 2
    contrast = (1 - stripes["shade"]) / 2
    return nodes.remap(nodes.math("PINGPONG", position, half), (0, half), (1 - contrast, 1 + contrast))


def _facade(nodes: Nodes, colour: Socket, table: dict, darkness: float) -> Socket:
    """A wall with a pane in each cell of its UVs, which count bays and storeys. Some panes are lit at night."""
    facade = table["facade"]
    cells = _coordinates(nodes, "UV")
    in_cell = nodes.add("SeparateXYZ", {0: nodes.out("VectorMath", {0: cells}, operation="FRACTION")}).outputs
    normal_z = nodes.add("SeparateXYZ", {0: nodes.add("NewGeometry").outputs["True Normal"]}).outputs["Z"]
    is_upright = nodes.math("COMPARE", normal_z, 0.0, 0.3)
    within_width = nodes.math("COMPARE", in_cell["X"], 0.5, facade["pane_width"] / 2)
    within_height = nodes.math("COMPARE", in_cell["Y"], facade["pane_centre"], facade["pane_height"] / 2)
    is_pane = nodes.math("MULTIPLY", is_upright, nodes.math("MULTIPLY", within_width, within_height))

    cell = nodes.out("VectorMath", {0: cells}, operation="FLOOR")
    building = nodes.add("ObjectInfo").outputs["Random"]
    chance = nodes.out("TexWhiteNoise", {"Vector": cell, "W": building}, noise_dimensions="4D")
    lit = nodes.math("MULTIPLY", nodes.math("LESS_THAN", chance, 0.45), darkness)
    dark_pane = nodes.out("BsdfPrincipled", {"Base Color": (*facade["pane_colour"], 1.0), "Roughness": 0.1})
    lit_pane = nodes.out("Emission", {"Color": (*facade["lit_colour"], 1.0), "Strength": 0.8})
    wall = _principled(nodes, colour, table["specs"]["windows"])
    return nodes.mix_shaders(is_pane, wall, nodes.mix_shaders(lit, dark_pane, lit_pane))


def _glass(nodes: Nodes, colour: Socket, table: dict) -> Socket:
    """Thin glass that bends no light, so that the sun comes through a window without noise."""
    glass = table["glass"]
    clear = nodes.out("BsdfTransparent", {"Color": nodes.mix(0.15, _WHITE, colour)})
    brightness = nodes.add("SeparateColor", {0: colour}, mode="HSV").outputs[2]
    opacity = nodes.remap(brightness, (0, glass["clear_brightness"]), (glass["dark_opacity"], glass["clear_opacity"]))
    glancing = nodes.add("LayerWeight", {"Blend": 0.2}).outputs["Facing"]
    opacity = nodes.math("MAXIMUM", opacity, nodes.remap(glancing, (0, 1), (0, 0.6)))
    return nodes.mix_shaders(opacity, clear, _principled(nodes, colour, table["specs"]["glass"]))


def _glow(nodes: Nodes, colour: Socket, darkness: float) -> Socket:
    """An emitter that keeps its colour to the camera, while after dark it is strong enough to light what is near."""
    is_camera_ray = nodes.add("LightPath").outputs["Is Camera Ray"]
    brightness = nodes.add("Attribute", attribute_name=BRIGHTNESS).outputs["Fac"]
    if bpy.app.version < (3, 5):
        # It picks lamps by their area and not by how near they are, so a small, bright one gives only speckles.
        brightness = nodes.math("MINIMUM", brightness, 4.0)
    strength = nodes.mix(is_camera_ray, brightness, _WHITE) if darkness > 0.5 else 1.0
    return nodes.out("Emission", {"Color": colour, "Strength": strength})


def _ceiling(nodes: Nodes, colour: Socket, spec: dict) -> Socket:
    """A matt surface with a little light of its own, since the room's light shines away from it."""
    shade = _pattern(nodes, spec)
    if shade is not None:
        colour = nodes.mix(1.0, colour, shade, "MULTIPLY")
    emission = nodes.out("Emission", {"Color": colour, "Strength": 0.35})
    return nodes.out("AddShader", {0: nodes.out("BsdfDiffuse", {"Color": colour}), 1: emission})


def _room_light(nodes: Nodes, colour: Socket) -> Socket:
    """An invisible sheet that shines from its front."""
    strength = nodes.remap(nodes.add("NewGeometry").outputs["Backfacing"], (0, 1), (0.75, 0))
    emission = nodes.out("Emission", {"Color": colour, "Strength": strength})
    return nodes.out("AddShader", {0: nodes.out("BsdfTransparent"), 1: emission})


def _add_fog(nodes: Nodes, surface: Socket, haze: tuple[float, ...]) -> Socket:
    """Fade a surface with its distance from the camera. A volume would take many times the samples."""
    depth = nodes.math("SUBTRACT", nodes.add("CameraData").outputs["View Distance"], nodes.scene_value("fog_start"))
    thickness = nodes.math("MULTIPLY", nodes.math("MAXIMUM", depth, 0.0), nodes.scene_value("fog_density"))
    hidden = nodes.math("SUBTRACT", 1.0, nodes.math("EXPONENT", nodes.math("MULTIPLY", thickness, -1.0)))
    fraction = nodes.math("MULTIPLY", hidden, nodes.add("LightPath").outputs["Is Camera Ray"])
    return nodes.mix_shaders(fraction, surface, nodes.out("Emission", {"Color": (*haze, 1.0)}))


def _never_sample_as_lamp(material: bpy.types.Material) -> None:
    """Turn light sampling off, or fog and lit windows would make every triangle a lamp and drown the real ones."""
    if bpy.app.version >= (3, 5):
        material.cycles.emission_sampling = "NONE"
    else:
        material.cycles.sample_as_light = False
