"""Every renderer and export takes its materials from the one table."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import trimesh

import simgen
from simgen.apps.studio.scenery import encode_scenery
from simgen.exports.glb import write_glb
from simgen.exports.mjcf import write_mjcf
from simgen.formats.blender_scene import build_views, scene_files
from simgen.render.camera.shading import texture_atlas
from simgen.render.lighting import SRGB_TO_LINEAR
from simgen.sim.robot import Camera
from simgen.world.materials import MATERIAL_SPECS, MATERIALS, Finish, opaque_colour
from tests.sets import set_of, thing
from tests.shots import shots


def row_height(image, metres):
    """The metres between the dark joints down an image that is so many metres high."""
    profile = np.asarray(image, float).mean(axis=(1, 2))
    darkest = profile < (profile.min() + np.median(profile)) / 2
    starts = np.flatnonzero(darkest[1:] & ~darkest[:-1])
    return np.median(np.diff(starts)) * metres / len(profile)


def test_the_table_has_every_material():
    assert tuple(MATERIAL_SPECS) == MATERIALS


@pytest.mark.parametrize("material", ["tile", "paving"])
def test_previews_cameras_and_blender_lay_blocks_of_the_same_size(material):
    world = set_of(size=(3, 3), ground=Finish(material, "#a0a0a0"))
    height = MATERIAL_SPECS[material].blocks.height
    # The 3 m fill 480 of the 500 pixels.
    preview = np.array(simgen.render_top(world, 500, 500))[10:490, 20:480]
    assert row_height(preview, 3) == pytest.approx(height, rel=0.02)
    (camera,) = shots(world, Camera((512, 512), height=1.5, pitch=-90), [(1.5, 1.5, 90)]).rgb
    assert row_height(camera, 3) == pytest.approx(height, rel=0.08)
    with scene_files(world, build_views(world, ["top"], (64, 48), pose=None), samples=1) as folder:
        table = json.loads((folder / "scene.json").read_text())["material_table"]
    assert table["specs"][material]["blocks"]["height"] == height


def test_a_cameras_texture_keeps_the_mean_colour():
    # The mipmap of one texel is the second byte of each texture, and 128 is a factor of 1.
    means = texture_atlas().reshape(len(MATERIALS) + 1, -1)[:, 1] / 128
    for material, mean in zip(MATERIALS, means, strict=False):
        if material != "windows":
            assert mean == pytest.approx(1, abs=0.08), material


def test_glass_has_one_colour_wherever_it_is_opaque(tmp_path):
    pane = thing("pane", (1, 1, 1), (5, 5), "#102030", material="glass")
    world = set_of(pane)
    levels = opaque_colour("#102030", "glass")
    assert levels == (111, 129, 143)

    assert tuple(encode_scenery(world, cut=False)[-3:]) == levels
    write_mjcf(world, tmp_path / "world.xml")
    rgba = ElementTree.parse(tmp_path / "world.xml").find("worldbody/body/geom").get("rgba").split()
    assert np.array(rgba[:3], float) * 255 == pytest.approx(levels, abs=0.2)
    write_glb(world, tmp_path / "world.glb")
    colours = trimesh.load(tmp_path / "world.glb").geometry["pane"].visual.vertex_attributes["color"]
    assert colours[0, :3] == pytest.approx(SRGB_TO_LINEAR[list(levels)])
    seen = shots(world, Camera((3, 3), fov=10, height=3, pitch=-90), [(5, 5, 0)]).rgb[0, 1, 1]
    assert seen == pytest.approx(levels, abs=4)


def test_a_glb_mesh_has_the_roughness_of_its_main_material(tmp_path):
    tank = thing("tank", (1, 1, 1), (5, 5), material="metal")
    plug = replace(tank.asset.parts[0], size=(0.1, 0.1, 0.1), material="wood")
    write_glb(set_of(replace(tank, asset=replace(tank.asset, parts=(plug, *tank.asset.parts)))), tmp_path / "world.glb")
    material = trimesh.load(tmp_path / "world.glb").geometry["tank"].visual.material
    assert material.roughnessFactor == MATERIAL_SPECS["metal"].roughness
    assert material.metallicFactor == MATERIAL_SPECS["metal"].metallic
