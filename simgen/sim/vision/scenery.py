"""A world as the cameras read it.

A thing is an object or a ceiling. It has a model, which all things of one asset share, and a box in the world for that
to fill. `culling.py` describes blocks and boxes.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from simgen.kernel import Floats, Floats32, Ints, kernel
from simgen.render.floors import ceiling_surfaces
from simgen.sim.categories import CEILING, category_id
from simgen.sim.vision.boxes import around_blocks, in_blocks, neighbourly_order
from simgen.sim.vision.lanes import LANES
from simgen.sim.vision.meshes import MeshStore
from simgen.sim.vision.models import PackedModel, ceiling_model, floor_model, solid_models
from simgen.sim.vision.weather import weather_of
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
