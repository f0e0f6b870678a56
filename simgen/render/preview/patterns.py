"""The material table as procedural textures.

On a surface, u is horizontal and v runs up the slope, in metres, and a pixel's footprint is du by dv. Every pattern is
filtered: it fades to its mean as it gets too fine for a pixel, so nothing shimmers.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simgen.core.kernel import kernel
from simgen.render.vectors import add_scaled, lerp, multiply, saturate, scale
from simgen.world import materials
from simgen.world.assets import Vec3

_MORTAR_COLOUR = (0.52, 0.49, 0.44)
_WINDOW_FRAME_COLOUR = (0.62, 0.62, 0.6)


def _records(fields: Sequence[str], rows: Sequence[Sequence[float] | None]) -> NDArray[Any]:
    """A structured array, which a kernel can hold as a constant. A missing row is all zeros."""
    blank = (0.0,) * len(fields)
    return np.array([tuple(row or blank) for row in rows], [(field, np.float64) for field in fields])


# These are indexed by material id. A material's noise layers are `_NOISE[_NOISE_STARTS[id]:_NOISE_STARTS[id + 1]]`.
_SPECS = [materials.MATERIAL_SPECS[name] for name in materials.MATERIALS]
_BLOCKS = _records(materials.BlockPattern._fields, [spec.blocks for spec in _SPECS])
_STRIPES = _records(materials.StripePattern._fields, [spec.stripes for spec in _SPECS])
_NOISE = _records(materials.NoiseLayer._fields, [layer for spec in _SPECS for layer in spec.noise])
_NOISE_STARTS = np.cumsum([0, *(len(spec.noise) for spec in _SPECS)])
_SOLID_NOISE = np.array([spec.solid_noise for spec in _SPECS])
_GLOSS = np.array([min(1.0, max(0.0, 1 - 1.8 * spec.roughness) ** 2 + 0.6 * spec.metallic) for spec in _SPECS])


@kernel
def hash_noise(i: int, j: int) -> float:
    """A pseudo-random number from -1 to 1 that depends on two integers alone."""
    bits = (i * 374761393 + j * 668265263) & 0x7FFFFFFF
    bits = ((bits ^ (bits >> 13)) * 1274126177) & 0x7FFFFFFF
    return ((bits ^ (bits >> 16)) & 0xFFFF) * (2 / 65535) - 1.0


@kernel
def value_noise(u: float, v: float) -> float:
    """Smooth noise from -1 to 1, with features about 1 across."""
    i, j = math.floor(u), math.floor(v)
    s, t = u - i, v - j
    s, t = s * s * (3 - 2 * s), t * t * (3 - 2 * t)
    a, b = hash_noise(i, j), hash_noise(i + 1, j)
    c, d = hash_noise(i, j + 1), hash_noise(i + 1, j + 1)
    return a + (b - a) * s + (c - a) * t + (a - b - c + d) * s * t


@kernel
def _fade(footprint: float, size: float) -> float:
    """The weight, 0 to 1, of detail of this `size`. It falls to 0 as a pixel's footprint grows to that size."""
    return saturate(1.5 - 1.5 * footprint / size)


@kernel
def _rotated_noise(u: float, v: float) -> float:
    """Value noise whose lattice does not line up with walls and roads."""
    return value_noise(0.8 * u + 0.6 * v, 0.8 * v - 0.6 * u)


@kernel
def _solid_noise(point: Vec3) -> float:
    """Noise that fills space, interpolated between horizontal slices."""
    slice_index = math.floor(point[2])
    below = _rotated_noise(point[0] + slice_index * 17.3, point[1])
    above = _rotated_noise(point[0] + (slice_index + 1) * 17.3, point[1])
    return below + (above - below) * (point[2] - slice_index)


@kernel
def _pulse(at: float, footprint: float, width: float) -> float:
    """A box-filtered pulse train: the fraction of a pixel that lies from an integer to `width` past it."""
    footprint = max(footprint, 1e-4)
    low, high = at - footprint / 2, at + footprint / 2
    i, j = math.floor(low), math.floor(high)
    return ((j - i) * width + min(high - j, width) - min(low - i, width)) / footprint


@kernel
def _block_pattern(blocks: Any, u: float, v: float, du: float, dv: float) -> tuple[float, float]:
    """The fraction of the pixel that is joint, and the block's own random tone from -1 to 1."""
    length, height = blocks.length, blocks.height
    row = math.floor(v / height)
    along = u / length + row * blocks.stagger
    horizontal = _pulse(v / height, dv / height, blocks.joint_width / height)
    vertical = _pulse(along, du / length, blocks.joint_width / length)
    tone = hash_noise(math.floor(along), row) * _fade(max(du / length, dv / height), 1.0)
    return horizontal + vertical - horizontal * vertical, tone


@kernel
def _noise_shade(material: int, point: Vec3, u: float, v: float, du: float, dv: float) -> Vec3:
    """The RGB multiplier from the sum of a material's noise layers."""
    shade = (1.0, 1.0, 1.0)
    for index in range(_NOISE_STARTS[material], _NOISE_STARTS[material + 1]):
        layer = _NOISE[index]
        is_stretched = layer.stretch != 1
        fade = _fade(max(du / layer.stretch, dv) if is_stretched else math.sqrt(du * dv), layer.size)
        if fade == 0:
            continue
        if _SOLID_NOISE[material]:
            value = _solid_noise(scale(point, 1 / layer.size))
        elif is_stretched:
            value = value_noise(u / (layer.size * layer.stretch), v / layer.size)
        else:
            value = _rotated_noise(u / layer.size, v / layer.size)
        shade = add_scaled(shade, (1 + layer.yellowing, 1.0, 1 - layer.yellowing), layer.strength * fade * value)
    return shade


@kernel
def texture_colour(material: int, colour: Vec3, point: Vec3, u: float, v: float, du: float, dv: float) -> Vec3:
    """Apply a material's pattern to a base colour, at a point."""
    blocks, stripes = _BLOCKS[material], _STRIPES[material]
    joint = tone = 0.0
    if blocks.length > 0:
        joint, tone = _block_pattern(blocks, u, v, du, dv)
    # Each block samples the noise at its own offset, as each plank has its own grain.
    shade = _noise_shade(material, point, u + 9 * tone, v, du, dv)
    colour = scale(multiply(colour, shade), 1 + blocks.variation * tone)
    if stripes.pitch > 0:
        at, footprint = (u, du) if stripes.vertical else (v, dv)
        covered = _pulse(at / stripes.pitch, footprint / stripes.pitch, stripes.coverage)
        # The stripes leave the mean colour as it is.
        colour = scale(colour, 1 + (stripes.shade - 1) * (covered - stripes.coverage))
    if blocks.joint_shade > 1:
        return lerp(colour, _MORTAR_COLOUR, 0.7 * joint)
    return scale(colour, 1 + (blocks.joint_shade - 1) * joint)


@kernel
def gloss_of(material: int) -> float:
    """How strongly a material reflects the sky and the sun, 0 to 1."""
    return float(_GLOSS[material])


@kernel
def glass_opacity(colour: Vec3) -> float:
    glass = materials.GLASS
    clarity = saturate(max(colour[0], colour[1], colour[2]) / glass.clear_brightness)
    return glass.dark_opacity + (glass.clear_opacity - glass.dark_opacity) * clarity


@kernel
def facade_colour(
    colour: Vec3, u: float, v: float, du: float, dv: float, width: float, height: float, seed: int
) -> tuple[Vec3, float, Vec3]:
    """Lay whole bays and storeys over a wall, with u and v from its lower left corner. `seed` picks a building's style.

    Returns the colour, the fraction of the pixel that is pane, and the light that it gives off at night.
    """
    facade = materials.FACADE
    bays_per_metre = max(1.0, np.rint(width / facade.bay_width)) / width
    storeys_per_metre = max(1.0, np.rint(height / facade.storey_height)) / height
    u, du = u * bays_per_metre, du * bays_per_metre
    v, dv = v * storeys_per_metre, dv * storeys_per_metre
    pane_width = facade.pane_width + 0.18 * hash_noise(seed, 1)
    pane_height = facade.pane_height + 0.07 * hash_noise(seed, 2)
    left = 0.5 - pane_width / 2
    sill = facade.pane_centre - facade.pane_height / 2
    opening = _pulse(u - left + 0.02, du, pane_width + 0.04) * _pulse(v - sill + 0.03, dv, pane_height + 0.05)
    mullion = _pulse(u - 0.49, du, 0.02)
    pane = (_pulse(u - left, du, pane_width) - mullion) * _pulse(v - sill, dv, pane_height)
    window = math.floor(u) + 61 * math.floor(v)
    lintel_shadow = _pulse(v - sill - pane_height + 0.07, dv, 0.07)
    glazing = scale(facade.pane_colour, (1.15 + 0.5 * hash_noise(seed, window)) * (1 - 0.6 * lintel_shadow))
    wall = scale(colour, 1.02 - 0.22 * _pulse(v, dv, 0.04))
    result = add_scaled(scale(wall, 1 - opening), lerp(_WINDOW_FRAME_COLOUR, colour, 0.4), opening - pane)
    chance = hash_noise(window, seed)
    brightness = 0.45 + 0.55 * chance if chance > 0.05 else 0.0
    return add_scaled(result, glazing, pane), pane, scale(facade.lit_colour, pane * brightness)
