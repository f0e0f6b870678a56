"""A request to a coder, and reading the picture that may come with it."""

from __future__ import annotations

import io
import math
import os
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from simgen.core.errors import InputError
from simgen.world.world import World

if TYPE_CHECKING:
    from PIL import Image

FURNISH_REQUEST = "furnish it"
"""The request for an imported map, if the user gives none."""

LONGEST_SIDE = 1536
"""The longest side of a picture, in pixels. Hosted vision models scale anything larger down to about this."""

RequestKind = Literal["text", "image", "edit"]

_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF", "PPM")
_ACCEPTED = "PNG, JPEG, WebP, BMP, GIF, TIFF or PGM"
_MAX_PIXELS = 120_000_000
_SHORTEST_SIDE = 16
# The EXIF orientations that swap a picture's width and height.
_TRANSPOSED_ORIENTATIONS = (5, 6, 7, 8)
# Providers refuse a picture of over 5 MB, once it is in base 64.
_MAX_BYTES = 3_500_000


@dataclass(frozen=True)
class SceneRequest:
    """A request for a new world, or for a change to one.

    Attributes:
        request: The user's words. They may be empty if there is an image.
        image: A PNG to follow, from `read_picture`.
        edited_world: The world to change, if this is an edit.
        has_program: Whether a job that is being resumed has already written a program for it.
    """

    request: str
    image: bytes | None = field(default=None, repr=False)
    edited_world: World | None = None
    has_program: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.request, str) or not (self.request.strip() or self.image):
            raise InputError('The request is empty. Describe a world, such as "a two-bedroom flat".')
        object.__setattr__(self, "request", self.request.strip().encode(errors="replace").decode())

    @property
    def kind(self) -> RequestKind:
        if self.edited_world is not None:
            return "edit"
        return "text" if self.image is None else "image"


def read_picture(source: str | os.PathLike[str] | bytes | Image.Image) -> bytes:
    """A file, its content or a PIL image as an upright, opaque 8-bit RGB PNG with no metadata, small enough to send.

    Only the first frame or page is read.
    """
    from PIL import Image, UnidentifiedImageError

    if not isinstance(source, str | os.PathLike | bytes | Image.Image):
        raise InputError(f"The image must be the path of a picture or a PIL image, not {type(source).__name__}.")
    name = "The image"
    if isinstance(source, str | os.PathLike):
        name = os.fsdecode(source)
        if not Path(name).is_file():
            cause = "it is a folder" if Path(name).is_dir() else "there is no such file"
            raise InputError(f"Cannot read the picture {name}: {cause}. Give the path of a {_ACCEPTED} file.")
    too_large = InputError(f"{name} has over {_MAX_PIXELS // 10**6} million pixels. Scale it down.")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if isinstance(source, Image.Image):
                return _encode_png(_normalise(source), name)
            file = io.BytesIO(source) if isinstance(source, bytes) else Path(name)
            with Image.open(file, formats=_FORMATS) as image:
                if image.width * image.height > _MAX_PIXELS:
                    raise too_large
                return _encode_png(_normalise(image), name)
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise InputError(f"{name} is not a picture that simgen reads. Save or export it as {_ACCEPTED}.") from None
    except PermissionError as error:
        raise InputError(f"Cannot read the picture {name}: {error.strerror}.") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise InputError(f"{name} is damaged or cut short ({error}). Save or download it again.") from None


def _normalise(image: Image.Image) -> Image.Image:
    """The image upright, in RGB and with square pixels. Faxes and some scanners have non-square pixels."""
    from PIL import ExifTags, Image, ImageOps

    dpi_x, dpi_y = map(float, image.info.get("dpi", (1, 1)))
    if image.getexif().get(ExifTags.Base.Orientation) in _TRANSPOSED_ORIENTATIONS:
        dpi_x, dpi_y = dpi_y, dpi_x
    image = _to_rgb(ImageOps.exif_transpose(image))
    if not (min(dpi_x, dpi_y) > 0 and 1.05 < max(dpi_x, dpi_y) / min(dpi_x, dpi_y) < 4.5):
        return image
    width = math.ceil(image.width * min(1, dpi_y / dpi_x))
    height = math.ceil(image.height * min(1, dpi_x / dpi_y))
    return image.resize((width, height), Image.Resampling.LANCZOS)


def _to_rgb(image: Image.Image) -> Image.Image:
    """The image in 8-bit RGB. Transparency becomes white, or black if every opaque pixel is nearly white."""
    from PIL import Image, ImageStat

    if image.mode.startswith(("I", "F")):
        # Pillow would clip these at 255.
        values = np.nan_to_num(np.asarray(image, dtype=np.float32), posinf=0, neginf=0).clip(0)
        highest = float(values.max(initial=0))
        white = next((limit for limit in (1, 255, 65535) if highest <= limit), highest)
        image = Image.fromarray(np.rint(values * (255 / white)).astype(np.uint8))
    if not image.has_transparency_data:
        return image.convert("RGB")
    image = image.convert("LA" if image.mode == "La" else "RGBA").convert("RGBA")
    opaque = image.getchannel("A").point(lambda alpha: 255 if alpha > 127 else 0)
    is_white = opaque.getbbox() is not None and ImageStat.Stat(image.convert("L"), opaque).extrema[0][0] > 200
    background = Image.new("RGBA", image.size, "black" if is_white else "white")
    return Image.alpha_composite(background, image).convert("RGB")


def _encode_png(image: Image.Image, name: str) -> bytes:
    """The image as a PNG, scaled down until providers accept its size."""
    from PIL import Image

    if min(image.size) < _SHORTEST_SIDE:
        size = f"{image.width} by {image.height} pixels"
        raise InputError(f"{name} is only {size}. Give a picture of at least {_SHORTEST_SIDE} each way.")
    side = min(LONGEST_SIDE, max(image.size))
    while True:
        image.thumbnail((side, side), Image.Resampling.LANCZOS)
        image.info.clear()
        png = io.BytesIO()
        image.save(png, "PNG", compress_level=3)
        if png.tell() <= _MAX_BYTES:
            return png.getvalue()
        side = side * 4 // 5
