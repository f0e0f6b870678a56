"""`engine="pybullet"`: the contact engine's scenes in PyBullet. It keeps one connection and a temporary folder."""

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
from simgen.sim.engines.contact import ContactEngine
from simgen.sim.engines.geometry import frames_of
from simgen.sim.engines.solver import FRICTION, GRAVITY, SPIN_DAMPING, LocalScene, PhysicsSolver, RobotState
from simgen.sim.robot import Robot

# Bullet frees shapes only when it is reset, so it is reset after this many.
_MAX_SHAPES = 4000
_MAX_SHAPES_PER_BODY = 16
_MAX_ASSET_FILES = 1000

# Collision groups.
_FIXED = 1
_LOOSE = 2
_SHELL = 4
_SPHERE = 8
_CAPSULES = 16

# The robot's joints along x and y, and its links that have shapes.
_JOINTS = (0, 1)
_SPHERE_LINK = 1
_SHELL_LINK = 2

_ANGULAR_DAMPING = 1 - math.exp(-SPIN_DAMPING)
# Quaternions, in Bullet's order (x, y, z, w).
_IDENTITY = (0, 0, 0, 1)
_SMALL_TILTS = ((0.002, 0, 0, 1), (-0.002, 0, 0, 1), (0, 0.002, 0, 1), (0, -0.002, 0, 1))

_cached_centre_of_mass = lru_cache(maxsize=1024)(centre_of_mass)


class _Client:
    """The `pybullet` module's calls, bound to a private connection that closes with this object."""

    def __init__(self) -> None:
        self._module = import_pybullet()
        self.id = self._module.connect(self._module.DIRECT)
        self.close = weakref.finalize(self, self._module.disconnect, physicsClientId=self.id)

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._module, name)
        if callable(value):
            value = partial(value, physicsClientId=self.id)
        setattr(self, name, value)
        return value


class _AssetFolder:
    """A temporary folder of URDF files. It belongs to the process that made it, and not to its forked children."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="simgen-"))
        self.asset_ids: set[str] = set()
        self._owner = os.getpid()
        weakref.finalize(self, self._remove, self.path, self._owner)

    @property
    def is_usable(self) -> bool:
        return self._owner == os.getpid() and len(self.asset_ids) <= _MAX_ASSET_FILES and self.path.is_dir()

    @staticmethod
    def _remove(path: Path, owner: int) -> None:
        if owner == os.getpid():
            shutil.rmtree(path, ignore_errors=True)


class BulletSolver(PhysicsSolver):
    """A solver in PyBullet. Bullet caches contacts, so every body but the robot is recreated for each scene."""

    max_timestep = 1 / 120

    def __init__(self, robot: Robot) -> None:
        super().__init__(robot)
        import_pybullet()
        self._bullet: Any = None
        self._folder: _AssetFolder | None = None
        self._num_shapes = 0
        self._bodies: list[int] = []
        self._loose_bodies: list[int] = []
        self._capsule_shapes: dict[bytes, int] = {}

    def load(self, scene: LocalScene, robot_state: RobotState, timestep: float) -> None:
        if self._bullet is None or self._num_shapes > _MAX_SHAPES:
            self._reset_simulation()
        bullet = self._bullet
        while self._bodies:
            bullet.removeBody(self._bodies.pop())
        bullet.setTimeStep(timestep)
        for joint in _JOINTS:
            bullet.resetJointState(self._robot_body, joint, robot_state[joint], robot_state[2 + joint])
        for first in range(0, len(scene.static_edges), _MAX_SHAPES_PER_BODY):
            self._add_capsules(scene.static_edges[first : first + _MAX_SHAPES_PER_BODY])
        self._loose_bodies = []
        if scene.loose:
            self._add_objects(scene)
            self._set_body_states(scene.body_states)

    def tick(self, force_x: float, force_y: float) -> RobotState:
        bullet = self._bullet
        bullet.setJointMotorControlArray(self._robot_body, _JOINTS, bullet.TORQUE_CONTROL, forces=(force_x, force_y))
        bullet.stepSimulation()
        along_x, along_y = bullet.getJointStates(self._robot_body, _JOINTS)
        return along_x[0], along_y[0], along_x[1], along_y[1]

    def halt(self) -> None:
        for joint, (position, *_) in enumerate(self._bullet.getJointStates(self._robot_body, _JOINTS)):
            self._bullet.resetJointState(self._robot_body, joint, position, 0.0)

    def body_states(self) -> Floats:
        body_states = np.empty((len(self._loose_bodies), 13))
        for body_state, body in zip(body_states, self._loose_bodies, strict=True):
            position, (x, y, z, w) = self._bullet.getBasePositionAndOrientation(body)
            linear, angular = self._bullet.getBaseVelocity(body)
            body_state[:] = *position, w, x, y, z, *linear, *angular
        if self._loose_bodies:
            body_states[:, :3] -= self._origins_to_centres(body_states)
        return body_states

    def close(self) -> None:
        if self._bullet is not None:
            self._bullet.close()
        self._bullet = self._folder = None

    def _reset_simulation(self) -> None:
        """Connect if need be, and leave the simulation with nothing in it but the robot."""
        if self._bullet is None:
            self._bullet = _Client()
        bullet = self._bullet
        bullet.resetSimulation()
        bullet.setGravity(0, 0, -GRAVITY)
        bullet.setPhysicsEngineParameter(deterministicOverlappingPairs=True, enableFileCaching=False)
        self._num_shapes = 0
        self._bodies = []
        self._capsule_shapes = {}
        # Without a visual shape of its own, a body's shapes are tessellated for Bullet's renderer, which is slow.
        self._visual_shape = bullet.createVisualShape(bullet.GEOM_BOX, halfExtents=(1, 1, 1))
        self._ground_shape = bullet.createCollisionShape(bullet.GEOM_PLANE)
        self._robot_body = self._create_robot()

    def _create_robot(self) -> Any:
        bullet = self._bullet
        body = self.robot.body
        half_height = (body.height - body.clearance) / 2
        sphere = bullet.createCollisionShape(bullet.GEOM_SPHERE, radius=body.radius / 2)
        shell = bullet.createCollisionShape(bullet.GEOM_CYLINDER, radius=body.radius, height=2 * half_height)
        robot = bullet.createMultiBody(
            linkMasses=(0, self.robot.mass, 0),
            linkCollisionShapeIndices=(-1, sphere, shell),
            linkVisualShapeIndices=(-1, -1, -1),
            linkPositions=((0, 0, 0), (0, 0, 0), (0, 0, body.height - half_height)),
            linkOrientations=(_IDENTITY,) * 3,
            linkInertialFramePositions=((0, 0, 0),) * 3,
            linkInertialFrameOrientations=(_IDENTITY,) * 3,
            linkParentIndices=(0, 1, 2),
            linkJointTypes=(bullet.JOINT_PRISMATIC, bullet.JOINT_PRISMATIC, bullet.JOINT_FIXED),
            linkJointAxis=((1, 0, 0), (0, 1, 0), (0, 0, 1)),
        )
        bullet.changeDynamics(robot, -1, linearDamping=0, angularDamping=0, maxJointVelocity=1e6)
        # Joints come with motors that would hold them still.
        bullet.setJointMotorControlArray(robot, _JOINTS, bullet.VELOCITY_CONTROL, forces=(0, 0))
        for link, group, mask in ((_SPHERE_LINK, _SPHERE, _CAPSULES), (_SHELL_LINK, _SHELL, _LOOSE)):
            bullet.changeDynamics(robot, link, lateralFriction=0)
            bullet.setCollisionFilterGroupMask(robot, link, group, mask)
        return robot

    def _register(self, body: int, group: int, mask: int) -> None:
        """Put a new body in a collision group, and note it for removal at the next load."""
        self._bullet.setCollisionFilterGroupMask(body, -1, group, mask)
        self._bodies.append(body)
        self._num_shapes += 1

    def _add_static_body(self, shape: int, group: int, mask: int) -> None:
        body = self._bullet.createMultiBody(0, shape, self._visual_shape, useMaximalCoordinates=True)
        self._register(body, group, mask)

    def _add_capsules(self, edges: Floats) -> None:
        """Add one body, with a capsule along each edge."""
        key = edges.tobytes()
        if key not in self._capsule_shapes:
            along = edges[:, 2:] - edges[:, :2]
            lengths = np.hypot(along[:, 0], along[:, 1])
            zeros = np.zeros(len(edges))
            # A quarter turn lays a capsule's z axis along its edge.
            orientations = math.sqrt(0.5) * np.column_stack(
                [-along[:, 1] / lengths, along[:, 0] / lengths, zeros, zeros + 1]
            )
            self._capsule_shapes[key] = self._bullet.createCollisionShapeArray(
                [self._bullet.GEOM_CAPSULE] * len(edges),
                radii=[self.robot.body.radius / 2] * len(edges),
                lengths=lengths.tolist(),
                collisionFramePositions=np.column_stack([edges[:, :2] + along / 2, zeros]).tolist(),
                collisionFrameOrientations=orientations.tolist(),
            )
            self._num_shapes += len(edges)
        self._add_static_body(self._capsule_shapes[key], _CAPSULES, mask=_SPHERE)

    def _add_objects(self, scene: LocalScene) -> None:
        """Add the ground, and a scene's fixed and loose objects."""
        bullet = self._bullet
        first_new_body = len(self._bodies)
        self._add_static_body(self._ground_shape, _FIXED, mask=_LOOSE)
        if self._folder is None or not self._folder.is_usable:
            self._folder = _AssetFolder()
        for item in scene.fixed + scene.loose:
            body = load_object(item, self._folder.path, bullet.id)
            if item.fixed:
                self._register(body, _FIXED, mask=_LOOSE)
            else:
                self._register(body, _LOOSE, mask=_FIXED | _LOOSE | _SHELL)
            self._folder.asset_ids.add(item.asset.id)
            self._num_shapes += len(item.asset.parts)
        # Bullet multiplies the two bodies' coefficients.
        friction = math.sqrt(FRICTION)
        for body in self._bodies[first_new_body:]:
            bullet.changeDynamics(body, -1, lateralFriction=friction, linearDamping=0, angularDamping=_ANGULAR_DAMPING)
        self._loose_bodies = self._bodies[-len(scene.loose) :]
        self._centres = np.array([_cached_centre_of_mass(item.asset) for item in scene.loose])

    def _set_body_states(self, body_states: Floats) -> None:
        bullet = self._bullet
        positions = body_states[:, :3] + self._origins_to_centres(body_states)
        orientations = body_states[:, [4, 5, 6, 3]]
        poses = list(zip(self._loose_bodies, positions.tolist(), orientations.tolist(), strict=True))
        # Bullet adds one contact point per tick. Without these tilts, a pot would start on one point and rock.
        for tilt in _SMALL_TILTS:
            for body, position, orientation in poses:
                _, tilted = bullet.multiplyTransforms(position, tilt, position, orientation)
                bullet.resetBasePositionAndOrientation(body, position, tilted)
            bullet.performCollisionDetection()
        for (body, position, orientation), body_state in zip(poses, body_states.tolist(), strict=True):
            bullet.resetBasePositionAndOrientation(body, position, orientation)
            bullet.resetBaseVelocity(body, body_state[7:10], body_state[10:])

    def _origins_to_centres(self, body_states: Floats) -> Floats:
        """Return the vector from each loose object's origin to its centre of mass, where Bullet locates it."""
        return np.asarray(np.einsum("nij,nj->ni", frames_of(body_states)[:, :, :3], self._centres))


class BulletEngine(ContactEngine):
    """The contact engine in PyBullet."""

    solver_class = BulletSolver
