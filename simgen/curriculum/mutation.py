"""The mutator: how a child of a world is made with no model, by perturbing parameters and adding or dropping edits.

A child stays within the curriculum's ranges and number of edits, so a random teacher could have sampled it too. It has
a new seed: with its parent's, an edit that finds no room would make it a copy.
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
"""The edits that suit any program. Each is a line of scene code, added at its end.

A count from 0 lets the solver leave out objects that do not fit, so an edit never makes a program unsolvable.
"""

Directions = Mapping[str, int]
"""For parameters that have the usual names, whether to raise (1) or lower (-1) each."""

_MORE_ROOMS = {"bedrooms": 1, "offices": 1, "meeting_rooms": 1, "rooms": 1}
_LARGER = {"size": 1, "width": 1, "depth": 1}
_MORE_CROWDED = {"clutter": 1, "trees": 1, "density": 1, "traffic": 1}
# For each kind of failure, the edit and the changes of parameters that provoke it.
_PROVOKING: dict[str, tuple[str, Directions]] = {
    DEAD_END: ("dead ends", {"traps": 1, "loops": -1, **_MORE_ROOMS, **_LARGER}),
    DOOR: ("huts", {"loops": -1, **_MORE_ROOMS}),
    GAP: ("pillars", {"corridor": -1, "aisle": -1, **_MORE_CROWDED}),
    OSCILLATING: ("partitions", {"traps": 1, "loops": -1, **_LARGER}),
    COLLIDED: ("clutter", _MORE_CROWDED),
    LOST: ("partitions", {**_MORE_ROOMS, **_LARGER}),
}
_HARDER = {name: sign for _, directions in _PROVOKING.values() for name, sign in directions.items()}
_EASIER = {name: -sign for name, sign in _HARDER.items()}
# As a share of a parameter's range.
_MAX_PERTURBATION = 0.3


def sample_edit(rng: random.Random) -> str:
    return rng.choice(list(EDITS.values()))(rng)


def mutate(
    child: Order,
    ranges: Mapping[str, ParamRange],
    max_edits: int,
    rng: random.Random,
    failures: Mapping[str, int] | None,
) -> Order:
    """Add an edit to a copy of a parent's order, and perturb its parameters.

    If `failures` is None, the changes are random. If it has counts by kind, one kind is sampled by those counts, and
    the changes provoke that failure. If it is empty, every parameter with a known direction is made harder.
    """
    if failures:
        (kind,) = rng.choices(list(failures), list(failures.values()))
        edit, directions = _PROVOKING[kind]
    else:
        edit = rng.choice(list(EDITS))
        directions = {} if failures is None else _HARDER
    if max_edits:
        child = replace(child, edits=(*child.edits, EDITS[edit](rng))[-max_edits:])
    return _perturb(child, ranges, directions, rng)


def make_easier(child: Order, ranges: Mapping[str, ParamRange], rng: random.Random) -> Order:
    """Drop the last edit from a copy of a parent's order, and move its parameters towards their easy ends."""
    return _perturb(replace(child, edits=child.edits[:-1]), ranges, _EASIER, rng)


def make_easiest(order: Order, ranges: Mapping[str, ParamRange]) -> Order:
    """Drop all edits, and put the parameters at their easy ends."""
    easy_ends = {
        name: each.low if _HARDER[name] > 0 else each.high
        for name, each in ranges.items()
        if name in _HARDER and not each.choices
    }
    return replace(order, edits=(), parameters=order.parameters | easy_ends)


def _perturb(order: Order, ranges: Mapping[str, ParamRange], directions: Directions, rng: random.Random) -> Order:
    """Reseed an order and move its parameters: as `directions` say, or else either way with probability 0.5."""
    values = dict(order.parameters)
    for name, parameter_range in ranges.items():
        if name in values and (name in directions or rng.random() < 0.5):
            share = rng.uniform(0, _MAX_PERTURBATION)
            sign = directions.get(name, rng.choice([-1, 1]))
            values[name] = parameter_range.perturb(values[name], share * sign, rng)
    return replace(order, seed=rng.getrandbits(48), parameters=values)
