"""Many pictures on one sheet, each with a label."""

import io
import math
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw

from simgen.errors import InputError, require_whole
from simgen.render.lettering import BACKGROUND_COLOUR, FAINT_INK, INK, load_font, wrapped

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
