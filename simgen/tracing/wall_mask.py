"""Guessing which of a drawing's lines are walls. Lengths are in pixels.

Walls may be solid, hatched or hollow, and heavier than the rest of the drawing or not, so there are several guesses.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from simgen.tracing.binarize import DARK, EIGHT_CONNECTED, Ink, Mask

_FAINT = 0.25
_DARKEST_THRESHOLDS = (0.7, 0.85)
_LONG_LINE = 45
_MAX_HOLLOW_WIDTH = 34
_HEAVY_THICKNESS = 6
_MIN_WALL_THICKNESS = 3
_MIN_HATCH_CELLS = 150


@dataclass(frozen=True)
class WallMask:
    """A guess at the walls: their `mask` and usual `thickness`. `is_heavy` means too thick to include furniture."""

    mask: Mask
    thickness: float
    is_heavy: bool


def candidate_masks(ink: Ink) -> Iterator[WallMask]:
    """Yield guesses at the walls, the likeliest first."""
    lines = ink > _FAINT
    for fill in (_fill_hatching, _fill_hollow_walls):
        filled = fill(lines)
        if filled is not None:
            yield from _masks_by_thickness(filled, count=1, min_width=_line_thickness(lines, percentile=30) + 2)
    dark = ink > DARK
    # A hairline that falls between two pixels is faint in both.
    yield from _masks_by_thickness(dark if _line_thickness(dark) > 3 else lines, count=3)


def darkest_masks(ink: Ink) -> Iterator[WallMask]:
    """Yield masks of only the darkest lines. Blur makes a hairline as wide as a thin wall, but leaves it paler."""
    for threshold in _DARKEST_THRESHOLDS:
        yield from _masks_by_thickness(ink > threshold, count=1)


def add_thin_walls(ink: Ink, walls: WallMask) -> WallMask:
    """Add all but the hairlines to a heavy mask. In a large plan, the inner walls are hardly more than hairlines."""
    return replace(walls, mask=walls.mask | _remove_text(_opening(ink > DARK, _MIN_WALL_THICKNESS)))


def row_runs(mask: Mask) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Return, for each set pixel, the half-open range of columns (start, stop) of its horizontal run."""
    columns = np.arange(mask.shape[1], dtype=np.int32)
    start = np.maximum.accumulate(np.where(mask, 0, columns + 1), axis=1)
    stop = np.minimum.accumulate(np.where(mask, mask.shape[1], columns)[:, ::-1], axis=1)[:, ::-1]
    return start, stop


def run_widths(mask: Mask) -> NDArray[np.int32]:
    """Return the length of each pixel's horizontal run, which is 0 where the mask is not set."""
    start, stop = row_runs(mask)
    return np.where(mask, stop - start, 0)


def run_heights(mask: Mask) -> NDArray[np.int32]:
    """Return the length of each pixel's vertical run, which is 0 where the mask is not set."""
    return run_widths(mask.T).T


def long_lines(mask: Mask) -> Mask:
    """Return the pixels that lie in a long horizontal or vertical run."""
    return np.asarray((run_widths(mask) >= _LONG_LINE) | (run_heights(mask) >= _LONG_LINE))


def max_crossings(mask: Mask) -> int:
    """Return the maximum number of strokes that any row or column of a mask crosses. It is high for text."""
    return int(max(np.diff(mask, axis=axis, prepend=False).sum(axis=axis).max() for axis in (0, 1)) // 2)


def _masks_by_thickness(mask: Mask, count: int, min_width: float = 0) -> Iterator[WallMask]:
    """Yield up to `count` masks: first of only the heavy lines, and then of lighter ones too."""
    mask = _remove_text(mask)
    thickness = _line_thickness(mask)
    if not thickness:
        return
    usual_width = min(0.65 * thickness, max(0.25 * thickness, min_width, 4))
    widths = [max(1, round(width)) for width in (usual_width, 0.62 * thickness, 1)[:count]]
    for width in dict.fromkeys(widths):
        is_heavy = width > 2 and thickness >= _HEAVY_THICKNESS
        yield WallMask(_remove_text(_opening(mask, width)), thickness, is_heavy)


def _fill_hatching(mask: Mask) -> Mask | None:
    """Fill the small cells between the lines. Returns None unless there are as many as hatched walls have."""
    mask = _remove_text(mask)
    labels, _ = ndimage.label(~mask)
    is_small = np.bincount(labels.ravel()) < _MAX_HOLLOW_WIDTH**2 / 2
    is_small[0] = False
    if is_small.sum() < _MIN_HATCH_CELLS:
        return None
    # Also fill cells that are large but narrow, such as the panes of a window.
    is_wide = np.bincount(labels.ravel(), _opening(~mask, _MAX_HOLLOW_WIDTH // 2).ravel()) > 0
    return np.asarray(mask | (is_small | ~is_wide)[labels])


def _fill_hollow_walls(mask: Mask) -> Mask | None:
    """Fill the channels between parallel lines. Returns None unless many long lines come in pairs."""
    long = long_lines(mask)
    max_width = _max_hollow_width(long)
    if max_width is None:
        return None
    mask = _remove_text(mask)
    horizontal = _channel_widths(mask, min_length=0)
    vertical = _channel_widths(mask.T, min_length=0).T
    hollow = ((horizontal > 0) & (horizontal <= max_width)) | ((vertical > 0) & (vertical <= max_width))
    # The inside of a wall is long, or else closed and narrow throughout, unlike the wedge under a door's arc.
    hollow &= np.maximum(run_widths(hollow), run_heights(hollow)) > _LONG_LINE + 2 * max_width
    hollow |= _closed_channels(mask, max_width)
    if np.mean(ndimage.maximum_filter(hollow, 7)[long]) < 0.35:
        return None
    # Where hollow walls meet, a small square is left between them.
    paper = ~(mask | hollow)
    return np.asarray(~paper | ((run_widths(paper) <= max_width) & (run_heights(paper) <= max_width)))


def _max_hollow_width(long: Mask) -> float | None:
    """Return the inner width of the thickest walls, from the channels between long lines. None if there are none."""
    channels = _channel_widths(long, _LONG_LINE), _channel_widths(long.T, _LONG_LINE)
    widths = np.concatenate([each[each > 0] for each in channels])
    if not widths.size:
        return None
    length_by_width = np.bincount(widths, 1 / widths)
    smoothed = np.where(length_by_width > 0, np.convolve(length_by_width, (1, 1, 1))[1:-1], 0.0)
    common = np.flatnonzero(smoothed >= min(0.12 * length_by_width.sum(), length_by_width.max()))
    # Outer walls are thicker than inner ones, but the strip under a dimension line is thicker still.
    return float(1.15 * common[common <= 2.8 * common[0] + 5][-1] + 1)


def _closed_channels(mask: Mask, max_width: float) -> Mask:
    """Return the enclosed spaces that are narrow almost throughout, and are either long or rectangular."""
    labels, _ = ndimage.label(~mask)
    areas = np.bincount(labels.ravel())
    box_sides = np.array([(0, 0), *(labels[box].shape for box in ndimage.find_objects(labels))])
    narrow = np.minimum(run_widths(~mask), run_heights(~mask)) <= max_width
    is_narrow = np.bincount(labels.ravel(), narrow.ravel()) > 0.75 * areas
    is_channel = is_narrow & ((box_sides.max(axis=1) > 2.5 * max_width) | (areas > 0.85 * box_sides.prod(axis=1)))
    is_channel[[0, labels[0, 0]]] = False
    return np.asarray(is_channel[labels])


def _channel_widths(mask: Mask, min_length: int) -> NDArray[np.int32]:
    """Return the width of the narrow channels between two horizontal lines, and 0 elsewhere."""
    start, stop = (each.T for each in row_runs(~mask.T))
    widths = stop - start
    is_narrow = ~mask & (widths <= _MAX_HOLLOW_WIDTH) & (start > 0) & (stop < len(mask))
    return np.where(is_narrow & (run_widths(is_narrow) > np.maximum(1.5 * widths, min_length)), widths, 0)


def _opening(mask: Mask, width: int) -> Mask:
    """Remove features narrower than `width`, by a morphological opening with a square."""
    return np.asarray(ndimage.maximum_filter(ndimage.minimum_filter(mask, width), width, origin=width % 2 - 1))


def _remove_text(mask: Mask) -> Mask:
    """Remove text: clusters of marks with no long line, in which a row or column crosses three or more strokes."""
    labels, count = ndimage.label(mask, EIGHT_CONNECTED)
    is_short = np.ones(count + 1, bool)
    is_short[[0, *np.unique(labels[long_lines(mask)])]] = False
    text = is_short[labels]
    words, _ = ndimage.label(ndimage.maximum_filter(text, 7))
    for label, box in enumerate(ndimage.find_objects(words), 1):
        word = text[box] & (words[box] == label)
        if max_crossings(word) <= 2:
            text[box] &= ~word
    return np.asarray(mask & ~text)


def _line_thickness(mask: Mask, percentile: float = 60) -> float:
    """Return a percentile of the thickness of the lines, over their pixels. It is 0 if there are none."""
    widths, heights = run_widths(mask), run_heights(mask)
    across, along = np.minimum(widths, heights), np.maximum(widths, heights)
    thicknesses = across[(along >= _LONG_LINE / 2) & (along > 3 * across)]
    return float(np.percentile(thicknesses, percentile)) if thicknesses.size else 0.0
