"""The reference of the scene language, made from its calls' signatures and docstrings, and from its tables."""

import inspect
import textwrap
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from simgen.core.errors import InputError, unknown
from simgen.scene import sandbox
from simgen.scene.arguments import MAX_EXTENT
from simgen.scene.assets.catalogue import load_catalogue, normalize_name
from simgen.scene.assets.tables import load_palettes, load_region_kinds, load_room_kinds
from simgen.scene.calls.assets import AssetCalls
from simgen.scene.calls.building import CALLS_ON_A_BASE, MAX_ROOMS, BaseMapCalls, BuildingCalls
from simgen.scene.calls.changes import ChangeCalls
from simgen.scene.calls.furnishing import FurnishingCalls
from simgen.scene.calls.land import MAX_REGIONS, LandCalls
from simgen.scene.calls.objects import ObjectCalls
from simgen.scene.calls.placement_args import ARGUMENT_FORMS, ARGUMENTS, RELATIONS
from simgen.scene.calls.settings import MAX_EPISODES, MAX_PARAMETERS, SettingCalls
from simgen.scene.language import CALLS
from simgen.scene.solver import placement
from simgen.scene.spec import MAX_OBJECTS
from simgen.world.materials import MATERIALS

# The calls of the compact reference, with the arguments that it shows.
_COMPACT_CALLS = {
    "room": ("kind", "area"),
    "door": ("a", "b"),
    "furnish": (),
    "ground": ("width", "depth"),
    "wall": ("start", "end"),
    "region": ("kind", "radius"),
    "paths": (),
    "streets": (),
    "lots": ("block",),
    "place": ("asset", "where"),
    "box": ("category", "size", "where"),
    "style": ("time", "fog", "ground"),
    "param": ("name", "default", "low", "high"),
}
_COMPACT_PLACEMENT = ("count", "room", "within", "along", "fill", *RELATIONS, "against", "middle", "rows", "at")


@dataclass(frozen=True)
class CallDoc:
    """The documentation of a scene call: a one-line `summary`, the `details`, and an `example` that is a program."""

    name: str
    parameters: inspect.Signature
    summary: str
    details: str
    example: str

    def signature(self, only: Collection[str] | None = None) -> str:
        """The call as a program writes it, with all its parameters or `only` some."""
        shown = [
            parameter.replace(annotation=parameter.empty)
            for parameter in self.parameters.parameters.values()
            if parameter.name != "self" and (only is None or parameter.name in only)
        ]
        text = str(inspect.Signature(shown)).replace("'", '"')
        return self.name + (text if only is None else text.replace("*, ", ""))


def describe_call(name: str) -> CallDoc:
    function = getattr(CALLS[name], name)
    prose, _, example = (inspect.getdoc(function) or "").partition("Example:\n")
    summary, _, details = prose.partition("\n")
    return CallDoc(name, inspect.signature(function), summary, " ".join(details.split()), textwrap.dedent(example))


def reference(topic: str | None = None) -> str:
    """The whole reference in Markdown, or one of the `TOPICS`, or one call or `where` argument."""
    if topic is None:
        return "\n\n".join(reference(name) for name in TOPICS)
    name = normalize_name(topic).removesuffix("()").removesuffix("=")
    if name in TOPICS:
        return f"## {name.capitalize()}\n\n{TOPICS[name]()}"
    if name in CALLS:
        call = describe_call(name)
        entry = f"`{call.signature()}`: {call.summary} {call.details}\n\n```python\n{call.example}\n```"
        return f"{entry}\n\n{_where()}" if "where" in call.parameters.parameters else entry
    if name in ARGUMENT_FORMS:
        return reference("where")
    raise InputError(f"{unknown('topic or call', topic, {*TOPICS, *CALLS})} The topics are: {', '.join(TOPICS)}.")


def compact_reference(*more: str) -> str:
    """A reference that fits a small model's context: a line for each common call, and for any `more` calls."""
    calls = [describe_call(name) for name in dict.fromkeys((*_COMPACT_CALLS, *more))]
    lines = [f"- `{call.signature(_COMPACT_CALLS.get(call.name))}` {call.summary}" for call in calls]
    where = ", ".join(ARGUMENT_FORMS[word] for word in _COMPACT_PLACEMENT)
    return "\n".join([*lines, f"- `where` is any of: {where}. r is a room, s a room or region, and o an object."])


def _table(heading: tuple[str, str], rows: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"| {left} | {right} |" for left, right in (heading, ("---", "---"), *rows))


def _call_table(*classes: type) -> str:
    calls = [describe_call(name) for name, owner in CALLS.items() if owner in classes]
    rows = [(f"`{call.signature()}`", f"{call.summary} {call.details}") for call in calls]
    return _table(("Call", "What it does"), rows)


def _basics() -> str:
    return (
        "A scene program is Python that says what a world holds. A solver decides where things go, unless you give "
        "coordinates. Those are kept as written and judged by the checks.\n\n"
        "Units are metres and degrees. z is up, and yaw runs counter-clockwise from +x. An asset's front faces +x at "
        "yaw 0. The calls need no import, and nor do `math` and a seeded `random`.\n\n"
        "Calls that make something return its id, or a list of ids, for later calls to refer to. Where there is just "
        'one of a kind, its name serves too, as in `on="table"`. The solver runs after the program, so a program '
        "cannot ask where something went."
    )


def _rooms() -> str:
    return (
        f"{_call_table(BuildingCalls, FurnishingCalls)}\n\n"
        "Rooms that the solver lays out get the doors that you ask for, the fewest others that connect them, and "
        "windows. With four rooms or more, a `hall` becomes a corridor. Without `floor_plan()` the building is a "
        "rectangle with no front door, and rooms placed by hand get only the doors and windows that you give.\n\n"
        f"The kinds that `furnish` knows are: {', '.join(load_room_kinds())}."
    )


def _land() -> str:
    return (
        f"{_call_table(LandCalls)}\n\n"
        "A region with no finish is not drawn, and only says where things go. One that is drawn lies over earlier "
        "ones and takes their ground.\n\n"
        "Water stops the robot, and so do pits: the kinds `pit`, `trench`, `ditch`, `hole`, `crater`, `ravine` and "
        "`chasm`, and any region with `drivable=False`. To bridge them, lay a `bridge`, a path or a road over them on "
        "a later line. Things `along` them stand on the bank, and only things `within` them are put in them.\n\n"
        "The ground is flat. The robot cannot climb slopes, steps or stairs, so build no hills, ramps or upper "
        "floors.\n\n"
        f"These kinds have a usual finish: {', '.join(load_region_kinds())}."
    )


def _where() -> str:
    tables = [
        _table((heading, "Meaning"), [(f"`{form}`", meaning) for form, meaning in forms.items()])
        for heading, forms in ARGUMENTS.items()
    ]
    before = (
        "`place` and `box` take these arguments. With none, an object goes anywhere but on a road, a path, a pavement, "
        "water or a pit. Furniture tries its kind of room first, trees try the open air, and a vehicle parks by a kerb."
    )
    after = (
        "Given a list of objects, a relation makes something for each of them. `rows`, `spacing`, `gaps`, `density` "
        "and `clumps` make patterns, whose number the solver finds unless you give `count=`. Rows and lines skip the "
        "places that are taken, and must find at least one. A density is a count, rounded up or down at random, and "
        "all of it must fit. A pattern returns a list with one id for each asset, not for each copy, and whatever "
        "you relate to that comes with every copy."
    )
    return "\n\n".join([before, *tables, after])


def _settings() -> str:
    return (
        f"{_call_table(SettingCalls)}\n\nThe palettes are: {', '.join(load_palettes())}.\n\n"
        f"The materials are: {', '.join(MATERIALS)}."
    )


def _changes() -> str:
    return (
        f"{_call_table(ChangeCalls)}\n\n"
        "Each of these first does what `keep()` does, so it also reaches what `furnish` and patterns made. After that, "
        'a name such as `on="table"` means the first of its kind, `style` sets only the time, fog or ground that you '
        "give, `ground` gives the ground a new size, and `room` builds on at an outer wall. If there is no "
        "room for something, as few objects as will do are moved, each with a warning."
    )


def _bases() -> str:
    return (
        f"{_call_table(BaseMapCalls)}\n\n"
        f"On a base, a program may call only {', '.join(CALLS_ON_A_BASE)}. Coordinates are the map's. "
        '`"outside"` is the floor that is in no room, such as corridors. `furnish` and `density=` leave out what does '
        "not fit, and nothing is hung on a wall."
    )


def _assets() -> str:
    return f"`place` knows these assets, and their synonyms: {', '.join(sorted(load_catalogue().designs))}."


def _sandbox() -> str:
    limits = {
        "Running time": f"{sandbox.MAX_SECONDS:g} s, and {sandbox.MAX_TOTAL_SECONDS:g} s with the scene calls; "
        f"then {placement.MAX_SECONDS:g} s for the solver",
        "Memory, printed output, source": f"{sandbox.MAX_MEMORY >> 20} MB, {sandbox.MAX_OUTPUT >> 10} kB, "
        f"{sandbox.MAX_SOURCE >> 20} MB",
        "Objects, rooms, regions, episodes, parameters": "; ".join(
            f"{most:,}" for most in (MAX_OBJECTS, MAX_ROOMS, MAX_REGIONS, MAX_EPISODES, MAX_PARAMETERS)
        ),
        "Scene calls": f"{sandbox.MAX_CALLS:,}",
        "Side of the ground": f"{MAX_EXTENT:g} m",
    }
    return (
        "There are no files, network, third-party modules, `yield`, `del` or `super()`, and scene calls cannot be "
        f"made inside `map` or a sort key.\n\n{_table(('Limit', 'Value'), limits.items())}"
    )


TOPICS: dict[str, Callable[[], str]] = {
    "basics": _basics,
    "rooms": _rooms,
    "land": _land,
    "objects": lambda: _call_table(ObjectCalls),
    "where": _where,
    "parts": lambda: _call_table(AssetCalls),
    "settings": _settings,
    "changes": _changes,
    "bases": _bases,
    "assets": _assets,
    "sandbox": _sandbox,
}
