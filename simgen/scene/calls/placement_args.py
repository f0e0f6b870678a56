"""The arguments of `place` and `box` that say where an object goes, and how many there are."""

from dataclasses import replace

from simgen.core.errors import InputError
from simgen.scene import arguments as check
from simgen.scene.calls.context import Script
from simgen.scene.spec import MAX_OBJECTS, ObjectSpec, PatternSpec

RELATIONS = ("on", "around", "beside", "facing", "near", "above")
_SPACES = ("room", "within", "along", "fill")
_PATTERNS = {
    "rows": ("rows", "aisle", "spacing", "run", "gaps", "margin"),
    "along": ("spacing", "gaps"),
    "scatter": ("density", "clumps"),
}
_PATTERN_WORDS = tuple(dict.fromkeys(word for words in _PATTERNS.values() for word in words))

# Each argument by heading, as it is written and what it means. The reference and the manual's tables are made of this.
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
PLACEMENT_KEYWORDS = tuple(
    word for forms in ARGUMENTS.values() for form in forms if (word := form.partition("=")[0]) not in ("at", "yaw")
)

# What each argument cannot go with.
_CLASHES = {
    "at": (*_SPACES, "against", "middle", *RELATIONS, "distance", *_PATTERN_WORDS),
    "fill": ("room", "within", "along", "against", "middle", *RELATIONS, "yaw", "count", "rows", "density", "clumps"),
    "room": ("within",),
    "spacing": ("against",),
    "along": ("middle", *RELATIONS, "rows", "density", "clumps", "yaw"),
    "against": ("middle", "on", "around", "beside", "near", "above", "rows", "clumps", "yaw"),
    "middle": (*RELATIONS[1:], *_PATTERN_WORDS),
    "rows": ("density", "clumps"),
    "yaw": ("around", "beside", "facing", "above"),
    "distance": ("on", "above"),
    **{word: (*RELATIONS[index + 1 :], *_PATTERN_WORDS) for index, word in enumerate(RELATIONS)},
    "within": ("on", "above"),
}

Where = dict[str, object]


def refuse_clashes(where: Where) -> None:
    for word in (word for word in _CLASHES if word in where):
        for other in (other for other in _CLASHES[word] if other in where):
            if word == "at":
                raise InputError(f"at= is an exact place on the ground, so it cannot go with {other}=. Keep one.")
            if "yaw" in (word, other):
                raise InputError(f"{word if other == 'yaw' else other}= decides which way it faces, so leave out yaw=.")
            raise InputError(f"{word}= cannot go with {other}=. Keep one.")
    if "distance" in where and not any(word in where for word in ("along", *RELATIONS)):
        raise InputError("distance= goes with near=, facing=, beside=, around= or along=. Add one.")


def located(order: ObjectSpec, where: Where, script: Script) -> ObjectSpec:
    """An order with all that `where` says of its place, except for its relation to another object."""
    if "fixed" in where:
        order = replace(order, fixed=check.flag("fixed", where["fixed"]))
    if "yaw" in where:
        order = replace(order, yaw=check.number("yaw", where["yaw"]) % 360)
    if "at" in where:
        x, y, *z = check.numbers("at", where["at"], "x, y", "x, y, z")
        return replace(order, at=(x, y, z[0] if z else order.item.mount or 0.0))
    within = script.spaces("within", where["within"]) if "within" in where else ()
    within = (script.room_id(where["room"]),) if "room" in where else within
    along = script.spaces("along", where["along"]) if "along" in where else ()
    spaces = within or along
    free = not any(word in where for word in (*RELATIONS, "along", "rows", "clumps", "middle", "yaw"))
    against = check.choice("against", where["against"], ("wall", "corner", "nothing")) if "against" in where else None
    if order.item.mount is not None and not (
        free or along or "above" in where or "facing" in where or "beside" in where
    ):
        raise InputError(f"A {order.category} hangs on a wall. Place it with room=, above=, facing=, beside= or at=.")
    if order.item.mount is None and "above" in where:
        raise InputError(f"above= is for things that hang on a wall, and a {order.category} does not. Use on=.")
    if order.item.mount is not None and not (along or "above" in where or "beside" in where):
        against = "corner" if against == "corner" else "wall"
    return replace(
        order,
        room=spaces[0] if len(spaces) == 1 and spaces[0] in script.draft.rooms else None,
        within=within,
        along=along,
        against=None if against == "nothing" else against or (order.item.against if free else None),
        by_habit=against is None,
        middle=check.flag("middle", where.get("middle", False)),
        distance=check.span("distance", where["distance"], 0, check.MAX_EXTENT) if "distance" in where else None,
    )


def counted(where: Where) -> tuple[int, int]:
    """The least and the most that are asked for."""
    ends = check.span("count", where.get("count", 1), 0, MAX_OBJECTS)
    least, most = (check.whole("count", end, 0, MAX_OBJECTS) for end in ends)
    if most > 1 and ("at" in where or "name" in where):
        raise InputError("count= makes several objects, so it cannot go with at= or name=.")
    return least, most


def pattern_of(where: Where) -> PatternSpec | None:
    """The pattern, if the solver is to find the number of objects or to arrange them as a whole."""
    words = [word for word in _PATTERN_WORDS if word in where and not (word == "margin" and "fill" in where)]
    if not words:
        return None
    pattern = PatternSpec("rows" if "rows" in where else "along" if "along" in where else "scatter")
    for word in (word for word in words if word not in _PATTERNS[pattern.kind]):
        raise InputError(f"{word}= goes with {'rows= or along=' if word in _PATTERNS['along'] else 'rows='}. Add that.")
    if "name" in where or ("density" in where and "count" in where):
        raise InputError(
            f"{words[0]}= makes a number of objects, so it cannot go with {'name' if 'name' in where else 'count'}=."
        )
    if pattern.kind == "scatter" and "density" not in where and "count" not in where:
        raise InputError("clumps= goes with count= or density=. Add one.")
    rows = where.get("rows", "single")
    least, most = counted(where) if "count" in where else (1, MAX_OBJECTS)
    return replace(
        pattern,
        least=least,
        most=most,
        double=rows is not True and check.choice("rows", rows, ("single", "double")) == "double",
        aisle=check.length("aisle", where.get("aisle", pattern.aisle), 0.05),
        spacing=check.number("spacing", where.get("spacing", 0), 0, check.MAX_EXTENT),
        run=check.whole("run", where.get("run", pattern.run), 1, MAX_OBJECTS),
        gaps=check.number("gaps", where.get("gaps", 0), 0, 0.99),
        margin=check.number("margin", where["margin"], 0, check.MAX_EXTENT) if "margin" in where else None,
        density=check.number("density", where["density"], 0, 1000) if "density" in where else None,
        clumps=check.whole("clumps", where.get("clumps", 0), 0, 1000),
    )
