"""What a check takes and what it returns."""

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
"""In metres. Objects this close count as touching, and may overlap by this much."""

MAX_CONTACTS = 100_000

_HEAD_HEIGHT = 1.8
# Two plants this close, in metres, were put in one place by mistake. They have not grown together.
_SAME_PLACE = 0.1


@dataclass(frozen=True)
class CheckResult:
    """The findings of one check. `complete` is False if it could not test everything, and then it cannot pass."""

    findings: Sequence[Finding] = ()
    complete: bool = True


class CheckContext(WorldGeometry):
    """The `world` that is being checked, with the costly geometry that checks share, computed on first use.

    Attributes:
        space: The body's free space. `space.floor` is where its centre can be.
        nav_data: The visibility graph and obstacle edges, for shortest paths.
        sampling: How to sample episodes if the world has none.
        report: The results of the checks so far.
        progress: Called after each of the world's own episodes is checked.
        episodes: The world's episodes, until the navigation check replaces them with measured or sampled ones.
        paths: The shortest path of each episode that the navigation check measured.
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
        """A spatial index of the objects' bounding boxes."""
        return BroadPhase(self.world.objects)

    @cached_property
    def terrain(self) -> Terrain:
        return Terrain(self.world)

    @cached_property
    def contacts(self) -> list[PartContact]:
        """The pairs of parts that touch or overlap.

        Two fixed plants are not in contact where their leaves meet, or where either part is wholly above head height,
        unless they stand within 10 cm of each other.
        """
        objects = self.world.objects
        contacts = find_contacts(objects, self.boxes, TOLERANCE + 1e-6)
        return list(islice((contact for contact in contacts if not _is_foliage(contact, objects)), MAX_CONTACTS))

    @property
    def has_too_many_contacts(self) -> bool:
        """Whether the list of contacts was cut short, as when a loop puts every object in one place."""
        return len(self.contacts) == MAX_CONTACTS


def underside(item: SceneObject) -> float:
    """The height of an object's lowest point."""
    return item.position[2] + min(part.bottom for part in item.asset.parts)


def _is_foliage(contact: PartContact, objects: Sequence[SceneObject]) -> bool:
    """Whether a contact is between two fixed plants, and is either leaf to leaf or above head height."""
    first, second = objects[contact.first], objects[contact.second]
    if not (first.fixed and second.fixed) or math.dist(first.position, second.position) < _SAME_PLACE:
        return False
    first_part = first.asset.parts[contact.first_part]
    second_part = second.asset.parts[contact.second_part]
    if first_part.material == second_part.material == "leaves":
        return True
    is_overhead = max(first.position[2] + first_part.bottom, second.position[2] + second_part.bottom) >= _HEAD_HEIGHT
    return is_overhead and all(any(part.material == "leaves" for part in item.asset.parts) for item in (first, second))
