import numpy as np
import shapely

import simgen
from simgen.render.raster import draw_triangles
from tests.scenes import world


def test_the_rasteriser_covers_the_pixels_that_shapely_says_and_the_nearest_wins():
    corners = np.random.default_rng(0).uniform(-10, 50, (6, 3, 3))
    corners[:, :, 2] = np.array([3, 1, 5, 0, 4, 2])[:, None]
    image, depth = np.zeros((30, 40, 3), np.uint8), np.full((30, 40), np.inf)
    draw_triangles(corners, np.repeat(np.arange(1, 7, dtype=np.uint8)[:, None], 3, axis=1), image, depth)
    expected, (y, x) = np.zeros((30, 40)), np.mgrid[:30, :40] + 0.5
    for index in np.argsort(-corners[:, 0, 2]):
        expected[shapely.contains_xy(shapely.Polygon(corners[index, :, :2]), x, y)] = index + 1
    assert len(np.unique(expected)) > 4
    np.testing.assert_array_equal(image[..., 0], expected)


def test_a_preview_has_east_on_the_right_and_north_at_the_top():
    built = world("""
        ground(10, 10)
        box("west", (1, 1, 1), (1, 5), colour="#ff0000")
        box("east", (1, 1, 1), (9, 5), colour="#00ff00")
        box("north", (1, 1, 1), (5, 9), colour="#0000ff")
    """)
    pixels = np.array(simgen.render_preview(built, 320, 200)).astype(int)
    assert pixels.shape == (200, 320, 3)
    west, east, north = (np.argwhere(2 * pixels[..., c] - pixels.sum(axis=2) > 100).mean(axis=0) for c in range(3))
    assert west[1] < north[1] < east[1]
    assert north[0] < min(west[0], east[0])
