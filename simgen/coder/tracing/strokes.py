"""The straight strokes of a pen, with those that are nearly in line put exactly so."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import shapely
from scipy import ndimage

from simgen.coder.tracing.ink import Mask
from simgen.coder.tracing.pens import Pen, run_lengths, runs
from simgen.kernel import Floats

# In pixels.
_SHORTEST, _LETTER, _SHORTEST_SLANT = 7, 45, 50
_LEAST_SLANT = math.radians(11)
_WOBBLE = 0.7


@dataclass(frozen=True, eq=False)
class Stroke:
    """A centre line between two `ends`, the rows of a 2 by 2 array. It runs along x (`axis` 0), y (1) or neither."""

    ends: Floats
    thickness: float
    axis: int | None
    wobble: float = 0.0

    @property
    def length(self) -> float:
        return math.dist(*self.ends)

    @property
    def direction(self) -> Floats:
        return np.asarray((self.ends[1] - self.ends[0]) / max(self.length, 1e-9))

    @property
    def offset(self) -> float:
        return float(self.ends[0, 1 - (self.axis or 0)])

    @property
    def span(self) -> tuple[float, float]:
        return float(self.ends[0, self.axis or 0]), float(self.ends[1, self.axis or 0])


def square_stroke(axis: int, offset: float, span: tuple[float, float], thickness: float, wobble: float = 0) -> Stroke:
    ends = np.array([(along, offset) for along in span], float)
    return Stroke(ends[:, ::-1].copy() if axis else ends, thickness, axis, wobble)


def find_strokes(pen: Pen) -> list[Stroke]:
    """A short one counts only if it touches a long one or carries on its line."""
    slants, mask = _slants(pen)
    pieces = [*_level(mask, 0), *_level(mask.T, 1)]
    long = [stroke for stroke in (*pieces, *slants) if stroke.length >= _LETTER]
    short = [piece for piece in pieces if piece.length < _LETTER]
    in_line = [piece for piece in short if any(carries_on(piece, stroke) for stroke in long)]
    # The square end of a slant has stretches that run along x and y.
    tips = shapely.union_all([shapely.LineString(each.ends).buffer(each.thickness) for each in slants])
    short = [piece for piece in short if piece in in_line or not tips.contains(shapely.Point(piece.ends.mean(axis=0)))]
    lines = shapely.MultiLineString([stroke.ends for stroke in (*long, *in_line)])
    joined = (piece for piece in short if lines.distance(shapely.LineString(piece.ends)) <= pen.thickness / 2 + 3)
    return [*long, *joined]


def is_freehand(strokes: list[Stroke]) -> bool:
    wobbles = [stroke.wobble for stroke in strokes if stroke.axis is not None and stroke.length > 2 * _LETTER]
    return bool(wobbles) and float(np.median(wobbles)) > _WOBBLE


def aligned(strokes: list[Stroke], tolerance: float) -> list[Stroke]:
    """Each stroke on the line of a longer one within `tolerance`, and joined to those that it then overlaps."""
    result = [stroke for stroke in strokes if stroke.axis is None]
    for axis in (0, 1):
        lines: dict[float, list[Stroke]] = {}
        for stroke in sorted((each for each in strokes if each.axis == axis), key=lambda each: -each.length):
            nearest = min(lines, key=lambda offset: abs(offset - stroke.offset), default=math.inf)
            lines.setdefault(nearest if abs(nearest - stroke.offset) <= tolerance else stroke.offset, []).append(stroke)
        for line in lines.values():
            offset = float(np.average([each.offset for each in line], weights=[each.length for each in line]))
            joined: list[Stroke] = []
            for stroke in sorted(line, key=lambda each: each.span):
                span, thickness = stroke.span, stroke.thickness
                if joined and span[0] <= joined[-1].span[1] + 3:
                    last = joined.pop()
                    span = last.span[0], max(span[1], last.span[1])
                    thickness = max(last, stroke, key=lambda each: each.length).thickness
                joined.append(square_stroke(axis, offset, span, thickness))
            result += joined
    return result


def carries_on(piece: Stroke, stroke: Stroke) -> bool:
    in_line = piece.axis == stroke.axis and abs(piece.offset - stroke.offset) <= max(3, stroke.thickness / 2)
    return in_line and 0.6 < piece.thickness / stroke.thickness < 1.6


def _level(mask: Mask, axis: int) -> Iterator[Stroke]:
    """The strokes that run along the rows of a mask. Each reaches through the junctions at its ends."""
    (start, stop), heights = runs(mask), run_lengths(mask.T).T
    labels, _ = ndimage.label(mask & (stop - start > 1.25 * heights) & (stop - start >= _SHORTEST), np.ones((3, 3)))
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        own = labels[box] == label
        counts = own.sum(axis=0)
        middles = (own * np.arange(box[0].start, box[0].stop)[:, None]).sum(axis=0) / counts + 0.5
        thickness = float(np.median(heights[box][own]))
        # What is left of a junction beside a thicker wall is no stroke.
        if np.median(counts / (heights[box] * own).max(axis=0)) < 0.6 or len(counts) < 2:
            continue
        first, last = own[:, 0], own[:, -1]
        span = float(np.median(start[box][first, 0])), float(np.median(stop[box][last, -1]))
        offset = float(np.median(middles))
        yield square_stroke(axis, offset, span, thickness, float(np.median(np.abs(middles - offset))))


def _slants(pen: Pen) -> tuple[list[Stroke], Mask]:
    """The long straight strokes that follow neither axis, and the mask without them."""
    smooth = ndimage.gaussian_filter(pen.mask.astype(np.float32), 1.5)
    up, across = np.gradient(smooth)
    window = int(1.5 * pen.thickness + 8) | 1
    cos, sin = (ndimage.uniform_filter(each, window) for each in (across * across - up * up, 2 * across * up))
    energy = ndimage.uniform_filter(across * across + up * up, window)
    strength = np.hypot(cos, sin)
    leaning = pen.mask & (strength > 0.6 * energy) & (np.abs(sin) > math.sin(2 * _LEAST_SLANT) * strength)
    found, rest = [], pen.mask.copy()
    for side in (sin > 0, sin < 0):
        labels, _ = ndimage.label(leaning & side, np.ones((3, 3)))
        for label, box in enumerate(ndimage.find_objects(labels), 1):
            if math.hypot(*(part.stop - part.start for part in box)) < _SHORTEST_SLANT:
                continue
            own = labels[box] == label
            if stroke := _fitted(np.argwhere(own)[:, ::-1] + (box[1].start + 0.5, box[0].start + 0.5), pen):
                found.append(_grown(stroke, pen.mask))
                rest[box] &= ~own
    return found, rest


def _fitted(points: Floats, pen: Pen) -> Stroke | None:
    """The stroke through some pixels, unless they curve, as the swing of a door does."""
    centre = points.mean(axis=0)
    direction, normal = np.linalg.svd(points - centre, full_matrices=False)[2]
    along, across = (points - centre) @ direction, (points - centre) @ normal
    length = float(np.ptp(along))
    bow = abs(np.polyfit(along, across, 2)[0]) * length**2 / 4
    thickness = len(points) / length
    is_slanted = min(np.abs(direction)) > math.sin(_LEAST_SLANT)
    if not is_slanted or length < max(_SHORTEST_SLANT, 3 * thickness) or bow > 0.04 * length:
        return None
    if across.std() > 0.5 * thickness + 0.015 * length or thickness < 0.25 * pen.thickness:
        return None
    return Stroke(centre + np.outer((along.min(), along.max()), direction), thickness, None)


def _grown(stroke: Stroke, mask: Mask) -> Stroke:
    """Lengthened for as long as there is ink, since its direction is unclear near a junction."""
    ends = stroke.ends.copy()
    for end, step in zip(ends, (-stroke.direction, stroke.direction), strict=True):
        while (
            ((ahead := end + step) >= 0).all()
            and (ahead < mask.shape[::-1]).all()
            and mask[int(ahead[1]), int(ahead[0])]
        ):
            end += step
    return replace(stroke, ends=ends)
