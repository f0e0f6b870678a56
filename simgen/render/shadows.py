"""Sun shadows, from maps of what the sun sees."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from simgen.kernel import Floats, Floats32, Ints, kernel
from simgen.render.camera import PreviewCamera, framing, project
from simgen.render.fragments import Fragments
from simgen.render.raster import depth_map
from simgen.render.stage import PreviewScene
from simgen.render.vectors import dot, moved, row
from simgen.world.assets import Vec3


class DepthMap(NamedTuple):
    """What a camera without perspective sees."""

    camera: PreviewCamera
    nearness: Floats32


def seen_from(direction: Vec3, stage: PreviewScene, pieces: Ints, box: Floats, size: int) -> DepthMap:
    """Some pieces from far off in a direction, in a square map that takes in a `box`, given by two corners."""
    yaw, pitch = math.atan2(-direction[1], -direction[0]), math.asin(direction[2])
    camera = framing(
        np.array(list(itertools.product(*box.T))), math.degrees(yaw), math.degrees(pitch), size, size, fill=0.98
    )
    return DepthMap(camera, depth_map(stage, pieces, camera))


@kernel
def cast_shadows(shadow: DepthMap, count: int, out: Fragments) -> None:
    """Set `sun` for the fragments that a map covers, and leave the others as they are."""
    camera, nearness = shadow
    texel = 1 / camera.focal
    for n in range(count):
        face = row(out.faces, n)
        # A curved surface is shaded as if it lay beyond its facets, so it must step further off them.
        lift = texel * (0.4 if face == row(out.normals, n) else 2.0)
        x, y, near = project(camera, moved(row(out.points, n), face, lift))
        if not (1 <= x < camera.width - 1 and 1 <= y < camera.height - 1):
            continue
        # Each texel is compared with the surface's own plane there, so a slanting surface does not shade itself.
        rise = texel / min(dot(face, camera.forward), -0.03)
        column, line, per_column, per_line = (
            int(x),
            int(y),
            rise * dot(face, camera.right),
            rise * dot(face, camera.down),
        )
        near += per_column * (column + 0.5 - x) + per_line * (line + 0.5 - y)
        across = _weights(x - column)
        first = dot(across, _lit(nearness, line - 1, column, near - per_line, per_column))
        second = dot(across, _lit(nearness, line, column, near, per_column))
        third = dot(across, _lit(nearness, line + 1, column, near + per_line, per_column))
        out.sun[n] = dot(_weights(y - line), (first, second, third))


@kernel
def _lit(nearness: Floats32, line: int, column: int, near: float, slope: float) -> Vec3:
    i, left, middle, right = np.uint64(line), np.uint64(column - 1), np.uint64(column), np.uint64(column + 1)
    return (
        1.0 * (near - slope >= nearness[i, left]),
        1.0 * (near >= nearness[i, middle]),
        1.0 * (near + slope >= nearness[i, right]),
    )


@kernel
def _weights(share: float) -> Vec3:
    """A quadratic B-spline over three texels, which hides their corners."""
    return (1 - share) ** 2 / 2, 0.5 + share - share * share, share * share / 2
