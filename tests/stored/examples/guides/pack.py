import gymnasium

import simgen

envs = gymnasium.make_vec("simgen/PointNav-v0", num_envs=64, pack="sets/train", sensors=("lidar", "depth"))
observations, info = envs.reset(seed=0)
observations, rewards, terminated, truncated, info = envs.step(envs.action_space.sample())
