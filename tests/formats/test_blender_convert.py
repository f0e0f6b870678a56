from pathlib import Path

import numpy as np
import pytest
import trimesh

from simgen.core.errors import InputError
from simgen.formats.blender import convert_to_glb
from tests.real_blender import in_blender

SOURCES = """
def cube(name, size, centre):
    bpy.ops.mesh.primitive_cube_add(size=1, location=centre)
    item = bpy.context.object
    item.name, item.scale = name, size
    return item

bpy.ops.wm.save_as_mainfile(filepath=here + "bare.blend")
cube("slab", (1, 2, 0.5), (3, 5, 0.25))
bpy.ops.export_scene.fbx(filepath=here + "y_up.fbx")
bpy.ops.export_scene.fbx(filepath=here + "z_up.fbx", axis_up="Z", axis_forward="Y", apply_scale_options="FBX_SCALE_ALL")

bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.unit_settings.scale_length = 0.01
row = cube("row", (-10, 20, 30), (5, 10, 15))
array = row.modifiers.new("three", "ARRAY")
array.count, array.relative_offset_displace, array.show_viewport = 3, (0, 2, 0), False
red = bpy.data.materials.new("red")
red.use_nodes = True
red.node_tree.nodes.remove(red.node_tree.nodes["Principled BSDF"])
diffuse = red.node_tree.nodes.new("ShaderNodeBsdfDiffuse")
diffuse.inputs["Color"].default_value = (1, 0, 0, 1)
red.node_tree.links.new(diffuse.outputs[0], red.node_tree.nodes["Material Output"].inputs[0])
row.data.materials.append(red)
cube("hidden", (900, 900, 900), (0, 0, 0)).hide_render = True

kit, piece = bpy.data.collections.new("kit"), cube("piece", (10, 10, 10), (5, 5, 5))
scene.collection.objects.unlink(piece)
kit.objects.link(piece)
bpy.ops.object.collection_instance_add(collection="kit", location=(50, 0, 0))

text = bpy.data.texts.new("start.py")
text.write(f"open({here + 'ran'!r}, 'w').close()")
text.use_module = True
bpy.ops.wm.save_as_mainfile(filepath=here + "centimetres.blend")

bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.curve.primitive_bezier_circle_add(radius=1)
hoop = bpy.context.object
hoop.name, hoop.data.bevel_depth = "hoop", 0.1
bpy.ops.object.armature_add()
rig, posed = bpy.context.object, cube("posed", (1, 1, 1), (0, 0, 0))
posed.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
posed.modifiers.new("rig", "ARMATURE").object = rig
rig.pose.bones["Bone"].location = (0, 2, 0)
for item, file in ((hoop, "lost.png"), (posed, "green.png")):
    image = bpy.data.images.new(file, 2, 2)
    image.pixels, image.filepath_raw, image.file_format = (0, 1, 0, 1) * 4, here + file, "PNG"
    image.save()
    material = bpy.data.materials.new(file)
    material.use_nodes = True
    texture = material.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    material.node_tree.links.new(texture.outputs[0], material.node_tree.nodes["Principled BSDF"].inputs[0])
    item.data.materials.append(material)
bpy.ops.wm.save_as_mainfile(filepath=here + "dressed.blend")
os.remove(here + "lost.png")

bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.data.libraries.write(here + "gone.blend", {cube("lent", (1, 1, 1), (0, 0, 0))})
with bpy.data.libraries.load(here + "gone.blend", link=True) as (_, wanted):
    wanted.objects = ["lent"]
bpy.context.scene.collection.objects.link(wanted.objects[0])
bpy.ops.wm.save_as_mainfile(filepath=here + "linked.blend")
os.remove(here + "gone.blend")
"""


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    in_blender(SOURCES, folder)
    for name in ("y_up.fbx", "centimetres.blend"):
        whole = (folder / name).read_bytes()
        (folder / f"cut{Path(name).suffix}").write_bytes(whole[: len(whole) // 3])
    return folder


def converted(source):
    convert_to_glb(source, "out.glb")
    return trimesh.load_scene("out.glb")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["y_up.fbx", "z_up.fbx"])
def test_an_fbx_keeps_its_size_and_place_whatever_its_axes_and_units(sources, name):
    # Blender's (x, y, z) is glTF's (x, z, -y).
    np.testing.assert_allclose(converted(sources / name).bounds, [(2.5, 0, -6), (3.5, 0.5, -4)], atol=1e-4)


@pytest.mark.slow
def test_a_blend_comes_out_as_it_would_render_and_its_scripts_do_not_run(sources):
    scene = converted(sources / "centimetres.blend")
    np.testing.assert_allclose(scene.bounds, [(0, 0, -1), (0.6, 0.3, 0)], atol=1e-5)
    piece, row = sorted(scene.dump(), key=lambda mesh: len(mesh.faces))
    # The row is mirrored, and its volume would be negative if that had turned it inside out.
    assert (piece.volume, row.volume) == pytest.approx((0.1**3, 3 * 0.1 * 0.2 * 0.3), rel=1e-4)
    assert tuple(row.visual.material.baseColorFactor) == (255, 0, 0, 255)
    assert not (sources / "ran").exists()


@pytest.mark.slow
def test_curves_poses_and_textures_are_kept_and_a_lost_texture_is_named(sources, caplog):
    posed, hoop = sorted(converted(sources / "dressed.blend").dump(), key=lambda mesh: len(mesh.faces))
    np.testing.assert_allclose(hoop.extents, (2.2, 0.2, 2.2), atol=0.01)
    np.testing.assert_allclose(posed.bounds, [(-0.5, 1.5, -0.5), (0.5, 2.5, 0.5)], atol=1e-5)
    assert posed.visual.material.baseColorTexture.getpixel((0, 0))[:3] == (0, 255, 0)
    (warning,) = caplog.messages
    assert "lost.png is missing" in warning


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("bare.blend", "no visible mesh"),
        ("linked.blend", "gone.blend, which is missing"),
        ("cut.blend", "cannot read it|may be damaged"),
        ("cut.fbx", "cannot read it"),
    ],
)
def test_a_file_that_blender_cannot_use_is_refused_and_nothing_is_lost(sources, name, cause):
    Path("out.glb").write_text("earlier")
    with pytest.raises(InputError, match=f"{name}.*({cause})"):
        convert_to_glb(sources / name, "out.glb", force=True)
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("out.glb", "earlier")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.fbx", None, "No such file"),
        ("a.fbx", b"", "it is empty"),
        ("a.fbx", b"<html>", "not an FBX file"),
        ("a.blend", b"PK\x03\x04", "not a .blend file"),
        ("a.blend", b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("a.max", b"", "only .fbx and .blend"),
    ],
)
def test_a_plainly_wrong_file_is_refused_without_blender(monkeypatch, name, content, cause):
    monkeypatch.setenv("SIMGEN_BLENDER", "absent")
    if content is not None:
        Path(name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        convert_to_glb(name, "out.glb")
