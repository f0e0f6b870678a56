"""`engine="fast"`: a disc swept exactly against outlines. Nothing else ever moves."""

import math
from collections.abc import Sequence

from simgen.core.kernel import Floats, Ints, kernel
from simgen.nav.motion import TURN, advance, slide
from simgen.nav.nav_data import NavData
from simgen.sim.engines.base import Engine
from simgen.sim.state import EnvStates


class FastEngine(Engine):
    """A kinematic engine. A blocked move stops at contact or slides, and a round body can always turn."""

    def reset(self, env_ids: Ints) -> None:
        """Do nothing, as this engine has no state of its own."""

    def move(self, motions: Floats, env_ids: Ints) -> None:
        context = self.context
        _move(context.scene_cache.nav_buffer.items, context.states, motions, bool(context.options.sliding), env_ids)


@kernel
def _move(nav_buffer: Sequence[NavData], states: EnvStates, motions: Floats, sliding: bool, env_ids: Ints) -> None:
    """Drive each arc as chords that turn by at most `TURN` each."""
    for env_id in env_ids:
        state = states[env_id]
        length, turn = motions[env_id, 0], motions[env_id, 1]
        state.covered = 0.0
        state.collided = False
        if length != 0:
            nav_data = nav_buffer[state.cache_index]
            obstacles = nav_data.obstacles
            chords = max(1, math.ceil(abs(turn) / TURN))
            half_angle = math.radians(turn / chords / 2)
            chord = abs(length) / chords * (math.sin(half_angle) / half_angle if half_angle else 1.0)
            for index in range(chords):
                course = state.yaw + turn * (index + 0.5) / chords + (180.0 if length < 0 else 0.0)
                state.x, state.y, covered = advance(obstacles, nav_data.radius, state.x, state.y, course, chord)
                state.covered += covered
                if covered < chord:
                    state.collided = True
                    if not sliding:
                        state.speed = 0.0
                        break
                    remaining = chord - covered
                    state.x, state.y, covered = slide(obstacles, nav_data.radius, state.x, state.y, course, remaining)
                    state.covered += covered
        state.yaw = (state.yaw + turn) % 360
        state.anchor_x, state.anchor_y = state.x, state.y
        state.anchor_moved = state.covered
