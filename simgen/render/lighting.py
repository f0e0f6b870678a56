"""Linear RGB and tone mapping, and the daylight at each hour.

The light is interpolated between day (9:30 to 15:00), golden light (about 7:00 and 17:45), twilight with the lamps lit
(about 5:45 and 19:15) and night (21:00 to 4:30). Dusk and night are brighter than in life, so that a world can still be
made out.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from simgen.render.vectors import as_vec3
from simgen.world.assets import Vec3

_LEVELS = np.arange(256) / 255
SRGB_TO_LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
"""The linear value of each sRGB level."""

TONE_STEPS = 4096
_KNEE = 0.75
_LINEAR = np.arange(3 * TONE_STEPS) / TONE_STEPS
_COMPRESSED = np.where(_LINEAR < _KNEE, _LINEAR, 1 - (1 - _KNEE) * np.exp((_KNEE - _LINEAR) / (1 - _KNEE)))
TONE_CURVE = np.interp(_COMPRESSED, SRGB_TO_LINEAR, np.arange(256)).astype(np.float32)
"""The sRGB level of each linear value, indexed by the value times `TONE_STEPS`. Highlights roll off into white."""


class Daylight(NamedTuple):
    """The light at one hour. Colours are linear RGB.

    Attributes:
        to_sun: The unit vector towards the sun, or at night the moon.
        sun: The direct light.
        above: The ambient light on a surface that faces up.
        below: The ambient light on a surface that faces down.
        zenith: The colour of the sky overhead.
        horizon: The colour of the sky at the horizon, and of fog.
        lamps: The brightness of lamps, from 0 by day to 1 at night.
    """

    to_sun: Vec3
    sun: Vec3
    above: Vec3
    below: Vec3
    zenith: Vec3
    horizon: Vec3
    lamps: float


# Keyframes of the fields of `Daylight` from `sun` on, between which the light is interpolated.
_NIGHT = ((0.11, 0.14, 0.23), (0.11, 0.145, 0.26), (0.07, 0.08, 0.13), "#0c1530", "#2c3a63", 1.0)
_TWILIGHT = ((0.52, 0.27, 0.17), (0.25, 0.25, 0.40), (0.17, 0.14, 0.18), "#34467f", "#eba07c", 0.9)
_GOLDEN = ((1.30, 0.88, 0.48), (0.40, 0.43, 0.56), (0.33, 0.28, 0.25), "#5b8bcb", "#f8dcb8", 0.1)
_DAY = ((0.92, 0.84, 0.70), (0.44, 0.50, 0.61), (0.38, 0.36, 0.33), "#5595e0", "#dceaf5", 0.0)
_KEYFRAMES = {
    4.5: _NIGHT,
    5.7: _TWILIGHT,
    7.0: _GOLDEN,
    9.5: _DAY,
    15.0: _DAY,
    17.7: _GOLDEN,
    19.3: _TWILIGHT,
    21.0: _NIGHT,
}
_SUNRISE, _SUNSET = 5.0, 20.5
_MIN_ELEVATION, _NOON_ELEVATION = 18.0, 55.0


@lru_cache(maxsize=4096)
def linear_colour(colour: str) -> Vec3:
    """The linear RGB of an sRGB colour such as `#rrggbb`."""
    # A simulator with no colour camera never needs Pillow.
    from PIL import ImageColor

    return as_vec3(SRGB_TO_LINEAR[list(ImageColor.getrgb(colour)[:3])])


def sun_angles(hour: float) -> tuple[float, float]:
    """The sun's azimuth and elevation, in degrees: east at 6, south at 12, west at 18. At night they are the moon's."""
    is_day = _SUNRISE <= hour % 24 <= _SUNSET
    hour = hour % 24 if is_day else (hour + 12) % 24
    return -15 * (hour - 6), max(_MIN_ELEVATION, _NOON_ELEVATION * math.cos(math.pi * (hour - 12) / 15))


def daylight_at(hour: float, fog: float = 0.0, min_elevation: float = 0.0) -> Daylight:
    """The light at an hour. Fog scatters some of the sun into the sky.

    A sun that is lower than `min_elevation` degrees is raised to that, and dimmed to make up for it.
    """
    azimuth, true_elevation = map(math.radians, sun_angles(hour))
    elevation = max(true_elevation, math.radians(min_elevation))
    keyframes = [
        (*sun, *above, *below, *linear_colour(zenith), *linear_colour(horizon), lamps)
        for sun, above, below, zenith, horizon, lamps in _KEYFRAMES.values()
    ]
    values = np.array([np.interp(hour % 24, list(_KEYFRAMES), column) for column in np.transpose(keyframes)])
    sun, above, below, zenith, horizon = values[:15].reshape(5, 3)
    sun = sun * math.sqrt(math.sin(true_elevation) / math.sin(elevation))
    mist = horizon + (horizon.mean() - horizon) * min(0.7, 1.5 * fog)
    return Daylight(
        to_sun=(math.cos(azimuth) * math.cos(elevation), math.sin(azimuth) * math.cos(elevation), math.sin(elevation)),
        sun=as_vec3(sun * (1 - 0.7 * fog)),
        above=as_vec3(above + 0.3 * fog * sun),
        below=as_vec3(below + 0.1 * fog * sun),
        zenith=as_vec3(zenith + (mist - zenith) * min(1.0, 1.4 * fog)),
        horizon=as_vec3(mist),
        lamps=float(values[15]),
    )
