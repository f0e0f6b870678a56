"""Between the colours that people write and amounts of light, in which all shading is done."""

from functools import lru_cache

import numpy as np
from PIL import ImageColor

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
