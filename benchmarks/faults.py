"""Do the checks find what is wrong, and nothing else?

It plants faults of seven kinds, one to a world, in good worlds of every family. Independent geometry decides
whether an attempt is a real fault, before the checks' report is read. A fault counts as found only if an error of a
relevant check names its object and its line. Then it checks untouched worlds, and lists each that gets an error.
It exits with 1 unless 99% of the faults are found and no untouched world gets an error.

    python -m benchmarks.faults --faults 500 --untouched 500

- Overlap: a new asset or box, but no fixed plant, is slid 5 cm into an existing object.
- Floating: an object is 3 cm above the ground or a top. A fixed one is above the ground, and 2 cm from all else.
- Overhang: an object has its centre of mass 1 to 8 cm past an edge.
- Out of bounds: an object reaches 5 to 50 cm past the edge of the ground.
- Blocked door: an asset or box stands up to 25 cm in front of a door.
- Narrow gap: a box or a door leaves 3 to 30 mm less than the body's width.
- Low beam: a beam hangs 5 mm to 50 cm lower than the body is tall.

Gaps and beams go in a doorway, in a passage that leads to a tenth of the floor or more, or in the gateway of a new
pen. A new object is a line of scene code at the top or the end of the program. If the solver avoids the fault by
placing things around it, the object is put into the built world instead.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from benchmarks import fault_passages, fault_solids
from benchmarks.fault_planting import EPISODES, plant
from benchmarks.samples import BLANK_LINES, add_flags, command, draws, shown
from simgen.core.parallel.pool import Pool
from simgen.core.seeds import random_stream

KINDS = {
    "overlap": (fault_solids.overlap, {"overlap"}),
    "floating": (fault_solids.floating, {"support", "stability"}),
    "overhang": (fault_solids.overhang, {"stability"}),
    "out of bounds": (fault_solids.out_of_bounds, {"bounds"}),
    "blocked door": (fault_passages.blocked_door, {"navigation"}),
    "narrow gap": (fault_passages.narrow_gap, {"navigation"}),
    "low beam": (fault_passages.low_beam, {"navigation"}),
}
TARGET = 0.99

_TRIES_A_WORLD = 150


@dataclass(frozen=True)
class Search:
    """The outcome of one planted fault. It is `rejected` if the world got any error at all."""

    kind: str
    family: str
    by_code: bool
    found: bool
    rejected: bool
    story: str


@dataclass(frozen=True)
class Control:
    """The errors of one untouched world, and the number of seeds before it that built no world to check."""

    errors: tuple[str, ...]
    unbuilt: int


def fault_tasks(count: int, families: Sequence[str], seed: int) -> list[tuple[str, str, int, int]]:
    """Cycle through the kinds of fault, and for each kind through the families."""
    kinds = list(KINDS)
    rounds = (divmod(number, len(kinds)) for number in range(count))
    return [(kinds[kind], families[(repeat + kind) % len(families)], seed, repeat) for repeat, kind in rounds]


def search(task: tuple[str, str, int, int]) -> Search:
    kind, name, seed, repeat = task
    propose, checks = KINDS[kind]
    rng = random_stream(seed, kind, str(repeat))
    good_worlds = (
        trial.world for trial in draws(name, seed, f"{kind} {repeat}", EPISODES, BLANK_LINES) if trial.report.ok
    )
    tries = ((good, propose(good, rng)) for good in good_worlds for _ in range(_TRIES_A_WORLD))
    fault, planted = next((fault, result) for good, fault in tries if fault and (result := plant(fault, good, rng)))
    culprit = planted.culprit
    errors = planted.world.report.errors
    found = any(e.check in checks and culprit.id in e.objects and e.line == culprit.line for e in errors)
    what = [*fault.lines] or [f"moved to {culprit.position}, yaw {culprit.yaw}"]
    heading = f"{kind} {repeat}: {culprit.id}, line {culprit.line}, in {command(name, planted.world)}"
    return Search(kind, name, planted.by_code, found, bool(errors), "\n    ".join([heading, *what, *map(str, errors)]))


def control(task: tuple[str, int, int]) -> Control:
    name, seed, number = task
    unbuilt, world = next((n, t.world) for n, t in enumerate(draws(name, seed, f"untouched {number}")) if t.world)
    return Control(tuple(f"{command(name, world)}: {error}" for error in world.report.errors), unbuilt)


def print_table(heading: str, keys: Sequence[str], searches: Sequence[Search]) -> None:
    print(f"| {heading} | Planted | As scene code | Rejected | Right object and line |\n" + "|---" * 5 + "|")
    for key in [*keys, "all"]:
        if group := [each for each in searches if key in (each.kind, each.family, "all")]:
            totals = Counter(word for each in group for word in ("by_code", "rejected", "found") if getattr(each, word))
            found = f"{totals['found']} ({totals['found'] / len(group):.1%})"
            print(f"| {key} | {len(group)} | {totals['by_code']} | {totals['rejected']} | {found} |")
    print()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--faults", type=int, default=500)
    parser.add_argument("--untouched", type=int, default=500)
    parser.add_argument("--verbose", action="store_true", help="describe the faults that were found too")
    add_flags(parser)
    flags = parser.parse_args()
    families = flags.families
    seed = flags.seed
    with Pool(flags.workers) as pool:
        searches = list(shown(pool.map(search, fault_tasks(flags.faults, families, seed)), flags.faults))
        untouched = [(families[number % len(families)], seed, number) for number in range(flags.untouched)]
        controls = list(shown(pool.map(control, untouched), flags.untouched))
    for each in searches:
        if flags.verbose or not each.found:
            print("Found" if each.found else "Missed", each.story, end="\n\n")
    print_table("Kind", list(KINDS), searches)
    print_table("Family", families, searches)
    alarmed = [each for each in controls if each.errors]
    print(f"{len(alarmed)} of {len(controls)} untouched worlds got an error.")
    print(f"Another {sum(each.unbuilt for each in controls)} seeds built no world, so there was nothing to check.")
    print(*(error for each in alarmed for error in each.errors), sep="\n")
    return int(bool(alarmed) or sum(each.found for each in searches) < TARGET * len(searches))


if __name__ == "__main__":
    raise SystemExit(main())
