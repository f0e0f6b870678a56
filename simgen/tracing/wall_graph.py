"""Where strokes meet, and the gaps that they leave: doorways, windows, and lines that fall a little short."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from simgen.core.kernel import Floats
from simgen.tracing.binarize import EXTENT, Drawing, Mask
from simgen.tracing.segments import Stroke, aligned, carries_on, find_strokes, is_freehand
from simgen.tracing.wall_mask import Pen

# In pixels.
_FREEHAND_SLACK, _OVERSHOOT = (11.0, 28.0), 36.0
_DOORS = (16.0, 0.3 * EXTENT)
_QUARTER = np.linspace(0.2, math.pi / 2 - 0.2, 16)


@dataclass(frozen=True, eq=False)
class Gap:
    """A `bridge` from the free end of a stroke to the next stroke ahead, and the `clear` part of it.

    It is `paired` if that stroke carries on the line, and `doubtful` if the pen may only have overshot a junction.
    A `glazed` gap has finer lines along it, and one with a `swing` has a door's arc. A `jambless` one runs
    from corner to corner.
    """

    bridge: Floats
    clear: Floats
    paired: bool
    glazed: bool
    swing: bool
    doubtful: bool = False
    jambless: bool = False

    @property
    def width(self) -> float:
        return math.dist(*self.clear)


@dataclass(frozen=True)
class Network:
    """The strokes of one `pen`, the gaps between them, and all the `marks` of the drawing.

    `door` is the usual width of the doorways in pixels, if there are any. Nothing but walls is drawn as `heavy`.
    """

    strokes: list[Stroke]
    gaps: list[Gap]
    door: float | None
    heavy: bool
    pen: Pen
    marks: Mask


@dataclass(frozen=True)
class _End:
    """One end of a stroke. `stub` is how far it sticks out from the last junction, which is 0 if it ends in one."""

    stroke: Stroke
    index: int
    stub: float


def find_network(drawing: Drawing, pen: Pen) -> Network:
    strokes = find_strokes(pen)
    freehand = is_freehand(strokes)
    reach = 9 if freehand else 5
    marks = ndimage.maximum_filter(drawing.lines, reach)
    arcs = ndimage.maximum_filter(drawing.crisp_lines, reach)
    strokes = _without_swings(strokes, arcs, pen)
    slack = _freehand_slack(strokes) if freehand and strokes else max(6.0, 0.7 * pen.thickness)
    strokes = aligned(strokes, slack * (0.8 if freehand else 1))
    strokes, ends = _met(strokes, slack)
    heavy = pen.heavy and not freehand
    found: list[tuple[_End, Gap]] = []
    for end in sorted(ends, key=lambda end: -end.stub):
        gap = _gap_ahead(end, strokes, slack, pen.mask, marks, arcs)
        # A stroke that floats in a room, such as an underlined name, leads to no wall but one in line with it.
        is_anchored = 0 < end.stub < math.inf or (end.stub and end.stroke.length > 2 * _OVERSHOOT)
        if gap and (gap.paired or is_anchored):
            is_short = end.stub < _OVERSHOOT and not heavy and not gap.swing
            if not any(np.abs(each.bridge[::-1] - gap.bridge).max() < slack for _, each in found):
                found.append((end, replace(gap, doubtful=is_short, jambless=not end.stub)))
    jambs = [gap for _, gap in found if gap.paired and not gap.jambless]
    light = [end for end in ends if not heavy or end.stroke.thickness < 0.4 * pen.thickness]
    leaves = {end.stroke for end in light if any(_is_its_leaf(end, gap, slack) for gap in jambs)}
    gaps = [gap for end, gap in found if end.stroke not in leaves]
    walls = [stroke for stroke in strokes if stroke not in leaves]
    return Network(walls, gaps, _usual_door(gaps, walls), heavy, pen, marks)


def _freehand_slack(strokes: list[Stroke]) -> float:
    """How far a hand may miss a corner: a tenth of the side of a room."""
    return float(np.clip(0.1 * _room_side(strokes), *_FREEHAND_SLACK))


def _room_side(strokes: list[Stroke]) -> float:
    """The side of the square rooms that so much wall would make."""
    area = np.ptp(np.concatenate([stroke.ends for stroke in strokes]), axis=0).prod()
    return float(2 * area / sum(stroke.length for stroke in strokes))


def _is_its_leaf(end: _End, gap: Gap, slack: float) -> bool:
    """Whether a stroke stands out from one side of a gap, ends in the open, and would just close it."""
    stroke = end.stroke
    is_hinged = np.abs(gap.bridge - stroke.ends[1 - end.index]).max(axis=1).min() < slack / 2
    is_across = abs(stroke.direction @ (gap.bridge[1] - gap.bridge[0])) < 0.5 * gap.width
    return bool(end.stub > 0.9 * stroke.length and is_hinged and is_across and 0.8 < stroke.length / gap.width < 1.2)


def inked(mask: Mask, points: Floats) -> Mask:
    x, y = np.clip(points, 0, np.array(mask.shape[::-1]) - 1).astype(int).T
    return np.asarray(mask[y, x])


def _has_arc(hinge: Floats, tip: Floats, marks: Mask) -> int:
    """1 or -1 if a quarter circle is drawn from `tip` about `hinge`, counter-clockwise or clockwise. Otherwise 0."""
    arm = tip - hinge
    for side in (1, -1):
        arc = np.outer(np.cos(_QUARTER), arm) + np.outer(np.sin(side * _QUARTER), (-arm[1], arm[0]))
        is_drawn = any(inked(marks, hinge + share * arc).mean() > 0.85 for share in (0.94, 1, 1.06))
        if is_drawn and inked(marks, hinge + 0.7 * arc).mean() < 0.6:
            return side
    return 0


def _without_swings(strokes: list[Stroke], marks: Mask, pen: Pen) -> list[Stroke]:
    """Without the leaves of open doors, and the nearly straight stretches of their arcs."""
    swept, walls = [], marks & ndimage.maximum_filter(pen.mask, 9)
    for leaf in (stroke for stroke in strokes if _DOORS[0] <= stroke.length <= _DOORS[1]):
        inner = leaf.ends + np.outer((0.5, -0.5), leaf.thickness * leaf.direction)
        for hinge, tip in (inner, inner[::-1]):
            shut = _has_arc(hinge, tip, walls) * np.array([hinge[1] - tip[1], tip[0] - hinge[0]])
            if shut.any() and inked(marks, hinge + np.outer(np.linspace(0.25, 0.75, 9), shut)).mean() < 0.5:
                swept.append((leaf, hinge, np.array([tip - hinge, shut]) / math.dist(hinge, tip) ** 2))

    def is_swept(stroke: Stroke) -> bool:
        for leaf, hinge, frame in swept:
            out, along = frame @ (stroke.ends.mean(axis=0) - hinge)
            is_inside = out > 0.1 and along > -0.1 and math.hypot(out, along) < 1.13
            if stroke is leaf:
                return True
            if is_inside and stroke.length < 1.1 * leaf.length:
                return not any(carries_on(stroke, other) for other in strokes if other.length > 2 * leaf.length)
        return False

    return [stroke for stroke in strokes if not is_swept(stroke)]


def crossing(point: Floats, direction: Floats, other: Stroke, slack: float) -> float | None:
    """How far from a point, in a direction, the line of another stroke is crossed, within `slack` of its ends."""
    (dx, dy), (ux, uy), (x, y) = direction, other.direction, other.ends[0] - point
    if abs(sine := dx * uy - dy * ux) < 0.15:
        return None
    along = float(x * dy - y * dx) / float(sine)
    return float((x * uy - y * ux) / sine) if -slack <= along <= other.length + slack else None


def _met(strokes: list[Stroke], slack: float) -> tuple[list[Stroke], list[_End]]:
    """The strokes with their ends moved onto those that they nearly meet, and all those ends."""
    result, found = [], []
    for stroke in strokes:
        ends, stubs = stroke.ends.copy(), []
        for end, outward in zip(ends, (-stroke.direction, stroke.direction), strict=True):
            near, behind = [], [math.inf]
            for other in (other for other in strokes if other.length > 1.5 * other.thickness):
                # Where a slant meets a wall, the ink of the two overlaps for some way.
                more = 2 * slack * (None in (stroke.axis, other.axis))
                if (distance := crossing(end, outward, other, slack + more)) is not None:
                    # The ink reaches the far side of the other wall, which aligning may have moved a little.
                    thickness = max(stroke.thickness, other.thickness)
                    overshoot = thickness / 2 + max(3, thickness / 3)
                    if -overshoot - more <= distance <= slack + more:
                        near.append(distance)
                    behind += [-distance] * (distance < 0)
            end += min(near, key=abs, default=0) * outward
            stubs.append(0.0 if near else min(behind))
        if (ends[1] - ends[0]) @ stroke.direction > 1:
            result.append(met := replace(stroke, ends=ends))
            found += [_End(met, index, stub) for index, stub in enumerate(stubs)]
    return result, found


def _gap_ahead(end: _End, strokes: list[Stroke], slack: float, walls: Mask, marks: Mask, arcs: Mask) -> Gap | None:
    stroke = end.stroke
    point, outward = stroke.ends[end.index], stroke.direction * (2 * end.index - 1)
    normal = np.array([-outward[1], outward[0]])
    hits = []
    for other in (other for other in strokes if other is not stroke):
        if (distance := crossing(point, outward, other, 1.0)) is not None:
            hits.append((distance, False, point + distance * outward))
        elif abs(other.direction @ normal) < 0.15:
            nearer = min(other.ends, key=lambda each: float((each - point) @ outward))
            if abs((nearer - point) @ normal) < (1e-6 if stroke.axis is not None else slack):
                hits.append((float((nearer - point) @ outward) - 0.5, True, nearer))
    distance, paired, target = min(
        (hit for hit in hits if hit[0] > 0.01), key=lambda hit: hit[0], default=(0, 0, point)
    )
    if not distance or not (paired or end.stub):
        return None
    line = np.linspace(point, target, max(2, round(distance)))
    bare = line[~inked(walls, line)]
    clear = bare[[0, -1]] + np.outer((-0.5, 0.5), outward) if len(bare) else line[[0, 0]]
    middle = np.linspace(clear[0], clear[1], 24)[3:-3]
    shifts = (share * stroke.thickness * normal for share in (0, -0.5, 0.5))
    glazed = any(inked(marks, middle + shift).mean() > 0.9 for shift in shifts)
    swing = math.dist(*clear) >= _DOORS[0] and any(
        _has_arc(hinge + shift, tip + shift, arcs)
        for hinge, tip in (clear, clear[::-1])
        for shift in (share * stroke.thickness * normal for share in (0, -0.5, 0.5))
    )
    return Gap(
        np.array([point, target]), clear, bool(paired), glazed and not swing, swing and not (glazed and not end.stub)
    )


def _usual_door(gaps: list[Gap], strokes: list[Stroke]) -> float | None:
    """The width that most gaps share. Those with an arc, or with a jamb on both sides, count for more."""
    doors = [gap for gap in gaps if _DOORS[0] <= gap.width <= _DOORS[1] and not gap.glazed]
    doors = [gap for gap in doors if not gap.jambless and (gap.paired or not gap.doubtful)]
    if not doors:
        return None
    widths = np.array([gap.width for gap in doors])
    weights = np.array([0.3 if gap.doubtful else 1.0 + 2 * gap.paired + 3 * gap.swing for gap in doors])
    # Lines that stop short of their corners leave many gaps, all too small for the rooms.
    weights[widths < 0.13 * _room_side(strokes)] *= 0.2
    alike = np.abs(np.log(widths[:, None] / widths)) < 0.2
    return float(np.median(widths[alike[np.argmax(alike @ weights / widths**0.2)]]))
