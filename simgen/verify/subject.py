"""A world under inspection, with the costly things that several checks share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from simgen.nav.chart import Chart, build_chart
from simgen.nav.free_space import FreeSpace
from simgen.physics.proximity import Touch, touches
from simgen.world.episodes import Sampling
from simgen.world.findings import Finding, Report
from simgen.world.world import World

TOLERANCE = 0.01
"""Objects this close, in metres, touch, and they may overlap by as much."""

MAX_TOUCHES = 100_000


@dataclass(frozen=True)
class Outcome:
    """What one check found. It is not `complete` if it could not look at everything."""

    findings: Sequence[Finding] = ()
    complete: bool = True


class Subject:
    """`report` holds the earlier checks' findings. The navigation check replaces `episodes` with measured ones."""

    def __init__(self, world: World, sampling: Sampling, report: Report) -> None:
        self.world = world
        self.sampling = sampling
        self.report = report
        self.episodes = world.episodes

    @cached_property
    def touches(self) -> list[Touch]:
        return list(islice(touches(self.world, TOLERANCE + 1e-6), MAX_TOUCHES))

    @cached_property
    def space(self) -> FreeSpace:
        return FreeSpace(self.world)

    @cached_property
    def chart(self) -> Chart:
        return build_chart(self.space)

    @property
    def is_a_heap(self) -> bool:
        """Whether there were too many touches to list, as when a loop puts every object in one place."""
        return len(self.touches) == MAX_TOUCHES
