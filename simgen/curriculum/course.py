"""A teacher's view of its run: the curriculum, the archive and the run's progress."""

import math
import random
from collections.abc import Callable, Mapping
from dataclasses import replace

from simgen.core.seeds import random_stream
from simgen.curriculum.archive import Archive
from simgen.curriculum.mutation import make_easier, make_easiest, mutate, sample_edit
from simgen.curriculum.orders import Order
from simgen.curriculum.spec import Curriculum, ParamRange, sample_parameters

# The share of the steps by which all worlds are ordered. A later world would hardly be played.
_LAST_ORDERS_AT = 0.8


class Course:
    """A teacher's view of its run, with the methods that sample and mutate worlds.

    A teacher has it as `self.course`. Sources of worlds are numbered: first the curriculum's stages, which its file
    lists under `levels`, and then those of its `space`.

    Attributes:
        seed: The run's seed.
        levels: The numbers of the sources that are stages, from easy to hard.
        space: The numbers of the sources of the space. They are the `levels` if the curriculum has no space.
        names: The name of each source.
        thresholds: For each stage, the success rate that masters it.
        archive: The worlds so far.
        round: The number of rounds that have been played.
        steps: The number of steps in those rounds.
        total_steps: The budget of steps.
        ordered: The number of worlds that have been asked for.
        budget: The most worlds that may be asked for.
        most_edits: The most edits that a world may have.

    Example:
        >>> import simgen
        >>> class HardestStage(simgen.Teacher):
        ...     def order(self, number, rng):
        ...         return self.course.draw(number, source=self.course.levels[-1])
    """

    def __init__(
        self, curriculum: Curriculum, seed: int, steps: int, ranges_of: Callable[[int], Mapping[str, ParamRange]]
    ) -> None:
        self.seed = seed
        self.levels = range(len(curriculum.levels))
        self.space = range(len(curriculum.levels), len(curriculum.sources)) if curriculum.space else self.levels
        self.names = tuple(source.label for source in curriculum.sources)
        self.thresholds = tuple(stage.threshold for stage in curriculum.levels)
        self.archive = Archive()
        self.round = 0
        self.steps = 0
        self.total_steps = steps
        self.ordered = 0
        self.budget = curriculum.worlds
        self.most_edits = curriculum.edits
        self._ranges_of = ranges_of

    @property
    def spent(self) -> float:
        """The share of the steps that is used."""
        return min(1.0, self.steps / self.total_steps)

    def due(self, opening: int) -> int:
        """Return how many worlds to order now, so that the budget is spent evenly over the first 80% of the steps.

        Args:
            opening: The number of worlds to order at the start.
        """
        opening = min(opening, self.budget)
        wanted = opening + (self.budget - opening) * min(1.0, self.spent / _LAST_ORDERS_AT)
        return max(0, math.floor(wanted + 1e-9) - self.ordered)

    def draw(self, number: int, source: int | None = None) -> Order:
        """Return an order for a random world. It does not depend on the teacher, so runs can share built worlds.

        Args:
            number: The index of the world among the run's random worlds.
            source: The source to use. The world then has random parameters and no edits. By default the sources of
                the space are used in rotation, and the world has random edits too.
        """
        rng = random_stream(self.seed, "world", "any" if source is None else source, number)
        edits = []
        if source is None:
            cycle, position = divmod(number, len(self.space))
            sources = list(self.space)
            random_stream(self.seed, "turns", cycle).shuffle(sources)
            source = sources[position]
            edits = [sample_edit(rng) for _ in range(rng.randint(0, self.most_edits))]
        seed = rng.getrandbits(48)
        return Order(source, seed, sample_parameters(self._ranges_of(source), rng), tuple(edits))

    def emptied(self, order: Order) -> Order:
        """Return an order with no edits, and with its parameters at their easy ends.

        Args:
            order: The order to change.
        """
        return make_easiest(order, self._ranges_of(order.source))

    def mutant(self, parent: int, rng: random.Random, failures: Mapping[str, int] | None = None) -> Order:
        """Return an order for a child of a world, with one more edit, a new seed and perturbed parameters.

        Args:
            parent: The world's index in the archive.
            rng: The generator that the teacher was given.
            failures: Counts by kind of failure. The child is then harder, in a way that provokes one of them.
                By default the changes are random.
        """
        child = self._copy_as_child(parent)
        return mutate(child, self._ranges_of(child.source), self.most_edits, rng, failures)

    def easier(self, parent: int, rng: random.Random) -> Order:
        """Return an order for a child of a world, with one edit fewer, a new seed and easier parameters.

        Args:
            parent: The world's index in the archive.
            rng: The generator that the teacher was given.
        """
        child = self._copy_as_child(parent)
        return make_easier(child, self._ranges_of(child.source), rng)

    def _copy_as_child(self, parent: int) -> Order:
        return replace(self.archive.worlds[parent].order, parent=parent, request=None, delay=0)
