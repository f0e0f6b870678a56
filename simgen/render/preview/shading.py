"""Light that is not the sun's, as maps over the ground: where rooms are lit, and the pools under glowing parts.

What lies behind a world: the sky at eye level, and a plain backdrop in the sky's colours from above.

Lighting fragments, and adding them into the picture.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from simgen.core.kernel import Floats, Floats32, kernel
from simgen.render.lighting import STEPS, TONES, Light
from simgen.render.preview.fragments import Fragments
from simgen.render.preview.patterns import GLOW, chance, noise
from simgen.render.preview.projection import PreviewCamera, unproject
from simgen.render.preview.scene import FLAT, PreviewScene
from simgen.render.vectors import clamped, dot, minus, mixed, moved, put, row, scaled, times, unit, vector
from simgen.world.assets import Vec3
from simgen.world.ground import area_of
from simgen.world.world import World

_ROOM_CELL, _ROOM_CELLS = 0.03, 1500
_POOL_CELL, _POOL_CELLS = 0.25, 400
_MARGIN = 1.0


class Lamps(NamedTuple):
    """Two grids from the same `corner`, by y and then x: each cell's room (from 1, or 0 for none) and RGB lamplight.

    `bulbs` has a row for each room: the x, y and z of its light, the room's radius, and its ceiling's height.
    """

    corner: tuple[float, float]
    rooms: NDArray[np.int32]
    room_cell: float
    bulbs: Floats
    pools: Floats32
    pool_cell: float


def lamps_of(world: World, stage: PreviewScene, lit: float) -> Lamps:
    """`lit` is how far lamps are turned up, 0 to 1."""
    corner = np.array(world.bounds[:2]) - _MARGIN
    size = np.array(world.bounds[2:]) + _MARGIN - corner
    fine, coarse = max(_ROOM_CELL, size.max() / _ROOM_CELLS), max(_POOL_CELL, size.max() / _POOL_CELLS)
    rooms = Image.new("I", (int(size[0] / fine) + 1, int(size[1] / fine) + 1) if world.rooms else (1, 1))
    bulbs = np.zeros((len(world.rooms) + 1, 5))
    for number, room in enumerate(world.rooms, 1):
        if not (area := area_of(room)).is_empty:
            ImageDraw.Draw(rooms).polygon(((room.outline - corner) / fine).ravel().tolist(), number)
            middle = area.centroid if area.contains(area.centroid) else area.representative_point()
            bulbs[number] = (middle.x, middle.y, 0.78 * room.height, math.sqrt(area.area) / 2, room.height)
    xs, ys = (start + coarse * np.arange(int(side / coarse) + 2) for start, side in zip(corner, size, strict=True))
    pools = np.zeros((len(ys), len(xs), 3), np.float32)
    for piece in np.flatnonzero((stage.materials == GLOW) & (stage.owners != FLAT)) if lit > 0 else ():
        x, y, z = stage.frames[piece, 3]
        radius = min(max(2.0 * z, 1.0), 11.0)
        columns, rows = (slice(*np.searchsorted(axis, (at - radius, at + radius))) for axis, at in ((xs, x), (ys, y)))
        fall = np.maximum(0, 1 - ((xs[columns] - x) ** 2 + (ys[rows, None] - y) ** 2) / radius**2) ** 3
        # A bigger and higher lamp is a stronger one: a street lamp lights a road, and a brake light next to nothing.
        strength = lit * min(1.0, 3.3 * stage.radii[piece]) ** 2 * min(1.0, 0.15 + z / 3.5)
        pools[rows, columns] += fall[..., None] * (strength * stage.colours[piece] * (1.0, 0.8, 0.55))
    pools /= np.maximum(1.0, pools.max(axis=2, keepdims=True))
    return Lamps((float(corner[0]), float(corner[1])), np.array(rooms), float(fine), bulbs, pools, float(coarse))


@kernel
def room_number(corner: tuple[float, float], rooms: NDArray[np.int32], cell: float, point: Vec3) -> int:
    i, j = math.floor((point[1] - corner[1]) / cell), math.floor((point[0] - corner[0]) / cell)
    return 0 if i < 0 or j < 0 or i >= rooms.shape[0] or j >= rooms.shape[1] else int(rooms[i, j])


@kernel
def room_light(bulbs: Floats, room: int, point: Vec3, normal: Vec3) -> float:
    """About 1: an even light, with more near the room's middle. A hall has too many lamps for one to stand out."""
    # Walls that face different ways get different light, or their corners would not show.
    even = 0.8 + 0.17 * normal[2] * normal[2] - 0.03 * normal[2] + 0.085 * normal[0] - 0.05 * normal[1]
    offset, radius = minus(row(bulbs, room), point), max(2.2, bulbs[room, 3])
    square = dot(offset, offset) + 0.3
    direct = max(0.0, 0.15 + 0.85 * dot(offset, normal) / math.sqrt(square)) / (1 + 0.45 * square / radius**2)
    return float(even * (1.2 + min(1.0, 4 / radius) ** 2 * (0.8 * direct - 0.45)))


@kernel
def lamplight(corner: tuple[float, float], pools: Floats32, cell: float, point: Vec3) -> Vec3:
    y = min(max((point[1] - corner[1]) / cell, 0.0), pools.shape[0] - 1.001)
    x = min(max((point[0] - corner[0]) / cell, 0.0), pools.shape[1] - 1.001)
    i, j = int(y), int(x)
    south = mixed(vector(pools, i, j), vector(pools, i, j + 1), x - j)
    north = mixed(vector(pools, i + 1, j), vector(pools, i + 1, j + 1), x - j)
    share = max(0.0, 1 - (abs((point[1] - corner[1]) / cell - y) + abs((point[0] - corner[0]) / cell - x)) * cell / 3)
    return mixed((0.0, 0.0, 0.0), mixed(south, north, y - i), share / (1 + 0.03 * point[2] * point[2]))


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
