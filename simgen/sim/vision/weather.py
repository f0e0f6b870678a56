"""A world's light and air, as the floats that the cameras' kernels read."""

import math
from functools import lru_cache

import numpy as np

from simgen.kernel import Floats32
from simgen.world.materials import Ambience

SUN, TINT, ZENITH, HORIZON, HAZE = 0, 3, 6, 9, 12
"""Where each begins: the way to the sun, a factor on red, green and blue, two colours, and the haze for each metre."""

_CLEAR_AIR, _THICKEST = 1 / 700, 1 / 25


@lru_cache(maxsize=256)
def weather_of(ambience: Ambience, has_rooms: bool) -> Floats32:
    """A world with rooms has its lamps on, so the hour changes only its sky and where the light comes from."""
    from simgen.render.colours import STEPS, TONES
    from simgen.render.daylight import light_at

    light, noon = light_at(ambience.hour, ambience.fog), light_at(13.0)
    share = (np.array(light.above) + np.array(light.sun) / 2) / (np.array(noon.above) + np.array(noon.sun) / 2)
    tint = np.ones(3) if has_rooms else np.minimum(share ** (1 / 2.2), 1)
    sky = TONES[(np.array([*light.zenith, *light.horizon]) * STEPS).astype(int)]
    haze = _CLEAR_AIR + _THICKEST * math.pow(ambience.fog, 2)
    return np.array([*light.to_sun, *tint, *sky, haze], np.float32)
