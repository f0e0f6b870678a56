"""The changes that the offline coder can make to any program. Each is a line of scene code, added at its end.

A count from 0 lets the solver leave out what has no room, so an edit never makes a program unsolvable.
"""

import random
from collections.abc import Callable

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
