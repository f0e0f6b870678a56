"""Finding the rooms that a wall graph encloses, once its gaps are bridged. Lengths are in pixels unless stated."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy import ndimage
from shapely import LineString, Polygon

from simgen.tracing.binarize import EIGHT_CONNECTED, Drawing
from simgen.tracing.leaks import DEFAULT_DOOR_WIDTH, close_leaks, enclosed_faces, graph_lines
from simgen.tracing.wall_graph import WallGap, WallGraph

USUAL_DOOR_METRES = 0.85
USUAL_ROOM_AREA = 15.0
"""In m²."""

# In door widths.
_MIN_DOORWAY = 0.5
_MAX_GAP_BESIDE_A_WALL = 2.0
_MAX_GAP_BETWEEN_JAMBS = 3.2
_SWING_RADIUS = 1.2
"""A door's leaf and arc lie within this distance of the middle of the doorway."""
# In m and m². A closed shape with no door is furniture up to the size of a double bed, unless it is drawn as walls are.
_MIN_ROOM_AREA = 1.2
_MAX_FURNITURE_AREA = 4.8
_MIN_ROOM_WIDTH = 0.7
_MIN_DOORLESS_WIDTH = 1.1

_TOUCHING = 0.05
# A mark is a large enough component of ink. A room has a label if its marks cover `_MIN_LABEL_AREA` pixels.
_MARK_THRESHOLD = 0.3
_MIN_MARK_AREA = 10
_MIN_LABEL_AREA = 40
_WALL_MARGIN = 4


@dataclass(frozen=True)
class TracedRooms:
    """The rooms that were traced in a drawing, with slanted walls still slanted.

    Attributes:
        doors: A line across each doorway.
        windows: A line across each window.
        partitions: The walls that bound no room.
        door_width: The usual width of the doorways, if there are any.
        furniture_count: The number of closed shapes that were taken for furniture.
        marked_rooms: The number of rooms that have a label or a symbol in them.
    """

    drawing: Drawing
    rooms: list[Polygon]
    doors: list[LineString]
    windows: list[LineString]
    partitions: list[LineString]
    door_width: float | None
    furniture_count: int = 0
    marked_rooms: int = 0

    @cached_property
    def rooms_with_doors(self) -> int:
        return sum(has_door(room, self.doors) for room in self.rooms)

    @property
    def flaw_count(self) -> int:
        """The number of closed shapes that are not a room with a door."""
        return self.furniture_count + len(self.rooms) - self.rooms_with_doors

    @property
    def score(self) -> float:
        """The quality of the trace: 1 for each room with a door, minus 0.5 for each other closed shape."""
        return self.rooms_with_doors - 0.5 * self.flaw_count


def find_rooms(graph: WallGraph, drawing: Drawing) -> TracedRooms | None:
    """Return the rooms of a wall graph, or None if it encloses none."""
    gaps = close_leaks(graph, _gaps_to_bridge(graph))
    faces = enclosed_faces(graph_lines(graph, gaps))
    if not faces:
        return None
    usual_width = graph.door_width or DEFAULT_DOOR_WIDTH
    min_width = _MIN_DOORWAY * usual_width
    doors = []
    if graph.door_width:
        doors = [LineString(gap.opening) for gap in gaps if gap.width >= min_width and not gap.is_glazed]
    faces = _building_faces(faces, doors)
    facade = shapely.union_all(faces).boundary
    glazed = [LineString(gap.opening) for gap in gaps if gap.is_glazed and gap.width > 8]
    windows = [line for line in glazed if facade.distance(line.centroid) < _TOUCHING]
    # Indoors, a fine line across a gap is a threshold or a sliding door.
    doors += [line for line in glazed if line not in windows and line.length >= min_width]

    door_width = graph.door_width if any(has_door(face, doors) for face in faces) else None
    pixels_per_metre = _pixels_per_metre(faces, door_width)
    max_furniture_area = _MIN_ROOM_AREA if graph.is_heavy else _MAX_FURNITURE_AREA
    rooms, furniture = _absorb_furniture(faces, doors, pixels_per_metre, max_furniture_area)
    if not rooms:
        return None
    room_walls = shapely.union_all([room.boundary for room in rooms]).buffer(_TOUCHING)
    rooms, cuts = _split_ring_rooms(rooms)
    partitions = _find_partitions(graph, rooms, furniture, room_walls, pixels_per_metre)
    return TracedRooms(drawing, rooms, doors + cuts, windows, partitions, door_width, furniture_count=len(furniture))


def has_door(face: Polygon, doors: Iterable[LineString]) -> bool:
    return any(face.boundary.distance(door.centroid) < _TOUCHING for door in doors)


def count_marked_rooms(traced: TracedRooms) -> int:
    """Return the number of rooms with ink that is part of no wall and no door, such as a label or furniture."""
    labels, count = ndimage.label(traced.drawing.ink > _MARK_THRESHOLD, EIGHT_CONNECTED)
    y, x = np.nonzero(labels)
    label_of_pixel = labels[y, x]
    walls = shapely.union_all([*(room.boundary for room in traced.rooms), *traced.partitions]).buffer(_WALL_MARGIN)
    swings = shapely.union_all([door.centroid.buffer(_SWING_RADIUS * door.length) for door in traced.doors])
    is_mark = np.bincount(label_of_pixel, minlength=count + 1) >= _MIN_MARK_AREA
    is_mark[label_of_pixel[shapely.contains_xy(walls, x, y)]] = False
    marked = is_mark[label_of_pixel] & ~shapely.contains_xy(swings, x, y)
    return sum(int(shapely.contains_xy(room, x[marked], y[marked]).sum()) >= _MIN_LABEL_AREA for room in traced.rooms)


def _gaps_to_bridge(graph: WallGraph) -> list[WallGap]:
    """Return the gaps that could be doors or windows, and any wider ones through which rooms would leak outside."""
    door = graph.door_width or DEFAULT_DOOR_WIDTH

    def is_door_or_window(gap: WallGap) -> bool:
        if gap.is_jambless:
            return gap.width < door * (1.3 if gap.has_arc else 0.3)
        if gap.is_glazed:
            return True
        if gap.may_be_overshoot:
            return gap.width < door * (1.25 if gap.is_collinear else 0.3)
        return gap.width < door * (_MAX_GAP_BETWEEN_JAMBS if gap.is_collinear else _MAX_GAP_BESIDE_A_WALL)

    def may_be_leak(gap: WallGap) -> bool:
        is_uncertain = (gap.may_be_overshoot or gap.is_jambless) and not gap.is_glazed
        return gap.is_collinear and (gap.width < _MAX_GAP_BESIDE_A_WALL * door or not is_uncertain)

    def enclosed_area(gaps: list[WallGap]) -> float:
        return float(shapely.area(enclosed_faces(graph_lines(graph, gaps))).sum())

    narrow = [gap for gap in graph.gaps if is_door_or_window(gap)]
    wide = [gap for gap in graph.gaps if gap not in narrow and may_be_leak(gap)]
    if not wide:
        return narrow
    full_area = enclosed_area(narrow + wide)
    if full_area < enclosed_area(narrow) + 1:
        return narrow
    for gap in sorted(wide, key=lambda gap: -gap.width):
        if enclosed_area(narrow + [each for each in wide if each is not gap]) > full_area - 1:
            wide.remove(gap)
    return narrow + wide


def _building_faces(faces: list[Polygon], doors: list[LineString]) -> list[Polygon]:
    """Return the faces of the building, without the sheet's border, a title block or a legend."""

    def is_sheet_border(face: Polygon) -> bool:
        sheet = Polygon(face.exterior)
        return face.area < 0.85 * sheet.area and not has_door(sheet, doors)

    def weighted_area(group: list[Polygon]) -> float:
        return float(sum(4 * face.area if has_door(face, doors) else face.area for face in group))

    inner = [face for face in faces if not is_sheet_border(face)] or faces
    groups = [[face for face in inner if part.covers(face.representative_point())] for part in _connected_parts(inner)]
    return max(groups, key=weighted_area)


def _connected_parts(shapes: list[Polygon]) -> list[Polygon]:
    return list(shapely.get_parts(shapely.union_all(shapes)))


def _pixels_per_metre(faces: list[Polygon], door_width: float | None) -> float:
    """Estimate the scale from the doors, or else from the typical room."""
    if door_width:
        return door_width / USUAL_DOOR_METRES
    areas = shapely.area(faces)
    return math.sqrt(float(np.median(areas[areas > 0.1 * areas.max()])) / USUAL_ROOM_AREA)


def _absorb_furniture(
    faces: list[Polygon], doors: list[LineString], metre: float, max_furniture_area: float
) -> tuple[list[Polygon], list[Polygon]]:
    """Classify the faces, and return the rooms and the furniture. `metre` is the number of pixels in a metre.

    Furniture is merged into the room around it, and strips along the outside are dropped.
    """
    rooms: list[Polygon] = []
    furniture = []
    facade = shapely.union_all(faces).boundary
    for face in sorted(faces, key=lambda face: -face.area):
        is_entered = has_door(face, doors)
        min_width = _MIN_ROOM_WIDTH if is_entered else _MIN_DOORLESS_WIDTH
        is_strip = face.buffer(-min_width * metre / 2, join_style="mitre").is_empty
        # A long strip along the outside lies between dimension lines.
        if is_strip and not is_entered and (face.boundary & facade).length > 0.45 * face.length > 2.7 * metre:
            continue
        is_small = face.area < (_MIN_ROOM_AREA if is_entered else max_furniture_area) * metre**2
        if rooms and (is_small or is_strip):
            furniture.append(face)
        else:
            rooms.append(face)
    for piece in _connected_parts(furniture):
        shared_lengths = [(room.boundary & piece.boundary).length for room in rooms]
        if max(shared_lengths) > 0.2 * piece.length:
            rooms[int(np.argmax(shared_lengths))] |= piece
    return rooms, furniture


def _split_ring_rooms(rooms: list[Polygon]) -> tuple[list[Polygon], list[LineString]]:
    """Split each room that encircles other rooms. Return the rooms, and the cuts, which become openings."""
    result = []
    cuts = []
    pending = list(rooms)
    while pending:
        room = pending.pop(0)
        holes = [Polygon(ring) for ring in room.interiors]
        holes = [hole for hole in holes if any(hole.covers(other.representative_point()) for other in rooms)]
        if not holes:
            result.append(Polygon(room.exterior))
            continue
        west, south, east, north = room.bounds
        x = holes[0].bounds[0]
        halves = room & shapely.box(west, south, x, north), room & shapely.box(x, south, east, north)
        pending += [part for half in halves for part in shapely.get_parts(half) if part.area > 4]
        cuts += _line_parts(LineString([(x, south), (x, north)]).intersection(room).difference(room.boundary))
    return result, cuts


def _line_parts(geometry: shapely.Geometry) -> list[LineString]:
    return [part for part in shapely.get_parts(geometry) if isinstance(part, LineString) and not part.is_empty]


def _find_partitions(
    graph: WallGraph, rooms: list[Polygon], furniture: list[Polygon], room_walls: shapely.Geometry, metre: float
) -> list[LineString]:
    """Return the walls that bound no room. Unless the graph is heavy, they must be long and touch a room's wall."""
    floor = shapely.union_all(rooms)
    explained = shapely.union_all([room_walls, *(piece.buffer(_TOUCHING) for piece in furniture)])
    parts = [part for line in graph_lines(graph, []) for part in _line_parts((line & floor).difference(explained))]
    if graph.is_heavy:
        return [part for part in parts if part.length > 0.4 * metre]
    return [part for part in parts if part.length > 1.3 * metre and room_walls.distance(part) < _TOUCHING]
