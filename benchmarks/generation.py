"""For each family, on one core: the share of seeds that pass first time, and checked worlds a second, stage by stage.

Flats are also set against MuJoCo alone, which compiles each and simulates it for 2 s straight after it is built,
and their floor plans are counted.

    python -m benchmarks.generation [--seeds N] [--families NAME ...] [--cpu]
"""

import argparse
import resource
import statistics
import sys
import tempfile
import time
from dataclasses import astuple, dataclass, field, fields
from pathlib import Path

import mujoco

import simgen
from benchmarks.floor_plans import GRID, KEYS
from benchmarks.stages import BUILDING, STAGES, Stopwatch
from benchmarks.timing import machine, use_one_core
from simgen.packs.writer import write_pack_with_previews
from simgen.physics.mujoco_world import world_spec
from simgen.render.pictures import preview_png
from simgen.world.navigation import Difficulty

PASS_TARGET = 0.95
MUJOCO_TARGET = 3.0
SIMULATED_SECONDS = 2.0
COMPARED = "flat"
VARIED_BY = "district"


@dataclass
class Study:
    """One family's results. `costs` has two times for each flat: to build and check it, and to run MuJoCo."""

    watch: Stopwatch
    failures: list[simgen.Trial] = field(default_factory=list)
    objects: list[int] = field(default_factory=list)
    difficulties: list[Difficulty] = field(default_factory=list)
    costs: list[tuple[float, float]] = field(default_factory=list)
    plans: list[list[tuple]] = field(default_factory=list)


def cpu_time():
    """The CPU time of this process and its children, since the sandbox is a separate process."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def variants(names):
    for name in names:
        family = simgen.load_family(name)
        if VARIED_BY in family.parameters:
            yield from ((f"{name}, {each}", family, {VARIED_BY: each}) for each in family.parameters[VARIED_BY].choices)
        else:
            yield name, family, {}


def mujoco_seconds(world, clock):
    """The time to compile and simulate a world in MuJoCo. Building its spec in Python is not counted."""
    spec = world_spec(world)
    spec.memory = 256 << 20
    began = clock()
    model = spec.compile()
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, nstep=round(SIMULATED_SECONDS / model.opt.timestep))
    seconds = clock() - began
    if data.warning.number.any():
        raise RuntimeError(f"MuJoCo did not carry {world} through, so its time is no baseline.")
    return seconds


def study(family, parameters, seeds, clock):
    watch = Stopwatch(clock)
    results = Study(watch)

    def record(trial, cost):
        if not trial.report.ok:
            results.failures.append(trial)
            return
        results.objects.append(len(trial.world.objects))
        results.difficulties.append(trial.world.difficulty)
        if family.name == COMPARED:
            results.costs.append((cost, mujoco_seconds(trial.world, clock)))
            results.plans.append([key(trial.world) for key in KEYS.values()])

    def previewed():
        for seed in seeds:
            began = clock()
            trial = watch.timed("other", family.attempt)(seed, parameters)
            watch.timed("not counted", record)(trial, clock() - began)
            if trial.report.ok:
                yield trial.world, watch.timed("preview", preview_png)(trial.world)

    with watch.watching(), tempfile.TemporaryDirectory() as folder:
        try:
            watch.timed("writing", write_pack_with_previews)(previewed(), Path(folder) / "pack", False)
        except simgen.InputError:
            if len(results.failures) < len(seeds):
                raise
    return results


def table(title, columns, rows):
    print(f"\n{title}")
    widths = [max(len(row[index]) for row in [columns, *rows]) for index in range(len(columns))]
    for name, *cells in [columns, *rows]:
        print(name.ljust(widths[0]), *(cell.rjust(width + 1) for cell, width in zip(cells, widths[1:], strict=True)))


def report_families(studies, seeds):
    rates = []
    stages = []
    measures = []
    for name, results in studies.items():
        seconds = results.watch.seconds
        passed = len(results.objects)
        speeds = (f"{passed / sum(seconds[stage] for stage in part):.2f}" for part in (BUILDING, STAGES))
        rates.append([name, f"{passed}/{seeds}", f"{statistics.median(results.objects or [0]):.0f}", *speeds])
        stages.append([name, *(f"{1000 * seconds[stage] / seeds:.0f}" for stage in STAGES)])
        if passed:
            values = zip(*map(astuple, results.difficulties), strict=True)
            measures.append([name, *(f"{statistics.median(each):.2f}" for each in values)])
    columns = ["Family", "Passed first time", "Objects", "Checked worlds/s", "With preview and writing"]
    table("Rates. The time of rejected seeds counts.", columns, rates)
    table("Milliseconds a seed", ["Family", *STAGES], stages)
    table("Median difficulty", ["Family", *(each.name for each in fields(Difficulty))], measures)
    met = all(len(results.objects) >= PASS_TARGET * seeds for results in studies.values())
    print(f"\nTarget {PASS_TARGET:.0%} pass first time in every family: {'met' if met else 'MISSED'}")
    return met


def report_flats(results):
    count = len(results.costs)
    ours, theirs = map(statistics.mean, zip(*results.costs, strict=True))
    ratios = sorted(cost / baseline for cost, baseline in results.costs)
    print(
        f"\nA flat: {1000 * ours:.0f} ms to build and check, and {1000 * theirs:.0f} ms in MuJoCo alone. "
        f"Ratio {ours / theirs:.2f} (flat by flat: median {statistics.median(ratios):.2f}, worst {ratios[-1]:.2f})"
    )
    print(f"Target at most {MUJOCO_TARGET:g}: {'met' if ours <= MUJOCO_TARGET * theirs else 'MISSED'}")
    distinct = [len(set(keys)) for keys in zip(*results.plans, strict=True)]
    counts = "; ".join(f"{name}: {number}" for name, number in zip(KEYS, distinct, strict=True))
    print(f"Distinct among {count} flats, on a {GRID:g} m grid, are {counts}")
    print(f"Target no two floor plans the same: {'met' if distinct[0] == count else 'MISSED'}")
    return ours <= MUJOCO_TARGET * theirs and distinct[0] == count


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=200, help="seeds of each family (200)")
    parser.add_argument("--first", type=int, default=0, help="the first seed (0)")
    parser.add_argument("--families", nargs="+", choices=simgen.list_families(), default=simgen.list_families())
    parser.add_argument("--cpu", action="store_true", help="time by the CPU's clock, for a busy machine")
    options = parser.parse_args(arguments)
    if options.seeds < 1 or options.first < 0:
        parser.error("--seeds must be 1 or more, and --first 0 or more")
    seeds = range(options.first, options.first + options.seeds)
    clock = cpu_time if options.cpu else time.perf_counter
    print(f"{machine()}; one core; {'CPU' if options.cpu else 'wall'} time; seeds {seeds[0]} to {seeds[-1]}")
    studies = {}
    for name, family, parameters in variants(options.families):
        # A seed outside the study loads the catalogue and the kernels.
        study(family, parameters, [seeds.stop], clock)
        studies[name] = results = study(family, parameters, seeds, clock)
        print(f"{name}: {len(results.objects)} of {len(seeds)} passed", flush=True)
        for trial in results.failures:
            for finding in trial.report.errors[:3]:
                print(f"  seed {trial.seed}: {finding}")
    met = report_families(studies, len(seeds))
    if COMPARED in studies and studies[COMPARED].costs:
        met &= report_flats(studies[COMPARED])
    return met


if __name__ == "__main__":
    use_one_core()
    sys.exit(0 if main() else 1)
