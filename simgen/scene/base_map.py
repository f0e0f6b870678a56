"""An imported map as the base of a scene program: finding its rooms once, and furnishing them for each seed."""

import math
import time
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import shapely
from scipy import ndimage

from simgen.core.errors import InputError
from simgen.core.kernel import Bools, Floats, Ints
from simgen.nav.free_space import FreeSpace, boundary_rings
from simgen.scene.appearance import build_rooms, choose_ambience
from simgen.scene.arguments import MAX_EXTENT
from simgen.scene.assemble import require_unique_ids, with_preferred_rooms
from simgen.scene.floor_plan.building import canonical_outline
from simgen.scene.geometry import Pose, cos_sin, polygons_of, top_of
from simgen.scene.room_segmentation import PILLAR_AREA, Passage, segment_rooms
from simgen.scene.solver import placement
from simgen.scene.solver.areas import FloorArea, FloorMap
from simgen.scene.solver.layout import ObjectLayout, objects_with_poses
from simgen.scene.solver.placement import PlacementSolver
from simgen.scene.spec import WALL_HEIGHT, SceneSpec
from simgen.world.assets import Vec2
from simgen.world.findings import Report
from simgen.world.hashing import round_canonical
from simgen.world.navigation import Body
from simgen.world.origin import ImportedBase, ImportOrigin, Origin, ProgramOrigin
from simgen.world.world import Door, Room, SceneObject, World

# In metres, or m² for an area.
_MIN_CELL = 0.1
_MIN_ROOM_AREA = 4.0
_MAX_DOOR_WIDTH = 1.9
_BODY_INFLATION = 0.14
_MAX_CORRIDOR_WIDTH = 3.0

_MIN_CORRIDOR_ASPECT = 2.2
_MAX_CELLS = 1_500_000


@dataclass(frozen=True)
class SolverFrame:
    """The frame in which a map is furnished. Its axes run along the main walls, `yaw` degrees from the map's.

    Its origin is at `corner` along those axes, so that no coordinate of the floor is negative.
    """

    yaw: float
    corner: Vec2 = (0.0, 0.0)

    def from_map(self, points: Floats) -> Floats:
        return np.asarray(points @ self._axes.T - self.corner)

    def to_map(self, points: Floats) -> Floats:
        return np.asarray((points + self.corner) @ self._axes)

    def pose_from_map(self, pose: Pose) -> Pose:
        x, y = self.from_map(np.array(pose[:2])).tolist()
        return round_canonical(x), round_canonical(y), pose[2], round_canonical((pose[3] - self.yaw) % 360)

    def pose_to_map(self, pose: Pose) -> Pose:
        x, y = self.to_map(np.array(pose[:2])).tolist()
        return round_canonical(x), round_canonical(y), pose[2], round_canonical((pose[3] + self.yaw) % 360)

    def object_from_map(self, item: SceneObject) -> SceneObject:
        x, y, z, yaw = self.pose_from_map((*item.position, item.yaw))
        return replace(item, position=(x, y, z), yaw=yaw)

    def object_to_map(self, item: SceneObject) -> SceneObject:
        x, y, z, yaw = self.pose_to_map((*item.position, item.yaw))
        return replace(item, position=(x, y, z), yaw=yaw)

    @property
    def _axes(self) -> Floats:
        cos, sin = cos_sin(self.yaw)
        return np.array([(cos, sin), (-sin, cos)])


@dataclass(frozen=True, eq=False)
class BaseMap:
    """An imported world with the rooms that were found in it.

    Attributes:
        base: The record of the world that goes into the origin of each variation.
        size: The extent of the floor, in the solver's frame.
        rooms: The floor of each room, in the solver's frame. It is smoothed, and inset from a noisy map's walls.
        other_floor: The rest of the floor that the body can reach, such as corridors, in the solver's frame.
        passages: The narrow places between rooms and corridors, in the map's frame. The solver keeps them clear.
        doors: The passages that become the world's doors, and which the navigation check therefore tests.
    """

    world: World
    base: ImportedBase
    frame: SolverFrame
    size: Vec2
    rooms: tuple[shapely.Polygon, ...]
    other_floor: shapely.Geometry
    passages: tuple[Door, ...]
    doors: tuple[Door, ...] = ()


def require_import_origin(origin: Origin) -> ImportOrigin:
    if not isinstance(origin, ImportOrigin):
        raise InputError("A base holds only worlds from `simgen import`. To change a generated one, use `simgen edit`.")
    return origin


def inflate_body(body: Body) -> Body:
    """A wider body. The solver keeps only passages with a margin open, so it furnishes only what this body reaches."""
    return replace(body, radius=min(body.radius + _BODY_INFLATION, 5))


def analyse_base_map(world: World, body: Body) -> BaseMap:
    """Find the rooms and passages in the part of an imported world where its episodes start."""
    origin = require_import_origin(world.origin)
    space = FreeSpace(replace(world, body=inflate_body(body)))
    if not space.regions:
        width = 2 * body.radius
        raise InputError(f"{origin.file} has no room for a body {width:g} m wide. Give a smaller `body=`.")
    starts = np.array([episode.start[:2] for episode in world.episodes]).reshape(-1, 2)
    main_region = max(space.regions, key=lambda region: shapely.contains_xy(region, *starts.T).sum())
    floor = shapely.MultiPolygon([main_region]).buffer(space.radius * 1.5, quad_segs=2).intersection(space.floor)
    noise = 1.5 * origin.cell if origin.cell and origin.cell <= 0.15 else 0.02

    yaw = _dominant_wall_angle(floor.simplify(2 * noise))
    x0, y0, x1, y1 = shapely.transform(floor, SolverFrame(yaw).from_map).bounds
    if max(x1 - x0, y1 - y0) > MAX_EXTENT:
        raise InputError(f"{origin.file} is over {MAX_EXTENT:g} m across, which is too large to furnish. Crop it.")
    frame = SolverFrame(yaw, (math.floor(x0) - 1.0, math.floor(y0) - 1.0))
    size = (x1 - x0 + 3, y1 - y0 + 3)
    floor = shapely.transform(floor, frame.from_map)

    cell = max(_MIN_CELL, math.sqrt(size[0] * size[1] / _MAX_CELLS))
    labels, passages = segment_rooms(_rasterize(floor, size, cell), cell)
    smooth = _without_pillars(floor).simplify(noise).buffer(-noise / 2, join_style="mitre").simplify(noise / 2)
    rooms = tuple(room for segment in _segment_shapes(labels, cell) for room in _rooms_in(segment, smooth, cell))
    return BaseMap(
        world=world,
        base=ImportedBase(origin, replace(world, episodes=()).hash, len(world.objects)),
        frame=frame,
        size=size,
        rooms=rooms,
        other_floor=shapely.MultiPolygon(polygons_of(smooth.difference(shapely.union_all(rooms)))),
        passages=_doorways(passages, cell, frame),
    )


def _dominant_wall_angle(floor: shapely.Geometry) -> float:
    """The circular mean of a floor's edge directions modulo 90 degrees, weighted to long edges. Snaps to 0 if near."""
    edges = np.concatenate([np.diff(ring, axis=0) for ring in boundary_rings(polygons_of(floor))]) @ (1, 1j)
    weights = np.minimum(np.abs(edges), 8) ** 2
    # Edges are complex numbers. Multiplying their angles by 4 makes directions 90 degrees apart coincide.
    degrees = math.degrees(np.angle((np.exp(4j * np.angle(edges)) * weights).sum())) / 4
    return 0.0 if abs(degrees) < 0.5 else round(degrees, 1)


def _rasterize(floor: shapely.Geometry, size: Vec2, cell: float) -> Bools:
    """Whether each cell's centre is on the floor, indexed by x and then y. The border never is."""
    x, y = np.meshgrid(*((np.arange(math.ceil(side / cell)) + 0.5) * cell for side in size), indexing="ij")
    shapely.prepare(floor)
    free = np.asarray(shapely.contains_xy(floor, x, y))
    free[[0, -1]] = False
    free[:, [0, -1]] = False
    return free


def _without_pillars(floor: shapely.Geometry) -> shapely.Geometry:
    parts = []
    for part in polygons_of(floor):
        holes = [ring for ring in part.interiors if shapely.Polygon(ring).area >= PILLAR_AREA]
        parts.append(shapely.Polygon(part.exterior, holes))
    return shapely.union_all(parts)


def _segment_shapes(labels: Ints, cell: float) -> list[shapely.Geometry]:
    """The cells of each label above 0, as one shape in metres."""
    numbers = np.unique(labels, return_inverse=True)[1].reshape(labels.shape)
    shapes = []
    for number, (x_slice, y_slice) in enumerate(ndimage.find_objects(numbers), 1):
        cells = numbers[x_slice, y_slice] == number
        changes = np.diff(np.pad(cells, ((0, 0), (1, 1))).astype(np.int8), axis=1)
        x, run_starts = np.nonzero(changes > 0)
        _, run_ends = np.nonzero(changes < 0)
        x = x + x_slice.start
        runs = shapely.box(x, run_starts + y_slice.start, x + 1, run_ends + y_slice.start)
        shapes.append(shapely.transform(shapely.union_all(runs), lambda points: points * cell))
    return shapes


def _rooms_in(segment: shapely.Geometry, smooth_floor: shapely.Geometry, cell: float) -> list[shapely.Polygon]:
    """The wide parts of a segment, by a morphological opening. Its narrow arms and its corridors belong to no room."""
    if segment.area < _MIN_ROOM_AREA:
        return []
    radius = float(np.clip(_inscribed_width(segment) / 4, 0.5, 1.3))
    opened = segment.simplify(1.5 * cell).buffer(-radius, join_style="mitre").buffer(radius + cell, join_style="mitre")
    rooms = []
    for part in polygons_of(opened.intersection(segment.buffer(cell / 4, join_style="mitre"))):
        width = _inscribed_width(part)
        if width < _MAX_CORRIDOR_WIDTH and part.area >= _MIN_CORRIDOR_ASPECT * width**2:
            continue
        for floor in polygons_of(part.simplify(cell).buffer(-cell / 4, join_style="mitre").intersection(smooth_floor)):
            if floor.area >= max(_MIN_ROOM_AREA, shapely.Polygon(floor.exterior).area / 2):
                rooms.append(floor)
    return rooms


def _inscribed_width(shape: shapely.Geometry) -> float:
    return 2 * float(shapely.maximum_inscribed_circle(shape, 0.1).length)


def _doorways(passages: list[Passage], cell: float, frame: SolverFrame) -> tuple[Door, ...]:
    """The passages that are no wider than a door, in the map's frame."""
    doors: list[Door] = []
    for passage in passages:
        if passage.width * cell <= _MAX_DOOR_WIDTH:
            pose = (passage.x + 0.5) * cell, (passage.y + 0.5) * cell, 0, math.degrees(passage.across)
            x, y, _, yaw = frame.pose_to_map(pose)
            doors.append(Door(f"doorway_{len(doors) + 1}", (x, y), yaw, round_canonical(passage.width * cell)))
    return tuple(doors)


def assemble_on_base(scene: SceneSpec, origin: ProgramOrigin, body: Body, base_map: BaseMap) -> World:
    """Place a scene's objects on a base, and return the unchecked world. The base's objects come first, unchanged."""
    frame = base_map.frame
    given = objects_with_poses(scene.objects.values())
    layout = _unfurnished_layout(base_map, body).copy()
    episode_ends = [frame.from_map(np.array(end)).tolist() for end in scene.episode_ends]
    layout.add_given([frame.object_from_map(item) for item in given], episode_ends=episode_ends)
    given_count = len(layout.objects)

    room_floors = dict(zip(scene.rooms, base_map.rooms, strict=True))
    no_walls = shapely.Polygon()
    floors: dict[str | None, FloorArea] = {
        name: FloorArea(name, floor, no_walls, WALL_HEIGHT) for name, floor in room_floors.items()
    }
    floors[None] = FloorArea(None, base_map.other_floor, no_walls, 0.0)
    floor_map = FloorMap(base_map.size, floors, regions={}, is_imported=True)
    specs = {
        name: spec if spec.yaw is None else replace(spec, yaw=spec.yaw - frame.yaw)
        for name, spec in with_preferred_rooms(scene).items()
    }
    PlacementSolver(specs, layout, floor_map, origin.seed, time.monotonic() + placement.MAX_SECONDS).solve()

    added = given + [frame.object_to_map(item) for item in layout.objects[given_count:]]
    objects = [*base_map.world.objects, *added]
    require_unique_ids(objects)
    outlines = {name: canonical_outline(shapely.transform(floor, frame.to_map)) for name, floor in room_floors.items()}
    return World(
        bounds=base_map.world.bounds,
        objects=tuple(objects),
        origin=replace(origin, base=base_map.base),
        rooms=tuple(_fit_ceiling(room, added) for room in build_rooms(scene, outlines, origin.seed)),
        doors=base_map.doors,
        episodes=tuple(scene.episodes),
        body=body,
        report=Report().add("code", scene.warnings),
        ambience=choose_ambience(scene, origin.seed),
    )


@lru_cache(maxsize=8)
def _unfurnished_layout(base_map: BaseMap, body: Body) -> ObjectLayout:
    frame = base_map.frame
    doors = []
    for door in base_map.passages:
        x, y, _, yaw = frame.pose_from_map((*door.centre, 0.0, door.yaw))
        doors.append(Door(door.id, (x, y), yaw, door.width))
    layout = ObjectLayout(base_map.size, body)
    layout.add_given([frame.object_from_map(item) for item in base_map.world.objects], doors, solid_walls=True)
    return layout


def _fit_ceiling(room: Room, objects: list[SceneObject]) -> Room:
    """A map gives no heights, so a ceiling is raised to clear whatever stands under it."""
    floor = shapely.Polygon(room.outline)
    tops = [top_of(item) for item in objects if shapely.contains_xy(floor, *item.position[:2])]
    return replace(room, height=round_canonical(max([room.height, *tops])))
