"""Which of the ink is wall. Walls may be solid or hollow, and heavier than the rest of the drawing or not."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from simgen.tracing.binarize import Ink, Mask

# In pixels.
_LONG = 45
_WIDEST_HOLLOW = 34
_HEAVY, _FINEST_WALL = 6, 3
_LEAST_HATCHES = 150

_DARK = (0.7, 0.85)


@dataclass(frozen=True)
class Pen:
    """One guess at the walls: their `mask` and usual `thickness` in pixels. No furniture is drawn in a `heavy` pen."""

    mask: Mask
    thickness: float
    heavy: bool


def runs(mask: Mask) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """For each set pixel, the column at which its run along the row starts, and the one after its end."""
    columns = np.arange(mask.shape[1], dtype=np.int32)
    start = np.maximum.accumulate(np.where(mask, 0, columns + 1), axis=1)
    stop = np.minimum.accumulate(np.where(mask, mask.shape[1], columns)[:, ::-1], axis=1)[:, ::-1]
    return start, stop


def run_lengths(mask: Mask) -> NDArray[np.int32]:
    start, stop = runs(mask)
    return np.where(mask, stop - start, 0)


def pens(ink: Ink) -> Iterator[Pen]:
    """The ways to read a drawing, the likeliest first."""
    if (filled := _without_hatching(ink > 0.25)) is not None:
        yield from _by_weight(filled, least=_thickness(ink > 0.25, 30) + 2, most=1)
    if (filled := _filled_in(ink > 0.25)) is not None:
        yield from _by_weight(filled, least=_thickness(ink > 0.25, 30) + 2, most=1)
    mask = ink > 0.45
    # A hairline that falls between two pixels is faint in both.
    yield from _by_weight(mask if _thickness(mask) > 3 else ink > 0.25, least=0, most=3)


def finer_pen(ink: Ink, pen: Pen) -> Pen:
    """A heavy pen with all but the hairlines added. In a large plan, the inner walls are hardly more than those."""
    opened = _opened(ink > 0.45, _FINEST_WALL)
    return replace(pen, mask=pen.mask | (opened & ~_lettering(opened)))


def darker_pens(ink: Ink) -> Iterator[Pen]:
    """Only the darkest lines. Blur makes a hairline as wide as a thin wall, but leaves it paler."""
    for least in _DARK:
        yield from _by_weight(ink > least, least=0, most=1)


def _without_hatching(mask: Mask) -> Mask | None:
    """The lines with the small cells between them filled, if there are as many as hatched walls have."""
    mask = mask & ~_lettering(mask)
    spaces, _ = ndimage.label(~mask)
    is_small = np.bincount(spaces.ravel()) < _WIDEST_HOLLOW**2 / 2
    is_small[0] = False
    if is_small.sum() < _LEAST_HATCHES:
        return None
    # The panes of a window are long cells, and as narrow.
    is_wide = np.bincount(spaces.ravel(), _opened(~mask, _WIDEST_HOLLOW // 2).ravel()) > 0
    return np.asarray(mask | (is_small | ~is_wide)[spaces])


def _opened(mask: Mask, width: int) -> Mask:
    """Without what is narrower than a width."""
    return np.asarray(ndimage.maximum_filter(ndimage.minimum_filter(mask, width), width, origin=width % 2 - 1))


def _filled_in(mask: Mask) -> Mask | None:
    """The lines with the channels between them filled, if many long lines come in pairs, as hollow walls do."""
    long = long_lines(mask)
    mask = mask & ~_lettering(mask)
    widths = np.concatenate([each[each > 0] for each in (_channels(long, _LONG), _channels(long.T, _LONG))])
    if not widths.size:
        return None
    lengths = np.bincount(widths, 1 / widths)
    common = np.flatnonzero(
        np.convolve(lengths, (1, 1, 1))[1:-1] * (lengths > 0) >= min(0.12 * lengths.sum(), lengths.max())
    )
    # Outer walls are thicker than inner ones, but the strip under a dimension line is thicker still.
    widest = 1.15 * common[common <= 2.8 * common[0] + 5][-1] + 1
    across, up = _channels(mask, 0), _channels(mask.T, 0).T
    hollow = ((across > 0) & (across <= widest)) | ((up > 0) & (up <= widest))
    # The inside of a wall is long, or else closed and narrow all through, unlike the wedge under a door's arc.
    spaces, _ = ndimage.label(~mask)
    areas = np.bincount(spaces.ravel())
    sides = np.array([(0, 0), *(spaces[box].shape for box in ndimage.find_objects(spaces))])
    narrow = np.minimum(run_lengths(~mask), run_lengths(~mask.T).T) <= widest
    is_narrow = np.bincount(spaces.ravel(), narrow.ravel()) > 0.75 * areas
    is_wall = is_narrow & ((sides.max(axis=1) > 2.5 * widest) | (areas > 0.85 * sides.prod(axis=1)))
    is_wall[[0, spaces[0, 0]]] = False
    hollow &= np.maximum(run_lengths(hollow), run_lengths(hollow.T).T) > _LONG + 2 * widest
    hollow |= is_wall[spaces]
    if np.mean(ndimage.maximum_filter(hollow, 7)[long]) < 0.35:
        return None
    # Where hollow walls meet, a small square is left between them.
    bare = ~(mask | hollow)
    return np.asarray(~bare | ((run_lengths(bare) <= widest) & (widest >= run_lengths(bare.T).T)))


def _by_weight(mask: Mask, least: float, most: int) -> Iterator[Pen]:
    """First only the heavy lines, and then lighter ones too."""
    mask = mask & ~_lettering(mask)
    if not (thickness := _thickness(mask)):
        return
    usual = min(0.65 * thickness, max(0.25 * thickness, least, 4))
    cuts = [max(1, round(cut)) for cut in (usual, 0.62 * thickness, 1)[:most]]
    for cut in dict.fromkeys(cuts):
        opened = _opened(mask, cut)
        yield Pen(opened & ~_lettering(opened), thickness, heavy=cut > 2 and thickness >= _HEAVY)


def _lettering(mask: Mask) -> Mask:
    """The marks that have no long line in them, and are many together or intricate, as a bit of wall is not."""
    labels, count = ndimage.label(mask, np.ones((3, 3)))
    is_small = np.ones(count + 1, bool)
    is_small[[0, *np.unique(labels[long_lines(mask)])]] = False
    small = is_small[labels]
    words, _ = ndimage.label(ndimage.maximum_filter(small, 7))
    for label, box in enumerate(ndimage.find_objects(words), 1):
        own = small[box] & (words[box] == label)
        crossings = max(np.diff(own, axis=axis, prepend=False).sum(axis=axis).max() for axis in (0, 1)) // 2
        small[box] &= ~own | (crossings > 2)
    return np.asarray(small)


def long_lines(mask: Mask) -> Mask:
    return np.asarray((run_lengths(mask) >= _LONG) | (run_lengths(mask.T).T >= _LONG))


def _thickness(mask: Mask, percentile: float = 60) -> float:
    """That of the lines, weighted by their ink."""
    across, up = run_lengths(mask), run_lengths(mask.T).T
    thin, long = np.minimum(across, up), np.maximum(across, up)
    found = thin[(long >= _LONG / 2) & (long > 3 * thin)]
    return float(np.percentile(found, percentile)) if found.size else 0.0


def _channels(mask: Mask, least_length: int) -> NDArray[np.int32]:
    """The width of the narrow channels between two lines that run along the rows, and 0 elsewhere."""
    start, stop = (each.T for each in runs(~mask.T))
    narrow = ~mask & (stop - start <= _WIDEST_HOLLOW) & (start > 0) & (stop < len(mask))
    return np.where(narrow & (run_lengths(narrow) > np.maximum(1.5 * (stop - start), least_length)), stop - start, 0)
