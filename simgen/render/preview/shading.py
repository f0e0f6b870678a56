"""Lighting: the sky, the rooms' and lamps' light maps, and the shading and blending of fragments."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from simgen.core.kernel import Floats, Floats32, kernel
from simgen.render.lighting import TONE_CURVE, TONE_STEPS, Daylight
from simgen.render.preview.fragments import Fragments
from simgen.render.preview.patterns import hash_noise, value_noise
from simgen.render.preview.projection import PreviewCamera, unproject, view_ray
from simgen.render.preview.scene import NO_OWNER, PreviewScene
from simgen.render.vectors import (
    add_scaled,
    dot,
    get_row,
    get_vec3,
    lerp,
    multiply,
    normalise,
    saturate,
    scale,
    set_row,
    set_vec3,
    subtract,
)
from simgen.world.assets import Vec2, Vec3
from simgen.world.ground import area_of
from simgen.world.materials import MATERIAL_IDS
from simgen.world.world import World

# The finest cell of each light map in metres, and the most cells along a side.
_ROOM_CELL, _MAX_ROOM_CELLS = 0.03, 1500
_LAMP_CELL, _MAX_LAMP_CELLS = 0.25, 400
_MAP_MARGIN = 1.0
# The columns of `LightMaps.room_lights` after x, y and z.
_ROOM_RADIUS, _CEILING_HEIGHT = 3, 4
# The z of a unit ray that passes over every hill.
_HILL_HEIGHT = 0.06


class Atmosphere(NamedTuple):
    """The fog, which has `fog_density` per metre beyond `fog_start` metres from the eye, and the light in rooms."""

    fog_start: float
    fog_density: float
    room_ambient: Vec3
    room_sun: Vec3


class LightMaps(NamedTuple):
    """The room lights and the lamps, as two grids over the ground, indexed by y and then x.

    Attributes:
        origin: The x and y of the corner of both grids.
        rooms: The room of each cell, counted from 1, or 0 for none.
        room_cell: The side of a cell of `rooms`, in metres.
        room_lights: A row for each room: the x, y and z of its light, its radius, and the height of its ceiling.
        lamps: The linear RGB that glowing parts cast on each cell.
        lamp_cell: The side of a cell of `lamps`, in metres.
    """

    origin: Vec2
    rooms: NDArray[np.int32]
    room_cell: float
    room_lights: Floats
    lamps: Floats32
    lamp_cell: float


@kernel
def _tone_map(colour: Vec3) -> Vec3:
    """Linear RGB as sRGB levels."""
    return _tone_level(colour[0]), _tone_level(colour[1]), _tone_level(colour[2])


@kernel
def _tone_level(value: float) -> float:
    return float(1.0 * TONE_CURVE[min(max(int(value * TONE_STEPS), 0), len(TONE_CURVE) - 1)])


@kernel
def _sky_colour(light: Daylight, z: float) -> Vec3:
    """The clear sky along a unit ray with this z."""
    return lerp(light.zenith, light.horizon, (1 - saturate(z)) ** 5)


def gradient_background(light: Daylight, camera: PreviewCamera) -> Floats32:
    """A picture in the sky's colours. It is paler than the sky by day, so that the world stands out from it."""
    zenith, horizon = np.array(light.zenith), np.array(light.horizon)
    day = 1 - light.lamps
    top = zenith + (horizon - zenith) * 0.3 * day
    bottom = zenith + (horizon - zenith) * (0.45 + 0.45 * day)
    shades = top + (bottom - top) * np.linspace(0, 1, camera.height)[:, None] ** (1 + light.lamps)
    shades += (0.88 - shades) * 0.5 * day**2
    levels = np.interp(shades * TONE_STEPS, np.arange(len(TONE_CURVE)), TONE_CURVE).astype(np.float32)
    return np.repeat(levels[:, None], camera.width, axis=1)


@kernel
def draw_sky(light: Daylight, camera: PreviewCamera, fog: float, image: Floats32) -> None:
    """Fill a picture with the sky: far hills, clouds, a glow around the sun, and stars at night."""
    cloud = add_scaled(scale(light.horizon, 0.85), light.sun, 0.3)
    for row in range(camera.height):
        for column in range(camera.width):
            ray = normalise(subtract(unproject(camera, column + 0.5, row + 0.5, 1.0), camera.eye))
            colour = _sky_colour(light, ray[2])
            if ray[2] > 0:
                clarity = saturate(1 - 1.5 * fog) * saturate(7 * ray[2])
                u, v = 1.6 * ray[0] / (ray[2] + 0.14), 1.6 * ray[1] / (ray[2] + 0.14)
                cover = value_noise(u, v) + 0.5 * value_noise(2.3 * u, 2.3 * v) + 0.25 * value_noise(5 * u, 5 * v)
                cover = saturate(cover + 0.12 * value_noise(12 * u, 12 * v) - 0.12)
                has_star = light.lamps > 0.95 and hash_noise(row, column + math.floor(99 * camera.forward[0])) > 0.9985
                if has_star:
                    colour = add_scaled(colour, (0.4, 0.4, 0.45), clarity * abs(hash_noise(column, row)))
                colour = lerp(colour, cloud, 0.85 * clarity * cover * cover * (3 - 2 * cover))
                colour = add_scaled(colour, light.sun, 0.5 * clarity * saturate(dot(ray, light.to_sun)) ** 40)
            if ray[2] < _HILL_HEIGHT:
                colour = _add_hills(light, ray, colour, camera.focal, saturate(1 - 2.5 * fog))
            set_vec3(image, row, column, _tone_map(colour))


@kernel
def _add_hills(light: Daylight, ray: Vec3, sky: Vec3, focal: float, clarity: float) -> Vec3:
    """Lay two hazy ridges over the sky, so that the ground does not end in a straight line."""
    land = multiply(light.above, (0.3, 0.42, 0.42))
    for ridge in (1.0, 2.0):
        u, v = 3 * ridge * ray[0] + 11 * ridge, 3 * ridge * ray[1]
        profile = 0.5 + 0.36 * value_noise(u, v) + 0.1 * value_noise(3 * u, 3 * v) + 0.03 * value_noise(9 * u, 9 * v)
        crest = _HILL_HEIGHT / ridge * profile
        sky = lerp(sky, land, 0.3 * clarity * saturate((crest - ray[2]) * focal + 0.5))
    return sky


def build_light_maps(world: World, scene: PreviewScene, brightness: float) -> LightMaps:
    """Map the rooms and the lamps. The lamps' `brightness` is from 0 to 1."""
    origin = np.array(world.bounds[:2]) - _MAP_MARGIN
    size = np.array(world.bounds[2:]) + _MAP_MARGIN - origin
    room_cell = float(max(_ROOM_CELL, size.max() / _MAX_ROOM_CELLS))
    lamp_cell = float(max(_LAMP_CELL, size.max() / _MAX_LAMP_CELLS))
    rooms = Image.new("I", (int(size[0] / room_cell) + 1, int(size[1] / room_cell) + 1) if world.rooms else (1, 1))
    room_lights = np.zeros((len(world.rooms) + 1, 5))
    for number, room in enumerate(world.rooms, 1):
        area = area_of(room)
        if not area.is_empty:
            ImageDraw.Draw(rooms).polygon(((room.outline - origin) / room_cell).ravel().tolist(), number)
            middle = area.centroid if area.contains(area.centroid) else area.representative_point()
            room_lights[number] = (middle.x, middle.y, 0.78 * room.height, math.sqrt(area.area) / 2, room.height)
    xs, ys = (origin[axis] + lamp_cell * np.arange(int(size[axis] / lamp_cell) + 2) for axis in (0, 1))
    lamps = _lamp_map(scene, xs, ys, brightness)
    return LightMaps((float(origin[0]), float(origin[1])), np.array(rooms), room_cell, room_lights, lamps, lamp_cell)


def _lamp_map(scene: PreviewScene, xs: Floats, ys: Floats, brightness: float) -> Floats32:
    """The pools of light under the glowing parts, on a grid."""
    lamps = np.zeros((len(ys), len(xs), 3), np.float32)
    if brightness <= 0:
        return lamps
    for instance in np.flatnonzero((scene.materials == MATERIAL_IDS["glow"]) & (scene.owners != NO_OWNER)):
        x, y, z = scene.transforms[instance, 3]
        radius = min(max(2.0 * z, 1.0), 11.0)
        columns = slice(*np.searchsorted(xs, (x - radius, x + radius)))
        rows = slice(*np.searchsorted(ys, (y - radius, y + radius)))
        falloff = np.maximum(0, 1 - ((xs[columns] - x) ** 2 + (ys[rows, None] - y) ** 2) / radius**2) ** 3
        # A bigger and higher lamp is a stronger one: a street lamp lights a road, and a brake light next to nothing.
        strength = brightness * min(1.0, 3.3 * scene.radii[instance]) ** 2 * min(1.0, 0.15 + z / 3.5)
        lamps[rows, columns] += falloff[..., None] * (strength * scene.colours[instance] * (1.0, 0.8, 0.55))
    lamps /= np.maximum(1.0, lamps.max(axis=2, keepdims=True))
    return lamps


@kernel
def _room_number(origin: Vec2, rooms: NDArray[np.int32], cell: float, point: Vec3) -> int:
    i, j = math.floor((point[1] - origin[1]) / cell), math.floor((point[0] - origin[0]) / cell)
    return 0 if i < 0 or j < 0 or i >= rooms.shape[0] or j >= rooms.shape[1] else int(rooms[i, j])


@kernel
def _room_light(room_lights: Floats, room: int, point: Vec3, normal: Vec3) -> float:
    """A multiplier of about 1 on a room's light. It peaks at the middle, and less so in a hall, with its many lamps."""
    # Walls that face different ways get different light, or their corners would not show.
    diffuse = 0.8 + 0.17 * normal[2] * normal[2] - 0.03 * normal[2] + 0.085 * normal[0] - 0.05 * normal[1]
    to_light = subtract(get_row(room_lights, room), point)
    radius = max(2.2, room_lights[room, _ROOM_RADIUS])
    distance_sq = dot(to_light, to_light) + 0.3
    direct = max(0.0, 0.15 + 0.85 * dot(to_light, normal) / math.sqrt(distance_sq)) / (
        1 + 0.45 * distance_sq / radius**2
    )
    return float(diffuse * (1.2 + min(1.0, 4 / radius) ** 2 * (0.8 * direct - 0.45)))


@kernel
def _lamp_light(origin: Vec2, lamps: Floats32, cell: float, point: Vec3) -> Vec3:
    """Sample the lamp map bilinearly. The light fades with height, and within 3 m beyond the map."""
    exact_x, exact_y = (point[0] - origin[0]) / cell, (point[1] - origin[1]) / cell
    x = min(max(exact_x, 0.0), lamps.shape[1] - 1.001)
    y = min(max(exact_y, 0.0), lamps.shape[0] - 1.001)
    i, j = int(y), int(x)
    south = lerp(get_vec3(lamps, i, j), get_vec3(lamps, i, j + 1), x - j)
    north = lerp(get_vec3(lamps, i + 1, j), get_vec3(lamps, i + 1, j + 1), x - j)
    fade = max(0.0, 1 - (abs(exact_y - y) + abs(exact_x - x)) * cell / 3)
    return scale(lerp(south, north, y - i), fade / (1 + 0.03 * point[2] * point[2]))


@kernel
def shade_fragments(
    camera: PreviewCamera,
    light: Daylight,
    atmosphere: Atmosphere,
    maps: LightMaps,
    ambient_visibility: Floats32,
    count: int,
    out: Fragments,
) -> None:
    """Light each fragment, and replace its albedo with the sRGB levels that the camera sees."""
    origin, rooms, room_cell, room_lights, lamps, lamp_cell = maps
    for n in range(count):
        point, normal = get_row(out.points, n), get_row(out.normals, n)
        sunlight = out.sunlight[n]
        ray = view_ray(camera, point)
        distance = math.sqrt(dot(ray, ray))
        ray = scale(ray, 1 / distance)
        visibility = 1.0 * ambient_visibility[out.pixels[n, 0], out.pixels[n, 1]]
        room = _room_number(origin, rooms, room_cell, add_scaled(point, get_row(out.face_normals, n), 2 * room_cell))
        indoors = room > 0 and point[2] < room_lights[room, _CEILING_HEIGHT] + 0.1
        if indoors:
            sun = atmosphere.room_sun
            ambient = scale(atmosphere.room_ambient, _room_light(room_lights, room, point, normal))
        else:
            sun = light.sun
            ambient = lerp(light.below, light.above, 0.5 + 0.5 * normal[2])
            ambient = scale(ambient, 1 + 0.14 * normal[0] - 0.1 * normal[1])
            if light.lamps > 0:
                lamp = _lamp_light(origin, lamps, lamp_cell, add_scaled(point, normal, 0.5))
                ambient = add_scaled(ambient, lamp, 0.65 + 0.3 * normal[2])
        direct = sunlight * saturate(dot(normal, light.to_sun)) * (0.55 + 0.45 * visibility)
        colour = multiply(get_row(out.colours, n), add_scaled(scale(ambient, 0.18 + 0.82 * visibility), sun, direct))
        if out.gloss[n] > 0:
            cosine = saturate(-dot(ray, normal))
            reflected = add_scaled(ray, normal, 2 * cosine)
            mirrored = scale(atmosphere.room_ambient, 0.8) if indoors else _sky_colour(light, abs(reflected[2]))
            fresnel = 0.1 + 0.6 * (1 - cosine) ** 4
            colour = lerp(colour, scale(mirrored, visibility), out.gloss[n] * fresnel)
            specular = saturate(dot(normalise(subtract(light.to_sun, ray)), normal)) ** 64
            colour = add_scaled(colour, sun, 0.4 * out.gloss[n] * sunlight * specular)
        colour = add_scaled(colour, get_row(out.emission, n), 1.0)
        if atmosphere.fog_density > 0 and not indoors:
            transmittance = math.exp(-atmosphere.fog_density * max(0.0, distance - atmosphere.fog_start))
            colour = lerp(light.horizon, colour, transmittance)
        set_row(out.colours, n, _tone_map(colour))


@kernel
def blend_fragments(count: int, fragments: Fragments, image: Floats32) -> None:
    """Alpha-blend fragments over the image. The fragments of one pixel must be consecutive."""
    pixels = fragments.pixels
    behind = (0.0, 0.0, 0.0)
    for n in range(count):
        row, column = pixels[n, 0], pixels[n, 1]
        if n == 0 or row != pixels[n - 1, 0] or column != pixels[n - 1, 1]:
            behind = get_vec3(image, row, column)
        change = scale(subtract(get_row(fragments.colours, n), behind), fragments.coverage[n] * fragments.opacity[n])
        for channel in range(3):
            image[row, column, channel] += change[channel]
