"""A world as the preview's kernels read it: instances of shared meshes, each with a transform and a colour.

No triangles are copied for an instance, so a city costs little more memory than its list of parts.
"""

import math
from bisect import bisect
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simgen.core.kernel import Bools, Floats, Floats32, Ints, kernel
from simgen.render.geometry import FlatSurface, apply_poses, object_poses, part_row
from simgen.render.lighting import SRGB_TO_LINEAR, linear_colour
from simgen.render.preview.projection import PreviewCamera
from simgen.render.vectors import add_scaled, cross, dot, get_vec3, normalise, scale, set_vec3, subtract
from simgen.world.assets import UNSCALED, Asset, AssetMesh, Part, Shape, Vec3
from simgen.world.materials import MATERIAL_IDS, Material
from simgen.world.surfaces import circle, part_triangles
from simgen.world.world import SceneObject

NO_OWNER = -1
"""The owner of an instance that is a floor or a ceiling."""

_ROUND_SHAPES = ("cylinder", "cone", "sphere")
# Faces that meet at less than this, in degrees, are shaded as one curved surface. A coarse cylinder has 60.
_ROUND_CREASE, _MESH_CREASE = 65.0, 35.0
# A round part switches to a finer mesh at each of these widths on screen, in pixels. The finest has `_FINE_SIDES`.
_LOD_WIDTHS = (5, 14, 70)
_FINE_SIDES = 40
_MESH_TRIANGLES_PER_PIXEL = 1.0

# The columns of a table of instances. The first three groups are a `part_row`.
_SIZE = slice(0, 3)
_CENTRE = slice(3, 6)
_ROTATION = slice(6, 15)
_COLOUR = slice(15, 18)
_MATERIAL, _TWO_SIDED, _COLUMNS = range(18, 21)


class InstancedMesh(NamedTuple):
    """Triangles that instances share: `corners` and vertex `normals` (N, 3, xyz), and colour factors `tints` (N, 3)."""

    corners: Floats
    normals: Floats32
    tints: Floats32


class PreviewScene(NamedTuple):
    """The meshes and instances of one picture. Triangle ids run consecutively through all the instances.

    Attributes:
        corners, normals, tints: Every `InstancedMesh`, concatenated.
        transforms: Each instance's `Transform` (4, xyz), from its mesh to the world.
        inverses: The rows (3, xyz) of the inverse of that transform's linear part.
        mesh_starts: Each instance's first triangle in `corners`.
        triangle_counts: The number of its triangles.
        first_ids: The id of its first triangle.
        radii: The radius of its bounding sphere, about its origin.
        colours: Its linear RGB.
        materials: Its index into `MATERIALS`.
        two_sided: Whether its back faces are drawn.
        owners: The index of its object, or `NO_OWNER`.
        instance_of: The instance of each triangle id.
    """

    corners: Floats
    normals: Floats32
    tints: Floats32
    transforms: Floats
    inverses: Floats
    mesh_starts: Ints
    triangle_counts: Ints
    first_ids: Ints
    radii: Floats
    colours: Floats
    materials: Ints
    two_sided: Bools
    owners: Ints
    instance_of: NDArray[np.int32]


def build_preview_scene(
    objects: Sequence[SceneObject], surfaces: Sequence[FlatSurface], camera: PreviewCamera
) -> PreviewScene:
    """Make instances of the surfaces and then of the objects' parts, with levels of detail by size on screen."""
    meshes = [_flat_shaded_mesh(surface.triangles()) for surface in surfaces]
    surface_rows = [_mesh_row(UNSCALED, surface.finish.colour, surface.finish.material) for surface in surfaces]
    tables = [np.array(surface_rows, np.float64).reshape(-1, _COLUMNS)]
    asset_tables = {}
    for item, pixels_per_metre in zip(objects, _pixels_per_metre(objects, camera), strict=True):
        if id(item.asset) not in asset_tables:
            asset_tables[id(item.asset)] = _asset_table(item.asset)
        tables.append(asset_tables[id(item.asset)])
        meshes += _asset_meshes(item.asset, pixels_per_metre)
    table = np.concatenate(tables)
    owners = np.repeat(np.arange(NO_OWNER, len(objects)), [len(each) for each in tables])
    # `NO_OWNER` indexes the last pose, which is the identity.
    poses = np.vstack([object_poses(objects), np.zeros(4)])
    transforms = apply_poses(_local_transforms(table), poses[owners])
    axes = transforms[:, :3]

    distinct = {id(mesh): mesh for mesh in meshes}
    mesh_numbers = {key: number for number, key in enumerate(distinct)}
    mesh_of = np.array([mesh_numbers[id(mesh)] for mesh in meshes])
    lengths = np.array([len(mesh.corners) for mesh in distinct.values()])
    half_sizes = np.array([np.abs(mesh.corners).max(axis=(0, 1), initial=0) for mesh in distinct.values()])
    counts = lengths[mesh_of]
    corners, normals, tints = (np.concatenate(arrays) for arrays in zip(*distinct.values(), strict=True))
    return PreviewScene(
        corners=corners,
        normals=normals,
        tints=tints,
        transforms=transforms,
        inverses=axes / np.square(axes).sum(axis=2, keepdims=True),
        mesh_starts=(lengths.cumsum() - lengths)[mesh_of],
        triangle_counts=counts,
        first_ids=counts.cumsum() - counts,
        radii=np.linalg.norm(half_sizes[mesh_of] * table[:, _SIZE], axis=1),
        colours=table[:, _COLOUR].copy(),
        materials=table[:, _MATERIAL].astype(np.int64),
        two_sided=table[:, _TWO_SIDED] > 0,
        owners=owners,
        instance_of=np.repeat(np.arange(len(counts), dtype=np.int32), counts),
    )


def _asset_table(asset: Asset) -> Floats:
    """A row for each of an asset's instances."""
    if asset.mesh is not None:
        rows = [_mesh_row(asset.mesh_scale, "#ffffff", "plain")]
    else:
        rows = [_instance_row(part, two_sided=False) for part in asset.parts]
    return np.array(rows, np.float64).reshape(-1, _COLUMNS)


def _instance_row(part: Part, two_sided: bool) -> tuple[float, ...]:
    return (*part_row(part), *linear_colour(part.colour), MATERIAL_IDS[part.material], two_sided)


def _mesh_row(stretch: Vec3, colour: str, material: Material) -> tuple[float, ...]:
    """The row of a mesh that is already in its object's frame, and that need not be closed."""
    return _instance_row(Part("box", stretch, (0.0, 0.0, 0.0), colour, material=material), two_sided=True)


def _local_transforms(table: Floats) -> Floats:
    axes = table[:, _ROTATION].reshape(-1, 3, 3).transpose(0, 2, 1) * np.maximum(table[:, _SIZE, None], 1e-6)
    return np.concatenate([axes, table[:, None, _CENTRE]], axis=1)


def _pixels_per_metre(objects: Sequence[SceneObject], camera: PreviewCamera) -> list[float]:
    positions = np.array([item.position for item in objects]).reshape(-1, 3)
    distances = np.linalg.norm(positions - camera.eye, axis=1) if camera.perspective else np.ones(len(positions))
    return list((camera.focal / np.maximum(distances, 0.1)).tolist())


def _asset_meshes(asset: Asset, pixels_per_metre: float) -> list[InstancedMesh]:
    """The mesh of each of an asset's instances."""
    if asset.mesh is not None:
        triangles_needed = _MESH_TRIANGLES_PER_PIXEL * (max(asset.size) * pixels_per_metre) ** 2
        detail = sum(len(level.faces) > triangles_needed for level in asset.mesh.levels[:-1])
        return [_imported_mesh(asset.mesh, detail)]
    meshes = []
    for part in asset.parts:
        detail = 2 - bisect(_LOD_WIDTHS, part.size[0] * pixels_per_metre) if part.shape in _ROUND_SHAPES else 0
        meshes.append(_part_mesh(part.shape, part.points, detail))
    return meshes


@lru_cache(maxsize=1024)
def _part_mesh(shape: Shape, points: tuple[Vec3, ...], detail: int) -> InstancedMesh:
    """A shape that fills the unit cube around the origin. Higher `detail` is coarser, and -1 is for close-ups."""
    if detail < 0:
        points = _fine_points(shape)
    part = Part("hull" if points else shape, UNSCALED, (0.0, 0.0, 0.0), "#ffffff", points=points)
    corners = part_triangles(part, max(0, detail))
    if shape not in _ROUND_SHAPES:
        return _flat_shaded_mesh(corners)
    _, vertices = np.unique(corners.reshape(-1, 3).round(9) + 0.0, axis=0, return_inverse=True)
    return _smooth_shaded_mesh(corners, vertices.ravel(), _ROUND_CREASE)


def _fine_points(shape: Shape) -> tuple[Vec3, ...]:
    """The vertices of a round shape with `_FINE_SIDES`, from a profile of (radius, z)."""
    if shape == "sphere":
        profile = [(round(math.sin(a), 9), math.cos(a)) for a in np.linspace(0, math.pi, _FINE_SIDES // 2 + 1)]
    else:
        profile = [(1.0, -1.0), (1.0 if shape == "cylinder" else 0.0, 1.0)]
    ring = circle(_FINE_SIDES).tolist()
    return tuple(sorted({(x * radius / 2, y * radius / 2, z / 2) for radius, z in profile for x, y in ring}))


@lru_cache(maxsize=32)
def _imported_mesh(mesh: AssetMesh, detail: int) -> InstancedMesh:
    level = mesh.levels[detail]
    corners = level.vertices[level.faces].astype(np.float64)
    smooth = _smooth_shaded_mesh(corners, level.faces.ravel().astype(np.int64), _MESH_CREASE)
    return smooth._replace(tints=SRGB_TO_LINEAR[level.colours].astype(np.float32))


def _flat_shaded_mesh(corners: Floats) -> InstancedMesh:
    return _smooth_shaded_mesh(corners, np.arange(3 * len(corners)), crease=0.0)


def _smooth_shaded_mesh(corners: Floats, vertices: Ints, crease: float) -> InstancedMesh:
    """A white mesh. `vertices` says which corners coincide, and `crease` is in degrees."""
    corners = np.ascontiguousarray(corners)
    normals = np.empty(corners.shape, np.float32)
    min_cosine = math.cos(math.radians(crease + 0.01))
    _vertex_normals(corners, vertices, np.argsort(vertices, kind="stable"), min_cosine, normals)
    return InstancedMesh(corners, normals, np.ones((len(corners), 3), np.float32))


@kernel
def _normal_and_angle(corners: Floats, corner: int) -> tuple[Vec3, float]:
    """The normal of a corner's triangle, and the angle at that corner."""
    triangle, k = divmod(corner, 3)
    a = normalise(subtract(get_vec3(corners, triangle, (k + 1) % 3), get_vec3(corners, triangle, k)))
    b = normalise(subtract(get_vec3(corners, triangle, (k + 2) % 3), get_vec3(corners, triangle, k)))
    return normalise(cross(a, b)), math.acos(min(1.0, max(-1.0, dot(a, b))))


@kernel
def _vertex_normals(corners: Floats, vertices: Ints, order: Ints, min_cosine: float, normals: Floats32) -> None:
    """Give each corner the angle-weighted mean normal of the faces at its vertex that are within the crease angle."""
    first = 0
    while first < len(order):
        end = first + 1
        # The bound keeps the work linear at the hub of a huge fan.
        while end < len(order) and vertices[order[end]] == vertices[order[first]] and end - first < 64:
            end += 1
        for at in range(first, end):
            own_normal, _ = _normal_and_angle(corners, order[at])
            total = scale(own_normal, 1e-9)
            for other in range(first, end):
                normal, angle = _normal_and_angle(corners, order[other])
                if dot(own_normal, normal) >= min_cosine:
                    total = add_scaled(total, normal, angle)
            set_vec3(normals, order[at] // 3, order[at] % 3, normalise(total))
        first = end
