"""Shorthands for building worlds from scene code in tests."""

import math
import textwrap

import shapely

import simgen
from simgen.world.outlines import bounding_rectangle

FLAT_REQUEST = "a two-bedroom flat with a kitchen, a dining table and four chairs"

DIVIDED = """
ground(12, 8)
wall((6, 0), (6, 5), height=2.5, thickness=0.1)
episode(start=(1, 1), goal=(11, 1))
"""


def family(code):
    return simgen.Family(textwrap.dedent(code).lstrip("\n"))


def attempt(code, seed=0, **options):
    return family(code).attempt(seed, **{"sampling": simgen.Sampling(3), **options})


def world(code, seed=0, **options):
    return family(code).build(seed, **{"sampling": simgen.Sampling(3), **options})


def failed(trial):
    return {name for name, status in trial.report.checks.items() if status == "failed"}


def only_error(code, check, **options):
    """The one error that a program gets, which must come from `check`."""
    (finding,) = attempt(code, **options).report.errors
    assert finding.check == check, finding
    return finding


def by_id(built):
    return {item.id: item for item in built.objects}


def footprint(item):
    return shapely.Polygon(bounding_rectangle(item))


def sight(item, length=9):
    """The line straight ahead of an object."""
    x, y, _ = item.position
    angle = math.radians(item.yaw)
    return shapely.LineString([(x, y), (x + length * math.cos(angle), y + length * math.sin(angle))])


def all_of(built, *categories):
    return [item for item in built.objects if item.category in categories]


def land(built, *kinds):
    """All the ground that regions of some kinds cover."""
    return shapely.union_all([shapely.Polygon(r.outline, r.holes) for r in built.regions if r.kind in kinds])
