"""Lighting fragments, and adding them into the picture."""

import math
from typing import NamedTuple

from simgen.kernel import Floats32, kernel
from simgen.render.camera import PreviewCamera
from simgen.render.daylight import Light
from simgen.render.fragments import Fragments
from simgen.render.lamps import Lamps, lamplight, room_light, room_number
from simgen.render.sky import sky_colour, toned
from simgen.render.vectors import clamped, dot, minus, mixed, moved, put, row, scaled, times, unit, vector
from simgen.world.assets import Vec3


class Air(NamedTuple):
    """Haze thickens by `density` a metre beyond `start` metres from the eye. Rooms have their own `fill` and `sun`."""

    density: float
    start: float
    fill: Vec3
    sun: Vec3


@kernel
def illuminate(
    camera: PreviewCamera, light: Light, air: Air, lamps: Lamps, openness: Floats32, count: int, out: Fragments
) -> None:
    """Turn each fragment's colour into the sRGB levels that the camera sees."""
    corner, rooms, room_cell, bulbs, pools, pool_cell = lamps
    for n in range(count):
        point, normal, sunlit = row(out.points, n), row(out.normals, n), out.sun[n]
        ray = minus(point, camera.eye) if camera.perspective else camera.forward
        distance = math.sqrt(dot(ray, ray))
        ray = scaled(ray, 1 / distance)
        exposed = 1.0 * openness[out.pixels[n, 0], out.pixels[n, 1]]
        room = room_number(corner, rooms, room_cell, moved(point, row(out.faces, n), 2 * room_cell))
        indoors = room > 0 and point[2] < bulbs[room, 4] + 0.1
        if indoors:
            fill, sun = scaled(air.fill, room_light(bulbs, room, point, normal)), air.sun
        else:
            fill, sun = mixed(light.below, light.above, 0.5 + 0.5 * normal[2]), light.sun
            fill = scaled(fill, 1 + 0.14 * normal[0] - 0.1 * normal[1])
            if light.lamps > 0:
                pool = lamplight(corner, pools, pool_cell, moved(point, normal, 0.5))
                fill = moved(fill, pool, 0.65 + 0.3 * normal[2])
        direct = sunlit * clamped(dot(normal, light.to_sun)) * (0.55 + 0.45 * exposed)
        colour = times(row(out.colours, n), moved(scaled(fill, 0.18 + 0.82 * exposed), sun, direct))
        if out.gloss[n] > 0:
            facing = clamped(-dot(ray, normal))
            mirrored = moved(ray, normal, 2 * facing)
            around = scaled(air.fill, 0.8) if indoors else sky_colour(light, abs(mirrored[2]))
            colour = mixed(colour, scaled(around, exposed), out.gloss[n] * (0.1 + 0.6 * (1 - facing) ** 4))
            glint = clamped(dot(unit(minus(light.to_sun, ray)), normal)) ** 64
            colour = moved(colour, sun, 0.4 * out.gloss[n] * sunlit * glint)
        colour = moved(colour, row(out.glows, n), 1.0)
        if air.density > 0 and not indoors:
            colour = mixed(light.horizon, colour, math.exp(-air.density * max(0.0, distance - air.start)))
        put(out.colours, n, toned(colour))


@kernel
def blend(count: int, fragments: Fragments, image: Floats32) -> None:
    """Lay fragments over what the picture holds. Those of one pixel are next to each other."""
    pixels, behind = fragments.pixels, (0.0, 0.0, 0.0)
    for n in range(count):
        line, column = pixels[n, 0], pixels[n, 1]
        if n == 0 or line != pixels[n - 1, 0] or column != pixels[n - 1, 1]:
            behind = vector(image, line, column)
        change = scaled(minus(row(fragments.colours, n), behind), fragments.shares[n] * fragments.opacity[n])
        for channel in range(3):
            image[line, column, channel] += change[channel]
