"""Scenes in MuJoCo."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any

import mujoco
import numpy as np

from simgen.core.errors import SimgenError
from simgen.core.kernel import Floats
from simgen.physics.mujoco_world import objects_spec, suppress_mujoco_warnings
from simgen.sim.context import SimContext
from simgen.sim.engines.contact import ContactEngine
from simgen.sim.engines.solver import FRICTION, SPIN_DAMPING, LocalScene, PhysicsSolver, Puck, T
from simgen.sim.robot import Robot

# In bytes: all the compiled scenes that are kept, and the solver's workspace in each.
_KEPT = 128 << 20
_WORKSPACE, _WORKSPACE_PER_PART = 128 << 10, 32 << 10
_ROOMINESS = (1, 8, 64)
# Collision groups.
_OBJECTS, _SHELL, _RAILS = 1, 2, 4
_FEWEST_RAILS = 8
# In metres. MuJoCo keeps the bounding volumes of bodies as they were compiled, so these must hold any rail.
_LONGEST_RAIL = 1e5
_GEOM, _JOINT = mujoco.mjtGeom, mujoco.mjtJoint


class MujocoSolver(PhysicsSolver):
    """Rails are laid anew at each load, so one model serves every scene that has the same objects, or none."""

    longest_tick = 0.01
    _model: Any
    _data: Any
    _roominess = 1

    def __init__(self, robot: Robot) -> None:
        super().__init__(robot)
        self.close()

    def run(self, step: Callable[[], T]) -> T:
        """A heap of objects may need more workspace than its model has. The step is then taken again with more."""
        with suppress_mujoco_warnings():
            for self._roominess in _ROOMINESS:
                with suppress(mujoco.FatalError):
                    result = step()
                    if not self._data.warning.number.any():
                        return result
                if self._kept:
                    self._bytes -= _size(*self._kept.popitem()[1])
        raise SimgenError("MuJoCo could not simulate this step. Run `simgen verify` on the pack to find overlaps.")

    def load(self, scene: LocalScene, puck: Puck, tick: float) -> None:
        rails = len(scene.fence) and max(_FEWEST_RAILS, 1 << (len(scene.fence) - 1).bit_length())
        model, data = self._model, self._data = self._compiled(scene, rails)
        model.opt.timestep = tick
        mujoco.mj_resetData(model, data)
        if rails:
            self._lay(scene.fence, rails)
        self._place, self._velocity, self._force = data.qpos[-2:], data.qvel[-2:], data.qfrc_applied[-2:]
        self._place[:], self._velocity[:] = puck[:2], puck[2:]
        if scene.loose:
            data.qpos[:-2], data.qvel[:-2] = scene.states[:, :7].ravel(), scene.states[:, 7:].ravel()

    def tick(self, force_x: float, force_y: float) -> Puck:
        self._force[0], self._force[1] = force_x, force_y
        mujoco.mj_step(self._model, self._data)
        return *self._place.tolist(), *self._velocity.tolist()

    def halt(self) -> None:
        self._velocity[:] = 0

    def states(self) -> Floats:
        return np.hstack([self._data.qpos[:-2].reshape(-1, 7), self._data.qvel[:-2].reshape(-1, 6)])

    def close(self) -> None:
        self._kept: dict[Hashable, tuple[Any, Any]] = {}
        self._bytes = 0
        self._model = self._data = None

    def _lay(self, fence: Floats, rails: int) -> None:
        """Rails are the last bodies before the robot's. Spare ones lie under the ground."""
        model, data, used = self._model, self._data, len(fence)
        along = fence[:, 2:] - fence[:, :2]
        lengths = np.hypot(along[:, 0], along[:, 1])
        data.mocap_pos[:used, :2], data.mocap_pos[:used, 2] = (fence[:, :2] + fence[:, 2:]) / 2, 0
        # A quarter turn lays a capsule's z axis along its edge.
        data.mocap_quat[:used, 1], data.mocap_quat[:used, 2] = -along[:, 1] / lengths, along[:, 0] / lengths
        halves, geoms = np.zeros(rails), slice(-2 - rails, -2)
        halves[:used] = lengths / 2
        model.geom_size[geoms, 1] = halves
        model.geom_rbound[geoms] = model.geom_aabb[geoms, 5] = halves + self.robot.body.radius / 2

    def _compiled(self, scene: LocalScene, rails: int) -> tuple[Any, Any]:
        """`_kept` runs from the least recently used model on."""
        if (found := self._kept.pop((scene.key, rails), None)) is None:
            model = self._compile(scene, rails)
            found = model, mujoco.MjData(model)
            self._bytes += _size(*found)
            while self._kept and self._bytes > _KEPT:
                self._bytes -= _size(*self._kept.pop(next(iter(self._kept))))
        self._kept[scene.key, rails] = found
        return found

    def _compile(self, scene: LocalScene, rails: int) -> Any:
        spec, body = objects_spec(scene.loose + scene.fixed), self.robot.body
        for geom in spec.geoms:
            geom.friction[0] = FRICTION
            geom.conaffinity = _OBJECTS | (_SHELL if geom.parent.joints else 0)
        slick = {"condim": 1, "priority": 1, "conaffinity": 0}
        for _ in range(rails):
            rail = spec.worldbody.add_body(mocap=True, pos=(0, 0, -100))
            rail.add_geom(type=_GEOM.mjGEOM_CAPSULE, size=(body.radius / 2, _LONGEST_RAIL, 0), contype=_RAILS, **slick)
        robot = spec.worldbody.add_body()
        for axis in ((1, 0, 0), (0, 1, 0)):
            robot.add_joint(type=_JOINT.mjJNT_SLIDE, axis=axis)
        ball = {"type": _GEOM.mjGEOM_SPHERE, "size": (body.radius / 2, 0, 0), "mass": 0, "contype": 0}
        robot.add_geom(**ball, **slick | {"conaffinity": _RAILS})
        half = (body.height - body.clearance) / 2
        shell = {"type": _GEOM.mjGEOM_CYLINDER, "size": (body.radius, half, 0), "pos": (0, 0, body.height - half)}
        robot.add_geom(**shell, mass=self.robot.mass, contype=_SHELL, **slick)
        spec.memory = _WORKSPACE + _WORKSPACE_PER_PART * (rails // 8 + sum(len(i.asset.parts) for i in scene.loose))
        spec.memory *= self._roominess
        spec.option.disableflags = mujoco.mjtDisableBit.mjDSBL_CONTACT
        model = spec.compile()
        model.opt.disableflags = 0
        # Friction that is the same in every direction, and that lets nothing creep.
        model.opt.cone, model.opt.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 20
        # MuJoCo raises this to two ticks, the stiffest contact that is stable.
        model.geom_solref[:, 0] = 1e-9
        spins = np.arange(6 * len(scene.loose)).reshape(-1, 6)[:, 3:]
        model.dof_damping[spins] = SPIN_DAMPING * model.body_inertia[1 : 1 + len(scene.loose)].min(axis=1)[:, None]
        return model


def _size(model: Any, data: Any) -> int:
    return int(model.nbuffer + data.nbuffer + data.narena)


def mujoco_engine(context: SimContext) -> ContactEngine:
    return ContactEngine(context, MujocoSolver(context.robot))
