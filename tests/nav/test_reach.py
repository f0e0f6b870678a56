"""ObjectNav's success against MuJoCo's rays, and its distances against a fine grid."""

import math

import numpy as np
import pytest
import shapely

import simgen
from benchmarks.peers.reference import mujoco_caster
from simgen.nav.distance_field import NO_HOP, nearest_viewpoint, path_to_viewpoint
from simgen.nav.edges import in_open_space
from simgen.nav.episodes import PointSampler
from simgen.nav.free_space import FreeSpace
from simgen.nav.nav_data import ShortestPaths, build_nav_data
from simgen.nav.object_goal import NO_INSTANCE, build_goal_instances, build_object_goal, instance_in_reach
from simgen.nav.occlusion import CLEAR, build_occluders, find_occluder
from simgen.sim.categories import STRUCTURES
from tests.scenes import all_of, footprint


class Surveyed:
    def __init__(self, world):
        self.world, self.space = world, FreeSpace(world)
        self.nav_data, self.region = build_nav_data(self.space), self.space.regions[0]
        self.ids = np.array([simgen.category_id(item.category) for item in world.objects])
        self.occluders, self.cast = build_occluders(world, self.ids.tolist()), mujoco_caster(world.objects)
        self.names = sorted(set(world.object_counts) - STRUCTURES)

    def target(self, name):
        instances = build_goal_instances(self.occluders, simgen.category_id(name), self.world.body, 1.0)
        return build_object_goal(self.nav_data, self.occluders, instances)

    def points(self, count, seed=0):
        return PointSampler(self.region, np.random.default_rng(seed)).sample(count).tolist()


@pytest.fixture(scope="module")
def flat(varied):
    return Surveyed(varied[0])


def all_round(count):
    z, spiral = np.linspace(-1, 1, count), np.arange(count) * math.pi * (3 - math.sqrt(5))
    return np.column_stack([np.sqrt(1 - z**2) * np.cos(spiral), np.sqrt(1 - z**2) * np.sin(spiral), z])


def test_open_space_is_where_shapely_has_it(flat):
    points = np.random.default_rng(0).uniform(-1, np.add(flat.world.bounds[2:], 1), (3000, 2))
    expected = shapely.contains_xy(shapely.MultiPolygon(flat.space.regions), *points.T)
    assert [in_open_space(flat.nav_data.graph.boundary, x, y) for x, y in points.tolist()] == expected.tolist()
    assert 0.1 < expected.mean() < 0.9


def test_a_line_is_blocked_where_mujocos_ray_ends(flat):
    rays, wrong, tried = all_round(150), 0, 0
    for x, y in flat.points(25):
        eye = np.array([x, y, 0.81])
        for ray, length in zip(rays, flat.cast(eye, rays)[0], strict=True):
            if length < 4:
                short, long = (tuple(eye + ray * (length + more)) for more in (-0.02, 0.02))
                wrong += find_occluder(flat.occluders, -1, tuple(eye), short) != CLEAR
                wrong += find_occluder(flat.occluders, -1, tuple(eye), long) == CLEAR
                tried += 1
    # Rays that graze an edge or a round part may differ.
    assert tried > 1500
    assert wrong < 0.01 * tried


def test_success_is_where_mujocos_rays_meet_an_instance_within_reach(flat):
    rays, instances_by_name = all_round(30_000), {name: flat.target(name).instances for name in flat.names}
    found, hidden, missed, false = 0, 0, [], []
    for x, y in flat.points(40):
        lengths, owners = flat.cast(np.array([x, y, 0.81]), rays)
        hits, kinds = rays[owners >= 0] * lengths[owners >= 0, None], flat.ids[owners[owners >= 0]]
        gaps = np.hypot(np.hypot(hits[:, 0], hits[:, 1]), np.maximum(hits[:, 2] + 0.81 - 0.9, 0))
        for name, instances in instances_by_name.items():
            seen, arrived = (
                gaps[kinds == instances.category],
                instance_in_reach(flat.occluders, instances, x, y) != NO_INSTANCE,
            )
            close = min(footprint(item).distance(shapely.Point(x, y)) for item in all_of(flat.world, name)) < 0.9
            found, hidden = found + arrived, hidden + (close and not len(seen))
            if arrived and not (seen < 1.03).any():
                false.append((name, x, y))
            # Thirty rays are a patch of about 10 by 10 cm.
            if not arrived and (seen < 0.95).sum() > 30:
                missed.append((name, x, y))
    assert false == []
    assert missed == []
    assert found > 50
    assert hidden > 5


def test_the_distance_is_to_the_nearest_point_of_a_fine_grid_that_is_a_success(flat):
    starts, errors = flat.points(6), []
    for name in flat.names[::5]:
        occluders, instances, distance_field = flat.target(name)
        around = shapely.union_all([footprint(item).buffer(1.05) for item in all_of(flat.world, name)]) & flat.region
        xs, ys = np.meshgrid(*(np.arange(0.0013, side, 0.03) for side in flat.world.bounds[2:]))
        inside = shapely.contains_xy(around, xs, ys)
        places = [
            at
            for at in zip(xs[inside], ys[inside], strict=True)
            if instance_in_reach(occluders, instances, *at) != NO_INSTANCE
        ]
        for start in (
            start for start in starts if places and instance_in_reach(occluders, instances, *start) == NO_INSTANCE
        ):
            routes = ShortestPaths(flat.nav_data, start)
            distance, _ = nearest_viewpoint(flat.nav_data.graph, distance_field, *start, 0.0, math.inf, NO_HOP)
            errors.append(distance - min(routes.distance(*at) for at in places))
            route = path_to_viewpoint(flat.nav_data.graph, distance_field, *start)
            assert shapely.LineString(route).length == pytest.approx(distance, abs=1e-4)
            assert flat.region.buffer(1e-5).covers(shapely.LineString(route))
            assert instance_in_reach(occluders, instances, *route[-1]) != NO_INSTANCE
    assert len(errors) > 20
    assert min(errors) > -0.06
    assert max(errors) < 0.06


def test_following_the_distance_down_ends_in_success(flat):
    walks = 0
    for number, name in enumerate(flat.names):
        occluders, instances, distance_field = flat.target(name)
        (start,) = flat.points(1, number)
        if math.isfinite(nearest_viewpoint(flat.nav_data.graph, distance_field, *start, 0.0, math.inf, NO_HOP)[0]):
            line = shapely.LineString(path_to_viewpoint(flat.nav_data.graph, distance_field, *start))
            for along in np.linspace(0, line.length, 12):
                ((x, y),) = line.interpolate(along).coords
                left, _ = nearest_viewpoint(flat.nav_data.graph, distance_field, x, y, 0.0, math.inf, NO_HOP)
                assert left == pytest.approx(line.length - along, abs=1e-3)
            assert instance_in_reach(occluders, instances, *line.coords[-1]) != NO_INSTANCE
            walks += 1
    assert walks > 15
