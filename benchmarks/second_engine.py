"""Do worlds that pass the checks also stand still in PyBullet?

It simulates worlds of every family for 2 s, and gives the share of objects that move under 2 cm.
Fixed objects cannot move, so the share is also given for the loose ones alone.
It exits with 1 unless that is 99% or more, and needs `pip install ".[pybullet]"`.
"""

import argparse
from collections import defaultdict
from dataclasses import dataclass

from benchmarks.samples import add_flags, command, draws, shown
from simgen.core.parallel.pool import Pool
from simgen.physics.pybullet_world import settle_in_pybullet

LIMIT = 0.02
TARGET = 0.99


@dataclass(frozen=True)
class Result:
    """The motion in one world. `furthest` is in metres, and `movers` describes each object that moved too far."""

    family: str
    objects: int
    loose: int
    furthest: float
    movers: tuple[str, ...]


def simulate(task: tuple[str, int, int]) -> Result:
    name, seed, number = task
    world = next(trial.world for trial in draws(name, seed, f"second engine {number}") if trial.report.ok)
    moved = settle_in_pybullet(world).moved
    movers = tuple(
        f"{item.id} moves {distance:.3f} m in {command(name, world)}"
        for item, distance in zip(world.objects, moved, strict=True)
        if not distance < LIMIT
    )
    loose = sum(not item.fixed for item in world.objects)
    return Result(name, len(world.objects), loose, float(moved.max(initial=0.0)), movers)


def row(name: str, results: list[Result]) -> str:
    objects = sum(r.objects for r in results)
    loose = sum(r.loose for r in results)
    movers = sum(len(r.movers) for r in results)
    shares = [f"{1 - movers / count:.2%}" if count else "-" for count in (objects, loose)]
    furthest = 1000 * max(r.furthest for r in results)
    return f"| {name} | {len(results)} | {objects} | {shares[0]} | {loose} | {shares[1]} | {furthest:.1f} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=20, help="of each family")
    add_flags(parser)
    flags = parser.parse_args()
    if flags.worlds < 1:
        parser.error("--worlds must be 1 or more")
    tasks = [(name, flags.seed, number) for name in flags.families for number in range(flags.worlds)]
    with Pool(flags.workers) as pool:
        results = list(shown(pool.map(simulate, tasks), len(tasks)))
    by_family = defaultdict(list)
    for result in results:
        by_family[result.family].append(result)
    print("| Family | Worlds | Objects | Still | Loose objects | Still | Furthest, mm |\n" + "|---" * 7 + "|")
    for name, group in [*by_family.items(), ("all", results)]:
        print(row(name, group))
    movers = [mover for result in results for mover in result.movers]
    print("", *movers, sep="\n")
    return int(len(movers) > (1 - TARGET) * sum(result.loose for result in results))


if __name__ == "__main__":
    raise SystemExit(main())
