import gymnasium

import simgen

env = gymnasium.make("simgen/ObjectNav-v0", sensors=("depth", "semantic"))
observation, info = env.reset(seed=0)
goal_pixels = observation["semantic"] == observation["goal"]

observation, info = env.reset(options={"world": 0, "goal": "sofa"})
assert observation["goal"] == simgen.category_id("sofa")

print(simgen.evaluate("oracle", None, task="ObjectNav"))
