"""From a visibility buffer to fragments: positions, normals and material colours, ready to be lit.

A fragment is the part of a pixel that one triangle covers. It is shaded once for all its samples.
"""

import math
from typing import NamedTuple

import numpy as np

from simgen.core.kernel import Floats, Ints, kernel
from simgen.render.preview.patterns import facade_colour, glass_opacity, gloss_of, texture_colour
from simgen.render.preview.projection import PreviewCamera, pixel_size, unproject, view_ray
from simgen.render.preview.raster import NOTHING, VisibilityBuffer
from simgen.render.preview.scene import PreviewScene
from simgen.render.vectors import (
    add_scaled,
    cross,
    dot,
    get_row,
    get_vec3,
    multiply,
    negate,
    normalise,
    saturate,
    scale,
    set_row,
    subtract,
)
from simgen.world.assets import Vec3
from simgen.world.materials import MATERIAL_IDS

_PLAIN = MATERIAL_IDS["plain"]
_WINDOWS = MATERIAL_IDS["windows"]
_GLASS = MATERIAL_IDS["glass"]
_GLOW = MATERIAL_IDS["glow"]


class Fragments(NamedTuple):
    """A buffer with a row for each fragment, which the passes fill in turn.

    Attributes:
        pixels: The row and column of the fragment's pixel.
        ids: The id of its triangle.
        coverage: The fraction of the pixel that it covers.
        points: Its position in the world.
        face_normals: Its triangle's normal, on the camera's side.
        normals: The interpolated normal, on the same side.
        colours: Its albedo, and once it is lit its sRGB levels.
        emission: The light that it gives off.
        gloss: The strength of its specular reflection, 0 to 1.
        opacity: Its alpha, 0 to 1.
        sunlight: The shadow factor, from 0 in full shadow to 1 in full sun.
    """

    pixels: Ints
    ids: Ints
    coverage: Floats
    points: Floats
    face_normals: Floats
    normals: Floats
    colours: Floats
    emission: Floats
    gloss: Floats
    opacity: Floats
    sunlight: Floats


def allocate_fragments(count: int) -> Fragments:
    points, face_normals, normals, colours, emission = np.empty((5, count, 3))
    coverage, gloss, opacity, sunlight = np.empty((4, count))
    pixels = np.empty((count, 2), np.int64)
    ids = np.empty(count, np.int64)
    return Fragments(pixels, ids, coverage, points, face_normals, normals, colours, emission, gloss, opacity, sunlight)


@kernel
def gather_fragments(buffer: VisibilityBuffer, camera: PreviewCamera, top: int, bottom: int, out: Fragments) -> int:
    """Find the fragments of some rows of pixels, each at the centroid of its samples. Returns their number."""
    nearness, ids, offsets = buffer
    samples = len(offsets)
    count = 0
    for row in range(top, bottom):
        for column in range(camera.width):
            at = np.uint64(column)
            # A bit for each sample that belongs to a fragment already.
            done = 0
            first = -1
            while done != (1 << samples) - 1:
                first += 1
                if done >> first & 1:
                    continue
                triangle_id = ids[np.uint64(row * samples + first), at]
                covered = 0
                sum_x = sum_y = sum_nearness = 0.0
                for sample in range(first, samples):
                    if ids[np.uint64(row * samples + sample), at] == triangle_id:
                        done |= 1 << sample
                        covered += 1
                        sum_x += offsets[sample]
                        sum_y += sample + 0.5
                        sum_nearness += nearness[np.uint64(row * samples + sample), at]
                if triangle_id == NOTHING:
                    continue
                weight = 1 / covered
                x, y = column + sum_x * weight, row + sum_y * weight / samples
                out.pixels[count, 0], out.pixels[count, 1] = row, column
                out.ids[count] = triangle_id
                out.coverage[count] = covered / samples
                set_row(out.points, count, unproject(camera, x, y, sum_nearness * weight))
                count += 1
    return count


@kernel
def normal_to_world(inverses: Floats, instance: int, normal: Vec3) -> Vec3:
    """Transform a normal from an instance's mesh to the world."""
    result = scale(get_vec3(inverses, instance, 0), normal[0])
    result = add_scaled(result, get_vec3(inverses, instance, 1), normal[1])
    return normalise(add_scaled(result, get_vec3(inverses, instance, 2), normal[2]))


@kernel
def face_forward(camera: PreviewCamera, point: Vec3, normal: Vec3) -> Vec3:
    """Flip a normal to the camera's side."""
    return negate(normal) if dot(normal, view_ray(camera, point)) > 0 else normal


@kernel
def interpolate_attributes(scene: PreviewScene, camera: PreviewCamera, count: int, out: Fragments) -> None:
    """Fill in the normals, and the colours before any pattern."""
    corners = scene.corners
    normals = scene.normals
    inverses = scene.inverses
    # Neighbouring fragments mostly share their triangle, so its values are kept from one to the next.
    last_id = -1
    instance = triangle = 0
    is_curved = False
    a = ab = ac = area_normal = face = colour = (0.0, 0.0, 0.0)
    for n in range(count):
        point = get_row(out.points, n)
        if out.ids[n] != last_id:
            last_id = out.ids[n]
            instance = scene.instance_of[last_id]
            triangle = scene.mesh_starts[instance] + last_id - scene.first_ids[instance]
            a = get_vec3(corners, triangle, 0)
            ab = subtract(get_vec3(corners, triangle, 1), a)
            ac = subtract(get_vec3(corners, triangle, 2), a)
            area_normal = cross(ab, ac)
            face = face_forward(camera, point, normal_to_world(inverses, instance, area_normal))
            colour = multiply(get_row(scene.colours, instance), get_row(scene.tints, triangle))
            first = get_vec3(normals, triangle, 0)
            alignment = min(dot(first, get_vec3(normals, triangle, 1)), dot(first, get_vec3(normals, triangle, 2)))
            is_curved = alignment < 0.99999
        normal = face
        if is_curved:
            offset = subtract(point, get_vec3(scene.transforms, instance, 3))
            in_mesh = (
                dot(offset, get_vec3(inverses, instance, 0)),
                dot(offset, get_vec3(inverses, instance, 1)),
                dot(offset, get_vec3(inverses, instance, 2)),
            )
            from_a = subtract(in_mesh, a)
            inverse_square = 1 / dot(area_normal, area_normal)
            # The barycentric weights of the second and third corners.
            s = saturate(dot(cross(from_a, ac), area_normal) * inverse_square)
            t = saturate(dot(cross(ab, from_a), area_normal) * inverse_square)
            smooth = add_scaled(scale(get_vec3(normals, triangle, 0), 1 - s - t), get_vec3(normals, triangle, 1), s)
            normal = normal_to_world(inverses, instance, add_scaled(smooth, get_vec3(normals, triangle, 2), t))
            if dot(normal, face) <= 0:
                normal = negate(normal)
        set_row(out.face_normals, n, face)
        set_row(out.normals, n, normal)
        set_row(out.colours, n, colour)


@kernel
def apply_materials(scene: PreviewScene, camera: PreviewCamera, lamps: float, count: int, out: Fragments) -> None:
    """Lay each material's pattern over the colours, and fill in the emission, gloss and opacity."""
    transforms = scene.transforms
    for n in range(count):
        instance = scene.instance_of[out.ids[n]]
        material = scene.materials[instance]
        colour = get_row(out.colours, n)
        emission = (0.0, 0.0, 0.0)
        gloss = gloss_of(material)
        opacity = 1.0
        if material == _GLOW:
            emission = scale(colour, 0.6 + 0.55 * lamps)
            colour = scale(colour, 0.4)
        elif material == _GLASS:
            opacity = glass_opacity(colour)
        elif material != _PLAIN:
            point = get_row(out.points, n)
            face = get_row(out.face_normals, n)
            x, y = get_vec3(transforms, instance, 0), get_vec3(transforms, instance, 1)
            u_axis = _u_axis(face, x, y)
            v_axis = cross(face, u_axis)
            du, dv = _footprint(camera, point, face, u_axis), _footprint(camera, point, face, v_axis)
            colour = texture_colour(material, colour, point, dot(point, u_axis), dot(point, v_axis), du, dv)
            if material == _WINDOWS and abs(face[2]) < 0.5:
                z = get_vec3(transforms, instance, 2)
                centre = get_vec3(transforms, instance, 3)
                width = abs(dot(x, u_axis)) + abs(dot(y, u_axis)) + abs(dot(z, u_axis))
                height = abs(dot(x, v_axis)) + abs(dot(y, v_axis)) + abs(dot(z, v_axis))
                u = dot(subtract(point, centre), u_axis) + width / 2
                v = dot(subtract(point, centre), v_axis) + height / 2
                seed = math.floor(7 * centre[0] + 131 * centre[1])
                colour, gloss, lit = facade_colour(colour, u, v, du, dv, width, height, seed)
                emission = scale(lit, lamps)
        set_row(out.colours, n, colour)
        set_row(out.emission, n, emission)
        out.gloss[n] = gloss
        out.opacity[n] = opacity


@kernel
def _u_axis(face: Vec3, x: Vec3, y: Vec3) -> Vec3:
    """The horizontal direction in a face. In a horizontal face it is the longer of its instance's x and y axes."""
    if abs(face[2]) > 0.999:
        return normalise(x if dot(x, x) >= dot(y, y) else y)
    return normalise((-face[1], face[0], 0.0))


@kernel
def _footprint(camera: PreviewCamera, point: Vec3, face: Vec3, axis: Vec3) -> float:
    """How many metres a pixel spans along an axis of a surface."""
    ray = view_ray(camera, point)
    slant = dot(ray, axis) / min(dot(ray, face), -1e-9)
    per_column = dot(camera.right, axis) - slant * dot(camera.right, face)
    per_row = dot(camera.down, axis) - slant * dot(camera.down, face)
    return pixel_size(camera, point) * math.sqrt(per_column * per_column + per_row * per_row)
