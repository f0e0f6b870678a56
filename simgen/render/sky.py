"""What lies behind a world: the sky at eye level, and a plain backdrop in the sky's colours from above."""

import math

import numpy as np

from simgen.kernel import Floats32, kernel
from simgen.render.camera import PreviewCamera, unproject
from simgen.render.colours import STEPS, TONES
from simgen.render.daylight import Light
from simgen.render.noise import chance, noise
from simgen.render.vectors import clamped, dot, minus, mixed, moved, scaled, times, unit
from simgen.world.assets import Vec3

_HILLS = 0.06


@kernel
def toned(light: Vec3) -> Vec3:
    """An amount of light as sRGB levels."""
    return _level(light[0]), _level(light[1]), _level(light[2])


@kernel
def _level(amount: float) -> float:
    return float(1.0 * TONES[min(max(int(amount * STEPS), 0), len(TONES) - 1)])


@kernel
def sky_colour(light: Light, rise: float) -> Vec3:
    """The clear sky in a direction whose z is `rise`."""
    low = 1 - clamped(rise)
    return mixed(light.zenith, light.horizon, low**5)


def backdrop(light: Light, camera: PreviewCamera) -> Floats32:
    """Paler than the sky by day, so that the world stands out from it."""
    zenith, horizon, day = np.array(light.zenith), np.array(light.horizon), 1 - light.lamps
    top, bottom = zenith + (horizon - zenith) * 0.3 * day, zenith + (horizon - zenith) * (0.45 + 0.45 * day)
    shades = top + (bottom - top) * np.linspace(0, 1, camera.height)[:, None] ** (1 + light.lamps)
    shades += (0.88 - shades) * 0.5 * day**2
    levels = np.interp(shades * STEPS, np.arange(len(TONES)), TONES).astype(np.float32)
    return np.repeat(levels[:, None], camera.width, axis=1)


@kernel
def draw_sky(light: Light, camera: PreviewCamera, fog: float, image: Floats32) -> None:
    """With far hills, clouds, a glow around the sun, and stars at night."""
    cloud = moved(scaled(light.horizon, 0.85), light.sun, 0.3)
    for line in range(camera.height):
        for column in range(camera.width):
            ray = unit(minus(unproject(camera, column + 0.5, line + 0.5, 1.0), camera.eye))
            colour = sky_colour(light, ray[2])
            if ray[2] > 0:
                clear = clamped(1 - 1.5 * fog) * clamped(7 * ray[2])
                u, v = 1.6 * ray[0] / (ray[2] + 0.14), 1.6 * ray[1] / (ray[2] + 0.14)
                cover = noise(u, v) + 0.5 * noise(2.3 * u, 2.3 * v) + 0.25 * noise(5 * u, 5 * v)
                cover = clamped(cover + 0.12 * noise(12 * u, 12 * v) - 0.12)
                if light.lamps > 0.95 and chance(line, column + math.floor(99 * camera.forward[0])) > 0.9985:
                    colour = moved(colour, (0.4, 0.4, 0.45), clear * abs(chance(column, line)))
                colour = mixed(colour, cloud, 0.85 * clear * cover * cover * (3 - 2 * cover))
                colour = moved(colour, light.sun, 0.5 * clear * clamped(dot(ray, light.to_sun)) ** 40)
            if ray[2] < _HILLS:
                colour = _hills(light, ray, colour, camera.focal, clamped(1 - 2.5 * fog))
            image[line, column, 0], image[line, column, 1], image[line, column, 2] = toned(colour)


@kernel
def _hills(light: Light, ray: Vec3, sky: Vec3, focal: float, clear: float) -> Vec3:
    """Two hazy ridges, so that the ground does not end in a ruled line."""
    for ridge in (1.0, 2.0):
        u, v = 3 * ridge * ray[0] + 11 * ridge, 3 * ridge * ray[1]
        crest = _HILLS / ridge * (0.5 + 0.36 * noise(u, v) + 0.1 * noise(3 * u, 3 * v) + 0.03 * noise(9 * u, 9 * v))
        land = times(light.above, (0.3, 0.42, 0.42))
        sky = mixed(sky, land, 0.3 * clear * clamped((crest - ray[2]) * focal + 0.5))
    return sky
