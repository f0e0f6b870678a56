"""The context that the drive, engine, task and sensors of one simulator share."""

from collections.abc import Sequence

from simgen.sim.options import EnvOptions
from simgen.sim.scene_cache import SceneCache
from simgen.sim.state import ObjectPoses, new_env_states
from simgen.sim.worlds import checked_body
from simgen.world.world import World


class SimContext:
    """The settings and the state of a batch of environments.

    Attributes:
        num_envs: The size of the batch.
        options: The environment's options.
        robot: The robot, with the options' overrides applied.
        states: A record of `ENV_STATE` for each environment.
        scene_cache: The worlds, and the data derived from them.
        object_poses: Each environment's pushed objects, or None. The engine writes them, and sensors read them.
    """

    def __init__(self, num_envs: int, worlds: Sequence[World], options: EnvOptions) -> None:
        self.num_envs = num_envs
        self.options = options
        self.robot = options.robot_for(checked_body(worlds))
        self.states = new_env_states(num_envs)
        self.scene_cache = SceneCache(worlds, self.robot.body, self.states, max_bytes=options.cache_mb * 2**20)
        self.object_poses: list[ObjectPoses | None] = [None] * num_envs
