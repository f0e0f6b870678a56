"""Following a shortest path with the agent's own coarse actions, with no search."""

import math

from simgen.kernel import Floats, kernel
from simgen.nav.edges import EdgeGrid
from simgen.nav.motion import STEP, TURN, advance

_HEADINGS = round(360 / TURN)
_LOOKAHEAD = 1.0
"""In metres."""
_WIDEST_SWERVE = 6
"""In turns to either side of the bearing that is aimed at."""


@kernel
def follow_path(
    obstacles: EdgeGrid, radius: float, path: Floats, yaw: float, within: float, limit: int
) -> tuple[bool, float, float]:
    """Drive along the corners (N, 2) of a path until its end is `within` so many metres, in under `limit` actions.

    Each step takes the unblocked heading that is nearest to the path's course. That proves an open route
    drivable at a small part of the oracle's cost, and may fail in a tight one. Gives whether it arrived, and x and y.
    """
    x, y = path[0, 0], path[0, 1]
    corner, last = 1, len(path) - 1
    actions = 0
    while actions < limit:
        distance = math.hypot(path[corner, 0] - x, path[corner, 1] - y)
        if corner == last and distance < within:
            return True, x, y
        if corner < last and distance < STEP:
            corner += 1
            continue
        # Pure pursuit: aim at a point a little ahead on the leg, or coarse headings would drift far from a long one.
        back_x, back_y = path[corner - 1, 0] - path[corner, 0], path[corner - 1, 1] - path[corner, 1]
        share = min(1.0, max(0.0, distance - _LOOKAHEAD) / max(math.hypot(back_x, back_y), 1e-9))
        bearing = math.degrees(math.atan2(path[corner, 1] + share * back_y - y, path[corner, 0] + share * back_x - x))
        nearest = round(((bearing - yaw + 180) % 360 - 180) / TURN)
        for attempt in range(2 * _WIDEST_SWERVE + 1):
            # The nearest heading, then one turn to the left of it, one to the right, two to the left, and so on.
            turns = nearest + (attempt + 1) // 2 * (1 if attempt % 2 else -1)
            heading = (yaw + turns * TURN) % 360
            to_x, to_y, covered = advance(obstacles, radius, x, y, heading, STEP)
            if covered == STEP:
                break
        else:
            break
        x, y, yaw = to_x, to_y, heading
        actions += 1 + min(abs(turns), _HEADINGS - abs(turns))
    return False, x, y
