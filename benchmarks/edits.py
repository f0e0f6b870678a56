"""How often the rule coder makes a change correctly, refuses it, or does something else.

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
VERBS = ("add", "remove", "change")


def outline(item):
    """An object's bounding rectangle on the ground."""
    depth, width, _ = item.asset.size
    rectangle = shapely.box(-depth / 2, -width / 2, depth / 2, width / 2)
    return affinity.translate(affinity.rotate(rectangle, item.yaw, origin=(0, 0)), *item.position[:2])


def rooms_of(item, world):
    """The id and the kind of the room that an object is in, or "outside"."""
    point = shapely.Point(item.position[:2])
    rooms = [room for room in world.rooms if shapely.Polygon(room.outline).covers(point)]
    return {name for room in rooms for name in (room.id, room.kind)} or {"outside"}


def objects_of(category, world):
    return [item for item in world.objects if item.category == category]


def gap(item, category, world):
    """The distance from an object to the nearest other object of a category, in metres."""
    return min(outline(item).distance(outline(other)) for other in objects_of(category, world) if other.id != item.id)


def is_on(item, other):
    return item.position[2] > other.position[2] + 0.1 and outline(other).covers(shapely.Point(item.position[:2]))


def is_close(value, wanted):
    """Whether a value is in a range `[low, high]`, or within 3% of a number."""
    if isinstance(wanted, list):
        return wanted[0] <= value <= wanted[1]
    return math.isclose(value, wanted, rel_tol=0.03)


def is_best(item, criterion, world):
    """Whether an object ranks first in its category by a criterion such as `[tallest]` or `[nearest, fountain]`."""

    def distance(each):
        return math.dist(each.position, objects_of(criterion[-1], world)[0].position)

    score = {
        "nearest": lambda each: -distance(each),
        "farthest": distance,
        "tallest": lambda each: each.asset.size[2],
        "smallest": lambda each: -math.prod(each.asset.size),
    }[criterion[0]]
    return score(item) >= max(map(score, objects_of(item.category, world))) - 0.05


def matches(fact, old, new, before, after):
    """Whether one object, as it was (`old`) and as it is (`new`), matches a fact."""
    old_length = max(old.asset.size[:2])
    new_length = max(new.asset.size[:2])
    displacement = (new.position[0] - old.position[0], new.position[1] - old.position[1])
    tests = {
        "in": lambda room: room in rooms_of(new, after),
        "from": lambda rooms: not rooms_of(old, before).isdisjoint(rooms if isinstance(rooms, list) else [rooms]),
        "not_in": lambda room: room not in rooms_of(new, after),
        "closer": lambda name: gap(new, name, after) < gap(old, name, before) - 0.1,
        "near": lambda name: gap(new, name, after) <= fact.get("gap", 1.5),
        "farther": lambda name: gap(new, name, after) > gap(old, name, before) + 0.1,
        "atop": lambda name: any(is_on(new, other) for other in objects_of(name, after)),
        "at": lambda point: math.dist(point, new.position[:2]) <= fact.get("gap", 0.02),
        "by": lambda step: math.dist(displacement, step) < 0.02,
        "turn": lambda angle: abs((new.yaw - old.yaw - angle + 180) % 360 - 180) < 1,
        "length": lambda metres: is_close(new_length, metres),
        "height": lambda metres: is_close(new.asset.size[2], metres),
        "more": lambda metres: is_close(new_length, old_length + metres),
        "longer": lambda times: is_close(new_length / old_length, times),
        "taller": lambda times: is_close(new.asset.size[2] / old.asset.size[2], times),
        "north_of": lambda y: old.position[1] > y,
        "best": lambda criterion: is_best(old, criterion, before),
    }
    category = next(fact[verb] for verb in VERBS if verb in fact)
    return category in ("any", new.category) and all(test(fact[key]) for key, test in tests.items() if key in fact)


def changed_pairs(before, after):
    """For each verb, the old and the new form of each object that it applies to."""
    olds = {item.id: item for item in before.objects}
    news = {item.id: item for item in after.objects}
    kept = [(old, news[name]) for name, old in olds.items() if name in news]
    return {
        "add": [(item, item) for name, item in news.items() if name not in olds],
        "remove": [(item, item) for name, item in olds.items() if name not in news],
        "change": [(a, b) for a, b in kept if (a.position, a.yaw, a.asset.id) != (b.position, b.yaw, b.asset.id)],
    }


def world_fact_holds(fact, before, after):
    if "hour" in fact:
        return is_close(after.ambience.hour, fact["hour"])
    if "regions" in fact:
        return len(after.regions) - len(before.regions) == fact["regions"]
    return list(after.bounds[2:]) == fact["size"]


def goes_with(item, other, verb):
    """Whether an object may be removed or moved along with another: it stood on `other`, or is a seat at it."""
    is_seat = "chair" in item.category or "stool" in item.category
    return is_on(item, other) or (is_seat and verb == "change" and outline(item).distance(outline(other)) < 0.6)


def find_faults(facts, before, after):
    """Facts that do not hold, and changes to objects that are neither targets nor attached to a target."""
    pairs = changed_pairs(before, after)
    targets = []
    faults = []
    for fact in facts:
        verb = next((verb for verb in VERBS if verb in fact), None)
        if verb is None:
            holds = world_fact_holds(fact, before, after)
        else:
            found = [old for old, new in pairs[verb] if matches(fact, old, new, before, after)]
            targets += found
            count = fact.get("n", 1)
            if count == "all":
                count = sum(matches(fact, item, item, before, before) for item in before.objects)
            holds = is_close(len(found), count if isinstance(count, list) else [count, count])
        if not holds:
            faults.append(f"not {fact}")
    old_ids = {item.id for item in before.objects}
    old_targets = [item for item in targets if item.id in old_ids]
    for verb in VERBS:
        for item, _ in pairs[verb]:
            follows = verb != "add" and any(goes_with(item, other, verb) for other in old_targets)
            if item not in targets and not follows:
                faults.append(f"{verb} {item.id}")
    return faults


def run_edit(base, change, facts):
    """One of `OUTCOMES`, and the details. A change with no facts should be refused."""
    config = CoderConfig(rounds=1, sampling=SAMPLING)
    try:
        world = RepairLoop(SceneRequest(change, edited_world=base), config).write(0).best.world
    except (simgen.InputError, simgen.RejectedError) as error:
        return "refused" if facts else "rightly refused", str(error)
    faults = find_faults(facts, base, world) if facts else ["it was not refused"]
    warnings = [finding.message for finding in world.report.findings if finding.check in ("code", "request")]
    added_lines = world.origin.program.rpartition("keep()\n")[2].strip()
    details = "; ".join([*faults[:4], *warnings, added_lines])
    if not faults:
        return "right", details
    return "wrong, with a warning" if warnings else "silently wrong", details


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("batch", nargs="?", help="a batch of edits.yaml, such as first; by default all")
    parser.add_argument("--only", default="", help="only the changes that hold these words")
    arguments = parser.parse_args()
    batches = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    seeds = batches.pop("worlds")
    worlds = {name: simgen.load_family(name).build(seed, sampling=SAMPLING) for name, seed in seeds.items()}
    chosen = [arguments.batch] if arguments.batch else list(batches)
    tally = Counter()
    for name, change, *facts in (case for batch in chosen for case in batches[batch]):
        if arguments.only not in change:
            continue
        outcome, details = run_edit(worlds[name], change, facts)
        tally[outcome] += 1
        print(f"{outcome}: {change}", flush=True)
        if outcome != "right":
            print(f"    {details[:300]}", flush=True)
    for outcome in OUTCOMES:
        print(f"{outcome:<22} {tally[outcome]:>3} of {tally.total()}")


if __name__ == "__main__":
    main()
