"""The patterns of materials. Each gives a factor near 1 for the colour, at a real size in metres."""

from collections.abc import Callable

from blender_scripts.nodes import Nodes, Socket

Pattern = Callable[[Nodes], Socket]


def _place(nodes: Nodes, kind: str) -> Socket:
    """`UV` runs along and up each face, and `Object` through the solid."""
    return nodes.add("TexCoord").outputs[kind]


def _grey(level: float) -> tuple[float, ...]:
    return level, level, level, 1.0


def mottle(size: float | tuple[float, float, float], contrast: float) -> Pattern:
    """Blotches about `size` across. Unequal sides give a grain."""
    scale = tuple(1 / side for side in (size if isinstance(size, tuple) else (size,) * 3))

    def build(nodes: Nodes) -> Socket:
        inputs = {"Vector": nodes.stretch(_place(nodes, "Object"), scale), "Scale": 1.0, "Detail": 3.0}
        return nodes.remap(nodes.out("TexNoise", inputs), (0.25, 0.75), (1 - contrast, 1 + contrast))

    return build


def courses(length: float, height: float, joint: float, joint_shade: float, contrast: float, bond: float) -> Pattern:
    """Rows of blocks, every other row shifted by the share `bond` of a block."""

    def build(nodes: Nodes) -> Socket:
        inputs = {
            "Vector": _place(nodes, "UV"),
            "Color1": _grey(1 - contrast),
            "Color2": _grey(1 + contrast),
            "Mortar": _grey(joint_shade),
            "Scale": 1.0,
            "Mortar Size": joint / 2,
            "Brick Width": length,
            "Row Height": height,
        }
        return nodes.out("TexBrick", inputs, offset=bond)

    return build


def pebbles(size: float, contrast: float) -> Pattern:
    def build(nodes: Nodes) -> Socket:
        cells = nodes.add("TexVoronoi", {"Vector": _place(nodes, "Object"), "Scale": 1 / size})
        return nodes.remap(cells.outputs["Color"], (0, 1), (1 - contrast, 1 + contrast))

    return build


def ribs(pitch: float, contrast: float) -> Pattern:
    def build(nodes: Nodes) -> Socket:
        along = nodes.out("SeparateXYZ", {0: _place(nodes, "UV")})
        return nodes.remap(nodes.math("PINGPONG", along, pitch / 2), (0, pitch / 2), (1 - contrast, 1 + contrast))

    return build


def panes(nodes: Nodes) -> tuple[Socket, Socket]:
    """For a facade, whose UVs count bays and storeys: 1 in a window, else 0, and a random number for each window."""
    cells = _place(nodes, "UV")
    within = nodes.add("SeparateXYZ", {0: nodes.out("VectorMath", {0: cells}, operation="FRACTION")}).outputs
    slope = nodes.add("SeparateXYZ", {0: nodes.add("NewGeometry").outputs["True Normal"]}).outputs["Z"]
    inside = nodes.math("COMPARE", slope, 0.0, 0.3)
    for value, middle, half in ((within["X"], 0.5, 0.3), (within["Y"], 0.55, 0.24)):
        inside = nodes.math("MULTIPLY", inside, nodes.math("COMPARE", value, middle, half))
    cell = nodes.out("VectorMath", {0: cells}, operation="FLOOR")
    building = nodes.add("ObjectInfo").outputs["Random"]
    return inside, nodes.out("TexWhiteNoise", {"Vector": cell, "W": building}, noise_dimensions="4D")
