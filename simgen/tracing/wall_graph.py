"""Joining wall segments at their junctions, and finding the gaps between them: doorways, windows and near misses.

Lengths are in pixels.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from simgen.core.kernel import Floats
from simgen.tracing.binarize import DRAWING_SIZE, Drawing, Mask, sample_mask
from simgen.tracing.segments import WallSegment, align_segments, continues, find_segments, is_freehand
from simgen.tracing.wall_mask import WallMask

_FREEHAND_TOLERANCES = (11.0, 28.0)
_MAX_OVERSHOOT = 36.0
"""A pen may run this far past a junction."""
_MIN_DOOR_WIDTH = 16.0
_MAX_DOOR_WIDTH = 0.3 * DRAWING_SIZE
_ARC_ANGLES = np.linspace(0.2, math.pi / 2 - 0.2, 16)
_PARALLEL_SINE = 0.15


@dataclass(frozen=True, eq=False)
class WallGap:
    """A gap between the free end of a segment and the next segment ahead.

    Attributes:
        bridge: The two endpoints of the line that closes the gap.
        opening: The endpoints of the part of the bridge that has no wall on it.
        is_collinear: Whether the segment ahead continues the line, so that there is a jamb on each side.
        is_glazed: Whether finer lines run along it, as in a window.
        has_arc: Whether the arc of a door's swing is drawn at it.
        may_be_overshoot: Whether the free end may only be a pen's overshoot at a junction.
        is_jambless: Whether it runs from junction to junction, with no stub of wall (a jamb) beside it.
    """

    bridge: Floats
    opening: Floats
    is_collinear: bool = False
    is_glazed: bool = False
    has_arc: bool = False
    may_be_overshoot: bool = False
    is_jambless: bool = False

    @property
    def width(self) -> float:
        return math.dist(*self.opening)


@dataclass(frozen=True)
class WallGraph:
    """The segments of one wall mask, and the gaps between them.

    Attributes:
        door_width: The usual width of the doorways, if there are any.
        is_heavy: Whether the walls are ruled, and thicker than any other lines.
        walls: The mask that the graph was built from.
        lines: All the lines of the drawing, dilated.
    """

    segments: list[WallSegment]
    gaps: list[WallGap]
    door_width: float | None
    is_heavy: bool
    walls: WallMask
    lines: Mask


@dataclass(frozen=True)
class _End:
    """One end of a segment, with the `index` 0 or 1.

    `overhang` is how far the end sticks out past the segment's last junction. It is 0 if the end is at a junction, and
    infinite if the segment has none.
    """

    segment: WallSegment
    index: int
    overhang: float


def build_wall_graph(drawing: Drawing, walls: WallMask) -> WallGraph:
    """Return the graph of a wall mask, without the leaves and arcs of doors."""
    segments = find_segments(walls)
    freehand = is_freehand(segments)
    is_heavy = walls.is_heavy and not freehand
    dilation = 9 if freehand else 5
    lines = ndimage.maximum_filter(drawing.lines, dilation)
    arcs = ndimage.maximum_filter(drawing.denoised_lines, dilation)
    segments = _remove_door_swings(segments, arcs, walls)
    tolerance = max(6.0, 0.7 * walls.thickness)
    if freehand and segments:
        # A hand may miss a corner by a tenth of the side of a room.
        tolerance = float(np.clip(0.1 * _typical_room_side(segments), *_FREEHAND_TOLERANCES))
    segments = align_segments(segments, 0.8 * tolerance if freehand else tolerance)
    segments, ends = _snap_junctions(segments, tolerance)

    found: list[tuple[_End, WallGap]] = []
    for end in sorted(ends, key=lambda end: -end.overhang):
        gap = _find_gap_ahead(end, segments, tolerance, walls.mask, lines, arcs)
        if gap is None or not (gap.is_collinear or _is_anchored(end)):
            continue
        # Each gap between two free ends is found from both.
        if any(np.abs(other.bridge[::-1] - gap.bridge).max() < tolerance for _, other in found):
            continue
        may_be_overshoot = end.overhang < _MAX_OVERSHOOT and not is_heavy and not gap.has_arc
        found.append((end, replace(gap, may_be_overshoot=may_be_overshoot, is_jambless=not end.overhang)))

    doorways = [gap for _, gap in found if gap.is_collinear and not gap.is_jambless]
    thin_ends = [end for end in ends if not is_heavy or end.segment.thickness < 0.4 * walls.thickness]
    leaves = {end.segment for end in thin_ends if any(_is_door_leaf(end, gap, tolerance) for gap in doorways)}
    gaps = [gap for end, gap in found if end.segment not in leaves]
    segments = [segment for segment in segments if segment not in leaves]
    return WallGraph(segments, gaps, _usual_door_width(gaps, segments), is_heavy, walls, lines)


def ray_distance(point: Floats, direction: Floats, segment: WallSegment, tolerance: float) -> float | None:
    """Return the signed distance at which a ray's line crosses a segment, within `tolerance` of its ends, or None."""
    dx, dy = direction
    ux, uy = segment.direction
    x, y = segment.ends[0] - point
    sine = dx * uy - dy * ux
    if abs(sine) < _PARALLEL_SINE:
        return None
    along_segment = float(x * dy - y * dx) / float(sine)
    return float((x * uy - y * ux) / sine) if -tolerance <= along_segment <= segment.length + tolerance else None


def _is_anchored(end: _End) -> bool:
    """Whether a gap may run from this end to a crossing wall. False at a junction, or for a short isolated line."""
    if end.overhang == math.inf:
        return end.segment.length > 2 * _MAX_OVERSHOOT
    return end.overhang > 0


def _typical_room_side(segments: list[WallSegment]) -> float:
    """Estimate a room's side, as if the walls formed a square grid over their bounding box."""
    area = np.ptp(np.concatenate([segment.ends for segment in segments]), axis=0).prod()
    return float(2 * area / sum(segment.length for segment in segments))


def _is_door_leaf(end: _End, gap: WallGap, tolerance: float) -> bool:
    """Whether a segment is a door's leaf: hinged at one side of a gap, free at its `end`, and as long as the gap."""
    segment = end.segment
    is_free = end.overhang > 0.9 * segment.length
    is_hinged = np.abs(gap.bridge - segment.ends[1 - end.index]).max(axis=1).min() < tolerance / 2
    is_across = abs(segment.direction @ (gap.bridge[1] - gap.bridge[0])) < 0.5 * gap.width
    return bool(is_free and is_hinged and is_across and 0.8 < segment.length / gap.width < 1.2)


def _arc_direction(hinge: Floats, tip: Floats, mask: Mask) -> int:
    """Return 1 or -1 if a quarter circle is drawn from `tip` about `hinge`, counter-clockwise or clockwise, else 0."""
    arm = tip - hinge
    for sign in (1, -1):
        arc = np.outer(np.cos(_ARC_ANGLES), arm) + np.outer(np.sin(sign * _ARC_ANGLES), (-arm[1], arm[0]))
        is_drawn = any(sample_mask(mask, hinge + scale * arc).mean() > 0.85 for scale in (0.94, 1, 1.06))
        if is_drawn and sample_mask(mask, hinge + 0.7 * arc).mean() < 0.6:
            return sign
    return 0


def _remove_door_swings(segments: list[WallSegment], lines: Mask, walls: WallMask) -> list[WallSegment]:
    """Remove the leaves of open doors, and the nearly straight stretches of their arcs."""
    wall_lines = lines & ndimage.maximum_filter(walls.mask, 9)
    # Each swing is a leaf, its hinge, and the matrix that projects a vector onto the open and the shut leaf.
    swings = []
    for leaf in segments:
        if not _MIN_DOOR_WIDTH <= leaf.length <= _MAX_DOOR_WIDTH:
            continue
        inner_ends = leaf.ends + np.outer((0.5, -0.5), leaf.thickness * leaf.direction)
        for hinge, tip in (inner_ends, inner_ends[::-1]):
            shut = _arc_direction(hinge, tip, wall_lines) * np.array([hinge[1] - tip[1], tip[0] - hinge[0]])
            if shut.any() and sample_mask(lines, hinge + np.outer(np.linspace(0.25, 0.75, 9), shut)).mean() < 0.5:
                swings.append((leaf, hinge, np.array([tip - hinge, shut]) / math.dist(hinge, tip) ** 2))

    def is_in_a_swing(segment: WallSegment) -> bool:
        for leaf, hinge, to_swing in swings:
            if segment is leaf:
                return True
            along_open, along_shut = to_swing @ (segment.ends.mean(axis=0) - hinge)
            is_inside = along_open > 0.1 and along_shut > -0.1 and math.hypot(along_open, along_shut) < 1.13
            if is_inside and segment.length < 1.1 * leaf.length:
                return not any(continues(segment, other) for other in segments if other.length > 2 * leaf.length)
        return False

    return [segment for segment in segments if not is_in_a_swing(segment)]


def _snap_junctions(segments: list[WallSegment], tolerance: float) -> tuple[list[WallSegment], list[_End]]:
    """Snap each end onto any segment that it nearly meets. Return the snapped segments and all their ends."""
    targets = [segment for segment in segments if segment.length > 1.5 * segment.thickness]
    snapped = []
    ends = []
    for segment in segments:
        points = segment.ends.copy()
        overhangs = []
        for point, outward in zip(points, (-segment.direction, segment.direction), strict=True):
            shift, overhang = _nearest_junction(segment, point, outward, targets, tolerance)
            point += shift * outward
            overhangs.append(overhang)
        if (points[1] - points[0]) @ segment.direction > 1:
            snapped.append(replace(segment, ends=points))
            ends += [_End(snapped[-1], index, overhang) for index, overhang in enumerate(overhangs)]
    return snapped, ends


def _nearest_junction(
    segment: WallSegment, point: Floats, outward: Floats, others: list[WallSegment], tolerance: float
) -> tuple[float, float]:
    """Return the outward shift that takes a segment's end onto another segment, and the end's overhang."""
    shifts = []
    overhang = math.inf
    for other in others:
        # Where a slanted wall meets another, the ink of the two overlaps for some way.
        overlap = 2 * tolerance if segment.axis is None or other.axis is None else 0.0
        distance = ray_distance(point, outward, other, tolerance + overlap)
        if distance is None:
            continue
        # The ink reaches the far side of the other wall, which aligning may have moved a little.
        thickness = max(segment.thickness, other.thickness)
        overshoot = thickness / 2 + max(3, thickness / 3)
        if -overshoot - overlap <= distance <= tolerance + overlap:
            shifts.append(distance)
        if distance < 0:
            overhang = min(overhang, -distance)
    return (min(shifts, key=abs), 0.0) if shifts else (0.0, overhang)


@dataclass(frozen=True)
class _Hit:
    """The `point` of a segment that lies ahead of a free end."""

    distance: float
    point: Floats
    is_collinear: bool


def _first_hit(end: _End, outward: Floats, segments: list[WallSegment], tolerance: float) -> _Hit | None:
    point = end.segment.ends[end.index]
    normal = np.array([-outward[1], outward[0]])
    max_offset = tolerance if end.segment.axis is None else 1e-6
    hits = []
    for other in segments:
        if other is end.segment:
            continue
        distance = ray_distance(point, outward, other, 1.0)
        if distance is not None:
            hits.append(_Hit(distance, point + distance * outward, is_collinear=False))
        elif abs(other.direction @ normal) < _PARALLEL_SINE:
            nearer_end = min(other.ends, key=lambda each: float((each - point) @ outward))
            if abs((nearer_end - point) @ normal) < max_offset:
                # Subtract half a pixel, so that this hit wins over a wall that crosses at the same place.
                hits.append(_Hit(float((nearer_end - point) @ outward) - 0.5, nearer_end, is_collinear=True))
    return min((hit for hit in hits if hit.distance > 0.01), key=lambda hit: hit.distance, default=None)


def _find_gap_ahead(
    end: _End, segments: list[WallSegment], tolerance: float, walls: Mask, lines: Mask, arcs: Mask
) -> WallGap | None:
    segment = end.segment
    point = segment.ends[end.index]
    outward = segment.direction if end.index else -segment.direction
    hit = _first_hit(end, outward, segments, tolerance)
    if hit is None or not (hit.is_collinear or end.overhang):
        return None
    samples = np.linspace(point, hit.point, max(2, round(hit.distance)))
    bare = samples[~sample_mask(walls, samples)]
    opening = bare[[0, -1]] + np.outer((-0.5, 0.5), outward) if len(bare) else samples[[0, 0]]

    # A window's lines and a door's hinge lie on the centre line of the wall or on one of its faces.
    normal = np.array([-outward[1], outward[0]])
    shifts = [fraction * segment.thickness * normal for fraction in (0, -0.5, 0.5)]
    middle = np.linspace(opening[0], opening[1], 24)[3:-3]
    has_line = any(sample_mask(lines, middle + shift).mean() > 0.9 for shift in shifts)
    has_arc = math.dist(*opening) >= _MIN_DOOR_WIDTH and any(
        _arc_direction(hinge + shift, tip + shift, arcs) for hinge, tip in (opening, opening[::-1]) for shift in shifts
    )
    return WallGap(
        np.array([point, hit.point]),
        opening,
        is_collinear=hit.is_collinear,
        is_glazed=has_line and not has_arc,
        has_arc=has_arc and not (has_line and not end.overhang),
    )


def _usual_door_width(gaps: list[WallGap], segments: list[WallSegment]) -> float | None:
    """Return the width that most gaps share. Those with an arc, or with a jamb on both sides, count for more."""
    doors = [gap for gap in gaps if _MIN_DOOR_WIDTH <= gap.width <= _MAX_DOOR_WIDTH and not gap.is_glazed]
    doors = [gap for gap in doors if not gap.is_jambless and (gap.is_collinear or not gap.may_be_overshoot)]
    if not doors:
        return None
    widths = np.array([gap.width for gap in doors])
    weights = np.array([_door_weight(gap) for gap in doors])
    # Lines that stop short of their corners leave many gaps, all too small for the rooms.
    weights[widths < 0.13 * _typical_room_side(segments)] *= 0.2
    is_similar = np.abs(np.log(widths[:, None] / widths)) < 0.2
    best = np.argmax(is_similar @ weights / widths**0.2)
    return float(np.median(widths[is_similar[best]]))


def _door_weight(gap: WallGap) -> float:
    if gap.may_be_overshoot:
        return 0.3
    weight = 3.0 if gap.is_collinear else 1.0
    return weight + 3 if gap.has_arc else weight
