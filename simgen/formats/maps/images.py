"""The picture of a grid map, as grey levels."""

import codecs
import io
import re
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, UnidentifiedImageError

from simgen.core.errors import InputError
from simgen.core.files.readers import read_bytes
from simgen.core.kernel import Bytes, Floats32
from simgen.formats.maps.map_data import MapError, require_small

SUFFIXES = (".pgm", ".png", ".bmp", ".jpg", ".jpeg", ".tif", ".tiff", ".ppm", ".pbm", ".gif")

_FORMATS = ("PPM", "PNG", "BMP", "JPEG", "TIFF", "GIF")
_NUMBER = rb"(?:\s|#[^\n]*\n){1,1000}(\d{1,9})"
_CRLF_HEADER = re.compile(rb"P([56])" + 3 * _NUMBER + rb"\r\n")


def read_greys(path: Path) -> tuple[Floats32, Bytes]:
    """For each pixel (x, y from the bottom), the mean of its colours and its opacity, both from 0 to 255."""
    content = _without_stray_line_end(read_bytes(path).removeprefix(codecs.BOM_UTF8))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            picture: Image.Image = Image.open(io.BytesIO(content), formats=_FORMATS)
            require_small(*picture.size, "pixels")
            if picture.mode[0] in "IF":
                # Deep pictures run to 65535, unless they hold the usual levels as they are, or shares of 1.
                levels = np.nan_to_num(np.asarray(picture, np.float32))
                scale = 1 / 256 if levels.max() > 255 else 255 if picture.mode == "F" and levels.max() <= 1 else 1
                picture = Image.fromarray((levels * scale + 1e-3).clip(0, 255).astype(np.uint8))
            pixels = np.asarray(picture.convert("RGBA"))[::-1].transpose(1, 0, 2)
    except MapError as error:
        raise InputError(f"{path} {error}") from None
    except Image.DecompressionBombError as error:
        raise InputError(f"{path} has too many pixels. Crop it, or use larger cells. {error}") from None
    except UnidentifiedImageError:
        raise InputError(f"{path} is not a picture, or its header is damaged. Save it as PGM or PNG.") from None
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"{path} is damaged or cut short ({error}). Save or copy it again.") from None
    return pixels[..., :3].sum(axis=2, dtype=np.float32) / np.float32(3), pixels[..., 3]


def _without_stray_line_end(content: bytes) -> bytes:
    """One byte ends the header of a binary PGM, so the second of a CRLF would be a pixel, and shift all the others."""
    if header := _CRLF_HEADER.match(content):
        kind, width, height, top = map(int, header.groups())
        if len(content) - header.end() >= width * height * (3 if kind == 6 else 1) * (2 if top > 255 else 1):
            return content[: header.end() - 1] + content[header.end() :]
    return content
