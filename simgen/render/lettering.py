"""The typeface of labels and legends."""

import importlib.util
from functools import lru_cache
from pathlib import Path

from PIL import ImageFont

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
