"""The sensors `rgb`, `depth` and `semantic`, which share one pinhole camera and one render pass per frame.

Row 0 is the top and column 0 the left, and a pixel is one ray through its centre. The rasteriser is
`simgen.render.camera`, and this module runs it over a batch of environments. It draws:

- Parts exactly, with glass opaque, and meshes at their finest level from both sides. Both have their object's category.
  An object that was pushed is drawn where it now is. The robot's own body is not drawn.
- The ground, as a plane with no end and the category `floor`. Floors, roads and rugs only colour it.
- A `ceiling` for each room, seen only from below, and the sky, whose category is `nothing`.

Colours have textures, shading by the sun, and fog, but no shadows, reflections or anti-aliasing. `depth` alone is the
quickest, as it skips colour and all that is out of range. A flat takes about 45 kB of `cache_mb`, and a city 105 kB.
"""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from math import radians, tan
from statistics import NormalDist
from typing import Any, ClassVar, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from simgen.core.kernel import Bytes, Floats, Floats32, Ints, kernel
from simgen.core.parallel.pool import available_cores
from simgen.render.camera import simd
from simgen.render.camera.framebuffer import BufferPool
from simgen.render.camera.pipeline import (
    ImagePointers,
    Intrinsics,
    ScenePointers,
    memory_needed,
    render_frame,
    scene_pointers,
)
from simgen.render.camera.scene import CameraScene, MeshStore, build_camera_scene, move_objects
from simgen.render.camera.shading import texture_atlas
from simgen.sim.categories import CATEGORY_COUNT, category_id
from simgen.sim.context import SimContext
from simgen.sim.noise import DEPTH, RGB, random_bits
from simgen.sim.robot import Noise, Robot
from simgen.sim.scene_cache import PerWorldBuffer
from simgen.sim.sensors.base import Observations, ThreadedSensor
from simgen.sim.state import EnvStates, ObjectPoses
from simgen.sim.threads import run_parallel
from simgen.sim.worlds import LoadedWorld
from simgen.world.assets import Vec3
from simgen.world.world import World

# Waking a thread takes about as long as drawing a fifth of this many pixels.
_MIN_PIXELS_PER_THREAD = 8 * 64 * 64
# Worker threads leave the last this many pixels to the calling thread, so that it need not sleep until they finish.
_PIXELS_FOR_THE_CALLER = 4 * 64 * 64
# Shared meshes may take this fraction of `cache_mb`, on top of it.
_MESH_STORE_FRACTION = 0.25

# A frame needs thousands of normal samples, so each is looked up in a table of quantiles by this many random bits.
_NOISE_BITS = 12
_NOISE_PER_DRAW = 64 // _NOISE_BITS

_VIDEO_MAX_ASPECT = 2
_VIDEO_SUPERSAMPLING = 2

_NO_TEXTURES = np.empty(0, np.uint8)
_NO_QUANTILES = np.empty(0, np.float32)


class CameraImages(NamedTuple):
    """An image of each kind for each environment. A kind that is not wanted has no images at all."""

    rgb: Bytes = np.empty((0, 0, 0, 3), np.uint8)
    depth: Floats32 = np.empty((0, 0, 0, 1), np.float32)
    semantic: NDArray[np.int32] = np.empty((0, 0, 0), np.int32)


class MovedObjects(NamedTuple):
    """The `ObjectPoses` of a batch, concatenated. Environment i has those from `offsets[i]` to `offsets[i + 1]`."""

    offsets: Ints
    objects: Ints
    matrices: Floats


class Cameras(ThreadedSensor):
    """The sensor class of `rgb`, `depth` and `semantic`."""

    robot_part = "camera"
    descriptions: ClassVar[Mapping[str, str]] = {
        "rgb": "Rows from the top, columns from the left, and red, green and blue from 0 to 255.",
        "depth": "Metres along the optical axis, cut off at the camera's range.",
        "semantic": "The category id of each pixel.",
    }

    def __init__(self, context: SimContext, names: Sequence[str]) -> None:
        super().__init__(context, names)
        count = len(context.states)
        self._intrinsics = camera_intrinsics(context.robot)
        self._store = MeshStore(context.options.cache_mb * 2**20 * _MESH_STORE_FRACTION)
        self._scenes = context.scene_cache.add_buffer(partial(_load_scene, store=self._store, names=tuple(names)))
        self._pools = {name: BufferPool((count, *box.shape), box.dtype) for name, box in self.spaces.items()}
        self._nothing_moved = concatenate_poses([None] * count)

    @staticmethod
    def space(name: str, robot: Robot) -> spaces.Box:
        resolution = robot.camera.resolution
        if name == "rgb":
            return spaces.Box(0, 255, (*resolution, 3), np.uint8)
        if name == "depth":
            return spaces.Box(np.float32(0), np.float32(robot.camera.range), (*resolution, 1), np.float32)
        return spaces.Box(0, CATEGORY_COUNT - 1, resolution, np.int32)

    def allocate(self) -> Observations:
        return {name: pool.take() for name, pool in self._pools.items()}

    def read_during(self, meanwhile: Callable[[], None], env_ids: Ints, out: Observations) -> None:
        context = self.context
        useful_threads = len(env_ids) * self._intrinsics.rows * self._intrinsics.columns // _MIN_PIXELS_PER_THREAD
        threads = 1
        if useful_threads > 1:
            threads = min(context.options.threads or available_cores(), useful_threads, len(env_ids))
        render_batch(
            self._scenes.items,
            self._store,
            context.states,
            concatenate_poses(context.object_poses) if any(context.object_poses) else self._nothing_moved,
            env_ids,
            self._intrinsics,
            CameraImages(**{name: out[name] for name in self.spaces}),
            noise=context.robot.noise,
            threads=threads,
            meanwhile=meanwhile,
        )


class VideoCamera:
    """A large colour camera for watching an environment in one world, whatever its sensors are."""

    def __init__(self, world: World) -> None:
        self._store = MeshStore(0)
        self._scenes: PerWorldBuffer[CameraScene] = PerWorldBuffer()
        self._scenes.put(0, build_camera_scene(world, self._store, category_id))

    def view(self, context: SimContext, env_id: int, height: int) -> Bytes:
        """Draw an image in the proportions of the robot's camera. A very wide one gets black bars up to `height`.

        It has no noise, so watching changes nothing of what the agent then senses.
        """
        from PIL import Image

        rows, columns = context.robot.camera.resolution
        scale = height / max(rows, columns / _VIDEO_MAX_ASPECT)
        # Video encoders need even sides.
        rows, columns = (2 * max(1, round(side * scale / 2)) for side in (rows, columns))
        resolution = (_VIDEO_SUPERSAMPLING * rows, _VIDEO_SUPERSAMPLING * columns)
        robot = replace(context.robot, camera=replace(context.robot.camera, resolution=resolution))
        states = context.states[env_id : env_id + 1].copy()
        states["cache_index"] = 0
        moved = concatenate_poses([context.object_poses[env_id]])
        out = CameraImages(rgb=np.empty((1, *resolution, 3), np.uint8))
        render_batch(self._scenes.items, self._store, states, moved, np.arange(1), camera_intrinsics(robot), out)
        image = np.asarray(Image.fromarray(out.rgb[0]).reduce(_VIDEO_SUPERSAMPLING))
        top_bar = (height - rows) // 2
        return np.pad(image, ((top_bar, height - rows - top_bar), (0, 0), (0, 0)))


def camera_intrinsics(robot: Robot) -> Intrinsics:
    camera = robot.camera
    rows, columns = camera.resolution
    return Intrinsics(
        rows=rows,
        columns=columns,
        pixel_size=2 * tan(radians(camera.fov) / 2) / columns,
        height=float(robot.eye_height),
        pitch=radians(camera.pitch),
        max_depth=float(np.float32(camera.range)),
    )


def concatenate_poses(object_poses: Sequence[ObjectPoses | None]) -> MovedObjects:
    moved = [each for each in object_poses if each is not None]
    return MovedObjects(
        np.cumsum([0, *(0 if each is None else len(each.objects) for each in object_poses)], dtype=np.int64),
        np.concatenate([np.empty(0, np.int64), *(each.objects for each in moved)]),
        np.concatenate([np.empty((0, 3, 4)), *(each.frames for each in moved)]),
    )


def _load_scene(loaded: LoadedWorld, store: MeshStore, names: Sequence[str]) -> CameraScene:
    if "semantic" in names:
        _warn_of_shared_ids(loaded.world)
    return build_camera_scene(loaded.world, store, category_id, has_colour="rgb" in names)


def _warn_of_shared_ids(world: World) -> None:
    first_with_id: dict[int, str] = {}
    for name in world.object_counts:
        other = first_with_id.setdefault(category_id(name), name)
        if other != name:
            warnings.warn(
                f"The categories {other!r} and {name!r} both have the id {category_id(name)}, so the semantic "
                f"sensor cannot tell them apart. Rename one of them.",
                stacklevel=1,
            )


def render_batch(
    scenes: Sequence[CameraScene],
    store: MeshStore,
    states: EnvStates,
    moved: MovedObjects,
    env_ids: Ints,
    camera: Intrinsics,
    out: CameraImages,
    *,
    noise: Noise | None = None,
    threads: int = 1,
    meanwhile: Callable[[], None] = lambda: None,
) -> None:
    """Render the views of `env_ids`. `scenes` is a typed list by `cache_index`, with colour if `out` has `rgb`.

    This thread calls `meanwhile` before it joins the others in drawing.
    """
    noise_levels = (0.0, 0.0) if noise is None else (float(noise.rgb), float(noise.depth))
    textures = texture_atlas() if len(out.rgb) else _NO_TEXTURES
    quantiles = _normal_quantiles() if any(noise_levels) else _NO_QUANTILES
    tables = (store.floats, textures, quantiles)
    next_task = np.zeros(1, np.int64)

    def render_until(tasks_left: int) -> None:
        _render_tasks(scenes, tables, states, moved, env_ids, camera, noise_levels, out, next_task, tasks_left)

    def in_this_thread() -> None:
        meanwhile()
        render_until(0)

    in_other_threads = partial(render_until, _PIXELS_FOR_THE_CALLER // (camera.rows * camera.columns))
    run_parallel(in_other_threads, threads, in_this_thread)


@kernel
def _render_tasks(
    scenes: Any,
    tables: tuple[Floats32, Bytes, Floats32],
    states: EnvStates,
    moved: MovedObjects,
    env_ids: Ints,
    camera: Intrinsics,
    noise_levels: tuple[float, float],
    out: CameraImages,
    next_task: Ints,
    tasks_left: int,
) -> None:
    """Draw one environment after another until at most `tasks_left` remain. All threads share `next_task`."""
    stored_meshes, textures, quantiles = tables
    rgb_noise, depth_noise = noise_levels
    images = ImagePointers(
        rgb=simd.pointer(out.rgb),
        depth=simd.pointer(out.depth),
        semantic=simd.pointer(out.semantic),
        has_rgb=len(out.rgb) > 0,
        has_depth=len(out.depth) > 0,
        has_semantic=len(out.semantic) > 0,
    )
    memory = np.empty(0, np.float32)
    scene = scene_pointers(scenes[0], stored_meshes, textures)
    cache_index = -1
    task = -1
    while task < len(env_ids) - tasks_left:
        task = simd.fetch_increment(simd.pointer(next_task))
        if task >= len(env_ids):
            return
        env_id = env_ids[task]
        state = states[env_id]
        if state.cache_index != cache_index:
            cache_index = state.cache_index
            scene = scene_pointers(scenes[cache_index], stored_meshes, textures)
            if len(memory) < memory_needed(camera, scene):
                # An eighth extra, so that a slightly larger scene needs no new allocation.
                memory = np.empty(memory_needed(camera, scene) * 9 // 8, np.float32)
        pose = (state.x, state.y, state.yaw)
        first, last = moved.offsets[env_id], moved.offsets[env_id + 1]
        if last > first:
            groups, boxes = move_objects(scenes[cache_index], moved.objects[first:last], moved.matrices[first:last])
            _render_with_boxes(groups, boxes, scene, pose, camera, memory, images, env_id)
        else:
            render_frame(scene.groups, scene.boxes, scene, pose, camera, simd.pointer(memory), images, env_id)
        if depth_noise and images.has_depth:
            _add_depth_noise(state, quantiles, depth_noise, camera.max_depth, out.depth[env_id].reshape(-1))
        if rgb_noise and images.has_rgb:
            _add_colour_noise(state, quantiles, rgb_noise, out.rgb[env_id].reshape(-1))


@kernel
def _render_with_boxes(
    groups: Floats32,
    boxes: Floats32,
    scene: ScenePointers,
    pose: Vec3,
    camera: Intrinsics,
    memory: Floats32,
    out: ImagePointers,
    env_id: int,
) -> None:
    """Keep the boxes alive as arguments. Numba frees a local array after its last use, despite pointers to it."""
    render_frame(simd.pointer(groups), simd.pointer(boxes), scene, pose, camera, simd.pointer(memory), out, env_id)


@cache
def _normal_quantiles() -> Floats32:
    normal = NormalDist()
    return np.array([normal.inv_cdf((n + 0.5) / 2**_NOISE_BITS) for n in range(2**_NOISE_BITS)], np.float32)


@kernel
def _image_noise(state: Any, stream: int, quantiles: Floats32, count: int) -> Floats32:
    """Return at least `count` standard normal samples from one of an environment's streams, truncated at ±3.7."""
    values = np.empty(count + _NOISE_PER_DRAW, np.float32)
    for first in range(0, count, _NOISE_PER_DRAW):
        bits = random_bits(state, stream)
        for n in range(_NOISE_PER_DRAW):
            values[first + n] = quantiles[(bits >> np.uint64(_NOISE_BITS * n)) & np.uint64(2**_NOISE_BITS - 1)]
    return values


@kernel
def _add_depth_noise(state: Any, quantiles: Floats32, relative_std: float, max_depth: float, depths: Floats32) -> None:
    """Add noise in proportion to the depth. A pixel that shows nothing in range stays at `max_depth`."""
    noise = _image_noise(state, DEPTH, quantiles, len(depths))
    std = np.float32(relative_std)
    limit = np.float32(max_depth)
    for n in range(len(depths)):
        depth = depths[n] + depths[n] * std * noise[n]
        depths[n] = min(max(depth, np.float32(0)), limit) if depths[n] < limit else limit


@kernel
def _add_colour_noise(state: Any, quantiles: Floats32, std_in_levels: float, levels: Bytes) -> None:
    noise = _image_noise(state, RGB, quantiles, len(levels))
    std = np.float32(std_in_levels)
    for n in range(len(levels)):
        levels[n] = simd.min(simd.max(simd.to_int(std * noise[n] + np.float32(levels[n]) + np.float32(0.5)), 0), 255)
