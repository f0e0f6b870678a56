"""simgen's own learner: whole rounds of PPO, each a rollout and an update."""

from contextlib import contextmanager
from functools import partial

from benchmarks.peers.loop import Loop
from simgen.learn.envs import make_training_env
from simgen.learn.ppo import PpoLearner
from simgen.learn.presets import load_preset


def settings(walk, side, preset):
    preset = load_preset(preset)
    env = make_training_env([walk.world], preset, threads=1)
    shapes = (f"{name} {'x'.join(map(str, env.observation_space[name].shape[:2]))}" for name in preset.sensors)
    yield ", ".join(shapes), partial(_trainer, env, preset)


@contextmanager
def _trainer(env, preset):
    learner = PpoLearner(env, preset, seed=0)
    yield Loop(lambda _: learner.train_round(0.0), 1, preset.steps_per_round)
    env.close()
