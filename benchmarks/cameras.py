"""Whole RGB-D steps against other simulators' renderers, per core, in a furnished flat and a city block.

simgen takes whole steps of a random walk. MuJoCo, PyBullet and Open3D only draw, from a sample of that walk's poses,
each in the fastest of its settings, and their depth is compared with simgen's to show that the scene is the same.
MiniWorld and ViZDoom step through their own scenes. Each contender has a process of its own, and they take turns.
"""

import argparse
import statistics
import sys
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

import simgen
from benchmarks.peers.simgen_steps import RGBD
from benchmarks.peers.views import ROBOT, wander
from benchmarks.peers.worker import Contender, UnavailableError, Worker
from benchmarks.timing import machine
from benchmarks.worlds import FLAT, valid_worlds
from simgen.core.parallel.pool import available_cores

SCENES = {"flat": lambda: valid_worlds(FLAT, 1)[0], "city": lambda: simgen.load_family("city").build(0)}
AGENTS = 256
STEPS = 48
SAMPLED = 128

_EXTRA = 'pip install ".[benchmark]"'
OURS = Contender("simgen, whole steps", "simgen_steps")
TWO_CORES = Contender("simgen, whole steps, two cores", "simgen_steps", cores=2, options={"threads": 2})
BLIND = Contender("simgen, simulation alone", "simgen_steps", options={"sensors": ()})
RENDERERS = (
    Contender("MuJoCo, OSMesa", "mujoco_gl", "apt install libosmesa6", variables={"MUJOCO_GL": "osmesa"}),
    Contender("MuJoCo, EGL", "mujoco_gl", "apt install libegl1 libgl1-mesa-dri", variables={"MUJOCO_GL": "egl"}),
    Contender("PyBullet, TinyRenderer", "tiny_renderer", _EXTRA),
)
OPEN3D = Contender("Open3D, depth alone", "open3d_rays", f"{_EXTRA} && apt install libgl1 libusb-1.0-0")
ELSEWHERE = (
    Contender("MiniWorld", "miniworld_rooms", f"{_EXTRA} && apt install libegl1 libgl1-mesa-dri libglu1-mesa"),
    # Its game runs in a separate process, whose CPU time cannot be read from here.
    Contender("ViZDoom", "vizdoom_maze", _EXTRA, clock=time.perf_counter),
)
TRAINING = tuple(
    Contender(f"PPO, the {name} preset", "simgen_training", options={"preset": name})
    for name in ("lidar", "depth", "rgb")
)

# The peers' round shapes have six sides, so their depth is not simgen's to the centimetre.
SAME_WITHIN = 0.05
SAME_SHARE = 0.95
_SHOWN = 8
_TILE = 128
_LABEL = 170


@dataclass(frozen=True)
class Target:
    """A speed target: `ours` must be `ratios[side]` times as fast as the fastest of `rivals`."""

    name: str
    ours: Contender
    rivals: tuple[Contender, ...]
    ratios: dict[int, float]

    def judge(self, rates, side):
        """A line of the report, and whether the target is met. It is not met if a rival engine could not run."""
        ran = [rival for rival in self.rivals if rival.name in rates]
        if {rival.module for rival in ran} != {rival.module for rival in self.rivals}:
            return f"{self.name}: NOT MEASURED", False
        ratio = rates[self.ours.name] / max(rates[rival.name] for rival in ran)
        met = ratio >= self.ratios[side]
        return f"{self.name}: {ratio:.2f}x, target {self.ratios[side]:g}x: {'met' if met else 'MISSED'}", met


TARGETS = (
    Target("Against the faster of MuJoCo and PyBullet", OURS, RENDERERS, {64: 25, 128: 10}),
    Target("Against Open3D's depth alone", OURS, (OPEN3D,), {64: 10}),
    Target("Two cores against one", TWO_CORES, (OURS,), {64: 1.7, 128: 1.7}),
)


def race(workers, walk, side, rounds):
    """The median frame rate of each contender that can run, and a note on each contender."""
    notes = {}
    samples = {}
    for name, worker in workers.items():
        try:
            notes[name] = worker.prepare(walk, side)
            samples[name] = []
        except UnavailableError as error:
            notes[name] = f"cannot run ({error}). To install it: {worker.contender.remedy}"
    for _ in range(rounds):
        for name, rates in samples.items():
            rates.append(workers[name].rate())
    return {name: statistics.median(rates) for name, rates in samples.items()}, notes


def share_alike(pictures, expected):
    """The share of pixels at which two lists of pictures agree in depth to within `SAME_WITHIN`."""
    return float(np.mean([abs(a - b) <= SAME_WITHIN for (_, a), (_, b) in zip(pictures, expected, strict=True)]))


def show(rates, notes):
    for name, note in notes.items():
        print(f"  {name:<34}{f'{rates[name]:>10,.0f} /s  ' if name in rates else ''}{note}")


def compare(workers, walk, side, rounds, sheet):
    """Print the table of one scene at one size, add its pictures to `sheet`, and return whether all checks pass."""
    rates, notes = race(workers, walk, side, rounds)
    observed = walk.replay(sensors=RGBD, resolution=(side, side))
    ok = True
    ours = list(zip(observed["rgb"], observed["depth"][..., 0], strict=True))
    sheet.append(("simgen", ours))
    for name in (peer.name for peer in (*RENDERERS, OPEN3D) if peer.name in rates):
        sheet.append((name, workers[name].pictures()))
        share = share_alike(sheet[-1][1], ours)
        notes[name] += f"; depth as simgen's on {share:.1%}{'' if share >= SAME_SHARE else ': NOT THE SAME SCENE'}"
        ok &= share >= SAME_SHARE
    rates["simgen, rendering alone"] = 1 / (1 / rates[OURS.name] - 1 / rates[BLIND.name])
    show(rates, {"simgen, rendering alone": "a whole step less its simulation", **notes})
    for line, met in (each.judge(rates, side) for each in TARGETS if side in each.ratios and each.ours.name in workers):
        print(f"  {line}")
        ok &= met
    return ok


def save_sheet(rows, path):
    sheet = Image.new("RGB", (_LABEL + _SHOWN * _TILE, len(rows) * _TILE), "white")
    for row, (name, pictures) in enumerate(rows):
        ImageDraw.Draw(sheet).text((6, (row + 0.45) * _TILE), name, "black")
        for column, (colours, depths) in enumerate(pictures[:_SHOWN]):
            pixels = (255 * np.sqrt(depths / ROBOT.camera.range)).astype(np.uint8) if colours is None else colours
            tile = Image.fromarray(pixels).resize((_TILE - 2, _TILE - 2), Image.Resampling.NEAREST)
            sheet.paste(tile, (_LABEL + column * _TILE, row * _TILE))
    sheet.save(path)


def main(arguments=None):
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cameras", description=__doc__)
    parser.add_argument("--scenes", nargs="+", choices=SCENES, default=list(SCENES))
    parser.add_argument("--sides", nargs="+", type=int, choices=(64, 128), default=[64, 128])
    parser.add_argument("--rounds", type=int, choices=range(1, 100), metavar="N", default=5)
    parser.add_argument("--batch", type=int, default=AGENTS, help="simgen's slots (default: %(default)s)")
    parser.add_argument("--pictures", metavar="FILE.png", help="save what each contender draws")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine; leaves out the two cores")
    parser.add_argument("--targets-only", action="store_true", help="leave out MiniWorld, ViZDoom and training")
    flags = parser.parse_args(arguments)
    clock = time.process_time if flags.cpu_time else time.perf_counter
    has_two_cores = not flags.cpu_time and available_cores() > 1
    print(f"{machine()}; one core unless stated; median of {flags.rounds} by {clock.__name__}", flush=True)
    if not has_two_cores:
        print("Two cores against one is left out: it needs two cores and the wall clock.")
    walks = {name: wander(SCENES[name](), flags.batch, STEPS, SAMPLED) for name in flags.scenes}
    sheet = []
    ok = True

    def start(stack, *contenders):
        return {each.name: stack.enter_context(closing(Worker(each, clock))) for each in contenders}

    with ExitStack() as stack:
        workers = start(stack, BLIND, OURS, *([TWO_CORES] if has_two_cores else []), *RENDERERS, OPEN3D)
        for side in flags.sides:
            for name, walk in walks.items():
                print(f"\nThe {name} at {side}x{side}: {walk.world}", flush=True)
                ok &= compare(workers, walk, side, flags.rounds, sheet)
    if flags.pictures:
        save_sheet(sheet, flags.pictures)
    if not flags.targets_only:
        with ExitStack() as stack:
            workers = start(stack, *ELSEWHERE)
            for side in flags.sides:
                print(f"\nWhole RGB-D steps in their own scenes, at {side}x{side}", flush=True)
                show(*race(workers, None, side, flags.rounds))
        with ExitStack() as stack:
            print(f"\nTraining in the {flags.scenes[0]}: steps and updates, as `simgen train` runs them", flush=True)
            show(*race(start(stack, *TRAINING), walks[flags.scenes[0]], None, flags.rounds))
    return ok


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
