"""The `lidar` sensor: metres from the robot's centre along each beam, up to the lidar's range.

What it can hit is a `LidarOutline` of polylines, seen from above. If the lidar has a `height`, the outline is the
world's cross-section at that height. Otherwise it covers everything within the body's height, and the edges of the
ground and of hazards.

A scan casts no rays. Each edge that faces the robot is projected onto the beams that it spans."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np
from gymnasium import spaces

from simgen.core.kernel import Floats, Floats32, Ints, kernel
from simgen.nav.free_space import boundary_rings
from simgen.sim.context import SimContext
from simgen.sim.noise import LIDAR, normal
from simgen.sim.registry import engine_class
from simgen.sim.robot import Lidar, Robot
from simgen.sim.sensors.base import Observations, Sensor
from simgen.sim.state import EnvStates, ObjectPoses
from simgen.sim.worlds import LoadedWorld
from simgen.world.assets import Asset
from simgen.world.ground import find_hazards
from simgen.world.outlines import silhouette, slice_outline, to_world
from simgen.world.surfaces import asset_triangles, part_triangles
from simgen.world.world import SceneObject, World

# The number of edges that share a bounding box.
_CHUNK = 256
# Polylines are sorted from west to east in bands this many metres wide, so that those of one chunk lie together.
_BAND = 10.0
# Half the thickness of a planar scan, in metres.
_HALF_THICKNESS = 1e-5
_SEPARATOR = np.full((1, 2), np.nan)

_ONE = np.float32(1)
# In revolutions. It is more than the error of `_approximate_bearing`.
_BEARING_PAD = np.float32(0.001)


class LidarOutline(NamedTuple):
    """A set of polylines, each edge of which has open space on its left.

    Attributes:
        points: A row of x and one of y, with NaN between polylines.
        chunks: Row i is the box (x min, y min, x max, y max) around the `_CHUNK` edges from `i * _CHUNK` on.
    """

    points: Floats32
    chunks: Floats32


class LidarBeams(NamedTuple):
    """The beams of a lidar, counter-clockwise in the robot's frame.

    Attributes:
        directions: A unit vector for each beam (beams, 2).
        first: The first beam's bearing, in radians.
        spacing: The radians from one beam to the next.
    """

    directions: Floats
    first: float
    spacing: float


def lidar_beams(lidar: Lidar) -> LidarBeams:
    """Return a lidar's beams. A full circle starts straight ahead, and a smaller arc includes both of its ends."""
    if lidar.arc == 360 or lidar.beams == 1:
        angle_min = 0.0
        spacing = 2 * math.pi / lidar.beams
    else:
        angle_min = -math.radians(lidar.arc) / 2
        spacing = math.radians(lidar.arc) / (lidar.beams - 1)
    angles = angle_min + np.arange(lidar.beams) * spacing
    return LidarBeams(np.column_stack([np.cos(angles), np.sin(angles)]), angle_min, spacing)


class _PushedScene(NamedTuple):
    """The outlines of an episode in which objects were pushed: one of the unmoved objects, one of the moved."""

    serial: int
    world: World
    poses: ObjectPoses
    unmoved: LidarOutline
    moved: LidarOutline


class LidarSensor(Sensor):
    """A planar lidar on the robot's axis, as `simgen.Lidar` describes it."""

    descriptions: ClassVar[Mapping[str, str]] = {
        "lidar": "Metres, counter-clockwise from lidar.first_angle, lidar.spacing apart. "
        "No return is the lidar's range."
    }
    robot_part = "lidar"

    def __init__(self, context: SimContext, names: Sequence[str]) -> None:
        super().__init__(context, names)
        lidar = context.robot.lidar
        _, self._first, self._spacing = lidar_beams(lidar)
        self._max_range = float(lidar.range)
        self._height = lidar.height
        self._noise = float(context.robot.noise.lidar)
        self._outlines = context.scene_cache.add_buffer(partial(static_outline, height=lidar.height))
        self._objects_move = engine_class(context.options.engine).moves_objects
        self._pushed_scenes: dict[int, _PushedScene] = {}
        if self._objects_move:
            context.scene_cache.keep_worlds()

    @staticmethod
    def space(name: str, robot: Robot) -> spaces.Box:
        return spaces.Box(0.0, robot.lidar.range, (robot.lidar.beams,), np.float32)

    def read(self, env_ids: Ints, out: Observations) -> None:
        states = self.context.states
        ranges = out["lidar"]
        _scan_batch(self._outlines.items, states, self._first, self._spacing, self._max_range, ranges, env_ids)
        if self._objects_move:
            for env_id in env_ids.tolist():
                self._rescan_if_pushed(env_id, ranges)
        if self._noise:
            _add_noise(states, self._noise, np.float32(self._max_range), ranges, env_ids)

    def _rescan_if_pushed(self, env_id: int, ranges: Floats32) -> None:
        poses = self.context.object_poses[env_id]
        if poses is None:
            self._pushed_scenes.pop(env_id, None)
            return
        scene = self._pushed_scene(env_id, poses)
        self._pushed_scenes[env_id] = scene
        beams = ranges.shape[1]
        scans = [
            _scan_one(outline, self.context.states, env_id, beams, self._first, self._spacing, self._max_range)
            for outline in (scene.unmoved, scene.moved)
        ]
        ranges[env_id] = np.minimum(*scans)

    def _pushed_scene(self, env_id: int, poses: ObjectPoses) -> _PushedScene:
        """Return an environment's outlines for some object poses, reusing the previous outlines where valid."""
        state = self.context.states[env_id]
        serial = int(state["serial"])
        last = self._pushed_scenes.get(env_id)
        if last is not None and last.serial != serial:
            last = None
        if last is not None and last.poses is poses:
            return last
        world = self.context.scene_cache.world_at(state["cache_index"]) if last is None else last.world
        if last is not None and np.array_equal(last.poses.objects, poses.objects):
            unmoved = last.unmoved
        else:
            unmoved = _unmoved_outline(world, poses.objects.tolist(), self._height)
        return _PushedScene(serial, world, poses, unmoved, _moved_outline(world, poses, self._height))


# Outlines


def static_outline(loaded: LoadedWorld, height: float | None) -> LidarOutline:
    """Return the outline of a world in which nothing has moved."""
    if height is None:
        return _build_outline(boundary_rings(loaded.space.floor))
    return _unmoved_outline(loaded.world, [], height)


def _unmoved_outline(world: World, moved: list[int], height: float | None) -> LidarOutline:
    """Return the outline of a world without the objects whose indices are in `moved`."""
    lines = []
    for index, item in enumerate(world.objects):
        if index not in moved:
            lines += _unmoved_lines(world, item, height)
    return _build_outline(lines + boundary_lines(world, height))


def _moved_outline(world: World, poses: ObjectPoses, height: float | None) -> LidarOutline:
    """Return the outline of the objects that have moved, where they are now."""
    lines = []
    for index, frame in zip(poses.objects.tolist(), poses.frames, strict=True):
        lines += _moved_lines(world, world.objects[index].asset, frame, height)
    return _build_outline(lines)


def boundary_lines(world: World, height: float | None) -> list[Floats]:
    """Return the edges of the ground and of hazards. They stop the body, but a lidar with a `height` misses them."""
    if height is not None:
        return []
    x0, y0, x1, y1 = world.bounds
    ground = np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)], float)
    return [ground, *(ring[::-1] for hazard in find_hazards(world) for ring in boundary_rings(hazard.area))]


def _build_outline(lines: Iterable[Floats]) -> LidarOutline:
    pieces = [_SEPARATOR]
    for line in sorted(lines, key=lambda line: (line[0, 1] // _BAND, line[0, 0])):
        pieces += [line, _SEPARATOR]
    points = np.concatenate(pieces).astype(np.float32)
    chunks = [points[first : first + _CHUNK + 1] for first in range(0, len(points) - 1, _CHUNK)]
    boxes = [(*np.nanmin(chunk, axis=0), *np.nanmax(chunk, axis=0)) for chunk in chunks]
    return LidarOutline(np.ascontiguousarray(points.T), np.array(boxes, np.float32).reshape(-1, 4))


def _unmoved_lines(world: World, item: SceneObject, height: float | None) -> list[Floats]:
    if height is not None and item.asset.mesh is not None:
        return _slice_mesh(to_world(item, asset_triangles(item.asset).corners), height)
    return [_close_clockwise(ring) for ring in silhouette(item, *_height_range(world, height))]


def _moved_lines(world: World, asset: Asset, frame: Floats, height: float | None) -> list[Floats]:
    rotation, origin = frame[:, :3], frame[:, 3]
    if height is not None and asset.mesh is not None:
        return _slice_mesh(asset_triangles(asset).corners @ rotation.T + origin, height)
    low, high = _height_range(world, height)
    rings = (slice_outline(part_triangles(part) @ rotation.T + origin, low, high) for part in asset.parts)
    return [_close_clockwise(ring) for ring in rings if len(ring)]


def _height_range(world: World, height: float | None) -> tuple[float, float]:
    if height is None:
        return float(world.body.clearance), float(world.body.height)
    return height - _HALF_THICKNESS, height + _HALF_THICKNESS


def _close_clockwise(ring: Floats) -> Floats:
    return np.concatenate([ring[:1], ring[::-1]])


def _slice_mesh(triangles: Floats, height: float) -> list[Floats]:
    """Return where triangles (N, 3, xyz) cross a plane. Each piece runs there and back, as a mesh has two sides."""
    ends = np.roll(triangles, -1, axis=1)
    crossing = (triangles[..., 2] < height) != (ends[..., 2] < height)
    a, b = triangles[crossing], ends[crossing]
    points = a[:, :2] + (b[:, :2] - a[:, :2]) * ((height - a[:, 2:]) / (b[:, 2:] - a[:, 2:]))
    return list(points.reshape(-1, 2, 2)[:, [0, 1, 0]])


# Scanning


class _Scratch(NamedTuple):
    """The working arrays of a scan. The beams are tiled three times, so that an edge's range of beams never wraps."""

    local_points: Floats32  # for each point of a chunk: metres ahead, metres to the left, and bearing
    beam_spans: Any  # for each edge of a chunk: the half-open range of beams that may hit it
    facing_edges: Any  # the edges whose spans are not empty
    directions: Floats32  # each beam's cosine and sine
    inverse_ranges: Floats32  # 1 / range, which saves dividing


@kernel
def _scan_batch(
    outlines: Sequence[LidarOutline],
    states: EnvStates,
    angle_min: float,
    spacing: float,
    max_range: float,
    ranges: Floats32,
    env_ids: Ints,
) -> None:
    """Fill some rows of `ranges` (environments, beams)."""
    scratch = _new_scratch(ranges.shape[1], spacing)
    for env_id in env_ids:
        state = states[env_id]
        heading = math.radians(state.yaw) + angle_min
        _project_edges(outlines[state.cache_index], state.x, state.y, heading, spacing, max_range, scratch)
        _resolve_ranges(scratch.inverse_ranges, max_range, ranges[env_id])


@kernel
def _scan_one(
    outline: LidarOutline,
    states: EnvStates,
    env_id: int,
    beams: int,
    angle_min: float,
    spacing: float,
    max_range: float,
) -> Floats32:
    """Return one environment's ranges in an outline of its own."""
    state = states[env_id]
    scratch = _new_scratch(beams, spacing)
    ranges = np.empty(beams, np.float32)
    _project_edges(outline, state.x, state.y, math.radians(state.yaw) + angle_min, spacing, max_range, scratch)
    _resolve_ranges(scratch.inverse_ranges, max_range, ranges)
    return ranges


@kernel
def _add_noise(states: EnvStates, std: float, max_range: np.float32, ranges: Floats32, env_ids: Ints) -> None:
    """Add Gaussian noise to the beams that hit something. The others stay at the lidar's range."""
    for env_id in env_ids:
        for beam in range(ranges.shape[1]):
            error = std * normal(states[env_id], LIDAR)
            if ranges[env_id, beam] < max_range:
                ranges[env_id, beam] = min(max(ranges[env_id, beam] + error, 0.0), max_range)


@kernel
def _new_scratch(beams: int, spacing: float) -> _Scratch:
    directions = np.empty((2, 3 * beams), np.float32)
    for beam in range(beams):
        directions[0, beam::beams] = math.cos(beam * spacing)
        directions[1, beam::beams] = math.sin(beam * spacing)
    return _Scratch(
        np.empty((3, _CHUNK + 1), np.float32),
        np.empty((2, _CHUNK), np.int32),
        np.empty(_CHUNK, np.uint32),
        directions,
        np.empty(3 * beams, np.float32),
    )


@kernel
def _project_edges(
    outline: LidarOutline, x: float, y: float, heading: float, spacing: float, max_range: float, scratch: _Scratch
) -> None:
    """Fill the scratch's `inverse_ranges`, in a frame whose x axis is the first beam, at `heading` radians."""
    local, spans, facing_edges, directions, inverse_ranges = scratch
    points, chunks = outline
    inverse_ranges[:] = 0
    for chunk in range(len(chunks)):
        gap_x = max(chunks[chunk, 0] - x, x - chunks[chunk, 2])
        gap_y = max(chunks[chunk, 1] - y, y - chunks[chunk, 3])
        if max(gap_x, gap_y) > max_range:
            continue
        first_point = chunk * _CHUNK
        num_edges = min(_CHUNK, points.shape[1] - 1 - first_point)
        _to_robot_frame(points, first_point, num_edges + 1, x, y, heading, local)
        _find_beam_spans(local, num_edges, np.int32(len(inverse_ranges) // 3), np.float32(2 * math.pi / spacing), spans)
        # Compacted without a branch. Unsigned indices skip Numba's negative-index check.
        count = np.uint64(0)
        for edge in range(num_edges):
            facing_edges[count] = edge
            count += np.uint64(spans[0, edge] < spans[1, edge])
        for position in range(count):
            edge = facing_edges[position]
            ax, ay = local[0, edge], local[1, edge]
            bx, by = local[0, edge + 1], local[1, edge + 1]
            scale = _ONE / (ax * by - ay * bx)
            beam = np.uint64(spans[0, edge])
            end = np.uint64(spans[1, edge])
            while beam < end:
                side_a = ax * directions[1, beam] - ay * directions[0, beam]
                side_b = by * directions[0, beam] - bx * directions[1, beam]
                # A product in place of a branch, for SIMD.
                hits = np.float32(min(side_a, side_b) >= 0)
                inverse_ranges[beam] = max(inverse_ranges[beam], (side_a + side_b) * scale * hits)
                beam += np.uint64(1)


@kernel
def _resolve_ranges(inverse_ranges: Floats32, max_range: float, ranges: Floats32) -> None:
    """Fill `ranges` with the nearest hit among each beam's three copies."""
    beams = len(ranges)
    for beam in range(beams):
        inverse_range = max(inverse_ranges[beam], max(inverse_ranges[beam + beams], inverse_ranges[beam + 2 * beams]))
        ranges[beam] = min(_ONE / inverse_range, np.float32(max_range))


# The two loops below have no branches and stay in float32, so that they compile to SIMD instructions.
@kernel
def _to_robot_frame(points: Floats32, first: int, count: int, x: float, y: float, yaw: float, local: Floats32) -> None:
    """Fill `local` with each point's metres ahead, metres to the left, and bearing in revolutions plus 1."""
    cos, sin = np.float32(math.cos(yaw)), np.float32(math.sin(yaw))
    x32, y32 = np.float32(x), np.float32(y)
    xs, ys = points[0, first:], points[1, first:]
    aheads, lefts = local[0], local[1]
    bearings = local[2]
    for point in range(count):
        dx, dy = xs[point] - x32, ys[point] - y32
        ahead, left = cos * dx + sin * dy, cos * dy - sin * dx
        bearing = _approximate_bearing(ahead, left) + _ONE
        aheads[point] = ahead
        lefts[point] = left
        bearings[point] = bearing


@kernel
def _find_beam_spans(local: Floats32, edges: int, beams: Any, beams_per_turn: Any, spans: Any) -> None:
    """Fill `spans` with the half-open range of beams that may hit each edge: empty if it faces away or is NaN."""
    aheads, lefts = local[0], local[1]
    bearings = local[2]
    firsts, ends = spans[0], spans[1]
    for edge in range(edges):
        facing = aheads[edge] * lefts[edge + 1] > lefts[edge] * aheads[edge + 1]
        start, end = bearings[edge] - _BEARING_PAD, bearings[edge + 1] + _BEARING_PAD
        end = end + _ONE if end < start else end
        firsts[edge] = _beam_after(start if facing else _ONE, beams, beams_per_turn)
        ends[edge] = _beam_after(end if facing else _ONE, beams, beams_per_turn)


@kernel
def _beam_after(bearing: Any, beams: Any, beams_per_turn: Any) -> Any:
    """Return the index, among the tiled beams, of the first beam past a bearing of 0 to 3 revolutions.

    The lidar has `beams` beams, and `beams_per_turn` of them would fill a full circle.
    """
    turns = np.floor(bearing)
    count = np.float32(beams)
    return np.int32(turns * count + min(np.floor((bearing - turns) * beams_per_turn) + _ONE, count))


@kernel
def _approximate_bearing(x: Any, y: Any) -> Any:
    """Return atan2(y, x) in revolutions, to within 0.0007, at a fraction of the cost."""
    ratio = min(abs(x), abs(y)) / max(abs(x), abs(y))
    bearing = ratio * (np.float32(0.125) + np.float32(0.0435) * (_ONE - ratio))
    bearing = np.float32(0.25) - bearing if abs(y) > abs(x) else bearing
    bearing = np.float32(0.5) - bearing if x < 0 else bearing
    return -bearing if y < 0 else bearing
