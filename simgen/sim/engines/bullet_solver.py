"""Scenes in PyBullet."""

import math
import os
import shutil
import tempfile
import weakref
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from simgen.core.kernel import Floats
from simgen.physics.pybullet_world import import_pybullet, load_object
from simgen.physics.solids import centre_of_mass
from simgen.sim.context import SimContext
from simgen.sim.engines.contact import ContactEngine
from simgen.sim.engines.geometry import frames_of
from simgen.sim.engines.solver import FRICTION, GRAVITY, SPIN_DAMPING, LocalScene, PhysicsSolver, Puck
from simgen.sim.robot import Robot

# Bullet frees shapes only when it is reset, which is done after so many.
_MOST_SHAPES = 4000
_SHAPES_A_BODY, _MOST_ASSETS = 16, 1000
# Collision groups.
_FIXED, _LOOSE, _SHELL, _BALL, _RAILS = 1, 2, 4, 8, 16
_SPIN_LOSS = 1 - math.exp(-SPIN_DAMPING)
_AXES = (0, 1)
_UNTURNED = (0, 0, 0, 1)
_TILTS = ((0.002, 0, 0, 1), (-0.002, 0, 0, 1), (0, 0.002, 0, 1), (0, -0.002, 0, 1))

_centre = lru_cache(maxsize=1024)(centre_of_mass)


class _Client:
    """The `pybullet` module's calls, bound to a connection of their own that ends with this object."""

    def __init__(self) -> None:
        self._module = import_pybullet()
        self.id = self._module.connect(self._module.DIRECT)
        self.close = weakref.finalize(self, self._module.disconnect, physicsClientId=self.id)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._module, name)
        setattr(self, name, bound := partial(found, physicsClientId=self.id) if callable(found) else found)
        return bound


class _Folder:
    """Holds the files of some `assets`. It belongs to the process that made it, and not to one forked from that."""

    def __init__(self) -> None:
        self.path, self.assets = Path(tempfile.mkdtemp(prefix="simgen-")), set[str]()
        self._owner = os.getpid()
        weakref.finalize(self, self._remove, self.path, self._owner)

    @property
    def spent(self) -> bool:
        return self._owner != os.getpid() or len(self.assets) > _MOST_ASSETS or not self.path.is_dir()

    @staticmethod
    def _remove(path: Path, owner: int) -> None:
        if owner == os.getpid():
            shutil.rmtree(path, ignore_errors=True)


class BulletSolver(PhysicsSolver):
    """Every body but the robot is made anew for each scene, since Bullet remembers contacts and their order."""

    longest_tick = 1 / 120

    def __init__(self, robot: Robot) -> None:
        super().__init__(robot)
        import_pybullet()
        self._bullet: Any = None
        self._folder: _Folder | None = None

    def load(self, scene: LocalScene, puck: Puck, tick: float) -> None:
        if self._bullet is None or self._shapes > _MOST_SHAPES:
            self._start()
        bullet = self._bullet
        while self._bodies:
            bullet.removeBody(self._bodies.pop())
        bullet.setTimeStep(tick)
        for axis in _AXES:
            bullet.resetJointState(self._robot, axis, puck[axis], puck[2 + axis])
        for first in range(0, len(scene.fence), _SHAPES_A_BODY):
            self._lay(scene.fence[first : first + _SHAPES_A_BODY])
        self._loose: list[int] = []
        if scene.loose:
            self._furnish(scene)

    def tick(self, force_x: float, force_y: float) -> Puck:
        bullet = self._bullet
        bullet.setJointMotorControlArray(self._robot, _AXES, bullet.TORQUE_CONTROL, forces=(force_x, force_y))
        bullet.stepSimulation()
        along_x, along_y = bullet.getJointStates(self._robot, _AXES)
        return along_x[0], along_y[0], along_x[1], along_y[1]

    def halt(self) -> None:
        for axis, (place, *_) in enumerate(self._bullet.getJointStates(self._robot, _AXES)):
            self._bullet.resetJointState(self._robot, axis, place, 0.0)

    def states(self) -> Floats:
        states = np.empty((len(self._loose), 13))
        for state, body in zip(states, self._loose, strict=True):
            place, (x, y, z, w) = self._bullet.getBasePositionAndOrientation(body)
            linear, angular = self._bullet.getBaseVelocity(body)
            state[:] = *place, w, x, y, z, *linear, *angular
        if self._loose:
            states[:, :3] -= self._to_centres(states)
        return states

    def close(self) -> None:
        if self._bullet is not None:
            self._bullet.close()
        self._bullet = self._folder = None

    def _start(self) -> None:
        bullet = self._bullet = self._bullet or _Client()
        bullet.resetSimulation()
        bullet.setGravity(0, 0, -GRAVITY)
        bullet.setPhysicsEngineParameter(deterministicOverlappingPairs=True, enableFileCaching=False)
        self._shapes: int = 0
        self._bodies: list[int] = []
        self._rails: dict[bytes, int] = {}
        # Without a look of its own, a body's shapes are tessellated for Bullet's renderer, which is slow.
        self._look = bullet.createVisualShape(bullet.GEOM_BOX, halfExtents=(1, 1, 1))
        self._ground = bullet.createCollisionShape(bullet.GEOM_PLANE)
        body, half = self.robot.body, (self.robot.body.height - self.robot.body.clearance) / 2
        ball = bullet.createCollisionShape(bullet.GEOM_SPHERE, radius=body.radius / 2)
        shell = bullet.createCollisionShape(bullet.GEOM_CYLINDER, radius=body.radius, height=2 * half)
        self._robot = bullet.createMultiBody(
            linkMasses=(0, self.robot.mass, 0),
            linkCollisionShapeIndices=(-1, ball, shell),
            linkVisualShapeIndices=(-1, -1, -1),
            linkPositions=((0, 0, 0), (0, 0, 0), (0, 0, body.height - half)),
            linkOrientations=(_UNTURNED,) * 3,
            linkInertialFramePositions=((0, 0, 0),) * 3,
            linkInertialFrameOrientations=(_UNTURNED,) * 3,
            linkParentIndices=(0, 1, 2),
            linkJointTypes=(bullet.JOINT_PRISMATIC, bullet.JOINT_PRISMATIC, bullet.JOINT_FIXED),
            linkJointAxis=((1, 0, 0), (0, 1, 0), (0, 0, 1)),
        )
        bullet.changeDynamics(self._robot, -1, linearDamping=0, angularDamping=0, maxJointVelocity=1e6)
        # Joints come with motors that would hold them still.
        bullet.setJointMotorControlArray(self._robot, _AXES, bullet.VELOCITY_CONTROL, forces=(0, 0))
        for link, groups in ((1, (_BALL, _RAILS)), (2, (_SHELL, _LOOSE))):
            bullet.changeDynamics(self._robot, link, lateralFriction=0)
            bullet.setCollisionFilterGroupMask(self._robot, link, *groups)

    def _add(self, body: int, group: int, meets: int) -> None:
        self._bullet.setCollisionFilterGroupMask(body, -1, group, meets)
        self._bodies.append(body)
        self._shapes += 1

    def _lay(self, edges: Floats) -> None:
        """One body, with a rail for each edge."""
        bullet = self._bullet
        if (shape := self._rails.get(edges.tobytes())) is None:
            along, none = edges[:, 2:] - edges[:, :2], np.zeros(len(edges))
            lengths = np.hypot(along[:, 0], along[:, 1])
            # A quarter turn lays a capsule's z axis along its edge.
            turns = math.sqrt(0.5) * np.column_stack([-along[:, 1] / lengths, along[:, 0] / lengths, none, none + 1])
            shape = self._rails[edges.tobytes()] = bullet.createCollisionShapeArray(
                [bullet.GEOM_CAPSULE] * len(edges),
                radii=[self.robot.body.radius / 2] * len(edges),
                lengths=lengths.tolist(),
                collisionFramePositions=np.column_stack([edges[:, :2] + along / 2, none]).tolist(),
                collisionFrameOrientations=turns.tolist(),
            )
            self._shapes += len(edges)
        self._add(bullet.createMultiBody(0, shape, self._look, useMaximalCoordinates=True), _RAILS, _BALL)

    def _furnish(self, scene: LocalScene) -> None:
        bullet, first = self._bullet, len(self._bodies)
        self._add(bullet.createMultiBody(0, self._ground, self._look, useMaximalCoordinates=True), _FIXED, _LOOSE)
        if self._folder is None or self._folder.spent:
            self._folder = _Folder()
        for item in scene.fixed + scene.loose:
            groups = (_FIXED, _LOOSE) if item.fixed else (_LOOSE, _FIXED | _LOOSE | _SHELL)
            self._add(load_object(item, self._folder.path, bullet.id), *groups)
            self._folder.assets.add(item.asset.id)
            self._shapes += len(item.asset.parts)
        for body in self._bodies[first:]:
            # Bullet multiplies the two bodies' coefficients.
            friction = math.sqrt(FRICTION)
            bullet.changeDynamics(body, -1, lateralFriction=friction, linearDamping=0, angularDamping=_SPIN_LOSS)
        self._loose = self._bodies[-len(scene.loose) :]
        self._centres = np.array([_centre(item.asset) for item in scene.loose])
        places = scene.states[:, :3] + self._to_centres(scene.states)
        poses = list(zip(self._loose, places.tolist(), scene.states[:, [4, 5, 6, 3]].tolist(), strict=True))
        # Bullet gathers a contact's points one a tick. Untilted, a pot would start on one point and rock.
        for tilt in _TILTS:
            for body, place, turn in poses:
                bullet.resetBasePositionAndOrientation(
                    body, place, bullet.multiplyTransforms(place, tilt, place, turn)[1]
                )
            bullet.performCollisionDetection()
        for (body, place, turn), state in zip(poses, scene.states.tolist(), strict=True):
            bullet.resetBasePositionAndOrientation(body, place, turn)
            bullet.resetBaseVelocity(body, state[7:10], state[10:])

    def _to_centres(self, states: Floats) -> Floats:
        """From each loose object's origin to its centre of mass, which is Bullet's position for it."""
        return np.asarray(np.einsum("nij,nj->ni", frames_of(states)[:, :, :3], self._centres))


def bullet_engine(context: SimContext) -> ContactEngine:
    return ContactEngine(context, BulletSolver(context.robot))
