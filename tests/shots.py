"""Camera images of any world from any pose, even one in which no agent could stand."""

import numpy as np

from simgen.render.camera.scene import MeshStore, build_camera_scene
from simgen.sim.categories import category_id
from simgen.sim.robot import Robot
from simgen.sim.scene_cache import PerWorldBuffer
from simgen.sim.sensors.cameras import CameraImages, Cameras, camera_intrinsics, concatenate_poses, render_batch
from simgen.sim.state import new_env_states


def shots(world, camera, poses, object_poses=None, kinds=CameraImages._fields, env_ids=None, store=None):
    """An image of each kind from each pose. Whatever is not drawn is 77."""
    robot = Robot(camera=camera)
    store = store or MeshStore(2**24)
    states = new_env_states(len(poses))
    states["cache_index"] = 0
    states["x"], states["y"], states["yaw"] = np.transpose(poses)
    scenes = PerWorldBuffer()
    scenes.put(0, build_camera_scene(world, store, category_id, has_colour="rgb" in kinds))
    boxes = {kind: Cameras.space(kind, robot) for kind in kinds}
    out = CameraImages(**{kind: np.full((len(poses), *box.shape), 77, box.dtype) for kind, box in boxes.items()})
    chosen = np.arange(len(poses)) if env_ids is None else np.array(env_ids)
    moved = concatenate_poses(object_poses or [None] * len(poses))
    render_batch(scenes.items, store, states, moved, chosen, camera_intrinsics(robot), out)
    return out
