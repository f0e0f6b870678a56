"""Your own training loop, on the public API alone: SB3's PPO, with worlds sampled by how often it fails in them."""

import sys

import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback

import simgen


class PractiseFailures(BaseCallback):
    def __init__(self, envs):
        super().__init__()
        self.envs = envs
        self.failure = np.full(envs.num_worlds, 0.5)

    def _on_step(self):
        for info in self.locals["infos"]:
            if "is_success" in info:
                # An exponential moving average of each world's failure rate.
                self.failure[info["world"]] += 0.02 * ((not info["is_success"]) - self.failure[info["world"]])
        return True

    def _on_rollout_end(self):
        self.envs.set_world_weights(self.failure + 0.05)


def main(steps=300_000):
    field = simgen.load_family("obstacle_field")
    worlds = [field.build(seed, {"clutter": seed / 8, "traps": seed / 8}) for seed in range(8)]
    envs = simgen.make_sb3_env(worlds, num_envs=128)
    teacher = PractiseFailures(envs)
    model = PPO("MultiInputPolicy", envs, n_steps=32, batch_size=1024, n_epochs=3, learning_rate=1e-3, seed=0)
    model.learn(steps, callback=teacher)
    print("Failure rate by world:", teacher.failure.round(2))
    print(simgen.evaluate(lambda observation: model.predict(observation)[0], [field.build(seed=100)]))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
