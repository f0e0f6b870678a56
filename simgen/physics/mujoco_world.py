"""A world as a MuJoCo model: a body for each object, and a geom for each of its parts.

Body i + 1 is object i, and geom 0 is the ground. Objects whose ids are `held` cannot move.
The model can be simulated under gravity, to measure what moves.
"""

import math
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from simgen.core.kernel import Floats
from simgen.physics.solids import part_masses, part_vertices, quaternion
from simgen.world.assets import UPRIGHT, Part
from simgen.world.world import SceneObject, World

TIMESTEP = 0.004
# Stiff contacts, so that a heavy object does not sink into a light one.
SOLREF = (2 * TIMESTEP, 1.0)
SOLIMP = (0.99, 0.999, 0.001, 0.5, 2.0)
BOUND_MASS = 1e-4
BOUND_INERTIA = 1e-9

# MuJoCo's own estimate of its arena grows with the square of the number of bodies.
_ARENA_BYTES = 64 << 20
_ARENA_BYTES_PER_PART = 128 << 10
_GEOM_TYPES = {
    "box": mujoco.mjtGeom.mjGEOM_BOX,
    "cylinder": mujoco.mjtGeom.mjGEOM_CYLINDER,
    "ellipsoid": mujoco.mjtGeom.mjGEOM_ELLIPSOID,
}

_handler_lock = threading.Lock()
_saved_handlers: list[Any] = []


def world_spec(world: World, held: Collection[str] = ()) -> Any:
    """Return the `MjSpec` of a world."""
    return objects_spec(world.objects, held)


def compile_world(world: World, held: Collection[str] = ()) -> Any:
    """Return the `MjModel` of a world."""
    return compile_objects(world.objects, held)


def objects_spec(objects: Sequence[SceneObject], held: Collection[str] = ()) -> Any:
    """Return the `MjSpec` of some objects alone on the ground."""
    spec = mujoco.MjSpec()
    spec.option.timestep = TIMESTEP
    spec.default.geom.solref = SOLREF
    spec.default.geom.solimp = SOLIMP
    spec.compiler.boundmass = BOUND_MASS
    spec.compiler.boundinertia = BOUND_INERTIA
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1))
    meshes: dict[Part, str] = {}
    for item in objects:
        half_yaw = math.radians(item.yaw) / 2
        body = spec.worldbody.add_body(pos=item.position, quat=(math.cos(half_yaw), 0, 0, math.sin(half_yaw)))
        if not item.fixed and item.id not in held:
            body.add_freejoint()
        for part, mass in zip(item.asset.parts, part_masses(item.asset), strict=True):
            body.add_geom(mass=mass, **_geom_arguments(spec, part, meshes))
    return spec


def compile_objects(objects: Sequence[SceneObject], held: Collection[str] = ()) -> Any:
    """Return the `MjModel` of some objects alone on the ground."""
    loose_parts = sum(len(item.asset.parts) for item in objects if not item.fixed and item.id not in held)
    return compile_spec(objects_spec(objects, held), _ARENA_BYTES + _ARENA_BYTES_PER_PART * loose_parts)


def compile_spec(spec: Any, arena_bytes: int) -> Any:
    """Return the `MjModel` of a spec, with an arena of a given size."""
    spec.memory = arena_bytes
    # Compiling ends with a trial step, which runs out of memory if many objects overlap.
    spec.option.disableflags = mujoco.mjtDisableBit.mjDSBL_CONTACT
    model = spec.compile()
    model.opt.disableflags = 0
    return model


def geom_attributes(part: Part) -> dict[str, Any] | None:
    """Return the attributes of a part's geom in MJCF, or None if it has to be a mesh."""
    x, y, z = (side / 2 for side in part.size)
    pose: dict[str, Any] = {"pos": part.centre}
    if part.turn != UPRIGHT:
        pose["quat"] = quaternion(part.turn)
    if part.shape == "cylinder":
        return {"type": "cylinder", "size": (x, z, 0), **pose}
    if part.shape == "box":
        return {"type": "box", "size": (x, y, z), **pose}
    if part.shape == "sphere":
        return {"type": "ellipsoid", "size": (x, y, z), **pose}
    return None


@contextmanager
def suppress_mujoco_warnings() -> Iterator[None]:
    """Keep MuJoCo from printing its warnings, and from writing them to a file in the current folder."""
    # The handler is process-wide, so the last thread to leave restores the original one.
    with _handler_lock:
        _saved_handlers.append(mujoco.get_mju_user_warning())
        if len(_saved_handlers) == 1:
            mujoco.set_mju_user_warning(lambda _: None)
    try:
        yield
    finally:
        with _handler_lock:
            handler = _saved_handlers.pop()
            if not _saved_handlers:
                mujoco.set_mju_user_warning(handler)


def _geom_arguments(spec: Any, part: Part, meshes: dict[Part, str]) -> dict[str, Any]:
    """Return the arguments of `add_geom` for a part. A mesh that it needs is added to `spec` and `meshes`, once."""
    attributes = geom_attributes(part)
    if attributes is not None:
        return attributes | {"type": _GEOM_TYPES[attributes["type"]]}
    if part not in meshes:
        meshes[part] = spec.add_mesh(name=f"mesh_{len(meshes)}", uservert=part_vertices(part).ravel()).name
    return {"type": mujoco.mjtGeom.mjGEOM_MESH, "meshname": meshes[part]}


SETTLE_SECONDS = 2.0

_CHECK_SECONDS = 0.1
# In m/s and rad/s. A box balanced a millimetre past an edge turns faster than this by the first check.
_REST_SPEED = 1e-3


@dataclass(frozen=True)
class SettleResult:
    """The metres by which each object's centre of mass `moved`, and the degrees by which it `tilted`."""

    moved: Floats
    tilted: Floats


def settle(model: Any) -> SettleResult | None:
    """Simulate for `SETTLE_SECONDS`, or until all is at rest. Return None if the simulation fails in MuJoCo."""
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    before = data.xipos[1:].copy()
    if not _simulate(model, data, lambda: True):
        return None
    mujoco.mj_kinematics(model, data)
    cos_tilt = np.clip(data.xmat[1:, 8], -1, 1)
    return SettleResult(np.linalg.norm(data.xipos[1:] - before, axis=1), np.degrees(np.arccos(cos_tilt)))


def stays_in_place(model: Any, within: float) -> bool:
    """Return whether no point of any object moves `within` metres or more. It stops at the first that does."""
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    positions = data.geom_xpos.copy()
    rotations = data.geom_xmat.copy()

    def is_in_place() -> bool:
        mujoco.mj_kinematics(model, data)
        # A rotation moves a point at unit distance by at most the Frobenius norm of its matrix's change, over √2.
        rotation_shift = np.linalg.norm(data.geom_xmat - rotations, axis=1) * model.geom_rbound / math.sqrt(2)
        return bool((np.linalg.norm(data.geom_xpos - positions, axis=1) + rotation_shift).max() < within)

    return _simulate(model, data, is_in_place)


def _simulate(model: Any, data: Any, should_continue: Callable[[], bool]) -> bool:
    """Simulate until rest or `SETTLE_SECONDS`. Return False if MuJoCo fails or warns, or `should_continue` is false."""
    checks = round(SETTLE_SECONDS / _CHECK_SECONDS) if model.nv else 0
    try:
        with suppress_mujoco_warnings():
            for _ in range(checks):
                mujoco.mj_step(model, data, nstep=round(_CHECK_SECONDS / TIMESTEP))
                if not should_continue():
                    return False
                if np.abs(data.qvel).max() < _REST_SPEED:
                    break
    except mujoco.FatalError:
        return False
    return not data.warning.number.any()
