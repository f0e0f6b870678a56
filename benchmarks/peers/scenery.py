"""A world as plain coloured triangles, which any renderer can take."""

from dataclasses import dataclass

import numpy as np
import shapely

from simgen.render.geometry import FlatSurface, ceiling_surfaces, floor_surfaces
from simgen.world.outlines import to_world
from simgen.world.surfaces import asset_triangles

# Round parts get six sides, which favours the peers: simgen's cameras draw them round.
_COARSEST = 2
# simgen's ground is infinite. The depth camera sees no more than this many metres beyond the bounds.
_BEYOND = 30.0


@dataclass(frozen=True)
class Scenery:
    """Triangles' `corners` (N, 3, xyz), counter-clockwise from outside, their RGB `colours`, and their `owners`.

    An owner is an object's index, or -1 for the ground and the ceilings.
    """

    corners: np.ndarray
    colours: np.ndarray
    owners: np.ndarray

    def split(self, labels):
        """One `Scenery` for each distinct label, given a label or a row of them for each triangle."""
        groups = np.unique(labels, axis=0, return_inverse=True)[1].ravel()
        chosen = [groups == group for group in range(groups.max() + 1)]
        return [Scenery(self.corners[rows], self.colours[rows], self.owners[rows]) for rows in chosen]

    def tiles(self, side):
        """A label for each triangle, which is the same for all objects in one square of `side` metres."""
        centre_sums = np.zeros((self.owners.max() + 2, 2))
        np.add.at(centre_sums, self.owners, self.corners[:, :, :2].mean(axis=1))
        squares = centre_sums[self.owners] / np.bincount(self.owners + 1)[self.owners + 1, None] // side
        return np.column_stack([squares, self.owners < 0])

    @property
    def normals(self):
        across = np.cross(self.corners[:, 1] - self.corners[:, 0], self.corners[:, 2] - self.corners[:, 0])
        return across / np.maximum(np.linalg.norm(across, axis=1, keepdims=True), 1e-30)


def scenery_of(world):
    ground = list(floor_surfaces(world))
    beyond = ground[0]._replace(area=ground[0].area.buffer(_BEYOND, join_style="mitre"))
    pieces = [_flat(surface, up=True) for surface in _uncovered([beyond, *ground[1:]])]
    pieces += [_flat(surface, up=False) for surface in _uncovered(ceiling_surfaces(world))]
    for owner, item in enumerate(world.objects):
        look = asset_triangles(item.asset, _COARSEST)
        pieces.append((to_world(item, look.corners), look.colours, np.full(len(look.colours), owner)))
    return Scenery(*map(np.concatenate, zip(*pieces, strict=True)))


def palette(colours):
    """A square texture that holds every colour, and the (u, v) of each of `colours` in it, with v from the top."""
    distinct, index = np.unique(colours, axis=0, return_inverse=True)
    cells = 2 ** int(np.ceil(np.log2(len(distinct)) / 2))
    texture = np.resize(distinct, (cells, cells, 3)).repeat(4, axis=0).repeat(4, axis=1)
    return texture, (np.column_stack(np.divmod(index.ravel(), cells)[::-1]) + 0.5) / cells


def _uncovered(surfaces):
    """The visible part of each surface, so that no renderer draws a floor twice."""
    above = {}
    for surface in reversed(list(surfaces)):
        cover = above.get(surface.height, shapely.Polygon())
        above[surface.height] = shapely.union(cover, surface.area)
        yield FlatSurface(shapely.difference(surface.area, cover), surface.height, surface.finish)


def _flat(surface, up):
    corners = surface.triangles()
    backwards = (np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2] > 0) != up
    corners[backwards] = corners[backwards, ::-1]
    colour = np.frombuffer(bytes.fromhex(surface.finish.colour[1:]), np.uint8)
    return corners, np.tile(colour, (len(corners), 1)), np.full(len(corners), -1)
