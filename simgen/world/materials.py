"""Materials, and the one table that says how each looks.

Previews, the robots' cameras, Blender, Studio and the exports all read `MATERIAL_SPECS`, and each renders the features
that it supports. Only water affects navigation: see ground.py.

On a surface, u is horizontal and v runs up the slope. Lengths are in metres, and shades are factors on the colour.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

Material = Literal[
    "plain",
    "wood",
    "planks",
    "brick",
    "tile",
    "concrete",
    "stone",
    "paving",
    "asphalt",
    "gravel",
    "grass",
    "soil",
    "leaves",
    "carpet",
    "fabric",
    "metal",
    "corrugated",
    "shingles",
    "windows",
    "glass",
    "water",
    "glow",
]
"""A pattern over a colour. `windows` is a building's facade, `glass` is transparent, and `glow` emits light."""

MATERIALS: tuple[Material, ...] = get_args(Material)
MATERIAL_IDS: dict[Material, int] = {name: index for index, name in enumerate(MATERIALS)}


@dataclass(frozen=True)
class Finish:
    """A material in a colour, `#rrggbb`."""

    material: Material
    colour: str


@dataclass(frozen=True)
class Ambience:
    """The `hour` of the day (0 to 24), `fog` (0 for none, to 1), and the `ground` where no room or region lies."""

    hour: float = 13.0
    fog: float = 0.0
    ground: Finish | None = None


class BlockPattern(NamedTuple):
    """Rows of rectangular blocks, such as bricks or tiles.

    Each block's shade differs from 1 by up to `variation`, and each row is shifted by the fraction `stagger` of a
    block. A joint that is lighter than the blocks is mortar, which previews draw in grey.
    """

    length: float
    height: float
    joint_width: float
    joint_shade: float
    variation: float
    stagger: float


class StripePattern(NamedTuple):
    """Dark stripes that repeat every `pitch` metres and cover the fraction `coverage` of the surface."""

    pitch: float
    coverage: float
    shade: float
    vertical: bool


class NoiseLayer(NamedTuple):
    """One octave of value noise, with features `size` across, that changes the shade by up to `strength`.

    `stretch` lengthens the features along u, as in wood grain. `yellowing` makes the light patches yellower.
    `cellular` asks for sharp-edged cells, such as pebbles, which only Blender draws.
    """

    size: float
    strength: float
    stretch: float = 1.0
    yellowing: float = 0.0
    cellular: bool = False


@dataclass(frozen=True)
class MaterialSpec:
    """The appearance of a material.

    Attributes:
        roughness: From 0 (a mirror) to 1, as in glTF.
        metallic: From 0 to 1, as in glTF.
        relief: The height of the pattern's bumps.
        blocks: A pattern of blocks, if it has one.
        stripes: A pattern of stripes, if it has one.
        noise: Its layers of noise.
        solid_noise: Whether the noise is three-dimensional, which suits shapes with no flat side.
    """

    roughness: float
    metallic: float = 0.0
    relief: float = 0.0
    blocks: BlockPattern | None = None
    stripes: StripePattern | None = None
    noise: tuple[NoiseLayer, ...] = ()
    solid_noise: bool = False


MATERIAL_SPECS: dict[Material, MaterialSpec] = {
    "plain": MaterialSpec(roughness=0.6),
    "wood": MaterialSpec(
        roughness=0.4, noise=(NoiseLayer(0.06, 0.11, stretch=15), NoiseLayer(0.012, 0.08, stretch=33))
    ),
    "planks": MaterialSpec(
        roughness=0.37,
        blocks=BlockPattern(1.5, 0.15, joint_width=0.006, joint_shade=0.45, variation=0.13, stagger=0.37),
        noise=(NoiseLayer(0.06, 0.07, stretch=15), NoiseLayer(0.012, 0.05, stretch=33)),
    ),
    "brick": MaterialSpec(
        roughness=0.85,
        blocks=BlockPattern(0.25, 0.085, joint_width=0.011, joint_shade=1.4, variation=0.22, stagger=0.5),
        noise=(NoiseLayer(1.3, 0.07),),
    ),
    "tile": MaterialSpec(
        roughness=0.27, blocks=BlockPattern(0.4, 0.4, joint_width=0.009, joint_shade=0.5, variation=0.04, stagger=0)
    ),
    "concrete": MaterialSpec(
        roughness=0.8, noise=(NoiseLayer(2.3, 0.05), NoiseLayer(0.35, 0.03), NoiseLayer(0.025, 0.04))
    ),
    "stone": MaterialSpec(
        roughness=0.8,
        relief=0.01,
        noise=(NoiseLayer(0.8, 0.15), NoiseLayer(0.17, 0.11, cellular=True), NoiseLayer(0.03, 0.1)),
        solid_noise=True,
    ),
    "paving": MaterialSpec(
        roughness=0.8,
        blocks=BlockPattern(0.75, 0.5, joint_width=0.016, joint_shade=0.55, variation=0.08, stagger=0.5),
        noise=(NoiseLayer(3.1, 0.04),),
    ),
    "asphalt": MaterialSpec(
        roughness=0.85, noise=(NoiseLayer(4.0, 0.09), NoiseLayer(0.5, 0.05), NoiseLayer(0.02, 0.18))
    ),
    "gravel": MaterialSpec(
        roughness=0.9, noise=(NoiseLayer(1.7, 0.07), NoiseLayer(0.14, 0.13), NoiseLayer(0.03, 0.38, cellular=True))
    ),
    "grass": MaterialSpec(
        roughness=0.95,
        noise=(
            NoiseLayer(6.5, 0.1, yellowing=0.75),
            NoiseLayer(1.4, 0.07, yellowing=0.75),
            NoiseLayer(0.25, 0.11),
            NoiseLayer(0.04, 0.24),
        ),
    ),
    "soil": MaterialSpec(
        roughness=0.95, relief=0.02, noise=(NoiseLayer(2.9, 0.16), NoiseLayer(0.4, 0.13), NoiseLayer(0.05, 0.2))
    ),
    "leaves": MaterialSpec(
        roughness=0.8,
        relief=0.08,
        noise=(
            NoiseLayer(0.7, 0.2, yellowing=0.25),
            NoiseLayer(0.16, 0.36, yellowing=0.25, cellular=True),
            NoiseLayer(0.05, 0.3, yellowing=0.25),
        ),
        solid_noise=True,
    ),
    "carpet": MaterialSpec(
        roughness=1.0, noise=(NoiseLayer(0.9, 0.025), NoiseLayer(0.06, 0.045), NoiseLayer(0.012, 0.12))
    ),
    "fabric": MaterialSpec(
        roughness=0.95, noise=(NoiseLayer(0.3, 0.04), NoiseLayer(0.035, 0.035), NoiseLayer(0.006, 0.1))
    ),
    "metal": MaterialSpec(
        roughness=0.35, metallic=0.6, noise=(NoiseLayer(0.02, 0.04, stretch=45), NoiseLayer(0.004, 0.03, stretch=100))
    ),
    "corrugated": MaterialSpec(
        roughness=0.42,
        metallic=0.2,
        relief=0.08,
        stripes=StripePattern(0.25, coverage=0.4, shade=0.73, vertical=True),
        noise=(NoiseLayer(5.5, 0.04, stretch=0.2),),
    ),
    "shingles": MaterialSpec(
        roughness=0.8,
        blocks=BlockPattern(0.3, 0.3, joint_width=0.02, joint_shade=0.65, variation=0.15, stagger=0.5),
        stripes=StripePattern(0.3, coverage=0.3, shade=0.7, vertical=False),
    ),
    "windows": MaterialSpec(roughness=0.7, noise=(NoiseLayer(4.5, 0.04),)),
    "glass": MaterialSpec(roughness=0.02),
    "water": MaterialSpec(
        roughness=0.03,
        relief=0.05,
        noise=(NoiseLayer(4.0, 0.12), NoiseLayer(0.36, 0.2, stretch=2.5), NoiseLayer(0.1, 0.12, stretch=2.5)),
    ),
    "glow": MaterialSpec(roughness=0.6),
}


class FacadeSpec(NamedTuple):
    """The grid of the material `windows`: a pane in each bay of each storey.

    The pane's size and the height of its centre are fractions of a bay and a storey. Colours are linear RGB.
    """

    bay_width: float = 2.7
    storey_height: float = 3.1
    pane_width: float = 0.6
    pane_height: float = 0.52
    pane_centre: float = 0.53
    pane_colour: tuple[float, float, float] = (0.04, 0.07, 0.1)
    lit_colour: tuple[float, float, float] = (1.25, 0.86, 0.4)


class GlassSpec(NamedTuple):
    """The opacity of `glass`, which falls linearly with its brightest linear channel, up to `clear_brightness`.

    Where nothing can be transparent, glass is drawn halfway between its own colour and the sRGB `reflection`.
    """

    dark_opacity: float = 0.9
    clear_opacity: float = 0.15
    clear_brightness: float = 0.45
    reflection: tuple[int, int, int] = (206, 226, 238)


FACADE = FacadeSpec()
GLASS = GlassSpec()


def parse_colour(colour: str) -> tuple[int, int, int]:
    """The sRGB levels, 0 to 255, of `#rrggbb`."""
    red, green, blue = bytes.fromhex(colour[1:])
    return red, green, blue


def opaque_colour(colour: str, material: Material) -> tuple[int, ...]:
    """The sRGB levels of a surface, for a renderer or a format that has no transparency."""
    levels = parse_colour(colour)
    if material != "glass":
        return levels
    return tuple((own + reflected) // 2 for own, reflected in zip(levels, GLASS.reflection, strict=True))
