import gymnasium

import simgen

envs = gymnasium.make_vec("simgen/PointNav-v0", num_envs=16, sensors=("rgb", "depth", "semantic"), resolution=(48, 64))
observations, info = envs.reset(seed=0)
assert observations["depth"].shape == (16, 48, 64, 1)
walls = observations["semantic"] == simgen.category_id("wall")
