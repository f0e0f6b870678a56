"""simgen's depth, semantic ids and planar lidar against MuJoCo's ray caster, and Open3D's if it is installed.

The sensors are read through `gymnasium.make_vec` along a random walk in each family, and in a room of imported meshes.
Every pixel and beam counts, edges included. The target must hold for each sensor's setting in each world.
"""

import argparse
import contextlib
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import simgen
from benchmarks.peers.reference import Reference, mujoco_caster, open3d_caster
from benchmarks.peers.views import ROBOT, wander

TOLERANCE = 0.01
TARGET = 0.99
MESHES = "imported meshes"
AGENTS = 32
STEPS = 24
# Not whole centimetres: a beam exactly in the plane of a seat or shelf is ambiguous, and the references differ.
LIDAR_HEIGHTS = (0.1337, 0.4713, 0.8291)
SCANS_FOR_A_FRAME = 8

_BARE = ("floor", "ceiling", "wall", "nothing")
_MESH_ROOM = """
ground(7, 6)
for start, end in (((0, 0.1), (7, 0.1)), ((0, 5.9), (7, 5.9))):
    wall(start, end)
for n in range(6):
    place("ring_sculpture", at=(1.3 + 2.2 * (n % 3), 1.7 + 2.6 * (n // 3)), yaw=37 * n)
"""


@dataclass(frozen=True)
class View:
    """A camera configuration. Angles are in degrees, and the height is in metres."""

    resolution: tuple[int, int]
    fov: float
    camera_height: float
    camera_pitch: float

    def __str__(self):
        rows, columns = self.resolution
        return f"{rows}x{columns}, fov {self.fov:g}, {self.camera_height:g} m up, pitch {self.camera_pitch:g}"


VIEWS = (
    View((64, 64), ROBOT.camera.fov, ROBOT.eye_height, 0),
    View((128, 128), ROBOT.camera.fov, ROBOT.eye_height, 0),
    View((48, 85), 120, 0.21, 20),
    View((75, 41), 45, 1.43, -30),
    View((64, 64), 70, 12, -75),
)


def ring_obj(around=96, across=32):
    """An OBJ file of a rippled ring that leans a little. It is nowhere convex, and it has a hole to see through."""
    u, v = np.meshgrid(np.arange(around) * 2 * np.pi / around, np.arange(across) * 2 * np.pi / across, indexing="ij")
    tube = 0.17 + 0.04 * np.sin(7 * u)
    radius = 0.4 + tube * np.cos(v)
    height = np.maximum(radius * np.sin(u), -0.47)
    points = np.stack([radius * np.cos(u), 1.5 * tube * np.sin(v) + 0.1 * height, height], axis=2).reshape(-1, 3)
    a = np.arange(around * across).reshape(around, across) + 1
    b = np.roll(a, -1, 1)
    c = np.roll(a, (-1, -1), (0, 1))
    d = np.roll(a, -1, 0)
    faces = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3)
    return "".join(f"{kind} {x} {y} {z}\n" for kind, rows in (("v", points), ("f", faces)) for x, y, z in rows)


def world_of(name):
    if name != MESHES:
        trials = map(simgen.load_family(name).attempt, range(20))
        return next(trial.world for trial in trials if trial.report.ok)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("ring.obj").write_text(ring_obj())
        simgen.add_asset("ring.obj", "ring_sculpture", unit="m", up="z")
        return simgen.Family(_MESH_ROOM).build(sampling=simgen.Sampling(8))


def camera_shares(walk, view, references):
    """For each reference, the fractions of pixels that agree in depth, in id, and in both (object pixels only)."""
    observed = walk.replay(sensors=("depth", "semantic"), **vars(view))
    for reference in references:
        ids = np.array([simgen.category_id(name) for name in reference.names])
        pictures = (
            reference.picture(np.array([x, y, view.camera_height]), yaw, view.resolution, view.fov, view.camera_pitch)
            for x, y, yaw in walk.sampled_poses
        )
        depths, owners = map(np.array, zip(*pictures, strict=True))
        same_depth = abs(observed["depth"][..., 0] - np.minimum(depths, ROBOT.camera.range)) <= TOLERANCE
        same_id = observed["semantic"] == ids[owners]
        is_object = ~np.isin(reference.names, _BARE)[owners]
        object_share = [(same_depth & same_id)[is_object].mean()] if is_object.any() else []
        yield same_depth.mean(), same_id.mean(), *object_share


def lidar_shares(walk, height, references):
    """For each reference, the share of beams whose range agrees."""
    observed = walk.replay(sensors=("lidar",), lidar_height=height)["lidar"]
    for reference in references:
        scans = [reference.scan(np.array([x, y, height]), yaw, observed.shape[1]) for x, y, yaw in walk.sampled_poses]
        yield ((abs(observed - np.minimum(scans, ROBOT.lidar.range)) <= TOLERANCE).mean(),)


def casters():
    try:
        import open3d  # noqa: F401
    except ImportError as error:
        print(f'Open3D cannot run ({error}). To install it: pip install ".[benchmark]"')
        return {"MuJoCo": mujoco_caster}
    return {"MuJoCo": mujoco_caster, "Open3D": open3d_caster}


def main(arguments=None):
    names = [*simgen.list_families(), MESHES]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.agreement", description=__doc__)
    parser.add_argument("--worlds", nargs="+", choices=names, default=names)
    parser.add_argument("--frames", type=int, choices=range(1, 97), metavar="N", default=48, help="for each setting")
    flags = parser.parse_args(arguments)
    available = casters()
    print(f"Shares within {TOLERANCE * 100:g} cm, or with the same id. `objects` leaves out floors, walls and the sky.")
    shares = {"depth": [], "semantic": [], "lidar": []}

    def show(setting, sensors, rows):
        cells = ("".join(f"{share:>9.2%}" for share in row).ljust(30) for row in rows)
        print(f"  {setting:<42}{''.join(cells)}".rstrip())
        for row in rows:
            for sensor, share in zip(sensors, row, strict=False):
                shares[sensor].append(share)

    for name in flags.worlds:
        world = world_of(name)
        references = [Reference(world, caster) for caster in available.values()]
        print(f"\n{name:<44}" + "".join(f"{caster:>9}{'ids':>9}{'objects':>9}   " for caster in available), flush=True)
        walk = wander(world, AGENTS, STEPS, flags.frames)
        for view in VIEWS:
            show(str(view), ("depth", "semantic"), list(camera_shares(walk, view, references)))
        walk = wander(world, AGENTS, STEPS, flags.frames * SCANS_FOR_A_FRAME)
        for height in LIDAR_HEIGHTS:
            show(f"lidar, {height:g} m up", ("lidar",), list(lidar_shares(walk, height, references)))
    print()
    for sensor, values in shares.items():
        verdict = "met" if min(values) >= TARGET else "MISSED"
        print(f"{sensor:<9} mean {np.mean(values):.3%}, worst {min(values):.3%}, target {TARGET:.0%}: {verdict}")
    return all(min(values) >= TARGET for values in shares.values())


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
