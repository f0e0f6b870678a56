"""When an episode ends, and whether it is a success. These rules are the same for every task."""

import math

from simgen.core.kernel import Ints, kernel
from simgen.nav.metrics import path_efficiency
from simgen.nav.motion import step_limit
from simgen.sim.context import SimContext
from simgen.sim.state import EnvStates
from simgen.sim.transition import Transition, call_user_function


class Terminations:
    """The rules that end episodes.

    An episode succeeds when its task says that the robot has `arrived`, and, under `stop_action` or `auto_stop`, it has
    stopped. It also terminates when the robot stops anywhere else, or collides under `end_on_collision`. It is
    truncated at its limit.

    Args:
        context: The batch.
        goal_radius: The task's `goal_radius`.
        step_limit_scale: The factor on the default step limit, for a slow robot.
    """

    def __init__(self, context: SimContext, goal_radius: float, step_limit_scale: float) -> None:
        options = context.options
        self._states = context.states
        self._goal_radius = goal_radius
        self._step_limit_scale = step_limit_scale
        self._max_steps = int(options.max_steps or 0)
        self._must_stop = bool(options.stop_action or options.auto_stop)
        self._auto_stop = bool(options.auto_stop)
        self._end_on_collision = bool(options.end_on_collision)
        self._user_function = options.terminate

    def reset(self, env_ids: Ints) -> None:
        """Set the step limits of new episodes, once the task has measured their distances."""
        _set_step_limits(self._states, self._max_steps, self._step_limit_scale, env_ids)

    def update(self, env_ids: Ints) -> None:
        """Count a step, and set `success`, `terminated`, `truncated` and `spl`."""
        _update(self._states, self._goal_radius, self._must_stop, self._auto_stop, self._end_on_collision, env_ids)

    def apply_user_function(self, transition: Transition, env_ids: Ints) -> None:
        """Also terminate the episodes for which the `terminate` option's function, if any, returns True."""
        if self._user_function is None:
            return
        ends = call_user_function("terminate", self._user_function, transition, dtype_kinds="b", each="boolean")
        ended = env_ids[ends[env_ids]]
        self._states["terminated"][ended] = True
        self._states["truncated"][ended] = False


@kernel
def _set_step_limits(states: EnvStates, max_steps: int, step_limit_scale: float, env_ids: Ints) -> None:
    for env_id in env_ids:
        state = states[env_id]
        state.shortest = state.previous_distance = state.distance
        state.limit = max_steps if max_steps else math.ceil(step_limit(min(state.distance, 1e9)) * step_limit_scale)


@kernel
def _update(
    states: EnvStates, goal_radius: float, must_stop: bool, auto_stop: bool, end_on_collision: bool, env_ids: Ints
) -> None:
    for env_id in env_ids:
        state = states[env_id]
        state.walked += state.covered
        state.steps += 1
        if auto_stop:
            sensed_distance = math.hypot(state.goal_x - state.odom_x, state.goal_y - state.odom_y)
            state.stopped = sensed_distance < goal_radius
        crashed = state.collided and end_on_collision
        state.success = state.arrived and (state.stopped or not must_stop) and not crashed
        state.terminated = state.success or state.stopped or crashed
        state.truncated = state.steps >= state.limit and not state.terminated
        if state.success:
            state.spl = path_efficiency(max(0.0, state.shortest - goal_radius), state.walked)
