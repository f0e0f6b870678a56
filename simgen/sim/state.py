"""The state array: all that changes while a batch of environments plays, with one record for each environment.

Kernels read a field as `states[env_id].x`, and Python as `states["x"]`. Units are metres, degrees and seconds, and
poses are in the world's frame.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simgen.core.kernel import Floats, Ints, kernel

NOISE_KINDS = 5

ENV_STATE = np.dtype(
    [
        # Which episode this is. Set at a reset.
        ("world", np.int64),
        ("episode", np.int64),
        ("cache_index", np.int64),  # where its world's data lie in the scene cache's buffers
        ("serial", np.int64),  # its number among all of the batch's episodes, in the order of starting
        ("start_x", np.float64),
        ("start_y", np.float64),
        ("start_yaw", np.float64),
        ("goal_x", np.float64),
        ("goal_y", np.float64),
        ("category", np.int64),  # the id of the category to find, if the task has one
        ("shortest", np.float64),  # the geodesic distance at the start
        ("limit", np.int64),  # the step at which it is truncated
        # Set by the drive.
        ("speed", np.float64),
        ("turn_speed", np.float64),
        # Set by the engine. `Engine.move` explains the anchor.
        ("x", np.float64),
        ("y", np.float64),
        ("yaw", np.float64),
        ("covered", np.float64),  # the length of the path that the last step drove
        ("anchor_x", np.float64),
        ("anchor_y", np.float64),
        ("anchor_moved", np.float64),
        # Set by odometry. Without noise, its pose is the true one.
        ("odom_x", np.float64),
        ("odom_y", np.float64),
        ("odom_yaw", np.float64),
        ("odom_advance", np.float64),  # the last step's signed distance, as measured
        ("odom_turn", np.float64),  # the last step's turn, as measured
        ("previous_x", np.float64),  # the true pose at odometry's last update
        ("previous_y", np.float64),
        ("previous_yaw", np.float64),
        # Set by the task.
        ("distance", np.float64),  # the geodesic distance to the goal
        ("previous_distance", np.float64),
        ("anchor_distance", np.float64),
        # Set by the terminations and the rewards.
        ("steps", np.int64),
        ("walked", np.float64),  # the length of the path so far
        ("spl", np.float64),
        ("reward", np.float64),
        ("total_reward", np.float64),
        # The generator state of each kind of noise.
        ("streams", np.uint64, (NOISE_KINDS,)),
        # The outcome of the last step. Flags come last, so that they need no padding.
        ("collided", np.bool_),
        ("stopped", np.bool_),  # it took the stop action, or was stopped by `auto_stop`
        ("arrived", np.bool_),  # the task's goal is met here
        ("success", np.bool_),
        ("terminated", np.bool_),
        ("truncated", np.bool_),
    ],
    align=True,
)

EnvStates = NDArray[Any]
"""An array of `ENV_STATE` records."""


class ObjectPoses(NamedTuple):
    """The poses of the objects that were pushed in one environment, which override their poses in the `World`.

    An engine makes a new one whenever something moves, so derived data can be cached by its identity.

    Attributes:
        objects: The indices of the objects that have left their places, in rising order.
        frames: For each, the transform (3, 4) that takes a point p of its asset to `frame[:, :3] @ p + frame[:, 3]`.
    """

    objects: Ints
    frames: Floats


def new_env_states(count: int) -> EnvStates:
    """Return the states of `count` environments that are in no world yet."""
    states = np.zeros(count, ENV_STATE)
    states["cache_index"] = -1
    return states


@kernel
def reset_states(states: EnvStates, env_ids: Ints) -> None:
    """Put the robots of `env_ids` at rest at their starts, and clear their episode counters and flags."""
    for env_id in env_ids:
        state = states[env_id]
        state.x = state.anchor_x = state.odom_x = state.previous_x = state.start_x
        state.y = state.anchor_y = state.odom_y = state.previous_y = state.start_y
        state.yaw = state.odom_yaw = state.previous_yaw = state.start_yaw
        state.speed = state.turn_speed = state.covered = state.odom_advance = state.odom_turn = 0.0
        state.steps = 0
        state.walked = state.spl = state.reward = state.total_reward = 0.0
        state.collided = state.stopped = state.success = state.terminated = state.truncated = False
