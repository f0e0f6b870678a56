"""How often the offline coder does a change right, refuses it, or does something else.

The facts in edits.yaml are measured here, on the two worlds' objects, and not by the `request` check.
"""

import argparse
import math
from collections import Counter
from pathlib import Path

import shapely
import yaml
from shapely import affinity

import simgen
from simgen.coder.config import CoderConfig
from simgen.coder.loop import RepairLoop
from simgen.coder.request import SceneRequest

SAMPLING = simgen.Sampling(2)
OUTCOMES = ("right", "rightly refused", "refused", "wrong, with a warning", "silently wrong")


def outline(item):
    x, y, _ = item.asset.size
    turned = affinity.rotate(shapely.box(-x / 2, -y / 2, x / 2, y / 2), item.yaw, origin=(0, 0))
    return affinity.translate(turned, *item.position[:2])


def rooms_of(item, world):
    spot = shapely.Point(item.position[:2])
    return {name for r in world.rooms if shapely.Polygon(r.outline).covers(spot) for name in (r.id, r.kind)} or {
        "outside"
    }


def called(name, world):
    return [item for item in world.objects if item.category == name]


def gap(item, name, world):
    return min(outline(item).distance(outline(other)) for other in called(name, world) if other.id != item.id)


def is_on(item, other):
    return item.position[2] > other.position[2] + 0.1 and outline(other).covers(shapely.Point(item.position[:2]))


def is_close(value, wanted):
    return wanted[0] <= value <= wanted[1] if isinstance(wanted, list) else math.isclose(value, wanted, rel_tol=0.03)


def is_best(item, how, world):
    scores = {
        "nearest": lambda each: -math.dist(each.position, called(how[-1], world)[0].position),
        "farthest": lambda each: math.dist(each.position, called(how[-1], world)[0].position),
        "tallest": lambda each: each.asset.size[2],
        "smallest": lambda each: -math.prod(each.asset.size),
    }[how[0]]
    return scores(item) >= max(map(scores, called(item.category, world))) - 0.05


def fits(fact, old, new, before, after):
    """Whether one object, as it was and as it is, is what a fact speaks of."""
    tests = {
        "in": lambda room: room in rooms_of(new, after),
        "from": lambda rooms: bool(rooms_of(old, before) & {*(rooms if isinstance(rooms, list) else [rooms])}),
        "not_in": lambda room: room not in rooms_of(new, after),
        "closer": lambda name: gap(new, name, after) < gap(old, name, before) - 0.1,
        "near": lambda name: gap(new, name, after) <= fact.get("gap", 1.5),
        "farther": lambda name: gap(new, name, after) > gap(old, name, before) + 0.1,
        "atop": lambda name: any(is_on(new, other) for other in called(name, after)),
        "at": lambda spot: math.dist(spot, new.position[:2]) <= fact.get("gap", 0.02),
        "by": lambda step: (
            math.dist(new.position[:2], [a + b for a, b in zip(old.position, step, strict=False)]) < 0.02
        ),
        "turn": lambda angle: abs((new.yaw - old.yaw - angle + 180) % 360 - 180) < 1,
        "length": lambda metres: is_close(max(new.asset.size[:2]), metres),
        "height": lambda metres: is_close(new.asset.size[2], metres),
        "more": lambda metres: is_close(max(new.asset.size[:2]), max(old.asset.size[:2]) + metres),
        "longer": lambda times: is_close(max(new.asset.size[:2]) / max(old.asset.size[:2]), times),
        "taller": lambda times: is_close(new.asset.size[2] / old.asset.size[2], times),
        "north_of": lambda y: old.position[1] > y,
        "best": lambda how: is_best(old, how, before),
    }
    name = fact.get("add") or fact.get("remove") or fact["change"]
    return name in ("any", new.category) and all(test(fact[key]) for key, test in tests.items() if key in fact)


def faults(facts, before, after):
    """Facts that do not hold, and objects that changed though they neither are meant nor go with one that is."""
    olds, news = ({item.id: item for item in world.objects} for world in (before, after))
    both = [(old, news[name]) for name, old in olds.items() if name in news]
    pairs = {
        "add": [(item, item) for name, item in news.items() if name not in olds],
        "remove": [(item, item) for name, item in olds.items() if name not in news],
        "change": [(a, b) for a, b in both if (a.position, a.yaw, a.asset.id) != (b.position, b.yaw, b.asset.id)],
    }
    meant, found = [], []
    for fact in facts:
        if verb := next((verb for verb in pairs if verb in fact), None):
            some = [old for old, new in pairs[verb] if fits(fact, old, new, before, after)]
            count = fact.get("n", 1)
            if count == "all":
                count = sum(fits(fact, item, item, before, before) for item in before.objects)
            holds, meant = is_close(len(some), count if isinstance(count, list) else [count] * 2), meant + some
        elif "hour" in fact:
            holds = is_close(after.ambience.hour, fact["hour"])
        elif "regions" in fact:
            holds = len(after.regions) - len(before.regions) == fact["regions"]
        else:
            holds = list(after.bounds[2:]) == fact["size"]
        found += [] if holds else [f"not {fact}"]
    there = [item for item in meant if item.id in olds]
    for verb, some in pairs.items():
        for old, _ in some:
            is_seat = "chair" in old.category or "stool" in old.category
            follows = any(
                is_on(old, each) or (is_seat and verb == "change" and outline(old).distance(outline(each)) < 0.6)
                for each in there
            )
            found += [] if old in meant or (verb != "add" and follows) else [f"{verb} {old.id}"]
    return found


def outcome(base, change, facts):
    try:
        world = (
            RepairLoop(SceneRequest(change, base=base), CoderConfig(rounds=1, sampling=SAMPLING)).write(0).best.world
        )
    except (simgen.InputError, simgen.RejectedError) as error:
        return "refused" if facts else "rightly refused", str(error)
    wrong = faults(facts, base, world) if facts else ["it was not refused"]
    warnings = [each.message for each in world.report.findings if each.check in ("code", "request")]
    said = [*wrong[:4], *warnings, world.origin.program.rpartition("keep()\n")[2].strip()]
    return "right" if not wrong else "wrong, with a warning" if warnings else "silently wrong", "; ".join(said)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("batch", nargs="?", help="a batch of edits.yaml, such as first; by default all")
    parser.add_argument("--only", default="", help="only the changes that hold these words")
    arguments = parser.parse_args()
    batches = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    worlds = {name: simgen.load_family(name).build(seed, sampling=SAMPLING) for name, seed in batches["worlds"].items()}
    tally = Counter()
    chosen = [arguments.batch] if arguments.batch else [batch for batch in batches if batch != "worlds"]
    for name, change, *facts in (case for batch in chosen for case in batches[batch]):
        if arguments.only in change:
            result, detail = outcome(worlds[name], change, facts)
            tally[result] += 1
            print(f"{result}: {change}" + f"\n    {detail[:300]}" * (result != "right"), flush=True)
    for result in OUTCOMES:
        print(f"{result:<22} {tally[result]:>3} of {tally.total()}")


if __name__ == "__main__":
    main()
