"""The plot of free space shows, on axes, what is blocked, what is free, and where the body can get to."""

import io

import numpy as np
import shapely

from simgen.nav.free_space import FreeSpace, boundary_rings
from simgen.world.world import World

_LEGEND = {"blocked": "#57534e", "free, but out of reach": "#f5c26b", "within reach": "#d6ead7"}


def reachable_floor(world: World, space: FreeSpace) -> shapely.Geometry:
    """The floor that the body can cover, from the starts of the episodes."""
    starts = shapely.MultiPoint([episode.start[:2] for episode in world.episodes])
    entered = shapely.MultiPolygon([region for region in space.regions if region.intersects(starts)])
    return entered.buffer(space.radius, quad_segs=2).intersection(space.floor)


def free_space_png(world: World, space: FreeSpace) -> bytes:
    """Plot what is blocked, what is free and what the body can reach, with the episodes' starts and goals."""
    # Matplotlib takes most of a second to import.
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch, PathPatch
    from matplotlib.path import Path

    x0, y0, x1, y1 = world.bounds
    aspect = float(np.clip((y1 - y0) / (x1 - x0), 0.3, 1.4))
    figure = Figure(figsize=(9, 8.2 * aspect + 0.9), dpi=120, layout="constrained")
    axes = figure.add_subplot(aspect="equal", xlim=(x0, x1), ylim=(y0, y1), xlabel="x, m", ylabel="y, m")
    for area, colour in zip((space.ground, space.floor, reachable_floor(world, space)), _LEGEND.values(), strict=True):
        outline = Path.make_compound_path(*(Path(ring, closed=True) for ring in boundary_rings(area)))
        axes.add_artist(PathPatch(outline, facecolor=colour, linewidth=0))
    handles: list[object] = [Patch(color=colour, label=label) for label, colour in _LEGEND.items()]
    ends = np.array([(episode.start[:2], episode.goal) for episode in world.episodes])
    for end, (label, colour) in enumerate((("starts", "#1d63c9"), ("goals", "#15803d"))):
        handles += axes.plot(*ends[:, end].T, ".", color=colour, label=label, markersize=4 if len(ends) > 9 else 12)
    figure.legend(handles=handles, loc="outside upper center", ncols=5, frameon=False)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", metadata={"Software": None})
    return buffer.getvalue()
