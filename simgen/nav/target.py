"""A category as a goal: its instances, and the ways to the places from which one is in reach."""

from typing import NamedTuple

from simgen.nav.chart import NavData
from simgen.nav.nearest import DistanceField, build_distance_field
from simgen.nav.reach import GoalInstances
from simgen.nav.sight import Occluders
from simgen.nav.stands import find_viewpoints


class ObjectGoal(NamedTuple):
    """The third value of each of the basin's stands is the index of the instance that is in reach from it."""

    occluders: Occluders
    quarry: GoalInstances
    distance_field: DistanceField


def build_object_goal(nav_data: NavData, occluders: Occluders, quarry: GoalInstances) -> ObjectGoal:
    return ObjectGoal(
        occluders,
        quarry,
        build_distance_field(nav_data.graph, find_viewpoints(nav_data.graph.boundary, occluders, quarry)),
    )
