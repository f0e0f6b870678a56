"""Where strokes meet, and the gaps that they leave: doorways, windows, and lines that fall a little short."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from simgen.coder.tracing.ink import EXTENT, Ink, Mask
from simgen.coder.tracing.pens import Pen
from simgen.coder.tracing.strokes import Stroke, aligned, find_strokes, is_freehand
from simgen.kernel import Floats

# In pixels.
_FREEHAND_SLACK, _OVERSHOOT = 22.0, 36.0
_DOORS = (16.0, 0.3 * EXTENT)
_QUARTER = np.linspace(0.2, math.pi / 2 - 0.2, 16)


@dataclass(frozen=True, eq=False)
class Gap:
    """A `bridge` from the free end of a stroke to the next stroke ahead, and the `clear` part of it.

    It is `paired` if that stroke carries on the line, and `doubtful` if the pen may only have overshot a junction.
    A `glazed` gap has finer lines along it, and one with a `swing` has a door's arc.
    """

    bridge: Floats
    clear: Floats
    paired: bool
    doubtful: bool
    glazed: bool
    swing: bool

    @property
    def width(self) -> float:
        return math.dist(*self.clear)


@dataclass(frozen=True)
class Network:
    """`door` is the usual width of the doorways in pixels, if there are any."""

    strokes: list[Stroke]
    gaps: list[Gap]
    door: float | None


def find_network(ink: Ink, pen: Pen) -> Network:
    strokes = find_strokes(pen)
    freehand = is_freehand(strokes)
    marks = ndimage.maximum_filter(ink > 0.2, 9 if freehand else 5)
    strokes = _without_swings(strokes, marks, pen)
    slack = _FREEHAND_SLACK if freehand else max(6.0, 0.7 * pen.thickness)
    strokes = aligned(strokes, slack * (0.8 if freehand else 1))
    strokes, free = _met(strokes, slack)
    gaps: list[Gap] = []
    for stroke, end, stub in free:
        gap = _gap_ahead(stroke, end, strokes, slack, pen.mask, marks)
        # A stroke that floats in a room, such as an underlined name, leads to no wall but one in line with it.
        if gap is None or not (gap.paired or stub < math.inf or stroke.length > 2 * _OVERSHOOT):
            continue
        gap = replace(gap, doubtful=stub < _OVERSHOOT and (freehand or not pen.heavy) and not gap.swing)
        twin = next((each for each in gaps if np.abs(each.bridge[::-1] - gap.bridge).max() < slack), None)
        if twin is None:
            gaps.append(gap)
        elif twin.doubtful:
            gaps[gaps.index(twin)] = gap
    return Network(strokes, gaps, _usual_door(gaps))


def _inked(mask: Mask, points: Floats) -> Mask:
    x, y = np.clip(points, 0, np.array(mask.shape[::-1]) - 1).astype(int).T
    return np.asarray(mask[y, x])


def _has_arc(hinge: Floats, tip: Floats, marks: Mask) -> int:
    """1 or -1 if a quarter circle is drawn from `tip` about `hinge`, counter-clockwise or clockwise. Otherwise 0."""
    arm = tip - hinge
    for side in (1, -1):
        arc = np.outer(np.cos(_QUARTER), arm) + np.outer(np.sin(side * _QUARTER), (-arm[1], arm[0]))
        is_drawn = any(_inked(marks, hinge + share * arc).mean() > 0.85 for share in (0.94, 1, 1.06))
        if is_drawn and _inked(marks, hinge + 0.7 * arc).mean() < 0.6:
            return side
    return 0


def _without_swings(strokes: list[Stroke], marks: Mask, pen: Pen) -> list[Stroke]:
    """Without the leaves of open doors, and the nearly straight stretches of their arcs."""
    swept = []
    for leaf in (stroke for stroke in strokes if _DOORS[0] <= stroke.length <= _DOORS[1]):
        if pen.heavy and leaf.thickness > 0.5 * pen.thickness:
            continue
        inner = leaf.ends + np.outer((0.5, -0.5), leaf.thickness * leaf.direction)
        for hinge, tip in (inner, inner[::-1]):
            shut = _has_arc(hinge, tip, marks) * np.array([hinge[1] - tip[1], tip[0] - hinge[0]])
            if shut.any() and _inked(marks, hinge + np.outer(np.linspace(0.25, 0.75, 9), shut)).mean() < 0.5:
                swept.append((leaf, hinge, np.array([tip - hinge, shut]) / math.dist(hinge, tip) ** 2))

    def is_swept(stroke: Stroke) -> bool:
        for leaf, hinge, frame in swept:
            out, along = frame @ (stroke.ends.mean(axis=0) - hinge)
            is_inside = out > 0.1 and along > -0.1 and math.hypot(out, along) < 1.13
            if stroke is leaf or (is_inside and stroke.length < 1.1 * leaf.length):
                return True
        return False

    return [stroke for stroke in strokes if not is_swept(stroke)]


def _crossing(point: Floats, direction: Floats, other: Stroke, slack: float) -> float | None:
    """How far from a point, in a direction, the line of another stroke is crossed, within `slack` of its ends."""
    (dx, dy), (ux, uy), (x, y) = direction, other.direction, other.ends[0] - point
    if abs(sine := dx * uy - dy * ux) < 0.15:
        return None
    along = (x * dy - y * dx) / sine
    return float((x * uy - y * ux) / sine) if -slack <= along <= other.length + slack else None


def _met(strokes: list[Stroke], slack: float) -> tuple[list[Stroke], list[tuple[Stroke, int, float]]]:
    """The strokes with their ends moved onto those that they meet, and the ends that meet none.

    Each of those comes with how far it sticks out from the last junction.
    """
    result, free = [], []
    for stroke in strokes:
        ends, loose = stroke.ends.copy(), []
        for end, outward in enumerate((-stroke.direction, stroke.direction)):
            crossings = [
                (distance, other)
                for other in strokes
                if other.length > 1.5 * other.thickness
                and (distance := _crossing(stroke.ends[end], outward, other, slack)) is not None
            ]
            near = [
                distance
                for distance, other in crossings
                if -other.thickness / 2 - 3 - slack * (None in (stroke.axis, other.axis)) * 2
                <= distance
                <= slack * (1 + (None in (stroke.axis, other.axis)))
            ]
            if near:
                ends[end] += min(near, key=abs) * outward
            else:
                loose.append((end, min((-distance for distance, _ in crossings if distance < 0), default=math.inf)))
        if (ends[1] - ends[0]) @ stroke.direction > 1:
            result.append(met := replace(stroke, ends=ends))
            free += [(met, end, stub) for end, stub in loose]
    return result, free


def _gap_ahead(stroke: Stroke, end: int, strokes: list[Stroke], slack: float, walls: Mask, marks: Mask) -> Gap | None:
    point, outward = stroke.ends[end], stroke.direction * (2 * end - 1)
    normal = np.array([-outward[1], outward[0]])
    hits = []
    for other in (other for other in strokes if other is not stroke):
        if (distance := _crossing(point, outward, other, 1.0)) is not None:
            hits.append((distance, False, point + distance * outward))
        elif abs(other.direction @ normal) < 0.15:
            nearer = min(other.ends, key=lambda each: float((each - point) @ outward))
            if abs((nearer - point) @ normal) < (1e-6 if stroke.axis is not None else slack):
                hits.append((float((nearer - point) @ outward) - 0.5, True, nearer))
    distance, paired, target = min((hit for hit in hits if hit[0] > 0), key=lambda hit: hit[0], default=(0, 0, point))
    if not distance:
        return None
    line = np.linspace(point, target, max(2, round(distance)))
    bare = line[~_inked(walls, line)]
    clear = bare[[0, -1]] + np.outer((-0.5, 0.5), outward) if len(bare) else line[[0, 0]]
    middle = np.linspace(*clear, 24)[3:-3]
    shifts = (share * stroke.thickness * normal for share in (0, -0.5, 0.5))
    glazed = any(_inked(marks, middle + shift).mean() > 0.9 for shift in shifts)
    swing = math.dist(*clear) >= _DOORS[0] and any(
        _has_arc(hinge + shift, tip + shift, marks)
        for hinge, tip in (clear, clear[::-1])
        for shift in (share * stroke.thickness * normal for share in (0, -0.5, 0.5))
    )
    return Gap(np.array([point, target]), clear, bool(paired), False, glazed and not swing, swing)


def _usual_door(gaps: list[Gap]) -> float | None:
    """The width that most gaps share. Those with an arc, or with a jamb on both sides, count for more."""
    doors = [gap for gap in gaps if _DOORS[0] <= gap.width <= _DOORS[1] and not gap.glazed]
    doors = [gap for gap in doors if gap.paired or not gap.doubtful]
    if not doors:
        return None
    widths = np.array([gap.width for gap in doors])
    weights = np.array([1 + 2 * (gap.paired and not gap.doubtful) + 3 * gap.swing for gap in doors])
    alike = np.abs(np.log(widths[:, None] / widths)) < 0.2
    return float(np.median(widths[alike[np.argmax(alike @ weights / widths**0.2)]]))
