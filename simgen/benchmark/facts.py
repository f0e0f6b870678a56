"""Which objects and rooms a name in a fact stands for.

Where things stand, as the facts measure it. These rules share nothing with the `request` check, which they judge.

Facts about a world, written as short phrases such as `chairs beside tables 4`. docs/benchmark.md lists the forms.
"""

import math
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

import shapely

from simgen.core.errors import InputError
from simgen.scene.assets.catalogue import load_catalogue, normalize_name
from simgen.world.outlines import bounding_rectangle
from simgen.world.world import Room, SceneObject, World

# What a person would accept for each everyday word. A program may name its rooms and its boxes as it likes.
_GROUPS = {
    "any": "*",
    "beds": "bed|single_bed|bunk_bed|double_bed",
    "bins": "bin|*_bin",
    "boxes": "box|*_box|crate",
    "chairs": "chair|*_chair",
    "desks": "desk|*_desk|cubicle",
    "freezers": "*freezer",
    "fridges": "*fridge",
    "lamps": "lamp|*_lamp",
    "pallets": "pallet|loaded_pallet",
    "plants": "plant|*_plant|planter|fern",
    "racks": "pallet_rack|storage_shelf|rack",
    "rocks": "rock|boulder",
    "shelves": "*shelf|shelves|shelving*|pallet_rack",
    "sinks": "sink|*_sink",
    "sofas": "sofa|*_sofa",
    "stools": "stool|*_stool",
    "tables": "table|*_table",
    "trees": "tree|oak|pine|birch",
    "bathrooms": "*bathroom*|restroom|en_suite|ensuite",
    "bedrooms": "*bedroom*|childs_room|guest_room",
    "kitchens": "*kitchen*|break_room",
    "offices": "*office*|study",
    "restrooms": "*bathroom*|*restroom*|*toilet*|wc",
    "shops": "shop*|*_shop*|store|*_store|*market*|boutique|grocer*|bookshop|bookstore|showroom",
    "storerooms": "*storeroom*|*storage*|stock*|back_room",
    "warehouses": "*warehouse*|depot",
}


def is_called(name: str, names: str) -> bool:
    """Whether a name is one of `names`: categories, kinds, groups or patterns with `*`, joined by `|`."""
    patterns = [pattern for part in names.split("|") for pattern in _GROUPS.get(part, part).split("|")]
    return any(fnmatchcase(normalize_name(name), pattern) for pattern in patterns)


def objects_named(world: World, names: str) -> list[SceneObject]:
    """`objects` is all but the walls. A box that goes by an asset's synonym counts as that asset."""
    if names == "objects":
        return [item for item in world.objects if not item.is_wall]
    synonyms = load_catalogue().names
    called = {
        category
        for category in world.object_counts
        if is_called(category, names) or is_called(synonyms.get(normalize_name(category), category), names)
    }
    return [item for item in world.objects if item.category in called]


def rooms_named(world: World, kinds: str) -> list[Room]:
    return [room for room in world.rooms if is_called(room.kind, kinds)]


# Gaps in metres.
_BESIDE, _NEAR, _SIGHT, _AT_WALL, _IN_CORNER, _IN_LINE, _UNMOVED = 0.6, 3.0, 6.0, 0.25, 0.5, 0.1, 0.05
# A share of a space's shorter side.
_MIDDLE = 0.25
_GLANCE = math.radians(15)


def plan(item: SceneObject) -> shapely.Polygon:
    return shapely.Polygon(bounding_rectangle(item))


def floor(world: World, kinds: str = "any") -> shapely.Geometry:
    """The floor of the rooms of some kinds, or for `outside` the ground where there is no room."""
    if kinds == "outside":
        return shapely.box(*world.bounds) - floor(world)
    return shapely.union_all([shapely.Polygon(room.outline) for room in rooms_named(world, kinds)])


def stands_in(item: SceneObject, space: shapely.Geometry) -> bool:
    return bool(space.contains(plan(item).centroid))


def sides(shape: shapely.Geometry) -> tuple[float, float]:
    """Along x and along y."""
    x0, y0, x1, y1 = shape.bounds
    return x1 - x0, y1 - y0


def letter_of(building: shapely.Geometry) -> str | None:
    """L for a rectangle that lacks a corner, and U for one with a bite out of a side."""
    frame = building.envelope
    gaps = [gap for gap in shapely.get_parts(frame - building) if gap.area > 0.05 * frame.area]
    if len(gaps) != 1:
        return None
    return "L" if gaps[0].intersects(shapely.MultiPoint(frame.exterior.coords)) else "U"


def room_at(world: World, spot: str) -> Room | None:
    """The room at `X/Y`, which are percentages of the building's sides from its corner of least x and y."""
    if not world.rooms:
        return None
    across, up = (float(part) / 100 for part in spot.split("/"))
    x0, y0, x1, y1 = floor(world).bounds
    point = shapely.Point(x0 + across * (x1 - x0), y0 + up * (y1 - y0))
    return next((room for room in world.rooms if shapely.Polygon(room.outline).contains(point)), None)


def doorways(world: World) -> list[set[Room]]:
    """The two rooms of each open inner door, found on either side of it."""
    found = []
    for door in world.doors:
        (x, y), yaw = door.centre, math.radians(door.yaw)
        steps = [shapely.Point(x - step * math.sin(yaw), y + step * math.cos(yaw)) for step in (-0.3, 0.3)]
        found.append({room for room in world.rooms if shapely.contains(shapely.Polygon(room.outline), steps).any()})
    return [rooms for rooms, door in zip(found, world.doors, strict=True) if len(rooms) == 2 and not door.closed]


def _faces(item: SceneObject, other: SceneObject) -> bool:
    (x, y, _), yaw = item.position, math.radians(item.yaw)
    ends = [(x + _SIGHT * math.cos(yaw + turn), y + _SIGHT * math.sin(yaw + turn)) for turn in (-_GLANCE, _GLANCE)]
    sight = shapely.Polygon([(x, y), *ends])
    return bool(sight.intersects(plan(other)))


RELATIONS: dict[str, Callable[[SceneObject, SceneObject], bool]] = {
    "on": lambda a, b: a.position[2] > 0.1 and stands_in(a, plan(b)),
    "above": lambda a, b: a.position[2] > b.asset.size[2] and plan(a).distance(plan(b)) < 0.3,
    "beside": lambda a, b: plan(a).distance(plan(b)) < _BESIDE,
    "near": lambda a, b: plan(a).distance(plan(b)) < _NEAR,
    "facing": _faces,
}


def is_placed(world: World, item: SceneObject, how: str, fellows: Sequence[SceneObject]) -> bool:
    """`how` is wall, corner, middle or rows. `fellows` are the objects that it may form a row with."""
    spaces = [shapely.Polygon(room.outline) for room in world.rooms] or [shapely.box(*world.bounds)]
    if how == "wall":
        return any(space.exterior.distance(plan(item)) < _AT_WALL for space in spaces)
    if how == "corner":
        return any(shapely.MultiPoint(space.exterior.coords).distance(plan(item)) < _IN_CORNER for space in spaces)
    if how == "middle":
        return any(space.centroid.distance(plan(item).centroid) < _MIDDLE * min(sides(space)) for space in spaces)
    others = [other for other in fellows if other is not item and (other.yaw - item.yaw) % 180 == 0]
    return any(abs(other.position[axis] - item.position[axis]) < _IN_LINE for other in others for axis in (0, 1))


def all_remain(items: Sequence[SceneObject], among: Sequence[SceneObject]) -> bool:
    """Whether each item has its like at the same place, size and turn. Ids may differ."""

    def same(a: SceneObject, b: SceneObject) -> bool:
        return (
            a.category == b.category
            and math.dist(a.position, b.position) < _UNMOVED
            and math.dist(a.asset.size, b.asset.size) < _UNMOVED
            and abs((a.yaw - b.yaw + 180) % 360 - 180) < 2
        )

    return all(any(same(item, other) for other in among) for item in items)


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
