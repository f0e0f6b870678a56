"""Pictures as files.

The typeface of labels and legends.

Many pictures on one sheet, each with a label.
"""

import importlib.util
import io
import math
import zlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from simgen.core.errors import InputError, require_whole
from simgen.core.files.output import write_output_file
from simgen.core.files.writers import check_file_destination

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


BACKGROUND_COLOUR, INK, FAINT_INK = "#fafaf8", "#1c1917", "#57534e"


@lru_cache(maxsize=16)
def load_font(size: int, bold: bool = False) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Matplotlib's DejaVu Sans, which has the signs that findings use. Importing Matplotlib would take a second."""
    spec = importlib.util.find_spec("matplotlib")
    if spec is not None and spec.origin is not None:
        path = Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / f"DejaVuSans{'-Bold' * bold}.ttf"
        if path.is_file():
            return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
    return ImageFont.load_default(size)


def wrapped(text: str, size: int, width: float, most: int) -> list[str]:
    """Text as at most so many lines that fit a width in pixels. An ellipsis marks what is left out."""
    lines = [""]
    for word in text[:2000].split():
        if lines[-1] and load_font(size).getlength(f"{lines[-1]} {word}") > width:
            lines.append(word)
        else:
            lines[-1] = f"{lines[-1]} {word}".lstrip()
    return lines if len(lines) <= most else [*lines[: most - 1], lines[most - 1][:-2] + "…"]


SHEET_LIMIT = 48
"""The most worlds on a contact sheet."""

_WIDEST, _GAP = 1920, 6


def image_grid(pictures: Sequence[tuple[str, Image.Image]], columns: int | None = None, note: str = "") -> Image.Image:
    """Labelled pictures in rows, each in a cell as large as the largest. A `note` goes underneath."""
    columns = columns or _columns(len(pictures))
    width, height = (max(picture.size[axis] for _, picture in pictures) for axis in (0, 1))
    size, rows = min(16, max(11, width // 26)), math.ceil(len(pictures) / columns)
    across, down = width + _GAP, height + 2 * size
    sheet = Image.new("RGB", (columns * across + _GAP, rows * down + _GAP + 2 * size * bool(note)), BACKGROUND_COLOUR)
    pen = ImageDraw.Draw(sheet)
    for n, (label, picture) in enumerate(pictures):
        x, y = _GAP + n % columns * across, _GAP + n // columns * down
        sheet.paste(picture, (x, y))
        pen.text((x + 2, y + height + 0.85 * size), wrapped(label, size, width, 1)[0], INK, load_font(size), "lm")
    pen.text((_GAP + 2, sheet.height - size), note, FAINT_INK, load_font(size), "lm")
    return sheet


def require_sheet_size(count: int) -> None:
    require_whole("count", count, 1)
    if count > SHEET_LIMIT:
        raise InputError(f"A contact sheet holds at most {SHEET_LIMIT} worlds, not {count}. Ask for fewer.")


def cell_width(count: int) -> int:
    """How wide each of so many pictures may be on a contact sheet."""
    return min(640, (_WIDEST - _GAP) // _columns(count) - _GAP)


def contact_sheet(previews: Sequence[tuple[str, Path | io.BytesIO]], total: int) -> Image.Image:
    """The labelled preview files of some of `total` worlds."""
    width, pictures = cell_width(len(previews)), []
    size = (width, width * 3 // 4)
    for label, path in previews:
        try:
            with Image.open(path, formats=["PNG"]) as picture:
                pictures.append((label, picture.convert("RGB").resize(size, Image.Resampling.LANCZOS)))
        except (OSError, Image.DecompressionBombError):
            pictures.append((label, placeholder_image(size, "no preview")))
    return image_grid(pictures, note=f"{len(previews)} of {total:,} worlds" if total > len(previews) else "")


def placeholder_image(size: tuple[int, int], words: str) -> Image.Image:
    """Stands in for a picture that there is not."""
    picture = Image.new("RGB", size, "#e7e5e4")
    ImageDraw.Draw(picture).text((size[0] / 2, size[1] / 2), words, FAINT_INK, load_font(14), "mm")
    return picture


def _columns(count: int) -> int:
    return count if count <= 3 else min(6, math.ceil(math.sqrt(count)))
