"""Between the colours that people write and amounts of light, in which all shading is done.

The light at an hour of the day. Dusk and night are brighter than life, so that a world can still be read.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PIL import ImageColor

from simgen.render.preview.projection import triple
from simgen.world.assets import Vec3

_LEVELS = np.arange(256) / 255
LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
"""The light of each sRGB level."""

STEPS = 4096
_KNEE = 0.75
_LIGHT = np.arange(3 * STEPS) / STEPS
_EASED = np.where(_LIGHT < _KNEE, _LIGHT, 1 - (1 - _KNEE) * np.exp((_KNEE - _LIGHT) / (1 - _KNEE)))
TONES = np.interp(_EASED, LINEAR, np.arange(256)).astype(np.float32)
"""The sRGB level of each amount of light, in `STEPS` to the unit. Highlights ease into white rather than clip."""


@lru_cache(maxsize=4096)
def linear(colour: str) -> Vec3:
    red, green, blue = LINEAR[list(ImageColor.getrgb(colour)[:3])].tolist()
    return red, green, blue


_NOON_HEIGHT, _LOWEST = 55.0, 18.0
_DAWN, _DARK = 5.0, 20.5

# The sun, the light from above, the light from below, the zenith, the horizon, and how far lamps are lit.
_NIGHT = ((0.11, 0.14, 0.23), (0.11, 0.145, 0.26), (0.07, 0.08, 0.13), "#0c1530", "#2c3a63", 1.0)
_TWILIGHT = ((0.52, 0.27, 0.17), (0.25, 0.25, 0.40), (0.17, 0.14, 0.18), "#34467f", "#eba07c", 0.9)
_GOLDEN = ((1.30, 0.88, 0.48), (0.40, 0.43, 0.56), (0.33, 0.28, 0.25), "#5b8bcb", "#f8dcb8", 0.1)
_DAY = ((0.92, 0.84, 0.70), (0.44, 0.50, 0.61), (0.38, 0.36, 0.33), "#5595e0", "#dceaf5", 0.0)
_HOURS = {
    4.5: _NIGHT,
    5.7: _TWILIGHT,
    7.0: _GOLDEN,
    9.5: _DAY,
    15.0: _DAY,
    17.7: _GOLDEN,
    19.3: _TWILIGHT,
    21.0: _NIGHT,
}


class Light(NamedTuple):
    """Amounts of red, green and blue light, but for the unit vector `to_sun` and for `lamps`, which is 0 to 1."""

    to_sun: Vec3
    sun: Vec3
    above: Vec3
    below: Vec3
    zenith: Vec3
    horizon: Vec3
    lamps: float


def sun_angles(hour: float) -> tuple[float, float]:
    """The sun's yaw and its height, in degrees: east at 6, south at 12, west at 18. At night it is the moon's."""
    hour = hour % 24 if _DAWN <= hour % 24 <= _DARK else (hour + 12) % 24
    return -15 * (hour - 6), max(_LOWEST, _NOON_HEIGHT * math.cos(math.pi * (hour - 12) / 15))


def light_at(hour: float, fog: float = 0.0, lowest: float = 0.0) -> Light:
    """Fog scatters some of the sun into the sky. The sun is raised to `lowest` degrees if it is under that."""
    yaw, height = sun_angles(hour)
    raised = max(height, lowest)
    yaw, height, raised = map(math.radians, (yaw, height, raised))
    table = np.array([(*a, *b, *c, *linear(d), *linear(e), f) for a, b, c, d, e, f in _HOURS.values()])
    values = np.array([np.interp(hour % 24, list(_HOURS), column) for column in table.T])
    sun, above, below, zenith, horizon = values[:15].reshape(5, 3)
    sun = sun * math.sqrt(math.sin(height) / math.sin(raised))
    mist = horizon + (horizon.mean() - horizon) * min(0.7, 1.5 * fog)
    return Light(
        (math.cos(yaw) * math.cos(raised), math.sin(yaw) * math.cos(raised), math.sin(raised)),
        triple(sun * (1 - 0.7 * fog)),
        triple(above + 0.3 * fog * sun),
        triple(below + 0.1 * fog * sun),
        triple(zenith + (mist - zenith) * min(1.0, 1.4 * fog)),
        triple(mist),
        float(values[15]),
    )
