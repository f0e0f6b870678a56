"""Pictures as files."""

import io
import zlib
from pathlib import Path

from PIL import Image

from simgen.errors import InputError
from simgen.files.single import write_output_file
from simgen.files.writing import check_file_destination

_KINDS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}
# The usual halving of a JPEG's colour resolution would smear small furniture.
_SETTINGS = {
    "PNG": {"compress_level": 1, "compress_type": zlib.Z_RLE},
    "JPEG": {"quality": 82, "subsampling": 0, "optimize": True},
    "WEBP": {"quality": 85},
}


def encode_image(picture: Image.Image, suffix: str) -> bytes:
    buffer, kind = io.BytesIO(), _KINDS[suffix.lower()]
    picture.save(buffer, kind, **_SETTINGS[kind])
    return buffer.getvalue()


def check_picture_file(out: Path, force: bool) -> None:
    """Refuse a file that cannot be written, or that exists unless `force` is given."""
    if out.is_dir() or out.suffix.lower() not in _KINDS:
        raise InputError(f"{out} cannot be a picture. Give --out a file name that ends in .png, .jpg or .webp.")
    check_file_destination(out, force, "--out")


def save_picture(picture: Image.Image, out: Path) -> None:
    write_output_file(out, encode_image(picture, out.suffix))


def is_intact_png(path: Path) -> bool:
    """By the checksums that every PNG has."""
    try:
        with Image.open(path, formats=["PNG"]) as picture:
            picture.verify()
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return False
    return True
