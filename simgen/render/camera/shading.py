"""A look is one int32: red, green and blue in its three low bytes, then five bits of texture, then two more.

On the canvas, those two say which way the surface faces.

A grey texture for each material, which repeats every `PERIOD` metres. `PLAIN` leaves a colour as it is.

A material's texture has `STRIDE` bytes. Its level that is n texels square lies, row by row, from n² to 2 n².

A world's light and air, as the floats that the cameras' kernels read.

Turning a canvas's looks into colours: textures, shade near the ground, the tint of the hour, haze and the sky.
"""

import math
from functools import cache, lru_cache

import numpy as np

from simgen.core.kernel import Bytes, Floats, Floats32, kernel
from simgen.render.camera.framebuffer import Canvas, linear, tile_index, tile_rows, tile_u, tile_v
from simgen.render.camera.simd import (
    LANES,
    Lanes,
    Pointer,
    Triple,
    ahead,
    as_ints,
    bits,
    float_bits,
    gather,
    least,
    load,
    magnitude,
    most,
    prefetch,
    root,
    spread,
    store,
    where,
    whole,
)
from simgen.render.vectors import dot, scaled
from simgen.world.materials import MATERIALS, Ambience, Material

TEXTURE_SHIFT, TEXTURE_MASK = 24, 31
FACING_SHIFT = 29
FACING_NORTH, FACING_EAST, LEVEL = 0, 1, 2

_GLOW = MATERIALS.index("glow")
_GLASS = (206, 226, 238)
# In 256ths. Plain floats would turn float32s into float64s.
_AMBIENT, _SUNLIGHT, _SKYLIGHT = np.array([202, 38, 26], np.float32)
_ONE, _SLANT = np.array([1, 0.6], np.float32)


@lru_cache(maxsize=4096)
def look_of(colour: str, material: Material) -> int:
    """Rays stop at glass, so it is drawn as if it mirrored the sky."""
    levels = bytes.fromhex(colour[1:])
    if material == "glass":
        levels = bytes((own + mirrored) // 2 for own, mirrored in zip(levels, _GLASS, strict=True))
    return int.from_bytes(levels, "little") | MATERIALS.index(material) << TEXTURE_SHIFT


@kernel
def lit(canvas: Canvas, look: Lanes, normal: Triple) -> Lanes:
    """A look as the canvas holds it, on a surface with a normal of any length. It takes plain numbers too."""
    scale = _ONE / root(most(dot(normal, normal), 1e-30))
    rise, texture = magnitude(dot(normal, canvas.up)) * scale, (look >> TEXTURE_SHIFT) & TEXTURE_MASK
    light = least(dot(normal, canvas.sun) * scale * _SUNLIGHT + (rise * _SKYLIGHT + _AMBIENT), 256.0)
    share = where(texture == _GLOW, 256, whole(light))
    colour = (((look & 0xFF00FF) * share >> 8) & 0xFF00FF) | (((look & 0xFF00) * share >> 8) & 0xFF00)
    upright = where(magnitude(dot(normal, canvas.east)) * scale > _SLANT, FACING_EAST, FACING_NORTH)
    return colour | (texture << TEXTURE_SHIFT) | (where(rise > _SLANT, LEVEL, upright) << FACING_SHIFT)


PERIOD = 3.0
LEVELS = 8
TEXELS = 1 << LEVELS
STRIDE = 2 * TEXELS**2
PLAIN = 128

_STEPS = (np.arange(TEXELS) + 0.5) / TEXELS

# Blocks along and up a period, how far each course is set off, how much their tones vary, and how dark a joint is.
_COURSES = {
    "planks": (2, 20, 0.37, 0.07, 0.22),
    "brick": (12, 32, 0.5, 0.1, -0.25),
    "tile": (8, 8, 0.0, 0.02, 0.25),
    "paving": (4, 6, 0.5, 0.05, 0.3),
    "shingles": (10, 10, 0.5, 0.08, 0.3),
    "corrugated": (12, 0, 0.0, 0.0, 0.5),
}
# For each layer of mottling: its cells along and up a period, and its strength.
_MOTTLES = {
    "wood": ((4, 64, 0.05), (8, 128, 0.03)),
    "planks": ((4, 128, 0.025),),
    "concrete": ((4, 4, 0.025), (64, 64, 0.02)),
    "stone": ((8, 8, 0.07), (32, 32, 0.05)),
    "asphalt": ((4, 4, 0.04), (128, 128, 0.07)),
    "gravel": ((16, 16, 0.05), (128, 128, 0.16)),
    "grass": ((4, 4, 0.06), (16, 16, 0.05), (128, 128, 0.12)),
    "soil": ((8, 8, 0.08), (64, 64, 0.09)),
    "leaves": ((8, 8, 0.11), (32, 32, 0.17)),
    "carpet": ((32, 32, 0.02), (128, 128, 0.04)),
    "fabric": ((16, 16, 0.02), (128, 128, 0.025)),
    "water": ((4, 16, 0.07),),
}


@cache
def textures() -> Bytes:
    table = np.full((len(MATERIALS) + 1, STRIDE), PLAIN, np.uint8)
    for code, material in enumerate(MATERIALS):
        if (image := _image(material, np.random.RandomState(code))) is None:
            continue
        for level in range(LEVELS + 1):
            side = TEXELS >> level
            table[code, side * side : 2 * side * side] = np.clip(image * PLAIN + 0.5, 0, 255).ravel()
            image = (image[::2, ::2] + image[1::2, ::2] + image[::2, 1::2] + image[1::2, 1::2]) / 4
    return table.ravel()


def _image(material: Material, random: np.random.RandomState) -> Floats | None:
    if material == "windows":
        return _facade()
    if material not in _COURSES and material not in _MOTTLES:
        return None
    image = _courses(random, *_COURSES[material]) if material in _COURSES else np.ones((TEXELS, TEXELS))
    for along, up, strength in _MOTTLES.get(material, ()):
        image += strength * _smoothed(_smoothed(random.standard_normal((along, up))).T)
    return image


def _smoothed(cells: Floats) -> Floats:
    """Rows stretched to `TEXELS` of them, joined end to start."""
    below, share = np.divmod(_STEPS * len(cells), 1)
    low, high = cells[below.astype(int)], cells[(below.astype(int) + 1) % len(cells)]
    return np.asarray(low + (high - low) * share[:, None])


def _courses(random: np.random.RandomState, along: int, up: int, stagger: float, vary: float, joint: float) -> Floats:
    course = (_STEPS * up).astype(int)[:, None]
    block = (_STEPS * along + course * stagger).astype(int) % along
    is_joint = (course != np.roll(course, 1, axis=0)) | (block != np.roll(block, 1, axis=1))
    return np.where(is_joint, 1 - joint, 1 + vary * random.standard_normal((up + 1, along))[course, block])


def _facade() -> Floats:
    """One bay of one storey."""
    off_middle = np.maximum(np.abs(_STEPS - 0.5) - 0.29, np.abs(_STEPS[:, None] - 0.55) - 0.25)
    image = np.select([off_middle > 0.02, (off_middle > 0) | (np.abs(_STEPS - 0.5) < 0.01)], [1.0, 1.2], 0.42)
    return np.where(_STEPS[:, None] < 0.04, 0.85, image)


SUN, TINT, ZENITH, HORIZON, HAZE = 0, 3, 6, 9, 12
"""Where each begins: the way to the sun, a factor on red, green and blue, two colours, and the haze for each metre."""

_CLEAR_AIR, _THICKEST = 1 / 700, 1 / 25


@lru_cache(maxsize=256)
def weather_of(ambience: Ambience, has_rooms: bool) -> Floats32:
    """A world with rooms has its lamps on, so the hour changes only its sky and where the light comes from."""
    from simgen.render.lighting import STEPS, TONES, light_at

    light, noon = light_at(ambience.hour, ambience.fog), light_at(13.0)
    share = (np.array(light.above) + np.array(light.sun) / 2) / (np.array(noon.above) + np.array(noon.sun) / 2)
    tint = np.ones(3) if has_rooms else np.minimum(share ** (1 / 2.2), 1)
    sky = TONES[(np.array([*light.zenith, *light.horizon]) * STEPS).astype(int)]
    haze = _CLEAR_AIR + _THICKEST * math.pow(ambience.fog, 2)
    return np.array([*light.to_sun, *tint, *sky, haze], np.float32)


_DENSITY = TEXELS / PERIOD
# In texels. Places are moved by whole periods, so that all within kilometres of the eye round the same way.
_OFFSET = 512 * TEXELS
# Upright surfaces darken towards the ground, by this much over this height, as they do where less light reaches.
_FOOT_SHADE, _FOOT_HEIGHT = 0.16, 0.7


@kernel
def finish(
    canvas: Canvas,
    eye: Triple,
    north: Triple,
    weather: Pointer,
    textures: Pointer,
    strips: Pointer,
    soon: tuple[Pointer, Pointer],
) -> None:
    """`eye` is in the world, and `north` in the camera's frame. `strips` has room for two rows of tiles.

    There are two loops over each row because a processor overlaps the turns of a short loop far better.
    Memory is idle meanwhile, so the colour and depth pictures that are `soon` to be written are fetched.
    """
    depths, texels = strips, as_ints(ahead(strips, LANES * canvas.across))
    east, north = scaled(canvas.east, _DENSITY), scaled(north, _DENSITY)
    origin = (eye[0] % PERIOD * _DENSITY + _OFFSET, eye[1] % PERIOD * _DENSITY + _OFFSET, eye[2] * _DENSITY)
    tint, haze = (weather[TINT] / PLAIN, weather[TINT + 1] / PLAIN, weather[TINT + 2] / PLAIN), weather[HAZE]
    blur, fading = 1.3 * canvas.pitch * _DENSITY, _FOOT_SHADE / _FOOT_HEIGHT
    for row in range(tile_rows(canvas)):
        v = tile_v(canvas, row)
        rise = canvas.up[1] * v + canvas.up[2]
        level_blur = 0.5 * blur + 0.5 * blur / (magnitude(rise) + 0.02)
        for column in range(canvas.across):
            index, u = tile_index(canvas, row, column), tile_u(canvas, column)
            depth, look, texel = 1.0 / load(canvas.nearness, index), load(canvas.looks, index), spread(PLAIN)
            if bits((look & (TEXTURE_MASK << TEXTURE_SHIFT)) > 0):
                x, y = linear(east, u, v) * depth + origin[0], linear(north, u, v) * depth + origin[1]
                is_level, faces_east = (look >> FACING_SHIFT) == LEVEL, (look >> FACING_SHIFT) == FACING_EAST
                along, up = where(faces_east, y, x), where(is_level, y, rise * _DENSITY * depth + origin[2])
                texel = _texel(textures, look, along, up, depth * where(is_level, level_blur, blur))
            store(depths, LANES * column, depth)
            store(texels, LANES * column, texel)
        sky = _sky(weather, rise)
        for column in range(canvas.across):
            index = tile_index(canvas, row, column)
            depth, look = load(depths, LANES * column), load(canvas.looks, index)
            prefetch(soon[0], 3 * index)
            prefetch(soon[1], index)
            foot = least(rise * fading * depth + (eye[2] * fading + 1 - _FOOT_SHADE), 1.0)
            veil = least(depth * haze, 1.0)
            shade = (1.0 - veil) * where((look >> FACING_SHIFT) == LEVEL, 1.0, foot) * load(texels, LANES * column)
            red = _channel(look, shade * tint[0], veil * sky[0])
            green = _channel(look >> 8, shade * tint[1], veil * sky[1])
            blue = _channel(look >> 16, shade * tint[2], veil * sky[2])
            store(canvas.looks, index, red | green << 8 | blue << 16)


@kernel
def _sky(weather: Pointer, rise: Lanes) -> Triple:
    low = 1.0 - least(most(rise, 0.0), 1.0)
    low = low * low * low
    return (
        weather[ZENITH] + (weather[HORIZON] - weather[ZENITH]) * low,
        weather[ZENITH + 1] + (weather[HORIZON + 1] - weather[ZENITH + 1]) * low,
        weather[ZENITH + 2] + (weather[HORIZON + 2] - weather[ZENITH + 2]) * low,
    )


@kernel
def _texel(textures: Pointer, look: Lanes, along: Lanes, up: Lanes, footprint: Lanes) -> Lanes:
    """From the level whose texels are about as wide as a pixel's `footprint`. All three are in the finest texels."""
    level = least(most((float_bits(footprint) >> 23) - 127, 0), LEVELS)
    column, row = (whole(along) & (TEXELS - 1)) >> level, (whole(up) & (TEXELS - 1) | TEXELS) >> level
    # The mask changes nothing, but shows LLVM that indices of 32 bits will do, which halves the gather's cost.
    place = ((row << (LEVELS - level)) | column) & (STRIDE - 1)
    return gather(textures, ((look >> TEXTURE_SHIFT) & TEXTURE_MASK) * STRIDE | place)


@kernel
def _channel(look: Lanes, shade: Lanes, haze: Lanes) -> Lanes:
    return whole(least((look & 255) * shade + haze, 255.0))
