"""Pictures that colour a mesh, and the conversions between their colours and linear light."""

import io
import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np
from PIL import Image

from simgen.core.kernel import Bytes, Floats

Wrap = Literal["repeat", "clamp", "mirror"]

# Meshes keep one colour a triangle, so finer pictures would add only noise.
_SIDE = 1024
_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TGA", "TIFF", "GIF", "DDS", "AVIF")


def to_linear(srgb: Floats) -> Floats:
    srgb = np.clip(srgb, 0, 1)
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: Floats) -> Bytes:
    linear = np.clip(linear, 0, 1)
    srgb = np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)
    return np.asarray(np.rint(srgb * 255), np.uint8)


@dataclass(frozen=True)
class Texture:
    """sRGB `pixels` (rows, columns, RGBA), and what lies beyond their edges along u and v."""

    pixels: Bytes
    wraps: tuple[Wrap, Wrap] = ("repeat", "repeat")

    def at(self, uvs: Floats) -> Floats:
        """Linear RGB and alpha at points (..., uv)."""
        cells = []
        for along, wrap, count in zip(np.moveaxis(uvs, -1, 0), self.wraps, self.pixels.shape[1::-1], strict=True):
            share = {"repeat": along % 1, "clamp": np.clip(along, 0, 1), "mirror": 1 - np.abs(along % 2 - 1)}[wrap]
            cells.append(np.minimum((share * count).astype(np.int64), count - 1))
        found = self.pixels[cells[1], cells[0]] / 255
        return np.concatenate([to_linear(found[..., :3]), found[..., 3:]], axis=-1)


def decode_picture(content: bytes) -> Bytes | None:
    """The pixels of a picture file, or None if it is not one that can be read."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            picture: Image.Image = Image.open(io.BytesIO(content), formats=_FORMATS)
            if picture.mode.startswith("I;16"):
                picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
            # Band by band, because Pillow blackens transparent pixels when it resizes RGBA.
            size = min(picture.width, _SIDE), min(picture.height, _SIDE)
            bands = [band.resize(size, Image.Resampling.BOX) for band in picture.convert("RGBA").split()]
            return np.asarray(Image.merge("RGBA", bands))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
