"""Pictures of worlds from poses: the one way in to the kernels of this package."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simgen.kernel import Bytes, Floats, Floats32, Ints, kernel
from simgen.sim.crew import run_parallel
from simgen.sim.shifts import ObjectPoses
from simgen.sim.slots import EnvStates
from simgen.sim.vision.exposure import Outputs, Sources, expose, memory_needed
from simgen.sim.vision.grain import quantiles, roughen_colours, roughen_depth
from simgen.sim.vision.lanes import Triple, claim, pointer
from simgen.sim.vision.lens import Lens
from simgen.sim.vision.meshes import MeshStore
from simgen.sim.vision.scenery import Scenery, shifted
from simgen.sim.vision.textures import textures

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
        if slot.place != place:
            place, own = slot.place, _sources(sceneries[slot.place], stored, texels)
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
