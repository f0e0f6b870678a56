"""How often the offline coder gives a valid world for a request, and how often the expected facts hold in it.

The facts in requests.yaml are measured here by rules of their own, and not by the `request` check.
"""

import argparse
import logging
import math
import time
from pathlib import Path

import shapely
import yaml

import simgen
from simgen.coder.brief import Brief, Terms
from simgen.coder.loop import Commission
from simgen.jobs.progress import silent
from simgen.world.shapes import rectangle

SAMPLING = simgen.Sampling(2)
TREES = "tree|oak|pine|birch"


def built(request: str, seed: int) -> simgen.World:
    return Commission(Brief(request), Terms(sampling=SAMPLING)).write(seed, silent).best.world


def named(world: simgen.World, names: str) -> list:
    if names == "objects":
        return [item for item in world.objects if not item.is_wall]
    return [item for item in world.objects if item.category in names.replace("trees", TREES).split("|")]


def plan(item) -> shapely.Polygon:
    return shapely.Polygon(rectangle(item))


def floor(world: simgen.World, kind: str | None = None) -> shapely.Geometry:
    return shapely.union_all([shapely.Polygon(room.outline) for room in world.rooms if kind in (None, room.kind)])


def ahead(item, reach: float) -> shapely.LineString:
    (x, y, _), yaw = item.position, math.radians(item.yaw)
    return shapely.LineString([(x, y), (x + reach * math.cos(yaw), y + reach * math.sin(yaw))])


PAIRS = {
    "on": lambda a, b: a.position[2] > 0.1 and plan(b).contains(plan(a).centroid),
    "above": lambda a, b: a.position[2] > b.asset.size[2] and plan(a).distance(plan(b)) < 0.3,
    "beside": lambda a, b: plan(a).distance(plan(b)) < 0.6,
    "near": lambda a, b: plan(a).distance(plan(b)) < 3,
    "facing": lambda a, b: ahead(a, 6).intersects(plan(b)),
}


def is_placed(world: simgen.World, item, how: str, fellows: list) -> bool:
    spaces = [shapely.Polygon(room.outline) for room in world.rooms] or [shapely.box(*world.bounds)]
    if how == "wall":
        return any(space.exterior.distance(plan(item)) < 0.25 for space in spaces)
    if how == "corner":
        return any(shapely.MultiPoint(space.exterior.coords).distance(plan(item)) < 0.5 for space in spaces)
    others = [other for other in fellows if other is not item and (other.yaw - item.yaw) % 180 == 0]
    return any(abs(other.position[axis] - item.position[axis]) < 0.1 for other in others for axis in (0, 1))


def holds(fact: str, world: simgen.World, seed: int) -> bool:
    def compare(found: int, sign: str, number: str) -> bool:
        return found == int(number) if sign == "=" else found >= int(number)

    match fact.split():
        case ["more" | "fewer" as way, *other]:
            ours, theirs = (len(named(each, "objects")) for each in (world, built(" ".join(other), seed)))
            return ours > theirs if way == "more" else ours < theirs
        case ["wider", *other]:
            return math.prod(world.bounds[2:]) > 1.2 * math.prod(built(" ".join(other), seed).bounds[2:])
        case ["bent"]:
            return floor(world).area < 0.95 * floor(world).envelope.area
        case ["floor", area]:
            return abs(floor(world).area / float(area) - 1) < 0.05
        case ["size", width, depth]:
            return math.dist(world.bounds[2:], (float(width), float(depth))) < 0.1
        case ["hour" | "fog" as what, low, high]:
            return float(low) <= getattr(world.ambience, what) <= float(high)
        case ["region", kind]:
            return any(region.kind == kind for region in world.regions)
        case ["door", *kinds]:
            kind_of = {room.id: room.kind for room in world.rooms}
            return any(sorted(kind_of[room] for room in door.rooms) == sorted(kinds) for door in world.doors)
        case ["long", names, length]:
            return any(abs(max(item.asset.size[:2]) - float(length)) < 0.05 for item in named(world, names))
        case ["rooms", kinds, sign, number]:
            return compare(sum(room.kind in kinds.split("|") for room in world.rooms), sign, number)
        case [names, "=" | ">=" as sign, number]:
            return compare(len(named(world, names)), sign, number)
        case [names, "in", kind, sign, number]:
            space = shapely.box(*world.bounds) - floor(world) if kind == "outside" else floor(world, kind)
            return compare(sum(space.contains(plan(item).centroid) for item in named(world, names)), sign, number)
        case [names, "wall" | "corner" | "rows" as how, number]:
            items = named(world, names)
            return sum(is_placed(world, item, how, items) for item in items) >= int(number)
        case [names, "along", kind, number]:
            ways = [shapely.Polygon(region.outline, region.holes) for region in world.regions if region.kind == kind]
            return sum(any(way.distance(plan(item)) < 1 for way in ways) for item in named(world, names)) >= int(number)
        case [names, relation, others, number]:
            related = (any(PAIRS[relation](a, b) for b in named(world, others)) for a in named(world, names))
            return sum(related) >= int(number)
    raise ValueError(f"Unknown form of fact: {fact}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=("tuning", "held-out", "all"), default="all")
    parser.add_argument("--seeds", type=int, default=3, help="seeds for each request")
    parser.add_argument("--only", default="", help="only the requests that hold this text")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    cases = list(yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8")).items())
    parts = {"tuning": [case for index, case in enumerate(cases) if index % 3 != 2], "held-out": cases[2::3]}
    for part in parts if options.part == "all" else [options.part]:
        runs = [(*case, seed) for case in parts[part] if options.only in case[0] for seed in range(options.seeds)]
        valid, right, start = 0, 0, time.process_time()
        for request, facts, seed in runs:
            try:
                world = built(request, seed)
            except simgen.SimgenError as error:
                print(f"  no world: {request} (seed {seed}): {' '.join(str(error).split())[:240]}", flush=True)
                continue
            wrong = [fact for fact in facts if not holds(fact, world, seed)]
            valid, right = valid + 1, right + (not wrong)
            if wrong:
                print(f"  untrue: {request} (seed {seed}): {', '.join(wrong)}", flush=True)
        print(
            f"{part}: of {len(runs)} runs, {valid} gave a valid world, and in {right} every fact held "
            f"({time.process_time() - start:.0f} s of CPU)"
        )


if __name__ == "__main__":
    main()
