import gymnasium
import numpy as np

import simgen

env = gymnasium.make("simgen/PointNav-v0", sensors=("lidar",))
envs = gymnasium.make_vec("simgen/PointNav-v0", num_envs=256)  # the native batch, and the fast one
sb3_envs = simgen.make_sb3_env(num_envs=256, task="PointNav")  # a Stable-Baselines3 VecEnv

observation, info = env.reset(seed=0, options={"world": 1, "episode": 3})

def careful(step):
    clearance = step.observation["lidar"].min(axis=1)
    return step.reward - np.maximum(0, 0.4 - clearance)


wary = gymnasium.make_vec("simgen/PointNav-v0", num_envs=8, reward=careful, terminate=lambda step: step.distance > 25)
wary.reset(seed=0)
observations, rewards, terminated, truncated, info = wary.step(wary.action_space.sample())

envs.set_world_weights([1, 1, 0, 4])
envs.set_next_levels([(2, 0)], slots=[7])
observations, info = envs.reset(seed=0)
assert info["world"][7] == 2
