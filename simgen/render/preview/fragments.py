"""Fragments: each is the share of a pixel that one triangle covers, and is shaded once for all its samples."""

import math
from typing import NamedTuple

import numpy as np

from simgen.core.kernel import Floats, Ints, kernel
from simgen.render.preview.patterns import GLASS, GLOSS, GLOW, PLAIN, WINDOWS, facade, pattern
from simgen.render.preview.projection import PreviewCamera, pixel_size, unproject
from simgen.render.preview.raster import NOTHING, Visible
from simgen.render.preview.scene import PreviewScene
from simgen.render.vectors import clamped, cross, dot, minus, moved, put, row, scaled, times, unit, vector
from simgen.world.assets import Vec3

_LIT_WINDOW = (1.25, 0.86, 0.4)


class Fragments(NamedTuple):
    """A row each: the pixel (row, column), the triangle's id, the `shares` of the pixel, and then the surface there.

    `faces` are the triangles' true normals and `normals` the smoothed ones, both on the camera's side.
    `glows` is light that is given off, and `sun` how much of the sun gets there.
    """

    pixels: Ints
    ids: Ints
    shares: Floats
    points: Floats
    faces: Floats
    normals: Floats
    colours: Floats
    glows: Floats
    gloss: Floats
    opacity: Floats
    sun: Floats


def room_for(count: int) -> Fragments:
    points, faces, normals, colours, glows = np.empty((5, count, 3))
    shares, gloss, opacity, sun = np.empty((4, count))
    pixels, ids = np.empty((count, 2), np.int64), np.empty(count, np.int64)
    return Fragments(pixels, ids, shares, points, faces, normals, colours, glows, gloss, opacity, sun)


@kernel
def gather(seen: Visible, camera: PreviewCamera, top: int, bottom: int, out: Fragments) -> int:
    """Find the fragments of some rows of pixels, each at the middle of its samples, and say how many there are."""
    nearness, ids, shifts = seen
    samples, count = len(shifts), 0
    for line in range(top, bottom):
        for column in range(camera.width):
            at, done, first = np.uint64(column), 0, -1
            while done != (1 << samples) - 1:
                first += 1
                if done >> first & 1:
                    continue
                name, found, x, y, near = ids[np.uint64(line * samples + first), at], 0, 0.0, 0.0, 0.0
                for other in range(first, samples):
                    if ids[np.uint64(line * samples + other), at] == name:
                        done |= 1 << other
                        found, x, y = found + 1, x + shifts[other], y + other + 0.5
                        near += nearness[np.uint64(line * samples + other), at]
                if name == NOTHING:
                    continue
                each = 1 / found
                out.pixels[count, 0], out.pixels[count, 1] = line, column
                out.ids[count], out.shares[count] = name, found / samples
                put(out.points, count, unproject(camera, column + x * each, line + y * each / samples, near * each))
                count += 1
    return count


@kernel
def outward(duals: Floats, piece: int, normal: Vec3) -> Vec3:
    """A normal of a mould, as it is on a piece."""
    x, y, z = vector(duals, piece, 0), vector(duals, piece, 1), vector(duals, piece, 2)
    return unit(moved(moved(scaled(x, normal[0]), y, normal[1]), z, normal[2]))


@kernel
def facing_eye(camera: PreviewCamera, point: Vec3, normal: Vec3) -> Vec3:
    away = dot(normal, minus(point, camera.eye) if camera.perspective else camera.forward) > 0
    return scaled(normal, -1.0 if away else 1.0)


@kernel
def orient(stage: PreviewScene, camera: PreviewCamera, count: int, out: Fragments) -> None:
    """Fill in the normals, and the colours before any pattern."""
    corners, normals, duals = stage.corners, stage.normals, stage.duals
    last, piece, triangle, curved = -1, 0, 0, False
    a = ab = ac = square = face = colour = (0.0, 0.0, 0.0)
    for n in range(count):
        point = row(out.points, n)
        if out.ids[n] != last:
            last = out.ids[n]
            piece = stage.piece_of[last]
            triangle = stage.spans[piece, 0] + last - stage.spans[piece, 2]
            a = vector(corners, triangle, 0)
            ab, ac = minus(vector(corners, triangle, 1), a), minus(vector(corners, triangle, 2), a)
            square = cross(ab, ac)
            face = facing_eye(camera, point, outward(duals, piece, square))
            colour = times(row(stage.colours, piece), row(stage.tints, triangle))
            one = vector(normals, triangle, 0)
            curved = min(dot(one, vector(normals, triangle, 1)), dot(one, vector(normals, triangle, 2))) < 0.99999
        normal = face
        if curved:
            offset = minus(point, vector(stage.frames, piece, 3))
            x, y, z = vector(duals, piece, 0), vector(duals, piece, 1), vector(duals, piece, 2)
            inside, scale = minus((dot(offset, x), dot(offset, y), dot(offset, z)), a), 1 / dot(square, square)
            s, t = clamped(dot(cross(inside, ac), square) * scale), clamped(dot(cross(ab, inside), square) * scale)
            blend = moved(scaled(vector(normals, triangle, 0), 1 - s - t), vector(normals, triangle, 1), s)
            normal = outward(duals, piece, moved(blend, vector(normals, triangle, 2), t))
            normal = normal if dot(normal, face) > 0 else scaled(normal, -1.0)
        put(out.faces, n, face)
        put(out.normals, n, normal)
        put(out.colours, n, colour)


@kernel
def paint(stage: PreviewScene, camera: PreviewCamera, lamps: float, count: int, out: Fragments) -> None:
    """Lay each material's pattern over the colours, and fill in the glow, gloss and opacity."""
    frames = stage.frames
    for n in range(count):
        piece = stage.piece_of[out.ids[n]]
        material, colour, point = stage.materials[piece], row(out.colours, n), row(out.points, n)
        glow, gloss, opacity = (0.0, 0.0, 0.0), GLOSS[material], 1.0
        if material == GLOW:
            glow, colour = scaled(colour, 0.6 + 0.55 * lamps), scaled(colour, 0.4)
        elif material == GLASS:
            opacity = 0.2 + 0.7 * clamped(1 - 2.2 * max(colour[0], colour[1], colour[2]))
        elif material != PLAIN:
            face, x, y = row(out.faces, n), vector(frames, piece, 0), vector(frames, piece, 1)
            level = abs(face[2]) > 0.999
            along = unit((x if dot(x, x) >= dot(y, y) else y) if level else (-face[1], face[0], 0.0))
            up = cross(face, along)
            du, dv = _blur(camera, point, face, along), _blur(camera, point, face, up)
            if material != WINDOWS:
                colour = pattern(material, colour, point, dot(point, along), dot(point, up), du, dv)
            elif abs(face[2]) < 0.5:
                z, centre = vector(frames, piece, 2), vector(frames, piece, 3)
                width = abs(dot(x, along)) + abs(dot(y, along)) + abs(dot(z, along))
                height = abs(dot(x, up)) + abs(dot(y, up)) + abs(dot(z, up))
                u, v = dot(minus(point, centre), along) + width / 2, dot(minus(point, centre), up) + height / 2
                seed = math.floor(7 * centre[0] + 131 * centre[1])
                colour, gloss, lit = facade(colour, u, v, du, dv, width, height, seed)
                glow = scaled(_LIT_WINDOW, gloss * lit * lamps)
        put(out.colours, n, colour)
        put(out.glows, n, glow)
        out.gloss[n], out.opacity[n] = gloss, opacity


@kernel
def _blur(camera: PreviewCamera, point: Vec3, face: Vec3, axis: Vec3) -> float:
    """How far a pixel reaches along an axis of a surface."""
    ray = minus(point, camera.eye) if camera.perspective else camera.forward
    slant = dot(ray, axis) / min(dot(ray, face), -1e-9)
    across = dot(camera.right, axis) - slant * dot(camera.right, face)
    down = dot(camera.down, axis) - slant * dot(camera.down, face)
    return pixel_size(camera, point) * math.sqrt(across * across + down * down)
