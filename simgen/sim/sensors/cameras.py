"""A world as the cameras read it.

A thing is an object or a ceiling. It has a model, which all things of one asset share, and a box in the world for that
to fill. `culling.py` describes blocks and boxes.

A robot's camera as the kernels read it.

Drawing a world on a canvas, from front to back, so that most of what is hidden is never looked at.

One frame, from the bare canvas to its pictures.

Noise on pictures. A frame needs thousands of normal numbers, so they are looked up in a table of quantiles.

Pictures of worlds from poses: the one way in to the kernels of this package.

The sensors `rgb`, `depth` and `semantic`, which share one drawing of each frame.

One slot's view in colour, large enough to look at, whatever its sensors are.
"""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from simgen.core.kernel import Bytes, Floats, Floats32, Ints, kernel
from simgen.core.parallel.pool import available_cores
from simgen.render.camera.culling import (
    BOX_FIELDS,
    SIGHTING,
    Frame,
    around_blocks,
    in_blocks,
    neighbourly_order,
    seen_frame,
    seen_patch,
    seen_vector,
    sight_boxes,
    sight_triangles,
    turned,
)
from simgen.render.camera.framebuffer import (
    BufferPool,
    Canvas,
    aim,
    develop,
    is_hidden,
    tile_index,
    tile_rows,
    tile_v,
    uncovered,
)
from simgen.render.camera.primitives import (
    BOX,
    PAINT,
    draw_box,
    draw_hull,
    draw_round,
    draw_triangle,
    hull_scratch,
    unit_frame,
)
from simgen.render.camera.scene import (
    SOLID_FIELDS,
    SOLIDS,
    TRIANGLE_FIELDS,
    MeshStore,
    PackedModel,
    ceiling_model,
    floor_model,
    solid_models,
)
from simgen.render.camera.shading import SUN, finish, lit, textures, weather_of
from simgen.render.camera.simd import (
    LANES,
    Pointer,
    Triple,
    ahead,
    aligned,
    as_bytes,
    as_ints,
    claim,
    least,
    lowest_bit,
    most,
    pointer,
    store,
    where,
    whole,
)
from simgen.render.geometry import ceiling_surfaces
from simgen.sim.categories import CATEGORY_COUNT, CEILING, FLOOR, NOTHING, category_id
from simgen.sim.context import SimContext
from simgen.sim.noise import DEPTH, RGB, random_bits
from simgen.sim.robot import Noise, Robot
from simgen.sim.scene_cache import PerWorldBuffer
from simgen.sim.sensors.base import Observations, ThreadedSensor
from simgen.sim.state import EnvStates, ObjectPoses
from simgen.sim.threads import run_parallel
from simgen.sim.worlds import LoadedWorld
from simgen.world.assets import UNSCALED
from simgen.world.world import World

START, COUNT, KIND, LABEL = range(4)
"""The columns of `things`. A model starts at that place in `models`, or if it is negative at `~start` in the store."""
PAINTED, GROUND_LOOK, MOST_PLANES = range(3)
"""The `facts`: how many triangles `paint` has, the look of the bare ground, and the most planes that a hull has."""

_NOTHING = np.empty(0, np.float32)


class Scenery(NamedTuple):
    """`boxes` are the things', and each of `groups` holds a block of them.

    Object i is thing `places[i]`, and `bounds[i]` is its box in its asset's frame. `paint` is the model of what lies
    on the ground, in the world's frame.
    """

    groups: Floats32
    boxes: Floats32
    things: Ints
    models: Floats32
    places: Ints
    bounds: Floats32
    paint: Floats32
    facts: Ints
    weather: Floats32


def build_camera_scene(world: World, store: MeshStore, coloured: bool = True) -> Scenery:
    """Unless it is `coloured`, it lacks what only colour pictures need."""
    assets = {id(item.asset): item.asset for item in world.objects if item.asset.mesh is None}
    hulls, solids = solid_models(list(assets.values()))
    meshes = dict.fromkeys(item.asset.mesh for item in world.objects if item.asset.mesh is not None)
    found = dict(zip([*assets, *meshes], [*solids, *map(store.model, meshes)], strict=True))
    roofs = [
        ceiling_model(sheet) for sheet in ceiling_surfaces(world) if sheet.finish.material != "glow" and sheet.area.area
    ]
    models = [*(found[item.asset.mesh or id(item.asset)] for item in world.objects), *roofs]

    floats, starts = _end_to_end(hulls, [*found.values(), *roofs])
    labels = [*(category_id(item.category) for item in world.objects), *[CEILING] * len(roofs)]
    things = [(starts[id(model)], model.count, model.kind, label) for model, label in zip(models, labels, strict=True)]
    stretches = [UNSCALED if item.asset.mesh is None else item.asset.mesh_scale for item in world.objects]
    bounds = np.reshape([model.box for model in models], (-1, 4, 3))
    bounds[: len(stretches)] *= np.reshape(stretches, (-1, 1, 3))
    boxes = _posed(bounds, np.array([*((*o.position, o.yaw) for o in world.objects), *[(0, 0, 0, 0)] * len(roofs)]))
    order = neighbourly_order(boxes[:, 3] * (1, 1, 0))
    blocks = in_blocks(boxes[order])
    ground, paint = floor_model(world) if coloured else (0, None)
    return Scenery(
        around_blocks(blocks, len(order)),
        blocks,
        np.array(things, np.int64).reshape(-1, 4)[order],
        floats,
        np.argsort(order)[: len(world.objects)],
        bounds[: len(world.objects)].astype(np.float32),
        paint.floats if paint else _NOTHING,
        np.array([paint.count if paint else 0, ground, max(int(hull[0]) for hull in hulls)], np.int64),
        weather_of(world.ambience, bool(world.rooms)) if coloured else _NOTHING,
    )


def _end_to_end(hulls: list[Floats32], models: list[PackedModel]) -> tuple[Floats32, dict[int, int]]:
    """All their floats, and the `START` of each model by its `id`."""
    ends = accumulate((len(model.floats) for model in models), initial=sum(map(len, hulls)))
    starts = {id(m): end if m.stored_at is None else ~m.stored_at for m, end in zip(models, ends, strict=False)}
    # A load reads sixteen floats, however few are wanted.
    return np.concatenate([*hulls, *(model.floats for model in models), np.zeros(LANES, np.float32)]), starts


def _posed(bounds: Floats, poses: Floats) -> Floats:
    x, y, z = bounds.transpose(2, 0, 1)
    poses = poses.reshape(-1, 4)
    cos, sin = np.cos(np.radians(poses[:, 3:])), np.sin(np.radians(poses[:, 3:]))
    boxes = np.stack([cos * x - sin * y, sin * x + cos * y, z], axis=2)
    boxes[:, 3] += poses[:, :3]
    return boxes


@kernel
def shifted(scenery: Scenery, objects: Ints, frames: Floats) -> tuple[Floats32, Floats32]:
    """The `groups` and `boxes` once some objects have moved. See `Shifts`."""
    boxes = scenery.boxes.copy()
    for n in range(len(objects)):
        thing, own = scenery.places[objects[n]], scenery.bounds[objects[n]]
        for vector in range(4):
            for axis in range(3):
                value = frames[n, axis, 3] if vector == 3 else 0.0
                for k in range(3):
                    value += frames[n, axis, k] * own[vector, k]
                boxes[thing // LANES, 3 * vector + axis, thing % LANES] = value
    return around_blocks(boxes, len(scenery.things)), boxes


class Lens(NamedTuple):
    """A pixel is `pitch` wide at a depth of 1. `tilt` is in radians, upwards, and depth is cut off at `reach`."""

    rows: int
    columns: int
    pitch: float
    height: float
    tilt: float
    reach: float
    rgb_noise: float
    depth_noise: float


def lens_of(robot: Robot) -> Lens:
    camera, noise = robot.camera, robot.noise
    pitch = 2 * math.tan(math.radians(camera.fov) / 2) / camera.resolution[1]
    numbers = (
        pitch,
        robot.eye_height,
        math.radians(camera.pitch),
        float(np.float32(camera.range)),
        noise.rgb,
        noise.depth,
    )
    return Lens(*camera.resolution, *map(float, numbers))


@kernel
def camera_frame(pose: Triple, lens: Lens) -> Frame:
    """The frame that takes the world to the camera."""
    cos, sin = math.cos(math.radians(pose[2])), math.sin(math.radians(pose[2]))
    level, rise = math.cos(lens.tilt), math.sin(lens.tilt)
    east, north, up = (sin, rise * cos, level * cos), (-cos, rise * sin, level * sin), (0.0, -level, rise)
    origin = turned((east, north, up, up), (-pose[0], -pose[1], -lens.height))
    return single(east), single(north), single(up), single(origin)


@kernel
def single(a: Triple) -> Triple:
    """In float32."""
    return np.float32(a[0]), np.float32(a[1]), np.float32(a[2])


BINS = 64
_BLOCK = BOX_FIELDS * LANES


class Scratch(NamedTuple):
    """A sighting for each block of `things`, two more, and room for a hull's planes.

    Things are sorted into `BINS` by distance: `firsts` has each bin's first, and `nexts` what follows each thing.
    """

    things: Pointer
    outer: Pointer
    inner: Pointer
    planes: Pointer
    firsts: Pointer
    nexts: Pointer


@kernel
def draw_ground(canvas: Canvas, look: int) -> None:
    """Begin a frame."""
    seen = lit(canvas, look, canvas.up) if canvas.coloured else 0
    for row in range(tile_rows(canvas)):
        nearness = canvas.ground[1] * tile_v(canvas, row) + canvas.ground[2]
        nearness, label = most(nearness, 0.999 / canvas.far), where(nearness > 0.0, FLOOR, NOTHING)
        paint = where(label == FLOOR, seen, 0)
        for column in range(canvas.across):
            index = tile_index(canvas, row, column)
            store(canvas.nearness, index, nearness)
            if canvas.coloured:
                store(canvas.looks, index, paint)
            if canvas.labelled:
                store(canvas.labels, index, label)


@kernel
def sort_things(canvas: Canvas, groups: Pointer, boxes: Pointer, count: int, frame: Frame, scratch: Scratch) -> None:
    """Put the things that are in view into bins."""
    for place in range(0, BINS, LANES):
        store(scratch.firsts, place, -1)
    blocks = (count + LANES - 1) >> 4
    for first in range(0, blocks, LANES):
        found = sight_boxes(canvas, ahead(groups, first * BOX_FIELDS), LANES, blocks - first, frame, scratch.outer)
        while found:
            block, found = first + lowest_bit(found), found & (found - 1)
            sighting = ahead(scratch.things, block * SIGHTING)
            seen = sight_boxes(canvas, ahead(boxes, block * _BLOCK), LANES, count - block * LANES, frame, sighting)
            while seen:
                lane, seen = lowest_bit(seen), seen & (seen - 1)
                # A float's exponent and first two bits make four bins for each doubling, from a quarter of a metre.
                place = min(max((as_ints(sighting)[SIGHTING - LANES + lane] >> 21) - 4 * 125, 0), BINS - 1)
                scratch.nexts[block * LANES + lane] = scratch.firsts[place]
                scratch.firsts[place] = block * LANES + lane


@kernel
def draw_things(canvas: Canvas, things: Pointer, models: Pointer, stored: Pointer, scratch: Scratch) -> None:
    for place in range(BINS):
        thing = scratch.firsts[place]
        while thing >= 0:
            sighting, lane, row = ahead(scratch.things, (thing >> 4) * SIGHTING), thing & 15, ahead(things, 4 * thing)
            thing = scratch.nexts[thing]
            if is_hidden(canvas, seen_patch(sighting, lane)):
                continue
            frame = seen_frame(sighting, lane)
            model = ahead(models, row[START]) if row[START] >= 0 else ahead(stored, ~row[START])
            if row[KIND] == SOLIDS:
                _draw_solids(canvas, frame, model, row[COUNT], row[LABEL], models, scratch)
            else:
                _draw_triangles(canvas, frame, model, row[COUNT], row[KIND], row[LABEL], scratch)


@kernel
def _draw_solids(
    canvas: Canvas, frame: Frame, model: Pointer, count: int, label: int, models: Pointer, scratch: Scratch
) -> None:
    for first in range(0, count, LANES):
        block, stride = ahead(model, first * SOLID_FIELDS), min(LANES, count - first)
        seen = sight_boxes(canvas, block, stride, stride, frame, scratch.inner)
        while seen:
            lane, seen = lowest_bit(seen), seen & (seen - 1)
            patch = uncovered(canvas, seen_patch(scratch.inner, lane))
            if patch.top > patch.bottom:
                continue
            look, shape = as_ints(block)[BOX_FIELDS * stride + lane], as_ints(block)[(BOX_FIELDS + 1) * stride + lane]
            unit = unit_frame(seen_frame(scratch.inner, lane))
            if shape == BOX:
                draw_box(canvas, patch, unit, look, label)
            elif shape > BOX:
                draw_round(canvas, patch, unit, shape, look, label)
            else:
                draw_hull(canvas, patch, unit, ahead(models, -shape), look, label, scratch.planes)


@kernel
def draw_paint(canvas: Canvas, frame: Frame, model: Pointer, count: int, scratch: Scratch) -> None:
    """Colour what shows of the ground, once all that stands on it is drawn."""
    _draw_triangles(canvas, frame, model, count, PAINT, FLOOR, scratch)


@kernel
def _draw_triangles(
    canvas: Canvas, frame: Frame, model: Pointer, count: int, kind: int, label: int, scratch: Scratch
) -> None:
    blocks = (count + LANES - 1) >> 4
    triangles = ahead(model, ((blocks + LANES - 1) >> 4) * _BLOCK)
    for first in range(0, blocks, LANES):
        found = sight_boxes(canvas, ahead(model, first * BOX_FIELDS), LANES, blocks - first, frame, scratch.outer)
        while found:
            place, found = lowest_bit(found), found & (found - 1)
            if is_hidden(canvas, seen_patch(scratch.outer, place)):
                continue
            block, sighting = ahead(triangles, (first + place) * TRIANGLE_FIELDS * LANES), scratch.inner
            seen = sight_triangles(canvas, block, count - (first + place) * LANES, frame, sighting)
            while seen:
                lane, seen = lowest_bit(seen), seen & (seen - 1)
                patch, look = uncovered(canvas, seen_patch(sighting, lane)), as_ints(block)[9 * LANES + lane]
                if patch.top <= patch.bottom:
                    corners = (
                        seen_vector(sighting, lane, 0),
                        seen_vector(sighting, lane, 1),
                        seen_vector(sighting, lane, 2),
                    )
                    draw_triangle(canvas, patch, corners, kind, look, label)


_HORIZON = 1e6


class Sources(NamedTuple):
    """A `Scenery`, the `stored` meshes and the textures."""

    groups: Pointer
    boxes: Pointer
    things: Pointer
    thing_count: int
    models: Pointer
    stored: Pointer
    paint: Pointer
    facts: Pointer
    weather: Pointer
    textures: Pointer


class Outputs(NamedTuple):
    """The pictures of all slots."""

    rgb: Pointer
    depth: Pointer
    semantic: Pointer
    has_rgb: bool
    has_depth: bool
    has_semantic: bool


@kernel
def expose(
    groups: Pointer, boxes: Pointer, own: Sources, pose: Triple, lens: Lens, memory: Pointer, out: Outputs, slot: int
) -> None:
    """`groups` and `boxes` say where the things are now. A pose is x, y and yaw in degrees."""
    frame, start, layer, weather = camera_frame(pose, lens), aligned(memory), _layer(lens), own.weather
    far = _HORIZON if out.has_rgb or out.has_semantic else lens.reach
    sun = turned(frame, (weather[SUN], weather[SUN + 1], weather[SUN + 2])) if out.has_rgb else frame[2]
    canvas = Canvas(
        nearness=start,
        looks=as_ints(ahead(start, layer)),
        labels=as_ints(ahead(start, 2 * layer)),
        us=ahead(start, 3 * layer),
        vs=ahead(start, 3 * layer + LANES * _across(lens)),
        coloured=out.has_rgb,
        labelled=out.has_semantic,
        rows=lens.rows,
        columns=lens.columns,
        across=_across(lens),
        pitch=np.float32(lens.pitch),  # type: ignore[arg-type]
        far=far,
        east=frame[0],
        up=frame[2],
        sun=sun,
        ground=single((0.0, -frame[2][1] / lens.height, -frame[2][2] / lens.height)),
    )
    scratch = _carve(ahead(start, _canvas_size(lens)), own.thing_count // LANES + 1)
    aim(canvas)
    draw_ground(canvas, own.facts[GROUND_LOOK])
    sort_things(canvas, groups, boxes, own.thing_count, frame, scratch)
    draw_things(canvas, own.things, own.models, own.stored, scratch)
    at, spare = slot * lens.rows * lens.columns, scratch.outer
    depths = ahead(out.depth, at) if out.has_depth else start
    if out.has_rgb:
        eye, colours = (pose[0], pose[1], lens.height), ahead(out.rgb, 3 * at)
        draw_paint(canvas, frame, own.paint, own.facts[PAINTED], scratch)
        finish(canvas, eye, frame[1], weather, own.textures, scratch.planes, (colours, depths))
        develop(canvas, canvas.looks, None, colours, 3, as_bytes(spare))
    if out.has_depth:
        develop(canvas, canvas.nearness, lens.reach, depths, 1, spare)
    if out.has_semantic:
        develop(canvas, canvas.labels, None, ahead(out.semantic, at), 1, as_ints(spare))


@kernel
def memory_needed(lens: Lens, own: Sources) -> int:
    """In floats: some to align the rest, the canvas, and what `_carve` hands out."""
    blocks, planes = own.thing_count // LANES + 1, max(hull_scratch(own.facts[MOST_PLANES]), 2 * LANES * _across(lens))
    return LANES + _canvas_size(lens) + SIGHTING * (blocks + 2) + BINS + LANES * blocks + planes


@kernel
def _across(lens: Lens) -> int:
    """Tiles in a row. Pictures are developed four tiles at a time."""
    return 4 * ((lens.columns + LANES - 1) // LANES)


@kernel
def _layer(lens: Lens) -> int:
    """The size of a layer of the canvas, with a gap, so that the layers do not compete for the same lines of cache."""
    return LANES * (_across(lens) * ((lens.rows + 3) // 4) + 21)


@kernel
def _canvas_size(lens: Lens) -> int:
    return 3 * _layer(lens) + LANES * (_across(lens) + (lens.rows + 3) // 4)


@kernel
def _carve(memory: Pointer, blocks: int) -> Scratch:
    outer = ahead(memory, blocks * SIGHTING)
    firsts = as_ints(ahead(outer, 2 * SIGHTING))
    planes = ahead(outer, 2 * SIGHTING + BINS + LANES * blocks)
    return Scratch(memory, outer, ahead(outer, SIGHTING), planes, firsts, ahead(firsts, BINS))


_BITS = 12
_PER_DRAW = 64 // _BITS


@cache
def quantiles() -> Floats32:
    normal = NormalDist()
    return np.array([normal.inv_cdf((n + 0.5) / 2**_BITS) for n in range(2**_BITS)], np.float32)


@kernel
def _errors(slot: Any, kind: int, table: Floats32, count: int) -> Floats32:
    errors = np.empty(count + _PER_DRAW, np.float32)
    for first in range(0, count, _PER_DRAW):
        bits = random_bits(slot, kind)
        for n in range(_PER_DRAW):
            errors[first + n] = table[(bits >> np.uint64(_BITS * n)) & np.uint64(2**_BITS - 1)]
    return errors


@kernel
def roughen_depth(slot: Any, table: Floats32, share: float, reach: float, depths: Floats32) -> None:
    """A pixel that shows nothing within reach stays at that."""
    errors, deviation, limit = _errors(slot, DEPTH, table, len(depths)), np.float32(share), np.float32(reach)
    for n in range(len(depths)):
        depth = depths[n] + depths[n] * deviation * errors[n]
        depths[n] = min(max(depth, np.float32(0)), limit) if depths[n] < limit else limit


@kernel
def roughen_colours(slot: Any, table: Floats32, deviation: float, levels: Bytes) -> None:
    errors, scale = _errors(slot, RGB, table, len(levels)), np.float32(deviation)
    for n in range(len(levels)):
        levels[n] = least(most(whole(scale * errors[n] + np.float32(levels[n]) + np.float32(0.5)), 0), 255)


# Helpers leave so many to the calling thread, which then need not sleep and wake to see them finish.
_PIXELS_LEFT = 4 * 64 * 64

_NO_TEXTURES, _NO_QUANTILES = np.empty(0, np.uint8), np.empty(0, np.float32)


class CameraImages(NamedTuple):
    """A picture for each slot, or none at all of a kind that is not wanted."""

    rgb: Bytes = np.empty((0, 0, 0, 3), np.uint8)
    depth: Floats32 = np.empty((0, 0, 0, 1), np.float32)
    semantic: NDArray[np.int32] = np.empty((0, 0, 0), np.int32)


class Pushes(NamedTuple):
    """Every slot's `ObjectPoses`, end to end. Slot i has those from `ends[i]` to `ends[i + 1]`."""

    ends: Ints
    objects: Ints
    frames: Floats


def pushes_of(object_poses: Sequence[ObjectPoses | None]) -> Pushes:
    some = [each for each in object_poses if each is not None]
    return Pushes(
        np.cumsum([0, *(0 if each is None else len(each.objects) for each in object_poses)], dtype=np.int64),
        np.concatenate([np.empty(0, np.int64), *(each.objects for each in some)]),
        np.concatenate([np.empty((0, 3, 4)), *(each.frames for each in some)]),
    )


def shoot(
    sceneries: Sequence[Scenery],
    store: MeshStore,
    states: EnvStates,
    pushes: Pushes,
    env_ids: Ints,
    lens: Lens,
    out: CameraImages,
    threads: int = 1,
    meanwhile: Callable[[], None] = lambda: None,
) -> None:
    """Draw what the slots `which` see. `sceneries` is a typed list by their `place`, coloured if `out` has `rgb`.

    This thread calls `meanwhile` before it joins the others.
    """
    texels = textures() if len(out.rgb) else _NO_TEXTURES
    normals = quantiles() if lens.rgb_noise or lens.depth_noise else _NO_QUANTILES
    taken = np.zeros(1, np.int64)
    work = partial(_shoot_rest, sceneries, store.floats, texels, normals, states, pushes, env_ids, taken, lens, out)

    def own() -> None:
        meanwhile()
        work(0)

    run_parallel(partial(work, _PIXELS_LEFT // (lens.rows * lens.columns)), threads, own)


@kernel
def _shoot_rest(
    sceneries: Any,
    stored: Floats32,
    texels: Bytes,
    normals: Floats32,
    states: EnvStates,
    pushes: Pushes,
    env_ids: Ints,
    taken: Ints,
    lens: Lens,
    out: CameraImages,
    leave: int,
) -> None:
    """Take slots one by one until all but `leave` are `taken`. Other threads may be doing the same.

    Arrays are handed on as pointers, because threads would queue to count their references to the same one.
    """
    memory, place, own = np.empty(0, np.float32), -1, _sources(sceneries[0], stored, texels)
    blank = Outputs(
        pointer(out.rgb),
        pointer(out.depth),
        pointer(out.semantic),
        len(out.rgb) > 0,
        len(out.depth) > 0,
        len(out.semantic) > 0,
    )
    turn = -1
    while turn < len(env_ids) - leave:
        turn = claim(pointer(taken))
        if turn >= len(env_ids):
            return
        index = env_ids[turn]
        slot, first, last = states[index], pushes.ends[index], pushes.ends[index + 1]
        if slot.cache_index != place:
            place, own = slot.cache_index, _sources(sceneries[slot.cache_index], stored, texels)
            if len(memory) < memory_needed(lens, own):
                memory = np.empty(memory_needed(lens, own) * 9 // 8, np.float32)
        pose = (slot.x, slot.y, slot.yaw)
        if last > first:
            groups, boxes = shifted(sceneries[place], pushes.objects[first:last], pushes.frames[first:last])
            _expose_among(groups, boxes, own, pose, lens, memory, blank, index)
        else:
            expose(own.groups, own.boxes, own, pose, lens, pointer(memory), blank, index)
        if lens.depth_noise and blank.has_depth:
            roughen_depth(slot, normals, lens.depth_noise, lens.reach, out.depth[index].reshape(-1))
        if lens.rgb_noise and blank.has_rgb:
            roughen_colours(slot, normals, lens.rgb_noise, out.rgb[index].reshape(-1))


@kernel
def _expose_among(
    groups: Floats32,
    boxes: Floats32,
    own: Sources,
    pose: Triple,
    lens: Lens,
    memory: Floats32,
    out: Outputs,
    index: int,
) -> None:
    """Numba frees an array after its last mention, pointers to it or not. Here the caller holds the boxes."""
    expose(pointer(groups), pointer(boxes), own, pose, lens, pointer(memory), out, index)


@kernel
def _sources(scenery: Scenery, stored: Floats32, texels: Bytes) -> Sources:
    return Sources(
        pointer(scenery.groups),
        pointer(scenery.boxes),
        pointer(scenery.things),
        len(scenery.things),
        pointer(scenery.models),
        pointer(stored),
        pointer(scenery.paint),
        pointer(scenery.facts),
        pointer(scenery.weather),
        pointer(texels),
    )


# Waking a thread takes about as long as drawing a fifth of so many pixels.
_PIXELS_FOR_A_THREAD = 8 * 64 * 64
# Shared meshes may take this much of `cache_mb`, on top of it.
_MESH_SHARE = 0.25


class Cameras(ThreadedSensor):
    def __init__(self, context: SimContext, names: Sequence[str]) -> None:
        super().__init__(context, names)
        self._lens = lens_of(context.robot)
        self._store = MeshStore(context.options.cache_mb * 2**20 * _MESH_SHARE)
        self._sceneries = context.scene_cache.add_buffer(partial(_scenery, store=self._store, names=tuple(names)))
        self._films = {
            name: BufferPool((len(context.states), *box.shape), box.dtype) for name, box in self.spaces.items()
        }
        self._unpushed = pushes_of([None] * len(context.states))

    @staticmethod
    def space(name: str, robot: Robot) -> spaces.Box:
        resolution = robot.camera.resolution
        if name == "rgb":
            return spaces.Box(0, 255, (*resolution, 3), np.uint8)
        if name == "depth":
            return spaces.Box(np.float32(0), np.float32(robot.camera.range), (*resolution, 1), np.float32)
        return spaces.Box(0, CATEGORY_COUNT - 1, resolution, np.int32)

    def allocate(self) -> Observations:
        return {name: film.take() for name, film in self._films.items()}

    def read_during(self, meanwhile: Callable[[], None], env_ids: Ints, out: Observations) -> None:
        context, lens = self.context, self._lens
        pushes = pushes_of(context.object_poses) if any(context.object_poses) else self._unpushed
        worth = len(env_ids) * lens.rows * lens.columns // _PIXELS_FOR_A_THREAD
        threads = min(context.options.threads or available_cores(), worth, len(env_ids)) if worth > 1 else 1
        pictures = CameraImages(**{name: out[name] for name in self.spaces})
        shoot(self._sceneries.items, self._store, context.states, pushes, env_ids, lens, pictures, threads, meanwhile)


def _scenery(site: LoadedWorld, store: MeshStore, names: Sequence[str]) -> Scenery:
    if "semantic" in names:
        owners: dict[int, str] = {}
        for name in site.world.object_counts:
            if (other := owners.setdefault(category_id(name), name)) != name:
                warnings.warn(
                    f"The categories {other!r} and {name!r} both have the id {category_id(name)}, so the semantic "
                    f"sensor cannot tell them apart. Rename one of them.",
                    stacklevel=1,
                )
    return build_camera_scene(site.world, store, coloured="rgb" in names)


_WIDEST, _SAMPLES = 2, 2
_NO_STORE = MeshStore(0)


class VideoCamera:
    """For one world."""

    def __init__(self, world: World) -> None:
        self._shelf: PerWorldBuffer[Scenery] = PerWorldBuffer()
        self._shelf.put(0, build_camera_scene(world, _NO_STORE))

    def view(self, context: SimContext, slot: int, height: int) -> Bytes:
        """A picture in the camera's proportions. A very wide one gets black bars to make up the `height`.

        It has no noise, so looking changes nothing of what the agent then senses.
        """
        rows, columns = context.robot.camera.resolution
        scale = height / max(rows, columns / _WIDEST)
        # Video encoders need even sides.
        rows, columns = (2 * max(1, round(side * scale / 2)) for side in (rows, columns))
        camera = replace(context.robot.camera, resolution=(_SAMPLES * rows, _SAMPLES * columns))
        alone = context.states[slot : slot + 1].copy()
        alone["cache_index"] = 0
        fine = np.empty((1, *camera.resolution, 3), np.uint8)
        lens = lens_of(replace(context.robot, camera=camera, noise=Noise()))
        shoot(
            self._shelf.items,
            _NO_STORE,
            alone,
            pushes_of([context.object_poses[slot]]),
            np.arange(1),
            lens,
            CameraImages(fine),
        )
        margin = (height - rows) // 2
        return np.pad(_reduced(fine[0]), ((margin, height - rows - margin), (0, 0), (0, 0)))


def _reduced(picture: Bytes) -> Bytes:
    from PIL import Image

    return np.asarray(Image.fromarray(picture).reduce(_SAMPLES))
