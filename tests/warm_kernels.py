"""Compiles the kernels before the tests, so that pytest's workers do not each compile the same ones."""

from concurrent.futures import ProcessPoolExecutor

import gymnasium

import simgen
from simgen.core.files.library import BUILT_IN


def simulation():
    for task, sensors in (("PointNav", ("lidar", "memory", "ways", "route")), ("ObjectNav", ("lidar",))):
        env = gymnasium.make(f"simgen/{task}-v0", sensors=sensors)
        env.reset(seed=0)
        env.step(0)


def rendering():
    world = simgen.load_pack(BUILT_IN / "assets" / "packs" / "starter")[0]
    simgen.render_preview(world, 64, 48)
    env = gymnasium.make("simgen/PointNav-v0", sensors=("rgb", "depth", "semantic"))
    env.reset(seed=0)


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        for compiling in [pool.submit(simulation), pool.submit(rendering)]:
            compiling.result()
