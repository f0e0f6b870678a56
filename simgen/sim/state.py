"""All that changes while agents play. A slot is one agent in one episode.

Where pushed objects are now. A `World` never changes, so sensors lay these over it.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simgen.core.kernel import Floats, Ints

EnvStates = NDArray[Any]

NOISE_KINDS = 5

ENV_STATE = np.dtype(
    [
        # Which episode this is. `place` is its world's place on the atlas's shelves, and `serial` counts episodes.
        *((name, np.int64) for name in ("world", "episode", "cache_index", "serial")),
        # Metres and degrees, in the world's frame. `category` is the id of what ObjectNav seeks.
        *((name, np.float64) for name in ("x", "y", "yaw", "start_x", "start_y", "start_yaw", "goal_x", "goal_y")),
        ("category", np.int64),
        # The pose that odometry gives. Without noise it is the true one.
        *((name, np.float64) for name in ("believed_x", "believed_y", "believed_yaw")),
        # Where the geodesic distance is measured from: see `Engine.move`.
        *((name, np.float64) for name in ("anchor_x", "anchor_y", "anchor_moved", "anchor_distance")),
        # The geodesic distance now, before the last step and at the start, and the path driven.
        *((name, np.float64) for name in ("distance", "before", "shortest", "walked")),
        # The last step: the path that it drove, and the metres ahead and degrees of turn that odometry measured.
        *((name, np.float64) for name in ("covered", "advanced", "turned")),
        # The drive's velocity, in metres and degrees a second.
        *((name, np.float64) for name in ("speed", "turn_speed")),
        *((name, np.int64) for name in ("steps", "limit")),
        # The state of each kind of noise.
        ("streams", np.uint64, (NOISE_KINDS,)),
        # The outcome of the last step, and of the episode so far. `arrived` says that the task's goal is met.
        *((name, np.float64) for name in ("reward", "total_reward", "spl")),
        *((name, np.bool_) for name in ("collided", "stopped", "arrived", "success", "terminated", "truncated")),
    ],
    align=True,
)


def new_env_states(count: int) -> EnvStates:
    slots = np.zeros(count, ENV_STATE)
    slots["cache_index"] = -1
    return slots


class ObjectPoses(NamedTuple):
    """The indices of the `objects` that have left their places, in rising order, and a row of `frames` for each.

    A frame (3, 4) takes a point p of the object's asset to `frame[:, :3] @ p + frame[:, 3]` in the world.
    An engine makes new `ObjectPoses` whenever something moves, so what is derived from one holds while it is the same one.
    """

    objects: Ints
    frames: Floats
