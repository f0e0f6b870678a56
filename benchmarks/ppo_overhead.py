"""PPO's rate in furnished flats, against its rate on an environment that does nothing.

Both use the default learner. The empty environment hands back the same arrays at every step and never ends an episode.
"""

import sys

import numpy as np
import torch
from common import furnished_flats, machine, median_rates

import simgen
from simgen.learn.ppo import Learner
from simgen.learn.preset import DEFAULT_PRESET, load_preset

TARGET = 0.7
# Episodes end more often, and so cost more, once the policy has learned something.
WARM_UP_ROUNDS = 30


def idle_copy(env):
    observations = env.reset()
    result = observations, np.zeros(env.num_envs, np.float32), np.zeros(env.num_envs, bool), [{}] * env.num_envs
    env.reset, env.step_wait = lambda: observations, lambda: result
    return env


def training(env, preset):
    learner = Learner(env, preset, seed=0, total_steps=10**9)

    def run():
        learner.train_round()
        return preset.steps_per_round

    return run


def main():
    preset, worlds = load_preset(DEFAULT_PRESET), furnished_flats(16)
    real, idle = (simgen.make_sb3_env(worlds, preset.num_envs, sensors=preset.sensors) for _ in range(2))
    contenders = {"nothing": training(idle_copy(idle), preset), "simgen": training(real, preset)}
    for _ in range(WARM_UP_ROUNDS):
        contenders["simgen"]()
    print(machine())
    shares = []
    for threads in sorted({1, torch.get_num_threads()}):
        torch.set_num_threads(threads)
        rates = median_rates(contenders, rounds=15)
        shares.append(rates["simgen"] / rates["nothing"])
        print(
            f"{threads} torch thread(s): {rates['nothing']:,.0f} steps/s on nothing, "
            f"{rates['simgen']:,.0f} on simgen, which is {shares[-1]:.0%}"
        )
    print(f"Target {TARGET:.0%}: {'met' if min(shares) >= TARGET else 'MISSED'}")
    return min(shares) >= TARGET


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
