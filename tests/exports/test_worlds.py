"""Each export is opened by the program that it is for, and compared with poses and sizes that are written out here."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import mujoco
import numpy as np
import pytest
import trimesh

import simgen
from simgen.physics.pybullet_world import import_pybullet
from tests.maps import command, distances, imported, real, ros_map
from tests.real_blender import in_blender, require_blender
from tests.scenes import world

pytestmark = pytest.mark.slow

SCENE = """
ground(140, 9)
wall((6, 0), (6, 5), height=2.5, thickness=0.1)
box("crate", size=(1.0, 0.5, 0.6), at=(132.1234, 2.4321), yaw=90, name="ground")
box("lid", size=(0.3, 0.3, 0.1), at=(132.1234, 2.4321, 0.6), name="lid")
asset("ramp", [part("wedge", (2, 1, 0.5))], fixed=True)
place("ramp", at=(10, 7), yaw=180, name="ramp")
place("chair", at=(3, 3), yaw=30, name="chair")
episode(start=(1, 1, 45), goal=(11, 1))
"""
# Points just inside and just outside the top of each solid, with the height of what a ray from above meets there.
RAYS = [
    ((132.1234 + 0.249, 2.4321 + 0.499), 0.6),
    ((132.1234 + 0.251, 2.4321), 0.0),
    ((132.1234, 2.4321 - 0.501), 0.0),
    ((132.1234 - 0.149, 2.4321 + 0.149), 0.7),
    ((6.049, 4.9), 2.5),
    ((5.949, 4.9), 0.0),
    ((10.5, 7.2), 0.375),
]
POSITIONS = {"lid": (132.1234, 2.4321, 0.6), "chair": (3, 3, 0), "ramp": (10, 7, 0)}
VALIDATOR = Path(__file__).parents[2] / ".venv" / "node" / "node_modules" / "gltf-validator"


@pytest.fixture(scope="module")
def source(tmp_path_factory, pack):
    """The scene above, a furnished flat, an imported map and a room with a mesh."""
    folder = tmp_path_factory.mktemp("exports")
    mapped = simgen.import_maps(ros_map(folder, origin=[-3, 2, 0.3]), folder / "mapped", sampling=simgen.Sampling(3))
    trimesh.creation.annulus(0.2, 0.5, 0.4).export(folder / "ring.stl")
    simgen.add_asset(folder / "ring.stl", "ring", library=folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SIMGEN_PATH", str(folder))
        ringed = world('ground(6, 6)\nplace("ring", at=(3, 3))')
    return simgen.write_pack([world(SCENE), pack[0], mapped[0], ringed], folder / "pack")


def test_mujoco_has_the_solids_in_place_and_they_stay_there(source):
    for scene, file in zip(source, simgen.export_pack(source, "out", "mjcf"), strict=True):
        model = mujoco.MjModel.from_xml_path(str(file))
        mujoco.mj_forward(model, data := mujoco.MjData(model))
        np.testing.assert_allclose(data.xpos[1:], [item.position for item in scene.objects], atol=1e-6)
        assert model.njnt == sum(not item.fixed for item in scene.objects)
        assert model.body_mass[1:] == pytest.approx([item.asset.mass for item in scene.objects], rel=1e-3)
        for (x, y), height in RAYS if file.parent.name == "0000" else ():
            depth = mujoco.mj_ray(model, data, np.array([x, y, 5.0]), np.array([0, 0, -1.0]), None, 1, -1, None)
            assert 5 - depth == pytest.approx(height, abs=1e-3)
        before = data.xpos.copy()
        mujoco.mj_step(model, data, 100)
        np.testing.assert_allclose(data.xpos, before, atol=0.005)


def test_pybullet_has_the_solids_in_place(source):
    bullet = import_pybullet()
    many = simgen.write_pack([world("ground(30, 30)\nplace('barrel', count=200)")], "many")
    for scene, file in zip(
        [*source, *many],
        [*simgen.export_pack(source, "out", "urdf"), *simgen.export_pack(many, "more", "urdf")],
        strict=True,
    ):
        here = {"physicsClientId": bullet.connect(bullet.DIRECT)}
        body = bullet.loadURDF(str(file.absolute()), useFixedBase=True, **here)
        things = [item for item in scene.objects if not item.is_wall]
        assert bullet.getNumJoints(body, **here) == min(120, len(things))
        links = {bullet.getJointInfo(body, n, **here)[12].decode().rstrip("_"): n for n in range(min(120, len(things)))}
        for item in things:
            if (link := links.get(item.id)) is None:
                hit = bullet.rayTest((*item.position[:2], 3), item.position, **here)[0][3]
                assert hit[2] == pytest.approx(item.asset.size[2], abs=0.03)
                continue
            position, turn = bullet.getLinkState(body, link, computeForwardKinematics=True, **here)[4:6]
            assert position == pytest.approx(item.position, abs=1e-3)
            assert np.exp(1j * bullet.getEulerFromQuaternion(turn)[2]) == pytest.approx(
                np.exp(1j * np.radians(item.yaw)), abs=1e-4
            )
        for (x, y), height in RAYS if scene.hash == source[0].hash else ():
            # Bullet rounds a box's edges and pads a mesh, each by 1 mm.
            assert bullet.rayTest((x, y, 3), (x, y, -1), **here)[0][3][2] == pytest.approx(height, abs=0.002)
        bullet.disconnect(**here)


def test_khronos_finds_nothing_wrong_with_a_glb(source):
    if not (VALIDATOR.is_dir() and shutil.which("node")) and not os.environ.get("SIMGEN_TESTS_NEED_PROGRAMS"):
        pytest.skip("Khronos's validator is not installed. .ci/run shows how to.")
    script = (
        "require(process.argv[1]).validateBytes(new Uint8Array(require('fs').readFileSync(process.argv[2])))"
        ".then(report => console.log(JSON.stringify(report.issues)))"
    )
    for file in simgen.export_pack(source, "out", "glb"):
        issues = json.loads(
            subprocess.run(["node", "-e", script, VALIDATOR, file], capture_output=True, check=True).stdout
        )
        assert issues["messages"] == []


def test_a_glb_has_y_up(source):
    (file,) = simgen.export_pack(source, "out", "glb", worlds=[0])
    scene = trimesh.load(file)
    matrix, name = scene.graph["lid"]
    corners = scene.geometry[name].copy().apply_transform(matrix).bounds
    np.testing.assert_allclose(corners, [(131.9734, 0.6, -2.5821), (132.2734, 0.7, -2.2821)], atol=1e-4)


@pytest.mark.parametrize("kind", ["glb", "blend"])
def test_blender_has_the_objects_in_place(source, kind, tmp_path):
    require_blender()
    (file,) = simgen.export_pack(source, "out", kind, worlds=[0])
    opening = "bpy.ops.import_scene.gltf" if kind == "glb" else "bpy.ops.wm.open_mainfile"
    code = f"""
import numpy
numpy.bool = bool
{opening}(filepath={str(file.absolute())!r})
result = {{o.name: [list(o.matrix_basis.translation), o.matrix_basis.to_euler().z] for o in bpy.data.objects}}
"""
    found = in_blender(code, tmp_path)
    for name, position in POSITIONS.items():
        assert found[name][0] == pytest.approx(position, abs=1e-3)
    assert np.degrees(found["chair"][1]) == pytest.approx(30, abs=0.01)


def test_open3d_reads_the_points_and_their_labels(source):
    open3d = pytest.importorskip("open3d")
    (file,) = simgen.export_pack(source, "out", "ply", worlds=[0])
    cloud = open3d.t.io.read_point_cloud(str(file)).point
    points, labels, instances = (cloud[name].numpy().squeeze() for name in ("positions", "label", "instance"))
    names = json.loads(file.with_name("labels.json").read_text())
    crate = points[instances == names["instances"].index("ground")]
    np.testing.assert_allclose(
        [crate.min(axis=0), crate.max(axis=0)], [(131.8734, 1.9321, 0), (132.3734, 2.9321, 0.6)], atol=1e-3
    )
    assert set(labels[instances == names["instances"].index("chair")]) == {simgen.category_id("chair")}
    floor = labels == simgen.category_id("floor")
    assert (points[floor, 2] == 0).all()
    assert (cloud["normals"].numpy()[floor] == (0, 0, 1)).all()
    assert names["labels"][str(simgen.category_id("lid"))] == "lid"


def test_a_ros_map_imported_again_keeps_its_distances(pack, source):
    for before, file in zip(
        [*pack, *source],
        [*simgen.export_pack(pack, "out", "ros"), *simgen.export_pack(source, "more", "ros")],
        strict=True,
    ):
        after = imported(file, scenarios=file.with_name("episodes.json"))
        assert [(each.start, each.goal) for each in after.episodes] == [
            (each.start, each.goal) for each in before.episodes
        ]
        assert [each.length for each in after.episodes] == pytest.approx(
            [each.length for each in before.episodes], rel=0.03
        )


def test_a_whole_export_comes_back_with_each_worlds_episodes(source):
    simgen.export_pack(source, "out", "ros", worlds=[2, 3])
    again = simgen.import_maps("out", "again", scenarios="out")
    assert [each.episodes[0].goal for each in again] == [each.episodes[0].goal for each in source[2:]]


@pytest.mark.parametrize("kind", ["glb", "ply"])
def test_a_mesh_or_cloud_imported_again_keeps_its_distances(divided, kind):
    (file,) = simgen.export_pack(simgen.write_pack([divided], "pack"), "out", kind)
    assert distances(imported(file), divided.episodes) == pytest.approx([divided.episodes[0].length], rel=0.02)


def test_a_real_map_comes_back_cell_for_cell():
    pack = simgen.import_maps(real("ros_maps/turtlebot4_maze"), "pack", sampling=simgen.Sampling(5, (3, 30)))
    assert imported(simgen.export_pack(pack, "out", "ros")).object_counts == pack[0].object_counts
    assert distances(simgen.load_pack("imported")[0], pack[0].episodes) == pytest.approx(
        [each.length for each in pack[0].episodes], abs=1e-3
    )


def test_the_command_writes_episodes_and_guards_its_folder(source, capsys):
    assert command("export", source.path, "--format", "mjcf", "--out", "out", "--world", 0, "--json") == 0
    assert json.loads(capsys.readouterr().out)["files"] == ["out/0000/world.xml"]
    (episode,) = json.loads(Path("out/0000/episodes.json").read_text())["episodes"]
    assert episode == {"start": [1, 1, 45], "goal": [11, 1], "length": source[0].episodes[0].length}
    for words, cause in [
        (("--format", "glb"), "already exists"),
        (("--format", "gltf", "--force"), "Choose from: blend, glb"),
        (("--format", "onnx", "--force"), "is a pack"),
        (("--format", "glb", "--world", 9, "--force"), "no world 9"),
        (("--format", "ros", "--cell-size", 0.001, "--force"), "Raise --cell-size"),
    ]:
        assert command("export", source.path, "--out", "out", *words) == 2
        assert cause in capsys.readouterr().err
        assert Path("out/0000/world.xml").is_file()
