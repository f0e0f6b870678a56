"""A depth-buffered triangle rasteriser."""

import math

from simgen.kernel import Bytes, Floats, kernel


@kernel
def draw_triangles(corners: Floats, colours: Bytes, image: Bytes, depth: Floats) -> None:
    """Fill triangles into `image` (rows, columns, RGB) wherever they are nearer than `depth` says.

    `corners` is (N, 3, xyz): x and y in pixels, and z the distance from the eye. Each triangle has one colour.
    """
    rows, columns = depth.shape
    for n in range(len(corners)):
        ax, ay, az = corners[n, 0, 0], corners[n, 0, 1], corners[n, 0, 2]
        bx, by, bz = corners[n, 1, 0] - ax, corners[n, 1, 1] - ay, corners[n, 1, 2] - az
        cx, cy, cz = corners[n, 2, 0] - ax, corners[n, 2, 1] - ay, corners[n, 2, 2] - az
        area = bx * cy - by * cx
        if abs(area) < 1e-9:
            continue
        slope_x, slope_y = (bz * cy - cz * by) / area, (cz * bx - bz * cx) / area
        top, bottom = ay + min(0.0, by, cy), ay + max(0.0, by, cy)
        for row in range(max(0, math.ceil(top - 0.5)), min(rows, math.ceil(bottom - 0.5))):
            left, right = _span(corners, n, row + 0.5)
            for column in range(max(0, math.ceil(left - 0.5)), min(columns, math.ceil(right - 0.5))):
                z = az + slope_x * (column + 0.5 - ax) + slope_y * (row + 0.5 - ay)
                if z < depth[row, column]:
                    depth[row, column] = z
                    for channel in range(3):
                        image[row, column, channel] = colours[n, channel]


@kernel
def _span(corners: Floats, n: int, y: float) -> tuple[float, float]:
    """Where a horizontal line enters and leaves triangle n."""
    left, right = 1e9, -1e9
    for a in range(3):
        b = (a + 1) % 3
        # Both triangles along an edge work it out from its upper end, so they agree and leave no crack.
        upper, lower = (a, b) if corners[n, a, 1] < corners[n, b, 1] else (b, a)
        if corners[n, upper, 1] <= y < corners[n, lower, 1]:
            share = (y - corners[n, upper, 1]) / (corners[n, lower, 1] - corners[n, upper, 1])
            x = corners[n, upper, 0] + share * (corners[n, lower, 0] - corners[n, upper, 0])
            left, right = min(left, x), max(right, x)
    return left, right
