"""A world as a MuJoCo model: a body for each object, and a geom for each of its parts."""

import math
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import mujoco

from simgen.physics.solids import part_masses, part_vertices, quaternion
from simgen.world.assets import UPRIGHT, Part
from simgen.world.world import SceneObject, World

TIMESTEP = 0.004
# Stiff contacts, so that a heavy object does not sink into a light one.
SOLREF, SOLIMP = (2 * TIMESTEP, 1.0), (0.99, 0.999, 0.001, 0.5, 2.0)
BOUND_MASS, BOUND_INERTIA = 1e-4, 1e-9

# In bytes. MuJoCo's own estimate grows with the square of the number of bodies.
_WORKSPACE, _WORKSPACE_PER_PART = 64 << 20, 128 << 10
_TYPES = {name: getattr(mujoco.mjtGeom, f"mjGEOM_{name.upper()}") for name in ("box", "cylinder", "ellipsoid", "mesh")}


def world_spec(world: World, held: Collection[str] = ()) -> Any:
    """An `MjSpec` in which body i + 1 is object i and geom 0 is the ground. `held` objects cannot move."""
    return objects_spec(world.objects, held)


def compile_world(world: World, held: Collection[str] = ()) -> Any:
    """The `MjModel` of `world_spec`."""
    return compile_objects(world.objects, held)


def compile_objects(objects: Sequence[SceneObject], held: Collection[str] = ()) -> Any:
    """The same for some objects alone on the ground."""
    spec = objects_spec(objects, held)
    # Compiling ends with a trial step, which runs out of memory if many objects overlap.
    spec.option.disableflags = mujoco.mjtDisableBit.mjDSBL_CONTACT
    loose = sum(len(item.asset.parts) for item in objects if not item.fixed and item.id not in held)
    spec.memory = _WORKSPACE + _WORKSPACE_PER_PART * loose
    model = spec.compile()
    model.opt.disableflags = 0
    return model


_silencing = threading.Lock()
_handlers: list[Any] = []


@contextmanager
def suppress_mujoco_warnings() -> Iterator[None]:
    """MuJoCo would otherwise print its warnings and write them to a file in the current folder."""
    # The handler is the whole process's, so the last thread to leave puts back the one that the first found.
    with _silencing:
        _handlers.append(mujoco.get_mju_user_warning())
        if len(_handlers) == 1:
            mujoco.set_mju_user_warning(lambda _: None)
    try:
        yield
    finally:
        with _silencing:
            handler = _handlers.pop()
            if not _handlers:
                mujoco.set_mju_user_warning(handler)


def objects_spec(objects: Sequence[SceneObject], held: Collection[str] = ()) -> Any:
    """The same as `world_spec` for some objects alone on the ground."""
    spec = mujoco.MjSpec()
    spec.option.timestep = TIMESTEP
    spec.default.geom.solref, spec.default.geom.solimp = SOLREF, SOLIMP
    spec.compiler.boundmass, spec.compiler.boundinertia = BOUND_MASS, BOUND_INERTIA
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1))
    meshes: dict[Part, str] = {}
    for item in objects:
        half = math.radians(item.yaw) / 2
        body = spec.worldbody.add_body(pos=item.position, quat=(math.cos(half), 0, 0, math.sin(half)))
        if not item.fixed and item.id not in held:
            body.add_freejoint()
        for part, mass in zip(item.asset.parts, part_masses(item.asset), strict=True):
            body.add_geom(mass=mass, **_geom(spec, part, meshes))
    return spec


def geom_attributes(part: Part) -> dict[str, Any] | None:
    """The attributes of a part's geom in MJCF. None if it has to be a mesh."""
    x, y, z = part.size[0] / 2, part.size[1] / 2, part.size[2] / 2
    pose = {"pos": part.centre} if part.turn == UPRIGHT else {"pos": part.centre, "quat": quaternion(part.turn)}
    if part.shape == "cylinder":
        return {"type": "cylinder", "size": (x, z, 0), **pose}
    kind = {"box": "box", "sphere": "ellipsoid"}.get(part.shape)
    return None if kind is None else {"type": kind, "size": (x, y, z), **pose}


def _geom(spec: Any, part: Part, meshes: dict[Part, str]) -> dict[str, Any]:
    if (geom := geom_attributes(part)) is not None:
        return geom | {"type": _TYPES[geom["type"]]}
    if part not in meshes:
        meshes[part] = spec.add_mesh(name=f"mesh_{len(meshes)}", uservert=part_vertices(part).ravel()).name
    return {"type": _TYPES["mesh"], "meshname": meshes[part]}
