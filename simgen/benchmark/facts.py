"""Facts about a world, written as short phrases such as `chairs beside tables 4`. docs/benchmark.md lists the forms."""

import math

import shapely

from simgen.benchmark.geometry import (
    RELATIONS,
    all_remain,
    doorways,
    floor,
    is_placed,
    letter_of,
    plan,
    room_at,
    sides,
    stands_in,
)
from simgen.benchmark.names import objects_named, rooms_named
from simgen.errors import InputError
from simgen.world.world import World

# What lines a road may stand beyond its pavement.
_WAYSIDE, _KERBSIDE = 1.0, 4.0


def holds(fact: str, world: World, base: World | None = None) -> bool:
    """Whether a fact, or one of several joined by `or`, is true of a world. `base` is the world before an edit."""
    verdicts = []
    for words in map(str.split, fact.split(" or ")):
        found = [
            _of_ground(words, world),
            _of_rooms(words, world),
            None if base is None else _of_edit(words, world, base),
        ]
        verdict = next((each for each in found if each is not None), None)
        verdict = _of_objects(words, world) if verdict is None else verdict
        if verdict is None:
            raise InputError(f"{fact!r} is not a form of fact that the benchmark knows.")
        verdicts.append(verdict)
    return any(verdicts)


def _counts(found: int, sign: str, number: str) -> bool:
    return found == int(number) if sign == "=" else found >= int(number)


def _about(found: float, wanted: str, tolerance: float) -> bool:
    return abs(found / float(wanted) - 1) < tolerance


def _of_ground(words: list[str], world: World) -> bool | None:
    match words:
        case ["size", width, depth]:
            return math.dist(sides(shapely.box(*world.bounds)), (float(width), float(depth))) < 0.1
        case ["hour" | "fog" as what, low, high]:
            return bool(float(low) <= getattr(world.ambience, what) <= float(high))
        case ["ground", materials]:
            ground, wanted = world.ambience.ground, materials.split("|")
            patches = [shapely.Polygon(each.outline) for each in world.regions if each.finish.material in wanted]
            is_patched = shapely.union_all(patches).area > shapely.box(*world.bounds).area / 2
            return bool(is_patched or (ground is not None and ground.material in wanted))
        case ["region", kind]:
            return any(region.kind == kind for region in world.regions)
    return None


def _of_rooms(words: list[str], world: World) -> bool | None:
    match words:
        case ["rooms", kinds, "=" | ">=" as sign, number]:
            return _counts(len(rooms_named(world, kinds)), sign, number)
        case ["bent"]:
            return bool(floor(world).area < 0.95 * floor(world).envelope.area)
        case ["shape", letter]:
            return letter_of(floor(world)) == letter
        case ["floor", area]:
            return _about(floor(world).area, area, 0.05)
        case ["building", width, depth]:
            found = sides(floor(world))
            return _about(found[0], width, 0.1) and _about(found[1], depth, 0.1)
        case ["area", kinds, area]:
            return any(_about(shapely.Polygon(room.outline).area, area, 0.16) for room in rooms_named(world, kinds))
        case ["spans", kinds, longer, shorter]:
            spans = [sides(shapely.Polygon(room.outline)) for room in rooms_named(world, kinds)]
            return any(_about(max(span), longer, 0.05) and _about(min(span), shorter, 0.05) for span in spans)
        case ["doors", "=" | ">=" as sign, number]:
            return _counts(len(doorways(world)), sign, number)
        case ["door", first, second]:
            firsts, seconds = rooms_named(world, first), rooms_named(world, second)
            return any({a, b} in doorways(world) for a in firsts for b in seconds)
        case ["joined" | "apart" as how, first, second]:
            a, b = room_at(world, first), room_at(world, second)
            return a is not None and b is not None and a != b and ({a, b} in doorways(world)) == (how == "joined")
    return None


def _of_edit(words: list[str], world: World, base: World) -> bool | None:
    match words:
        case [names, "kept"]:
            return all_remain(objects_named(base, names), world.objects)
        case ["only", names, "changed"]:
            before, after = (
                [item for item in each.objects if item not in objects_named(each, names)] for each in (base, world)
            )
            return world.bounds == base.bounds and len(before) == len(after) and all_remain(before, after)
    return None


def _of_objects(words: list[str], world: World) -> bool | None:
    match words:
        case ["long", names, length]:
            return any(abs(max(item.asset.size[:2]) - float(length)) < 0.05 for item in objects_named(world, names))
        case ["every", kinds, "has", number, names, "in"]:
            items, spaces = objects_named(world, names), rooms_named(world, kinds)
            found = [sum(stands_in(item, shapely.Polygon(room.outline)) for item in items) for room in spaces]
            return min(found, default=0) >= int(number)
        case ["every", owners, "has", number, names, relation] if relation in RELATIONS:
            items, related = objects_named(world, names), RELATIONS[relation]
            found = [sum(related(item, owner) for item in items) for owner in objects_named(world, owners)]
            return min(found, default=0) >= int(number)
        case [names, "=" | ">=" as sign, number]:
            return _counts(len(objects_named(world, names)), sign, number)
        case [names, "in", kinds, "=" | ">=" as sign, number]:
            space = floor(world, kinds)
            return _counts(sum(stands_in(item, space) for item in objects_named(world, names)), sign, number)
        case [names, "wall" | "corner" | "middle" | "rows" as how, number]:
            items = objects_named(world, names)
            return sum(is_placed(world, item, how, items) for item in items) >= int(number)
        case [names, "along", kind, number]:
            ways = [shapely.Polygon(region.outline, region.holes) for region in world.regions if region.kind == kind]
            reach = _KERBSIDE if kind == "road" else _WAYSIDE
            found = [any(way.distance(plan(item)) < reach for way in ways) for item in objects_named(world, names)]
            return sum(found) >= int(number)
        case [names, relation, others, number] if relation in RELATIONS:
            items, targets = objects_named(world, names), objects_named(world, others)
            found = [any(a is not b and RELATIONS[relation](a, b) for b in targets) for a in items]
            return sum(found) >= int(number)
    return None
