"""The camera, and the random walk whose poses every renderer draws from."""

from dataclasses import dataclass

import gymnasium
import numpy as np

import simgen
from simgen.sim.robot import Robot

ENV = "simgen/PointNav-v0"
ROBOT = Robot()
NEAR = 0.05
"""The near plane, in metres, of the renderers that need one."""

_TURNS = np.array([0.0, 15.0, -15.0])
_TURNS_AFTER_A_BUMP = 6


@dataclass(frozen=True)
class Walk:
    """A recorded walk: `actions` (steps, agents) after `reset(seed=0)`, and the resulting `poses` (steps, agents, 3).

    A pose is x, y and yaw in degrees. `sample` holds the step and agent indices of the frames that the peers render.
    """

    world: simgen.World
    actions: np.ndarray
    poses: np.ndarray
    sample: tuple[np.ndarray, np.ndarray]

    @property
    def sampled_poses(self):
        return self.poses[self.sample]

    def batch(self, **options):
        return gymnasium.make_vec(ENV, self.actions.shape[1], pack=[self.world], **options)

    def replay(self, **options):
        """What an environment with these options observes at the sampled frames."""
        steps, agents = self.sample
        envs = self.batch(**options)
        observations = {
            key: np.empty((len(steps), *s.shape), s.dtype) for key, s in envs.single_observation_space.items()
        }
        envs.reset(seed=0)
        for step, actions in enumerate(self.actions):
            for key, rows in envs.step(actions)[0].items():
                observations[key][steps == step] = rows[agents[steps == step]]
        return observations


def wander(world, agents, steps, sampled):
    """A random walk. An agent turns away from what it bumps into, or most frames would show one wall close up."""
    rng = np.random.default_rng(0)
    envs = gymnasium.make_vec(ENV, agents, pack=[world], sensors=())
    headings = np.array([episode.start[2] for episode in world.episodes])
    yaws = headings[envs.reset(seed=0)[1]["episode_index"]]
    was_reset = np.zeros(agents, bool)
    actions = rng.choice(3, (steps, agents), p=(0.6, 0.2, 0.2))
    poses = []
    turns_remaining = np.zeros(agents, int)
    for row in actions:
        row[turns_remaining > 0] = 1 + np.flatnonzero(turns_remaining > 0) % 2
        _, _, terminated, truncated, info = envs.step(row)
        yaws = np.where(was_reset, headings[info["episode_index"]], yaws + _TURNS[row])
        poses.append(np.column_stack([info["position"], yaws]))
        was_reset = terminated | truncated
        turns_remaining = np.where(info["collided"], _TURNS_AFTER_A_BUMP, turns_remaining - 1)
    sample = np.unravel_index(rng.choice(actions.size, sampled, replace=False), actions.shape)
    return Walk(world, actions, np.array(poses), sample)


def eye(pose):
    return np.array([pose[0], pose[1], ROBOT.eye_height])
