"""The rooms that a network of strokes encloses, once its gaps are bridged. Lengths are still in pixels."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import shapely
from shapely import LineString, Polygon

from simgen.tracing.binarize import Drawing
from simgen.tracing.leaks import USUAL_DOOR, close_leaks, faces_of, line_of
from simgen.tracing.wall_graph import Gap, Network

DOOR = 0.85
"""The usual clear width of a doorway, in metres."""
USUAL_ROOM = 15.0

# In door widths.
_NEAR_MISS, _WIDEST_BESIDE_A_WALL, _WIDEST_BETWEEN_JAMBS = 0.5, 2.0, 3.2
# In m². A closed shape with no door is furniture up to the size of a double bed, unless it is drawn as walls are.
_SMALLEST_ROOM, _LARGEST_FURNITURE = 1.2, 4.8
_NARROWEST = 0.7
_TOUCH = 0.05


@dataclass(frozen=True)
class TracedRooms:
    """A plan as it was traced from a `drawing`, with its slanted walls still slanted.

    `walls` are those that bound no room, and each of `doors` and `windows` spans its opening.
    `door` is the usual width of the doorways, if there are any. `clutter` counts the shapes taken for furniture,
    and `marked_rooms` the rooms that have a label or a symbol in them.
    """

    drawing: Drawing
    rooms: list[Polygon]
    doors: list[LineString]
    windows: list[LineString]
    walls: list[LineString]
    door: float | None
    clutter: int = 0
    marked_rooms: int = 0

    @property
    def flaws(self) -> int:
        """The number of closed shapes that are no room with a door."""
        return self.clutter + sum(not has_door(room, self.doors) for room in self.rooms)

    @property
    def merit(self) -> float:
        """Rooms with a door speak for a reading of the picture, and those with none, and clutter, against it."""
        return sum(1 if has_door(room, self.doors) else -0.5 for room in self.rooms) - 0.5 * self.clutter


def find_rooms(network: Network, drawing: Drawing) -> TracedRooms | None:
    heavy = network.heavy
    lines = [line_of(stroke.ends) for stroke in network.strokes]
    gaps = close_leaks(network, _bridged(network, lines))
    faces = faces_of([*lines, *(line_of(gap.bridge) for gap in gaps)])
    if not faces:
        return None
    openings = [gap for gap in gaps if network.door and gap.width >= _NEAR_MISS * network.door]
    doors = [LineString(gap.clear) for gap in openings if not gap.glazed]
    faces = _building(faces, doors)
    facade = shapely.union_all(faces).boundary
    glazed = [LineString(gap.clear) for gap in gaps if gap.glazed and gap.width > 8]
    windows = [line for line in glazed if facade.distance(line.centroid) < _TOUCH]
    # Indoors, a fine line across a gap is a threshold or a sliding door.
    doors += [
        line for line in glazed if line not in windows and line.length >= _NEAR_MISS * (network.door or USUAL_DOOR)
    ]
    has_doors = network.door is not None and any(has_door(face, doors) for face in faces)
    typical = float(np.median([face.area for face in faces if face.area > 0.1 * max(f.area for f in faces)]))
    metre = network.door / DOOR if network.door and has_doors else math.sqrt(typical / USUAL_ROOM)
    rooms, furniture = _without_furniture(faces, doors, metre, _SMALLEST_ROOM if heavy else _LARGEST_FURNITURE)
    if not rooms:
        return None
    bounds = shapely.union_all([room.boundary for room in rooms]).buffer(_TOUCH)
    rooms, cuts = _without_holes(rooms)
    walls = _loose_walls(lines, rooms, furniture, bounds, metre, heavy)
    door = network.door if has_doors else None
    return TracedRooms(drawing, rooms, doors + cuts, windows, walls, door, len(furniture))


def _bridged(network: Network, lines: list[LineString]) -> list[Gap]:
    """The gaps that could be doors or windows, and any wider ones through which rooms would leak to the outside."""
    door = network.door or USUAL_DOOR

    def is_narrow(gap: Gap) -> bool:
        if gap.jambless:
            return gap.width < door * (1.3 if gap.swing else 0.3)
        if gap.doubtful and not gap.glazed:
            return gap.width < door * (1.25 if gap.paired else 0.3)
        return gap.glazed or gap.width < door * (_WIDEST_BETWEEN_JAMBS if gap.paired else _WIDEST_BESIDE_A_WALL)

    def enclosed(gaps: list[Gap]) -> float:
        faces = faces_of([*lines, *(line_of(gap.bridge) for gap in gaps)])
        return float(shapely.area(faces).sum())

    chosen = [gap for gap in network.gaps if is_narrow(gap)]
    wide = [gap for gap in network.gaps if gap.paired and gap not in chosen]
    is_unsure = {gap: (gap.doubtful or gap.jambless) and not gap.glazed for gap in wide}
    wide = [gap for gap in wide if gap.width < _WIDEST_BESIDE_A_WALL * door or not is_unsure[gap]]
    whole = enclosed(chosen + wide) if wide else 0
    if whole < enclosed(chosen) + 1:
        return chosen
    for gap in sorted(wide, key=lambda gap: -gap.width):
        if enclosed(chosen + [each for each in wide if each is not gap]) > whole - 1:
            wide.remove(gap)
    return chosen + wide


def has_door(face: Polygon, doors: Iterable[LineString]) -> bool:
    return any(face.boundary.distance(door.centroid) < _TOUCH for door in doors)


def _building(faces: list[Polygon], doors: list[LineString]) -> list[Polygon]:
    """The faces of the building, without a border round the sheet, a title block or a key."""

    def is_border(face: Polygon) -> bool:
        sheet = Polygon(face.exterior)
        return face.area < 0.85 * sheet.area and not has_door(sheet, doors)

    inner = [face for face in faces if not is_border(face)] or faces
    groups = [[face for face in inner if part.covers(face.representative_point())] for part in _parts(inner)]
    return max(groups, key=lambda group: sum(face.area * (1 + 3 * has_door(face, doors)) for face in group))


def _parts(shapes: list[Polygon]) -> list[Polygon]:
    return list(shapely.get_parts(shapely.union_all(shapes)))


def _without_furniture(
    faces: list[Polygon], doors: list[LineString], metre: float, largest: float
) -> tuple[list[Polygon], list[Polygon]]:
    """Small faces join the room that they stand in. Strips outside, between dimension lines, are dropped."""

    def is_narrow(face: Polygon, width: float) -> bool:
        return bool(face.buffer(-width * metre / 2, join_style="mitre").is_empty)

    rooms: list[Polygon] = []
    small: list[Polygon] = []
    facade = shapely.union_all(faces).boundary
    for face in sorted(faces, key=lambda face: -face.area):
        is_entered = has_door(face, doors)
        is_strip = is_narrow(face, _NARROWEST if is_entered else 1.1)
        if is_strip and not is_entered and (face.boundary & facade).length > 0.45 * face.length > 2.7 * metre:
            continue
        is_small = face.area < (_SMALLEST_ROOM if is_entered else largest) * metre**2
        (small if rooms and (is_small or is_strip) else rooms).append(face)
    for piece in _parts(small):
        shared = [(room.boundary & piece.boundary).length for room in rooms]
        if max(shared) > 0.2 * piece.length:
            rooms[int(np.argmax(shared))] |= piece
    return rooms, small


def _without_holes(rooms: list[Polygon]) -> tuple[list[Polygon], list[LineString]]:
    """A room that runs all round others is cut in two, with openings between the halves."""
    result, cuts, waiting = [], [], list(rooms)
    while waiting:
        room = waiting.pop(0)
        holes = [
            hole for hole in map(Polygon, room.interiors) if any(hole.covers(r.representative_point()) for r in rooms)
        ]
        if not holes:
            result.append(Polygon(room.exterior))
            continue
        west, south, east, north = room.bounds
        x = holes[0].bounds[0]
        halves = [room & shapely.box(a, south, b, north) for a, b in ((west, x), (x, east))]
        waiting += [part for half in halves for part in shapely.get_parts(half) if part.area > 4]
        cut = LineString([(x, south), (x, north)]).intersection(room).difference(room.boundary)
        cuts += _straight_parts(cut)
    return result, cuts


def _straight_parts(lines: shapely.Geometry) -> list[LineString]:
    return [part for part in shapely.get_parts(lines) if isinstance(part, LineString) and not part.is_empty]


def _loose_walls(
    lines: list[LineString],
    rooms: list[Polygon],
    furniture: list[Polygon],
    bounds: shapely.Geometry,
    metre: float,
    heavy: bool,
) -> list[LineString]:
    """Partitions that end in the open. In a light pen, only a long one that starts at a wall is taken for one."""
    floor = shapely.union_all(rooms)
    taken = shapely.union_all([bounds, *(piece.buffer(_TOUCH) for piece in furniture)])
    parts = [part for line in lines for part in _straight_parts((line & floor).difference(taken))]
    if heavy:
        return [part for part in parts if part.length > 0.4 * metre]
    return [part for part in parts if part.length > 1.3 * metre and bounds.distance(part) < _TOUCH]
