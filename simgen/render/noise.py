"""Noise and lines for patterns. Each fades to its mean as it gets too fine for a pixel, so nothing shimmers."""

import math

from simgen.kernel import kernel
from simgen.render.vectors import clamped
from simgen.world.assets import Vec3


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
