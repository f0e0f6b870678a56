import math
import socket
from pathlib import Path

import DracoPy
import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from simgen import InputError
from simgen.formats.meshes.registry import read_mesh
from tests.mesh_files import BLUE, GREEN, RED, TRIANGLE, WHITE, Gltf, area, corners, paint, quadrants, table

QUARTER_TURN_ABOUT_Z = [0, 0, math.sqrt(0.5), math.sqrt(0.5)]
TOP_LEFT = [(0.1, 0.1), (0.2, 0.1), (0.1, 0.2)]


@pytest.mark.parametrize("name", ["mesh.gltf", "mesh.glb"])
def test_nodes_scale_then_turn_then_move_from_the_child_outwards(name):
    file = Gltf()
    file.node |= {"scale": [2, 3, 1], "rotation": QUARTER_TURN_ABOUT_Z, "translation": [10, 0, 0]}
    file.document["nodes"].append({"children": [0], "matrix": [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 5, 1]})
    file.document["scenes"] = [{"nodes": [1]}]
    assert_allclose(corners(file.save(name)), [[(20, 0, 5), (20, 4, 5), (14, 0, 5)]], atol=1e-6)


def test_a_mirrored_node_still_faces_outwards():
    file = Gltf(table().triangles.reshape(-1, 3).astype(np.float32))
    file.node["scale"] = [-1, 1, 1]
    assert trimesh.triangles.mass_properties(corners(file.save())).volume == pytest.approx(table().volume, rel=1e-5)


def test_only_what_the_default_scene_shows_is_taken():
    file = Gltf()
    hidden = {"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": False}}}
    file.document["nodes"] += [{"mesh": 0, "translation": [0, 0, 7]}, hidden]
    file.document |= {"scene": 1, "scenes": [{"nodes": [0]}, {"nodes": [1, 2]}]}
    assert_allclose(corners(file.save()), [np.add(TRIANGLE, (0, 0, 7))])
    assert "2 scenes" in read_mesh(file.save()).warnings[0]


def test_a_sparse_accessor_replaces_rows():
    file = Gltf()
    file.document["accessors"][0]["sparse"] = {
        "count": 1,
        "indices": {"bufferView": file.view(b"\2"), "componentType": 5121},
        "values": {"bufferView": file.view(np.array([0, 4, 0], np.float32).tobytes())},
    }
    assert_allclose(corners(file.save()), [[(0, 0, 0), (1, 0, 0), (0, 4, 0)]])


def test_instances_are_placed_before_their_node():
    file = Gltf()
    lists = {"TRANSLATION": [(0, 0, 0), (5, 0, 0)], "ROTATION": [(0, 0, 0, 1), QUARTER_TURN_ABOUT_Z]}
    attributes = {name: file.accessor(rows) for name, rows in lists.items()}
    file.node |= {"scale": [2, 2, 2], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}}
    assert_allclose(corners(file.save()), [2 * TRIANGLE, [(10, 0, 0), (10, 2, 0), (8, 0, 0)]], atol=1e-6)


def test_quantized_and_interleaved_positions():
    file = Gltf(np.array([(0, 0, 0, 9), (32767, 0, 0, 9), (0, -32768, 0, 9)], np.int16), type="VEC3", normalized=True)
    file.document["bufferViews"][0]["byteStride"] = 8
    file.document["extensionsRequired"] = ["KHR_mesh_quantization", "KHR_materials_unlit"]
    assert_allclose(corners(file.save()), [[(0, 0, 0), (1, 0, 0), (0, -1, 0)]])


def draco(content):
    file = Gltf()
    del file.document["accessors"][0]["bufferView"]
    extension = {"bufferView": file.view(content), "attributes": {"POSITION": 0}}
    file.primitive["extensions"] = {"KHR_draco_mesh_compression": extension}
    file.document["extensionsRequired"] = ["KHR_draco_mesh_compression"]
    return file.save()


def test_draco_is_decoded_or_refused():
    content = DracoPy.encode(table().vertices, table().faces, quantization_bits=16)
    assert_allclose(corners(draco(content)).max(axis=(0, 1)), (0.8, 1.2, 0.75), atol=1e-4)
    assert area(corners(draco(content))) == pytest.approx(table().area, rel=1e-3)
    with pytest.raises(InputError, match="Draco"):
        corners(draco(content[:40]))


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])], ids=["strip", "fan"])
def test_strips_and_fans(mode, order):
    file = Gltf([(0, 0, 0), (2, 0, 0), (2, 1, 0), (0, 1, 0)])
    file.primitive |= {"mode": mode, "indices": file.accessor(np.array(order, np.uint16))}
    assert_allclose(trimesh.triangles.cross(corners(file.save())), [(0, 0, 2), (0, 0, 2)])


def test_morphs_have_their_default_weights():
    file = Gltf()
    file.primitive["targets"] = [{"POSITION": file.accessor([(0, 0, 0), (0, 0, 0), (0, 4, 0)])}]
    file.document["meshes"][0]["weights"] = [0.5]
    assert corners(file.save())[0, 2].tolist() == [0, 3, 0]
    file.node["weights"] = [1]
    assert corners(file.save())[0, 2].tolist() == [0, 5, 0]


def test_a_skin_follows_its_joints_and_not_its_node():
    file = Gltf()
    file.primitive["attributes"] |= {
        "JOINTS_0": file.accessor(np.array([(0, 1, 0, 0)] * 3, np.uint8)),
        "WEIGHTS_0": file.accessor([(1, 0, 0, 0), (0.5, 0.5, 0, 0), (0, 1, 0, 0)]),
    }
    binds = np.array([np.eye(4), trimesh.transformations.translation_matrix((0, -1, 0)).T], np.float32)
    file.node |= {"skin": 0, "scale": [100, 100, 100]}
    file.document["nodes"] += [{"children": [2]}, {"translation": [0, 3, 0]}]
    file.document["skins"] = [{"joints": [1, 2], "inverseBindMatrices": file.accessor(binds)}]
    assert_allclose(corners(file.save()), [[(0, 0, 0), (1, 1, 0), (0, 3, 0)]])


def test_factors_and_vertex_colours_multiply_in_linear_light():
    file = Gltf()
    file.primitive["attributes"]["COLOR_0"] = file.accessor(
        np.full((3, 4), (255, 255, 0, 255), np.uint8), normalized=True
    )
    file.primitive["material"] = 0
    file.document["materials"] = [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 1, 1]}}]
    assert paint(file.save()) == [[255, 188, 0]]


@pytest.mark.parametrize(
    ("transform", "colour"),
    [({}, RED), ({"offset": [1.5, 0]}, GREEN), ({"scale": [-1, -1]}, WHITE), ({"rotation": math.pi / 2}, BLUE)],
)
def test_textures_start_at_the_top_left(transform, colour):
    file = Gltf()
    file.texture({"bufferView": file.view(quadrants())}, TOP_LEFT, extensions={"KHR_texture_transform": transform})
    assert paint(file.save("mesh.glb")) == [colour]


def test_files_beside_the_mesh_are_found_and_missed():
    file = Gltf()
    file.texture({"uri": "My%20Maps/Wood.png"}, TOP_LEFT)
    path = file.save(uri="my%20mesh.bin")
    with pytest.raises(InputError, match=r"buffer 'my mesh\.bin', which is missing"):
        read_mesh(path)
    Path("my mesh.bin").write_bytes(file.content[:-4])
    with pytest.raises(InputError, match="cut short"):
        read_mesh(path)
    Path("my mesh.bin").write_bytes(file.content)
    assert "'My Maps/Wood.png' is missing" in read_mesh(path).warnings[0]
    Path("my maps").mkdir()
    Path("my maps/wood.PNG").write_bytes(quadrants())
    assert paint(path) == [RED]
    assert read_mesh(path).warnings == []


def test_a_buffer_outside_the_meshs_folder_is_not_read(tmp_path):
    file = Gltf()
    Path("inner").mkdir()
    Path("private.bin").write_bytes(file.content)
    for uri, cause in (("../private.bin", "outside its own folder"), (str(tmp_path / "private.bin"), "missing")):
        with pytest.raises(InputError, match=cause):
            read_mesh(file.save("inner/mesh.gltf", uri))


def test_addresses_are_never_fetched():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        file = Gltf()
        file.texture({"uri": f"{address}/wood.png"}, TOP_LEFT)
        assert "never fetched" in read_mesh(file.save()).warnings[0]
        with pytest.raises(InputError, match="never fetched"):
            read_mesh(file.save(uri=f"{address}/mesh.bin"))
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


FAULTS = {
    "meshopt": lambda file: file.document.update(extensionsRequired=["EXT_meshopt_compression"]),
    "ACME_warp": lambda file: file.document.update(extensionsRequired=["ACME_warp"]),
    "only glTF 2": lambda file: file.document.update(asset={"version": "1.0"}),
    "only points and lines": lambda file: file.primitive.update(mode=1),
    "no triangles": lambda file: file.document["accessors"][0].pop("bufferView"),
    "NaN": lambda file: file.primitive.update(attributes={"POSITION": file.accessor(TRIANGLE * np.nan)}),
    "does not fit": lambda file: file.document["accessors"][0].update(count=6),
    "not among its 3": lambda file: file.primitive.update(indices=file.accessor(np.array([0, 1, 3], np.uint8))),
    "refers to mesh 4": lambda file: file.node.update(mesh=4),
    r"nodes\.0\.mesh": lambda file: file.node.update(mesh=-1),
    "loop": lambda file: file.node.update(children=[0]),
    "quaternion": lambda file: file.node.update(rotation=[0, 0, 0, 0]),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_refusal_names_its_cause(cause):
    file = Gltf()
    FAULTS[cause](file)
    with pytest.raises(InputError, match=cause):
        read_mesh(file.save())
