"""Reference ray casting in a world, with MuJoCo or Open3D.

This is the ground truth for simgen's sensors, so it imports nothing of simgen: it reads a `World` as plain data.
"""

from functools import cache

import numpy as np
import shapely
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

# With this many sides, a round shape of radius 1 m has an error of 0.3 mm.
_SIDES = 128
_SPHERE_POINTS = 3000
_BOX = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])


def pixel_rays(yaw, resolution, fov, pitch=0.0):
    """Directions (rows, columns, xyz) through the pixel centres, each 1 m long along the optical axis."""
    rows, columns = resolution
    pixel = 2 * np.tan(np.radians(fov / 2)) / columns
    left, up = np.meshgrid(*(((count - 1) / 2 - np.arange(count)) * pixel for count in (columns, rows)))
    rays = np.stack([np.ones_like(up), left, up], axis=2)
    return rays @ Rotation.from_euler("yz", (-pitch, yaw), degrees=True).as_matrix().T


class Reference:
    """A world's objects in a ray caster, with its infinite floor and its ceilings. Angles are in degrees."""

    def __init__(self, world, caster):
        self._world = world
        self._cast = caster(world.objects)
        self.names = [item.category for item in world.objects] + ["floor", "ceiling", "nothing"]

    def picture(self, eye, yaw, resolution, fov, pitch):
        """The depth along the optical axis, which may be infinite, and an index into `names`, for each pixel."""
        rays = pixel_rays(yaw, resolution, fov, pitch).reshape(-1, 3)
        lengths = np.linalg.norm(rays, axis=1)
        distances, owners = self._cast(eye, rays / lengths[:, None])
        with np.errstate(divide="ignore"):
            floor = np.where(rays[:, 2] < 0, -eye[2] / rays[:, 2], np.inf)
        depths = np.stack([distances / lengths, floor, self._ceilings(eye, rays)])
        nearest = depths.argmin(axis=0)
        depth = depths.min(axis=0)
        # The indices -3, -2 and -1 are the last three names: floor, ceiling and nothing.
        seen = np.where(np.isinf(depth), -1, np.choose(nearest, [owners, -3, -2]))
        return depth.reshape(resolution), seen.reshape(resolution)

    def scan(self, eye, yaw, beams):
        """Ranges in the horizontal plane of `eye`, counter-clockwise from ahead. They may be infinite."""
        angles = np.radians(yaw + np.arange(beams) * 360 / beams)
        return self._cast(eye, np.column_stack([np.cos(angles), np.sin(angles), np.zeros(beams)]))[0]

    def _ceilings(self, eye, rays):
        depth = np.full(len(rays), np.inf)
        rising = np.flatnonzero(rays[:, 2] > 0)
        for room in (room for room in self._world.rooms if room.height > eye[2]):
            reach = (room.height - eye[2]) / rays[rising, 2]
            under = shapely.contains_xy(shapely.Polygon(room.outline), eye[:2] + rays[rising, :2] * reach[:, None])
            depth[rising[under]] = np.minimum(depth[rising[under]], reach[under])
        return depth


def mujoco_caster(objects):
    """Boxes, cylinders and spheres are MuJoCo's own exact shapes, and the rest are meshes."""
    import mujoco

    kinds = {"box": "BOX", "cylinder": "CYLINDER", "sphere": "ELLIPSOID"}
    spec = mujoco.MjSpec()
    spec.default.geom.contype = spec.default.geom.conaffinity = 0

    def add_mesh(body, corners):
        mesh = spec.add_mesh(name=str(len(spec.meshes)), inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL)
        mesh.uservert = corners.ravel()
        mesh.userface = np.arange(3 * len(corners))
        body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=mesh.name)

    for item in objects:
        body = spec.worldbody.add_body(pos=item.position, euler=(0, 0, item.yaw))
        if item.asset.mesh is not None:
            add_mesh(body, _mesh(item.asset))
            continue
        for part in item.asset.parts:
            if part.shape not in kinds:
                add_mesh(body, _faceted(part))
                continue
            x, y, z = np.divide(part.size, 2)
            body.add_geom(
                type=getattr(mujoco.mjtGeom, f"mjGEOM_{kinds[part.shape]}"),
                size=(x, z, 0) if part.shape == "cylinder" else (x, y, z),
                pos=part.centre,
                quat=np.roll(_rotation(part).as_quat(), 1),
            )
    model = spec.compile()
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)

    def cast(eye, rays):
        geoms = np.empty(len(rays), np.int32)
        distances = np.empty(len(rays))
        mujoco.mj_multiRay(model, data, eye, rays.ravel(), None, True, -1, geoms, distances, None, len(rays), 1e6)
        return np.where(geoms < 0, np.inf, distances), np.append(model.geom_bodyid, 0)[geoms] - 1

    return cast


def open3d_caster(objects):
    """Every shape is a fine mesh."""
    scene = embree_scene(map(_placed, objects))

    def cast(eye, rays):
        found = scene.cast_rays(embree_rays(eye, rays), nthreads=1)
        return found["t_hit"].numpy(), found["geometry_ids"].numpy().view(np.int32)

    return cast


def embree_scene(meshes):
    """Open3D's `RaycastingScene` of some arrays of triangles (N, 3, xyz), which get the ids 0, 1, 2..."""
    import open3d

    scene = open3d.t.geometry.RaycastingScene(nthreads=1)
    for corners in meshes:
        faces = np.arange(3 * len(corners), dtype=np.uint32).reshape(-1, 3)
        scene.add_triangles(corners.reshape(-1, 3).astype(np.float32), faces)
    return scene


def embree_rays(origin, directions):
    import open3d

    return open3d.core.Tensor(np.concatenate(np.broadcast_arrays(origin, directions), axis=-1, dtype=np.float32))


def _placed(item):
    asset = item.asset
    corners = np.concatenate([_faceted(part) for part in asset.parts]) if asset.mesh is None else _mesh(asset)
    return corners @ Rotation.from_euler("z", item.yaw, degrees=True).as_matrix().T + item.position


def _mesh(asset):
    finest = asset.mesh.levels[0]
    return finest.vertices[finest.faces].astype(float) * asset.mesh_scale


def _rotation(part):
    return Rotation.from_euler("xyz", part.turn, degrees=True)


def _faceted(part):
    return (_unit_hull(part.shape, part.points) * part.size) @ _rotation(part).as_matrix().T + part.centre


@cache
def _unit_hull(shape, points):
    """The triangles of a shape that fills the cube from -0.5 to 0.5."""
    angles = np.arange(_SIDES) * 2 * np.pi / _SIDES
    base = np.column_stack([np.cos(angles), np.sin(angles), -np.ones(_SIDES)]) / 2
    match shape:
        case "box":
            points = _BOX
        case "wedge":
            points = _BOX[(_BOX[:, 0] < 0) | (_BOX[:, 2] < 0)]
        case "cylinder":
            points = np.vstack([base, base * (1, 1, -1)])
        case "cone":
            points = np.vstack([base, (0, 0, 0.5)])
        case "sphere":
            # A Fibonacci sphere.
            z = np.linspace(-1, 1, _SPHERE_POINTS)
            spiral = np.arange(_SPHERE_POINTS) * np.pi * (3 - np.sqrt(5))
            points = np.column_stack([np.sqrt(1 - z**2) * np.cos(spiral), np.sqrt(1 - z**2) * np.sin(spiral), z]) / 2
    return np.array(points)[ConvexHull(points, qhull_options="QJ").simplices]
