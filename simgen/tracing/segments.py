"""The straight strokes of a pen, with those that are nearly in line put exactly so."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import shapely
from scipy import ndimage

from simgen.core.kernel import Floats
from simgen.tracing.binarize import Mask
from simgen.tracing.wall_mask import Pen, run_lengths, runs

# In pixels.
_SHORTEST, _LETTER, _SHORTEST_SLANT = 7, 45, 50
_LEAST_LEAN, _LEAST_SLANT = math.radians(11), math.radians(16)
"""The first is for a pixel, and the second for a stroke, all of whose pixels then count."""
_WOBBLE = 0.7
# A ruled stroke that leans by less is a slant too, if it has this slope, and drifts by so many pixels.
_LEAST_SLOPE, _LEAST_DRIFT = 0.025, 4.5
_MOST_SLOPE_OF_A_HAND = 0.11


@dataclass(frozen=True, eq=False)
class Lean:
    """The line that best fits a stroke between its junctions: its `ends`, its `slope`, and the ink's `roughness`."""

    ends: Floats
    slope: float
    roughness: float


@dataclass(frozen=True, eq=False)
class Stroke:
    """A centre line between two `ends`, the rows of a 2 by 2 array. It runs along x (`axis` 0), y (1) or neither.

    The ink of one that runs along an axis strays from it by `wobble`. If it is long enough to tell, it has a `lean`.
    """

    ends: Floats
    thickness: float
    axis: int | None
    wobble: float = 0.0
    lean: Lean | None = None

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
    slants, pieces = _with_gentle_slants(slants, pieces)
    slants = [_grown(slant, pen.mask) for slant in slants]
    covered = shapely.union_all([shapely.LineString(each.ends).buffer(each.thickness / 2 + 3) for each in slants])
    pieces = [piece for piece in pieces if not covered.covers(shapely.LineString(piece.ends))]
    long = [*(piece for piece in pieces if piece.length >= _LETTER), *slants]
    short = [piece for piece in pieces if piece.length < _LETTER]
    if pen.heavy:
        short += [pier for pier in _piers(mask) if any(carries_on(pier, stroke) for stroke in long)]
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
        stroke = square_stroke(axis, offset, span, thickness, float(np.median(np.abs(middles - offset))))
        # The ends are left out, since a corner or a square cut bends the middle line there.
        trim = round(thickness / 2) + 1
        if len(body := middles[trim:-trim]) >= max(12, thickness):
            columns = np.arange(box[1].start, box[1].stop) + 0.5
            line = np.polyfit(columns[trim:-trim], body, 1)
            fitted = np.column_stack([columns, np.polyval(line, columns)])
            roughness = float(np.std(body - fitted[trim:-trim, 1]))
            ends = fitted[[0, -1], ::-1] if axis else fitted[[0, -1]]
            stroke = replace(stroke, lean=Lean(ends, float(line[0]), roughness))
        yield stroke


def _piers(mask: Mask) -> Iterator[Stroke]:
    """The solid blocks that stand alone and are too short to show a direction, as strokes along either axis."""
    labels, _ = ndimage.label(mask, np.ones((3, 3)))
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        if np.mean(labels[box] == label) < 0.85:
            continue
        for axis, (across, along) in enumerate((box, box[::-1])):
            thickness = across.stop - across.start
            if _SHORTEST <= along.stop - along.start <= 1.5 * thickness:
                yield square_stroke(axis, (across.start + across.stop) / 2, (along.start, along.stop), thickness)


def _with_gentle_slants(slants: list[Stroke], pieces: list[Stroke]) -> tuple[list[Stroke], list[Stroke]]:
    """The slants, with the pieces that lean a little or lie on a slant's line, and the pieces that are left."""
    roughnesses = [piece.lean.roughness for piece in pieces if piece.lean and piece.length > 2 * _LETTER]
    is_ruled = not roughnesses or np.median(roughnesses) < 0.4
    least_slope, least_drift = (_LEAST_SLOPE, _LEAST_DRIFT) if is_ruled else (_MOST_SLOPE_OF_A_HAND, 3 * _LEAST_DRIFT)
    leaning, level = list(slants), []
    for piece in pieces:
        if (lean := piece.lean) and piece.length >= _LETTER and abs(lean.slope) > least_slope:
            drift = np.ptp(lean.ends, axis=0).min()
            if drift > least_drift and lean.roughness < 0.4 + 0.06 * drift:
                leaning.append(Stroke(lean.ends, piece.thickness, None))
                continue
        level.append(piece)
    lines: list[list[Stroke]] = []
    for stroke in sorted(leaning, key=lambda each: -each.length):
        if (line := next((line for line in lines if _lies_on(stroke, line)), None)) is None:
            lines.append([stroke])
        else:
            line.append(stroke)
    for piece in [piece for piece in level if 1.2 * piece.thickness < piece.length < 2 * _LETTER]:
        if line := next((line for line in lines if _lies_on(piece, line) and _is_beside(piece, line)), None):
            line.append(replace(piece, ends=piece.lean.ends) if piece.lean else piece)
            level.remove(piece)
    return [stroke for line in lines for stroke in _on_one_line(line)], level


def _line_through(strokes: list[Stroke]) -> tuple[Floats, Floats]:
    """A point and the direction of the line that fits some strokes best."""
    points = np.concatenate([np.linspace(each.ends[0], each.ends[1], 2 + int(each.length / 5)) for each in strokes])
    centre = points.mean(axis=0)
    return centre, np.linalg.svd(points - centre, full_matrices=False)[2][0]


def _lies_on(stroke: Stroke, line: list[Stroke]) -> bool:
    centre, direction = _line_through(line)
    normal = np.array([-direction[1], direction[0]])
    middle = (stroke.lean or stroke).ends.mean(axis=0) - centre
    is_parallel = abs(stroke.direction @ normal) < (0.1 if stroke.axis is None else 0.6)
    is_near = abs(middle @ normal) < 2 + 0.25 * stroke.thickness + 0.015 * abs(middle @ direction)
    return bool(is_parallel and is_near and 0.6 < stroke.thickness / line[0].thickness < 1.6)


def _is_beside(piece: Stroke, line: list[Stroke]) -> bool:
    """Whether a piece leans as a slanted line does, or is too short to tell and no more than a window away."""
    if piece.lean:
        direction = line[0].direction[::-1] if piece.axis else line[0].direction
        return bool(abs(piece.lean.slope * direction[0] - direction[1]) < 0.5 * abs(direction[1]))
    return min(math.dist(a, b) for a in piece.ends for stroke in line for b in stroke.ends) < 4 * _LETTER


def _on_one_line(strokes: list[Stroke]) -> list[Stroke]:
    """Slanted strokes moved onto the line that fits them, and joined where they overlap."""
    centre, direction = _line_through(strokes)
    spans: list[list[float]] = []
    for low, high in sorted(sorted((stroke.ends - centre) @ direction) for stroke in strokes):
        if spans and low <= spans[-1][1] + 3:
            spans[-1][1] = max(spans[-1][1], high)
        else:
            spans.append([low, high])
    return [Stroke(centre + np.outer(span, direction), strokes[0].thickness, None) for span in spans]


def _slants(pen: Pen) -> tuple[list[Stroke], Mask]:
    """The long straight strokes that follow neither axis, and the mask without them."""
    smooth = ndimage.gaussian_filter(pen.mask.astype(np.float32), 1.5)
    up, across = np.gradient(smooth)
    window = int(1.5 * pen.thickness + 8) | 1
    cos, sin = (ndimage.uniform_filter(each, window) for each in (across * across - up * up, 2 * across * up))
    energy = ndimage.uniform_filter(across * across + up * up, window)
    strength = np.hypot(cos, sin)
    leaning = pen.mask & (strength > 0.6 * energy) & (np.abs(sin) > math.sin(2 * _LEAST_LEAN) * strength)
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
