"""Noise and lines for patterns. Each fades to its mean as it gets too fine for a pixel, so nothing shimmers.

Materials as patterns. On a surface, u runs level and v up the slope, in metres. A pixel spans du and dv.
"""

import math

import numpy as np

from simgen.core.kernel import kernel
from simgen.render.vectors import clamped, mixed, moved, scaled, times
from simgen.world.assets import Vec3
from simgen.world.materials import MATERIALS


@kernel
def chance(i: int, j: int) -> float:
    """A number from -1 to 1 that depends on two whole numbers alone."""
    bits = (i * 374761393 + j * 668265263) & 0x7FFFFFFF
    bits = ((bits ^ (bits >> 13)) * 1274126177) & 0x7FFFFFFF
    return ((bits ^ (bits >> 16)) & 0xFFFF) * (2 / 65535) - 1.0


@kernel
def noise(u: float, v: float) -> float:
    """Smooth noise from -1 to 1, with blobs about 1 across."""
    i, j = math.floor(u), math.floor(v)
    s, t = u - i, v - j
    s, t = s * s * (3 - 2 * s), t * t * (3 - 2 * t)
    a, b, c, d = chance(i, j), chance(i + 1, j), chance(i, j + 1), chance(i + 1, j + 1)
    return a + (b - a) * s + (c - a) * t + (a - b - c + d) * s * t


@kernel
def sharpness(blur: float, size: float) -> float:
    """How much is left, 0 to 1, of detail of some size under a pixel that spans `blur`."""
    return clamped(1.5 - 1.5 * blur / size)


@kernel
def mottle(u: float, v: float, blur: float, size: float) -> float:
    left = sharpness(blur, size)
    # Turned, so that the lattice does not line up with walls and roads.
    return left * noise((0.8 * u + 0.6 * v) / size, (0.8 * v - 0.6 * u) / size) if left > 0 else 0.0


@kernel
def lumps(point: Vec3, blur: float, size: float) -> float:
    """`mottle` that fills space, for shapes with no flat side."""
    layer = math.floor(point[2] / size)
    share, shift = point[2] / size - layer, 17.3 * size
    low = mottle(point[0] + layer * shift, point[1], blur, size)
    return low + (mottle(point[0] + (layer + 1) * shift, point[1], blur, size) - low) * share


@kernel
def stripe(at: float, blur: float, width: float) -> float:
    """The share of a pixel that is covered by stripes from each whole number to `width` past it."""
    blur = max(blur, 1e-4)
    low, high = at - blur / 2, at + blur / 2
    i, j = math.floor(low), math.floor(high)
    return ((j - i) * width + min(high - j, width) - min(low - i, width)) / blur


PLAIN, WOOD, PLANKS, BRICK, TILE, STONE, PAVING, GRASS = map(
    MATERIALS.index, ("plain", "wood", "planks", "brick", "tile", "stone", "paving", "grass")
)
LEAVES, METAL, CORRUGATED, SHINGLES, WINDOWS, GLASS, WATER, GLOW = map(
    MATERIALS.index, ("leaves", "metal", "corrugated", "shingles", "windows", "glass", "water", "glow")
)

_GLOSSY = {"wood": 0.1, "planks": 0.12, "tile": 0.25, "metal": 0.5, "corrugated": 0.2, "glass": 1.0, "water": 1.0}
GLOSS = np.array([_GLOSSY.get(name, 0.0) for name in MATERIALS])
"""How much each material mirrors the sky and the sun, 0 to 1."""

_BAY, _STOREY = 2.7, 3.1
_MORTAR, _PANE, _FRAME = (0.52, 0.49, 0.44), (0.035, 0.06, 0.09), (0.62, 0.62, 0.6)

# For speckled materials: the size in metres and the strength of broad, middling and fine mottling.
_SPECKLES = {
    "concrete": (2.3, 0.05, 0.35, 0.03, 0.025, 0.04),
    "asphalt": (4.0, 0.09, 0.5, 0.05, 0.02, 0.18),
    "gravel": (1.7, 0.07, 0.14, 0.13, 0.03, 0.38),
    "soil": (2.9, 0.16, 0.4, 0.13, 0.05, 0.2),
    "carpet": (0.9, 0.025, 0.06, 0.045, 0.012, 0.12),
    "fabric": (0.3, 0.04, 0.035, 0.035, 0.006, 0.1),
    "stone": (0.8, 0.15, 0.17, 0.11, 0.03, 0.1),
}
_SPECKLE = np.array([_SPECKLES.get(name, (1, 0, 1, 0, 1, 0)) for name in MATERIALS], np.float64)


@kernel
def pattern(material: int, colour: Vec3, point: Vec3, u: float, v: float, du: float, dv: float) -> Vec3:
    """A material's colour at a point."""
    blur = math.sqrt(du * dv)
    if material == PLANKS:
        joint, tone = _courses(u, v, du, dv, 1.5, 0.15, 0.006, -1.0)
        return scaled(colour, (1.02 + 0.13 * tone + 0.07 * _grain(u + 9 * tone, v, dv)) * (1 - 0.55 * joint))
    if material == WOOD:
        return scaled(colour, 1 + 0.11 * _grain(u, v, dv))
    if material == BRICK:
        joint, tone = _courses(u, v, du, dv, 0.25, 0.085, 0.011, 0.5)
        return mixed(scaled(colour, 0.95 + 0.22 * tone + 0.07 * mottle(u, v, blur, 1.3)), _MORTAR, 0.7 * joint)
    if material == TILE:
        joint, tone = _courses(u, v, du, dv, 0.4, 0.4, 0.009, 0.0)
        return scaled(colour, (1.02 + 0.04 * tone) * (1 - 0.5 * joint))
    if material == PAVING:
        joint, tone = _courses(u, v, du, dv, 0.9, 0.6, 0.018, 0.5)
        return scaled(colour, (1.02 + 0.08 * tone + 0.04 * mottle(u, v, blur, 3.1)) * (1 - 0.5 * joint))
    if material == SHINGLES:
        joint, tone = _courses(u, v, du, dv, 0.3, 0.28, 0.02, 0.5)
        return scaled(colour, (1.14 + 0.16 * tone) * (1 - 0.35 * joint) * (1 - 0.3 * stripe(v / 0.28, dv / 0.28, 0.3)))
    if material == CORRUGATED:
        return scaled(colour, 1.12 - 0.3 * stripe(u / 0.25, du / 0.25, 0.4) + 0.04 * mottle(u, 0.2 * v, blur, 1.1))
    if material == METAL:
        return scaled(colour, 1 + 0.04 * _grain(u, 3 * v, 3 * dv))
    if material == GRASS:
        patches = 0.6 * mottle(u, v, blur, 6.5) + 0.4 * mottle(u, v, blur, 1.4)
        blades = 0.11 * mottle(u, v, blur, 0.25) + 0.24 * mottle(u, v, blur, 0.04)
        return times(colour, moved((1 + blades, 1 + blades, 1 + blades), (0.3, 0.17, 0.04), patches))
    if material == LEAVES:
        light = 0.2 * lumps(point, blur, 0.7) + 0.36 * lumps(point, blur, 0.16) + 0.3 * lumps(point, blur, 0.05)
        return times(colour, moved((1.0, 1.0, 1.0), (1.15, 1.0, 0.6), light))
    if material == WATER:
        ripples = mottle(u, 2.5 * v, 2 * blur, 0.9) + 0.6 * mottle(u, 2.5 * v, 2 * blur, 0.25)
        return moved(scaled(colour, 0.9 + 0.12 * mottle(u, v, blur, 4.0)), (0.07, 0.09, 0.1), clamped(ripples))
    shade = 1.0
    for octave in range(0, 6, 2):
        size, strength = _SPECKLE[material, octave], _SPECKLE[material, octave + 1]
        shade += strength * (lumps(point, blur, size) if material == STONE else mottle(u, v, blur, size))
    return scaled(colour, shade)


@kernel
def _grain(u: float, v: float, dv: float) -> float:
    return sharpness(dv, 0.06) * noise(u / 0.9, v / 0.06) + 0.7 * sharpness(dv, 0.012) * noise(u / 0.4, v / 0.012)


@kernel
def _courses(
    u: float, v: float, du: float, dv: float, length: float, width: float, gap: float, stagger: float
) -> tuple[float, float]:
    """Blocks laid in rows: how much of the pixel is joint, and the block's own tone. A `stagger` under 0 is random."""
    course = math.floor(v / width)
    along = u / length + (course * stagger if stagger >= 0 else chance(course, 7))
    level, upright = stripe(v / width, dv / width, gap / width), stripe(along, du / length, gap / length)
    tone = chance(math.floor(along), course) * sharpness(max(du / length, dv / width), 1.0)
    return level + upright - level * upright, tone


@kernel
def facade(
    colour: Vec3, u: float, v: float, du: float, dv: float, width: float, height: float, seed: int
) -> tuple[Vec3, float, float]:
    """A wall of whole bays and storeys, with u and v from its lower left corner. `seed` picks a building's style.

    Gives the colour, how much of the pixel is pane, and how brightly that pane is lit at night.
    """
    bays, storeys = max(1.0, np.rint(width / _BAY)) / width, max(1.0, np.rint(height / _STOREY)) / height
    u, du, v, dv = u * bays, du * bays, v * storeys, dv * storeys
    wide, tall = 0.6 + 0.18 * chance(seed, 1), 0.52 + 0.07 * chance(seed, 2)
    opening = stripe(u - 0.48 + wide / 2, du, wide + 0.04) * stripe(v - 0.24, dv, tall + 0.05)
    pane = (stripe(u - 0.5 + wide / 2, du, wide) - stripe(u - 0.49, du, 0.02)) * stripe(v - 0.27, dv, tall)
    room = math.floor(u) + 61 * math.floor(v)
    wall = scaled(colour, 1.02 - 0.22 * stripe(v, dv, 0.04) + 0.04 * mottle(u, v, du, 1.7))
    glazing = scaled(_PANE, (1.3 + 0.6 * chance(seed, room)) * (1 - 0.6 * stripe(v - 0.2 - tall, dv, 0.07)))
    painted = moved(moved(scaled(wall, 1 - opening), mixed(_FRAME, colour, 0.4), opening - pane), glazing, pane)
    luck = chance(room, seed)
    return painted, pane, 0.45 + 0.55 * luck if luck > 0.05 else 0.0
