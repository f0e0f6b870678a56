"""How a round body moves: swept against the true outlines, so that nothing tunnels."""

import math

from simgen.core.kernel import Floats, kernel
from simgen.nav.edges import EdgeGrid, cell_of

# The discrete actions.
FORWARD, LEFT, RIGHT, STOP = range(4)
STEP = 0.25
"""Metres that one forward action covers."""
TURN = 15.0
"""Degrees that one turn covers."""

# A blocked move stops this many metres short of contact.
_SKIN = 1e-7
# A gap under this many metres counts as touching.
_TOUCH = 1e-6
# A slide points this many radians away from the face that it follows, and has at most this many legs.
_SLIDE_ANGLE = 1e-7
_MAX_SLIDE_LEGS = 4


@kernel
def advance(
    obstacles: EdgeGrid, radius: float, x: float, y: float, yaw: float, length: float
) -> tuple[float, float, float]:
    """Move `length` metres along `yaw` degrees, stopping at contact. Return x, y and the distance covered."""
    dx, dy = math.cos(math.radians(yaw)), math.sin(math.radians(yaw))
    to_x, to_y = x + dx * length, y + dy * length
    left, low = cell_of(obstacles, min(x, to_x) - radius, min(y, to_y) - radius)
    right, high = cell_of(obstacles, max(x, to_x) + radius, max(y, to_y) + radius)
    segments = obstacles.segments
    offsets = obstacles.offsets
    edge_ids = obstacles.edge_ids
    contact = math.inf
    # The box that the body sweeps, relative to where it stands.
    west, east = min(0.0, dx * length) - radius - _TOUCH, max(0.0, dx * length) + radius + _TOUCH
    south, north = min(0.0, dy * length) - radius - _TOUCH, max(0.0, dy * length) + radius + _TOUCH
    for row in range(low, high + 1):
        row_start = row * obstacles.columns
        for entry in range(offsets[row_start + left], offsets[row_start + right + 1]):
            edge = edge_ids[entry]
            ax, ay = segments[edge, 0] - x, segments[edge, 1] - y
            bx, by = segments[edge, 2] - x, segments[edge, 3] - y
            if (max(ax, bx) < west) | (min(ax, bx) > east) | (max(ay, by) < south) | (min(ay, by) > north):
                continue
            contact = min(contact, _to_face(ax, ay, bx, by, dx, dy, radius), _to_corner(ax, ay, dx, dy, radius))
    covered = length if contact >= length else max(0.0, contact - _SKIN)
    return x + dx * covered, y + dy * covered, covered


@kernel
def slide(
    obstacles: EdgeGrid, radius: float, x: float, y: float, yaw: float, length: float
) -> tuple[float, float, float]:
    """Spend the rest of a blocked move along what blocks it, without friction. Return x, y and the distance covered.

    Each leg is swept as any move is, and none goes against the direction that was asked for.
    """
    dx, dy = math.cos(math.radians(yaw)), math.sin(math.radians(yaw))
    total = 0.0
    for _ in range(_MAX_SLIDE_LEGS):
        nx, ny = _most_opposed_normal(obstacles, radius, x, y, dx, dy)
        into = dx * nx + dy * ny
        along_x, along_y = dx - into * nx, dy - into * ny
        tangent_length = math.sqrt(along_x**2 + along_y**2)
        if tangent_length < 1e-6:
            break
        course = math.degrees(
            math.atan2(along_y / tangent_length + _SLIDE_ANGLE * ny, along_x / tangent_length + _SLIDE_ANGLE * nx)
        )
        x, y, covered = advance(obstacles, radius, x, y, course, length * tangent_length)
        total += covered
        length -= covered / tangent_length
        if length < 1e-6 or covered == 0:
            break
    return x, y, total


@kernel
def _most_opposed_normal(
    obstacles: EdgeGrid, radius: float, x: float, y: float, dx: float, dy: float
) -> tuple[float, float]:
    """Return the contact normal of a disc that most opposes (dx, dy), or zero if none does."""
    reach = radius + _TOUCH
    left, low = cell_of(obstacles, x - reach, y - reach)
    right, high = cell_of(obstacles, x + reach, y + reach)
    best_x = best_y = 0.0
    for row in range(low, high + 1):
        row_start = row * obstacles.columns
        for entry in range(obstacles.offsets[row_start + left], obstacles.offsets[row_start + right + 1]):
            nx, ny, gap = offset_from(obstacles.segments, obstacles.edge_ids[entry], x, y)
            if gap < reach and (dx * nx + dy * ny) / gap < dx * best_x + dy * best_y:
                best_x, best_y = nx / gap, ny / gap
    return best_x, best_y


@kernel
def offset_from(segments: Floats, edge: int, x: float, y: float) -> tuple[float, float, float]:
    """Return the vector to a point from the nearest point of an edge, and its length."""
    ax, ay = segments[edge, 0], segments[edge, 1]
    ex, ey = segments[edge, 2] - ax, segments[edge, 3] - ay
    along = min(max(((x - ax) * ex + (y - ay) * ey) / (ex * ex + ey * ey), 0.0), 1.0)
    nx, ny = x - ax - along * ex, y - ay - along * ey
    return nx, ny, math.sqrt(nx * nx + ny * ny)


@kernel
def _to_face(ax: float, ay: float, bx: float, by: float, dx: float, dy: float, radius: float) -> float:
    """Return how far a disc at the origin travels along (dx, dy) before it touches the open side of an edge."""
    ex, ey = bx - ax, by - ay
    gap = ax * ey - ay * ex
    closing = dx * ey - dy * ex
    if gap <= 0 or closing <= 1e-12:
        return math.inf
    squared = ex * ex + ey * ey
    travel = max(0.0, (gap - radius * math.sqrt(squared)) / closing)
    along = (dx * travel - ax) * ex + (dy * travel - ay) * ey
    return travel if 0 <= along <= squared else math.inf


@kernel
def _to_corner(ax: float, ay: float, dx: float, dy: float, radius: float) -> float:
    """Return how far a disc at the origin travels along (dx, dy) before it touches a point."""
    ahead, aside = ax * dx + ay * dy, ax * dy - ay * dx
    half_chord_squared = radius * radius - aside * aside
    if ahead <= 0 or half_chord_squared <= 1e-12:
        return math.inf
    return max(0.0, ahead - math.sqrt(half_chord_squared))


@kernel
def step_limit(length: float) -> int:
    """Return the steps allowed for a path: 500, or four times those needed to drive it if that is more."""
    return max(500, math.ceil(4 * length / STEP))
