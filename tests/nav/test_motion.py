import numpy as np
import pytest
import shapely

from simgen.nav.free_space import FreeSpace
from simgen.nav.motion import advance, slide, step_limit
from simgen.nav.nav_data import build_nav_data
from tests.scenes import attempt


@pytest.fixture(scope="module")
def thin_wall():
    return build_nav_data(FreeSpace(attempt("ground(10, 10)\nwall((5, 0), (5, 6), thickness=0.002)").world)).obstacles


def test_a_move_of_any_length_stops_at_a_thin_wall_and_does_not_slide(thin_wall):
    assert advance(thin_wall, 0.18, 1.0, 3.0, 0.0, 8.0) == pytest.approx((4.819, 3, 3.819), abs=1e-6)
    assert advance(thin_wall, 0.18, 4.0, 3.0, 45.0, 8.0)[:2] == pytest.approx((4.819, 3.819), abs=1e-6)


def test_a_corner_stops_the_body_where_the_circle_meets_it(thin_wall):
    x, _, _ = advance(thin_wall, 0.18, 1.0, 6.1, 0.0, 8.0)
    assert x == pytest.approx(4.999 - (0.18**2 - 0.1**2) ** 0.5, abs=1e-6)


def test_a_body_in_contact_can_leave_or_run_alongside(thin_wall):
    x, y, _ = advance(thin_wall, 0.18, 1.0, 3.0, 0.0, 8.0)
    assert [advance(thin_wall, 0.18, x, y, yaw, 0.25)[2] for yaw in (0.0, 75.0, 90.0, 180.0, 270.0)] == pytest.approx(
        [0, 0, 0.25, 0.25, 0.25], abs=1e-6
    )


def test_random_ramming_never_enters_anything_and_stops_only_at_contact(varied):
    rng = np.random.default_rng(0)
    for world in varied:
        space = FreeSpace(world)
        solid, obstacles = build_nav_data(space).obstacles, shapely.union_all([*space.pieces, space.ground.exterior])
        x, y, _ = world.episodes[0].start
        for yaw, length in zip(rng.uniform(0, 360, 600), rng.uniform(0.1, 3, 600), strict=True):
            to_x, to_y, covered = advance(solid, 0.18, x, y, yaw, length)
            assert obstacles.distance(shapely.MultiPoint([(x, y), (to_x, to_y)]).convex_hull) > 0.18 - 1e-6
            assert covered == length or obstacles.distance(shapely.Point(to_x, to_y)) < 0.18 + 1e-5
            x, y = to_x, to_y


def test_long_paths_get_more_steps():
    assert step_limit(20.0) == 500
    assert step_limit(100.0) == 1600


@pytest.mark.parametrize("yaw", [0.0, 10.0, 45.0, -80.0, 89.0])
def test_a_slide_keeps_the_part_of_the_move_that_is_along_the_wall(thin_wall, yaw):
    x, y, _ = advance(thin_wall, 0.18, 1.0, 3.0, 0.0, 8.0)
    along = 2 * np.sin(np.radians(yaw))
    assert slide(thin_wall, 0.18, x, y, yaw, 2.0) == pytest.approx((4.819, 3 + along, abs(along)), abs=1e-5)


def test_a_slide_ends_in_a_corner(thin_wall):
    x, y, _ = advance(thin_wall, 0.18, 1.0, 1.0, 0.0, 8.0)
    assert slide(thin_wall, 0.18, x, y, -45.0, 9.0) == pytest.approx((4.819, 0.18, 0.82), abs=1e-5)


def test_random_slides_never_enter_anything_go_backwards_or_gain_distance(varied):
    rng, slid = np.random.default_rng(0), 0
    for world in varied:
        space = FreeSpace(world)
        solid, obstacles = build_nav_data(space).obstacles, shapely.union_all([*space.pieces, space.ground.exterior])
        x, y, _ = world.episodes[0].start
        for yaw, length in zip(rng.uniform(0, 360, 300), rng.uniform(0.1, 3, 300), strict=True):
            x, y, _ = advance(solid, 0.18, x, y, yaw, 50.0)
            to_x, to_y, covered = slide(solid, 0.18, x, y, yaw, length)
            assert obstacles.distance(shapely.Point(to_x, to_y)) > 0.18 - 1e-6
            assert np.hypot(to_x - x, to_y - y) - 1e-9 <= covered <= length + 1e-9
            assert (to_x - x) * np.cos(np.radians(yaw)) + (to_y - y) * np.sin(np.radians(yaw)) > -1e-9
            x, y, slid = to_x, to_y, slid + (covered > 0.05)
    assert slid > 900
