"""Telling floor plans apart. Equal plans have equal keys."""

import itertools

import numpy as np
import shapely

import simgen

GRID = 0.1
"""Metres. Plans are compared on a grid, so that a jitter of millimetres does not pass for variety."""

_SYMMETRIES = [np.diag(signs)[::flip] for signs in itertools.product((1, -1), repeat=2) for flip in (1, -1)]


def plan_key(world: simgen.World, doors: bool = True, symmetry: np.ndarray = _SYMMETRIES[0]) -> tuple:
    """The corners of the rooms and the places of the doors. Names, kinds and the plan's position are left out."""
    rooms = [shapely.simplify(shapely.Polygon(room.outline).normalize(), 1e-6) for room in world.rooms]
    shapes = [shapely.get_coordinates(room) @ symmetry for room in rooms]
    origin = np.concatenate(shapes).min(axis=0)
    shapes += [np.array([door.centre]) @ symmetry for door in world.doors if doors]
    # The small offset keeps a coordinate that is half way between grid lines from being rounded by float noise.
    cells = (np.floor((shape - origin) / GRID + 0.5001).astype(int).tolist() for shape in shapes)
    return tuple(sorted(tuple(sorted(set(map(tuple, shape)))) for shape in cells))


def symmetric_key(world: simgen.World, doors: bool = True) -> tuple:
    """A key that is the same for every reflection and 90° rotation of a plan."""
    return min(plan_key(world, doors, symmetry) for symmetry in _SYMMETRIES)


def graph_key(world: simgen.World) -> tuple:
    """Which kinds of room open into which, by colour refinement. It may merge two graphs, and never splits one."""
    joined = [door.rooms for door in world.doors if len(door.rooms) == 2 and not door.closed]
    joined += [pair[::-1] for pair in joined]
    colours = {room.id: hash(room.kind) for room in world.rooms}
    for _ in world.rooms:
        colours = {
            room: hash((colour, *sorted(colours.get(b, 0) for a, b in joined if a == room)))
            for room, colour in colours.items()
        }
    return tuple(sorted(colours.values()))


KEYS = {
    "floor plans": plan_key,
    "up to mirroring and rotation": symmetric_key,
    "and ignoring doors": lambda world: symmetric_key(world, doors=False),
    "graphs of which rooms connect": graph_key,
}
