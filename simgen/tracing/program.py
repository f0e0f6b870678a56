"""A layout and its spaces as a scene program."""

import shapely

from simgen.rule_coder.parser.mentions import ParsedRequest
from simgen.rule_coder.program.building import excluded_furniture
from simgen.rule_coder.program.codegen import (
    RawCode,
    format_call,
    format_parameter,
    format_placements,
    format_program,
    new_variable,
)
from simgen.rule_coder.program.spaces import CallOptions, SpacePlan
from simgen.scene.assets.catalogue import Catalogue
from simgen.scene.floor_plan.building import canonical_outline
from simgen.scene.floor_plan.connectivity import DOOR_WIDTH
from simgen.scene.spec import WALL_HEIGHT
from simgen.tracing.layout import Opening, TracedLayout


def write_program(
    layout: TracedLayout, spaces: list[SpacePlan], most: list[int], reading: ParsedRequest, catalogue: Catalogue
) -> str:
    """Each room gets no more than the first `most` pieces of its usual furniture."""
    taken = {"floor_plan", "furnish", "random", "math"}
    names = [new_variable(str(space.kind), taken) for space in spaces]
    rooms = [
        _room(name, space, floor, catalogue) for name, space, floor in zip(names, spaces, layout.rooms, strict=True)
    ]
    shell = [format_call("wall", *ends) for ends in layout.walls]
    shell += [_door(door, names) for door in layout.doors]
    shell += [
        format_call("window", *(names[i] for i in each.rooms), at=each.at, width=each.width) for each in layout.windows
    ]
    placed = [
        line
        for name, space in zip(names, spaces, strict=True)
        for line in format_placements(space, {"room": name}, taken)
    ]
    alike: dict[tuple[float | None, tuple[str, ...]], list[RawCode]] = {}
    for name, space, pieces in zip(names, spaces, most, strict=True):
        if space.entries and space.fill != 0:
            alike.setdefault((space.fill, tuple(sorted(excluded_furniture(space, reading.whole, pieces)))), []).append(
                name
            )
    furnishing = []
    for (fill, without), group in alike.items():
        options: CallOptions = {"clutter": RawCode("clutter") if fill == reading.whole.fill else fill}
        which = [] if len(group) == len(names) else [group[0] if len(group) == 1 else group]
        furnishing.append(format_call("furnish", *which, **options, **({"without": list(without)} if without else {})))
    fill = 0.5 if reading.whole.fill is None else reading.whole.fill
    head = [format_parameter("clutter", fill, 0, 1)] * any("=clutter" in line for line in furnishing)
    head.append(format_call("style", **reading.style))
    if not layout.windows:
        head.append(format_call("floor_plan", entrance=False) + "  # The drawing shows no windows, so this adds some.")
    return format_program(head, rooms, shell, placed + furnishing)


def _room(name: RawCode, space: SpacePlan, floor: shapely.Polygon, catalogue: Catalogue) -> str:
    corners = canonical_outline(floor)
    west, south, east, north = floor.bounds
    shape: CallOptions = {"outline": list(corners)}
    if len(corners) == 4:
        shape = {"size": (round(east - west, 2), round(north - south, 2)), "corner": corners[0]}
    assets = [*(entry.asset for entry in space.usual.furniture), *(batch.asset for batch in space.calls)]
    if (tallest := max((catalogue.designs[asset].size()[2] for asset in assets), default=0)) > WALL_HEIGHT:
        shape["height"] = round(1.3 * tallest, 1)
    return f"{name} = {format_call('room', space.kind, **shape)}"


def _door(door: Opening, names: list[RawCode]) -> str:
    options: CallOptions = {"at": door.at} | ({} if door.width == DOOR_WIDTH else {"width": door.width})
    # The ground ends at the outer walls, so a way out leads nowhere.
    options |= {"closed": True} if len(door.rooms) == 1 else {}
    line = format_call("door", *(names[index] for index in door.rooms), **options)
    return line if door.is_drawn else f"{line}  # Not in the drawing."
