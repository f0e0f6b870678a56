"""The solver's kernels, against Shapely and SciPy."""

import numpy as np
import scipy.ndimage
import shapely
import shapely.affinity

from simgen import Body
from simgen.scene.solver.boxes import ZONE, clearance_box, encloses, owners_hit, transform_boxes
from simgen.scene.solver.reachability import ReachabilityGrid

NO_WAYPOINTS = clearance_box(0, 0, 0, 0, 0)[:0]


def random_box(rng, side=4, longest=2):
    (x, y), (depth, width), yaw = rng.uniform(0, side, 2), rng.uniform(0.05, longest, 2), rng.uniform(0, 360)
    shape = shapely.affinity.rotate(shapely.box(-depth / 2, -width / 2, depth / 2, width / 2), yaw)
    return transform_boxes(clearance_box(0, depth, width, 0, 1), x, y, 0.0, yaw), shapely.affinity.translate(
        shape, x, y
    )


def test_boxes_meet_when_their_rectangles_do():
    rng, outcomes = np.random.default_rng(0), []
    for _ in range(500):
        (a, first), (b, second) = random_box(rng), random_box(rng)
        outcomes.append(first.intersects(second))
        assert len(owners_hit(a, b, ZONE, 0.0)) == outcomes[-1]
    assert 50 < sum(outcomes) < 450


def test_a_box_is_enclosed_when_a_polygon_with_a_hole_contains_it():
    floor = shapely.Polygon([(0, 0), (4, 0), (4, 2), (2.5, 2.5), (2, 4), (0, 4)]) - shapely.box(1, 1, 1.2, 1.3)
    edges = np.concatenate([np.hstack([ring.coords[:-1], ring.coords[1:]]) for ring in shapely.get_rings(floor)])
    rng, outcomes = np.random.default_rng(1), []
    for _ in range(500):
        box, shape = random_box(rng, longest=1.2)
        outcomes.append(floor.contains(shape))
        assert encloses(edges, box[0]) == outcomes[-1]
    assert 50 < sum(outcomes) < 450


def test_the_free_cells_stay_connected_and_are_restored_exactly():
    rng = np.random.default_rng(2)
    grid = ReachabilityGrid((7, 7), Body())
    taken = []
    shapes = []
    empty = grid._grid.copy()
    for _ in range(150):
        box, shape = random_box(rng, side=7)
        if (cells := grid.try_to_block(box, NO_WAYPOINTS)) is not None:
            taken.append(cells)
            shapes.append(shape)
            assert scipy.ndimage.label(grid._grid)[1] == 1
    assert 10 < len(taken) < 140
    free = shapely.box(0, 0, 7, 7).buffer(-0.23) - shapely.union_all(shapes).buffer(0.23)
    rows, columns = np.nonzero(grid._grid)
    centres = shapely.multipoints((np.column_stack([columns, rows]) + 0.5) * 0.05)
    assert any(piece.contains(centres) for piece in shapely.get_parts(free))
    for cells in reversed(taken):
        grid.free(cells)
    assert (grid._grid == empty).all()
