import struct
from pathlib import Path

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from simgen import InputError
from simgen.formats.meshes.registry import read_mesh
from tests.mesh_files import BLUE, GREEN, RED, TRIANGLE, area, corners, paint, quadrants, table

EXPORTS = {
    "a.glb": {},
    "a.obj": {},
    "a.stl": {},
    "text.stl": {"file_type": "stl_ascii"},
    "a.ply": {},
    "text.ply": {"encoding": "ascii"},
}
VERTICES = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
PLY_VERTICES = "element vertex {}\nproperty float x\nproperty float y\nproperty float z\n"
PLY = "ply\nformat ascii 1.0\n" + PLY_VERTICES.format(3)
PLY_FACE = "element face 1\nproperty list uchar int vertex_indices\n"
# An L of area 3, starting at a corner from which a fan would cover 4.
ELL = [(2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0), (2, 0, 0)]


def written(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


def exported(name):
    table().export(name, **EXPORTS[name])
    return Path(name)


@pytest.mark.parametrize("name", EXPORTS)
def test_what_trimesh_writes_is_read(name):
    assert_allclose(corners(exported(name)), table().triangles, atol=1e-6)
    assert read_mesh(Path(name)).warnings == []


SQUARE = [[(0, 0, 0), (2, 0, 0), (2, 0.1, 0)], [(0, 0, 0), (2, 0.1, 0), (0, 0.1, 0)]]
SQUARE_PLY = PLY_VERTICES.format(4) + PLY_FACE + "end_header\n"
SQUARE_VERTICES = [(0, 0, 0), (2, 0, 0), (2, 0.1, 0), (0, 0.1, 0)]
SQUARE_BINARY = np.array(SQUARE_VERTICES, "<f4").tobytes() + struct.pack("<B4i", 4, 0, 1, 2, 3)
SQUARE_FACETS = "".join(
    "facet normal 0 0 1\nouter loop\n" + "".join(f"vertex {x} {y} {z}\n" for x, y, z in face) + "endloop\nendfacet\n"
    for face in SQUARE
)
SQUARE_STL = bytes(80) + b"\2\0\0\0" + b"".join(struct.pack("<12x9f2x", *np.ravel(face)) for face in SQUARE)
WRITTEN_BY_HAND = {
    "quad.obj": "v 0 0 0\nv 2 0 0\nv 2 .1 0\nv 0 1e-1 0\nf 1 2 3 4\n",
    "mixed corners.obj": "v 0 0 0 1\nv 2 0 0\nv 2 .1 0\nv 0 .1 0\nvt 0\nf 1/1 2//1 3\no usemtl x\nf 1/1/1 3/1/1 4/\n",
    "binary.stl": SQUARE_STL,
    "padded.stl": SQUARE_STL + b"\0\0",
    "text.stl": f"solid\n{SQUARE_FACETS}endsolid\n",
    "keywords in its name.stl": f"SOLID vertex 1 endsolid\n{SQUARE_FACETS.upper()}END SOLID",
    "binary.ply": f"ply\nformat binary_little_endian 1.0\n{SQUARE_PLY}".encode() + SQUARE_BINARY,
    "padded.ply": f"ply\ncomment first\nformat binary_little_endian 1.0\n{SQUARE_PLY}".encode() + SQUARE_BINARY + b"\n",
    "text.ply": f"ply\nformat ascii 1.0\n{SQUARE_PLY}0 0 0\n2 0 0\n2 .1 0\n0 .1 0\n4 0 1 2 3\n",
    "rewrapped.ply": f"ply\nformat ascii 1.0\n{SQUARE_PLY}0 0 0 2 0 0\n\n2 .1 0 0 .1 0\n4\n0 1 2 3\n",
}


@pytest.mark.parametrize("name", WRITTEN_BY_HAND)
def test_a_file_that_trimesh_did_not_write_has_the_triangles_in_its_text(name):
    path = written(name, WRITTEN_BY_HAND[name])
    assert_allclose(corners(path), SQUARE, atol=1e-7)
    assert read_mesh(path).warnings == []


@pytest.mark.parametrize("name", ["a.obj", "text.stl", "text.ply"])
@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("latin-1", "\r")])
def test_text_as_other_systems_save_it(name, encoding, end):
    text = exported(name).read_text().replace("https", "modèle").replace(" ", " \t").replace("\n", f" {end}")
    assert_allclose(corners(written(name.upper(), text.encode(encoding))), table().triangles, atol=1e-6)


@pytest.mark.parametrize("name", sorted(set(EXPORTS) - {"a.obj"}))
def test_a_file_that_is_cut_short_anywhere_is_refused(name):
    content = exported(name).read_bytes()
    for length in range(0, len(content) - 12, 37):
        with pytest.raises(InputError, match=r"cut short|empty"):
            read_mesh(written(name, content[:length]))


def test_an_obj_that_lacks_its_last_faces_says_so():
    lines = exported("a.obj").read_text().strip().splitlines()
    assert "cut short" in read_mesh(written("a.obj", "\n".join(lines[:-12]))).warnings[0]


def test_obj_indices_count_back_from_where_they_stand():
    text = VERTICES + "f -3 -2 -1 # first\n" + VERTICES.replace("0\n", "5\n") + "f -3//1 -2//1 \\\n -1//1\nl 1 2"
    assert_allclose(corners(written("a.obj", text)), [TRIANGLE, np.add(TRIANGLE, (0, 0, 5))])
    assert "lines are left out" in read_mesh(Path("a.obj")).warnings[0]


def test_concave_polygons_keep_their_area_and_their_side():
    obj = "".join(f"v {x} {y} {z}\n" for x, y, z in ELL) + "f 1 2 3 4 5 6\nf 5 6 4"
    header = f"ply\nformat binary_big_endian 1.0\n{PLY_VERTICES.format(6)}{PLY_FACE.replace('1', '2')}end_header\n"
    ply = header.encode() + np.array(ELL, ">f4").tobytes() + struct.pack(">B6iB3i", 6, *range(6), 3, 4, 5, 3)
    for path in (written("a.obj", obj), written("a.ply", ply)):
        assert area(corners(path)) == pytest.approx(3 + 2)
        assert (trimesh.triangles.cross(corners(path))[:, 2] > 0).all()


def test_obj_materials():
    uvs = "vt 0.1 0.1\nvt 0.2 0.1\nvt 0.1 0.2\n"
    faces = "".join(f"usemtl {name}\nf 1/1 2/2 3/3\n" for name in ("half green", "mapped", "moved"))
    path = written("a.obj", f"mtllib my things.mtl\n{VERTICES}{uvs}{faces}")
    assert "'my things.mtl' are missing" in read_mesh(path).warnings[0]
    maps = "newmtl mapped\nKd 0 0 0\nmap_Kd C:\\Users\\me\\a map.png\nnewmtl moved\nmap_Kd -o 0.5 0.5 0 -bm 1 a map.png"
    written("my things.mtl", f"newmtl half green\n  Kd 0 0.5 0\n{maps}")
    written("a map.png", quadrants())
    assert paint(path) == [[0, 188, 0], BLUE, GREEN]
    assert read_mesh(path).warnings == []


@pytest.mark.parametrize("name", ["a.obj", "a.ply", "text.ply"])
def test_vertex_colours(name):
    mesh = table()
    mesh.visual.vertex_colors = (200, 100, 20, 255)
    mesh.export(name, **EXPORTS[name])
    assert paint(name) == [[200, 100, 20]] * len(mesh.faces)


def test_ply_face_colours_and_textures():
    body = "end_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2 "
    channels = "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))
    assert paint(written("a.ply", f"{PLY}{PLY_FACE}{channels}{body}9 80 200\n")) == [[9, 80, 200]]
    written("map.png", quadrants())
    mapped = (
        f"{PLY}comment TextureFile map.png\n{PLY_FACE}property list uchar float texcoord\n{body}6 .1 .8 .2 .8 .1 .9"
    )
    assert paint(written("a.ply", mapped)) == [RED]


@pytest.mark.parametrize(
    ("header", "spare", "colour"),
    [(b"solid but binary", 0x801F, BLUE), (b"COLOR=\0\xff\0\xff", 0x001F, RED), (b"COLOR=\0\xff\0\xff", 0x8000, GREEN)],
)
def test_binary_stl_colours(header, spare, colour):
    content = header.ljust(80) + struct.pack("<I3f", 1, 0, 0, 1) + TRIANGLE.tobytes() + struct.pack("<H", spare)
    assert paint(written("a.stl", content)) == [colour]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.obj", VERTICES + "f 1 2 4", "vertex 4"),
        ("a.obj", VERTICES + "f 0 1 2", "vertex 0"),
        ("a.obj", VERTICES + "f 1 2", "line 4"),
        ("a.obj", "v 0,5 1,5 0", "line 1.*decimal points"),
        ("a.obj", VERTICES + "v nan 0 0\nf 1 2 4", "NaN"),
        ("a.obj", VERTICES, "no triangles"),
        ("a.obj", VERTICES + "surf 0 1 0 1 1 2 3", "NURBS"),
        ("a.obj", "<html>Not found</html>", "not a Wavefront OBJ"),
        ("a.obj", b"d\x86\0\0\1", "not text"),
        ("a.stl", "solid\nfacet\nouter loop\nvertex 0 0 0\nendloop\nendsolid", "1 corners"),
        ("a.ply", PLY + "end_header\n" + "0 " * 9, "point cloud"),
        ("a.ply", PLY + PLY_FACE + "end_header\n" + "0 " * 9 + "3 0 1 3", "not among its 3"),
        ("a.ply", PLY + PLY_FACE + "end_header\n" + "0 " * 9 + "3 0 1 2 3 0 1 2", "more data"),
        (
            "a.ply",
            PLY + PLY_FACE.replace("1", "2") + "end_header\n" + "0 0 0\n" * 3 + "3 0 1 2\n4 0 1 2\n",
            "cut short",
        ),
        ("a.ply", PLY + PLY_FACE + "end_header\n0,5", "'0,5' for a number"),
        ("a.glb", "version https://git-lfs.github.com/spec/v1", "Git LFS"),
        ("a.3ds", "MM", "not of a format"),
        ("a.dae", "<COLLADA/>", "damaged|no surface"),
    ],
)
def test_a_refusal_names_its_cause(name, content, cause):
    with pytest.raises(InputError, match=cause):
        read_mesh(written(name, content))
