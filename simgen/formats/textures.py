"""Texture images, and conversions between sRGB and linear RGB."""

import io
import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np
from PIL import Image

from simgen.core.kernel import Bytes, Floats

WrapMode = Literal["repeat", "clamp", "mirror"]

# Meshes keep one colour for each triangle, so larger images would add only noise.
_MAX_SIDE = 1024
_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TGA", "TIFF", "GIF", "DDS", "AVIF")


def to_linear(srgb: Floats) -> Floats:
    """Convert sRGB in 0..1 to linear RGB in 0..1."""
    srgb = np.clip(srgb, 0, 1)
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: Floats) -> Bytes:
    """Convert linear RGB in 0..1 to sRGB in 0..255."""
    linear = np.clip(linear, 0, 1)
    srgb = np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)
    return np.asarray(np.rint(srgb * 255), np.uint8)


def to_hex(levels: Floats | Bytes) -> str:
    """Return an sRGB colour in 0..255 as `#rrggbb`."""
    return "#" + np.rint(levels).astype(np.uint8).tobytes().hex()


@dataclass(frozen=True)
class ImageTexture:
    """An image of sRGB `pixels` (rows, columns, RGBA), with its wrap modes along u and v."""

    pixels: Bytes
    wrap_modes: tuple[WrapMode, WrapMode] = ("repeat", "repeat")

    def sample(self, uvs: Floats) -> Floats:
        """Return the linear RGB and the alpha of the nearest texel to each of `uvs` (..., 2)."""
        height, width = self.pixels.shape[:2]
        columns = _texel_indices(uvs[..., 0], self.wrap_modes[0], width)
        rows = _texel_indices(uvs[..., 1], self.wrap_modes[1], height)
        texels = self.pixels[rows, columns] / 255
        return np.concatenate([to_linear(texels[..., :3]), texels[..., 3:]], axis=-1)


def _texel_indices(coordinates: Floats, mode: WrapMode, count: int) -> np.ndarray:
    if mode == "repeat":
        wrapped = coordinates % 1
    elif mode == "clamp":
        wrapped = np.clip(coordinates, 0, 1)
    else:
        wrapped = 1 - np.abs(coordinates % 2 - 1)
    return np.asarray(np.minimum((wrapped * count).astype(np.int64), count - 1))


def decode_image(content: bytes) -> Bytes | None:
    """Return the RGBA pixels of an image file, or None if it cannot be read."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            image: Image.Image = Image.open(io.BytesIO(content), formats=_FORMATS)
            if image.mode.startswith("I;16"):
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            # Band by band, because Pillow blackens transparent pixels when it resizes RGBA.
            size = min(image.width, _MAX_SIDE), min(image.height, _MAX_SIDE)
            bands = [band.resize(size, Image.Resampling.BOX) for band in image.convert("RGBA").split()]
            return np.asarray(Image.merge("RGBA", bands))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
