"""Depth and ids against MuJoCo's ray caster, and against sums done by hand."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import simgen
from benchmarks.peers.reference import Reference, mujoco_caster
from simgen.render.camera.scene import MeshStore, build_camera_scene
from simgen.sim.robot import Camera
from simgen.sim.state import ObjectPoses
from simgen.world.assets import Asset, MeshLod, Part, make_mesh
from simgen.world.world import Room, SceneObject
from tests.shots import shots
from tests.solids import CUBE, GREY, block, thing, yard

CAMERAS = [
    Camera(height=0.81),
    Camera((37, 53), fov=140, height=0.2, pitch=35, range=6),
    Camera((50, 19), fov=30, height=1.7, pitch=-20),
    Camera((32, 32), height=9, pitch=-90),
    Camera((32, 32), height=0.3, pitch=90),
]
SHAPES = ("box", "wedge", "cylinder", "cone", "sphere", "hull")


def agreement(world, camera, poses, seen=None):
    """The shares of pixels whose depth is within 3 mm of MuJoCo's, whose id is, and that show an object."""
    seen, reference = seen or shots(world, camera, poses), Reference(world, mujoco_caster)
    view = camera.resolution, camera.fov, camera.pitch
    pictures = [reference.picture(np.array([x, y, camera.height]), yaw, *view) for x, y, yaw in poses]
    depths, owners = map(np.array, zip(*pictures, strict=True))
    ids = np.array([simgen.category_id(name) for name in reference.names])
    near = abs(seen.depth[..., 0] - np.minimum(depths, camera.range)) < 0.003
    return near.mean(), (seen.semantic == ids[owners]).mean(), (owners >= 0).mean()


def random_part(random, shape):
    x, y, z = random.uniform(0.05, 1.2, 3).tolist()
    points = random.normal(size=(random.choice([5, 12, 90]), 3))
    points = tuple(map(tuple, (points / np.linalg.norm(points, axis=1, keepdims=True) / 2).tolist()))
    return Part(
        shape,
        (x, x if shape in ("cylinder", "cone", "sphere") else y, z),
        tuple((random.uniform(-0.8, 0.8, 3) + np.array([0, 0, 1])).tolist()),
        GREY,
        tuple((random.uniform(-180, 180, 3) * random.integers(2)).tolist()),
        points if shape == "hull" else (),
    )


def jumble(random, shapes, objects=20):
    """Objects of up to twenty parts, which may overlap and hang in the air, in two rooms."""
    things = [
        thing(
            f"{'abcde'[n % 5]}{n}",
            (*random.uniform(1, 11, 2).tolist(), 0.0),
            *(random_part(random, random.choice(shapes)) for _ in range(20 if n == 0 else 2)),
            yaw=random.uniform(0, 360),
        )
        for n in range(objects)
    ]
    bent = ((0.1, 0.1), (7.1, 0.1), (7.1, 3.3), (3.3, 3.3), (3.3, 9.1), (0.1, 9.1))
    return yard(*things, rooms=(Room("a", "hall", bent), Room("b", "hall", ((8, 5), (12, 5), (9, 11)), height=4.0)))


def anywhere(random, count):
    return random.uniform((0.5, 0.5, 0), (11.5, 11.5, 360), (count, 3))


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_is_exact_at_any_turn_and_through_any_camera(shape):
    random = np.random.default_rng(SHAPES.index(shape))
    world = jumble(random, [shape])
    shares = np.array([agreement(world, camera, anywhere(random, 5)) for camera in CAMERAS])
    assert shares[:, :2].min() > 0.995
    assert shares[:, 2].mean() > 0.03


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("height", "pitch"), [(0.4, 70), (1.6, 0), (4.5, -80)], ids=["under", "inside", "over"])
def test_an_eye_on_a_shapes_axis(shape, height, pitch):
    world = yard(thing("a", (6, 6, 1), block(3, 3, 2, shape, points=CUBE if shape == "hull" else ())))
    depth, ids, shown = agreement(world, Camera((40, 40), height=height, pitch=pitch), [(5.9, 6.07, 33)])
    assert min(depth, ids) > 0.995
    assert shown == 1 if pitch == 0 else shown > 0.1


@pytest.mark.parametrize(
    ("shape", "x", "height", "pitch"),
    [("cylinder", 5, 4.5, -70), ("cylinder", 5, 0.5, 60), ("cone", 5.5, 4, -70), ("cone", 4.75, 0.5, 50)],
)
def test_an_eye_exactly_in_line_with_a_round_side(shape, x, height, pitch):
    world = yard(thing("a", (6, 6, 1), block(2, 2, 2, shape)))
    depth, ids, shown = agreement(world, Camera(height=height, pitch=pitch), [(x, 6, 0)])
    assert min(depth, ids) > 0.995
    assert shown > 0.05


def test_a_mesh_shows_its_own_triangles_from_both_sides_at_its_own_scale():
    random = np.random.default_rng(0)
    corners = random.uniform(-0.5, 0.5, (700, 1, 3)) + random.normal(size=(700, 3, 3)) * random.uniform(
        0, 0.1, (700, 1, 1)
    )
    fine = MeshLod(corners.reshape(-1, 3), np.arange(2100).reshape(-1, 3), np.full((700, 3), 99))
    mesh = make_mesh([fine, MeshLod(fine.vertices, fine.faces[:5], fine.colours[:5])])
    objects = [
        SceneObject(f"m{n}", "statue", Asset((block(1, 1, 1),), 1.0, mesh, scale), (x, 6, 0.8), 40.0 * n)
        for n, (x, scale) in enumerate([(4, (1.0, 1.0, 1.0)), (6, (2.0, 0.7, 1.5))])
    ]
    poses = [(2.5, 6, 0), (5, 3, 90), (6, 6, 180), (11, 11, 225), (8, 6.2, 180)]
    depth, ids, shown = agreement(yard(*objects), CAMERAS[0], poses)
    assert min(depth, ids) > 0.999
    assert shown > 0.1


def test_worlds_share_a_mesh_until_the_store_is_full_and_then_keep_their_own():
    def statues(seeds):
        corners = (np.random.default_rng(seed).uniform(-0.5, 0.5, (900, 3)) for seed in seeds)
        meshes = (make_mesh([MeshLod(each, np.arange(900).reshape(-1, 3), np.full((300, 3), 99))]) for each in corners)
        assets = (Asset((block(1, 1, 1),), 1.0, mesh) for mesh in meshes)
        return yard(*(SceneObject(f"m{n}", "statue", asset, (6, 4.5 + n, 0.8)) for n, asset in enumerate(assets)))

    store, poses = MeshStore(45_000), [(3.5, 6, 0)]
    sizes = [
        build_camera_scene(statues(seeds), store, simgen.category_id).models.nbytes
        for seeds in ([0], [1, 0, 2], [2, 1, 0], [3])
    ]
    assert max(sizes[:3]) < 100 < 12_000 < sizes[3]
    assert store.floats.nbytes <= 45_000
    world = statues([2, 3, 0, 1])
    assert min(agreement(world, CAMERAS[0], poses, shots(world, CAMERAS[0], poses, store=store))[:2]) > 0.999


@pytest.mark.parametrize("family", ["flat", pytest.param("city", marks=pytest.mark.slow)])
def test_a_built_in_world(family):
    world = simgen.load_family(family).build(1, sampling=simgen.Sampling(6))
    depth, ids, shown = agreement(world, CAMERAS[0], [episode.start for episode in world.episodes])
    assert min(depth, ids) > 0.999
    assert shown > 0.1


def test_hundreds_of_objects_are_all_drawn():
    random = np.random.default_rng(0)
    posts = (thing(f"a{n}", (*random.uniform(0, 12, 2).tolist(), 0), block(0.2, 0.2, 0.5)) for n in range(600))
    depth, ids, shown = agreement(yard(*posts), Camera(height=4, pitch=-50), anywhere(random, 4))
    assert min(depth, ids) > 0.999
    assert shown > 0.1


def test_pushed_objects_are_drawn_where_they_are_in_their_own_slot_alone():
    crate = Part("box", (1.0, 0.5, 0.3), (0.2, 0.0, 0.15), GREY)
    others = [thing(f"post{n}", (0.5 + 0.3 * n, 9, 0), block(0.2, 0.2, 1)) for n in range(35)]
    before = yard(*others[:7], thing("crate", (1, 1, 0), crate, yaw=20), *others[7:])
    turn, place = Rotation.from_euler("xyz", (70, 10, 130), degrees=True), np.array([10.0, 4.0, 0.6])
    tipped = replace(crate, centre=tuple(turn.apply(crate.centre)), turn=(70.0, 10.0, 130.0))
    after = yard(*others, thing("crate", tuple(place), tipped))
    object_poses = ObjectPoses(np.array([7]), np.column_stack([turn.as_matrix(), place])[None])
    poses = [(8.5, 3, 40), (3, 3, 225)]
    seen = shots(before, CAMERAS[0], poses * 2, [object_poses, object_poses, None, None])
    crates = (seen.semantic == simgen.category_id("crate")).sum(axis=(1, 2))
    assert (crates > 20).tolist() == [True, False, False, True]
    for world, rows in ((after, slice(2)), (before, slice(2, 4))):
        assert min(agreement(world, CAMERAS[0], poses, seen._make(each[rows] for each in seen))[:2]) > 0.999


def test_depth_is_along_the_axis_and_only_depth_is_cut_off():
    world = yard(thing("wall", (8.5, 6, 0), block(1, 40, 30)))
    far, near = (shots(world, Camera((4, 4), height=1, range=reach), [(3, 6, 0)]) for reach in (20, 4.1))
    # The rows' rays fall by -0.75, -0.25, 0.25 and 0.75 for each metre ahead.
    assert far.depth[0, ..., 0] == pytest.approx(np.tile([[5], [5], [4], [4 / 3]], 4))
    assert near.depth[0, :2].tolist() == np.full((2, 4, 1), 4.1, np.float32).tolist()
    assert near.semantic[0, :, 0].tolist() == [3, 3, 1, 1]
    assert (near.rgb == far.rgb).all()


def test_an_empty_world_has_a_floor_and_a_sky():
    seen = shots(yard(), Camera((2, 1), height=1), [(3, 6, 0)])
    assert seen.semantic.ravel().tolist() == [0, 1]
    assert seen.depth.ravel() == pytest.approx([20, 1])


def test_a_flat_hull_is_a_sheet():
    sheet = Part("hull", (2, 2, 1), (0, 0, 1), GREY, points=tuple((x, y, 0.0) for x, y, z in CUBE if z > 0))
    seen = shots(yard(thing("a", (6, 6, 0), sheet)), Camera((4, 4), fov=20, height=3, pitch=-90), [(6, 6, 0)])
    assert seen.depth == pytest.approx(2, abs=1e-3)


def test_no_ray_slips_between_the_triangles_of_a_ceiling():
    world = yard(rooms=(Room("a", "hall", ((3, 3), (9, 3), (9, 9), (3, 9))),))
    seen = shots(world, Camera((65, 65), height=0.5, pitch=90), [(6, 6, yaw) for yaw in range(0, 360, 15)])
    assert seen.depth == pytest.approx(2, abs=1e-4)


def test_thin_round_things_stay_exact_far_away():
    world = yard(thing("pole", (500, 0, 0), block(0.1, 0.1, 9, "cylinder")))
    seen = shots(world, Camera((1, 4096), fov=1, height=1, range=1000), [(0, 0, 0)])
    sideways = (np.arange(4096) - 2047.5) * np.tan(np.radians(0.5)) / 2048 * 500
    on_it = abs(sideways) < 0.05
    assert (seen.semantic.ravel() > 0).tolist() == on_it.tolist()
    assert seen.depth.ravel()[on_it] == pytest.approx(500 - np.sqrt(0.05**2 - sideways[on_it] ** 2), abs=1e-3)


@pytest.mark.parametrize("resolution", [(1, 1), (3, 5), (7, 16), (5, 17), (18, 31)])
def test_a_picture_is_the_same_whatever_is_drawn_with_it_and_spills_into_no_other(resolution):
    random = np.random.default_rng(0)
    world, camera, poses = jumble(random, SHAPES, 8), Camera(resolution, range=5), anywhere(random, 3)
    together = shots(world, camera, poses)
    for kind in together._fields:
        middle = getattr(shots(world, camera, poses, kinds=[kind], env_ids=[1]), kind)
        assert (middle[1] == getattr(together, kind)[1]).all()
        assert (middle[[0, 2]] == 77).all()
