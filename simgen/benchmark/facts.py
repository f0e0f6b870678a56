"""Facts about a world, written as short phrases, by which the benchmark judges whether it matches its request.

They are measured by rules that share no code with the `request` check, which they judge. `A or B` holds if either does.

- `chairs = 4`, `chairs >= 4`: there are that many.
- `desk in bedrooms = 1`: that many stand in rooms of the kind, or `outside`.
- `lamp on desk 2`: at least 2 lamps are on a desk. So too `above`, `beside` (a gap under 0.6 m), `near` (under 3 m) and
  `facing` (within 15 degrees and 6 m).
- `every desk has 1 lamp on`, `every bedrooms has 2 beds in`: one exists, and each has at least that many.
- `crate wall 3`: at least 3 are within 0.25 m of a wall. So too `corner` (0.5 m), `middle` (a quarter of the shorter
  side) and `rows` (in line with another).
- `bench along path 5`: at least 5 are within 1 m of a path, or 4 m of a `road`.
- `long table 2.4`: some table's longer side is 2.4 m, within 5 cm.
- `rooms bedrooms = 2`, `doors = 3`: there are that many rooms, or open doors between rooms.
- `door kitchen hall`: an open door joins two such rooms.
- `joined 30/50 80/50`, `apart 30/50 80/50`: two rooms lie at those percentages of the building's width and depth, with
  or without a door between them.
- `size 20 15`, `building 9 7`: the ground has those sides, within 0.1 m; the building has, within 10%.
- `floor 80`, `area kitchen 30`, `spans kitchen 6 4`: the floors cover 80 square metres, within 5%; a room covers 30,
  within 16%; a room has those sides, within 5%.
- `bent`, `shape L`, `shape U`: the building is not a rectangle; it has that shape.
- `hour 17 21`, `fog 0.5 1`: the hour or the fog is in the range.
- `ground grass`, `region path`: most of the ground is of that material; there is such a region.
- `bench kept`: after an edit, each bench of the base is where it was, within 5 cm and 2 degrees.
- `only bench changed`: all other objects and walls are where they were, and none was added.

A name is a category, a kind of room, a pattern such as `*kennel*`, a plural in `_GROUPS`, or several joined by `|`.
"""

import math
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

import shapely

from simgen.core.errors import InputError
from simgen.scene.assets.catalogue import load_catalogue, normalize_name
from simgen.world.outlines import bounding_rectangle
from simgen.world.world import Room, SceneObject, World

# The name patterns that each everyday word matches. A program may name its rooms and its boxes as it likes.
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

# In metres.
_BESIDE = 0.6
_NEAR = 3.0
_FACING_RANGE = 6.0
_AT_WALL = 0.25
_IN_CORNER = 0.5
_IN_LINE = 0.1
_UNMOVED = 0.05
_ALONG_PATH = 1.0
# Objects along a road may stand beyond its pavement, so the limit is wider.
_ALONG_ROAD = 4.0
# A share of a space's shorter side.
_MIDDLE = 0.25
_FACING_ANGLE = math.radians(15)


def holds(fact: str, world: World, base: World | None = None) -> bool:
    """Whether a fact, or one of several joined by `or`, is true of a world. `base` is the world before an edit."""
    verdicts = [_evaluate(alternative.split(), world, base) for alternative in fact.split(" or ")]
    if None in verdicts:
        raise InputError(f"{fact!r} is not a form of fact that the benchmark knows.")
    return any(verdicts)


def objects_named(world: World, names: str) -> list[SceneObject]:
    """The objects that `names` stand for. `objects` is all but the walls, and a box may go by an asset's synonym."""
    if names == "objects":
        return [item for item in world.objects if not item.is_wall]
    synonyms = load_catalogue().names
    categories = {
        category
        for category in world.object_counts
        if _matches(category, names) or _matches(synonyms.get(normalize_name(category), category), names)
    }
    return [item for item in world.objects if item.category in categories]


def rooms_named(world: World, kinds: str) -> list[Room]:
    return [room for room in world.rooms if _matches(room.kind, kinds)]


def _matches(name: str, names: str) -> bool:
    patterns = [pattern for part in names.split("|") for pattern in _GROUPS.get(part, part).split("|")]
    return any(fnmatchcase(normalize_name(name), pattern) for pattern in patterns)


def _evaluate(words: list[str], world: World, base: World | None) -> bool | None:
    """Whether one fact holds, or None if its form is unknown. The `_*_fact` functions follow the same convention."""
    verdict = _ground_fact(words, world)
    if verdict is None:
        verdict = _room_fact(words, world)
    if verdict is None and base is not None:
        verdict = _edit_fact(words, world, base)
    if verdict is None:
        verdict = _object_fact(words, world)
    return verdict


def _ground_fact(words: list[str], world: World) -> bool | None:
    ground = shapely.box(*world.bounds)
    match words:
        case ["size", width, depth]:
            return math.dist(_sides(ground), (float(width), float(depth))) < 0.1
        case ["hour" | "fog" as quantity, low, high]:
            return bool(float(low) <= getattr(world.ambience, quantity) <= float(high))
        case ["ground", materials]:
            wanted = materials.split("|")
            if world.ambience.ground is not None and world.ambience.ground.material in wanted:
                return True
            patches = [shapely.Polygon(each.outline) for each in world.regions if each.finish.material in wanted]
            return bool(shapely.union_all(patches).area > ground.area / 2)
        case ["region", kind]:
            return any(region.kind == kind for region in world.regions)
    return None


def _room_fact(words: list[str], world: World) -> bool | None:
    match words:
        case ["rooms", kinds, "=" | ">=" as sign, number]:
            return _compare(len(rooms_named(world, kinds)), sign, number)
        case ["bent"]:
            return bool(_floor(world).area < 0.95 * _floor(world).envelope.area)
        case ["shape", letter]:
            return _shape_letter(_floor(world)) == letter
        case ["floor", area]:
            return _is_about(_floor(world).area, area, 0.05)
        case ["building", width, depth]:
            found_width, found_depth = _sides(_floor(world))
            return _is_about(found_width, width, 0.1) and _is_about(found_depth, depth, 0.1)
        case ["area", kinds, area]:
            return any(_is_about(_room_floor(room).area, area, 0.16) for room in rooms_named(world, kinds))
        case ["spans", kinds, longer, shorter]:
            spans = [_sides(_room_floor(room)) for room in rooms_named(world, kinds)]
            return any(_is_about(max(span), longer, 0.05) and _is_about(min(span), shorter, 0.05) for span in spans)
        case ["doors", "=" | ">=" as sign, number]:
            return _compare(len(_doorways(world)), sign, number)
        case ["door", first, second]:
            doorways = _doorways(world)
            return any({a, b} in doorways for a in rooms_named(world, first) for b in rooms_named(world, second))
        case ["joined" | "apart" as relation, first, second]:
            a, b = _room_at(world, first), _room_at(world, second)
            if a is None or b is None or a == b:
                return False
            return ({a, b} in _doorways(world)) == (relation == "joined")
    return None


def _edit_fact(words: list[str], world: World, base: World) -> bool | None:
    match words:
        case [names, "kept"]:
            return _all_remain(objects_named(base, names), world.objects)
        case ["only", names, "changed"]:
            before = _objects_except(base, names)
            after = _objects_except(world, names)
            return world.bounds == base.bounds and len(before) == len(after) and _all_remain(before, after)
    return None


def _object_fact(words: list[str], world: World) -> bool | None:
    match words:
        case ["long", names, length]:
            return any(abs(max(item.asset.size[:2]) - float(length)) < 0.05 for item in objects_named(world, names))
        case ["every", kinds, "has", number, names, "in"]:
            items = objects_named(world, names)
            counts = [sum(_stands_in(item, _room_floor(room)) for item in items) for room in rooms_named(world, kinds)]
            return min(counts, default=0) >= int(number)
        case ["every", owners, "has", number, names, relation] if relation in _RELATIONS:
            items = objects_named(world, names)
            is_related = _RELATIONS[relation]
            counts = [sum(is_related(item, owner) for item in items) for owner in objects_named(world, owners)]
            return min(counts, default=0) >= int(number)
        case [names, "=" | ">=" as sign, number]:
            return _compare(len(objects_named(world, names)), sign, number)
        case [names, "in", kinds, "=" | ">=" as sign, number]:
            space = _floor(world, kinds)
            return _compare(sum(_stands_in(item, space) for item in objects_named(world, names)), sign, number)
        case [names, "wall" | "corner" | "middle" | "rows" as placement, number]:
            items = objects_named(world, names)
            return sum(_is_placed(world, item, placement, items) for item in items) >= int(number)
        case [names, "along", kind, number]:
            ways = [shapely.Polygon(region.outline, region.holes) for region in world.regions if region.kind == kind]
            reach = _ALONG_ROAD if kind == "road" else _ALONG_PATH
            footprints = map(_footprint, objects_named(world, names))
            return sum(any(way.distance(footprint) < reach for way in ways) for footprint in footprints) >= int(number)
        case [names, relation, others, number] if relation in _RELATIONS:
            targets = objects_named(world, others)
            is_related = _RELATIONS[relation]
            related = [any(a is not b and is_related(a, b) for b in targets) for a in objects_named(world, names)]
            return sum(related) >= int(number)
    return None


def _compare(found: int, sign: str, number: str) -> bool:
    return found == int(number) if sign == "=" else found >= int(number)


def _is_about(found: float, wanted: str, tolerance: float) -> bool:
    return abs(found / float(wanted) - 1) < tolerance


def _objects_except(world: World, names: str) -> list[SceneObject]:
    named = objects_named(world, names)
    return [item for item in world.objects if item not in named]


def _footprint(item: SceneObject) -> shapely.Polygon:
    return shapely.Polygon(bounding_rectangle(item))


def _room_floor(room: Room) -> shapely.Polygon:
    return shapely.Polygon(room.outline)


def _floor(world: World, kinds: str = "any") -> shapely.Geometry:
    """The floor of the rooms of some kinds, or for `outside` the ground where there is no room."""
    if kinds == "outside":
        return shapely.box(*world.bounds) - _floor(world)
    return shapely.union_all([_room_floor(room) for room in rooms_named(world, kinds)])


def _stands_in(item: SceneObject, space: shapely.Geometry) -> bool:
    return bool(space.contains(_footprint(item).centroid))


def _sides(shape: shapely.Geometry) -> tuple[float, float]:
    """The extent along x and along y."""
    x0, y0, x1, y1 = shape.bounds
    return x1 - x0, y1 - y0


def _shape_letter(building: shapely.Geometry) -> str | None:
    """L for a rectangle that lacks a corner, and U for one with a notch in a side."""
    frame = building.envelope
    gaps = [gap for gap in shapely.get_parts(frame - building) if gap.area > 0.05 * frame.area]
    if len(gaps) != 1:
        return None
    return "L" if gaps[0].intersects(shapely.MultiPoint(frame.exterior.coords)) else "U"


def _room_at(world: World, spot: str) -> Room | None:
    """The room at `X/Y`, which are percentages of the building's sides from its south-west corner."""
    if not world.rooms:
        return None
    x_fraction, y_fraction = (float(part) / 100 for part in spot.split("/"))
    x0, y0, x1, y1 = _floor(world).bounds
    point = shapely.Point(x0 + x_fraction * (x1 - x0), y0 + y_fraction * (y1 - y0))
    return next((room for room in world.rooms if _room_floor(room).contains(point)), None)


def _doorways(world: World) -> list[set[Room]]:
    """The two rooms of each open inner door, found on either side of it."""
    doorways = []
    for door in world.doors:
        x, y = door.centre
        yaw = math.radians(door.yaw)
        sides = [shapely.Point(x - step * math.sin(yaw), y + step * math.cos(yaw)) for step in (-0.3, 0.3)]
        rooms = {room for room in world.rooms if shapely.contains(_room_floor(room), sides).any()}
        if len(rooms) == 2 and not door.closed:
            doorways.append(rooms)
    return doorways


def _faces(item: SceneObject, other: SceneObject) -> bool:
    x, y, _ = item.position
    yaw = math.radians(item.yaw)
    angles = (yaw - _FACING_ANGLE, yaw + _FACING_ANGLE)
    ends = [(x + _FACING_RANGE * math.cos(angle), y + _FACING_RANGE * math.sin(angle)) for angle in angles]
    return bool(shapely.Polygon([(x, y), *ends]).intersects(_footprint(other)))


def _gap(a: SceneObject, b: SceneObject) -> float:
    return float(_footprint(a).distance(_footprint(b)))


_RELATIONS: dict[str, Callable[[SceneObject, SceneObject], bool]] = {
    "on": lambda a, b: a.position[2] > 0.1 and _stands_in(a, _footprint(b)),
    "above": lambda a, b: a.position[2] > b.asset.size[2] and _gap(a, b) < 0.3,
    "beside": lambda a, b: _gap(a, b) < _BESIDE,
    "near": lambda a, b: _gap(a, b) < _NEAR,
    "facing": _faces,
}


def _is_placed(world: World, item: SceneObject, placement: str, peers: Sequence[SceneObject]) -> bool:
    """Whether an object is at a wall, in a corner, in the middle, or in a row with one of its `peers`."""
    spaces = [_room_floor(room) for room in world.rooms] or [shapely.box(*world.bounds)]
    footprint = _footprint(item)
    if placement == "wall":
        return any(space.exterior.distance(footprint) < _AT_WALL for space in spaces)
    if placement == "corner":
        return any(shapely.MultiPoint(space.exterior.coords).distance(footprint) < _IN_CORNER for space in spaces)
    if placement == "middle":
        return any(space.centroid.distance(footprint.centroid) < _MIDDLE * min(_sides(space)) for space in spaces)
    parallel = [other for other in peers if other is not item and (other.yaw - item.yaw) % 180 == 0]
    return any(abs(other.position[axis] - item.position[axis]) < _IN_LINE for other in parallel for axis in (0, 1))


def _all_remain(items: Sequence[SceneObject], among: Sequence[SceneObject]) -> bool:
    """Whether each item has a match in `among` with the same category, position, size and yaw. Ids may differ."""

    def is_same(a: SceneObject, b: SceneObject) -> bool:
        return (
            a.category == b.category
            and math.dist(a.position, b.position) < _UNMOVED
            and math.dist(a.asset.size, b.asset.size) < _UNMOVED
            and abs((a.yaw - b.yaw + 180) % 360 - 180) < 2
        )

    return all(any(is_same(item, other) for other in among) for item in items)
