"""All that changes while agents play. A slot is one agent in one episode."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Slots = NDArray[Any]

SLOT = np.dtype(
    [
        # Which episode this is. `chart` indexes the loaded charts, and `serial` counts episodes as they start.
        *((name, np.int64) for name in ("world", "episode", "chart", "serial")),
        # Metres and degrees, in the world's frame.
        *((name, np.float64) for name in ("x", "y", "yaw", "start_x", "start_y", "start_yaw", "goal_x", "goal_y")),
        # The geodesic distance now and at the start, and the path driven.
        *((name, np.float64) for name in ("distance", "shortest", "walked")),
        *((name, np.int64) for name in ("steps", "limit")),
        # The outcome of the last step, and of the episode so far.
        *((name, np.float64) for name in ("reward", "total_reward", "spl")),
        *((name, np.bool_) for name in ("collided", "success", "terminated", "truncated")),
    ],
    align=True,
)


class Rules(NamedTuple):
    """The task as the kernels see it. A `max_steps` of 0 means as many as the path needs."""

    success_distance: float
    progress_reward: float
    step_penalty: float
    success_reward: float
    max_steps: int
    stop_action: bool
