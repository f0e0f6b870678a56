import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import shapely
import trimesh
from numpy.testing import assert_allclose
from scipy.spatial import Delaunay, KDTree

import simgen
from simgen.formats.asset_import.importer import add_asset, add_assets
from simgen.formats.asset_import.lod import build_lod_mesh
from simgen.formats.meshes.model import make_piece
from simgen.formats.meshes.registry import read_mesh
from simgen.scene.assets.catalogue import load_catalogue
from simgen.world.outlines import part_outline
from simgen.world.surfaces import asset_triangles, part_triangles
from tests.mesh_files import BLUE, GREEN, RED, WHITE, Gltf, area, block, quadrants, table
from tests.real_blender import in_blender
from tests.scenes import by_id, world


def made(name):
    design = load_catalogue().designs[name]
    return design.make(design.size(), design.colours[0])


def saved(mesh, name="thing.stl"):
    mesh.export(name)
    return name


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    add_asset(saved(table(), folder / "table.stl"), "trestle", front="x", library=folder)
    return folder


@pytest.fixture
def trestle(stored):
    shutil.copytree(stored / "assets", "assets")
    return made("trestle")


def test_the_hulls_hold_the_surface_and_leave_the_space_under_a_table(trestle):
    assert_allclose(trestle.size, (0.8, 1.2, 0.75), atol=2e-4)
    legs = shapely.union_all(
        [shapely.polygons(r) for p in trestle.parts if (r := part_outline(p, 0, 0.55)) is not None]
    )
    assert 4 * 0.06**2 * 0.98 < legs.area < 4 * 0.06**2 * 2
    within = np.random.default_rng(0).uniform((-0.397, -0.597, 0.713), (0.397, 0.597, 0.747), (2000, 3))
    held = [Delaunay(part_triangles(part).reshape(-1, 3)).find_simplex(within) >= 0 for part in trestle.parts]
    assert np.any(held, axis=0).all()


def test_a_table_has_a_top_to_put_things_on(trestle):
    (top,) = (part for part in trestle.parts if part.surface)
    assert_allclose((*top.size[:2], top.top), (0.8, 1.2, 0.75), atol=2e-4)
    objects = by_id(world("ground(6, 6)\nt = place('trestle', at=(3, 3))\nbox('tin', size=(0.1, 0.1, 0.1), on=t)"))
    assert objects["tin_1"].position[2] == pytest.approx(0.75, abs=1e-3)


def test_it_passes_the_checks_at_any_size_and_travels_in_a_pack(trestle):
    program = "ground(8, 8)\nplace('trestle', at=(2, 2))\nplace('trestle', depth=1.6, width=0.6, height=1.5)\n"
    program += "place('trestle', height=0.375)"
    built = simgen.Family(program).build(0)
    assert built.report.ok
    assert not any(item.fixed for item in built.objects)
    simgen.write_pack([built], "pack")
    shutil.rmtree("assets")
    (loaded,) = simgen.load_pack("pack")
    assert loaded.hash == built.hash
    for item, size in zip(loaded.objects, [(0.8, 1.2, 0.75), (1.6, 0.6, 1.5), (0.4, 0.6, 0.375)], strict=True):
        assert_allclose(item.asset.size, size, atol=5e-4)
        assert_allclose(np.ptp(asset_triangles(item.asset).corners, axis=(0, 1)), size, atol=5e-4)


def test_one_side_sets_the_others_and_a_colour_paints_it(trestle):
    design = load_catalogue().designs["trestle"]
    assert design.complete_size((None, None, 1.5), design.size()) == (1.6, 2.4, 1.5)
    assert design.complete_size((0.8, 4.8, None), design.size()) == (0.8, 4.8, 1.5)
    assert design.make((1.6, 2.4, 1.5), design.colours[0]).mass == pytest.approx(8 * trestle.mass)
    assert np.unique(asset_triangles(design.make(design.size(), "#ff0000")).colours, axis=0).tolist() == [RED]


@pytest.mark.slow
def test_another_process_writes_the_same_bytes(stored):
    command = [sys.executable, "-m", "simgen", "assets", "add", stored / "table.stl", "--name=trestle", "--front=x"]
    subprocess.run(command, check=True, capture_output=True)
    for path in (stored / "assets/meshes/trestle").iterdir():
        assert Path("assets/meshes/trestle", path.name).read_bytes() == path.read_bytes()


@pytest.mark.parametrize(
    ("name", "given", "size", "apex"),
    [
        ("a.glb", {}, (3, 1, 2), (-1.5, -0.5, 2)),
        pytest.param("a.obj", {"height": 1}, (1.5, 0.5, 1), (-0.75, -0.25, 1), marks=pytest.mark.slow),
        pytest.param(
            "a.stl", {"unit": "ft"}, (0.6096, 0.3048, 0.9144), (0.3048, -0.1524, 0.9144), marks=pytest.mark.slow
        ),
        pytest.param(
            "a.ply", {"up": "Y", "front": "-x", "scale": 0.5}, (0.5, 1.5, 1), (0.25, -0.75, 1), marks=pytest.mark.slow
        ),
    ],
)
def test_axes_units_and_origin(name, given, size, apex):
    """The apex of a lopsided tetrahedron shows a mirror image, or a wrong turn."""
    shape = trimesh.convex.convex_hull(np.array([(0, 0, 0), (1, 0, 0), (0, 2, 0), (0, 0, 3)]) + 50.0)
    assert_allclose(add_asset(saved(shape, name), "spike", **given).size, size, atol=2e-4)
    points = asset_triangles(made("spike")).corners.reshape(-1, 3)
    assert_allclose(points[points[:, 2].argmax()], apex, atol=1e-5)
    assert points[:, 2].min() == 0


def test_an_implausible_size_asks_for_the_height():
    millimetres = saved(block((0, 0, 0), (400, 400, 900)))
    with pytest.raises(simgen.InputError, match=r'400 x 400 x 900 m.*implausible.*`height=.*`unit="mm"` it is 0\.9 m'):
        add_asset(millimetres)
    with pytest.raises(simgen.InputError, match=r"implausible.*`height="):
        add_asset(saved(block((0, 0, 0), (0.004, 0.004, 0.009)), "speck.glb"))
    with pytest.raises(simgen.InputError, match="in metres with `height=`"):
        add_asset(millimetres, height=900)
    assert not Path("assets").exists()


def test_a_chair_is_compared_with_the_built_in_one():
    back_towards_x = block((0, 0, 0), (0.2, 0.2, 0.22)) + block((0.18, 0, 0.22), (0.2, 0.2, 0.45))
    height, facing = add_asset(saved(back_towards_x, "oldChair.stl")).warnings
    assert "0.45 m is implausible" in height
    assert "`height=METRES`" in height
    assert '`front="-x"`' in facing
    added = add_asset("oldChair.stl", height=0.9, front="-x", force=True)
    assert added.name == "old_chair"
    assert added.warnings == ()


def test_an_asset_with_a_built_in_name_replaces_it_and_keeps_its_habits():
    usual = load_catalogue().designs["wardrobe"]
    added = add_asset(saved(block((0, 0, 0), (1, 0.6, 2))), "Wardrobe")
    design = load_catalogue().designs["wardrobe"]
    assert "takes the place of the built-in wardrobe" in added.warnings[0]
    assert design.size() == (0.6, 1, 2)
    assert design.against == "wall"
    assert design.synonyms == usual.synonyms


def test_what_cannot_stand_is_fixed_and_a_sheet_is_thickened():
    added = add_asset(Gltf().save(), "sail")
    assert (added.size, added.fixed) == ((0.002, 1, 1), True)
    assert "flat" in added.warnings[0]
    assert "`up=`" in added.warnings[1]
    assert simgen.Family("ground(6, 6)\nplace('sail', at=(3, 3))").attempt().report.ok
    with pytest.raises(simgen.InputError, match="lies flat"):
        add_asset("mesh.gltf", "mat", up="z", height=1)


def test_levels_of_detail_keep_the_shape_and_the_colours():
    ball = trimesh.creation.icosphere(6, radius=0.5).triangles
    upper = ball.mean(axis=1)[:, 2] > 0
    levels = build_lod_mesh(
        [make_piece(ball[upper], np.array([1.0, 0, 0])), make_piece(ball[~upper], np.array([0, 0, 1.0]))]
    ).levels
    assert [len(level.faces) for level in levels] == [20_000, 2_000, 200]
    for vertices, faces, colours in levels:
        assert_allclose(np.linalg.norm(vertices, axis=1), 0.5, rtol=0.05)
        assert area(vertices[faces]) == pytest.approx(np.pi, rel=0.04)
        heights = vertices[faces].mean(axis=1)[:, 2]
        assert (colours[heights > 0.1] == RED).all()
        assert (colours[heights < -0.1] == BLUE).all()


def test_a_level_that_would_lose_pieces_gets_more_triangles():
    spots = np.random.default_rng(0).uniform(0, 10, (60, 3))
    blocks = np.concatenate([block(spot, spot + 0.3).triangles for spot in spots])
    coarsest = build_lod_mesh([make_piece(blocks, np.ones(3))]).levels[-1]
    used = coarsest.vertices[coarsest.faces].mean(axis=1)
    assert np.linalg.norm(used[:, None] - (spots + 0.15), axis=2).min(axis=0).max() < 0.04 * 10 * 3**0.5


def test_a_texture_shows_on_two_triangles():
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)], np.float32)
    file = Gltf(np.column_stack([square, np.zeros(6, np.float32)]))
    file.texture({"bufferView": file.view(quadrants())}, square)
    fine = build_lod_mesh(read_mesh(file.save()).pieces).levels[0]
    right, below = (fine.vertices[fine.faces].mean(axis=1)[:, :2] > 0.5).T
    assert fine.colours.tolist() == np.array([RED, GREEN, BLUE, WHITE])[right + 2 * below].tolist()


def test_nothing_is_replaced_without_force_nor_lost_with_it(trestle):
    cube = saved(block((0, 0, 0), (1, 1, 1)))
    with pytest.raises(simgen.InputError, match="`force=True`"):
        add_asset(cube, "trestle")
    with pytest.raises(simgen.InputError, match="no file"):
        add_asset("missing.glb", "trestle", force=True)
    assert made("trestle") == trestle
    notes = Path("assets/meshes/trestle/LICENSE")
    notes.write_text("mine")
    add_asset(cube, "trestle", force=True)
    assert made("trestle").size == (1, 1, 1)
    assert notes.read_text() == "mine"
    assert [path.name for path in Path("assets/meshes").iterdir()] == ["trestle"]


@pytest.mark.parametrize(
    ("file", "change", "cause"),
    [
        ("asset.json", lambda text: json.dumps({**json.loads(text), "version": 2}).encode(), "Upgrade simgen"),
        ("asset.json", lambda text: text.replace(b'"height": 0.75', b'"height": -1'), "height"),
        ("parts.json", lambda text: text.replace(b"0.5", b"0.4", 1), "edited or damaged"),
        ("mesh.safetensors", lambda content: content[:-9], "damaged"),
    ],
)
def test_a_damaged_or_newer_library_is_refused(stored, file, change, cause):
    shutil.copytree(stored / "assets", "assets")
    path = Path("assets/meshes/trestle", file)
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(simgen.InputError, match=cause):
        made("trestle")


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"name": "../up"}, "cannot name"),
        ({"height": float("nan")}, "above 0"),
        ({"height": 1, "unit": "mm"}, "both set the size"),
        ({"unit": "yards"}, "Unknown unit"),
        ({"up": "w"}, "`up=` must be"),
        ({"up": "x", "front": "-x"}, "front cannot be"),
        ({"library": "thing.stl"}, "not a writable folder"),
    ],
)
def test_bad_arguments(given, cause):
    with pytest.raises(simgen.InputError, match=cause):
        add_asset(saved(block((0, 0, 0), (1, 1, 1))), **given)


def test_nothing_is_put_between_thin_legs():
    posts = [block((0, y, 0), (0.006, y + 0.006, 1.98)) for y in (0, 2.994)]
    frame = trimesh.util.concatenate([block((0, 0, 1.98), (1.5, 3, 2)), *posts])
    add_asset(saved(frame), "canopy_frame", front="x")
    blocked = [shapely.polygons(r) for p in made("canopy_frame").parts if (r := part_outline(p, 0, 1.5)) is not None]
    assert shapely.union_all(blocked).distance(shapely.LineString([(-1, 0), (1, 0)])) > 1.4


@pytest.mark.slow
def test_one_model_is_the_same_in_every_format_that_blender_writes(tmp_path):
    code = """
import numpy; numpy.bool = bool
bpy.ops.mesh.primitive_monkey_add(location=(3, 5, 7), rotation=(0, 0, 0.3))
bpy.context.object.scale = (0.5, 0.7, -0.9)
bpy.context.view_layer.update()
result = [list(bpy.context.object.matrix_world @ vertex.co) for vertex in bpy.context.object.data.vertices]
os.mkdir("kit")
bpy.ops.wm.save_as_mainfile(filepath=here + "kit/ape.blend")
bpy.ops.export_scene.fbx(filepath=here + "kit/ape.fbx")
bpy.ops.export_scene.gltf(filepath=here + "kit/ape.glb")
bpy.ops.wm.obj_export(filepath=here + "kit/ape.obj")
old = bpy.app.version < (4, 1)
(bpy.ops.export_mesh.stl if old else bpy.ops.wm.stl_export)(filepath=here + "kit/ape.stl")
(bpy.ops.export_mesh.ply if old else bpy.ops.wm.ply_export)(filepath=here + "kit/ape.ply")
"""
    x, y, z = np.transpose(in_blender(code, tmp_path))
    # Blender's models face -y.
    expected = np.column_stack([(y.min() + y.max()) / 2 - y, x - (x.min() + x.max()) / 2, z - z.min()])
    outcome = add_assets("kit")
    assert len(outcome.assets) == 6
    assert outcome.refused == {}
    for added in outcome.assets:
        vertices = made(added.name).mesh.levels[0].vertices
        assert max(KDTree(expected).query(vertices)[0].max(), KDTree(vertices).query(expected)[0].max()) < 1e-4
