"""The changes that the offline coder can make to any program. Each is a line of scene code, added at its end.

A count from 0 lets the solver leave out what has no room, so an edit never makes a program unsolvable.

How the offline coder makes a child of a world: it turns parameters, and adds or drops edits.
"""

import random
from collections.abc import Callable, Mapping
from dataclasses import replace

from simgen.curriculum.orders import Order
from simgen.curriculum.spec import ParamRange
from simgen.learn.failures import COLLIDED, DEAD_END, DOOR, GAP, LOST, OSCILLATING

EDITS: dict[str, Callable[[random.Random], str]] = {
    "dead ends": lambda rng: (
        f'place("dead_end", width={rng.uniform(2.2, 7):.1f}, depth={rng.uniform(1.6, 6):.1f}, count=(0, 2))'
    ),
    "huts": lambda rng: (
        f'place("roofless_hut", width={rng.uniform(2.4, 7):.1f}, depth={rng.uniform(2.4, 7):.1f}, count=(0, 2))'
    ),
    "pillars": lambda rng: f'place("pillar", count=(0, {rng.randint(4, 12)}), clumps=2)',
    "partitions": lambda rng: f'place("partition", width={rng.uniform(3, 12):.1f}, count=(0, 2))',
    "clutter": lambda rng: f'place(["crate", "barrel", "barrier"], count=(0, {rng.randint(3, 10)}))',
}


_ROOMS = {"bedrooms": 1, "offices": 1, "meeting_rooms": 1, "rooms": 1}
_EXTENT = {"size": 1, "width": 1, "depth": 1}
_CROWDING = {"clutter": 1, "trees": 1, "density": 1, "traffic": 1}

# For each kind of failure, the edit that brings it out, and the way to turn parameters that have the usual names.
_PRACTICE: dict[str, tuple[str, dict[str, int]]] = {
    DEAD_END: ("dead ends", {"traps": 1, "loops": -1, **_ROOMS, **_EXTENT}),
    DOOR: ("huts", {"loops": -1, **_ROOMS}),
    GAP: ("pillars", {"corridor": -1, "aisle": -1, **_CROWDING}),
    OSCILLATING: ("partitions", {"traps": 1, "loops": -1, **_EXTENT}),
    COLLIDED: ("clutter", _CROWDING),
    LOST: ("partitions", {**_ROOMS, **_EXTENT}),
}
_HARDER = {name: way for _, ways in _PRACTICE.values() for name, way in ways.items()}
_MOST_TURN = 0.3


def mutant(
    parent: int,
    order: Order,
    knobs: Mapping[str, ParamRange],
    most_edits: int,
    rng: random.Random,
    failures: Mapping[str, int] | None,
) -> Order:
    """A child stays within the knobs' ranges and `most_edits`, so a random teacher could have drawn it too.

    It has a new seed. With its parent's, an edit that finds no room would make it a copy.
    """
    if failures:
        edit, ways = _PRACTICE[rng.choices(list(failures), list(failures.values()))[0]]
    else:
        edit, ways = rng.choice(list(EDITS)), {} if failures is None else _HARDER
    child = _child(parent, order)
    if most_edits:
        child = replace(child, edits=(*order.edits, EDITS[edit](rng))[-most_edits:])
    return _turned(child, knobs, ways, rng)


def easier(parent: int, order: Order, knobs: Mapping[str, ParamRange], rng: random.Random) -> Order:
    child = replace(_child(parent, order), edits=order.edits[:-1])
    return _turned(child, knobs, {name: -way for name, way in _HARDER.items()}, rng)


def emptied(order: Order, knobs: Mapping[str, ParamRange]) -> Order:
    ranges = {name: knob for name, knob in knobs.items() if name in _HARDER and not knob.choices}
    ends = {name: knob.low if _HARDER[name] > 0 else knob.high for name, knob in ranges.items()}
    return replace(order, edits=(), parameters=order.parameters | ends)


def _child(parent: int, order: Order) -> Order:
    return replace(order, parent=parent, request=None, delay=0)


def _turned(order: Order, knobs: Mapping[str, ParamRange], ways: Mapping[str, int], rng: random.Random) -> Order:
    """With a new seed. A parameter that has no way may go up or down."""
    values = dict(order.parameters)
    for name, knob in knobs.items():
        if name in values and (name in ways or rng.random() < 0.5):
            share = rng.uniform(0, _MOST_TURN) * ways.get(name, rng.choice([-1, 1]))
            values[name] = knob.turned(values[name], share, rng)
    return replace(order, seed=rng.getrandbits(48), parameters=values)
