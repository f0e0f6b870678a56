"""Kernels that start PointNav episodes and step them. Each works on the slots listed in `which`.

Row i of `fields` is slot i's geodesic field. Row i of `controls` is its linear and angular velocity,
each in -1..1 of a step or a turn, and then 1 to stop.
"""

import math
from collections.abc import Sequence

from simgen.kernel import Floats, Ints, kernel
from simgen.nav.chart import Chart
from simgen.nav.geodesic import begin_field, geodesic
from simgen.nav.metrics import efficiency
from simgen.nav.motion import STEP, TURN, advance, step_limit
from simgen.sim.slots import Rules, Slots


@kernel
def begin_episodes(charts: Sequence[Chart], slots: Slots, fields: Floats, rules: Rules, which: Ints) -> None:
    """Put agents at their starts. The caller has set each slot's chart, start and goal."""
    for index in which:
        slot, field = slots[index], fields[index]
        roadmap = charts[slot.chart].roadmap
        slot.x, slot.y, slot.yaw = slot.start_x, slot.start_y, slot.start_yaw
        begin_field(roadmap, field)
        slot.distance, _ = geodesic(roadmap, field, slot.goal_x, slot.goal_y, slot.x, slot.y, 0.0, math.inf)
        slot.shortest, slot.steps = slot.distance, 0
        slot.limit = rules.max_steps if rules.max_steps else step_limit(min(slot.distance, 1e9))
        slot.walked = slot.reward = slot.total_reward = slot.spl = 0.0
        slot.collided = slot.success = slot.terminated = slot.truncated = False


@kernel
def step_slots(
    charts: Sequence[Chart], slots: Slots, fields: Floats, rules: Rules, controls: Floats, which: Ints
) -> None:
    for index in which:
        slot = slots[index]
        length, turn, stopped = controls[index, 0] * STEP, controls[index, 1] * TURN, controls[index, 2] > 0
        before, covered = slot.distance, 0.0
        if length != 0:
            chart = charts[slot.chart]
            # Driving and turning at once follows the chord of the arc.
            course = slot.yaw + turn / 2 + (180.0 if length < 0 else 0.0)
            slot.x, slot.y, covered = advance(chart.solid, chart.radius, slot.x, slot.y, course, abs(length))
            if covered > 0:
                slot.distance, _ = geodesic(
                    chart.roadmap, fields[index], slot.goal_x, slot.goal_y, slot.x, slot.y, before, covered
                )
        slot.yaw = (slot.yaw + turn) % 360
        slot.walked += covered
        slot.steps += 1
        slot.collided = covered < abs(length)
        slot.success = slot.distance < rules.success_distance and (stopped or not rules.stop_action)
        slot.terminated = slot.success or stopped
        slot.truncated = slot.steps >= slot.limit and not slot.terminated
        slot.reward = rules.progress_reward * (before - slot.distance) - rules.step_penalty
        if slot.success:
            slot.reward += rules.success_reward
            slot.spl = efficiency(slot.shortest, slot.walked)
        slot.total_reward += slot.reward
