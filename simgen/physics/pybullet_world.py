"""A world in PyBullet, the second engine: a rigid body for each object, and a shape for each of its parts."""

import importlib
import math
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial import ConvexHull

from simgen.core.errors import InputError
from simgen.core.kernel import Floats
from simgen.physics.mujoco_world import SETTLE_SECONDS, SettleResult
from simgen.physics.solids import centre_of_mass, part_vertices
from simgen.world.assets import Asset, Part
from simgen.world.world import SceneObject, World

TIMESTEP = 1 / 240

# As in MuJoCo. Bullet multiplies the two bodies' coefficients.
_FRICTION = 1.0


@dataclass(frozen=True)
class BulletWorld:
    """A loaded world: the `pybullet` module, the id of its own `client`, and the id of each object's body."""

    pybullet: Any
    client: int
    bodies: tuple[int, ...]


@contextmanager
def bullet_world(world: World) -> Iterator[BulletWorld]:
    """Load a world on flat ground, with no display. A body's position in Bullet is its centre of mass."""
    bullet = import_pybullet()
    client = bullet.connect(bullet.DIRECT)
    in_client = {"physicsClientId": client}
    try:
        bullet.setGravity(0, 0, -9.81, **in_client)
        bullet.setPhysicsEngineParameter(fixedTimeStep=TIMESTEP, enableFileCaching=False, **in_client)
        plane = bullet.createCollisionShape(bullet.GEOM_PLANE, **in_client)
        bodies = [bullet.createMultiBody(0, plane, useMaximalCoordinates=True, **in_client)]
        with tempfile.TemporaryDirectory() as folder:
            bodies += [load_object(item, Path(folder), client) for item in world.objects]
        for body in bodies:
            bullet.changeDynamics(body, -1, lateralFriction=_FRICTION, linearDamping=0, angularDamping=0, **in_client)
        yield BulletWorld(bullet, client, tuple(bodies[1:]))
    finally:
        bullet.disconnect(**in_client)


def load_object(item: SceneObject, folder: Path, client: int) -> int:
    """Add a body to a client, through files in `folder`: only URDF can give Bullet a body of more than 16 shapes."""
    bullet = import_pybullet()
    flags = bullet.URDF_USE_IMPLICIT_CYLINDER | bullet.URDF_IGNORE_VISUAL_SHAPES
    orientation = bullet.getQuaternionFromEuler((0, 0, math.radians(item.yaw)))
    path = str(_write_urdf(item.asset, item.fixed, folder))
    return int(
        bullet.loadURDF(
            path,
            item.position,
            orientation,
            useMaximalCoordinates=True,
            useFixedBase=item.fixed,
            flags=flags,
            physicsClientId=client,
        )
    )


def settle_in_pybullet(world: World) -> SettleResult:
    """Simulate for the whole of `SETTLE_SECONDS`. No body is put to sleep."""
    with bullet_world(world) as scene:
        before, _ = _poses(scene)
        for _ in range(round(SETTLE_SECONDS / TIMESTEP)):
            scene.pybullet.stepSimulation(physicsClientId=scene.client)
        after, quaternions = _poses(scene)
    cos_tilt = np.clip(1 - 2 * (quaternions[:, 0] ** 2 + quaternions[:, 1] ** 2), -1, 1)
    return SettleResult(np.linalg.norm(after - before, axis=1), np.degrees(np.arccos(cos_tilt)))


def _poses(scene: BulletWorld) -> tuple[Floats, Floats]:
    poses = [scene.pybullet.getBasePositionAndOrientation(body, physicsClientId=scene.client) for body in scene.bodies]
    positions = np.reshape([position for position, _ in poses], (-1, 3))
    quaternions = np.reshape([quaternion for _, quaternion in poses], (-1, 4))
    return positions, quaternions


@cache
def import_pybullet() -> Any:
    """Import the module, without the banner that it prints from C."""
    sys.stderr.flush()
    stderr = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        return importlib.import_module("pybullet")
    except ImportError:
        raise InputError('PyBullet is not installed. In simgen\'s checkout, run: pip install ".[pybullet]"') from None
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


def _write_urdf(asset: Asset, fixed: bool, folder: Path) -> Path:
    path = folder / f"{asset.id}_{fixed}.urdf"
    if not path.exists():
        shapes = "".join(_collision_element(part, folder / f"{asset.id}_{n}.obj") for n, part in enumerate(asset.parts))
        centre = _format_numbers(centre_of_mass(asset))
        # Bullet works out the inertia from the shapes, but warns if the file has none.
        path.write_text(
            f'<robot name="asset"><link name="body"><inertial><origin xyz="{centre}"/>'
            f'<mass value="{0 if fixed else asset.mass}"/><inertia ixx="1" ixy="0" ixz="0" iyy="1" iyz="0" izz="1"/>'
            f"</inertial>{shapes}</link></robot>"
        )
    return path


def _collision_element(part: Part, mesh: Path) -> str:
    x, _, z = part.size
    pose = f'<origin xyz="{_format_numbers(part.centre)}" rpy="{_format_numbers(map(math.radians, part.turn))}"/>'
    if part.shape == "box":
        shape = f'<box size="{_format_numbers(part.size)}"/>'
    elif part.shape == "cylinder":
        shape = f'<cylinder radius="{x / 2}" length="{z}"/>'
    elif part.shape == "sphere" and len(set(part.size)) == 1:
        shape = f'<sphere radius="{x / 2}"/>'
    else:
        points = part_vertices(part)
        faces = ConvexHull(points, qhull_options="QJ").simplices + 1
        lines = [f"v {_format_numbers(point)}\n" for point in points]
        lines += [f"f {a} {b} {c}\n" for a, b, c in faces]
        mesh.write_text("".join(lines))
        # The vertices are already in the asset's frame.
        pose = ""
        shape = f'<mesh filename="{mesh.name}"/>'
    return f"<collision>{pose}<geometry>{shape}</geometry></collision>"


def _format_numbers(numbers: Iterable[float]) -> str:
    return " ".join(f"{number:.9g}" for number in numbers)
