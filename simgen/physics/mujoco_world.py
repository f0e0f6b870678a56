"""A world as a MuJoCo model: a body for each object, and a geom for each of its parts."""

import math
from collections.abc import Collection
from typing import Any

import mujoco
import numpy as np

from simgen.world.assets import UPRIGHT, Part, rotation
from simgen.world.surfaces import triangles
from simgen.world.world import World

TIMESTEP = 0.004

# In bytes. MuJoCo's own estimate grows with the square of the number of bodies.
_WORKSPACE, _WORKSPACE_PER_PART = 64 << 20, 128 << 10
_SHARE_OF_BOX = {
    "box": 1.0,
    "cylinder": math.pi / 4,
    "sphere": math.pi / 6,
    "cone": math.pi / 12,
    "wedge": 0.5,
    "hull": 0.5,
}


def world_spec(world: World, held: Collection[str] = ()) -> Any:
    """An `MjSpec` in which body i + 1 is object i and geom 0 is the ground. `held` objects cannot move."""
    spec = mujoco.MjSpec()
    spec.option.timestep = TIMESTEP
    # Stiff contacts, so that a heavy object does not sink into a light one.
    spec.default.geom.solref = (2 * TIMESTEP, 1.0)
    spec.default.geom.solimp = (0.99, 0.999, 0.001, 0.5, 2.0)
    spec.compiler.boundmass, spec.compiler.boundinertia = 1e-4, 1e-9
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1))
    for item in world.objects:
        half = math.radians(item.yaw) / 2
        body = spec.worldbody.add_body(pos=item.position, quat=(math.cos(half), 0, 0, math.sin(half)))
        if not item.fixed and item.id not in held:
            body.add_freejoint()
        volumes = [_SHARE_OF_BOX[part.shape] * math.prod(part.size) for part in item.asset.parts]
        for part, volume in zip(item.asset.parts, volumes, strict=True):
            body.add_geom(mass=item.asset.mass * volume / sum(volumes), **_geom(spec, part))
    return spec


def compile_world(world: World, held: Collection[str] = ()) -> Any:
    """The `MjModel` of `world_spec`."""
    spec = world_spec(world, held)
    # Compiling ends with a trial step, which runs out of memory if many objects overlap.
    spec.option.disableflags = mujoco.mjtDisableBit.mjDSBL_CONTACT
    spec.memory = _WORKSPACE + _WORKSPACE_PER_PART * sum(len(item.asset.parts) for item in world.objects)
    model = spec.compile()
    model.opt.disableflags = 0
    return model


def _geom(spec: Any, part: Part) -> dict[str, Any]:
    x, y, z = (side / 2 for side in part.size)
    pose: dict[str, Any] = {"pos": part.centre}
    if part.turn != UPRIGHT:
        pose["quat"] = np.empty(4)
        mujoco.mju_mat2Quat(pose["quat"], np.ravel(rotation(part.turn)))
    if part.shape == "box":
        return {"type": mujoco.mjtGeom.mjGEOM_BOX, "size": (x, y, z), **pose}
    if part.shape == "cylinder":
        return {"type": mujoco.mjtGeom.mjGEOM_CYLINDER, "size": (x, z, 0), **pose}
    if part.shape == "sphere":
        return {"type": mujoco.mjtGeom.mjGEOM_ELLIPSOID, "size": (x, y, z), **pose}
    corners = np.unique(triangles(part).reshape(-1, 3).round(9), axis=0)
    mesh = spec.add_mesh(name=f"mesh_{len(spec.meshes)}", uservert=corners.ravel())
    return {"type": mujoco.mjtGeom.mjGEOM_MESH, "meshname": mesh.name}
