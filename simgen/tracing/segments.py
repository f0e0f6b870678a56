"""Vectorising a wall mask into straight segments, and aligning those that are nearly collinear.

Lengths are in pixels. A segment is axis-aligned or slanted.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import shapely
from scipy import ndimage

from simgen.core.kernel import Floats
from simgen.tracing.binarize import EIGHT_CONNECTED, Mask
from simgen.tracing.wall_mask import WallMask, row_runs, run_heights

_MIN_LENGTH = 7
_LONG = 45
"""A segment this long is not part of a letter."""
_MIN_SLANT_LENGTH = 50
_MIN_PIXEL_ANGLE = math.radians(11)
"""A pixel is slanted if its local orientation is at least this far from both axes."""
_MIN_SLANT_ANGLE = math.radians(16)
"""A segment of slanted pixels must be at least this far from both axes."""
_FREEHAND_DEVIATION = 0.7
# A segment at a smaller angle also counts as slanted if its slope and its end-to-end drift exceed these.
_MIN_RULED_SLOPE = 0.025
_MIN_FREEHAND_SLOPE = 0.11
_MIN_DRIFT = 4.5


@dataclass(frozen=True, eq=False)
class LineFit:
    """The least-squares line through a nearly axis-aligned segment, with the standard deviation of its residuals."""

    ends: Floats
    slope: float
    residual: float


@dataclass(frozen=True, eq=False)
class WallSegment:
    """The centre line of a straight stretch of wall.

    Attributes:
        ends: The two endpoints, as rows (x, y).
        axis: 0 if it runs along x, 1 along y, and None if it is slanted.
        deviation: The median distance of an axis-aligned segment's ink from it.
        fit: The line fitted to its ink, if it is axis-aligned and long enough for a fit.
    """

    ends: Floats
    thickness: float
    axis: int | None
    deviation: float = 0.0
    fit: LineFit | None = None

    @property
    def length(self) -> float:
        return math.dist(*self.ends)

    @property
    def direction(self) -> Floats:
        return np.asarray((self.ends[1] - self.ends[0]) / max(self.length, 1e-9))

    @property
    def offset(self) -> float:
        """The constant coordinate of an axis-aligned segment: y if it runs along x, and x otherwise."""
        return float(self.ends[0, 1 - (self.axis or 0)])

    @property
    def span(self) -> tuple[float, float]:
        """The coordinates of its two ends along its axis."""
        return float(self.ends[0, self.axis or 0]), float(self.ends[1, self.axis or 0])

    @property
    def line(self) -> shapely.LineString:
        return shapely.LineString(self.ends)


def find_segments(walls: WallMask) -> list[WallSegment]:
    """Return the segments of a mask. A short one counts only if it touches a long one or continues its line."""
    slanted, remaining = _find_slanted(walls)
    axis_aligned = [*_find_horizontal(remaining, axis=0), *_find_horizontal(remaining.T, axis=1)]
    slanted, axis_aligned = _add_shallow_slants(slanted, axis_aligned)
    slanted = [_extend(each, walls.mask) for each in slanted]
    covered = shapely.union_all([each.line.buffer(each.thickness / 2 + 3) for each in slanted])
    axis_aligned = [each for each in axis_aligned if not covered.covers(each.line)]

    long = [*(each for each in axis_aligned if each.length >= _LONG), *slanted]
    short = [each for each in axis_aligned if each.length < _LONG]
    if walls.is_heavy:
        short += [pier for pier in _find_piers(remaining) if any(continues(pier, other) for other in long)]
    collinear = [each for each in short if any(continues(each, other) for other in long)]
    # The square end of a slanted wall has stretches that run along x and y.
    near_slants = shapely.union_all([each.line.buffer(each.thickness) for each in slanted])
    short = [each for each in short if each in collinear or not near_slants.contains(_midpoint(each))]
    trusted_lines = shapely.MultiLineString([each.ends for each in (*long, *collinear)])
    return [*long, *(each for each in short if trusted_lines.distance(each.line) <= walls.thickness / 2 + 3)]


def is_freehand(segments: list[WallSegment]) -> bool:
    """Whether the long segments waver as lines that are drawn without a ruler do."""
    deviations = [each.deviation for each in segments if each.axis is not None and each.length > 2 * _LONG]
    return bool(deviations) and float(np.median(deviations)) > _FREEHAND_DEVIATION


def align_segments(segments: list[WallSegment], tolerance: float) -> list[WallSegment]:
    """Move each axis-aligned segment onto the line of a longer one within `tolerance`, and merge those that overlap."""
    result = [each for each in segments if each.axis is None]
    for axis in (0, 1):
        groups: dict[float, list[WallSegment]] = {}
        for segment in sorted((each for each in segments if each.axis == axis), key=lambda each: -each.length):
            nearest = min(groups, key=lambda offset: abs(offset - segment.offset), default=math.inf)
            offset = nearest if abs(nearest - segment.offset) <= tolerance else segment.offset
            groups.setdefault(offset, []).append(segment)
        for group in groups.values():
            result += _merge_axis_aligned(group, axis)
    return result


def continues(piece: WallSegment, segment: WallSegment) -> bool:
    """Whether a piece lies on the line of a segment, and is about as thick."""
    is_collinear = piece.axis == segment.axis and abs(piece.offset - segment.offset) <= max(3, segment.thickness / 2)
    return is_collinear and _has_similar_thickness(piece, segment)


def _has_similar_thickness(a: WallSegment, b: WallSegment) -> bool:
    return 0.6 < a.thickness / b.thickness < 1.6


def _midpoint(segment: WallSegment) -> shapely.Point:
    return shapely.Point(segment.ends.mean(axis=0))


def _axis_aligned(axis: int, offset: float, span: tuple[float, float], thickness: float) -> WallSegment:
    ends = np.array([(along, offset) for along in span], float)
    return WallSegment(ends[:, ::-1].copy() if axis else ends, thickness, axis)


def _merge_axis_aligned(group: list[WallSegment], axis: int) -> list[WallSegment]:
    offset = float(np.average([each.offset for each in group], weights=[each.length for each in group]))
    merged: list[WallSegment] = []
    for segment in sorted(group, key=lambda each: each.span):
        start, stop = segment.span
        thickness = segment.thickness
        if merged and start <= merged[-1].span[1] + 3:
            previous = merged.pop()
            start = previous.span[0]
            stop = max(stop, previous.span[1])
            thickness = max(previous, segment, key=lambda each: each.length).thickness
        merged.append(_axis_aligned(axis, offset, (start, stop), thickness))
    return merged


def _find_horizontal(mask: Mask, axis: int) -> Iterator[WallSegment]:
    """Yield the segments along a mask's rows, extended through junctions. Pass the transposed mask for `axis` 1."""
    start, stop = row_runs(mask)
    widths = stop - start
    heights = run_heights(mask)
    labels, _ = ndimage.label(mask & (widths > 1.25 * heights) & (widths >= _MIN_LENGTH), EIGHT_CONNECTED)
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        rows, columns = box
        component = labels[box] == label
        counts = component.sum(axis=0)
        # Skip the sliver that a junction leaves beside a thicker wall.
        if np.median(counts / np.where(component, heights[box], 0).max(axis=0)) < 0.6 or len(counts) < 2:
            continue
        centres = (component * np.arange(rows.start, rows.stop)[:, None]).sum(axis=0) / counts + 0.5
        offset = float(np.median(centres))
        thickness = float(np.median(heights[box][component]))
        left = float(np.median(start[box][component[:, 0], 0]))
        right = float(np.median(stop[box][component[:, -1], -1]))
        yield replace(
            _axis_aligned(axis, offset, (left, right), thickness),
            deviation=float(np.median(np.abs(centres - offset))),
            fit=_fit_centre_line(np.arange(columns.start, columns.stop) + 0.5, centres, thickness, axis),
        )


def _fit_centre_line(along: np.ndarray, across: Floats, thickness: float, axis: int) -> LineFit | None:
    """Fit a line to a segment's centre points, excluding its ends, where a corner or a square cut bends it."""
    trim = round(thickness / 2) + 1
    middle = slice(trim, -trim)
    if len(across[middle]) < max(12, thickness):
        return None
    coefficients = np.polyfit(along[middle], across[middle], 1)
    fitted = np.column_stack([along, np.polyval(coefficients, along)])
    ends = fitted[[0, -1], ::-1] if axis else fitted[[0, -1]]
    return LineFit(ends, float(coefficients[0]), residual=float(np.std(across[middle] - fitted[middle, 1])))


def _find_piers(mask: Mask) -> Iterator[WallSegment]:
    """Yield piers, which are isolated solid blocks too short to have a direction, as segments along either axis."""
    labels, _ = ndimage.label(mask, EIGHT_CONNECTED)
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        if np.mean(labels[box] == label) < 0.85:
            continue
        for axis, (across, along) in enumerate((box, box[::-1])):
            thickness = across.stop - across.start
            if _MIN_LENGTH <= along.stop - along.start <= 1.5 * thickness:
                yield _axis_aligned(axis, (across.start + across.stop) / 2, (along.start, along.stop), thickness)


def _find_slanted(walls: WallMask) -> tuple[list[WallSegment], Mask]:
    """Return the long straight segments that follow neither axis, and the mask without them."""
    # The structure tensor gives the cosine and the sine of twice each pixel's orientation.
    gradient_y, gradient_x = np.gradient(ndimage.gaussian_filter(walls.mask.astype(np.float32), 1.5))
    window = int(1.5 * walls.thickness + 8) | 1
    cos_2theta = ndimage.uniform_filter(gradient_x * gradient_x - gradient_y * gradient_y, window)
    sin_2theta = ndimage.uniform_filter(2 * gradient_x * gradient_y, window)
    energy = ndimage.uniform_filter(gradient_x * gradient_x + gradient_y * gradient_y, window)
    anisotropy = np.hypot(cos_2theta, sin_2theta)
    is_slanted = (
        walls.mask & (anisotropy > 0.6 * energy) & (np.abs(sin_2theta) > math.sin(2 * _MIN_PIXEL_ANGLE) * anisotropy)
    )
    segments = []
    remaining = walls.mask.copy()
    for has_this_sign in (sin_2theta > 0, sin_2theta < 0):
        labels, _ = ndimage.label(is_slanted & has_this_sign, EIGHT_CONNECTED)
        for label, box in enumerate(ndimage.find_objects(labels), 1):
            if math.hypot(*(side.stop - side.start for side in box)) < _MIN_SLANT_LENGTH:
                continue
            component = labels[box] == label
            points = np.argwhere(component)[:, ::-1] + (box[1].start + 0.5, box[0].start + 0.5)
            segment = _fit_slanted(points, walls.thickness)
            if segment is not None:
                segments.append(_extend(segment, walls.mask))
                remaining[box] &= ~component
    return segments, remaining


def _fit_slanted(points: Floats, wall_thickness: float) -> WallSegment | None:
    """Fit a slanted segment to some pixels. Return None if they are unlike a wall, such as a door's curved arc."""
    centre = points.mean(axis=0)
    direction, normal = np.linalg.svd(points - centre, full_matrices=False)[2]
    along = (points - centre) @ direction
    across = (points - centre) @ normal
    length = float(np.ptp(along))
    sagitta = abs(np.polyfit(along, across, 2)[0]) * length**2 / 4
    thickness = len(points) / length
    is_slanted = min(np.abs(direction)) > math.sin(_MIN_SLANT_ANGLE)
    if not is_slanted or length < max(_MIN_SLANT_LENGTH, 3 * thickness) or sagitta > 0.04 * length:
        return None
    if across.std() > 0.5 * thickness + 0.015 * length or thickness < 0.25 * wall_thickness:
        return None
    return WallSegment(centre + np.outer((along.min(), along.max()), direction), thickness, axis=None)


def _extend(segment: WallSegment, mask: Mask) -> WallSegment:
    """Extend both ends of a segment as far as the ink goes. Detection stops short, as junctions blur orientation."""

    def has_ink(point: Floats) -> bool:
        is_inside = (point >= 0).all() and (point < mask.shape[::-1]).all()
        return bool(is_inside and mask[int(point[1]), int(point[0])])

    ends = segment.ends.copy()
    for end, step in zip(ends, (-segment.direction, segment.direction), strict=True):
        while has_ink(end + step):
            end += step
    return replace(segment, ends=ends)


def _add_shallow_slants(
    slanted: list[WallSegment], straight: list[WallSegment]
) -> tuple[list[WallSegment], list[WallSegment]]:
    """Reclassify as slanted the axis-aligned segments that lean slightly or continue a slanted one.

    Return the new lists of slanted and axis-aligned segments.
    """
    residuals = [each.fit.residual for each in straight if each.fit and each.length > 2 * _LONG]
    is_ruled = not residuals or bool(np.median(residuals) < 0.4)
    slanted = list(slanted)
    remaining = []
    for segment in straight:
        if segment.fit and segment.length >= _LONG and _leans(segment.fit, is_ruled):
            slanted.append(WallSegment(segment.fit.ends, segment.thickness, axis=None))
        else:
            remaining.append(segment)

    groups: list[list[WallSegment]] = []
    for segment in sorted(slanted, key=lambda each: -each.length):
        group = next((each for each in groups if _is_collinear(segment, each)), None)
        if group is None:
            groups.append([segment])
        else:
            group.append(segment)
    for piece in [each for each in remaining if 1.2 * each.thickness < each.length < 2 * _LONG]:
        group = next((each for each in groups if _is_collinear(piece, each) and _belongs_to(piece, each)), None)
        if group is not None:
            group.append(replace(piece, ends=piece.fit.ends) if piece.fit else piece)
            remaining.remove(piece)
    return [segment for group in groups for segment in _merge_slanted(group)], remaining


def _leans(fit: LineFit, is_ruled: bool) -> bool:
    """Whether a fitted line deviates from its axis by more than the drawing error of a ruler or a free hand."""
    min_slope = _MIN_RULED_SLOPE if is_ruled else _MIN_FREEHAND_SLOPE
    min_drift = _MIN_DRIFT if is_ruled else 3 * _MIN_DRIFT
    drift = np.ptp(fit.ends, axis=0).min()
    return bool(abs(fit.slope) > min_slope and drift > min_drift and fit.residual < 0.4 + 0.06 * drift)


def _fit_line(segments: list[WallSegment]) -> tuple[Floats, Floats]:
    """Return a point and the direction of the line that fits some segments best."""
    points = np.concatenate([np.linspace(each.ends[0], each.ends[1], 2 + int(each.length / 5)) for each in segments])
    centre = points.mean(axis=0)
    return centre, np.linalg.svd(points - centre, full_matrices=False)[2][0]


def _is_collinear(segment: WallSegment, group: list[WallSegment]) -> bool:
    centre, direction = _fit_line(group)
    normal = np.array([-direction[1], direction[0]])
    midpoint = (segment.fit or segment).ends.mean(axis=0) - centre
    is_parallel = abs(segment.direction @ normal) < (0.1 if segment.axis is None else 0.6)
    is_near = abs(midpoint @ normal) < 2 + 0.25 * segment.thickness + 0.015 * abs(midpoint @ direction)
    return bool(is_parallel and is_near and _has_similar_thickness(segment, group[0]))


def _belongs_to(piece: WallSegment, group: list[WallSegment]) -> bool:
    """Whether a piece has the slope of a slanted group or, if too short for a fit, is within a window's width of it."""
    if piece.fit:
        direction = group[0].direction[::-1] if piece.axis else group[0].direction
        return bool(abs(piece.fit.slope * direction[0] - direction[1]) < 0.5 * abs(direction[1]))
    return min(math.dist(a, b) for a in piece.ends for segment in group for b in segment.ends) < 4 * _LONG


def _merge_slanted(group: list[WallSegment]) -> list[WallSegment]:
    """Move slanted segments onto the line that fits them, and merge those that overlap."""
    centre, direction = _fit_line(group)
    spans: list[list[float]] = []
    for low, high in sorted(sorted((segment.ends - centre) @ direction) for segment in group):
        if spans and low <= spans[-1][1] + 3:
            spans[-1][1] = max(spans[-1][1], high)
        else:
            spans.append([low, high])
    return [WallSegment(centre + np.outer(span, direction), group[0].thickness, axis=None) for span in spans]
