"""Drawing triangles: meshes, ceilings, and the paint on the floor."""

from simgen.kernel import kernel
from simgen.render.vectors import cross, dot, minus, scaled
from simgen.sim.vision.canvas import Canvas, Patch, blend, linear, tile_index, tile_u, tile_v
from simgen.sim.vision.lanes import Triple, least, load, store, where
from simgen.sim.vision.looks import lit

ONE_SIDED, TWO_SIDED, PAINT = range(3)
"""Paint is one-sided and lies on the ground: it colours what shows of that, and the later lies over the earlier."""

_EDGE_ON = 1e-14


@kernel
def _precise(a: Triple) -> Triple:
    return 1.0 * a[0], 1.0 * a[1], 1.0 * a[2]


@kernel
def draw_triangle(
    canvas: Canvas,
    patch: Patch,
    corners: tuple[Triple, Triple, Triple],
    kind: int,
    look: int,
    label: int,
) -> None:
    """Its front is where its corners run counter-clockwise."""
    a, b, c = _precise(corners[0]), _precise(corners[1]), _precise(corners[2])
    normal = cross(minus(b, a), minus(c, a))
    volume = dot(normal, a)
    if abs(volume) < _EDGE_ON or (volume > 0 and kind != TWO_SIDED):
        return
    # Two triangles get exactly opposite terms for the edge that they share, so no ray slips between them.
    side = 1.0 if volume > 0 else -1.0
    ab, bc, ca = scaled(cross(a, b), side), scaled(cross(b, c), side), scaled(cross(c, a), side)
    plane = scaled(normal, 1.0 / volume)
    seen = lit(canvas, look, scaled(normal, -side)) if canvas.coloured else 0
    for row in range(patch.top, patch.bottom + 1):
        v = tile_v(canvas, row)
        for column in range(patch.left, patch.right + 1):
            u, index = tile_u(canvas, column), tile_index(canvas, row, column)
            within = least(least(linear(ab, u, v), linear(bc, u, v)), linear(ca, u, v)) >= 0.0
            before = load(canvas.nearness, index)
            if kind == PAINT:
                blend(
                    canvas.looks, index, within & (before <= (canvas.ground[1] * v + canvas.ground[2]) * 1.00001), seen
                )
                continue
            nearness = linear(plane, u, v)
            hit = within & (nearness > before)
            store(canvas.nearness, index, where(hit, nearness, before))
            if canvas.coloured:
                blend(canvas.looks, index, hit, seen)
            if canvas.labelled:
                blend(canvas.labels, index, hit, label)
