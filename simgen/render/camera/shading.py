"""The cameras' colours: sunlight while drawing, and then textures, the tint of the hour, haze and the sky.

A *surface* is one int32: red, green and blue in its three low bytes, then five bits of material, then two of facing.
The facing is set only in the framebuffer, and chooses the plane that the texture is projected onto.

Textures are grey, and repeat every `_PERIOD` metres, so the material table's sizes are rounded to fit. They scale sRGB
levels and not linear light, which about doubles their contrast and lets it survive a low resolution. Each takes
`_TEXTURE_SIZE` bytes, in which the mipmap that is n texels square lies row by row from n² to 2 n².
"""

import math
from functools import cache, lru_cache

import numpy as np

from simgen.core.kernel import Bytes, Floats, Floats32, kernel
from simgen.render.camera import simd
from simgen.render.camera.framebuffer import Framebuffer, dot_ray, tile_index, tile_rows, tile_u, tile_v
from simgen.render.camera.simd import LANES, Lanes, Pointer, Triple
from simgen.render.lighting import TONE_CURVE, TONE_STEPS, daylight_at
from simgen.render.vectors import dot, scale
from simgen.world.materials import (
    FACADE,
    MATERIAL_IDS,
    MATERIAL_SPECS,
    MATERIALS,
    Ambience,
    BlockPattern,
    Material,
    NoiseLayer,
    StripePattern,
    opaque_colour,
)

_MATERIAL_SHIFT, _MATERIAL_MASK = 24, 31
_FACING_SHIFT = 29
_FACES_NORTH, _FACES_EAST, _LEVEL = range(3)
_GLOW = MATERIAL_IDS["glow"]

_PERIOD = 3.0
_MIP_LEVELS = 8
_TEXELS = 1 << _MIP_LEVELS
_TEXTURE_SIZE = 2 * _TEXELS**2
_TEXELS_PER_METRE = _TEXELS / _PERIOD
_NEUTRAL_TEXEL = 128
_TEXEL_CENTRES = (np.arange(_TEXELS) + 0.5) / _TEXELS
# In texels. Positions are moved by whole periods, so that those within kilometres of the eye are positive and round
# the same way.
_TEXEL_OFFSET = 512 * _TEXELS

# Offsets in `lighting_constants`: the direction of the sun, an RGB factor, two sky colours, and the haze per metre.
_SUN, _TINT, _ZENITH, _HORIZON, _HAZE = range(0, 15, 3)
_CLEAR_HAZE, _FOG_HAZE = 1 / 700, 1 / 25
# In 256ths. These are float32s, as Python's floats would promote the scalar arithmetic to float64.
_AMBIENT, _SUNLIGHT, _SKYLIGHT = np.array([202, 38, 26], np.float32)
_ONE, _FACING_COSINE = np.array([1, 0.6], np.float32)
# A stand-in for ambient occlusion: upright surfaces darken towards the ground, by this much over this height.
_FOOT_SHADE, _FOOT_HEIGHT = 0.16, 0.7


@lru_cache(maxsize=4096)
def pack_surface(colour: str, material: Material) -> int:
    return int.from_bytes(opaque_colour(colour, material), "little") | MATERIAL_IDS[material] << _MATERIAL_SHIFT


@lru_cache(maxsize=256)
def lighting_constants(ambience: Ambience, has_rooms: bool) -> Floats32:
    """Pack a world's light for the kernels. A world with rooms has its lamps on, so the hour does not tint it."""
    light = daylight_at(ambience.hour, ambience.fog)
    noon = daylight_at(13.0)
    brightness = (np.array(light.above) + np.array(light.sun) / 2) / (np.array(noon.above) + np.array(noon.sun) / 2)
    tint = np.ones(3) if has_rooms else np.minimum(brightness ** (1 / 2.2), 1)
    sky = TONE_CURVE[(np.array([*light.zenith, *light.horizon]) * TONE_STEPS).astype(int)]
    haze = _CLEAR_HAZE + _FOG_HAZE * math.pow(ambience.fog, 2)
    return np.array([*light.to_sun, *tint, *sky, haze], np.float32)


@cache
def texture_atlas() -> Bytes:
    """The mipmaps of every material, end to end. A spare texture follows, as a gather reads past its last byte."""
    atlas = np.full((len(MATERIALS) + 1, _TEXTURE_SIZE), _NEUTRAL_TEXEL, np.uint8)
    for index, material in enumerate(MATERIALS):
        image = _texture(material, np.random.RandomState(index))
        for level in range(_MIP_LEVELS + 1):
            side = _TEXELS >> level
            atlas[index, side * side : 2 * side * side] = np.clip(image * _NEUTRAL_TEXEL + 0.5, 0, 255).ravel()
            image = (image[::2, ::2] + image[1::2, ::2] + image[::2, 1::2] + image[1::2, 1::2]) / 4
    return atlas.ravel()


def _texture(material: Material, random: np.random.RandomState) -> Floats:
    """The shade of each texel, by v and then u."""
    spec = MATERIAL_SPECS[material]
    image = np.ones((_TEXELS, _TEXELS))
    for layer in spec.noise:
        image += _noise_texture(layer, random)
    if spec.blocks is not None:
        image *= _block_texture(spec.blocks, random)
    if spec.stripes is not None:
        image *= _stripe_texture(spec.stripes)
    if material == "windows":
        image *= _facade_texture()
    return image


def _repeats(size: float, multiple: int = 1) -> int:
    """How many times `size` metres fit in a period, rounded to a positive multiple of `multiple`."""
    return multiple * max(1, round(_PERIOD / size / multiple))


def _noise_texture(layer: NoiseLayer, random: np.random.RandomState) -> Floats:
    # Noise needs at least two cells to vary at all, and at least two texels per cell.
    shape = np.clip([_repeats(layer.size * layer.stretch), _repeats(layer.size)], 2, _TEXELS // 2)
    cells = random.uniform(-1, 1, shape)
    # The mean of a few random cells is far from zero, and would shift the material's colour.
    cells -= cells.mean()
    return layer.strength * _upsample_rows(_upsample_rows(cells).T)


def _upsample_rows(cells: Floats) -> Floats:
    """Resample an array to `_TEXELS` rows by linear interpolation, wrapping around at the end."""
    below, fraction = np.divmod(_TEXEL_CENTRES * len(cells), 1)
    low, high = cells[below.astype(int)], cells[(below.astype(int) + 1) % len(cells)]
    return np.asarray(low + (high - low) * fraction[:, None])


def _block_texture(blocks: BlockPattern, random: np.random.RandomState) -> Floats:
    # With an odd number of staggered rows, the last would line up with the first of the next period.
    rows = _repeats(blocks.height, multiple=2)
    columns = _repeats(blocks.length)
    row = (_TEXEL_CENTRES * rows).astype(int)[:, None]
    column = (_TEXEL_CENTRES * columns + row * blocks.stagger).astype(int) % columns
    is_joint = (row != np.roll(row, 1, axis=0)) | (column != np.roll(column, 1, axis=1))
    # A joint is one texel wide, so a narrower joint is drawn fainter.
    joint_shade = 1 + (blocks.joint_shade - 1) * min(1.0, blocks.joint_width * _TEXELS_PER_METRE)
    tones = 1 + blocks.variation * random.uniform(-1, 1, (rows, columns))
    return np.where(is_joint, joint_shade, tones[row, column])


def _stripe_texture(stripes: StripePattern) -> Floats:
    in_stripe = _TEXEL_CENTRES * _repeats(stripes.pitch) % 1 < stripes.coverage
    shades = 1 + (stripes.shade - 1) * (in_stripe - stripes.coverage)
    return np.asarray(shades if stripes.vertical else shades[:, None])


def _facade_texture() -> Floats:
    """One bay of one storey: a pane in a frame with a mullion, over a dark line at the floor."""
    u, v = _TEXEL_CENTRES, _TEXEL_CENTRES[:, None]
    beside_pane = np.abs(u - 0.5) - FACADE.pane_width / 2
    outside_pane = np.maximum(beside_pane, np.abs(v - FACADE.pane_centre) - FACADE.pane_height / 2)
    is_frame = (outside_pane > 0) | (np.abs(u - 0.5) < 0.01)
    return np.where(v < 0.04, 0.85, np.select([outside_pane > 0.02, is_frame], [1.0, 1.2], 0.42))


@kernel
def sun_direction(lighting: Pointer) -> Triple:
    return lighting[_SUN], lighting[_SUN + 1], lighting[_SUN + 2]


@kernel
def light_surface(frame: Framebuffer, surface: Lanes, normal: Triple) -> Lanes:
    """Shade a surface by a normal of any length, and set its facing bits. It works on scalars too."""
    inverse_length = _ONE / simd.sqrt(simd.max(dot(normal, normal), 1e-30))
    cos_up = simd.abs(dot(normal, frame.up)) * inverse_length
    material = (surface >> _MATERIAL_SHIFT) & _MATERIAL_MASK
    light = simd.min(dot(normal, frame.sun) * inverse_length * _SUNLIGHT + (cos_up * _SKYLIGHT + _AMBIENT), 256.0)
    factor = simd.where(material == _GLOW, 256, simd.to_int(light))
    # One multiplication scales both red and blue, since the masked byte between them takes the overflow.
    colour = (((surface & 0xFF00FF) * factor >> 8) & 0xFF00FF) | (((surface & 0xFF00) * factor >> 8) & 0xFF00)
    cos_east = simd.abs(dot(normal, frame.east)) * inverse_length
    facing = simd.where(
        cos_up > _FACING_COSINE, _LEVEL, simd.where(cos_east > _FACING_COSINE, _FACES_EAST, _FACES_NORTH)
    )
    return colour | (material << _MATERIAL_SHIFT) | (facing << _FACING_SHIFT)


@kernel
def shade_frame(
    frame: Framebuffer,
    eye: Triple,
    north: Triple,
    lighting: Pointer,
    textures: Pointer,
    scratch: Pointer,
    outputs: tuple[Pointer, Pointer],
) -> None:
    """Replace each pixel's surface with its final colour.

    `eye` is in the world, and `north` in the camera's frame. `scratch` has room for two rows of tiles. There are two
    loops over each row because a processor overlaps the iterations of a short loop far better. Memory is idle
    meanwhile, so the colour and depth `outputs` that are soon to be written are prefetched.
    """
    depths = scratch
    texels = simd.as_int32(simd.offset(scratch, LANES * frame.tile_columns))
    east, north = scale(frame.east, _TEXELS_PER_METRE), scale(north, _TEXELS_PER_METRE)
    origin = (
        eye[0] % _PERIOD * _TEXELS_PER_METRE + _TEXEL_OFFSET,
        eye[1] % _PERIOD * _TEXELS_PER_METRE + _TEXEL_OFFSET,
        eye[2] * _TEXELS_PER_METRE,
    )
    tint = (
        lighting[_TINT] / _NEUTRAL_TEXEL,
        lighting[_TINT + 1] / _NEUTRAL_TEXEL,
        lighting[_TINT + 2] / _NEUTRAL_TEXEL,
    )
    haze_per_metre = lighting[_HAZE]
    # A pixel's width in texels, for each metre of depth.
    footprint = 1.3 * frame.pixel_size * _TEXELS_PER_METRE
    foot_slope = _FOOT_SHADE / _FOOT_HEIGHT
    for row in range(tile_rows(frame)):
        v = tile_v(frame, row)
        ray_up = frame.up[1] * v + frame.up[2]
        flat_footprint = 0.5 * footprint + 0.5 * footprint / (simd.abs(ray_up) + 0.02)
        for column in range(frame.tile_columns):
            index = tile_index(frame, row, column)
            u = tile_u(frame, column)
            depth = 1.0 / simd.load(frame.inv_depth, index)
            surface = simd.load(frame.surfaces, index)
            texel = simd.splat(_NEUTRAL_TEXEL)
            if simd.bitmask((surface & (_MATERIAL_MASK << _MATERIAL_SHIFT)) > 0):
                x = dot_ray(east, u, v) * depth + origin[0]
                y = dot_ray(north, u, v) * depth + origin[1]
                z = ray_up * _TEXELS_PER_METRE * depth + origin[2]
                is_horizontal = (surface >> _FACING_SHIFT) == _LEVEL
                along = simd.where((surface >> _FACING_SHIFT) == _FACES_EAST, y, x)
                width = depth * simd.where(is_horizontal, flat_footprint, footprint)
                texel = _sample_texture(textures, surface, along, simd.where(is_horizontal, y, z), width)
            simd.store(depths, LANES * column, depth)
            simd.store(texels, LANES * column, texel)
        sky = _sky_colour(lighting, ray_up)
        for column in range(frame.tile_columns):
            index = tile_index(frame, row, column)
            depth = simd.load(depths, LANES * column)
            surface = simd.load(frame.surfaces, index)
            simd.prefetch(outputs[0], 3 * index)
            simd.prefetch(outputs[1], index)
            foot_shade = simd.min(ray_up * foot_slope * depth + (eye[2] * foot_slope + 1 - _FOOT_SHADE), 1.0)
            foot_shade = simd.where((surface >> _FACING_SHIFT) == _LEVEL, 1.0, foot_shade)
            haze = simd.min(depth * haze_per_metre, 1.0)
            shade = (1.0 - haze) * foot_shade * simd.load(texels, LANES * column)
            red = _shade_channel(surface, shade * tint[0], haze * sky[0])
            green = _shade_channel(surface >> 8, shade * tint[1], haze * sky[1])
            blue = _shade_channel(surface >> 16, shade * tint[2], haze * sky[2])
            simd.store(frame.surfaces, index, red | green << 8 | blue << 16)


@kernel
def _sky_colour(lighting: Pointer, ray_up: Lanes) -> Triple:
    horizon_weight = 1.0 - simd.min(simd.max(ray_up, 0.0), 1.0)
    horizon_weight = horizon_weight * horizon_weight * horizon_weight
    return (
        lighting[_ZENITH] + (lighting[_HORIZON] - lighting[_ZENITH]) * horizon_weight,
        lighting[_ZENITH + 1] + (lighting[_HORIZON + 1] - lighting[_ZENITH + 1]) * horizon_weight,
        lighting[_ZENITH + 2] + (lighting[_HORIZON + 2] - lighting[_ZENITH + 2]) * horizon_weight,
    )


@kernel
def _sample_texture(textures: Pointer, surface: Lanes, u: Lanes, v: Lanes, footprint: Lanes) -> Lanes:
    """The nearest texel of the mipmap that suits a pixel's `footprint`. It, u and v are in texels of level 0."""
    # A float32's exponent, less its bias of 127, is floor(log2).
    level = simd.min(simd.max((simd.bitcast_to_int(footprint) >> 23) - 127, 0), _MIP_LEVELS)
    column = (simd.to_int(u) & (_TEXELS - 1)) >> level
    # The extra bit adds n rows, which is where the mipmap begins.
    row = (simd.to_int(v) & (_TEXELS - 1) | _TEXELS) >> level
    # The mask changes nothing, but shows LLVM that indices of 32 bits will do, which halves the gather's cost.
    texel = ((row << (_MIP_LEVELS - level)) | column) & (_TEXTURE_SIZE - 1)
    return simd.gather(textures, ((surface >> _MATERIAL_SHIFT) & _MATERIAL_MASK) * _TEXTURE_SIZE | texel)


@kernel
def _shade_channel(surface: Lanes, shade: Lanes, haze: Lanes) -> Lanes:
    return simd.to_int(simd.min((surface & 255) * shade + haze, 255.0))
