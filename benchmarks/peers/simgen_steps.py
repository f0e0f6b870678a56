"""simgen's whole steps through `gymnasium.make_vec`: motion, reward, `info`, autoresets and fresh observations."""

from contextlib import contextmanager
from functools import partial

from benchmarks.peers.loop import Loop

RGBD = ("rgb", "depth")

# A walk with no camera is over too soon to be timed well.
_BLIND_WALKS = 8


def settings(walk, side, threads=1, sensors=RGBD):
    options = {"sensors": sensors, "resolution": (side, side), "threads": threads}
    yield f"a batch of {walk.actions.shape[1]}", partial(_stepper, walk, options)


@contextmanager
def _stepper(walk, options):
    envs = walk.batch(**options)
    steps, agents = walk.actions.shape
    length = steps if options["sensors"] else steps * _BLIND_WALKS
    yield Loop(lambda step: envs.step(walk.actions[step % steps]), length, agents, partial(envs.reset, seed=0))
    envs.close()
