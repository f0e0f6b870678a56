"""`engine="fast"`: a disc swept against outlines. Nothing else ever moves."""

import math
from collections.abc import Sequence

from simgen.core.kernel import Floats, Ints, kernel
from simgen.nav.motion import TURN, advance, slide
from simgen.nav.nav_data import NavData
from simgen.sim.engines.base import Engine
from simgen.sim.state import EnvStates


class FastEngine(Engine):
    def begin(self, env_ids: Ints) -> None:
        """It has no state beyond the slots."""

    def move(self, motions: Floats, env_ids: Ints) -> None:
        _move(
            self.context.scene_cache.nav_buffer.items,
            self.context.states,
            motions,
            bool(self.context.options.sliding),
            env_ids,
        )


@kernel
def _move(nav_buffer: Sequence[NavData], states: EnvStates, motions: Floats, sliding: bool, env_ids: Ints) -> None:
    """An arc is driven as chords of at most `TURN` each. A round body can always turn, blocked or not."""
    for index in env_ids:
        slot, length, turn = states[index], motions[index, 0], motions[index, 1]
        slot.covered, slot.collided = 0.0, False
        if length != 0:
            nav_data = nav_buffer[slot.cache_index]
            chords = max(1, math.ceil(abs(turn) / TURN))
            half = math.radians(turn / chords / 2)
            chord = abs(length) / chords * (math.sin(half) / half if half else 1.0)
            for count in range(chords):
                course = slot.yaw + turn * (count + 0.5) / chords + (180.0 if length < 0 else 0.0)
                slot.x, slot.y, covered = advance(nav_data.obstacles, nav_data.radius, slot.x, slot.y, course, chord)
                slot.covered += covered
                if covered < chord:
                    slot.collided = True
                    if not sliding:
                        slot.speed = 0.0
                        break
                    slot.x, slot.y, covered = slide(
                        nav_data.obstacles, nav_data.radius, slot.x, slot.y, course, chord - covered
                    )
                    slot.covered += covered
        slot.yaw = (slot.yaw + turn) % 360
        slot.anchor_x, slot.anchor_y, slot.anchor_moved = slot.x, slot.y, slot.covered
