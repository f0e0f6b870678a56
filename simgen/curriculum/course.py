"""All that a teacher may know of a run: its curriculum, its archive, and how far it has got."""

import math
import random
from collections.abc import Callable, Mapping

from simgen.core.seeds import random_stream
from simgen.curriculum.archive import Archive
from simgen.curriculum.mutation import EDITS, easier, emptied, mutant
from simgen.curriculum.orders import Order
from simgen.curriculum.spec import Curriculum, ParamRange, sample_parameters

# A world that came later would hardly be played.
_LAST_ORDERS = 0.8


class Course:
    """Sources are numbered: first the `levels`, and then those of the `space`, unless the levels are the space.

    `round` counts the rounds that have been played, and `steps` their steps, of `total_steps`. `ordered` counts the
    worlds that have been asked for, of a `budget`. `most_edits` is how many edits a world may have.
    """

    def __init__(
        self, spec: Curriculum, seed: int, steps: int, knobs: Callable[[int], Mapping[str, ParamRange]]
    ) -> None:
        self.seed, self.total_steps, self.budget, self.most_edits = seed, steps, spec.worlds, spec.edits
        self.levels = range(len(spec.levels))
        self.space = range(len(spec.levels), len(spec.levels) + len(spec.space)) or self.levels
        self.names = tuple(source.label for source in (*spec.levels, *spec.space))
        self.thresholds = tuple(rung.threshold for rung in spec.levels)
        self.archive = Archive()
        self.round = self.steps = self.ordered = 0
        self._knobs = knobs

    @property
    def spent(self) -> float:
        """The share of the steps that is used."""
        return min(1.0, self.steps / self.total_steps)

    def due(self, opening: int) -> int:
        """How many worlds to order now, to have `opening` at the start and the rest evenly over most of the run."""
        opening = min(opening, self.budget)
        wanted = opening + (self.budget - opening) * min(1.0, self.spent / _LAST_ORDERS)
        return max(0, math.floor(wanted + 1e-9) - self.ordered)

    def draw(self, number: int, source: int | None = None) -> Order:
        """The run's random world with a `number`. Every teacher gets the same one, so that they can share a pool.

        It comes from the whole space, whose sources take turns, with any parameters and edits. One from a given
        `source` has any of its parameters, and no edits.
        """
        rng, edits = random_stream(self.seed, "world", "any" if source is None else source, number), []
        if source is None:
            turns = list(self.space)
            random_stream(self.seed, "turns", number // len(turns)).shuffle(turns)
            source = turns[number % len(turns)]
            edits = [rng.choice(list(EDITS.values()))(rng) for _ in range(rng.randint(0, self.most_edits))]
        return Order(source, rng.getrandbits(48), sample_parameters(self._knobs(source), rng), tuple(edits))

    def emptied(self, order: Order) -> Order:
        """With no edits, and its parameters at their easy ends."""
        return emptied(order, self._knobs(order.source))

    def mutant(self, parent: int, rng: random.Random, failures: Mapping[str, int] | None = None) -> Order:
        """A child of a world, changed at random. Given `failures`, counted by kind, it is harder, to bring them out."""
        order = self.archive.worlds[parent].order
        return mutant(parent, order, self._knobs(order.source), self.most_edits, rng, failures)

    def easier(self, parent: int, rng: random.Random) -> Order:
        """A child of a world, with less in the way."""
        order = self.archive.worlds[parent].order
        return easier(parent, order, self._knobs(order.source), rng)
