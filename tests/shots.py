"""Camera pictures of any world from any pose, even one in which no agent could stand."""

import numpy as np

from simgen.render.camera.scene import MeshStore
from simgen.sim.robot import Robot
from simgen.sim.scene_cache import PerWorldBuffer
from simgen.sim.sensors.cameras import CameraImages, Cameras, build_camera_scene, lens_of, pushes_of, shoot
from simgen.sim.state import new_env_states


def shots(world, camera, poses, object_poses=None, kinds=CameraImages._fields, env_ids=None, store=None):
    """Whatever is not drawn is 77."""
    robot, states, shelf = Robot(camera=camera), new_env_states(len(poses)), PerWorldBuffer()
    states["cache_index"], (states["x"], states["y"], states["yaw"]) = 0, np.transpose(poses)
    shelf.put(0, build_camera_scene(world, store := store or MeshStore(2**24), "rgb" in kinds))
    boxes = {kind: Cameras.space(kind, robot) for kind in kinds}
    out = CameraImages(**{kind: np.full((len(poses), *box.shape), 77, box.dtype) for kind, box in boxes.items()})
    chosen = np.arange(len(poses)) if env_ids is None else np.array(env_ids)
    shoot(shelf.items, store, states, pushes_of(object_poses or [None] * len(poses)), chosen, lens_of(robot), out)
    return out
