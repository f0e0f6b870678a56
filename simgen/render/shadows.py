"""Sun shadows, from maps of what the sun sees."""

import math
from typing import NamedTuple

from simgen.kernel import Floats, Floats32, Ints, kernel
from simgen.render.camera import Camera, framing, project
from simgen.render.fragments import Fragments
from simgen.render.raster import depth_map
from simgen.render.stage import Stage
from simgen.render.vectors import clamped, dot, moved, row
from simgen.world.assets import Vec3


class DepthMap(NamedTuple):
    """What a camera without perspective sees."""

    camera: Camera
    nearness: Floats32


def seen_from(direction: Vec3, stage: Stage, pieces: Ints, covering: Floats, size: int) -> DepthMap:
    """Some pieces from far off in a direction, in a square map that takes in the points `covering`."""
    yaw, pitch = math.atan2(-direction[1], -direction[0]), math.asin(direction[2])
    camera = framing(covering, math.degrees(yaw), math.degrees(pitch), size, size, fill=0.98)
    return DepthMap(camera, depth_map(stage, pieces, camera))


@kernel
def cast_shadows(shadow: DepthMap, count: int, out: Fragments) -> None:
    """Set `sun` for the fragments that a map covers, and leave the others as they are."""
    camera, nearness = shadow
    texel = 1 / camera.focal
    for n in range(count):
        face = row(out.faces, n)
        # Stepping off the surface by more than the filter's reach stops it from shading itself.
        lift = texel * (0.3 + 1.9 * math.sqrt(clamped(1 - dot(face, camera.forward) ** 2)))
        x, y, near = project(camera, moved(row(out.points, n), face, lift))
        if not (1 <= x < camera.width - 1 and 1 <= y < camera.height - 1):
            continue
        column, line, lit = int(x), int(y), 0.0
        left, middle, right = _weights(x - column)
        for step, weight in enumerate(_weights(y - line)):
            at = line + step - 1
            lit += weight * (
                left * (near >= nearness[at, column - 1])
                + middle * (near >= nearness[at, column])
                + right * (near >= nearness[at, column + 1])
            )
        out.sun[n] = lit


@kernel
def _weights(share: float) -> Vec3:
    """A quadratic B-spline over three texels, which hides their corners."""
    return (1 - share) ** 2 / 2, 0.5 + share - share * share, share * share / 2
