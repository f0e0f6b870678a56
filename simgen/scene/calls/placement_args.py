"""The placement arguments of `place()`, `box()` and `move()`, which say where an object goes and how many there are."""

from dataclasses import replace

from simgen.core.errors import InputError
from simgen.scene import arguments as validate
from simgen.scene.calls.context import CallContext
from simgen.scene.spec import MAX_OBJECTS, ObjectSpec, PatternSpec

PlacementArgs = dict[str, object]
"""The placement arguments that a call was given, by keyword. The language reference calls them `where`."""

RELATIONS = ("on", "around", "beside", "facing", "near", "above")
_SPACE_KEYWORDS = ("room", "within", "along", "fill")
_KEYWORDS_BY_PATTERN = {
    "rows": ("rows", "aisle", "spacing", "run", "gaps", "margin"),
    "along": ("spacing", "gaps"),
    "scatter": ("density", "clumps"),
}
_PATTERN_KEYWORDS = tuple(dict.fromkeys(word for words in _KEYWORDS_BY_PATTERN.values() for word in words))

# Under each heading, each argument as it is written and what it means. The language reference is made from this.
ARGUMENTS = {
    "Where": {
        "at=(x, y)": "Centred exactly there. A third value is the height of the underside.",
        "yaw=degrees": "Turned so that its front faces that way.",
        "room=r": "In a room. Given several, it makes as many in each.",
        "within=s": 'In a room or a region, any of a list, or any of a kind, such as `"lot"`. '
        '`"outside"` is the open ground.',
        'against="wall"': 'With its back to a wall, or to the edge of its region. It may also be `"corner"` or '
        '`"nothing"`. Many assets do this by default, and some hang there. `along="wall"` means the same.',
        "middle=True": "As near to the middle of its space, or of the surface that it is on, as it can be.",
        "along=s": "Beside a road or a path and facing it, or for a vehicle parked in it on the right. For any other "
        'space, and `"ground"`, inside its edge and facing in. With `against="corner"`, at an end.',
        "fill=lot": "As large as a lot allows, or as `width=` and `depth=` say, and facing the street.",
        "margin=m": "The gap to the edge of the space, for `fill` (0.5 by default) and `rows`.",
    },
    "Relation": {
        "on=o": "Wholly on one of its surfaces.",
        "around=o": "Spaced round it and facing it, tucked under where there is room.",
        "beside=o": "To its left or right, backs in line.",
        "facing=o": 'In front of it and turned to it. With `against="wall"`, it has a clear view from the wall '
        "opposite, or stands free if that is beyond `distance`.",
        "near=o": "On any side of it.",
        "above=o": "Hung on the wall behind it.",
        "distance=d": "The gap, or `(least, most)`, for `around`, `beside`, `facing`, `near` and `along`.",
    },
    "How many": {
        "count=n": "That many, as a list. `(least, most)` is at least so many, and as many more as fit.",
        'rows="single"': 'Rows that fill the space, or back to back if `"double"`. They also take `yaw=`.',
        "aisle=1.4": "The width between rows.",
        "run=n": "The number of objects in a row between cross aisles.",
        "spacing=s": "With `along` or `rows`, one every s metres, or touching at 0.",
        "gaps=share": "With `along` or `rows`, the share of places to leave empty.",
        "density=d": "Scattered, d to every 100 m².",
        "clumps=n": "Scattered about n centres.",
    },
    "Other": {
        "fixed=True": "Never moves. It must stand upright, or touch a wall, a ceiling, or a fixed or heavy object.",
        'name="id"': "Its id.",
        'colour="#rrggbb"': "Its main colour.",
    },
}
ARGUMENT_FORMS = {form.partition("=")[0]: form for forms in ARGUMENTS.values() for form in forms}
"""How each argument is written, by keyword."""
PLACEMENT_KEYWORDS = tuple(word for word in ARGUMENT_FORMS if word not in ("at", "yaw"))
"""The keywords that `**where` takes. `at` and `yaw` are ordinary parameters."""

# For each keyword, the keywords that it cannot be combined with.
_CONFLICTS = {
    "at": (*_SPACE_KEYWORDS, "against", "middle", *RELATIONS, "distance", *_PATTERN_KEYWORDS),
    "fill": ("room", "within", "along", "against", "middle", *RELATIONS, "yaw", "count", "rows", "density", "clumps"),
    "room": ("within",),
    "spacing": ("against",),
    "along": ("middle", *RELATIONS, "rows", "density", "clumps", "yaw"),
    "against": ("middle", "on", "around", "beside", "near", "above", "rows", "clumps", "yaw"),
    "middle": (*RELATIONS[1:], *_PATTERN_KEYWORDS),
    "rows": ("density", "clumps"),
    "yaw": ("around", "beside", "facing", "above"),
    "distance": ("on", "above"),
    **{word: (*RELATIONS[index + 1 :], *_PATTERN_KEYWORDS) for index, word in enumerate(RELATIONS)},
    "within": ("on", "above"),
}


def relation_in(where: PlacementArgs) -> str | None:
    return next((word for word in RELATIONS if word in where), None)


def refuse_conflicts(where: PlacementArgs) -> None:
    for word, conflicts in _CONFLICTS.items():
        other = next((other for other in conflicts if other in where), None)
        if word not in where or other is None:
            continue
        if word == "at":
            raise InputError(f"at= is an exact place on the ground, so it cannot go with {other}=. Keep one.")
        if "yaw" in (word, other):
            raise InputError(f"{word if other == 'yaw' else other}= decides which way it faces, so leave out yaw=.")
        raise InputError(f"{word}= cannot go with {other}=. Keep one.")
    if "distance" in where and where.keys().isdisjoint(("along", *RELATIONS)):
        raise InputError("distance= goes with near=, facing=, beside=, around= or along=. Add one.")


def with_placement(spec: ObjectSpec, where: PlacementArgs, context: CallContext) -> ObjectSpec:
    """A spec with all the constraints in `where`, except for a relation to another object."""
    if "fixed" in where:
        spec = replace(spec, fixed=validate.flag("fixed", where["fixed"]))
    if "yaw" in where:
        spec = replace(spec, yaw=validate.number("yaw", where["yaw"]) % 360)
    if "at" in where:
        return replace(spec, at=validate.position("at", where["at"], default_z=spec.mount_height))
    within = context.find_spaces("within", where["within"]) if "within" in where else ()
    if "room" in where:
        within = (context.find_room(where["room"]),)
    along = context.find_spaces("along", where["along"]) if "along" in where else ()
    spaces = within or along
    against, is_default = _resolve_against(spec, where)
    return replace(
        spec,
        room=spaces[0] if len(spaces) == 1 and spaces[0] in context.scene.rooms else None,
        within=within,
        along=along,
        against=against,
        against_by_default=is_default,
        middle=validate.flag("middle", where.get("middle", False)),
        distance=validate.interval("distance", where["distance"], 0, validate.MAX_EXTENT)
        if "distance" in where
        else None,
    )


def _resolve_against(spec: ObjectSpec, where: PlacementArgs) -> tuple[str | None, bool]:
    """What an object stands against, and whether that is only the default for its category."""
    given = where.keys()
    against = (
        validate.choice("against", where["against"], ("wall", "corner", "nothing")) if "against" in given else None
    )
    is_free = given.isdisjoint((*RELATIONS, "along", "rows", "clumps", "middle", "yaw"))
    if spec.is_hung and not is_free and given.isdisjoint(("along", "above", "facing", "beside")):
        raise InputError(f"A {spec.category} hangs on a wall. Place it with room=, above=, facing=, beside= or at=.")
    if not spec.is_hung and "above" in given:
        raise InputError(f"above= is for things that hang on a wall, and a {spec.category} does not. Use on=.")
    if spec.is_hung and given.isdisjoint(("along", "above", "beside")):
        return "corner" if against == "corner" else "wall", False
    if against is None:
        return spec.asset_spec.against if is_free else None, True
    return None if against == "nothing" else against, False


def with_relation(spec: ObjectSpec, relation: str, reference: object, context: CallContext) -> ObjectSpec:
    """A spec that is related to the object that `reference` means."""
    anchor = context.find_anchor(relation, reference, spec.room)
    if spec.room is not None and anchor.room not in (None, spec.room):
        raise InputError(f"{anchor.id} is in {anchor.room}, not {spec.room}. Leave out room=.")
    is_off_the_floor = anchor.relation == "on" or (anchor.at is not None and anchor.at[2] > 0)
    if relation not in ("on", "above") and is_off_the_floor and not anchor.is_hung:
        raise InputError(f"{relation}= is for things on the floor, and {anchor.id} is not. Use on=.")
    return replace(spec, relation=relation, anchor=anchor.id, room=spec.room or anchor.room)


def count_range(where: PlacementArgs) -> tuple[int, int]:
    """The minimum and the maximum number of objects that a call asks for."""
    ends = validate.interval("count", where.get("count", 1), 0, MAX_OBJECTS)
    least, most = (validate.integer("count", end, 0, MAX_OBJECTS) for end in ends)
    if most > 1 and ("at" in where or "name" in where):
        raise InputError("count= makes several objects, so it cannot go with at= or name=.")
    return least, most


def pattern_in(where: PlacementArgs) -> PatternSpec | None:
    """The pattern, if the solver is to find the number of objects or to arrange them as a whole."""
    words = [word for word in _PATTERN_KEYWORDS if word in where and not (word == "margin" and "fill" in where)]
    if not words:
        return None
    if "rows" in where:
        pattern = PatternSpec("rows")
    elif "along" in where:
        pattern = PatternSpec("along")
    else:
        pattern = PatternSpec("scatter")
    for word in words:
        if word not in _KEYWORDS_BY_PATTERN[pattern.kind]:
            needed = "rows= or along=" if word in _KEYWORDS_BY_PATTERN["along"] else "rows="
            raise InputError(f"{word}= goes with {needed}. Add that.")
    if "name" in where or ("density" in where and "count" in where):
        other = "name" if "name" in where else "count"
        raise InputError(f"{words[0]}= makes a number of objects, so it cannot go with {other}=.")
    if pattern.kind == "scatter" and "density" not in where and "count" not in where:
        raise InputError("clumps= goes with count= or density=. Add one.")
    rows = where.get("rows", "single")
    least, most = count_range(where) if "count" in where else (1, MAX_OBJECTS)
    return replace(
        pattern,
        least=least,
        most=most,
        double=rows is not True and validate.choice("rows", rows, ("single", "double")) == "double",
        aisle=validate.length("aisle", where.get("aisle", pattern.aisle), 0.05),
        spacing=validate.number("spacing", where.get("spacing", 0), 0, validate.MAX_EXTENT),
        run=validate.integer("run", where.get("run", pattern.run), 1, MAX_OBJECTS),
        gaps=validate.number("gaps", where.get("gaps", 0), 0, 0.99),
        margin=validate.number("margin", where["margin"], 0, validate.MAX_EXTENT) if "margin" in where else None,
        density=validate.number("density", where["density"], 0, 1000) if "density" in where else None,
        clumps=validate.integer("clumps", where.get("clumps", 0), 0, 1000),
    )
