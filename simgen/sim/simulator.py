"""A batch of agents, each in its own world. The Gymnasium and SB3 classes are adapters around it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils.seeding import np_random
from numpy.typing import ArrayLike

from simgen.errors import InputError, require_whole
from simgen.kernel import Floats, Ints
from simgen.sim.atlas import Atlas, Worlds
from simgen.sim.levels import LevelLike, Schedule
from simgen.sim.options import Interface, Options
from simgen.sim.sensors import Observations, Sensors, observation_space
from simgen.sim.slots import SLOT
from simgen.sim.stepping import begin_episodes, step_slots

# Forward, left, right and stop as rows of `controls`.
_DISCRETE_CONTROLS = np.array([(1.0, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1)])
_SETUP = ["world", "episode", "chart", "serial", "start_x", "start_y", "start_yaw", "goal_x", "goal_y"]


class Simulator:
    """Each slot has its own random generator, so it plays the same episodes in a batch of any size."""

    def __init__(self, size: int, pack: Worlds | None, options: Mapping[str, Any]) -> None:
        require_whole("num_envs", size, 1)
        self.options = Options.parse(options)
        self.atlas = Atlas(pack)
        self.interface = Interface(
            self.atlas.body, self.options.sensors, self.options.actions, self.options.stop_action
        )
        self.observation_space = observation_space(self.options.sensors)
        self.schedule = Schedule(self.atlas, size)
        self.slots = np.zeros(size, SLOT)
        self.everyone: Ints = np.arange(size)
        self.rngs = [np.random.default_rng() for _ in range(size)]
        self._rules = self.options.rules
        self._sensors = Sensors(self.options.sensors, size)
        self._fields = np.empty((size, 0))
        self.started = 0

    def seed(self, seeds: Sequence[int | None]) -> None:
        for slot, seed in enumerate(seeds):
            if seed is not None:
                require_whole("seed", seed, 0)
                self.rngs[slot] = np_random(int(seed))[0]

    def reset(self, which: Ints) -> None:
        """Start the next episode in some slots."""
        self.atlas.trim(self.slots["chart"])
        rows: list[tuple[Any, ...]] = []
        for count, slot in enumerate(which.tolist()):
            world, episode, start, goal = self.schedule.draw(slot, self.rngs[slot])
            rows.append((world, episode, self.atlas.load(world)[0], self.started + count, *start, *goal))
        self.slots[_SETUP][which] = rows
        self.started += len(rows)
        if (missing := self.atlas.most_nodes + 1 - self._fields.shape[1]) > 0:
            self._fields = np.pad(self._fields, ((0, 0), (0, missing)))
        begin_episodes(self.atlas.charts, self.slots, self._fields, self._rules, which)
        if np.isinf(distances := self.slots["distance"][which]).any():
            world, episode = rows[int(distances.argmax())][:2]
            raise InputError(f"Episode {episode} of world {world} has no route. Run `simgen verify` on its pack.")

    def step(self, actions: ArrayLike, which: Ints) -> None:
        """Move some slots. `actions` has a row for every slot."""
        if not self.started:
            raise ResetNeeded("Call reset() before step().")
        step_slots(self.atlas.charts, self.slots, self._fields, self._rules, self._controls(actions), which)

    def observe(self, which: Ints, into: Observations | None = None) -> Observations:
        """Fill some slots' rows, of new arrays or of `into`. Call it once after each reset or step of a slot."""
        observations = into or self._sensors.blank()
        self._sensors.read(self.atlas.charts, self.slots, which, observations)
        return observations

    def restart(self, which: Ints, observations: Observations) -> list[Observations]:
        """Reset finished slots within the same step. Their last observations are replaced, and returned."""
        last = [{key: rows[slot].copy() for key, rows in observations.items()} for slot in which]
        self.reset(which)
        self.observe(which, observations)
        return last

    def info(self) -> dict[str, Any]:
        """What every step's `info` holds, as new arrays over the slots."""
        slots, position = self.slots, np.empty((len(self.slots), 2))
        position[:, 0], position[:, 1] = slots["x"], slots["y"]
        return {
            "world": slots["world"].copy(),
            "episode": slots["episode"].copy(),
            "position": position,
            "geodesic_distance": slots["distance"].copy(),
            "collided": slots["collided"].copy(),
        }

    def _controls(self, actions: ArrayLike) -> Floats:
        given, size = np.asarray(actions), len(self.slots)
        if self.options.actions == "continuous":
            if given.shape != (size, 2) or given.dtype.kind not in "fiu" or not np.isfinite(given).all():
                raise InputError(f"Each of the {size} actions must be two finite numbers in -1..1, not {actions!r}.")
            return np.column_stack([np.clip(given, -1, 1).astype(np.float64), np.zeros(size)])
        count = 4 if self.options.stop_action else 3
        if given.shape != (size,) or given.dtype.kind not in "iu" or not set(given.tolist()) <= set(range(count)):
            raise InputError(f"Each of the {size} actions must be an integer from 0 to {count - 1}, not {actions!r}.")
        return _DISCRETE_CONTROLS.take(given.astype(np.intp), axis=0)


class LevelControl:
    """The calls with which any training loop can drive a curriculum."""

    _sim: Simulator

    @property
    def num_worlds(self) -> int:
        return len(self._sim.atlas)

    def set_next_levels(self, levels: Sequence[LevelLike], slots: ArrayLike | None = None) -> None:
        """Choose what each slot, or each of `slots`, plays at its next reset or autoreset. It holds once."""
        self._sim.schedule.set_next(levels, slots)

    def set_world_weights(self, weights: ArrayLike | None) -> None:
        """Draw worlds in proportion to `weights` from now on, in slots with no level set. None is uniform."""
        self._sim.schedule.set_weights(weights)

    def add_worlds(self, worlds: Worlds) -> range:
        """Add a pack or some worlds, and give their indices. If weights are set, theirs are 0 until set again."""
        return self._sim.atlas.add(worlds)


def simulator_of(env: Any) -> Simulator:
    """The simulator inside any form of the environment, wrapped or not."""
    inner = getattr(env, "unwrapped", None)
    if not isinstance(inner, LevelControl):
        raise InputError("This needs a simgen environment, from gymnasium.make, gymnasium.make_vec or make_sb3_env.")
    return inner._sim
