"""What parts two regions of free space, which object is to blame, and what to do about it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from simgen.nav.free_space import MARGIN, FreeSpace
from simgen.verify.subject import underside
from simgen.world.assets import Vec2
from simgen.world.body import Body
from simgen.world.world import SceneObject

MOST_NAMED = 4

# Free space lies a radius from what bounds it, give or take the chords that stand for arcs.
_SLACK = 0.01


@dataclass(frozen=True)
class Barrier:
    """The objects in the way, the likeliest culprit first, and a place to look. `gap` is the widest way past it."""

    objects: tuple[SceneObject, ...]
    at: Vec2
    gap: float = 0.0

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(item.id for item in self.objects)

    @property
    def line(self) -> int | None:
        return self.objects[0].line if self.objects else None

    @property
    def is_walled(self) -> bool:
        """Whether it is walls alone, with nothing like a way through."""
        return not self.gap and all(item.is_wall for item in self.objects)

    def remedy(self, body: Body) -> str:
        if self.objects and hangs_low(first := self.objects[0], body):
            return (
                f"{first.id} hangs {underside(first):.2f} m above the ground and the agent is {body.height:g} m tall. "
                f"Raise it to {body.height + MARGIN:g} m or more, or move it."
            )
        measured = f"The widest gap is {self.gap:.3f} m and the agent {2 * body.radius:g} m wide. " if self.gap else ""
        return f"{measured}Leave a gap of {2 * (body.radius + MARGIN):g} m or more."


def hangs_low(item: SceneObject, body: Body) -> bool:
    return body.clearance < underside(item) < body.height


def bordering(space: FreeSpace, region: shapely.Geometry) -> dict[str, SceneObject]:
    """The objects that a body in a region can touch, by id."""
    near = shapely.STRtree(space.pieces).query(region, predicate="dwithin", distance=space.radius + _SLACK)
    return {space.owners[index].id: space.owners[index] for index in np.sort(near)}


def barrier_between(space: FreeSpace, body: Body, here: shapely.Geometry, there: shapely.Geometry) -> Barrier:
    """The objects that can be touched from both regions, or else those at the narrowest divide between them.

    Any link of a chain of objects could be moved. So the blame goes to furniture before walls, then to what
    hangs low, then to the sides of any gap that is nearly wide enough, and then to the latest line.
    """
    beyond = bordering(space, there)
    links = [item for name, item in bordering(space, here).items() if name in beyond]
    divide = shapely.shortest_line(here, there)
    if not links:
        near = np.flatnonzero(shapely.dwithin(space.pieces, divide, space.radius))
        links = list({space.owners[index].id: space.owners[index] for index in near}.values())
    gaps = list(_gaps(space, links))
    sides = {name for _, names in gaps for name in names}
    links.sort(key=lambda item: (item.is_wall, not hangs_low(item, body), item.id not in sides, -(item.line or 0)))
    if links and not links[0].is_wall:
        links = [item for item in links if not item.is_wall]
        if links[0].id not in sides:
            return Barrier(tuple(links[:MOST_NAMED]), links[0].position[:2])
    gap = next((span for span, names in gaps if links[0].id in names), gaps[0][0] if gaps else None)
    spot = (divide if gap is None else gap).centroid
    return Barrier(tuple(links[:MOST_NAMED]), (round(spot.x, 2), round(spot.y, 2)), 0.0 if gap is None else gap.length)


def _gaps(space: FreeSpace, links: Sequence[SceneObject]) -> Iterator[tuple[shapely.LineString, set[str]]]:
    """Open spans of over half the body's width between two links, or one and the edge, widest first, with their ids."""
    pieces: dict[str, list[shapely.Polygon]] = {item.id: [] for item in links}
    for owner, piece in zip(space.owners, space.pieces, strict=True):
        if owner.id in pieces:
            pieces[owner.id].append(piece)
    corners = shapely.get_coordinates(space.ground)
    edges = shapely.linestrings(np.stack([corners[:-1], corners[1:]], axis=1))
    solids = np.array([*map(shapely.union_all, pieces.values()), *edges])
    tree, names = shapely.STRtree(solids), list(pieces)
    pairs = tree.query(solids[: len(names)], predicate="dwithin", distance=2 * space.radius)
    spans = shapely.shortest_line(solids[pairs[0]], solids[pairs[1]])
    for index in np.argsort(-shapely.length(spans), kind="stable"):
        span, ends = spans[index], set(pairs[:, index].tolist())
        if span.length > space.radius and set(tree.query(span, predicate="intersects").tolist()) <= ends:
            yield span, {names[end] for end in ends if end < len(names)}
