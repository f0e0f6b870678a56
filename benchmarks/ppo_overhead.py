"""PPO's rate in furnished flats, against its rate on an environment that does nothing.

All use the default learner. The empty environment hands back the same arrays at every step and never ends an episode.
"""

import sys

import numpy as np

import simgen
from benchmarks.timing import machine, median_rates, use_one_core
from benchmarks.worlds import FLAT, valid_worlds
from simgen.learn.envs import make_training_env
from simgen.learn.monitor import EpisodeMonitor
from simgen.learn.ppo import PpoLearner
from simgen.learn.presets import DEFAULT_PRESET, load_preset
from simgen.sim.envs import get_simulator

TARGET = 0.7
# Episodes end more often, and so cost more, once the policy has learned something.
WARM_UP_ROUNDS = 30


def idle_copy(env):
    observations = env.reset()
    result = observations, np.zeros(env.num_envs, np.float32), np.zeros(env.num_envs, bool), [{}] * env.num_envs
    env.reset = lambda: observations
    env.step_wait = lambda: result
    return env


def training(env, preset):
    learner = PpoLearner(env, preset, seed=0)
    monitor = EpisodeMonitor(get_simulator(env))

    def run():
        advantages = learner.train_round(0.0)
        monitor.collect(advantages if monitor.steps else None)
        return preset.steps_per_round

    return run


def main():
    use_one_core()
    preset = load_preset(DEFAULT_PRESET)
    worlds = valid_worlds(FLAT, 16)
    envs = {
        "nothing": idle_copy(make_training_env(worlds, preset)),
        "simgen, as `simgen train` runs it": make_training_env(worlds, preset),
        "simgen, with `info` at every step": simgen.make_sb3_env(worlds, preset.num_envs, sensors=preset.sensors),
    }
    contenders = {name: training(env, preset) for name, env in envs.items()}
    for run in list(contenders.values())[1:] * WARM_UP_ROUNDS:
        run()
    rates = median_rates(contenders, rounds=25)
    print(f"{machine()}; one core")
    for name, rate in rates.items():
        print(f"PPO on {name:<36}{rate:>8,.0f} steps/s {rate / rates['nothing']:>6.0%}")
    share = min(rates.values()) / rates["nothing"]
    print(f"Target {TARGET:.0%}: {'met' if share >= TARGET else 'MISSED'}")
    return share >= TARGET


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
