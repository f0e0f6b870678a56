"""Whole lidar steps in a furnished flat, against MuJoCo's mj_step plus mj_multiRay in the same world, on one core.

A simgen step moves the agent, sweeps for collisions, finds the geodesic distance and the reward, scans 64 beams,
updates the memory sensor, builds `info` and resets finished episodes. A MuJoCo step is one physics step and one scan.
MuJoCo is timed with the furniture welded down, which is its fastest, and with the furniture loose.
"""

import sys

import gymnasium
import mujoco
import numpy as np

from benchmarks.timing import machine, median_rates, use_one_core
from benchmarks.worlds import FLAT, valid_worlds
from simgen import Lidar
from simgen.physics.mujoco_world import world_spec

TARGET = 5.0
BATCH = 256
BEAMS = Lidar().beams
RANGE = Lidar().range
BASELINE = "MuJoCo, furniture welded"
OURS = f"simgen, batch of {BATCH}"


def simgen_batch(world):
    envs = gymnasium.make_vec("simgen/PointNav-v0", num_envs=BATCH, pack=[world])
    envs.reset(seed=0)
    actions = np.random.default_rng(0).choice(3, (500, BATCH), p=(0.6, 0.2, 0.2))

    def run():
        for row in actions:
            envs.step(row)
        return actions.size

    return run


def simgen_single(world):
    env = gymnasium.make("simgen/PointNav-v0", pack=[world])
    env.reset(seed=0)
    actions = np.random.default_rng(0).choice(3, 4000, p=(0.6, 0.2, 0.2)).tolist()

    def run():
        for action in actions:
            if any(env.step(action)[2:4]):
                env.reset()
        return len(actions)

    return run


def mujoco_steps(world, welded):
    spec = world_spec(world, held=[item.id for item in world.objects] if welded else ())
    agent = spec.worldbody.add_body(name="agent", pos=(0, 0, world.body.height / 2 + 0.01))
    for axis in ((1, 0, 0), (0, 1, 0)):
        agent.add_joint(type=mujoco.mjtJoint.mjJNT_SLIDE, axis=axis)
    agent.add_geom(type=mujoco.mjtGeom.mjGEOM_CYLINDER, size=(world.body.radius, world.body.height / 2 - 0.01, 0))
    model = spec.compile()
    data = mujoco.MjData(model)
    body = model.body("agent").id
    # The beams for each heading are worked out beforehand, so that no NumPy time counts against MuJoCo.
    angles = np.radians(np.arange(24) * 15)[:, None] + np.arange(BEAMS) * 2 * np.pi / BEAMS
    fans = np.stack([np.cos(angles), np.sin(angles), np.zeros_like(angles)], axis=2).reshape(24, -1)
    hit = np.empty(BEAMS, np.int32)
    ranges = np.empty(BEAMS)
    eye = data.xpos[body]

    def run():
        for episode in world.episodes:
            data.qpos[-2:] = episode.start[:2]
            data.qvel[-2:] = 0.1
            for fan in fans:
                mujoco.mj_step(model, data)
                mujoco.mj_multiRay(model, data, eye, fan, None, True, body, hit, ranges, None, BEAMS, RANGE)
        return len(world.episodes) * len(fans)

    return run


def main():
    use_one_core()
    world = valid_worlds(FLAT, 1)[0]
    print(f"{machine()}; one core\n{world}, {sum(len(item.asset.parts) for item in world.objects)} parts")
    contenders = {
        BASELINE: mujoco_steps(world, welded=True),
        "MuJoCo, furniture loose": mujoco_steps(world, welded=False),
        "simgen, single environment": simgen_single(world),
        OURS: simgen_batch(world),
    }
    rates = median_rates(contenders, rounds=7)
    for name, rate in rates.items():
        print(f"{name:<28}{rate:>10,.0f} steps/s {rate / rates[BASELINE]:>7.1f}x")
    ratio = rates[OURS] / rates[BASELINE]
    print(f"Target {TARGET:g}x: {'met' if ratio >= TARGET else 'MISSED'}")
    return ratio >= TARGET


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
