"""What is drawn in a picture, whatever the paper, the light and the angle of the camera."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from simgen.core.kernel import Bytes, Floats

Mask = NDArray[np.bool_]
Ink = NDArray[np.float32]
"""0 on bare paper and 1 on the darkest lines. Rows run upwards, so that a pixel is at x = column, y = row."""

EXTENT = 900
"""A drawing is resampled to about this many pixels along its longer side. Lengths in pixels rely on it."""

_MARGIN = 24
_LEAST_CONTRAST = 0.12
_POINTS = 12_000
_FLAT = 2
"""JPEG leaves a flat colour about this uneven, in levels of grey."""
_CLEAR_GAIN = 1.6
_LARGEST_SPECK = 12
_GRID_ARMS, _LEAST_CROSSINGS = 41, 4
_PALEST = 0.06
_FRINGE, _LARGEST_GRAIN = 0.2, 40
"""Paler ink is no line if it lies beside a darker one, or in a patch of up to so many pixels."""
_WIDEST_PALE_LINE = 21
_PALE_REACH = EXTENT // 4
"""The crop takes in pale lines up to this many pixels beyond the dark ones."""


@dataclass(frozen=True, eq=False)
class Drawing:
    """The `ink` of a picture, cropped and with its walls along the rows and columns.

    `homography` takes a point of the ink to the picture's column and row, of which the first is at the top.
    """

    ink: Ink
    homography: Floats

    def in_picture(self, points: Floats) -> Floats:
        return _applied(self.homography, points)

    @cached_property
    def lines(self) -> Mask:
        """Every line, however pale, without the grain of the paper, a ruled grid and the fills of rooms."""
        return np.asarray((self.ink > 0.45) | _without_grid(_pale_lines(self.ink), self.ink > 0.45))

    @cached_property
    def crisp_lines(self) -> Mask:
        """The lines without their blurred fringes and the specks of noise, in which any arc could be found."""
        is_core = self.ink > np.minimum(_FRINGE, 0.5 * ndimage.maximum_filter(self.ink, 7))
        cores = self.lines & is_core
        pieces, _ = ndimage.label(ndimage.maximum_filter(cores, 3) & self.lines, np.ones((3, 3)))
        is_line = np.bincount(pieces.ravel()) > _LARGEST_GRAIN
        return np.asarray(cores & (is_line[pieces] | (self.ink > _FRINGE)))

    def evened(self) -> Ink:
        """The ink with each pale line as dark as the darkest, and as wide as it was."""
        darkest_nearby = np.maximum(ndimage.maximum_filter(self.ink, 9), _PALEST)
        return np.where(self.lines, self.ink / darkest_nearby, 0).astype(np.float32)


def find_drawing(grey: Bytes) -> Drawing | None:
    """The drawing in a picture, or None if the picture is blank."""
    rows = _between_bars(grey)
    columns = _between_bars(grey[rows].T)
    contrast = _contrast(grey[rows, columns][::-1].astype(np.float32))
    marked = contrast[contrast > max(_LEAST_CONTRAST, 0.4 * float(np.percentile(contrast, 99.9)))]
    if marked.size < 50:
        return None
    ink = (contrast / np.percentile(marked, 75)).clip(0, 1).astype(np.float32)
    # No camera gives half of a picture exactly one grey.
    ink, back = _straightened(ink, is_flat=np.bincount(grey.ravel()).max() > grey.size / 2)
    return Drawing(ink, np.array([[1, 0, columns.start], [0, -1, rows.stop], [0, 0, 1]]) @ back)


def _between_bars(grey: Bytes) -> slice:
    """The rows without the dark bars above and below a light sheet, as in a screenshot. They would pass for paper."""
    is_light = grey > 127
    whole = slice(0, len(grey))
    if not (bare := np.flatnonzero(is_light.all(axis=1))).size:
        return whole
    sheet = slice(bare[0], bare[-1] + 1)
    bars = np.delete(is_light, sheet, axis=0)
    is_framed = 0 < len(bars) < 0.9 * len(grey) and bars.mean() < 0.1 and is_light[sheet].mean() > 0.5
    return sheet if is_framed and len(grey[sheet]) >= _MARGIN else whole


def _pale_lines(ink: Ink) -> Mask:
    """The narrow ridges of ink, above a threshold that rises until the paper between and round them is bare."""
    ridges = ink - ndimage.grey_opening(ink, _WIDEST_PALE_LINE)
    is_paper = ~ndimage.maximum_filter(ink > 0.45, 7)
    is_margin = is_paper.copy()
    is_margin[_MARGIN // 2 : -_MARGIN // 2, _MARGIN // 2 : -_MARGIN // 2] = False
    threshold = _PALEST
    while threshold < 0.45:
        pale = ridges > threshold
        if (pale & is_paper).sum() <= 0.06 * is_paper.sum() and (pale & is_margin).sum() <= 0.01 * is_margin.sum():
            break
        threshold *= 1.4
    return np.asarray(ridges > threshold)


def _without_grid(lines: Mask, dark: Mask) -> Mask:
    """Without the pale lines that cross several others, as those of squared paper and of floor tiles do."""
    across = ndimage.minimum_filter(lines, (1, _GRID_ARMS))
    up = ndimage.minimum_filter(lines, (_GRID_ARMS, 1))
    crossings, count = ndimage.label(across & up & ~ndimage.maximum_filter(dark, 3))
    if count < _LEAST_CROSSINGS:
        return lines
    middles = np.array([(rows.start, columns.start) for rows, columns in ndimage.find_objects(crossings)])
    grid = np.zeros_like(lines)
    for straight, size in ((across, (3, _GRID_ARMS)), (up, (_GRID_ARMS, 3))):
        pieces, _ = ndimage.label(straight & ~dark)
        is_ruling = np.bincount(pieces[tuple(middles.T)], minlength=pieces.max() + 1) >= 2
        is_ruling[0] = False
        grid |= ndimage.maximum_filter(is_ruling[pieces], size)
    return np.asarray(lines & ~grid)


def _contrast(grey: Ink) -> Ink:
    """How much darker each pixel is than the paper round it, which takes out shadows and the fills of rooms."""
    if _is_light_on_dark(grey):
        grey = 255 - grey
    window, sheet = max(grey.shape) // 10 | 1, float(np.median(_middle(grey)))
    smooth = ndimage.uniform_filter(grey, 3)
    # A broad dark edge is the desk that the sheet lies on. A narrow or a flat one is a wall, in a tight crop.
    broad = grey[ndimage.grey_opening(smooth < 0.55 * sheet, window // 3 + 1)]
    if has_desk := bool(broad.size and np.median(np.abs(broad - np.median(broad))) > _FLAT):
        smooth = np.pad(smooth, window, "edge")
    else:
        smooth = np.pad(smooth, window, constant_values=sheet)
    paper = ndimage.grey_closing(smooth, size=window)[window:-window, window:-window]
    contrast = (paper - grey) / np.maximum(paper, 0.5 * sheet + 1)
    contrast -= np.median(contrast)
    if has_desk:
        contrast[ndimage.maximum_filter(_at_the_edge(paper < 0.5 * sheet), 9)] = 0
    return np.asarray(contrast.clip(0), np.float32)


def _middle(grey: Ink) -> Ink:
    height, width = grey.shape
    return grey[height // 6 : -height // 6, width // 6 : -width // 6]


def _is_light_on_dark(grey: Ink) -> bool:
    """Lines are the few pixels that differ much from most of those near them."""
    middle = _middle(grey)
    tiles = (tile for band in np.array_split(middle, 3) for tile in np.array_split(band, 3, axis=1))
    return sum(float(np.sum((tile - np.median(tile)) ** 3)) for tile in tiles) > 0


def _at_the_edge(mask: Mask) -> Mask:
    """The parts of a mask that reach the edge of the picture."""
    labels, _ = ndimage.label(np.pad(mask, 1, constant_values=True))
    return np.asarray(labels[1:-1, 1:-1] == labels[0, 0])


def _straightened(ink: Ink, is_flat: bool) -> tuple[Ink, Floats]:
    """The ink squared up and resampled, and the homography that takes it back."""
    mask = _without_specks(ink > 0.5)
    edges: Floats = np.argwhere(mask & ~ndimage.binary_erosion(mask))[:, ::-1].astype(np.float64) + 0.5
    points = edges[np.random.default_rng(0).permutation(len(edges))[:_POINTS]]
    centre, radius = points.mean(axis=0), float(np.ptp(points, axis=0).max()) / 2 + 1
    centring = np.array([[1, 0, -centre[0]], [0, 1, -centre[1]], [0, 0, radius]])
    forward = _squaring((points - centre) / radius, is_flat) @ centring
    moved = _applied(forward, edges)
    low, span = moved.min(axis=0), np.ptp(moved, axis=0)
    zoom = EXTENT / max(float(span.max()), 1e-3)
    with_pale = ndimage.binary_propagation(mask, np.ones((3, 3)), mask | _pale_lines(ink))
    reached = _applied(forward, np.argwhere(with_pale)[:, ::-1].astype(np.float64) + 0.5)
    high = np.minimum(reached.max(axis=0), low + span + _PALE_REACH / zoom)
    low = np.maximum(reached.min(axis=0), low - _PALE_REACH / zoom)
    span = high - low
    shift = _MARGIN - zoom * low
    back = np.linalg.inv(np.array([[zoom, 0, shift[0]], [0, zoom, shift[1]], [0, 0, 1]]) @ forward)
    width, height = (int(side) + 2 * _MARGIN for side in span * zoom)
    if (shrink := radius / zoom) > 1.2:
        ink = ndimage.gaussian_filter(ink, 0.35 * shrink)
    terms = tuple((back / back[2, 2]).ravel()[:8])
    warped = Image.fromarray(ink).transform(
        (width, height), Image.Transform.PERSPECTIVE, terms, Image.Resampling.BILINEAR
    )
    return np.asarray(warped, np.float32), back


def _without_specks(mask: Mask) -> Mask:
    """Without the dust of a scan, unless that is most of what there is."""
    pieces, _ = ndimage.label(mask, np.ones((3, 3)))
    kept = mask & (np.bincount(pieces.ravel()) > _LARGEST_SPECK)[pieces]
    return np.asarray(kept if kept.sum() > mask.sum() / 2 else mask)


def _squaring(points: Floats, is_flat: bool) -> Floats:
    """The homography that piles points, within about 1 of the origin, into the fewest rows and columns.

    In a picture that `is_flat`, lines that lean are drawn so. It is only turned, unless perspective explains much more.
    """

    def turn(degrees: float) -> Floats:
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])

    def squareness(homography: Floats, bins: int) -> float:
        return sum(_piling(values, bins) for values in _applied(homography, points).T)

    angle = max(sorted(np.arange(-45.0, 45.0), key=abs), key=lambda degrees: squareness(turn(degrees), 100))
    x, y = _applied(turn(angle), points).T
    (shear_y, tilt_x), (shear_x, tilt_y) = _levelling(x, y), _levelling(y, x)
    levelled = np.asarray(np.array([[1, shear_x, 0], [shear_y, 1, 0], [tilt_x, tilt_y, 1]]) @ turn(angle))
    if not is_flat:
        return levelled
    turned = max((turn(angle + step / 10) for step in range(-6, 7)), key=lambda each: squareness(each, 400))
    if squareness(turned, 400) < 1.02 * squareness(turn(angle), 400):
        turned = turn(angle)
    return levelled if squareness(levelled, 250) > _CLEAR_GAIN * squareness(turned, 250) else turned


def _levelling(along: Floats, across: Floats) -> tuple[float, float]:
    """The shear and the convergence that make level the lines which run roughly `along`."""

    def piling(option: tuple[float, float], bins: int) -> float:
        shear, tilt = option
        return _piling((across + shear * along) / (1 + tilt * along), bins)

    def search(stages: tuple[tuple[float, int], ...]) -> tuple[float, float]:
        best = 0.0, 0.0
        for step, bins in stages:
            steps = sorted(range(-4, 5), key=abs)
            options = [(best[0] + step * i, best[1] + 2 * step * j) for i in steps for j in steps]
            scores = [piling(option, bins) for option in options]
            # A drawing that is square already stays exactly so.
            best = options[int(np.argmax(scores))] if max(scores) > 1.02 * scores[0] else best
        return best

    # The coarse stage can line up two different walls, and so lead away from a sheet that is nearly level.
    stages = (0.016, 100), (0.004, 250), (0.001, 400)
    return max(search(stages[1:]), search(stages), key=lambda option: piling(option, 400))


def _piling(values: Floats, bins: int) -> float:
    """How closely values crowd together, at a resolution of so many `bins` to 1."""
    counts = np.bincount(((values - values.min()) * 3 * bins).astype(int)).astype(float)
    return float(np.square(np.convolve(counts, (1, 2, 3, 2, 1))).sum())


def _applied(homography: Floats, points: Floats) -> Floats:
    moved = points @ homography[:, :2].T + homography[:, 2]
    return np.asarray(moved[:, :2] / moved[:, 2:])
