"""A world under inspection, with the costly things that several checks share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from simgen.checks.navigation.terrain import Terrain
from simgen.core.kernel import Floats
from simgen.core.parallel.progress import Progress, no_progress
from simgen.nav.nav_data import WorldGeometry
from simgen.physics.proximity import BroadPhase, PartContact, find_contacts
from simgen.world.findings import Finding, Report
from simgen.world.navigation import Episode, Sampling
from simgen.world.world import SceneObject, World

TOLERANCE = 0.01
"""Objects this close, in metres, touch, and they may overlap by as much."""

MAX_TOUCHES = 100_000

_HEAD_HEIGHT = 1.8
# Two plants this close, in metres, were put in one place. They have not grown together.
_ONE_PLACE = 0.1


def underside(item: SceneObject) -> float:
    """The height of an object's lowest point."""
    return item.position[2] + min(part.bottom for part in item.asset.parts)


@dataclass(frozen=True)
class CheckResult:
    """What one check found. It is not `complete` if it could not look at everything."""

    findings: Sequence[Finding] = ()
    complete: bool = True


class CheckContext(WorldGeometry):
    """`report` holds the earlier checks' findings. The navigation check replaces `episodes` with measured ones.

    It also leaves the shortest `paths` that it found, and tells `progress` of each episode that was given.
    """

    def __init__(self, world: World, sampling: Sampling, report: Report) -> None:
        super().__init__(world)
        self.sampling = sampling
        self.report = report
        self.progress: Progress = no_progress
        self.episodes = world.episodes
        self.paths: dict[Episode, Floats] = {}

    @cached_property
    def boxes(self) -> BroadPhase:
        return BroadPhase(self.world.objects)

    @cached_property
    def terrain(self) -> Terrain:
        return Terrain(self.world)

    @cached_property
    def touches(self) -> list[PartContact]:
        """The parts that touch or overlap. Plants that grow into each other neither collide nor hold each other up."""
        objects = self.world.objects
        found = find_contacts(objects, self.boxes, TOLERANCE + 1e-6)
        return list(islice((touch for touch in found if not _is_foliage(touch, objects)), MAX_TOUCHES))

    @property
    def is_a_heap(self) -> bool:
        """Whether there were too many touches to list, as when a loop puts every object in one place."""
        return len(self.touches) == MAX_TOUCHES


def _is_foliage(touch: PartContact, objects: Sequence[SceneObject]) -> bool:
    """Whether the leaves of two fixed plants meet, or any parts of them do above head height."""
    first, second = objects[touch.first], objects[touch.second]
    if not (first.fixed and second.fixed) or math.dist(first.position, second.position) < _ONE_PLACE:
        return False
    ours, theirs = first.asset.parts[touch.first_part], second.asset.parts[touch.second_part]
    if ours.material == theirs.material == "leaves":
        return True
    overhead = max(first.position[2] + ours.bottom, second.position[2] + theirs.bottom) >= _HEAD_HEIGHT
    return overhead and all(any(part.material == "leaves" for part in item.asset.parts) for item in (first, second))
