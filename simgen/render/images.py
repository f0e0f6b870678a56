"""Finished pictures: encoding and saving them, labelling them, and laying many out on one sheet."""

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

BACKGROUND_COLOUR = "#fafaf8"
TEXT_COLOUR = "#1c1917"
NOTE_COLOUR = "#57534e"

SHEET_LIMIT = 48
"""The most worlds on a contact sheet."""

_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}
# A JPEG's usual chroma subsampling would smear small furniture.
_ENCODER_OPTIONS = {
    "PNG": {"compress_level": 1, "compress_type": zlib.Z_RLE},
    "JPEG": {"quality": 82, "subsampling": 0, "optimize": True},
    "WEBP": {"quality": 85},
}
# In pixels.
_MAX_SHEET_WIDTH = 1920
_GAP = 6


def encode_image(picture: Image.Image, suffix: str) -> bytes:
    """The content of a file with a suffix such as ".png"."""
    image_format = _FORMATS[suffix.lower()]
    buffer = io.BytesIO()
    picture.save(buffer, image_format, **_ENCODER_OPTIONS[image_format])
    return buffer.getvalue()


def check_picture_file(out: Path, force: bool) -> None:
    """Refuse a file that cannot be written, or that exists unless `force` is given."""
    if out.is_dir() or out.suffix.lower() not in _FORMATS:
        raise InputError(f"{out} cannot be a picture. Give `out=` a file name that ends in .png, .jpg or .webp.")
    check_file_destination(out, force, "`out=`")


def save_picture(picture: Image.Image, out: Path) -> None:
    write_output_file(out, encode_image(picture, out.suffix))


def is_intact_png(path: Path) -> bool:
    """Whether a file is a PNG whose checksums match."""
    try:
        with Image.open(path, formats=["PNG"]) as picture:
            picture.verify()
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return False
    return True


@lru_cache(maxsize=16)
def load_font(size: int, bold: bool = False) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Matplotlib's DejaVu Sans, which has the symbols that findings use. Importing Matplotlib would take a second."""
    spec = importlib.util.find_spec("matplotlib")
    if spec is not None and spec.origin is not None:
        name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
        path = Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / name
        if path.is_file():
            return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
    return ImageFont.load_default(size)


def wrap_text(text: str, font_size: int, width: float, max_lines: int) -> list[str]:
    """Break text into lines that fit a width in pixels. An ellipsis marks truncation."""
    lines = [""]
    for word in text[:2000].split():
        if lines[-1] and load_font(font_size).getlength(f"{lines[-1]} {word}") > width:
            lines.append(word)
        else:
            lines[-1] = f"{lines[-1]} {word}".lstrip()
    if len(lines) <= max_lines:
        return lines
    return [*lines[: max_lines - 1], lines[max_lines - 1][:-2] + "…"]


def placeholder_image(size: tuple[int, int], text: str) -> Image.Image:
    """A grey picture with some text, to stand in for a missing picture."""
    picture = Image.new("RGB", size, "#e7e5e4")
    ImageDraw.Draw(picture).text((size[0] / 2, size[1] / 2), text, NOTE_COLOUR, load_font(14), "mm")
    return picture


def image_grid(pictures: Sequence[tuple[str, Image.Image]], columns: int | None = None, note: str = "") -> Image.Image:
    """Lay labelled pictures out in rows, each in a cell as large as the largest. A `note` goes underneath."""
    columns = columns or _column_count(len(pictures))
    rows = math.ceil(len(pictures) / columns)
    width = max(picture.width for _, picture in pictures)
    height = max(picture.height for _, picture in pictures)
    font_size = min(16, max(11, width // 26))
    font = load_font(font_size)
    column_step = width + _GAP
    row_step = height + 2 * font_size
    note_height = 2 * font_size if note else 0
    sheet = Image.new("RGB", (columns * column_step + _GAP, rows * row_step + _GAP + note_height), BACKGROUND_COLOUR)
    draw = ImageDraw.Draw(sheet)
    for index, (label, picture) in enumerate(pictures):
        row, column = divmod(index, columns)
        x, y = _GAP + column * column_step, _GAP + row * row_step
        sheet.paste(picture, (x, y))
        (line,) = wrap_text(label, font_size, width, max_lines=1)
        draw.text((x + 2, y + height + 0.85 * font_size), line, TEXT_COLOUR, font, "lm")
    draw.text((_GAP + 2, sheet.height - font_size), note, NOTE_COLOUR, font, "lm")
    return sheet


def require_sheet_size(count: int) -> None:
    require_whole("count", count, 1)
    if count > SHEET_LIMIT:
        raise InputError(f"A contact sheet holds at most {SHEET_LIMIT} worlds, not {count}. Ask for fewer.")


def cell_width(count: int) -> int:
    """The width in pixels of each of `count` pictures on a contact sheet."""
    return min(640, (_MAX_SHEET_WIDTH - _GAP) // _column_count(count) - _GAP)


def contact_sheet(previews: Sequence[tuple[str, Path | io.BytesIO]], total: int) -> Image.Image:
    """Lay out (label, PNG) previews in a grid, with a note if they are fewer than the `total` number of worlds."""
    width = cell_width(len(previews))
    size = (width, width * 3 // 4)
    pictures = []
    for label, path in previews:
        try:
            with Image.open(path, formats=["PNG"]) as picture:
                pictures.append((label, picture.convert("RGB").resize(size, Image.Resampling.LANCZOS)))
        except (OSError, Image.DecompressionBombError):
            pictures.append((label, placeholder_image(size, "no preview")))
    return image_grid(pictures, note=f"{len(previews)} of {total:,} worlds" if total > len(previews) else "")


def _column_count(count: int) -> int:
    return count if count <= 3 else min(6, math.ceil(math.sqrt(count)))
