"""What is found in an imported world, once, for all the programs and seeds that furnish it.

From a program's draft to an unchecked world on some premises.
"""

import math
import time
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import shapely
from scipy import ndimage

from simgen.core.errors import InputError
from simgen.core.kernel import Bools, Floats
from simgen.nav.free_space import FreeSpace, boundary_rings
from simgen.scene.appearance import ambience_of, rooms_of
from simgen.scene.arguments import MAX_EXTENT
from simgen.scene.assemble import refuse_shared_names, with_homes
from simgen.scene.floor_plan.building import canonical_outline
from simgen.scene.room_segmentation import PILLAR, segment_rooms
from simgen.scene.solver import placement
from simgen.scene.solver.areas import Area, Land, polygons_of
from simgen.scene.solver.layout import ObjectLayout, as_given
from simgen.scene.solver.placement import PlacementSolver
from simgen.scene.spec import WALL_HEIGHT, Pose, SceneSpec
from simgen.world.assets import Vec2
from simgen.world.findings import Report
from simgen.world.hashing import round_canonical
from simgen.world.navigation import Body
from simgen.world.origin import ImportedBase, ImportOrigin, Origin, ProgramOrigin
from simgen.world.world import Door, Room, SceneObject, World

_CELL, _MOST_CELLS = 0.1, 1_500_000
_LEAST_ROOM, _WIDEST_DOOR, _SPARE = 4.0, 1.9, 0.14
# A space is a corridor if it is narrower than the first, in metres, and so many times as long as it is wide.
_CORRIDOR, _LENGTHS = 3.0, 2.2


@dataclass(frozen=True)
class SolverFrame:
    """The solver's own: its axes run along the main walls, `yaw` degrees from the map's, and it starts at 0."""

    yaw: float
    corner: Vec2 = (0.0, 0.0)

    def inward(self, points: Floats) -> Floats:
        return np.asarray(points @ self._axes.T - self.corner)

    def outward(self, points: Floats) -> Floats:
        return np.asarray((points + self.corner) @ self._axes)

    def pose(self, pose: Pose, *, out: bool) -> Pose:
        x, y = (self.outward if out else self.inward)(np.array(pose[:2])).tolist()
        return (
            round_canonical(x),
            round_canonical(y),
            pose[2],
            round_canonical((pose[3] + (self.yaw if out else -self.yaw)) % 360),
        )

    @property
    def _axes(self) -> Floats:
        cos, sin = math.cos(math.radians(self.yaw)), math.sin(math.radians(self.yaw))
        return np.array([(cos, sin), (-sin, cos)])


@dataclass(frozen=True, eq=False)
class BaseMap:
    """`rooms`, the `rest` of the floor that the body can reach, and `size` are in the solver's `frame`.

    Their edges are smoothed, and drawn in from a noisy map's walls. `necks` are the narrow places between
    spaces, which all stay clear, and `doors` are those of them that the checks hold to. Both are in the map's frame.
    """

    world: World
    base: ImportedBase
    frame: SolverFrame
    size: Vec2
    rooms: tuple[shapely.Polygon, ...]
    rest: shapely.Geometry
    passages: tuple[Door, ...]
    doors: tuple[Door, ...] = ()


def require_import_origin(origin: Origin) -> ImportOrigin:
    if not isinstance(origin, ImportOrigin):
        raise InputError("A base holds only worlds from `simgen import`. To change a generated one, use `simgen edit`.")
    return origin


def analyse_base_map(world: World, body: Body) -> BaseMap:
    origin = require_import_origin(world.origin)
    space = FreeSpace(replace(world, body=inflate_body(body)))
    starts = np.array([episode.start[:2] for episode in world.episodes]).reshape(-1, 2)
    entered = sorted(space.regions, key=lambda region: -shapely.contains_xy(region, *starts.T).sum())[:1]
    if not entered:
        raise InputError(f"{origin.file} has no room for a body {2 * body.radius:g} m wide. Give a smaller --robot.")
    noise = 1.5 * origin.cell if origin.cell and origin.cell <= 0.15 else 0.02
    floor = shapely.MultiPolygon(entered).buffer(space.radius * 1.5, quad_segs=2).intersection(space.floor)
    frame = SolverFrame(_main_direction(floor.simplify(2 * noise)))
    x0, y0, x1, y1 = shapely.transform(floor, frame.inward).bounds
    if max(x1 - x0, y1 - y0) > MAX_EXTENT:
        raise InputError(f"{origin.file} is over {MAX_EXTENT:g} m across, which is too large to furnish. Crop it.")
    frame, size = SolverFrame(frame.yaw, (math.floor(x0) - 1.0, math.floor(y0) - 1.0)), (x1 - x0 + 3, y1 - y0 + 3)
    floor = shapely.transform(floor, frame.inward)
    cell = max(_CELL, math.sqrt(size[0] * size[1] / _MOST_CELLS))
    labels, passages = segment_rooms(_cells_in(floor, size, cell), cell)
    smooth = _without_specks(floor).simplify(noise).buffer(-noise / 2, join_style="mitre").simplify(noise / 2)
    numbers = np.unique(labels, return_inverse=True)[1].reshape(labels.shape)
    spaces = (_outlined(numbers[box] == n, box, cell) for n, box in enumerate(ndimage.find_objects(numbers), 1))
    rooms = tuple(room for each in spaces for room in _rooms_in(each, smooth, cell))
    doors = []
    for number, neck in enumerate((neck for neck in passages if neck.width * cell <= _WIDEST_DOOR), 1):
        x, y, _, yaw = frame.pose(
            ((neck.x + 0.5) * cell, (neck.y + 0.5) * cell, 0, math.degrees(neck.across)), out=True
        )
        doors.append(Door(f"doorway_{number}", (x, y), yaw, round_canonical(neck.width * cell)))
    rest = shapely.MultiPolygon(polygons_of(smooth.difference(shapely.union_all(rooms))))
    return BaseMap(
        world,
        ImportedBase(origin, replace(world, episodes=()).hash, len(world.objects)),
        frame,
        size,
        rooms,
        rest,
        tuple(doors),
    )


def inflate_body(body: Body) -> Body:
    """The solver keeps ways open only if they have room to spare, so it furnishes only where those lead."""
    return replace(body, radius=min(body.radius + _SPARE, 5))


def _without_specks(floor: shapely.Geometry) -> shapely.Geometry:
    holed = [
        (part, [ring for ring in part.interiors if shapely.Polygon(ring).area >= PILLAR]) for part in polygons_of(floor)
    ]
    return shapely.union_all([shapely.Polygon(part.exterior, holes) for part, holes in holed])


def _main_direction(floor: shapely.Geometry) -> float:
    """Long edges count most. One that is nearly an axis is that axis."""
    edges = np.concatenate([np.diff(ring, axis=0) for ring in boundary_rings(polygons_of(floor))]) @ (1, 1j)
    degrees = math.degrees(np.angle((np.exp(4j * np.angle(edges)) * np.minimum(np.abs(edges), 8) ** 2).sum())) / 4
    return 0.0 if abs(degrees) < 0.5 else round(degrees, 1)


def _cells_in(floor: shapely.Geometry, size: Vec2, cell: float) -> Bools:
    x, y = np.meshgrid(*((np.arange(math.ceil(side / cell)) + 0.5) * cell for side in size), indexing="ij")
    shapely.prepare(floor)
    free = np.asarray(shapely.contains_xy(floor, x, y))
    free[[0, -1]] = free[:, [0, -1]] = False
    return free


def _outlined(cells: Bools, box: tuple[slice, ...], cell: float) -> shapely.Geometry:
    changes = np.diff(np.pad(cells, ((0, 0), (1, 1))).astype(np.int8), axis=1)
    (x, low), (_, high) = np.nonzero(changes > 0), np.nonzero(changes < 0)
    strips = shapely.box(x + box[0].start, low + box[1].start, x + 1 + box[0].start, high + box[1].start)
    return shapely.transform(shapely.union_all(strips), lambda points: points * cell)


def _rooms_in(space: shapely.Geometry, smooth: shapely.Geometry, cell: float) -> list[shapely.Polygon]:
    """The wide parts of a space. Its narrow arms, like a space that is all corridor, belong to no room."""
    if space.area < _LEAST_ROOM:
        return []
    half = float(np.clip(_width(space) / 4, 0.5, 1.3))
    wide = space.simplify(1.5 * cell).buffer(-half, join_style="mitre").buffer(half + cell, join_style="mitre")
    found = []
    for part in polygons_of(wide.intersection(space.buffer(cell / 4, join_style="mitre"))):
        width = _width(part)
        if width >= _CORRIDOR or part.area < _LENGTHS * width**2:
            floors = polygons_of(part.simplify(cell).buffer(-cell / 4, join_style="mitre").intersection(smooth))
            found += [
                floor for floor in floors if floor.area >= max(_LEAST_ROOM, shapely.Polygon(floor.exterior).area / 2)
            ]
    return found


def _width(space: shapely.Geometry) -> float:
    return 2 * float(shapely.maximum_inscribed_circle(space, 0.1).length)


def assemble_on_base(draft: SceneSpec, origin: ProgramOrigin, body: Body, premises: BaseMap) -> World:
    """The base's objects come first, exactly as they are."""
    frame, base = premises.frame, premises.world
    given = as_given(draft.objects.values())
    layout = _bare_layout(premises, body).copy()
    ends = [frame.inward(np.array(end)).tolist() for each in draft.episodes for end in (each.start[:2], each.goal)]
    layout.start([_moved(item, frame, out=False) for item in given], [], [], ends)
    before, nothing = len(layout.objects), shapely.Polygon()
    floors = {
        name: Area(name, floor, nothing, WALL_HEIGHT) for name, floor in zip(draft.rooms, premises.rooms, strict=True)
    }
    land = Land(
        premises.size, dict([*floors.items(), (None, Area(None, premises.rest, nothing, 0.0))]), {}, is_given=True
    )
    orders = {
        name: order if order.yaw is None else replace(order, yaw=order.yaw - frame.yaw)
        for name, order in with_homes(draft).items()
    }
    PlacementSolver(orders, layout, land, origin.seed, time.monotonic() + placement.MAX_SECONDS).solve()
    objects = [*base.objects, *given, *(_moved(item, frame, out=True) for item in layout.objects[before:])]
    refuse_shared_names(objects)
    outlines = {name: canonical_outline(shapely.transform(area.floor, frame.outward)) for name, area in floors.items()}
    return World(
        base.bounds,
        tuple(objects),
        replace(origin, base=premises.base),
        tuple(_raised(room, objects[len(base.objects) :]) for room in rooms_of(draft, outlines, origin.seed)),
        premises.doors,
        tuple(draft.episodes),
        body,
        Report().add("code", draft.warnings),
        ambience=ambience_of(draft, origin.seed),
    )


@lru_cache(maxsize=8)
def _bare_layout(premises: BaseMap, body: Body) -> ObjectLayout:
    layout, frame, doors = ObjectLayout(premises.size, body), premises.frame, []
    for door in premises.passages:
        x, y, _, yaw = frame.pose((*door.centre, 0.0, door.yaw), out=False)
        doors.append(Door(door.id, (x, y), yaw, door.width))
    layout.start([_moved(item, frame, out=False) for item in premises.world.objects], doors, [], [], rough=True)
    return layout


def _raised(room: Room, objects: list[SceneObject]) -> Room:
    """A map gives no heights, so a ceiling is as high as what stands under it needs."""
    floor = shapely.Polygon(room.outline)
    tops = [item.position[2] + item.asset.size[2] for item in objects if shapely.contains_xy(floor, *item.position[:2])]
    return replace(room, height=round_canonical(max([room.height, *tops])))


def _moved(item: SceneObject, frame: SolverFrame, *, out: bool) -> SceneObject:
    x, y, z, yaw = frame.pose((*item.position, item.yaw), out=out)
    return replace(item, position=(x, y, z), yaw=yaw)
