"""What is asked of a coder.

A user's picture, as the PNG that a brief carries.
"""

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
"""The request for a base, if none is given."""

RequestKind = Literal["text", "image", "edit"]


@dataclass(frozen=True)
class SceneRequest:
    """A request in words, perhaps with a PNG `image` to follow, or with a `base` world that it is a change to.

    It `has_program` if a job that is being resumed has already written one for it.
    """

    request: str
    image: bytes | None = field(default=None, repr=False)
    base: World | None = None
    has_program: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.request, str) or not (self.request.strip() or self.image):
            raise InputError('The request is empty. Describe a world, such as "a two-bedroom flat".')
        object.__setattr__(self, "request", self.request.strip().encode(errors="replace").decode())

    @property
    def kind(self) -> RequestKind:
        return "edit" if self.base is not None else "text" if self.image is None else "image"


LONGEST_SIDE = 1536
"""Hosted vision models scale anything larger down to about this, in pixels."""

_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF", "PPM")
_ACCEPTED = "PNG, JPEG, WebP, BMP, GIF, TIFF or PGM"
_MOST_PIXELS, _SHORTEST_SIDE = 120_000_000, 16
_ON_ITS_SIDE = (5, 6, 7, 8)
"""The EXIF orientations that swap a picture's width and height."""
# Providers refuse a picture of over 5 MB, once it is in base 64.
_MOST_BYTES = 3_500_000


def read_picture(source: str | os.PathLike[str] | bytes | Image.Image) -> bytes:
    """A file, its content or a PIL image as an upright, opaque 8-bit RGB PNG with no metadata, small enough to send.

    Of several frames or pages, it is the first.
    """
    from PIL import Image, UnidentifiedImageError

    if not isinstance(source, str | os.PathLike | bytes | Image.Image):
        raise InputError(f"The image must be the path of a picture or a PIL image, not {type(source).__name__}.")
    is_file = isinstance(source, str | os.PathLike)
    name = os.fsdecode(source) if isinstance(source, str | os.PathLike) else "The image"
    if is_file and not Path(name).is_file():
        cause = "it is a folder" if Path(name).is_dir() else "there is no such file"
        raise InputError(f"Cannot read the picture {name}: {cause}. Give the path of a {_ACCEPTED} file.")
    too_large = InputError(f"{name} has over {_MOST_PIXELS // 10**6} million pixels. Scale it down.")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if isinstance(source, Image.Image):
                return _encoded(_as_seen(source), name)
            with Image.open(io.BytesIO(source) if isinstance(source, bytes) else Path(name), formats=_FORMATS) as image:
                if image.width * image.height > _MOST_PIXELS:
                    raise too_large
                return _encoded(_as_seen(image), name)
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


def _as_seen(image: Image.Image) -> Image.Image:
    """Upright, and with square pixels, which those of a fax or of some scanners are not."""
    from PIL import ExifTags, Image, ImageOps

    across, down = map(float, image.info.get("dpi", (1, 1)))
    if image.getexif().get(ExifTags.Base.Orientation) in _ON_ITS_SIDE:
        across, down = down, across
    image = _flattened(ImageOps.exif_transpose(image))
    if not (min(across, down) > 0 and 1.05 < max(across, down) / min(across, down) < 4.5):
        return image
    width, height = image.width * min(1, down / across), image.height * min(1, across / down)
    return image.resize((math.ceil(width), math.ceil(height)), Image.Resampling.LANCZOS)


def _flattened(image: Image.Image) -> Image.Image:
    """In RGB, over white, or over black if all that shows is nearly white."""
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
    shown = image.getchannel("A").point(lambda alpha: 255 * (alpha > 127))
    is_white = shown.getbbox() is not None and ImageStat.Stat(image.convert("L"), shown).extrema[0][0] > 200
    return Image.alpha_composite(Image.new("RGBA", image.size, "black" if is_white else "white"), image).convert("RGB")


def _encoded(image: Image.Image, name: str) -> bytes:
    from PIL import Image

    if min(image.size) < _SHORTEST_SIDE:
        size = f"{image.width} by {image.height} pixels"
        raise InputError(f"{name} is only {size}. Give a picture of at least {_SHORTEST_SIDE} each way.")
    side = min(LONGEST_SIDE, max(image.size))
    while True:
        image.thumbnail((side, side), Image.Resampling.LANCZOS)
        image.info.clear()
        image.save(encoded := io.BytesIO(), "PNG", compress_level=3)
        if encoded.tell() <= _MOST_BYTES:
            return encoded.getvalue()
        side = side * 4 // 5
