import struct
from pathlib import Path

import numpy as np
import pytest
import trimesh

import simgen
from simgen.nav.free_space import FreeSpace
from tests.maps import distances, imported, is_free, refusal
from tests.scenes import world

pytestmark = pytest.mark.slow

SOLIDS = {
    "floor": ((8, 6, 0.2), (4, 3, -0.1)),
    "ceiling": ((8, 6, 0.2), (4, 3, 2.6)),
    "wall": ((0.1, 4, 2.5), (4, 2, 1.25)),
    "lintel": ((0.1, 2, 0.5), (4, 5, 2.25)),
    "crate": ((1, 1, 0.6), (6.5, 4.5, 0.3)),
    "shelf": ((1, 1, 0.05), (2, 4, 1.3)),
}
PROBES = {
    (4, 2): False,
    (4, 5): True,
    (6.05, 4.5): False,
    (5.9, 4.5): True,
    (2, 4): True,
    (3.88, 2): True,
    (8.1, 3): False,
}
ENDS = {"start": (2, 1), "goal": (6, 1)}


def scene(*without):
    solids = (each for name, each in SOLIDS.items() if name not in without)
    return trimesh.util.concatenate([trimesh.creation.box(size).apply_translation(at) for size, at in solids])


def require_right(found):
    assert is_free(found, *zip(*PROBES, strict=True)).tolist() == list(PROBES.values())
    built = world("ground(8, 6)\nwall((4, 0), (4, 4))")
    assert found.episodes[0].length == pytest.approx(distances(built, found.episodes)[0], rel=0.02)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("room.stl", marks=pytest.mark.long),
        "room.ply",
        pytest.param("room.GLB", marks=pytest.mark.long),
        "z up.obj",
    ],
)
def test_a_scene_keeps_its_frame_and_loses_its_floor_and_ceiling(name):
    mesh = scene()
    if name.endswith("GLB"):
        mesh.apply_transform(trimesh.transformations.rotation_matrix(-np.pi / 2, (1, 0, 0)))
    mesh.export(name, name[-3:].lower())
    require_right(found := imported(name, **ENDS))
    assert any("taken to be up" in each.message for each in found.report.findings) == name.endswith("obj")


def test_a_tall_body_meets_what_a_short_one_passes_under():
    scene().export("room.stl")
    assert not is_free(imported("room.stl", body=simgen.Body(height=1.5)), 2, 4)


def test_units_and_a_raised_floor():
    scene().apply_translation((0, 0, 30)).apply_scale(1000).export("room.stl")
    assert '`unit="mm"`' in refusal("room.stl")
    require_right(imported("room.stl", unit="mm", **ENDS))


def test_walls_with_no_floor_stand_on_open_ground():
    scene("floor", "ceiling").export("walls.stl")
    found = imported("walls.stl")
    assert is_free(found, [4, 3, 5], [2, 2, 2]).tolist() == [0, 1, 1]
    assert "no floor" in found.report.findings[0].message


@pytest.fixture(scope="module")
def points():
    """What a scanner in the room sees: with noise, strays and a tilt of half a degree."""
    rng = np.random.default_rng(0)
    found = trimesh.sample.sample_surface(scene(), 150_000, seed=0)[0]
    found = found[(found[:, 2] > -0.001) & (found[:, 2] < 2.501)]
    found = np.concatenate([found + rng.normal(0, 0.004, found.shape), rng.uniform(0, (8, 6, 2), (40, 3))])
    return found + np.outer(found[:, 0], (0, 0, 0.009))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("scan.ply", False),
        pytest.param("scan.ply", True, marks=pytest.mark.long),
        pytest.param("scan.pcd", False, marks=pytest.mark.long),
        ("scan.pcd", True),
        pytest.param("scan.xyz", True, marks=pytest.mark.long),
        ("scan.pts", True),
    ],
)
def test_a_scan_that_open3d_wrote_is_read_and_refused_when_cut(points, name, text):
    open3d = pytest.importorskip("open3d")
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
    assert open3d.io.write_point_cloud(name, cloud, write_ascii=text, compressed=not text)
    require_right(imported(name, **ENDS))
    content = Path(name).read_bytes()
    Path(name).write_bytes(content[: content.index(b"\n", len(content) // 2) + 4])
    assert f"{name} is damaged: it is cut short" in refusal(name)


def test_floor_that_was_not_scanned_is_blocked(points):
    np.savetxt("scan.xyz", points[np.hypot(points[:, 0] - 1, points[:, 1] - 1) > 0.9], "%.3f")
    assert is_free(imported("scan.xyz"), [1, 2.5], [1, 1]).tolist() == [0, 1]


def test_too_much_is_refused_before_it_is_read():
    Path("many.ply").write_text("ply\nformat ascii 1.0\nelement vertex 900000000\nproperty float x\nend_header\n")
    assert "900,000,000 points, and the limit is" in refusal("many.ply")
    with Path("many.stl").open("wb") as file:
        file.write(bytes(80) + struct.pack("<I", 5_000_001))
        file.truncate(84 + 50 * 5_000_001)
    assert "many.stl has over 5,000,000 triangles" in refusal("many.stl")
    Path("none.xyz").touch()
    assert "none.xyz has no points" in refusal("none.xyz")
    trimesh.creation.box((900, 900, 1)).export("wide.stl")
    assert "cells of 0.05 m, and the limit is" in refusal("wide.stl")


@pytest.mark.parametrize("degrees", [pytest.param(0.5, marks=pytest.mark.long), 3])
@pytest.mark.parametrize("name", [pytest.param("tilted.stl", marks=pytest.mark.long), "tilted.xyz"])
def test_a_tilted_floor_is_levelled_and_far_points_do_not_hide_it(points, name, degrees):
    slope = np.tan(np.radians(degrees)) * np.array([0.6, -0.8])
    mesh = scene()
    mesh.vertices[:, 2] += mesh.vertices[:, :2] @ slope
    far = np.random.default_rng(0).normal([(40, 30, 1), (3, 3, -0.9)], 0.03, (60, 2, 3)).reshape(-1, 3)
    cloud = np.concatenate([points + np.outer(points[:, :2] @ slope, (0, 0, 1)), far])
    mesh.export(name) if name.endswith("stl") else np.savetxt(name, cloud, "%.3f", header="x,y,z", comments="")
    require_right(found := imported(name, **ENDS))
    assert 44 < FreeSpace(found).floor.area < 47


def test_a_corridor_that_is_taller_than_wide_stays_upright():
    trimesh.creation.box((12, 2.4, 3.2)).apply_translation((6, 1.2, 1.6)).export("corridor.ply")
    assert imported("corridor.ply").bounds == pytest.approx((0, 0, 12, 2.4), abs=0.06)


def test_a_far_wall_whose_points_are_as_sparse_as_the_far_floors_still_blocks(points):
    floor = np.mgrid[8:12:0.2, 0:6:0.2, 0:1].reshape(3, -1).T
    wall = np.mgrid[10:11, 0:4:0.2, 0.2:2.4:0.2].reshape(3, -1).T
    edge = np.mgrid[12:13, 0:6:0.04, 0:2.4:0.04].reshape(3, -1).T
    far = np.concatenate([floor, wall, edge])
    np.savetxt("scan.xyz", np.concatenate([points, far + np.outer(far[:, 0], (0, 0, 0.009))]), "%.3f")
    (episode,) = imported("scan.xyz", start=(9, 1), goal=(11, 1)).episodes
    assert episode.length > 6


@pytest.mark.parametrize("up", ["y", pytest.param("z", marks=pytest.mark.long)])
@pytest.mark.parametrize(("size", "without"), [((30, 20, 7), ()), ((10, 8, 2.5), (2, 5))])
def test_a_tall_hall_and_bare_walls_stand_up_with_either_axis(up, size, without):
    """The sides of the box are the low ones along x, y and z, and then the high ones."""
    sides = []
    for side in set(range(6)) - set(without):
        low, high = np.full(3, -0.1), np.add(size, 0.1)
        low[side % 3], high[side % 3] = (-0.1, 0) if side < 3 else (size[side % 3], size[side % 3] + 0.1)
        sides.append(trimesh.creation.box(bounds=[low, high]))
    mesh = trimesh.util.concatenate(sides)
    if up == "y":
        mesh.apply_transform(trimesh.transformations.rotation_matrix(-np.pi / 2, (1, 0, 0)))
    mesh.export("scene.glb")
    assert imported("scene.glb").bounds == pytest.approx((0, 0, *size[:2]), abs=0.2)
