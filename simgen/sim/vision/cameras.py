"""The sensors `rgb`, `depth` and `semantic`, which share one drawing of each frame."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from gymnasium import spaces

from simgen.jobs.pool import available_cores
from simgen.kernel import Ints
from simgen.sim.categories import CATEGORY_COUNT, category_id
from simgen.sim.robot import Robot
from simgen.sim.sensor import Observations, ThreadedSensor
from simgen.sim.site import LoadedWorld
from simgen.sim.stage import SimContext
from simgen.sim.vision.film import BufferPool
from simgen.sim.vision.lens import lens_of
from simgen.sim.vision.meshes import MeshStore
from simgen.sim.vision.scenery import Scenery, build_camera_scene
from simgen.sim.vision.shooting import CameraImages, pushes_of, shoot

# Waking a thread takes about as long as drawing a fifth of so many pixels.
_PIXELS_FOR_A_THREAD = 8 * 64 * 64
# Shared meshes may take this much of `cache_mb`, on top of it.
_MESH_SHARE = 0.25


class Cameras(ThreadedSensor):
    def __init__(self, context: SimContext, names: Sequence[str]) -> None:
        super().__init__(context, names)
        self._lens = lens_of(context.robot)
        self._store = MeshStore(context.options.cache_mb * 2**20 * _MESH_SHARE)
        self._sceneries = context.scene_cache.shelf(partial(_scenery, store=self._store, names=tuple(names)))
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

    def blank(self) -> Observations:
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
