"""One slot's view in colour, large enough to look at, whatever its sensors are."""

from dataclasses import replace

import numpy as np

from simgen.kernel import Bytes
from simgen.sim.robot import Noise
from simgen.sim.shelf import PerWorldBuffer
from simgen.sim.stage import SimContext
from simgen.sim.vision.lens import lens_of
from simgen.sim.vision.meshes import MeshStore
from simgen.sim.vision.scenery import Scenery, build_camera_scene
from simgen.sim.vision.shooting import CameraImages, pushes_of, shoot
from simgen.world.world import World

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
        alone["place"] = 0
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
