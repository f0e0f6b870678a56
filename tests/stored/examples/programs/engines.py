import gymnasium
import simgen

world = simgen.Family('ground(8, 4)\nplace("chair", at=(2, 2))').build(0)
for engine in ("fast", "mujoco"):
    env = gymnasium.make("simgen/PointNav-v0", pack=[world], engine=engine)
    env.reset(options={"world": 0, "start": (1, 2, 0), "goal": (7, 2)})
    for _ in range(8):
        *_, info = env.step(0)
    print(engine, info["position"].round(1))  # the chair stops the first at x = 1.6, and the second reaches 3.0
    env.close()
