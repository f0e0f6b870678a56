"""`engine="mujoco"`: the contact engine's scenes in MuJoCo. It keeps up to 128 MB of compiled scenes."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any

import mujoco
import numpy as np

from simgen.core.errors import SimgenError
from simgen.core.kernel import Floats
from simgen.physics.mujoco_world import compile_spec, objects_spec, suppress_mujoco_warnings
from simgen.sim.engines.contact import ContactEngine
from simgen.sim.engines.solver import FRICTION, SPIN_DAMPING, LocalScene, PhysicsSolver, RobotState, T
from simgen.sim.robot import Robot

_MAX_CACHED_BYTES = 128 << 20
# The bytes of MuJoCo's arena in each scene, and the factors by which a step that runs out of it is given more.
_ARENA_BYTES = 128 << 10
_ARENA_BYTES_PER_PART = 32 << 10
_ARENA_SCALES = (1, 8, 64)

# Collision groups.
_OBJECTS = 1
_SHELL = 2
_CAPSULES = 4

_MIN_CAPSULES = 8
# In metres. MuJoCo keeps the bounding volumes of bodies as they were compiled, so these must hold any capsule.
_MAX_CAPSULE_LENGTH = 1e5
_FRICTIONLESS = {"condim": 1, "priority": 1}


class MujocoSolver(PhysicsSolver):
    """A solver in MuJoCo. The static edges' capsules are moved at each load, so one model serves many scenes.

    A model's bodies are the loose objects, the fixed ones, the capsules, and last the robot with its two geoms.
    """

    max_timestep = 0.01

    def __init__(self, robot: Robot) -> None:
        super().__init__(robot)
        # Pairs of model and data, least recently used first.
        self._cache: dict[Hashable, tuple[Any, Any]] = {}
        self._cached_bytes = 0
        self._arena_scale = 1
        self._model: Any = None
        self._data: Any = None

    def run(self, step: Callable[[], T]) -> T:
        """A heap of objects may need a larger arena than its model has. The step is then retried with a larger one."""
        with suppress_mujoco_warnings():
            for scale in _ARENA_SCALES:
                self._arena_scale = scale
                with suppress(mujoco.FatalError):
                    result = step()
                    if not self._data.warning.number.any():
                        return result
                if self._cache:
                    self._evict(next(reversed(self._cache)))
        raise SimgenError("MuJoCo could not simulate this step. Run `simgen verify` on the pack to find overlaps.")

    def load(self, scene: LocalScene, robot_state: RobotState, timestep: float) -> None:
        num_edges = len(scene.static_edges)
        # A power of two, so that few models are compiled.
        capsules = max(_MIN_CAPSULES, 1 << (num_edges - 1).bit_length()) if num_edges else 0
        model, data = self._model_for(scene, capsules)
        self._model, self._data = model, data
        model.opt.timestep = timestep
        mujoco.mj_resetData(model, data)
        if capsules:
            self._place_capsules(scene.static_edges, capsules)
        self._position = data.qpos[-2:]
        self._velocity = data.qvel[-2:]
        self._force = data.qfrc_applied[-2:]
        self._position[:] = robot_state[:2]
        self._velocity[:] = robot_state[2:]
        if scene.loose:
            data.qpos[:-2] = scene.body_states[:, :7].ravel()
            data.qvel[:-2] = scene.body_states[:, 7:].ravel()

    def tick(self, force_x: float, force_y: float) -> RobotState:
        self._force[0], self._force[1] = force_x, force_y
        mujoco.mj_step(self._model, self._data)
        return *self._position.tolist(), *self._velocity.tolist()

    def halt(self) -> None:
        self._velocity[:] = 0

    def body_states(self) -> Floats:
        return np.hstack([self._data.qpos[:-2].reshape(-1, 7), self._data.qvel[:-2].reshape(-1, 6)])

    def close(self) -> None:
        self._cache = {}
        self._cached_bytes = 0
        self._model = self._data = None

    def _place_capsules(self, edges: Floats, capsules: int) -> None:
        """Lay a capsule along each edge. The spare ones stay under the ground."""
        model, data = self._model, self._data
        used = len(edges)
        along = edges[:, 2:] - edges[:, :2]
        lengths = np.hypot(along[:, 0], along[:, 1])
        data.mocap_pos[:used, :2] = (edges[:, :2] + edges[:, 2:]) / 2
        data.mocap_pos[:used, 2] = 0
        # A quarter turn lays a capsule's z axis along its edge.
        data.mocap_quat[:used, 1] = -along[:, 1] / lengths
        data.mocap_quat[:used, 2] = along[:, 0] / lengths
        half_lengths = np.zeros(capsules)
        half_lengths[:used] = lengths / 2
        geoms = slice(-2 - capsules, -2)
        model.geom_size[geoms, 1] = half_lengths
        model.geom_rbound[geoms] = model.geom_aabb[geoms, 5] = half_lengths + self.robot.body.radius / 2

    def _model_for(self, scene: LocalScene, capsules: int) -> tuple[Any, Any]:
        """Return a model and its data, from the cache if they are there."""
        key = scene.key, capsules
        compiled = self._cache.pop(key, None)
        if compiled is None:
            model = self._compile(scene, capsules)
            compiled = model, mujoco.MjData(model)
            self._cached_bytes += _size(*compiled)
            while self._cache and self._cached_bytes > _MAX_CACHED_BYTES:
                self._evict(next(iter(self._cache)))
        self._cache[key] = compiled
        return compiled

    def _evict(self, key: Hashable) -> None:
        self._cached_bytes -= _size(*self._cache.pop(key))

    def _compile(self, scene: LocalScene, capsules: int) -> Any:
        spec = objects_spec(scene.loose + scene.fixed)
        for geom in spec.geoms:
            geom.friction[0] = FRICTION
            is_loose = bool(geom.parent.joints)
            geom.conaffinity = _OBJECTS | _SHELL if is_loose else _OBJECTS
        for _ in range(capsules):
            spec.worldbody.add_body(mocap=True, pos=(0, 0, -100)).add_geom(
                type=mujoco.mjtGeom.mjGEOM_CAPSULE,
                size=(self.robot.body.radius / 2, _MAX_CAPSULE_LENGTH, 0),
                contype=_CAPSULES,
                conaffinity=0,
                **_FRICTIONLESS,
            )
        self._add_robot(spec)
        loose_parts = sum(len(item.asset.parts) for item in scene.loose)
        arena_bytes = _ARENA_BYTES + _ARENA_BYTES_PER_PART * (capsules // 8 + loose_parts)
        model = compile_spec(spec, arena_bytes * self._arena_scale)

        # Isotropic friction, stiff enough that objects do not creep.
        model.opt.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
        model.opt.impratio = 20
        # MuJoCo raises this to two timesteps, the stiffest contact that is stable.
        model.geom_solref[:, 0] = 1e-9
        num_loose = len(scene.loose)
        angular_dofs = np.arange(6 * num_loose).reshape(-1, 6)[:, 3:]
        model.dof_damping[angular_dofs] = SPIN_DAMPING * model.body_inertia[1 : 1 + num_loose].min(axis=1)[:, None]
        return model

    def _add_robot(self, spec: Any) -> None:
        body = self.robot.body
        robot = spec.worldbody.add_body()
        for axis in ((1, 0, 0), (0, 1, 0)):
            robot.add_joint(type=mujoco.mjtJoint.mjJNT_SLIDE, axis=axis)
        robot.add_geom(
            type=mujoco.mjtGeom.mjGEOM_SPHERE,
            size=(body.radius / 2, 0, 0),
            mass=0,
            contype=0,
            conaffinity=_CAPSULES,
            **_FRICTIONLESS,
        )
        half_height = (body.height - body.clearance) / 2
        robot.add_geom(
            type=mujoco.mjtGeom.mjGEOM_CYLINDER,
            size=(body.radius, half_height, 0),
            pos=(0, 0, body.height - half_height),
            mass=self.robot.mass,
            contype=_SHELL,
            conaffinity=0,
            **_FRICTIONLESS,
        )


def _size(model: Any, data: Any) -> int:
    return int(model.nbuffer + data.nbuffer + data.narena)


class MujocoEngine(ContactEngine):
    """The contact engine in MuJoCo."""

    solver_class = MujocoSolver
