"""What is looked at, from where, and through which camera."""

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
    """`actions` (steps, agents) after `reset(seed=0)`, and the `poses` (steps, agents, 3) that they lead to.

    A pose is x, y and yaw in degrees. `sample` is the steps and the agents of the frames that slower renderers draw.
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
        (steps, agents), envs = self.sample, self.batch(**options)
        found = {key: np.empty((len(steps), *s.shape), s.dtype) for key, s in envs.single_observation_space.items()}
        envs.reset(seed=0)
        for step, actions in enumerate(self.actions):
            for key, rows in envs.step(actions)[0].items():
                found[key][steps == step] = rows[agents[steps == step]]
        return found


def wander(world, agents, steps, sampled):
    """A random walk. An agent turns away from what it bumps into, or most frames would show one wall close up."""
    random, envs = np.random.default_rng(0), gymnasium.make_vec(ENV, agents, pack=[world], sensors=())
    headings = np.array([episode.start[2] for episode in world.episodes])
    yaws, fresh = headings[envs.reset(seed=0)[1]["episode_index"]], np.zeros(agents, bool)
    actions, poses, turning = random.choice(3, (steps, agents), p=(0.6, 0.2, 0.2)), [], np.zeros(agents, int)
    for row in actions:
        row[turning > 0] = 1 + np.flatnonzero(turning > 0) % 2
        _, _, terminated, truncated, info = envs.step(row)
        yaws = np.where(fresh, headings[info["episode_index"]], yaws + _TURNS[row])
        poses.append(np.column_stack([info["position"], yaws]))
        fresh, turning = terminated | truncated, np.where(info["collided"], _TURNS_AFTER_A_BUMP, turning - 1)
    sample = np.unravel_index(random.choice(actions.size, sampled, replace=False), actions.shape)
    return Walk(world, actions, np.array(poses), sample)


def eye(pose):
    return np.array([pose[0], pose[1], ROBOT.eye_height])
