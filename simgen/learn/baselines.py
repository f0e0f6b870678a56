"""The policies that need no training: `oracle`, `greedy` and `random`."""

import math
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simgen.errors import InputError
from simgen.kernel import Bools, Floats32
from simgen.learn.policy import BuiltInPolicy, Driver, in_action_space
from simgen.nav.chart import Routes
from simgen.nav.motion import FORWARD, LEFT, RIGHT, STEP, STOP, TURN
from simgen.nav.oracle import plan, replay
from simgen.sim.lidar import beam_directions
from simgen.sim.sensors import Observations
from simgen.sim.simulator import Simulator

# In steps. Of limits from 2 to 40, this one gave greedy its best success on the built-in ladder.
_LONGEST_SIDESTEP = 16


class OraclePolicy(BuiltInPolicy):
    """It knows the map and where it is, and plans the whole episode. It plans again if its advice is not taken."""

    def _driver(self, sim: Simulator, rng: np.random.Generator) -> Driver:
        plans: list[deque[int]] = [deque() for _ in sim.slots]
        expected = np.full((len(sim.slots), 3), np.nan)

        def drive(_: Observations) -> NDArray[Any]:
            moves = np.full(len(sim.slots), LEFT)
            poses = np.column_stack([sim.slots[name] for name in ("x", "y", "yaw")])
            astray = (sim.slots["steps"] == 0) | (poses != expected).any(axis=1)
            for index in np.flatnonzero(~(sim.slots["terminated"] | sim.slots["truncated"])).tolist():
                if astray[index]:
                    plans[index] = deque(self._plan(sim, index))
                moves[index] = plans[index].popleft() if plans[index] else LEFT
                chart = sim.atlas.chart(sim.slots["world"][index])
                x, y, yaw = poses[index]
                expected[index] = replay(chart.solid, chart.radius, x, y, yaw, moves[index : index + 1])
            return in_action_space(moves, sim.interface)

        return drive

    @staticmethod
    def _plan(sim: Simulator, index: int) -> list[int]:
        slot = sim.slots[index]
        routes = Routes(sim.atlas.chart(slot["world"]), (slot["goal_x"], slot["goal_y"]))
        moves = plan(routes, (slot["x"], slot["y"], slot["yaw"]), sim.options.success_distance)
        return [] if moves is None else moves + [STOP] * sim.options.stop_action


class GreedyPolicy(BuiltInPolicy):
    """It turns to the goal and goes. When blocked it turns to the more open side, and sidesteps a random way."""

    def _driver(self, sim: Simulator, rng: np.random.Generator) -> Driver:
        if "lidar" not in sim.interface.sensors:
            raise InputError("The greedy policy needs the lidar sensor.")
        sidestep, turn = np.zeros(len(sim.slots), dtype=int), np.full(len(sim.slots), LEFT)

        def drive(observations: Observations) -> NDArray[Any]:
            distance, cos, sin = observations["goal"].T
            ranges, quarter = observations["lidar"], observations["lidar"].shape[1] // 4
            blocked, aimed = _blocked(ranges, sim.interface.body.radius), cos >= math.cos(math.radians(0.6 * TURN))
            sidestep[sim.slots["steps"] == 0] = 0
            begins = (sidestep == 0) & aimed & blocked
            near = np.minimum(ranges, 2.0)
            turn[begins] = np.where(near[:, 1:quarter].sum(1) >= near[:, 1 - quarter :].sum(1), LEFT, RIGHT)[begins]
            sidestep[begins] = rng.integers(1, _LONGEST_SIDESTEP + 1, begins.sum())
            to_goal = np.where(aimed, FORWARD, np.where(sin > 0, LEFT, RIGHT))
            moves = np.where(sidestep > 0, np.where(blocked, turn, FORWARD), to_goal)
            sidestep[(sidestep > 0) & ~blocked] -= 1
            if sim.options.stop_action:
                moves[distance < sim.options.success_distance / 2] = STOP
            return in_action_space(moves, sim.interface)

        return drive


def _blocked(ranges: Floats32, radius: float) -> Bools:
    """Whether the lidar shows something within half a step of the body, straight ahead."""
    ahead, aside = (ranges * axis for axis in beam_directions(ranges.shape[1]).T)
    touches_after = ahead - np.sqrt(np.maximum(0, radius**2 - aside**2))
    return np.asarray(((np.abs(aside) < radius + 0.005) & (ahead > 0.01) & (touches_after < STEP / 2)).any(axis=1))


class RandomPolicy(BuiltInPolicy):
    """Every action is equally likely."""

    def _driver(self, sim: Simulator, rng: np.random.Generator) -> Driver:
        if sim.interface.actions == "continuous":
            return lambda _: rng.uniform(-1, 1, (len(sim.slots), 2)).astype(np.float32)
        return lambda _: rng.integers(0, 3 + sim.interface.stop_action, len(sim.slots))
