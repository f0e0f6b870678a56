"""Pictures as files."""

import io
import os
import zlib
from pathlib import Path

from PIL import Image

from simgen.errors import InputError
from simgen.files.writing import write_file

_KINDS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}
# The usual halving of a JPEG's colour resolution would smear small furniture.
_SETTINGS = {
    "PNG": {"compress_level": 1, "compress_type": zlib.Z_RLE},
    "JPEG": {"quality": 82, "subsampling": 0, "optimize": True},
    "WEBP": {"quality": 85},
}


def encoded(picture: Image.Image, suffix: str) -> bytes:
    buffer, kind = io.BytesIO(), _KINDS[suffix.lower()]
    picture.save(buffer, kind, **_SETTINGS[kind])
    return buffer.getvalue()


def check_picture_file(out: Path, force: bool) -> None:
    """Refuse a file that cannot be written, or that exists unless `force` is given."""
    if out.is_dir() or out.suffix.lower() not in _KINDS:
        raise InputError(f"{out} cannot be a picture. Give --out a file name that ends in .png, .jpg or .webp.")
    if out.exists() and not force:
        raise InputError(f"{out} already exists. Pass --force to replace it, or choose another --out.")
    folder = next(folder for folder in out.resolve().parents if folder.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write {out}: {folder} is not a writable folder. Choose another --out.")


def save_picture(picture: Image.Image, out: Path) -> None:
    out.parent.mkdir(parents=True, exist_ok=True)
    write_file(out, encoded(picture, out.suffix))
