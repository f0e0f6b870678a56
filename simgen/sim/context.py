"""What the parts of one simulator share."""

from collections.abc import Sequence

from simgen.sim.options import EnvOptions
from simgen.sim.scene_cache import SceneCache
from simgen.sim.state import ObjectPoses, new_env_states
from simgen.sim.worlds import checked_body
from simgen.world.world import World


class SimContext:
    """`shifts` says, for each slot, what has been pushed. The engine writes it, and sensors read it."""

    def __init__(self, size: int, worlds: Sequence[World], options: EnvOptions) -> None:
        self.options = options
        self.robot = options.robot_for(checked_body(worlds))
        self.states = new_env_states(size)
        self.scene_cache = SceneCache(worlds, self.robot.body, self.states, options.cache_mb * 2**20)
        self.object_poses: list[ObjectPoses | None] = [None] * size
