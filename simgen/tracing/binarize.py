"""Separating a drawing's lines from its paper, and rectifying it, whatever the light and the angle of the camera."""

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
"""An image that is 0 on bare paper and 1 on the darkest lines. Rows run upwards, so x is the column and y the row."""

DRAWING_SIZE = 900
"""A drawing is resampled to about this many pixels along its longer side. All lengths in pixels rely on it."""
DARK = 0.45
"""Ink above this is a line, regardless of its surroundings."""
EIGHT_CONNECTED = np.ones((3, 3))

_MIN_CONTRAST = 0.12
_MIN_INK = 0.06
_FRINGE_INK = 0.2
"""Paler ink is not a line if it lies beside a darker one, or in a patch no larger than `_MAX_GRAIN_AREA`."""
_JPEG_NOISE = 2
"""The noise that JPEG compression adds to a flat colour, in grey levels."""
_EDGE_SAMPLES = 12_000
_MIN_PERSPECTIVE_GAIN = 1.6
_MIN_GRID_CROSSINGS = 4
# In pixels.
_MARGIN = 24
_MAX_SPECK_AREA = 12
_MAX_GRAIN_AREA = 40
_GRID_LINE_LENGTH = 41
_MAX_FAINT_LINE_WIDTH = 21
_FAINT_LINE_REACH = DRAWING_SIZE // 4
"""The crop includes faint lines up to this far beyond the dark ones."""


@dataclass(frozen=True, eq=False)
class Drawing:
    """The `ink` of a picture, cropped and rectified so that its walls run along the rows and columns.

    `homography` maps a point (x, y) of the ink to the original picture's (column, row), with row 0 at the top.
    """

    ink: Ink
    homography: Floats

    def to_picture(self, points: Floats) -> Floats:
        return _transform(self.homography, points)

    @cached_property
    def lines(self) -> Mask:
        """A mask of all lines, however faint. Paper grain, ruled grids and the fills of rooms are excluded."""
        dark = self.ink > DARK
        return np.asarray(dark | _remove_grid(_faint_lines(self.ink), dark))

    @cached_property
    def denoised_lines(self) -> Mask:
        """The lines without blurred fringes and specks of noise, which would match false door arcs."""
        is_core = self.ink > np.minimum(_FRINGE_INK, 0.5 * ndimage.maximum_filter(self.ink, 7))
        cores = self.lines & is_core
        labels, _ = ndimage.label(ndimage.maximum_filter(cores, 3) & self.lines, EIGHT_CONNECTED)
        is_large = np.bincount(labels.ravel()) > _MAX_GRAIN_AREA
        return np.asarray(cores & (is_large[labels] | (self.ink > _FRINGE_INK)))

    def equalized_ink(self) -> Ink:
        """Return the ink with every line normalized to full darkness, keeping its width."""
        local_maximum = np.maximum(ndimage.maximum_filter(self.ink, 9), _MIN_INK)
        return np.where(self.lines, self.ink / local_maximum, 0).astype(np.float32)


def binarize(grey: Bytes) -> Drawing | None:
    """Return the drawing in a greyscale picture, or None if the picture is blank."""
    rows = _crop_letterbox(grey)
    columns = _crop_letterbox(grey[rows].T)
    contrast = _local_contrast(grey[rows, columns][::-1].astype(np.float32))
    foreground = contrast[contrast > max(_MIN_CONTRAST, 0.4 * float(np.percentile(contrast, 99.9)))]
    if foreground.size < 50:
        return None
    ink = (contrast / np.percentile(foreground, 75)).clip(0, 1).astype(np.float32)
    # In a photo or a scan, no single grey level covers half of the picture.
    is_digital = np.bincount(grey.ravel()).max() > grey.size / 2
    ink, to_cropped = _rectify(ink, is_digital)
    to_picture = np.array([[1, 0, columns.start], [0, -1, rows.stop], [0, 0, 1]])
    return Drawing(ink, to_picture @ to_cropped)


def sample_mask(mask: Mask, points: Floats) -> Mask:
    """Return the mask's value at each point (x, y). Points outside it take the value at its edge."""
    x, y = np.clip(points, 0, np.array(mask.shape[::-1]) - 1).astype(int).T
    return np.asarray(mask[y, x])


def _crop_letterbox(grey: Bytes) -> slice:
    """Return the rows between the dark bars of a letterboxed picture. The bars would be mistaken for paper."""
    is_light = grey > 127
    all_rows = slice(0, len(grey))
    blank_rows = np.flatnonzero(is_light.all(axis=1))
    if not blank_rows.size:
        return all_rows
    sheet = slice(blank_rows[0], blank_rows[-1] + 1)
    bars = np.delete(is_light, sheet, axis=0)
    has_bars = 0 < len(bars) < 0.9 * len(grey) and bars.mean() < 0.1 and is_light[sheet].mean() > 0.5
    return sheet if has_bars and len(grey[sheet]) >= _MARGIN else all_rows


def _faint_lines(ink: Ink) -> Mask:
    """Threshold the ink's top-hat transform, raising the threshold until the paper and the margin are nearly clean."""
    top_hat = ink - ndimage.grey_opening(ink, _MAX_FAINT_LINE_WIDTH)
    is_paper = ~ndimage.maximum_filter(ink > DARK, 7)
    is_margin = is_paper.copy()
    is_margin[_MARGIN // 2 : -_MARGIN // 2, _MARGIN // 2 : -_MARGIN // 2] = False
    threshold = _MIN_INK
    while threshold < DARK:
        lines = top_hat > threshold
        if (lines & is_paper).sum() <= 0.06 * is_paper.sum() and (lines & is_margin).sum() <= 0.01 * is_margin.sum():
            break
        threshold *= 1.4
    return np.asarray(top_hat > threshold)


def _remove_grid(lines: Mask, dark: Mask) -> Mask:
    """Remove the faint lines that cross several others, as those of squared paper and of floor tiles do."""
    horizontal = ndimage.minimum_filter(lines, (1, _GRID_LINE_LENGTH))
    vertical = ndimage.minimum_filter(lines, (_GRID_LINE_LENGTH, 1))
    crossings, count = ndimage.label(horizontal & vertical & ~ndimage.maximum_filter(dark, 3))
    if count < _MIN_GRID_CROSSINGS:
        return lines
    points = np.array([(rows.start, columns.start) for rows, columns in ndimage.find_objects(crossings)])
    grid = np.zeros_like(lines)
    for straight, size in ((horizontal, (3, _GRID_LINE_LENGTH)), (vertical, (_GRID_LINE_LENGTH, 3))):
        labels, _ = ndimage.label(straight & ~dark)
        is_grid_line = np.bincount(labels[tuple(points.T)], minlength=labels.max() + 1) >= 2
        is_grid_line[0] = False
        grid |= ndimage.maximum_filter(is_grid_line[labels], size)
    return np.asarray(lines & ~grid)


def _local_contrast(grey: Ink) -> Ink:
    """Return how much darker each pixel is than the local background, which removes shadows and room fills."""
    if _is_light_on_dark(grey):
        grey = 255 - grey
    window = max(grey.shape) // 10 | 1
    paper_level = float(np.median(_central_part(grey)))
    smooth = ndimage.uniform_filter(grey, 3)
    # A broad dark edge is the desk that the sheet lies on. A narrow or uniform one is a tightly cropped wall.
    broad_dark = grey[ndimage.grey_opening(smooth < 0.55 * paper_level, window // 3 + 1)]
    has_desk = broad_dark.size > 0 and np.median(np.abs(broad_dark - np.median(broad_dark))) > _JPEG_NOISE
    padded = np.pad(smooth, window, "edge") if has_desk else np.pad(smooth, window, constant_values=paper_level)
    background = ndimage.grey_closing(padded, size=window)[window:-window, window:-window]
    contrast = (background - grey) / np.maximum(background, 0.5 * paper_level + 1)
    contrast -= np.median(contrast)
    if has_desk:
        contrast[ndimage.maximum_filter(touching_border(background < 0.5 * paper_level), 9)] = 0
    return np.asarray(contrast.clip(0), np.float32)


def _central_part(grey: Ink) -> Ink:
    height, width = grey.shape
    return grey[height // 6 : -height // 6, width // 6 : -width // 6]


def _is_light_on_dark(grey: Ink) -> bool:
    """Whether the lines are lighter than the paper. Lines are outliers, so this is the sign of the tiles' skewness."""
    tiles = (tile for band in np.array_split(_central_part(grey), 3) for tile in np.array_split(band, 3, axis=1))
    return sum(float(np.sum((tile - np.median(tile)) ** 3)) for tile in tiles) > 0


def touching_border(mask: Mask) -> Mask:
    """Return the connected components of a mask that reach its border."""
    labels, _ = ndimage.label(np.pad(mask, 1, constant_values=True))
    return np.asarray(labels[1:-1, 1:-1] == labels[0, 0])


def _rectify(ink: Ink, is_digital: bool) -> tuple[Ink, Floats]:
    """Return the ink rectified, cropped and resampled, and the homography from the result back to the input."""
    mask = _despeckle(ink > 0.5)
    edges = _pixel_centres(mask & ~ndimage.binary_erosion(mask))
    points = edges[np.random.default_rng(0).permutation(len(edges))[:_EDGE_SAMPLES]]
    centre = points.mean(axis=0)
    radius = float(np.ptp(points, axis=0).max()) / 2 + 1
    normalization = np.array([[1, 0, -centre[0]], [0, 1, -centre[1]], [0, 0, radius]])
    forward = _estimate_homography((points - centre) / radius, is_digital) @ normalization

    rectified_edges = _transform(forward, edges)
    dark_low = rectified_edges.min(axis=0)
    dark_span = np.ptp(rectified_edges, axis=0)
    zoom = DRAWING_SIZE / max(float(dark_span.max()), 1e-3)
    with_faint = ndimage.binary_propagation(mask, EIGHT_CONNECTED, mask | _faint_lines(ink))
    rectified_lines = _transform(forward, _pixel_centres(with_faint))
    low = np.maximum(rectified_lines.min(axis=0), dark_low - _FAINT_LINE_REACH / zoom)
    high = np.minimum(rectified_lines.max(axis=0), dark_low + dark_span + _FAINT_LINE_REACH / zoom)

    shift = _MARGIN - zoom * low
    backward = np.linalg.inv(np.array([[zoom, 0, shift[0]], [0, zoom, shift[1]], [0, 0, 1]]) @ forward)
    width, height = (int(side) + 2 * _MARGIN for side in (high - low) * zoom)
    downscale = radius / zoom
    if downscale > 1.2:
        ink = ndimage.gaussian_filter(ink, 0.35 * downscale)
    coefficients = tuple((backward / backward[2, 2]).ravel()[:8])
    warped = Image.fromarray(ink).transform(
        (width, height), Image.Transform.PERSPECTIVE, coefficients, Image.Resampling.BILINEAR
    )
    return np.asarray(warped, np.float32), backward


def _pixel_centres(mask: Mask) -> Floats:
    return np.argwhere(mask)[:, ::-1].astype(np.float64) + 0.5


def _despeckle(mask: Mask) -> Mask:
    """Remove tiny components, such as dust on a scan, unless they make up most of the mask."""
    labels, _ = ndimage.label(mask, EIGHT_CONNECTED)
    kept = mask & (np.bincount(labels.ravel()) > _MAX_SPECK_AREA)[labels]
    return np.asarray(kept if kept.sum() > mask.sum() / 2 else mask)


def _estimate_homography(points: Floats, is_digital: bool) -> Floats:
    """Return the homography that gives the edge `points` the sharpest projection profiles along x and y.

    The points must be normalized to about [-1, 1]. Slanted lines in a digital picture are intentional, so such a
    picture is only rotated, unless a perspective correction scores much higher.
    """

    def rotation(degrees: float) -> Floats:
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])

    def score(homography: Floats, bins: int) -> float:
        return sum(_profile_sharpness(values, bins) for values in _transform(homography, points).T)

    angle = max(sorted(np.arange(-45.0, 45.0), key=abs), key=lambda degrees: score(rotation(degrees), 100))
    x, y = _transform(rotation(angle), points).T
    shear_y, keystone_x = _estimate_shear_and_keystone(x, y)
    shear_x, keystone_y = _estimate_shear_and_keystone(y, x)
    perspective = np.asarray(
        np.array([[1, shear_x, 0], [shear_y, 1, 0], [keystone_x, keystone_y, 1]]) @ rotation(angle)
    )
    if not is_digital:
        return perspective
    rotated = max((rotation(angle + step / 10) for step in range(-6, 7)), key=lambda each: score(each, 400))
    if score(rotated, 400) < 1.02 * score(rotation(angle), 400):
        rotated = rotation(angle)
    return perspective if score(perspective, 250) > _MIN_PERSPECTIVE_GAIN * score(rotated, 250) else rotated


def _estimate_shear_and_keystone(along: Floats, across: Floats) -> tuple[float, float]:
    """Return the shear and keystone that make lines parallel to the `along` axis, by a coarse-to-fine search."""

    def score(option: tuple[float, float], bins: int) -> float:
        shear, keystone = option
        return _profile_sharpness((across + shear * along) / (1 + keystone * along), bins)

    def search(stages: tuple[tuple[float, int], ...]) -> tuple[float, float]:
        best = 0.0, 0.0
        offsets = sorted(range(-4, 5), key=abs)
        for step, bins in stages:
            options = [(best[0] + step * i, best[1] + 2 * step * j) for i in offsets for j in offsets]
            scores = [score(option, bins) for option in options]
            # Require a 2% gain, so that a drawing which is already aligned stays unchanged.
            if max(scores) > 1.02 * scores[0]:
                best = options[int(np.argmax(scores))]
        return best

    # The coarse stage can line up two different walls, and so lead away from a sheet that is nearly level.
    # Each stage is a search step and a histogram resolution.
    stages = (0.016, 100), (0.004, 250), (0.001, 400)
    return max(search(stages[1:]), search(stages), key=lambda option: score(option, 400))


def _profile_sharpness(values: Floats, bins: int) -> float:
    """Return the energy of the values' smoothed histogram, at a resolution of `bins` per unit."""
    counts = np.bincount(((values - values.min()) * 3 * bins).astype(int)).astype(float)
    return float(np.square(np.convolve(counts, (1, 2, 3, 2, 1))).sum())


def _transform(homography: Floats, points: Floats) -> Floats:
    homogeneous = points @ homography[:, :2].T + homography[:, 2]
    return np.asarray(homogeneous[:, :2] / homogeneous[:, 2:])
