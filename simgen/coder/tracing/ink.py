"""What is drawn in a picture, whatever the paper, the light and the angle of the camera."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from simgen.kernel import Bytes, Floats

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


def find_ink(grey: Bytes) -> Ink | None:
    """The drawing, cropped and with its walls along the rows and columns. None if the picture is blank."""
    grey = _without_bars(_without_bars(grey).T).T
    contrast = _contrast(grey[::-1].astype(np.float32))
    marked = contrast[contrast > max(_LEAST_CONTRAST, 0.4 * float(np.percentile(contrast, 99.9)))]
    if marked.size < 50:
        return None
    return _straightened((contrast / np.percentile(marked, 75)).clip(0, 1).astype(np.float32))


def _without_bars(grey: Bytes) -> Bytes:
    """Without the dark bars above and below a light sheet, as in a screenshot, which would pass for dark paper."""
    is_light = grey > 127
    if not (bare := np.flatnonzero(is_light.all(axis=1))).size:
        return grey
    sheet = slice(bare[0], bare[-1] + 1)
    bars = np.delete(is_light, sheet, axis=0)
    is_framed = 0 < len(bars) < 0.9 * len(grey) and bars.mean() < 0.1 and is_light[sheet].mean() > 0.5
    return grey[sheet] if is_framed and len(grey[sheet]) >= _MARGIN else grey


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


def _straightened(ink: Ink) -> Ink:
    mask = ink > 0.5
    edges: Floats = np.argwhere(mask & ~ndimage.binary_erosion(mask))[:, ::-1].astype(np.float64) + 0.5
    points = edges[np.random.default_rng(0).permutation(len(edges))[:_POINTS]]
    centre, radius = points.mean(axis=0), float(np.ptp(points, axis=0).max()) / 2 + 1
    forward = _squaring((points - centre) / radius) @ np.array([[1, 0, -centre[0]], [0, 1, -centre[1]], [0, 0, radius]])
    moved = _applied(forward, edges)
    low, span = moved.min(axis=0), np.ptp(moved, axis=0)
    zoom = EXTENT / max(float(span.max()), 1e-3)
    shift = _MARGIN - zoom * low
    back = np.linalg.inv(np.array([[zoom, 0, shift[0]], [0, zoom, shift[1]], [0, 0, 1]]) @ forward)
    width, height = (int(side) + 2 * _MARGIN for side in span * zoom)
    if (shrink := radius / zoom) > 1.2:
        ink = ndimage.gaussian_filter(ink, 0.35 * shrink)
    terms = tuple((back / back[2, 2]).ravel()[:8])
    warped = Image.fromarray(ink).transform(
        (width, height), Image.Transform.PERSPECTIVE, terms, Image.Resampling.BILINEAR
    )
    return np.asarray(warped, np.float32)


def _squaring(points: Floats) -> Floats:
    """The homography that piles points, within about 1 of the origin, into the fewest rows and columns."""

    def turn(degrees: float) -> Floats:
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])

    def squareness(degrees: float) -> float:
        return sum(_piling(values, 100) for values in _applied(turn(degrees), points).T)

    rotation = turn(max(sorted(np.arange(-45.0, 45.0), key=abs), key=squareness))
    x, y = _applied(rotation, points).T
    (shear_y, tilt_x), (shear_x, tilt_y) = _levelling(x, y), _levelling(y, x)
    return np.asarray(np.array([[1, shear_x, 0], [shear_y, 1, 0], [tilt_x, tilt_y, 1]]) @ rotation)


def _levelling(along: Floats, across: Floats) -> tuple[float, float]:
    """The shear and the convergence that make level the lines which run roughly `along`."""
    best = 0.0, 0.0
    for step, bins in ((0.016, 100), (0.004, 250), (0.001, 400)):
        steps = sorted(range(-4, 5), key=abs)
        options = [(best[0] + step * i, best[1] + 2 * step * j) for i in steps for j in steps]
        scores = [_piling((across + shear * along) / (1 + tilt * along), bins) for shear, tilt in options]
        # A drawing that is square already stays exactly so.
        best = options[int(np.argmax(scores))] if max(scores) > 1.02 * scores[0] else best
    return best


def _piling(values: Floats, bins: int) -> float:
    """How closely values crowd together, at a resolution of so many `bins` to 1."""
    counts = np.bincount(((values - values.min()) * 3 * bins).astype(int)).astype(float)
    return float(np.square(np.convolve(counts, (1, 2, 3, 2, 1))).sum())


def _applied(homography: Floats, points: Floats) -> Floats:
    moved = points @ homography[:, :2].T + homography[:, 2]
    return np.asarray(moved[:, :2] / moved[:, 2:])
