import numpy as np

import simgen
from tests.scenes import world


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
