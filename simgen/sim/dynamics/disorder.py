"""What has become of the loose objects in one episode."""

import numpy as np

from simgen.kernel import Bools, Floats, Ints
from simgen.sim.dynamics.layout import CollisionLayout
from simgen.sim.dynamics.poses import boxes_of, frames_of, strayed
from simgen.sim.shifts import ObjectPoses

# In metres: how far an object must be from home to have left it, and how little a resting one moves in a step.
_HAIR, _TREMOR = 0.004, 0.001
# In m/s and rad/s.
_SLOW, _SLOW_SPIN = 0.01, 0.05


class DynamicState:
    """Each array has a row for each of the layout's loose objects. `awake` ones are simulated wherever the robot is."""

    def __init__(self, layout: CollisionLayout) -> None:
        self.layout = layout
        self.states, self.boxes = layout.homes.copy(), layout.boxes.copy()
        self.awake: Bools = np.zeros(len(layout.loose), bool)
        self.away: Bools = self.awake.copy()
        self.object_poses: ObjectPoses | None = None

    def update(self, rows: Ints, states: Floats) -> None:
        """Take the states in which a step left some objects. One that only trembled sleeps on where it was."""
        layout = self.layout
        moving = np.linalg.norm(states[:, 7:10], axis=1) > _SLOW
        moving |= np.linalg.norm(states[:, 10:], axis=1) > _SLOW_SPIN
        moving |= strayed(layout.extents[rows], self.states[rows], states) > _TREMOR
        self.awake[rows] = moving
        self.states[rows, 7:] = 0
        rows, states = rows[moving], states[moving]
        self.states[rows], self.boxes[rows] = states, boxes_of(layout.extents[rows], states)
        self.away[rows] |= strayed(layout.extents[rows], layout.homes[rows], states) > _HAIR
        if self.away[rows].any():
            self.object_poses = ObjectPoses(layout.numbers[self.away], frames_of(self.states[self.away]))
